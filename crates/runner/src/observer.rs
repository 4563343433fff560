//! The observer of a session's run. It makes a few cheap tests on each step, and calls the detector
//! of missing features only when one of them passes.

use std::ops::ControlFlow;

use cyclescope_m6809::Step;
use cyclescope_machine::{
    Access, BusCycle, Machine, Observer, Revision, SkippedJump, UnsupportedOperation,
};

use crate::Need;
use crate::missing_features::MissingFeatureDetector;

/// Adds a breakpoint and the detector of missing features to another observer.
pub(crate) struct SessionObserver<'a, O> {
    /// A value past $FFFF is never reached.
    breakpoint: u32,
    first_watched: u16,
    watched_count: u16,
    missing_features: &'a mut MissingFeatureDetector,
    inner: &'a mut O,
    /// The missing feature that stopped the run.
    pub(crate) need: Option<Need>,
    pub(crate) is_stopped_by_inner: bool,
}

impl<'a, O> SessionObserver<'a, O> {
    pub(crate) fn new(
        breakpoint: Option<u16>,
        missing_features: &'a mut MissingFeatureDetector,
        inner: &'a mut O,
    ) -> Self {
        let (first_watched, watched_count) = missing_features.watched_addresses();
        let breakpoint = breakpoint.map_or(u32::MAX, u32::from);
        Self {
            breakpoint,
            first_watched,
            watched_count,
            missing_features,
            inner,
            need: None,
            is_stopped_by_inner: false,
        }
    }

    #[inline(always)]
    fn check_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        let pc = machine.cpu().registers.pc;
        // One test for both, since every step pays for it.
        if matches!(step, Step::Interrupt | Step::Wait) {
            if step == Step::Wait {
                return self.stop_for(self.missing_features.after_wait(machine));
            }
            self.missing_features.after_interrupt(machine);
        }
        if self.is_watched_jump(machine.latest_step_address(), pc, step == Step::Plain) {
            let need = self.missing_features.after_jump(step, machine);
            self.stop_for(need)?;
        }
        if u32::from(pc) == self.breakpoint {
            return at_breakpoint(machine);
        }
        ControlFlow::Continue(())
    }

    /// A conditional branch is a plain step too, so one from outside counts as a jump.
    #[inline(always)]
    fn is_watched_jump(&self, from: u16, to: u16, is_plain: bool) -> bool {
        self.is_watched(to) && !(is_plain && self.is_watched(from))
    }

    #[inline(always)]
    fn is_watched(&self, address: u16) -> bool {
        address.wrapping_sub(self.first_watched) < self.watched_count
    }

    #[inline(always)]
    fn stop_for(&mut self, need: Option<Need>) -> ControlFlow<()> {
        if need.is_none() {
            return ControlFlow::Continue(());
        }
        self.need = need;
        ControlFlow::Break(())
    }
}

/// Not inlined, so that the CPU's state is tested only once the address has matched.
#[cold]
#[inline(never)]
fn at_breakpoint(machine: &Machine) -> ControlFlow<()> {
    if machine.cpu().is_running() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

impl<O: Observer> Observer for SessionObserver<'_, O> {
    const SKIPS_STEPS: bool = O::SKIPS_STEPS;
    const SEES_BUS: bool = O::SEES_BUS;

    #[inline(always)]
    fn taps(&self, access: Access, address: u16) -> bool {
        self.inner.taps(access, address)
    }

    #[inline]
    fn on_cycle(&mut self, cycle: BusCycle) {
        self.inner.on_cycle(cycle);
    }

    #[inline(always)]
    fn after_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        // Both observers see every step, so that a run does not depend on where it was stopped.
        let verdict = self.inner.after_step(step, machine);
        self.is_stopped_by_inner |= verdict.is_break();
        self.check_step(step, machine)?;
        verdict
    }

    fn on_unsupported(
        &mut self,
        operation: UnsupportedOperation,
        machine: &Machine,
    ) -> ControlFlow<()> {
        // This finding replaces that of `after_step`. A jump through a pointer in an absent ROM
        // lands at a random address, so the read explains more than the jump does.
        let need = self.missing_features.after_unsupported(operation, machine);
        let verdict = self.inner.on_unsupported(operation, machine);
        self.is_stopped_by_inner |= verdict.is_break();
        self.stop_for(need)?;
        verdict
    }

    #[inline(always)]
    fn may_skip_steps(&self) -> bool {
        self.inner.may_skip_steps()
    }

    #[inline(always)]
    fn needs_arrival(&self, pc: u16) -> bool {
        u32::from(pc) == self.breakpoint || self.inner.needs_arrival(pc)
    }

    #[inline(always)]
    fn arrivals_revision(&self) -> Revision {
        let own = u16::try_from(self.breakpoint).map(Revision::of_address);
        self.inner.arrivals_revision().and(own.unwrap_or_default())
    }

    #[inline(always)]
    fn needs_any_data(&self) -> bool {
        self.inner.needs_any_data()
    }

    /// The watched addresses start at a multiple of $1000, so no other step can enter them.
    #[inline(always)]
    fn takes_jump(&mut self, skipped: &SkippedJump) -> bool {
        let (to, is_plain) = (skipped.jump.to, skipped.jump.step == Step::Plain);
        (!self.is_watched_jump(skipped.from, to, is_plain)
            || self.missing_features.ignores(skipped))
            && self.inner.takes_jump(skipped)
    }

    #[inline(always)]
    fn needs_data(&self, access: Access, address: u16, in_ram: Option<u32>, count: u8) -> bool {
        self.inner.needs_data(access, address, in_ram, count)
    }

    #[inline(always)]
    fn on_skipped_write(&mut self, address: u16, ram_address: u32, count: u8) {
        self.inner.on_skipped_write(address, ram_address, count);
    }

    #[inline(always)]
    fn after_skipped_steps(&mut self, machine: &Machine) {
        self.inner.after_skipped_steps(machine);
    }
}
