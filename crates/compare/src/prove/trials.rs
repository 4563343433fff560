//! Running the solver's examples on the plain CPU.

use cyclescope_prover::{Example, Solver, Term};

use super::failure::Failure;
use super::variables::Variables;
use crate::Case;
use crate::judge::{Judge, Trial};
use crate::question::{Question, Unsettled};
use crate::random::Draw;
use crate::tally::Tally;

pub(super) struct Trials<'a, 't> {
    pub(super) question: &'a Question<'a>,
    pub(super) solver: &'a Solver<'t>,
    pub(super) variables: &'a Variables<'t>,
    pub(super) judge: Judge<'a>,
}

impl<'a, 't> Trials<'a, 't> {
    pub(super) fn new(
        question: &'a Question<'a>,
        solver: &'a Solver<'t>,
        variables: &'a Variables<'t>,
    ) -> Self {
        Self { question, solver, variables, judge: Judge::new(question) }
    }

    /// Calls every routine on a case. If a place that is no input yet matters, the attempt ends.
    pub(super) fn run(
        &mut self,
        case: &Case,
        is_typical: bool,
        tally: &mut Tally,
    ) -> Result<Trial, Failure> {
        let trial = self.judge.try_case(case, Draw::Usual, is_typical, tally)?;
        if trial.has_new_registers || trial.has_unlisted_bytes && self.question.found.is_empty() {
            return Err(Failure::Unsettled(Unsettled::Widened(tally.found())));
        }
        Ok(trial)
    }

    /// An example's case, with just the unset bytes that its calls touch.
    pub(super) fn touched_case(&mut self, example: &Example) -> Result<(Case, Tally), Failure> {
        let (mut case, mut tally) =
            (self.variables.case(example), Tally::new(self.question.states.len()));
        self.run(&case, false, &mut tally)?;
        case.bytes = self.judge.touched_bytes();
        Ok((case, tally))
    }

    /// Tries one case that meets a condition. If it `shows` something, gives that with the
    /// smallest such case that is quickly found.
    pub(super) fn find<T>(
        &mut self,
        condition: Term<'t>,
        shows: impl Fn(&Judge, &Tally) -> Option<T>,
    ) -> Result<Option<(T, Case)>, Failure> {
        let Some(example) = self.solver.example(condition)? else { return Ok(None) };
        let (case, tally) = self.touched_case(&example)?;
        let Some(shown) = shows(&self.judge, &tally) else { return Ok(None) };
        if let Some(counter) = self.solver.counter(&[condition], &[])? {
            let smallest = counter.smallest(counter.sets[0], |leaf| self.variables.rank(leaf));
            let (case, tally) = self.touched_case(&smallest)?;
            if let Some(shown) = shows(&self.judge, &tally) {
                return Ok(Some((shown, case)));
            }
        }
        Ok(Some((shown, case)))
    }
}
