//! `dap`, as an editor uses it. Addresses and cycles are the data sheet's, noted in score.asm.

use std::process::Command;

use serde_json::{Value, json};

use crate::dap_editor::Editor;
use crate::support::{Finished, Scratch, assert_mentions, in_repository};

const ENDLESS: &str = " org $3F00 / orcc #$50\nSpin leax 1,x / bra Spin";

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
#[ignore = "needs Node.js, and `npm install` in tests/dap"]
fn the_protocols_own_client_and_types_accept_a_session() {
    let mut node = Command::new("node");
    node.args(["--test", "session.test.js"]).current_dir(in_repository("tests/dap"));
    let output = node.env("CYCLESCOPE", env!("CARGO_BIN_EXE_cyclescope")).output();
    let Finished { status, stdout, stderr } = output.expect("install nodejs").into();
    assert_eq!(status, Some(0), "{stdout}{stderr}");
}

#[test]
fn breakpoints_may_come_before_the_program_and_lie_on_its_entry() {
    let mut editor = Editor::new(Scratch::new(), json!({}));
    let early = editor.set("setBreakpoints", json!([{ "line": 2 }, { "line": 8 }]));
    assert_eq!(column(&early, "verified"), json!([false, false]));
    editor.ask("configurationDone", json!({}));
    editor.ask("launch", json!({ "program": "score.asm" }));
    for (index, line) in [2, 9].into_iter().enumerate() {
        let changed = editor.event("breakpoint")["breakpoint"].take();
        assert_eq!((&changed["id"], &changed["line"]), (&early[index]["id"], &json!(line)));
    }
    assert_eq!(editor.event("stopped")["hitBreakpointIds"], json!([early[0]["id"]]));
    assert_eq!(editor.go("continue")["hitBreakpointIds"], json!([early[1]["id"]]));
    let frames = editor.frames();
    assert_eq!(column(&frames, "line"), json!([9, 4]));
    assert_eq!(column(&frames, "instructionPointerReference"), json!(["0x3F0C", "0x3F04"]));
    assert_eq!(frames[0]["name"], "Bump");
    let path = editor.scratch.path("score.asm").canonicalize().unwrap();
    assert_eq!(frames[0]["source"]["path"], json!(path));
}

#[test]
fn every_kind_of_breakpoint_heeds_its_condition() {
    for (command, mut breakpoint, reason, pc) in [
        ("setBreakpoints", json!({ "line": 10 }), "breakpoint", 0x3F0F),
        ("setFunctionBreakpoints", json!({ "name": "Bump" }), "function breakpoint", 0x3F0C),
        (
            "setInstructionBreakpoints",
            json!({ "instructionReference": "0x3F14", "offset": -3 }),
            "instruction breakpoint",
            0x3F11,
        ),
        ("setDataBreakpoints", json!({ "dataId": "Score" }), "data breakpoint", 0x3F14),
    ] {
        let mut editor = Editor::on_score();
        breakpoint["condition"] = "Nonsense == 1".into();
        let bad = editor.set(command, json!([breakpoint]))[0].take();
        assert_eq!(bad["verified"], false, "{command}");
        assert_mentions(bad["message"].as_str().unwrap(), &["Nonsense"]);
        breakpoint["condition"] = "B == 2".into();
        editor.set(command, json!([breakpoint]));
        assert_eq!(editor.go("continue")["reason"], reason);
        assert_eq!((editor.value("PC"), editor.value("B")), (pc, 2), "{command}");
        editor.set(command, json!([]));
        assert_eq!(editor.go("reverseContinue")["reason"], "entry", "{command}");
        assert_eq!(editor.go("continue")["reason"], "end", "{command}");
    }
}

#[test]
fn data_breakpoints_go_by_symbol_place_variable_or_address() {
    let mut editor = Editor::on_score();
    for (asked, access, stops) in [
        (json!({ "name": "Score" }), "read", [0x3F0F, 0x3F0F]),
        (json!({ "name": "[Score+1]" }), "write", [0x3F14, 0x3F14]),
        (json!({ "name": "0x3F15", "asAddress": true, "bytes": 2 }), "write", [0x3F14, 0x3F14]),
        (
            json!({ "name": "Score", "variablesReference": editor.scope("Variables") }),
            "readWrite",
            [0x3F0F, 0x3F14],
        ),
    ] {
        let id = editor.ask("dataBreakpointInfo", asked.clone())["dataId"].take();
        editor.set("setDataBreakpoints", json!([{ "dataId": id, "accessType": access }]));
        for pc in stops {
            editor.go("continue");
            assert_eq!(editor.value("PC"), pc, "{asked}");
        }
        editor.ask("restart", json!({}));
        assert_eq!(editor.event("stopped")["reason"], "entry");
    }
    let unknown = editor.ask("dataBreakpointInfo", json!({ "name": "Nonsense" }));
    assert_eq!(unknown.get("dataId"), Some(&Value::Null));
}

