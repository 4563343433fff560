//! Sums and slices, in one form, so that a value is the same term whether it was worked out a
//! byte or a word at a time, and in whatever order.

use super::graph::Graph;
use super::node::{Bounds, Id, Linear, Node, mask};

/// A longer sum becomes one part of the next, or a long loop would take quadratic space.
const MAX_PARTS: usize = 160;
/// Wider values come only from expressions, and their factors could overflow.
const MAX_REDUCED_BITS: u32 = 32;

impl Graph {
    /// A sum of nodes with their factors, which must not be negative for any input.
    pub(crate) fn combination(&mut self, parts: &[(Id, i128)], constant: i128) -> Id {
        let mut sum = self.linear(parts, constant);
        while self.join_slices(&mut sum, None) {}
        self.sum(sum)
    }

    /// The low bits of a sum, which may be negative.
    pub(crate) fn wrapped(&mut self, parts: &[(Id, i128)], constant: i128, bits: u32) -> Id {
        let sum = self.linear(parts, constant);
        let sum = self.reduced(sum, bits);
        self.low_bits(sum, bits)
    }

    /// A value of this many bits, as something that varies and a constant that is added to it.
    pub(crate) fn base_and_offset(&mut self, id: Id, bits: u32) -> (Id, i128) {
        let sum = self.reduced(self.linear(&[(id, 1)], 0), bits);
        let offset = sum.constant & mask(bits);
        (self.low_bits(Linear { constant: 0, ..sum }, bits), offset)
    }

    pub(crate) fn slice(&mut self, of: Id, lowest: u32, count: u32) -> Id {
        let Bounds { low, high } = self.bounds(of);
        if lowest >= 127 || low >> lowest == high >> lowest {
            return self.constant(low >> lowest.min(127) & mask(count));
        } else if lowest == 0 && high <= mask(count) {
            return of;
        } else if let Some(&known) = self.slices.get(&(of, lowest, count)) {
            return known;
        }
        let slice = match *self.node(of) {
            _ if lowest == 0 => self.wrapped(&[(of, 1)], 0, count),
            Node::Slice { of: whole, lowest: start, count: kept } => {
                self.slice(whole, start + lowest, count.min(kept - lowest))
            }
            _ => match self.shifted_down(of, lowest) {
                Some(sum) => self.wrapped(&sum.parts, sum.constant, count),
                None => self.plain_slice(of, lowest, count),
            },
        };
        self.slices.insert((of, lowest, count), slice);
        slice
    }

    pub(super) fn linear(&self, parts: &[(Id, i128)], constant: i128) -> Linear {
        let mut sum = Linear { constant, parts: Vec::new() };
        for &(part, factor) in parts {
            match self.node(part) {
                Node::Constant(value) => sum.constant += value * factor,
                Node::Sum(inner) if inner.parts.len() <= MAX_PARTS => sum.add(inner, factor),
                _ => sum.add_part(part, factor),
            }
        }
        sum
    }

    pub(super) fn bounds_of(&self, sum: &Linear) -> Bounds {
        let mut bounds = Bounds { low: sum.constant, high: sum.constant };
        for &(part, factor) in &sum.parts {
            let Bounds { low, high } = self.bounds(part);
            bounds.low += factor * if factor > 0 { low } else { high };
            bounds.high += factor * if factor > 0 { high } else { low };
        }
        bounds
    }

    pub(super) fn sum(&mut self, sum: Linear) -> Id {
        self.sum_within(sum, Bounds { low: 0, high: i128::MAX })
    }

    /// A sum that no input takes beyond these bounds, whatever its parts' own bounds allow.
    pub(super) fn sum_within(&mut self, sum: Linear, bounds: Bounds) -> Id {
        if let (0, &[(only, 1)]) = (sum.constant, &sum.parts[..]) {
            return only;
        }
        let bounds = self.bounds_of(&sum).intersection(bounds);
        self.add(Node::Sum(sum.into()), bounds)
    }

