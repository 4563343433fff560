//! The 6809's cheaper ways to say the same thing, one or a few instructions at a time.

use cyclescope_m6809::Operation::{self, *};
use cyclescope_m6809::Register::{self, A, B, D, Pc, S, U, X, Y};
use cyclescope_m6809::{Binary, Flag, Unary};

use super::edit::Edit;
use crate::code::line::{Arg, Line, condition, width};
use crate::testing::view::View;

pub(crate) fn removals(view: &View, edits: &mut Vec<Edit>) {
    remove_each(view, false, edits);
}

/// These are apart from the others, since a pointer may turn out to read what they write.
pub(crate) fn store_removals(view: &View, edits: &mut Vec<Edit>) {
    remove_each(view, true, edits);
}

/// Each instruction is tried without. One that steps a pointer leaves that step.
fn remove_each(view: &View, of_stores: bool, edits: &mut Vec<Edit>) {
    for (index, line) in
        view.lines.iter().enumerate().filter(|own| own.1.writes_operand() == of_stores)
    {
        let leads_on =
            line.falls_through() && line.condition().is_none() && line.defined().is_none();
        if !leads_on
            || view.run_count(index) == 0
            || line.movement(S) != Some(0) && !matches!(line.arg, Arg::Step(..))
        {
            continue;
        }
        let step = if let Arg::Step(base, step) = line.arg {
            Some(Line::advance(base, i32::from(step)))
        } else {
            None
        };
        edits.push(Edit::of(index, step));
    }
}

pub(crate) fn singles(view: &View, edits: &mut Vec<Edit>) {
    for (index, line) in view.lines.iter().enumerate() {
        let Some(operation) = line.operation() else { continue };
        let mut offer = |lines: &[Line]| edits.push(Edit::of(index, lines.iter().copied()));
        let is_unread = |own: Register| !view.live.after[index].overlaps(own);
        let free = [A, B].into_iter().filter(|&own| is_unread(own));
        let number = line.immediate().map(|value| value.number);
        match (operation, line.arg) {
            (OnMemory(Unary::Tst), _) => {
                free.for_each(|own| offer(&[line.with_operation(Binary(Binary::Ld, own))]))
            }
            (OnMemory(Unary::Clr), _) => {
                let zeros = [A, B]
                    .into_iter()
                    .filter(|&own| view.always(index, |run| run.before.get(own)) == Some(0));
                zeros.for_each(|own| offer(&[line.with_operation(Store8(own))]));
            }
            (Compare16(D), _) if is_unread(D) => offer(&[line.with_operation(SubD)]),
            (Compare16(D), _) if number == Some(0) => {
                offer(&[Line::unary(Unary::Tst, A)]);
                offer(&[Line::unary(Unary::Tst, B)]);
                offer(&[line.with_operation(SubD)]);
            }
            (SubD, _) if number == Some(0) => {
                [A, B].into_iter().for_each(|own| offer(&[Line::unary(Unary::Tst, own)]))
            }
            (Binary(Binary::Cmp, own), _) if number == Some(0) => {
                offer(&[Line::unary(Unary::Tst, own)])
            }
            (Binary(function, own), Arg::Immediate(value)) => {
                let unary = match (function, value.number, value.terms().count()) {
                    (Binary::Add, 1, 0) | (Binary::Sub, 0xFF, 0) => Unary::Inc,
                    (Binary::Sub, 1, 0) | (Binary::Add, 0xFF, 0) => Unary::Dec,
                    (Binary::Eor, 0xFF, 0) => Unary::Com,
                    _ => continue,
                };
                offer(&[Line::unary(unary, own)]);
            }
            (Load16(D), Arg::Offset(..) | Arg::Direct(_) | Arg::Extended(_))
                if !line.is_indirect =>
            {
                if is_unread(B) {
                    offer(&[Line::load(A, line.arg)]);
                } else if let Some(low) = line.arg.moved(1).filter(|_| is_unread(A)) {
                    offer(&[Line::load(B, low)]);
                }
            }
            (AddD | SubD, Arg::Immediate(value)) => {
                let function = if operation == AddD { Binary::Add } else { Binary::Sub };
                offer(&[Line::binary(function, B, Arg::Immediate(value.low_byte()))]);
                offer(&[Line::binary(function, A, Arg::number(value.number >> 8))]);
            }
            (AndCc, _) => free.for_each(|own| offer(&[Line::unary(Unary::Clr, own)])),
            (OrCc, _) => free.for_each(|own| offer(&[Line::unary(Unary::Com, own)])),
            (Lea(X), Arg::Sum(X, B | D)) => offer(&[Line::inherent(Abx)]),
            (Lea(own), Arg::Sum(base, D)) => offer(&[Line::lea(own, Arg::Sum(base, B))]),
            (Tfr, Arg::Pair(from, to)) => {
                if [from, to].iter().all(|own| matches!(own, X | Y | U | S)) {
                    offer(&[Line::lea(to, Arg::offset(from, 0))]);
                }
                let earlier = view.lines[..index]
                    .iter()
                    .rev()
                    .take(4)
                    .find(|own| own.loaded().or(own.stored()) == Some(from));
                earlier.inspect(|own| offer(&[Line::load(to, Arg::None).with_operand_of(own)]));
            }
            (Exg, Arg::Pair(first, second)) => {
                offer(&[Line::transfer(first, second)]);
                offer(&[Line::transfer(second, first)]);
            }
            (Lea(S), Arg::Offset(S, by)) if view.lines[index + 1].operation() == Some(Rts) => {
                for own in
                    [A, B, X, Y, U].into_iter().filter(|&own| width(own) == by.signed().into())
                {
                    edits.push(Edit::of_range(index..index + 2, [Line::pull(S, [own, Pc])]));
                }
            }
            _ => {}
        }
    }
}

