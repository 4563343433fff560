//! Carries out commands and reports on them. A command is a typed [`Command`], or a line in gdb's
//! words.

mod completion;
mod context;
mod hardware;
mod looking;
mod moving;
mod past;
mod stopping;
mod table;

use cyclescope_expr::State;

use crate::command::Command;
use crate::debugger::Debugger;
use crate::error::{CommandError, refuse};
use crate::host::Host;
use crate::moment::Edit;
use crate::motion::Stop;
use crate::{describe, syntax};
pub use completion::Completions;
pub use context::Reply;
use context::{ConsoleState, Context};

/// Runs commands on a debugger, and describes what they did. Each front has one.
pub struct Console {
    state: ConsoleState,
    /// The line that Enter alone stands for.
    repeat: Option<String>,
}

/// The lines that a front with its own event loop may need to carry out itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineKind {
    /// `continue`, with no count.
    Continue,
    /// `reverse-continue`, with no count.
    ReverseContinue,
    /// `run`.
    Run,
    /// `restore`, which may replace all of history.
    Restore,
    /// `quit`.
    Quit,
    /// Any other line, even one that is no command.
    Other,
}

impl LineKind {
    /// The kind of a line, however its command is abbreviated.
    pub fn of(line: &str) -> Self {
        let (word, arguments) = syntax::first_word(line.trim());
        let name = word.split('/').next().unwrap_or_default();
        match (table::find(name).map(|command| command.name()), arguments) {
            (Ok("continue"), "") => Self::Continue,
            (Ok("reverse-continue"), "") => Self::ReverseContinue,
            (Ok("run"), "") => Self::Run,
            (Ok("restore"), _) => Self::Restore,
            (Ok("quit"), _) => Self::Quit,
            _ => Self::Other,
        }
    }
}

impl Console {
    /// A console whose first report gives what has changed since the present moment.
    pub fn new(debugger: &Debugger) -> Self {
        Self { state: ConsoleState::new(debugger), repeat: None }
    }

    /// Carries out a typed command. It is reported as its line would be.
    pub fn perform(
        &mut self,
        debugger: &mut Debugger,
        command: Command,
        host: Host,
    ) -> Result<Reply, CommandError> {
        self.repeat = None;
        let repeat = command.spelling().filter(|_| matches!(command, Command::Go(_)));
        let mut context = Context::new(&mut self.state, debugger, host);
        match command {
            Command::Go(motion) => moving::once(&mut context, motion)?,
            Command::Reset => moving::reset(&mut context)?,
            Command::Set(location, value) => {
                let registers = context.debugger.session().registers();
                moving::edit(&mut context, Edit::checked_set(location, value, registers)?)?;
            }
            Command::AddPoint(point) => stopping::add(&mut context, point)?,
            Command::DeletePoints(numbers) => stopping::delete_these(&mut context, &numbers),
            Command::Restore(path) => past::restore_from(&mut context, &path)?,
        }
        self.repeat = repeat;
        Ok(context.into_reply())
    }

    /// Runs one line. A blank one, or a comment after `#`, does nothing.
    pub fn execute(
        &mut self,
        debugger: &mut Debugger,
        line: &str,
        host: Host,
    ) -> Result<Reply, CommandError> {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            return Ok(Reply::default());
        }
        self.repeat = None;
        let (word, arguments) = syntax::first_word(line);
        let (name, format) = word.split_once('/').unwrap_or((word, ""));
        let command = table::find(name)?;
        if !format.is_empty() && !command.usage.contains("[/") {
            return refuse(format!(
                "`{}` takes no /{format}; write `{}`",
                command.name(),
                command.usage
            ));
        } else if !arguments.is_empty() && command.usage == command.name() {
            return refuse(format!("`{}` takes nothing after it", command.name()));
        }
        let mut context =
            Context { format, arguments, ..Context::new(&mut self.state, debugger, host) };
        (command.run)(&mut context)?;
        self.repeat = command.repeat.of(word, line);
        Ok(context.into_reply())
    }

    /// The command that Enter alone stands for at a prompt.
    pub fn repeat(&self) -> Option<&str> {
        self.repeat.as_deref()
    }

    /// Describes a stop that the front made by calling the debugger itself. The next report gives
    /// what has changed since.
    pub fn report(&mut self, debugger: &Debugger, stop: &Stop) -> String {
        describe::printed(&self.state.stop_lines(debugger, stop, debugger.points()))
    }
}
