//! The memory as decoded instructions use it. It refuses whatever needs an ordinary step.

use cyclescope_m6809::{Cpu, InterruptLines, Jump, PlainMemory, WINDOW};

use super::cache::{CODE_END, CodeCache, CodePage, STRETCH};
use super::time::{Case, Slot, Time};
use crate::addresses::SAM_SET_ALL_RAM;
use crate::board::Board;
use crate::memory::{PageMap, Parts};
use crate::observer::{Access, Observer, SkippedJump};
use crate::peripherals::Peripherals;
use crate::sam::Sam;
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

/// What stays in one place during a run.
pub(super) struct Shared<'a, T, O> {
    bytes: &'a mut [u8],
    ram_size: usize,
    map: &'a PageMap,
    map_of_other_type: Option<&'a PageMap>,
    /// The memory's, with any change of map type.
    pub(super) sam: Sam,
    cache: &'a CodeCache,
    marks: &'a [u8],
    peripherals: &'a Peripherals,
    plan: DrawingPlan,
    is_native: bool,
    may_unmask: bool,
    /// Whether the observer needs any data.
    watches_data: bool,
    observer: &'a mut O,
    pub(super) time: T,
}

/// An instruction's page and address, and the time there.
pub(super) struct Position<'a, T: Time> {
    pub(super) page: &'a CodePage,
    pub(super) pc: u16,
    pub(super) left: u64,
    pub(super) phase: T::Phase,
}

/// The memory, for one instruction.
pub(super) struct FastBus<'r, 'a, T: Time, O> {
    shared: &'r mut Shared<'a, T, O>,
    at: Position<'a, T>,
    next_page: &'a CodePage,
    case: Case,
}

impl<'a, T: Time, O: Observer> Shared<'a, T, O> {
    #[inline(always)]
    pub(super) fn new(board: &'a mut Board, cpu: &Cpu, time: T, observer: &'a mut O) -> Self {
        let sam = board.memory.sam();
        let Parts { map, map_of_other_type, cache, bytes, ram_size } = board.memory.parts();
        Self {
            bytes,
            ram_size,
            map,
            map_of_other_type,
            sam,
            cache,
            marks: cache.marks(),
            peripherals: &board.peripherals,
            plan: board.display.plan,
            is_native: cpu.registers.is_native(),
            may_unmask: board.lines == InterruptLines::NONE,
            watches_data: observer.needs_any_data(),
            observer,
            time,
        }
    }

    #[inline(always)]
    pub(super) fn page_at(&self, address: u16) -> Option<&'a CodePage> {
        self.cache.page(self.map.stretch(address), self.is_native)
    }

    #[inline(always)]
    fn allow_data(
        &self,
        access: Access,
        address: u16,
        in_ram: Option<u32>,
        count: u8,
    ) -> Option<()> {
        allow(
            !(O::SEES_BUS
                && self.watches_data
                && self.observer.needs_data(access, address, in_ram, count)),
        )
    }
}

impl<'r, 'a, T: Time, O: Observer> FastBus<'r, 'a, T, O> {
    #[inline(always)]
    pub(super) fn new(shared: &'r mut Shared<'a, T, O>, at: Position<'a, T>) -> Self {
        Self { shared, next_page: at.page, at, case: Case::default() }
    }

    /// Ends the instruction, which has led to `pc`.
    #[inline(always)]
    pub(super) fn end(self, pc: u16) -> Position<'a, T> {
        let slot = self.slot();
        let (left, phase) = self.shared.time.end(self.at.left, self.at.phase, slot, self.case);
        Position { page: self.next_page, pc, left, phase }
    }

    #[inline(always)]
    fn slot(&self) -> Slot<'a> {
        (self.at.page, usize::from(self.at.pc) % STRETCH)
    }

    #[inline(always)]
    fn window(&mut self, address: u16, count: u8) -> Option<&[u8; WINDOW]> {
        let position = self.shared.map.position_of_run(address, count)?;
        self.case.reads_rom = position >= self.shared.ram_size;
        self.shared.bytes.get(position..position + WINDOW)?.first_chunk()
    }

    /// The index in RAM of some bytes that may be written. `reach` bytes from there must be RAM.
    #[inline(always)]
    fn writable(&self, address: u16, count: u8, reach: u8) -> Option<usize> {
        let index = self.shared.map.position_of_run(address, reach)?;
        let marks: &[u8; WINDOW] = self.shared.marks.get(index..index + WINDOW)?.first_chunk()?;
        let is_code = match count {
            1 => marks[0] != 0,
            2 => u16::from_ne_bytes([marks[0], marks[1]]) != 0,
            _ => u128::from_le_bytes(*marks) & MASKS[usize::from(count) % WINDOW] != 0,
        };
        allow(
            !is_code
                && !self
                    .shared
                    .plan
                    .may_have_fetched(index, count, || self.shared.time.latest_end(self.at.left)),
        )?;
        self.shared.allow_data(Access::Write, address, Some(index as u32), count)?;
        Some(index)
    }

    #[inline(always)]
    fn write_at(&mut self, address: u16, index: usize, count: u8) -> Option<&mut [u8; WINDOW]> {
        self.shared.observer.on_skipped_write(address, index as u32, count);
        self.shared.bytes.get_mut(index..index + WINDOW)?.first_chunk_mut()
    }
}

