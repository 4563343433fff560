//! Comparing two counts, such as of the objects that pass a test.
//!
//! Each count alone is hard for a solver. In their difference each object's two tests cancel.

use super::graph::{Graph, TRUE};
use super::node::{Bounds, Id, Linear, Logic, Node};

/// A sum of this many conditions is a count.
const FEWEST_CONDITIONS: usize = 6;
/// How many choices may lie above it, as they do after a routine's early exits.
const MAX_CHOICES: u32 = 3;

impl Graph {
    /// Whether a number is a count, on at least one side of any choice.
    pub(super) fn is_count(&self, id: Id) -> bool {
        self.is_count_below(id, MAX_CHOICES)
    }

    fn is_count_below(&self, id: Id, choices: u32) -> bool {
        match *self.node(id) {
            Node::Sum(ref sum) => {
                let conditions = sum.parts.iter().filter(|part| self.bounds(part.0).high <= 1);
                conditions.count() >= FEWEST_CONDITIONS
            }
            Node::Slice { of, lowest: 0, .. } => self.is_count_below(of, 0),
            Node::Select { then, otherwise, .. } if choices > 0 => {
                [then, otherwise].iter().any(|&side| self.is_count_below(side, choices - 1))
            }
            _ => false,
        }
    }

    /// If a range has only a sum's least value or only its most, where every part is at that end.
    pub(super) fn at_either_end(&mut self, sum: &Linear, range: Bounds) -> Option<Id> {
        let ends = self.bounds_of(sum);
        let is_most = range.low == ends.high;
        if !is_most && range.high != ends.low {
            return None;
        }
        let mut all = TRUE;
        for &(part, factor) in &sum.parts {
            let Bounds { low, high } = self.bounds(part);
            let end = if is_most == (factor > 0) { high } else { low };
            let is_at_end = self.within(part, Bounds { low: end, high: end });
            all = self.bitwise(Logic::And, all, is_at_end);
        }
        Some(all)
    }

    /// Whether two numbers of this many bits are equal, asked on each side of any choice.
    pub(super) fn are_counts_equal(&mut self, left: Id, right: Id, bits: u32) -> Id {
        for (own, other) in [(left, right), (right, left)] {
            if let Node::Select { condition, then, otherwise } = *self.node(own)
                && self.is_count(own)
            {
                let then = self.are_counts_equal(then, other, bits);
                let otherwise = self.are_counts_equal(otherwise, other, bits);
                return self.select(condition, then, otherwise);
            }
        }
        self.are_equal(left, right, bits)
    }
}
