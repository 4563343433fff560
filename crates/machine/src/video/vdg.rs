//! The MC6847 VDG within one line: when it fetches, and how bytes become pixels as modes change.
//!
//! It has no registers. PIA1 drives its mode pins from $FF22: A/G from bit 7, GM2-GM0 from bits 6
//! to 4, and the colour set CSS from bit 3.
//!
//! | A/G | GM2-GM0 | Mode | Pixels | Colours | Bytes a line |
//! |---|---|---|---|---|---|
//! | 0 | any | Text, or semigraphics if a byte's bit 7 is set | 32x16 cells | | 32 |
//! | 1 | 000 | CG1 | 64x64 | 4 | 16 |
//! | 1 | 001 | RG1 | 128x64 | 2 | 16 |
//! | 1 | 010 | CG2 | 128x64 | 4 | 32 |
//! | 1 | 011 | RG2 | 128x96 | 2 | 16 |
//! | 1 | 100 | CG3 | 128x96 | 4 | 32 |
//! | 1 | 101 | RG3 | 128x192 | 2 | 16 |
//! | 1 | 110 | CG6 | 128x192 | 4 | 32 |
//! | 1 | 111 | RG6 | 256x192 | 2 | 32 |
//!
//! The VDG draws 192 lines in every mode. It is the SAM's counter that repeats a row.

use std::ops::Range;

use super::frame::Frame;
use super::geometry::Geometry;
use super::pattern::{self, Colour, Pattern, Pins};
use crate::saved;

/// The tick of a line at which a picture's first column is drawn. A pixel takes two ticks.
pub(super) const LEFT_EDGE_TICK: u16 = Geometry::VDG.first_tick as u16;
pub(super) const LEFT_BORDER: usize = Frame::LEFT;
/// 32 bytes, and ten more that are fetched and never shown.
pub(super) const MAX_FETCHES: usize = 42;

type Row = [Colour; Frame::WIDTH];

#[derive(Clone)]
pub(super) struct Vdg {
    t1: bool,
    pins: Pins,
    /// The line within a character, 0 to 11.
    cell_row: usize,
    /// The bytes fetched for this line, in two halves as a saved state has them.
    bytes: [[u8; MAX_FETCHES / 2]; 2],
    fetched: usize,
    /// 16 or 32, fixed by the mode as the line starts.
    bytes_to_show: usize,
    bytes_begun: usize,
    /// How much of the latest byte is drawn, 0 to 8.
    bits_drawn: usize,
    /// The latest byte was loaded as graphics, so it has no glyph.
    lacks_glyph: bool,
    /// CSS passes two latches, each clocked by a byte: this byte's, then the next one's.
    css: [bool; 2],
    /// The next column to draw.
    x: usize,
}

impl Vdg {
    pub(super) fn new(t1: bool) -> Self {
        Self {
            t1,
            pins: Pins(0),
            cell_row: 0,
            bytes: Default::default(),
            fetched: 0,
            bytes_to_show: 32,
            bytes_begun: 0,
            bits_drawn: 8,
            lacks_glyph: false,
            css: [false; 2],
            x: 0,
        }
    }

    pub(super) fn is_plausible(&self) -> bool {
        self.cell_row < 12
            && self.fetched <= MAX_FETCHES
            && self.bytes_begun <= self.bytes_to_show
            && self.bytes_to_show <= 32
            && (self.bits_drawn == 8
                || (matches!(self.bits_drawn, 2 | 4 | 6) && self.bytes_begun > 0))
            && self.x <= Frame::WIDTH
    }

    pub(super) fn has_fetched(&self) -> bool {
        self.fetched > 0
    }

    /// How much of the line is drawn.
    pub(super) fn columns_drawn(&self) -> usize {
        self.x
    }

    pub(super) fn pins(&self) -> u8 {
        self.pins.0
    }

    pub(super) fn border(&self) -> Colour {
        pattern::border(self.pins, self.t1)
    }

    pub(super) fn set_pins(&mut self, pins: u8) {
        if self.pins.graphics() && !Pins(pins).graphics() {
            self.cell_row = 0;
            self.lacks_glyph = true;
        }
        self.pins = Pins(pins);
    }

