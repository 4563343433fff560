//! A random search for a faster stretch, which finds the tricks that no rule knows.
//!
//! It changes an instruction or two at a time, and keeps a change unless that makes the results
//! much more wrong or the code much slower. So it can pass through wrong code to reach right code.

use cyclescope_m6809::Register::{self, A, B, D, S, U, X, Y};
use cyclescope_m6809::{Binary, Operation, RegisterSet, Unary};
use fastrand::Rng;

use super::edit::Rewrite;
use crate::code::line::{Arg, Label, Line, Op, condition};
use crate::code::task::Goal;
use crate::code::value::Value;
use crate::stretch::Stretch;
use crate::testing::tester::Tester;
use crate::testing::view::View;

const MAX_LINES: usize = 20;
const TRIALS: usize = 160;
/// A change is judged on this many trials, and on those that right-looking code went on to fail.
const FIRST_TRIALS: usize = 6;
const MAX_ACTIVE: usize = 32;

/// What the search may write.
struct Vocabulary {
    memory: Vec<Arg>,
    numbers: Vec<Value>,
    pointers: Vec<Register>,
    exits: Vec<Arg>,
    returns: Vec<Line>,
    last_label: Label,
}

struct Search<'a, 't> {
    stretch: Stretch,
    tester: &'a mut Tester<'t>,
    /// The first so many trials are those that a change is judged on.
    active: usize,
    max_bytes: usize,
    max_cycles: u32,
    /// What a wrong bit in every trial costs, in cycles.
    error_weight: f32,
}

pub(crate) fn search(view: &View, tester: &mut Tester, random: &mut Rng) -> Option<Rewrite> {
    let count = view.lines.len();
    let range = match random.u8(..3) {
        0 if count <= MAX_LINES => 1..count,
        _ => {
            // The lines that run most are the likeliest to be chosen.
            let middle = view.events.get(random.usize(..view.events.len().max(1)))?.line;
            let start = middle.saturating_sub(random.usize(..6)).max(1);
            start..(middle + 1 + random.usize(..10)).min(count)
        }
    };
    let stretch = Stretch::new(view, range, tester, TRIALS, random)?;
    let vocabulary = Vocabulary::of(view, &stretch);
    let mut current = stretch.lines.clone();
    tester.load(view.routine)?;
    let spare_bytes = view.task.room.max_bytes.saturating_sub(tester.layout.bytes);
    let mut search = Search {
        active: FIRST_TRIALS.min(stretch.trials.len()),
        max_cycles: stretch.trials.iter().map(|trial| trial.cycles).max()? + 16,
        max_bytes: usize::MAX,
        error_weight: random.choice([4.0, 8.0, 16.0, 40.0])?,
        stretch,
        tester,
    };
    search.max_bytes = search.stretch.load(&current, search.tester)? + spare_bytes;
    random.shuffle(&mut search.stretch.trials);
    let temperature = random.choice([1.0, 1.5, 2.5, 4.0])?;
    let mut best = (search.checked_cost(&current)?, current.clone());
    if random.u8(..6) == 0 {
        current.retain(|line| vocabulary.returns.contains(line));
        current.truncate(1);
    }
    let mut cost = search.cost(&current, f32::MAX).map_or(f32::MAX, |own| own.0);
    let (limit, mut changed) =
        (search.tester.sandbox.work + (200_000 << random.u8(..5)), Vec::new());
    while search.tester.sandbox.work < limit {
        search.tester.sandbox.work += 10;
        changed.clone_from(&current);
        for _ in 0..random.choice([1, 1, 1, 2, 2, 3])? {
            vocabulary.mutate(&mut changed, random);
        }
        let Some((new_cost, is_right)) =
            search.cost(&changed, cost - temperature * random.f32().ln())
        else {
            continue;
        };
        std::mem::swap(&mut current, &mut changed);
        cost = new_cost;
        if is_right && cost < best.0 + 0.5 && current != best.1 {
            match search.checked_cost(&current) {
                Some(checked) if checked <= best.0 => best = (checked, current.clone()),
                Some(_) => {}
                None => cost = search.cost(&current, f32::MAX).map_or(f32::MAX, |own| own.0),
            }
        }
    }
    (best.1 != search.stretch.lines).then_some(())?;
    Rewrite::new(search.stretch.replaced_by(&best.1, view.routine), super::deeds::SEARCHED)
}

impl Search<'_, '_> {
    fn speed_cost(&self, worst: u32, mean: f32, bytes: usize) -> f32 {
        let (worst, excess) = (worst as f32, bytes.saturating_sub(self.max_bytes) as f32);
        let weights = match self.tester.task.goal {
            Goal::Worst => [0.85, 0.15, 0.03],
            Goal::Mean => [0.1, 0.9, 0.03],
            Goal::Size => [0.05, 0.0, 2.0],
        };
        weights[0] * worst + weights[1] * mean + weights[2] * bytes as f32 + 2.0 * excess
    }

