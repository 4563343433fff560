//! Terms as gates on bits. The diagrams and the SAT solver each supply their own gates.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::term::graph::{Graph, TRUE};
use crate::term::leaf::Leaf;
use crate::term::node::{Bounds, Id, Linear, Logic, Node};

/// A gate's output. Its lowest bit says whether it is inverted.
pub(super) type Bit = u32;
pub(super) const ZERO: Bit = 0;
pub(super) const ONE: Bit = 1;

/// An engine has used up the work that it was allowed for this turn.
pub(super) struct OutOfWork;

/// How a read of an address that depends on the inputs is made into gates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// It chooses among the bytes that the address can reach.
    Table,
    /// It is an input of its own, which has more values than the read really has.
    Free,
    /// The same, and its address gets gates too, so that the two can be related later.
    FreeWithAddress,
}

pub(super) trait Gates {
    /// `then` where the condition holds, and `otherwise` elsewhere.
    fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit;

    /// One bit of a leaf, which is the same gate each time.
    fn input(&mut self, leaf: Leaf, index: u32) -> Bit;

    fn reading(&self, graph: &Graph, address: Bounds) -> Reading;

    /// Once it is, what `choose` gives means nothing.
    fn is_out_of_work(&self) -> bool;

    fn and(&mut self, left: Bit, right: Bit) -> Bit {
        self.choose(left.min(right), left.max(right), ZERO)
    }

    fn or(&mut self, left: Bit, right: Bit) -> Bit {
        self.and(left ^ 1, right ^ 1) ^ 1
    }

    fn xor(&mut self, left: Bit, right: Bit) -> Bit {
        let (low, high) = (left.min(right), left.max(right));
        self.choose(low, high ^ 1, high)
    }
}

/// A choice that needs a gate, in one form: neither the condition nor `otherwise` is inverted.
pub(super) struct Choice {
    pub(super) operands: [Bit; 3],
    /// 1 if the gate's output has to be inverted.
    pub(super) inversion: Bit,
}

impl Choice {
    /// The choice, or its result if that needs no gate.
    #[inline(always)]
    pub(super) fn of(mut condition: Bit, mut then: Bit, mut otherwise: Bit) -> Result<Self, Bit> {
        if condition & 1 == 1 {
            condition ^= 1;
            std::mem::swap(&mut then, &mut otherwise);
        }
        if condition == ZERO {
            return Err(otherwise);
        }
        if then & !1 == condition {
            then = then & 1 ^ 1;
        }
        if otherwise & !1 == condition {
            otherwise &= 1;
        }
        if then == otherwise {
            return Err(then);
        } else if then | otherwise == ONE {
            return Err(condition ^ otherwise);
        }
        let inversion = otherwise & 1;
        Ok(Self { operands: [condition, then ^ inversion, otherwise ^ inversion], inversion })
    }
}

pub(super) struct Circuit<G> {
    pub(super) gates: G,
    /// Each node's low bits, as far up as they have been needed.
    bits: FxHashMap<Id, Box<[Bit]>>,
}

impl<G: Gates> Circuit<G> {
    pub(super) fn new(gates: G) -> Self {
        Self { gates, bits: FxHashMap::from_iter([(TRUE, [ONE].into())]) }
    }

    /// About how much memory it takes, without its gates.
    pub(super) fn bytes(&self) -> usize {
        self.bits.len() * 96
    }

    /// A bit of a node that has been built.
    pub(super) fn bit(&self, id: Id, index: u32) -> Bit {
        self.bits.get(&id).and_then(|bits| bits.get(index as usize)).copied().unwrap_or(ZERO)
    }

    /// The bits of a node that has been built, from the lowest.
    pub(super) fn word(&self, id: Id, count: u32) -> Vec<Bit> {
        let mut word = self.bits.get(&id).map_or_else(Vec::new, |bits| bits.to_vec());
        word.resize(count as usize, ZERO);
        word
    }

    /// The nodes that these still need, each after its operands and with how many of its bits.
    pub(super) fn missing(&self, graph: &Graph, roots: &[Id]) -> Vec<(Id, u32)> {
        let mut pending = BTreeMap::from_iter(roots.iter().map(|&id| (id, u32::MAX)));
        let mut missing = Vec::new();
        while let Some((id, count)) = pending.pop_last() {
            let count = count.min(graph.width(id));
            if count as usize <= self.bits.get(&id).map_or(0, |bits| bits.len()) {
                continue;
            }
            missing.push((id, count));
            let mut need = |operand: Id, count: u32| {
                let most = pending.entry(operand).or_default();
                *most = count.max(*most);
            };
            match *graph.node(id) {
                Node::Memory(address) => {
                    if self.gates.reading(graph, graph.bounds(address)) != Reading::Free {
                        need(address, u32::MAX);
                    }
                }
                Node::Within(of, _) => need(of, u32::MAX),
                Node::Slice { of, lowest, .. } => need(of, lowest + count),
                ref node => node.for_each_operand(|operand| need(operand, count)),
            }
        }
        missing.reverse();
        missing
    }

    /// Builds what [`Self::missing`] gave. What it finishes is kept, even if its work runs out.
    pub(super) fn build(&mut self, graph: &Graph, missing: &[(Id, u32)]) -> Result<(), OutOfWork> {
        for &(id, count) in missing {
            let bits = self.low_bits(graph, id, count);
            if self.gates.is_out_of_work() {
                return Err(OutOfWork);
            }
            self.bits.insert(id, bits.into());
        }
        Ok(())
    }

