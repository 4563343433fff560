//! `compare` on the command line. Cycle counts are sums from the data sheet.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

/// `Max` takes 2+3+5 below 200 and 2+3+2+5 from there on. `Wrong` limits one too late.
const LIMITS: &str = " org $3000
Max cmpa #200 / blo low / lda #200
low rts
Same cmpa #200 / bls ok / lda #200
ok rts
Wrong cmpa #201 / bls fine / lda #200
fine rts";

fn found(scratch: &Scratch, words: &str, expected: &[&str]) -> Value {
    serde_json::from_str(&scratch.find(&format!("{words} --json"), expected).stdout).unwrap()
}

#[test]
fn a_sweep_gives_exact_costs() {
    let scratch = Scratch::with_source(LIMITS);
    let words = "compare t.asm:Max t.asm:Same --vary A --output A";
    let report = scratch.json(words);
    assert_eq!([&report["method"], &report["inputs"]], ["exhaustive", "256"]);
    let max = &report["routines"][0];
    assert_eq!(max["histogram"], json!({"10": "200", "12": "56"}));
    assert_eq!([&max["bytes"], &max["best"], &max["worst"]], [7, 10, 12]);
    assert_eq!(max["mean"], (10.0 * 200.0 + 12.0 * 56.0) / 256.0);
    assert_eq!((&max["worst_input"], &max["clobbers"]), (&json!({"A": 200}), &json!(["A", "CC"])));
    assert_mentions(&scratch.succeed(words).stdout, &["equal on all 256", "differ: CC.N CC.Z"]);
    scratch.find("compare t.asm:Max t.asm:Same --vary A", &["differ at A=200"]);
    scratch.succeed("compare t.asm:Max t.asm:Same --vary A --ignore CC");
}

#[test]
fn the_smallest_difference_comes_with_a_command_that_shows_it_again() {
    let scratch = Scratch::with_source(LIMITS);
    for method in ["exhaustive", "sample --samples 5000"] {
        let words = format!(
            "compare t.asm:Max t.asm:Wrong --vary X=0..=9 --vary A --output A --method {method}"
        );
        let example = &found(&scratch, &words, &["differ"])["counterexample"];
        assert_eq!(example["inputs"], json!({"X": 0, "A": 201}));
        assert_eq!(example["outputs"], json!([{"A": 200}, {"A": 201}]));
        let again = example["command"].as_str().unwrap().strip_prefix("cyclescope ").unwrap();
        assert_eq!(found(&scratch, again, &["X=0 A=201"])["inputs"], "1");
    }
    let assumed = scratch.json("compare t.asm:Max t.asm:Wrong --vary A --output A --assume A!=201");
    assert_eq!(assumed["inputs"], "255");
}

#[test]
fn samples_find_edges_and_keep_them_out_of_the_costs_on_any_number_of_cores() {
    let scratch = Scratch::with_source(
        " org $3000\nRare cmpx #$FFFF / bne no / cmpy #0 / bne no / inca\nno rts\nNever rts",
    );
    let words = "compare t.asm:Rare t.asm:Never --vary X --vary Y --set A=0 --output A --method sample --samples 20000";
    let report = found(&scratch, words, &["X=65535 Y=0"]);
    let rare = &report["routines"][0];
    assert_eq!(report["method"], "sampled");
    assert!(rare["mean"].as_f64().unwrap() < 12.01 && rare["slowest"] == 22, "{rare}");
    let on =
        |cores| scratch.command(words).env("RAYON_NUM_THREADS", cores).output().unwrap().stdout;
    assert_eq!(on("1"), on("5"));
    let text = scratch.succeed(&words.replace("output A", "output B")).stdout;
    assert!(text.contains("no difference in 20000 samples") && !text.contains("equal"), "{text}");
}

#[test]
fn faults_are_named_with_their_input() {
    let scratch = Scratch::with_source(
        " org $3000
Hang cmpa #7\nspin bhs spin / rts
Crash cmpa #9 / bne back / fcb $14
Leak cmpa #5 / bne back / pshs a
back rts",
    );
    let hang =
        found(&scratch, "compare t.asm:Hang --vary A --vary X", &["never returns at A=7 X=0"]);
    assert_eq!([&hang["complete"], &hang["agree"]], [false, false]);
    scratch.find("compare t.asm:Crash --vary A", &["crashes at A=9", "halt opcode"]);
    scratch.find(
        "compare t.asm:Leak --vary A --max-cycles 9999",
        &["unbalances the stack at A=5", "-1"],
    );
}

#[test]
fn reading_what_nothing_set_makes_it_an_input_but_saving_it_does_not() {
    let scratch = Scratch::with_source(
        " org $3000
Saves pshs cc,b,x / stu $50 / tfr y,x / ldy #1 / ldu #2 / clrb / tfr x,y / ldu $50 / lda Table / puls cc,b,x,pc
Reads pshs b / adca ,s+ / adda $40 / stx $60 / rts
Table fcb 1",
    );
    let report = scratch.json("compare t.asm:Saves t.asm:Reads --vary A --output DP");
    let [saves, reads] = [0, 1].map(|index| &report["routines"][index]);
    assert_eq!([&saves["unset"], &saves["clobbers"]], [&json!([]), &json!(["A"])]);
    assert_eq!((&saves["stack"], &saves["writes"]), (&json!(4), &json!(["[0x0050]:2"])));
    assert_eq!(reads["unset"], json!(["B", "X", "CC.C", "[0x0040]"]));
    assert_eq!(report["found_inputs"], json!(["B", "X", "CC.C", "[0x0040]"]));
    assert_eq!(scratch.json("compare t.asm:Saves --vary A")["inputs"], "256");
}

