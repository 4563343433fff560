//! Gives every cycle to exactly one routine, or to `idle`.

mod regions;

use std::ops::{AddAssign, Sub};

use cyclescope_m6809::{Flag, Step};
use cyclescope_machine::Machine;

use crate::call_stack::{Link, calls_ended, is_at_or_above};
use regions::{Pass, Watched};

/// More calls than this would fill 32K of stack, so the older ones are long dead.
const MAX_DEPTH: usize = 16_384;
/// More calls than one `LEAS` or one `JSR` plausibly ends.
const NEAR_DEPTH: usize = 8;
/// More bytes than a routine plausibly drops from the stack with its return address.
const NEAR_BYTES: u16 = 256;
const JMP_EXTENDED: u8 = 0x7E;
/// The row of the code outside any call.
pub(crate) const TOP_LEVEL: usize = 0;

/// A moment or a duration, on both clocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Time {
    pub(crate) cycles: u64,
    pub(crate) ticks: u64,
}

/// What a row measures.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Kind {
    #[default]
    Routine,
    Region(String),
    /// A region that is followed only to find slack, and is in no table.
    Slack,
}

/// What the views need to hear of.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    Entered { row: usize, address: u16, is_interrupt: bool, tick: u64 },
    Left { cycles: u64, tick: u64 },
    Finished { row: usize, cycles: u64 },
}

#[derive(Clone, Default)]
pub(crate) struct Row {
    pub(crate) kind: Kind,
    pub(crate) address: u16,
    pub(crate) is_handler: bool,
    pub(crate) calls: u64,
    pub(crate) own_cycles: u64,
    pub(crate) total: Time,
    pub(crate) finished_calls: u64,
    pub(crate) finished_cycles: u64,
    pub(crate) min: u64,
    pub(crate) max: u64,
    pub(crate) max_ticks: u64,
    /// The interrupt level of its innermost open call.
    open_at_level: Option<u32>,
}

#[derive(Clone)]
struct Frame {
    link: Link,
    row: usize,
    /// On the clock that stops for interrupts and waiting.
    start: Time,
    is_interrupt: bool,
    /// An interrupt that ended a `CWAI`, so that PC has yet to reach its return address.
    ended_wait: bool,
    was_open_at_level: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Ledger {
    /// The end of the previous step.
    pub(crate) previous: Time,
    previous_s: u16,
    /// The cycle up to which `own_cycles` are shared out.
    charged_to: u64,
    /// Waiting and finished interrupts, which are in nobody's total.
    excluded: Time,
    frames: Vec<Frame>,
    interrupt_level: u32,
    /// S as the code outside any call last loaded it.
    stack_top: u16,
    row_of_address: Vec<u32>,
    start: Time,
    rows: Vec<Row>,
    idle: Time,
    regions: Vec<Watched>,
    /// The regions under way, oldest first.
    passes: Vec<Pass>,
    was_waiting: bool,
    /// The address that an interrupt has just returned to, which PC had reached before it.
    resumed_at: Option<u16>,
    /// Kept only for a listener, who empties it.
    pub(crate) events: Option<Vec<Event>>,
}

/// The books, closed as if the run had ended.
pub(crate) struct Totals {
    pub(crate) elapsed: Time,
    pub(crate) idle: Time,
    pub(crate) rows: Vec<Row>,
}

impl Ledger {
    pub(crate) fn new(machine: &Machine) -> Self {
        let (start, registers) = (Time::of(machine), machine.cpu().registers);
        Self {
            previous: start,
            previous_s: registers.s,
            charged_to: start.cycles,
            excluded: Time::default(),
            frames: Vec::new(),
            interrupt_level: 0,
            stack_top: registers.s,
            row_of_address: vec![0; 0x1_0000],
            start,
            rows: vec![Row { address: registers.pc, ..Row::default() }],
            idle: Time::default(),
            regions: Vec::new(),
            passes: Vec::new(),
            was_waiting: false,
            resumed_at: None,
            events: None,
        }
    }

    /// Gives up everything that is under way.
    pub(crate) fn close(&mut self) {
        let now = self.previous;
        self.charge(now);
        self.leave(self.frames.len(), now, false);
        self.end_passes_in_call(now, false);
    }

