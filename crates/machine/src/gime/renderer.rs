//! Draws the GIME's lines, some way behind the CPU. It catches up before any register changes.
//!
//! A line takes its border, its width and its offset as it starts. All else counts from the next
//! byte.

use serde::{Deserialize, Serialize};

use super::colour::{GREY, INVERTED_BURST};
use super::font;
use super::frame::{Frame, HEIGHT, LineSource, RowMode, inner_columns};
use super::mode::{CSS, Content, GM0, GM1, GimeMode};
use super::registers::GimeRegisters;
use super::timer::Timer;
use super::timetable::{Field, LOADING_LINE, Timetable};
use crate::font::LOWER_CASE;
use crate::model::LINE_TICKS;
use crate::video::geometry::Geometry;
use crate::video::plan::{DrawingPlan, Reach};

/// A row's bytes wrap within this many from its address.
const ROW_WINDOW: usize = 0x100;

/// Where drawing has got to. Saved states hold these fields in this order.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Position {
    line_start: u64,
    /// The current row's.
    address: u32,
    line_of_row: u8,
    /// How many of the line's ticks inside the border have been drawn, and from how many bytes.
    ticks_drawn: u16,
    bytes_read: u8,
    offset: u8,
    has_virtual_width: bool,
    is_wide: bool,
}

/// All that decides the picture while no register changes.
#[derive(Clone)]
pub(super) struct Settings {
    /// It goes up whenever they are made anew.
    pub(super) number: u64,
    pub(super) registers: GimeRegisters,
    pub(super) mode: GimeMode,
    /// The palette, as pixels.
    colours: [u8; 16],
    border: u8,
    /// The ticks that each value of half a byte of pixels gives.
    nibbles: [[u8; 16]; 16],
    /// The same for whole bytes of four ticks, which the modes with the most bytes have.
    narrow_bytes: [[u8; 4]; 256],
}

/// What a run of drawing reads.
pub(super) struct Scene<'a> {
    pub(super) settings: &'a Settings,
    pub(super) timetable: &'a Timetable,
    pub(super) timer: &'a Timer,
    pub(super) ram: &'a [u8],
}

impl Settings {
    pub(super) fn new(number: u64, registers: GimeRegisters, mode: GimeMode) -> Self {
        let with = |bit: u8, flag: u8| if registers.at(0xFF98) & bit == 0 { 0 } else { flag };
        let flags = with(0x20, INVERTED_BURST) | with(0x10, GREY);
        let colours = registers.palette.map(|colour| colour | flags);
        let mut nibbles = [[0; 16]; 16];
        if let Content::Pixels { bits, first_colour } = mode.content {
            let ticks = mode.cell_ticks / 2;
            for tick in 0..ticks {
                let shift = 4 - bits - (4 * tick / ticks) as u8 / bits * bits;
                for (nibble, pixels) in (0..).zip(&mut nibbles) {
                    let value: u8 = nibble >> shift & ((1 << bits) - 1);
                    pixels[tick] = colours[usize::from(first_colour + value)];
                }
            }
        }
        let narrow_bytes = std::array::from_fn(|byte| {
            let [left, right] = [&nibbles[byte >> 4], &nibbles[byte & 0x0F]];
            [left[0], left[1], right[0], right[1]]
        });
        Self {
            number,
            registers,
            mode,
            colours,
            border: mode.border | flags,
            nibbles,
            narrow_bytes,
        }
    }

    /// A line that starts now, and shows the row at an address.
    pub(super) fn line_source(&self, address: u32, ram: &[u8]) -> LineSource {
        let Self { registers, mode, colours, .. } = self;
        let is_fine =
            mode.content == Content::Pixels { bits: 1, first_colour: 10 } && mode.row_bytes == 32;
        LineSource {
            address,
            address_mask: ram.len() as u32 - 1,
            offset: registers.horizontal_offset(),
            is_wide: registers.is_wide(),
            cell_ticks: mode.cell_ticks as u8,
            cell_bytes: mode.cell_bytes() as u8,
            bits: if let Content::Pixels { bits, .. } = mode.content { bits } else { 8 },
            fine_colours: is_fine.then(|| [colours[10], colours[11]]),
        }
    }

