//! A session from `initialize` to `disconnect`, and which request goes where.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use cyclescope_debugger::Motion;
use serde::Deserialize;
use serde_json::{Value, json};

use super::breakpoints::{self, Breakpoints};
use super::client::{Client, threads};
use super::program::{Launch, Program};
use super::run::Run;
use super::sources::Conventions;
use super::wire::{EndOfInput, Request};
use super::{memory, variables};

const NOT_LAUNCHED: &str = "no program is loaded; send `launch` first";

pub(crate) struct Server<'a> {
    pub(super) client: &'a Client,
    pub(super) program: Option<Program>,
    pub(super) breakpoints: Breakpoints,
    /// The motion under way, if the program is running.
    pub(super) run: Option<Run>,
    pub(super) initialize: Initialize,
    is_configured: bool,
    is_terminated: bool,
    /// Where we were started, which a relative `cwd` goes from.
    home: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Initialize {
    #[serde(flatten)]
    conventions: Conventions,
    pub(super) supports_invalidated_event: bool,
    pub(super) supports_memory_event: bool,
}

#[derive(Deserialize)]
struct Restart {
    arguments: Option<Launch>,
}

impl<'a> Server<'a> {
    pub(crate) fn new(client: &'a Client) -> Self {
        Self {
            client,
            program: None,
            breakpoints: Breakpoints::default(),
            run: None,
            initialize: Initialize::default(),
            is_configured: false,
            is_terminated: false,
            home: std::env::current_dir().unwrap_or_default(),
        }
    }

    pub(crate) fn serve(&mut self) -> Result<()> {
        loop {
            self.advance()?;
            self.client.send_events();
            self.client.check()?;
            let request = match self.client.next_request() {
                // Some editors hang up at the `terminated` event, with no `disconnect`.
                Err(error) if self.is_terminated && error.is::<EndOfInput>() => return Ok(()),
                request => request?,
            };
            self.client.respond(&request, self.answer(&request));
            if request.command == "disconnect" {
                return Ok(());
            }
            self.client.send_events();
        }
    }

    pub(super) fn program(&mut self) -> Result<&mut Program> {
        self.program.as_mut().context(NOT_LAUNCHED)
    }

    fn answer(&mut self, request: &Request) -> Result<Value> {
        match request.command.as_str() {
            "initialize" => {
                self.initialize = request.arguments()?;
                self.client.event("initialized", Value::Null);
                Ok(capabilities())
            }
            "launch" => {
                ensure!(self.program.is_none(), "a program is loaded already; send `restart`");
                self.launch(request.arguments()?)
            }
            "restart" => {
                let earlier = self.program()?.launch.clone();
                self.launch(request.arguments::<Restart>()?.arguments.unwrap_or(earlier))
            }
            "configurationDone" => {
                if !std::mem::replace(&mut self.is_configured, true) && self.program.is_some() {
                    self.begin()?;
                }
                Ok(Value::Null)
            }
            "terminate" => {
                self.terminate();
                Ok(Value::Null)
            }
            "disconnect" => Ok(Value::Null),
            "attach" => bail!("there is nothing to attach to; use `launch`"),
            "threads" => Ok(threads()),

            "setBreakpoints"
            | "setFunctionBreakpoints"
            | "setInstructionBreakpoints"
            | "setDataBreakpoints"
            | "setExceptionBreakpoints" => self.breakpoints.set(request, self.program.as_mut()),
            "dataBreakpointInfo" => variables::data_info(self.program()?, request.arguments()?),

            "continue" => self.go(Motion::Continue, request),
            "next" => self.go(Motion::Next, request),
            "stepIn" => self.go(Motion::Step, request),
            "stepOut" => self.go(Motion::Finish, request),
            "stepBack" => self.go(Motion::ReverseNext, request),
            "reverseContinue" => self.go(Motion::ReverseContinue, request),
            "pause" => self.pause(),

            "stackTrace" => Ok(self.program()?.stack_trace(request.arguments()?)),
            "source" => self.program()?.source_text(request.arguments()?),
            "scopes" => Ok(variables::scopes(self.program()?)),
            "variables" => variables::list(self.program()?, request.arguments()?),
            "setVariable" => self.change(|program| variables::set(program, request.arguments()?)),
            "readMemory" => memory::read(self.program()?, request.arguments()?),
            "writeMemory" => self.change(|program| memory::write(program, request.arguments()?)),
            "disassemble" => memory::disassemble(self.program()?, request.arguments()?),
            "evaluate" => self.evaluate(request.arguments()?),
            command => bail!("the request `{command}` is not supported"),
        }
    }

    /// Any earlier program stays if the new one does not load.
    fn launch(&mut self, launch: Launch) -> Result<Value> {
        let mut program = Program::open(launch, &self.home, self.initialize.conventions)?;
        let image = program.debugger.session().image();
        self.client.say(&image.warnings);
        image.notices.iter().for_each(|notice| self.client.say(notice));
        self.breakpoints.arm_all(&mut program, self.client);
        (self.program, self.run, self.is_terminated) = (Some(program), None, false);
        if self.is_configured {
            self.begin()?;
        }
        Ok(Value::Null)
    }

    pub(super) fn terminate(&mut self) {
        (self.program, self.run, self.is_terminated) = (None, None, true);
        self.client.event("terminated", Value::Null);
    }
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsInstructionBreakpoints": true,
        "supportsDataBreakpoints": true,
        "supportsDataBreakpointBytes": true,
        "supportsExceptionFilterOptions": true,
        "exceptionBreakpointFilters": breakpoints::exception_filters(),
        "supportsStepBack": true,
        "supportsSteppingGranularity": true,
        "supportsEvaluateForHovers": true,
        "supportsSetVariable": true,
        "supportsReadMemoryRequest": true,
        "supportsWriteMemoryRequest": true,
        "supportsDisassembleRequest": true,
        "supportsRestartRequest": true,
        "supportsTerminateRequest": true,
    })
}
