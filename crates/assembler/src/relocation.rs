//! Which operands and data depend on where things lie, so that they can be moved afterwards.

use std::sync::Arc;

use crate::value::{Binary, Unary, Value};

/// A value that is made from more places than this keeps only the outermost two.
const MAX_PLACES: usize = 8;

/// An address that the layout gave: a label, or `*`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// The address.
    pub address: u16,
    /// Its label, unless that is local.
    pub name: Option<Arc<str>>,
}

/// How much of an address a value holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// All of it.
    Whole,
    /// The high byte of this address.
    High(u16),
    /// The low byte of this address.
    Low(u16),
}

/// How a value depends on the layout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependence {
    /// The place that it is a constant away from, so that it moves with it.
    pub base: Option<(Anchor, Part)>,
    /// The places whose distances it uses, as in `end-start`.
    pub distances: Vec<[Anchor; 2]>,
    /// The places that it uses in any other way, as in `table&$FF00`.
    pub others: Vec<Anchor>,
}

/// An instruction or a datum whose value depends on the layout.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// The address of its first byte.
    pub address: u16,
    /// How many bytes it has.
    pub length: u16,
    /// What its value is made from.
    pub dependence: Dependence,
}

/// What an assembly owes to its layout.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Relocations {
    /// In source order.
    pub values: Vec<Relocation>,
    /// The constants that are an offset from a label, each with that label.
    pub constants: Vec<(String, Anchor)>,
    /// The filler that leads up to an address or an alignment, with any step that it aligns to.
    pub padding: Vec<(std::ops::Range<usize>, Option<u16>)>,
}

impl Dependence {
    /// That of an address itself.
    pub fn on(anchor: Anchor) -> Self {
        Self { base: Some((anchor, Part::Whole)), ..Self::default() }
    }

    pub(crate) fn is_none(&self) -> bool {
        self.base.is_none() && self.distances.is_empty() && self.others.is_empty()
    }

    /// The same places, for a value that no longer moves with its base.
    pub(crate) fn without_base(mut self) -> Self {
        self.others.extend(self.base.take().map(|(anchor, _)| anchor));
        self
    }

    /// The places of both. At most one may have a base.
    fn with(mut self, other: Self) -> Self {
        self.base = self.base.or(other.base);
        self.distances.extend(other.distances);
        self.others.extend(other.others);
        if self.distances.len() + self.others.len() > MAX_PLACES {
            self.others.extend(self.distances.drain(..).flatten());
            // A label is more telling than `*`.
            self.others.sort_by_key(|anchor| (anchor.name.is_some(), anchor.address));
            let first_named = self.others.iter().position(|anchor| anchor.name.is_some());
            let kept = [first_named.unwrap_or(0), self.others.len() - 1];
            self.others = kept.map(|index| self.others[index].clone()).to_vec();
        }
        self
    }
}

/// A value, and how it depends on the layout.
#[derive(Clone)]
pub(crate) struct Traced {
    pub value: Value,
    pub dependence: Dependence,
    /// Whether the base is subtracted, as it is for a moment in `-start+end`.
    is_negated: bool,
}

impl Traced {
    pub(crate) fn new(value: Value, dependence: Dependence) -> Self {
        Self { value, dependence, is_negated: false }
    }

    pub(crate) fn finished(self) -> Dependence {
        if self.is_negated { self.dependence.without_base() } else { self.dependence }
    }

    pub(crate) fn unary(self, operator: Unary) -> Self {
        let value = self.value.unary(operator);
        match operator {
            Unary::Negate => Self { value, is_negated: !self.is_negated, ..self },
            _ => Self::new(value, self.dependence.without_base()),
        }
    }

    pub(crate) fn binary(mut self, operator: Binary, mut right: Self) -> Self {
        use Binary::*;
        let value = self.value.binary(operator, right.value);
        if matches!(operator, Add | Subtract) {
            right.is_negated ^= operator == Subtract;
            match (self.dependence.base.take(), right.dependence.base.take()) {
                (Some((first, Part::Whole)), Some((second, Part::Whole)))
                    if self.is_negated != right.is_negated =>
                {
                    self.dependence.distances.push([first, second]);
                }
                (Some((first, _)), Some((second, _))) => {
                    self.dependence.others.extend([first, second]);
                }
                (None, base @ Some(_)) => {
                    self.dependence.base = base;
                    self.is_negated = right.is_negated;
                }
                (base, None) => self.dependence.base = base,
            }
            return Self { value, dependence: self.dependence.with(right.dependence), ..self };
        }
        let (address, number) = (self.value.known().unwrap_or(0) as u16, right.value.known());
        let is_plain = !self.is_negated && right.dependence.is_none();
        let old_part = self.dependence.base.as_ref().map(|base| base.1).filter(|_| is_plain);
        let part = match (old_part, operator, number) {
            (Some(Part::Whole), Divide | DivideReal, Some(256))
            | (Some(Part::Whole), ShiftRight, Some(8)) => Some(Part::High(address)),
            (Some(Part::Whole), Remainder, Some(256)) | (Some(Part::Whole), And, Some(255)) => {
                Some(Part::Low(address))
            }
            (Some(Part::Whole), And, Some(0xFFFF)) | (Some(Part::High(_)), And, Some(255)) => {
                old_part
            }
            _ => None,
        };
        match (part, &mut self.dependence.base) {
            (Some(part), Some(base)) => {
                base.1 = part;
                Self::new(value, self.dependence)
            }
            _ => Self::mixed(value, [self, right]),
        }
    }

    /// A value that these were used for, in a way that does not move with any of them.
    pub(crate) fn mixed(value: Value, operands: impl IntoIterator<Item = Self>) -> Self {
        let each = operands.into_iter().map(|operand| operand.dependence.without_base());
        Self::new(value, each.fold(Dependence::default(), Dependence::with))
    }
}
