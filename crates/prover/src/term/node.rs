//! The kinds of node that a term is made of. Each stands for a whole number that is not negative.

use std::rc::Rc;

/// A node's index. Its operands have lower ones.
pub(crate) type Id = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(i128),
    /// The input with this serial number.
    Variable(u32),
    /// The byte that this address holds at the entry.
    Memory(Id),
    /// It never wraps. A sum that does is a slice of one.
    Sum(Rc<Linear>),
    /// Some bits of a number, from the lowest of them up.
    Slice {
        of: Id,
        lowest: u32,
        count: u32,
    },
    Product(Id, Id),
    Bitwise(Logic, Id, Id),
    Select {
        condition: Id,
        then: Id,
        otherwise: Id,
    },
    /// 1 if a number lies in a range, and else 0.
    Within(Id, Rc<Bounds>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Logic {
    And,
    Or,
    Xor,
}

/// A constant, plus some nodes that each have a factor.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    pub(crate) constant: i128,
    /// In the order of their nodes, and with no factor of 0.
    pub(crate) parts: Vec<(Id, i128)>,
}

/// The least and the most that a number can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

/// The number with this many low bits set.
pub(crate) fn mask(bits: u32) -> i128 {
    if bits >= 127 { i128::MAX } else { (1 << bits) - 1 }
}

/// How many bits a number takes.
pub(crate) fn bit_length(value: i128) -> u32 {
    128 - value.max(0).leading_zeros()
}

impl Node {
    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(Id)) {
        match *self {
            Self::Constant(_) | Self::Variable(_) => {}
            Self::Memory(of) | Self::Slice { of, .. } | Self::Within(of, _) => visit(of),
            Self::Sum(ref sum) => sum.parts.iter().for_each(|&(part, _)| visit(part)),
            Self::Product(left, right) | Self::Bitwise(_, left, right) => {
                [left, right].into_iter().for_each(visit);
            }
            Self::Select { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(visit);
            }
        }
    }
}

impl Logic {
    pub(crate) fn apply(self, left: i128, right: i128) -> i128 {
        match self {
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
        }
    }
}

impl Linear {
    pub(crate) fn factor_of(&self, node: Id) -> i128 {
        self.parts.binary_search_by_key(&node, |part| part.0).map_or(0, |at| self.parts[at].1)
    }

    pub(crate) fn add_part(&mut self, node: Id, factor: i128) {
        match self.parts.binary_search_by_key(&node, |part| part.0) {
            Ok(at) if self.parts[at].1 == -factor => drop(self.parts.remove(at)),
            Ok(at) => self.parts[at].1 += factor,
            Err(at) if factor != 0 => self.parts.insert(at, (node, factor)),
            Err(_) => {}
        }
    }

    pub(crate) fn add(&mut self, other: &Self, factor: i128) {
        self.constant += other.constant * factor;
        other.parts.iter().for_each(|&(node, own)| self.add_part(node, own * factor));
    }
}

impl Bounds {
    /// Those of a number with this many bits.
    pub(crate) fn of_bits(bits: u32) -> Self {
        Self { low: 0, high: mask(bits) }
    }

    /// Whether a number can be in both.
    pub fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    pub(crate) fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// It is empty, with `low` above `high`, unless they overlap.
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }
}
