//! What one byte looks like in each of the VDG's modes.

use crate::font;

/// An index into the palette. 0 to 7 are the data sheet's colours.
pub(super) type Colour = u8;

const GREEN: Colour = 0;
const BUFF: Colour = 4;
pub(super) const BLACK: Colour = 8;
const DARK_GREEN: Colour = 9;
const DARK_ORANGE: Colour = 10;
const BRIGHT_ORANGE: Colour = 11;
/// Black and buff in 256x192, where an NTSC television finds colour in them.
pub(super) const FINE_BLACK: Colour = 12;
pub(super) const FINE_BUFF: Colour = 13;

/// A colour for each bit, from the left.
pub(super) type Pattern = [Colour; 8];

/// The mode pins, where $FF22 has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Pins(pub(super) u8);

impl Pins {
    const GRAPHICS: u8 = 0x80;
    const GM2: u8 = 0x40;
    const GM1: u8 = 0x20;
    /// Also INT/EXT.
    const GM0: u8 = 0x10;
    const CSS: u8 = 0x08;

    pub(super) fn graphics(self) -> bool {
        self.has(Self::GRAPHICS)
    }

    pub(super) fn two_colours(self) -> bool {
        self.has(Self::GM0)
    }

    pub(super) fn css(self) -> bool {
        self.has(Self::CSS)
    }

    pub(super) fn with_css(self, css: bool) -> Self {
        Self((self.0 & !Self::CSS) | if css { Self::CSS } else { 0 })
    }

    /// Pixels a byte: 16 in CG1, RG1, RG2 and RG3, otherwise 8.
    pub(super) fn byte_width(self) -> usize {
        const WIDE: u16 = 1 << 0x8 | 1 << 0x9 | 1 << 0xB | 1 << 0xD;
        8 << (WIDE >> (self.0 >> 4) & 1)
    }

    fn has(self, pin: u8) -> bool {
        self.0 & pin != 0
    }

    /// The first of the four colours that CSS chooses.
    fn colour_set(self) -> Colour {
        if self.css() { BUFF } else { GREEN }
    }
}

/// The pattern of each byte, where each bit or pair of bits chooses one of these colours.
const fn patterns(colours: &[Colour]) -> [Pattern; 256] {
    let bits_a_pixel = colours.len().ilog2() as usize;
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, pixel) = (entry / 8, entry % 8);
        let shift = (7 - pixel) / bits_a_pixel * bits_a_pixel;
        table[byte][pixel] = colours[(byte >> shift) % colours.len()];
        entry += 1;
    }
    table
}

#[inline(always)]
fn paint(bits: u8, lit: Colour, unlit: Colour) -> Pattern {
    static BITS: [Pattern; 256] = patterns(&[0, 1]);
    let difference = u64::from_le_bytes(BITS[usize::from(bits)]) * u64::from(lit ^ unlit);
    (difference ^ u64::from_le_bytes([unlit; 8])).to_le_bytes()
}

pub(super) fn border(pins: Pins, t1: bool) -> Colour {
    if pins.graphics() {
        pins.colour_set()
    } else if t1 && pins.has(Pins::GM2) {
        text(0xFF, pins)[0]
    } else {
        BLACK
    }
}

/// The pattern of each byte in a graphics mode.
#[inline(always)]
pub(super) fn graphics(pins: Pins) -> &'static [Pattern; 256] {
    static FOUR: [[Pattern; 256]; 2] = [patterns(&[0, 1, 2, 3]), patterns(&[4, 5, 6, 7])];
    static ON_GREEN: [Pattern; 256] = patterns(&[DARK_GREEN, GREEN]);
    static ON_BUFF: [Pattern; 256] = patterns(&[BLACK, BUFF]);
    static FINE: [Pattern; 256] = patterns(&[FINE_BLACK, FINE_BUFF]);
    match (pins.two_colours(), pins.css(), pins.byte_width()) {
        (false, css, _) => &FOUR[usize::from(css)],
        (true, false, _) => &ON_GREEN,
        (true, true, 8) => &FINE,
        (true, true, _) => &ON_BUFF,
    }
}

#[inline(always)]
pub(super) fn text(bits: u8, pins: Pins) -> Pattern {
    let (bright, dark) =
        if pins.css() { (BRIGHT_ORANGE, DARK_ORANGE) } else { (GREEN, DARK_GREEN) };
    paint(bits, bright, dark)
}

/// One of the twelve rows of a character or a semigraphic block.
#[inline(always)]
pub(super) fn cell(byte: u8, pins: Pins, row: usize, t1: bool) -> Pattern {
    let external = pins.has(Pins::GM0);
    if byte & 0x80 != 0 {
        let (halves, colour) = if external && !t1 {
            (byte >> (4 - row / 4 * 2), pins.colour_set() + (byte >> 6))
        } else {
            (byte >> (2 - row / 6 * 2), (byte >> 4) & 7)
        };
        return paint([0x00, 0x0F, 0xF0, 0xFF][usize::from(halves & 3)], colour, BLACK);
    }
    let (bits, inverse) = match (t1, external) {
        (false, false) => (font::row(byte & 0x3F, row, 3), byte & 0x40 != 0),
        // No external character ROM is fitted, so the VDG reads the byte itself again.
        (false, true) => (byte, byte & 0x40 != 0),
        (true, true) if byte < 0x20 => (font::row(font::LOWER_CASE + byte, row, 1), true),
        (true, _) => (font::row(byte & 0x3F, row, 1), byte & 0x40 != 0),
    };
    text(if inverse != (t1 && pins.has(Pins::GM1)) { !bits } else { bits }, pins)
}