    fn low_bits(&mut self, graph: &Graph, id: Id, count: u32) -> Vec<Bit> {
        match *graph.node(id) {
            Node::Constant(value) => constant(value, count),
            Node::Variable(_) => self.leaf(Leaf::Variable(id), count),
            Node::Memory(address) => self.read(graph, id, address, count),
            Node::Sum(ref sum) => self.sum(graph, sum, count),
            Node::Slice { of, lowest, .. } => {
                self.word(of, lowest + count).split_off(lowest as usize)
            }
            Node::Product(left, right) => {
                let (left, mut product) = (self.word(left, count), constant(0, count));
                for (shift, bit) in self.word(right, count).into_iter().enumerate() {
                    let row =
                        left[..left.len() - shift].iter().map(|&own| self.gates.and(own, bit));
                    let row = Vec::from_iter(row);
                    self.add(&mut product[shift..], &row, false);
                }
                product
            }
            Node::Bitwise(logic, left, right) => {
                let pairs = self.word(left, count).into_iter().zip(self.word(right, count));
                let gate = |(left, right)| match logic {
                    Logic::And => self.gates.and(left, right),
                    Logic::Or => self.gates.or(left, right),
                    Logic::Xor => self.gates.xor(left, right),
                };
                pairs.map(gate).collect()
            }
            Node::Select { condition, then, otherwise } => {
                let condition = self.bit(condition, 0);
                let pairs = self.word(then, count).into_iter().zip(self.word(otherwise, count));
                pairs
                    .map(|(then, otherwise)| self.gates.choose(condition, then, otherwise))
                    .collect()
            }
            Node::Within(of, ref range) => {
                let mut bits = constant(0, count);
                bits[0] = self.is_within(&self.word(of, graph.width(of)), **range);
                bits
            }
        }
    }

    fn leaf(&mut self, leaf: Leaf, count: u32) -> Vec<Bit> {
        // The high bits get their gates first, as they come first in a diagram.
        let mut bits = Vec::from_iter((0..count).rev().map(|index| self.gates.input(leaf, index)));
        bits.reverse();
        bits
    }

    fn read(&mut self, graph: &Graph, id: Id, address: Id, count: u32) -> Vec<Bit> {
        let bounds = graph.bounds(address);
        if bounds.low == bounds.high || self.gates.reading(graph, bounds) == Reading::Table {
            self.table(graph, &self.word(address, graph.width(address)), 0, bounds, count)
        } else {
            self.leaf(Leaf::Read(id), count)
        }
    }

    /// The byte at `start` plus the number that has these bits. The sum lies within `bounds`.
    fn table(
        &mut self,
        graph: &Graph,
        bits: &[Bit],
        start: i128,
        bounds: Bounds,
        count: u32,
    ) -> Vec<Bit> {
        let Some((&top, rest)) = bits.split_last() else {
            return match graph.known_byte(start) {
                Some(byte) => constant(byte.into(), count),
                None => self.leaf(Leaf::at(start), count),
            };
        };
        let middle = start + (1 << rest.len());
        if bounds.high < middle {
            return self.table(graph, rest, start, bounds, count);
        } else if bounds.low >= middle {
            return self.table(graph, rest, middle, bounds, count);
        }
        let low = self.table(graph, rest, start, bounds, count);
        let pairs = self.table(graph, rest, middle, bounds, count).into_iter().zip(low);
        pairs.map(|(high, low)| self.gates.choose(top, high, low)).collect()
    }

    /// Parts that are made from the same inputs are added one after the other. Where they cancel,
    /// as in the difference of two counts, the running total then stays simple.
    fn sum(&mut self, graph: &Graph, sum: &Linear, count: u32) -> Vec<Bit> {
        let mut total = constant(sum.constant, count);
        let mut parts = sum.parts.clone();
        parts.sort_by_key(|&(part, _)| graph.latest_leaf(part));
        for (part, factor) in parts {
            let part = self.word(part, count);
            for shift in (0..count as usize).filter(|shift| factor.unsigned_abs() >> shift & 1 == 1)
            {
                self.add(&mut total[shift..], &part, factor < 0);
            }
        }
        total
    }

    /// The carry out of the top is dropped.
    fn add(&mut self, total: &mut [Bit], part: &[Bit], subtracts: bool) {
        let (mut carry, length) = (Bit::from(subtracts), total.len());
        for (index, (own, &other)) in total.iter_mut().zip(part).enumerate() {
            let differs = self.gates.xor(*own, other ^ Bit::from(subtracts));
            let bit = self.gates.xor(differs, carry);
            if index + 1 < length {
                carry = self.gates.choose(differs, carry, *own);
            }
            *own = bit;
        }
    }

    /// The range is one that a number with these bits can reach.
    pub(super) fn is_within(&mut self, bits: &[Bit], range: Bounds) -> Bit {
        let (mut at_least, mut at_most) = (ONE, ONE);
        for (index, &bit) in bits.iter().enumerate() {
            let [low, high] = [range.low, range.high].map(|end| end >> index & 1 == 1);
            if range.low == range.high {
                at_least = self.gates.and(bit ^ Bit::from(!low), at_least);
                continue;
            }
            at_least =
                if low { self.gates.and(bit, at_least) } else { self.gates.or(bit, at_least) };
            at_most = if high {
                self.gates.or(bit ^ 1, at_most)
            } else {
                self.gates.and(bit ^ 1, at_most)
            };
        }
        self.gates.and(at_least, at_most)
    }
}

fn constant(value: i128, count: u32) -> Vec<Bit> {
    (0..count).map(|index| (value >> index & 1) as Bit).collect()
}
