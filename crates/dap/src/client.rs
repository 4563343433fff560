//! The editor at the other end: the requests that wait, and the messages that go to it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::wire::{self, Request};

/// The protocol's thread number for the CPU.
pub(crate) const THREAD: u32 = 1;
/// The most requests that are read ahead of their answers.
const MAX_WAITING: usize = 64;

/// Its methods take `&self`, so that the debugger's cancel callback can look for requests.
pub(crate) struct Client<'a> {
    output: RefCell<&'a mut dyn Write>,
    incoming: Receiver<Result<Request>>,
    waiting: RefCell<VecDeque<Result<Request>>>,
    /// Events that follow the response that is being made.
    events: RefCell<Vec<Value>>,
    sent: Cell<u64>,
    write_error: Cell<Option<io::Error>>,
}

impl<'a> Client<'a> {
    pub(crate) fn new(input: impl Read + Send + 'static, output: &'a mut dyn Write) -> Self {
        let (sender, incoming) = mpsc::sync_channel(MAX_WAITING);
        std::thread::spawn(move || {
            let mut input = BufReader::new(input);
            loop {
                let request = wire::read(&mut input);
                let is_last = request.is_err();
                if sender.send(request).is_err() || is_last {
                    break;
                }
            }
        });
        Self {
            output: RefCell::new(output),
            incoming,
            waiting: RefCell::default(),
            events: RefCell::default(),
            sent: Cell::new(0),
            write_error: Cell::new(None),
        }
    }

    pub(crate) fn next_request(&self) -> Result<Request> {
        let waiting = self.waiting.borrow_mut().pop_front();
        waiting.unwrap_or_else(|| self.incoming.recv().context("cannot read standard input")?)
    }

    pub(crate) fn has_request(&self) -> bool {
        let mut waiting = self.waiting.borrow_mut();
        if waiting.is_empty() {
            waiting.extend(self.incoming.try_recv());
        }
        !waiting.is_empty()
    }

    pub(crate) fn has_waiting(&self, command: &str) -> bool {
        self.waiting.borrow().iter().flatten().any(|request| request.command == command)
    }

    /// Whether work that cannot be resumed should be given up. It answers `threads`, which
    /// editors ask before they pause.
    pub(crate) fn wants_to_interrupt(&self) -> bool {
        let mut waiting = self.waiting.borrow_mut();
        let room = MAX_WAITING - waiting.len();
        waiting.extend(self.incoming.try_iter().take(room));
        waiting.retain(|request| match request {
            Ok(request) if request.command == "threads" => {
                self.respond(request, Ok(threads()));
                false
            }
            _ => true,
        });
        let interrupts = |request: &Request| {
            matches!(request.command.as_str(), "pause" | "restart" | "terminate" | "disconnect")
        };
        waiting.len() == MAX_WAITING
            || waiting.iter().any(|request| request.as_ref().map_or(true, interrupts))
    }

    pub(crate) fn respond(&self, request: &Request, outcome: Result<Value>) {
        let message = outcome.as_ref().err().map(|error| format!("{error:#}"));
        self.send(json!({
            "type": "response",
            "request_seq": request.seq,
            "command": request.command,
            "success": outcome.is_ok(),
            "message": message,
            "body": outcome.unwrap_or(json!({})),
        }));
    }

    /// Keeps an event for [`Self::send_events`].
    pub(crate) fn event(&self, name: &str, body: Value) {
        self.events.borrow_mut().push(json!({ "type": "event", "event": name, "body": body }));
    }

    /// Shows text in the editor's console.
    pub(crate) fn say(&self, text: &str) {
        if !text.is_empty() {
            let output = format!("{}\n", text.trim_end());
            self.event("output", json!({ "category": "console", "output": output }));
        }
    }

    pub(crate) fn send_events(&self) {
        self.events.take().into_iter().for_each(|event| self.send(event));
    }

    /// Fails if anything could not be sent.
    pub(crate) fn check(&self) -> Result<()> {
        self.write_error.take().map_or(Ok(()), Err).context("cannot write to standard output")
    }

    fn send(&self, mut message: Value) {
        self.sent.set(self.sent.get() + 1);
        message["seq"] = self.sent.get().into();
        if let Err(error) = wire::write(&mut *self.output.borrow_mut(), message) {
            self.write_error.set(Some(error));
        }
    }
}

pub(crate) fn threads() -> Value {
    json!({ "threads": [{ "id": THREAD, "name": "6809" }] })
}
