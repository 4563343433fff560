//! Setting the program going, and telling the editor why it stopped or what has changed.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use cyclescope_debugger::{Cause, Motion, Stop};
use cyclescope_expr::State;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::THREAD;
use crate::memory;
use crate::program::Program;
use crate::resumable::ResumableMotion;
use crate::server::Server;
use crate::wire::Request;

/// A run gets this long between requests, so a short step is over before the next is read.
const SLICE: Duration = Duration::from_millis(20);
/// The protocol does not say when a view of memory is closed, so only the latest few are kept.
const MAX_MEMORY_VIEWS: usize = 32;

#[derive(Deserialize)]
struct Stepping {
    granularity: Option<String>,
}

impl Server<'_> {
    /// Starts a program that is loaded and has its breakpoints.
    pub(crate) fn begin(&mut self) -> Result<()> {
        let Program { debugger, launch, .. } = self.program()?;
        // A run never stops where it starts, so a breakpoint on the entry is looked for here.
        let here = Vec::from_iter(debugger.hit_breakpoints_here().iter().map(|hit| hit.number));
        if launch.stop_on_entry && !launch.no_debug {
            self.stopped("entry", None, &[]);
        } else if here.is_empty() {
            self.run = Some(ResumableMotion::new(Motion::Continue, false, debugger));
        } else {
            self.stopped("breakpoint", None, &here);
        }
        Ok(())
    }

    pub(crate) fn go(&mut self, motion: Motion, request: &Request) -> Result<Value> {
        let granularity = request.arguments::<Stepping>()?.granularity;
        let is_by_line = granularity.as_deref() != Some("instruction");
        let is_continue = matches!(motion, Motion::Continue);
        ensure!(self.run.is_none() || is_continue, "the program is running; pause it first");
        let debugger = &self.program()?.debugger;
        self.run = Some(match motion {
            Motion::Finish if !debugger.can_finish() => {
                // Neovim takes the thread for running as soon as it has asked for a step.
                self.stopped("step", None, &[]);
                bail!("no call is under way, so there is none to step out of");
            }
            Motion::Finish => ResumableMotion::new(motion, false, debugger),
            Motion::ReverseNext if !is_by_line => {
                ResumableMotion::new(Motion::ReverseStep, false, debugger)
            }
            _ => ResumableMotion::new(motion, is_by_line, debugger),
        });
        Ok(if is_continue { json!({ "allThreadsContinued": true }) } else { Value::Null })
    }

    pub(crate) fn pause(&mut self) -> Result<Value> {
        self.program()?;
        if self.run.is_some() {
            self.report(&Stop::Cancelled)?;
        } else if !std::mem::take(&mut self.is_pause_announced) {
            // The protocol promises the event, and an editor waits for it.
            self.stopped("pause", None, &[]);
        }
        Ok(Value::Null)
    }

    /// Runs until the program stops, a request comes, or there may be a log to show.
    pub(crate) fn advance(&mut self) -> Result<()> {
        let Some(program) = &mut self.program else { return Ok(()) };
        let start = Instant::now();
        let logs = program.debugger.points().iter().any(|(_, point)| point.message.is_some());
        let must_yield = || start.elapsed() >= SLICE && (logs || self.client.has_request());
        let stop =
            self.run.as_mut().and_then(|run| run.advance(&mut program.debugger, &must_yield));
        self.client.say(&program.debugger.take_log().join("\n"));
        match stop {
            Some(stop) => self.report(&stop),
            None => Ok(()),
        }
    }

    /// Answers `readMemory`, and notes the view if the editor wants to hear of changes to it.
    pub(crate) fn read_memory(&mut self, arguments: memory::Read) -> Result<Value> {
        let view = arguments.view(self.program()?)?;
        if self.initialize.supports_memory_event {
            self.viewed_memory.retain(|(reference, _)| *reference != view.0);
            self.viewed_memory.insert(0, view);
            self.viewed_memory.truncate(MAX_MEMORY_VIEWS);
        }
        memory::read(self.program()?, arguments)
    }

    /// Makes an edit, and has the editor look again: registers, flags and memory all overlap.
    pub(crate) fn change(
        &mut self,
        edit: impl FnOnce(&mut Program) -> Result<Value>,
    ) -> Result<Value> {
        let program = self.program()?;
        let pc = program.debugger.session().registers().pc;
        let body = edit(program)?;
        self.refresh(pc)?;
        Ok(body)
    }

    /// Tells the editor that the machine may have changed since PC was `earlier_pc`.
    pub(crate) fn refresh(&mut self, earlier_pc: u16) -> Result<()> {
        if self.program()?.debugger.session().registers().pc != earlier_pc && self.run.is_none() {
            self.stopped("goto", None, &[]);
        } else if self.initialize.supports_invalidated_event {
            self.client.event("invalidated", json!({ "areas": ["variables"] }));
        }
        // An editor tells only the views that were opened with the very same reference.
        for (reference, start) in &self.viewed_memory {
            let all =
                json!({ "memoryReference": reference, "offset": -start, "count": memory::SIZE });
            self.client.event("memory", all);
        }
        Ok(())
    }

    /// Ends a run, and shows the debugger's report of the stop in the editor's console.
    fn report(&mut self, stop: &Stop) -> Result<()> {
        let program = self.program()?;
        let report = program.console.report(&program.debugger, stop);
        let is_over = program.launch.no_debug && *stop != Stop::Cancelled;
        self.client.say(&report);
        if is_over {
            let exit_code = u8::from(matches!(stop, Stop::Trouble(_)));
            self.client.event("exited", json!({ "exitCode": exit_code }));
            self.terminate();
        } else {
            self.announce_stop(stop, &report);
        }
        Ok(())
    }

    /// Sends the `stopped` event. The first line of `report` gives the cause, if there is one.
    pub(crate) fn announce_stop(&mut self, stop: &Stop, report: &str) {
        let cause = report.lines().next();
        match stop {
            Stop::Arrived => self.stopped("step", None, &[]),
            Stop::Cancelled => self.stopped("pause", None, &[]),
            Stop::Hit(hits) => {
                let reason = match hits.first().map(|hit| &hit.cause) {
                    Some(Cause::Reached) => "breakpoint",
                    Some(Cause::Written(_) | Cause::Read(..)) => "data breakpoint",
                    _ => "exception",
                };
                self.stopped(reason, cause, &Vec::from_iter(hits.iter().map(|hit| hit.number)));
            }
            Stop::StartOfHistory => self.stopped("entry", cause, &[]),
            Stop::Trouble(_) => self.stopped("exception", cause, &[]),
            // The session goes on, since the user can still go back.
            Stop::ProgramEnded | Stop::CallEnded(_) => self.stopped("end", cause, &[]),
            _ => self.stopped("pause", cause, &[]),
        }
    }

    /// If the editor set one of `points`, its kind takes the place of `reason`.
    fn stopped(&mut self, reason: &str, cause: Option<&str>, points: &[u32]) {
        self.run = None;
        let (ids, reasons): (Vec<_>, Vec<_>) =
            points.iter().filter_map(|&point| self.breakpoints.identify(point)).unzip();
        let body = json!({
            "reason": reasons.first().unwrap_or(&reason),
            "description": cause,
            "text": cause,
            "threadId": THREAD,
            "allThreadsStopped": true,
            "hitBreakpointIds": (!ids.is_empty()).then_some(ids),
        });
        self.client.event("stopped", body);
    }
}
