//! A routine with what was seen as it ran. Rules take what they see for granted, and leave it to
//! the tests and the proof to say whether it always holds.

use std::ops::Range;

use cyclescope_flow::Bytes;
use cyclescope_m6809::{Register, RegisterSet, Registers};

use super::sandbox::Memory;
use super::tester::Tester;
use crate::code::line::{Arg, Label, Line};
use crate::code::liveness::Liveness;
use crate::code::routine::{Routine, label_indexes};
use crate::code::task::Task;

/// No more trials are watched once there are this many events.
const MAX_EVENTS: usize = 6000;

pub(crate) struct View<'a> {
    pub(crate) task: &'a Task,
    pub(crate) routine: &'a Routine,
    pub(crate) lines: &'a [Line],
    pub(crate) live: Liveness,
    pub(crate) labels: Vec<usize>,
    pub(crate) events: Vec<Event>,
    /// For each line, the indexes of its events.
    by_line: Vec<Vec<u32>>,
}

/// One run of one line.
#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub(crate) line: usize,
    /// The line that ran next, if any did.
    pub(crate) next: Option<usize>,
    pub(crate) before: Registers,
    pub(crate) after: Registers,
    /// The address of its operand in memory, and what was there.
    pub(crate) address: u16,
    pub(crate) operand: u16,
}

impl<'a> View<'a> {
    pub(crate) fn new<'t: 'a>(routine: &'a Routine, tester: &mut Tester<'t>) -> Self {
        let (lines, mut events) = (&routine.lines[..], Vec::<Event>::new());
        let quick = tester.load(routine).map_or(0, |()| tester.quick.len());
        for position in 0..quick {
            let first = events.len();
            let mut watcher = |line: usize, registers: &Registers, memory: &Memory| {
                if let Some(previous) = events[first..].last_mut() {
                    previous.next = Some(line);
                    previous.after = *registers;
                }
                let address = address(&lines[line], registers, &memory.bytes);
                let operand =
                    word_at(&memory.bytes, address) >> if lines[line].is_wide() { 0 } else { 8 };
                events.push(Event {
                    line,
                    next: None,
                    before: *registers,
                    after: *registers,
                    address,
                    operand,
                });
            };
            let suite = tester.suite;
            tester.run(&suite.trials[tester.quick[position]], Some(&mut watcher));
            if let Some(last) = events[first..].last_mut() {
                last.after = tester.sandbox.registers();
            }
            if events.len() > MAX_EVENTS && position >= 2 {
                break;
            }
        }
        tester.sandbox.work += 3 * events.len() as u64 + 40 * lines.len() as u64;
        let mut by_line = vec![Vec::new(); lines.len()];
        (0..).zip(&events).for_each(|(index, event)| by_line[event.line].push(index));
        let (task, labels) = (tester.task, label_indexes(lines));
        Self { task, routine, lines, live: Liveness::of(lines, task), labels, events, by_line }
    }

    pub(crate) fn runs(&self, line: usize) -> impl Iterator<Item = &Event> + Clone {
        self.by_line[line].iter().map(|&index| &self.events[index as usize])
    }

    pub(crate) fn run_count(&self, line: usize) -> usize {
        self.by_line[line].len()
    }

    /// What a line showed, if it ran and always showed the same.
    pub(crate) fn always<T: PartialEq>(
        &self,
        line: usize,
        look: impl Fn(&Event) -> T,
    ) -> Option<T> {
        constant(self.runs(line).map(look))
    }

    /// How far the second line's operand lay past the first's, when they first ran in turn.
    pub(crate) fn distance(&self, first: usize, second: usize) -> Option<i16> {
        let [own, others] = [first, second].map(|line| self.runs(line).next());
        let has_addresses = self.lines[first].is_access() && self.lines[second].is_access();
        Some(others?.address.wrapping_sub(own?.address).cast_signed()).filter(|_| has_addresses)
    }

    /// The line's index.
    pub(crate) fn index_of(&self, label: Label) -> usize {
        self.labels[usize::from(label)]
    }

    /// The first line from here on that is no label.
    pub(crate) fn instruction_from(&self, index: usize) -> usize {
        let labels = self.lines[index..].iter().take_while(|line| line.defined().is_some());
        (index + labels.count()).min(self.lines.len() - 1)
    }

    /// The plain instructions from here on, with no label or branch among them.
    pub(crate) fn straight_from(&self, index: usize, most: usize) -> Range<usize> {
        let plain = self.lines[index..].iter().take(most).take_while(|line| line.is_plain());
        index..index + plain.count()
    }

    /// Whether some lines neither use a register nor need it kept.
    pub(crate) fn is_free(&self, register: Register, lines: Range<usize>) -> bool {
        let set = RegisterSet::from(register);
        { lines }.all(|index| {
            !(self.live.before[index] | self.live.after[index]).overlaps(set)
                && !self.lines[index].writes(set)
        })
    }
}

/// The one value that there is.
pub(crate) fn constant<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.all(|own| own == first).then_some(first)
}

fn word_at(memory: &Bytes, address: u16) -> u16 {
    u16::from_be_bytes([address, address.wrapping_add(1)].map(|at| memory[usize::from(at)]))
}

fn address(line: &Line, registers: &Registers, memory: &Bytes) -> u16 {
    let address = match line.arg {
        Arg::Direct(address) => u16::from_be_bytes([registers.dp, address.number as u8]),
        Arg::Extended(address) | Arg::Relative(address) => address.number,
        Arg::Offset(base, offset) => registers.get(base).wrapping_add(offset.number),
        Arg::Step(base, step) => registers.get(base).wrapping_add_signed(step.min(0).into()),
        Arg::Sum(base, Register::D) => registers.get(base).wrapping_add(registers.d()),
        Arg::Sum(base, byte) => {
            registers.get(base).wrapping_add_signed((registers.get(byte) as i8).into())
        }
        _ => 0,
    };
    if line.is_indirect { word_at(memory, address) } else { address }
}
