//! The firmware's services, at every address that programs call them by.

use serde_json::Value;

use crate::support::{Scratch, routine};

const POLL_KEY: [&str; 2] = ["[$A000] $A1C1 $A1CB", "[$A000] $8006 $BBE5"];
const PRINT: [&str; 2] = ["[$A002] $A282 $A30A", "[$A002] $B54A $800C $BCAB"];
const JOYSTICKS: [&str; 2] = ["[$A00A] $A9DE", "[$A00A] $8012 $BD52"];

/// Each machine with each of its operands for `JSR`, from a list for the CoCo and for the Dragon.
fn entries(lists: [&'static str; 2]) -> impl Iterator<Item = (&'static str, &'static str)> {
    let families = ["coco2", "dragon32"].into_iter().zip(lists);
    families.flat_map(|(machine, list)| list.split_whitespace().map(move |entry| (machine, entry)))
}

fn program(code: &str) -> Scratch {
    Scratch::with_source(&format!(" org $3000\nStart {code}\nDone bra Done"))
}

fn memory(scratch: &Scratch, machine: &str, place: &str) -> Vec<u8> {
    scratch.dump(&format!("t.asm --machine {machine} --until Done --frames 100"), place)
}

/// The codes that a service reports for this input.
fn keys(machine: &str, entry: &str, before_each: &str, input: &str) -> Vec<u8> {
    let scratch = program(&format!(
        "ldy #$601\nnext {before_each} / jsr {entry} / beq next / sta ,y+ / inc $600 / bra next"
    ));
    scratch.write("keys.txt", input);
    let words = format!("t.asm --machine {machine} --input keys.txt --frames 400");
    let found = scratch.dump(&words, "[$600]:256");
    found[1..=usize::from(found[0])].to_vec()
}

/// A script that taps these keys in turn. `^` before a name holds SHIFT.
fn taps(names: &str) -> String {
    let tap = |(name, field): (&str, usize)| {
        let held = name.strip_prefix('^').map_or(vec![name], |name| vec!["SHIFT", name]);
        let lines = |key| format!("{field} press {key}\n{} release {key}\n", field + 2);
        held.into_iter().map(lines).collect::<String>()
    };
    names.split_whitespace().zip((1..).step_by(4)).map(tap).collect()
}

#[test]
fn every_key_reports_its_code_once() {
    let text = "@ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789:;,-./!\"#$%&'()*+<=>?";
    for (machine, entry) in entries(POLL_KEY) {
        assert_eq!(keys(machine, entry, "nop", &format!("1 type {text}")), text.as_bytes());
        for (names, codes) in [
            ("UP DOWN LEFT RIGHT ENTER CLEAR BREAK", &b"\x5E\x0A\x08\x09\x0D\x0C\x03"[..]),
            ("^UP ^DOWN ^LEFT ^RIGHT ^ENTER ^CLEAR ^BREAK ^@", b"\x5F\x5B\x15\x5D\x0D\x5C\x03\x13"),
            ("SHIFT A ^0 A ^A @ 1 ^0 Z FIRE-RIGHT FIRE-LEFT", b"AaA@1Z"),
        ] {
            assert_eq!(keys(machine, entry, "nop", &taps(names)), codes, "{machine} {entry}");
        }
    }
}

#[test]
fn held_keys_roll_over_and_repeat_when_the_table_is_reset() {
    let input = "1 press A\n1 press I\n1 press S\n5 press 4";
    for (machine, entry) in entries(["[$A000]"; 2]) {
        let mut codes = keys(machine, entry, "nop", input);
        codes.sort_unstable();
        assert_eq!(codes, b"4AIS");
        let reset = "sync / lda #$FF / sta $153";
        assert_eq!(keys(machine, entry, reset, "1 press A\n11 release A"), [b'A'; 10]);
    }
    let scratch = program("jsr [$A000] / bra Start");
    scratch.write("keys.txt", "0 press A");
    for (machine, all, column) in [("coco2", 0x00, 0xFE), ("dragon32", 0xFB, 0xFB)] {
        let words = format!("t.asm --machine {machine} --input keys.txt --frames 2");
        assert_eq!(scratch.dump(&words, "[$151]:4"), [all, 0xFF, column, 0xFF]);
    }
}

#[test]
fn waiting_for_a_key_skips_the_pause() {
    for (machine, entry) in entries(["$ADFB", "$852B"]) {
        assert_eq!(keys(machine, entry, "nop", &taps("Q ^@ BREAK 7")), b"Q\x037");
    }
}

#[test]
fn characters_reach_the_screen_as_the_vdg_wants_them() {
    for (machine, entry) in entries(PRINT) {
        let scratch = program(&format!(
            "clr $41F / ldy #text\nnext lda ,y+ / beq Done / jsr {entry} / bra next
text fcb 8,$20,$3F,$40,$5F,$60,$7F,$80,$FF,7,$1F,$41,8,13,$42,13,13,0"
        ));
        let mut screen = [0x60; 0x60];
        screen[..8].copy_from_slice(&[0x60, 0x7F, 0x40, 0x5F, 0x00, 0x1F, 0x80, 0xFF]);
        screen[0x20] = 0x42;
        assert_eq!(memory(&scratch, machine, "[$400]:$60"), screen, "{machine} {entry}");
        assert_eq!(memory(&scratch, machine, "[$88]:2"), [4, 0x60]);

        let scratch = program(&format!("ldx #$5FF / stx $88 / lda #$5A / sta $420 / jsr {entry}"));
        let mut screen = [0x60; 0x200];
        (screen[0], screen[0x1DF]) = (0x5A, 0x5A);
        assert_eq!(memory(&scratch, machine, "[$400]:$200"), screen, "{machine} {entry}");
        assert_eq!(memory(&scratch, machine, "[$88]:2"), [5, 0xE0]);
    }
}

#[test]
fn text_for_the_printer_stays_off_the_screen() {
    for (machine, entry) in entries(["[$A002]"; 2]) {
        let scratch = program(&format!("lda #$FE / sta $6F / lda #$41 / jsr {entry}"));
        assert_eq!(memory(&scratch, machine, "[$400]"), [0x60]);
    }
}

#[test]
fn a_string_ends_at_a_zero_a_quote_or_255_bytes() {
    for (machine, entry) in entries(["$B99C", "$90E5"]) {
        for (text, length) in [("fcb 65,65,0", 2), ("fcb 65,34,65", 1), ("fill 65,300", 255)] {
            let scratch = program(&format!("ldx #text-1 / jsr {entry} / lbra Done\ntext {text}"));
            let screen = memory(&scratch, machine, "[$400]:$200");
            assert_eq!(screen.iter().position(|cell| *cell != 65), Some(length), "{text}");
        }
    }
}

#[test]
fn numbers_print_in_plain_decimal() {
    for (machine, entry) in entries(["$BDCC", "$957A"]) {
        for number in [0, 7, 10, 99, 100, 1005, 9999, 10000, 32768, 65535] {
            let scratch = program(&format!("ldd #{number} / jsr {entry}"));
            let cells = Vec::from_iter(format!("{number:<6}").bytes().map(|byte| byte + 0x40));
            assert_eq!(memory(&scratch, machine, "[$400]:6"), cells, "{number} on {machine}");
        }
    }
}

#[test]
fn the_screen_is_cleared_or_filled() {
    for (lists, byte) in [(["$A928", "$BA77"], 0x60), (["$A92A", "$BA79"], 0x8F)] {
        for (machine, entry) in entries(lists) {
            let scratch = program(&format!("clr $5FF / inc $89 / ldb #$8F / jsr {entry}"));
            assert_eq!(
                memory(&scratch, machine, "[$400]:$201"),
                [&[byte; 0x200][..], &[0]].concat()
            );
            assert_eq!(memory(&scratch, machine, "[$88]:2"), [4, 0]);
        }
    }
}

#[test]
fn joysticks_are_read_with_the_sound_left_off() {
    for (machine, entry) in entries(JOYSTICKS) {
        let scratch = program(&format!("lda #$3F / sta $FF23 / jsr {entry}"));
        scratch.write("sticks.txt", "0 joystick right 0 63\n0 joystick left 21 42");
        let words = format!("t.asm --machine {machine} --input sticks.txt --until Done");
        assert_eq!(scratch.dump(&words, "[$15A]:4"), [0, 63, 21, 42], "{machine} {entry}");
        let pias = scratch.dump(&words, "[$FF00]:$24");
        assert_eq!([1, 3, 0x23].map(|at| pias[at] & 0x3F), [0x34, 0x35, 0x37]);
    }
}

#[test]
fn sound_is_selected_and_switched() {
    for (machine, [select, on, off]) in
        [("coco2", ["$A9A2", "$A976", "$A974"]), ("dragon32", ["$BD41", "$BAC5", "$BAC3"])]
    {
        for (source, last, controls) in [
            (0, on, [0x34, 0x35, 0x3F]),
            (1, off, [0x3C, 0x35, 0x37]),
            (2, on, [0x34, 0x3D, 0x3F]),
            (3, off, [0x3C, 0x3D, 0x37]),
        ] {
            let scratch = program(&format!(
                "ldb #3-{source} / jsr {select} / ldb #{source} / jsr {select} / jsr {on} / jsr {last}"
            ));
            let pias = memory(&scratch, machine, "[$FF00]:$24");
            assert_eq!([1, 3, 0x23].map(|at| pias[at] & 0x3F), controls, "{machine} {source}");
        }
    }
}

#[test]
fn the_dragons_random_bytes_are_spread_even_from_a_zero_seed() {
    let scratch = program(
        "ldd #0 / std $116 / std $118 / ldx #$600\nnext jsr $978E / lda $116 / sta ,x+ / cmpx #$E00 / blo next",
    );
    let bytes = memory(&scratch, "dragon32", "[$600]:$800");
    for nibble in 0..16 {
        let count = bytes.iter().filter(|byte| *byte >> 4 == nibble).count();
        assert!((80..180).contains(&count), "{count} of 2048 start with {nibble:X}");
    }
}

#[test]
fn each_service_keeps_its_registers_and_has_its_name() {
    for (name, lists, kept) in [
        ("PollKey", POLL_KEY, "bxyu"),
        ("WaitKey", ["$ADFB", "$852B"], "bxyu"),
        ("Print", PRINT, "abxyu"),
        ("PrintString", ["$B99C", "$90E5"], "y"),
        ("PrintNumber", ["$BDCC", "$957A"], "y"),
        ("ClearScreen", ["$A928", "$BA77"], "ayu"),
        ("FillScreen", ["$A92A", "$BA79"], "abyu"),
        ("ReadJoysticks", JOYSTICKS, "y"),
        ("SelectSound", ["$A9A2", "$BD41"], "xy"),
        ("SoundOn", ["$A976", "$BAC5"], "bxyu"),
        ("SoundOff", ["$A974", "$BAC3"], "bxyu"),
        ("Random", ["", "$978E"], "abxyu"),
    ] {
        for (machine, entry) in entries(lists) {
            let scratch = program(&format!("jsr {entry} / rts"));
            scratch.write("keys.txt", "0 press A");
            let words = format!("--machine {machine} --input keys.txt");
            let sets = ["a", "b", "x", "y", "u"].map(|register| format!("--set {register}=66"));
            let report = scratch.json(&format!("call t.asm:Start {words} {}", sets.join(" ")));
            for register in kept.chars() {
                assert_eq!(report["registers"][register.to_string()], 66, "{register} in {entry}");
            }
            let profile = scratch.json(&format!("profile t.asm {words} --frames 2"));
            let names = profile["routines"].as_array().unwrap().iter().map(|row| &row["name"]);
            let names = Vec::from_iter(names.filter_map(Value::as_str));
            assert!(names.iter().any(|found| found.starts_with(name)), "{entry}: {names:?}");
            assert!(!names.iter().any(|found| found.starts_with('$')), "{entry}: {names:?}");
        }
    }
}

#[test]
fn a_service_can_be_called_by_name_and_be_interrupted() {
    let scratch = program("jsr [$A000] / bra Start");
    for machine in ["coco2", "dragon32"] {
        let report = scratch.json(&format!("call t.asm:PollKey --set A=9 --machine {machine}"));
        assert_eq!(report["registers"]["a"], 0);
        let profile = scratch.json(&format!("profile t.asm --frames 50 --machine {machine}"));
        assert_eq!(routine(&profile, "FieldInterrupt")["calls"], 50);
    }
}
