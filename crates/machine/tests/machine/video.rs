//! Text, and changes while the beam is on the picture.

use cyclescope_machine::{Machine, Model};

use crate::bench::{LINE, rows, set_port, set_sam_bits, waiting};

const GREEN: u32 = 0x30D200;
const YELLOW: u32 = 0xC1E500;
const RED: u32 = 0x9A3236;
const BUFF: u32 = 0xF4F4F4;
const ORANGE: u32 = 0xD47F00;
const DARK_GREEN: u32 = 0x007C00;
const DARK_ORANGE: u32 = 0x6B2700;
const BRIGHT_ORANGE: u32 = 0xFFB700;
const VDG_MODE: u16 = 0xFF22;
const CG6: u8 = 0xE0;
const RG6: u8 = 0xF0;

/// A machine in its first field, which shows `byte` all over from address 0.
fn showing(model: Model, pins: u8, sam: u16, byte: u8) -> Machine {
    let mut machine = waiting(model);
    set_port(&mut machine, VDG_MODE, 0xF8, pins, 0x34);
    set_sam_bits(&mut machine, 0xFFC0, 3, sam);
    (0..0x1800).for_each(|address| machine.poke(address, byte));
    machine
}

/// Runs to a tick of one of the 192 lines.
fn run_to(machine: &mut Machine, line: u64, tick: u64) {
    machine.run_to((38 + line) * LINE + tick, &mut ());
}

/// The 192 lines of 256 pixels.
fn finish_field(machine: &mut Machine) -> Vec<Vec<u32>> {
    machine.run_to(machine.tick().next_multiple_of(262 * LINE), &mut ());
    rows(machine)[24..216].iter().map(|row| row[32..288].to_vec()).collect()
}

/// Where each run of one colour starts.
fn runs(row: &[u32]) -> Vec<(usize, u32)> {
    let starts = (0..row.len()).filter(|&x| x == 0 || row[x] != row[x - 1]);
    starts.map(|x| (x, row[x])).collect()
}

/// The pixels of the first cell that have this colour.
fn cell(model: Model, pins: u8, byte: u8, ink: u32) -> Vec<(usize, usize)> {
    let picture = finish_field(&mut showing(model, pins, 0, byte));
    (0..12)
        .flat_map(|y| (0..8).map(move |x| (x, y)))
        .filter(|&(x, y)| picture[y][x] == ink)
        .collect()
}

#[test]
fn every_glyph_is_distinct_and_lies_in_its_box() {
    for (model, top) in [(Model::Coco2, 3), (Model::Coco2b, 1)] {
        let glyphs: Vec<_> = (0..64).map(|code| cell(model, 0, code, GREEN)).collect();
        assert!(
            glyphs.iter().flatten().all(|(x, y)| (2..7).contains(x) && (top..top + 7).contains(y))
        );
        assert_eq!(glyphs.iter().collect::<std::collections::HashSet<_>>().len(), 64);
        let letter_l: Vec<_> =
            (0..7).map(|y| (2, top + y)).chain((3..7).map(|x| (x, top + 6))).collect();
        assert_eq!((&glyphs[12], &glyphs[32]), (&letter_l, &Vec::new()));
    }
}

#[test]
fn bit_6_inverts_text_and_css_makes_it_orange() {
    let glyph = cell(Model::Coco2, 0, 0x01, GREEN);
    assert_eq!(cell(Model::Coco2, 0, 0x41, DARK_GREEN), glyph);
    assert_eq!(cell(Model::Coco2, 8, 0x01, BRIGHT_ORANGE), glyph);
    assert_eq!(cell(Model::Coco2, 8, 0x41, DARK_ORANGE), glyph);
}

#[test]
fn a_missing_character_rom_shows_as_stripes() {
    let stripe: Vec<_> = (0..12).map(|y| (7, y)).collect();
    assert_eq!(cell(Model::Coco2, 0x10, 0x01, GREEN), stripe);
    assert_eq!(cell(Model::Coco2, 0x10, 0x7E, GREEN).len(), 2 * 12);
}

#[test]
fn the_t1_has_lower_case_inverse_text_and_a_lit_border() {
    let capital = cell(Model::Coco2b, 0, 0x07, GREEN);
    let small = cell(Model::Coco2b, 0x10, 0x07, DARK_GREEN);
    assert_eq!(small.last().unwrap().1, 9, "g has a descender");
    assert_eq!(cell(Model::Coco2b, 0x10, 0x47, DARK_GREEN), capital);
    assert_eq!(cell(Model::Coco2b, 0x20, 0x07, DARK_GREEN), capital);
    assert_eq!(cell(Model::Coco2b, 0x30, 0x07, GREEN), small);
    for (model, pins, border) in [
        (Model::Coco2b, 0x40, GREEN),
        (Model::Coco2b, 0x48, BRIGHT_ORANGE),
        (Model::Coco2, 0x40, 0),
    ] {
        let mut machine = showing(model, pins, 0, 0);
        finish_field(&mut machine);
        assert_eq!(rows(&machine)[0][0], border);
    }
}

