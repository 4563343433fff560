//! Counting the time that decoded instructions take, at each kind of rate.

use super::cache::CodePage;
use super::pace::Pace;
use crate::board::Board;
use crate::clock::{FAST, Phase};

/// An instruction, by its page and its index there.
pub(super) type Slot<'a> = (&'a CodePage, usize);

/// The time until a board's deadline, which must be after its latest cycle.
pub(super) trait Time {
    /// Whether the length of a cycle depends on its address.
    const IS_UNEVEN: bool;

    fn new(board: &Board) -> Self;

    /// Begins an instruction, and returns whether it will end before the deadline.
    fn begin(&mut self, slot: Slot) -> bool;

    /// Takes back the latest [`Self::begin`].
    fn undo(&mut self, slot: Slot);

    fn end(&mut self, slot: Slot);

    fn note_read(&mut self, is_ram: bool);

    fn note_branch_not_taken(&mut self, saved_cycles: u8);

    /// A tick by which the instruction will have ended.
    fn latest_end(&self) -> u64;

    /// The cycle and the tick at which it ends, once it has made its reads.
    fn exact_end(&self, slot: Slot) -> [u64; 2];

    /// Moves the board's clock on.
    fn finish(self, board: &mut Board);
}

pub(super) struct EvenTime {
    /// The cycles from the end of the instruction to the last that it may take.
    left: u64,
    last_cycle: u64,
    last_tick: u64,
    period: u64,
}

pub(super) struct UnevenTime {
    /// The fast cycles from the start of the instruction to `last_tick`.
    left: u64,
    last_tick: u64,
    cycle: u64,
    phase: Phase,
    /// The instruction has the second case of its [`Pace`].
    is_second_case: bool,
}

#[inline(always)]
fn cycles((page, index): Slot) -> u64 {
    page.instructions[index].cycles().into()
}

impl Time for EvenTime {
    const IS_UNEVEN: bool = false;

    #[inline(always)]
    fn new(Board { clock, deadline, .. }: &Board) -> Self {
        let last_cycle = deadline - 1;
        let (last_tick, period) = (clock.end_of(last_cycle), clock.period());
        Self { left: last_cycle - clock.cycle, last_cycle, last_tick, period }
    }

    #[inline(always)]
    fn begin(&mut self, slot: Slot) -> bool {
        let is_late;
        (self.left, is_late) = self.left.overflowing_sub(cycles(slot));
        !is_late
    }

    #[inline(always)]
    fn undo(&mut self, slot: Slot) {
        self.left = self.left.wrapping_add(cycles(slot));
    }

    #[inline(always)]
    fn end(&mut self, _: Slot) {}

    #[inline(always)]
    fn note_read(&mut self, _: bool) {}

    #[inline(always)]
    fn note_branch_not_taken(&mut self, saved_cycles: u8) {
        self.left += u64::from(saved_cycles);
    }

    #[inline(always)]
    fn latest_end(&self) -> u64 {
        self.last_tick - self.left * self.period
    }

    #[inline(always)]
    fn exact_end(&self, _: Slot) -> [u64; 2] {
        [self.last_cycle - self.left, self.latest_end()]
    }

    #[inline(always)]
    fn finish(self, board: &mut Board) {
        board.clock.cycle = self.last_cycle - self.left;
    }
}

impl Time for UnevenTime {
    const IS_UNEVEN: bool = true;

    #[inline(always)]
    fn new(Board { clock, deadline_tick, .. }: &Board) -> Self {
        let left = deadline_tick.saturating_sub(clock.now()) / FAST;
        let last_tick = clock.now() + left * FAST;
        Self { left, last_tick, cycle: clock.cycle, phase: clock.phase(), is_second_case: false }
    }

    #[inline(always)]
    fn begin(&mut self, _: Slot) -> bool {
        self.is_second_case = false;
        self.left > Pace::LONGEST
    }

    #[inline(always)]
    fn undo(&mut self, _: Slot) {}

    #[inline(always)]
    fn end(&mut self, slot @ (page, index): Slot) {
        let (length, phase) = page.paces[index].after(self.phase, self.is_second_case);
        (self.left, self.phase) = (self.left - u64::from(length), phase);
        self.cycle += cycles(slot);
    }

    #[inline(always)]
    fn note_read(&mut self, is_ram: bool) {
        self.is_second_case = !is_ram;
    }

    #[inline(always)]
    fn note_branch_not_taken(&mut self, saved_cycles: u8) {
        self.cycle -= u64::from(saved_cycles);
        self.is_second_case = true;
    }

    #[inline(always)]
    fn latest_end(&self) -> u64 {
        self.last_tick - (self.left - Pace::LONGEST) * FAST
    }

    #[inline(always)]
    fn exact_end(&self, slot @ (page, index): Slot) -> [u64; 2] {
        let (length, _) = page.paces[index].after(self.phase, self.is_second_case);
        [self.cycle + cycles(slot), self.last_tick - (self.left - u64::from(length)) * FAST]
    }

    #[inline(always)]
    fn finish(self, board: &mut Board) {
        if self.cycle > board.clock.cycle {
            board.clock.skip_to(self.cycle, self.last_tick - self.left * FAST, self.phase);
            board.set_deadline(board.deadline_tick);
        }
    }
}
