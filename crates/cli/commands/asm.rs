//! `asm`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use cyclescope_assembler::Segment;
use cyclescope_image::OutputFormat;
use serde_json::json;

use super::Outcome;
use crate::arguments::{Assembling, Loading, one_of};
use crate::loading::Project;
use crate::{files, terminal};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A source file, or a built-in example
    source: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Its format [default: from its extension, else raw]
    #[arg(long, ignore_case = true, value_parser = one_of(OutputFormat::ALL.iter().map(|&format| (format.name(), format))))]
    format: Option<OutputFormat>,
    /// Write a listing, with each line's cycles
    #[arg(long, value_name = "FILE")]
    list: Option<PathBuf>,
    /// Write the symbols
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Report the segments, entry and symbols as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    assembling: Assembling,
}

pub(crate) fn assemble(arguments: &Arguments) -> Result<Outcome> {
    let Arguments { output, list, map, .. } = arguments;
    let given = Loading { assembling: arguments.assembling.clone(), ..Loading::default() };
    let project = Project::open(&arguments.source, &given)?;
    let assembly = project.assembly()?;
    files::check_outputs(
        [output].into_iter().chain(list).chain(map),
        &project.inputs(assembly.files()),
    )?;

    let format = arguments.format.unwrap_or_else(|| OutputFormat::for_path(output));
    let bytes = format.encode(&assembly, output)?;
    if format == OutputFormat::Raw && span(assembly.segments()) > bytes.len() {
        terminal::notice(
            "raw output does not pad the gaps between `org`s, so later code will be out of place; \
             pad them with `fill`, or use --format decb",
        );
    }
    files::write(output, &bytes)?;
    if let Some(path) = list {
        files::write(path, assembly.listing().as_bytes())?;
    }
    if let Some(path) = map {
        let name = output.file_name().unwrap_or_default().to_string_lossy();
        files::write(path, assembly.map(&name).as_bytes())?;
    }
    if arguments.json {
        let segments = assembly.segments().iter();
        let symbols = assembly.symbols().iter().filter(|symbol| !symbol.local);
        terminal::report_json(&json!({
            "format": format.name(),
            "bytes": bytes.len(),
            "entry": assembly.entry(),
            "segments": Vec::from_iter(segments.map(|at| json!({ "address": at.address, "length": at.bytes.len() }))),
            "symbols": serde_json::Map::from_iter(symbols.map(|symbol| (symbol.name.clone(), symbol.value.into()))),
        }))?;
    }
    Ok(Outcome::Fine)
}

/// From the lowest address to the highest.
fn span(segments: &[Segment]) -> usize {
    let start = |segment: &Segment| usize::from(segment.address);
    let end = segments.iter().map(|segment| start(segment) + segment.bytes.len()).max();
    end.unwrap_or(0) - segments.iter().map(start).min().unwrap_or(0)
}
