//! Making small edits for as long as one passes the tests and lowers the score.

use cyclescope_m6809::Register;

use crate::candidate::Candidate;
use crate::code::clean::clean;
use crate::code::line::Line;
use crate::code::routine::Routine;
use crate::rules::deeds::STEPS_FOLDED;
use crate::rules::edit::Edit;
use crate::rules::steps::{self, Style};
use crate::rules::{ADDRESSING_RULES, RULES, Rule};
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
        let moves = |line: &Line| line.movement(pointer).is_some_and(|own| own != 0);
        if !candidate.routine.lines.iter().any(moves) {
            continue;
        }
        let edit = steps::plan(&View::new(&candidate.routine, tester), pointer, Style::Plain);
        if let Some((routine, figures)) =
            edit.and_then(|own| tested(own.applied_to(&candidate.routine), tester))
        {
            candidate.take_step(routine, figures, (STEPS_FOLDED.into(), None), tester.task.goal);
        }
    }
}

/// With `is_careful`, each rule's edits must pass all the tests before the next rule has its turn.
pub(crate) fn tidy(candidate: &mut Candidate, tester: &mut Tester, is_careful: bool) {
    let (limit, before) = (tester.sandbox.work + MAX_WORK, candidate.clone());
    flatten(candidate, tester);
    let mut numbers =
        Vec::from_iter((0..RULES.len()).filter(|own| !tester.task.banned.contains(own)));
    let plain = numbers.partition_point(|&own| own < RULES.len() - ADDRESSING_RULES);
    if candidate.routine != before.routine {
        apply_all(&numbers[..plain], candidate, tester, limit, is_careful);
    }
    // The pointers' steps are planned first, before their offsets can become addresses.
    let first = numbers.len().min(plain + 1);
    numbers[..first].rotate_right(first - plain);
    apply_all(&numbers, candidate, tester, limit, is_careful);
    if before.figures.score < candidate.figures.score {
        *candidate = before;
    }
}

/// Goes round the rules until none of them finds anything.
fn apply_all(
    rules: &[usize],
    candidate: &mut Candidate,
    tester: &mut Tester,
    limit: u64,
    is_careful: bool,
) {
    let mut turns = rules.iter().cycle();
    while tester.sandbox.work < limit {
        let view = View::new(&candidate.routine, tester);
        let found = turns.by_ref().take(rules.len()).find_map(|&number| {
            Some((improved(&RULES[number], &view, candidate.figures.score, tester, limit)?, number))
        });
        let Some(((routine, figures), number)) = found else { return };
        if is_careful && !tester.passes(&routine, false) {
            // The trial that failed is a quick one now, so the scores have changed.
            let Some(figures) = tester.try_quickly(&candidate.routine) else { return };
            candidate.figures = figures;
            continue;
        }
        candidate.take_step(
            routine,
            figures,
            (RULES[number].words.into(), Some(number)),
            tester.task.goal,
        );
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
