//! Model-written sources, with the output that lwasm 4.21 gave for each.

use cyclescope_assembler::{Assembly, Dialect};
use serde_json::Value;

use crate::support::{build, hex};

pub(crate) fn cases() -> impl Iterator<Item = Value> {
    include_str!("../assembler-cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn decb(assembly: &Assembly) -> String {
    let segments = assembly.segments().iter().map(|segment| {
        format!("00{:04x}{:04x}{}", segment.bytes.len(), segment.address, hex(&segment.bytes))
    });
    format!("{}ff0000{:04x}", segments.collect::<String>(), assembly.entry().unwrap_or(0))
}

#[test]
fn every_case_gives_lwasm_s_result() {
    assert_eq!(cases().count(), 366);
    let failures = Vec::from_iter(cases().filter_map(|case| {
        let result = build(Dialect::Lwasm, case["source"].as_str().unwrap()).map(|assembly| {
            if case["format"] == "decb" { decb(&assembly) } else { hex(&assembly.raw()) }
        });
        (result.as_deref().ok() != case["hex"].as_str())
            .then(|| format!("{}: {result:?}", case["name"]))
    }));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
