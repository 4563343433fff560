//! `MUL` or a table, in place of shifts, adds and their loops. What a stretch computes is found by
//! running it on chosen inputs.

use cyclescope_m6809::Register::{self, A, B, D, S, U, X, Y};
use cyclescope_m6809::{Binary, Operation, RegisterSet, Unary};
use fastrand::Rng;

use super::edit::Rewrite;
use super::loops::Loop;
use crate::code::line::{Arg, Line};
use crate::code::routine::MAX_TABLE_BYTES;
use crate::code::value::Value;
use crate::stretch::Stretch;
use crate::testing::tester::Tester;
use crate::testing::trial::Trial;
use crate::testing::view::{View, constant};

const MAX_LINES: usize = 40;
const TRIALS: usize = 24;
const PROBE_CYCLES: u32 = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Register(Register),
    /// A load's operand, its address and whether it is a word.
    Memory(Arg, u16, bool),
}

struct Function<'a, 't> {
    stretch: &'a Stretch,
    tester: &'a mut Tester<'t>,
    output: Register,
    inputs: Vec<Input>,
}

impl Input {
    fn is_wide(self) -> bool {
        match self {
            Self::Register(register) => register.is_wide(),
            Self::Memory(_, _, is_wide) => is_wide,
        }
    }

    fn addresses(self) -> impl Iterator<Item = u16> {
        let start = if let Self::Memory(_, address, _) = self { Some(address) } else { None };
        start.into_iter().flat_map(move |own| (own..=0xFFFF).take(1 + usize::from(self.is_wide())))
    }

    fn get(self, trial: &Trial) -> u16 {
        let byte = |at: u16| {
            trial.inputs.iter().rfind(|own| own.0 == at).map_or(0, |own| u16::from(own.1))
        };
        match self {
            Self::Register(register) => trial.entry.get(register),
            Self::Memory(..) => self.addresses().fold(0, |value, at| value << 8 | byte(at)),
        }
    }

    fn set(self, trial: &mut Trial, value: u16) {
        match self {
            Self::Register(register) => trial.entry.set(register, value),
            Self::Memory(..) => {
                let bytes = &value.to_be_bytes()[usize::from(!self.is_wide())..];
                trial.inputs.extend(self.addresses().zip(bytes.iter().copied()));
            }
        }
    }

    /// The line that brings it into a register, unless it is there.
    fn load(self, register: Register) -> Option<Line> {
        match self {
            Self::Register(own) => (own != register).then(|| Line::transfer(own, register)),
            Self::Memory(arg, ..) => Some(Line::load(register, arg)),
        }
    }
}

