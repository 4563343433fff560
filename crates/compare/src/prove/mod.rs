//! Settling a comparison for every input at once. docs/compare.md says what a proof covers.
//!
//! Each routine is run on symbolic inputs. Every input that the result names is then run on the
//! plain CPU, and a disagreement between the two is reported as no proof.

mod accesses;
mod address_map;
mod confirm;
mod entry;
mod explore;
mod failure;
mod hardware_log;
mod ranges;
mod schedule;
mod state;
mod step_bus;
mod trials;
mod variables;
mod verdict;

use std::rc::Rc;

use cyclescope_m6809::Register;
use cyclescope_prover::{Abort, Limits, Solver, Term, Terms};

use self::address_map::AddressMap;
use self::confirm::Confirmer;
use self::entry::Entry;
use self::explore::{Ended, Options};
use self::failure::Failure;
use self::trials::Trials;
use self::variables::{InPlace, Variables};
use self::verdict::Side;
use crate::question::{Question, Unsettled};
use crate::run::cell;
use crate::tally::Tally;
use crate::{CompareError, Obstacle, Pointer, Report};

/// How to attempt a proof.
#[derive(Clone)]
#[non_exhaustive]
pub struct Proving {
    /// The most memory to use, in bytes.
    pub max_bytes: u64,
    /// Whether to keep paths apart and list them. Otherwise they merge where they meet.
    pub lists_paths: bool,
    /// Asked many times a second. The attempt ends once it is true.
    pub is_out_of_time: Rc<dyn Fn() -> bool>,
}

impl Default for Proving {
    fn default() -> Self {
        Self { max_bytes: 2 << 30, lists_paths: false, is_out_of_time: Rc::new(|| false) }
    }
}

/// `survey` is what samples have shown already.
pub(super) fn run(
    question: &Question,
    proving: &Proving,
    survey: &Tally,
) -> Result<Report, Unsettled> {
    let obstacle = match attempt(question, proving, survey) {
        Ok(report) => return Ok(report),
        Err(Failure::Unsettled(unsettled)) => return Err(unsettled),
        Err(Failure::Aborted(Abort::Memory)) => Obstacle::Memory,
        Err(Failure::Aborted(Abort::Time)) => Obstacle::Time,
    };
    Err(CompareError::NoProof(obstacle).into())
}

fn attempt(question: &Question, proving: &Proving, survey: &Tally) -> Result<Report, Failure> {
    let in_place = InPlace::of(question);
    let known = address_map::known_bytes(question, &in_place.addresses);
    let terms = Terms::new(
        known.clone(),
        Limits::new(proving.max_bytes, Rc::clone(&proving.is_out_of_time)),
    );
    let variables = Variables::new(question, &terms, &in_place)
        .map_err(|cause| Failure::of(cause, "an input"))?;
    let solver = Solver::new(&terms);
    let mut entries = Vec::new();
    for (index, state) in question.states.iter().enumerate() {
        let map = AddressMap::new(question, index, &in_place.addresses, &known);
        let mut entry = Entry::new(question, state, &solver, map, &variables)?;
        for assumption in question.comparison.assumptions.iter().filter(|_| index == 0) {
            let holds = entry.at_entry(|state, always| state.truth(assumption, always));
            terms.assume(holds.map_err(|cause| Failure::of(cause, "an assumption"))?);
        }
        if !solver.is_possible(terms.truth(true))? {
            let cause = "no input meets the assumptions; loosen them, or widen the ranges";
            return Err(CompareError::Unfit(cause.into()).into());
        }
        entry.resolve_outputs()?;
        entries.push(entry);
    }

    let mut trials = Trials::new(question, &solver, &variables);
    let mut results = Vec::<Ended>::new();
    for (routine, entry) in entries.iter().enumerate() {
        let watches_interrupts =
            entries.len() > 1 && !results.first().is_some_and(|own| own.is_interrupt_unsafe);
        let options = Options { routine, lists_paths: proving.lists_paths, watches_interrupts };
        let result = explore::run(entry, &mut trials, options);
        noted(question, &entries)?;
        results.push(result?);
    }
    let domain = !strays(&entries, &results);
    terms.assume(domain);
    if !solver.is_possible(terms.truth(true))? {
        return Err(Obstacle::stray_pointer().into());
    }
    let sides = Vec::from_iter(
        entries.iter().zip(&results).map(|(entry, own)| Side { entry, end: &own.state }),
    );
    let verdict = verdict::judge(question.comparison, &sides)
        .map_err(|cause| Failure::of(cause, "an output"))?;
    terms.limits().check()?;

    let mut tally = noted(question, &entries)?;
    tally.unset_registers = survey.unset_registers;
    tally.routines[0].is_interrupt_unsafe = results[0].is_interrupt_unsafe;
    Confirmer { trials: &mut trials, results: &results, verdict, tally }.report(domain)
}

/// Where a pointer breaks its rule. It must keep clear of the deepest stack of any routine.
fn strays<'t>(entries: &[Entry<'_, 't>], results: &[Ended<'t>]) -> Term<'t> {
    let (terms, mut strays) = (entries[0].solver.terms(), Vec::new());
    for entry in entries {
        let (accesses, caller_s) = (entry.accesses.borrow(), entry.start.call_end().caller_s());
        strays.extend(accesses.strays(&entry.map));
        for result in results {
            for &lowest_s in &result.lowest_values {
                let is_as_deep = result.state.lowest_s.is_within(0, lowest_s);
                strays.push(is_as_deep & terms.any(accesses.strays_onto_stack(lowest_s, caller_s)));
            }
        }
    }
    terms.any(strays)
}

/// What the accesses so far have noted. The first unset byte that is an input ends the attempt,
/// since the plain CPU follows pointers only once something has been found.
fn noted(question: &Question, entries: &[Entry]) -> Result<Tally, Failure> {
    let mut tally = Tally::new(entries.len());
    for (index, entry) in entries.iter().enumerate() {
        let accesses = entry.accesses.borrow();
        let is_unset = |&address: &u16| entry.start.space.is(address, cell::UNSET);
        tally.unset_bytes.extend(accesses.noted.iter().filter(is_unset));
        tally.routines[index].constants.extend(accesses.noted.iter().filter(|at| !is_unset(at)));
        tally.hardware_reads.extend(&accesses.hardware_reads);
        tally.has_pointers |= accesses.has_pointers();
        for (&base, &offsets) in &accesses.pointed {
            let mut registers = [Register::X, Register::Y, Register::U].into_iter();
            let register = registers.find(|&own| entry.registers.get(own).value == base);
            tally.note_pointed(
                register.map_or(Pointer::Other, Pointer::Register),
                register.map_or([0; 2], |_| offsets),
            );
        }
    }
    match tally.found() {
        found if found.is_empty() || !question.is_free() || !question.found.is_empty() => Ok(tally),
        found => Err(Failure::Unsettled(Unsettled::Widened(found))),
    }
}
