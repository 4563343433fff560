//! Sets of addresses as runs, so that a term can be tested against them.

use cyclescope_prover::{Bounds, Term};

/// Runs of addresses that ascend and do not touch.
#[derive(Clone, Default)]
pub(super) struct Ranges(Vec<Bounds>);

impl FromIterator<Bounds> for Ranges {
    fn from_iter<I: IntoIterator<Item = Bounds>>(runs: I) -> Self {
        let mut runs = Vec::from_iter(runs.into_iter().filter(|run| run.low <= run.high));
        runs.sort_unstable_by_key(|run| run.low);
        runs.dedup_by(|later, earlier| {
            let touches = later.low <= earlier.high + 1;
            earlier.high = if touches { earlier.high.max(later.high) } else { earlier.high };
            touches
        });
        Self(runs)
    }
}

impl FromIterator<u16> for Ranges {
    fn from_iter<I: IntoIterator<Item = u16>>(addresses: I) -> Self {
        let mut runs = Vec::<Bounds>::new();
        for address in addresses.into_iter().map(i128::from) {
            match runs.last_mut() {
                Some(run) if run.high + 1 == address => run.high = address,
                _ => runs.push(Bounds { low: address, high: address }),
            }
        }
        runs.into_iter().collect()
    }
}

impl Ranges {
    /// The addresses that pass a test.
    pub(super) fn of(is_member: impl Fn(u16) -> bool) -> Self {
        (0..=u16::MAX).filter(|&address| is_member(address)).collect()
    }

    pub(super) fn addresses(&self) -> impl Iterator<Item = u16> {
        self.0.iter().flat_map(|run| run.low as u16..=run.high as u16)
    }

    /// The runs that reach into a range.
    pub(super) fn meeting(&self, range: Bounds) -> impl Iterator<Item = Bounds> {
        let first = self.0.partition_point(|run| run.high < range.low);
        self.0[first..].iter().copied().take_while(move |run| run.low <= range.high)
    }

    /// Where an address is one of them.
    pub(super) fn contains<'t>(&self, address: Term<'t>) -> Term<'t> {
        let runs = self.meeting(address.bounds());
        address.terms().any(runs.map(|run| address.is_within(run.low, run.high)))
    }

    /// The bases from which one of these offsets leads to one of the addresses.
    pub(super) fn reached_by(&self, offsets: &Self) -> Self {
        let mut bases = Vec::new();
        for (run, offsets) in
            self.0.iter().flat_map(|run| offsets.0.iter().map(move |own| (run, own)))
        {
            let low = (run.low - offsets.high).rem_euclid(0x1_0000);
            let high = low + (run.high - run.low) + (offsets.high - offsets.low);
            bases.push(Bounds { low, high: high.min(0xFFFF) });
            bases.push(Bounds { low: 0, high: (high - 0x1_0000).min(0xFFFF) });
        }
        bases.into_iter().collect()
    }
}
