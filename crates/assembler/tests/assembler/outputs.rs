//! Symbols, the line table, the listing and the map.

use cyclescope_assembler::SymbolKind::{Constant, Label};
use cyclescope_assembler::{Dialect, Options, Segment};

use crate::support::{Files, build};

const SOURCE: &str = "\
SCREEN  equ $0400
m macro
 lda #\\1
 endm
\torg $3f00
\tsetdp $3f
start lda ,x+
l@ lbne start
 m 4
msg fcc \"HELLO, WORLD\"
buf rmb 5
last equ *
neg set 1
neg set -1
 end start
";

#[test]
fn symbols_come_in_order_with_their_kinds() {
    let options = Options { defines: vec![("PAL".into(), 1)], ..Options::default() };
    let assembly = Files(&[("t.asm", SOURCE.as_bytes())]).assemble(&options).unwrap();
    let symbols = assembly
        .symbols()
        .iter()
        .map(|symbol| (&*symbol.name, symbol.value, symbol.kind, symbol.local));
    assert_eq!(
        Vec::from_iter(symbols),
        [
            ("PAL", 1, Constant, false),
            ("SCREEN", 0x400, Constant, false),
            ("start", 0x3F00, Label, false),
            ("l@", 0x3F02, Label, true),
            ("msg", 0x3F08, Label, false),
            ("buf", 0x3F14, Label, false),
            ("last", 0x3F19, Label, false),
            ("neg", -1, Constant, false),
        ]
    );
}

#[test]
fn defines_steer_conditions() {
    for dialect in [Dialect::Lwasm, Dialect::Asm6809] {
        let defines = vec![("N".into(), 0), ("N".into(), 7)];
        let options = Options { dialect, defines, ..Options::default() };
        let assembly = Files(&[("t.asm", b" if N\n fcb N\n endif")]).assemble(&options).unwrap();
        assert_eq!(assembly.raw(), [7]);
    }
}

#[test]
fn a_macro_s_bytes_belong_to_its_call() {
    let assembly = build(Dialect::Lwasm, SOURCE).unwrap();
    let lines = assembly
        .lines()
        .iter()
        .map(|line| (line.address, line.length, line.line, line.is_instruction, line.direct_page));
    assert_eq!(
        Vec::from_iter(lines),
        [
            (0x3F00, 2, 7, true, 0x3F),
            (0x3F02, 4, 8, true, 0x3F),
            (0x3F06, 2, 9, true, 0x3F),
            (0x3F08, 12, 10, false, 0x3F)
        ]
    );
}

#[test]
fn put_moves_bytes_but_not_labels() {
    let assembly = build(Dialect::Asm6809, " org $100\n put $C000\nt jmp t").unwrap();
    assert_eq!(assembly.segments(), [Segment { address: 0xC000, bytes: vec![0x7E, 1, 0] }]);
    assert_eq!(assembly.lines()[0].address, 0x100);
}

#[test]
fn no_segment_passes_the_end_of_memory() {
    let assembly = build(Dialect::Lwasm, " org $FFFF\n fcb 1,2").unwrap();
    let expected =
        [Segment { address: 0xFFFF, bytes: vec![1] }, Segment { address: 0, bytes: vec![2] }];
    assert_eq!(assembly.segments(), expected);
}

/// The columns are lwasm's, and the cycles the data sheet's.
#[test]
fn the_listing_has_lwasm_s_layout() {
    let expected = r#"     0400             (            t.asm):00001         SCREEN  equ $0400
                      (            t.asm):00002         m macro
                      (            t.asm):00003          lda #\1
                      (            t.asm):00004          endm
                      (            t.asm):00005                 org $3f00
     3F               (            t.asm):00006                 setdp $3f
3F00 A680             (            t.asm):00007 [6]     start lda ,x+
3F02 1026FFFA         (            t.asm):00008 [5/6]   l@ lbne start
                      (            t.asm):00009          m 4
3F06 8604             (                m):00001 [2]      lda #4
3F08 48454C4C4F2C2057 (            t.asm):00010         msg fcc "HELLO, WORLD"
     4F524C44
3F14                  (            t.asm):00011         buf rmb 5
     3F19             (            t.asm):00012         last equ *
     0001             (            t.asm):00013         neg set 1
     FFFF             (            t.asm):00014         neg set -1
                      (            t.asm):00015          end start
"#;
    assert_eq!(build(Dialect::Lwasm, SOURCE).unwrap().listing(), expected);
}

#[test]
fn the_listing_folds_and_hides_on_request() {
    let source = " pragma 6809conv,nolist\nm macro noexpand\n nop\n nop\n endm\n m\n negd\n";
    let expected = "\
0000 1212             (            t.asm):00006          m
0002 435383FFFF       (            t.asm):00007 [8]      negd
";
    assert_eq!(build(Dialect::Lwasm, source).unwrap().listing(), expected);
}

#[test]
fn the_map_has_lwasm_s_layout() {
    let expected = "\
Symbol: buf (t.bin) = 3F14
Symbol: l@_3F02 (t.bin) = 3F02
Symbol: last (t.bin) = 3F19
Symbol: msg (t.bin) = 3F08
Symbol: neg (t.bin) = FFFFFFFF
Symbol: SCREEN (t.bin) = 0400
Symbol: start (t.bin) = 3F00
";
    assert_eq!(build(Dialect::Lwasm, SOURCE).unwrap().map("t.bin"), expected);
}
