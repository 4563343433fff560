//! A routine's cycles as shares of its calls.

use cyclescope_compare::{Cost, Count};

const MAX_BARS: u64 = 12;

/// A histogram's bars: their cycles, and their share of the calls.
pub(super) fn bars(cost: &Cost) -> Vec<(String, f64)> {
    let counts = shares(cost);
    let (Some(&(low, _)), Some(&(high, _))) = (counts.first(), counts.last()) else {
        return Vec::new();
    };
    let width = if counts.len() as u64 <= MAX_BARS { 1 } else { (high - low) / MAX_BARS + 1 };
    let groups = counts.chunk_by(|left, right| (left.0 - low) / width == (right.0 - low) / width);
    let bar = |group: &[(u64, f64)]| {
        let (first, last) = (group[0].0, group[group.len() - 1].0);
        let label = if first == last { first.to_string() } else { format!("{first}-{last}") };
        (label, group.iter().map(|(_, share)| share).sum())
    };
    groups.map(bar).collect()
}

/// Each number of cycles, with its share of the calls.
pub(super) fn shares(cost: &Cost) -> Vec<(u64, f64)> {
    let calls: Count = cost.histogram.values().sum();
    cost.histogram.iter().map(|(&cycles, count)| (cycles, count.ratio(&calls))).collect()
}

pub(super) fn percent(share: f64) -> String {
    if share < 0.0005 { "<0.1%".into() } else { format!("{:.1}%", 100.0 * share) }
}
