//! Routines from games, each proved against a faster rewrite and told from a wrong one.
//!
//! Each spec in `tests/cases/rewrites` names a routine and its rewrite. In the spec's source, each
//! label that starts with `Wrong` is a rewrite with a fault, which its comment explains.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Scratch, in_repository};

/// A debug build on a busy machine must not give up a proof for lack of time.
const OPTIONS: &str = "--json --time-limit 600";

/// Each of these has 2^24 inputs. Their right rewrites are swept, and to save time their wrong ones
/// are left to the prover.
const LONG_SWEEPS: [&str; 4] = ["add-velocity", "c-award", "merge-bits", "stack-blast"];

/// Checks every spec, and names each one that fails.
fn for_each_spec(check: impl Fn(&Path) -> Result<(), String>) {
    let folder = fs::read_dir(in_repository("tests/cases/rewrites")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path());
    let specs: Vec<PathBuf> = files.filter(|path| path.extension().unwrap() == "toml").collect();
    assert!(!specs.is_empty());
    let failure = |spec: &PathBuf| Some(format!("{}: {}", spec.display(), check(spec).err()?));
    let failures = Vec::from_iter(specs.iter().filter_map(failure));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The report on a spec, if the command ends with this status.
fn compare(spec: &Path, method: &str, status: i32) -> Result<Value, String> {
    let output =
        Scratch::new().command(&format!("compare {OPTIONS} {method}")).arg(spec).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    if output.status.code() != Some(status) {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{}: {} {errors}", output.status, report["verdict"]));
    }
    Ok(report)
}

#[test]
fn each_rewrite_is_proved_equal_and_has_a_lower_worst_case() {
    for_each_spec(|spec| {
        let report = compare(spec, "", 0)?;
        let is_certain = report["method"] == "proved" || report["method"] == "exhaustive";
        if !is_certain || report["agree"] != true || report["complete"] != true {
            return Err(format!("{}, since {}", report["verdict"], report["no_proof"]));
        }
        let [old, new] = [0, 1].map(|index| report["routines"][index]["worst"].as_u64().unwrap());
        if new < old { Ok(()) } else { Err(format!("the worst case went from {old} to {new}")) }
    });
}

/// The text that a spec gives its last key of this name.
fn last_value<'a>(spec: &'a str, key: &str) -> &'a str {
    let line = spec.lines().rfind(|line| line.starts_with(key)).unwrap();
    line.split('"').nth(1).unwrap()
}

#[test]
fn each_wrong_rewrite_is_caught() {
    for_each_spec(|path| {
        let spec = fs::read_to_string(path).unwrap();
        let image_name = last_value(&spec, "image");
        let image = path.with_file_name(image_name);
        let source = fs::read_to_string(&image).unwrap();
        let labels = source.lines().filter_map(|line| line.split(' ').next());
        let wrong_entries = Vec::from_iter(labels.filter(|label| label.starts_with("Wrong")));
        if wrong_entries.is_empty() {
            return Err("its source has no wrong rewrite".into());
        }
        let is_long = LONG_SWEEPS.iter().any(|name| path.file_stem() == Some(name.as_ref()));
        let method = if is_long { "--method prove" } else { "" };
        for entry in wrong_entries {
            let wrong_spec = spec
                .replace(&format!("\"{}\"", last_value(&spec, "entry")), &format!("'{entry}'"))
                .replace(&format!("\"{image_name}\""), &format!("'{}'", image.display()));
            let scratch = Scratch::new();
            scratch.write("wrong.toml", wrong_spec);
            let report = compare(&scratch.path("wrong.toml"), method, 1)?;
            // A crash would show a fault in the test's source, and not the one that it planted.
            let finding = &report["routines"][1]["findings"][0]["kind"];
            if report["counterexample"].is_null() && finding != "interrupt-unsafe" {
                return Err(format!("{entry}: {}", report["verdict"]));
            }
        }
        Ok(())
    });
}

/// By the data sheet, `count-below` takes 10 cycles and 21 for each pair, and 2 more to count one.
#[test]
fn a_count_of_thirty_comparisons_has_exact_costs_on_its_own() {
    let scratch = Scratch::new();
    scratch.copy("tests/cases/rewrites/count-below.asm");
    let report = scratch.json("compare count-below.asm:Task --time-limit 600");
    let costs = &report["routines"][0];
    assert_eq!(report["method"], "proved");
    assert_eq!([&costs["best"], &costs["worst"]], [10 + 30 * 21, 10 + 30 * 23]);
}
