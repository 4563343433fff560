//! A finished field, and how a television colours it.

use super::pattern::{BLACK, Colour, FINE_BLACK, FINE_BUFF};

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

/// One field: the 256x192 picture at (32, 24), inside its border.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    rows: Vec<[Colour; Self::WIDTH]>,
}

impl Picture {
    /// Pixels across.
    pub const WIDTH: usize = 320;
    /// Pixels down.
    pub const HEIGHT: usize = 240;

    pub(super) fn black() -> Self {
        Self { rows: vec![[BLACK; Self::WIDTH]; Self::HEIGHT] }
    }

    pub(super) fn row_mut(&mut self, y: usize) -> &mut [Colour; Self::WIDTH] {
        &mut self.rows[y]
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
