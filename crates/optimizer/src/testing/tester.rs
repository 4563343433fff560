//! Whether a candidate passes the tests, and how good it is if it does.

use super::sandbox::{Sandbox, Watcher};
use super::suite::Suite;
use super::trial::{Source, Trial};
use crate::code::layout::Layout;
use crate::code::readability::oddities;
use crate::code::routine::Routine;
use crate::code::task::{Goal, Task};

/// One cycle of the goal, in a score.
pub(crate) const CYCLE: u64 = 256;
/// Each failure in the whole suite adds its trial to the quick ones, up to this many.
const MAX_QUICK: usize = 160;

pub(crate) struct Tester<'a> {
    pub(crate) task: &'a Task,
    pub(crate) suite: &'a Suite,
    /// The trials that every candidate gets, with the latest to fail one first.
    pub(crate) quick: Vec<usize>,
    pub(crate) sandbox: Sandbox<'a>,
    pub(crate) layout: Layout,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Figures {
    pub(crate) worst: u32,
    pub(crate) mean: f64,
    pub(crate) bytes: usize,
    /// How many of those do not fit.
    pub(crate) excess: usize,
    /// Lower is better. The figures besides the goal's break ties.
    pub(crate) score: u64,
}

impl Figures {
    pub(crate) fn of_goal(&self, goal: Goal) -> f64 {
        match goal {
            Goal::Worst => self.worst.into(),
            Goal::Mean => self.mean,
            Goal::Size => self.bytes as f64,
        }
    }
}

pub(crate) fn score(goal: Goal, worst: u32, mean: f64, bytes: usize) -> u64 {
    let (worst, bytes) = (u64::from(worst), bytes as u64);
    match goal {
        Goal::Worst => CYCLE * worst + (16.0 * mean) as u64 + 8 * bytes,
        Goal::Mean => (CYCLE as f64 * mean) as u64 + 16 * worst + 8 * bytes,
        Goal::Size => {
            2 * CYCLE * bytes + 8 * u64::from((worst + 1).pow(2).ilog2()) + 2 * worst.min(200)
        }
    }
}

impl<'a> Tester<'a> {
    pub(crate) fn new(task: &'a Task, suite: &'a Suite, quick: Vec<usize>) -> Self {
        Self { task, suite, quick, sandbox: Sandbox::new(task), layout: Layout::default() }
    }

    pub(crate) fn load(&mut self, routine: &Routine) -> Option<()> {
        self.task.is_whole(routine).then_some(())?;
        self.layout.place(routine, self.task)?;
        self.sandbox.load_routine(routine, &self.layout)
    }

    /// Runs the loaded routine. A rewrite may be slower for a while, on its way to being faster.
    pub(crate) fn run(&mut self, trial: &Trial, watcher: Option<&mut Watcher>) -> u32 {
        self.sandbox.run(trial, 2 * trial.cycles + 200, watcher)
    }

    /// Its figures on the quick trials, if it passes them.
    pub(crate) fn try_quickly(&mut self, routine: &Routine) -> Option<Figures> {
        self.load(routine)?;
        let mut totals = Totals::default();
        for position in 0..self.quick.len() {
            let trial = &self.suite.trials[self.quick[position]];
            let cycles = self.run(trial, None);
            if self.sandbox.errors(trial) > 0 {
                self.quick[..=position].rotate_right(1);
                return None;
            }
            totals.add(trial, cycles);
        }
        Some(self.figures(routine, &totals))
    }

    /// Its figures on all the trials, if it passes them.
    pub(crate) fn confirm(&mut self, routine: &Routine) -> Option<Figures> {
        self.load(routine)?;
        let (mut totals, mut slowest) = (Totals::default(), 0);
        for (index, trial) in self.suite.trials.iter().enumerate().filter(|own| !own.1.is_reserve) {
            let (cycles, worst) = (self.run(trial, None), totals.worst);
            if self.sandbox.errors(trial) > 0 {
                self.make_quick(index);
                return None;
            }
            totals.add(trial, cycles);
            if totals.worst > worst || cycles == worst && self.quick.contains(&index) {
                slowest = index;
            }
        }
        self.make_quick(slowest);
        Some(self.figures(routine, &totals))
    }

    /// Whether it passes the trials in reserve, or else all the others.
    pub(crate) fn passes(&mut self, routine: &Routine, of_reserve: bool) -> bool {
        let suite = self.suite;
        let mut trials =
            suite.trials.iter().enumerate().filter(|own| own.1.is_reserve == of_reserve);
        self.load(routine).is_some()
            && trials.all(|(index, trial)| {
                self.run(trial, None);
                let passes = self.sandbox.errors(trial) == 0;
                if !passes {
                    self.make_quick(index);
                }
                passes
            })
    }

    fn make_quick(&mut self, index: usize) {
        if !self.quick.contains(&index) {
            self.quick.truncate(MAX_QUICK);
            self.quick.insert(0, index);
        }
    }

    fn figures(&self, routine: &Routine, totals: &Totals) -> Figures {
        let Layout { bytes, excess, .. } = self.layout;
        let mean = totals.cycles as f64 / totals.weight.max(1) as f64;
        let fitting =
            score(self.task.goal, totals.worst, mean, bytes) + oddities(&routine.lines, self.task);
        let score = fitting + excess as u64 * (CYCLE + fitting / 50);
        Figures { worst: totals.worst, mean, bytes, excess, score }
    }
}

#[derive(Default)]
struct Totals {
    worst: u32,
    cycles: u64,
    weight: u64,
}

impl Totals {
    fn add(&mut self, trial: &Trial, cycles: u32) {
        let weight = if trial.source == Source::Typical { 32 } else { 1 };
        self.cycles += weight * u64::from(cycles);
        self.weight += weight;
        if trial.source != Source::OtherEntry {
            self.worst = self.worst.max(cycles);
        }
    }
}
