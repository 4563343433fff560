//! The observer of a profiled run: most steps take one look-up, and the rest are followed.

use std::ops::ControlFlow;

use cyclescope_image::Region;
use cyclescope_m6809::Step;
use cyclescope_machine::{Machine, Observer, Place, Revision, SkippedJump};
use cyclescope_runner::Session;

use crate::Plan;
use crate::ledger::{Kind, Ledger, Time, Totals};
use crate::main_loop::MainLoopDetector;
use crate::views::{Recorder, Views};

#[derive(Clone)]
pub(crate) struct Profiler {
    ledger: Ledger,
    main_loop: MainLoopDetector,
    /// The addresses at which even a plain step must be followed, such as the start of a region.
    watched: Box<[bool; 0x1_0000]>,
    revision: Revision,
    recorder: Option<Box<Recorder>>,
}

impl Profiler {
    pub(crate) fn with_plan(session: &Session, plan: &Plan) -> Self {
        let machine = session.machine();
        let (mut ledger, mut watched) = (Ledger::new(machine), Box::new([plan.views; 0x1_0000]));
        let named = plan.regions.iter().map(|(name, region)| (Kind::Region(name.clone()), region));
        let slack = plan.slack_regions.iter().map(|region| (Kind::Slack, region));
        for (kind, region) in named.chain(slack) {
            for &address in region.exits.iter().chain([&region.start]) {
                watched[usize::from(address)] = true;
            }
            // Its bank is known if only one has a line there.
            let lines =
                session.image().lines.all().iter().filter(|line| line.address == region.start);
            let bank = match Vec::from_iter(lines)[..] {
                [only] => only.bank,
                _ => None,
            };
            ledger.add_region(kind, region.clone(), bank);
        }
        for &Place { address: start, bank } in &plan.budgeted_routines {
            watched[usize::from(start)] = true;
            ledger.add_region(Kind::Budgeted, Region { start, exits: Vec::new() }, bank);
        }
        ledger.follow_regions(machine, Time::of(machine));
        let mut main_loop = MainLoopDetector::new(machine, plan.program_entry);
        main_loop.watch_new_joins(&mut watched);
        let mut recorder = plan.views.then(|| Box::new(Recorder::new(machine, plan, &mut ledger)));
        if let Some(firmware) = session.interpreter() {
            ledger.add_interpreter(firmware.clone(), machine);
        }
        if let Some(recorder) = &mut recorder {
            recorder.start(machine, &mut ledger);
        }
        Self { ledger, main_loop, watched, revision: Revision::unique(), recorder }
    }

    pub(crate) fn totals(&self) -> Totals {
        self.ledger.clone().totals()
    }

    pub(crate) fn abandon_calls(&mut self) {
        self.ledger.close();
    }

    pub(crate) fn recorder(&self) -> Option<&Recorder> {
        self.recorder.as_deref()
    }

    pub(crate) fn views(&self) -> Option<Views> {
        Some(self.recorder.clone()?.finish(self.ledger.clone()))
    }

    #[inline(never)]
    fn follow(&mut self, step: Step, machine: &Machine, now: Time) {
        let (old_depth, old_task) = (self.ledger.depth(), self.ledger.task());
        self.ledger.follow(step, machine, now);
        // A change of task is no jump, whatever the depth.
        let old_depth = if self.ledger.task() == old_task { old_depth } else { usize::MAX };
        if !self.ledger.is_interpreting() {
            let abandoned = self.main_loop.follow(step, old_depth, machine, &self.ledger);
            if abandoned > 0 {
                self.ledger.abandon(abandoned, machine, now);
            }
        }
        if self.main_loop.watch_new_joins(&mut self.watched) {
            self.revision = Revision::unique();
        }
        self.ledger.follow_regions(machine, now);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(step, machine, now, &mut self.ledger);
        }
    }
}

impl Observer for Profiler {
    const SKIPS_STEPS: bool = true;

    #[inline(always)]
    fn after_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        let now = Time::of(machine);
        if step != Step::Plain || self.watched[usize::from(machine.cpu().registers.pc)] {
            self.follow(step, machine, now);
        }
        self.ledger.end_step(machine, now);
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn may_skip_steps(&self) -> bool {
        self.recorder.is_none()
    }

    #[inline(always)]
    fn needs_arrival(&self, pc: u16) -> bool {
        self.watched[usize::from(pc)]
    }

    #[inline(always)]
    fn arrivals_revision(&self) -> Revision {
        self.revision
    }

    #[inline(always)]
    fn takes_jump(&mut self, skipped: &SkippedJump) -> bool {
        skipped.jump.step == Step::Plain
            || if self.ledger.is_interpreting() {
                self.ledger.keeps_interpreting(skipped)
            } else {
                self.main_loop.knows_target(skipped) && self.ledger.takes_jump(skipped)
            }
    }

    #[inline(always)]
    fn after_skipped_steps(&mut self, machine: &Machine) {
        self.ledger.end_step(machine, Time::of(machine));
    }
}
