//! When each of the GIME's lines and signals comes. Line 0 is the one in which FS falls.

use serde::{Deserialize, Serialize};

use super::registers::GimeRegisters;
use crate::model::{LINE_TICKS, next_after};

/// The line in which it takes a field's address and length.
pub(super) const LOADING_LINE: u16 = 7;
const FS_RISES_AT_LINE: u64 = 4;
const HS_PULSE_TICKS: u64 = 80;
const LINES: [u16; 2] = [263, 314];

/// Saved states hold these fields in this order.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Field {
    pub(super) start: u64,
    lines: u16,
    pub(super) first_active: u16,
    pub(super) active_lines: u16,
}

/// Saved states hold these fields in this order.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Timetable {
    /// The field of the latest change.
    changed: Field,
    /// The one after it, which all the later ones are like.
    usual: Field,
    is_wide: bool,
}

impl Field {
    fn new(start: u64, registers: &GimeRegisters) -> Self {
        let (tops, active_lines) = match registers.lines_per_field() {
            0 => ([43, 70], 192),
            1 => ([41, 66], 199),
            2 => ([43, 70], 0),
            _ => ([26, 53], 225),
        };
        let rate = usize::from(registers.is_50_hertz());
        Self { start, lines: LINES[rate], first_active: tops[rate], active_lines }
    }

    pub(super) fn start_of(&self, line: u16) -> u64 {
        self.start + u64::from(line) * LINE_TICKS
    }

    pub(super) fn end(&self) -> u64 {
        self.start_of(self.lines)
    }

    pub(super) fn line_at(&self, tick: u64) -> u16 {
        (tick.saturating_sub(self.start) / LINE_TICKS) as u16
    }

    pub(super) fn is_active(&self, line: u16) -> bool {
        line.wrapping_sub(self.first_active) < self.active_lines
    }

    /// How many lines from this one on are alike in whether they are active.
    pub(super) fn alike_lines_from(&self, line: u16) -> u16 {
        let edges = [self.first_active, self.first_active + self.active_lines];
        edges.into_iter().filter(|&edge| edge > line).fold(self.lines, u16::min) - line
    }

    /// The line that is a picture's top row.
    pub(super) fn first_shown(&self) -> u16 {
        if self.lines == LINES[0] { 19 } else { 46 }
    }

    fn border_line(&self) -> Option<u16> {
        Some(self.first_active + self.active_lines)
            .filter(|&line| self.active_lines > 0 && line < self.lines)
    }

    fn is_plausible(&self) -> bool {
        LINES.contains(&self.lines)
            && (LOADING_LINE + 1..self.lines).contains(&self.first_active)
            && self.active_lines < self.lines
    }
}

impl Timetable {
    pub(crate) fn new() -> Self {
        let first = Field::new(0, &GimeRegisters::default());
        Self { changed: first, usual: Field { start: first.end(), ..first }, is_wide: false }
    }

    pub(super) fn is_plausible(&self, now: u64) -> bool {
        self.changed.is_plausible()
            && self.usual.is_plausible()
            && self.changed.start <= now
            && self.usual.start == self.changed.end()
    }

    /// The field at a tick. Those before the latest change are taken to have been like its own.
    pub(super) fn field_at(&self, tick: u64) -> Field {
        let Some(since) = tick.checked_sub(self.usual.start) else {
            let length = self.changed.end() - self.changed.start;
            let back = self.changed.start.saturating_sub(tick).next_multiple_of(length);
            return Field { start: self.changed.start.saturating_sub(back), ..self.changed };
        };
        Field { start: tick - since % (self.usual.end() - self.usual.start), ..self.usual }
    }

    /// Takes over the registers, which have just changed.
    pub(super) fn follow(&mut self, registers: &GimeRegisters, now: u64) {
        let mut field = self.field_at(now);
        let (line, new) = (field.line_at(now), Field::new(field.start, registers));
        let goes_on = new.active_lines == 0;
        if line < LOADING_LINE {
            field = new;
        } else if line < field.first_active {
            field.first_active = new.first_active.max(line + 1);
            field.active_lines = if goes_on { 0 } else { field.active_lines };
        } else if goes_on && field.is_active(line) {
            field.active_lines = field.lines - field.first_active;
        }
        let usual = Field { start: field.end(), ..new };
        *self = Self { changed: field, usual, is_wide: registers.is_wide() };
    }

    pub(crate) fn next_hs_edge(&self, tick: u64, rising: bool) -> u64 {
        next_after(tick, LINE_TICKS, if rising { HS_PULSE_TICKS } else { 0 })
    }

    pub(crate) fn next_fs_edge(&self, tick: u64, rising: bool) -> u64 {
        let offset = if rising { FS_RISES_AT_LINE * LINE_TICKS } else { 0 } + self.edge_tick();
        let field = self.field_at(tick);
        offset + if field.start + offset > tick { field.start } else { field.end() }
    }

    /// The end of the picture's part of the next line.
    pub(super) fn next_horizontal_border(&self, tick: u64) -> u64 {
        next_after(tick, LINE_TICKS, if self.is_wide { 825 } else { 759 })
    }

    pub(super) fn next_vertical_border(&self, tick: u64) -> Option<u64> {
        let border = |field: Field| Some(field.start_of(field.border_line()?) + self.edge_tick());
        let field = self.field_at(tick);
        border(field).filter(|&own| own > tick).or_else(|| border(self.field_at(field.end())))
    }

    /// Where in their lines the edges of FS and the vertical border come.
    fn edge_tick(&self) -> u64 {
        if self.is_wide { 157 } else { 221 }
    }
}
