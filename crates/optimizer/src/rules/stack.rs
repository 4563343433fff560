//! Doing without temporaries on the stack.

use cyclescope_m6809::Register::{self, A, B, D, Pc, S, U, X, Y};
use cyclescope_m6809::{Binary, Flow, Operation};

use super::edit::Edit;
use crate::code::line::{Arg, Line, width};
use crate::code::routine::{stack_levels, successors};
use crate::testing::view::View;

/// How far back a temporary's source is looked for.
const REACH: usize = 10;

/// Some bytes of the stack, by where they start, counted from S at the entry.
#[derive(Clone, Copy)]
struct Slot {
    position: i32,
    length: i32,
}

/// Where a slot's value can be had from instead. An operand on the stack has its position.
#[derive(Clone, Copy)]
enum Source {
    Operand(Arg),
    Register(Register),
}

/// A slot is dropped, and its readers take the value from where it came from.
pub(crate) fn temporaries(view: &View, edits: &mut Vec<Edit>) {
    let levels = stack_levels(view.lines);
    for (index, line) in view.lines.iter().enumerate() {
        let Some((level, movement)) = levels[index].zip(line.movement(S)).filter(|own| own.1 < 0)
        else {
            continue;
        };
        let bottom = level + movement;
        let mut slots = Vec::new();
        if line.operation() == Some(Operation::Push(S)) {
            slots.extend(
                placed(line, bottom)
                    .map(|(register, position)| Slot { position, length: width(register) }),
            );
        } else {
            slots.extend((bottom..level).take(16).map(|position| Slot { position, length: 1 }));
        }
        slots.extend((bottom..level - 1).take(16).map(|position| Slot { position, length: 2 }));
        slots.push(Slot { position: bottom, length: -movement });
        for slot in slots {
            let sources = sources(view, &levels, index, slot).into_iter().map(Some);
            edits.extend(
                sources.chain([None]).filter_map(|own| without(view, &levels, index, slot, own)),
            );
        }
    }
}

/// The registers of a push or a pull, with their positions if the lowest has this one.
fn placed(line: &Line, bottom: i32) -> impl Iterator<Item = (Register, i32)> + use<> {
    line.listed().scan(bottom, |next, register| {
        *next += width(register);
        Some((register, *next - width(register)))
    })
}

/// Where an instruction's operand lies on the stack.
fn position(line: &Line, level: i32) -> Option<i32> {
    match line.arg {
        Arg::Offset(S, offset) if line.advanced().is_none() => {
            Some(level + i32::from(offset.signed()))
        }
        Arg::Step(S, step) => Some(level + i32::from(step.min(0))),
        _ => None,
    }
}

/// The register that a line puts in a slot.
fn stored_in(line: &Line, level: i32, slot: Slot) -> Option<Register> {
    if line.operation() != Some(Operation::Push(S)) {
        return line.stored().filter(|&own| {
            position(line, level) == Some(slot.position) && width(own) == slot.length
        });
    }
    let (register, _) =
        placed(line, level + line.movement(S)?).find(|own| own.1 == slot.position)?;
    Some(if register == A && slot.length == 2 { D } else { register })
}

/// What was last loaded into the register that first fills a slot, and that register itself.
fn sources(view: &View, levels: &[Option<i32>], start: usize, slot: Slot) -> Vec<Source> {
    let filling = (start..view.lines.len())
        .find_map(|at| Some((at, stored_in(&view.lines[at], levels[at]?, slot)?)));
    let Some((index, register)) = filling else { return Vec::new() };
    let mut sources = vec![Source::Register(register)];
    for at in (index.saturating_sub(REACH)..index).rev() {
        let line = &view.lines[at];
        let line = &match (line.loaded().or(line.stored()), register) {
            (Some(D), A) => Line::load(A, line.arg),
            (Some(D), B) => line.arg.moved(1).map_or(*line, |arg| Line::load(B, arg)),
            _ => *line,
        };
        if line.loaded().or(line.stored()) == Some(register) && !view.lines[at].is_indirect {
            sources.extend(match (levels[at].and_then(|level| position(line, level)), line.arg) {
                (Some(position), _) => Some(Source::Operand(Arg::offset(S, position))),
                (_, Arg::Step(base, step)) => {
                    Some(Source::Operand(Arg::offset(base, (-step.max(0)).into())))
                }
                (_, arg) => Some(Source::Operand(arg)),
            });
        }
        if view.lines[at].writes(register) {
            break;
        }
    }
    let free =
        [A, B, X, U, Y].into_iter().filter(|&own| width(own) == slot.length && own != register);
    sources.extend(
        free.filter(|&own| !view.live.after[index].overlaps(own)).take(1).map(Source::Register),
    );
    sources
}

