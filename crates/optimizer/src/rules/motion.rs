//! Moving work out of loops, variables into registers, and lines to other places.

use std::ops::Range;

use cyclescope_m6809::Register::{self, A, B, D, S, U, X, Y};
use cyclescope_m6809::{Flow, Operation, RegisterSet};
use fastrand::Rng;

use super::deeds::REARRANGED;
use super::edit::{Edit, Rewrite};
use super::loops::{Loop, under_slot};
use super::stack::commutes;
use crate::code::line::{Arg, Line, Op, condition, width};
use crate::testing::view::{View, constant};

const MAX_BODY: usize = 60;

/// A line of a loop may do as well before it, or after it.
pub(crate) fn out_of_loops(view: &View, edits: &mut Vec<Edit>) {
    for own in Loop::all(view).into_iter().filter(|own| own.body().len() < MAX_BODY) {
        let [head, back] = [own.head, own.back].map(|at| view.lines[at]);
        for (index, line) in
            own.body().map(|at| (at, view.lines[at])).filter(|own| own.1.is_plain())
        {
            if !matches!(line.arg, Arg::Step(..)) && line.movement(S) == Some(0) {
                edits.push(Edit::of(index, []).and(own.head, [line, head]));
                edits.push(Edit::of(index, []).and(own.back, [back, line]));
            }
        }
    }
}

/// Lines that give the same result in every pass run once. The result waits in its register or on
/// the stack.
pub(crate) fn hoist(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let own = random.choice(Loop::all(view))?;
    let visits = own.visits(view);
    let is_invariant = |&index: &usize| {
        let line = &view.lines[index];
        let written = line.registers().1 & !RegisterSet::from(Register::Cc);
        let is_steady = |register| {
            let results = |events: &[crate::testing::view::Event]| {
                Vec::from_iter(
                    events
                        .iter()
                        .filter(|run| run.line == index)
                        .map(|run| run.after.get(register)),
                )
            };
            visits
                .iter()
                .take(8)
                .map(|visit| results(visit.events))
                .all(|own| own.is_empty() || constant(own).is_some())
        };
        line.is_plain()
            && !line.writes_operand()
            && !written.is_empty()
            && !written.overlaps(S)
            && written.each_register().all(is_steady)
    };
    let invariant = Vec::from_iter(own.body().take(MAX_BODY).filter(is_invariant));
    let runs = Vec::from_iter(invariant.chunk_by(|left, right| left + 1 == *right));
    let run = random.choice(runs)?;
    let run =
        run[0]..run[0] + if random.u8(..4) > 0 { run.len() } else { 1 + random.usize(..run.len()) };
    let (hoisted, deed) =
        (&view.lines[run.clone()], own.deed("moved unchanging work out of the loop at {}", view));
    let results = RegisterSet::from_iter(hoisted.iter().map(|line| line.registers().1))
        & view.live.before[run.end];
    let mut results = Vec::from_iter(results.each_register());
    if results == [A, B] {
        results = vec![D];
    }
    let mut lines = hoisted.to_vec();
    let (body, after) = match results[..] {
        [register] if random.u8(..4) > 0 => {
            let levels = crate::code::routine::stack_levels(view.lines);
            let load = Line::load(register, Arg::offset(S, levels[own.head]? - levels[run.start]?));
            lines.push(Line::push(S, [register]));
            let body = under_slot(view, own, width(register))?.into_iter();
            let body = body.filter_map(|(at, line)| {
                if at == run.start { Some(load) } else { (!run.contains(&at)).then_some(line) }
            });
            (Vec::from_iter(body), Some(Line::advance(S, width(register))))
        }
        _ => (own.body().filter(|at| !run.contains(at)).map(|at| view.lines[at]).collect(), None),
    };
    lines.extend(
        [view.lines[own.head]].into_iter().chain(body).chain([view.lines[own.back]]).chain(after),
    );
    // What is loaded just before the loop may be needed in it, so the work may have to come first.
    let earlier = (0..own.head)
        .rev()
        .take_while(|&at| view.lines[at].is_plain() && view.lines[at].movement(S) == Some(0))
        .count();
    let start = own.head - random.usize(..=earlier);
    let position = hoisted.len() + usize::from(after.is_some());
    lines.splice(position..position, view.lines[start..own.head].iter().copied());
    Rewrite::new(view.routine.spliced(start..own.back + 1, lines), deed)
}