    /// The cost of some lines on the active trials and whether they pass, unless it is over a limit.
    fn cost(&mut self, lines: &[Line], limit: f32) -> Option<(f32, bool)> {
        (lines.len() <= self.stretch.lines.len() + 4).then_some(())?;
        let bytes = self.stretch.load(lines, self.tester)?;
        let (mut errors, mut worst, mut total, mut cost) = (0.0, 0, 0, 0.0);
        for (done, trial) in (1..).zip(&self.stretch.trials[..self.active]) {
            let cycles = self.tester.sandbox.run(trial, self.max_cycles, None);
            errors += self.tester.sandbox.errors(trial) as f32 / FIRST_TRIALS as f32;
            worst = worst.max(cycles);
            total += cycles;
            cost = self.error_weight * errors / 2.0
                + self.speed_cost(worst, total as f32 / done as f32, bytes);
            if cost > limit + 1.0 {
                return None;
            }
        }
        (cost <= limit).then_some((cost, errors == 0.0))
    }

    /// The cost of some lines on all the trials. One that they fail becomes active.
    fn checked_cost(&mut self, lines: &[Line]) -> Option<f32> {
        let bytes = self.stretch.load(lines, self.tester)?;
        let (trials, mut worst, mut total) = (&mut self.stretch.trials, 0, 0);
        for index in 0..trials.len() {
            let cycles = self.tester.sandbox.run(&trials[index], self.max_cycles, None);
            let is_wrong = self.tester.sandbox.errors(&trials[index]) > 0;
            if index >= self.active && (is_wrong || cycles > worst) {
                self.active = MAX_ACTIVE.min(self.active + 1);
                trials[..=index].rotate_right(1);
            }
            (!is_wrong).then_some(())?;
            worst = worst.max(cycles);
            total += cycles;
        }
        let mean = total as f32 / trials.len() as f32;
        Some(self.speed_cost(worst, mean, bytes))
    }
}

impl Vocabulary {
    fn of(view: &View, stretch: &Stretch) -> Self {
        let (lines, range) = (&stretch.lines, &stretch.range);
        let mut memory = Vec::new();
        for line in
            lines.iter().filter(|line| line.arg.is_memory() && line.is_plain() && !line.is_indirect)
        {
            memory.push(line.arg);
            memory.extend(line.arg.moved(1).filter(|_| line.is_wide()));
            memory.extend(line.arg.base().map(|base| Arg::offset(base, 0)));
        }
        let own = Vec::from_iter(lines.iter().filter_map(Line::immediate));
        let mut numbers = [&own[..], &own, &[0, 0, 1, 0xFF, 0x80, 0x7F].map(Value::from)].concat();
        for &first in own.iter().take(5) {
            numbers.extend([first + 1, first + -1, -first, -first + -1]);
            numbers.extend(own.iter().take(5).flat_map(|&second| [first - second, first + second]));
        }
        let used =
            RegisterSet::from_iter(lines.iter().flat_map(|line| <[_; 2]>::from(line.registers())));
        let is_usable = |&own: &Register| {
            used.overlaps(own)
                || own != Y
                    && !view.live.before[range.end].overlaps(own)
                    && view.is_free(own, range.clone())
        };
        let returns =
            lines.iter().filter(|line| line.operation().is_some() && !line.falls_through());
        Self {
            memory,
            numbers,
            pointers: [X, U, Y].into_iter().filter(is_usable).collect(),
            exits: stretch.exit_operands().collect(),
            returns: returns.copied().collect(),
            last_label: view.routine.fresh_labels().fresh(),
        }
    }

