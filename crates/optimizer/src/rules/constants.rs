//! Using what is the same on every run: constant tables, counters of unrolled loops, and branches
//! that go one way.

use cyclescope_m6809::{Binary, Operation, Register, Unary};

use super::edit::Edit;
use crate::code::line::{Arg, Line, condition};
use crate::code::value::Value;
use crate::testing::view::View;

/// An operand in memory that always holds the same becomes an immediate one.
pub(crate) fn operands(view: &View, edits: &mut Vec<Edit>) {
    for (index, line) in view.lines.iter().enumerate() {
        let is_read = line.is_access() && !line.writes_operand();
        let Some(operand) = view.always(index, |run| run.operand).filter(|_| is_read) else {
            continue;
        };
        let is_pointer = line.loaded().is_some_and(|own| own.is_wide() && own != Register::D);
        let is_table = view.runs(index).all(|run| view.task.constants.contains(run.address));
        let value = if is_pointer { view.task.seen_address(operand) } else { Some(operand.into()) };
        let Some(value) = value.filter(|_| {
            is_table || line.arg.base() == Some(Register::S) || view.run_count(index) > 3
        }) else {
            continue;
        };
        let step = if let Arg::Step(base, step) = line.arg {
            Some(Line::advance(base, i32::from(step)))
        } else {
            None
        };
        edits.push(Edit::of(index, step.into_iter().chain([line.with_arg(Arg::Immediate(value))])));
    }
}

/// An instruction whose result is always the same becomes a load.
pub(crate) fn results(view: &View, edits: &mut Vec<Edit>) {
    use Register::*;
    for (index, line) in view.lines.iter().enumerate() {
        let is_load = line.loaded().is_some() && line.immediate().is_some();
        let is_clear = matches!(line.operation(), Some(Operation::OnAccumulator(Unary::Clr, _)));
        if !line.is_plain() || line.writes_operand() || is_load || is_clear {
            continue;
        }
        let written = Vec::from_iter(line.registers().1.each_register());
        let register = match written[..] {
            [A, B] => D,
            [only @ (A | B | X | Y | U)] => only,
            _ => continue,
        };
        let Some(number) = view.always(index, |run| run.after.get(register)) else { continue };
        let value = if matches!(register, X | Y | U) {
            view.task.seen_address(number)
        } else {
            Some(number.into())
        };
        edits.extend(
            value.map(|value| Edit::of(index, [Line::load(register, Arg::Immediate(value))])),
        );
    }
}

/// An index that is always the same becomes an offset, and such a pointer an address.
pub(crate) fn addresses(view: &View, edits: &mut Vec<Edit>) {
    for (index, line) in view.lines.iter().enumerate().filter(|own| !own.1.is_indirect) {
        if let Arg::Sum(base, _) = line.arg
            && let Some(offset) =
                view.always(index, |run| run.address.wrapping_sub(run.before.get(base)))
        {
            edits.push(Edit::of(index, [line.with_arg(Arg::Offset(base, offset.into()))]));
        } else if let Some(line) = absolute(view, index) {
            edits.push(Edit::of(index, [line]));
        }
    }
    // A pointer is worth dropping only once nothing uses it.
    for pointer in [Register::X, Register::Y, Register::U] {
        let users = (0..view.lines.len()).filter(|&at| view.lines[at].arg.base() == Some(pointer));
        let edit = users.filter_map(|index| Some((index, vec![absolute(view, index)?])));
        edits.extend(Some(Edit(edit.collect())).filter(|edit| edit.0.len() > 1));
    }
}

fn absolute(view: &View, index: usize) -> Option<Line> {
    let line = &view.lines[index];
    let address = match line.arg {
        _ if line.is_indirect || !line.is_access() => return None,
        Arg::Extended(address) => address,
        Arg::Offset(base, _) if base != Register::S => {
            view.task.seen_address(view.always(index, |run| run.address)?)?
        }
        _ => return None,
    };
    Some(line.with_arg(view.task.at(address))).filter(|new| new != line)
}

