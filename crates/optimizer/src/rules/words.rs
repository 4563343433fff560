//! Working on two neighbouring bytes at once, in A and B.

use std::ops::Range;

use cyclescope_m6809::Register::{self, A, B, D};
use cyclescope_m6809::{Binary, Operation, Unary};

use super::edit::Edit;
use crate::code::line::{Arg, Line};
use crate::code::value::Value;
use crate::testing::view::View;

/// How far apart two instructions may lie to become one.
const REACH: usize = 12;

/// The same operation on A and on B becomes one on D.
pub(crate) fn pairs(view: &View, edits: &mut Vec<Edit>) {
    join_pairs(view, false, edits);
}

/// Bits that are never both set can be added, and there is no `ORD`.
pub(crate) fn disjoint_bits(view: &View, edits: &mut Vec<Edit>) {
    join_pairs(view, true, edits);
}

fn join_pairs(view: &View, of_bits: bool, edits: &mut Vec<Edit>) {
    let is_bitwise = |at: usize| {
        matches!(view.lines[at].operation(), Some(Operation::Binary(Binary::Or | Binary::Eor, _)))
    };
    for first in 0..view.lines.len() {
        if half(&view.lines[first]).is_none() {
            continue;
        }
        for second in view
            .straight_from(first + 1, REACH)
            .filter(|&at| (is_bitwise(first) || is_bitwise(at)) == of_bits)
        {
            let Some(line) =
                joined([first, second].map(|at| view.lines[at]), view.distance(first, second))
            else {
                continue;
            };
            edits.push(Edit::of(first, [line]).and(second, []));
            if second > first + 1 {
                edits.push(Edit::of(first, []).and(second, [line]));
            }
        }
    }
}

/// The accumulator that a line works on, the operation on D that it may be half of, and its operand.
fn half(line: &Line) -> Option<(Register, Operation, Arg)> {
    let (register, operation) = match line.operation().filter(|_| !line.is_indirect)? {
        Operation::OnAccumulator(Unary::Clr, own) => {
            return Some((own, Operation::Load16(D), Arg::number(0)));
        }
        Operation::Binary(Binary::Ld, own) => (own, Operation::Load16(D)),
        Operation::Binary(Binary::Add | Binary::Adc | Binary::Or | Binary::Eor, own) => {
            (own, Operation::AddD)
        }
        Operation::Binary(Binary::Sub | Binary::Sbc, own) => (own, Operation::SubD),
        Operation::Store8(own) => (own, Operation::Store16(D)),
        _ => return None,
    };
    Some((register, operation, line.arg))
}

/// `distance` is how far the second's operand lies past the first's.
fn joined(lines: [Line; 2], distance: Option<i16>) -> Option<Line> {
    let [first, second] = [half(&lines[0])?, half(&lines[1])?];
    if first.0 == second.0 || first.1 != second.1 {
        return None;
    }
    let ([high, low], wanted) =
        if first.0 == A { ([first.2, second.2], 1) } else { ([second.2, first.2], -1) };
    let arg = match (high, low) {
        (Arg::Immediate(high), Arg::Immediate(low)) => Arg::Immediate(word(high, low)),
        _ if distance != Some(wanted) => return None,
        (Arg::Step(base, step), Arg::Step(_, other)) => Arg::Step(base, step + other),
        _ => high,
    };
    Some(Line::new(first.1, arg).replacing(&lines[0]))
}

pub(crate) fn word(high: Value, low: Value) -> Value {
    high * 256 + low
}

