//! The steps that led to a routine, in words.

use std::collections::BTreeSet;

use crate::code::names::Use;
use cyclescope_m6809::Operation;

use crate::code::line::Line;
use crate::code::routine::Routine;
use crate::code::task::{Goal, Task};
use crate::code::value::NameKind;
use crate::rules::deeds::REARRANGED;
use crate::rules::edit::{Deed, Place};
use crate::source::listing::Listing;

/// A line for each step. They add up to `total`, which is what the proof found to be saved.
pub(crate) fn step_lines(
    steps: &[(Deed, f64)],
    total: f64,
    task: &Task,
    listing: &Listing,
) -> Vec<String> {
    let mut worded = Vec::<(String, f64, bool)>::new();
    for &(deed, saved) in steps {
        let words = words(deed, task, listing);
        match worded.iter_mut().find(|own| own.0 == words) {
            Some(known) => known.1 += saved,
            None => worded.push((words, saved, deed.place != Place::None)),
        }
    }
    let unit = if task.goal == Goal::Mean { 10.0 } else { 1.0 };
    worded.iter_mut().for_each(|own| own.1 = (own.1 * unit).round());
    // A small step that lost cycles was undone, or only prepared for another.
    worded.retain(|own| own.1 > 0.0 || own.2);
    if worded.iter().all(|own| own.1 <= 0.0) {
        worded.push((REARRANGED.into(), 0.0, false));
    }
    let mut excess = worded.iter().map(|own| own.1).sum::<f64>() - (total * unit).round();
    while excess != 0.0 {
        let Some(largest) = worded.iter_mut().max_by(|left, right| left.1.total_cmp(&right.1))
        else {
            break;
        };
        let share = if largest.1 > 0.0 { excess.min(largest.1) } else { excess };
        largest.1 -= share;
        excess -= share;
    }
    worded.retain(|own| own.1 != 0.0 || own.2);
    let line = |(words, saved, _): (String, f64, bool)| {
        let (amount, noun) =
            (saved.abs() / unit, if task.goal == Goal::Size { "byte" } else { "cycle" });
        let plural = if amount == 1.0 { "" } else { "s" };
        format!("{words}: {} {amount} {noun}{plural}", if saved < 0.0 { "costs" } else { "saves" })
    };
    worded.into_iter().map(line).collect()
}

fn words(deed: Deed, task: &Task, listing: &Listing) -> String {
    let name = match deed.place {
        Place::None | Place::Label(None) => None,
        Place::Label(Some(label)) => {
            listing.labels[usize::from(label)].first().map(|own| own.name.clone())
        }
        Place::Address(address) => {
            Some(task.names.spell(task.names.address(address), Use::Word, true))
        }
    };
    match name {
        Some(name) => deed.words.replace("{}", &name),
        None => deed.words.replace("the loop at {}", "a loop"),
    }
}

/// A warning that names the constants which the new routine no longer mentions, if there are any.
pub(crate) fn folded_constants(task: &Task, routine: &Routine) -> Option<String> {
    let constants = |routine: &Routine| {
        // A mask of flags is a fact of the CPU, which nobody changes.
        let is_mask =
            |line: &Line| matches!(line.operation(), Some(Operation::AndCc | Operation::OrCc));
        let lines = routine.lines.iter().filter(|line| !is_mask(line));
        let terms = lines.filter_map(|line| line.arg.value()).flat_map(|own| own.terms());
        let names = terms.map(|(name, _)| name).filter(|name| name.kind == NameKind::Constant);
        BTreeSet::from_iter(names.map(|name| task.names.text(name)))
    };
    let lost = Vec::from_iter(&constants(&task.original) - &constants(routine));
    (!lost.is_empty()).then(|| format!("It no longer follows a change to {}.", lost.join(", ")))
}
