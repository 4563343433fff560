//! Whether a condition can hold, and for which input.
//!
//! Inputs that are already at hand settle most questions. The rest go to three engines in turn,
//! each with more work than before: diagrams in two orders, and a SAT solver. Diagrams do well on
//! arithmetic and long loops, and the SAT solver on pointers that may overlap.

mod circuit;
mod clauses;
mod count;
mod diagram;
mod diagrams;
mod model;
mod order;
mod search;
#[cfg(test)]
pub(crate) mod tests;

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use self::circuit::{OutOfWork, ZERO};
pub use self::count::{Counter, Set};
use self::diagrams::Diagrams;
use self::model::Model;
use self::order::Strategy;
use self::search::Search;
use crate::limits::Abort;
use crate::term::graph::{Graph, TRUE};
use crate::term::leaf::Leaf;
use crate::term::node::{Bounds, Id};
use crate::term::{Term, Terms};

/// Work is counted in steps of a diagram, of which a second has about ten million.
const FIRST_TURN: u64 = 20_000;
const MAX_TURN: u64 = 1 << 32;
/// What each engine gets for a question that may be left open.
const BRIEF_WORK: u64 = 200_000;
/// What each order gets for counting.
const COUNTING_WORK: u64 = 2_000_000;
/// About the most values of a number that are listed.
const MAX_VALUES: usize = 2048;
const DRAWN_MODELS: u64 = 8;
const MAX_MODELS: usize = 16;
const MAX_MODEL_BYTES: usize = 32 << 20;
/// How many members of a diagram with free reads are tried, in the hope that one is real.
const MEMBERS_TRIED: u64 = 8;

/// Answers questions about the terms of one attempt, for the inputs that meet its assumptions.
pub struct Solver<'t> {
    terms: &'t Terms,
    state: RefCell<State>,
}

/// An input that meets a condition. The leaves that it lacks make no difference to that.
pub type Example = BTreeMap<Leaf, i128>;

struct State {
    /// The one that gave the latest answer comes first.
    engines: Vec<Engine>,
    /// Inputs that meet the assumptions, with the latest last.
    models: Vec<Model>,
    /// How many assumptions there were when `models` and `possible` were made.
    assumed: usize,
    possible: FxHashSet<Id>,
    impossible: FxHashSet<Id>,
    seed: u64,
}

enum Engine {
    Diagrams(Box<Diagrams>),
    Search(Box<Search>),
}

enum Answer {
    Impossible,
    /// If there is a model, it is the latest.
    Possible,
    Open,
}

impl<'t> Solver<'t> {
    /// A solver that has been asked nothing yet.
    pub fn new(terms: &'t Terms) -> Self {
        let diagrams = |strategy| {
            Engine::Diagrams(Diagrams::new(&terms.graph.borrow(), strategy, false).into())
        };
        let search = Engine::Search(Search::new(terms.limits()).into());
        Self::with_engines(
            terms,
            vec![diagrams(Strategy::Interleaved), diagrams(Strategy::HubsFirst), search],
        )
    }

    fn with_engines(terms: &'t Terms, engines: Vec<Engine>) -> Self {
        let (models, possible, impossible) = Default::default();
        let state = State { engines, models, assumed: usize::MAX, possible, impossible, seed: 0 };
        Self { terms, state: state.into() }
    }

