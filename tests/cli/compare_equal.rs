//! What "equal" means: the inputs and outputs that nobody states, and the conditions of a verdict.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

const METHODS: [&str; 3] = ["auto", "prove", "sample --samples 20000"];

fn with_cases() -> Scratch {
    let scratch = Scratch::new();
    for name in ["differ", "equal", "hook"] {
        scratch.copy(&format!("tests/cases/compare/{name}.asm"));
    }
    scratch
}

/// `Old:New OPTIONS` as the words of a command.
fn words(file: &str, row: &str) -> String {
    let (pair, options) = row.split_once(' ').unwrap_or((row, ""));
    let (old, new) = pair.split_once(':').unwrap();
    format!("compare {file}:{old} {file}:{new} {options}")
}

#[track_caller]
fn failed(scratch: &Scratch, words: &str) -> Value {
    let report = scratch.find(&format!("{words} --json"), &[]).stdout;
    serde_json::from_str(&report).unwrap()
}

/// The status of a command that a report gives.
fn status_of(scratch: &Scratch, command: &Value) -> Option<i32> {
    let words = shlex::split(command.as_str().unwrap()).unwrap();
    scratch.command("").args(&words[1..]).output().unwrap().status.code()
}

#[test]
fn every_method_tells_each_wrong_pair_apart_and_can_show_it_again() {
    let scratch = with_cases();
    for (row, expected) in [
        ("Add:AddBad --output A", "CC.C=1"),
        ("Add:AddBad --vary A --output A", "CC.C [0x0040]"),
        ("Erase:Nothing --ignore CC --samples 999", "X [X]:65"),
        ("Move:MoveBad --output A", "A [Speed]"),
        ("Bonus:BonusBad --vary A --output A", "[Lives]=0"),
        ("Half:HalfNew --patch hook.asm --vary A --output A", "A=128"),
        ("Fill:FillBad --set X=0x400 --vary D --set Y=7", "[0x0401]=7"),
        ("Keep..KeepEnd:KeepBad..KeepBadEnd --vary D", "[S]=1"),
        ("Click:Silent --vary B", "writes $FC to $FF20, writes $00 to $FF20"),
        ("Ack:NoAck --vary [0x40] --ignore CC", "reads $FF02"),
        ("Copy:CopyBad --ignore D --ignore CC --samples 9999", "found inputs  X U [X]"),
        ("Half:HalfBad --vary A=-5..=5 --assume A<3 --output A", "A=-5"),
    ] {
        for method in METHODS {
            let method =
                if row.contains("--samples") { method.split(' ').next().unwrap() } else { method };
            let words = format!("{} --method {method}", words("differ.asm", row));
            let text = scratch.find(&words, &["the routines differ"]).stdout;
            assert_mentions(&text, &[expected]);
            let command = &failed(&scratch, &words)["counterexample"]["command"];
            assert_eq!(status_of(&scratch, command), Some(1), "{command}");
        }
    }
    scratch
        .refuse(&words("differ.asm", "Half:HalfBad --vary A --vary D=0..=5"), &["A and D overlap"]);
    scratch.refuse(&words("differ.asm", "Half:HalfBad --vary [X]:2 --vary [X+1]"), &["overlap"]);
}

#[test]
fn right_rewrites_through_pointers_are_proved() {
    let scratch = with_cases();
    let [screen, data] = ["--assume X>=0x400&&X<0x1A00", "--assume U>=0x2000&&U<0x3000"];
    for (row, found) in [
        ("Move:MoveNew --ignore D".into(), json!(["X", "[X]:4"])),
        (
            format!("Draw:DrawNew {screen} {data} --ignore D --ignore X --ignore U"),
            json!(["X", "U", "[X]:225", "[U]:16"]),
        ),
        (
            format!("Copy:CopyNew {screen} {data} --ignore D --ignore Y"),
            json!(["X", "U", "[X]:32"]),
        ),
        (format!("Near:NearNew {screen} --output B"), json!(["A", "X", "[X]:62"])),
    ] {
        let row: String = row;
        let report = scratch.json(&format!("{} --ignore CC", words("equal.asm", &row)));
        assert_eq!([&report["method"], &report["agree"]], [&json!("proved"), &json!(true)]);
        assert_eq!(report["found_inputs"], found);
    }
    let report = scratch.json(&words("equal.asm", "Click:ClickNew --ignore D --ignore CC"));
    assert_eq!([&report["method"], &report["inputs"]], ["exhaustive", "1"]);
}

