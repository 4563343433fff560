//! A finished field, and how a television colours it.

use super::geometry::Geometry;
use super::pattern::{BLACK, Colour, FINE_BLACK, FINE_BUFF};
use super::source::{LineSource, PixelSource};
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
const ARTIFACT_BLUE: Rgb = [0x00, 0x80, 0xFF];
const ARTIFACT_RED: Rgb = [0xFF, 0x80, 0x00];

/// The colours that an NTSC television sees in 256x192 buff on black. A real machine picks its
/// phase at random when switched on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Artifacts {
    /// Plain black and white.
    #[default]
    Off,
    /// The pair 01 is blue, and 10 is red.
    Blue,
    /// The pair 01 is red, and 10 is blue.
    Red,
}

/// One field, with its border.
#[derive(Clone)]
pub struct Picture {
    rows: Vec<[Colour; Self::WIDTH]>,
    /// One for each line inside the border.
    pub(super) sources: Vec<LineSource>,
    /// What each row was drawn from, if that was one mode throughout.
    row_contents: Vec<Option<RowContents>>,
}

/// What a row that has one mode throughout is drawn from. Equal contents give equal pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct RowContents {
    pub(super) bytes: [u8; 32],
    /// The pins, and the line within a character.
    pub(super) mode: u16,
}

/// Pictures are equal if they look the same.
impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows
    }
}

impl Eq for Picture {}

impl Picture {
    pub(super) const WIDTH: usize = Geometry::VDG.width;
    pub(super) const HEIGHT: usize = Geometry::VDG.height;
    pub(super) const LEFT: usize = Geometry::VDG.left;
    pub(super) const TOP: usize = Geometry::VDG.top;
    const LINES: usize = Geometry::VDG.inner_height;

    /// Its size, which is the same for every picture of one machine.
    pub fn geometry(&self) -> Geometry {
        Geometry::VDG
    }

    pub(super) fn black() -> Self {
        let sources = vec![LineSource::default(); Self::LINES];
        Self {
            rows: vec![[BLACK; Self::WIDTH]; Self::HEIGHT],
            sources,
            row_contents: vec![None; Self::HEIGHT],
        }
    }

    pub(super) fn saved(&self) -> saved::Picture {
        let sources = self.sources.iter().map(LineSource::saved).collect();
        saved::Picture { pixels: self.rows.concat(), sources }
    }

    pub(super) fn from_saved(saved::Picture { pixels, sources }: saved::Picture) -> Option<Self> {
        let sources = Vec::from_iter(sources.into_iter().map(LineSource::from_saved));
        let is_valid = (pixels.len(), sources.len()) == (Self::WIDTH * Self::HEIGHT, Self::LINES)
            && pixels.iter().all(|&colour| usize::from(colour) < PALETTE.len())
            && sources.iter().all(|source| source.counter.is_plausible());
        is_valid.then(|| Self { rows: pixels.as_chunks().0.to_vec(), sources, ..Self::black() })
    }

    /// Takes everything before this column of this row from `newer`.
    pub(super) fn overlay(&mut self, newer: &Self, row: usize, column: usize) {
        self.row_contents.fill(None);
        let pixels = row * Self::WIDTH + column;
        self.rows.as_flattened_mut()[..pixels]
            .copy_from_slice(&newer.rows.as_flattened()[..pixels]);
        let lines = (row + usize::from(column > Self::LEFT)).saturating_sub(Self::TOP);
        let lines = lines.min(Self::LINES);
        self.sources[..lines].copy_from_slice(&newer.sources[..lines]);
    }

    /// What a pixel inside the border showed, going by the mode as its line began.
    pub fn source(&self, x: usize, y: usize) -> Option<PixelSource> {
        self.geometry().is_inside(x, y).then(|| self.sources[y].pixel(x))
    }

    pub(super) fn row_mut(&mut self, y: usize) -> &mut [Colour; Self::WIDTH] {
        self.row_contents[y] = None;
        &mut self.rows[y]
    }

    /// The row to draw these contents into, or `None` if it shows them already.
    #[inline(always)]
    pub(super) fn row_if_changed(
        &mut self,
        y: usize,
        contents: RowContents,
    ) -> Option<&mut [Colour; Self::WIDTH]> {
        let own = Some(&mut self.row_contents[y]).filter(|own| **own != Some(contents))?;
        *own = Some(contents);
        Some(&mut self.rows[y])
    }

    /// Red, green, blue and an opaque alpha for each pixel, row by row from the top left.
    pub fn to_rgba(&self, artifacts: Artifacts) -> Vec<u8> {
        let mut rgba = Vec::with_capacity(Self::WIDTH * Self::HEIGHT * 4);
        for row in &self.rows {
            for (x, &colour) in row.iter().enumerate() {
                let [red, green, blue] =
                    artifact(row, x, artifacts).unwrap_or(PALETTE[usize::from(colour)]);
                rgba.extend([red, green, blue, 0xFF]);
            }
        }
        rgba
    }
}

/// An aligned pair with one lit pixel takes a colour, unless that pixel has a lit neighbour:
/// together they make white wherever they fall, which keeps text sharp.
fn artifact(row: &[Colour], x: usize, artifacts: Artifacts) -> Option<Rgb> {
    let left = x & !1;
    let (lit_is_right, neighbour) = match (row[left], row[left + 1]) {
        (FINE_BLACK, FINE_BUFF) => (true, row.get(left + 2)),
        (FINE_BUFF, FINE_BLACK) => (false, row.get(left.wrapping_sub(1))),
        _ => return None,
    };
    if artifacts == Artifacts::Off || neighbour == Some(&FINE_BUFF) {
        return None;
    }
    Some(if lit_is_right == (artifacts == Artifacts::Blue) { ARTIFACT_BLUE } else { ARTIFACT_RED })
}
