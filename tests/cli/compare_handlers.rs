//! Routines that end in `RTI`.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

const HANDLERS: &str = " org $3000
Start ldx #Tick / stx $010D / ldx #Fast / stx $0110
 lda #$35 / sta $FF03 / andcc #$EF
Wait bra Wait
Tick tst $FF02 / inc <$40 / rti
TickB ldb $FF02 / inc <$40 / rti
TickRts tst $FF02 / inc <$40 / rts
TickPushes tst $FF02 / inc <$40 / pshs a / rti
TickWrites tst $FF02 / inc <$40 / clr 2,s / rti
TickMasks tst $FF02 / inc <$40 / lda ,s / ora #$10 / sta ,s / rti
Fast lda <$40 / sta <$41 / rti
FastB ldb <$40 / stb <$41 / rti
Loads lda <$40 / sta <$41 / rti
Saves pshs a / lda <$40 / sta <$41 / puls a / rti
Patches sta Kept+1 / lda <$40 / sta <$41
Kept lda #0 / rti
Steps ldb ,u+ / stb <$41 / rti
Stacked lda 1,s / sta <$41 / rti
Held sta <$41 / rti
Plain inc <$40 / rts
PlainRti inc <$40 / rti
Trick andcc #$7F / pshs cc / inc <$40 / rti
 end Start";

fn compare(scratch: &Scratch, pair: &str, options: &str, status: i32) -> Value {
    let routines = Vec::from_iter(pair.split(':').map(|entry| format!("t.asm:{entry}"))).join(" ");
    let finished = scratch.run(&format!("compare {routines} {options} --json"));
    assert_eq!(finished.status, Some(status), "{pair} {options}: {}", finished.stderr);
    serde_json::from_str(&finished.stdout).unwrap()
}

#[test]
fn an_irq_restores_every_register_so_none_is_an_input_or_clobbered() {
    let scratch = Scratch::with_source(HANDLERS);
    let report = compare(&scratch, "Tick:TickB", "", 0);
    assert_eq!(report["found_inputs"], json!(["[0x0040]", "[0xFF02]"]));
    assert_mentions(report["verdict"].as_str().unwrap(), &["equal on all", "entered by an IRQ"]);
    // TST extended, INC direct and RTI with E set, and then LDB extended in place of TST.
    for (index, cycles) in [7 + 6 + 15, 5 + 6 + 15].into_iter().enumerate() {
        assert_eq!(report["routines"][index]["worst"], cycles);
        assert_eq!(report["routines"][index]["clobbers"], json!([]));
    }
}

#[test]
fn the_stacked_registers_are_those_of_the_interrupted_code() {
    let scratch = Scratch::with_source(HANDLERS);
    for options in ["", "--method sample --samples 500"] {
        assert_eq!(compare(&scratch, "Stacked:Held", options, 0)["found_inputs"], json!(["A"]));
        let outputs =
            |pair| compare(&scratch, pair, options, 1)["counterexample"]["outputs"].take();
        assert_eq!(outputs("Tick:TickWrites"), json!([{ "B": 1 }, { "B": 0 }]));
        assert_eq!(outputs("Tick:TickMasks"), json!([{ "CC.I": 0 }, { "CC.I": 1 }]));
    }
}

#[test]
fn a_proof_knows_the_frame_or_gives_way() {
    let scratch = Scratch::with_source(HANDLERS);
    for (pair, status) in [("Stacked:Held", 0), ("Tick:TickWrites", 1), ("Fast:FastB", 1)] {
        compare(&scratch, pair, "--vary X --vary Y --samples 2000", status);
    }
}

#[test]
fn the_interrupt_is_told_by_the_vector_or_else_by_the_registers() {
    let scratch = Scratch::with_source(HANDLERS);
    for (entry, options, expected) in [
        ("Tick", "", "an IRQ ("),
        ("Fast", "", "an FIRQ ("),
        ("Loads", "", "an IRQ ("),
        ("Saves", "", "an FIRQ ("),
        ("Patches", "", "an FIRQ ("),
        ("Steps", "--set U=0x400", "an FIRQ ("),
        ("Fast", "--set CC.E=1", "an IRQ ("),
        ("Loads", "--set CC.E=0", "an FIRQ ("),
    ] {
        let report = compare(&scratch, entry, options, 0);
        assert_mentions(report["verdict"].as_str().unwrap(), &[expected]);
    }
    let report = compare(&scratch, "Fast:FastB", "--samples 500 --method sample", 1);
    assert_eq!(report["routines"][0]["worst"], 4 + 4 + 6);
    assert_eq!(report["routines"][1]["clobbers"], json!(["B"]));
    compare(&scratch, "Loads:FastB", "", 0);
    let report = compare(&scratch, "Trick:Plain", "--ignore CC", 0);
    assert_eq!(report["conditions"], json!(["DP=$00"]));
}

#[test]
fn the_wrong_kind_of_return_is_a_finding() {
    let scratch = Scratch::with_source(HANDLERS);
    for (pair, options, kind) in [
        ("Tick:TickRts", "", "wrong-return"),
        ("Tick:TickRts", "--replay --frames 3", "wrong-return"),
        ("Plain:PlainRti", "", "wrong-return"),
        ("Tick:TickPushes", "", "unbalanced-stack"),
    ] {
        let options = format!("{options} --max-cycles 50000");
        let report = compare(&scratch, pair, &options, 1);
        assert_eq!(report["routines"][1]["findings"][0]["kind"], kind, "{pair} {options}");
    }
}

#[test]
fn a_replay_takes_each_real_interrupt() {
    let scratch = Scratch::with_source(HANDLERS);
    let report = compare(&scratch, "Tick:TickB", "--replay --frames 10", 0);
    let calls: u32 = report["inputs"].as_str().unwrap().parse().unwrap();
    assert!((10..=11).contains(&calls), "{calls}");
    compare(&scratch, "Tick:TickMasks", "--replay --frames 10", 1);
}

#[test]
fn call_enters_a_handler_too() {
    let scratch = Scratch::with_source(HANDLERS);
    let report = scratch.json("call t.asm:TickB --set B=7 --set X=0x1234");
    assert_eq!((&report["returned"], &report["cycles"]), (&json!(true), &json!(5 + 6 + 15)));
    assert_eq!((&report["registers"]["b"], &report["registers"]["x"]), (&json!(7), &json!(0x1234)));
}
