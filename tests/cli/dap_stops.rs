//! What editors expect of `dap` at a stop: hit counts, log points, events and paths.

use serde_json::json;

use crate::dap_editor::Editor;
use crate::support::Scratch;

const COUNTING: &str = " org $3000 / clrb\nLoop incb\nCounted bra Loop";

fn counting() -> Editor {
    Editor::at_entry(Scratch::with_source(COUNTING), "t.asm", &[])
}

#[test]
fn a_hit_count_chooses_among_the_hits_whose_condition_holds() {
    for (count, stops) in
        [("3", &[7][..]), (">= 3", &[7, 8]), ("> 3", &[8, 9]), ("% 10", &[14, 24])]
    {
        let mut editor = counting();
        let point = json!([{ "name": "Counted", "condition": "B > 4", "hitCondition": count }]);
        assert_eq!(editor.set("setFunctionBreakpoints", point)[0]["verified"], true);
        for &expected in stops {
            editor.go("continue");
            assert_eq!(editor.value("B"), expected, "{count}");
        }
    }
}

#[test]
fn a_log_point_writes_while_the_program_runs_on() {
    let mut editor = counting();
    let source = json!({ "path": editor.scratch.path("t.asm") });
    let point =
        json!({ "line": 4, "logMessage": "B is {B}, then {B + 15}", "hitCondition": "<= 2" });
    editor.ask("setBreakpoints", json!({ "source": source, "breakpoints": [point] }));
    editor.ask("continue", json!({ "threadId": 1 }));
    assert_eq!(editor.event("output")["output"], "B is 1, then 16 ($10)\nB is 2, then 17 ($11)\n");
    assert_eq!(editor.go("pause")["reason"], "pause");
    let unclosed = json!([{ "name": "Loop", "logMessage": "{B" }]);
    assert_eq!(editor.set("setFunctionBreakpoints", unclosed)[0]["verified"], false);
}

#[test]
fn a_refused_step_out_and_a_needless_pause_leave_the_thread_stopped() {
    let mut editor = counting();
    editor.refuse("stepOut", json!({ "threadId": 1 }), "no call");
    assert_eq!(editor.event("stopped")["threadId"], 1);
    assert_eq!(editor.go("pause")["reason"], "pause");
    assert_eq!(editor.value("cycles"), 0);
}

#[cfg(unix)]
#[test]
fn a_path_through_a_linked_folder_stays_as_the_editor_spells_it() {
    let scratch = Scratch::new();
    scratch.write("real/game/t.asm", " include \"../lib.asm\"\n");
    scratch.write("real/lib.asm", COUNTING.replace(" / ", "\n "));
    for link in ["link", "other"] {
        std::os::unix::fs::symlink("real", scratch.path(link)).unwrap();
    }
    let [cwd, linked, other] =
        ["link/game", "link/lib.asm", "other/lib.asm"].map(|own| scratch.path(own));
    let mut editor = Editor::new(scratch, json!({}));
    editor.ask("launch", json!({ "program": "t.asm", "cwd": cwd, "stopOnEntry": true }));
    editor.go("configurationDone");
    assert_eq!(editor.frames()[0]["source"]["path"], json!(linked));
    editor.ask(
        "setBreakpoints",
        json!({ "source": { "path": other }, "breakpoints": [{ "line": 3 }] }),
    );
    editor.go("continue");
    assert_eq!(editor.frames()[0]["source"]["path"], json!(other));
}