    /// The terms that it answers for.
    pub fn terms(&self) -> &'t Terms {
        self.terms
    }

    /// Whether some input meets a condition.
    pub fn is_possible(&self, condition: Term) -> Result<bool, Abort> {
        Ok(!matches!(self.ask(condition, false, u64::MAX)?, Answer::Impossible))
    }

    /// The same, but true if that is hard to tell.
    pub fn may_hold(&self, condition: Term) -> Result<bool, Abort> {
        Ok(!matches!(self.ask(condition, false, BRIEF_WORK)?, Answer::Impossible))
    }

    /// An input that meets a condition, if there is one.
    pub fn example(&self, condition: Term) -> Result<Option<Example>, Abort> {
        let is_possible = matches!(self.ask(condition, true, u64::MAX)?, Answer::Possible);
        let state = self.state.borrow();
        let leaves = state.models.last().filter(|_| is_possible).map(|model| model.leaves.iter());
        Ok(leaves.map(|own| own.map(|(&leaf, &value)| (leaf, value)).collect()))
    }

    /// The least and the most that a number is, if there are any inputs.
    pub fn extremes(&self, number: Term) -> Result<Option<Bounds>, Abort> {
        let value_within = |low: i128, high: i128| -> Result<Option<i128>, Abort> {
            let answer = self.ask(number.is_within(low, high), true, u64::MAX)?;
            let (mut state, graph) = (self.state.borrow_mut(), self.terms.graph.borrow());
            let model = state.models.last_mut().filter(|_| matches!(answer, Answer::Possible));
            Ok(model.map(|own| own.value(&graph, number.id)))
        };
        let mut possible = number.bounds();
        let Some(first) = value_within(possible.low, possible.high)? else { return Ok(None) };
        let mut seen = Bounds { low: first, high: first };
        // Independent branches all go the cheap way or the dear way, so the bounds are often met.
        seen.low = value_within(possible.low, possible.low)?.unwrap_or(seen.low);
        seen.high = value_within(possible.high, possible.high)?.unwrap_or(seen.high);
        while possible.low < seen.low {
            let middle = (possible.low + seen.low - 1) / 2;
            match value_within(possible.low, middle)? {
                Some(value) => seen.low = value,
                None => possible.low = middle + 1,
            }
        }
        while seen.high < possible.high {
            let middle = (seen.high + possible.high) / 2 + 1;
            match value_within(middle, possible.high)? {
                Some(value) => seen.high = value,
                None => possible.high = middle - 1,
            }
        }
        Ok(Some(seen))
    }

    /// Values among which are all that a number has where a condition holds, if they are quickly
    /// found. They are just those, unless the terms read memory through a pointer.
    pub fn values(&self, number: Term, condition: Term) -> Option<Vec<i128>> {
        let (mut state, graph) = (self.state.borrow_mut(), self.terms.graph.borrow());
        let diagrams = state.engines.iter_mut().find_map(Engine::diagrams)?;
        diagrams.build(&graph, &[number.id, condition.id], BRIEF_WORK).ok()?;
        let set = diagrams.within_domain(&graph, condition.id).ok()?;
        let parts = diagrams.by_value(&graph, number.id, set, MAX_VALUES).ok()?;
        Some(parts.into_iter().map(|(value, _)| value).collect())
    }

    /// The exact sets of some conditions and of the values of some numbers, unless they read
    /// memory through a pointer or are too large.
    pub fn counter(&self, conditions: &[Term], numbers: &[Term]) -> Result<Option<Counter>, Abort> {
        let (mut state, graph) = (self.state.borrow_mut(), self.terms.graph.borrow());
        let roots = Vec::from_iter(conditions.iter().chain(numbers).map(|term| term.id));
        let mut rivals = Vec::new();
        for used in state.engines.iter_mut().filter_map(Engine::diagrams) {
            let is_fit = used.is_exact() && !used.circuit.gates.has_too_many_levels();
            let used = std::mem::replace(used, Diagrams::new(&graph, used.strategy, false));
            rivals.push(if is_fit { used } else { Diagrams::new(&graph, used.strategy, true) });
        }
        let (mut work, mut spent) = (BRIEF_WORK, 0);
        while spent < COUNTING_WORK && !rivals.is_empty() {
            for index in 0..rivals.len() {
                let bytes = rivals.iter().map(Diagrams::bytes).sum::<usize>() + state.bytes();
                match graph.limits.check_with(bytes) {
                    Err(Abort::Memory) => return Ok(None),
                    check => check?,
                }
                let diagrams = &mut rivals[index];
                let found = counted_sets(diagrams, &graph, &roots, conditions.len(), work);
                if let Some((sets, values)) = found.ok().filter(|_| diagrams.is_exact()) {
                    let diagram = rivals.swap_remove(index).circuit.gates;
                    return Ok(Some(Counter {
                        diagram,
                        sets,
                        values,
                        counts: FxHashMap::default(),
                    }));
                } else if diagrams.has_grown || !diagrams.is_exact() && spent == 0 {
                    *diagrams = Diagrams::new(&graph, diagrams.strategy, true);
                }
            }
            rivals.retain(|own| own.is_exact() && !own.circuit.gates.has_too_many_levels());
            spent += work;
            work = MAX_TURN.min(3 * work);
        }
        Ok(None)
    }

    /// With `needs_model`, a condition that is possible has a model. Each engine gets at most
    /// about `most_work`.
    fn ask(&self, condition: Term, needs_model: bool, most_work: u64) -> Result<Answer, Abort> {
        let (mut state, graph, id) =
            (self.state.borrow_mut(), self.terms.graph.borrow(), condition.id);
        state.follow_assumptions(&graph);
        if condition.is_false() || state.impossible.contains(&id) {
            return Ok(Answer::Impossible);
        } else if !needs_model && state.possible.contains(&id) || state.has_model(&graph, id) {
            return Ok(Answer::Possible);
        }
        let (mut work, mut spent) = (FIRST_TURN, 0);
        while spent < most_work {
            for index in 0..state.engines.len() {
                state.keep_within_limits(&graph)?;
                // The engine that has been answering is the likeliest to do so again.
                let work = if index == 0 { 4 * work } else { work };
                let answer = state.take_turn(index, &graph, id, needs_model, work);
                match answer {
                    Answer::Impossible => state.impossible.insert(id),
                    Answer::Possible => state.possible.insert(id),
                    Answer::Open => continue,
                };
                state.engines[..=index].rotate_right(1);
                return Ok(answer);
            }
            spent += work;
            work = MAX_TURN.min(3 * work);
        }
        Ok(Answer::Open)
    }
}

