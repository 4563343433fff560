//! Numbers that depend on the inputs.
//!
//! A term is simplified as it is made, and kept once. So two routines that are equal often end
//! with the same terms, and nothing is left to solve.

mod counts;
pub(crate) mod graph;
pub(crate) mod leaf;
mod logic;
pub(crate) mod node;
mod sums;

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, BitXor, Not};

use self::graph::{FALSE, Graph, TRUE};
use self::leaf::{BANK_BYTES, HARDWARE_READS, Leaf};
use self::node::{Bounds, Id, Logic, Node, bit_length};
use crate::limits::Limits;

/// The terms of one attempt.
pub struct Terms {
    pub(crate) graph: RefCell<Graph>,
}

/// A whole number that is not negative, as a function of the inputs. A condition is 0 or 1.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    pub(crate) id: Id,
    terms: &'t Terms,
}

impl Terms {
    /// `known_bytes` has, by address, each byte of the entry's memory that no input changes.
    /// Further banks of 64K may follow, in which every byte is known.
    pub fn new(known_bytes: Vec<Option<u8>>, limits: Limits) -> Self {
        Self { graph: Graph::new(known_bytes, limits).into() }
    }

    /// The limits that it was made with.
    pub fn limits(&self) -> Limits {
        self.graph.borrow().limits.clone()
    }

    /// A number that is the same for every input.
    pub fn constant(&self, value: impl Into<i128>) -> Term<'_> {
        self.make(|graph| graph.constant(value.into()))
    }

    /// A condition that is the same for every input.
    pub fn truth(&self, holds: bool) -> Term<'_> {
        self.term(if holds { TRUE } else { FALSE })
    }

    /// A new input, with these values.
    pub fn variable(&self, low: i128, high: i128) -> Term<'_> {
        self.make(|graph| graph.variable(Bounds { low, high }))
    }

    /// What a hardware register gives after it has been read `turn` times.
    pub fn hardware_read(&self, address: u16, turn: u32) -> Term<'_> {
        self.constant(HARDWARE_READS + BANK_BYTES * i128::from(turn) + i128::from(address))
            .entry_byte()
    }

    /// Leaves out the inputs that make a condition false. Later terms hold only for the others.
    pub fn assume(&self, condition: Term) {
        self.graph.borrow_mut().assume(condition.id);
    }

    /// Where any of these conditions holds.
    pub fn any<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        // In pairs, which keeps the diagrams on the way small.
        let mut rest = Vec::from_iter(conditions.into_iter().filter(|own| !own.is_false()));
        while rest.len() > 1 {
            rest = rest.chunks(2).map(|pair| pair[0] | pair[pair.len() - 1]).collect();
        }
        rest.pop().unwrap_or(self.term(FALSE))
    }

    /// A sum of terms with their factors, which must not be negative for any input.
    pub fn sum(&self, parts: &[(Term, i128)], constant: i128) -> Term<'_> {
        self.make(|graph| graph.combination(&ids(parts), constant))
    }

    /// The low bits of a sum, which may be negative.
    pub fn wrapped_sum(&self, parts: &[(Term, i128)], constant: i128, bits: u32) -> Term<'_> {
        self.make(|graph| graph.wrapped(&ids(parts), constant, bits))
    }

    pub(crate) fn term(&self, id: Id) -> Term<'_> {
        Term { id, terms: self }
    }

    fn make(&self, make: impl FnOnce(&mut Graph) -> Id) -> Term<'_> {
        let id = make(&mut self.graph.borrow_mut());
        self.term(id)
    }
}

fn ids(parts: &[(Term, i128)]) -> Vec<(Id, i128)> {
    parts.iter().map(|&(part, factor)| (part.id, factor)).collect()
}

