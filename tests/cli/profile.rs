//! What the table counts. Expected cycles are added up from the data sheet.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions, routine};

/// Runs `main`, then stops. Every profile must account for every cycle.
fn profile(main: &str, routines: &str) -> Value {
    let source = format!(" org $3000 / orcc #$50 / lds #$2000\n{main}\nDone bra Done\n{routines}");
    let profile = Scratch::with_source(&source).json("profile t.asm --until Done");
    let rows = profile["routines"].as_array().unwrap();
    let own: u64 = rows.iter().map(|row| row["self"].as_u64().unwrap()).sum();
    assert_eq!(own + profile["idle"].as_u64().unwrap(), profile["cycles"], "{profile:#}");
    profile
}

/// Calls, self, total, min and max.
#[track_caller]
fn assert_row(profile: &Value, name: &str, expected: [u64; 5]) {
    let figures =
        ["calls", "self", "total", "min", "max"].map(|key| routine(profile, name)[key].clone());
    assert_eq!(figures, expected.map(Value::from), "{name}");
}

#[test]
fn a_call_runs_from_its_first_fetch_through_its_return() {
    let profile = profile(
        " clra / jsr Outer / inca / lbsr Outer",
        "Outer pshs x / bsr Inner / puls x,pc\nInner tsta / beq out / mul\nout rts",
    );
    assert_row(&profile, "Inner", [2, 31, 31, 10, 21]);
    assert_row(&profile, "Outer", [2, 46, 77, 33, 44]);
    assert_eq!(routine(&profile, "Outer")["mean"], 38.5);
    assert_eq!(routine(&profile, "(top level)")["self"], 3 + 4 + 2 + 8 + 2 + 9);
}

#[test]
fn calls_are_followed_by_the_stack_pointer() {
    for (idiom, main, routines, expected) in [
        (
            "dropped return",
            " bsr Outer",
            "Outer bsr R / nop / rts\nR leas 2,s / rts",
            [1, 10, 10, 10, 10],
        ),
        ("dropped, then a jump", " bsr R\nback nop", "R leas 2,s / jmp back", [1, 9, 9, 9, 9]),
        ("tail jump", " bsr R", "R jmp next\nnext nop / rts", [1, 11, 11, 11, 11]),
        (
            "data after",
            " bsr R / fcb 1,2",
            "R puls x / bsr Get / jmp ,x\nGet ldd ,x++ / rts",
            [1, 17, 30, 30, 30],
        ),
        ("return moved on", " bsr R / fcb 1", "R inc 1,s / rts", [1, 12, 12, 12, 12]),
        (
            "S borrowed below",
            " bsr R",
            "R tfr s,u / lds #$600 / pshs d / tfr u,s / rts",
            [1, 28, 28, 28, 28],
        ),
        (
            "S borrowed above",
            " bsr R",
            "R tfr s,u / lds #$6000 / bra on\non tfr u,s / rts",
            [1, 24, 24, 24, 24],
        ),
        ("recursion", " lda #3 / bsr R", "R deca / beq out / bsr R\nout rts", [3, 44, 44, 10, 44]),
        ("RTS as a jump", " bsr R", "R ldx #on / pshs x / rts\non rts", [1, 20, 20, 20, 20]),
        ("SWI", " lda #$7E / sta $106 / ldx #R / stx $107 / swi", "R rti", [1, 19, 19, 19, 19]),
    ] {
        println!("{idiom}");
        assert_row(&profile(main, routines), "R", expected);
    }
}

#[test]
fn reloading_s_abandons_the_calls_under_way() {
    let profile = profile(" ldb #3\nMain lds #$2000 / decb / beq Done / bsr R", "R bra Main");
    let row = routine(&profile, "R");
    assert_eq!([&row["calls"], &row["total"], &row["max"]], [&json!(2), &json!(14), &Value::Null]);
}

#[test]
fn an_interrupt_is_its_handlers_and_waiting_is_idle() {
    let profile = profile(
        " ldx #Tick / stx $10D / andcc #$EF / bsr Slow / bsr Wait / bsr Stacked",
        "Tick lda $FF02 / rti\nSlow ldx #5000\nloop leax -1,x / bne loop / rts\nWait sync / rts\nStacked cwai #$FF / rts",
    );
    assert_row(&profile, "Slow", [1, 40_008, 40_008, 40_008, 40_008]);
    assert_row(&profile, "Wait", [1, 9, 9, 9, 9]);
    assert_row(&profile, "Stacked", [1, 21, 21, 21, 21]);
    // Entry 19 (4 after CWAI), the slot's JMP 4, LDA 5, RTI 15.
    assert_row(&profile, "Tick", [4, 3 * 43 + 28, 3 * 43 + 28, 28, 43]);
    assert!(profile["idle"].as_u64().unwrap() > 14_000);
}

#[test]
fn a_share_is_time_and_not_cycles() {
    let profile = profile(
        " bsr Slow / sta $FFD9 / bsr Fast",
        "Slow nop\nFast ldx #10000\nloop leax -1,x / bne loop / rts",
    );
    let share = |name| routine(&profile, name)["share"].as_f64().unwrap();
    assert!((share("Slow") - 2.0 / 3.0).abs() < 0.001 && (share("Fast") - 1.0 / 3.0).abs() < 0.001);
}

#[test]
fn a_field_is_as_long_as_the_machine_makes_it() {
    let scratch = Scratch::with_source(" org $3000 / orcc #$50 / bra *");
    for (machine, field) in [("coco2", 14_934), ("dragon32", 17_784)] {
        let profile = scratch.json(&format!("profile t.asm --machine {machine}"));
        assert_eq!([&profile["frames"], &profile["cycles"]], [600, 600 * field]);
    }
}

#[test]
fn without_symbols_routines_are_named_by_address() {
    let scratch = Scratch::new();
    scratch.write("bare.rom", [0x8D, 0x02, 0x20, 0xFC, 0x39]);
    let table = scratch.succeed("profile bare.rom --frames 5").stdout;
    let row =
        |index| table.lines().nth(index).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(row(0), "routine calls self total min mean max of field");
    assert_eq!(row(2), "$C004 4978 24890 24890 5 5.0 5 33.3%");
}

#[test]
fn after_and_until_bound_the_count() {
    let scratch = Scratch::with_source(
        " org $3000 / orcc #$50\nLoop inca / bsr R / bra Loop\nR rts\nNever nop",
    );
    let profile = scratch.json("profile t.asm --after Loop␣if␣A==100 --until Loop␣if␣A==110");
    assert_eq!([&profile["cycles"], &routine(&profile, "R")["calls"]], [170, 10]);
    let missed = scratch
        .find("profile t.asm --until Never --frames 2", &["Never was not reached in 2 fields"]);
    assert_mentions(&missed.stdout, &["(top level)"]);
}

#[test]
fn counting_does_not_change_the_run() {
    let scratch = Scratch::new();
    let ram = |options: &str| {
        let report = scratch.json(&format!("run boxes --headless {options} --dump [0]:32768=ram"));
        (report["cycles"].clone(), scratch.read("ram"))
    };
    assert!(ram("") == ram("--no-profile"));
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so_and_runs_headless() {
    let finished = Scratch::new().succeed("");
    assert_mentions(&finished.stderr, &["so running 600 fields headless"]);
    assert_mentions(&finished.stdout, &["(top level)", "600 fields"]);
}