type CountedSets = (Vec<Set>, Vec<Vec<(i128, Set)>>);

/// The first `conditions` of the roots are conditions, and the rest are numbers.
fn counted_sets(
    diagrams: &mut Diagrams,
    graph: &Graph,
    roots: &[Id],
    conditions: usize,
    work: u64,
) -> Result<CountedSets, OutOfWork> {
    diagrams.build(graph, roots, work)?;
    let (conditions, numbers) = roots.split_at(conditions);
    let sets = conditions.iter().map(|&id| diagrams.within_domain(graph, id).map(Set));
    let (sets, mut values) = (sets.collect::<Result<_, _>>()?, Vec::new());
    for &number in numbers {
        let domain = diagrams.within_domain(graph, TRUE)?;
        let parts = diagrams.by_value(graph, number, domain, usize::MAX)?;
        values.push(parts.into_iter().map(|(value, set)| (value, Set(set))).collect());
    }
    Ok((sets, values))
}

impl Engine {
    fn diagrams(&mut self) -> Option<&mut Diagrams> {
        if let Self::Diagrams(diagrams) = self { Some(diagrams) } else { None }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Diagrams(diagrams) => diagrams.bytes(),
            Self::Search(search) => search.bytes(),
        }
    }
}

impl State {
    fn bytes(&self) -> usize {
        self.engines.iter().map(Engine::bytes).chain(self.models.iter().map(Model::bytes)).sum()
    }

    /// Diagrams that outgrow the memory are given up, since the SAT solver may need far less.
    fn keep_within_limits(&mut self, graph: &Graph) -> Result<(), Abort> {
        let check = graph.limits.check_with(self.bytes());
        let largest =
            self.engines.iter_mut().max_by_key(|own| own.bytes()).and_then(Engine::diagrams);
        match (check, largest) {
            (Err(Abort::Memory), Some(diagrams)) if !diagrams.is_given_up => {
                diagrams.restart(graph);
                diagrams.is_given_up = true;
                self.keep_within_limits(graph)
            }
            _ => check,
        }
    }

    fn follow_assumptions(&mut self, graph: &Graph) {
        if self.assumed == graph.assumptions.len() {
            return;
        }
        self.assumed = graph.assumptions.len();
        self.possible.clear();
        self.models.retain_mut(|model| model.holds(graph, &graph.assumptions));
        for _ in 0..4 * DRAWN_MODELS {
            self.seed += 1;
            let mut model = Model::new(self.seed, FxHashMap::default());
            if self.models.len() < DRAWN_MODELS as usize && model.holds(graph, &graph.assumptions) {
                self.models.push(model);
            }
        }
    }

    /// If one meets the condition, it becomes the latest.
    fn has_model(&mut self, graph: &Graph, condition: Id) -> bool {
        let most = (MAX_MODEL_BYTES / size_of::<i128>() / graph.len()).clamp(1, MAX_MODELS);
        self.models.drain(..self.models.len().saturating_sub(most));
        let found = self.models.iter_mut().rposition(|model| model.holds(graph, &[condition]));
        found.inspect(|&index| self.models[index..].rotate_left(1)).is_some()
    }

    fn take_turn(
        &mut self,
        engine: usize,
        graph: &Graph,
        condition: Id,
        needs_model: bool,
        work: u64,
    ) -> Answer {
        let diagrams = match &mut self.engines[engine] {
            Engine::Diagrams(diagrams) if diagrams.is_given_up => return Answer::Open,
            Engine::Diagrams(diagrams) => diagrams,
            Engine::Search(search) => {
                return match search.find(graph, condition, work) {
                    Ok(None) => Answer::Impossible,
                    Ok(Some(model)) => {
                        self.models.push(model);
                        Answer::Possible
                    }
                    Err(OutOfWork) => Answer::Open,
                };
            }
        };
        let built = diagrams.build(graph, &[condition], work);
        match built.and_then(|()| diagrams.within_domain(graph, condition)) {
            Ok(ZERO) => return Answer::Impossible,
            Ok(_) if !needs_model && diagrams.is_exact() => return Answer::Possible,
            Ok(set) => {
                for _ in 0..MEMBERS_TRIED {
                    self.seed += 1;
                    let mut model = diagrams.member(graph, set, self.seed);
                    if model.holds(graph, &[condition]) && model.holds(graph, &graph.assumptions) {
                        self.models.push(model);
                        return Answer::Possible;
                    }
                }
            }
            // An order that is made for this question alone may do better.
            Err(OutOfWork) if diagrams.has_grown => diagrams.restart(graph),
            Err(OutOfWork) => {}
        }
        Answer::Open
    }
}