impl<'t> Term<'t> {
    /// The attempt that it belongs to.
    pub fn terms(self) -> &'t Terms {
        self.terms
    }

    /// Its value, if that is plainly the same for every input.
    pub fn constant(self) -> Option<i128> {
        let Bounds { low, high } = self.bounds();
        (low == high).then_some(low)
    }

    /// Whether it is plainly 0.
    pub fn is_false(self) -> bool {
        self.id == FALSE
    }

    /// Whether it is plainly 1.
    pub fn is_true(self) -> bool {
        self.id == TRUE
    }

    /// No input that meets the assumptions takes it beyond these.
    pub fn bounds(self) -> Bounds {
        self.terms.graph.borrow().bounds(self.id)
    }

    /// How many bits it has.
    pub fn width(self) -> u32 {
        self.terms.graph.borrow().width(self.id)
    }

    /// The byte that this address holds at the entry.
    pub fn entry_byte(self) -> Self {
        self.terms.make(|graph| graph.memory(self.id))
    }

    /// The byte at this address in a bank of known bytes, of which the first is 1.
    pub fn banked_byte(self, bank: usize) -> Self {
        self.terms.sum(&[(self, 1)], BANK_BYTES * bank as i128).entry_byte()
    }

    /// Its leaf, if it is a variable.
    pub fn leaf(self) -> Option<Leaf> {
        let is_variable = matches!(self.terms.graph.borrow().node(self.id), Node::Variable(_));
        is_variable.then_some(Leaf::Variable(self.id))
    }

    /// The variables that it is made from.
    pub fn variables(self) -> Vec<Leaf> {
        let cone = self.terms.graph.borrow().cone(&[self.id]);
        cone.into_iter().filter_map(|id| self.terms.term(id).leaf()).collect()
    }

    /// The constant that it plainly is where a condition such as `x == 5` holds, or else itself.
    pub fn given(self, condition: Self) -> Self {
        let simpler = self.terms.make(|graph| {
            let (known, value) = match (graph.node(condition.id), graph.negated(condition.id)) {
                (Node::Within(of, range), _) if range.low == range.high => (*of, range.low),
                (_, Some(opposite)) => (opposite, 0),
                _ => (condition.id, 1),
            };
            let value = graph.constant(value);
            graph.given(self.id, known, value, 4)
        });
        if simpler.constant().is_some() { simpler } else { self }
    }

    /// Whether it plainly holds whatever the few conditions that it is made from.
    pub(crate) fn is_tautology(self) -> bool {
        self.is_true() || self.terms.graph.borrow().is_tautology(self.id)
    }

    /// `count` of its bits, from `lowest` up.
    pub fn slice(self, lowest: u32, count: u32) -> Self {
        self.terms.make(|graph| graph.slice(self.id, lowest, count))
    }

    /// The bit with this number.
    pub fn bit(self, index: u32) -> Self {
        self.slice(index, 1)
    }

    /// The word with this high byte and that low one.
    pub fn join(self, low: Self) -> Self {
        self.terms.wrapped_sum(&[(self, 0x100), (low, 1)], 0, 16)
    }

    /// This word with an offset added, which wraps.
    pub fn plus(self, offset: i32) -> Self {
        self.terms.wrapped_sum(&[(self, 1)], offset.into(), 16)
    }

    /// This word as something that varies, and a constant that is added to it.
    pub fn base_and_offset(self) -> (Self, u16) {
        let (base, offset) = self.terms.graph.borrow_mut().base_and_offset(self.id, 16);
        (self.terms.term(base), offset as u16)
    }

    /// The product.
    pub fn times(self, other: Self) -> Self {
        self.terms.make(|graph| graph.product(self.id, other.id))
    }

    /// Where it lies in `low..=high`.
    pub fn is_within(self, low: impl Into<i128>, high: impl Into<i128>) -> Self {
        let range = Bounds { low: low.into(), high: high.into() };
        self.terms.make(|graph| graph.within(self.id, range))
    }

    /// Where it is 0.
    pub fn is_zero(self) -> Self {
        self.is_within(0, 0)
    }

    /// Where two numbers of this many bits are the same, which is worked out from their difference.
    pub fn equals(self, other: Self, bits: u32) -> Self {
        self.terms.make(|graph| graph.are_equal(self.id, other.id, bits))
    }

    /// Where two numbers differ.
    pub fn differs(self, other: Self) -> Self {
        let bits = bit_length(self.bounds().high.max(other.bounds().high)).max(1);
        let are_equal = self.terms.make(|graph| graph.are_equal(self.id, other.id, bits));
        let are_counts = {
            let graph = self.terms.graph.borrow();
            graph.is_count(self.id) && graph.is_count(other.id)
        };
        if are_counts {
            return !self.terms.make(|graph| graph.are_counts_equal(self.id, other.id, bits));
        }
        // A solver does better with a bit at a time than with the carries of a difference.
        let is_simple = are_equal.constant().or(self.constant()).or(other.constant()).is_some();
        !if is_simple { are_equal } else { (self ^ other).is_zero() }
    }

    /// `then` where this condition holds, and `otherwise` elsewhere.
    pub fn select(self, then: Self, otherwise: Self) -> Self {
        self.terms.make(|graph| graph.select(self.id, then.id, otherwise.id))
    }

    /// Whether it is made from a read of a hardware register.
    pub fn reads_hardware(self) -> bool {
        let graph = self.terms.graph.borrow();
        graph.cone(&[self.id]).into_iter().any(|id| match *graph.node(id) {
            Node::Memory(address) => graph.bounds(address).low >= HARDWARE_READS,
            _ => false,
        })
    }

    fn bitwise(self, logic: Logic, other: Self) -> Self {
        self.terms.make(|graph| graph.bitwise(logic, self.id, other.id))
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

/// The opposite of a condition.
impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.terms.make(|graph| graph.not(self.id))
    }
}

impl BitAnd for Term<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.bitwise(Logic::And, other)
    }
}

impl BitOr for Term<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.bitwise(Logic::Or, other)
    }
}

impl BitXor for Term<'_> {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        self.bitwise(Logic::Xor, other)
    }
}