#[test]
fn writes_are_undone_compared_and_reach_the_hardware() {
    let scratch = Scratch::with_source(
        " org $3000
Count inc Total / lda Total / rts
One lda #1 / sta Total / rts
Skip lda #1 / rts
Keys sta $FF02 / lda $FF02 / ldb $FF00 / rts
Plain ldb #$FF / rts
Total fcb 0",
    );
    scratch.succeed("compare t.asm:Count t.asm:One --vary B --others fixed");
    let report = found(&scratch, "compare t.asm:One t.asm:Skip", &["differ"]);
    assert_eq!(report["counterexample"]["outputs"][0].as_object().unwrap().len(), 1);
    let keys = scratch.json(
        "compare t.asm:Keys t.asm:Plain --vary A --output A --others fixed --ignore hardware",
    );
    assert_eq!(keys["routines"][0]["histogram"], json!({"20": "256"}));
    assert_eq!(keys["routines"][0]["writes"], json!(["[0xFF02]"]));
}

#[test]
fn a_regions_exit_is_an_output() {
    let scratch = Scratch::with_source(
        " org $3000\nOld cmpa #5 / blo Out\nEnd1 nop\nNew cmpa #5 / bls Out\nEnd2 nop\nOut rts",
    );
    let call = scratch.json("call t.asm:Old..End1,Out --set A=1");
    assert_eq!([&call["cycles"], &call["exit"]], [5, 0x300A]);
    let report =
        found(&scratch, "compare t.asm:Old..End1,Out t.asm:New..End2,Out --vary A", &["A=5"]);
    assert_eq!(report["counterexample"]["outputs"], json!([{"exit": 0x3004}, {"exit": 0x300A}]));
}

#[test]
fn a_region_in_a_program_keeps_its_stack_and_outlasts_its_callees() {
    let scratch = Scratch::with_source(
        " org $3000\nStart ldd #$0102 / pshs d\nFrom puls x / bsr Callee / nop\nTo bra To\nCallee rts",
    );
    let call = scratch.json("call t.asm:From..To --after From");
    assert_eq!([&call["cycles"], &call["registers"]["x"]], [7 + 7 + 5 + 2, 0x0102]);
}

#[test]
fn a_replay_uses_each_real_call_and_lays_another_build_over_it() {
    let game = |variable: &str, routine: &str| {
        format!(
            " org {variable}\nLeft rmb 1\n org $3000\nStart lda #20\n sta Left\nloop lda Left\n bsr Work\n dec Left\n bne loop\n bra *\nWork {routine}\n rts\n end Start\n"
        )
    };
    let scratch = Scratch::new();
    scratch.write("a.asm", game("$40", "deca\n bne Work"));
    scratch.write("b.asm", game("$40", "clra"));
    scratch.write("c.asm", game("$40", "anda #16"));
    scratch.write("moved.asm", game("$41", "clra"));
    let words =
        |rival| format!("compare a.asm:Work {rival}.asm:Work --replay --frames 2 --output A");
    let report = scratch.json(&words("b"));
    assert_eq!([&report["method"], &report["inputs"]], ["replayed", "20"]);
    assert_eq!([&report["routines"][0]["worst"], &report["routines"][1]["worst"]], [105, 7]);
    let report = found(&scratch, &words("c"), &["differ"]);
    assert_eq!(report["differences"], "5");
    let again = &report["counterexample"]["command"].as_str().unwrap()["cyclescope ".len()..];
    assert_eq!(found(&scratch, again, &["differ"])["inputs"], "1");
    assert_eq!(scratch.json(&words("moved"))["inputs"], "20");
    let after = scratch.json("compare a.asm:Work --after Work␣if␣A==3");
    assert_eq!(after["routines"][0]["worst"], 3 * 5 + 5);
}

#[test]
fn bad_options_get_one_line() {
    let scratch = Scratch::with_source(LIMITS);
    for (words, expected) in [
        ("--vary A=0..=256", "8 bits"),
        ("--vary A=9..=1", "empty"),
        ("--vary A=1..9", "LOW..=HIGH"),
        ("--vary [0]:16=0..=9", "a block takes"),
        ("--vary S", "cannot vary"),
        ("--vary [0]:9 --method exhaustive", "too many"),
        ("--vary A --assume A>300", "assumptions"),
        ("--vary A --assume 1/A", "division by zero"),
        ("--vary X=0x7FFF..=0x8000 --vary [X]", "not in RAM"),
        ("--output Nowhere", "--output Nowhere"),
        ("--html t.asm", "already reads"),
    ] {
        scratch.refuse(&format!("compare t.asm:Max {words}"), &[expected]);
    }
}

#[test]
fn a_patch_supplies_a_rival() {
    let scratch = Scratch::with_source(LIMITS);
    scratch.write("new.asm", "New cmpa #200\n bhi high\n rts\nhigh lda #200\n rts\n");
    let report = scratch.json("compare t.asm:Max t.asm:New --patch new.asm --vary A --output A");
    assert_eq!(report["routines"][1]["histogram"], json!({"10": "201", "12": "55"}));
}
