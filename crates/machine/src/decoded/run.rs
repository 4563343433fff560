//! The loop over decoded instructions.
//!
//! It stops before any step that touches a device, that the observer needs, or that reaches the
//! deadline, and an ordinary step always follows it. So it need not keep the data bus, or anything
//! else that every step replaces.

use cyclescope_m6809::{Cpu, Decoded, DecodedCpu, InterruptLines, PlainMemory, Spill, WINDOW};

use super::cache::{CODE_END, CodeCache, CodePage, STRETCH};
use super::pace::Pace;
use crate::board::Board;
use crate::clock::FAST;
use crate::memory::{PageMap, Parts};
use crate::observer::{Access, Observer};
use crate::sam::Rate;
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

/// The memory, as decoded instructions use it. `IS_UNEVEN` is for the address-dependent rate.
struct FastBus<'a, O, const IS_UNEVEN: bool> {
    bytes: &'a mut [u8],
    ram_size: usize,
    map: &'a PageMap,
    cache: &'a CodeCache,
    marks: &'a [u8],
    /// That of PC.
    page: &'a CodePage,
    is_native: bool,
    plan: &'a DrawingPlan,
    may_unmask: bool,
    observer: &'a mut O,
    /// The address of the instruction that is running.
    pc: u16,
    /// The cycles that may still run, after that instruction. At the address-dependent rate they are
    /// fast cycles, and include its own.
    left: u64,
    /// That instruction has ended by `left` times `period` ticks before this one.
    end_tick: u64,
    period: u64,
    /// The cycles that have run. It is kept only at the address-dependent rate.
    cycles: u64,
    /// The instruction has the second case of its [`Pace`].
    is_second_case: bool,
}

impl Board {
    /// Runs decoded instructions, and decodes the next if it is due. Returns whether any ran.
    #[inline(always)]
    pub(crate) fn run_decoded(&mut self, cpu: &mut Cpu, observer: &mut impl Observer) -> bool {
        let (pc, is_native) = (cpu.registers.pc, cpu.registers.is_native());
        if !cpu.is_undisturbed(self.lines) || self.clock.cycle >= self.deadline {
            return false;
        }
        let Parts { map, cache, bytes, ram_size } = self.memory.parts();
        let stretch = map.stretch(pc);
        let page = cache.page(stretch, is_native);
        if page.is_none_or(|page| page.instructions[usize::from(pc) % STRETCH].is_none()) {
            if cache.is_due(stretch, is_native, pc) {
                let timing = cpu.registers.timing();
                cache.decode((stretch, timing), (pc, map.position(pc)), (bytes, ram_size));
            }
            return false;
        }
        let start = self.clock.cycle;
        if self.memory.sam().rate() == Rate::AddressDependent {
            self.run_unevenly(cpu, observer);
        } else {
            self.run_evenly(cpu, observer);
        }
        self.clock.cycle != start
    }

    #[inline(never)]
    fn run_evenly(&mut self, cpu: &mut Cpu, observer: &mut impl Observer) {
        let Some(mut bus) = self.fast_bus::<_, false>(cpu, observer) else { return };
        let mut registers = Spill::default();
        let mut fast = DecodedCpu::new(cpu, &mut registers);
        loop {
            bus.pc = fast.pc();
            let decoded = &bus.page.instructions[usize::from(bus.pc) % STRETCH];
            let is_late;
            (bus.left, is_late) = bus.left.overflowing_sub(decoded.cycles().into());
            if is_late || bus.run(&mut fast, decoded).is_none() {
                break;
            }
        }
        // The last has not run. Finding it again leaves the loop one value fewer to hold.
        let page = bus.cache.page(bus.map.stretch(bus.pc), bus.is_native);
        let unspent =
            page.map_or(0, |page| page.instructions[usize::from(bus.pc) % STRETCH].cycles());
        let left = bus.left.wrapping_add(unspent.into());
        fast.finish(cpu);
        self.clock.cycle = self.deadline - 1 - left;
    }

    #[inline(never)]
    fn run_unevenly(&mut self, cpu: &mut Cpu, observer: &mut impl Observer) {
        let mut phase = self.clock.phase();
        let Some(mut bus) = self.fast_bus::<_, true>(cpu, observer) else { return };
        let mut registers = Spill::default();
        let (mut fast, allowed) = (DecodedCpu::new(cpu, &mut registers), bus.left);
        loop {
            (bus.pc, bus.is_second_case) = (fast.pc(), false);
            let (page, index) = (bus.page, usize::from(bus.pc) % STRETCH);
            let decoded = &page.instructions[index];
            if bus.left <= Pace::LONGEST || bus.run(&mut fast, decoded).is_none() {
                break;
            }
            let (length, next) = page.paces[index].after(phase, bus.is_second_case);
            (bus.left, phase) = (bus.left - u64::from(length), next);
            bus.cycles = bus.cycles.wrapping_add(decoded.cycles().into());
        }
        let (cycles, ticks) = (bus.cycles, (allowed - bus.left) * FAST);
        fast.finish(cpu);
        if cycles > 0 {
            self.clock.skip(cycles, ticks, phase);
            self.set_deadline(self.deadline_tick);
        }
    }

