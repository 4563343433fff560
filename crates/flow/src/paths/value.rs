//! What is known of a byte or a word on every path that reaches an instruction.

use cyclescope_m6809::Register;

/// What a word is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Base {
    /// Zero.
    Zero,
    /// S at the entry.
    Stack,
    /// D, X, Y or U at the entry.
    Entry(EntryWord),
}

/// A 16-bit register whose value at the entry is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EntryWord {
    D,
    X,
    Y,
    U,
}

impl EntryWord {
    pub(crate) const ALL: [Self; 4] = [Self::D, Self::X, Self::Y, Self::U];

    pub(crate) fn register(self) -> Register {
        [Register::D, Register::X, Register::Y, Register::U][self as usize]
    }
}

/// How far a word may be from its first value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spread {
    /// Up to this much more, wrapping at 64K.
    Within(u16),
    /// It steps up in a loop, and is taken not to wrap.
    Rising,
    Falling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Known { base: Base, start: u16, spread: Spread },
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Byte {
    /// The lowest value and the highest.
    Between(u8, u8),
    High(Word),
    Low(Word),
    Flags(Flags),
}

/// What is known of CC, as masks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags {
    pub(crate) set: u8,
    pub(crate) clear: u8,
    /// Those that are as they were at the entry.
    pub(crate) kept: u8,
}

impl Word {
    pub(crate) fn at(base: Base, start: u16) -> Self {
        Self::Known { base, start, spread: Spread::Within(0) }
    }

    pub(crate) fn number(value: u16) -> Self {
        Self::at(Base::Zero, value)
    }

    /// The numbers from `low` to `high`.
    pub(crate) fn between(low: i32, high: i32) -> Self {
        Self::spanning(Base::Zero, low as u16, high - low)
    }

    fn spanning(base: Base, start: u16, span: i32) -> Self {
        match u16::try_from(span) {
            Ok(span @ ..=0xFFFE) => Self::Known { base, start, spread: Spread::Within(span) },
            _ => Self::Unknown,
        }
    }

    /// Its base and its offset, if it has only one.
    pub(crate) fn exact(self) -> Option<(Base, u16)> {
        match self {
            Self::Known { base, start, spread: Spread::Within(0) } => Some((base, start)),
            _ => None,
        }
    }

    pub(crate) fn offset_from(self, base: Base) -> Option<u16> {
        self.exact().filter(|own| own.0 == base).map(|own| own.1)
    }

    pub(crate) fn base(self) -> Option<Base> {
        if let Self::Known { base, .. } = self { Some(base) } else { None }
    }

    pub(crate) fn moved(self, by: i16) -> Self {
        self.plus(Self::number(by.cast_unsigned()))
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        use Spread::*;
        let (
            Self::Known { base: left_base, start: left, spread: left_spread },
            Self::Known { base: right_base, start: right, spread: right_spread },
        ) = (self, other)
        else {
            return Self::Unknown;
        };
        let base = match (left_base, right_base) {
            (Base::Zero, base) | (base, Base::Zero) => base,
            _ => return Self::Unknown,
        };
        let start = left.wrapping_add(right);
        match (left_spread, right_spread) {
            (Within(left), Within(right)) => {
                Self::spanning(base, start, i32::from(left) + i32::from(right))
            }
            // A sum that wraps is a negative offset, which has no lowest address to rise from.
            (Within(span), _) | (_, Within(span))
                if base == Base::Zero && start.checked_add(span).is_none() =>
            {
                Self::Unknown
            }
            (Rising, Rising | Within(_)) | (Within(_), Rising) => {
                Self::Known { base, start, spread: Rising }
            }
            (Falling, Within(span)) | (Within(span), Falling) => {
                Self::Known { base, start: start.wrapping_add(span), spread: Falling }
            }
            _ => Self::Unknown,
        }
    }

    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Known { base: Base::Zero, start, spread: Spread::Within(span) } => {
                Self::spanning(Base::Zero, start.wrapping_add(span).wrapping_neg(), span.into())
            }
            _ => Self::Unknown,
        }
    }

    /// Its lowest and highest offset. Those from a register are signed. An open end is far away.
    pub(crate) fn bounds(self) -> Option<(Base, i32, i32)> {
        let Self::Known { base, start, spread } = self else { return None };
        let start = if base == Base::Zero { start.into() } else { start.cast_signed().into() };
        Some(match spread {
            Spread::Within(span) => (base, start, start + i32::from(span)),
            Spread::Rising => (base, start, FAR),
            Spread::Falling => (base, -FAR, start),
        })
    }

    /// A word that stands for both. `widens` gives up an end that has moved, so that loops settle.
    pub(crate) fn joined(self, other: Self, widens: bool) -> Self {
        let (Some((base, old_low, old_high)), Some((other_base, low, high))) =
            (self.bounds(), other.bounds())
        else {
            return Self::Unknown;
        };
        let wraps = |high: i32| (0x1_0000..FAR).contains(&high);
        // A counter that has stepped through zero looks like a leap across all of memory.
        let leaps = widens && (low - old_high).max(old_low - high) >= 0x8000;
        if self == other {
            return self;
        } else if base != other_base || wraps(old_high) || wraps(high) || leaps {
            return Self::Unknown;
        }
        let low = if widens && low < old_low { -FAR } else { low.min(old_low) };
        let high = if widens && high > old_high { FAR } else { high.max(old_high) };
        match (low == -FAR, high == FAR) {
            (false, false) => Self::spanning(base, low as u16, high - low),
            (false, true) => Self::Known { base, start: low as u16, spread: Spread::Rising },
            (true, false) => Self::Known { base, start: high as u16, spread: Spread::Falling },
            (true, true) => Self::Unknown,
        }
    }

    pub(crate) fn of([high, low]: [Byte; 2]) -> Self {
        match (high, low) {
            (Byte::High(left), Byte::Low(right)) if left == right => left,
            _ if high.range() == (0, 0xFF) => Self::Unknown,
            _ => {
                let (high, low) = (high.range(), low.range());
                let word = |high, low| i32::from(u16::from_be_bytes([high, low]));
                Self::between(word(high.0, low.0), word(high.1, low.1))
            }
        }
    }

    pub(crate) fn bytes(self) -> [Byte; 2] {
        match self.offset_from(Base::Zero) {
            Some(value) => value.to_be_bytes().map(Byte::number),
            None if self == Self::Unknown => [Byte::UNKNOWN; 2],
            None => [Byte::High(self), Byte::Low(self)],
        }
    }
}