#[test]
fn exception_filters_stop_for_their_events() {
    // $01 is an undocumented NEG. Bit 0 of $FF03 lets field sync interrupt.
    let source = " org $3F00 / fcb 1,$40 / sta $A000 / lda #$35 / sta $FF03 / cwai #$EF / bra *";
    for (filter, site) in [("undocumented", "$3F00"), ("rom-write", "$3F02"), ("interrupt", "at")] {
        let mut editor = Editor::at_entry(Scratch::with_source(source), "t.asm", &[]);
        editor.ask("setExceptionBreakpoints", json!({ "filters": [filter] }));
        let stop = editor.go("continue");
        assert_eq!(stop["reason"], "exception", "{filter}");
        assert_mentions(stop["text"].as_str().unwrap(), &[site]);
        let name = editor.frames()[0]["name"].take();
        assert_eq!(name.as_str().unwrap().contains("(interrupt)"), filter == "interrupt");
    }
}

#[test]
fn steps_go_both_ways() {
    let mut editor = Editor::on_score();
    for (command, line, cycles) in [
        ("next", 3, 3),
        ("next", 4, 5),
        ("next", 5, 35),
        ("stepBack", 4, 5),
        ("stepIn", 9, 13),
        ("stepOut", 5, 35),
    ] {
        assert_eq!(editor.go(command)["reason"], "step");
        assert_eq!(editor.frames()[0]["line"], line, "{command}");
        assert_eq!(editor.variable("Timing", "cycles"), cycles.to_string(), "{command}");
    }
    editor.ask("stepBack", json!({ "threadId": 1, "granularity": "instruction" }));
    editor.event("stopped");
    assert_eq!(editor.value("PC"), 0x3F14);
}

#[test]
fn a_macro_is_one_line_and_several_instructions() {
    let source = "Twice macro / inca / inca / endm / org $3F00 / Twice / Twice / bra *";
    let mut editor = Editor::at_entry(Scratch::with_source(source), "t.asm", &[]);
    for (command, granularity, pc) in
        [("next", "line", 0x3F02), ("stepBack", "line", 0x3F00), ("next", "instruction", 0x3F01)]
    {
        editor.ask(command, json!({ "threadId": 1, "granularity": granularity }));
        editor.event("stopped");
        assert_eq!(editor.value("PC"), pc, "{command} by {granularity}");
    }
}

#[test]
fn requests_do_not_change_where_a_long_step_ends() {
    let source = " org $3F00 / orcc #$50 / bsr Slow / bra *\nSlow ldb #60\nAgain bsr Wait / decb \
        / bne Again / rts\nWait ldx #0\nSpin leax -1,x / bne Spin / rts";
    let mut editor = Editor::at_entry(Scratch::with_source(source), "t.asm", &[]);
    editor.go("next");
    for (command, pc) in [("next", 0x3F04), ("stepBack", 0x3F02)] {
        editor.ask(command, json!({ "threadId": 1 }));
        let is_under_way = |_: &_| editor.value("PC") > 0x3F04;
        assert!((0..).take_while(is_under_way).count() > 0, "{command} was never broken off");
        assert_eq!(editor.event("stopped")["reason"], "step");
        assert_eq!(editor.value("PC"), pc, "{command}");
    }
}

