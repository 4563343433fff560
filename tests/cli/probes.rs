//! The probe cartridges, against XRoar's figures and against pictures worked out here.

use crate::support::{MACHINES, Scratch};

const COLOURS: [u32; 8] =
    [0x30D200, 0xC1E500, 0x4C3AB4, 0x9A3236, 0xF4F4F4, 0x41AF71, 0xC84EF0, 0xD47F00];
const BLACK: u32 = 0;
const DARK_GREEN: u32 = 0x007C00;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    FourBlocks,
    SixBlocks,
    FourColours,
    TwoColours,
}

/// Name, $FF22, the SAM's V, kind, bytes a row and lines a row.
const MODES: [(&str, u8, u8, Kind, usize, usize); 13] = [
    ("SG4", 0x00, 0, Kind::FourBlocks, 32, 12),
    ("SG6", 0x10, 0, Kind::SixBlocks, 32, 12),
    ("SG8", 0x00, 2, Kind::FourBlocks, 32, 3),
    ("SG12", 0x00, 4, Kind::FourBlocks, 32, 2),
    ("SG24", 0x00, 6, Kind::FourBlocks, 32, 1),
    ("CG1", 0x80, 1, Kind::FourColours, 16, 3),
    ("RG1", 0x90, 1, Kind::TwoColours, 16, 3),
    ("CG2", 0xA0, 2, Kind::FourColours, 32, 3),
    ("RG2", 0xB0, 3, Kind::TwoColours, 16, 2),
    ("CG3", 0xC0, 4, Kind::FourColours, 32, 2),
    ("RG3", 0xD0, 5, Kind::TwoColours, 16, 1),
    ("CG6", 0xE0, 6, Kind::FourColours, 32, 1),
    ("RG6", 0xF0, 6, Kind::TwoColours, 32, 1),
];

#[test]
fn the_timing_probe_gives_xroars_figures() {
    let scratch = Scratch::new();
    scratch.copy("tests/probes/timing.asm");
    for machine in MACHINES {
        // Slow; mixed rate in ROM, then RAM; fast; lines; lines of field sync; under IRQ.
        let expected: [u16; 7] = match machine {
            "coco-pal" | "dragon32" => [7110, 10159, 7110, 14224, 311, 57, 10916],
            "dragon64" => [7110, 10159, 7110, 14224, 262, 32, 10916],
            _ => [5970, 8531, 5970, 11944, 261, 32, 9162],
        };
        let bytes =
            scratch.dump(&format!("timing.asm --machine {machine} --frames 120"), "[$200]:14");
        let words: Vec<_> =
            bytes.chunks(2).map(|word| u16::from_be_bytes([word[0], word[1]])).collect();
        let close = words.iter().zip(expected).all(|(word, expected)| word.abs_diff(expected) <= 1);
        assert!(close, "{machine}: {words:?}, expected {expected:?}");
    }
}

/// The bytes that screens.asm shows.
fn shift_register() -> Vec<u8> {
    let next = |state: &u16| Some((state >> 1) ^ if state & 1 == 1 { 0xB400 } else { 0 });
    std::iter::successors(Some(0xACE1), next).skip(1).take(6144).map(|state| state as u8).collect()
}

/// `across` is the bit that the pixel falls in, from the left.
fn colour(kind: Kind, css: bool, byte: u8, across: usize, line: usize) -> u32 {
    let set = if css { 4 } else { 0 };
    let bit = |number: usize| (byte >> number) & 1 == 1;
    let block = |number, colour: usize| if bit(number) { COLOURS[colour] } else { BLACK };
    match kind {
        Kind::FourBlocks => block(3 - line % 12 / 6 * 2 - across / 4, usize::from(byte >> 4) % 8),
        Kind::SixBlocks => block(5 - line % 12 / 4 * 2 - across / 4, set + 2 + usize::from(bit(6))),
        Kind::FourColours => COLOURS[set + usize::from(byte >> (6 - across / 2 * 2)) % 4],
        Kind::TwoColours if bit(7 - across) => COLOURS[set],
        Kind::TwoColours => [DARK_GREEN, BLACK][usize::from(css)],
    }
}

#[test]
fn every_mode_is_pixel_exact_on_every_machine() {
    let (scratch, memory) = (Scratch::new(), shift_register());
    scratch.copy("tests/probes/screens.asm");
    for machine in MACHINES {
        for (name, pins, sam, kind, row_bytes, row_lines) in MODES {
            let kind = if machine == "coco2b" && kind == Kind::SixBlocks {
                Kind::FourBlocks
            } else {
                kind
            };
            for css in [false, true] {
                let pins = pins + 8 * u8::from(css);
                let options =
                    format!("-D VDG={pins} -D SAM={sam} --machine {machine} --artifacts off");
                let screen = scratch.screenshot(&format!("screens.asm {options} --frames 20"));
                assert_eq!((screen.width, screen.pixels.len()), (320, 320 * 240));
                let border = if pins < 0x80 { BLACK } else { COLOURS[4 * usize::from(css)] };
                for (x, y) in (0..240).flat_map(|y| (0..320).map(move |x| (x, y))) {
                    let expected = if (32..288).contains(&x) && (24..216).contains(&y) {
                        let (bit, line) = ((x - 32) * row_bytes / 32, y - 24);
                        colour(
                            kind,
                            css,
                            memory[line / row_lines * row_bytes + bit / 8],
                            bit % 8,
                            line,
                        )
                    } else {
                        border
                    };
                    assert_eq!(screen.at(x, y), expected, "{machine} {name} CSS={css} at {x},{y}");
                }
            }
        }
    }
}

#[test]
fn ntsc_colours_a_lone_pixel_by_its_column() {
    const BLUE: u32 = 0x0080FF;
    const RED: u32 = 0xFF8000;
    const WHITE: u32 = COLOURS[4];
    let scratch = Scratch::with_source(
        " org $3000 / lda #$F8 / sta $FF22 / sta $FFC3 / sta $FFC5 / ldd #%0100100011000110 / std $400 / bra *",
    );
    let pairs =
        |odd, even| [odd, odd, 0, 0, even, even, 0, 0, WHITE, WHITE, 0, 0, 0, WHITE, WHITE, 0];
    let plain = [0, 1, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0].map(|bit| bit * WHITE);
    for (options, expected) in [
        ("", pairs(BLUE, RED)),
        ("--artifacts red", pairs(RED, BLUE)),
        ("--artifacts off", plain),
        ("--machine coco-pal", plain),
    ] {
        let screen = scratch.screenshot(&format!("t.asm --frames 1 {options}"));
        assert_eq!(screen.pixels[24 * 320 + 32..][..16], expected, "{options}");
    }
}
