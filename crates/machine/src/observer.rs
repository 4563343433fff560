//! Watching a run: its steps, and if need be its bus cycles.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use cyclescope_m6809::{Bus, InterruptLines, Jump, Step};

use crate::board::Board;
use crate::memory::PageMap;
use crate::{Machine, UnsupportedOperation};

/// Watches a run without changing it. `()` watches nothing, and costs nothing.
///
/// It is told of every step, unless it [lets steps be skipped](Self::may_skip_steps).
pub trait Observer {
    /// Whether [`Self::may_skip_steps`] is ever true.
    const SKIPS_STEPS: bool = false;

    /// Whether [`Self::taps`] is ever true.
    const SEES_BUS: bool = false;

    /// Whether this cycle is for [`Self::on_cycle`].
    #[inline(always)]
    fn taps(&self, _access: Access, _address: u16) -> bool {
        false
    }

    /// Called after each cycle that it taps.
    fn on_cycle(&mut self, _cycle: BusCycle) {}

    /// Called after each step, and may stop the run. One [`Step::Wait`] can cover many cycles.
    #[inline(always)]
    fn after_step(&mut self, _step: Step, _machine: &Machine) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Called after [`Self::after_step`] for each unsupported operation of that step.
    /// It may stop the run.
    fn on_unsupported(
        &mut self,
        _operation: UnsupportedOperation,
        _machine: &Machine,
    ) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Whether the machine may now leave out [`Self::after_step`] and [`Self::on_cycle`] for steps
    /// that the methods below do not ask for. It then runs several times as fast. A step
    /// that is not an instruction, or that ends a run, is never skipped.
    #[inline(always)]
    fn may_skip_steps(&self) -> bool {
        Self::SKIPS_STEPS
    }

    /// Whether it must be told of every step that leaves PC at this address.
    #[inline(always)]
    fn needs_arrival(&self, _pc: u16) -> bool {
        false
    }

    /// It must change whenever [`Self::needs_arrival`] becomes true for an address.
    #[inline(always)]
    fn arrivals_revision(&self) -> Revision {
        Revision::default()
    }

    /// Offers it a step that is not [`Step::Plain`], or a plain one that crosses a multiple of
    /// $1000. If it returns true the step is skipped. Otherwise it is told of it as usual.
    #[inline(always)]
    fn takes_jump(&mut self, _jump: &SkippedJump) -> bool {
        true
    }

    /// Whether [`Self::needs_data`] is true for any address. It is asked only if it sees the bus.
    #[inline(always)]
    fn needs_any_data(&self) -> bool {
        false
    }

    /// Whether it must be told of a step that reads or writes `count` bytes of data from an address
    /// on. A write has a physical address too.
    #[inline(always)]
    fn needs_data(&self, _: Access, _address: u16, _ram_address: Option<u32>, _count: u8) -> bool {
        false
    }

    /// Called as a skipped step writes `count` bytes from an address on. If that is not RAM's, it
    /// stands for the physical address too.
    #[inline(always)]
    fn on_skipped_write(&mut self, _address: u16, _ram_address: u32, _count: u8) {}

    /// Called after some steps have been skipped, with the CPU, memory and time as they left them.
    /// The next step is not skipped.
    #[inline(always)]
    fn after_skipped_steps(&mut self, _machine: &Machine) {}
}

impl Observer for () {
    const SKIPS_STEPS: bool = true;
}

/// Stands for a set of addresses, so that a machine can tell cheaply when the set has changed. The
/// default is that of the empty set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    /// One that no other set has.
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0x2_0000);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// That of one address.
    #[inline]
    pub fn of_address(address: u16) -> Self {
        Self(0x1_0000 + u64::from(address))
    }

    /// That of two sets together.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(other.0))
    }
}

/// A jump that may be skipped, with what can be known of it quickly.
pub struct SkippedJump<'a> {
    /// What it does.
    pub jump: Jump,
    /// Its address.
    pub from: u16,
    /// [`Machine::cycle`] at its end.
    pub cycle: u64,
    /// [`Machine::tick`] at its end.
    pub tick: u64,
    pub(crate) map: &'a PageMap,
    pub(crate) bytes: &'a [u8],
    pub(crate) ram_size: usize,
}

