//! `compare --live`: only what the callers go on to read must agree.

use crate::support::{Scratch, assert_mentions};

/// The rivals of `Old` each differ from it in one place.
fn program(callers: &str) -> Scratch {
    Scratch::with_source(&format!(
        " org $40\nTemp rmb 1\nOther rmb 1\nPointer rmb 2\n org $3000
Old ldb #1 / stb <Temp / andcc #0 / orcc #$50 / rts
InB ldb #1 / stb <Temp / incb / andcc #0 / orcc #$50 / rts
InTemp ldb #2 / stb <Temp / decb / andcc #0 / orcc #$50 / rts
InCarry ldb #1 / stb <Temp / andcc #0 / orcc #$51 / rts
Start lds #$2000 / {callers}\n end Start"
    ))
}

#[test]
fn a_difference_counts_only_where_a_caller_may_read_it() {
    const ALL: &str = "InB InTemp InCarry";
    for (callers, differing, note) in [
        ("jsr Old / bra Start", "", ""),
        ("jsr Old / stb $FF20 / bra Start", "InB", ""),
        ("jsr Old / ldb <Temp / stb $FF20 / bra Start", "InTemp", ""),
        ("jsr Old / clr <Temp / ldb <Temp / bra Start", "", ""),
        ("jsr Old / inca / bcs Start / bra Start", "InCarry", ""),
        ("jsr Old / clrb / jsr Old / stb $FF20 / bra Start", "InB", ""),
        ("lda <Temp / jsr Old / bra Start", "InTemp", ""),
        // Through other routines, and through the stack.
        ("bsr Tail / stb $FF20 / bra Start\nTail jmp Old", "InB", ""),
        ("jsr Old / bsr Saves / bra Start\nSaves pshs b,cc / clrb / puls b,cc,pc", "", ""),
        ("jsr Old / pshs b / puls a / sta $FF20 / bra Start", "InB", ""),
        ("jsr Old / pshs cc / lda ,s+ / bra Start", "InCarry", ""),
        (
            "bsr Skips / stb $FF20 / bra Start\nSkips bsr In / clrb / rts\nIn jsr Old / leas 2,s / rts",
            "InB",
            "",
        ),
        (
            "jsr Old / bsr Inline / fcb $5F / stb $FF20 / bra Start\nInline puls x / jmp 1,x",
            "InB",
            "",
        ),
        ("jsr Old / lds #$500 / pshs b / bra Start", "InB", ""),
        ("jsr Old / lds #Temp / puls a / bra Start", "InTemp", ""),
        // Through pointers.
        ("jsr Old / ldx #Temp / lda ,x / bra Start", "InTemp", ""),
        ("jsr Old / ldx #Other / lda ,x / bra Start", "", ""),
        ("jsr Old / ldx #Other / lda a,x / bra Start", "InTemp", ""),
        ("ldx #Temp / stx <Pointer / jsr Old / clr ,y / lda [Pointer] / bra Start", "InTemp", ""),
        ("jsr Old / ldx $FF00 / lda ,x / bra Start", "InTemp", "a pointer that is not known"),
        // Where the code cannot be followed.
        ("jsr Old / rts", ALL, "where the stack cannot be followed"),
        ("jsr Old / bra Start\nUnused jsr Old / rts", ALL, "where the caller is not known"),
        ("jsr Old / ldx $FF00 / jmp ,x", ALL, "the target of a computed jump is not known"),
        ("jsr Old / jsr $A928 / bra Start", ALL, "code outside the image"),
        ("jsr Old / swi / bra Start", ALL, "a software interrupt"),
        ("sta Patch / jsr Old\nPatch nop / bra Start", ALL, "patches its code"),
        ("sta Patch+1 / jsr Old\nPatch lda <Other / bra Start", "InTemp", ""),
        (
            "jsr Old / ldx #Jumps / jmp [a,x]\nJumps fdb Start,Uses\nUses stb $FF20 / bra Start",
            "InB",
            "the computed jump at",
        ),
        (
            "ldx #Old / stx <Pointer / bsr Calls / bra Start\nCalls jsr [Pointer] / stb $FF20 / rts",
            "InB",
            "",
        ),
        (
            "ldx #Irq / stx $10D / jsr Old / clr <Temp / bra Start\nIrq lda <Temp / rti",
            "InTemp",
            "interrupt handler",
        ),
        (
            "ldx #Firq / stx $110 / jsr Old / clrb / bra Start\nFirq stb $FF20 / rti",
            "InB",
            "interrupt handler",
        ),
        (
            "ldx #Irq / stx $10D / jsr Old / clr <Temp / bra Start\nIrq jmp $894C",
            "InTemp",
            "interrupt handler",
        ),
    ] {
        let scratch = program(callers);
        for rival in ALL.split(' ') {
            let finished = scratch.run(&format!("compare t.asm:Old t.asm:{rival} --live"));
            let differs = differing.split(' ').any(|own| own == rival);
            let report = finished.stdout + &finished.stderr;
            assert_eq!(finished.status, Some(differs.into()), "{rival} with {callers}: {report}");
            assert_mentions(&report, &["only what the callers go on to read must agree", note]);
        }
    }
}