/// A variable lives in a free register for a loop, or for the whole routine.
pub(crate) fn promote(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let loops = Loop::all(view).into_iter().map(|own| own.head..own.back + 1);
    let range = random.choice(Vec::from_iter(loops.chain(std::iter::once(1..view.lines.len()))))?;
    let chosen = view.lines[random.usize(range.clone())];
    let is_variable = matches!(chosen.arg, Arg::Direct(_) | Arg::Extended(_) | Arg::Offset(S, _))
        && chosen.is_access();
    let is_wide = chosen.is_wide() || chosen.is_indirect;
    let registers = if is_wide { &[X, U, Y][..] } else { &[A, B] };
    let free = registers.iter().filter(|&&own| is_variable && view.is_free(own, range.clone()));
    let register = *random.choice(Vec::from_iter(free))?;
    let is_written = view.lines[range.clone()]
        .iter()
        .any(|line| line.arg == chosen.arg && line.writes_operand() && !line.is_indirect);
    let store = is_written.then(|| Line::store(register, chosen.arg));
    let mut lines = vec![Line::load(register, chosen.arg)];
    let mut index = range.start;
    while index < range.end {
        let (count, new) = in_register(view, index, chosen.arg, register)?;
        lines.extend(store.filter(|_| view.lines[index].flow() == Flow::Return));
        lines.extend(new);
        index += count;
    }
    lines.extend(store.filter(|_| range.end < view.lines.len()));
    Rewrite::new(view.routine.spliced(range, lines), "kept a variable in a register")
}

/// How many lines from an index on are replaced when a variable is in a register, and by what.
fn in_register(
    view: &View,
    index: usize,
    variable: Arg,
    register: Register,
) -> Option<(usize, Vec<Line>)> {
    let (line, rest) = (view.lines[index], &view.lines[index + 1..]);
    if line.arg != variable || !line.is_access() {
        return Some((1, vec![line]));
    } else if line.is_indirect {
        return Some((1, vec![line.with_arg(Arg::offset(register, 0))]));
    }
    let is_store =
        |at: usize| rest.get(at).is_some_and(|own| own.stored().is_some() && own.arg == variable);
    Some(match (line.operation()?, line.loaded(), line.stored()) {
        (Operation::OnMemory(function), ..) => {
            (1, vec![Line::unary(function, register).replacing(&line)])
        }
        (Operation::AddD, ..) if is_store(0) => {
            (2, vec![Line::lea(register, Arg::Sum(register, D)).replacing(&line)])
        }
        (_, Some(own), _) if width(own) == width(register) => {
            // The lines that use the loaded value can use the variable's register in its place.
            let is_live = |&at: &usize| view.live.before[at].overlaps(own);
            let users = view.straight_from(index + 1, 12).take_while(is_live).count();
            if view.live.before[index + 1 + users].overlaps(own) {
                return Some((1, vec![Line::transfer(register, own).replacing(&line)]));
            }
            let users =
                (0..users).filter(|&at| !is_store(at)).map(|at| rest[at].swapping(own, register));
            (1 + users.size_hint().1?, users.collect())
        }
        (_, _, Some(own)) => (1, vec![Line::transfer(own, register).replacing(&line)]),
        _ => return None,
    })
}

/// A few lines go to another place nearby, which may be past a branch or a label.
pub(crate) fn move_lines(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let start = random.usize(1..view.lines.len().max(2));
    let run: Range<usize> = view.straight_from(start, 1 + random.usize(..4).min(random.usize(..6)));
    let mut routine = view.routine.clone();
    let moved = Vec::from_iter(routine.lines.drain(run));
    let reach = random.choice([2, 6, 20])?;
    let place =
        random.usize(start.saturating_sub(reach).max(1)..=routine.lines.len().min(start + reach));
    routine.lines.splice(place..place, moved);
    Rewrite::new(routine, REARRANGED)
}

