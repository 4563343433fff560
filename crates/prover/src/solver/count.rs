//! Sets of inputs as exact diagrams: how many members each has, and which is the smallest.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Bit, ONE, ZERO};
use super::diagram::Diagram;
use crate::term::leaf::Leaf;

/// Some of the inputs that meet the assumptions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Set(pub(super) Bit);

/// The sets that were asked for, and the means to look into them.
pub struct Counter {
    pub(super) diagram: Diagram,
    /// One for each condition.
    pub sets: Vec<Set>,
    /// For each number, its values from the least, and where it has each.
    pub values: Vec<Vec<(i128, Set)>>,
    /// By test, on how many settings of all the levels it is true.
    pub(super) counts: FxHashMap<Bit, BigUint>,
}

impl Set {
    /// Whether it has no members.
    pub fn is_empty(self) -> bool {
        self.0 == ZERO
    }
}

impl Counter {
    /// The leaves that any of its sets depends on.
    pub fn leaves(&self) -> BTreeSet<Leaf> {
        let values = self.values.iter().flatten().map(|(_, set)| set);
        let mut pending = Vec::from_iter(self.sets.iter().chain(values).map(|set| set.0));
        let (mut seen, mut levels) = (FxHashSet::default(), FxHashSet::default());
        while let Some(function) = pending.pop() {
            if function > ONE && seen.insert(function >> 1) {
                let (level, sides) = self.diagram.top(function);
                levels.insert(level);
                pending.extend(sides);
            }
        }
        levels.into_iter().map(|level| self.diagram.inputs[level].0).collect()
    }

    /// How many members a set has, if an input has this many bits and those include its leaves'.
    pub fn count(&mut self, set: Set, bits: u64) -> BigUint {
        self.settings(set.0) << bits >> self.diagram.inputs.len()
    }

    fn settings(&mut self, function: Bit) -> BigUint {
        let plain = function & !1;
        let count = match self.counts.get(&plain) {
            _ if plain == ZERO => BigUint::ZERO,
            Some(count) => count.clone(),
            None => {
                let (_, [low, high]) = self.diagram.top(plain);
                let count = (self.settings(low) + self.settings(high)) >> 1_u8;
                self.counts.insert(plain, count.clone());
                count
            }
        };
        if function == plain {
            count
        } else {
            (BigUint::from(1_u8) << self.diagram.inputs.len()) - count
        }
    }

    /// The smallest member of a set that has one, with the leaves of lower rank more significant.
    pub fn smallest<R: Ord>(&self, set: Set, rank: impl Fn(Leaf) -> R) -> BTreeMap<Leaf, i128> {
        let inputs = &self.diagram.inputs;
        let mut levels = Vec::from_iter(0..inputs.len());
        levels.sort_by_cached_key(|&level| (rank(inputs[level].0), !inputs[level].1));
        let mut settled = vec![None; inputs.len()];
        let mut member = self.member(set, &settled).unwrap_or_default();
        for level in levels {
            settled[level] = Some(false);
            if member[level] {
                match self.member(set, &settled) {
                    Some(smaller) => member = smaller,
                    None => settled[level] = Some(true),
                }
            }
        }
        let mut leaves = BTreeMap::new();
        for (&(leaf, index), is_set) in inputs.iter().zip(member) {
            *leaves.entry(leaf).or_default() |= i128::from(is_set) << index;
        }
        leaves
    }

    /// A member whose bits, by level, agree with those that are settled.
    fn member(&self, set: Set, settled: &[Option<bool>]) -> Option<Vec<bool>> {
        let mut member = Vec::from_iter(settled.iter().map(|bit| bit.unwrap_or(false)));
        self.descend(set.0, settled, &mut FxHashSet::default(), &mut member).then_some(member)
    }

    fn descend(
        &self,
        function: Bit,
        settled: &[Option<bool>],
        tried: &mut FxHashSet<Bit>,
        member: &mut [bool],
    ) -> bool {
        if function <= ONE || !tried.insert(function) {
            return function == ONE;
        }
        let (level, sides) = self.diagram.top(function);
        let mut allowed = [false, true].into_iter().filter(|&bit| settled[level] != Some(!bit));
        let found =
            allowed.find(|&bit| self.descend(sides[usize::from(bit)], settled, tried, member));
        found.inspect(|&bit| member[level] = bit).is_some()
    }
}
