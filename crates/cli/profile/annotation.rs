//! The source, or a disassembly, with hits and cycles for each line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use cyclescope_disassembler::{Disassembly, Entry, Options, disassemble};
use cyclescope_image::SourceText;
use cyclescope_measure::views::{Instruction, Views};
use cyclescope_runner::Session;
use serde::Serialize;

use super::ProfiledRun;

const LONGEST_INSTRUCTION: u16 = 5;

#[derive(Clone, Serialize)]
pub(super) struct Listing {
    pub(super) title: String,
    pub(super) lines: Vec<Line>,
}

#[derive(Clone, Serialize)]
pub(super) struct Line {
    /// A line number or an address.
    pub(super) place: String,
    /// The hits of the line's busiest instruction. Data and comments have none, unless they ran.
    pub(super) hits: Option<u64>,
    pub(super) cycles: u64,
    pub(super) text: String,
    /// The addresses of its code.
    #[serde(skip)]
    pub(super) addresses: Vec<u16>,
}

/// The instructions that no line has taken yet, so that none is shown twice or left out.
struct Unlisted(BTreeMap<u16, Instruction>);

/// Makes the annotated listings. Each cycle of the run is on exactly one of their lines.
pub(super) fn listings(profiled: &ProfiledRun, views: &Views) -> Result<Vec<Listing>> {
    let session = profiled.run.session();
    let mut unlisted = Unlisted(views.instructions.iter().map(|ran| (ran.address, *ran)).collect());
    let mut listings = sources(session, &mut unlisted);
    let extents = session.image().contents.extents();
    let is_in_program = |&address: &u16| extents.iter().any(|at| at.contains(&address.into()));
    if listings.is_empty() || unlisted.0.keys().any(is_in_program) {
        let has_source = !listings.is_empty();
        let mut listing = disassembly(profiled, &mut unlisted);
        // If there is a source, the disassembly shows only the code that ran and has no source
        // line.
        listing.lines.retain(|line| !has_source || line.cycles > 0);
        listings.push(listing);
    }
    let stray = |ran: &Instruction| Line {
        place: format!("${:04X}", ran.address),
        hits: Some(ran.hits),
        cycles: ran.cycles,
        text: session.name_of(ran.address).unwrap_or_default().into(),
        addresses: vec![ran.address],
    };
    let between = [("(interrupt entry)", views.interrupt_entry), ("(idle)", profiled.profile.idle)]
        .into_iter()
        .filter(|&(_, cycles)| cycles > 0)
        .map(|(text, cycles)| Line {
            place: String::new(),
            hits: None,
            cycles,
            text: text.into(),
            addresses: Vec::new(),
        });
    let lines = unlisted.0.values().map(stray).chain(between).collect();
    listings.push(Listing { title: "(outside the program)".into(), lines });
    listings.retain(|listing| !listing.lines.is_empty());
    Ok(listings)
}

/// A listing for each file that holds code, with the text that the program was built from.
fn sources(session: &Session, unlisted: &mut Unlisted) -> Vec<Listing> {
    let mut by_file: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
    for line in session.image().lines.all() {
        by_file.entry(&line.file).or_default().push(line);
    }
    let mut listings = Vec::new();
    for (path, made) in by_file {
        let Some(text) = session.image().texts.get(path).map(SourceText::lines) else { continue };
        let line = |(number, text): &(u32, String)| Line {
            place: number.to_string(),
            hits: None,
            cycles: 0,
            text: text.clone(),
            addresses: Vec::new(),
        };
        let mut lines = Vec::from_iter(text.iter().map(line));
        for made in made {
            if let Ok(index) = text.binary_search_by_key(&made.number, |(number, _)| *number) {
                let line = &mut lines[index];
                unlisted.move_to(line, made.address, made.length.into(), made.is_instruction);
            }
        }
        if lines.iter().any(|line| line.hits.is_some()) {
            listings.push(Listing { title: path.display().to_string(), lines });
        }
    }
    listings
}

fn disassembly(profiled: &ProfiledRun, unlisted: &mut Unlisted) -> Listing {
    let mut lines = Vec::new();
    for found in trace_code(profiled, unlisted).blocks.iter().flat_map(|block| &block.lines) {
        let label = found.label.as_deref().unwrap_or_default();
        let text =
            format!("{label:<15} {:<5} {}", found.operation, found.operand).trim_end().into();
        let mut line = Line {
            place: format!("${:04X}", found.address),
            hits: None,
            cycles: 0,
            text,
            addresses: Vec::new(),
        };
        unlisted.move_to(&mut line, found.address, found.bytes.len(), found.cost.is_some());
        lines.push(line);
    }
    Listing { title: "(disassembly)".into(), lines }
}

/// The run knows of code that only a computed jump reaches, which the disassembler cannot find.
fn trace_code(profiled: &ProfiledRun, unlisted: &Unlisted) -> Disassembly {
    let session = profiled.run.session();
    let trace = |entries: &[Entry]| {
        let model = session.machine().model();
        disassemble(session.image(), &Options { entries, model })
    };
    let entry = |address| Entry { bank: 0, address };
    let mut entries =
        Vec::from_iter(profiled.profile.routines.iter().map(|row| entry(row.address)));
    let first = trace(&entries);
    let code =
        first.blocks.iter().flat_map(|block| &block.lines).filter(|line| line.cost.is_some());
    let code = BTreeSet::from_iter(code.map(|line| line.address));
    let mut previous = None;
    for &address in unlisted.0.keys().filter(|address| !code.contains(address)) {
        if previous.replace(address).is_none_or(|previous| address - previous > LONGEST_INSTRUCTION)
        {
            entries.push(entry(address));
        }
    }
    trace(&entries)
}

impl Unlisted {
    fn move_to(&mut self, line: &mut Line, address: u16, length: usize, is_code: bool) {
        line.hits = line.hits.max(is_code.then_some(0));
        line.addresses.extend(is_code.then_some(address));
        for ran in (address..=u16::MAX).take(length).filter_map(|address| self.0.remove(&address)) {
            line.hits = line.hits.max(Some(ran.hits));
            line.cycles += ran.cycles;
        }
    }
}
