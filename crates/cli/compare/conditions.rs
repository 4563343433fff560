//! The conditions on which a verdict holds, in words.

use std::collections::BTreeMap;

use cyclescope_calls::EntryKind;
use cyclescope_compare::plan::Plan;
use cyclescope_compare::{Comparison, Contender, Others, Report};
use cyclescope_expr::{Location, Place};
use cyclescope_image::SymbolKind;
use cyclescope_m6809::{Register, Timing};

use super::places::{self, MAX_NAMED};

pub(crate) fn conditions(plan: &Plan, comparison: &Comparison, report: &Report) -> Vec<String> {
    let found = &report.conditions;
    let mut lines = Vec::from_iter(moment(plan));
    lines.extend(interrupt(found.entry_kind).filter(|_| !plan.replay));
    let sets = plan.routines.iter().flat_map(|routine| &routine.set);
    lines.extend(
        plan.set.iter().chain(sets).chain(&plan.assume).map(|own| own.text.trim().to_owned()),
    );
    let has_stated_mode = |own: &Contender| {
        own.call.assignments.iter().any(|set| set.place == Place::Register(Register::Md))
    };
    let modes = comparison.contenders.iter().filter_map(|own| match own.session.timing() {
        _ if has_stated_mode(own) || plan.replay => None,
        Timing::Mc6809 => None,
        Timing::Emulation => Some("a 6309 in emulation mode".to_owned()),
        Timing::Native => Some("a 6309 in native mode".to_owned()),
    });
    lines.extend(without_repeats(modes));
    let pages = without_repeats(found.direct_pages.iter().map(|page| format!("${page:02X}")));
    lines.extend((!pages.is_empty()).then(|| format!("DP={}", pages.join(" and "))));

    let constants = comparison.contenders.iter().zip(&found.constants);
    let tables = without_repeats(constants.flat_map(|(own, blocks)| table_names(own, blocks)));
    lines.extend(sentence(tables, "is constant", "are constant"));
    let mut places_by_value = BTreeMap::<u8, Vec<String>>::new();
    for &(location, value) in &found.fixed {
        let name = places::entry_place(location, &comparison.contenders[0], report);
        places_by_value.entry(value).or_default().push(name);
    }
    for (value, names) in places_by_value.into_iter().take(MAX_NAMED) {
        lines.extend(sentence(names, &format!("was {value}"), &format!("were {value}")));
    }
    let remarks = [
        (comparison.others == Others::Fixed && !plan.has_moment(), "only the stated inputs vary"),
        (found.has_pointers, "pointers keep clear of code, the stack and hardware"),
        (found.has_masks && !plan.replay, "interrupts are masked at the entry"),
        (comparison.ignores_hardware, "accesses to hardware are ignored"),
        (
            !comparison.unread.is_empty() && comparison.outputs.is_empty(),
            "only what the callers go on to read must agree",
        ),
    ];
    lines.extend(remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.into()));
    lines.extend(comparison.extra_conditions.iter().cloned());
    lines
}

/// Which interrupt a handler is for may be a guess, so this names the option that chooses the other.
fn interrupt(kind: EntryKind) -> Option<String> {
    match kind {
        EntryKind::Subroutine => None,
        EntryKind::Irq | EntryKind::NativeIrq => {
            Some("entered by an IRQ (--set CC.E=0 for an FIRQ)".into())
        }
        EntryKind::Firq => Some("entered by an FIRQ (--set CC.E=1 for an IRQ)".into()),
    }
}

fn moment(plan: &Plan) -> Option<String> {
    let starting = &plan.start;
    let state = starting.state.as_ref().map(|path| format!("in {}", path.display()));
    let after = starting.after.as_ref().map(|after| format!("at {after}"));
    let moment = Vec::from_iter(state.into_iter().chain(after)).join(", run on to the state ");
    let input = starting.input.as_ref().map(|path| format!(" playing {}", path.display()));
    let input = input.unwrap_or_default();
    match (plan.replay, moment.is_empty(), plan.others()) {
        (true, true, _) => Some(format!("the program's state at each call{input}")),
        (true, false, _) => {
            Some(format!("the program's state at each call{input}, from the state {moment}"))
        }
        (false, true, _) => None,
        (false, false, Others::Fixed) => Some(format!("the state {moment}{input}")),
        (false, false, Others::Free) => {
            Some(format!("the code and the stack of the state {moment}{input}"))
        }
    }
}

/// Each block by the label that it lies under, or by its address if there is none.
fn table_names(contender: &Contender, blocks: &[Location]) -> Vec<String> {
    let image = contender.session.image();
    let labels = image.symbols.all().iter().filter(|symbol| symbol.kind == SymbolKind::Label);
    let labels = labels.filter_map(|label| Some((u16::try_from(label.value).ok()?, &label.name)));
    let labels = BTreeMap::from_iter(labels.rev());
    let extents = image.contents.extents();
    let label_over = |address: u16| {
        let (&start, name) = labels.range(..=address).next_back()?;
        let has_both = |own: &std::ops::Range<usize>| {
            [start, address].iter().all(|&at| own.contains(&at.into()))
        };
        extents.iter().any(has_both).then(|| String::clone(name))
    };
    let names = blocks.iter().flat_map(|&block| {
        block
            .addresses()
            .map(move |at| label_over(at).unwrap_or_else(|| places::place(block, contender)))
    });
    without_repeats(names)
}

fn without_repeats(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(name.clone())).collect()
}

/// Such as "A, B and X were 0".
fn sentence(mut names: Vec<String>, of_one: &str, of_several: &str) -> Option<String> {
    if names.len() > MAX_NAMED {
        let more = format!("{} more", names.len() - MAX_NAMED);
        names.splice(MAX_NAMED.., [more]);
    }
    let last = names.pop()?;
    Some(match names.is_empty() {
        true => format!("{last} {of_one}"),
        false => format!("{} and {last} {of_several}", names.join(", ")),
    })
}

/// What the options add to a verdict on whole builds: the inputs that they rule out, and the
/// outputs that they leave out.
pub(super) fn of_options(plan: &Plan) -> Vec<String> {
    let stated = plan.set.iter().chain(&plan.assume).map(|own| own.text.trim().to_owned());
    stated.chain(left_out(plan)).collect()
}

/// What need not agree.
pub(super) fn left_out(plan: &Plan) -> impl Iterator<Item = String> {
    let outputs = Vec::from_iter(plan.outputs.iter().map(|own| own.name.text.as_str()));
    let only = (!outputs.is_empty()).then(|| format!("only {} must agree", outputs.join(", ")));
    plan.ignore.iter().map(|own| format!("{} is ignored", own.text)).chain(only)
}
