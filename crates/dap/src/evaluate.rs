//! Expressions, and the debugger's own commands in the editor's console.

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use cyclescope_debugger::{FileAccess, Host, Stop};
use cyclescope_expr::{Expr, Location, State};
use cyclescope_machine::Picture;
use cyclescope_runner::Session;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::THREAD;
use crate::program::refuse_stream;
use crate::server::Server;
use crate::variables;
use crate::wire::memory_reference;

/// A command that takes longer shows as a run, so that the editor offers to pause it.
const LONG_COMMAND: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
pub(crate) struct Evaluate {
    expression: String,
    context: Option<String>,
}

/// Keeps a command's files off the protocol's streams.
struct WithoutStreams<'a>(&'a dyn FileAccess);

impl Server<'_> {
    pub(crate) fn evaluate(&mut self, arguments: Evaluate) -> Result<Value> {
        let text = arguments.expression.trim();
        let value = expression(self.program()?.debugger.session(), text);
        if arguments.context.as_deref() != Some("repl") {
            return value;
        }
        // `D` is a register and `Next` may be a label, but `d` and `next` are commands.
        let looks_like_command = text.starts_with(|first: char| first.is_ascii_lowercase());
        if !looks_like_command && value.is_ok() {
            return value;
        }
        match self.command(text) {
            Err(_) if value.is_ok() || !looks_like_command => value,
            outcome => outcome,
        }
    }

    fn command(&mut self, line: &str) -> Result<Value> {
        let client = self.client;
        let was_running = self.run.is_some();
        let program = self.program()?;
        let pc = program.debugger.session().registers().pc;
        let start = Instant::now();
        let shows_run = Cell::new(false);
        let is_cancelled = || {
            if start.elapsed() < LONG_COMMAND {
                return false;
            }
            if !shows_run.replace(true) {
                client.event("continued", json!({ "threadId": THREAD }));
                client.send_events();
            }
            client.wants_to_interrupt()
        };
        let host =
            Host { files: &WithoutStreams(&*program.file_access), is_cancelled: &is_cancelled };
        let reply = program.console.execute(&mut program.debugger, line, host);
        let must_stop = shows_run.get() && !was_running;
        if let Some(program) = &self.program {
            self.breakpoints.forget_deleted(program, client);
        }
        let stop = reply.as_ref().ok().and_then(|own| own.stop.as_ref());
        self.is_pause_announced = client.has_waiting("pause") && (must_stop || stop.is_some());
        match reply.as_ref().map(|reply| (reply, &reply.stop)) {
            Ok((reply, _)) if reply.quits => self.terminate(),
            Ok((reply, Some(stop))) => self.announce_stop(stop, &reply.text),
            _ if must_stop => self.announce_stop(&Stop::Cancelled, ""),
            Ok(_) => self.refresh(pc)?,
            Err(_) => {}
        }
        let reply = reply.map_err(|error| anyhow!("{error}"))?;
        Ok(json!({ "result": reply.text, "variablesReference": 0 }))
    }
}

fn expression(session: &Session, text: &str) -> Result<Value> {
    if let Ok(block @ Location::Memory(start, 3..)) = variables::place(session, text) {
        let result = variables::shown(session, block);
        let start = memory_reference(start.into());
        return Ok(json!({ "result": result, "variablesReference": 0, "memoryReference": start }));
    }
    let value = Expr::parse(text, session)?.evaluate(session)?;
    let mut result = match value {
        ..0 => value.to_string(),
        0..=0xFF => format!("{value} (${value:02X})"),
        _ => format!("{value} (${value:04X})"),
    };
    // A label's value is its address, but whoever points at one wants to see what is there.
    if let Some(location) = variables::labelled(session, text) {
        result += &format!(", which holds {}", variables::shown(session, location));
    }
    let address = u16::try_from(value).ok().map(|address| memory_reference(address.into()));
    Ok(json!({ "result": result, "variablesReference": 0, "memoryReference": address }))
}

impl FileAccess for WithoutStreams<'_> {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.0.read(file(path)?)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        self.0.write(file(path)?, bytes)
    }

    fn screenshot(&self, path: &Path, picture: &Picture) -> Result<(), String> {
        self.0.screenshot(file(path)?, picture)
    }
}

fn file(path: &Path) -> Result<&Path, String> {
    refuse_stream(path).map(|()| path).map_err(|error| error.to_string())
}
