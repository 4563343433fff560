//! Input that would never finish is refused, and large honest input is not.

use cyclescope_assembler::Dialect::{Asm6809, Lwasm};

use crate::support::build;

/// Macros that each call the one before twice.
fn doubling(body: &str, levels: usize) -> String {
    let callers = (1..=levels).map(|n| format!("m{n} macro\n m{0}\n m{0}\n endm\n", n - 1));
    format!("m0 macro\n{body}\n endm\n{} m{levels}\n", callers.collect::<String>())
}

#[test]
fn runaway_input_is_refused() {
    for (source, expected) in [
        (" include \"t.asm\"".into(), "includes nest deeper than the limit"),
        ("m macro\n m\n m\n endm\n m".into(), "macros nest deeper than the limit"),
        (doubling(" nop", 40), "limit of 500000 lines"),
        (doubling(&format!(";{}", "x".repeat(60_000)), 40), "bytes of text"),
        (doubling(" zmb 60000", 10), "the output passes the limit"),
        ("v equ w\nw equ v".into(), "circular definition"),
        ("v equ v+1\n lda v".into(), "circular definition"),
        (format!(" fcb {}1", "(".repeat(10_000)), "nests deeper than the limit"),
        (format!(" fcb {}1", "~".repeat(10_000)), "nests deeper than the limit"),
        (format!(" fcb 1{}", "+1".repeat(40_000)), "the line passes the limit"),
        (" fill 0,$7fffffff".into(), "over the limit"),
        (" rmb $7fffffff".into(), "over the limit"),
        (" nop\n align $7fffffff".into(), "over the limit"),
    ] {
        for dialect in [Lwasm, Asm6809] {
            let errors = build(dialect, &source).unwrap_err().to_string();
            assert!(errors.contains(expected) && errors.len() < 4000, "{expected}:\n{errors}");
        }
    }
}

#[test]
fn each_dialect_s_own_runaways_are_refused() {
    let structs: String =
        (1..40).map(|n| format!("s{n} struct\nl s{0}\nr s{0}\n ends\n", n - 1)).collect();
    for (dialect, source, expected) in [
        (Lwasm, "m macro\n m \\1\\1\n endm\n m x".into(), "the line passes the limit"),
        (Asm6809, "m macro\n m \"\\1\\1\"\n endm\n m \"x\"".into(), "pasting passes the limit"),
        (Lwasm, format!("s0 struct\n ends\n{structs}"), "passes the limit"),
        (Lwasm, " rmb t+1\nt".into(), "circular layout"),
        (Asm6809, " rmb t+1\nt".into(), "addresses still move"),
        (Asm6809, " if t==0\n nop\n endif\nt".into(), "this condition still changes"),
    ] {
        let errors = build(dialect, &source).unwrap_err().to_string();
        assert!(errors.contains(expected), "{expected}:\n{errors}");
    }
}

#[test]
fn long_chains_need_no_deep_stack() {
    let forward: String = (0..50_000).map(|n| format!("v{n} equ v{}+1\n", n + 1)).collect();
    let doubled: String = (0..200).map(|n| format!("w{n} equ w{0}|w{0}\n", n + 1)).collect();
    let conditions = format!("{} fcb 1\n{}", " if 1\n".repeat(50_000), " endif\n".repeat(50_000));
    for dialect in [Lwasm, Asm6809] {
        for (source, expected) in [
            (format!(" fdb v0\n{forward}v50000 equ 0"), &50_000_u16.to_be_bytes()[..]),
            (format!(" fcb w0\n{doubled}w200 equ 7"), &[7]),
            (format!(" fdb 0{}", "+1".repeat(30_000)), &30_000_u16.to_be_bytes()),
            (conditions.clone(), &[1]),
        ] {
            assert_eq!(build(dialect, source).unwrap().raw(), expected);
        }
    }
}

#[test]
fn a_long_program_still_gets_the_shortest_forms() {
    let routines: String = (0..5000).map(|n| format!(" lda v\n leax t{n},pcr\nt{n}\n")).collect();
    for (dialect, setting) in [(Lwasm, "pragma noforwardrefmax"), (Asm6809, "setdp 0")] {
        let assembly = build(dialect, format!(" {setting}\n{routines}v equ 7")).unwrap();
        assert!(assembly.raw() == [0x96, 7, 0x30, 0x8C, 0].repeat(5000), "{dialect:?}");
    }
}
