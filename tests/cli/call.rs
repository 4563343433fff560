//! `call`.

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

#[test]
fn it_reports_cycles_registers_and_writes_but_not_the_dead_stack() {
    let scratch =
        Scratch::with_source("Total equ $40 / org $3000\nSum pshs x / mul / std Total / puls x,pc");
    let report = scratch.json("call t.asm:Sum --set A=20 --set b=A+10 --set X=-1");
    let registers =
        json!({ "a": 2, "b": 88, "dp": 0, "cc": 0x50, "x": 0xFFFF, "y": 0, "u": 0, "s": 0x7F00 });
    assert_eq!(report["registers"], registers);
    assert_eq!(
        [&report["cycles"], &report["writes"]],
        [&json!(7 + 11 + 5 + 9), &json!([[64, 2], [65, 88]])]
    );
    let text = scratch.succeed("call t.asm:$3000 --set D=$141E").stdout;
    assert_mentions(&text, &["cycles  32", "A=$02 B=$58", "$0040: 02 58"]);
}

#[test]
fn places_are_resolved_at_entry_after_the_registers() {
    let scratch = Scratch::with_source(" org $3000\nR ldd 2,s / addd ,x / adcb #0 / rts");
    let report = scratch.json("call t.asm:R --set [X]:2=$0102 --set X=$500 --set [S+2]:2=$1000");
    assert_eq!([&report["registers"]["a"], &report["registers"]["b"]], [0x11, 0x02]);
}

#[test]
fn dp_is_the_sources_setdp_at_the_entry() {
    let scratch = Scratch::with_source(" org $3000\nPlain rts / setdp $21\nPaged inc $2105 / rts");
    assert_eq!(scratch.json("call t.asm:Plain")["registers"]["dp"], 0);
    assert_eq!(scratch.json("call t.asm:Paged")["writes"], json!([[0x2105, 1]]));
}

#[test]
fn the_stack_avoids_the_program_its_variables_and_its_arguments() {
    for (source, options, lowest_used) in [
        (" org $7E00\nR rts / fill 0,$1FF", "", 0x7E00),
        (" org $3000\nR rts / org $6000 / rmb $2000", "", 0x6000),
        (" org $3000\nR rts", "--set [$7E80]:2=1", 0x7E80),
        (" org $3000\nR rts", "--set X=$7E00", 0x7E00),
    ] {
        let report = Scratch::with_source(source).json(&format!("call t.asm:R {options}"));
        assert!(report["registers"]["s"].as_u64().unwrap() <= lowest_used, "{source} {options}");
    }
}

#[test]
fn writes_through_a_borrowed_s_are_reported() {
    let scratch =
        Scratch::with_source(" org $3000\nR tfr s,u / lds #$402 / pshs d / tfr u,s / rts");
    assert_eq!(
        scratch.json("call t.asm:R --set D=$0102")["writes"],
        json!([[0x400, 1], [0x401, 2]])
    );
}

#[test]
fn after_uses_that_moments_memory_and_registers() {
    let scratch =
        Scratch::with_source(" org $3000 / ldd #$0708 / sta $40\nHere bra Here\nR addb $40 / rts");
    assert_eq!(scratch.json("call t.asm:R --after Here")["registers"]["b"], 15);
}

#[test]
fn a_routine_that_does_not_return_is_a_finding() {
    let scratch = Scratch::with_source(" org $3000\nSpin bra Spin\nSleep cwai #$FF\nBurn fcb $14");
    let spun = scratch
        .find("call t.asm:Spin --max-cycles 999", &["did not return in 999 cycles", "t.asm:2"]);
    assert_mentions(&spun.stdout, &["999, without returning"]);
    scratch.find("call t.asm:Sleep", &["did not return in 10000000 cycles"]);
    scratch.find("call t.asm:Burn", &["halt opcode $14 at $3004"]);
}