#[test]
fn the_verdict_gives_its_conditions_in_every_form() {
    let scratch = with_cases();
    let words = words("differ.asm", "Add:AddBad --vary A --output A --others fixed --html a.html");
    let expected = ["equal on all 256 inputs, given: DP=$00; CC.C and [0x0040] were 0"];
    assert_mentions(&scratch.succeed(&words).stdout, &expected);
    assert_mentions(&String::from_utf8(scratch.read("a.html")).unwrap(), &expected);
    for method in METHODS {
        let report = scratch.json(&format!("{words} --method {method}"));
        assert_eq!((&report["others"], &report["found_inputs"]), (&json!("fixed"), &json!([])));
        assert_eq!(report["conditions"][1], "CC.C and [0x0040] were 0");
    }
    scratch.write("s.toml", "image = 'differ.asm'\nothers = 'fixed'\n[[routine]]\nentry = 'Add'");
    assert_eq!(scratch.json("compare s.toml")["inputs"], "1");
    assert_eq!(scratch.json("compare s.toml --others free")["inputs"], (1 << 16).to_string());
}

#[test]
fn what_only_one_routine_writes_is_an_input() {
    let scratch = Scratch::with_source(
        " org $3000\nOld clrb / rts\nNew rts\nZero clr $40 / rts\nFlags tsta / rts
Rare cmpa #77 / bne out / ldy #0\nout rts\nSwapped pshs x,y / puls y / puls x / rts",
    );
    for (row, found) in [
        ("Old:New --output B", json!(["B"])),
        ("Zero:New --ignore CC", json!(["[0x0040]"])),
        ("New:Zero --output [0x30]:32", json!(["[0x0040]"])),
        ("Flags:New --set A=1", json!(["CC.N", "CC.Z", "CC.V"])),
        ("Rare:New --vary A --output Y --method prove", json!(["Y"])),
        ("Swapped:New --output X", json!(["X", "Y"])),
    ] {
        assert_eq!(failed(&scratch, &words("t.asm", row))["found_inputs"], found, "{row}");
    }
    let report = scratch.json(&words("t.asm", "Zero:New --vary A --output A"));
    assert_eq!((&report["inputs"], &report["found_inputs"]), (&json!("256"), &json!([])));
}

#[test]
fn the_prover_finds_an_input_that_no_sample_would_meet() {
    let scratch = Scratch::with_source(
        " org $3000\nOld clra / rts
Carry pshs cc / clra / cmpx #4242 / bne done / cmpy #999 / bne done / lda ,s / anda #1\ndone leas 1,s / rts
Byte clra / cmpx #4242 / bne out / cmpy #999 / bne out / lda $40\nout rts",
    );
    for (rival, input) in [("Carry", "CC.C"), ("Byte", "[0x0040]")] {
        let report =
            failed(&scratch, &words("t.asm", &format!("Old:{rival} --vary X --vary Y --output A")));
        let inputs = &report["counterexample"]["inputs"];
        assert_eq!(
            (&report["method"], &inputs["X"], &inputs[input]),
            (&json!("proved"), &json!(4242), &json!(1))
        );
    }
}