    /// A sum with the same low bits, in which no part wraps where only higher bits would show it.
    pub(super) fn reduced(&mut self, mut sum: Linear, bits: u32) -> Linear {
        if bits > MAX_REDUCED_BITS {
            return sum;
        }
        loop {
            sum.parts.iter_mut().for_each(|(_, factor)| *factor %= 1 << bits);
            sum.parts.retain(|&(_, factor)| factor != 0);
            let wrapping = sum.parts.iter().find_map(|&(part, factor)| match *self.node(part) {
                Node::Slice { of, lowest: 0, count } if count + factor.trailing_zeros() >= bits => {
                    Some((part, of, factor))
                }
                _ => None,
            });
            if let Some((part, whole, factor)) = wrapping {
                sum.add_part(part, -factor);
                sum.add(&self.linear(&[(whole, factor)], 0), 1);
            } else if !self.join_slices(&mut sum, Some(bits)) {
                break;
            }
        }
        sum
    }

    pub(super) fn low_bits(&mut self, mut sum: Linear, bits: u32) -> Id {
        let size = 1_i128 << bits;
        if !self.move_into_range(&mut sum, size) {
            // The smallest factors give the form that other ways to this value also reach.
            for (_, factor) in &mut sum.parts {
                *factor = size / 2 - (size / 2 - *factor).rem_euclid(size);
            }
            sum.parts.retain(|&(_, factor)| factor != 0);
            if !self.move_into_range(&mut sum, size) {
                let whole = self.sum(sum);
                return self.plain_slice(whole, 0, bits);
            }
        }
        self.sum(sum)
    }

    /// Adds the multiple of `size` that brings a sum's least value just above 0. Returns whether
    /// its most is then below `size`.
    fn move_into_range(&self, sum: &mut Linear, size: i128) -> bool {
        let Bounds { low, high } = self.bounds_of(sum);
        let excess = low.div_euclid(size) * size;
        sum.constant -= excess;
        high - excess < size
    }

    fn plain_slice(&mut self, of: Id, lowest: u32, count: u32) -> Id {
        let count = count.min(self.width(of).saturating_sub(lowest));
        let Bounds { low, high } = self.bounds(of);
        let (low, high) = (low >> lowest, high >> lowest);
        let bounds = match low >> count == high >> count {
            true => Bounds { low: low & mask(count), high: high & mask(count) },
            false => Bounds::of_bits(count),
        };
        self.add(Node::Slice { of, lowest, count }, bounds)
    }

    /// A sum without its low bits, if those can never carry into the rest.
    fn shifted_down(&self, id: Id, bits: u32) -> Option<Linear> {
        let Node::Sum(sum) = self.node(id) else { return None };
        let (high, low): (Vec<_>, _) =
            sum.parts.iter().partition(|(_, factor)| factor.trailing_zeros() >= bits);
        let carried = self.bounds_of(&Linear { constant: sum.constant, parts: low });
        let parts = high.into_iter().map(|(part, factor)| (part, factor >> bits)).collect();
        (carried.low >> bits == carried.high >> bits)
            .then_some(Linear { constant: carried.low >> bits, parts })
    }

    /// Where a sum has the high and the low bits of one number side by side, puts that number in
    /// their place. So `ADDB` and `ADCA #0` make the same term as `ADDD`. Returns whether it did.
    fn join_slices(&mut self, sum: &mut Linear, kept_bits: Option<u32>) -> bool {
        let significant = kept_bits.map_or(-1, mask);
        for index in (0..sum.parts.len()).rev() {
            let (high, factor) = sum.parts[index];
            let Node::Slice { of, lowest: lowest @ 1.., count } = *self.node(high) else {
                continue;
            };
            if factor.trailing_zeros() < lowest || lowest + count > MAX_REDUCED_BITS {
                continue;
            }
            let (low, by) = (self.slice(of, 0, lowest), factor >> lowest);
            let low = self.linear(&[(low, by)], 0);
            let has = |&(part, own): &(Id, i128)| (sum.factor_of(part) - own) & significant == 0;
            if low.parts.is_empty() || !low.parts.iter().all(has) {
                continue;
            }
            let joined = self.slice(of, 0, lowest + count);
            let joined = self.linear(&[(joined, by)], 0);
            if joined.factor_of(high) == 0 {
                sum.add_part(high, -factor);
                sum.add(&low, -1);
                sum.add(&joined, 1);
                return true;
            }
        }
        false
    }
}
