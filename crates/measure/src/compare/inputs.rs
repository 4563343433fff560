//! The input with a given number. It depends on nothing else, so any core can take any number.

use std::ops::RangeInclusive;

use cyclescope_expr::Place;
use cyclescope_m6809::Register;

use super::{CompareError, Comparison};

type Input = (String, RangeInclusive<i128>);

const MAX_BITS: usize = 120;
const EDGE_BYTES: [u8; 8] = [0, 0, 1, 0x7F, 0x80, 0xFE, 0xFF, 0xFF];

/// Refuses what the rest of the module could not work with.
pub(super) fn check(comparison: &Comparison) -> Result<(), CompareError> {
    let Comparison { contenders, inputs, outputs, .. } = comparison;
    let first = contenders.first().ok_or(CompareError::Unfit("name a routine".into()))?;
    if comparison.suspects.iter().any(|case| case.len() != inputs.len()) {
        return Err(CompareError::Unfit("give each suspect a value for each input".into()));
    }
    for own in contenders {
        if (own.inputs.len(), own.outputs.len()) != (inputs.len(), outputs.len())
            || own.expected.iter().any(|(output, _)| *output >= outputs.len())
        {
            return Err(own.unfit("give it a place for each input and output"));
        }
        for ((name, range), place) in inputs.iter().zip(&own.inputs) {
            let (bits, low, high) = (place.bits(), *range.start(), *range.end());
            let cause = if matches!(place, Place::Register(Register::S | Register::Pc)) {
                "cannot vary; use --set".into()
            } else if bits > MAX_BITS {
                "has over 15 bytes; split it into several inputs".into()
            } else if low > high {
                "has an empty range; write LOW..=HIGH".into()
            } else if low < -(1 << (bits - 1)) || high >= 1 << bits || high - low >= 1 << bits {
                format!("has a range that does not fit {bits} bits; narrow it")
            } else {
                continue;
            };
            return Err(own.unfit(format!("{name} {cause}")));
        }
        for ((name, place), firsts) in outputs.iter().zip(&own.outputs).zip(&first.outputs) {
            if place.bits().max(firsts.bits()) > MAX_BITS && place.bits() != firsts.bits() {
                return Err(own.unfit(format!("give the block {name} one length everywhere")));
            }
        }
    }
    Ok(())
}

/// Counts upwards, with the last input changing fastest.
pub(super) fn nth(inputs: &[Input], mut number: u64, values: &mut [i128]) {
    for ((_, range), value) in inputs.iter().zip(values).rev() {
        let size = (range.end() - range.start() + 1) as u64;
        *value = range.start() + i128::from(number % size);
        number /= size;
    }
}

/// SplitMix64.
pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64, number: u64) -> Self {
        Self(Self(Self(seed).next() ^ number).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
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

    pub(super) fn uniform(&mut self, inputs: &[Input], values: &mut [i128]) {
        inputs.iter().zip(values).for_each(|((_, range), value)| *value = self.within(range));
    }

    /// Favours the ends of ranges, bytes at which carries and signs turn, and near ties.
    pub(super) fn edgy(&mut self, inputs: &[Input], values: &mut [i128]) {
        for (at, (_, range)) in inputs.iter().enumerate() {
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
}
