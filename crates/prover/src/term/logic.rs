//! Bitwise operators, choices and ranges, simplified as they are made.

use super::graph::{FALSE, Graph, TRUE};
use super::node::{Bounds, Id, Linear, Logic, Node, bit_length, mask};

impl Graph {
    pub(crate) fn not(&mut self, condition: Id) -> Id {
        match (condition, self.negated(condition)) {
            (FALSE | TRUE, _) => condition ^ 1,
            (_, Some(opposite)) => opposite,
            _ => self.combination(&[(condition, -1)], 1),
        }
    }

    pub(crate) fn bitwise(&mut self, logic: Logic, left: Id, right: Id) -> Id {
        let (left, right) = (left.min(right), left.max(right));
        match (self.value(left), self.value(right)) {
            (Some(left), Some(right)) => return self.constant(logic.apply(left, right)),
            (Some(bits), _) => return self.with_constant(logic, right, bits),
            (_, Some(bits)) => return self.with_constant(logic, left, bits),
            _ => {}
        }
        match logic {
            Logic::Xor if left == right => FALSE,
            _ if left == right => left,
            Logic::And if self.negated(right) == Some(left) => FALSE,
            _ if self.negated(right) == Some(left) => TRUE,
            _ => self.plain_bitwise(logic, left, right),
        }
    }

    fn with_constant(&mut self, logic: Logic, id: Id, bits: i128) -> Id {
        let used = mask(bit_length(self.bounds(id).high));
        let kept = bits & used;
        match logic {
            Logic::And if kept == 0 => FALSE,
            Logic::And if (kept >> kept.trailing_zeros()) == mask(kept.count_ones()) => {
                let slice = self.slice(id, kept.trailing_zeros(), kept.count_ones());
                self.combination(&[(slice, 1 << kept.trailing_zeros())], 0)
            }
            Logic::Or | Logic::Xor if kept == 0 => self.combination(&[(id, 1)], bits),
            Logic::Or if kept == used => self.constant(bits),
            Logic::Xor if kept == used => self.combination(&[(id, -1)], bits),
            _ => {
                let constant = self.constant(bits);
                self.plain_bitwise(logic, id.min(constant), id.max(constant))
            }
        }
    }

    fn plain_bitwise(&mut self, logic: Logic, left: Id, right: Id) -> Id {
        let [own, others] = [left, right].map(|id| self.bounds(id));
        let any = Bounds::of_bits(bit_length(own.high.max(others.high)));
        let bounds = match logic {
            Logic::And => Bounds { low: 0, high: own.high.min(others.high) },
            Logic::Or => Bounds { low: own.low.max(others.low), ..any },
            Logic::Xor => any,
        };
        self.add(Node::Bitwise(logic, left, right), bounds)
    }

