//! From conditions to a report, with every example run on the plain CPU first.
//!
//! If diagrams can hold the conditions, the report has exact counts and the smallest examples.
//! Otherwise the solver gives the examples and the best and worst costs, and samples give the mean.

use std::collections::{BTreeMap, BTreeSet};

use cyclescope_prover::{Counter, Set, Term};

use super::explore::Ended;
use super::failure::Failure;
use super::trials::Trials;
use super::verdict::Verdict;
use crate::question::{Found, Unsettled};
use crate::tally::Tally;
use crate::{Case, Count, Method, Obstacle, Path, Report, UnsetByte, shrink, sweep};

/// Besides the best and the worst, about this many costs are tried on the plain CPU.
const COSTS_CONFIRMED: usize = 16;
/// The most samples for a mean, and about the most cycles.
const MEAN_SAMPLES: u64 = 8192;
const MEAN_CYCLES: u64 = 4_000_000;

pub(super) struct Confirmer<'a, 'b, 't> {
    pub(super) trials: &'a mut Trials<'b, 't>,
    pub(super) results: &'a [Ended<'t>],
    pub(super) verdict: Verdict<'t>,
    /// It starts with what the proof noted on its way.
    pub(super) tally: Tally,
}

impl<'t> Confirmer<'_, '_, 't> {
    /// `domain` is the condition that the rule for pointers makes.
    pub(super) fn report(mut self, domain: Term<'t>) -> Result<Report, Failure> {
        let (solver, question) = (self.trials.solver, self.trials.question);
        let Verdict { differs, changes_timing, routines, .. } = &mut self.verdict;
        for condition in
            routines.iter_mut().map(|own| &mut own.is_wrong).chain([differs, changes_timing])
        {
            if !solver.is_possible(*condition)? {
                *condition = solver.terms().truth(false);
            }
        }
        let mut conditions =
            vec![solver.terms().truth(true), self.verdict.differs, self.verdict.changes_timing];
        conditions.extend(self.verdict.routines.iter().map(|own| own.is_wrong));
        conditions.extend(self.results.iter().flat_map(|own| &own.paths).map(|path| path.1));
        let cycles = Vec::from_iter(self.results.iter().map(|own| own.state.cycles()));
        let is_pointed = question.found.has_pointed_memory || self.tally.found().has_pointed_memory;
        let counter = if is_pointed { None } else { solver.counter(&conditions, &cycles)? };
        let leaves = match &counter {
            Some(counter) => counter.leaves(),
            None => conditions
                .iter()
                .chain(&cycles)
                .chain([&domain])
                .flat_map(|own| own.variables())
                .collect(),
        };
        let found =
            Found { registers: self.trials.variables.unset_among(&leaves), ..Found::default() };
        self.widen(found)?;
        let Some(counter) = counter else { return self.without_counts() };
        let mut bytes = BTreeSet::from_iter(
            leaves.iter().filter_map(|&leaf| self.trials.variables.unset_byte(leaf)),
        );
        if question.is_free() {
            bytes.extend(question.found.bytes.iter().chain(&self.tally.found().bytes));
        }
        self.with_counts(counter, &bytes)
    }

    fn widen(&self, found: Found) -> Result<(), Failure> {
        match found.beyond(&self.trials.question.found) {
            new if new.is_empty() || !self.trials.question.is_free() => Ok(()),
            new => Err(Failure::Unsettled(Unsettled::Widened(new))),
        }
    }

    /// `bytes` are the unset bytes that each case lists.
    fn with_counts(
        mut self,
        mut counter: Counter,
        bytes: &BTreeSet<UnsetByte>,
    ) -> Result<Report, Failure> {
        let variables = self.trials.variables;
        let bits = variables.bits() + 8 * bytes.len() as u64;
        let smallest = |counter: &Counter, set: Set| {
            let case = variables.case(&counter.smallest(set, |leaf| variables.rank(leaf)));
            let bytes = bytes.iter().map(|&place| (place, case.byte(place).unwrap_or(0))).collect();
            Case { bytes, ..case }
        };
        let (sets, values) = (counter.sets.clone(), std::mem::take(&mut counter.values));
        let (&[domain, differs, changes_timing], rest) =
            sets.split_first_chunk().ok_or_else(unconfirmed)?;
        let (wrongs, mut paths) = rest.split_at(self.results.len());
        // Findings keep the first input that shows them, so the smallest come first.
        let suspects =
            wrongs.iter().chain([&differs, &changes_timing]).filter(|set| !set.is_empty());
        for case in BTreeSet::from_iter(suspects.map(|&set| smallest(&counter, set))) {
            self.run(&case)?;
        }
        let mut figures = Vec::new();
        for (routine, (result, costs)) in self.results.iter().zip(&values).enumerate() {
            let spread = costs
                .iter()
                .step_by(costs.len().div_ceil(COSTS_CONFIRMED).max(1))
                .chain(costs.last());
            let examples = spread.map(|&(cycles, set)| {
                self.costing(routine, cycles as u64, smallest(&counter, set))
            });
            let examples: Vec<_> = examples.collect::<Result<_, _>>()?;
            let own_sets = paths.split_off(..result.paths.len()).unwrap_or_default();
            let mut listed = Vec::new();
            for (&(cycles, _), &set) in
                result.paths.iter().zip(own_sets).filter(|(_, set)| !set.is_empty())
            {
                let (cycles, example) = self.costing(routine, cycles, smallest(&counter, set))?;
                listed.push(Path { cycles, inputs: Count(counter.count(set, bits)), example });
            }
            let histogram =
                costs.iter().map(|&(cycles, set)| (cycles as u64, Count(counter.count(set, bits))));
            figures.push((BTreeMap::from_iter(histogram), examples, listed));
        }
        let difference = (!differs.is_empty()).then(|| smallest(&counter, differs));
        agree(self.tally.difference.as_ref().map(|found| &found.case) == difference.as_ref())?;

        let mut report = self.finish()?;
        report.inputs = Count(counter.count(domain, bits));
        report.differences = Count(counter.count(differs, bits));
        for ((cost, &wrong), (histogram, examples, paths)) in
            report.costs.iter_mut().zip(wrongs).zip(figures)
        {
            agree(histogram.values().sum::<Count>() == report.inputs)?;
            cost.findings
                .iter_mut()
                .for_each(|finding| finding.count = Count(counter.count(wrong, bits)));
            cost.histogram = histogram;
            set_examples(cost, &examples, paths);
        }
        Ok(report)
    }

