//! `asm`. The language itself is tested in the assembler's crate.

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

#[test]
fn the_extension_chooses_the_format_unless_told() {
    let scratch = Scratch::with_source(" org $3F00\ns rts / end s");
    let decb = [0, 0, 1, 0x3F, 0, 0x39, 0xFF, 0, 0, 0x3F, 0];
    for (output, options, expected) in
        [("a.BIN", "", &decb[..]), ("a.rom", "", &[0x39]), ("a.bin", "--format raw", &[0x39])]
    {
        scratch.succeed(&format!("asm t.asm -o {output} {options}"));
        assert_eq!(scratch.read(output), expected, "{output} {options}");
    }
}

#[test]
fn defines_and_include_directories_reach_the_source() {
    let scratch = Scratch::with_source(" org $100\ns fcb ONE,MORE / include \"tail.inc\"");
    scratch.write("lib/tail.inc", " fcb 3\n");
    let report =
        scratch.json("asm t.asm -o out -D ONE -D MORE=0x20 -I lib --list t.lst --map t.map");
    assert_eq!(scratch.read("out"), [1, 0x20, 3]);
    assert_eq!(report["segments"], json!([{ "address": 256, "length": 3 }]));
    assert_mentions(
        &String::from_utf8(scratch.read("t.map")).unwrap(),
        &["Symbol: s (out) = 0100"],
    );
    assert_mentions(
        &String::from_utf8(scratch.read("t.lst")).unwrap(),
        &["0100 0120", "fcb ONE,MORE"],
    );
}

#[test]
fn a_source_with_errors_leaves_the_earlier_output_alone() {
    let scratch = Scratch::with_source(" nop / lda #256 / frob");
    scratch.write("out", "earlier");
    let finished = scratch.run("asm t.asm -o out");
    assert_eq!(finished.status, Some(2));
    assert_mentions(&finished.stderr, &["t.asm:2", "t.asm:3", "^"]);
    assert_eq!(scratch.read("out"), b"earlier");
}

#[test]
fn raw_output_with_a_gap_gets_a_notice() {
    for (gap, noticed) in [("org $C100", true), ("rmb $FF", false)] {
        let scratch = Scratch::with_source(&format!(" org $C000 / nop / {gap} / nop"));
        assert_eq!(scratch.succeed("asm t.asm -o t.rom").stderr.contains("does not pad"), noticed);
    }
}
