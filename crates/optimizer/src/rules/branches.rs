//! Shorter ways from one place to another, and copies of code in place of jumps and calls.

use cyclescope_m6809::{Flow, Operation, Register};
use fastrand::Rng;

use super::edit::{Deed, Edit, Place, Rewrite};
use crate::code::line::{Arg, Label, Line, Op, condition};
use crate::code::routine::Labels;
use crate::testing::view::View;

/// The most lines that are copied in place of a jump.
const MAX_COPIED: usize = 40;

pub(crate) fn shortcuts(view: &View, edits: &mut Vec<Edit>) {
    for (index, line) in view.lines.iter().enumerate() {
        let next = view.lines.get(index + 1).map(|_| &view.lines[view.instruction_from(index + 1)]);
        if line.op == Op::Call && next.is_some_and(|own| own.operation() == Some(Operation::Rts)) {
            edits.push(Edit::of(index, [Line::branch(condition::ALWAYS, line.arg)]));
        }
        let Some(target) = line.target() else { continue };
        let there = view.instruction_from(view.index_of(target));
        let first = view.lines[there];
        if there != index && (first.is_jump() || first.op == line.op) {
            edits.push(Edit::of(index, [line.with_arg(first.arg)]));
        } else if line.is_jump() && first.flow() == Flow::Return {
            edits.push(Edit::of(index, [first]));
        }
        let Some(condition) = line.condition() else { continue };
        if view.lines[index + 1].is_jump() && there == view.instruction_from(index + 2) {
            edits.push(Edit::of_range(
                index..index + 2,
                [Line::branch(condition ^ 1, view.lines[index + 1].arg)],
            ));
        }
    }
}

/// The two ways from a branch may have come to do the same.
pub(crate) fn needless(view: &View, edits: &mut Vec<Edit>) {
    for (index, line) in view.lines.iter().enumerate().filter(|own| own.1.condition().is_some()) {
        if let Some(target) = line.target().filter(|&own| view.index_of(own) > index) {
            edits.push(Edit::of(index, []));
            edits.push(Edit::of(index, [Line::jump(target)]));
        }
    }
}

/// A loop that tests at its top and jumps back gets the test at its bottom.
pub(crate) fn loop_tests(view: &View, edits: &mut Vec<Edit>) {
    for (index, line) in view.lines.iter().enumerate().filter(|own| own.1.is_jump()) {
        let Some(head) = line.target().map(|own| view.index_of(own)).filter(|&own| own < index)
        else {
            continue;
        };
        let test = view.straight_from(view.instruction_from(head), 4);
        let (exit, body) =
            (view.lines[test.end], view.routine.fresh_labels().fresh() + index as Label);
        let Some(condition) = exit.condition() else { continue };
        let ending = [
            Line::branch(condition ^ 1, Arg::Label(body)),
            Line::branch(condition::ALWAYS, exit.arg),
        ];
        let label = Line::label(body).replacing(&view.lines[head]);
        edits.push(
            Edit::of(index, view.lines[test.clone()].iter().copied().chain(ending))
                .and(test.end, [exit, label]),
        );
    }
}

