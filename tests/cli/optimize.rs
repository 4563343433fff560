//! `optimize` on one routine: what it writes, and what it leaves alone.

use serde_json::Value;

use crate::support::{Scratch, assert_mentions};

const QUICKLY: &str = "--time-limit 3";
const SCRATCH_REGISTERS: &str = "--ignore D --ignore X --ignore CC";

const BEFORE: &str = "* A game\nROW\tEQU\t$0400\t; café\n\tORG\t$3000\n";
const CLEAR: &str = "\
Clear\tLDX\t#ROW\t; the top row
\tLDB\t#4
Next\tCLR\t,X+
\tDECB
\tBNE\tNext
\tRTS
";
const AFTER: &str = "\n*  the   rest\nOther   lda  #0 ; as it was\n  jmp Clear\n";

fn routine(scratch: &Scratch, words: &str) -> Value {
    scratch.json(&format!("optimize {words} {QUICKLY}"))["routines"][0].take()
}

#[track_caller]
fn improved(scratch: &Scratch, words: &str) -> Value {
    let routine = routine(scratch, words);
    assert_eq!(routine["improved"], true, "{routine:#}");
    routine
}

fn text(scratch: &Scratch, name: &str) -> String {
    String::from_utf8(scratch.read(name)).unwrap()
}

#[test]
fn the_new_source_keeps_the_users_names_style_and_other_lines() {
    let scratch = Scratch::new();
    scratch.write("t.asm", [BEFORE, CLEAR, AFTER].concat());
    let found = improved(&scratch, &format!("t.asm:Clear {SCRATCH_REGISTERS} -o new.asm"));
    // LDD #0 takes 3 cycles, each STD 6, and RTS 5.
    assert_eq!((&found["before"]["worst"], &found["after"]["worst"]), (&62.into(), &20.into()));
    let new = text(&scratch, "new.asm");
    assert!(new.starts_with(BEFORE) && new.ends_with(AFTER), "{new}");
    assert_mentions(&new, &["\tROW+2", "the top row", "\tRTS\n"]);
    for step in found["steps"].as_array().unwrap() {
        assert_mentions(&new, &[step.as_str().unwrap(), "cycle"]);
    }
    scratch.succeed(&format!("compare t.asm:Clear new.asm:Clear {SCRATCH_REGISTERS}"));
}

#[test]
fn a_constant_that_is_folded_away_is_named() {
    let scratch = Scratch::with_source(
        "SHIFTS equ 2 / org $3000\nTask ldb #SHIFTS\nNext asla / decb / bne Next / rts",
    );
    let found = improved(&scratch, "t.asm:Task --output A");
    assert_mentions(found["source"].as_str().unwrap(), &["no longer follows a change to SHIFTS"]);
}

#[test]
fn write_keeps_a_files_encoding_and_line_endings() {
    let utf8 = |text: &str| text.as_bytes().to_vec();
    let windows = |text: &str| text.replace('\n', "\r\n").into_bytes();
    let latin1 = |text: &str| text.chars().map(|letter| letter as u8).collect();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    type Encode = fn(&str) -> Vec<u8>;
    let forms: [(&str, Encode); 4] =
        [("\u{FEFF}", utf8), ("", windows), ("", latin1), ("\u{FEFF}", utf16)];
    for (mark, encode) in forms {
        let scratch = Scratch::new();
        let old = encode(&[mark, BEFORE, CLEAR, AFTER].concat());
        scratch.write("t.asm", &old);
        scratch.write("old.asm", &old);
        let found = improved(&scratch, &format!("t.asm:Clear {SCRATCH_REGISTERS} --write"));
        let source = found["source"].as_str().unwrap();
        assert_eq!(scratch.read("t.asm"), encode(&[mark, BEFORE, source, AFTER].concat()));
        scratch.succeed(&format!("compare old.asm:Clear t.asm:Clear {SCRATCH_REGISTERS}"));
    }
}