#[test]
fn data_is_constant_only_if_nothing_in_the_image_writes_it() {
    for (writer, is_constant) in [
        ("lda Value", true),
        ("ldx #Value / lda ,x / ldx #$400 / sta ,x", true),
        ("ldx #Value / bsr Get / bsr Screen / sta ,x", true),
        ("ldx #Before / sta 1,x", true),
        ("ldx #Before / ldb #2\nloop clr ,x+ / decb / bne loop", true),
        ("ldx #Before\nloop clr ,x+ / cmpx #Value / blo loop", true),
        ("ldx #Value / stx <$50 / ldu <$50 / lda ,u", true),
        ("ldx Table / lda ,x", true),
        ("inc Value", false),
        ("std Value-1", false),
        ("inc Value,pcr", false),
        ("lda #$30 / tfr a,dp / inc <Value", false),
        ("ldx #Before / sta 2,x", false),
        ("leau Before,pcr / sta b,u", false),
        ("sta Before,x", false),
        ("ldx #Before / ldb #3\nloop clr ,x+ / decb / bne loop", false),
        ("ldx #Before\nloop clr ,x+ / cmpx #Value / bls loop", false),
        ("ldx #Before\nloop sta ,x+ / lda ,u+ / bne loop", false),
        ("ldu #Value+1 / pshu a", false),
        ("ldx #Value / bsr Put", false),
        ("bsr Find / sta ,x", false),
        ("ldx #Value / pshs x / ldx #0 / puls y / sta ,y", false),
        ("ldd #Before / addd #2 / tfr d,x / sta ,x", false),
        ("lda #Value/256 / ldb #Value&255 / tfr d,x / sta ,x", false),
        ("clra / addb #Before&255 / adca #Before/256 / tfr d,x / sta ,x", false),
        ("lda #Value/256 / ldy #0 / ldb #Value&255 / tfr d,x / sta ,x", false),
        ("lda #Value/256 / ldb <$50 / tfr d,x / sta ,x", false),
        ("ldb #Value/256 / exg a,b / tfr d,u / sta ,u", false),
        ("ldb <$50 / clra / ora #Value/256 / tfr d,x / sta ,x", false),
        ("ldd #Before / ldb <$50 / tfr d,x / sta ,x", false),
        ("ldd #Old / ldb <$50 / tfr d,x / sta ,x", false),
        ("lda #Value/256 / sta <$50 / lda #Value&255 / sta <$51 / sta [$50]", false),
        ("lda #Value/256 / sta <$50 / rts\nLater lda <$50 / tfr d,x / sta ,x", false),
        ("lda #Value&255 / pshs a / lda #Value/256 / pshs a / puls x / sta ,x", false),
        ("lda #Value/256 / sta 4,u / stb 5,u / rts\nLater ldx 4,y / sta ,x", false),
        ("lda #Value/256 / sta Later+1 / rts\nLater sta $1234", false),
        ("ldx #Before / stx <$50 / inc <$51 / inc <$51 / sta [$50]", false),
        ("ldx #Value / pshs x / puls a / puls b / tfr d,x / sta ,x", false),
        ("lda Table / ldb Table+1 / tfr d,x / sta ,x", false),
        ("ldu #Table / lda ,u+ / ldb ,u+ / tfr d,x / sta ,x", false),
        ("lda #Value/256 / sta <$50 / nop / nop / nop / lda <$50 / tfr a,dp / inc <Value", false),
        ("ldd #Value / std ,u / rts\nLater ldx ,y / sta ,x", false),
        ("ldu #Table / ldb #2\ncopy lda ,u+ / sta ,y+ / decb / bne copy / sta [$50]", false),
        ("ldx #Before-1 / sta b,x", false),
        ("ldx #Value / ldu #Put / pshs u", false),
        ("lda #Value/256 / ldb <$50 / tfr d,x / lda ,x", true),
        ("lda #Value/256 / sta <$50 / lda #4 / tfr d,x / sta ,x", true),
        ("lda #Value/256 / ldb #32 / mul / tfr d,x / sta ,x", true),
        ("ldx #Value / stx <$50 / rts\nLater sta [$50]", false),
        ("ldx #Value / stx 4,u / rts\nLater ldy 4,x / sta ,y", false),
        ("ldx #Value / stx Later+1 / rts\nLater sta $1234", false),
        ("ldu #Table / ldx a,u / sta ,x", false),
        ("ldu #Table / sta [,u]", false),
        ("ldx #Value / ldu #Jumps / jsr [a,u]", false),
    ] {
        let scratch = Scratch::with_source(&format!(
            " org $3000\nOld lda Value / rts\nBefore fcb 0,0\nValue fcb 3\nNew lda #3 / rts
Writer {writer} / rts\nGet lda ,x / rts\nPut sta ,x / rts\nScreen ldx #$400 / rts
Find ldx #Value / rts\nTable fdb Value\nJumps fdb Get,Put\n end Writer"
        ));
        scratch.succeed("asm t.asm -o bare.bin");
        let with_source = scratch.run("compare t.asm:Old t.asm:New");
        assert_eq!(with_source.status, Some(i32::from(!is_constant)), "{writer}");
        assert_eq!(with_source.stdout.contains("Value is constant"), is_constant, "{writer}");
        let bare = scratch.run("compare bare.bin:0x3000 bare.bin:0x3007");
        assert_eq!(bare.status, with_source.status, "with no source: {writer}");
    }
}

