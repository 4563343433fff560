//! A field that the VDG has drawn.

use std::ops::Range;

use super::artifacts::{self, Artifacts};
use super::geometry::{Geometry, PixelSource};
use super::pattern::{BLACK, Colour, FINE_BLACK, FINE_BUFF};
use super::source::{LineSource, RunSource};
use crate::saved;

type Rgb = [u8; 3];

const PALETTE: [Rgb; 14] = [
    [0x30, 0xD2, 0x00], // green
    [0xC1, 0xE5, 0x00], // yellow
    [0x4C, 0x3A, 0xB4], // blue
    [0x9A, 0x32, 0x36], // red
    [0xF4, 0xF4, 0xF4], // buff, whose chroma is neutral
    [0x41, 0xAF, 0x71], // cyan
    [0xC8, 0x4E, 0xF0], // magenta
    [0xD4, 0x7F, 0x00], // orange
    [0x00, 0x00, 0x00], // black
    [0x00, 0x7C, 0x00], // dark green
    [0x6B, 0x27, 0x00], // dark orange
    [0xFF, 0xB7, 0x00], // bright orange
    [0x00, 0x00, 0x00], // black in 256x192
    [0xF4, 0xF4, 0xF4], // buff in 256x192
];

/// One field, with its border.
#[derive(Clone)]
pub(crate) struct Frame {
    rows: Vec<[Colour; Self::WIDTH]>,
    /// One for each line inside the border.
    sources: Vec<RunSource>,
    /// What each row was drawn from, if that was one mode throughout.
    row_contents: Vec<RowContents>,
}

/// What a row that has one mode throughout is drawn from. Equal contents give equal pixels.
#[derive(Clone, Copy)]
pub(super) struct RowContents {
    bytes: [u8; 32],
    /// The pins in the high byte, and the line within a character in the low.
    mode: u16,
}

impl RowContents {
    // No character has these lines.
    const UNKNOWN: Self = Self { bytes: [0; 32], mode: 0xFF };
    const BORDER: u8 = 0xFE;

    /// Returns whether they were different, so that the row must be drawn.
    #[inline(always)]
    pub(super) fn replace(&mut self, mode: u16, bytes: &[u8; 32]) -> bool {
        let differs = self.mode != mode || self.bytes != *bytes;
        if differs {
            *self = Self { bytes: *bytes, mode };
        }
        differs
    }
}

/// Frames are equal if they look the same.
impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows
    }
}

impl Frame {
    pub(super) const WIDTH: usize = Geometry::VDG.width;
    pub(super) const HEIGHT: usize = Geometry::VDG.height;
    pub(super) const LEFT: usize = Geometry::VDG.left;
    pub(super) const TOP: usize = Geometry::VDG.top;
    const LINES: usize = Geometry::VDG.inner_height;

    pub(crate) fn black() -> Self {
        let sources =
            vec![RunSource { first: LineSource::default(), first_y: u8::MAX }; Self::LINES];
        Self {
            rows: vec![[BLACK; Self::WIDTH]; Self::HEIGHT],
            sources,
            row_contents: vec![RowContents::UNKNOWN; Self::HEIGHT],
        }
    }

    pub(crate) fn saved(&self) -> saved::Picture {
        let sources = (0..Self::LINES).map(|y| self.sources[y].of_line(y).saved()).collect();
        saved::Picture { pixels: self.rows.concat(), sources }
    }

    pub(crate) fn from_saved(saved::Picture { pixels, sources }: saved::Picture) -> Option<Self> {
        let sources = sources.into_iter().map(LineSource::from_saved);
        let sources = Vec::from_iter(sources.map(|first| RunSource { first, first_y: u8::MAX }));
        let is_valid = (pixels.len(), sources.len()) == (Self::WIDTH * Self::HEIGHT, Self::LINES)
            && pixels.iter().all(|&colour| usize::from(colour) < PALETTE.len())
            && sources.iter().all(|source| source.first.counter.is_plausible());
        is_valid.then(|| Self { rows: pixels.as_chunks().0.to_vec(), sources, ..Self::black() })
    }

    /// Takes everything before this column of this row from `newer`.
    pub(super) fn overlay(&mut self, newer: &Self, row: usize, column: usize) {
        self.row_contents.fill(RowContents::UNKNOWN);
        let pixels = row * Self::WIDTH + column;
        self.rows.as_flattened_mut()[..pixels]
            .copy_from_slice(&newer.rows.as_flattened()[..pixels]);
        let lines = (row + usize::from(column > Self::LEFT)).saturating_sub(Self::TOP);
        let lines = lines.min(Self::LINES);
        self.sources[..lines].copy_from_slice(&newer.sources[..lines]);
    }

    /// What a pixel inside the border showed, going by the mode as its line began.
    pub(crate) fn source(&self, x: usize, y: usize) -> Option<PixelSource> {
        Geometry::VDG.is_inside(x, y).then(|| self.sources[y].of_line(y).pixel(x))
    }

    pub(super) fn row_mut(&mut self, y: usize) -> &mut [Colour; Self::WIDTH] {
        self.row_contents[y] = RowContents::UNKNOWN;
        &mut self.rows[y]
    }

    /// Makes some rows all border.
    pub(super) fn fill_rows(&mut self, rows: Range<usize>, colour: Colour) {
        let mode = u16::from_le_bytes([RowContents::BORDER, colour]);
        for (row, contents) in self.rows_mut(rows).filter(|(_, own)| own.mode != mode) {
            row.fill(colour);
            contents.mode = mode;
        }
    }

    /// Some rows, each with what it is drawn from, which the caller must keep right.
    #[inline(always)]
    pub(super) fn rows_mut(
        &mut self,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (&mut [Colour; Self::WIDTH], &mut RowContents)> {
        self.rows[rows.clone()].iter_mut().zip(&mut self.row_contents[rows])
    }

    /// Notes the source of the first of some lines. Any but the last are whole, and have 32 bytes.
    pub(super) fn set_sources(&mut self, lines: Range<usize>, first: LineSource) {
        let first_y = lines.start as u8;
        self.sources[lines].fill(RunSource { first, first_y });
    }

    /// Red, green, blue and an opaque alpha for each pixel, row by row from the top left.
    pub(crate) fn to_rgba(&self, artifacts: Artifacts) -> Vec<u8> {
        let mut rgba = Vec::with_capacity(Self::WIDTH * Self::HEIGHT * 4);
        for row in &self.rows {
            for (x, &colour) in row.iter().enumerate() {
                let [red, green, blue] =
                    artifacts::colour(row, x, [FINE_BLACK, FINE_BUFF], artifacts)
                        .unwrap_or(PALETTE[usize::from(colour)]);
                rgba.extend([red, green, blue, 0xFF]);
            }
        }
        rgba
    }
}
