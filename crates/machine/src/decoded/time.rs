//! Counting the time that decoded instructions take, at each kind of rate.
//!
//! The time until the deadline is handed out in slices. `left` is what remains of those so far.

use cyclescope_m6809::Decoded;

use super::cache::CodePage;
use super::pace::Pace;
use crate::board::Board;
use crate::clock::{FAST, Phase};

/// The most cycles in a slice.
const SLICE: u64 = 1024;

/// An instruction, by its page and its index there.
pub(super) type Slot<'a> = (&'a CodePage, usize);

/// What an instruction has met that decides its time.
#[derive(Clone, Copy, Default)]
pub(super) struct Case {
    pub(super) reads_rom: bool,
    /// For a branch that is not taken.
    pub(super) saved_cycles: Option<u8>,
}

/// The time until a board's deadline, which must be after its latest cycle.
pub(super) trait Time: Sized {
    /// Whether the length of a cycle depends on its address.
    const IS_UNEVEN: bool;
    type Phase: Copy;

    fn new(board: &Board) -> (Self, Self::Phase);

    /// What to add to `left`, unless all the time has been handed out.
    fn next_slice(&mut self) -> Option<u64>;

    /// `left` during an instruction, and whether there is no time for it.
    fn begin(left: u64, decoded: &Decoded) -> (u64, bool);

    /// Takes that back.
    fn undo(left: u64, decoded: &Decoded) -> u64;

    /// `left` and the phase after the instruction.
    fn end(&mut self, left: u64, phase: Self::Phase, slot: Slot, case: Case) -> (u64, Self::Phase);

    /// A tick by which the instruction will have ended.
    fn latest_end(&self, left: u64) -> u64;

    /// The cycle and the tick at which a jump ends.
    fn exact_end(&self, left: u64, phase: Self::Phase, slot: Slot, case: Case) -> [u64; 2];

    /// Moves the board's clock on.
    fn finish(self, left: u64, phase: Self::Phase, board: &mut Board);
}

/// `left` is in cycles, from the end of the instruction.
pub(super) struct EvenTime {
    unsliced: u64,
    /// Where the slices so far end.
    end_cycle: u64,
    end_tick: u64,
    period: u64,
}

/// `left` is in fast cycles, from the start of the instruction.
pub(super) struct UnevenTime {
    unsliced: u64,
    end_tick: u64,
    /// That of the start of the instruction.
    cycle: u64,
}

#[inline(always)]
fn take_slice(unsliced: &mut u64) -> Option<u64> {
    let slice = SLICE.min(*unsliced);
    *unsliced -= slice;
    (slice > 0).then_some(slice)
}

impl Time for EvenTime {
    const IS_UNEVEN: bool = false;
    type Phase = ();

    #[inline(always)]
    fn new(Board { clock, deadline, .. }: &Board) -> (Self, ()) {
        // The first cycle after a change of rate may be longer than the rest.
        let (end_cycle, period) = (clock.cycle, clock.period());
        let end_tick = clock.end_of(end_cycle + 1) - period;
        (Self { unsliced: deadline - 1 - end_cycle, end_cycle, end_tick, period }, ())
    }

    #[inline(always)]
    fn next_slice(&mut self) -> Option<u64> {
        let slice = take_slice(&mut self.unsliced)?;
        self.end_cycle += slice;
        self.end_tick += slice * self.period;
        Some(slice)
    }

    #[inline(always)]
    fn begin(left: u64, decoded: &Decoded) -> (u64, bool) {
        left.overflowing_sub(decoded.cycles().into())
    }

    #[inline(always)]
    fn undo(left: u64, decoded: &Decoded) -> u64 {
        left.wrapping_add(decoded.cycles().into())
    }

    #[inline(always)]
    fn end(&mut self, left: u64, (): (), _: Slot, case: Case) -> (u64, ()) {
        (left + u64::from(case.saved_cycles.unwrap_or(0)), ())
    }

    #[inline(always)]
    fn latest_end(&self, left: u64) -> u64 {
        self.end_tick - left * self.period
    }

    #[inline(always)]
    fn exact_end(&self, left: u64, (): (), _: Slot, _: Case) -> [u64; 2] {
        [self.end_cycle - left, self.latest_end(left)]
    }

    #[inline(always)]
    fn finish(self, left: u64, (): (), board: &mut Board) {
        board.clock.cycle = self.end_cycle - left;
    }
}

impl UnevenTime {
    /// An instruction's cycles, its length in fast cycles, and the phase after it.
    #[inline(always)]
    fn cost(phase: Phase, (page, index): Slot, case: Case) -> (u64, u64, Phase) {
        let cycles = page.instructions[index].cycles() - case.saved_cycles.unwrap_or(0);
        let is_second_case = case.reads_rom || case.saved_cycles.is_some();
        let (length, phase) = page.paces[index].after(phase, is_second_case);
        (cycles.into(), length.into(), phase)
    }
}

impl Time for UnevenTime {
    const IS_UNEVEN: bool = true;
    type Phase = Phase;

    #[inline(always)]
    fn new(Board { clock, deadline_tick, .. }: &Board) -> (Self, Phase) {
        let unsliced = deadline_tick.saturating_sub(clock.now()) / FAST;
        (Self { unsliced, end_tick: clock.now(), cycle: clock.cycle }, clock.phase())
    }

    #[inline(always)]
    fn next_slice(&mut self) -> Option<u64> {
        let slice = take_slice(&mut self.unsliced)?;
        self.end_tick += slice * FAST;
        Some(slice)
    }

    #[inline(always)]
    fn begin(left: u64, _: &Decoded) -> (u64, bool) {
        (left, left <= Pace::LONGEST)
    }

    #[inline(always)]
    fn undo(left: u64, _: &Decoded) -> u64 {
        left
    }

    #[inline(always)]
    fn end(&mut self, left: u64, phase: Phase, slot: Slot, case: Case) -> (u64, Phase) {
        let (cycles, length, phase) = Self::cost(phase, slot, case);
        self.cycle += cycles;
        (left - length, phase)
    }

    #[inline(always)]
    fn latest_end(&self, left: u64) -> u64 {
        self.end_tick - (left - Pace::LONGEST) * FAST
    }

    #[inline(always)]
    fn exact_end(&self, left: u64, phase: Phase, slot: Slot, case: Case) -> [u64; 2] {
        let (cycles, length, _) = Self::cost(phase, slot, case);
        [self.cycle + cycles, self.end_tick - (left - length) * FAST]
    }

    #[inline(always)]
    fn finish(self, left: u64, phase: Phase, board: &mut Board) {
        if self.cycle > board.clock.cycle {
            board.clock.skip_to(self.cycle, self.end_tick - left * FAST, phase);
            board.set_deadline(board.deadline_tick);
        }
    }
}