#[test]
fn css_changes_at_the_second_byte_boundary_after_the_write() {
    // Byte 10 starts at tick 254 + 160, two ticks before the write.
    let mut machine = showing(Model::Coco2, CG6, 6, 0xFF);
    run_to(&mut machine, 50, 416);
    machine.poke(VDG_MODE, CG6 + 8);
    let picture = finish_field(&mut machine);
    assert_eq!(runs(&picture[49]), [(0, RED)]);
    assert_eq!(runs(&picture[50]), [(0, RED), (12 * 8, ORANGE)]);
    assert_eq!([rows(&machine)[74][0], rows(&machine)[74][319]], [GREEN, BUFF], "the borders");
}

#[test]
fn a_graphics_mode_changes_within_two_bits() {
    let mut machine = showing(Model::Coco2, CG6, 6, 0xFF);
    run_to(&mut machine, 50, 416);
    machine.poke(VDG_MODE, RG6);
    assert_eq!(runs(&finish_field(&mut machine)[50]), [(0, RED), (82, GREEN)]);
}

#[test]
fn leaving_graphics_restarts_the_cell_and_blocks_resume_at_the_next_byte() {
    // Yellow, with only the top half lit.
    let mut machine = showing(Model::Coco2, RG6, 6, 0x9C);
    run_to(&mut machine, 8, 416);
    machine.poke(VDG_MODE, 0);
    let picture = finish_field(&mut machine);
    assert_eq!(picture[8].iter().position(|pixel| *pixel == YELLOW), Some(88));
    assert_eq!([13, 14, 19, 20].map(|line| picture[line][100]), [YELLOW, 0, 0, YELLOW]);
}

#[test]
fn narrower_rows_widen_the_pixels_at_once_and_keep_the_lines_count() {
    const RG3: u8 = 0xD0;
    let mut machine = showing(Model::Coco2, RG3, 5, 0x00);
    run_to(&mut machine, 50, 512);
    machine.poke(VDG_MODE, RG6);
    let picture = finish_field(&mut machine);
    // Eight bytes and two bits were wide; the rest of the sixteen are not, and then the border.
    assert_eq!(runs(&picture[50]), [(0, DARK_GREEN), (132 + 6 + 7 * 8, GREEN)]);
    assert_eq!(runs(&picture[51]), [(0, DARK_GREEN)]);
}

#[test]
fn a_write_shows_only_if_it_beats_the_fetch() {
    // Byte 10 is fetched at tick 184 + 160.
    for (tick, shown) in [(336, true), (352, false)] {
        let mut machine = showing(Model::Coco2, CG6, 6, 0);
        run_to(&mut machine, 100, tick);
        machine.poke(100 * 32 + 10, 0xFF);
        assert_eq!(finish_field(&mut machine)[100][80] == RED, shown, "at tick {tick}");
    }
}

#[test]
fn a_new_base_waits_for_the_next_field() {
    let mut machine = showing(Model::Coco2, CG6, 6, 0xFF);
    machine.run_to(LINE, &mut ());
    set_sam_bits(&mut machine, 0xFFC6, 7, 0x2000 / 512);
    assert_eq!(runs(&finish_field(&mut machine).concat()), [(0, RED)]);
    machine.run_to(263 * LINE, &mut ());
    assert_eq!(runs(&finish_field(&mut machine).concat()), [(0, GREEN)]);
}

#[test]
fn the_sam_and_not_the_vdg_decides_where_a_line_starts() {
    for (sam, stride) in [(5, 48), (7, 42)] {
        let mut machine = showing(Model::Coco2, CG6, sam, 0);
        machine.poke(10 * stride, 0xFF);
        assert_eq!(runs(&finish_field(&mut machine)[10]), [(0, RED), (8, GREEN)], "V={sam}");
    }
}

#[test]
fn the_fast_rate_starves_the_picture() {
    let mut machine = showing(Model::Coco2, CG6, 6, 0);
    run_to(&mut machine, 96, 0);
    machine.poke(0xFFD9, 0);
    let picture = finish_field(&mut machine);
    assert!(runs(&picture[95]).len() == 1 && runs(&picture[96]).len() > 20);
}
