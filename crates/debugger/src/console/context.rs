//! What every command is given, and what commands remember from one to the next.

use std::path::Path;
use std::sync::Arc;

use cyclescope_calls::CallEnding;
use cyclescope_expr::{Expr, State};
use cyclescope_m6809::Registers;

use crate::debugger::Debugger;
use crate::error::{CommandError, Outcome, refuse};
use crate::host::Host;
use crate::motion::Stop;
use crate::points::Points;
use crate::{describe, syntax};

/// What a command did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reply {
    /// Lines that are safe for a terminal, without a final line end.
    pub text: String,
    /// Why it stopped, if it moved through time.
    pub stop: Option<Stop>,
    /// What went wrong in the program, or was not reached. `text` says so too.
    pub finding: Option<String>,
    /// Whether the user asked to leave.
    pub quits: bool,
}

/// What commands remember from one to the next.
pub(super) struct ConsoleState {
    /// The registers and the value of `cycles` at the last stop.
    previous: (Registers, u64),
    /// The expressions that are shown at every stop, each with its text.
    pub(super) displays: Vec<(String, Expr)>,
    /// Where `list`, `disassemble` and `x` go on from.
    pub(super) next_line: Option<(Arc<Path>, u32)>,
    pub(super) next_instruction: Option<u16>,
    pub(super) next_byte: Option<u16>,
}

/// What one command works on, and what it has reported so far.
pub(super) struct Context<'a> {
    pub(super) console: &'a mut ConsoleState,
    pub(super) debugger: &'a mut Debugger,
    pub(super) host: Host<'a>,
    /// What follows a `/` after the command's name.
    pub(super) format: &'a str,
    pub(super) arguments: &'a str,
    pub(super) lines: Vec<String>,
    pub(super) reply: Reply,
}

impl ConsoleState {
    pub(super) fn new(debugger: &Debugger) -> Self {
        Self {
            previous: (debugger.session().registers(), debugger.session().cycles()),
            displays: Vec::new(),
            next_line: None,
            next_instruction: None,
            next_byte: None,
        }
    }

    /// Describes a stop, and what has changed since the one before.
    pub(super) fn stop_lines(
        &mut self,
        debugger: &Debugger,
        stop: &Stop,
        points: &Points,
    ) -> Vec<String> {
        let session = debugger.session();
        let registers = session.registers();
        let cycle = session.cycles();
        let (old_registers, old_cycle) = std::mem::replace(&mut self.previous, (registers, cycle));
        self.next_line = None;
        self.next_instruction = None;

        let mut lines = describe::reasons(debugger, stop, points);
        if debugger.final_stop().is_none() || matches!(stop, Stop::CallEnded(CallEnding::Exited(_)))
        {
            lines.push(describe::statement(registers.pc, debugger) + describe::pending(debugger));
            lines.extend(debugger.operand().map(|operand| format!("  operand {operand}")));
        }
        let changed = describe::changed_registers(old_registers, registers);
        let sign = if cycle < old_cycle { '-' } else { '+' };
        let spent = describe::counted(cycle.abs_diff(old_cycle), "cycle");
        lines.extend((!changed.is_empty()).then(|| format!("  {changed}")));
        lines.push(format!("  {sign}{spent} to {}", describe::moment(debugger)));
        lines.extend(
            self.displays.iter().map(|(text, expr)| describe::displayed(text, expr, debugger)),
        );
        lines
    }
}

impl<'a> Context<'a> {
    /// The context of a command with no arguments.
    pub(super) fn new(
        console: &'a mut ConsoleState,
        debugger: &'a mut Debugger,
        host: Host<'a>,
    ) -> Self {
        Self {
            console,
            debugger,
            host,
            format: "",
            arguments: "",
            lines: Vec::new(),
            reply: Reply::default(),
        }
    }

    pub(super) fn into_reply(self) -> Reply {
        Reply { text: describe::printed(&self.lines), ..self.reply }
    }

    pub(super) fn say(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    /// The arguments, which the command cannot do without.
    pub(super) fn needed(&self, example: &str) -> Outcome<&str> {
        if self.arguments.is_empty() {
            return refuse(format!("something is missing; write, say, `{example}`"));
        }
        Ok(self.arguments)
    }

    /// Refuses a command that needs a `part` of a computer, if the machine is a bare one.
    pub(super) fn refuse_if_bare(&self, part: &str) -> Outcome {
        if self.debugger.session().machine().model().is_bare() {
            return refuse(format!("a bare machine has no {part}; start with another --machine"));
        }
        Ok(())
    }

    /// A count from 1 to `most`, which is `usual` if left out.
    pub(super) fn count(&self, text: &str, usual: u64, most: u64) -> Outcome<u64> {
        if text.trim().is_empty() {
            return Ok(usual);
        }
        let value = self.debugger.evaluate(text)?;
        let count = u64::try_from(value).ok().filter(|count| (1..=most).contains(count));
        count.ok_or_else(|| CommandError(format!("the count is {value}; use 1 to {most}")))
    }

    pub(super) fn path(&self, example: &str) -> Outcome<&Path> {
        Ok(syntax::path(self.needed(example)?))
    }
}
