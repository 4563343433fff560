//! The editor's breakpoints. They are kept as it sent them, so that they can come before the
//! program and outlive it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use cyclescope_debugger::{LogMessage, Point, Sources, Trigger};
use cyclescope_expr::Location;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::Client;
use crate::program::Program;
use crate::sources::Source;
use crate::wire::{Request, memory_reference};
use crate::{memory, variables};

const EXCEPTIONS: [(&str, &str, Trigger); 3] = [
    ("interrupt", "Interrupt", Trigger::Interrupt),
    ("undocumented", "Undocumented opcode", Trigger::Undocumented),
    ("rom-write", "Write to ROM", Trigger::RomWrite),
];

#[derive(Default)]
pub(crate) struct Breakpoints {
    all: Vec<Breakpoint>,
    latest_id: u32,
}

struct Breakpoint {
    id: u32,
    /// A request replaces all that came from the same command, for the same source.
    command: String,
    source: Source,
    wanted: Wanted,
    /// The debugger's number for it, if the debugger has it.
    point: Option<u32>,
}

#[derive(Deserialize)]
struct Wanted {
    #[serde(flatten)]
    site: Site,
    condition: Option<String>,
    #[serde(rename = "hitCondition")]
    hit_condition: Option<String>,
    #[serde(rename = "logMessage")]
    log_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[serde(expecting = "a breakpoint needs a valid line, name, instructionReference or dataId")]
enum Site {
    Line { line: u32 },
    Function { name: String },
    Instruction { instruction_reference: String, offset: Option<i32> },
    Data { data_id: String, access_type: Option<AccessType> },
    Exception { filter_id: String },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum AccessType {
    Read,
    Write,
    ReadWrite,
}

#[derive(Deserialize)]
struct InSource {
    source: Source,
    breakpoints: Option<Vec<Wanted>>,
    /// The protocol's older form.
    #[serde(default)]
    lines: Vec<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Exceptions {
    filters: Vec<String>,
    #[serde(default)]
    filter_options: Vec<Wanted>,
}

#[derive(Deserialize)]
struct Others {
    breakpoints: Vec<Wanted>,
}

impl Breakpoints {
    /// Answers any of the requests that set breakpoints.
    pub(crate) fn set(
        &mut self,
        request: &Request,
        mut program: Option<&mut Program>,
    ) -> Result<Value> {
        let (source, wanted) = wanted_by(request)?;
        let is_replaced =
            |old: &mut Breakpoint| old.command == request.command && old.source.is_same_as(&source);
        for number in self.all.extract_if(.., is_replaced).filter_map(|old| old.point) {
            if let Some(program) = &mut program {
                program.debugger.points_mut().remove(number);
            }
        }
        let mut found = program.map(|program| (find_file(&source, program), program));
        let mut described = Vec::new();
        for wanted in wanted {
            self.latest_id += 1;
            let id = self.latest_id;
            let command = request.command.clone();
            let source = source.clone();
            let mut breakpoint = Breakpoint { id, command, source, wanted, point: None };
            described.push(match &mut found {
                Some((file, program)) => breakpoint.add_to(program, file),
                None => breakpoint.unverified("pending", "the program is not loaded yet"),
            });
            self.all.push(breakpoint);
        }
        Ok(json!({ "breakpoints": described }))
    }

    /// Puts them all into a program that has just been loaded.
    pub(crate) fn add_all_to(&mut self, program: &mut Program, client: &Client) {
        for group in self.all.chunk_by_mut(|one, next| one.source.is_same_as(&next.source)) {
            let file = find_file(&group[0].source, program);
            for breakpoint in group {
                let described = breakpoint.add_to(program, &file);
                client.event("breakpoint", json!({ "reason": "changed", "breakpoint": described }));
            }
        }
    }

    /// Tells the editor of those that a console command has deleted.
    pub(crate) fn forget_deleted(&mut self, program: &Program, client: &Client) {
        let points = program.debugger.points();
        let is_gone = |own: &mut Breakpoint| own.point.is_some_and(|at| points.get(at).is_none());
        for gone in self.all.extract_if(.., is_gone) {
            let described = json!({ "id": gone.id, "verified": false });
            client.event("breakpoint", json!({ "reason": "removed", "breakpoint": described }));
        }
    }