    fn mutate(&self, lines: &mut Vec<Line>, random: &mut Rng) -> Option<()> {
        let place = random.usize(..=lines.len());
        let index = place.min(lines.len().wrapping_sub(1));
        let Some(&old) = lines.get(index) else {
            lines.push(self.instruction(random)?);
            return Some(());
        };
        match (random.u8(..20), old.op) {
            (0..=3, _) => drop(lines.remove(index)),
            (4..=6, _) => lines.insert(place, self.instruction(random)?),
            (7, _) => {
                let target = self.target(lines, place, random)?;
                lines.insert(place, Line::branch(random.u8(condition::ALL), target));
            }
            (8 | 9, _) | (_, Op::Label(_)) => {
                lines.remove(index);
                lines.insert(random.usize(..=lines.len()), old);
            }
            (10..=12, _) => lines[index] = self.instruction(random)?,
            (13..=17, Op::Branch(_)) => lines[index].op = Op::Branch(random.u8(condition::ALL)),
            (_, Op::Branch(_)) => lines[index].arg = self.target(lines, index + 1, random)?,
            (13..=15, _) => {
                let new = (0..8).find_map(|_| {
                    Some(self.instruction(random)?.with_operand_of(&old))
                        .filter(|own| own.instruction(false).is_some())
                })?;
                lines[index] = new.replacing(&old);
            }
            (16, _) => {
                let end = lines.len().min(index + 1 + random.usize(..4));
                lines[index..end].iter_mut().for_each(|line| *line = line.swapping(A, B));
            }
            _ => {
                lines[index] =
                    old.with_arg(self.operand(old.is_wide(), !old.writes_operand(), random)?)
            }
        }
        self.tidy_labels(lines);
        Some(())
    }

    /// An exit, or a label at or after a place, which may be new.
    fn target(&self, lines: &mut Vec<Line>, place: usize, random: &mut Rng) -> Option<Arg> {
        if random.u8(..4) == 0 {
            return random.choice(&self.exits).copied();
        }
        let place = (place + 1 + random.usize(..4)).min(lines.len());
        let label = lines.get(place).and_then(Line::defined).unwrap_or_else(|| {
            let is_unused = |&own: &Label| !lines.iter().any(|line| line.defined() == Some(own));
            let label = (self.last_label..).find(is_unused).unwrap_or_default();
            lines.insert(place, Line::label(label));
            label
        });
        Some(Arg::Label(label))
    }

    fn tidy_labels(&self, lines: &mut Vec<Line>) {
        let is_unused = |line: &Line| {
            line.defined().is_some_and(|own| !lines.iter().any(|it| it.target() == Some(own)))
        };
        if let Some(index) = lines.iter().position(is_unused) {
            lines.remove(index);
        }
    }

    fn operand(&self, is_wide: bool, may_be_number: bool, random: &mut Rng) -> Option<Arg> {
        if !may_be_number || !self.memory.is_empty() && random.u8(..5) < 3 {
            return random.choice(&self.memory).copied();
        }
        let number = match random.u8(..8) {
            0 => Value::from(u16::from(random.u8(..))),
            1 => Value::from(1 << random.u8(..8)) + random.i32(-1..=0),
            _ => *random.choice(&self.numbers)?,
        };
        (is_wide || !number.has_address())
            .then(|| Arg::Immediate(if is_wide { number } else { number.low_byte() }))
    }

    fn instruction(&self, random: &mut Rng) -> Option<Line> {
        use Binary::*;
        use Unary::*;
        let accumulator = random.choice([A, B])?;
        let pointer = random.choice(&self.pointers).copied();
        let word = pointer.filter(|_| random.u8(..3) == 0).unwrap_or(D);
        let unary = random.choice([Asl, Asr, Clr, Com, Dec, Inc, Lsr, Neg, Rol, Ror, Tst])?;
        Some(match random.u8(..32) {
            0..=10 => {
                let function =
                    random.choice([Adc, Add, And, Bit, Cmp, Eor, Ld, Ld, Or, Sbc, Sub])?;
                Line::binary(function, accumulator, self.operand(false, true, random)?)
            }
            11..=18 => Line::unary(unary, accumulator),
            19 => Line::new(Operation::OnMemory(unary), self.operand(false, false, random)?),
            20 | 21 => Line::store(
                random.choice([accumulator, word])?,
                self.operand(false, false, random)?,
            ),
            22..=25 => {
                let operations = [
                    Operation::Load16(word),
                    Operation::Load16(word),
                    Operation::Compare16(word),
                    Operation::AddD,
                    Operation::SubD,
                ];
                Line::new(random.choice(operations)?, self.operand(true, true, random)?)
            }
            26 | 27 => {
                Line::inherent(random.choice([Operation::Sex, Operation::Mul, Operation::Abx])?)
            }
            28 => {
                let (from, to) = random.choice([(A, B), (B, A), (D, word), (word, D)])?;
                Line::new(
                    random.choice([Operation::Tfr, Operation::Tfr, Operation::Exg])?,
                    Arg::Pair(from, to),
                )
            }
            29 => Line::lea(
                pointer?,
                Arg::Sum(*random.choice(&self.pointers)?, random.choice([A, B, D])?),
            ),
            30 => Line::lea(
                pointer?,
                Arg::Offset(
                    pointer.filter(|_| random.bool()).unwrap_or(S),
                    *random.choice(&self.numbers)?,
                ),
            ),
            _ => *random.choice(&self.returns)?,
        })
    }
}
