//! Code that only copies or fills memory is written anew, with `PULU` and `PSHU`.

use std::collections::BTreeMap;
use std::ops::Range;

use cyclescope_m6809::Register::{self, A, B, D, S, U, X, Y};
use cyclescope_m6809::{Operation, RegisterSet, Unary};
use fastrand::Rng;

use super::edit::Rewrite;
use super::loops::{Loop, Visit, is_entered_within, last_flags, last_value};
use super::words::word;
use crate::code::line::condition::NOT_EQUAL;
use crate::code::line::{Arg, Line, width};
use crate::code::routine::Labels;
use crate::code::value::Value;
use crate::testing::view::{Event, View, constant};

const FEWEST_BYTES: usize = 4;
const MAX_LINES: usize = 400;

/// An address, as a number or as an offset from a pointer's value at the start.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Address {
    base: Option<Register>,
    offset: Value,
}

/// Where a byte comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    Constant(Value),
    Memory(Address),
    /// This accumulator, at the start.
    Given(Register),
}

/// Bytes that go to consecutive addresses.
struct Run {
    start: Address,
    bytes: Vec<Byte>,
}

struct Writer<'a> {
    view: &'a View<'a>,
    lines: Vec<Line>,
    labels: Labels,
    /// The registers that carry the data, from the lowest address.
    carriers: Vec<Register>,
    /// Where each pointer is now.
    pointers: Vec<(Register, Address)>,
    /// How many transfers a loop has in its body. With `None` there is no loop.
    per_pass: Option<usize>,
    random: Rng,
}

impl Address {
    fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

pub(crate) fn rewrite(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let own = random.choice(Loop::all(view)).filter(|_| random.u8(..4) > 0);
    let (range, visits) = match own {
        Some(own) => (own.head..own.back + 1, own.visits(view)),
        None => straight_moves(view, random)?,
    };
    constant(visits.iter().map(|visit| visit.events.len()))
        .filter(|_| !is_entered_within(view, &range))?;
    let runs = runs(view, &visits)?;
    (runs.iter().map(|run| run.bytes.len()).sum::<usize>() >= FEWEST_BYTES).then_some(())?;

    let live = view.live.before[range.end];
    let is_needed = |own: Register| live.overlaps(own) && last_value(view, &visits, own).is_none();
    let bases =
        runs.iter().flat_map(|run| [Some(run.start), run.source()]).filter_map(|own| own?.base);
    let bases = Vec::from_iter(bases);
    // One run can give up its pointers once U has taken over.
    let is_spare = |own: Register| {
        !bases.contains(&own) || runs.len() == 1 && constant(&bases).is_some() && !is_needed(own)
    };
    let wanted = random.choice([&[D, X, Y][..], &[D, X, Y], &[D, X], &[D, Y], &[X, Y], &[D]])?;
    let carriers = Vec::from_iter(wanted.iter().copied().filter(|&own| is_spare(own)));
    let is_saved = |&own: &Register| is_needed(own) && !bases.contains(&own);
    let halves = carriers.iter().flat_map(|&own| if own == D { vec![A, B] } else { vec![own] });
    let saved = Vec::from_iter(halves.chain([U]).filter(is_saved));
    let at_start = |own| (own, Address { base: Some(own), offset: 0.into() });
    let mut writer = Writer {
        view,
        lines: Vec::from_iter((!saved.is_empty()).then(|| Line::push(S, saved.clone()))),
        labels: view.routine.fresh_labels(),
        carriers: Some(carriers).filter(|own| !own.is_empty())?,
        pointers: [X, Y, U].map(at_start).into(),
        per_pass: (random.u8(..4) > 0).then(|| 1 + random.usize(..16).min(random.usize(..32))),
        random: random.fork(),
    };
    for run in &runs {
        match run.source() {
            Some(source) => writer.copy(source, run.start, run.bytes.len())?,
            None => writer.fill(run)?,
        }
    }
    writer.finish(&visits, live, &saved)?;
    writer.lines.extend(own.map(|own| last_flags(view, own, random)).unwrap_or_default());
    (writer.lines.len() < MAX_LINES).then_some(())?;
    Rewrite::new(
        view.routine.spliced(range, writer.lines),
        "moved several bytes at a time through U",
    )
}

fn is_move(line: &Line) -> bool {
    let is_stack = matches!(line.operation(), Some(Operation::Push(U) | Operation::Pull(U)));
    let is_clear = matches!(
        line.operation(),
        Some(Operation::OnMemory(Unary::Clr) | Operation::OnAccumulator(Unary::Clr, _))
    );
    (line.loaded().or(line.stored()).is_some() || line.advanced().is_some() || is_stack || is_clear)
        && !line.reads(S)
}

/// A stretch of loads and stores, with each time that it ran.
fn straight_moves<'a>(view: &'a View, random: &mut Rng) -> Option<(Range<usize>, Vec<Visit<'a>>)> {
    let moves = Vec::from_iter((0..view.lines.len()).filter(|&at| is_move(&view.lines[at])));
    let stretches = moves.chunk_by(|left, right| left + 1 == *right).filter(|own| own.len() >= 3);
    let stretch = random.choice(Vec::from_iter(stretches))?;
    let start =
        stretch.iter().copied().find(|&at| !matches!(view.lines[at].loaded(), Some(X | Y | U)))?;
    let range = start..stretch[stretch.len() - 1] + 1;
    let visits = view.events.windows(range.len()).filter(|events| events[0].line == start);
    Some((range, visits.map(|events| Visit { events, passes: 1 }).collect()))
}