#[test]
fn the_diff_is_of_the_included_file_and_changes_nothing() {
    let scratch = Scratch::new();
    scratch.write("t.asm", format!("{BEFORE}\tINCLUDE\t\"parts/clear.asm\"\n{AFTER}"));
    scratch.write("parts/clear.asm", CLEAR);
    let words = format!("optimize t.asm:Clear {SCRATCH_REGISTERS} {QUICKLY}");
    let diff = scratch.succeed(&format!("{words} --diff")).stdout;
    assert_mentions(&diff, &["+++ parts/clear.asm\n", "-\tDECB\n"]);
    assert_eq!(text(&scratch, "parts/clear.asm"), CLEAR);
    let patched = diffy::apply(CLEAR, &diffy::Patch::from_str(&diff).unwrap()).unwrap();
    scratch.succeed(&format!("{words} -o whole.asm"));
    scratch.write("parts/clear.asm", patched);
    for name in ["t", "whole"] {
        assert_eq!(scratch.json(&format!("call {name}.asm:Clear"))["cycles"], 20);
    }
}

#[test]
fn an_example_is_written_as_one_file_that_stands_alone() {
    let scratch = Scratch::new();
    let report = scratch.json("optimize cavern:BoxesOverlap --ignore A --ignore CC.V --ignore CC.N --ignore CC.Z --ignore CC.H --time-limit 12 -o new.asm");
    assert_eq!(report["routines"][0]["improved"], true);
    scratch.succeed("compare cavern new.asm --lockstep MainLoop --frames 100");
}

#[test]
fn a_source_for_asm6809_stays_one() {
    let scratch = Scratch::with_source(
        " org $3000\nTask ldx #$400 / ldb #3\n1 tst ,x / beq 2f / inc ,x\n2 leax 1,x / decb / bne 1b / rts",
    );
    let options = format!("--dialect asm6809 {SCRATCH_REGISTERS}");
    improved(&scratch, &format!("t.asm:Task {options} -o new.asm"));
    scratch.succeed(&format!("compare t.asm:Task new.asm:Task {options}"));
}

#[test]
fn an_entry_into_the_middle_goes_on_working() {
    let scratch = Scratch::with_source(
        " org $3000\nStart bsr Task / lda #5 / bsr Middle / sta $FF20 / bra Start
Task lda #1 / adda #1\nMiddle adda #1 / adda #1 / sta $400 / rts",
    );
    routine(&scratch, "t.asm:Task --ignore CC -o new.asm");
    for (entry, sum) in [("Task", "04"), ("Middle --set A=5", "07")] {
        let called = scratch.succeed(&format!("call new.asm:{entry}")).stdout;
        assert_mentions(&called, &[&format!("$0400: {sum}")]);
    }
}

#[test]
fn an_operand_that_other_code_patches_goes_on_working() {
    let scratch = Scratch::with_source(
        " org $3000\nStart lda #9 / sta Speed+1 / bsr Task\nDone bra Done
Task ldx #$400 / clra / clrb\nSpeed lda #0 / adda #1 / adda #1 / sta ,x / rts\n end Start",
    );
    improved(&scratch, &format!("t.asm:Task {SCRATCH_REGISTERS} -o new.asm"));
    assert_eq!(scratch.dump("new.asm --until Done", "[0x400]"), [11]);
}

#[test]
fn a_binary_and_a_cartridge_get_a_patch_that_asm_lays_over_them() {
    for (origin, extension) in [("$3000", "bin"), ("$C000", "rom")] {
        let scratch = Scratch::with_source(&format!(
            " org {origin}\nStart lds #$300 / bsr Task\nDone bra Done
Task lda #1 / sta $500 / lda #2 / sta $501 / rts\nTail fcb 1,2,3\n end Start"
        ));
        let [old, new] = ["old", "new"].map(|name| format!("{name}.{extension}"));
        scratch.succeed(&format!("asm t.asm -o {old} --map old.map"));
        scratch.refuse(&format!("optimize {old}:Task --write"), &["no plain source", "-o FILE"]);
        improved(&scratch, &format!("{old}:Task {SCRATCH_REGISTERS} -o patch.asm"));
        scratch.succeed(&format!("asm patch.asm --onto {old} -o {new}"));
        assert!(scratch.read(&new).windows(3).any(|bytes| bytes == [1, 2, 3]));
        for program in [format!("{old} --patch patch.asm"), format!("{new} --symbols old.map")] {
            assert_eq!(scratch.dump(&format!("{program} --until Done"), "[0x500]:2"), [1, 2]);
            // LDD takes 3 cycles, STD 6 and RTS 5.
            let call = scratch.json(&format!("call {}", program.replacen(' ', ":Task ", 1)));
            assert_eq!(call["cycles"], 14);
        }
    }
}