#[test]
fn the_examples_tables_are_constant_and_a_patched_operand_is_not() {
    let report = Scratch::new().json(
        "compare cavern:StripCheck cavern:StripCheckFast --after StripCheck --others free --output CC.C \
         --set [PlayerSprite]:2=0x5000 --set [PlayerMask]:2=0x5100 --set [PlayerAddress]:2=0x800",
    );
    assert_eq!(report["method"], "proved");
    let found = report["found_inputs"].as_array().unwrap();
    assert!(found.iter().all(|name| !name.as_str().unwrap().starts_with("[0x5")), "{found:?}");
    let scratch =
        Scratch::with_source(" org $3000\nOld adda #1 / rts\nNew inca / rts\nSet stb Old+1 / rts");
    let report = failed(&scratch, "compare t.asm:Old t.asm:New --vary A --output A");
    assert_eq!(report["found_inputs"], json!(["[0x3001]"]));
}

#[test]
fn hardware_is_compared_in_order_unless_it_is_ignored() {
    let scratch = Scratch::with_source(
        " org $3000\nOld sta $FF20 / stb $FF22 / rts\nSwap stb $FF22 / sta $FF20 / rts
Indexed ldx #$FFC0 / anda #7 / sta a,x / rts\nNone rts\nKeys lda $FF00 / rts\nIdle lda #$FF / rts
Poll tst $FF03 / bpl Poll / rts\nAgain nop\nloop tst $FF03 / bpl loop / rts\nWait sync / rts",
    );
    for others in ["free", "fixed"] {
        for pair in ["Old:Swap", "Indexed:None --vary A", "Wait:None"] {
            let words = words("t.asm", &format!("{pair} --output Y --others {others}"));
            scratch.find(&words, &["differ"]);
            scratch.succeed(&format!("{words} --ignore hardware"));
        }
        let polls = scratch.json(&words(
            "t.asm",
            &format!("Poll:Again --ignore CC --others {others} --samples 999"),
        ));
        assert_eq!(polls["method"], if others == "free" { "sampled" } else { "exhaustive" });
    }
    scratch.succeed(&words("t.asm", "Old:Swap --set D=0 --ignore CC --ignore [0xFF22]"));
    // No key is down in a machine that has just started, but a read may give anything.
    let keys = words("t.asm", "Keys:Idle --output A --ignore hardware");
    scratch.succeed(&format!("{keys} --others fixed"));
    assert_eq!(failed(&scratch, &keys)["differences"], "255");
}

#[test]
fn a_sweep_that_the_machine_has_a_hand_in_is_not_called_equal() {
    let scratch = Scratch::with_source(
        " org $3000\nOld sync / lda $FF00 / ldb $40 / rts\nNew sync / lda $FF00 / lda #$FF / ldb $40 / rts\nZero sync / lda $FF00 / clrb / rts",
    );
    let report = scratch.json("compare t.asm:Old t.asm:New --output D");
    assert_eq!(
        (&report["method"], &report["found_inputs"]),
        (&json!("sampled"), &json!(["[0x0040]"]))
    );
    assert_eq!(failed(&scratch, "compare t.asm:Old t.asm:Zero --output D")["differences"], "255");
}