    /// The id of the editor's breakpoint that is this point, and the reason that a stop gives.
    pub(crate) fn identify(&self, point: u32) -> Option<(u32, &'static str)> {
        let breakpoint = self.all.iter().find(|own| own.point == Some(point))?;
        let reason = match breakpoint.wanted.site {
            Site::Line { .. } => "breakpoint",
            Site::Function { .. } => "function breakpoint",
            Site::Instruction { .. } => "instruction breakpoint",
            Site::Data { .. } => "data breakpoint",
            Site::Exception { .. } => "exception",
        };
        Some((breakpoint.id, reason))
    }
}

/// The debugger's name for a source, or why it has none.
type FoundFile = Result<Arc<Path>>;

/// This looks at the disk, so it is done once for all of a source's breakpoints.
fn find_file(source: &Source, program: &mut Program) -> FoundFile {
    program.files.adopt_path(source);
    program.files.find(source)
}

impl Breakpoint {
    /// Adds it to the debugger if it can, and describes it.
    fn add_to(&mut self, program: &mut Program, file: &FoundFile) -> Value {
        self.point = None;
        let point = match self.to_point(program, file) {
            Ok(point) => point,
            Err(error) => return self.unverified("failed", &format!("{error:#}")),
        };
        let address = match &point.trigger {
            Trigger::Execute(addresses) => addresses.first().copied(),
            _ => None,
        };
        let (source, line) =
            address.and_then(|place| program.position_of_breakpoint(place, &point)).unzip();
        self.point = Some(program.debugger.points_mut().add(point));
        json!({
            "id": self.id,
            "verified": true,
            "source": source,
            "line": line,
            "instructionReference": address.map(|place| place.address).map(|address| memory_reference(address.into())),
        })
    }

    fn unverified(&self, reason: &str, message: &str) -> Value {
        let line = if let Site::Line { line } = self.wanted.site { Some(line) } else { None };
        json!({ "id": self.id, "verified": false, "reason": reason, "message": message, "line": line })
    }

    fn to_point(&self, program: &Program, file: &FoundFile) -> Result<Point> {
        ensure!(!program.launch.no_debug, "the program was started without debugging");
        let session = program.debugger.session();
        let Wanted { condition, hit_condition, log_message, .. } = &self.wanted;
        let mut point = self.unconditional_point(program, file)?;
        if let Some(text) = given(condition) {
            point
                .set_condition(text, session)
                .map_err(|error| anyhow!("the condition will not do: {error}"))?;
        }
        point.hit_count =
            given(hit_condition).map(str::parse).transpose().map_err(anyhow::Error::msg)?;
        let message = given(log_message).map(|text| LogMessage::parse(text, session));
        point.message =
            message.transpose().map_err(|error| anyhow!("the message will not do: {error}"))?;
        Ok(point)
    }

    fn unconditional_point(&self, program: &Program, file: &FoundFile) -> Result<Point> {
        let session = program.debugger.session();
        Ok(match &self.wanted.site {
            Site::Line { line } => {
                let file = file.as_ref().map_err(|error| anyhow!("{error:#}"))?;
                Point::at_line(program.debugger.sources(), file, program.files.line_number(*line))?
            }
            Site::Function { name } => {
                Point::new(Trigger::Execute(Sources::places(session, name)?), name.into())
            }
            Site::Instruction { instruction_reference, offset } => {
                Point::at_address(memory::address(session, instruction_reference, *offset)?)
            }
            Site::Data { data_id, access_type } => {
                let location = variables::location(session, data_id)?;
                let trigger = match access_type.unwrap_or(AccessType::Write) {
                    AccessType::Write => Trigger::Change(location),
                    AccessType::Read => Trigger::Read(location),
                    AccessType::ReadWrite => Trigger::Access(location),
                };
                ensure!(
                    matches!(location, Location::Memory(..))
                        || trigger == Trigger::Change(location),
                    "only reads of memory can be seen; break on a write to a register"
                );
                Point::new(trigger, data_id.into())
            }
            Site::Exception { filter_id } => {
                let found = EXCEPTIONS.into_iter().find(|(id, ..)| id == filter_id);
                let (.., trigger) = found.with_context(|| format!("no filter is `{filter_id}`"))?;
                Point::new(trigger, filter_id.into())
            }
        })
    }
}

/// Some editors send a blank in place of nothing.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|own| !own.trim().is_empty())
}

pub(crate) fn exception_filters() -> Value {
    let filter =
        |(id, label, _)| json!({ "filter": id, "label": label, "supportsCondition": true });
    EXCEPTIONS.into_iter().map(filter).collect()
}

fn wanted_by(request: &Request) -> Result<(Source, Vec<Wanted>)> {
    let always = |site| Wanted { site, condition: None, hit_condition: None, log_message: None };
    Ok(match request.command.as_str() {
        "setBreakpoints" => {
            let InSource { source, breakpoints, lines } = request.arguments()?;
            let lines = lines.into_iter().map(|line| always(Site::Line { line }));
            (source, breakpoints.unwrap_or_else(|| lines.collect()))
        }
        "setExceptionBreakpoints" => {
            let Exceptions { filters, filter_options } = request.arguments()?;
            let plain = filters.into_iter().map(|filter_id| always(Site::Exception { filter_id }));
            (Source::default(), plain.chain(filter_options).collect())
        }
        _ => (Source::default(), request.arguments::<Others>()?.breakpoints),
    })
}
