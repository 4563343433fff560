//! What `dap` does with input that it cannot use.

use std::fs::File;

use serde_json::json;

use crate::dap_editor::{Editor, framed};
use crate::support::{Finished, Scratch, assert_mentions};

#[test]
fn a_broken_stream_ends_the_session() {
    for (input, cause) in [
        (String::new(), "ended before a `disconnect`"),
        ("hello\n".into(), "`hello` is not a header"),
        ("x".repeat(5000), "1024 bytes"),
        ("Content-Type: json\r\n\r\n{}".into(), "no Content-Length"),
        ("Content-Length: -1\r\n\r\n".into(), "up to 1048576"),
        ("Content-Length: 99999999999999\r\n\r\n".into(), "up to 1048576"),
        ("Content-Length: 10\r\n\r\n{}".into(), "ended within a message"),
        (framed("{oops"), "not a request"),
        (framed(&"[".repeat(100_000)), "not a request"),
        (framed(r#"{"seq": 1, "type": "request"}"#), "`command`"),
    ] {
        let scratch = Scratch::new();
        scratch.write("input", input);
        let output =
            scratch.command("dap").stdin(File::open(scratch.path("input")).unwrap()).output();
        let Finished { status, stdout, stderr } = output.unwrap().into();
        assert_eq!((status, stdout.as_str()), (Some(2), ""), "{cause}");
        assert_mentions(&stderr, &[cause]);
    }
}

#[test]
fn the_end_of_input_stops_an_endless_run() {
    for (command, arguments) in [
        ("continue", json!({ "threadId": 1 })),
        ("evaluate", json!({ "expression": "continue", "context": "repl" })),
    ] {
        let mut editor = Editor::at_entry(Scratch::new(), "boxes", &[]);
        editor.send(command, arguments);
        assert_eq!(editor.hang_up(), Some(2), "{command}");
    }
}

#[test]
fn a_launch_that_fails_can_be_tried_again() {
    let mut editor = Editor::new(Scratch::with_source(" lda Nonsense"), json!({}));
    for command in ["continue", "pause", "stackTrace", "restart"] {
        editor.refuse(command, json!({ "threadId": 1 }), "send `launch` first");
    }
    for (launch, cause) in [
        (json!({}), "`program`"),
        (json!({ "program": "missing.rom" }), "missing.rom"),
        (json!({ "program": "t.asm" }), "t.asm:1"),
        (json!({ "program": "boxes", "cwd": "nowhere" }), "nowhere"),
        (json!({ "program": "boxes", "args": ["--help"] }), "--help"),
        (json!({ "program": "boxes", "args": ["--machine", "zx81"] }), "zx81"),
        (json!({ "program": "boxes", "args": ["--input=/dev/stdin"] }), "name a file"),
    ] {
        editor.refuse("launch", launch, cause);
    }
    editor.ask("launch", json!({ "program": "score.asm" }));
    assert_eq!(editor.go("configurationDone")["reason"], "end");
}

#[test]
fn a_bad_request_is_refused_and_changes_nothing() {
    let mut editor = Editor::on_score();
    let registers = editor.scope("Registers");
    let repl = |line: &str| json!({ "expression": line, "context": "repl" });
    for (command, arguments, cause) in [
        ("dance", json!({}), "`dance` is not supported"),
        ("launch", json!({ "program": "boxes" }), "already"),
        ("restart", json!({ "arguments": { "program": "missing.rom" } }), "missing.rom"),
        ("setBreakpoints", json!({}), "`source`"),
        ("setBreakpoints", json!({ "source": {}, "breakpoints": [{ "line": -1 }] }), "valid line"),
        ("stepOut", json!({ "threadId": 1 }), "no call"),
        ("variables", json!({ "variablesReference": 99 }), "99"),
        (
            "setVariable",
            json!({ "variablesReference": registers, "name": "A", "value": "256" }),
            "fit",
        ),
        ("readMemory", json!({ "memoryReference": "0", "count": -1 }), "-1"),
        ("writeMemory", json!({ "memoryReference": "0", "data": "?" }), "base64"),
        ("disassemble", json!({ "memoryReference": "0", "instructionCount": 70000 }), "65536"),
        ("source", json!({ "sourceReference": 99 }), "file"),
        ("evaluate", json!({ "expression": "1/0" }), "division by zero"),
        ("evaluate", repl("contineu"), "`continue`"),
        ("evaluate", repl("save /dev/stdout"), "name a file"),
    ] {
        editor.refuse(command, arguments, cause);
    }
    assert_eq!((editor.value("PC"), editor.value("cycles")), (0x3F00, 0));
}