/// A branch that always goes one way needs no test.
pub(crate) fn branches(view: &View, edits: &mut Vec<Edit>) {
    for (index, line) in view.lines.iter().enumerate().filter(|own| own.1.condition().is_some()) {
        match view.always(index, |run| run.next == Some(view.instruction_from(index + 1))) {
            Some(true) => edits.push(Edit::of(index, [])),
            Some(false) => edits.push(Edit::of(index, [Line::branch(condition::ALWAYS, line.arg)])),
            None => {}
        }
    }
}

/// A load of a constant can start from what the accumulator holds already.
pub(crate) fn loads(view: &View, edits: &mut Vec<Edit>) {
    use Register::*;
    for (index, line) in view.lines.iter().enumerate() {
        let Some((register, value)) = line.loaded().zip(line.immediate()) else { continue };
        if value.has_address() {
            continue;
        }
        let [high, low] = value.number.to_be_bytes().map(u16::from);
        let mut offer = |lines: &[Line]| edits.push(Edit::of(index, lines.iter().copied()));
        let is_held =
            |own: Register, byte| view.always(index, |run| run.before.get(own)) == Some(byte);
        let is_unread = |own: Register| !view.live.after[index].overlaps(own);
        match register {
            D if is_held(A, high) || is_unread(A) => offer(&[Line::load(B, Arg::number(low))]),
            D if is_held(B, low) || is_unread(B) => offer(&[Line::load(A, Arg::number(high))]),
            A | B if value.number == 0 => offer(&[Line::unary(Unary::Clr, register)]),
            A | B => {
                let ways =
                    [(Unary::Inc, low.wrapping_sub(1)), (Unary::Dec, low + 1), (Unary::Com, !low)];
                let way = ways.into_iter().find(|&(_, before)| is_held(register, before & 0xFF));
                if let Some((function, _)) =
                    way.filter(|_| view.task.goal == crate::code::task::Goal::Size)
                {
                    offer(&[Line::unary(function, register)]);
                }
            }
            _ => {}
        }
    }
}

/// Two operations with constants on one accumulator become one.
pub(crate) fn chains(view: &View, edits: &mut Vec<Edit>) {
    let added = |line: &Line| match line.operation()? {
        Operation::Binary(Binary::Add, own) => Some((own, line.immediate()?)),
        Operation::Binary(Binary::Sub, own) => Some((own, -line.immediate()?)),
        Operation::AddD => Some((Register::D, line.immediate()?)),
        Operation::SubD => Some((Register::D, -line.immediate()?)),
        Operation::OnAccumulator(Unary::Inc, own) => Some((own, Value::from(1))),
        Operation::OnAccumulator(Unary::Dec, own) => Some((own, Value::from(-1))),
        _ => line.advanced(),
    };
    for (index, pair) in view.lines.windows(2).enumerate() {
        let Some((register, second)) = added(&pair[1]) else { continue };
        let first = pair[0].immediate().filter(|_| pair[0].loaded() == Some(register));
        let line = match (first, added(&pair[0]).filter(|own| own.0 == register), register) {
            (Some(first), _, _) if register.is_wide() => {
                Line::load(register, Arg::Immediate(first + second))
            }
            (Some(first), _, _) => {
                Line::load(register, Arg::Immediate((first + second).low_byte()))
            }
            (_, Some((_, first)), Register::D) => {
                Line::new(Operation::AddD, Arg::Immediate(first + second))
            }
            (_, Some((_, first)), Register::A | Register::B) => {
                Line::binary(Binary::Add, register, Arg::Immediate((first + second).low_byte()))
            }
            (_, Some((_, first)), _) => Line::advance(register, first + second),
            _ => continue,
        };
        edits.push(Edit::of_range(index..index + 2, [line]));
    }
}
