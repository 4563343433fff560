//! Answering questions with diagrams in one order.

use rustc_hash::FxHashMap;

use super::circuit::{Bit, Circuit, Gates, ONE, OutOfWork, ZERO};
use super::diagram::Diagram;
use super::model::{Model, drawn};
use super::order::{self, Strategy};
use crate::term::graph::Graph;
use crate::term::leaf::Leaf;
use crate::term::node::{Bounds, Id};

/// The work that a node gets just for being there, so that a long, easy term needs one turn.
const WORK_PER_NODE: u64 = 100;

pub(super) struct Diagrams {
    pub(super) circuit: Circuit<Diagram>,
    pub(super) strategy: Strategy,
    /// Where the first so many assumptions hold.
    domain: (Bit, usize),
    /// Whether leaves have been added below the first ones, whatever they meet.
    pub(super) has_grown: bool,
    /// Whether it has outgrown the memory, and so gets no more turns.
    pub(super) is_given_up: bool,
}

impl Diagrams {
    pub(super) fn new(graph: &Graph, strategy: Strategy, reads_unknown_tables: bool) -> Self {
        let circuit = Circuit::new(Diagram::new(reads_unknown_tables, graph.limits.clone()));
        Self { circuit, strategy, domain: (ONE, 0), has_grown: false, is_given_up: false }
    }

    /// Forgets every diagram, and the order.
    pub(super) fn restart(&mut self, graph: &Graph) {
        *self = Self::new(graph, self.strategy, self.circuit.gates.reads_unknown_tables);
    }

    pub(super) fn bytes(&self) -> usize {
        self.circuit.bytes() + self.circuit.gates.bytes()
    }

    /// Whether every leaf is a real input. A free read lets a diagram hold inputs that cannot be.
    pub(super) fn is_exact(&self) -> bool {
        !self.circuit.gates.inputs.iter().any(|(leaf, _)| matches!(leaf, Leaf::Read(_)))
    }

    /// Starts a turn with this much work, and builds these terms.
    pub(super) fn build(
        &mut self,
        graph: &Graph,
        roots: &[Id],
        work: u64,
    ) -> Result<(), OutOfWork> {
        let assumptions = &graph.assumptions[self.domain.1..];
        let missing = self.circuit.missing(graph, roots);
        let everything = self.circuit.missing(graph, assumptions);
        let planned = match everything.is_empty() {
            true => &missing,
            false => &self.circuit.missing(graph, &[roots, assumptions].concat()),
        };
        let (diagram, mut has_new) = (&mut self.circuit.gates, false);
        let had_levels = !diagram.inputs.is_empty();
        for (leaf, index) in order::plan(graph, diagram, planned, self.strategy) {
            has_new |= !diagram.has_level(leaf, index);
            diagram.level(leaf, index);
        }
        self.has_grown |= had_levels && has_new;
        diagram.work = work + WORK_PER_NODE * missing.len() as u64;
        self.circuit.build(graph, &missing)
    }

    /// Where a condition that has been built holds, and the assumptions too.
    pub(super) fn within_domain(&mut self, graph: &Graph, condition: Id) -> Result<Bit, OutOfWork> {
        let own = self.circuit.bit(condition, 0);
        if own == ZERO {
            return Ok(ZERO);
        }
        for &assumption in &graph.assumptions[self.domain.1..] {
            self.circuit.build(graph, &self.circuit.missing(graph, &[assumption]))?;
            let domain = self.and(self.domain.0, self.circuit.bit(assumption, 0))?;
            self.domain = (domain, self.domain.1 + 1);
        }
        self.and(self.domain.0, own)
    }

    pub(super) fn and(&mut self, left: Bit, right: Bit) -> Result<Bit, OutOfWork> {
        let both = self.circuit.gates.and(left, right);
        if self.circuit.gates.is_out_of_work() { Err(OutOfWork) } else { Ok(both) }
    }

    /// Each value that a term, which has been built, takes within a set, and where. They ascend.
    pub(super) fn by_value(
        &mut self,
        graph: &Graph,
        term: Id,
        set: Bit,
        most: usize,
    ) -> Result<Vec<(i128, Bit)>, OutOfWork> {
        let mut parts = Vec::from_iter((set != ZERO).then_some((0, set)));
        for index in (0..graph.width(term)).rev() {
            if parts.len() > most {
                return Err(OutOfWork);
            }
            let bit = self.circuit.bit(term, index);
            self.circuit.gates.work += WORK_PER_NODE * parts.len() as u64;
            for (value, set) in std::mem::take(&mut parts) {
                let sides =
                    [(value, self.and(set, bit ^ 1)?), (value | 1 << index, self.and(set, bit)?)];
                parts.extend(sides.into_iter().filter(|&(_, side)| side != ZERO));
            }
        }
        Ok(parts)
    }

    /// A member of a set that is not empty, as near as may be to what the seed draws.
    pub(super) fn member(&self, graph: &Graph, mut set: Bit, seed: u64) -> Model {
        let (diagram, mut leaves) = (&self.circuit.gates, FxHashMap::default());
        while set != ONE {
            let (level, sides) = diagram.top(set);
            let (leaf, index) = diagram.inputs[level];
            let bounds =
                if let Leaf::Variable(id) = leaf { graph.bounds(id) } else { Bounds::of_bits(8) };
            let value = leaves.entry(leaf).or_insert_with(|| drawn(seed, leaf, bounds));
            if sides[(*value >> index & 1) as usize] == ZERO {
                *value ^= 1 << index;
            }
            set = sides[(*value >> index & 1) as usize];
        }
        Model::new(seed, leaves)
    }
}
