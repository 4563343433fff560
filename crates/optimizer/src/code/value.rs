//! A number that remembers which of the user's symbols it was made from.

use std::hash::{Hash, Hasher};
use std::ops::{Add, Mul, Neg, Sub};

/// An index into [`Names`](super::names::Names), with what arithmetic needs to know of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    pub(crate) index: u16,
    pub(crate) kind: NameKind,
}

/// In the order of their worth, since a value keeps only two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NameKind {
    /// It may move, so it must never be written as a number.
    Address,
    Constant,
    /// A number as the user wrote it, such as `%1010`. Arithmetic forgets it.
    Literal,
}

/// Values are equal if their numbers are.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Value {
    pub(crate) number: u16,
    /// Names with their factors. What they leave of the number is written after them.
    terms: [Option<(Name, i16)>; 2],
}

impl Value {
    pub(crate) fn named(name: Name, number: u16) -> Self {
        Self { number, terms: [Some((name, 1)), None] }
    }

    pub(crate) fn signed(self) -> i16 {
        self.number.cast_signed()
    }

    pub(crate) fn terms(self) -> impl Iterator<Item = (Name, i16)> {
        self.terms.into_iter().flatten()
    }

    pub(crate) fn has_address(self) -> bool {
        self.terms().any(|(name, _)| name.kind == NameKind::Address)
    }

    /// The same names, with whatever else it takes to make this number.
    pub(crate) fn adjusted_to(self, number: u16) -> Self {
        self + Self::from(number.wrapping_sub(self.number))
    }

    pub(crate) fn low_byte(self) -> Self {
        Self { number: self.number & 0xFF, ..self }
    }
}

impl From<u16> for Value {
    fn from(number: u16) -> Self {
        Self { number, terms: [None; 2] }
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::from(number as u16)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl Add for Value {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if other.number == 0 && other.terms == [None; 2] {
            return self;
        }
        let mut terms = [self.terms[0], self.terms[1], other.terms[0], other.terms[1]];
        for (own, others) in [(0, 2), (0, 3), (1, 2), (1, 3)] {
            if let (Some(left), Some(right)) = (terms[own], terms[others])
                && left.0 == right.0
            {
                terms[own] = Some((left.0, left.1.wrapping_add(right.1)));
                terms[others] = None;
            }
        }
        for term in &mut terms {
            term.take_if(|(name, factor)| *factor == 0 || name.kind == NameKind::Literal);
        }
        terms.sort_by_key(|term| (term.is_none(), term.map(|(name, _)| name.kind)));
        // Two of three constants would say less than none.
        if terms[2].is_some() {
            terms
                .iter_mut()
                .for_each(|term| _ = term.take_if(|own| own.0.kind != NameKind::Address));
        }
        Self { number: self.number.wrapping_add(other.number), terms: [terms[0], terms[1]] }
    }
}

impl Add<i32> for Value {
    type Output = Self;

    fn add(self, number: i32) -> Self {
        self + Self::from(number)
    }
}

impl Mul<i32> for Value {
    type Output = Self;

    fn mul(self, by: i32) -> Self {
        let scaled = |term: Option<(Name, i16)>| {
            let (name, factor) = term.filter(|own| own.0.kind != NameKind::Literal && by != 0)?;
            Some((name, factor.wrapping_mul(by as i16)))
        };
        Self { number: self.number.wrapping_mul(by as u16), terms: self.terms.map(scaled) }
    }
}

impl Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl Sub for Value {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}
