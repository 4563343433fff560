//! The collision view. Cycle counts are those in the routines' headers.

use std::collections::BTreeSet;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::harness::{CAVERN, Window};
use crate::controller::Mode;
use crate::layout::Pane;

/// In each field the second box is in turn right, left, below and above the first, and then on it.
const FIVE_PAIRS: &str = " org 0 / include \"asm/collision/box_block.asm\"
CARRY equ 1 / org $3000
Start orcc #$50 / lda #$35 / sta $FF03 / ldd #$3232 / std <FirstX / ldd #$0808 / std <FirstWidth / std <SecondWidth
Loop lda $FF02 / sync / ldx #Places
Next ldd ,x++ / std <SecondX / jsr BoxesOverlap / cmpx #Places+10 / blo Next / bra Loop
Places fcb 70,50,30,50,50,70,50,30,58,58
 include \"asm/collision/boxes_overlap.asm\" / end Start";

#[test]
fn each_pair_says_which_test_separated_it() {
    let mut window = Window::on_source(FIVE_PAIRS);
    window.play(5);
    window.expect(&[
        "BoxesOverlap 5 250 1 hit",
        "1 first and second 23 miss, by test 1",
        "2 first and second 38 miss, by test 2",
        "3 first and second 53 miss, by test 3",
        "4 first and second 68 miss, by test 4",
        "> 5 first and second 68 hit",
        "1 first left of second? 50+8 < 58 no",
    ]);
    window.click("Pause");
    window.harness.get_by_label_contains("by test 2").click();
    window.finish();
    window.expect(&[
        "2 second left of first? 30+8 < 50 yes: apart",
        "3 first above second? 50+8 < 50 not needed",
    ]);

    window.click("Step through this pair");
    assert_eq!(window.value("PC == BoxesOverlap && [SecondX] == 30"), 1);
    for _ in 0..3 {
        window.key(Modifiers::NONE, Key::F11);
    }
    window.expect(&["2 first and second 12 under way"]);
    assert!(!window.shows("30  no"));
    window.key(Modifiers::NONE, Key::F11);
    window.expect(&["1 first left of second? 50+8 < 30 no", "2 first and second 15 under way"]);
    assert!(!window.shows("yes: apart"));
}

#[test]
fn it_pauses_at_the_next_hit_and_goes_back_to_the_last() {
    let mut window = Window::on(CAVERN);
    window.play(60);
    window.expect(&["StripCheck 1 821 miss", "no pixel differs"]);
    window.click("Go back to the last hit");
    window.expect(&["no earlier hit"]);
    window.click("Pause at the next hit");
    window.play(3000);
    assert_eq!(window.controller().mode, Mode::Paused);
    window.expect(&["BoxScan stopped here", "player and pickup", "differs"]);
    // The carry is BoxScan's answer, and the pickup is yet to be collected.
    assert_eq!((window.value("CC.C"), window.calls("BoxScan")), (1, 1));
    let first_hit = window.value("cycles");

    window.click("Pause at the next hit");
    window.play(3000);
    assert!(window.value("cycles") > first_hit);
    window.click("Go back to the last hit");
    assert_eq!(window.value("cycles"), first_hit);
}

#[test]
fn the_late_diamond_lies_on_a_strip_and_changes_no_bit_of_it() {
    let mut window = Window::on(CAVERN);
    window.play(5);
    window.chord("Space", 3);
    window.play(5);
    let played = window.recording();
    window.click("The late diamond");
    let kept = cyclescope_debugger::FileAccess::read(&window.files, "aside.txt".as_ref()).unwrap();
    assert!(String::from_utf8(kept).unwrap().contains("press SPACE"), "the recording is kept");
    window.expect(&[
        "orange on orange",
        "StripCheck 1 821 miss",
        "Row 1 of",
        "difference: 00 00 00",
    ]);
    let frame_row = window.value("[[PlayerAddress]:2+32]:3");
    let sprite_row = window.value("[[PlayerSprite]:2+3]:3");
    assert_ne!(frame_row, sprite_row, "the diamond is on the strip");
    let hex = |row: i128| format!("{:02X} {:02X} {:02X}", row >> 16, row >> 8 & 255, row & 255);
    window.expect(&[
        &format!("frame buffer: {}", hex(frame_row)),
        &format!("sprite: {}", hex(sprite_row)),
    ]);

    window.harness.get_by_label_contains("821  miss").click();
    window.finish();
    window.expect(&["clean buffer: .. .. ..", "under way"]);
    for _ in 0..8 {
        window.key(Modifiers::NONE, Key::F11);
    }
    window.expect(&[&format!("sprite: {} ..", &hex(sprite_row)[..5]), "clean buffer: .. .. .."]);

    window.key(Modifiers::CTRL, Key::Z);
    assert_eq!(window.recording(), played);
}

