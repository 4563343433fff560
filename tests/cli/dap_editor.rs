//! An editor for `dap` to talk to.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

pub(crate) struct Editor {
    pub(crate) scratch: Scratch,
    adapter: Child,
    messages: Receiver<Value>,
    events: VecDeque<Value>,
    sent: u64,
}

pub(crate) fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// Panics at anything that is not a message.
fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") && output.read_line(&mut header).unwrap() > 0 {}
    if header.is_empty() {
        return None;
    }
    let length = header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
    Some(serde_json::from_reader(output.take(length)).unwrap())
}

impl Editor {
    /// Initialized, in a folder that has `score.asm` too.
    pub(crate) fn new(scratch: Scratch, mut initialize: Value) -> Self {
        scratch.copy("tests/dap/score.asm");
        let mut command = scratch.command("dap");
        let mut adapter = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(adapter.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|own| sender.send(own))
        });
        let mut editor = Self { scratch, adapter, messages, events: VecDeque::new(), sent: 0 };
        initialize["adapterID"] = "cyclescope".into();
        editor.ask("initialize", initialize);
        editor.event("initialized");
        editor
    }

    pub(crate) fn at_entry(scratch: Scratch, program: &str, args: &[&str]) -> Self {
        let mut editor = Self::new(scratch, json!({}));
        editor.ask("launch", json!({ "program": program, "args": args, "stopOnEntry": true }));
        editor.ask("configurationDone", json!({}));
        assert_eq!(editor.event("stopped")["reason"], "entry");
        editor
    }

    pub(crate) fn on_score() -> Self {
        Self::at_entry(Scratch::new(), "score.asm", &[])
    }

    pub(crate) fn send(&mut self, command: &str, arguments: Value) -> u64 {
        self.sent += 1;
        let request = json!({
            "seq": self.sent, "type": "request", "command": command, "arguments": arguments,
        });
        let input = self.adapter.stdin.as_mut().unwrap();
        input.write_all(framed(&request.to_string()).as_bytes()).unwrap();
        self.sent
    }

    /// The body of a response that must be a success.
    #[track_caller]
    pub(crate) fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let seq = self.send(command, arguments);
        let mut response = self.wait(|message| message["request_seq"] == seq);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    #[track_caller]
    pub(crate) fn refuse(&mut self, command: &str, arguments: Value, cause: &str) {
        let seq = self.send(command, arguments);
        let response = self.wait(|message| message["request_seq"] == seq);
        assert_eq!(response["success"], false, "{response}");
        assert_mentions(response["message"].as_str().unwrap(), &[cause]);
    }

    /// The body of the oldest such event that has not been looked at.
    #[track_caller]
    pub(crate) fn event(&mut self, name: &str) -> Value {
        let earlier = self.events.iter().position(|event| event["event"] == name);
        match earlier.and_then(|index| self.events.remove(index)) {
            Some(mut event) => event["body"].take(),
            None => self.wait(|message| message["event"] == name)["body"].take(),
        }
    }

    /// Makes a motion, and gives the stop.
    #[track_caller]
    pub(crate) fn go(&mut self, command: &str) -> Value {
        self.ask(command, json!({ "threadId": 1 }));
        self.event("stopped")
    }

    #[track_caller]
    pub(crate) fn set(&mut self, command: &str, breakpoints: Value) -> Value {
        let source = json!({ "path": self.scratch.path("score.asm") });
        let arguments = json!({ "source": source, "breakpoints": breakpoints });
        self.ask(command, arguments)["breakpoints"].take()
    }

    pub(crate) fn frames(&mut self) -> Value {
        self.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"].take()
    }

    #[track_caller]
    pub(crate) fn evaluate(&mut self, context: &str, text: &str) -> String {
        let body = self.ask("evaluate", json!({ "expression": text, "context": context }));
        body["result"].as_str().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn value(&mut self, text: &str) -> i64 {
        self.evaluate("watch", text).split(' ').next().unwrap().parse().unwrap()
    }

    pub(crate) fn scope(&mut self, name: &str) -> Value {
        let scopes = self.ask("scopes", json!({ "frameId": 1 }))["scopes"].take();
        let found = scopes.as_array().unwrap().iter().find(|scope| scope["name"] == name);
        found.unwrap()["variablesReference"].clone()
    }

    pub(crate) fn variable(&mut self, scope: &str, name: &str) -> Value {
        let arguments = json!({ "variablesReference": self.scope(scope) });
        let all = self.ask("variables", arguments)["variables"].take();
        all.as_array().unwrap().iter().find(|own| own["name"] == name).unwrap()["value"].clone()
    }

    /// Closes the adapter's input, and gives its exit status.
    pub(crate) fn hang_up(mut self) -> Option<i32> {
        self.adapter.wait().unwrap().code()
    }

    #[track_caller]
    fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(Duration::from_secs(60)).unwrap();
            if is_wanted(&message) {
                return message;
            }
            self.events.push_back(message);
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // It has already gone if the test hung up.
        let _ = self.adapter.kill();
        let _ = self.adapter.wait();
    }
}
