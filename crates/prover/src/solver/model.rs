//! One input, and the value that it gives each term.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::term::graph::Graph;
use crate::term::leaf::Leaf;
use crate::term::node::{Bounds, Id, Node, mask};

const UNKNOWN: i128 = -1;

/// A value for some leaves. Each of the others gets one from the seed when it is first needed.
pub(super) struct Model {
    seed: u64,
    pub(super) leaves: FxHashMap<Leaf, i128>,
    /// By node.
    values: Vec<i128>,
}

impl Model {
    /// A [`Leaf::Read`] gives its value to the byte that it reaches, unless that has one already.
    pub(super) fn new(seed: u64, leaves: FxHashMap<Leaf, i128>) -> Self {
        Self { seed, leaves, values: Vec::new() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.values.len() * size_of::<i128>()
    }

    pub(super) fn holds(&mut self, graph: &Graph, conditions: &[Id]) -> bool {
        conditions.iter().all(|&condition| self.value(graph, condition) == 1)
    }

    pub(super) fn value(&mut self, graph: &Graph, root: Id) -> i128 {
        if self.values.len() <= root as usize {
            self.values.resize(root as usize + 1, UNKNOWN);
        }
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            if self.values[id as usize] != UNKNOWN {
                pending.pop();
                continue;
            }
            let length = pending.len();
            graph.node(id).for_each_operand(|operand| {
                if self.values[operand as usize] == UNKNOWN {
                    pending.push(operand);
                }
            });
            if pending.len() == length {
                self.values[id as usize] = self.worked_out(graph, id) & mask(graph.width(id));
            }
        }
        self.values[root as usize]
    }

    /// An input that breaks the assumptions may take a sum out of its bounds, so the sums wrap.
    fn worked_out(&mut self, graph: &Graph, id: Id) -> i128 {
        let of = |operand: Id| self.values[operand as usize];
        match *graph.node(id) {
            Node::Constant(value) => value,
            Node::Variable(_) => self.leaf(Leaf::Variable(id), graph.bounds(id)),
            Node::Memory(address) => {
                let address = of(address);
                if let Some(byte) = graph.known_byte(address) {
                    return byte.into();
                } else if let Some(&wanted) = self.leaves.get(&Leaf::Read(id)) {
                    self.leaves.entry(Leaf::at(address)).or_insert(wanted);
                }
                self.leaf(Leaf::at(address), Bounds::of_bits(8))
            }
            Node::Sum(ref sum) => sum.parts.iter().fold(sum.constant, |total, &(part, factor)| {
                total.wrapping_add(of(part).wrapping_mul(factor))
            }),
            Node::Slice { of: whole, lowest, count } => of(whole) >> lowest & mask(count),
            Node::Product(left, right) => of(left).wrapping_mul(of(right)),
            Node::Bitwise(logic, left, right) => logic.apply(of(left), of(right)),
            Node::Select { condition, then, otherwise } => {
                of(if of(condition) & 1 == 1 { then } else { otherwise })
            }
            Node::Within(number, ref range) => range.contains(of(number)).into(),
        }
    }

    fn leaf(&mut self, leaf: Leaf, bounds: Bounds) -> i128 {
        *self.leaves.entry(leaf).or_insert_with(|| drawn(self.seed, leaf, bounds))
    }
}

/// A leaf's value for a seed. Most seeds keep to the lower half, where a pointer finds RAM.
pub(super) fn drawn(seed: u64, leaf: Leaf, Bounds { low, high }: Bounds) -> i128 {
    let mut random = fastrand::Rng::with_seed(FxBuildHasher.hash_one((seed, leaf)));
    match (seed % 8, random.u8(..4)) {
        (0 | 4, _) => random.i128(low..=high),
        (1, _) | (2 | 3, 0) => low,
        (3, 1) => high,
        _ => random.i128(low..=low.midpoint(high)),
    }
}
