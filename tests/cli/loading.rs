//! Where each kind of image goes, and where it is entered.

use crate::support::Scratch;

/// `INC $40`, `BRA *`.
const MARK: [u8; 4] = [0x0C, 0x40, 0x20, 0xFE];

fn entry(scratch: &Scratch, words: &str) -> u16 {
    let pc = scratch.dump(&format!("{words} --frames 0"), "PC");
    u16::from_be_bytes([pc[0], pc[1]])
}

#[test]
fn a_source_is_a_cartridge_or_is_entered_at_its_end_address_or_first_byte() {
    for (source, expected) in [
        (" org $3000 / nop\ns nop / end s", 0x3001),
        (" org $3000 / nop / org $2000 / nop", 0x3000),
        (" org $C000 / nop\ns nop / end s", 0xC000),
        (" org $D000 / nop", 0xD000),
    ] {
        assert_eq!(entry(&Scratch::with_source(source), "t.asm"), expected, "{source}");
    }
    let cartridge = Scratch::with_source(" org $C000 / inc >* / bra *");
    assert_eq!(cartridge.dump("t.asm --frames 1", "[$C000]"), [0x7C], "ROM ignores writes");
}

#[test]
fn a_decb_binary_loads_its_segments_in_order_and_ignores_padding() {
    let scratch = Scratch::new();
    let segments = [&[0, 0, 4, 0x30, 0][..], &MARK, &[0, 0, 1, 0x30, 1, 0x41]].concat();
    scratch.write("a.bin", [&segments[..], &[0xFF, 0, 0, 0, 0, 0x1A, 0x1A]].concat());
    assert_eq!(scratch.dump("a.bin --frames 1", "[$40]:2"), [0, 1]);
    scratch.write("misnamed.rom", [&segments[..], &[0xFF, 0, 0, 0x30, 2]].concat());
    assert_eq!(entry(&scratch, "misnamed.rom"), 0x3002);
}

#[test]
fn raw_bytes_go_where_they_are_told() {
    let scratch = Scratch::new();
    scratch.write("raw.bin", [&[0][..], &MARK].concat());
    assert_eq!(entry(&scratch, "raw.bin --load 0x2000"), 0x2000);
    assert_eq!(scratch.dump("raw.bin --load $2000 --exec 8193 --frames 1", "[$40]"), [1]);
}

#[test]
fn a_tiny_cartridge_is_not_taken_for_text() {
    let scratch = Scratch::new();
    for bytes in [&[0x20, 0xFE][..], &[0x4C, 0x4C, 0x20, 0xFC], &MARK] {
        scratch.write("tiny.bin", bytes);
        assert_eq!(entry(&scratch, "tiny.bin"), 0xC000);
    }
}

#[test]
fn a_binary_may_load_over_the_stack_or_behind_the_rom() {
    let scratch = Scratch::with_source(" org $7F00 / inc $40 / rts / fill 7,$FD");
    assert_eq!(scratch.dump("t.asm --frames 3", "[$7F03]:$FD"), [7; 0xFD]);
    let scratch = Scratch::with_source(" org $9000 / inc $40 / rts");
    assert_eq!(scratch.dump("t.asm --frames 3", "[$40]"), [1]);
    scratch.refuse("profile t.asm --ram 32", &["t.asm", "$9000", "--ram 64"]);
}

#[test]
fn a_file_wins_over_an_example_of_its_name() {
    let scratch = Scratch::new();
    scratch.write("boxes", MARK);
    assert_eq!(entry(&scratch, "boxes"), 0xC000);
}

#[test]
fn a_program_named_with_no_command_is_run() {
    let scratch = Scratch::with_source(" org $3000 / bra *");
    for image in ["t.asm", "boxes"] {
        assert_eq!(scratch.json(&format!("{image} --frames 2"))["frames"], 2);
    }
    scratch.refuse("missing.rom", &["missing.rom"]);
    scratch.refuse("profil", &["profile"]);
}
