//! The loop over decoded instructions.
//!
//! It stops before any step that has an effect on a device, that the observer needs, or that reaches
//! the deadline, and an ordinary step always follows it. So it need not keep the data bus, or
//! anything else that every step replaces.

use cyclescope_m6809::{Cpu, Decoded, DecodedCpu};

use super::bus::{FastBus, Position, Shared};
use super::cache::{CodePage, STRETCH};
use super::time::{EvenTime, Time, UnevenTime};
use crate::board::Board;
use crate::memory::Parts;
use crate::observer::Observer;
use crate::sam::Rate;

/// A shorter run than this takes longer to start and to end than ordinary steps would take.
const WORTHWHILE_CYCLES: u64 = 12;

/// All that the instructions of a run share.
struct Run<'a, T: Time, O> {
    cpu: DecodedCpu,
    shared: Shared<'a, T, O>,
    /// The instruction that has not run, once it has stopped.
    position: Position<'a, T>,
    /// Whether that is for lack of time.
    is_late: bool,
}

/// Runs an instruction, and then those after it.
type Handler<T, O> =
    for<'a> fn(&mut Run<'a, T, O>, &'a CodePage, u16, u64, &'a Decoded, <T as Time>::Phase);

impl Board {
    /// Runs decoded instructions, and decodes the next if it is due. Returns whether any ran.
    #[inline(always)]
    pub(crate) fn run_decoded(&mut self, cpu: &mut Cpu, observer: &mut impl Observer) -> bool {
        let (pc, is_native) = (cpu.registers.pc, cpu.registers.is_native());
        if !cpu.is_undisturbed(self.lines)
            || self.clock.cycle >= self.deadline
            || self.memory.lacks_mapped_ram()
        {
            return false;
        }
        let Parts { map, cache, bytes, ram_size, .. } = self.memory.parts();
        let stretch = map.stretch(pc);
        if cache.must_wait(stretch, is_native, pc) {
            return false;
        }
        cache.follow(observer);
        let page = cache.page(stretch, is_native);
        if page.is_none_or(|page| page.instructions[usize::from(pc) % STRETCH].is_none()) {
            let (timing, needs) = (cpu.registers.timing(), &|at| observer.needs_arrival(at));
            cache.decode((stretch, timing), (pc, map.position(pc)), (bytes, ram_size), needs);
            return false;
        }
        let start = self.clock.cycle;
        if self.memory.sam().rate() == Rate::AddressDependent {
            self.run_decoded_in::<UnevenTime>(cpu, observer);
        } else {
            self.run_decoded_in::<EvenTime>(cpu, observer);
        }
        let cycles = self.clock.cycle - start;
        if cycles < WORTHWHILE_CYCLES && self.clock.cycle + WORTHWHILE_CYCLES < self.deadline {
            self.memory.parts().cache.hold_back(stretch, is_native, pc);
        }
        cycles > 0
    }

    #[inline(never)]
    fn run_decoded_in<T: Time>(&mut self, cpu: &mut Cpu, observer: &mut impl Observer) {
        let ((time, phase), pc) = (T::new(self), cpu.registers.pc);
        let shared = Shared::new(self, cpu, time, observer);
        let Some(page) = shared.page_at(pc) else { return };
        let position = Position { page, pc, left: 0, phase };
        let mut run = Run { cpu: DecodedCpu::new(cpu), shared, position, is_late: true };
        while run.is_late
            && let Some(more) = run.shared.time.next_slice()
        {
            let Position { page, pc, left, phase } = run.position;
            dispatch(&mut run, page, pc, left + more, phase);
        }
        let Position { pc, left, phase, .. } = run.position;
        run.cpu.finish(cpu, pc);
        let Shared { time, sam, .. } = run.shared;
        time.finish(left, phase, self);
        if sam != self.memory.sam() {
            self.memory.set_sam(sam);
        }
    }
}

/// Calls the handler of the instruction at `pc`, if there is time for it.
///
/// Each handler ends with this, which an optimised build makes a jump. Unlike in a loop round a
/// `match`, the arguments then stay in the host's registers. In any other build the calls nest, but
/// only for one slice of time.
#[inline(always)]
fn dispatch<'a, T: Time, O: Observer>(
    run: &mut Run<'a, T, O>,
    page: &'a CodePage,
    pc: u16,
    left: u64,
    phase: T::Phase,
) {
    let decoded = &page.instructions[usize::from(pc) % STRETCH];
    let (left, is_late) = T::begin(left, decoded);
    if is_late {
        return stop::<T, O, true>(run, page, pc, left, phase);
    }
    Run::<T, O>::HANDLERS.as_flattened()[usize::from(decoded.kind())](
        run, page, pc, left, decoded, phase,
    )
}

fn handle<'a, T: Time, O: Observer, const KIND: u8>(
    run: &mut Run<'a, T, O>,
    page: &'a CodePage,
    pc: u16,
    left: u64,
    decoded: &'a Decoded,
    phase: T::Phase,
) {
    let mut bus = FastBus::new(&mut run.shared, Position { page, pc, left, phase });
    match run.cpu.execute::<KIND>(decoded, pc, &mut bus) {
        Some(next) => {
            let Position { page, pc, left, phase } = bus.end(next);
            dispatch(run, page, pc, left, phase)
        }
        None => stop::<T, O, false>(run, page, pc, left, phase),
    }
}

#[cold]
#[inline(never)]
fn stop<'a, T: Time, O, const IS_LATE: bool>(
    run: &mut Run<'a, T, O>,
    page: &'a CodePage,
    pc: u16,
    left: u64,
    phase: T::Phase,
) {
    let left = T::undo(left, &page.instructions[usize::from(pc) % STRETCH]);
    run.position = Position { page, pc, left, phase };
    run.is_late = IS_LATE;
}

/// The handler of each kind, from the high hexadecimal digits of their numbers.
macro_rules! handlers {
    ($($high:literal)*) => { [$(handlers!(@row $high, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] };
    (@row $high:literal, $($low:literal)*) => { [$(handle::<T, O, { 16 * $high + $low }>),*] };
}

impl<T: Time, O: Observer> Run<'_, T, O> {
    const HANDLERS: [[Handler<T, O>; 16]; 16] = handlers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}
