//! The observer of a session's run: a few compares a step, and the lookout only when they hit.

use std::ops::ControlFlow;

use cyclescope_m6809::Step;
use cyclescope_machine::{Access, BusCycle, Machine, Observer, Oddity};

use crate::Need;
use crate::lookout::Lookout;

/// Adds a breakpoint and the lookout to another observer.
pub(crate) struct Watch<'a, O> {
    /// A value past $FFFF is never reached.
    breakpoint: u32,
    first_watched: u16,
    watched_count: u16,
    lookout: &'a mut Lookout,
    inner: &'a mut O,
    /// Why the lookout stopped the run.
    pub(crate) need: Option<Need>,
    pub(crate) is_stopped_by_inner: bool,
}

impl<'a, O> Watch<'a, O> {
    pub(crate) fn new(breakpoint: Option<u16>, lookout: &'a mut Lookout, inner: &'a mut O) -> Self {
        let (first_watched, watched_count) = lookout.watched_addresses();
        let breakpoint = breakpoint.map_or(u32::MAX, u32::from);
        Self {
            breakpoint,
            first_watched,
            watched_count,
            lookout,
            inner,
            need: None,
            is_stopped_by_inner: false,
        }
    }

    #[inline(always)]
    fn look(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        let pc = machine.cpu().registers.pc;
        // One test for both, since every step pays for it.
        if matches!(step, Step::Interrupt | Step::Wait) {
            if step == Step::Wait {
                return self.stop_for(self.lookout.after_wait(machine));
            }
            self.lookout.after_interrupt(machine);
        }
        // A conditional branch is a plain step too, so one from outside counts as a jump.
        if self.is_watched(pc)
            && (step != Step::Plain || !self.is_watched(machine.latest_step_address()))
        {
            self.stop_for(self.lookout.after_jump(step, machine))?;
        }
        if u32::from(pc) == self.breakpoint {
            return at_breakpoint(machine);
        }
        ControlFlow::Continue(())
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

/// Kept apart, or every step would work out both conditions.
#[cold]
#[inline(never)]
fn at_breakpoint(machine: &Machine) -> ControlFlow<()> {
    if machine.cpu().is_running() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

impl<O: Observer> Observer for Watch<'_, O> {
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
        // Each hears of every step, so that a run does not depend on where it was stopped.
        let verdict = self.inner.after_step(step, machine);
        self.is_stopped_by_inner |= verdict.is_break();
        self.look(step, machine)?;
        verdict
    }

    fn on_oddity(&mut self, oddity: Oddity, machine: &Machine) -> ControlFlow<()> {
        // This replaces what `after_step` found: a jump through an absent pointer lands anywhere.
        let need = self.lookout.after_oddity(oddity, machine);
        let verdict = self.inner.on_oddity(oddity, machine);
        self.is_stopped_by_inner |= verdict.is_break();
        self.stop_for(need)?;
        verdict
    }
}