#[test]
fn a_running_program_takes_breakpoints_and_pauses() {
    let mut editor = Editor::at_entry(Scratch::with_source(ENDLESS), "t.asm", &[]);
    editor.ask("continue", json!({ "threadId": 1 }));
    assert!(editor.value("cycles") < editor.value("cycles"));
    editor.refuse("next", json!({ "threadId": 1 }), "running");
    assert_eq!(editor.go("pause")["reason"], "pause");
    assert_eq!(editor.value("cycles"), editor.value("cycles"));

    editor.send("evaluate", json!({ "expression": "until $1234", "context": "repl" }));
    editor.event("continued");
    assert_eq!(editor.ask("threads", json!({}))["threads"][0]["id"], 1);
    assert_eq!(editor.go("pause")["reason"], "pause");

    editor.ask("continue", json!({ "threadId": 1 }));
    editor.set("setFunctionBreakpoints", json!([{ "name": "Spin" }]));
    assert_eq!(editor.event("stopped")["reason"], "function breakpoint");
    editor.ask("continue", json!({ "threadId": 1 }));
    editor.ask("disconnect", json!({}));
    assert_eq!(editor.hang_up(), Some(0));
}

#[test]
fn registers_flags_and_memory_can_be_changed() {
    let mut editor = Editor::on_score();
    for (scope, name, value, shown, check) in [
        ("Registers", "D", "$1200+52", "$1234", "A == $12 && B == $34"),
        ("Flags", "C", "1", "1", "CC & 1"),
        ("Variables", "Score", "258", "$0102", "[$3F15] == 1 && [$3F16] == 2"),
    ] {
        let set =
            json!({ "variablesReference": editor.scope(scope), "name": name, "value": value });
        assert_eq!(editor.ask("setVariable", set)["value"], shown);
        assert_eq!((editor.variable(scope, name), editor.value(check)), (json!(shown), 1));
    }
    // Three bytes of $FF, of which the last would be in ROM.
    let mut write = json!({ "memoryReference": "0x8000", "offset": -2, "data": "////" });
    editor.refuse("writeMemory", write.clone(), "$8000 is not RAM");
    write["allowPartial"] = true.into();
    assert_eq!(editor.ask("writeMemory", write)["bytesWritten"], 2);
    let read = editor.ask("readMemory", json!({ "memoryReference": "0x7FFE", "count": 2 }));
    assert_eq!(read, json!({ "address": "0x7FFE", "data": "//8=" }));
    let top = editor.ask("readMemory", json!({ "memoryReference": "0xFFFE", "count": 10 }));
    assert_eq!(top["unreadableBytes"], 8);
}

#[test]
fn the_editor_hears_of_a_change_made_at_the_console() {
    let wishes = json!({ "supportsInvalidatedEvent": true, "supportsMemoryEvent": true });
    let mut editor = Editor::new(Scratch::new(), wishes);
    editor.ask("launch", json!({ "program": "score.asm", "stopOnEntry": true }));
    editor.go("configurationDone");
    editor.ask("readMemory", json!({ "memoryReference": "0x0400", "count": 16 }));
    editor.evaluate("repl", "set [Score]=1");
    assert_eq!(editor.event("invalidated")["areas"], json!(["variables"]));
    let all = json!({ "memoryReference": "0x0400", "offset": -0x400, "count": 0x1_0000 });
    assert_eq!(editor.event("memory"), all);
    editor.evaluate("repl", "set PC=Bump");
    assert_eq!(editor.event("stopped")["reason"], "goto");
}

#[test]
fn disassembly_has_exactly_the_rows_asked_for() {
    let mut editor = Editor::on_score();
    let mut rows = |at: &str, offset: i32, count: usize| {
        let asked = json!({ "memoryReference": at, "instructionOffset": offset, "instructionCount": count });
        editor.ask("disassemble", asked)["instructions"].take()
    };
    let around = rows("0x3F07", -2, 4);
    assert_eq!(column(&around, "instructionBytes"), json!(["C6 03", "BD 3F 0C", "5A", "26 FA"]));
    assert_eq!(column(&around, "line"), json!([3, 4, 5, 6]));
    assert_mentions(around[1]["instruction"].as_str().unwrap(), &["jsr Bump", "; 8"]);
    assert_eq!(rows("0x3F00", 2, 1)[0]["address"], "0x3F04");
    for (at, invalid) in [("0x0002", 0), ("0xFFFE", 399)] {
        let edge = rows(at, -200, 400);
        assert_eq!((edge.as_array().unwrap().len(), &edge[200]["address"]), (400, &json!(at)));
        assert_eq!(edge[invalid]["presentationHint"], "invalid");
    }
}

