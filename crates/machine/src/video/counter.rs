//! The SAM's video address counter: a ripple chain with a divider on each side of bit 4.
//!
//! Bit 3 falling clocks the X dividers, and the chosen one toggles bit 4 as it falls. Bit 4
//! falling clocks the Y dividers, and the chosen one increments bits 5 to 15 as it falls.
//!
//! | V | X divisor | Y divisor | Bits that HS clears | Meant for |
//! |---|---|---|---|---|
//! | 0 | 1 | 12 | 0-4 | Text, SG4, SG6 |
//! | 1 | 3 | 1 | 0-3 | CG1, RG1 |
//! | 2 | 1 | 3 | 0-4 | CG2, SG8 |
//! | 3 | 2 | 1 | 0-3 | RG2 |
//! | 4 | 1 | 2 | 0-4 | CG3, SG12 |
//! | 5 | 1 | 1 | 0-3 | RG3 |
//! | 6 | 1 | 1 | 0-4 | CG6, RG6, SG24 |
//! | 7 | 1 | 1 | None | DMA |

use crate::saved;

const BIT_3: u16 = 0x08;
const BIT_4: u16 = 0x10;

/// By V: what X and Y divide by, and the bits that HS clears.
const MODES: [(u8, u8, u16); 8] = [
    (1, 12, 0x1F),
    (3, 1, 0x0F),
    (1, 3, 0x1F),
    (2, 1, 0x0F),
    (1, 2, 0x1F),
    (1, 1, 0x0F),
    (1, 1, 0x1F),
    (1, 1, 0x00),
];

/// Stands for a selector that is between two dividers, and outputs low.
const NO_DIVIDER: u8 = 0;

#[derive(Clone, Copy, Default)]
pub(super) struct Counter {
    address: u16,
    mode: u8,
    /// Clocks since FS, modulo 12. Every divider runs, whether chosen or not.
    x_clocks: u8,
    y_clocks: u8,
    /// The level that each stage last saw, to find its falls.
    x_output: bool,
    y_output: bool,
}

fn next_count(clocks: u8) -> u8 {
    if clocks == 11 { 0 } else { clocks + 1 }
}

#[inline(always)]
fn divider_output(divisor: u8, clocks: u8, input: bool) -> bool {
    match divisor {
        NO_DIVIDER => false,
        1 => input,
        2 => clocks % 2 == 1,
        3 => clocks % 3 == 2,
        _ => clocks >= 6,
    }
}

impl Counter {
    pub(super) fn address(&self) -> u16 {
        self.address
    }

    pub(super) fn is_plausible(&self) -> bool {
        self.mode < 8 && self.x_clocks < 12 && self.y_clocks < 12
    }

    /// The most bytes that it can move on by, and in how many lines.
    pub(super) fn fastest_rows(&self) -> (usize, usize) {
        match MODES[usize::from(self.mode)] {
            (_, lines, 0x1F) => (32, lines.into()),
            // 42 fetches and a carry.
            _ => (48, 1),
        }
    }

    /// Moves on as it would for this many fetches.
    pub(super) fn skip(&mut self, fetches: usize) {
        (0..fetches).for_each(|_| self.fetch(&mut [0], &[0], 0, false));
    }

    /// Fills `bytes` from RAM, in runs that end where bit 3 falls.
    pub(super) fn fetch(&mut self, mut bytes: &mut [u8], ram: &[u8], mask: u16, is_ram_busy: bool) {
        while !bytes.is_empty() {
            let low = self.address & 0x0F;
            let (run, rest) = bytes.split_at_mut(bytes.len().min(usize::from(16 - low)));
            if is_ram_busy {
                // The VDG sees the CPU's traffic instead. Any fixed noise stands in for that.
                for (byte, address) in run.iter_mut().zip(u32::from(self.address)..) {
                    *byte = (address.wrapping_mul(address).wrapping_mul(0x9E37_79B1) >> 24) as u8;
                }
            } else {
                run.copy_from_slice(&ram[usize::from(self.address & mask)..][..run.len()]);
            }
            let low = low + run.len() as u16;
            // Bit 3 has been high in a run that wraps.
            self.set_low_bits(low.min(0x0F));
            if low == 16 {
                self.set_low_bits(0);
            }
            bytes = rest;
        }
    }

    /// Whether the next 32 fetches are neighbours, and HS then leaves it at the start of a row.
    #[inline(always)]
    pub(super) fn is_at_start_of_row(&self) -> bool {
        self.mode.is_multiple_of(2) && self.address & 0x1F == 0 && !self.x_output
    }

    /// From the start of a row, what this many lines of 42 fetches and HS do. In each, bit 3 falls
    /// twice and bit 4 once.
    pub(super) fn pass_rows(&mut self, lines: usize) {
        self.x_clocks = ((usize::from(self.x_clocks) + 2 * lines) % 12) as u8;
        // Once the dividers have had a line to settle, they repeat every twelve.
        let dozens = lines.saturating_sub(1) / 12;
        for _ in 0..lines - 12 * dozens {
            self.set_bit_4(true);
            self.set_bit_4(false);
        }
        let rows = 12 * dozens / usize::from(MODES[usize::from(self.mode)].1);
        self.address = self.address.wrapping_add(32 * rows as u16);
    }

