//! The inputs as variables, and the way back from a condition to counts and examples.

use std::rc::Rc;

use crate::compare::{Case, Comparison, Count};
use crate::symbolic::{Bit, Integer, Source, Space};

/// An input's variables hold its value less `bias`, so that smaller variables are smaller values.
struct Input {
    low: i128,
    high: i128,
    bits: usize,
    bias: i128,
}

pub(super) struct Variables {
    pub(super) space: Rc<Space>,
    inputs: Vec<Input>,
}

impl Variables {
    pub(super) fn new(comparison: &Comparison, space: &Rc<Space>) -> Self {
        let length = |value: i128| 128 - value.max(0).leading_zeros() as usize;
        let inputs =
            comparison.inputs.iter().map(|(_, range)| match (*range.start(), *range.end()) {
                (low, high) if low == high => Input { low, high, bits: 0, bias: low },
                (low @ 0.., high) => Input { low, high, bits: length(high), bias: 0 },
                (low, high) => {
                    let magnitude = length(!low).max(length(high));
                    Input { low, high, bits: magnitude + 1, bias: -1 << magnitude }
                }
            });
        Self { space: Rc::clone(space), inputs: inputs.collect() }
    }

    /// Where every input is within its range.
    pub(super) fn in_range(&self) -> Bit {
        let inputs = self.inputs.iter().enumerate();
        let partial = inputs.filter(|(_, own)| own.high - own.low + 1 != 1 << own.bits);
        Bit::any(partial.map(|(index, own)| self.value(index).is_outside(own.low, own.high))).not()
    }

    pub(super) fn value(&self, input: usize) -> Integer {
        let Input { bits, bias, .. } = self.inputs[input];
        // The high byte gets its variables first.
        let bytes = (0..bits.div_ceil(8)).rev().map(|index| {
            let mut byte = self.space.byte((input as u32, index as u8));
            byte.bits[(bits - 8 * index).min(8)..].fill(Bit::False);
            byte
        });
        let value = Integer::unsigned(Vec::from_iter(bytes).into_iter().rev());
        if bias == 0 { value } else { value.subtract(&(-bias).into()) }
    }

    /// A byte of an input, counted from the low end.
    pub(super) fn source(&self, input: usize, index: usize) -> Source {
        match self.inputs[input] {
            Input { bits, bias: 0, .. } if 8 * (index + 1) <= bits => {
                Source::Input((input as u32, index as u8))
            }
            _ => Source::Value(self.value(input).byte(index).into()),
        }
    }

    pub(super) fn count(&self, condition: &Bit) -> Count {
        Count(condition.count(self.inputs.iter().map(|input| input.bits as u64).sum()))
    }

    /// The smallest input that meets a condition, with earlier inputs more significant.
    pub(super) fn smallest(&self, condition: &Bit) -> Case {
        let bits = (0..).zip(&self.inputs).flat_map(|(input, own)| {
            (0..own.bits).rev().map(move |bit| ((input, (bit / 8) as u8), bit % 8))
        });
        let mut case = Vec::from_iter(self.inputs.iter().map(|input| input.bias));
        for ((input, index), byte) in self.space.smallest(condition, bits) {
            case[input as usize] += i128::from(byte) << (8 * index);
        }
        case
    }
}
