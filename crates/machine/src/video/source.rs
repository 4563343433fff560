//! Which bits of RAM a pixel shows.

use super::counter::Counter;
use super::geometry::PixelSource;
use super::pattern::Pins;
use crate::saved;

/// The SAM and the VDG as a line's first byte was fetched.
#[derive(Clone, Copy, Default)]
pub(super) struct LineSource {
    pub(super) counter: Counter,
    pub(super) pins: Pins,
    pub(super) address_mask: u16,
}

/// The same, as that of the first of some whole lines of 32 bytes, and that line's number. Few
/// are ever asked for, so the counter is run on only then.
#[derive(Clone, Copy)]
pub(super) struct RunSource {
    pub(super) first: LineSource,
    /// Any later line's number does as well, for a run of one line.
    pub(super) first_y: u8,
}

impl RunSource {
    pub(super) fn of_line(self, y: usize) -> LineSource {
        let mut source = self.first;
        source.counter.pass_rows(y.saturating_sub(self.first_y.into()));
        source
    }
}

impl LineSource {
    pub(super) fn pixel(mut self, x: usize) -> PixelSource {
        let width = self.pins.byte_width();
        self.counter.skip(x / width);
        let bit = x % width * 8 / width;
        let bits = match (self.pins.graphics(), self.pins.two_colours()) {
            (true, true) => 0x80 >> bit,
            (true, false) => 0xC0 >> (bit & !1),
            (false, _) => 0xFF,
        };
        PixelSource { ram_address: (self.counter.address() & self.address_mask).into(), bits }
    }

    /// The next line's, if no mode changes.
    pub(super) fn next(mut self) -> Self {
        self.counter.skip(if self.pins.byte_width() == 8 { 42 } else { 22 });
        self.counter.horizontal_sync();
        self
    }
}

impl LineSource {
    pub(super) fn saved(&self) -> saved::LineSource {
        saved::LineSource {
            counter: self.counter.saved(),
            pins: self.pins.0,
            address_mask: self.address_mask,
        }
    }

    pub(super) fn from_saved(saved: saved::LineSource) -> Self {
        Self {
            counter: Counter::from_saved(saved.counter),
            pins: Pins(saved.pins),
            address_mask: saved.address_mask,
        }
    }
}