pub(crate) fn sequences(view: &View, edits: &mut Vec<Edit>) {
    for index in 0..view.lines.len() {
        let lines = &view.lines[index..];
        let operations: [Option<Operation>; 3] =
            std::array::from_fn(|at| lines.get(at)?.operation());
        let mut offer = |count: usize, new: &[Line]| {
            edits.push(Edit::of_range(index..index + count, new.iter().copied()))
        };
        let zero = Arg::number(0);
        match operations {
            [
                Some(Binary(Binary::Ld, own)),
                Some(OnAccumulator(function, changed)),
                Some(Store8(stored)),
            ] if own == changed && own == stored => {
                offer(3, &[lines[2].with_operation(OnMemory(function))]);
            }
            [Some(OnMemory(function)), Some(Binary(Binary::Ld, own)), _]
                if lines[0].arg == lines[1].arg =>
            {
                offer(2, &[lines[1], Line::unary(function, own), Line::store(own, lines[0].arg)]);
            }
            [
                Some(OnAccumulator(Unary::Com, _)),
                Some(OnAccumulator(Unary::Com, _)),
                Some(AddD),
            ] => {
                offer(
                    3,
                    &[
                        Line::unary(Unary::Neg, A),
                        Line::unary(Unary::Neg, B),
                        Line::binary(Binary::Sbc, A, zero),
                    ],
                );
            }
            [Some(Binary(Binary::Ld, B)), Some(OnAccumulator(Unary::Clr, A)), Some(AddD)]
            | [Some(OnAccumulator(Unary::Clr, A)), Some(Binary(Binary::Ld, B)), Some(AddD)] => {
                let byte = lines.iter().find(|own| own.loaded().is_some()).unwrap_or(&lines[0]);
                let add = byte.with_operation(Binary(Binary::Add, B));
                offer(
                    3,
                    &[lines[2].with_operation(Load16(D)), add, Line::binary(Binary::Adc, A, zero)],
                );
            }
            [Some(Load16(D)), Some(AddD), Some(Store16(D))] if lines[1].immediate().is_some() => {
                let low = lines[2].arg.moved(1).map(|arg| lines[2].with_arg(arg));
                let functions = [Unary::Inc, Unary::Dec].map(OnMemory);
                low.iter().for_each(|low| {
                    functions.iter().for_each(|&own| offer(3, &[low.with_operation(own)]))
                });
            }
            [Some(OnMemory(Unary::Clr)), Some(OnMemory(Unary::Clr)), _] => {
                let count = lines.iter().take_while(|own| own.op == lines[0].op).count();
                let stores =
                    |own| lines[..count].iter().map(move |line| line.with_operation(Store8(own)));
                for own in [A, B] {
                    offer(
                        count,
                        &Vec::from_iter(
                            [Line::unary(Unary::Clr, own)].into_iter().chain(stores(own)),
                        ),
                    );
                }
                if let Some(high) =
                    lines[..2].get(usize::from(view.distance(index, index + 1) == Some(-1)))
                {
                    offer(2, &[Line::load(D, zero), high.with_operation(Store16(D))]);
                }
            }
            [Some(Pull(S)), Some(Rts), _] => {
                offer(2, &[Line::pull(S, lines[0].listed().chain([Pc]))])
            }
            [Some(first @ (Push(_) | Pull(_))), Some(second), _] if first == second => {
                offer(
                    2,
                    &[lines[0].with_arg(Arg::list(lines[0].listed().chain(lines[1].listed())))],
                );
            }
            [Some(Lea(own)), Some(_), _]
                if lines[1].arg == Arg::offset(own, 0) && !lines[0].is_indirect =>
            {
                offer(2, &[Line { arg: lines[0].arg, ..lines[1] }]);
            }
            [Some(Abx), Some(_), _] if lines[1].arg == Arg::offset(X, 0) => {
                let users = view
                    .straight_from(index + 1, 4)
                    .filter(|&at| view.lines[at].arg == lines[1].arg);
                let indexed =
                    users.map(|at| (at, vec![Line { arg: Arg::Sum(X, B), ..view.lines[at] }]));
                edits.push(Edit(indexed.collect()).and(index, []));
            }
            [Some(Load16(own)), Some(_), _]
                if lines[1].arg == Arg::offset(own, 0) && !lines[0].is_indirect =>
            {
                offer(2, &[Line { arg: lines[0].arg, is_indirect: true, ..lines[1] }]);
            }
            [Some(AddD), Some(Tfr), _] => {
                if let Arg::Pair(D, pointer) = lines[1].arg {
                    let load = Line::load(pointer, Arg::None).with_operand_of(&lines[0]);
                    offer(2, &[load, Line::lea(pointer, Arg::Sum(pointer, D))]);
                    offer(2, &[load, Line::inherent(Abx)]);
                }
            }
            _ => {}
        }
    }
}

/// A branch around a count becomes an add with carry.
pub(crate) fn counts(view: &View, edits: &mut Vec<Edit>) {
    for (index, lines) in view.lines.windows(3).enumerate() {
        let Some(OnAccumulator(function @ (Unary::Inc | Unary::Dec), own)) = lines[1].operation()
        else {
            continue;
        };
        if lines[0].target().is_none()
            || lines[0].target() != lines[2].defined()
            || view.live.after[index + 1].overlaps(Flag::C)
        {
            continue;
        }
        let (with_carry, number) = match (lines[0].condition(), function) {
            (Some(condition::CARRY_CLEAR), Unary::Inc) => (Binary::Adc, 0),
            (Some(condition::CARRY_CLEAR), _) => (Binary::Sbc, 0),
            (Some(condition::CARRY_SET), Unary::Inc) => (Binary::Sbc, 0xFF),
            (Some(condition::CARRY_SET), _) => (Binary::Adc, 0xFF),
            _ => continue,
        };
        edits.push(Edit::of_range(
            index..index + 2,
            [Line::binary(with_carry, own, Arg::number(number))],
        ));
    }
}