    /// A character's eight dots on one of its lines, and the colours of those that are clear and set.
    fn character(&self, [code, attributes]: [u8; 2], line: u8, is_hiding: bool) -> (u8, [u8; 2]) {
        let (dots, colours) = match self.mode.content {
            Content::Text { has_attributes: true } => {
                let underline = match self.mode.lines_per_row {
                    Some(8) => Some(7),
                    Some(9 | 10) => Some(8),
                    Some(11) => Some(9),
                    _ => None,
                };
                let dots = match attributes {
                    0x80.. if is_hiding => 0,
                    _ if attributes & 0x40 != 0 && Some(line) == underline => 0xFF,
                    _ => font::line(code, line),
                };
                (dots, [attributes & 7, 8 + (attributes >> 3 & 7)])
            }
            Content::CompatibleText if code >= 0x80 => {
                let halves = if line < 6 { code >> 2 } else { code };
                ([0x00, 0x0F, 0xF0, 0xFF][usize::from(halves & 3)], [8, code >> 4 & 7])
            }
            Content::CompatibleText => {
                let pins = self.registers.vdg_mode;
                let is_small = pins & GM0 != 0 && code < 0x20;
                let glyph = if is_small { LOWER_CASE + code } else { code & 0x3F };
                let dots = crate::font::row(glyph, line.into(), 1);
                let is_inverse = (is_small || code & 0x40 != 0) != (pins & GM1 != 0);
                let dark = if pins & CSS == 0 { 12 } else { 14 };
                (if is_inverse { !dots } else { dots }, [dark, dark + 1])
            }
            _ => (font::line(code, line), [0, 1]),
        };
        (dots, colours.map(|index| self.colours[usize::from(index)]))
    }
}

impl Position {
    pub(super) fn is_plausible(&self, now: u64) -> bool {
        now.checked_sub(self.line_start).is_some_and(|since| since <= 1000 * LINE_TICKS)
            && usize::from(self.ticks_drawn) <= inner_columns(self.is_wide).len()
    }

    /// The row and the column of a frame that it has got to.
    pub(super) fn in_frame(&self, timetable: &Timetable, now: u64) -> Option<(usize, usize)> {
        let field = timetable.field_at(self.line_start);
        let column = (now - self.line_start).saturating_sub(Geometry::GIME.first_tick);
        Some((shown_row(&field, field.line_at(self.line_start))?, column as usize))
    }

    /// Draws up to `now`. It calls `finish` with each frame that it completes.
    pub(super) fn catch_up(
        &mut self,
        scene: &Scene,
        frame: &mut Frame,
        now: u64,
        mut finish: impl FnMut(&mut Frame),
    ) -> DrawingPlan {
        let mut field = scene.timetable.field_at(self.line_start);
        let mut line = field.line_at(self.line_start);
        let mut is_drawn = false;
        loop {
            let into_line = now - self.line_start;
            if let Some(y) = shown_row(&field, line).filter(|_| field.is_active(line) && !is_drawn)
            {
                self.draw(scene, frame.row_mut(y), into_line.min(LINE_TICKS) as usize);
            }
            if into_line < LINE_TICKS {
                return self.plan(scene, &field, line);
            } else if field.is_active(line) {
                self.end_active_line(&scene.settings.mode);
            }
            if shown_row(&field, line) == Some(HEIGHT - 1) {
                finish(frame);
            }
            self.line_start += LINE_TICKS;
            line += 1;
            if self.line_start >= field.end() {
                (field, line) = (scene.timetable.field_at(self.line_start), 0);
            }
            self.start_line(scene, &field, line);
            let Some(y) = shown_row(&field, line) else { continue };
            frame.sources[y] =
                field.is_active(line).then(|| scene.settings.line_source(self.address, scene.ram));
            is_drawn = now - self.line_start >= LINE_TICKS;
            if is_drawn {
                line += self.draw_whole_lines(scene, frame, (&field, line, y), now);
            } else {
                self.draw_border(scene, frame, y);
            }
        }
    }

    fn end_active_line(&mut self, mode: &GimeMode) {
        self.line_of_row = self.line_of_row.wrapping_add(1) & 0x0F;
        if mode.lines_per_row.is_some_and(|lines| self.line_of_row >= lines) {
            self.line_of_row = 0;
            let stride = if self.has_virtual_width { ROW_WINDOW } else { mode.row_bytes };
            self.address = self.address.wrapping_add(stride as u32);
        }
    }

    fn start_line(&mut self, scene: &Scene, field: &Field, line: u16) {
        let Settings { registers, mode, .. } = scene.settings;
        if line == LOADING_LINE {
            self.address = mode.address as u32;
        } else if line == field.first_active {
            self.line_of_row = mode.first_line;
        }
        (self.ticks_drawn, self.bytes_read) = (0, 0);
        self.offset = registers.horizontal_offset();
        self.has_virtual_width = registers.has_virtual_width();
        self.is_wide = registers.is_wide();
    }

    fn draw_border(&self, scene: &Scene, frame: &mut Frame, y: usize) {
        let inner = if frame.sources[y].is_some() { inner_columns(self.is_wide) } else { 0..0 };
        let row = frame.row_mut(y);
        row[..inner.start].fill(scene.settings.border);
        row[inner.end..].fill(scene.settings.border);
    }

