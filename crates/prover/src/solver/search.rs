//! Answering questions with the SAT solver.
//!
//! A read of memory is at first taken to give any byte. When an answer has two reads of one address
//! disagree, or contradicts a known byte, the solver is told that rule and asked again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Bit, Circuit, Gates, OutOfWork};
use super::clauses::Clauses;
use super::model::Model;
use crate::limits::Limits;
use crate::term::graph::Graph;
use crate::term::leaf::Leaf;
use crate::term::node::{Bounds, Id, Node};

pub(super) struct Search {
    circuit: Circuit<Clauses>,
    /// How many of the assumptions it has been told.
    assumed: usize,
    /// Each read that has been told the known bytes of a page.
    told_pages: FxHashSet<(Id, i128)>,
}

/// A read of memory, with the gates of its address and of its byte.
struct Read {
    id: Id,
    bounds: Bounds,
    address: Vec<Bit>,
    byte: Vec<Bit>,
}

impl Search {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            circuit: Circuit::new(Clauses::new(limits)),
            assumed: 0,
            told_pages: FxHashSet::default(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.circuit.bytes() + self.circuit.gates.bytes()
    }

    /// An input that meets the condition and the assumptions, if there is one.
    pub(super) fn find(
        &mut self,
        graph: &Graph,
        condition: Id,
        work: u64,
    ) -> Result<Option<Model>, OutOfWork> {
        self.circuit.gates.start_turn(work);
        let roots = [&graph.assumptions[..], &[condition]].concat();
        self.circuit.build(graph, &self.circuit.missing(graph, &roots))?;
        for &assumption in &graph.assumptions[self.assumed..] {
            self.circuit.gates.require(&[self.circuit.bit(assumption, 0)]);
        }
        self.assumed = graph.assumptions.len();
        let mut wanted = vec![self.circuit.bit(condition, 0)];
        if !self.circuit.gates.solve(&wanted)? {
            return Ok(None);
        }
        let (reads, mut has_tried_unknown) = (self.reads(graph, &roots)?, false);
        loop {
            if !self.circuit.gates.solve(&wanted)? {
                if wanted.len() == 1 {
                    return Ok(None);
                }
                wanted.truncate(1);
                continue;
            }
            let answers =
                reads.iter().map(|read| [&read.address, &read.byte].map(|bits| self.value(bits)));
            let answers = Vec::from_iter(answers);
            let mut model = self.model(graph, &answers);
            if model.holds(graph, &roots) {
                return Ok(Some(model));
            }
            let (mut firsts, mut meets_known) = (FxHashMap::default(), false);
            for (read, &[address, byte]) in reads.iter().zip(&answers) {
                let (first, firsts_byte) = *firsts.entry(address).or_insert((read, byte));
                if graph.known_byte(address).is_some_and(|known| i128::from(known) != byte) {
                    self.tell_page(graph, read, address >> 8);
                    meets_known = true;
                } else if byte != firsts_byte {
                    self.tell_same_byte(first, read);
                }
            }
            // A pointer has many pages of ROM to try, so it first gets the chance to avoid them.
            if meets_known && !std::mem::replace(&mut has_tried_unknown, true) {
                let unknown = graph.longest_unknown();
                let wide = reads
                    .iter()
                    .filter(|read| read.bounds.overlaps(unknown) && read.address.len() == 16);
                wanted.extend(wide.map(|read| self.circuit.is_within(&read.address, unknown)));
            }
            if self.circuit.gates.is_out_of_work() {
                return Err(OutOfWork);
            }
        }
    }

    /// The reads that these terms are made from, with those of one fixed address first.
    fn reads(&mut self, graph: &Graph, roots: &[Id]) -> Result<Vec<Read>, OutOfWork> {
        let mut reads = Vec::new();
        for id in graph.cone(roots) {
            if let Node::Memory(address) = *graph.node(id) {
                self.circuit.build(graph, &self.circuit.missing(graph, &[id]))?;
                let (bounds, byte) = (graph.bounds(address), self.circuit.word(id, 8));
                reads.push(Read {
                    id,
                    bounds,
                    address: self.circuit.word(address, graph.width(address)),
                    byte,
                });
            }
        }
        reads.sort_by_key(|read| read.bounds.low != read.bounds.high);
        Ok(reads)
    }

    fn value(&self, bits: &[Bit]) -> i128 {
        bits.iter().rfold(0, |value, &bit| value << 1 | i128::from(self.circuit.gates.holds(bit)))
    }

    /// `reads` has each read's address and byte.
    fn model(&self, graph: &Graph, reads: &[[i128; 2]]) -> Model {
        let mut leaves = FxHashMap::<Leaf, i128>::default();
        for (&(leaf, index), &bit) in &self.circuit.gates.inputs {
            if let Leaf::Variable(_) = leaf {
                *leaves.entry(leaf).or_default() |= self.value(&[bit]) << index;
            }
        }
        for &[address, byte] in reads.iter().filter(|read| graph.known_byte(read[0]).is_none()) {
            leaves.entry(Leaf::at(address)).or_insert(byte);
        }
        Model::new(0, leaves)
    }

    fn tell_page(&mut self, graph: &Graph, read: &Read, page: i128) {
        if !self.told_pages.insert((read.id, page)) {
            return;
        }
        let (low_bits, high_bits) = read.address.split_at(read.address.len().min(8));
        let is_on_page = self.circuit.is_within(high_bits, Bounds { low: page, high: page });
        for low in 0..1 << low_bits.len() {
            let Some(byte) = graph.known_byte(page << 8 | low) else { continue };
            let is_low = self.circuit.is_within(low_bits, Bounds { low, high: low });
            for (index, &bit) in read.byte.iter().enumerate() {
                let is_right = bit ^ Bit::from(byte >> index & 1 == 0);
                self.circuit.gates.require(&[is_on_page ^ 1, is_low ^ 1, is_right]);
            }
        }
    }

    fn tell_same_byte(&mut self, first: &Read, second: &Read) {
        let (gates, mut is_apart) = (&mut self.circuit.gates, 0);
        for index in 0..first.address.len().max(second.address.len()) {
            let [own, others] =
                [first, second].map(|read| read.address.get(index).copied().unwrap_or(0));
            let differs = gates.xor(own, others);
            is_apart = gates.or(is_apart, differs);
        }
        for (&own, &others) in first.byte.iter().zip(&second.byte) {
            gates.require(&[is_apart, own, others ^ 1]);
            gates.require(&[is_apart, own ^ 1, others]);
        }
    }
}
