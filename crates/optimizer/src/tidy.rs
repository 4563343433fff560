//! Making small edits for as long as one passes the tests and lowers the score.

use cyclescope_m6809::Register;

use crate::candidate::Candidate;
use crate::code::clean::clean;
use crate::code::routine::Routine;
use crate::rules::deeds::STEPS_FOLDED;
use crate::rules::edit::{Deed, Edit};
use crate::rules::steps::{self, Style};
use crate::rules::{ADDRESSES, RULES, Rule};
use crate::testing::tester::{Figures, Tester};
use crate::testing::view::View;

/// About the most instructions that one tidying runs.
const MAX_WORK: u64 = 40_000_000;

/// The routine without what has nothing to do, and its figures, if it passes the quick tests.
pub(crate) fn tested(mut routine: Routine, tester: &mut Tester) -> Option<(Routine, Figures)> {
    tester.sandbox.work += 6 * routine.lines.len() as u64;
    clean(&mut routine, tester.task);
    let figures = tester.try_quickly(&routine)?;
    Some((routine, figures))
}

/// Gives every access a plain offset, which may be slower.
pub(crate) fn flatten(candidate: &mut Candidate, tester: &mut Tester) {
    for pointer in [Register::X, Register::Y, Register::U] {
        let moves =
            |line: &crate::code::line::Line| line.movement(pointer).is_some_and(|own| own != 0);
        if !candidate.routine.lines.iter().any(moves) {
            continue;
        }
        let edit = steps::plan(&View::new(&candidate.routine, tester), pointer, Style::Plain);
        if let Some((routine, figures)) =
            edit.and_then(|own| tested(own.applied_to(&candidate.routine), tester))
        {
            candidate.take_step(routine, figures, STEPS_FOLDED.into(), tester.task.goal);
        }
    }
}

pub(crate) fn tidy(candidate: &mut Candidate, tester: &mut Tester) {
    let (limit, before) = (tester.sandbox.work + MAX_WORK, candidate.clone());
    flatten(candidate, tester);
    if candidate.routine != before.routine {
        apply_all(&Vec::from_iter(&RULES[..RULES.len() - 1]), candidate, tester, limit);
    }
    let rules = Vec::from_iter(
        RULES.iter().rev().take(1).chain(&RULES[..RULES.len() - 1]).chain([&ADDRESSES]),
    );
    apply_all(&rules, candidate, tester, limit);
    if before.figures.score < candidate.figures.score {
        *candidate = before;
    }
}

/// Goes round the rules until none of them finds anything.
fn apply_all(rules: &[&Rule], candidate: &mut Candidate, tester: &mut Tester, limit: u64) {
    let mut turns = rules.iter().cycle();
    while tester.sandbox.work < limit {
        let view = View::new(&candidate.routine, tester);
        let found = turns.by_ref().take(rules.len()).find_map(|rule| {
            Some((
                improved(rule, &view, candidate.figures.score, tester, limit)?,
                Deed::from(rule.words),
            ))
        });
        let Some(((routine, figures), deed)) = found else { return };
        candidate.take_step(routine, figures, deed, tester.task.goal);
    }
}

/// The routine with those of a rule's edits that lower the score, one after another.
fn improved(
    rule: &Rule,
    view: &View,
    mut score: u64,
    tester: &mut Tester,
    limit: u64,
) -> Option<(Routine, Figures)> {
    let mut edits = Vec::new();
    (rule.propose)(view, &mut edits);
    tester.sandbox.work += 4 * view.lines.len() as u64;
    let (mut made, mut is_changed, mut best) =
        (Edit::default(), vec![false; view.lines.len()], None);
    for edit in edits {
        if tester.sandbox.work > limit || edit.0.iter().any(|own| is_changed[own.0]) {
            continue;
        }
        let count = made.0.len();
        made.0.extend(edit.0);
        match tested(made.applied_to(view.routine), tester).filter(|own| own.1.score < score) {
            Some(found) => {
                score = found.1.score;
                made.0[count..].iter().for_each(|own| is_changed[own.0] = true);
                best = Some(found);
            }
            None => made.0.truncate(count),
        }
    }
    best
}
