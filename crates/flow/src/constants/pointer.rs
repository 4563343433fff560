//! The terms in which a pointer is followed: how far it has moved, and what is done with it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use cyclescope_m6809::{IndexForm, Indexed, Instruction, Operation, Register};

/// An offset that reaches every address.
const FAR: i32 = 0x1_0000;
pub(super) const PAGE: i32 = 0x100;

/// How far a pointer may have moved from where it was made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Offsets {
    pub(super) low: i32,
    high: i32,
    /// For one that steps in a loop, the furthest address that the loop lets it reach.
    last_address: Option<i32>,
    /// Whether its low byte has been replaced. The offsets are then from anywhere in the page.
    pub(super) is_in_page: bool,
}

/// A point at which an instruction takes a word that may be a pointer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Site {
    pub(super) address: u16,
    pub(super) stage: Stage,
}

/// What an instruction takes a word for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Stage {
    /// To add to a register, as in `Table,x`.
    Offset,
    /// As the address of its operand.
    Address,
    /// As its operand.
    Value,
    /// Its high byte alone, as its operand.
    HighByte,
    /// To change its high byte where it lies.
    HighByteInPlace,
    /// To replace its low byte where it lies.
    LowByteInPlace,
    /// To copy it somewhere, a byte at a time.
    Copy,
}

/// A kind of place that a pointer can be stored in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holder {
    /// The word at this address.
    Word(u16),
    /// A word at this offset from some other pointer, or at any. An array's words count as at 0.
    Field(Option<i16>),
    /// Any word that a copy of a block of bytes has been written to.
    Copied,
}

/// What is done through a pointer, or with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    Writes,
    /// An instruction reads through it: its operand, or that operand's address.
    Reads(Site),
    /// A word is loaded through it, which may be another pointer.
    Loads(Site),
    Stores(Holder),
    /// It is stored by an instruction of a kind that mostly stores pictures.
    MayStore(Holder),
    /// Its high byte goes into DP.
    SetsPage,
    /// The jump or call at this address goes there.
    Jumps(u16),
}

pub(super) type Uses = BTreeSet<(Use, Offsets)>;

impl Offsets {
    pub(super) const ZERO: Self = Self::between(0, 0);
    pub(super) const IN_PAGE: Self = Self { is_in_page: true, ..Self::ZERO };
    pub(super) const FORWARD: Self = Self::between(0, FAR);
    pub(super) const BACKWARD: Self = Self::between(-FAR, 0);

    pub(super) const fn between(low: i32, high: i32) -> Self {
        Self { low, high, last_address: None, is_in_page: false }
    }

    /// From zero to an offset on either side.
    pub(super) fn up_to(offset: i32) -> Self {
        Self::between(offset.clamp(-FAR, 0), offset.clamp(0, FAR))
    }

    /// Any number of steps, until an address if one is known.
    pub(super) fn stepping(step: i32, last_address: Option<i32>) -> Self {
        Self {
            last_address: last_address.filter(|_| step != 0),
            ..Self::up_to(step.signum() * FAR)
        }
    }

    /// Those of the bytes of one access.
    pub(super) fn bytes(count: u8) -> Self {
        Self::between(0, i32::from(count) - 1)
    }

    pub(super) fn plus(mut self, later: Self) -> Self {
        if later.is_in_page {
            self.low = self.low.div_euclid(PAGE) * PAGE;
            self.high = (self.high + PAGE - 1).div_euclid(PAGE) * PAGE;
            self.last_address = None;
        }
        let further = if self.is_rising() { later.high } else { later.low };
        Self {
            low: (self.low + later.low).clamp(-FAR, FAR),
            high: (self.high + later.high).clamp(-FAR, FAR),
            last_address: later.last_address.or(self.last_address.map(|own| own + further)),
            is_in_page: self.is_in_page || later.is_in_page,
        }
    }

    /// With any low byte.
    pub(super) fn in_page(self) -> Self {
        self.plus(Self::IN_PAGE)
    }

    pub(super) fn moved(self, by: i32) -> Self {
        self.plus(Self::between(by, by))
    }

    /// Any offset in the direction in which it has moved.
    pub(super) fn anywhere_further(self) -> Self {
        let is_falling = self.low < 0 && !self.is_rising();
        Self {
            is_in_page: self.is_in_page,
            ..if is_falling { Self::BACKWARD } else { Self::FORWARD }
        }
    }

    pub(super) fn single(self) -> Option<i32> {
        (self.low == self.high && !self.is_in_page).then_some(self.low)
    }

    /// The offsets, for a pointer that was made from `base`.
    pub(super) fn range(self, base: u16) -> RangeInclusive<i32> {
        if self.is_in_page {
            let into_page = i32::from(base) % PAGE;
            return self.low - into_page..=self.high - into_page + PAGE - 1;
        }
        match self.last_address.map(|address| address - i32::from(base)) {
            Some(last) if self.is_rising() && last >= 0 => self.low..=last.min(self.high),
            Some(last) if !self.is_rising() && last <= 0 => last.max(self.low)..=self.high,
            _ => self.low..=self.high,
        }
    }

    fn is_rising(self) -> bool {
        self.high > -self.low
    }
}

impl Stage {
    /// What an instruction does with a word that it finds at its operand, if it reads one there.
    pub(super) fn of_word_at_operand(instruction: &Instruction) -> Option<Self> {
        match instruction.operation() {
            _ if instruction.is_indirect() => Some(Self::Address),
            Operation::Load16(_) | Operation::AddD => Some(Self::Value),
            _ => None,
        }
    }
}

impl Holder {
    /// The field that an operand names.
    pub(super) fn field(indexed: Indexed) -> Self {
        let offset = constant_offset(indexed).unwrap_or(0);
        Self::Field((indexed.register != Register::S).then_some(offset))
    }

    /// A range that has every holder that this one may be.
    pub(super) fn alike(self) -> RangeInclusive<Self> {
        match self {
            Self::Word(_) | Self::Copied => self..=self,
            Self::Field(_) => Self::Field(None)..=Self::Field(Some(i16::MAX)),
        }
    }

    pub(super) fn may_be(self, other: Self) -> bool {
        match (self, other) {
            (Self::Field(left), Self::Field(right)) => left.zip(right).is_none() || left == right,
            _ => self == other,
        }
    }
}

pub(super) fn constant_offset(indexed: Indexed) -> Option<i16> {
    match indexed.form {
        IndexForm::Plain => Some(0),
        IndexForm::Offset { offset, .. } => Some(offset),
        _ => None,
    }
}
