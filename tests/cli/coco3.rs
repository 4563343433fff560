//! The CoCo 3, against XRoar's figures and against pictures worked out here.

use crate::probes::shift_register;
use crate::support::{Scratch, Screenshot, assert_mentions, routine, words};

const BORDER: u8 = 0x2A;
/// For each value of HRES.
const ROW_BYTES: [usize; 8] = [16, 20, 32, 40, 64, 80, 128, 160];

#[test]
fn the_probe_gives_xroars_words() {
    let scratch = Scratch::new();
    scratch.copy("tests/probes/gime.asm");
    let found = words(&scratch.dump("gime.asm --machine coco3 --frames 120", "[$200]:62"));
    let memory =
        [0x3C, 0x05FA, 0x31CE, 0x36C9, 0x3AC5, 0x362D, 0xC0DE, 0xB10C, 0xFEF7, 0x1A50, 0x5AFE];
    assert_eq!(found[..11], memory);
    let counts = [5992, 5993, 11989, 263, 4, 263, 235, 240, 251, 314, 102, 102, 32, 297, 479];
    assert!(
        found[11..].iter().zip(counts).all(|(own, count)| own.abs_diff(count) <= 1),
        "{found:?}"
    );
    assert!(found[26].abs_diff(16286) <= 4, "{}", found[26]);
    assert_eq!(found[27..], [0x0008, 0x0000, 0x2000, 0x600D]);
    let small = scratch.dump("gime.asm --machine coco3 --ram 128 --frames 120", "[$200]:4");
    assert_eq!(words(&small), [0x0010, 0x35CA]);
}

/// Like the real one, this ROM runs its own code at $C000 before it first polls the keyboard.
#[test]
fn a_users_rom_finishes_its_start_up_before_the_program_runs() {
    let scratch = Scratch::new();
    let rom = " org $8000\nReset lda #$0A\n sta $FF90\n jmp $C000\n fill 0,$A1CB-*\nPoll bra Poll\n\
        \x20fill 0,$C000-*\n lds #$7F00\n ldd #$600D\n std $300\n jmp Poll\n fill 0,$FFFE-*\n fdb Reset\n";
    scratch.write("rom.asm", rom);
    scratch.succeed("asm rom.asm -o rom.raw");
    scratch.write("copy.asm", " org $3000\nStart ldd $300\n std $302\nStay bra Stay\n end Start\n");
    let copied = scratch.dump("copy.asm --machine coco3 --rom rom.raw --frames 1", "[$302]:2");
    assert_eq!(words(&copied), [0x600D]);
}

/// What gime_screen.asm writes to the registers.
#[derive(Clone, Copy, Debug, Default)]
struct Registers {
    is_compatible: bool,
    mode: usize,
    resolution: usize,
    scroll: usize,
    offset: usize,
    vdg: usize,
    sam: usize,
}

impl Registers {
    fn screenshot(self, scratch: &Scratch, more: &str) -> Screenshot {
        let Self { mode, resolution, scroll, offset, vdg, sam, .. } = self;
        let init = if self.is_compatible { 0xCC } else { 0x4C };
        scratch.screenshot(&format!(
            "gime_screen.asm -D INIT={init} -D MODE={mode} -D RES={resolution} -D SCROLL={scroll} \
             -D OFFSET={offset} -D VDG={vdg} -D SAM={sam} --machine coco3 --frames 80 {more}"
        ))
    }
}

fn with_probe() -> (Scratch, Vec<u8>) {
    let scratch = Scratch::new();
    scratch.copy("tests/probes/gime_screen.asm");
    (scratch, shift_register(0x1_0000))
}

fn palette(entry: u8) -> u8 {
    4 * entry + 1
}

fn rgb(colour: u8) -> u32 {
    let level =
        |high: u8, low: u8| 0x55 * u32::from(2 * (colour >> high & 1) + (colour >> low & 1));
    level(5, 2) << 16 | level(4, 1) << 8 | level(3, 0)
}

/// `inside` gives the colours that a dot may have, by its tick and line from the picture's corner.
fn assert_picture(
    screen: &Screenshot,
    registers: Registers,
    border: u8,
    inside: impl Fn(usize, usize) -> [u8; 2],
) {
    let resolution = if registers.is_compatible { 0 } else { registers.resolution };
    let width = if resolution & 4 == 0 { 512 } else { 640 };
    let (top, lines) = [(24, 192), (22, 199), (0, 0), (7, 225)][resolution >> 5];
    let left = (704 - width) / 2;
    assert_eq!((screen.width, screen.pixels.len()), (704, 704 * 480));
    for (x, y) in (0..480).flat_map(|y| (0..704).map(move |x| (x, y))) {
        let is_inside = (left..left + width).contains(&x) && (top..top + lines).contains(&(y / 2));
        let allowed = if is_inside { inside(x - left, y / 2 - top) } else { [border; 2] };
        assert!(allowed.map(rgb).contains(&screen.at(x, y)), "{registers:X?} at {x},{y}");
    }
}