    /// Draws the line that has just started in row `first`, and the whole lines like it that follow.
    /// It stays on the last, and returns how many followed.
    #[inline(never)]
    fn draw_whole_lines(
        &mut self,
        scene: &Scene,
        frame: &mut Frame,
        (field, line, first): (&Field, u16, usize),
        now: u64,
    ) -> u16 {
        let Settings { number, mode, .. } = scene.settings;
        let whole_lines = ((now - self.line_start) / LINE_TICKS) as usize;
        let count = whole_lines.min(HEIGHT - first).min(field.alike_lines_from(line).into());
        let has_blinking = mode.content == Content::Text { has_attributes: true };
        let source = frame.sources[first];
        // Most pictures lie in RAM as they are shown.
        let (offset, ram) = (usize::from(self.offset), scene.ram);
        let is_straight = offset + mode.row_bytes <= ROW_WINDOW;
        let mut own = *self;
        for y in first..first + count {
            if y > first {
                own.line_start += LINE_TICKS;
                if source.is_some() {
                    own.end_active_line(mode);
                }
                frame.sources[y] = source.map(|first| LineSource { address: own.address, ..first });
            }
            let is_hiding = has_blinking && scene.timer.is_hiding(own.line_start);
            let row_mode = RowMode::new(*number, source.map(|_| (own.line_of_row, is_hiding)));
            let start = (own.address as usize + offset) & (ram.len() - 1);
            let bytes = match source {
                None => Some(&[][..]),
                Some(_) => ram.get(start..start + mode.row_bytes).filter(|_| is_straight),
            };
            if !bytes.is_some_and(|bytes| frame.shows(y, row_mode, bytes)) {
                own.draw_whole_line(scene, frame, y);
                if let Some(bytes) = bytes {
                    frame.note_contents(y, row_mode, bytes);
                }
            }
        }
        *self = own;
        count as u16 - 1
    }

    #[inline(never)]
    fn draw_whole_line(mut self, scene: &Scene, frame: &mut Frame, y: usize) {
        self.draw_border(scene, frame, y);
        if frame.sources[y].is_some() {
            self.draw(scene, frame.row_mut(y), LINE_TICKS as usize);
        }
    }

    /// Draws each cell that starts before this tick of the line.
    fn draw(&mut self, scene: &Scene, row: &mut [u8], tick: usize) {
        let (Settings { mode, nibbles, .. }, inner) = (scene.settings, inner_columns(self.is_wide));
        let first_tick = if self.is_wide { 185 } else { 247 };
        let drawn = usize::from(self.ticks_drawn);
        let due = tick.saturating_sub(first_tick).min(inner.len());
        let cells = due.saturating_sub(drawn).div_ceil(mode.cell_ticks);
        if cells == 0 {
            return;
        }
        // A change of mode can leave the last cell hanging over the border.
        let mut overhang = Vec::new();
        let (length, left) = (cells * mode.cell_ticks, &mut row[inner.start + drawn..inner.end]);
        let kept = length.min(left.len());
        let pixels = if kept == length {
            &mut left[..length]
        } else {
            overhang.resize(length, 0);
            &mut overhang[..]
        };
        let mut copy = [0; ROW_WINDOW];
        let bytes = self.fetch(scene, cells * mode.cell_bytes(), &mut copy);
        match (mode.content, mode.cell_ticks) {
            (Content::Pixels { .. }, 4) => draw_narrow(bytes, &scene.settings.narrow_bytes, pixels),
            (Content::Pixels { .. }, 8) => draw_pixels::<4>(bytes, nibbles, pixels),
            (Content::Pixels { .. }, 16) => draw_pixels::<8>(bytes, nibbles, pixels),
            (Content::Pixels { .. }, _) => draw_pixels::<16>(bytes, nibbles, pixels),
            (_, 8) => self.draw_text::<1>(scene, bytes, pixels),
            _ => self.draw_text::<2>(scene, bytes, pixels),
        }
        if kept < length {
            left.copy_from_slice(&overhang[..kept]);
        }
        self.ticks_drawn += kept as u16;
    }

    /// The line's next bytes. They are put in `copy` unless they lie in RAM as they are shown.
    fn fetch<'a>(&mut self, scene: &Scene<'a>, count: usize, copy: &'a mut [u8]) -> &'a [u8] {
        let mode = &scene.settings.mode;
        let skips_odd =
            mode.row_bytes == 16 && matches!(mode.content, Content::Pixels { bits: 4, .. });
        let bytes = self.bytes_in_a_run(scene, count).filter(|_| !skips_odd).unwrap_or_else(|| {
            for (index, byte) in copy[..count].iter_mut().enumerate() {
                let is_skipped = skips_odd && (usize::from(self.bytes_read) + index) % 2 == 1;
                *byte = if is_skipped { 0 } else { scene.ram[self.address_of(index, scene)] };
            }
            &copy[..count]
        });
        self.bytes_read = self.bytes_read.wrapping_add(count as u8);
        bytes
    }

