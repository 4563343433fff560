//! How often a routine cost how much, in bounded memory.

const MAX_BARS: usize = 64;

/// Counts of calls by cost. It is exact for up to 64 different costs, and then its bars widen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Histogram {
    /// How many cycles a bar spans: a power of two.
    pub width: u64,
    /// The least cost and the calls of each bar that has any, cheapest first.
    pub bars: Vec<(u64, u64)>,
}

impl Histogram {
    pub(super) fn new() -> Self {
        Self { width: 1, bars: Vec::new() }
    }

    pub(super) fn add(&mut self, cycles: u64) {
        let least = cycles & !(self.width - 1);
        match self.bars.binary_search_by_key(&least, |bar| bar.0) {
            Ok(index) => self.bars[index].1 += 1,
            Err(index) => self.bars.insert(index, (least, 1)),
        }
        while self.bars.len() > MAX_BARS {
            self.width *= 2;
            self.bars.iter_mut().for_each(|bar| bar.0 &= !(self.width - 1));
            self.bars.dedup_by(|later, kept| {
                kept.1 += if later.0 == kept.0 { later.1 } else { 0 };
                later.0 == kept.0
            });
        }
    }
}