fn pixel(byte: u8, bits: usize, index: usize) -> u8 {
    byte >> (8 - bits - index % (8 / bits) * bits) & ((1 << bits) - 1)
}

#[test]
fn every_graphics_mode_is_pixel_exact() {
    let (scratch, memory) = with_probe();
    let graphics = Registers { mode: 0x80, resolution: 0x1E, ..Registers::default() };
    // These three are not modes that the GIME documents.
    let plain = (0..32).filter(|own| own % 4 != 3 && ![0x02, 0x18, 0x1C].contains(own));
    let plain = plain.map(|resolution| Registers { resolution, ..graphics });
    let tall = [0x3E, 0x7E, 0x69].map(|resolution| Registers { resolution, ..graphics });
    let rows = (1..8).map(|lines| Registers { mode: 0x80 + lines, scroll: lines / 2, ..graphics });
    let scrolled = [0x05, 0x80, 0xF0].map(|offset| Registers { offset, ..graphics });
    for own in plain.chain(tall).chain(rows).chain(scrolled) {
        let (row_bytes, bits) = (ROW_BYTES[own.resolution >> 2 & 7], 1 << (own.resolution & 3));
        let width = if own.resolution & 4 == 0 { 512 } else { 640 };
        let row_lines = [1, 1, 2, 8, 9, 10, 11, 1000][own.mode & 7];
        let pitch = if own.offset < 0x80 { row_bytes } else { 256 };
        assert_picture(&own.screenshot(&scratch, ""), own, BORDER, |tick, line| {
            let index = tick * (row_bytes * 8 / bits) / width;
            let across = (2 * own.offset + index * bits / 8) % 256;
            let byte = memory[(line + own.scroll) / row_lines * pitch + across];
            [palette(pixel(byte, bits, index)); 2]
        });
    }
}

/// The glyphs are our own, so within one either of a cell's two colours will do.
#[test]
fn every_text_mode_has_its_cells_colours_and_underlines() {
    let (scratch, memory) = with_probe();
    for (hres, columns) in [(0x00, 32), (0x04, 40), (0x10, 64), (0x14, 80)] {
        for (size, lines, underline) in [(1, 8, 7), (2, 8, 7), (2, 9, 8), (2, 11, 9)] {
            let resolution = hres + size - 1;
            let own = Registers { mode: lines - 5, resolution, ..Registers::default() };
            let cell_ticks = if columns < 64 { 16 } else { 8 };
            let screen = own.screenshot(&scratch, "");
            assert_picture(&screen, own, BORDER, |tick, line| {
                let at = (line / lines * columns + tick / cell_ticks) * size;
                let attributes = if size == 2 { memory[at + 1] } else { 0 };
                let paper = palette(attributes & 7);
                let ink = palette(if size == 2 { 8 + (attributes >> 3 & 7) } else { 1 });
                let (column, row) = (tick % cell_ticks * 8 / cell_ticks, line % lines);
                let is_underline = attributes & 0x40 != 0 && row == underline;
                let is_glyph = (1..=5).contains(&column) && row < 8 && memory[at] & 0x7F != b' ';
                match (is_underline, attributes & 0x80 != 0) {
                    (true, false) => [ink; 2],
                    _ if is_underline || is_glyph => [ink, paper],
                    _ => [paper; 2],
                }
            });
            let ink = rgb(palette(if size == 2 { 8 } else { 1 }));
            assert!(screen.pixels.iter().filter(|&&own| own == ink).count() > 1000, "{own:X?}");
        }
    }
}

#[test]
fn the_graphics_of_a_coco_2_are_pixel_exact() {
    let (scratch, memory) = with_probe();
    for (gm, sam) in [1, 1, 2, 3, 4, 5, 6, 6].into_iter().enumerate() {
        for css in [0, 1] {
            let vdg = 0x80 + 16 * gm + 8 * usize::from(css);
            let own = Registers { is_compatible: true, vdg, sam, ..Registers::default() };
            let (row_bytes, row_lines) = (32 >> (sam & 1), [3, 3, 3, 2, 2, 1, 1][sam]);
            let (bits, first) = if gm % 2 == 1 { (1, 8 + 2 * css) } else { (2, 4 * css) };
            assert_picture(
                &own.screenshot(&scratch, ""),
                own,
                palette(9 + 2 * css),
                |tick, line| {
                    let index = tick * (row_bytes * 8 / bits) / 512;
                    let byte = memory[line / row_lines * row_bytes + index * bits / 8];
                    [palette(first + pixel(byte, bits, index)); 2]
                },
            );
        }
    }
}