    /// The line's next bytes, unless their addresses wrap.
    #[inline(always)]
    fn bytes_in_a_run<'a>(&self, scene: &Scene<'a>, count: usize) -> Option<&'a [u8]> {
        let (first, last) = (self.address_of(0, scene), self.address_of(count - 1, scene));
        (last == first + count - 1).then(|| &scene.ram[first..=last])
    }

    /// That of the byte that is this many after the line's next.
    #[inline(always)]
    fn address_of(&self, index: usize, scene: &Scene) -> usize {
        let within = (usize::from(self.offset) + usize::from(self.bytes_read) + index) % ROW_WINDOW;
        (self.address as usize + within) & (scene.ram.len() - 1)
    }

    fn draw_text<const DOT_TICKS: usize>(&self, scene: &Scene, bytes: &[u8], pixels: &mut [u8]) {
        let is_hiding = scene.timer.is_hiding(self.line_start);
        let cells = bytes.chunks(scene.settings.mode.cell_bytes());
        for (cell, pixels) in cells.zip(pixels.chunks_exact_mut(8 * DOT_TICKS)) {
            let cell = [cell[0], cell[cell.len() - 1]];
            let (dots, colours) = scene.settings.character(cell, self.line_of_row, is_hiding);
            for (tick, pixel) in pixels.iter_mut().enumerate() {
                *pixel =
                    if dots & 0x80 >> (tick / DOT_TICKS) == 0 { colours[0] } else { colours[1] };
            }
        }
    }

    fn plan(&self, scene: &Scene, field: &Field, line: u16) -> DrawingPlan {
        if line + 1 < field.first_active {
            return DrawingPlan::unguarded(field.start_of(field.first_active - 1));
        } else if line >= field.first_active + field.active_lines {
            return DrawingPlan::unguarded(field.end());
        }
        let Settings { registers, mode, .. } = scene.settings;
        let is_virtual = self.has_virtual_width || registers.has_virtual_width();
        let row_bytes = if is_virtual { ROW_WINDOW } else { mode.row_bytes };
        let row_lines = mode.lines_per_row.map_or(1, |lines| lines.max(1).into());
        // A line that is partly drawn may have changed its mode, and a repeated row may be on its
        // last line.
        let offset = self.offset.max(registers.horizontal_offset());
        let is_regular = self.ticks_drawn == 0 && self.is_wide == registers.is_wide();
        let width = if is_regular { usize::from(offset) + mode.row_bytes } else { ROW_WINDOW };
        let reach = Reach {
            start: self.address as usize & (scene.ram.len() - 1),
            address_mask: scene.ram.len() - 1,
            lead: width.min(ROW_WINDOW) + if row_lines > 1 { row_bytes } else { 0 },
            row_bytes,
            row_lines,
            lines: (field.first_active + field.active_lines - line).into(),
        };
        // The next field starts somewhere else.
        DrawingPlan::guarding(field.end(), self.line_start, reach)
    }
}

fn shown_row(field: &Field, line: u16) -> Option<usize> {
    Some(usize::from(line.checked_sub(field.first_shown())?)).filter(|&row| row < HEIGHT)
}

fn draw_pixels<const NIBBLE_TICKS: usize>(
    bytes: &[u8],
    nibbles: &[[u8; 16]; 16],
    pixels: &mut [u8],
) {
    for (byte, pixels) in bytes.iter().zip(pixels.chunks_exact_mut(2 * NIBBLE_TICKS)) {
        let (left, right) = pixels.split_at_mut(NIBBLE_TICKS);
        left.copy_from_slice(&nibbles[usize::from(byte >> 4)][..NIBBLE_TICKS]);
        right.copy_from_slice(&nibbles[usize::from(byte & 0x0F)][..NIBBLE_TICKS]);
    }
}

fn draw_narrow(bytes: &[u8], table: &[[u8; 4]; 256], pixels: &mut [u8]) {
    let draw = |bytes: &[u8], pixels: &mut [[u8; 4]]| {
        pixels.iter_mut().zip(bytes).for_each(|(own, &byte)| *own = table[usize::from(byte)]);
    };
    // A loop of a fixed length is unrolled.
    let ((groups, rest), pixels) = (bytes.as_chunks::<16>(), pixels.as_chunks_mut().0);
    groups.iter().zip(pixels.as_chunks_mut::<16>().0).for_each(|(bytes, own)| draw(bytes, own));
    draw(rest, &mut pixels[16 * groups.len()..]);
}
