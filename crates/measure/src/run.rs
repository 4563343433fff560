//! A run with its limits and its profile, for the command line and the window alike.

use cyclescope_expr::State;
use cyclescope_runner::{Breakpoint, Ending, Session};

use crate::profiler::Profiler;
use crate::views::Views;
use crate::{Plan, Profile};

/// A session that is being counted from some moment on.
pub struct Run {
    session: Session,
    profiler: Option<Profiler>,
    start_tick: u64,
    start_cycle: u64,
    end_tick: u64,
    until: Option<Breakpoint>,
    ending: Option<Ending>,
}

impl Run {
    /// Starts now. It ends at `until`, and at once if the program has been entered there.
    pub fn new(session: Session, until: Option<Breakpoint>, profiled: bool) -> Self {
        let machine = session.machine();
        let is_there =
            session.cycles() == 0 && until.as_ref().is_some_and(|until| session.is_at(until));
        Self {
            profiler: profiled.then(|| Profiler::new(machine)),
            start_tick: machine.tick(),
            start_cycle: machine.cycle(),
            end_tick: u64::MAX,
            until,
            ending: is_there.then_some(Ending::Reached),
            session,
        }
    }

    /// Like [`Self::new`], profiled, with regions and views.
    pub fn with_plan(session: Session, until: Option<Breakpoint>, plan: &Plan) -> Self {
        let profiler = Some(Profiler::with_plan(session.machine(), plan));
        Self { profiler, ..Self::new(session, until, false) }
    }

    /// Makes it end this many fields after its start, at the latest.
    pub fn end_after(&mut self, fields: u64) {
        let length = fields.saturating_mul(self.session.machine().model().ticks_per_field());
        self.end_tick = self.start_tick.saturating_add(length);
    }

    /// The session.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The session, to give it input.
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Why it has ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// What the program probably lacks, unless its ending has said what it does.
    pub fn notice(&self) -> Option<String> {
        self.session.notice().filter(|_| !matches!(self.ending, Some(Ending::Unmet(_))))
    }

    /// Runs on to the start of the `fields`th field from now, unless it ends first.
    pub fn advance(&mut self, fields: u64) {
        if self.ending.is_some() {
            return;
        }
        let pause = self.session.start_of_field(self.session.field().saturating_add(fields));
        let (tick, until) = (pause.min(self.end_tick), self.until.as_ref());
        let ending = match &mut self.profiler {
            Some(profiler) => self.session.run_to(tick, until, profiler),
            None => self.session.run_to(tick, until, &mut ()),
        };
        let paused = ending == Ending::TimeUp && self.session.machine().tick() < self.end_tick;
        self.ending = (!paused).then_some(ending);
    }

    /// Whole fields so far.
    pub fn fields(&self) -> u64 {
        let machine = self.session.machine();
        (machine.tick() - self.start_tick) / machine.model().ticks_per_field()
    }

    /// CPU cycles so far.
    pub fn cycles(&self) -> u64 {
        self.session.machine().cycle() - self.start_cycle
    }

    /// The table so far, if the run is profiled.
    pub fn profile(&self) -> Option<Profile> {
        Some(Profile::new(&self.profiler.as_ref()?.totals(), &self.session))
    }

    /// The views so far, if the plan asked for any. They go with [`Self::profile`].
    pub fn views(&self) -> Option<Views> {
        self.profiler.as_ref()?.views()
    }
}