#[test]
fn a_composite_monitor_shows_other_colours() {
    let own = Registers { mode: 0x80, resolution: 0x1E, ..Registers::default() };
    assert_eq!(own.screenshot(&with_probe().0, "--monitor composite").at(0, 0), 0xC958FF);
}

/// Two routines at one address, each loaded into its own block.
const BANKED: &str = " org $FFA2 / fcb $30
 org $4000
First lda #1 / sta $4100 / rts
 org $FFA2 / fcb $31
 org $4000
Second lda #2 / nop / sta $4100 / rts
 org $FFA2 / fcb $3A
 org $2000
start ldb #$30 / stb $FFA2 / jsr $4000 / sta $200
 incb / stb $FFA2 / jsr $4000 / sta $201
 decb / stb $FFA2
done bra done
 end start";

#[test]
fn a_binary_that_loads_through_the_mmu_gets_a_coco_3_and_keeps_its_blocks_apart() {
    let scratch = Scratch::with_source(BANKED);
    scratch.succeed("asm t.asm -o t.bin");
    assert_mentions(&scratch.succeed("profile t.bin --frames 2").stderr, &["CoCo 3"]);
    assert_eq!(scratch.dump("t.bin --frames 2", "[$200]:2"), [1, 2]);
    let profile = scratch.json("profile t.asm --frames 2");
    assert_eq!(["First", "Second"].map(|name| &routine(&profile, name)["calls"]), [1, 1]);
    assert_eq!(
        ["First", "Second"]
            .map(|name| scratch.json(&format!("call t.asm:{name}"))["cycles"].clone()),
        [12, 14]
    );
}

#[test]
fn compare_takes_each_routine_from_its_own_block() {
    let scratch = Scratch::with_source(BANKED);
    let status = |words: &str| scratch.run(&format!("compare t.asm:First {words}")).status;
    for method in ["", "--method prove", "--replay --frames 2"] {
        let finished = scratch
            .find(&format!("compare t.asm:Second t.asm:First --output A {method}"), &["differ"]);
        assert_mentions(&finished.stdout, &["A=1", "A=2"]);
    }
    assert_eq!(status("t.asm:Second --output B --method prove"), Some(0));
}

/// The caller seems to overwrite the byte before it reads it, but that is another block's.
#[test]
fn a_write_is_not_dead_because_another_block_is_written_at_its_address() {
    let scratch = Scratch::with_source(
        " org $2000
Old lda #1 / sta $4100 / rts
New lda #1 / rts
start bsr Old / ldb #$30 / stb $FFA2 / clr $4100 / ldb #$3A / stb $FFA2 / lda $4100 / sta $400
done bra done / end start",
    );
    scratch.find("compare t.asm:Old t.asm:New --live --machine coco3", &["differ"]);
}

#[test]
fn the_debugger_tells_blocks_apart_forwards_and_backwards() {
    let scratch = Scratch::with_source(BANKED);
    let output = |commands: &str| {
        let commands = commands.split(';').map(|own| format!(" -c {}", own.replace(' ', "␣")));
        scratch.succeed(&format!("debug t.asm{}", String::from_iter(commands))).stdout
    };
    assert_mentions(&output("break Second;continue;print/x B"), &["$31"]);
    let at_end = output("break done;continue;who [$4100];info gime");
    assert_mentions(&at_end, &["First+2", "task 0   38 39 30 3B"]);
    assert_mentions(&output("break done;continue;rs 3;who [$4100]"), &["Second+3"]);
}

#[test]
fn the_sound_cartridge_plays_a_tone_at_its_pitch() {
    // A period of 250 steps is 500 Hz. The multiplexer is set to the cartridge.
    let scratch = Scratch::with_source(
        " org $C000 / lda #$34 / sta $FF01 / lda #$3C / sta $FF03 / sta $FF23
 lda #$8A / sta $FF41 / lda #$0F / sta $FF41 / lda #$90 / sta $FF41 / bra *",
    );
    scratch.succeed("run t.asm --headless --frames 120 --wav t.wav");
    let wav = scratch.read("t.wav");
    let rate = u32::from_le_bytes(wav[24..28].try_into().unwrap()) as usize;
    let samples =
        Vec::from_iter(wav[44..].chunks(2).map(|own| i16::from_le_bytes([own[0], own[1]])));
    let second = &samples[samples.len() - rate..];
    let middle = (second.iter().map(|&own| i64::from(own)).sum::<i64>() / rate as i64) as i16;
    let rises = second.windows(2).filter(|own| own[0] < middle && own[1] >= middle).count();
    assert!(rises.abs_diff(500) <= 1, "{rises}");
}