impl Run {
    fn source(&self) -> Option<Address> {
        if let Byte::Memory(source) = self.bytes[0] { Some(source) } else { None }
    }
}

/// What the first visit stores, if each byte is a plain copy.
fn runs(view: &View, visits: &[Visit]) -> Option<Vec<Run>> {
    let visit = visits.first()?;
    let fixed = |register| constant(visits.iter().map(|own| own.first(register)));
    let mut held = BTreeMap::<u8, Option<Byte>>::new();
    let slots = |register: Register| match register {
        D => vec![2 * A as u8, 2 * B as u8],
        _ => Vec::from_iter((0..width(register) as u8).map(|half| 2 * register as u8 + half)),
    };
    let constants = |value: Value, register: Register| match register.is_wide() {
        true => vec![
            Byte::Constant((value.number >> 8).into()),
            Byte::Constant((value.number & 0xFF).into()),
        ],
        false => vec![Byte::Constant(value)],
    };
    for register in [A, B, X, Y] {
        let loads = view.lines[..visit.events[0].line]
            .iter()
            .rev()
            .filter(|line| line.loaded() == Some(register));
        let named = |number: u16| {
            loads
                .filter_map(Line::immediate)
                .next()
                .filter(|own| own.number == number)
                .unwrap_or(number.into())
        };
        let bytes = fixed(register).map(|number| constants(named(number), register));
        let first = |at: usize| bytes.as_ref().map(|own| own[at]).or(given(visits, register, at));
        held.extend(slots(register).into_iter().enumerate().map(|(at, slot)| (slot, first(at))));
    }
    let address =
        |base: Option<Register>, number: u16| match base.filter(|&own| fixed(own).is_none()) {
            Some(base) => Some(Address {
                base: Some(base),
                offset: number.wrapping_sub(visit.first(base)).into(),
            }),
            None => Some(Address { base: None, offset: view.task.seen_address(number)? }),
        };
    let mut stores = BTreeMap::new();
    for event in visit.events {
        let line = &view.lines[event.line];
        let (base, mut at, registers, is_store) = transfer(line, event);
        let is_counter =
            matches!(line.operation(), Some(Operation::OnMemory(Unary::Dec))) || line.is_indirect;
        (!is_counter && (line.is_plain() || line.condition().is_some())).then_some(())?;
        if line.operation() == Some(Operation::OnMemory(Unary::Clr)) {
            stores.insert(at, (address(base, at)?, Byte::Constant(0.into())));
        } else if line.writes_operand() && registers.is_empty() {
            return None;
        } else if registers.is_empty() {
            let is_clear =
                matches!(line.operation(), Some(Operation::OnAccumulator(Unary::Clr, _)));
            let written = line.registers().1.each_register().flat_map(slots);
            held.extend(written.map(|slot| (slot, is_clear.then_some(Byte::Constant(0.into())))));
        }
        for register in registers {
            for (half, slot) in slots(register).into_iter().enumerate() {
                if is_store {
                    stores.insert(at, (address(base, at)?, (*held.get(&slot)?)?));
                } else if let Some(value) = line.immediate() {
                    held.insert(
                        slot,
                        Some(constants(value, register)[half]).filter(|_| !value.has_address()),
                    );
                } else {
                    held.insert(slot, address(base, at).map(Byte::Memory));
                }
                at = at.wrapping_add(1);
            }
        }
    }
    let mut runs = Vec::<Run>::new();
    for (start, byte) in stores.into_values() {
        let continues = |run: &&mut Run| {
            let length = run.bytes.len() as i32;
            let is_next = run.source().map_or(!matches!(byte, Byte::Memory(_)), |own| {
                byte == Byte::Memory(own.plus(length))
            });
            start == run.start.plus(length) && is_next
        };
        match runs.last_mut().filter(continues) {
            Some(run) => run.bytes.push(byte),
            None => runs.push(Run { start, bytes: vec![byte] }),
        }
    }
    Some(runs)
}

