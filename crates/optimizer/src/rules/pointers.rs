//! Using fewer pointers, and the cheaper ones.

use std::ops::Range;

use cyclescope_m6809::Operation;
use cyclescope_m6809::Register::{self, A, B, D, S, U, X, Y};
use fastrand::Rng;

use super::edit::{Edit, Rewrite};
use super::loops::Loop;
use crate::code::line::{Arg, Line};
use crate::testing::view::View;

/// A pointer that keeps its distance from another, as a frame pointer does from S, is not needed.
pub(crate) fn followers(view: &View, edits: &mut Vec<Edit>) {
    let uses = |pointer| view.lines.iter().any(|line| line.arg.base() == Some(pointer));
    let loops = Loop::all(view).into_iter().map(|own| own.body());
    for range in loops.chain(std::iter::once(0..view.lines.len())) {
        for pointer in [Y, U, X].into_iter().filter(|&own| uses(own)) {
            let leaders =
                [S, X, U, Y].into_iter().filter(|&own| own != pointer && (own == S || uses(own)));
            edits.extend(
                leaders.filter_map(|leader| following(view, range.clone(), pointer, leader)),
            );
        }
    }
}

fn following(
    view: &View,
    range: Range<usize>,
    pointer: Register,
    leader: Register,
) -> Option<Edit> {
    let mut edit = Edit::default();
    for index in range.filter(|&at| view.lines[at].arg.base() == Some(pointer)) {
        let line = &view.lines[index];
        if line.advanced().is_some() {
            continue;
        }
        let (offset, step) = match line.arg {
            Arg::Offset(_, offset) => (offset, 0),
            Arg::Step(_, step) => (i32::from(step.min(0)).into(), step),
            _ => return None,
        };
        let distance =
            view.always(index, |run| run.before.get(pointer).wrapping_sub(run.before.get(leader)))?;
        // Two addresses that can move apart must both be named.
        let named = |own: Register| {
            view.task.names.address(view.runs(index).next().map_or(0, |run| run.before.get(own)))
        };
        let are_fixed =
            view.always(index, |run| run.before.get(leader) >> 12).is_some() && leader != S;
        let distance = if are_fixed {
            (named(pointer) - named(leader)).adjusted_to(distance)
        } else {
            distance.into()
        };
        let step = (step != 0).then(|| Line::advance(pointer, i32::from(step)));
        let new = Line { arg: Arg::Offset(leader, offset + distance), ..*line };
        edit = edit.and(index, step.into_iter().chain([new]));
    }
    (!edit.0.is_empty()).then_some(edit)
}

/// The lines from one that gives a register a value to the last that may use it.
fn lifetime(view: &View, start: usize, register: Register) -> Range<usize> {
    let is_live = |&at: &usize| {
        view.live.before[at].overlaps(register)
            || !view.lines[at].is_plain() && view.live.before[at + 1].overlaps(register)
    };
    start..start + 1 + (start + 1..view.lines.len()).take_while(is_live).count()
}

fn swapped(view: &View, range: Range<usize>, first: Register, second: Register) -> Edit {
    let lines = range.map(|at| (at, view.lines[at].swapping(first, second)));
    Edit(
        lines
            .filter(|(at, line)| *line != view.lines[*at])
            .map(|(at, line)| (at, vec![line]))
            .collect(),
    )
}

/// Loads, stores and comparisons of Y take a cycle more, and so do comparisons of D and U.
pub(crate) fn cheaper_registers(view: &View, edits: &mut Vec<Edit>) {
    let is_dear = |line: &Line, register: Register| {
        line.compared() == Some(register)
            || register == Y && line.loaded().or(line.stored()) == Some(Y)
    };
    for (register, others) in [(Y, &[X, U][..]), (U, &[X]), (D, &[X])] {
        if !view.lines.iter().any(|line| is_dear(line, register)) {
            continue;
        }
        let starts = (0..view.lines.len())
            .filter(|&at| view.lines[at].writes(register) && !view.lines[at].reads(register));
        let ranges = starts
            .map(|start| lifetime(view, start, register))
            .chain(std::iter::once(0..view.lines.len()));
        for range in
            ranges.filter(|own| view.lines[own.clone()].iter().any(|line| is_dear(line, register)))
        {
            edits.extend(others.iter().map(|&other| swapped(view, range.clone(), register, other)));
        }
    }
}

/// Two registers change places, for one value's lifetime or for longer.
pub(crate) fn swap_registers(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let start = random.usize(..view.lines.len());
    let pairs =
        [(A, B), (B, A), (X, U), (U, X), (X, Y), (Y, X), (U, Y), (Y, U), (D, X), (D, U), (X, D)];
    let pairs = pairs
        .into_iter()
        .filter(|own| view.lines[start].writes(own.0) || view.lines[start].reads(own.0));
    let (first, second) = random.choice(Vec::from_iter(pairs))?;
    let range = match random.u8(..5) {
        0 => 0..view.lines.len(),
        1 => start..view.lines.len(),
        2 => start..view.lines.len().min(start + 1 + random.usize(..8)),
        _ => lifetime(view, start, first),
    };
    Rewrite::new(
        swapped(view, range, first, second).applied_to(view.routine),
        super::deeds::REARRANGED,
    )
}

/// A loop's pointer starts at another offset, so that a step or a short offset suits its accesses.
pub(crate) fn shift_pointer(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let own = random.choice(Loop::all(view))?;
    let access = view.lines[random.usize(own.body())];
    let pointer = access.arg.base().filter(|&own| own != S)?;
    let by = access.arg.value().unwrap_or_default()
        + random.choice([0, 0, 0, 1, 2, -1, -2, 16, 128, -15])?;
    let mut edit = Edit::of(own.head, [Line::advance(pointer, by), view.lines[own.head]]);
    for (index, line) in own.body().map(|at| (at, view.lines[at])) {
        match line.arg {
            Arg::Offset(base, offset) if base == pointer && line.advanced().is_none() => {
                edit = edit.and(index, [Line { arg: Arg::Offset(base, offset - by), ..line }]);
            }
            Arg::Immediate(end) if line.operation() == Some(Operation::Compare16(pointer)) => {
                edit = edit.and(index, [line.with_arg(Arg::Immediate(end + by))]);
            }
            _ => {}
        }
    }
    let edit = edit.and(own.back, [view.lines[own.back], Line::advance(pointer, -by)]);
    Rewrite::new(edit.applied_to(view.routine), super::deeds::STEPS_FOLDED)
}

/// A pointer that has to be saved gives its work to another, whose own load is put off until then.
pub(crate) fn spare_saved_pointer(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let pushes = view.lines.iter().filter(|line| line.operation() == Some(Operation::Push(S)));
    let saved = random.choice(Vec::from_iter(
        pushes.flat_map(Line::listed).filter(|own| matches!(own, X | Y | U)),
    ))?;
    let other = random.choice([X, U, Y]).filter(|&own| own != saved)?;
    let mut routine = view.routine.clone();
    for index in (0..view.lines.len()).rev().filter(|&at| view.lines[at].loaded() == Some(other)) {
        let passed = view
            .straight_from(index + 1, 16)
            .take_while(|&at| !routine.lines[at].reads(other))
            .count();
        routine.lines[index..=index + passed].rotate_left(1);
    }
    let uses_saved = |line: &&mut Line| {
        line.listed().next().is_none() && (line.reads(saved) || line.writes(saved))
    };
    routine
        .lines
        .iter_mut()
        .filter(uses_saved)
        .for_each(|line| *line = line.swapping(saved, other));
    Rewrite::new(routine, super::deeds::REARRANGED)
}