    /// From the start of a row, for how many lines it is shown. The rows after it have all of
    /// [`Self::fastest_rows`].
    pub(super) fn lines_left_in_row(mut self) -> usize {
        let address = self.address;
        let moves_on = |_: &usize| {
            self.pass_rows(1);
            self.address != address
        };
        (1..=12).find(moves_on).unwrap_or(12)
    }

    /// A bit that HS clears from 1 has fallen, and carries.
    pub(super) fn horizontal_sync(&mut self) {
        match MODES[usize::from(self.mode)].2 {
            0x0F => self.set_low_bits(0),
            // Here only bit 4 carries.
            0x1F => {
                self.address &= !0x0F;
                self.x_output = false;
                self.set_bit_4(false);
            }
            _ => {}
        }
    }

    pub(super) fn field_sync(&mut self, base: u16) {
        *self = Self { address: base, mode: self.mode, ..Self::default() };
    }

    /// The selectors switch at once, and a fall that results counts like any other.
    pub(super) fn set_mode(&mut self, mode: u8) {
        let ((old_x, old_y, _), (x, y, _)) =
            (MODES[usize::from(self.mode)], MODES[usize::from(mode)]);
        self.mode = mode;
        match (old_y.min(y), old_y.max(y)) {
            (3, 12) => self.follow_y(NO_DIVIDER),
            (2, 12) => self.follow_y(1),
            _ => {}
        }
        self.follow_y(y);
        if (old_x.min(x), old_x.max(x)) == (2, 3) {
            self.follow_x(NO_DIVIDER);
        }
        self.follow_x(x);
    }

    #[inline(always)]
    fn set_low_bits(&mut self, low: u16) {
        if self.address & BIT_3 != 0 && low & BIT_3 == 0 {
            self.x_clocks = next_count(self.x_clocks);
        }
        self.address = (self.address & !0x0F) | low;
        self.follow_x(MODES[usize::from(self.mode)].0);
    }

    #[inline(always)]
    fn follow_x(&mut self, divisor: u8) {
        let output = divider_output(divisor, self.x_clocks, self.address & BIT_3 != 0);
        if std::mem::replace(&mut self.x_output, output) && !output {
            self.set_bit_4(self.address & BIT_4 == 0);
        }
    }

    #[inline(always)]
    fn set_bit_4(&mut self, high: bool) {
        if self.address & BIT_4 != 0 && !high {
            self.y_clocks = next_count(self.y_clocks);
        }
        self.address = (self.address & !BIT_4) | if high { BIT_4 } else { 0 };
        self.follow_y(MODES[usize::from(self.mode)].1);
    }

    #[inline(always)]
    fn follow_y(&mut self, divisor: u8) {
        let output = divider_output(divisor, self.y_clocks, self.address & BIT_4 != 0);
        if std::mem::replace(&mut self.y_output, output) && !output {
            self.address = self.address.wrapping_add(32);
        }
    }
}

impl Counter {
    pub(super) fn saved(&self) -> saved::Counter {
        saved::Counter {
            address: self.address,
            mode: self.mode,
            x_clocks: self.x_clocks,
            y_clocks: self.y_clocks,
            x_output: self.x_output,
            y_output: self.y_output,
        }
    }

    pub(super) fn from_saved(saved: saved::Counter) -> Self {
        Self {
            address: saved.address,
            mode: saved.mode,
            x_clocks: saved.x_clocks,
            y_clocks: saved.y_clocks,
            x_output: saved.x_output,
            y_output: saved.y_output,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_lines(mode: u8, lines: usize, fetches: usize) -> Counter {
        let mut counter = Counter::default();
        counter.set_mode(mode);
        for _ in 0..lines {
            counter.fetch(&mut vec![0; fetches], &[0; 0x10000], 0xFFFF, false);
            counter.horizontal_sync();
        }
        counter
    }

    #[test]
    fn surplus_fetches_carry_when_the_sam_expects_narrower_rows() {
        for (mode, fetches, bytes_a_line) in [(6, 42, 32), (5, 22, 16), (5, 42, 48), (7, 42, 42)] {
            assert_eq!(after_lines(mode, 10, fetches).address(), 10 * bytes_a_line, "V={mode}");
        }
    }

    #[test]
    fn switching_dividers_counts_a_fall() {
        for (name, from, lines, to, step) in [
            ("12 high to 1 low", 0, 6, 1, 32),
            ("12 low to 1 low", 0, 5, 1, 0),
            ("12 high to 3 high, through low", 0, 8, 2, 32),
            ("12 high to 2 high, through bit 4", 0, 7, 4, 32),
            ("3 high to 2 high, directly", 2, 5, 4, 0),
        ] {
            let mut counter = after_lines(from, lines, 42);
            let before = counter.address();
            counter.set_mode(to);
            assert_eq!(counter.address() - before, step, "{name}");
        }
    }
}