#[test]
fn the_console_takes_commands_and_expressions() {
    let mut editor = Editor::on_score();
    editor.evaluate("repl", "until Done");
    editor.event("stopped");
    assert_mentions(&editor.evaluate("repl", "who [Score]:2"), &["$0014 -> $001E", "score.asm:11"]);
    assert_eq!(editor.evaluate("repl", "[Score]:2 + 1"), "31 ($1F)");
    assert_eq!(editor.evaluate("repl", "B"), "0 ($00)");
    assert_eq!(editor.evaluate("repl", "cycles"), format!("{} ($6E)", 5 + 3 * 35));
    assert_eq!(editor.evaluate("hover", "Score"), "16149 ($3F15), which holds $001E");
    editor.set("setBreakpoints", json!([{ "line": 4 }]));
    editor.evaluate("repl", "delete");
    assert_eq!(editor.event("breakpoint")["reason"], "removed");
}

#[test]
fn lines_may_count_from_zero_and_paths_be_uris() {
    let conventions =
        json!({ "linesStartAt1": false, "columnsStartAt1": false, "pathFormat": "uri" });
    let mut editor = Editor::new(Scratch::new(), conventions);
    editor.scratch.write("my game/score.asm", editor.scratch.read("score.asm"));
    let folder = editor.scratch.path("").canonicalize().unwrap();
    let uri = format!("file://{}/my%20game/score.asm", folder.display());
    editor.ask("launch", json!({ "program": "score.asm", "cwd": "my game" }));
    assert_eq!(editor.set("setBreakpoints", json!([{ "line": 3 }]))[0]["verified"], false);
    editor.ask("setBreakpoints", json!({ "source": { "path": uri }, "lines": [4] }));
    editor.go("configurationDone");
    let frame = editor.frames()[0].take();
    assert_eq!(frame["instructionPointerReference"], "0x3F07");
    assert_eq!(
        json!([frame["line"], frame["column"], frame["source"]["path"]]),
        json!([4, 0, uri])
    );
}

#[test]
fn a_routine_of_an_example_has_its_source_by_reference() {
    let args = ["--machine", "dragon32", "--set", "X=$1234"];
    let mut editor = Editor::at_entry(Scratch::new(), "boxes:BoxesOverlap", &args);
    assert_eq!(editor.value("X"), 0x1234);
    let frame = editor.frames()[0].take();
    let (source, line) = (&frame["source"], frame["line"].as_u64().unwrap());
    let text = editor.ask("source", json!({ "sourceReference": source["sourceReference"] }));
    let file = std::fs::read_to_string(in_repository("asm/collision/boxes_overlap.asm")).unwrap();
    assert_eq!(text["content"], file);
    editor
        .ask("setBreakpoints", json!({ "source": source, "breakpoints": [{ "line": line + 1 }] }));
    assert_eq!(editor.go("continue")["reason"], "breakpoint");
    assert_eq!(editor.go("stepOut")["reason"], "end");
}

#[test]
fn images_work_with_a_listing_with_symbols_and_bare() {
    for (symbols, line) in [("score.lst", 9), ("score.map", 0)] {
        let scratch = Scratch::new();
        scratch.copy("tests/dap/score.asm");
        scratch.succeed(&format!(
            "asm score.asm -o built.bin --{} {symbols}",
            if line > 0 { "list" } else { "map" }
        ));
        let mut editor = Editor::at_entry(scratch, "built.bin", &["--symbols", symbols]);
        editor.set("setFunctionBreakpoints", json!([{ "name": "Bump" }]));
        editor.go("continue");
        assert_eq!(editor.frames()[0]["line"], line, "{symbols}");
    }
    let scratch = Scratch::new();
    // LDA #$2A, then a branch to itself.
    scratch.write("bare.rom", [0x86, 0x2A, 0x20, 0xFE]);
    let mut editor = Editor::at_entry(scratch, "bare.rom", &[]);
    editor.set("setInstructionBreakpoints", json!([{ "instructionReference": "0xC002" }]));
    editor.go("continue");
    assert_eq!(editor.variable("Registers", "A"), "$2A");
    assert_eq!(editor.frames()[0].get("source"), None);
}

#[test]
fn without_debugging_it_runs_to_the_end() {
    let mut editor = Editor::new(Scratch::new(), json!({}));
    editor.set("setBreakpoints", json!([{ "line": 4 }]));
    editor.ask("launch", json!({ "program": "score.asm", "noDebug": true, "stopOnEntry": true }));
    editor.ask("configurationDone", json!({}));
    assert_eq!(editor.event("exited")["exitCode"], 0);
    editor.event("terminated");
    assert_eq!(editor.hang_up(), Some(0));
}