#[test]
fn a_rival_that_an_interrupt_would_break_is_a_finding() {
    let scratch = Scratch::with_source(
        " org $3000\nStart andcc #$AF / bsr Old / orcc #$50\nLater bsr Old / bra *
Old pshs a / tfr b,a / puls b,pc\nBelow sta -1,s / tfr b,a / ldb -1,s / rts
Popped pshs a / leas 1,s / tfr b,a / leas -1,s / puls b,pc
Frame leau -20,s / sta ,u / tfr b,a / ldb ,u / rts
Borrows tfr s,u / lds #$500 / exg a,b / tfr u,s / rts
Half orcc #$10 / sta -1,s / tfr b,a / ldb -1,s / rts
Early pshs cc / orcc #$50 / sta -2,s / puls cc / tfr b,a / ldb -3,s / rts
Masks pshs cc / orcc #$50 / bsr Below / puls cc,pc
Nested orcc #$50 / pshs cc / puls cc / bra Below
Locals leas -2,s / std ,s / lda 1,s / ldb ,s++ / rts\n end Start",
    );
    for method in ["exhaustive", "prove", "sample --samples 99"] {
        let compare = |pair: &str| {
            format!("{} --vary D=0..=999 --output D --method {method}", words("t.asm", pair))
        };
        for rival in ["Below", "Popped", "Frame", "Borrows", "Half", "Early"] {
            let report = failed(&scratch, &compare(&format!("Old:{rival}")));
            assert_eq!(report["routines"][1]["findings"][0]["kind"], "interrupt-unsafe", "{rival}");
            assert_eq!((&report["agree"], &report["differences"]), (&json!(false), &json!("0")));
            scratch.succeed(&compare(&format!("Old:{rival} --set CC.I=1 --set CC.F=1")));
            scratch.succeed(&compare(&format!("Below:{rival}")));
        }
        for rival in ["Masks", "Nested", "Locals"] {
            scratch.succeed(&compare(&format!("Old:{rival}")));
        }
        scratch.find(&compare("Masks:Below"), &["Below is interrupt-unsafe"]);
    }
    scratch.find(&words("t.asm", "Old:Below --output D --after Old"), &["interrupt-unsafe"]);
    scratch.succeed(&words("t.asm", "Old:Below --output D --after Later"));
    let report = failed(&scratch, &words("t.asm", "Old:Below --output D --replay --frames 1"));
    assert_eq!([&report["inputs"], &report["routines"][1]["findings"][0]["count"]], ["2", "1"]);
    with_cases()
        .find(&words("differ.asm", "Swap:SwapBad --vary D --output D"), &["interrupt-unsafe"]);
}

#[test]
fn a_replay_compares_where_each_call_returns_to_and_plays_all_of_its_input() {
    let scratch = with_cases();
    let report = failed(&scratch, &words("differ.asm", "Skip:SkipBad --replay --frames 1"));
    let next =
        [0, 1].map(|index| report["counterexample"]["outputs"][index]["PC"].as_u64().unwrap());
    assert_eq!(next[1], next[0] + 1);
    scratch.write("t.asm", " org $3000\nStart sync\n clr $FF02\n lda $FF00\n tst $FF02\n bsr Old\n bra Start\nOld rts\nNew lda #$FF\n rts\n end Start\n");
    scratch.write("late.txt", "700 press A\n");
    scratch.find("compare t.asm:Old t.asm:New --replay --output A --input late.txt", &["differ"]);
    scratch.refuse("compare t.asm:Old --replay --others free", &["--after"]);
}