/// The edit that removes a slot from the line that makes it until those that release it.
fn without(
    view: &View,
    levels: &[Option<i32>],
    start: usize,
    slot: Slot,
    source: Option<Source>,
) -> Option<Edit> {
    let (mut pending, mut is_seen, mut edit) =
        (vec![start], vec![false; view.lines.len()], Edit::default());
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut is_seen[index], true) {
            continue;
        }
        let (line, level) = (&view.lines[index], levels[index]?);
        if level + line.movement(S)? <= slot.position {
            pending.extend(successors(view.lines, &view.labels, index));
        }
        let lines = line_without(line, level, slot, source)?;
        if lines != [*line] {
            edit.0.push((index, lines));
        }
    }
    Some(edit)
}

fn line_without(line: &Line, level: i32, slot: Slot, source: Option<Source>) -> Option<Vec<Line>> {
    let (after, end) = (level + line.movement(S)?, slot.position + slot.length);
    let is_crossing = level.min(after) <= slot.position && end <= level.max(after);
    // What lies above the slot comes nearer to S while the slot would have been there.
    let on_stack = |position: i32| {
        let is_nearer = level <= slot.position && position >= end;
        Arg::offset(S, position - level - if is_nearer { slot.length } else { 0 })
    };
    let operand = match source {
        Some(Source::Operand(Arg::Offset(S, position))) => Some(on_stack(position.signed().into())),
        Some(Source::Operand(arg)) => Some(arg),
        _ => None,
    };
    let copy = |from: Register, to: Register| (from != to).then(|| Line::transfer(from, to));
    let fetch = |register: Register| match source {
        Some(Source::Register(own)) => copy(own, register),
        _ => operand.map(|arg| Line::load(register, arg)),
    };
    let keep = |register: Register| {
        if let Some(Source::Register(own)) = source { copy(register, own) } else { None }
    };
    match (line.operation(), position(line, level)) {
        (Some(operation @ (Operation::Push(S) | Operation::Pull(S))), _) if is_crossing => {
            let is_inside = |own: &(Register, i32)| (slot.position..end).contains(&own.1);
            let inside =
                Vec::from_iter(placed(line, level.min(after)).filter(is_inside).map(|own| own.0));
            let rest = Vec::from_iter(line.listed().filter(|own| !inside.contains(own)));
            (inside.iter().map(|&own| width(own)).sum::<i32>() == slot.length).then_some(())?;
            let register = if inside == [A, B] { D } else { inside[0] };
            let moved =
                if operation == Operation::Push(S) { keep(register) } else { fetch(register) };
            let rest = match rest[..] {
                [] => None,
                [Pc] => Some(Line::inherent(Operation::Rts)),
                _ => Some(line.with_arg(Arg::list(rest))),
            };
            Some(moved.into_iter().chain(rest).collect())
        }
        (Some(Operation::Lea(S)), _) if is_crossing => {
            let by = after - level + if after > level { -slot.length } else { slot.length };
            Some(vec![Line::advance(S, by)])
        }
        (_, Some(position)) if (slot.position..end).contains(&position) => {
            match (line.stored(), line.loaded()) {
                (Some(register), _) => Some(keep(register).into_iter().collect()),
                (_, Some(register)) if width(register) == slot.length => {
                    Some(fetch(register).into_iter().collect())
                }
                _ if line.writes_operand() => match (line.operation()?, source) {
                    (Operation::OnMemory(function), Some(Source::Register(own))) => {
                        Some(vec![Line::unary(function, own)])
                    }
                    _ => source.is_none().then(Vec::new),
                },
                _ if position == slot.position && i32::from(line.is_wide()) + 1 == slot.length => {
                    Some(vec![line.with_arg(operand?)])
                }
                _ => Some(vec![line.with_arg(operand?.moved(position - slot.position)?)]),
            }
        }
        (_, Some(position)) if matches!(line.arg, Arg::Offset(..)) => {
            Some(vec![Line { arg: on_stack(position), ..*line }])
        }
        _ => (!is_crossing).then(|| vec![*line]),
    }
}

