//! `compare` with spec files: the format, and those that are shipped.

use serde_json::Value;

use crate::support::{Scratch, assert_mentions};

fn sample() -> (Scratch, String) {
    let scratch = Scratch::with_source(
        "Operand equ $40\n org $3000\nMemory adda <Operand / rts\nStack addb 2,s / rts",
    );
    scratch.copy("tests/samples/spec-version-1.toml");
    let text = String::from_utf8(scratch.read("spec-version-1.toml")).unwrap();
    (scratch, text)
}

fn shipped(words: &str) -> Value {
    let scratch = Scratch::new();
    scratch.succeed("examples .");
    scratch.json(&format!("compare specs/{words}"))
}

#[test]
fn the_version_1_sample_compares_two_calling_conventions_in_any_encoding() {
    let (scratch, text) = sample();
    let wide = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    scratch.write("wide.toml", Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)));
    let report = scratch.json("compare spec-version-1.toml");
    assert_eq!(report["inputs"], (15 * 256).to_string());
    assert_eq!([&report["routines"][0]["worst"], &report["routines"][1]["worst"]], [4 + 5, 5 + 5]);
    assert_eq!(scratch.json("compare wide.toml"), report);
}

#[test]
fn expectations_and_budgets_are_findings() {
    let (scratch, text) = sample();
    scratch.write("s.toml", text.replace("left + right", "left | right").replace("= 9", "= 8"));
    scratch.find(
        "compare s.toml",
        &["Stack is wrong at left=1 right=1", "sum is 2, but 1", "budget of 8"],
    );
}

#[test]
fn mistakes_are_shown_with_their_line() {
    let (scratch, text) = sample();
    for (right, wrong, line) in [
        ("version = 1", "version = 2\nnew = 1", "line 2:"),
        ("max-cycles", "max-cycle", "line 5:"),
        ("left != 3", "lift != 3", "line 6:"),
        ("0..=15", "0..=999", "line 9:"),
        ("[Operand]", "[Operant]", "line 18:"),
        (" right = \"[S+2]\",", "", "line 22:"),
        ("sum = \"B\"", "total = \"B\"", "line 23:"),
    ] {
        scratch.write("s.toml", text.replace(right, wrong));
        scratch.refuse("compare s.toml", &["s.toml", line]);
    }
}

#[test]
fn a_block_can_be_an_output() {
    let scratch =
        Scratch::with_source(" org $3000\nOld sta $420 / rts\nNew anda #127 / sta $420 / rts");
    let finished =
        scratch.find("compare t.asm:Old t.asm:New --vary A --output [$400]:512", &["A=128"]);
    assert_mentions(&finished.stdout, &["[$400]:512+32: 80", "[$400]:512+32: 00"]);
}

#[test]
fn the_page_plots_each_cost_and_keeps_names_as_text() {
    let (scratch, text) = sample();
    scratch.write("s.toml", text.replace("in memory", "<script>"));
    scratch.succeed("compare s.toml --html out.html");
    let page = String::from_utf8(scratch.read("out.html")).unwrap();
    assert_mentions(&page, &["&lt;script&gt;", "9 cycles: 100.0%", "10 cycles: 100.0%"]);
    assert!(!page.contains("<script>"));
}

#[test]
fn the_pages_of_compare_and_optimize_show_the_question_and_both_routines() {
    let scratch =
        Scratch::with_source(" org $3000\nOld adda #1 ; <i>one</i>\n rts\nNew inca / rts");
    let question = "--vary A=0..=9 --output A --assume A!=5 --html page.html";
    for command in ["compare t.asm:Old t.asm:New", "optimize t.asm:Old --goal size --time-limit 1"]
    {
        scratch.succeed(&format!("{command} {question}"));
        assert_mentions(
            &String::from_utf8(scratch.read("page.html")).unwrap(),
            &[
                &format!("<th>command</th><td>cyclescope {command} --vary"),
                "<th>inputs</th><td>A = 0..=9</td>",
                "<th>outputs</th><td>A</td>",
                "<th>conditions</th><td>A!=5</td>",
                "<td>2</td><td>Old adda #1 ; &lt;i&gt;one&lt;/i&gt;</td>",
                "inca",
            ],
        );
    }
}

#[test]
fn the_fast_box_test_agrees_with_the_published_one() {
    let report = shipped("boxes.toml --samples 10000");
    let range = |index: usize| ["best", "worst"].map(|key| report["routines"][index][key].clone());
    assert_eq!([range(0), range(1)], [[23, 68], [24, 37]]);
}

#[test]
fn the_strip_checks_agree_in_play() {
    let report = shipped("strips.toml --frames 200");
    assert_eq!([0, 1].map(|index| report["routines"][index]["worst"].clone()), [821, 404]);
}

#[test]
fn only_the_whole_sprite_notices_a_graze() {
    let scratch = Scratch::new();
    scratch.succeed("examples .");
    let finished = scratch.find("compare specs/whole_sprite.toml --json", &["differ"]);
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    let outputs = &report["counterexample"]["outputs"];
    assert_eq!([0, 1, 2].map(|index| outputs[index]["touched"].clone()), [0, 0, 1]);
    assert_eq!(report["routines"][2]["worst"], 3656);
}

#[test]
fn the_bullet_passes_leave_the_same_memory_in_play() {
    let report = shipped("bullet.toml --frames 150");
    let mean = |index: usize| report["routines"][index]["mean"].as_f64().unwrap();
    assert!(report["agree"] == true && mean(0) != mean(1), "{report}");
}