    pub(crate) fn totals(mut self) -> Totals {
        self.close();
        let now = self.previous;
        self.rows[TOP_LEVEL].total = now - self.start - self.excluded;
        Totals { elapsed: now - self.start, idle: self.idle, rows: self.rows }
    }

    /// Must hear of every step.
    #[inline(always)]
    pub(crate) fn end_step(&mut self, machine: &Machine, now: Time) {
        (self.previous, self.previous_s) = (now, machine.cpu().registers.s);
    }

    /// Must hear of every step that is not plain, or that leads to a region's start or exit.
    #[inline(always)]
    pub(crate) fn follow(&mut self, step: Step, machine: &Machine, now: Time) {
        let registers = machine.cpu().registers;
        match step {
            Step::Plain => {}
            Step::Call => {
                let link = link_at(machine, registers.s);
                self.leave_overwritten(link, now);
                self.enter(registers.pc, link, now, false);
            }
            // The instruction is the caller's, like a JSR, but a hardware entry is the handler's.
            Step::SoftwareInterrupt => self.enter_handler(machine, now, false),
            Step::Interrupt => self.enter_handler(machine, self.previous, true),
            Step::Wait => {
                self.charge(self.previous);
                self.charged_to = now.cycles;
                self.idle += now - self.previous;
                self.excluded += now - self.previous;
            }
            Step::MoveStack if self.leaves_stack(registers.s) => {}
            Step::MoveStack => {
                let is_popped =
                    |frame: &&mut Frame| is_at_or_above(registers.s, frame.link.s_after);
                // A return address that was pulled earlier is in a register, and still wanted.
                for frame in self.frames.iter_mut().rev().take(NEAR_DEPTH).take_while(is_popped) {
                    frame.link.dropped |= !is_at_or_above(self.previous_s, frame.link.s_after);
                }
            }
            Step::LoadStack => self.follow_stack_load(registers.s, now),
            _ => {
                let links = self.frames.iter().rev().map(|frame| &frame.link);
                self.leave(calls_ended(links, step, registers.pc, registers.s), now, true);
            }
        }
    }

    /// `LEAS` to far above every call borrows S, and drops nothing.
    fn leaves_stack(&self, s: u16) -> bool {
        let is_far_above =
            |frame: &Frame| is_at_or_above(s, frame.link.s_after.wrapping_add(NEAR_BYTES));
        s != self.stack_top && self.frames.first().is_some_and(is_far_above)
    }

    /// S put back into the part of the stack that older calls own abandons the newer ones. Any
    /// other S is borrowed, and will be restored.
    fn follow_stack_load(&mut self, s: u16, now: Time) {
        let Some(outermost) = self.frames.first() else {
            self.stack_top = s;
            return;
        };
        if is_at_or_above(outermost.link.s_after, s) || s == self.stack_top {
            let abandoned =
                self.frames.iter().rev().take_while(|frame| is_at_or_above(s, frame.link.s_after));
            let count = abandoned.clone().count();
            // A handler's own stack may lie above the borrowed S that it interrupted.
            let is_handlers_stack = s != self.stack_top
                && abandoned.last().is_some_and(|last| last.is_interrupt && last.link.s_after != s);
            if !is_handlers_stack {
                self.leave(count, now, false);
            }
        }
    }

    /// A call is over, unnoticed, if its return address was dropped or it is being made again.
    fn leave_overwritten(&mut self, new: Link, now: Time) {
        let popped = self.frames.iter().rev().take(NEAR_DEPTH);
        let popped = popped.take_while(|frame| is_at_or_above(new.s_after, frame.link.s_after));
        let is_stale = |link: Link| link.dropped || link.return_address == new.return_address;
        let stale = popped.enumerate().filter(|(_, frame)| is_stale(frame.link)).last();
        self.leave(stale.map_or(0, |(index, _)| index + 1), now, false);
    }

