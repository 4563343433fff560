//! Calling idioms and regions, interrupted on every line. Cycles are added up from the data sheet.

use serde_json::{Value, json};

use crate::profile_views::assert_every_cycle_counts_once;
use crate::support::{Scratch, routine};

const PASSES: u64 = 500;
/// With their cycles: the entry's 19, the slot's JMP 4 and their own.
const HANDLERS: [(&str, u64); 2] = [
    ("Tick lda $FF00 / rti", 43),
    ("Tick sts Saved / lds #$1000 / lda $FF00 / lds Saved / rti", 61),
];

/// Runs `main` in a loop. A delay that keeps changing moves the interrupts over every instruction.
fn interrupted(main: &str, routines: &str, options: &str, handler: (&str, u64)) -> Value {
    // The fast rate leaves the longer handler room within a line.
    let rate = if handler.1 > 57 { "sta $FFD9" } else { "nop" };
    let scratch = Scratch::with_source(&format!(
        " org $3000 / orcc #$50 / lds #$2000 / {rate} / ldx #Tick / stx $10D / lda #$34 / sta $FF03
 lda #$35 / sta $FF01 / ldy #{PASSES} / andcc #$EF
Pass tfr y,d / andb #31
delay decb / bpl delay
{main}
Next leay -1,y / bne Pass / orcc #$50
Done bra Done
{routines}
{}
Saved fdb 0",
        handler.0
    ));
    let profile =
        assert_every_cycle_counts_once(&scratch, &format!("t.asm --until Done {options}"));
    let tick = routine(&profile, "Tick");
    assert!(tick["calls"].as_u64().unwrap() > PASSES);
    assert_eq!(tick["total"], handler.1 * tick["calls"].as_u64().unwrap());
    assert_eq!(tick["max"], handler.1);
    profile
}

/// Calls, self and total for one pass; then min and max.
#[track_caller]
fn assert_row(profile: &Value, name: &str, [calls, own, total, min, max]: [u64; 5]) {
    let figures =
        ["calls", "self", "total", "min", "max"].map(|key| routine(profile, name)[key].clone());
    assert_eq!(figures, [calls * PASSES, own * PASSES, total * PASSES, min, max].map(Value::from));
}

#[test]
fn every_idiom_is_exact_under_interrupts() {
    for (main, routines, expected) in [
        (" bsr R", "R pshs x / puls x,pc", [1, 16, 16, 16, 16]),
        (" bsr Outer", "Outer bsr R / nop / rts\nR leas 2,s / rts", [1, 10, 10, 10, 10]),
        (" bsr R", "R bsr Inner / nop / rts\nInner leas 2,s / rts", [1, 7, 17, 17, 17]),
        (" bsr R", "R leas 2,s / jmp Next", [1, 9, 9, 9, 9]),
        (" bsr R", "R jmp on\non nop / rts", [1, 11, 11, 11, 11]),
        (
            " bsr R / fcb 1,2",
            "R puls x / bsr Get / jmp ,x\nGet ldd ,x++ / rts",
            [1, 17, 30, 30, 30],
        ),
        (" bsr R / fcb 1", "R inc 1,s / rts", [1, 12, 12, 12, 12]),
        (" bsr R", "R tfr s,u / lds #$600 / pshs d / tfr u,s / rts", [1, 28, 28, 28, 28]),
        (" bsr R", "R tfr s,u / lds #$6000 / bra on\non tfr u,s / rts", [1, 24, 24, 24, 24]),
        (
            " ldx #$6000 / bsr R",
            "R leau ,s / leas ,x / bra on\non leas ,u / rts",
            [1, 20, 20, 20, 20],
        ),
        (" lda #3 / bsr R", "R deca / beq out / bsr R\nout rts", [3, 44, 44, 10, 44]),
        (" bsr R", "R ldx #on / pshs x / rts\non rts", [1, 20, 20, 20, 20]),
    ] {
        for handler in HANDLERS {
            println!("{routines}\n{handler:?}");
            assert_row(&interrupted(main, routines, "", handler), "R", expected);
        }
    }
}

#[test]
fn reloading_s_abandons_calls_under_interrupts() {
    for handler in HANDLERS {
        let profile = interrupted(" bsr R\nback lds #$2000", "R bra back", "", handler);
        let row = routine(&profile, "R");
        assert_eq!(
            [&row["calls"], &row["total"], &row["max"]],
            [&json!(PASSES), &json!(7 * PASSES), &Value::Null]
        );
    }
}

#[test]
fn regions_are_exact_under_interrupts() {
    for (region, main, routines, expected) in [
        ("From..Next", "From nop / bsr R", "R mul / rts", [1, 9, 25, 25, 25]),
        ("From..Done,Out", "From nop / bra Out / mul\nOut nop", "", [1, 5, 5, 5, 5]),
        ("From..Done", " bsr R", "R nop\nFrom mul / rts", [1, 16, 16, 16, 16]),
        ("From..Next", " ldb #3\nFrom decb / bne From", "", [1, 15, 15, 15, 15]),
        ("From..From,Next", " ldb #3\nFrom decb / bne From", "", [3, 15, 15, 5, 5]),
        ("R..out", " lda #2 / bsr R", "R deca / beq out / bsr R\nout rts", [2, 17, 22, 5, 22]),
    ] {
        println!("{region}\n{main}");
        let profile = interrupted(main, routines, &format!("--region Part={region}"), HANDLERS[0]);
        assert_row(&profile, "Part", expected);
        assert_eq!(routine(&profile, "Part")["region"], true);
    }
}

#[test]
fn a_region_after_cwai_starts_when_the_handler_returns() {
    let scratch = Scratch::with_source(&format!(
        " org $3000 / ldx #Tick / stx $10D / lda #$35 / sta $FF01 / lda #$34 / sta $FF03 / ldy #{PASSES}
Pass cwai #$EF
From nop
Next leay -1,y / bne Pass
Done bra Done
Tick lda $FF00 / rti"
    ));
    let profile = scratch.json("profile t.asm --until Done --region Part=From..Next");
    assert_row(&profile, "Part", [1, 2, 2, 2, 2]);
}
