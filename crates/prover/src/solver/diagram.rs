//! Binary decision diagrams with inverted edges, whose work can be cut short and taken up again.

use rustc_hash::FxHashMap;

use super::circuit::{Bit, Choice, Gates, ONE, Reading, ZERO};
use crate::limits::Limits;
use crate::term::graph::Graph;
use crate::term::leaf::Leaf;
use crate::term::node::Bounds;

/// A choice recurses once for each level, so this bounds the stack.
const MAX_LEVELS: usize = 4096;
const MAX_CACHE_ENTRIES: usize = 1 << 21;
const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;
/// The most bytes that a read is made to choose among.
const MAX_TABLE_BYTES: i128 = 1024;

/// A test of one input bit. Its `low` edge is never inverted.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Test {
    level: u32,
    low: Bit,
    high: Bit,
}

pub(super) struct Diagram {
    /// The first is the constant, which is below every level.
    tests: Vec<Test>,
    /// Indexes into `tests`, by hash, with 0 for an empty slot.
    unique: Vec<u32>,
    /// A choice's operands and its result, by hash.
    cache: Vec<[Bit; 4]>,
    /// The input bit of each level.
    pub(super) inputs: Vec<(Leaf, u32)>,
    levels: FxHashMap<(Leaf, u32), u32>,
    /// Whether a read of a few unknown bytes chooses among them, as counting needs.
    pub(super) reads_unknown_tables: bool,
    /// The steps that are left of this turn.
    pub(super) work: u64,
    limits: Limits,
}

fn hash([first, second, third]: [u32; 3]) -> usize {
    let mixed = (u64::from(first) << 32 | u64::from(second)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_add(third.into()).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32)
        as usize
}

impl Diagram {
    pub(super) fn new(reads_unknown_tables: bool, limits: Limits) -> Self {
        Self {
            tests: vec![Test { level: u32::MAX, low: ZERO, high: ZERO }],
            unique: vec![0; 256],
            cache: vec![[ZERO; 4]; 256],
            inputs: Vec::new(),
            levels: FxHashMap::default(),
            reads_unknown_tables,
            work: 0,
            limits,
        }
    }

    /// The tests have room for half as many as `unique`, which is copied as it grows.
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.unique[..]) * 3 + size_of_val(&self.cache[..])
    }

    pub(super) fn has_too_many_levels(&self) -> bool {
        self.inputs.len() > MAX_LEVELS
    }

    /// The level of an input bit. One that is new goes below all the others.
    pub(super) fn level(&mut self, leaf: Leaf, index: u32) -> u32 {
        *self.levels.entry((leaf, index)).or_insert_with(|| {
            self.inputs.push((leaf, index));
            self.inputs.len() as u32 - 1
        })
    }

    pub(super) fn has_level(&self, leaf: Leaf, index: u32) -> bool {
        self.levels.contains_key(&(leaf, index))
    }

    /// The level that a function tests first, and the functions where that bit is 0 and 1.
    pub(super) fn top(&self, function: Bit) -> (usize, [Bit; 2]) {
        let Test { level, low, high } = self.tests[function as usize >> 1];
        (level as usize, [low ^ function & 1, high ^ function & 1])
    }

    fn test(&mut self, level: u32, low: Bit, high: Bit) -> Bit {
        if low == high {
            return low;
        }
        let inversion = low & 1;
        let test = Test { level, low: low ^ inversion, high: high ^ inversion };
        let slot = self.slot(test);
        if self.unique[slot] != 0 {
            return self.unique[slot] << 1 | inversion;
        }
        let index = self.tests.len() as u32;
        self.unique[slot] = index;
        self.tests.push(test);
        if self.tests.len() * 2 > self.unique.len() {
            self.grow();
        }
        index << 1 | inversion
    }

    /// The slot that holds a test, or the empty one where it belongs.
    fn slot(&self, test: Test) -> usize {
        let last = self.unique.len() - 1;
        let mut slot = hash([test.low, test.high, test.level]) & last;
        while self.unique[slot] != 0 && self.tests[self.unique[slot] as usize] != test {
            slot = (slot + 1) & last;
        }
        slot
    }

    fn grow(&mut self) {
        self.unique = vec![0; self.unique.len() * 2];
        let last = self.unique.len() - 1;
        for (index, test) in (0..).zip(&self.tests).skip(1) {
            let mut slot = hash([test.low, test.high, test.level]) & last;
            while self.unique[slot] != 0 {
                slot = (slot + 1) & last;
            }
            self.unique[slot] = index;
        }
        let entries = (self.unique.len() / 4).clamp(256, MAX_CACHE_ENTRIES);
        if entries != self.cache.len() {
            self.cache = vec![[ZERO; 4]; entries];
        }
    }
}

impl Gates for Diagram {
    fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        let Choice { operands, inversion } = match Choice::of(condition, then, otherwise) {
            Ok(choice) => choice,
            Err(result) => return result,
        };
        let [cached @ .., result] = self.cache[hash(operands) & (self.cache.len() - 1)];
        if cached == operands {
            return result ^ inversion;
        } else if self.is_out_of_work() {
            return ZERO;
        }
        self.work -= 1;
        if self.work.is_multiple_of(STEPS_BETWEEN_CHECKS)
            && self.limits.check_with(self.bytes()).is_err()
        {
            self.work = 0;
        }
        let tops = operands.map(|operand| self.top(operand));
        let level = tops[0].0.min(tops[1].0).min(tops[2].0);
        let side = |at: usize, side: usize| {
            if tops[at].0 == level { tops[at].1[side] } else { operands[at] }
        };
        let low = self.choose(side(0, 0), side(1, 0), side(2, 0));
        let high = self.choose(side(0, 1), side(1, 1), side(2, 1));
        if self.is_out_of_work() {
            return ZERO;
        }
        let result = self.test(level as u32, low, high);
        let slot = hash(operands) & (self.cache.len() - 1);
        self.cache[slot] = [operands[0], operands[1], operands[2], result];
        result ^ inversion
    }

    fn input(&mut self, leaf: Leaf, index: u32) -> Bit {
        let level = self.level(leaf, index);
        self.test(level, ZERO, ONE)
    }

    fn reading(&self, graph: &Graph, Bounds { low, high }: Bounds) -> Reading {
        let is_known = || (low..=high).all(|address| graph.known_byte(address).is_some());
        let is_table = high - low < MAX_TABLE_BYTES && (self.reads_unknown_tables || is_known());
        if is_table { Reading::Table } else { Reading::Free }
    }

    fn is_out_of_work(&self) -> bool {
        self.work == 0 || self.has_too_many_levels()
    }
}
