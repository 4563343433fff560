//! Counting and profiling a session that the caller steps itself.

use cyclescope_m6809::Step;
use cyclescope_machine::{Machine, Observer, Place, Revision, SkippedJump};
use cyclescope_runner::Session;

use crate::profiler::Profiler;
use crate::views::{Field, Views};
use crate::{Plan, Profile};

/// The time since a start, and perhaps a profile of it.
#[derive(Clone)]
pub struct Counter {
    pub(crate) profiler: Option<Profiler>,
    pub(crate) start_tick: u64,
    pub(crate) start_cycle: u64,
}

impl Counter {
    /// Starts now. Without a plan there is no profile.
    pub fn new(session: &Session, plan: Option<&Plan>) -> Self {
        let machine = session.machine();
        let profiler = plan.map(|plan| Profiler::with_plan(session, plan));
        Self { profiler, start_tick: machine.tick(), start_cycle: machine.cycle() }
    }

    /// As [`Observer::may_skip_steps`].
    #[inline(always)]
    pub fn may_skip_steps(&self) -> bool {
        self.profiler.as_ref().is_none_or(Profiler::may_skip_steps)
    }

    /// As [`Observer::needs_arrival`].
    #[inline(always)]
    pub fn needs_arrival(&self, pc: u16) -> bool {
        self.profiler.as_ref().is_some_and(|profiler| profiler.needs_arrival(pc))
    }

    /// As [`Observer::arrivals_revision`].
    #[inline(always)]
    pub fn arrivals_revision(&self) -> Revision {
        self.profiler.as_ref().map(Profiler::arrivals_revision).unwrap_or_default()
    }

    /// As [`Observer::takes_jump`].
    #[inline]
    pub fn takes_jump(&mut self, skipped: &SkippedJump) -> bool {
        self.profiler.as_mut().is_none_or(|profiler| profiler.takes_jump(skipped))
    }

    /// As [`Observer::after_skipped_steps`].
    #[inline]
    pub fn after_skipped_steps(&mut self, machine: &Machine) {
        if let Some(profiler) = &mut self.profiler {
            profiler.after_skipped_steps(machine);
        }
    }

    /// Must be called after every step that is not skipped.
    #[inline(never)]
    pub fn after_step(&mut self, step: Step, machine: &Machine) {
        if let Some(profiler) = &mut self.profiler {
            let _ = profiler.after_step(step, machine);
        }
    }

    /// Must be called at a reset, which abandons every call that is under way.
    pub fn abandon_calls(&mut self) {
        if let Some(profiler) = &mut self.profiler {
            profiler.abandon_calls();
        }
    }

    /// The machine's tick at the start.
    pub fn start_tick(&self) -> u64 {
        self.start_tick
    }

    /// The table so far. The session gives the names.
    pub fn profile(&self, session: &Session) -> Option<Profile> {
        Some(Profile::new(&self.profiler.as_ref()?.totals(), session))
    }

    /// The views so far, if the plan asked for any. They go with [`Self::profile`].
    pub fn views(&self) -> Option<Views> {
        self.profiler.as_ref()?.views()
    }

    /// The finished fields, if the plan asked for a timeline.
    pub fn timeline(&self) -> &[Field] {
        self.profiler.as_ref().and_then(Profiler::recorder).map_or(&[], |own| own.timeline())
    }

    /// The cycles that the instruction at a place has taken, if the plan asked for views.
    pub fn cycles_at(&self, place: Place) -> u64 {
        self.profiler.as_ref().and_then(Profiler::recorder).map_or(0, |own| own.cycles_at(place))
    }
}