/// Two statements that each load, change and store a byte are run side by side.
pub(crate) fn statements(view: &View, edits: &mut Vec<Edit>) {
    let all = Vec::from_iter((0..view.lines.len()).filter_map(|start| statement(view, start)));
    for (position, first) in all.iter().enumerate() {
        let reach = view.straight_from(first.end, 2 * REACH);
        for second in all[position + 1..].iter().take_while(|own| own.start < reach.end) {
            let last_store =
                |own: &Range<usize>| own.clone().rfind(|&at| view.lines[at].stored().is_some());
            let stores = last_store(first).zip(last_store(second));
            let distances = [
                stores.and_then(|(own, others)| view.distance(own, others)),
                view.distance(first.start, second.start),
            ];
            let Some(distance) = distances.into_iter().flatten().find(|own| own.abs() == 1) else {
                continue;
            };
            let lines = side_by_side(view, [first.clone(), second.clone()], distance);
            edits.push(
                second.clone().fold(Edit::of_range(first.clone(), lines.clone()), |edit, at| {
                    edit.and(at, [])
                }),
            );
            if second.start > first.end {
                edits.push(
                    first
                        .clone()
                        .fold(Edit::of_range(second.clone(), lines), |edit, at| edit.and(at, [])),
                );
            }
        }
    }
}

/// The lines from a load of an accumulator to the last that uses it, if they use no other.
fn statement(view: &View, start: usize) -> Option<Range<usize>> {
    let (register, Operation::Load16(_), _) = half(&view.lines[start])? else { return None };
    let other = if register == A { B } else { A };
    let uses_it = |&at: &usize| view.lines[at].reads(register) && !view.lines[at].reads(other);
    Some(start..start + 1 + view.straight_from(start + 1, REACH).take_while(uses_it).count())
}

/// The statement for the lower address gets A. They take turns, and meet at each store.
fn side_by_side(view: &View, statements: [Range<usize>; 2], distance: i16) -> Vec<Line> {
    let registers = if distance == 1 { [A, B] } else { [B, A] };
    let [first, second] = [0, 1].map(|side| {
        let is_swapped = !view.lines[statements[side].start].writes(registers[side]);
        let line =
            |at: usize| if is_swapped { view.lines[at].swapping(A, B) } else { view.lines[at] };
        Vec::from_iter(statements[side].clone().map(|at| (at, line(at))))
    });
    let (mut first, mut second, mut lines) = (&first[..], &second[..], Vec::new());
    while let (Some(&(own_index, own)), Some(&(others_index, others))) =
        (first.first(), second.first())
    {
        let word = joined([own, others], view.distance(own_index, others_index));
        // Whether a carry may pass from one byte to the other is left to the rule for pairs.
        if let Some(word) = word.filter(|word| word.loaded().or(word.stored()).is_some()) {
            lines.push(word);
            first = &first[1..];
            second = &second[1..];
        } else if own.stored().is_some() && others.stored().is_none() {
            lines.push(others);
            second = &second[1..];
        } else {
            lines.push(own);
            first = &first[1..];
        }
    }
    lines.extend(first.iter().chain(second).map(|own| own.1));
    lines
}

/// Two stores of one byte to neighbouring addresses, or two changes in memory, go through D.
pub(crate) fn in_memory(view: &View, edits: &mut Vec<Edit>) {
    for (index, pair) in view.lines.windows(2).enumerate() {
        let Some(distance) = view.distance(index, index + 1).filter(|own| own.abs() == 1) else {
            continue;
        };
        let high = pair[usize::from(distance < 0)];
        let store = high.with_operation(Operation::Store16(D));
        match [pair[0].operation(), pair[1].operation()] {
            [Some(Operation::Store8(own)), Some(Operation::Store8(other))] if own == other => {
                let other = if own == A { B } else { A };
                let is_copied = view.runs(index).all(|run| run.before.a == run.before.b);
                let constant = view.always(index, |run| run.before.get(own));
                let copy = constant.map_or(Line::transfer(own, other), |byte| {
                    Line::load(other, Arg::number(byte))
                });
                edits.push(Edit::of_range(
                    index..index + 2,
                    (!is_copied).then_some(copy).into_iter().chain([store]),
                ));
            }
            [Some(Operation::OnMemory(first)), Some(Operation::OnMemory(second))] => {
                let registers = if distance > 0 { [A, B] } else { [B, A] };
                let changes = [Line::unary(first, registers[0]), Line::unary(second, registers[1])];
                let lines = [Line::load(D, high.arg), changes[0], changes[1], store];
                edits.push(Edit::of_range(index..index + 2, lines));
            }
            _ => {}
        }
    }
}
