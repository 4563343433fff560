//! Bytes and words, each with whether it comes from a pointer.
//!
//! The rule that keeps pointers away from code, the stack and hardware applies to an address whose
//! high byte comes from an input with a wide range. So that origin goes along with each byte.

use crate::{Term, Terms};

/// A byte of a register or of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Byte<'t> {
    /// From 0 to 255.
    pub value: Term<'t>,
    /// Where it comes from a pointer.
    pub points: Term<'t>,
}

/// A 16-bit register, or an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Word<'t> {
    /// From 0 to 65,535.
    pub value: Term<'t>,
    /// Where its high byte, and where its low byte, comes from a pointer.
    pub points: [Term<'t>; 2],
}

impl<'t> Byte<'t> {
    /// One that comes from no pointer.
    pub fn plain(value: Term<'t>) -> Self {
        Self { value, points: value.terms().truth(false) }
    }

    /// `then` where the condition holds, and `otherwise` elsewhere.
    pub fn select(condition: Term<'t>, then: Self, otherwise: Self) -> Self {
        let value = condition.select(then.value, otherwise.value);
        Self { value, points: condition.select(then.points, otherwise.points) }
    }

    /// The word with this low byte and a high byte of 0.
    pub fn unsigned(self) -> Word<'t> {
        Word { value: self.value, points: [self.value.terms().truth(false), self.points] }
    }

    /// Its value in 16 bits of two's complement.
    pub(crate) fn signed(self) -> Term<'t> {
        self.value.terms().wrapped_sum(&[(self.value, 1), (self.value.bit(7), -0x100)], 0, 16)
    }
}

impl<'t> Word<'t> {
    /// One that comes from no pointer.
    pub fn plain(value: Term<'t>) -> Self {
        Self::pointing(value, value.terms().truth(false))
    }

    /// One that is the same for every input.
    pub fn constant(terms: &'t Terms, value: u16) -> Self {
        Self::plain(terms.constant(value))
    }

    /// One whose bytes both come from a pointer where `points` holds.
    pub fn pointing(value: Term<'t>, points: Term<'t>) -> Self {
        Self { value, points: [points; 2] }
    }

    pub(crate) fn join(high: Byte<'t>, low: Byte<'t>) -> Self {
        Self { value: high.value.join(low.value), points: [high.points, low.points] }
    }

    pub(crate) fn select(condition: Term<'t>, then: Self, otherwise: Self) -> Self {
        let points = [0, 1].map(|at| condition.select(then.points[at], otherwise.points[at]));
        Self { value: condition.select(then.value, otherwise.value), points }
    }

    /// Where it is a pointer, if it is used as an address.
    pub fn is_pointer(self) -> Term<'t> {
        self.points[0]
    }

    /// Its high byte.
    pub fn high(self) -> Byte<'t> {
        Byte { value: self.value.slice(8, 8), points: self.points[0] }
    }

    /// Its low byte.
    pub fn low(self) -> Byte<'t> {
        Byte { value: self.value.slice(0, 8), points: self.points[1] }
    }

    /// This address with an offset added. A pointer stays one.
    pub fn plus(self, offset: i32) -> Self {
        Self::pointing(self.value.plus(offset), self.is_pointer())
    }

    /// The same, with an offset that depends on the inputs.
    pub(crate) fn indexed(self, offset: Term<'t>) -> Self {
        let sum = offset.terms().wrapped_sum(&[(self.value, 1), (offset, 1)], 0, 16);
        Self::pointing(sum, self.is_pointer())
    }
}