#[test]
fn what_the_video_may_show_is_always_read() {
    for (setup, address, differs) in [
        ("nop", "$400", true),
        ("nop", "$E00", true),
        ("sta $FFC7 / sta $FFCB", "$E00", true),
        ("ldx #$FFC6 / sta 1,x / sta $FFC3", "$6000", true),
        ("sta $FFC7 / sta $FFCB", "$6000", false),
    ] {
        let scratch = Scratch::with_source(&format!(
            " org $3000\nOld sta {address} / rts\nNew stb {address} / rts
Start {setup}\nNext bsr Old / bra Next\n end Start"
        ));
        let status = scratch.run("compare t.asm:Old t.asm:New --live").status;
        assert_eq!(status, Some(differs.into()), "{address} after {setup}");
    }
}

#[test]
fn each_exit_of_a_region_has_its_own_readers() {
    let scratch = Scratch::with_source(
        " org $3000\nOld ldb #1 / tsta / bmi Uses\nIgnores clrb\nUses stb $FF20 / bra Old
Safe ldb #1 / tsta / bmi Uses / incb / bra Ignores
Wrong ldb #2 / tsta / bmi Uses / bra Ignores\n end Old",
    );
    scratch.succeed("compare t.asm:Old..Ignores,Uses t.asm:Safe --live");
    scratch.find("compare t.asm:Old..Ignores,Uses t.asm:Wrong --live", &["differ at A=128"]);
}

#[test]
fn a_report_names_live_only_if_that_would_find_no_difference() {
    let scratch = Scratch::with_source(
        " org $3000\nOld ldb #1 / inca / rts\nSafe ldb #2 / inca / rts
Wrong ldb #2 / inca / bpl Done / inca\nDone rts\nStart bsr Old / sta $FF20 / bra Start\n end Start",
    );
    let safe = scratch.find("compare t.asm:Old t.asm:Safe", &[]).stdout;
    assert_mentions(&safe, &["no caller reads, such as B; --live"]);
    let wrong = scratch.find("compare t.asm:Old t.asm:Wrong", &[]).stdout;
    assert!(!wrong.contains("--live"), "{wrong}");
}

#[test]
fn a_replay_keeps_what_only_the_rival_reads() {
    // After `Old` has run once, `Temp` is always right for `New`, which then spoils it.
    let scratch = Scratch::with_source(
        " org $40\nTemp rmb 1\n org $3000\nOld lda #5 / sta <Temp / rts\nNew lda <Temp / clr <Temp / rts
Start lda #5 / sta <Temp\nNext bsr Old / sta $FF20 / bra Next\n end Start",
    );
    scratch.find("compare t.asm:Old t.asm:New --live --replay --frames 1", &["differ"]);
}

#[test]
fn the_fast_box_test_is_the_same_to_its_callers() {
    let words = "compare boxes:BoxesOverlap boxes:BoxesOverlapFast --replay --frames 100";
    assert_mentions(&Scratch::new().find(words, &["differ"]).stdout, &["--live"]);
    Scratch::new().succeed(&format!("{words} --live"));
}
