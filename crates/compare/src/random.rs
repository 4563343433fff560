//! Drawing samples. Each depends only on the seed and its number, so any core can take any number.

use std::ops::RangeInclusive;

use crate::case::UnsetByte;

const EDGE_BYTES: [u8; 8] = [0, 0, 1, 0x7F, 0x80, 0xFE, 0xFF, 0xFF];
/// Where pointers are put near each other, if no address that the routines name is chosen.
const USUAL_RAM: RangeInclusive<i128> = 0..=0x7DFF;

/// SplitMix64.
pub(crate) struct Random(u64);

/// Where the value of an unset byte comes from, if a case does not list it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Draw {
    /// Memory is as the machine has it.
    Usual,
    /// Each byte is a hash of this key and its place.
    Uniform(u64),
    /// The same, but favouring edge values, equal bytes, and words near this address.
    Edge(u64, u16),
}

impl Random {
    pub(crate) fn new(seed: u64, number: u64) -> Self {
        Self(Self(Self(seed).next() ^ number).next())
    }

    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        (self.next() % count as u64) as usize
    }

    fn within(&mut self, range: &RangeInclusive<i128>) -> i128 {
        let span = (range.end() - range.start()) as u128;
        let mask = u128::MAX.checked_shr(span.leading_zeros()).unwrap_or(0);
        loop {
            let high = if mask >> 64 == 0 { 0 } else { u128::from(self.next()) << 64 };
            let offset = (high | u128::from(self.next())) & mask;
            if offset <= span {
                return range.start() + offset as i128;
            }
        }
    }

    pub(crate) fn uniform(&mut self, ranges: &[RangeInclusive<i128>], values: &mut [i128]) {
        ranges.iter().zip(values).for_each(|(range, value)| *value = self.within(range));
    }

    /// Favours the ends of ranges, bytes at which carries and signs turn, and near ties.
    pub(crate) fn edgy(&mut self, ranges: &[RangeInclusive<i128>], values: &mut [i128]) {
        for (at, range) in ranges.iter().enumerate() {
            let (low, high, choice) = (*range.start(), *range.end(), self.next());
            let nudge = i128::from((choice >> 8) % 3) - 1;
            let value = match choice % 8 {
                0 => low + nudge.abs(),
                1 => high - nudge.abs(),
                2 => {
                    (1 << ((choice >> 16) % u64::from(129 - (high - low).leading_zeros()))) + nudge
                }
                3 if at > 0 => values[(choice >> 16) as usize % at] + nudge,
                3..=5 => {
                    let mut bytes = self.within(range).to_le_bytes();
                    let length = (128 - (high - low).leading_zeros()).div_ceil(8);
                    for byte in &mut bytes[..length as usize] {
                        *byte = *EDGE_BYTES.get(self.next() as usize % 10).unwrap_or(byte);
                    }
                    i128::from_le_bytes(bytes)
                }
                _ => self.within(range),
            };
            values[at] = if range.contains(&value) { value } else { self.within(range) };
        }
    }

    /// In half of all calls, moves wide inputs near one address, so that pointers overlap each
    /// other or one of `named`. Returns that address.
    pub(crate) fn cluster(
        &mut self,
        ranges: &[RangeInclusive<i128>],
        values: &mut [i128],
        named: &[u16],
    ) -> u16 {
        let is_wide = |range: &RangeInclusive<i128>| {
            (0x100..0x1_0000).contains(&(range.end() - range.start()))
        };
        let choice = self.next();
        let narrowed = ranges.iter().find(|own| is_wide(own) && own.end() - own.start() < 0xFFFF);
        let centre = match choice % 3 {
            0 if !named.is_empty() => named[(choice >> 8) as usize % named.len()].into(),
            1 => self.within(narrowed.unwrap_or(&USUAL_RAM)),
            _ => self.within(&USUAL_RAM),
        };
        for (range, value) in ranges.iter().zip(values).filter(|_| choice >> 40 & 1 == 0) {
            let near = centre + i128::from(nearby(self.next()));
            if is_wide(range) && range.contains(&near) && !self.next().is_multiple_of(4) {
                *value = near;
            }
        }
        centre as u16
    }
}

/// A small offset, the smaller the likelier.
fn nearby(choice: u64) -> i16 {
    let reach = [0, 1, 2, 4, 16, 64, 256, 1024][choice as usize % 8];
    ((choice >> 8) % (2 * reach + 1)) as i16 - reach as i16
}

impl Draw {
    /// `usual` is what the machine has there.
    pub(crate) fn byte(self, place: UnsetByte, usual: u8) -> u8 {
        let (address, turn) = match place {
            UnsetByte::Memory(address) => (address, 0),
            UnsetByte::Hardware { address, turn } => (address, turn),
        };
        let hash = |key| Random::new(key, u64::from(turn) << 16 | u64::from(address)).next();
        let edgy =
            |choice: u64| *EDGE_BYTES.get((choice >> 8) as usize % 12).unwrap_or(&(choice as u8));
        match (self, place) {
            (Self::Usual, UnsetByte::Memory(_)) => usual,
            // Hardware must keep changing, or a loop that polls it would never end.
            (Self::Usual, _) => hash(0) as u8,
            (Self::Uniform(key), _) => hash(key) as u8,
            (Self::Edge(key, _), UnsetByte::Hardware { .. }) => edgy(hash(key)),
            (Self::Edge(key, centre), _) => {
                let choice = hash(key);
                let is_exception = (choice >> 32) % (2 << (key >> 8 & 7)) == 0;
                let near = [(centre >> 8) as u8, centre.wrapping_add_signed(nearby(choice)) as u8];
                match key % 8 {
                    _ if is_exception => edgy(choice),
                    0 | 1 => near[(key as usize ^ usize::from(address)) & 1],
                    2 => near[(choice >> 48) as usize & 1],
                    3 => near[1],
                    4 => 0,
                    5 => edgy(key >> 16),
                    _ => edgy(choice),
                }
            }
        }
    }
}
