//! Running the first routine's program, and giving every routine the state of each real call.

use cyclescope_expr::State;
use cyclescope_image::{Contents, Image, Symbol, SymbolKind};
use cyclescope_runner::Ending;

use super::caller::Ground;
use super::judge::Judge;
use super::tally::Tally;
use super::{CompareError, Comparison, Contender, Report};

const FIELDS_BETWEEN_LOOKS: u64 = 200;

pub(super) fn run(
    comparison: &Comparison,
    fields: u64,
    progress: &dyn Fn(u64, u64),
) -> Result<Report, CompareError> {
    let first = &comparison.contenders[0];
    if !comparison.inputs.is_empty() {
        return Err(first.unfit("a replay takes its inputs from the program; vary nothing"));
    }
    let overlays = comparison.contenders.iter().map(|rival| overlay(first, rival));
    let overlays = overlays.collect::<Result<Vec<_>, _>>()?;
    let (mut session, mut tally) = (first.session.clone(), Tally::new(comparison));
    let entry = session.breakpoint(&first.call.entry.to_string());
    let entry = entry.map_err(|error| first.unfit(error))?;
    let start = session.field();
    let last_tick = session.start_of_field(start.saturating_add(fields));
    let mut ending = Ending::Reached;
    // Reaching the entry before this cycle is a loop or a recursion within the latest call.
    let mut busy_until = 0;
    let mut is_paused = false;
    while (is_paused || ending == Ending::Reached)
        && !tally.is_out_of_patience()
        && !comparison.should_stop()
    {
        if !is_paused && session.is_at(&entry) && session.cycles() >= busy_until {
            let contenders = comparison.contenders.iter().zip(&overlays);
            let grounds = Vec::from_iter(
                contenders.map(|(own, overlay)| Ground::captured(own, &session, overlay)),
            );
            let mut judge = Judge::new(comparison, &grounds);
            if judge.try_case(&[session.cycles().into()], true, &mut tally)? {
                busy_until = session.cycles() + judge.callers[0].cycles + judge.callers[0].idle;
            }
            progress(session.field() - start, fields);
        }
        let pause = session.start_of_field(session.field() + FIELDS_BETWEEN_LOOKS);
        ending = session.run_to(pause.min(last_tick), Some(&entry), &mut ());
        is_paused = ending == Ending::TimeUp && session.machine().tick() < last_tick;
    }
    let is_cut = is_paused || ending == Ending::Reached;
    let gave_up = is_cut && tally.is_out_of_patience();
    let mut report = tally.report(comparison, super::Method::Replayed(fields), gave_up);
    report.cancelled = is_cut && !gave_up;
    report.stopped = session.explain(ending);
    Ok(report)
}

/// The bytes in which a rival's program differs from the first's.
fn overlay(first: &Contender, rival: &Contender) -> Result<Vec<(u16, u8)>, CompareError> {
    let (base, own) = (first.session.image(), rival.session.image());
    if base.path == own.path {
        return Ok(Vec::new());
    }
    for symbol in own.symbols.all().iter().filter(|symbol| is_data(own, symbol)) {
        let namesakes = base.symbols.all().iter().filter(|other| other.name == symbol.name);
        let places = Vec::from_iter(namesakes.map(|other| other.value));
        if let Some(other) = places.first().filter(|_| !places.contains(&symbol.value)) {
            return Err(rival.unfit(format!(
                "{} is at ${:04X} in {} but at ${other:04X} in {}, so they cannot share a state; put both routines in one build, or use --patch",
                symbol.name, symbol.value, own.path.display(), base.path.display(),
            )));
        }
    }
    // Where the files agree, the running program's byte is the one to keep: it may be a variable.
    let addresses = own.contents.extents().into_iter().flatten();
    let changed = addresses.filter_map(|at| {
        let byte = loaded(rival, at).filter(|&byte| loaded(first, at) != Some(byte))?;
        Some((at as u16, byte))
    });
    Ok(changed.collect())
}

/// A label that is not known to be code's.
fn is_data(image: &Image, symbol: &Symbol) -> bool {
    let Ok(address) = u16::try_from(symbol.value) else { return false };
    let is_loaded = || image.contents.extents().iter().any(|at| at.contains(&address.into()));
    symbol.kind != SymbolKind::Constant
        && image.lines.at(address).map_or_else(|| !is_loaded(), |line| !line.is_instruction)
}

/// The byte that a routine's file has for an address.
fn loaded(contender: &Contender, at: usize) -> Option<u8> {
    let image = contender.session.image();
    if matches!(image.contents, Contents::Cartridge(_)) {
        return Some(contender.session.peek(at as u16));
    }
    let mut segments = image.segments.iter().rev();
    segments.find_map(|segment| segment.bytes.get(at.checked_sub(segment.address.into())?).copied())
}
