//! `compare --lockstep`.

use serde_json::json;

use crate::compare_builds::{GAME, SHORTER, builds, edited, report};
use crate::support::assert_mentions;

const WORDS: &str = "old.asm new.asm --lockstep Loop --frames 60";

/// The wait stirs a seed, which the same pass goes on to use.
const STIRRED: &str = "
 org $4000
Start orcc #$50 / lds #$3F00
Loop jsr Wait / lda Seed / sta Roll / jsr Work / bra Loop
Wait inc Seed / lda $FF03 / bpl Wait / lda $FF02 / rts
Work ldb #100
spin@ decb / bne spin@ / rts
Seed fcb 0
Roll fcb 0
 end Start
";

#[test]
fn moved_variables_and_pointers_agree() {
    let moved = [SHORTER, ("Index rmb 1\nAction rmb 2", "Action rmb 2\nIndex rmb 1")];
    let found = report(&builds(GAME, &moved), WORDS);
    assert_eq!((&found["method"], &found["agree"]), (&json!("lockstep"), &json!(true)));
    assert!((58..=61).contains(&found["passes"].as_u64().unwrap()), "{found:#}");
}

#[test]
fn the_first_pass_and_place_are_named_with_their_writer() {
    // Left counts the passes, and the new build skips 21.
    let skips =
        ("Step inc Left", "Step lda Left / cmpa #20 / bne Plain / inc Left\nPlain inc Left");
    let scratch = builds(GAME, &[SHORTER, skips]);
    let found = &report(&scratch, WORDS)["difference"];
    assert_eq!(
        json!([found["pass"], found["place"], found["values"]]),
        json!([21, "[Left]", [21, 22]])
    );
    assert_eq!((&found["writers"][1]["routine"], &found["pin"]), (&json!("Step"), &json!(null)));
    assert_eq!(
        report(&scratch, &format!("{WORDS} --ignore [Left]"))["difference"]["place"],
        "[0x0400]"
    );
    assert_eq!(report(&scratch, &format!("{WORDS} --output [Score]"))["agree"], true);

    for (edit, place) in [
        (("fdb Step", "fdb Place"), "[Action]:2"),
        (("Step inc Left", "Step sta $FFC1 / inc Left"), "video mode"),
        (("Step inc Left", "Step bra Step"), "PC"),
        (("Step inc Left", "Step fcb $14"), "PC"),
    ] {
        let found = &report(&builds(GAME, &[SHORTER, edit]), WORDS)["difference"];
        assert_eq!(json!([found["pass"], found["place"]]), json!([1, place]), "{edit:?}");
    }
}

#[test]
fn a_seed_that_a_wait_stirs_can_be_pinned() {
    let scratch = builds(STIRRED, &[("ldb #100", "nop / ldb #10")]);
    scratch.find(&format!("compare {WORDS}"), &["wait loop", "--pin '[Seed]'"]);
    assert_eq!(report(&scratch, &format!("{WORDS} --pin [Seed]"))["agree"], true);
    let wrong = builds(STIRRED, &[("ldb #100", "inc Roll / ldb #10")]);
    assert_eq!(report(&wrong, &format!("{WORDS} --pin [Seed]"))["difference"]["place"], "[Roll]");
}

#[test]
fn a_wait_for_an_interrupt_is_a_wait_too() {
    let old = edited(
        STIRRED,
        &[
            (
                "lds #$3F00",
                "lds #$3F00 / ldx #Irq / stx $10D / lda #$7E / sta $10C / lda #$35 / sta $FF03 / andcc #$EF",
            ),
            (
                "lda $FF03 / bpl Wait / lda $FF02 / rts",
                "tst Flag / beq Wait / clr Flag / rts\nIrq lda $FF02 / inc Flag / rti\nFlag fcb 0",
            ),
        ],
    );
    let scratch = builds(&old, &[("ldb #100", "nop / ldb #10")]);
    assert_eq!(report(&scratch, WORDS)["difference"]["pin"], "[Seed]");
    assert_eq!(report(&scratch, &format!("{WORDS} --pin [Seed]"))["agree"], true);
}

#[test]
fn both_builds_see_a_key_in_the_same_pass_however_fast_they_are() {
    let old = "
 org $4000
Start orcc #$50 / lds #$3F00 / clr $FF02
Loop jsr Work / lda $FF00 / coma / anda #$7F / beq Loop / inc Presses / bra Loop
Work ldx #1000
spin@ leax -1,x / bne spin@ / rts
Presses fcb 0
 end Start
";
    let words = format!("{WORDS} --input keys.txt");
    for (edit, agree) in [(("#1000", "#300"), true), (("inc Presses", "dec Presses"), false)] {
        let scratch = builds(old, &[edit]);
        scratch.write("keys.txt", "10 press A\n20 release A\n");
        assert_eq!(report(&scratch, &words)["agree"], agree);
        assert_eq!(report(&scratch, WORDS)["agree"], true);
    }
}

#[test]
fn a_label_that_is_no_loop_is_a_finding_and_mistakes_are_explained() {
    let scratch = builds(GAME, &[("Loop", "Again")]);
    for (label, cause) in [("Scale", "never came to Scale"), ("Clear", "only once")] {
        let found = report(&scratch, &format!("old.asm new.asm --lockstep {label} --frames 9"));
        assert_mentions(found["stopped"].as_str().unwrap(), &[cause]);
    }
    for (words, expected) in [
        ("old.asm new.asm --lockstep Loop", "in new.asm"),
        ("old.asm:Bump new.asm:Bump --lockstep Bump", "whole programs"),
        ("old.asm new.asm --lockstep Bump --pin [0xFF00]", "not RAM"),
        ("old.asm new.asm --lockstep Bump --set A=1", "--set"),
        ("old.asm new.asm --lockstep Bump --output A", "compares memory"),
    ] {
        scratch.refuse(&format!("compare {words}"), &[expected]);
    }
}
