//! A routine that has passed some tests, with the steps that led to it.

use std::sync::Arc;

use crate::code::routine::Routine;
use crate::code::task::Goal;
use crate::rules::edit::Deed;
use crate::testing::tester::Figures;

/// How many of its latest forms a candidate remembers.
const MAX_HISTORY: usize = 256;

#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) routine: Routine,
    pub(crate) figures: Figures,
    /// Each kind of step, with how much of the goal it has saved in all.
    pub(crate) steps: Vec<(Deed, f64)>,
    /// Its earlier forms, each with the number of any rule or venture that made it.
    pub(crate) history: Vec<(Option<usize>, Arc<Routine>)>,
}

impl Candidate {
    pub(crate) fn take_step(
        &mut self,
        routine: Routine,
        figures: Figures,
        (deed, maker): (Deed, Option<usize>),
        goal: Goal,
    ) {
        self.history.drain(..self.history.len().saturating_sub(MAX_HISTORY));
        self.history.push((maker, routine.clone().into()));
        let saved = self.figures.of_goal(goal) - figures.of_goal(goal);
        match self.steps.iter_mut().find(|step| step.0 == deed) {
            Some(step) => step.1 += saved,
            None => self.steps.push((deed, saved)),
        }
        self.routine = routine;
        self.figures = figures;
    }
}
