//! The memory as decoded instructions use it. It refuses whatever needs an ordinary step.

use cyclescope_m6809::{Cpu, DecodedCpu, InterruptLines, Jump, PlainMemory, WINDOW};

use super::cache::{CODE_END, CodeCache, CodePage, STRETCH};
use super::time::{Slot, Time};
use crate::board::Board;
use crate::memory::{PageMap, Parts};
use crate::observer::{Access, Observer, SkippedJump};
use crate::video::plan::DrawingPlan;

/// By a count of bytes, a mask for that many marks.
const MASKS: [u128; WINDOW] = {
    let (mut masks, mut count) = ([0; WINDOW], 0);
    while count < WINDOW {
        masks[count] = (1 << (8 * count)) - 1;
        count += 1;
    }
    masks
};

pub(super) struct FastBus<'a, T, O> {
    bytes: &'a mut [u8],
    ram_size: usize,
    map: &'a PageMap,
    cache: &'a CodeCache,
    marks: &'a [u8],
    is_native: bool,
    plan: &'a DrawingPlan,
    may_unmask: bool,
    observer: &'a mut O,
    time: T,
    /// The address of the instruction that is running, and the page that it is in.
    pc: u16,
    page: &'a CodePage,
}

impl<'a, T: Time, O: Observer> FastBus<'a, T, O> {
    #[inline(always)]
    pub(super) fn new(
        board: &'a mut Board,
        cpu: &Cpu,
        time: T,
        observer: &'a mut O,
    ) -> Option<Self> {
        let (pc, is_native) = (cpu.registers.pc, cpu.registers.is_native());
        let Parts { map, cache, bytes, ram_size } = board.memory.parts();
        let marks = cache.marks();
        // Knowing this, the compiler checks a write against only one of the two lengths.
        allow(marks.len() <= bytes.len())?;
        Some(Self {
            bytes,
            ram_size,
            map,
            cache,
            marks,
            is_native,
            plan: &board.display.plan,
            may_unmask: board.lines == InterruptLines::NONE,
            observer,
            time,
            pc,
            page: cache.page(map.stretch(pc), is_native)?,
        })
    }

    /// Runs the instruction at PC, if it can.
    #[inline(always)]
    pub(super) fn run(&mut self, cpu: &mut DecodedCpu) -> Option<()> {
        self.pc = cpu.pc();
        let slot @ (page, index) = self.slot();
        let decoded = &page.instructions[index];
        allow(self.time.begin(slot))?;
        allow(!self.observer.needs_arrival(self.pc.wrapping_add(decoded.length().into())))?;
        cpu.execute(decoded, self)?;
        self.time.end(slot);
        Some(())
    }

    /// Gives the time back, once [`Self::run`] has failed.
    #[inline(always)]
    pub(super) fn finish(mut self) -> T {
        self.time.undo(self.slot());
        self.time
    }

    #[inline(always)]
    fn slot(&self) -> Slot<'a> {
        (self.page, usize::from(self.pc) % STRETCH)
    }

    #[inline(always)]
    fn window(&mut self, address: u16, count: u8) -> Option<&[u8; WINDOW]> {
        let position = self.map.position_of_run(address, count)?;
        self.time.note_read(position < self.ram_size);
        self.bytes.get(position..position + WINDOW)?.first_chunk()
    }

    /// The index in RAM of some bytes that may be written. `reach` bytes from there must be RAM.
    #[inline(always)]
    fn writable(&self, address: u16, count: u8, reach: u8) -> Option<usize> {
        let index = self.map.position_of_run(address, reach)?;
        let marks: &[u8; WINDOW] = self.marks.get(index..index + WINDOW)?.first_chunk()?;
        let is_code = match count {
            1 => marks[0] != 0,
            2 => u16::from_ne_bytes([marks[0], marks[1]]) != 0,
            _ => u128::from_le_bytes(*marks) & MASKS[usize::from(count) % WINDOW] != 0,
        };
        allow(!is_code && !self.plan.may_have_fetched(index, count, || self.time.latest_end()))?;
        allow(!self.observer.needs_data(Access::Write, address, Some(index as u32), count))?;
        Some(index)
    }

    #[inline(always)]
    fn write_at(&mut self, address: u16, index: usize, count: u8) -> Option<&mut [u8; WINDOW]> {
        self.observer.on_skipped_write(address, index as u32, count);
        self.bytes.get_mut(index..index + WINDOW)?.first_chunk_mut()
    }
}

impl<T: Time, O: Observer> PlainMemory for FastBus<'_, T, O> {
    #[inline(always)]
    fn read(&mut self, address: u16, count: u8) -> Option<&[u8; WINDOW]> {
        allow(!self.observer.needs_data(Access::Read, address, None, count))?;
        self.window(address, count)
    }

    #[inline(always)]
    fn write(&mut self, address: u16, count: u8, reads_next: bool) -> Option<&mut [u8; WINDOW]> {
        let index = self.writable(address, count, count + u8::from(reads_next))?;
        self.write_at(address, index, count)
    }

    #[inline(always)]
    fn probe(&mut self, address: u16) -> Option<()> {
        self.window(address, 1).map(|_| ())
    }

    /// A pace has no case for a pointer in ROM to RAM, or the reverse.
    #[inline(always)]
    fn indirect(&mut self) -> Option<()> {
        allow(!T::IS_UNEVEN)
    }

    #[inline(always)]
    fn branch(&mut self, to: u16) -> Option<()> {
        allow(!self.observer.needs_arrival(to))
    }

    #[inline(always)]
    fn jump(&mut self, jump: Jump) -> Option<()> {
        let (from, to) = (self.pc, jump.to);
        allow(to < CODE_END && !self.observer.needs_arrival(to))?;
        let page = match usize::from(to ^ from) {
            ..STRETCH => self.page,
            _ => self.cache.page(self.map.stretch(to), self.is_native)?,
        };
        let [cycle, tick] = self.time.exact_end(self.slot());
        let (map, bytes) = (self.map, &*self.bytes);
        allow(self.observer.takes_jump(&SkippedJump { jump, from, cycle, tick, map, bytes }))?;
        self.page = page;
        Some(())
    }

    #[inline(always)]
    fn call(&mut self, jump: Jump) -> Option<()> {
        let index = self.writable(jump.s, 2, 2)?;
        // The observer must not see the target as it is before the return address overwrites it.
        allow(self.map.position(jump.to).wrapping_sub(index) >= 2)?;
        self.jump(jump)?;
        self.write_at(jump.s, index, 2)?[..2].copy_from_slice(&jump.next.to_be_bytes());
        Some(())
    }

    #[inline(always)]
    fn unmask(&mut self) -> Option<()> {
        allow(self.may_unmask)
    }

    #[inline(always)]
    fn not_taken(&mut self, saved_cycles: u8) {
        self.time.note_branch_not_taken(saved_cycles);
    }
}

#[inline(always)]
fn allow(is_allowed: bool) -> Option<()> {
    is_allowed.then_some(())
}