pub(crate) fn rewrite(view: &View, tester: &mut Tester, random: &mut Rng) -> Option<Rewrite> {
    let is_arithmetic = |line: &Line| {
        use Unary::*;
        matches!(
            line.operation(),
            Some(
                Operation::OnAccumulator(Asl | Lsr | Asr | Rol | Ror | Inc, _)
                    | Operation::OnMemory(Asl | Lsr | Rol | Ror)
                    | Operation::AddD
                    | Operation::Abx
            )
        ) || line.advanced().is_some_and(|own| own.0 != S)
    };
    let middle = random.choice(Vec::from_iter(
        (1..view.lines.len()).filter(|&at| is_arithmetic(&view.lines[at])),
    ))?;
    let reach = random.choice([4, 8, MAX_LINES / 2])?;
    let range = middle.saturating_sub(random.usize(..=reach)).max(1)
        ..(middle + 2 + random.usize(..=reach)).min(view.lines.len() - 1);
    let range = match random.choice(Loop::all(view)).filter(|_| random.bool()) {
        Some(own) => own.head.saturating_sub(random.usize(..6)).max(1)..own.back + 1,
        None => range,
    };
    let lines = view.lines.get(range.clone()).filter(|own| own.len() > 1)?;
    let written = RegisterSet::from_iter(lines.iter().map(|line| line.registers().1))
        & view.live.before[range.end];
    let output = match Vec::from_iter(written.each_register().filter(|&own| own != S))[..] {
        [A, B] => D,
        [only] => only,
        _ => return None,
    };
    let first = view.instruction_from(range.start);
    let read = RegisterSet::from_iter(lines.iter().map(|line| line.registers().0))
        & view.live.before[range.start];
    let mut inputs = Vec::from_iter(
        [A, B, X, Y, U]
            .into_iter()
            .filter(|&own| {
                read.overlaps(own) && view.always(first, |run| run.before.get(own)).is_none()
            })
            .map(Input::Register),
    );
    for (index, line) in range
        .clone()
        .zip(lines)
        .filter(|own| own.1.is_access() && own.1.stored().is_none() && !own.1.reads(S))
    {
        let input = Input::Memory(line.arg, view.always(index, |run| run.address)?, line.is_wide());
        inputs.extend((!inputs.contains(&input)).then_some(input));
    }
    let stretch =
        Stretch::new(view, range.clone(), tester, TRIALS, random).filter(Stretch::only_computes)?;
    let mut function = Function { stretch: &stretch, tester, output, inputs };
    let mut routine = view.routine.clone();
    let (lines, words) = match random.u8(..4) {
        0 | 1 => (function.as_sum(view, random)?, "used MUL for a multiplication"),
        2 if random.u8(..4) == 0 => {
            (function.as_rotation()?, "rotated a byte with adds of the carry")
        }
        2 => (function.as_product_or_quotient()?, "used MUL for a multiplication or a division"),
        _ => {
            let index = routine
                .tables
                .iter()
                .position(Vec::is_empty)
                .filter(|_| !view.lines[view.lines.len() - 1].is_kept())?;
            let pointer =
                [X, U, Y].into_iter().find(|&own| !view.live.before[range.end].overlaps(own));
            let (mut lines, table) =
                function.as_table(view, view.task.tables[index], pointer.unwrap_or(X), random)?;
            if pointer.is_none() {
                lines.insert(0, Line::push(S, [X]));
                lines.push(Line::pull(S, [X]));
            }
            routine.tables[index] = table;
            (lines, "looked a result up in a table")
        }
    };
    Rewrite::new(stretch.replaced_by(&lines, &routine), words)
}

impl Function<'_, '_> {
    /// The output for the first trial's inputs, with some of them changed.
    fn at(&mut self, changes: &[(Input, u16)]) -> Option<u16> {
        let mut trial = self.stretch.trials[0].clone();
        changes.iter().for_each(|&(input, value)| input.set(&mut trial, value));
        self.tester.sandbox.record(&mut trial, PROBE_CYCLES, None)?;
        Some(trial.end.get(self.output))
    }

    /// Brings two bytes into A and B, in either order, and multiplies them.
    fn multiply(first: Input, second: Input) -> Vec<Line> {
        let is_swapped = first == Input::Register(B) || second == Input::Register(A);
        let registers = if is_swapped { [B, A] } else { [A, B] };
        let loads = [first.load(registers[0]), second.load(registers[1])];
        loads.into_iter().flatten().chain([Line::inherent(Operation::Mul)]).collect()
    }

    fn number(value: u16) -> Input {
        Input::Memory(Arg::number(value), 0, false)
    }

