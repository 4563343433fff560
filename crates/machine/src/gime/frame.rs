//! A field that the GIME has drawn, with a pixel for each tick.

use serde::{Deserialize, Serialize};

use super::colour::{INVERTED_BURST, Monitor};
use crate::video::artifacts::{self, Artifacts};
use crate::video::geometry::{Geometry, PixelSource};

pub(super) const WIDTH: usize = 2 * Geometry::GIME.width;
pub(super) const HEIGHT: usize = Geometry::GIME.height;
const MAX_ROW_BYTES: usize = 160;

/// What a line showed, going by the mode as it began. Saved states hold these fields in this order.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct LineSource {
    pub(super) address: u32,
    pub(super) address_mask: u32,
    pub(super) offset: u8,
    pub(super) is_wide: bool,
    pub(super) cell_ticks: u8,
    pub(super) cell_bytes: u8,
    /// Of a pixel, or 8 for a character.
    pub(super) bits: u8,
    /// In a CoCo 2's 256x192 on buff: its dark and its lit colour, of which a television makes more.
    pub(super) fine_colours: Option<[u8; 2]>,
}

/// Saved states hold these fields in this order.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Frame {
    pixels: Vec<u8>,
    /// For each row, unless it is all border.
    pub(super) sources: Vec<Option<LineSource>>,
    monitor: Monitor,
    /// What each row was drawn from, where that is known. It is empty until some row's is.
    #[serde(skip)]
    contents: Vec<RowContents>,
}

/// What a row that has one mode throughout is drawn from. Equal contents give equal pixels.
#[derive(Clone)]
struct RowContents {
    mode: RowMode,
    bytes: [u8; MAX_ROW_BYTES],
}

/// All that decides a row's pixels, but for its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct RowMode(u64);

impl RowMode {
    const UNKNOWN: Self = Self(u64::MAX);

    /// From the number of the settings and, unless it is all border, its line within a row and
    /// whether blinking characters are hidden.
    #[inline(always)]
    pub(super) fn new(settings: u64, picture: Option<(u8, bool)>) -> Self {
        let line =
            picture.map_or(0x200, |(line, is_hiding)| u64::from(line) | u64::from(is_hiding) << 8);
        Self(settings << 10 | line)
    }
}

/// The columns of a row that lie inside the border.
pub(super) fn inner_columns(is_wide: bool) -> std::ops::Range<usize> {
    let margin = (WIDTH - if is_wide { 640 } else { 512 }) / 2;
    margin..WIDTH - margin
}

impl LineSource {
    pub(super) fn at_column(&self, column: usize) -> Option<PixelSource> {
        let inner = inner_columns(self.is_wide);
        let tick = inner.contains(&column).then(|| column - inner.start)?;
        let (cell, within) =
            (tick / usize::from(self.cell_ticks), tick % usize::from(self.cell_ticks));
        let byte = (cell * usize::from(self.cell_bytes)) as u8;
        let first_bit = (8 * within / usize::from(self.cell_ticks)) as u8 / self.bits * self.bits;
        let address = self.address.wrapping_add(self.offset.wrapping_add(byte).into());
        let bits = (0xFF00_u16 >> self.bits) as u8 >> first_bit;
        Some(PixelSource { ram_address: address & self.address_mask, bits })
    }
}

impl Frame {
    pub(super) fn black(monitor: Monitor) -> Self {
        Self {
            pixels: vec![0; WIDTH * HEIGHT],
            sources: vec![None; HEIGHT],
            monitor,
            contents: Vec::new(),
        }
    }

    pub(crate) fn is_plausible(&self, ram_size: usize) -> bool {
        let is_sound = |own: &LineSource| {
            own.cell_ticks > 0
                && (1..=8).contains(&own.bits)
                && (own.address_mask as usize) < ram_size
        };
        (self.pixels.len(), self.sources.len()) == (WIDTH * HEIGHT, HEIGHT)
            && self.sources.iter().flatten().all(is_sound)
    }

    pub(crate) fn monitor(&self) -> Monitor {
        self.monitor
    }

    pub(super) fn row_mut(&mut self, y: usize) -> &mut [u8; WIDTH] {
        if let Some(contents) = self.contents.get_mut(y) {
            contents.mode = RowMode::UNKNOWN;
        }
        &mut self.pixels.as_chunks_mut().0[y]
    }

    /// Whether a row shows these bytes in this mode already.
    #[inline(always)]
    pub(super) fn shows(&self, y: usize, mode: RowMode, bytes: &[u8]) -> bool {
        self.contents.get(y).is_some_and(|own| {
            own.mode == mode && (bytes.is_empty() || own.bytes.starts_with(bytes))
        })
    }

    /// Notes that it does now.
    pub(super) fn note_contents(&mut self, y: usize, mode: RowMode, bytes: &[u8]) {
        self.contents.resize(HEIGHT, RowContents { mode: RowMode::UNKNOWN, bytes: [0; _] });
        self.contents[y].mode = mode;
        self.contents[y].bytes[..bytes.len()].copy_from_slice(bytes);
    }

    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        self.pixels == other.pixels
    }

    /// The part inside the border is as large as the field's modes made it.
    pub(crate) fn geometry(&self) -> Geometry {
        let rows = || self.sources.iter();
        let (Some(top), Some(bottom)) =
            (rows().position(Option::is_some), rows().rposition(Option::is_some))
        else {
            return Geometry::GIME;
        };
        let inner = inner_columns(rows().flatten().any(|own| own.is_wide));
        let (left, inner_width) = (inner.start / 2, inner.len() / 2);
        Geometry { left, top, inner_width, inner_height: bottom + 1 - top, ..Geometry::GIME }
    }

    pub(crate) fn source(&self, x: usize, y: usize) -> Option<PixelSource> {
        let geometry = Some(self.geometry()).filter(|own| own.is_inside(x, y))?;
        self.sources[geometry.top + y]?.at_column(2 * (geometry.left + x))
    }

    /// Takes everything before this column of this row from `newer`.
    pub(super) fn overlay(&mut self, newer: &Self, row: usize, column: usize) {
        self.contents.clear();
        let pixels = row * WIDTH + column.min(WIDTH);
        self.pixels[..pixels].copy_from_slice(&newer.pixels[..pixels]);
        self.sources[..=row].copy_from_slice(&newer.sources[..=row]);
    }

    /// Each row comes twice, so that the pixels are square.
    pub(crate) fn to_rgba(&self, artifacts: Artifacts) -> Vec<u8> {
        let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, 0xFF];
        let colours: [_; 0x100] = std::array::from_fn(|own| opaque(self.monitor.pixel(own as u8)));
        let mut rgba = Vec::with_capacity(2 * self.pixels.len());
        for (row, source) in self.pixels.as_chunks::<WIDTH>().0.iter().zip(&self.sources) {
            let start = rgba.len();
            rgba.extend(row.iter().map(|&pixel| colours[usize::from(pixel)]));
            let fine = source.and_then(|own| own.fine_colours);
            if let Some([dark, lit]) = fine.filter(|_| self.monitor == Monitor::Composite) {
                let phase =
                    if lit & INVERTED_BURST == 0 { artifacts } else { artifacts.inverted() };
                let pixels = Vec::from_iter(row.iter().step_by(2).copied());
                for x in inner_columns(false) {
                    if let Some(colour) = artifacts::colour(&pixels, x / 2, [dark, lit], phase) {
                        rgba[start + x] = opaque(colour);
                    }
                }
            }
            rgba.extend_from_within(start..);
        }
        rgba.into_flattened()
    }
}