/// A line before a branch goes to one or both of the places that it leads to.
pub(crate) fn move_past_branch(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let branches = (2..view.lines.len()).filter(|&at| view.lines[at].condition().is_some());
    let branch = random.choice(Vec::from_iter(branches))?;
    let index = branch - 1 - random.usize(..4.min(branch - 1));
    let (line, target) = (view.lines[index], view.index_of(view.lines[branch].target()?));
    line.is_plain().then_some(())?;
    let edit = Edit::of(index, [])
        .and(branch, [view.lines[branch], line])
        .and(target, [view.lines[target], line]);
    Rewrite::new(edit.applied_to(view.routine), REARRANGED)
}

/// What is loaded and what is added to it, or compared with it, change places.
pub(crate) fn swap_operands(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let is_pair = |&at: &usize| {
        let next = &view.lines[at + 1];
        view.lines[at]
            .loaded()
            .is_some_and(|own| commutes(next, own) || next.compared() == Some(own))
    };
    let index = random.choice(Vec::from_iter((0..view.lines.len() - 1).filter(is_pair)))?;
    let [load, other] = [index, index + 1].map(|at| view.lines[at]);
    let mut routine = view
        .routine
        .spliced(index..index + 2, [load.with_operand_of(&other), other.with_operand_of(&load)]);
    for line in routine.lines[index + 2..].iter_mut().filter(|_| other.compared().is_some()) {
        let Some(condition) = line.condition() else { break };
        line.op = Op::Branch(condition::mirrored(condition));
    }
    Rewrite::new(routine, REARRANGED)
}

/// Two neighbouring stretches change places, each with any branches that stay within it.
pub(crate) fn swap_statements(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let is_boundary =
        |&at: &usize| !view.live.before[at].overlaps(D) || view.lines[at].loaded().is_some();
    let boundaries = Vec::from_iter((1..view.lines.len()).filter(is_boundary));
    let first = random.usize(..boundaries.len().max(1));
    let second = first + 1 + random.usize(..3);
    let third = second + 1 + random.usize(..3);
    let [start, middle, end] =
        [*boundaries.get(first)?, *boundaries.get(second)?, *boundaries.get(third)?];
    let mut routine = view.routine.clone();
    routine.lines[start..end].rotate_left(middle - start);
    Rewrite::new(routine, REARRANGED)
}

/// A variable that is stored and soon loaded again can stay in a register, until its last store.
pub(crate) fn forwards(view: &View, edits: &mut Vec<Edit>) {
    for (index, store) in
        view.lines.iter().enumerate().filter(|own| !matches!(own.1.arg, Arg::Step(..)))
    {
        let Some(stored) = store.stored() else { continue };
        let later = view.straight_from(index + 1, 8).filter(|&at| view.lines[at].arg == store.arg);
        let Some((at, loaded)) = { later }.find_map(|at| Some((at, view.lines[at].loaded()?)))
        else {
            continue;
        };
        if loaded != stored && width(loaded) == width(stored) {
            edits.push(Edit::of(index, [Line::transfer(stored, loaded)]).and(at, []));
            edits.push(Edit::of(index, [*store, Line::transfer(stored, loaded)]).and(at, []));
        }
    }
}

/// A store that ends one way to a label, and that another way has made earlier, goes after the label.
pub(crate) fn joins(view: &View, edits: &mut Vec<Edit>) {
    for (index, pair) in view.lines.windows(2).enumerate() {
        if pair[0].stored().is_some()
            && pair[1].defined().is_some()
            && let Some(earlier) =
                (index.saturating_sub(12)..index).rfind(|&at| view.lines[at] == pair[0])
        {
            edits.push(Edit::of(earlier, []).and(index, []).and(index + 1, [pair[1], pair[0]]));
        }
    }
}