/// The code that a jump, a branch or the line before a label leads to is copied there.
pub(crate) fn copy_tail(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let is_way_in = |&index: &usize| {
        view.lines[index].target().is_some()
            || view.lines[index].defined().is_some() && view.lines[index - 1].falls_through()
    };
    let index = random.choice(Vec::from_iter((1..view.lines.len()).filter(is_way_in)))?;
    let line = view.lines[index];
    let start = view.index_of(line.target().or(line.defined())?);
    let rest = &view.lines[start..];
    let whole = rest.iter().position(|own| !own.falls_through())? + 1;
    let count = if whole <= MAX_COPIED && random.u8(..4) > 0 {
        whole
    } else {
        1 + random.usize(..whole.min(8))
    };
    if rest[..count].iter().any(Line::is_kept) {
        return None;
    }
    let (mut labels, mut routine) = (view.routine.fresh_labels(), view.routine.clone());
    let mut copy = labels.copy(&rest[..count]);
    let mut insertions = Vec::new();
    if count < whole {
        let resumed = labels.fresh();
        copy.push(Line::jump(resumed));
        insertions.push((start + count, vec![Line::label(resumed)]));
    }
    match line.condition() {
        // The taken side comes to follow the branch, and the other side to be branched to.
        Some(condition) if random.bool() => {
            let other = labels.fresh();
            routine.lines[index] = Line::branch(condition ^ 1, Arg::Label(other)).replacing(&line);
            copy.push(Line::label(other));
            insertions.push((index + 1, copy));
        }
        Some(_) => {
            routine.lines[index].arg = Arg::Label(copy[0].defined()?);
            insertions.push((routine.unreached_place()?, copy));
        }
        None => insertions.push((index, copy)),
    }
    insertions.sort_by_key(|own| std::cmp::Reverse(own.0));
    insertions.into_iter().for_each(|(at, lines)| drop(routine.lines.splice(at..at, lines)));
    Rewrite::new(routine, "gave a path its own copy of the code that it leads to")
}

/// One or all of the calls and jumps to some code outside become a copy of it.
pub(crate) fn inline(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let destination = |line: &Line| match (line.op, line.arg) {
        (Op::Call | Op::Branch(_), Arg::Extended(target)) => Some(target.number),
        (Op::Kept { address, length: 0 }, _) => Some(address),
        _ => None,
    };
    let body = |address: u16| view.task.outside.get(&address)?.lines.as_ref();
    let sites = (0..view.lines.len()).filter(|&at| view.run_count(at) > 0);
    let sites = sites.filter_map(|at| {
        Some((at, destination(&view.lines[at]).filter(|&own| body(own).is_some())?))
    });
    let (chosen, address) = random.choice(Vec::from_iter(sites))?;
    let (mut labels, takes_all) = (view.routine.fresh_labels(), random.bool());
    let (mut lines, mut apart) = (Vec::new(), Vec::new());
    for (index, line) in view.lines.iter().enumerate() {
        if index != chosen && !(takes_all && destination(line) == Some(address)) {
            lines.push(*line);
            continue;
        }
        let copy = labels.copy(body(address)?);
        match line.op {
            Op::Call => lines.extend(without_returns(&copy, &mut labels)),
            Op::Branch(1..) => {
                lines.push(line.with_arg(Arg::Label(copy[0].defined()?)));
                apart.extend(copy);
            }
            _ => lines.extend(copy.into_iter().chain([*line])),
        }
    }
    let routine = view.routine.with_lines(lines);
    let place = if apart.is_empty() { 0 } else { routine.unreached_place()? };
    Rewrite::new(
        routine.spliced(place..place, apart),
        Deed { words: "inlined {}", place: Place::Address(address) },
    )
}

/// A subroutine's lines for running with no call. An unused slot stands for the return address, so
/// that its arguments lie where they did.
fn without_returns(lines: &[Line], labels: &mut Labels) -> Vec<Line> {
    let uses_stack = lines.iter().any(|line| {
        line.arg.base() == Some(Register::S)
            || line.arg == Arg::Pair(Register::S, Register::U)
            || line.arg == Arg::Pair(Register::S, Register::X)
    });
    let slot = if uses_stack { 2 } else { 0 };
    let (end, mut inlined) = (labels.fresh(), vec![Line::advance(Register::S, -slot)]);
    let leave = [Line::advance(Register::S, slot), Line::jump(end)];
    for line in lines {
        match (line.op, line.arg, line.flow()) {
            (_, _, Flow::Return) => {
                let pulled = line.listed().filter(|&own| own != Register::Pc);
                inlined.extend(
                    [Line::pull(Register::S, pulled).replacing(line)].into_iter().chain(leave),
                );
            }
            (Op::Branch(condition::ALWAYS), Arg::Extended(target), _) => {
                inlined.extend([leave[0], Line::call(target).replacing(line), leave[1]]);
            }
            _ => inlined.push(*line),
        }
    }
    inlined.retain(|line| line.arg != Arg::List(0));
    inlined.push(Line::label(end));
    inlined
}