    /// One byte times a constant, plus other inputs and a constant.
    fn as_sum(&mut self, view: &View, random: &mut Rng) -> Option<Vec<Line>> {
        let zeros = Vec::from_iter(self.inputs.iter().map(|&own| (own, 0)));
        let mask = if self.output.is_wide() { 0xFFFF } else { 0xFF };
        let (rest, mut product, mut added) = (self.at(&zeros)?, None, Vec::new());
        for input in self.inputs.clone() {
            let [one, two] = [1, 2].map(|value| self.at(&[&zeros[..], &[(input, value)]].concat()));
            match two?.wrapping_sub(one?) & mask {
                0 => {}
                1 => added.push(input),
                factor @ ..=0xFF if product.is_none() => product = Some((input, factor)),
                _ => return None,
            }
        }
        let (mut multiplied, factor) = product?;
        if let Input::Memory(arg, address, true) = multiplied {
            multiplied = Input::Memory(arg.moved(1)?, address + 1, false);
        }
        let rest = if self.output.is_wide() { view.task.seen_address(rest)? } else { rest.into() };
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let pointer =
            Some(self.output).filter(|own| matches!(own, X | Y | U)).filter(|_| random.u8(..4) > 0);
        if let Some(pointer) = pointer {
            match added.iter().position(|own| own.is_wide()).map(|at| added.remove(at)) {
                Some(Input::Register(base)) => {
                    before.push(Line::lea(pointer, Arg::Offset(base, rest)))
                }
                Some(word) => before
                    .extend(word.load(pointer).into_iter().chain([Line::advance(pointer, rest)])),
                None => before.push(Line::load(pointer, Arg::Immediate(rest))),
            }
            let is_direct = |own: &Input| {
                pointer == X && multiplied != Input::Register(B) && *own != Input::Register(A)
            };
            added.sort_by_key(|own| *own != Input::Register(B));
            for input in added.extract_if(.., |own| is_direct(own)) {
                before.extend(input.load(B).into_iter().chain([Line::inherent(Operation::Abx)]));
            }
        }
        for input in added {
            let arg = match input {
                Input::Memory(arg, ..) => arg,
                Input::Register(own) => {
                    before.push(Line::push(S, [own]));
                    Arg::Step(S, 1 + i8::from(own.is_wide()))
                }
            };
            let carry =
                [Line::binary(Binary::Add, B, arg), Line::binary(Binary::Adc, A, Arg::number(0))];
            after.splice(
                ..0,
                if input.is_wide() { vec![Line::new(Operation::AddD, arg)] } else { carry.into() },
            );
        }
        after.extend(match (pointer, self.output) {
            (Some(pointer), _) => vec![Line::lea(pointer, Arg::Sum(pointer, D))],
            (_, A) => {
                vec![Line::transfer(B, A), Line::binary(Binary::Add, A, Arg::Immediate(rest))]
            }
            (_, output) => vec![
                Line::new(Operation::AddD, Arg::Immediate(rest)),
                Line::transfer(D, if output == B { D } else { output }),
            ],
        });
        after.retain(|line| line.arg != Arg::Pair(D, D));
        Some([before, Self::multiply(multiplied, Self::number(factor)), after].concat())
    }

    /// One byte, rotated to the left.
    fn as_rotation(&mut self) -> Option<Vec<Line>> {
        let (&[input], output) = (&self.inputs[..], self.output) else { return None };
        let places = self.at(&[(input, 1)])?.checked_ilog2()?;
        let once =
            [Line::unary(Unary::Asl, output), Line::binary(Binary::Adc, output, Arg::number(0))];
        Some(input.load(output).into_iter().chain((0..places).flat_map(|_| once)).collect())
    }

    /// The product of two bytes, or one byte divided by a constant.
    fn as_product_or_quotient(&mut self) -> Option<Vec<Line>> {
        let moved = |from: Register, to: Register| (from != to).then(|| Line::transfer(from, to));
        match self.inputs.clone()[..] {
            [first, second] => {
                let half = if self.output.is_wide() {
                    D
                } else if self.at(&[(first, 3), (second, 5)])? == 15 {
                    B
                } else {
                    A
                };
                Some(
                    Self::multiply(first, second)
                        .into_iter()
                        .chain(moved(half, self.output))
                        .collect(),
                )
            }
            [input] if !self.output.is_wide() && !input.is_wide() => {
                let most = self.stretch.trials.iter().map(|trial| input.get(trial)).max()?;
                let most = if most > 0xC0 { 0xFF } else { most };
                let results = Option::<Vec<_>>::from_iter(
                    (0..=most).map(|value| self.at(&[(input, value)])),
                )?;
                let ways = (0..8).flat_map(|shift| (1..=0xFF).map(move |factor| (shift, factor)));
                let (shift, factor) = { ways }.find(|&(shift, factor)| {
                    (0..)
                        .zip(&results)
                        .all(|(value, &own): (u16, _)| (value * factor) >> 8 >> shift == own)
                })?;
                let shifts = std::iter::repeat_n(Line::unary(Unary::Lsr, A), shift);
                Some(
                    Self::multiply(input, Self::number(factor))
                        .into_iter()
                        .chain(shifts)
                        .chain(moved(A, self.output))
                        .collect(),
                )
            }
            _ => None,
        }
    }

