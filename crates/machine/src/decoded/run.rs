//! The loop over decoded instructions.
//!
//! It stops before any step that touches a device, that the observer needs, or that reaches the
//! deadline, and an ordinary step always follows it. So it need not keep the data bus, or anything
//! else that every step replaces.

use cyclescope_m6809::{Cpu, DecodedCpu, Spill};

use super::bus::FastBus;
use super::cache::STRETCH;
use super::time::{EvenTime, Time, UnevenTime};
use crate::board::Board;
use crate::memory::Parts;
use crate::observer::Observer;
use crate::sam::Rate;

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
            self.run_decoded_in::<UnevenTime>(cpu, observer);
        } else {
            self.run_decoded_in::<EvenTime>(cpu, observer);
        }
        self.clock.cycle != start
    }

    #[inline(never)]
    fn run_decoded_in<T: Time>(&mut self, cpu: &mut Cpu, observer: &mut impl Observer) {
        let time = T::new(self);
        let Some(mut bus) = FastBus::new(self, cpu, time, observer) else { return };
        let mut spill = Spill::default();
        let mut fast = DecodedCpu::new(cpu, &mut spill);
        while bus.run(&mut fast).is_some() {}
        fast.finish(cpu);
        bus.finish().finish(self);
    }
}