    #[inline(always)]
    fn fast_bus<'a, O, const IS_UNEVEN: bool>(
        &'a mut self,
        cpu: &Cpu,
        observer: &'a mut O,
    ) -> Option<FastBus<'a, O, IS_UNEVEN>> {
        let (pc, is_native) = (cpu.registers.pc, cpu.registers.is_native());
        let (now, period) = (self.clock.now(), self.clock.period());
        let (left, end_tick) = if IS_UNEVEN {
            let left = self.deadline_tick.saturating_sub(now) / FAST;
            (left, now + (left + Pace::LONGEST) * FAST)
        } else {
            (self.deadline - 1 - self.clock.cycle, self.clock.end_of(self.deadline - 1))
        };
        let Parts { map, cache, bytes, ram_size } = self.memory.parts();
        Some(FastBus {
            bytes,
            ram_size,
            map,
            cache,
            marks: cache.marks(),
            page: cache.page(map.stretch(pc), is_native)?,
            is_native,
            plan: &self.display.plan,
            may_unmask: self.lines == InterruptLines::NONE,
            observer,
            pc,
            left,
            end_tick,
            period,
            cycles: 0,
            is_second_case: false,
        })
    }
}

impl<O: Observer, const IS_UNEVEN: bool> FastBus<'_, O, IS_UNEVEN> {
    #[inline(always)]
    fn run(&mut self, cpu: &mut DecodedCpu, decoded: &Decoded) -> Option<()> {
        allow(!self.observer.needs_arrival(self.pc.wrapping_add(decoded.length().into())))?;
        cpu.execute(decoded, self)
    }

    #[inline(always)]
    fn window(&mut self, address: u16, count: u8) -> Option<&[u8; WINDOW]> {
        let position = self.map.position_of_run(address, count)?;
        if IS_UNEVEN {
            self.is_second_case = position >= self.ram_size;
        }
        self.bytes.get(position..position + WINDOW)?.first_chunk()
    }
}

impl<O: Observer, const IS_UNEVEN: bool> PlainMemory for FastBus<'_, O, IS_UNEVEN> {
    #[inline(always)]
    fn read(&mut self, address: u16, count: u8) -> Option<&[u8; WINDOW]> {
        allow(!self.observer.needs_data(Access::Read, address, None, count))?;
        self.window(address, count)
    }

    #[inline(always)]
    fn write(&mut self, address: u16, count: u8) -> Option<&mut [u8; WINDOW]> {
        let index = self.map.position_of_run(address, count)?;
        let marks: &[u8; WINDOW] = self.marks.get(index..index + WINDOW)?.first_chunk()?;
        let is_code = match count {
            1 => marks[0] != 0,
            2 => u16::from_ne_bytes([marks[0], marks[1]]) != 0,
            _ => u128::from_le_bytes(*marks) & MASKS[usize::from(count) % WINDOW] != 0,
        };
        let now = || self.end_tick - self.left * self.period;
        allow(!is_code && !self.plan.may_have_fetched(index, count, now))?;
        allow(!self.observer.needs_data(Access::Write, address, Some(index as u32), count))?;
        let bytes = self.bytes.get_mut(index..index + WINDOW)?.first_chunk_mut()?;
        self.observer.on_skipped_write(address, index as u32, count);
        Some(bytes)
    }

    #[inline(always)]
    fn probe(&mut self, address: u16) -> Option<()> {
        self.window(address, 1).map(|_| ())
    }

    /// A pace has no case for a pointer in ROM to RAM, or the reverse.
    #[inline(always)]
    fn indirect(&mut self) -> Option<()> {
        allow(!IS_UNEVEN)
    }

    #[inline(always)]
    fn branch(&mut self, to: u16) -> Option<()> {
        allow(!self.observer.needs_arrival(to))
    }

    #[inline(always)]
    fn jump(&mut self, to: u16, is_plain: bool) -> Option<()> {
        let is_needed =
            self.observer.needs_jump(self.pc, to, is_plain) || self.observer.needs_arrival(to);
        allow(!is_needed && to < CODE_END)?;
        if usize::from(to ^ self.pc) >= STRETCH {
            self.page = self.cache.page(self.map.stretch(to), self.is_native)?;
        }
        Some(())
    }

    #[inline(always)]
    fn move_stack(&mut self, to: u16) -> Option<()> {
        allow(!self.observer.needs_jump(self.pc, to, false))
    }

    #[inline(always)]
    fn unmask(&mut self) -> Option<()> {
        allow(self.may_unmask)
    }

    #[inline(always)]
    fn not_taken(&mut self, saved_cycles: u8) {
        if IS_UNEVEN {
            self.cycles = self.cycles.wrapping_sub(saved_cycles.into());
            self.is_second_case = true;
        } else {
            self.left += u64::from(saved_cycles);
        }
    }
}

#[inline(always)]
fn allow(is_allowed: bool) -> Option<()> {
    is_allowed.then_some(())
}
