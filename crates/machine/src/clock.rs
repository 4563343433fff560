//! CPU cycles as crystal ticks.
//!
//! A cycle only adds one to a counter. Ticks are worked out when a device asks, from the *base*:
//! the last cycle that had another length than those after it.

use crate::sam::Rate;
use crate::saved;

const SLOW: u64 = 16;
pub(crate) const FAST: u64 = 8;

#[derive(Clone)]
pub(crate) struct Clock {
    /// Cycles completed.
    pub(crate) cycle: u64,
    base_cycle: u64,
    base_tick: u64,
    /// The length of the cycle after the base; it may have to wait for video's turn.
    first: u64,
    /// The length of each cycle after that.
    period: u64,
    /// When the cycle before the base, and the base itself, sampled the interrupt lines.
    base_samples: [u64; 2],
}

/// All that decides the length of the next cycle, at the address-dependent rate.
#[derive(Clone, Copy)]
pub(crate) struct Phase(u8);

impl Phase {
    /// The time is halfway between two of video's turns.
    const IS_ODD: u8 = 1;
    /// The latest cycle was slow.
    const FOLLOWS_SLOW: u8 = 2;
    pub(crate) const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    /// It takes only the low two bits.
    #[inline(always)]
    pub(crate) fn from_number(number: u8) -> Self {
        Self(number & 3)
    }

    #[inline(always)]
    pub(crate) fn number(self) -> u8 {
        self.0 & 3
    }

    /// How many fast cycles the next cycle lasts, and the phase after it. This is the rule of
    /// [`Clock::stretch_latest_cycle`].
    pub(crate) fn after_cycle(self, is_slow: bool) -> (u8, Self) {
        let odd = self.0 & Self::IS_ODD;
        match (is_slow, self.0 & Self::FOLLOWS_SLOW != 0) {
            (true, _) => (2 + odd, Self(Self::FOLLOWS_SLOW)),
            (false, true) => (2, Self(odd)),
            (false, false) => (1, Self(odd ^ Self::IS_ODD)),
        }
    }
}

impl Clock {
    pub(crate) fn new() -> Self {
        Self {
            cycle: 0,
            base_cycle: 0,
            base_tick: 0,
            first: SLOW,
            period: SLOW,
            base_samples: [0; 2],
        }
    }

    /// Whether a run could have left the clock in this state. No run lasts 2^48 cycles.
    pub(crate) fn is_plausible(&self) -> bool {
        (self.base_cycle..1 << 48).contains(&self.cycle)
            && self.base_tick < 1 << 52
            && (FAST..=2 * SLOW).contains(&self.first)
            && [FAST, SLOW].contains(&self.period)
    }

    /// The end of the latest cycle.
    #[inline]
    pub(crate) fn now(&self) -> u64 {
        self.end_of(self.cycle)
    }

    /// The ticks of a cycle that is not stretched.
    #[inline]
    pub(crate) fn period(&self) -> u64 {
        self.period
    }

    /// The first cycle to end at or after `tick`, if no cycle is stretched before then.
    pub(crate) fn cycle_reaching(&self, tick: u64) -> u64 {
        if tick <= self.base_tick {
            return self.base_cycle;
        }
        let rest = (tick - self.base_tick).saturating_sub(self.first);
        let cycles = if self.period == SLOW { rest.div_ceil(SLOW) } else { rest.div_ceil(FAST) };
        self.base_cycle + 1 + cycles
    }

    /// When the second-last cycle sampled the interrupt lines.
    pub(crate) fn second_last_sample(&self) -> u64 {
        if self.cycle == self.base_cycle {
            self.base_samples[0]
        } else {
            self.sample_of(self.cycle - 1)
        }
    }

    /// At the address-dependent rate, makes the latest cycle a slow one. It starts on a 16-tick
    /// boundary, and the cycle after it lasts 16 ticks too.
    pub(crate) fn stretch_latest_cycle(&mut self) {
        let end = self.end_of(self.cycle - 1).next_multiple_of(SLOW) + SLOW;
        self.rebase(end, end - SLOW / 4, SLOW, FAST);
    }

    pub(crate) fn phase(&self) -> Phase {
        let follows_slow = self.cycle == self.base_cycle && self.first == SLOW;
        Phase((self.now() / FAST % 2) as u8 | if follows_slow { Phase::FOLLOWS_SLOW } else { 0 })
    }

    /// At the address-dependent rate, goes on to a later cycle, which ends at this tick and in this
    /// phase. [`Self::second_last_sample`] is right again after one more.
    pub(crate) fn skip_to(&mut self, cycle: u64, end: u64, phase: Phase) {
        let first = if phase.0 & Phase::FOLLOWS_SLOW != 0 { SLOW } else { FAST };
        self.cycle = cycle;
        self.rebase(end, end - first / 4, first, FAST);
    }

    /// Applies from the next cycle.
    pub(crate) fn set_rate(&mut self, rate: Rate) {
        let now = self.now();
        let (first, period) = match rate {
            Rate::Slow => (SLOW + now % SLOW, SLOW),
            // The latest cycle wrote to the SAM, so it was slow only if all were.
            Rate::AddressDependent | Rate::Fast => (self.period, FAST),
        };
        self.rebase(now, self.sample_of(self.cycle), first, period);
    }

    fn rebase(&mut self, base_tick: u64, sample: u64, first: u64, period: u64) {
        let cycle = self.cycle;
        let base_samples = [self.second_last_sample(), sample];
        *self = Self { cycle, base_cycle: cycle, base_tick, first, period, base_samples };
    }

    #[inline]
    pub(crate) fn end_of(&self, cycle: u64) -> u64 {
        match cycle - self.base_cycle {
            0 => self.base_tick,
            since => self.base_tick + self.first + (since - 1) * self.period,
        }
    }

    /// Q falls three quarters through a cycle.
    fn sample_of(&self, cycle: u64) -> u64 {
        if cycle == self.base_cycle {
            self.base_samples[1]
        } else {
            self.end_of(cycle) - self.period / 4
        }
    }
}

impl Clock {
    pub(crate) fn saved(&self) -> saved::Clock {
        saved::Clock {
            cycle: self.cycle,
            base_cycle: self.base_cycle,
            base_tick: self.base_tick,
            first: self.first,
            period: self.period,
            base_samples: self.base_samples,
        }
    }

    pub(crate) fn from_saved(saved: saved::Clock) -> Self {
        Self {
            cycle: saved.cycle,
            base_cycle: saved.base_cycle,
            base_tick: saved.base_tick,
            first: saved.first,
            period: saved.period,
            base_samples: saved.base_samples,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_fast_cycles_between_slow_ones_takes_the_published_ticks() {
        // Slow to fast 15, fast to fast 8, fast to slow 17 after an odd run and 25 after an even.
        for (fast_cycles, ticks) in [(0, 16), (1, 15 + 17), (2, 15 + 8 + 25), (3, 15 + 16 + 17)] {
            let mut clock = Clock::new();
            clock.set_rate(Rate::AddressDependent);
            clock.cycle += 1;
            clock.stretch_latest_cycle();
            let start = clock.now();
            clock.cycle += fast_cycles + 1;
            clock.stretch_latest_cycle();
            assert_eq!(clock.now() - start, ticks, "{fast_cycles} fast cycles");
        }
    }
}
