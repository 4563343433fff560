//! Model-written sources, with the output that lwasm 4.21 or asm6809 2.12 gave for each.

use cyclescope_assembler::{Assembly, Dialect};
use serde_json::Value;

use crate::support::{build, hex};

pub(crate) fn cases(dialect: Dialect) -> Vec<Value> {
    let lines = match dialect {
        Dialect::Lwasm => include_str!("../assembler-cases.jsonl"),
        Dialect::Asm6809 => include_str!("../asm6809-cases.jsonl"),
    };
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn decb(assembly: &Assembly) -> String {
    let segments = assembly.segments().iter().map(|segment| {
        format!("00{:04x}{:04x}{}", segment.bytes.len(), segment.address, hex(&segment.bytes))
    });
    format!("{}ff0000{:04x}", segments.collect::<String>(), assembly.entry().unwrap_or(0))
}

fn check_all(dialect: Dialect, count: usize) {
    let cases = cases(dialect);
    assert_eq!(cases.len(), count);
    let failures = Vec::from_iter(cases.iter().filter_map(|case| {
        let result = build(dialect, case["source"].as_str().unwrap()).map(|assembly| {
            if case["format"] == "decb" { decb(&assembly) } else { hex(&assembly.raw()) }
        });
        (result.as_deref().ok() != case["hex"].as_str())
            .then(|| format!("{}: {result:?}", case["name"]))
    }));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn lwasm_cases_give_its_results() {
    check_all(Dialect::Lwasm, 366);
}

#[test]
fn asm6809_cases_give_its_results() {
    check_all(Dialect::Asm6809, 72);
}

#[test]
fn corners_of_lwasm_give_its_results() {
    for (name, source, expected) in [
        ("an unused definition may be incomplete", "v equ nowhere\n nop", "12"),
        ("a forced address is cut to 16 bits", " lda >$10000", "b60000"),
        ("a late origin settles later labels", " org s\ns equ $20\nt nop\n lda t", "129620"),
        (
            "a late count settles a condition",
            " rmb n\nn equ 1\nt nop\n if t\n nop\n endc",
            "001212",
        ),
        (
            "prefixes and suffixes",
            " ifstr peq,2,abc,abd\n nop\n endc\n ifstr seq,2,xbc,abc\n clra\n endc",
            "124f",
        ),
    ] {
        assert_eq!(hex(&build(Dialect::Lwasm, source).unwrap().raw()), expected, "{name}");
    }
}