/// An offset beyond every address.
pub(crate) const FAR: i32 = 0x4_0000;

impl Byte {
    pub(crate) const UNKNOWN: Self = Self::Between(0, 0xFF);

    pub(crate) fn number(value: u8) -> Self {
        Self::Between(value, value)
    }

    /// Any value, if the ends do not fit a byte.
    pub(crate) fn between(low: i32, high: i32) -> Self {
        match (u8::try_from(low), u8::try_from(high)) {
            (Ok(low), Ok(high)) => Self::Between(low, high),
            _ => Self::UNKNOWN,
        }
    }

    pub(crate) fn range(self) -> (u8, u8) {
        let halves = |word: Word| match word.bounds() {
            Some((Base::Zero, low @ 0.., high @ ..=0xFFFF)) => {
                Some([low, high].map(|end| (end as u16).to_be_bytes()))
            }
            _ => None,
        };
        let known = match self {
            Self::Between(low, high) => Some((low, high)),
            Self::High(word) => halves(word).map(|[low, high]| (low[0], high[0])),
            Self::Low(word) => halves(word)
                .filter(|[low, high]| low[0] == high[0])
                .map(|[low, high]| (low[1], high[1])),
            Self::Flags(_) => None,
        };
        known.unwrap_or((0, 0xFF))
    }

    pub(crate) fn exact(self) -> Option<u8> {
        let (low, high) = self.range();
        (low == high).then_some(low)
    }

    pub(crate) fn is_of_stack(self) -> bool {
        matches!(self, Self::High(word) | Self::Low(word) if word.base() == Some(Base::Stack))
    }

    pub(crate) fn joined(self, other: Self, widens: bool) -> Self {
        let (old, new) = (self.range(), other.range());
        let both = (old.0.min(new.0), old.1.max(new.1));
        match (self, other) {
            _ if self == other => self,
            (Self::Flags(left), Self::Flags(right)) => Self::Flags(left.joined(right)),
            _ if widens && both != old => Self::UNKNOWN,
            _ => Self::Between(both.0, both.1),
        }
    }
}

/// Joins two bytes as a word, unless that would lose what is known of one of them.
pub(crate) fn joined_pair(old: [Byte; 2], new: [Byte; 2], widens: bool) -> [Byte; 2] {
    let word = Word::of(old).joined(Word::of(new), widens);
    match word {
        _ if old == new => old,
        Word::Unknown => [0, 1].map(|half| old[half].joined(new[half], widens)),
        _ if word == Word::of(old) => old,
        _ => word.bytes(),
    }
}

impl Flags {
    pub(crate) fn joined(self, other: Self) -> Self {
        Self {
            set: self.set & other.set,
            clear: self.clear & other.clear,
            kept: self.kept & other.kept,
        }
    }

    pub(crate) fn knows(self, mask: u8) -> bool {
        (self.set | self.clear) & mask == mask
    }

    /// The flags in `mask` take the bits of `value`, or become unknown.
    pub(crate) fn change(&mut self, mask: u8, value: Option<u8>) {
        self.set = self.set & !mask | value.map_or(0, |value| value & mask);
        self.clear = self.clear & !mask | value.map_or(0, |value| !value & mask);
        self.kept &= !mask;
    }
}
