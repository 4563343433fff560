//! A routine that has passed some tests, with the steps that led to it.

use crate::code::routine::Routine;
use crate::code::task::Goal;
use crate::rules::edit::Deed;
use crate::testing::tester::Figures;

#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) routine: Routine,
    pub(crate) figures: Figures,
    /// Each kind of step, with how much of the goal it has saved in all.
    pub(crate) steps: Vec<(Deed, f64)>,
}

impl Candidate {
    pub(crate) fn take_step(&mut self, routine: Routine, figures: Figures, deed: Deed, goal: Goal) {
        let saved = self.figures.of_goal(goal) - figures.of_goal(goal);
        match self.steps.iter_mut().find(|step| step.0 == deed) {
            Some(step) => step.1 += saved,
            None => self.steps.push((deed, saved)),
        }
        self.routine = routine;
        self.figures = figures;
    }
}