#[test]
fn a_patch_never_overwrites_the_reference() {
    for origin in ["$3000", "$C000"] {
        let scratch = Scratch::with_source(&format!(
            " org {origin}\nStart lda #$80 / bsr Half\nDone bra Done\nHalf asra / tst $FF00 / rts\n end Start"
        ));
        scratch.write("wrong.asm", " org Half\n lsra\n");
        scratch
            .write("hook.asm", " org Half\n bra New\n org Half+20\nNew lsra\n tst $FF00\n rts\n");
        scratch.succeed("debug t.asm -c until␣Half -c save␣a.state");
        scratch.succeed("debug t.asm --patch wrong.asm -c until␣Half -c save␣b.state");
        for moment in ["--set A=128", "--replay --frames 1", "--after Half", "--state a.state"] {
            for pair in [
                "Half:Half --patch wrong.asm",
                "Half:New --patch hook.asm",
                "New:Half --patch hook.asm",
            ] {
                scratch.find(&words("t.asm", &format!("{pair} --output A {moment}")), &["differ"]);
            }
        }
        let report =
            failed(&scratch, &words("t.asm", "Half:Half --patch wrong.asm --state b.state"));
        assert_eq!(report["routines"][1]["name"], "Half (patched)");
        assert_eq!(report["counterexample"]["outputs"][0]["A"], 0xC0);
        let alone = scratch.json("compare t.asm:Half --patch hook.asm --set A=0 --others fixed");
        assert_eq!(alone["routines"][0]["worst"], 3 + 2 + 7 + 5);
    }
}

#[test]
fn a_rival_with_no_exits_takes_those_of_the_region() {
    let scratch = Scratch::with_source(
        " org $3000\nFrom cmpa #5 / blo Out\nTo nop\nOut rts\nSame cmpa #4 / bhi To / bra Out\nWrong cmpa #5 / bhi To / bra Out",
    );
    scratch.succeed("compare t.asm:From..To,Out t.asm:Same --vary A --ignore CC");
    let report = failed(&scratch, "compare t.asm:From..To,Out t.asm:Wrong --vary A --ignore CC");
    assert_eq!(report["counterexample"]["inputs"], json!({"A": 5}));
}

#[test]
fn what_a_region_finds_on_the_stack_is_an_input_unless_it_returns_there() {
    let scratch = Scratch::with_source(
        " org $3000\nOld lda ,s\nOldEnd nop\nNew lda ,s / asra\nNewEnd nop\nLeaves pshs b / tsta / beq Out / puls b,pc\nOut nop",
    );
    let report = failed(&scratch, "compare t.asm:Old..OldEnd t.asm:New..NewEnd --output A");
    assert_eq!(report["found_inputs"], json!(["[S]"]));
    assert_eq!(status_of(&scratch, &report["counterexample"]["command"]), Some(1));
    assert_eq!(scratch.json("compare t.asm:Leaves..Out --vary A --set B=0")["inputs"], "256");
}

#[test]
fn a_moment_sets_every_other_place_unless_they_are_free() {
    let scratch = Scratch::with_source(
        " org $3000\nStart lda #2 / sta $40 / bsr Old / bra *\nOld ldb $40 / rts\nNew ldb #2 / rts\n end Start",
    );
    let words = "compare t.asm:Old t.asm:New --after Old";
    assert_mentions(
        &scratch.succeed(words).stdout,
        &["equal on the 1 input, given: the state at Old"],
    );
    assert_eq!(failed(&scratch, &format!("{words} --others free"))["differences"], "255");
}

#[test]
fn a_command_that_shows_a_difference_again_runs_after_two_dashes() {
    let scratch = with_cases();
    let finished =
        scratch.find("compare --json --vary A -- differ.asm:Half differ.asm:HalfBad", &[]);
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(status_of(&scratch, &report["counterexample"]["command"]), Some(1));
}

#[test]
fn a_call_lists_what_a_borrowed_s_wrote() {
    let report = with_cases().json("call differ.asm:Fill --set X=0x400 --set D=0x0102");
    assert_eq!(report["writes"], json!([[0x400, 1], [0x401, 2], [0x402, 1], [0x403, 2]]));
}