impl SkippedJump<'_> {
    /// The byte of RAM or ROM at an address, before the step. Its own and its target's are such.
    #[inline(always)]
    pub fn peek(&self, address: u16) -> Option<u8> {
        self.bytes.get(self.map.position(address)).copied()
    }

    /// Whether it goes to RAM.
    #[inline(always)]
    pub fn is_to_ram(&self) -> bool {
        self.map.position(self.jump.to) < self.ram_size
    }

    /// The [`Machine::place_key`] of its target.
    #[inline(always)]
    pub fn target_key(&self) -> u32 {
        self.map.page_key(self.jump.to)
    }

    /// The [`Machine::bank`] of its own address.
    #[inline(always)]
    pub fn bank(&self) -> Option<u8> {
        self.map.bank(self.from)
    }
}

/// What the CPU uses a cycle for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It reads a byte of the instruction.
    Fetch,
    /// It reads data, a stacked byte or a vector.
    Read,
    /// It reads a byte and throws it away.
    DummyRead,
    /// It works inside, with $FFFF on the bus.
    Idle,
    /// It writes.
    Write,
}

/// One cycle on the bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BusCycle {
    /// [`Machine::cycle`] at its end.
    pub cycle: u64,
    /// What it was for.
    pub access: Access,
    /// The CPU's address.
    pub address: u16,
    /// The byte that was read or written.
    pub data: u8,
    /// For a write, what a read would have given just before. Otherwise `data`.
    pub old: u8,
    /// For a write that RAM took, the physical address: its place in the RAM chips.
    pub ram_address: Option<u32>,
}

/// The board, with an observer on its bus.
pub(crate) struct ObservedBoard<'a, O> {
    pub(crate) board: &'a mut Board,
    pub(crate) observer: &'a mut O,
}

impl<O: Observer> ObservedBoard<'_, O> {
    #[inline(always)]
    fn read_for(&mut self, access: Access, address: u16) -> u8 {
        let data = self.board.read(address);
        if self.observer.taps(access, address) {
            self.report_read(access, address, data);
        }
        data
    }

    #[cold]
    fn report_read(&mut self, access: Access, address: u16, data: u8) {
        let cycle = self.board.clock.cycle;
        let old = data;
        let ram_address = None;
        self.observer.on_cycle(BusCycle { cycle, access, address, data, old, ram_address });
    }
}

impl<O: Observer> Bus for ObservedBoard<'_, O> {
    #[inline]
    fn read(&mut self, address: u16) -> u8 {
        self.read_for(Access::Read, address)
    }

    #[inline(never)]
    fn write(&mut self, address: u16, data: u8) {
        if !self.observer.taps(Access::Write, address) {
            return self.board.write(address, data);
        }
        let (index, old) = (self.board.memory.write_index(address), self.board.peek(address));
        self.board.write(address, data);
        let cycle = self.board.clock.cycle;
        let ram_address = index.map(|index| index as u32);
        self.observer.on_cycle(BusCycle {
            cycle,
            access: Access::Write,
            address,
            data,
            old,
            ram_address,
        });
    }

    #[inline(always)]
    fn fetch(&mut self, address: u16) -> u8 {
        self.read_for(Access::Fetch, address)
    }

    #[inline]
    fn dummy_read(&mut self, address: u16) {
        self.read_for(Access::DummyRead, address);
    }

    #[inline]
    fn idle(&mut self) {
        self.board.idle();
        if self.observer.taps(Access::Idle, 0xFFFF) {
            self.report_read(Access::Idle, 0xFFFF, self.board.memory.byte_at_ffff());
        }
    }

    #[inline]
    fn interrupt_lines(&mut self) -> InterruptLines {
        self.board.interrupt_lines()
    }

    #[inline]
    fn undocumented(&mut self, opcode: u16) {
        self.board.undocumented(opcode);
    }
}