    fn without_counts(mut self) -> Result<Report, Failure> {
        let (solver, question) = (self.trials.solver, self.trials.question);
        // The samples also check the proof, since one that differs contradicts it.
        let samples = sweep::sample(question, MEAN_SAMPLES, MEAN_CYCLES);
        self.widen(Found { registers: samples.found().registers, ..Found::default() })?;
        agree(!samples.has_gap(question))?;
        self.tally.merge(samples);
        let Verdict { differs, changes_timing, routines, .. } = &self.verdict;
        for condition in Vec::from_iter(
            routines.iter().map(|own| own.is_wrong).chain([*differs, *changes_timing]),
        ) {
            self.example(condition)?.map(|case| self.run(&case)).transpose()?;
        }
        agree(self.tally.difference.is_none() == self.verdict.differs.is_false())?;
        self.tally.difference =
            self.tally.difference.take().map(|own| shrink::shrunk(question, own)).transpose()?;

        let mut figures = Vec::new();
        for (routine, result) in self.results.iter().enumerate() {
            let (cycles, mut examples, mut paths) = (result.state.cycles(), Vec::new(), Vec::new());
            let extremes = solver.extremes(cycles)?.ok_or_else(unconfirmed)?;
            for value in [extremes.low, extremes.high] {
                let case = self.example(cycles.is_within(value, value))?.ok_or_else(unconfirmed)?;
                examples.push(self.costing(routine, value as u64, case)?);
            }
            for &(cycles, inputs) in &result.paths {
                let Some(case) = self.example(inputs)? else { continue };
                let (cycles, example) = self.costing(routine, cycles, case)?;
                paths.push(Path { cycles, inputs: Count::default(), example });
            }
            figures.push((examples, paths));
        }
        let mut report = Report { has_counts: false, ..self.finish()? };
        for (cost, (examples, paths)) in report.costs.iter_mut().zip(figures) {
            let [best, worst] = [examples[0].0, examples[1].0];
            agree(cost.histogram.keys().all(|cycles| (best..=worst).contains(cycles)))?;
            if cost.histogram.is_empty() {
                cost.histogram = [best, worst].map(|cycles| (cycles, Count::from(1))).into();
            }
            cost.sampled_mean = cost.mean().filter(|_| best != worst);
            set_examples(cost, &examples, paths);
        }
        Ok(report)
    }

    fn finish(&mut self) -> Result<Report, Failure> {
        let mut tally = std::mem::take(&mut self.tally);
        tally.other_registers |= self.verdict.other_registers;
        tally.other_memory.merge(&self.verdict.other_memory);
        let starts = self.trials.question.states.iter().map(|state| state.space.registers.s);
        for (((own, outcome), result), s) in
            tally.routines.iter_mut().zip(&self.verdict.routines).zip(self.results).zip(starts)
        {
            own.stack = s - result.lowest_values.first().copied().unwrap_or(s);
            own.clobbers |= outcome.clobbers;
            own.writes.merge(&outcome.writes);
        }
        let report = tally.report(self.trials.question, Method::Proved, false);
        for (cost, outcome) in report.costs.iter().zip(&self.verdict.routines) {
            agree(cost.findings.len() == usize::from(!outcome.is_wrong.is_false()))?;
        }
        Ok(report)
    }

    fn example(&mut self, condition: Term<'t>) -> Result<Option<Case>, Failure> {
        let example = self.trials.solver.example(condition)?;
        example.map(|own| Ok(self.trials.touched_case(&own)?.0)).transpose()
    }

    fn run(&mut self, case: &Case) -> Result<(), Failure> {
        agree(self.trials.run(case, false, &mut self.tally)?.is_counted)
    }

    /// Checks that a routine takes these cycles on a case.
    fn costing(&mut self, routine: usize, cycles: u64, case: Case) -> Result<(u64, Case), Failure> {
        self.run(&case)?;
        agree(self.trials.judge.callers[routine].cycles == cycles).map(|()| (cycles, case))
    }
}

/// `examples` start with the best cost, and end with the worst.
fn set_examples(cost: &mut crate::Cost, examples: &[(u64, Case)], mut paths: Vec<Path>) {
    cost.best = examples.first().cloned();
    cost.worst = examples.last().cloned();
    cost.slowest = cost.worst.clone();
    paths.sort_by(|left, right| (left.cycles, &left.example).cmp(&(right.cycles, &right.example)));
    cost.paths = paths;
}

fn unconfirmed() -> Failure {
    Obstacle::Beyond("the plain CPU did not confirm it, which is a fault in cyclescope".into())
        .into()
}

fn agree(agrees: bool) -> Result<(), Failure> {
    if agrees { Ok(()) } else { Err(unconfirmed()) }
}
