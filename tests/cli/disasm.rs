//! `disasm`.

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

/// The output, with single spaces between its columns.
fn listing(scratch: &Scratch, words: &str) -> String {
    let text = scratch.succeed(&format!("disasm {words}")).stdout;
    text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ") + "\n").collect()
}

/// The listing of a program that has lost its symbols and lines.
fn stripped(source: &str, words: &str) -> String {
    let scratch = Scratch::with_source(&format!(" org $4000\n{source}\n end $4000"));
    scratch.succeed("asm t.asm -o t.bin");
    assert_comes_back(&scratch, "t.bin", words);
    listing(&scratch, &format!("t.bin {words}"))
}

#[track_caller]
fn assert_comes_back(scratch: &Scratch, file: &str, words: &str) {
    scratch.succeed(&format!("disasm {file} {words} -o out.asm"));
    scratch.succeed(&format!("asm out.asm -o again-{file}"));
    assert!(scratch.read(&format!("again-{file}")) == scratch.read(file), "{file} {words}");
}

#[test]
fn files_come_back() {
    let scratch = Scratch::new();
    for file in ["boxes.rom", "boxes.bin"] {
        scratch.copy(&format!("roms-example/{file}"));
        assert_comes_back(&scratch, file, "");
    }
    let mut random = fastrand::Rng::with_seed(6809);
    for size in [1, 0x3F01, 0x4000, 0x4001, 0x8000, 0x4_0000] {
        scratch.write("any.rom", Vec::from_iter((0..size).map(|_| random.u8(..))));
        assert_comes_back(&scratch, "any.rom", "");
    }
    for (size, address) in [(0x1_0000, 0), (100, 0xC100), (100, 0xFF9C)] {
        scratch.write("any.raw", Vec::from_iter((0..size).map(|_| random.u8(..))));
        assert_comes_back(&scratch, "any.raw", &format!("--load {address}"));
    }
}

#[test]
fn the_densest_cartridges_stay_within_the_assemblers_limits() {
    let scratch = Scratch::new();
    // An undocumented opcode in every byte, then a labelled branch in every byte.
    for filler in [0x41, 0x26] {
        let mut bank = vec![filler; 0x4000];
        bank[..5].copy_from_slice(&[0xB7, 0xFF, 0x40, 0x26, 0x01]);
        scratch.write("t.rom", bank.repeat(16));
        assert_comes_back(&scratch, "t.rom", "");
    }
}

#[test]
fn flow_tells_code_from_data() {
    let cases: &[(&str, &[&str])] = &[
        (
            " ldx #text / bsr sub / rts\ntext fcc 'HELLO THERE' / fill 7,20\nsub lda $FF02 / rts",
            &[
                "Start ldx #D_4006 ; 4000 8E4006 3\n",
                "D_4006 fcc \"HELLO THERE\"",
                "fill $07,20",
                "R_4025 lda PIA0_DATA_B ; 4025 B6FF02 5\n",
                "PIA0_DATA_B equ $FF02",
                "end Start",
            ],
        ),
        (" ldd #irq / std $10D / rts\nirq rti", &["ldd #IrqHandler", "rti ; 4007 3B 6/15"]),
        (" leax irq,pcr / stx $110 / rts\nirq rti", &["leax >FirqHandler,pcr", "rti ;"]),
        (
            " ldx #table / asla / jmp [a,x]\ntable fdb one,two\none rts\ntwo rti",
            &["D_4006 fdb L_400A", "fdb L_400B", "L_400B rti"],
        ),
        (
            " beq in / fcb $8C\nin lda #1 / rts",
            &["overlaps the next line: cmpx #$8601", "L_4003 lda"],
        ),
        (" sta me+1\nme lda #0 / rts", &["sta L_4003+1"]),
        (" lda #$FF / tfr a,dp / sta <$D9 / rts", &["setdp $FF", "sta <SAM_R1_SET"]),
        (
            " lda >$10 / lda <1,x / lda >1,x / lda 0,x / fcb $41 / rts",
            &["lda >$0010", "lda <1,x", "lda >1,x", "lda 0,x", "41 2 undocumented: nega"],
        ),
    ];
    for (source, expected) in cases {
        assert_mentions(&stripped(source, ""), expected);
    }
}

#[test]
fn firmware_is_named_by_machine() {
    let source = " jsr $A30A / jmp $BCAB";
    assert_mentions(&stripped(source, ""), &["jsr PRINT_TO_SCREEN ", "jmp $BCAB"]);
    assert_mentions(
        &stripped(source, "--machine dragon32"),
        &["jsr $A30A", "jmp PRINT_TO_SCREEN "],
    );
}

#[test]
fn entries_add_code() {
    assert_mentions(&stripped(" rts / mul / rts", ""), &["fcb $3D,$39"]);
    assert_mentions(
        &stripped(" rts / mul / rts", "--entry 0x4000+1"),
        &["R_4001 mul ; 4001 3D 11"],
    );

    let scratch = Scratch::with_source(" org $4000\nMain rts");
    scratch.refuse("disasm t.asm --entry 0x5000", &["--entry 0x5000", "no code"]);
    scratch.refuse("disasm t.asm --entry Mian", &["Main"]);
    scratch.refuse("disasm t.asm --entry X", &["not an address"]);
    scratch.refuse("disasm t.asm -o t.asm", &["already reads"]);
}

#[test]
fn banks_are_entered_by_a_switch_or_an_entry() {
    let scratch = Scratch::new();
    let bank = |code: &[u8]| [code, &vec![0xFF; 0x4000 - code.len()]].concat();
    let banks = [&[0xB7, 0xFF, 0x40, 0x39][..], &[0xB7, 0xFF, 0x40, 0x3D, 0x39], &[0x3A, 0x39]];
    scratch.write("t.rom", banks.map(bank).concat());
    assert_mentions(&listing(&scratch, "t.rom --entry 0x2C000"), &["mul ; C003", "R_C000_2\nabx"]);
    assert_comes_back(&scratch, "t.rom", "--entry 0x2C000");
}

#[test]
fn a_source_gives_its_symbols_and_lines() {
    let scratch = Scratch::with_source(
        "THREE equ 3\nSCREEN equ $400\n org $4000\nMain lda <3 / sta SCREEN\nloop@ bne loop@\n\
         Bytes fcb $12,$12\nUnused mul",
    );
    assert_mentions(
        &listing(&scratch, "t.asm"),
        &["Main lda <$03", "SCREEN equ $0400", "bne loop_4005", "Bytes fcb $12,$12", "Unused mul"],
    );
    assert_eq!(
        scratch.json("disasm t.asm")["segments"][0]["lines"][1],
        json!({
            "address": 0x4002, "bytes": "B70400", "label": null, "operation": "sta",
            "operand": "SCREEN", "cycles": { "min": 5, "max": 5 }, "meaning": null,
        })
    );
}

#[test]
fn framing_that_source_cannot_keep_is_reported() {
    let scratch = Scratch::new();
    scratch.write("t.bin", [0, 0, 1, 0x40, 0, 0x12, 0, 0, 1, 0x40, 1, 0x39, 0xFF, 0, 0, 0x40, 0]);
    assert_mentions(&scratch.succeed("disasm t.bin -o t.asm").stderr, &["adjoining segments"]);
    scratch.succeed("asm t.asm -o joined.bin");
    assert_eq!(scratch.read("joined.bin"), [0, 0, 2, 0x40, 0, 0x12, 0x39, 0xFF, 0, 0, 0x40, 0]);
    assert_eq!(scratch.succeed("disasm joined.bin").stderr, "");
}