/// Cheaper ways to make and release the slots that are left.
pub(crate) fn frames(view: &View, edits: &mut Vec<Edit>) {
    let levels = stack_levels(view.lines);
    for (index, line) in view.lines.iter().enumerate() {
        let Some(by) =
            line.advanced().filter(|own| own.0 == S).map(|own| i32::from(own.1.signed()))
        else {
            continue;
        };
        let neighbours = if by < 0 {
            Vec::from_iter(index + 1..view.lines.len())
        } else {
            Vec::from_iter((0..index).rev())
        };
        let mut edit = Edit::default();
        // The move passes the lines that use only what lies above it, up to the first that does not.
        for at in neighbours.into_iter().take(4 * REACH) {
            let (other, Some(level)) = (&view.lines[at], levels[at]) else { break };
            let Some(offset) = position(other, level).map(|own| own - level) else {
                if other.movement(S) == Some(0) && !matches!(other.flow(), Flow::Call(_)) {
                    continue;
                }
                break;
            };
            let length = 1 + i32::from(other.is_wide());
            if offset >= by.abs() {
                edit = edit.and(at, [Line { arg: Arg::offset(S, offset - by.abs()), ..*other }]);
                continue;
            }
            let rest = Line::advance(S, by - by.signum() * length);
            let new = match (other.stored(), other.loaded()) {
                (Some(own), _) if by < 0 && offset + length == -by => {
                    vec![Line::push(S, [own]), rest]
                }
                (Some(own), _) if by < 0 && offset == 0 => vec![rest, Line::push(S, [own])],
                (_, Some(own)) if by > 0 && offset == 0 => vec![Line::pull(S, [own]), rest],
                _ if by > 0 && offset == 0 => {
                    vec![other.with_arg(Arg::Step(S, length as i8)), rest]
                }
                _ => break,
            };
            edits.push(edit.and(at, new).and(index, []));
            break;
        }
    }
}

/// A value that is put aside, only to be added to what is loaded next, can stay where it is.
pub(crate) fn reloads(view: &View, edits: &mut Vec<Edit>) {
    for (index, pair) in view.lines.windows(2).enumerate() {
        let Some(register) = pair[0].loaded().filter(|&own| commutes(&pair[1], own)) else {
            continue;
        };
        let step = if let Arg::Step(S, step) = pair[1].arg {
            Some(Line::advance(S, i32::from(step)))
        } else {
            None
        };
        if view.run_count(index) > 0
            && view
                .runs(index + 1)
                .zip(view.runs(index))
                .all(|(own, load)| own.operand == load.before.get(register))
        {
            edits.push(Edit::of_range(
                index..index + 2,
                [pair[1].with_operand_of(&pair[0])].into_iter().chain(step),
            ));
        }
    }
}

/// Whether a line works on a register and its operand, which could change places.
pub(crate) fn commutes(line: &Line, register: Register) -> bool {
    match line.operation() {
        Some(Operation::Binary(
            Binary::Add | Binary::Adc | Binary::And | Binary::Or | Binary::Eor | Binary::Bit,
            own,
        )) => own == register,
        Some(Operation::AddD) => register == D,
        _ => false,
    }
}