    #[inline(always)]
    pub(super) fn start_line(&mut self, first_active: bool) {
        if first_active {
            self.cell_row = 0
        } else {
            self.next_cell_row()
        }
        self.bytes_to_show = if self.pins.byte_width() == 8 { 32 } else { 16 };
        self.fetched = 0;
        self.bytes_begun = 0;
        self.bits_drawn = 8;
        self.x = 0;
    }

    /// The place for the bytes whose fetches have fallen due by this tick of the line.
    pub(super) fn fetches_due(&mut self, tick: u16) -> &mut [u8] {
        let done = self.fetched;
        self.fetched = done.max(self.fetches_by(tick));
        &mut self.bytes.as_flattened_mut()[done..self.fetched]
    }

    fn fetches_by(&self, tick: u16) -> usize {
        match self.pins.byte_width() {
            8 => usize::from((tick + 16).saturating_sub(184) / 16).min(MAX_FETCHES),
            _ => usize::from((tick + 32).saturating_sub(200) / 32).min(22),
        }
    }

    /// The tick that draws the next pixel, if a change of width has put the pixels ahead of the
    /// fetches. They then show old bytes, so the two must take turns.
    pub(super) fn tick_ahead_of_fetches(&self) -> Option<u16> {
        let tick = LEFT_EDGE_TICK + 2 * self.x as u16 + 1;
        let is_in_picture = self.x >= LEFT_BORDER && self.x < Frame::WIDTH;
        (is_in_picture && self.fetches_by(tick) <= self.bytes_begun).then_some(tick)
    }

    /// Whether nothing of the line is fetched or drawn yet, and it is to have 32 bytes.
    #[inline(always)]
    pub(super) fn is_at_start_of_32_bytes(&self) -> bool {
        (self.fetched, self.x, self.bytes_to_show, self.pins.byte_width()) == (0, 0, 32, 8)
    }