/// The accumulator that one byte of a register always starts as a copy of.
fn given(visits: &[Visit], register: Register, half: usize) -> Option<Byte> {
    let byte = |visit: &Visit| {
        visit.first(register).to_be_bytes()[if register.is_wide() { half } else { 1 }]
    };
    let is_same =
        |&own: &Register| visits.iter().all(|visit| visit.first(own) == byte(visit).into());
    [A, B].into_iter().find(is_same).map(Byte::Given)
}

/// A load's or a store's pointer, first address and registers, and whether it is a store.
fn transfer(line: &Line, event: &Event) -> (Option<Register>, u16, Vec<Register>, bool) {
    match line.operation() {
        Some(Operation::Pull(U)) => (Some(U), event.before.u, line.listed().collect(), false),
        Some(Operation::Push(U)) => (Some(U), event.after.u, line.listed().collect(), true),
        _ => (
            line.arg.base(),
            event.address,
            Vec::from_iter(line.loaded().or(line.stored())),
            line.stored().is_some(),
        ),
    }
}

impl Writer<'_> {
    fn transfer_bytes(&self) -> usize {
        2 * self.carriers.len()
    }

    /// The carriers for a transfer of up to this many bytes.
    fn carriers_for(&self, bytes: usize) -> Vec<Register> {
        match bytes {
            1 => vec![A],
            _ => self.carriers.iter().copied().take(bytes / 2).collect(),
        }
    }

    /// The operand for an address, from a pointer that has its base. U comes first.
    fn operand(&self, address: Address) -> Option<Arg> {
        let pointer = self.pointers.iter().rev().find(|own| own.1.base == address.base);
        pointer
            .map(|&(own, at)| Arg::Offset(own, address.offset - at.offset))
            .or_else(|| address.base.is_none().then(|| self.view.task.at(address.offset)))
    }

    fn point(&mut self, pointer: Register, address: Address) -> Option<()> {
        let line = match address.base {
            None if !self
                .pointers
                .iter()
                .any(|own| own.0 == pointer && own.1.base.is_none() && own.1 == address) =>
            {
                Line::load(pointer, Arg::Immediate(address.offset))
            }
            _ => Line::lea(pointer, self.operand(address)?),
        };
        self.lines.push(line);
        self.note(pointer, Some(address));
        Some(())
    }

    fn note(&mut self, pointer: Register, address: Option<Address>) {
        self.pointers.retain(|own| own.0 != pointer);
        self.pointers.extend(address.map(|own| (pointer, own)));
        self.pointers.sort_by_key(|own| own.0 as u8);
    }

    fn lose_carriers(&mut self) {
        self.pointers.retain(|own| !self.carriers.contains(&own.0));
    }

    /// Writes `transfers` transfers, each of which moves U on by `step`, in a loop if one is wanted.
    /// `write` is given the number of a transfer. It must write the same lines for each pass.
    fn repeat(
        &mut self,
        transfers: usize,
        end: Address,
        write: &mut dyn FnMut(&mut Self, usize, bool) -> Option<()>,
    ) -> Option<usize> {
        let per_pass = self.per_pass.filter(|&own| transfers / own >= 2)?;
        let (passes, label) = (transfers / per_pass, self.labels.fresh());
        let start = self.pointers.iter().find(|own| own.0 == U)?.1;
        let step = i32::from((end.offset - start.offset).signed()) / transfers as i32;
        let end = start.plus(step * (passes * per_pass) as i32);
        if end.base.is_some() {
            let distance = end.offset - start.offset;
            self.lines.extend([
                Line::advance(U, distance),
                Line::store(U, Arg::Step(S, -2)),
                Line::advance(U, -distance),
            ]);
        }
        self.lines.push(Line::label(label));
        let before = self.pointers.clone();
        (0..per_pass).try_for_each(|number| write(self, number, number + 1 == per_pass))?;
        let limit = if end.base.is_some() { Arg::offset(S, 0) } else { Arg::Immediate(end.offset) };
        self.lines.extend([Line::compare(U, limit), Line::branch(NOT_EQUAL, Arg::Label(label))]);
        self.lines.extend(end.base.map(|_| Line::advance(S, 2)));
        for (pointer, address) in &mut self.pointers {
            let first = before.iter().find(|own| own.0 == *pointer)?.1;
            *address =
                first.plus(i32::from((address.offset - first.offset).signed()) * passes as i32);
        }
        Some(passes * per_pass)
    }

    fn exchange_with_u(&mut self, other: Register) {
        self.lines.push(Line::new(Operation::Exg, Arg::Pair(other, U)));
        for (register, _) in &mut self.pointers {
            if *register == U {
                *register = other;
            } else if *register == other {
                *register = U;
            }
        }
    }

    fn copy(&mut self, source: Address, destination: Address, length: usize) -> Option<()> {
        if destination.base == Some(U) && source.base != Some(U) {
            let other =
                source.base.or([X, Y].into_iter().find(|own| !self.carriers.contains(own)))?;
            self.exchange_with_u(other);
        }
        self.point(U, source)?;
        self.lose_carriers();
        let (size, pushes) =
            (self.transfer_bytes(), source.base == destination.base && self.random.bool());
        let is_absolute = destination.base.is_none() && self.random.bool();
        let mut write = |writer: &mut Self, number: usize, ends_pass: bool| {
            let registers = writer.carriers_for(length - number * size);
            let is_in_loop =
                writer.lines.iter().rev().find_map(|line| {
                    line.defined().map(|_| true).or(line.condition().map(|_| false))
                });
            writer.copy_once(
                [source, destination].map(|own| own.plus((number * size) as i32)),
                &registers,
                pushes,
                is_absolute && is_in_loop != Some(true),
            )?;
            let other = writer
                .pointers
                .iter()
                .find(|own| own.1.base == destination.base && source.base != destination.base);
            if let Some(&(pointer, at)) = other.filter(|_| ends_pass) {
                writer.lines.push(Line::advance(pointer, ((number + 1) * size) as i32));
                writer.note(pointer, Some(at.plus(((number + 1) * size) as i32)));
            }
            Some(())
        };
        if source.base != destination.base && destination.base.is_none() && self.per_pass.is_some()
        {
            self.point([X, Y].into_iter().find(|own| !self.carriers.contains(own))?, destination)?;
        }
        let transfers = length / size;
        let done =
            self.repeat(transfers, source.plus((transfers * size) as i32), &mut write).unwrap_or(0);
        (done..length.div_ceil(size)).try_for_each(|number| write(self, number, false))?;
        if length % size > 1 && length % 2 == 1 {
            self.copy_once(
                [source, destination].map(|own| own.plus(length as i32 - 1)),
                &[A],
                false,
                false,
            )?;
        }
        Some(())
    }

    fn copy_once(
        &mut self,
        [source, destination]: [Address; 2],
        registers: &[Register],
        pushes: bool,
        is_absolute: bool,
    ) -> Option<()> {
        let size = registers.iter().map(|&own| width(own)).sum();
        self.lines.push(Line::pull(U, registers.iter().copied()));
        self.note(U, Some(source.plus(size)));
        if pushes {
            let distance = destination.offset - source.offset;
            self.lines.extend([
                Line::advance(U, distance),
                Line::push(U, registers.iter().copied()),
                Line::advance(U, -distance + size),
            ]);
            return Some(());
        }
        for (&register, offset) in registers.iter().zip((0..).step_by(2)) {
            let address = destination.plus(offset);
            let arg = if is_absolute {
                self.view.task.at(address.offset)
            } else {
                self.operand(address)?
            };
            self.lines.push(Line::store(register, arg));
        }
        Some(())
    }

    fn fill(&mut self, run: &Run) -> Option<()> {
        let (size, length) = (self.transfer_bytes(), run.bytes.len());
        let end = run.start.plus(length as i32);
        self.point(U, end)?;
        self.lose_carriers();
        let is_periodic =
            run.bytes.iter().zip(&run.bytes[size.min(length)..]).all(|(own, later)| own == later);
        let mut rest = &run.bytes[..];
        if is_periodic && length >= size {
            self.load(&self.carriers.clone(), &rest[length - size..])?;
            let mut write = |writer: &mut Self, number: usize, _| {
                writer.lines.push(Line::push(U, writer.carriers.clone()));
                writer.note(U, Some(end.plus(-(((number + 1) * size) as i32))));
                Some(())
            };
            let transfers = length / size;
            let done = self
                .repeat(transfers, end.plus(-((transfers * size) as i32)), &mut write)
                .unwrap_or(0);
            (done..transfers).try_for_each(|number| write(self, number, false))?;
            rest = &rest[..length % size];
        }
        while !rest.is_empty() {
            let registers = self.carriers_for(rest.len());
            let (earlier, bytes) = rest.split_at(
                rest.len() - registers.iter().map(|&own| width(own) as usize).sum::<usize>(),
            );
            if !(is_periodic && length >= size && constant(&run.bytes).is_some()) {
                self.load(&registers, bytes)?;
            }
            self.lines.push(Line::push(U, registers));
            rest = earlier;
        }
        self.note(U, Some(run.start));
        Some(())
    }

    fn load(&mut self, registers: &[Register], bytes: &[Byte]) -> Option<()> {
        for (&register, pair) in registers.iter().zip(bytes.chunks(2)) {
            self.lines.extend(match (register, pair) {
                (_, &[Byte::Constant(only)]) => vec![Line::load(register, Arg::Immediate(only))],
                (_, &[Byte::Constant(high), Byte::Constant(low)]) => {
                    vec![Line::load(register, Arg::Immediate(word(high, low)))]
                }
                (D, &[Byte::Given(A), Byte::Given(B)]) | (A, &[Byte::Given(A)]) => vec![],
                (D, &[Byte::Given(own), Byte::Given(other)]) if own == other => {
                    vec![Line::transfer(own, if own == A { B } else { A })]
                }
                (X | Y, _) if registers[0] == D => vec![Line::transfer(D, register)],
                _ => return None,
            });
        }
        Some(())
    }

    /// Leaves the registers that are read afterwards as the old code did.
    fn finish(&mut self, visits: &[Visit], live: RegisterSet, saved: &[Register]) -> Option<()> {
        let wanted = |own: &Register| live.overlaps(*own) && !saved.contains(own);
        let is_swapped = self.pointers.iter().any(|own| own.0 != U && own.1.base == Some(U));
        if let Some(&(other, _)) = self
            .pointers
            .iter()
            .find(|own| is_swapped && own.1.base == Some(U))
            .filter(|_| wanted(&U))
        {
            self.exchange_with_u(other);
        }
        for register in [X, Y, U, A, B].into_iter().filter(wanted) {
            let moved = constant(
                visits.iter().map(|own| own.last(register).wrapping_sub(own.first(register))),
            );
            match (last_value(self.view, visits, register), moved.filter(|_| register.is_wide())) {
                (Some(value), _) => self.lines.push(Line::load(register, Arg::Immediate(value))),
                (_, Some(moved)) => {
                    self.point(register, Address { base: Some(register), offset: moved.into() })?
                }
                _ => {}
            }
        }
        self.lines.extend((!saved.is_empty()).then(|| Line::pull(S, saved.iter().copied())));
        Some(())
    }
}