    /// A byte from a table, which may then multiply a second input, as a shift by a count does.
    fn as_table(
        &mut self,
        view: &View,
        table: Value,
        pointer: Register,
        random: &mut Rng,
    ) -> Option<(Vec<Line>, Vec<u8>)> {
        let stretch = self.stretch;
        let values = |input: Input| stretch.trials.iter().map(move |trial| input.get(trial));
        let index = self
            .inputs
            .iter()
            .copied()
            .min_by_key(|&own| values(own).max())
            .filter(|own| !own.is_wide())?;
        // The trials may not have shown the whole range, which is likely to end at a power of two.
        let most = values(index).max()?;
        // It may use only the low bits of its index.
        let mut repeats = |mask: u16| {
            (0..4 * mask)
                .step_by(3)
                .all(|own| self.at(&[(index, own & 0xFF)]) == self.at(&[(index, own & mask)]))
        };
        let mask =
            [3, 7, 15, 31].into_iter().filter(|&own| own < most / 2).find(|&own| repeats(own));
        let most = mask.unwrap_or(most);
        let most = if random.bool() { (most + 1).next_power_of_two() - 1 } else { most };
        let least = u16::from(
            constant(values(index).map(|own| own == 0)) == Some(false)
                && mask.is_none()
                && random.bool(),
        );
        (usize::from(most) < MAX_TABLE_BYTES).then_some(())?;
        let others = Vec::from_iter(self.inputs.iter().copied().filter(|&own| own != index));
        let accumulator = match (index, &others[..]) {
            (Input::Register(own), _) => own,
            (_, [Input::Register(B)]) => A,
            _ => B,
        };
        let start = table + -i32::from(least);
        let point = match view.task.is_relocatable {
            true => Line::lea(pointer, Arg::Relative(start)),
            false => Line::load(pointer, Arg::Immediate(start)),
        };
        let mut lines = Vec::from_iter(index.load(accumulator));
        lines.extend(mask.map(|own| Line::binary(Binary::And, accumulator, Arg::number(own))));
        lines.push(point);
        let entries = |own: &mut Self, other: &[(Input, u16)], scale: u16| {
            let entry = |value| {
                own.at(&[other, &[(index, value)]].concat())
                    .map(|own| own.wrapping_mul(scale) as u8)
            };
            Option::<Vec<_>>::from_iter((least..=most).map(entry))
        };
        let bytes = match others[..] {
            [] if !self.output.is_wide() => {
                lines.push(Line::load(self.output, Arg::Sum(pointer, accumulator)));
                entries(self, &[], 1)?
            }
            [value] if !value.is_wide() => {
                let is_high = !self.output.is_wide() && random.bool();
                let half = if self.output.is_wide() {
                    D
                } else if is_high {
                    A
                } else {
                    B
                };
                lines.push(Line::load(accumulator, Arg::Sum(pointer, accumulator)));
                lines.extend(Self::multiply(Input::Register(accumulator), value));
                lines.extend((half != self.output).then(|| Line::transfer(half, self.output)));
                if is_high {
                    entries(self, &[(value, 0x80)], 2)?
                } else {
                    entries(self, &[(value, 1)], 1)?
                }
            }
            _ => return None,
        };
        Some((lines, bytes))
    }
}