    /// Draws whole 32-byte lines of the 256x192 picture. `fetch` gives each one's bytes.
    #[inline(always)]
    pub(super) fn draw_lines<'a>(
        &mut self,
        picture: &mut Frame,
        lines: Range<usize>,
        mut fetch: impl FnMut() -> &'a [u8; 32],
    ) {
        let (pins, border) = (self.pins, [self.border(); LEFT_BORDER]);
        self.css[1] = pins.css();
        let (count, first_cell_row, mut bytes) = (lines.len(), self.cell_row, &[0; 32]);
        let rows = picture.rows_mut(Frame::TOP + lines.start..Frame::TOP + lines.end);
        let mut cell_row = first_cell_row as u8;
        for (row, contents) in rows {
            bytes = fetch();
            if contents.replace(u16::from_le_bytes([cell_row, pins.0]), bytes) {
                self.cell_row = cell_row.into();
                row[..LEFT_BORDER].copy_from_slice(&border);
                row[LEFT_BORDER + 256..].copy_from_slice(&border);
                self.paint(&mut row[LEFT_BORDER..][..256], bytes, 8);
            }
            cell_row = if cell_row == 11 { 0 } else { cell_row + 1 };
        }
        self.cell_row = (first_cell_row + count - 1) % 12;
        // A later line that changes width on the way can show what is left here.
        self.bytes.as_flattened_mut()[..32].copy_from_slice(bytes);
    }

    fn next_cell_row(&mut self) {
        self.cell_row = if self.cell_row == 11 { 0 } else { self.cell_row + 1 };
    }

    /// Draws the pixels that start before this tick of the line.
    pub(super) fn draw(&mut self, row: &mut Row, tick: u16, active: bool) {
        let end = usize::from(tick.saturating_sub(LEFT_EDGE_TICK).div_ceil(2)).min(row.len());
        if active {
            if self.x <= LEFT_BORDER - self.pins.byte_width() {
                self.css[1] = self.pins.css();
            }
            self.draw_border(row, end.min(LEFT_BORDER));
            while self.x < end && (self.bits_drawn < 8 || self.bytes_begun < self.bytes_to_show) {
                if !self.draw_whole_bytes(row, end) {
                    self.draw_two_bits(row);
                }
            }
        }
        self.draw_border(row, end);
    }

    fn draw_border(&mut self, row: &mut Row, end: usize) {
        if self.x < end {
            row[self.x..end].fill(self.border());
            self.x = end;
        }
    }

    /// The usual case: a run in one mode. Returns whether there was such a run.
    fn draw_whole_bytes(&mut self, row: &mut Row, end: usize) -> bool {
        let (pins, width) = (self.pins, self.pins.byte_width());
        let count = ((end - self.x) / width).min(self.bytes_to_show - self.bytes_begun);
        if count == 0 || self.bits_drawn < 8 || self.css[1] != pins.css() {
            return false;
        }
        let bytes = &self.bytes.as_flattened()[self.bytes_begun..][..count];
        let pixels = &mut row[self.x..][..count * width];
        self.paint(pixels, bytes, width);
        self.bytes_begun += count;
        self.x += count * width;
        true
    }

    #[inline(always)]
    fn paint(&self, pixels: &mut [Colour], bytes: &[u8], width: usize) {
        let pins = self.pins;
        if pins.graphics() {
            let patterns = pattern::graphics(pins);
            fill(pixels, bytes, width, |byte| patterns[usize::from(byte)]);
        } else {
            fill(pixels, bytes, 8, |byte| pattern::cell(byte, pins, self.cell_row, self.t1));
        }
    }

    /// Two bits are the most that the VDG shows before it notices a new mode.
    fn draw_two_bits(&mut self, row: &mut Row) {
        if self.bits_drawn == 8 {
            self.bytes_begun += 1;
            self.bits_drawn = 0;
            self.lacks_glyph = false;
            self.css = [self.css[1], self.pins.css()];
        }
        let byte = self.bytes.as_flattened()[self.bytes_begun - 1];
        let pins = self.pins.with_css(self.css[0]);
        let pattern = match pins.graphics() {
            true => pattern::graphics(pins)[usize::from(byte)],
            // A guess: the rest of the byte shows as it is, in the colours of text.
            false if self.lacks_glyph => pattern::text(byte, pins),
            false => pattern::cell(byte, pins, self.cell_row, self.t1),
        };
        let bit_width = pins.byte_width() / 8;
        for (offset, pixel) in row[self.x..].iter_mut().take(2 * bit_width).enumerate() {
            *pixel = pattern[self.bits_drawn + offset / bit_width];
        }
        self.bits_drawn += 2;
        self.x += 2 * bit_width;
    }
}

#[inline(always)]
fn fill(pixels: &mut [Colour], bytes: &[u8], width: usize, pattern: impl Fn(u8) -> Pattern) {
    if width == 8 {
        for (pixels, &byte) in pixels.as_chunks_mut().0.iter_mut().zip(bytes) {
            *pixels = pattern(byte);
        }
    } else {
        for (pixels, &byte) in pixels.as_chunks_mut::<16>().0.iter_mut().zip(bytes) {
            let pattern = pattern(byte);
            *pixels = std::array::from_fn(|pixel| pattern[pixel / 2]);
        }
    }
}

impl Vdg {
    pub(super) fn saved(&self) -> saved::Vdg {
        saved::Vdg {
            t1: self.t1,
            pins: self.pins.0,
            cell_row: self.cell_row,
            bytes: self.bytes,
            fetched: self.fetched,
            bytes_to_show: self.bytes_to_show,
            bytes_begun: self.bytes_begun,
            bits_drawn: self.bits_drawn,
            lacks_glyph: self.lacks_glyph,
            css: self.css,
            x: self.x,
        }
    }

    pub(super) fn from_saved(saved: saved::Vdg) -> Self {
        Self {
            t1: saved.t1,
            pins: Pins(saved.pins),
            cell_row: saved.cell_row,
            bytes: saved.bytes,
            fetched: saved.fetched,
            bytes_to_show: saved.bytes_to_show,
            bytes_begun: saved.bytes_begun,
            bits_drawn: saved.bits_drawn,
            lacks_glyph: saved.lacks_glyph,
            css: saved.css,
            x: saved.x,
        }
    }
}