impl<T: Time, O: Observer> PlainMemory for FastBus<'_, '_, T, O> {
    #[inline(always)]
    fn read(&mut self, address: u16, count: u8) -> Option<&[u8; WINDOW]> {
        self.shared.allow_data(Access::Read, address, None, count)?;
        self.window(address, count)
    }

    #[inline(always)]
    fn read_byte(&mut self, address: u16) -> Option<u8> {
        self.shared.allow_data(Access::Read, address, None, 1)?;
        self.window(address, 1).map(|bytes| bytes[0]).or_else(|| {
            // At the address-dependent rate, PIA0 is as slow as RAM.
            self.case.reads_rom = false;
            self.shared
                .peripherals
                .steady_sync_control(address, self.shared.time.latest_end(self.at.left))
        })
    }

    #[inline(always)]
    fn write(&mut self, address: u16, count: u8, reads_next: bool) -> Option<&mut [u8; WINDOW]> {
        let index = self.writable(address, count, count + u8::from(reads_next))?;
        self.write_at(address, index, count)
    }

    /// The SAM's map type is the only such register that it takes.
    #[inline(always)]
    fn strobe(&mut self, address: u16) -> Option<()> {
        let shared = &mut *self.shared;
        allow(address | 1 == SAM_SET_ALL_RAM && !T::IS_UNEVEN && !shared.watches_data)?;
        // A bare machine has RAM here, and no other map.
        let (other, sam) = (shared.map_of_other_type?, shared.sam.after_write(address));
        if sam != shared.sam {
            self.next_page = shared.cache.page(other.stretch(self.at.pc), shared.is_native)?;
            (shared.map, shared.map_of_other_type) = (other, Some(shared.map));
            shared.sam = sam;
        }
        shared.observer.on_skipped_write(address, address.into(), 1);
        Some(())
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
    fn jump(&mut self, jump: Jump) -> Option<()> {
        let (from, to) = (self.at.pc, jump.to);
        allow(to < CODE_END && !self.shared.observer.needs_arrival(to))?;
        let page = match usize::from(to ^ from) {
            ..STRETCH => self.at.page,
            _ => self.shared.page_at(to)?,
        };
        let [cycle, tick] =
            self.shared.time.exact_end(self.at.left, self.at.phase, self.slot(), self.case);
        let (map, bytes, ram_size) = (self.shared.map, &*self.shared.bytes, self.shared.ram_size);
        allow(self.shared.observer.takes_jump(&SkippedJump {
            jump,
            from,
            cycle,
            tick,
            map,
            bytes,
            ram_size,
        }))?;
        self.next_page = page;
        Some(())
    }

    #[inline(always)]
    fn call(&mut self, jump: Jump) -> Option<()> {
        let index = self.writable(jump.s, 2, 2)?;
        // The observer must not see the target as it is before the return address overwrites it.
        allow(self.shared.map.position(jump.to).wrapping_sub(index) >= 2)?;
        self.jump(jump)?;
        self.write_at(jump.s, index, 2)?[..2].copy_from_slice(&jump.next.to_be_bytes());
        Some(())
    }

    #[inline(always)]
    fn unmask(&mut self) -> Option<()> {
        allow(self.shared.may_unmask)
    }

    #[inline(always)]
    fn not_taken(&mut self, saved_cycles: u8) {
        self.case.saved_cycles = Some(saved_cycles);
    }
}

#[inline(always)]
fn allow(is_allowed: bool) -> Option<()> {
    is_allowed.then_some(())
}