#[test]
fn growth_stays_within_grow_and_out_of_other_data() {
    const FILL: &str = "Task ldx #$400 / ldb #30\nNext sta ,x / leax 32,x / decb / bne Next / rts";
    let scratch = Scratch::with_source(&format!(" org $3000\n{FILL}"));
    let bytes = |found: Value| found["after"]["bytes"].as_u64().unwrap();
    assert!(bytes(improved(&scratch, &format!("t.asm:Task {SCRATCH_REGISTERS}"))) > 24);
    assert!(bytes(improved(&scratch, &format!("t.asm:Task {SCRATCH_REGISTERS} --grow 10"))) <= 24);
    for (source, room) in [
        (format!(" org $3000\n{FILL}\n org $3014\nData fcb 7"), 20),
        (format!(" org $C000\n zmb $3EEC\n{FILL}"), 20),
    ] {
        let scratch = Scratch::with_source(&source);
        assert!(bytes(improved(&scratch, &format!("t.asm:Task {SCRATCH_REGISTERS}"))) <= room);
    }
}

#[test]
fn the_goal_says_what_is_lowered() {
    let scratch = Scratch::with_source(
        " org $3000\nTask lda #0 / sta $400 / lda #0 / sta $401 / ldx #$402 / ldb #20
Next sta ,x+ / decb / bne Next / rts",
    );
    let figure = |goal: &str, name: &str| {
        let found = improved(&scratch, &format!("t.asm:Task {SCRATCH_REGISTERS} --goal {goal}"));
        ["before", "after"].map(|when| found[when][name].as_f64().unwrap())
    };
    let [old_bytes, new_bytes] = figure("size", "bytes");
    assert!(new_bytes < old_bytes);
    let [old_mean, new_mean] = figure("mean", "mean");
    assert!(new_mean < old_mean / 2.0);
}

#[test]
fn what_cannot_be_improved_is_left_alone_with_the_reason() {
    let scratch = Scratch::with_source(
        " org $3000\nSpin inc $400 / bra Spin\nDelay ldx #500\nWait leax -1,x / bne Wait / rts
Poll lda $FF03 / bpl Poll / rts\nBest rts",
    );
    let old = scratch.read("t.asm");
    for (entry, reason) in
        [("Spin", "return"), ("Delay", "delay"), ("Poll", "hardware"), ("Best", "nothing")]
    {
        let found = routine(&scratch, &format!("t.asm:{entry} {SCRATCH_REGISTERS} --write"));
        assert_eq!(found["improved"], false, "{found:#}");
        assert_mentions(found["reason"].as_str().unwrap(), &[reason]);
    }
    assert_eq!(scratch.read("t.asm"), old);
}

#[test]
fn options_that_cannot_work_are_refused() {
    let scratch = Scratch::new();
    scratch.write("t.asm", [BEFORE, CLEAR].concat());
    for (words, expected) in [
        ("t.asm:Clear --others fixed", "every input"),
        ("t.asm:Clear --time-limit 0", "1 or more"),
        ("t.asm:Clear --frames 5", "whole program"),
        ("t.asm:Clear --keep Clear", "--keep"),
        ("t.asm:Clear -o t.asm", "already reads"),
        ("t.asm:Claer", "Clear"),
        ("t.asm --vary A", "one routine"),
        ("boxes:BoxesOverlap --write", "built in"),
    ] {
        scratch.refuse(&format!("optimize {words}"), &[expected]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn write_leaves_a_file_that_was_saved_meanwhile() {
    let scratch = Scratch::with_source(
        " org $3000\nTask ldx #$400 / ldb #40\nLoop lda ,x / eora 32,x / sta ,x / leax 1,x / decb / bne Loop / rts",
    );
    let mut command = scratch.command("optimize t.asm:Task --write --time-limit 4");
    let piped = std::process::Stdio::piped;
    let child = command.stdout(piped()).stderr(piped()).spawn().unwrap();
    // The search's threads start only once the source has been read.
    while std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() < 3 {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    scratch.write("t.asm", "; newer\n");
    let finished = crate::support::Finished::from(child.wait_with_output().unwrap());
    assert_eq!((finished.status, text(&scratch, "t.asm").as_str()), (Some(2), "; newer\n"));
    assert_mentions(&finished.stderr, &["t.asm", "changed since"]);
}
