//! Budgets and baselines. Expected cycles are added up from the data sheet.

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

/// R takes 16 cycles, twice.
const TWICE: &str = " org $3000 / orcc #$50 / bsr R / bsr R\nDone bsr Stuck\nR mul / rts\nStuck bra Stuck\nUnused rts";

#[test]
fn a_budget_bounds_the_dearest_call() {
    let scratch = Scratch::with_source(TWICE);
    let with =
        |budget| format!("profile t.asm --frames 1 --region Both=0x3002..Done --budget {budget}");
    // 16 cycles are 0.107% of a field.
    for kept in ["R=16", "R=0.11%", "Both=46", "0x3008=16"] {
        scratch.succeed(&with(kept));
    }
    scratch.find(&with("R=15 --budget Both=45"), &["R took up to 16", "Both took up to 46"]);
    scratch.find(&with("R=0.1%"), &["0.11% of a field"]);
    scratch.find(&with("Stuck=99999"), &["Stuck never finished a call"]);
    scratch.find(&with("Unused=5"), &["Unused never finished a call"]);
    scratch.refuse(&with("Stuk=5"), &["--budget Stuk=5", "Stuck"]);
    for malformed in ["R", "R=", "R=-1", "R=nan%"] {
        scratch.refuse(&with(malformed), &["NAME=CYCLES"]);
    }
    assert_eq!(scratch.run("run t.asm --no-profile --budget R=1").status, Some(2));
}

#[test]
fn a_bad_region_is_refused() {
    let scratch = Scratch::with_source(TWICE);
    for (region, cause) in [
        ("R..Done", "NAME=START..END"),
        ("N=R", "NAME=START..END"),
        ("N=R..Don", "Done"),
        ("N=R..R --region N=R..R", "another region"),
    ] {
        scratch.refuse(&format!("profile t.asm --region {region}"), &["--region", cause]);
    }
}

#[test]
fn a_baseline_shows_changes_per_call() {
    let scratch = Scratch::with_source(TWICE);
    let mut old = scratch.json("profile t.asm --until Done");
    assert_eq!(old.as_object_mut().unwrap().remove("version"), Some(json!(1)));
    scratch.write("old.json", old.to_string());
    let against = "profile t.asm --until Done --baseline old.json";
    assert_mentions(&scratch.succeed(against).stdout, &["no change from the baseline"]);

    let edit =
        |from, to| scratch.write("t.asm", TWICE.replacen(from, to, 1).replace(" / ", "\n ") + "\n");
    edit("mul", "nop");
    let faster = scratch.succeed(against);
    assert_mentions(&faster.stdout, &["9.0 faster"]);
    assert_eq!(faster.stderr, "");
    edit("bsr R", "nop");
    assert_mentions(&scratch.succeed(against).stderr, &["call counts differ", "compare --replay"]);
    scratch.refuse(&format!("{against} --csv old.json"), &["already reads"]);
}

#[test]
fn a_stored_baseline_still_reads_and_another_file_does_not() {
    let scratch = Scratch::with_source(&TWICE.replace("mul", "mul / nop"));
    scratch.copy("tests/samples/profile-version-1.json");
    let changes =
        &scratch.json("profile t.asm --until Done --baseline profile-version-1.json")["changes"];
    assert_eq!([&changes[0]["old"]["max"], &changes[0]["new"]["max"]], [16, 18]);
    assert_eq!([&changes[1]["name"], &changes[1]["new"]], [&json!("Old"), &json!(null)]);
    for (contents, cause) in
        [("{", "not a profile"), ("{}", "not a profile"), (r#"{"version":2}"#, "version 2")]
    {
        scratch.write("old.json", contents);
        scratch.refuse("profile t.asm --baseline old.json", &["old.json", cause]);
    }
}