    /// A vector leads to a JMP in RAM, and the handler is where that goes.
    fn enter_handler(&mut self, machine: &Machine, start: Time, is_interrupt: bool) {
        let registers = machine.cpu().registers;
        let is_slot = registers.pc < 0x0112 && machine.peek(registers.pc) == JMP_EXTENDED;
        let handler = if is_slot { machine.peek_word(registers.pc + 1) } else { registers.pc };
        let below_pc = if registers.flag(Flag::E) { 10 } else { 1 };
        self.enter(
            handler,
            link_at(machine, registers.s.wrapping_add(below_pc)),
            start,
            is_interrupt,
        );
    }

    fn enter(&mut self, address: u16, link: Link, now: Time, is_interrupt: bool) {
        self.charge(now);
        if self.frames.len() == MAX_DEPTH {
            self.leave(MAX_DEPTH, now, false);
        }
        let slot = &mut self.row_of_address[usize::from(address)];
        if *slot == 0 {
            *slot = self.rows.len() as u32;
            self.rows.push(Row { address, min: u64::MAX, ..Row::default() });
        }
        let index = *slot as usize;
        self.interrupt_level += u32::from(is_interrupt);
        let row = &mut self.rows[index];
        row.calls += 1;
        row.is_handler |= is_interrupt;
        let was_open_at_level = row.open_at_level.replace(self.interrupt_level);
        let start = now - self.excluded;
        let ended_wait = self.was_waiting;
        self.frames.push(Frame {
            link,
            row: index,
            start,
            is_interrupt,
            ended_wait,
            was_open_at_level,
        });
        self.tell(Event::Entered { row: index, address, is_interrupt, tick: now.ticks });
    }

    /// Ends the innermost calls. Those that did not return have no cost to compare.
    fn leave(&mut self, count: usize, now: Time, returned: bool) {
        for _ in 0..count {
            self.charge(now);
            self.end_passes_in_call(now, returned);
            let Some(frame) = self.frames.pop() else { return };
            let cost = now - self.excluded - frame.start;
            self.book(frame.row, frame.was_open_at_level, cost, returned);
            self.tell(Event::Left { cycles: cost.cycles, tick: now.ticks });
            if frame.is_interrupt {
                self.excluded += cost;
                self.interrupt_level -= 1;
                self.resumed_at =
                    (returned && !frame.ended_wait).then_some(frame.link.return_address);
            }
        }
    }

    /// Enters the cost of a call, or of a pass through a region, in its row.
    #[inline]
    fn book(&mut self, index: usize, was_open_at_level: Option<u32>, cost: Time, finished: bool) {
        let row = &mut self.rows[index];
        row.open_at_level = was_open_at_level;
        // A recursive call's cycles are already in those of the call around it.
        if was_open_at_level != Some(self.interrupt_level) {
            row.total += cost;
        }
        if finished {
            row.finished_calls += 1;
            row.finished_cycles += cost.cycles;
            (row.min, row.max) = (row.min.min(cost.cycles), row.max.max(cost.cycles));
            row.max_ticks = row.max_ticks.max(cost.ticks);
            self.tell(Event::Finished { row: index, cycles: cost.cycles });
        }
    }

    #[inline]
    fn tell(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.push(event);
        }
    }

    fn charge(&mut self, now: Time) {
        let row = self.frames.last().map_or(TOP_LEVEL, |frame| frame.row);
        let cycles = now.cycles - self.charged_to;
        self.rows[row].own_cycles += cycles;
        for pass in self.passes.iter().rev().take_while(|pass| pass.depth == self.frames.len()) {
            self.rows[pass.row].own_cycles += cycles;
        }
        self.charged_to = now.cycles;
    }
}

fn link_at(machine: &Machine, slot: u16) -> Link {
    Link { s_after: slot.wrapping_add(2), return_address: machine.peek_word(slot), dropped: false }
}

impl Time {
    #[inline(always)]
    pub(crate) fn of(machine: &Machine) -> Self {
        Self { cycles: machine.cycle(), ticks: machine.tick() }
    }
}

impl Sub for Time {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { cycles: self.cycles - other.cycles, ticks: self.ticks - other.ticks }
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = Self { cycles: self.cycles + other.cycles, ticks: self.ticks + other.ticks };
    }
}