    /// What both sides add stays outside the choice, so that a pointer keeps its base, and a
    /// count that a branch steps becomes a sum of conditions.
    pub(crate) fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        if let Some(opposite) = self.negated(condition) {
            return self.select(opposite, otherwise, then);
        } else if matches!(condition, FALSE | TRUE) || then == otherwise {
            return self.plain_select(condition, then, otherwise);
        }
        let sides = [then, otherwise];
        let bounds = self.bounds(then).union(self.bounds(otherwise));
        let mut sums = sides.map(|side| self.linear(&[(side, 1)], 0));
        let wrapping = sides.into_iter().find_map(|side| match *self.node(side) {
            Node::Slice { lowest: 0, count, .. } if bounds.high <= mask(count) => Some(count),
            _ => None,
        });
        if let Some(bits) = wrapping {
            sums = sums.map(|sum| self.reduced(sum, bits));
        }
        let shared = sums[0].parts.iter().filter(|&&(part, by)| sums[1].factor_of(part) == by);
        let mut whole = Linear { constant: 0, parts: shared.copied().collect() };
        if bounds.high <= 1 && whole.parts.is_empty() {
            return self.select_condition(condition, then, otherwise);
        }
        sums.iter_mut().for_each(|sum| sum.add(&whole, -1));
        if sums.iter().all(|rest| rest.parts.is_empty()) {
            whole.constant = sums[1].constant;
            whole.add(&self.linear(&[(condition, sums[0].constant - sums[1].constant)], 0), 1);
        } else if whole.parts.is_empty() {
            return self.plain_select(condition, then, otherwise);
        } else {
            whole.constant = self.bounds_of(&sums[0]).low.min(self.bounds_of(&sums[1]).low);
            let [then, otherwise] = sums
                .map(|rest| self.sum(Linear { constant: rest.constant - whole.constant, ..rest }));
            let rest = self.select_condition(condition, then, otherwise);
            whole.add(&self.linear(&[(rest, 1)], 0), 1);
        }
        match wrapping {
            Some(bits) => self.low_bits(whole, bits),
            None => self.sum_within(whole, bounds),
        }
    }

    /// A choice between a condition and a constant is an AND or an OR.
    fn select_condition(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        let are_conditions = self.bounds(then).high <= 1 && self.bounds(otherwise).high <= 1;
        let (logic, is_negated, other) = match (then, otherwise) {
            _ if !are_conditions => return self.plain_select(condition, then, otherwise),
            (TRUE, _) => (Logic::Or, false, otherwise),
            (FALSE, _) => (Logic::And, true, otherwise),
            (_, TRUE) => (Logic::Or, true, then),
            (_, FALSE) => (Logic::And, false, then),
            _ => return self.plain_select(condition, then, otherwise),
        };
        let condition = if is_negated { self.not(condition) } else { condition };
        self.bitwise(logic, condition, other)
    }

    fn plain_select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        match condition {
            FALSE => otherwise,
            _ if condition == TRUE || then == otherwise => then,
            _ => {
                let bounds = self.bounds(then).union(self.bounds(otherwise));
                self.add(Node::Select { condition, then, otherwise }, bounds)
            }
        }
    }

    /// A constant that is added to the number moves to the range, so that no adder is needed.
    pub(crate) fn within(&mut self, id: Id, range: Bounds) -> Id {
        let own = self.bounds(id);
        let range = own.intersection(range);
        if range.low > range.high {
            return FALSE;
        } else if range == own {
            return TRUE;
        } else if own == Bounds::of_bits(1) {
            return if range.low == 1 { id } else { self.not(id) };
        }
        match self.node(id).clone() {
            Node::Sum(sum) if sum.parts.len() == 1 => {
                let (part, factor) = sum.parts[0];
                let (low, high) = (range.low - sum.constant, range.high - sum.constant);
                let (low, high) = if factor > 0 { (low, high) } else { (-high, -low) };
                let size = factor.abs();
                let low = (low + size - 1).div_euclid(size);
                return self.within(part, Bounds { low, high: high.div_euclid(size) });
            }
            Node::Sum(sum) if self.is_count(id) => {
                if let Some(condition) = self.at_either_end(&sum, range) {
                    return condition;
                }
            }
            Node::Slice { lowest: 0, count, .. } => {
                let (base, offset) = self.base_and_offset(id, count);
                if offset != 0 && base != id {
                    let low = (range.low - offset) & mask(count);
                    return self.within_cycle(base, low, range.high - range.low, count);
                }
            }
            _ => {}
        }
        self.plain_within(id, range)
    }

    /// Whether a number of this many bits is at most `extent` above `low`, counting on past the top.
    fn within_cycle(&mut self, id: Id, low: i128, extent: i128, bits: u32) -> Id {
        let high = (low + extent) & mask(bits);
        if low <= high {
            return self.plain_within(id, Bounds { low, high });
        }
        let is_between = self.plain_within(id, Bounds { low: high + 1, high: low - 1 });
        self.not(is_between)
    }

    fn plain_within(&mut self, id: Id, range: Bounds) -> Id {
        let own = self.bounds(id);
        let range = own.intersection(range);
        if range.low > range.high {
            FALSE
        } else if range == own {
            TRUE
        } else if range.high == own.high {
            let is_below = self.plain_within(id, Bounds { low: own.low, high: range.low - 1 });
            self.not(is_below)
        } else {
            self.add(Node::Within(id, range.into()), Bounds::of_bits(1))
        }
    }

    /// Whether two numbers of this many bits are equal. It is made from their difference, which
    /// all the offsets from two bases share.
    pub(crate) fn are_equal(&mut self, left: Id, right: Id, bits: u32) -> Id {
        let (own, others) = (self.bounds(left), self.bounds(right));
        if !own.overlaps(others) {
            return FALSE;
        } else if others.low == others.high {
            return self.within(left, others);
        } else if own.low == own.high {
            return self.within(right, own);
        }
        let mut difference = self.reduced(self.linear(&[(left, 1), (right, -1)], 0), bits);
        if difference.parts.first().is_some_and(|&(_, factor)| factor < 0) {
            let opposite = std::mem::take(&mut difference);
            difference.add(&opposite, -1);
        }
        let wanted = -std::mem::take(&mut difference.constant) & mask(bits);
        let base = self.low_bits(difference, bits);
        self.plain_within(base, Bounds { low: wanted, high: wanted })
    }
}
