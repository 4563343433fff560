//! What errors and warnings say.

use cyclescope_assembler::Dialect::{Asm6809, Lwasm};
use cyclescope_assembler::Options;

use crate::support::{Files, build};

#[test]
fn an_error_shows_place_caret_and_remedy() {
    let errors = build(Lwasm, "top rmb 200\n\tbne top ; again\n").unwrap_err();
    let expected = "\
error: t.asm:2: `bne` needs offset -202, outside -128 to 127
 --> t.asm:2:6
  |
2 |     bne top ; again
  |         ^^^
  |
  = help: use `lbne`";
    assert_eq!(errors.to_string(), expected);
}

#[test]
fn errors_name_their_cause() {
    for (dialect, source, expected) in [
        (Lwasm, " ldq #1", "`ldq` is a 6309 instruction"),
        (Asm6809, " tfm x+,y+", "`tfm` is a 6309 instruction"),
        (Lwasm, " tfr w,x", "`w` is a 6309 register"),
        (Lwasm, " lda ,w", "`w` is a 6309 register"),
        (Lwasm, " lda e,x", "6309 register"),
        (Asm6809, " pshs a,w", "`w` is a 6309 register"),
        (Lwasm, "Loop nop\n bra loop", "did you mean `Loop`?"),
        (Lwasm, "l@ nop\n\n bra l@", "a blank line"),
        (Lwasm, "t nop\nt nop", "t.asm:2: `t` is already defined at t.asm:1"),
        (Lwasm, "lda 1", "indent the instruction"),
        (Lwasm, " nop\nm macro\n nop", "t.asm:2: this macro never ends"),
        (Lwasm, " error too big", "t.asm:1: too big"),
        (Lwasm, " fcb 1/0", "division by zero"),
        (Lwasm, "1 bra 1F\n1 nop", "--dialect asm6809"),
        (Lwasm, " lda #1<<2", "--dialect asm6809"),
        (Asm6809, "l@ bra l@", "--dialect lwasm"),
    ] {
        let errors = build(dialect, source).unwrap_err().to_string();
        assert!(errors.contains(expected), "{source}:\n{errors}");
    }
}

#[test]
fn no_dialect_is_suggested_unless_it_would_pass() {
    let errors = build(Lwasm, " fcv \"A\"\n lda nowhere").unwrap_err().to_string();
    assert!(!errors.contains("--dialect"), "{errors}");
}

#[test]
fn errors_come_in_line_order_up_to_a_cap() {
    let first_lines = |source: &str| {
        let errors = build(Lwasm, source).unwrap_err().to_string();
        Vec::from_iter(errors.lines().filter(|line| line.starts_with("error: ")).map(String::from))
    };
    assert_eq!(
        first_lines(" lda one\n frob\n lda #256"),
        [
            "error: t.asm:1: undefined symbol `one`",
            "error: t.asm:2: unknown operation `frob`",
            "error: t.asm:3: 256 does not fit the byte that `lda` takes",
        ]
    );
    assert_eq!(first_lines(&" frob\n".repeat(1000)).len(), 20);
}

#[test]
fn an_error_shows_the_macro_and_include_chain() {
    let files = Files(&[
        ("main.asm", b"m macro\n lda #\\1\n endm\n include a.asm"),
        ("a.asm", b"\n m 300"),
    ]);
    let errors = files.assemble(&Options::default()).unwrap_err().to_string();
    for expected in [
        "error: main.asm:2: 300",
        "lda #300",
        "in macro `m`, called at a.asm:2",
        "included from main.asm:4",
    ] {
        assert!(errors.contains(expected), "{expected}:\n{errors}");
    }
}

#[test]
fn traps_are_warned_of() {
    for (dialect, source, expected) in [
        (Lwasm, " jmp *+3", "direct addressing"),
        (Lwasm, " jmp *", "direct addressing"),
        (Lwasm, " lda #1 + 2", "`+ 2` is ignored"),
        (Lwasm, "n equ 1\n lda #2 * n ; twice", "`* n` is ignored"),
        (Lwasm, " pshs a, b", "`b` is ignored"),
        (Lwasm, " fcb 1,2 ,3", "`,3` is ignored"),
        (Lwasm, " lda 1 ,x", "`,x` is ignored"),
        (Lwasm, "m macro\n endm\n m 1, 2", "`2` is ignored"),
        (Lwasm, "rts", "is a label"),
        (Asm6809, "rts", "is a label"),
        (Lwasm, " tfr a,x", "differ in size"),
        (Lwasm, " if 1\n nop", "never ends"),
        (Lwasm, " org $ffff\n fdb 1", "past $FFFF"),
        (Lwasm, " org $10\n rmb n\nv fcb 1\n lda v\nn equ 240", "not in the direct page"),
        (Lwasm, " fdb 1,2\n org 3\n nop", "t.asm:3: this overlaps the byte at $0003 from t.asm:1"),
        (Asm6809, " fdb 1,2\n put 3\n nop", "overlaps"),
        (Lwasm, " warning mind this", "t.asm:1: mind this"),
    ] {
        let warnings = build(dialect, source).unwrap().warnings().to_string();
        assert!(
            warnings.starts_with("warning: t.asm:") && warnings.contains(expected),
            "{source}:\n{warnings}"
        );
    }
}

#[test]
fn ordinary_comments_are_not() {
    for source in [
        " lda #1 load one",
        " lda #1 ; + 2",
        " lda #1 * load one",
        " lda #1 * count",
        " lda #1 - the first",
        " lda #1 -1 means none",
        " lda #$2B +",
        " lda #$2C ,",
        " ldb 1,x      +1",
        " lda #1 -> X",
        " lda #1 // one",
        " lda #1 *** NOTE ***",
        " pshs a,b save them",
        " clra + 2",
        " lda *$20",
        " bra *+2",
        "rts: nop",
    ] {
        let warnings = build(Lwasm, source).unwrap().warnings().clone();
        assert!(warnings.is_empty(), "{source}:\n{warnings}");
    }
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let source =
        " error \x1b[2J\x07\u{9b}\u{202e}\n \x1b]0;x\x07 nop\n include \"\x1b[1m\"".as_bytes();
    let errors =
        Files(&[("\x1b[31m\n.asm", source)]).assemble(&Options::default()).unwrap_err().to_string();
    assert!(errors.contains("\\x1b[2J\\x07\\x9b\\u{202e}"), "{errors}");
    assert!(
        errors.chars().all(|character| character == '\n' || (' '..='~').contains(&character)),
        "{errors:?}"
    );
}
