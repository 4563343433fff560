//! How long a decoded instruction takes at the SAM's address-dependent rate.

use cyclescope_m6809::CycleUses;

use crate::clock::Phase;

/// For an instruction that reads RAM, and for one that reads ROM or is a branch that is not taken:
/// by the clock's phase before it, the fast cycles that it lasts and the phase after it.
#[derive(Clone, Copy, Default)]
pub(super) struct Pace([[u8; 4]; 2]);

impl Pace {
    /// The most fast cycles of any: the 17 slow cycles of a full push, and a wait before them.
    pub(super) const LONGEST: u64 = 35;

    pub(super) fn new(uses: CycleUses, is_in_ram: bool) -> Self {
        let always_slow = uses.writes | if is_in_ram { uses.code } else { 0 };
        let cases =
            [(always_slow | uses.reads, uses.count), (always_slow, uses.count_if_not_taken)];
        Self(cases.map(|(slow, count)| {
            Phase::ALL.map(|first| {
                let (length, last) = (0..count).fold((0, first), |(length, phase), cycle| {
                    let (more, next) = phase.after_cycle(slow >> cycle & 1 != 0);
                    (length + more, next)
                });
                debug_assert!(u64::from(length) <= Self::LONGEST);
                length << 2 | last.number()
            })
        }))
    }

    #[inline(always)]
    pub(super) fn after(&self, phase: Phase, is_second_case: bool) -> (u8, Phase) {
        let entry = self.0[usize::from(is_second_case)][usize::from(phase.number())];
        (entry >> 2, Phase::from_number(entry))
    }
}
