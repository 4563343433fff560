//! The wording of how much of a routine its samples or replayed calls put to the test.

use cyclescope_compare::{Branch, Contender, Evidence, Exit, ExitKind};
use serde_json::{Value as Json, json};

use super::places::MAX_NAMED;
use crate::terminal;

/// The rows `exits` and `untested` of one routine's details.
pub(super) fn rows(contender: &Contender, evidence: &Evidence) -> Vec<[String; 2]> {
    let width = evidence.exits.iter().map(|own| own.calls.to_string().len()).max().unwrap_or(0);
    let exits =
        evidence.exits.iter().map(|own| format!("{:>width$} {}", own.calls, exit(contender, own)));
    let mut rows = Vec::from_iter(terminal::titled("exits", exits.collect()));
    let mut untested = Vec::from_iter(evidence.untested().map(|own| branch(contender, own)));
    if untested.len() > MAX_NAMED {
        let more = format!("and {} more, which --json lists", untested.len() - MAX_NAMED);
        untested.splice(MAX_NAMED.., [more]);
    }
    if !untested.is_empty() {
        rows.extend(terminal::titled("untested", untested));
    }
    rows
}

/// What a result of no difference leaves open, if anything.
pub(super) fn gaps(contender: &Contender, evidence: &Evidence) -> Option<String> {
    let branches = match evidence.untested().count() {
        0 => None,
        1 => Some("1 branch never went both ways".into()),
        count => Some(format!("{count} branches never went both ways")),
    };
    let rarest = evidence.exits.iter().min_by_key(|own| own.calls);
    let rarest = rarest.filter(|own| is_rare(own, evidence)).map(|own| {
        let calls = if own.calls == 0 { "none".into() } else { format!("only {}", own.calls) };
        format!("{calls} of {} calls left {}", evidence.calls, exit(contender, own))
    });
    let parts = Vec::from_iter(branches.into_iter().chain(rarest));
    (!parts.is_empty()).then(|| format!("{}: {}", contender.name, parts.join(", and ")))
}

/// An exit is rare if few calls took it, both in all and beside the others.
fn is_rare(exit: &Exit, evidence: &Evidence) -> bool {
    const FEW: u64 = 100;
    const ONE_IN: u64 = 20;
    exit.calls < FEW && exit.calls * ONE_IN < evidence.calls
}

fn exit(contender: &Contender, exit: &Exit) -> String {
    let place = contender.describe(exit.address);
    match exit.kind {
        ExitKind::Return => format!("by the return at {place}"),
        ExitKind::Region => format!("at {place}"),
        ExitKind::TailJump(target) => {
            let name = contender.session.name_of(target).map(String::from);
            format!("by the jump to {} at {place}", name.unwrap_or(format!("${target:04X}")))
        }
    }
}

fn branch(contender: &Contender, branch: &Branch) -> String {
    let what = match (branch.taken, branch.not_taken) {
        (0, 0) => "never reached",
        (0, _) => "never taken",
        _ => "always taken",
    };
    format!("the branch at {} was {what}", contender.describe(branch.address))
}

pub(super) fn untested_json(contender: &Contender, evidence: Option<&Evidence>) -> Vec<Json> {
    let one = |own: &Branch| json!({ "address": contender.real_address(own.address), "taken": own.taken, "not_taken": own.not_taken });
    evidence.into_iter().flat_map(Evidence::untested).map(one).collect()
}

pub(super) fn exits_json(contender: &Contender, evidence: Option<&Evidence>) -> Vec<Json> {
    let one = |own: &Exit| {
        let (kind, target) = match own.kind {
            ExitKind::Return => ("return", None),
            ExitKind::Region => ("region", None),
            ExitKind::TailJump(target) => ("jump", Some(contender.real_address(target))),
        };
        json!({ "kind": kind, "address": contender.real_address(own.address), "target": target, "calls": own.calls })
    };
    evidence.into_iter().flat_map(|own| &own.exits).map(one).collect()
}