#[test]
fn a_pause_before_the_checks_shows_what_the_beam_drew() {
    let mut window = Window::on(CAVERN);
    window.play(100);
    window.click("Pause");
    // The game is half way through drawing its sprites here.
    let drawn = window.controller().session().machine().picture_so_far();
    assert!(window.pixels() == drawn.to_rgba(cyclescope_machine::Artifacts::Off));
}

#[test]
fn choosing_a_method_builds_it_and_costs_them_all() {
    let mut window = Window::on(CAVERN);
    window.play(60);
    let field = window.controller().session().field();
    window.click("Whole sprite");
    assert_eq!((window.value("CHECK"), window.controller().session().field()), (3, field));
    window.expect(&["SpriteCheck 1 3656 miss", "with Fast strips"]);
    assert!(!window.shows("The late diamond"));
    // Nothing is touched so early, and DoorCheck adds 44 for its one door.
    let worst = Vec::from_iter(window.controller().method_costs.iter().map(|own| own.worst));
    assert_eq!(worst[1..], [3656 + 44, 821 + 44, 404 + 44]);
}

#[test]
fn a_region_is_a_check_and_an_interrupt_is_no_part_of_its_cost() {
    let mut window = Window::on_source(
        " org $3000\nStart ldx #Irq / stx $10D / lda #$7E / sta $10C / lda #$35 / sta $FF01 / andcc #$EF
Loop lda #100\nWait deca / bne Wait\nOut sync / bra Loop\nIrq lda $FF00 / rti
;! check Loop..Out hit A==0\n end Start",
    );
    let mut ended = BTreeSet::new();
    for _ in 0..10 {
        window.play(1);
        let calls = window.controller().loaded.collisions.calls.iter();
        ended.extend(calls.filter(|own| own.end.is_some()).map(|own| (own.is_hit, own.cycles)));
    }
    assert_eq!(ended, [(true, 2 + 100 * 5)].into());
}

#[test]
fn a_line_that_cannot_be_read_is_named_and_the_view_can_be_closed() {
    for (line, cause) in [
        (";! check Start", "own.asm:3: write `check ROUTINE hit EXPR`"),
        (";! pair 1,2,3,4 and 1,2,3,4", "a `check` line must come before"),
        (";! check Start hit 1\n;! pixels 0 size 99, 1 clean 0", "from 1 to 8"),
        (";! check Start hit 1\n;! pixels 0 size 1, 4 clean 0\n;! strips 0 step 0", "from 1 to 64"),
        (";! method Fast", "SYMBOL=VALUE"),
    ] {
        Window::on_source(&format!(" org $3000\nStart bra Start\n{line}")).expect(&[cause]);
    }
    let mut window = Window::on_source(FIVE_PAIRS);
    window.click("Close Collisions");
    assert!(
        !window.controller().is_open(Pane::Collisions)
            && window.controller().layout.hides_collisions
    );
}

#[test]
fn downland_gets_its_checks_built_in() {
    /// Our own cartridge. It calls an RTS at PlayerTouchesBox, and ends with four bytes that give
    /// it Downland 1.1's checksum.
    fn lookalike() -> Vec<u8> {
        const POLYNOMIAL: u32 = 0xEDB8_8320;
        let mut rom = vec![0x39; 8192 - 4];
        rom[..7].copy_from_slice(&[0x86, 0xFF, 0xBD, 0xC3, 0x7C, 0x20, 0xF9]);
        let forward = |state: u32, _| (state >> 1) ^ ((state & 1) * POLYNOMIAL);
        let backward =
            |state: u32, _| ((state ^ ((state >> 31) * POLYNOMIAL)) << 1) | (state >> 31);
        let reached =
            rom.iter().fold(!0, |state, &byte| (0..8).fold(state ^ u32::from(byte), forward));
        rom.extend((reached ^ (0..32).fold(!0x0229_C319, backward)).to_le_bytes());
        rom
    }
    let mut window = Window::new(&[]);
    cyclescope_debugger::FileAccess::write(&window.files, "d.rom".as_ref(), &lookalike()).unwrap();
    window.controller().open("d.rom".as_ref());
    window.play(3);
    assert_eq!(window.controller().loaded.annotations.mistake, None);
    window.expect(&["PlayerTouchesBox", "5 hit"]);
}
