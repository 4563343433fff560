//! What a replay or samples left untested, and the timing of accesses to hardware.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

/// `Start` calls `Check` once with each of 0 to 99 in A.
const GAME: &str = " org $3000
Check cmpa #7 / beq Hit / cmpa #200 / bhs Far / rts
Hit bsr Note / rts
Far tstb / bne Hit / jmp Note
Note tsta / bmi Noted / incb
Noted rts
Start clra
Next jsr Check / inca / cmpa #100 / blo Next
Idle bra Idle
 end Start";

#[test]
fn a_replay_counts_each_exit_and_lists_the_branches_that_went_one_way() {
    let scratch = Scratch::with_source(GAME);
    let words = "compare t.asm:Check t.asm:Check --replay --frames 2";
    for routine in scratch.json(words)["routines"].as_array().unwrap() {
        assert_eq!(
            routine["untested"],
            json!([
                { "address": 0x3006, "taken": 0, "not_taken": 99 },
                { "address": 0x300D, "taken": 0, "not_taken": 0 },
                { "address": 0x3013, "taken": 0, "not_taken": 1 },
            ])
        );
        assert_eq!(
            routine["exits"],
            json!([
                { "kind": "return", "address": 0x3008, "target": null, "calls": 99 },
                { "kind": "return", "address": 0x300B, "target": null, "calls": 1 },
                { "kind": "jump", "address": 0x300F, "target": 0x3012, "calls": 0 },
            ])
        );
    }
    let text = scratch.succeed(&format!("{words} --html page.html")).stdout;
    for report in [text, String::from_utf8(scratch.read("page.html")).unwrap()] {
        assert_mentions(
            &report,
            &[
                "99 by the return at $3008",
                "the branch at $3006 (t.asm:5) was never taken",
                "the branch at $300D (t.asm:10) was never reached",
                "Check: 3 branches never went both ways, and none of 100 calls left by the jump to Note",
            ],
        );
    }
}

#[test]
fn samples_give_evidence_and_a_sweep_needs_none() {
    let scratch = Scratch::with_source(GAME);
    let words = "compare t.asm:Check..Hit,Far --vary A=0..=99";
    let sampled = &scratch.json(&format!("{words} --method sample --samples 5000"))["routines"][0];
    let exits = sampled["exits"].as_array().unwrap();
    let calls = Vec::from_iter(exits.iter().map(|exit| exit["calls"].as_u64().unwrap()));
    assert_eq!(Vec::from_iter(exits.iter().map(|own| &own["address"])), [0x3009, 0x300C, 0x3008]);
    assert!(calls[0] > 0 && calls[1] == 0 && calls[0] + calls[2] == 5000, "{calls:?}");
    assert_eq!(
        sampled["untested"],
        json!([{ "address": 0x3006, "taken": 0, "not_taken": calls[2] }])
    );
    let swept = &scratch.json(words)["routines"][0];
    assert_eq!([&swept["exits"], &swept["untested"]], [&json!([]); 2]);
}

#[test]
fn a_change_of_timing_is_reported_and_is_a_difference_only_when_timed() {
    let scratch = Scratch::new();
    scratch.copy("tests/cases/compare/equal.asm");
    for method in ["auto", "sample --samples 100"] {
        let words = format!(
            "compare equal.asm:Click equal.asm:ClickNew --ignore D --ignore CC --method {method}"
        );
        // `LDA #` takes 2 cycles, and `STA` extended writes in its fifth.
        let change = &scratch.json(&words)["timing_change"]["routines"];
        assert_eq!([&change[0]["cycles"], &change[1]["cycles"]], [7, 5]);
        assert_mentions(&scratch.succeed(&words).stdout, &["--timed", "7 cycles later"]);

        let timed = scratch.find(&format!("{words} --timed --json"), &["the routines differ"]);
        let timed: Value = serde_json::from_str(&timed.stdout).unwrap();
        let outputs = &timed["counterexample"]["outputs"];
        assert_eq!([&outputs[0]["timing"]["cycles"], &outputs[1]["timing"]["cycles"]], [7, 5]);
    }
}

#[test]
fn timing_is_compared_for_each_input_and_only_between_accesses() {
    let scratch = Scratch::with_source(
        " org $3000
Old sta $FF20 / tstb / brn Old / stb $FF20 / rts
Padded nop / sta $FF20 / nop / brn Old / stb $FF20 / nop / rts
Uneven sta $FF20 / cmpb #77 / bne Even / nop
Even stb $FF20 / rts
Start clrb
Next bsr Old / incb / bra Next
 end Start",
    );
    for method in ["--vary B --set A=0", "--method sample --samples 9999", "--replay --frames 2"] {
        let words = |rival| format!("compare t.asm:Old t.asm:{rival} --timed {method}");
        assert_mentions(&scratch.succeed(&words("Padded")).stdout, &["timing included"]);
        let uneven = scratch.find(&format!("{} --ignore CC", words("Uneven")), &["differ"]).stdout;
        assert_mentions(&uneven, &["12 cycles later writes $4D to $FF20"]);
    }
}
