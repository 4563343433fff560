//! Draws each field from the SAM's video counter and the VDG, some way behind the CPU.
//!
//! Drawing catches up in runs: when its plan says so, and before a mode changes.

use super::counter::Counter;
use super::frame::Frame;
use super::geometry::PixelSource;
use super::pattern::Pins;
use super::plan::{DrawingPlan, Reach};
use super::source::LineSource;
use super::vdg::{MAX_FETCHES, Vdg};
use crate::memory::Memory;
use crate::model::{LINE_TICKS, Model};
use crate::raster::{ACTIVE_LINES, Raster, SHOWN_LINES, VDG_LINES};
use crate::sam::Rate;
use crate::saved;

#[derive(Clone)]
pub(crate) struct Video {
    raster: Raster,
    field_start: u64,
    line: u16,
    line_start: u64,
    counter: Counter,
    vdg: Vdg,
    pub(crate) drawing: Frame,
}

impl Video {
    pub(crate) fn new(model: Model) -> Self {
        let raster = Raster::new(model);
        Self {
            raster,
            field_start: 0,
            line: 0,
            line_start: raster.start_of(0),
            counter: Counter::default(),
            vdg: Vdg::new(model == Model::Coco2b),
            drawing: Frame::black(),
        }
    }

    /// Lays what has been drawn of this field over the one before.
    pub(crate) fn overlay(&self, finished: &mut Frame) {
        if SHOWN_LINES.contains(&self.line) {
            let row = usize::from(self.line - SHOWN_LINES.start);
            finished.overlay(&self.drawing, row, self.vdg.columns_drawn());
        }
    }

    pub(crate) fn source_in_current_mode(
        &self,
        x: usize,
        y: usize,
        memory: &Memory,
    ) -> PixelSource {
        let mut first = self.line_source(memory);
        first.counter.field_sync(memory.sam().video_base());
        (0..y).fold(first, |line, _| line.next()).pixel(x)
    }

    fn line_source(&self, memory: &Memory) -> LineSource {
        let pins = Pins(self.vdg.pins());
        let address_mask = memory.ram_address_mask();
        LineSource { counter: self.counter, pins, address_mask }
    }

    /// Whether a run could have left video in this state at the tick `now`.
    pub(crate) fn is_plausible(state: &saved::Video, now: u64, model: Model) -> bool {
        state.line < VDG_LINES
            && now.abs_diff(state.field_start) <= 2 * model.ticks_per_field()
            && Counter::from_saved(state.counter).is_plausible()
            && Vdg::from_saved(state.vdg).is_plausible()
    }

    pub(crate) fn saved(&self) -> saved::Video {
        let Self { field_start, line, .. } = *self;
        saved::Video { field_start, line, counter: self.counter.saved(), vdg: self.vdg.saved() }
    }

    pub(crate) fn restore(&mut self, state: &saved::Video, memory: &Memory) -> DrawingPlan {
        self.field_start = state.field_start;
        self.line = state.line;
        self.counter = Counter::from_saved(state.counter);
        self.vdg = Vdg::from_saved(state.vdg);
        self.line_start = self.field_start + self.raster.start_of(self.line);
        self.plan(memory)
    }

    pub(crate) fn pins(&self) -> u8 {
        self.vdg.pins()
    }

    /// Changes the VDG's mode pins. Call [`Self::catch_up`] first.
    pub(crate) fn set_pins(&mut self, pins: u8) {
        self.vdg.set_pins(pins);
    }

    /// Takes over a change of the SAM. Call [`Self::catch_up`] before making the change.
    pub(crate) fn follow_sam(&mut self, memory: &Memory) -> DrawingPlan {
        self.counter.set_mode(memory.sam().video_mode());
        self.plan(memory)
    }

    pub(crate) fn catch_up(
        &mut self,
        now: u64,
        memory: &Memory,
        finished: &mut Frame,
    ) -> DrawingPlan {
        loop {
            let into_line = now.saturating_sub(self.line_start);
            if into_line < LINE_TICKS {
                self.advance(into_line as u16, memory);
                return self.plan(memory);
            }
            let count = into_line / LINE_TICKS;
            if !self.draw_whole_lines(count, memory) && !self.draw_border_lines(count) {
                self.advance(LINE_TICKS as u16, memory);
                self.counter.horizontal_sync();
            }
            self.next_line(memory, finished);
        }
    }

    /// Draws up to `count` whole lines of 32 bytes in a row, and stays on the last, past its sync.
    /// Returns whether the lines are of that kind.
    #[inline(never)]
    fn draw_whole_lines(&mut self, count: u64, memory: &Memory) -> bool {
        let is_usual = ACTIVE_LINES.contains(&self.line)
            && self.vdg.is_at_start_of_32_bytes()
            && self.counter.is_at_start_of_row()
            && memory.sam().rate() != Rate::Fast;
        if !is_usual {
            return false;
        }
        let first = usize::from(self.line - ACTIVE_LINES.start);
        let count = count.min((ACTIVE_LINES.end - self.line).into());
        let lines = first..first + count as usize;
        self.drawing.set_sources(lines.clone(), self.line_source(memory));
        let (rows, mask) = (memory.ram().as_chunks().0, memory.ram_address_mask());
        let (mut address, mut left) = (self.counter.address(), self.counter.lines_left_in_row());
        let (_, row_lines) = self.counter.fastest_rows();
        self.vdg.draw_lines(&mut self.drawing, lines, || {
            if left == 0 {
                (address, left) = (address.wrapping_add(32), row_lines);
            }
            left -= 1;
            &rows[usize::from(address & mask) / 32]
        });
        self.counter.pass_rows(count as usize);
        // No board stops the VDG within the picture.
        self.line += count as u16 - 1;
        true
    }

    /// The same for lines outside the picture.
    fn draw_border_lines(&mut self, count: u64) -> bool {
        if ACTIVE_LINES.contains(&self.line) || self.vdg.columns_drawn() > 0 {
            return false;
        }
        let count = count.min(self.raster.alike_lines_from(self.line).into()) as u16;
        if SHOWN_LINES.contains(&self.line) {
            let first = usize::from(self.line - SHOWN_LINES.start);
            self.drawing.fill_rows(first..first + usize::from(count), self.vdg.border());
        }
        // With no fetches in between, only the first sync changes the counter.
        self.counter.horizontal_sync();
        self.line += count - 1;
        true
    }

    /// Fetches and draws the current line as far as this tick of it.
    fn advance(&mut self, tick: u16, memory: &Memory) {
        while ACTIVE_LINES.contains(&self.line)
            && let Some(sooner) = self.vdg.tick_ahead_of_fetches().filter(|&own| own < tick)
        {
            self.fetch_and_draw(sooner, memory);
        }
        self.fetch_and_draw(tick, memory);
    }

    fn fetch_and_draw(&mut self, tick: u16, memory: &Memory) {
        let active = ACTIVE_LINES.contains(&self.line);
        if active {
            if !self.vdg.has_fetched() {
                let y = usize::from(self.line - ACTIVE_LINES.start);
                self.drawing.set_sources(y..y + 1, self.line_source(memory));
            }
            let is_ram_busy = memory.sam().rate() == Rate::Fast;
            let bytes = self.vdg.fetches_due(tick);
            self.counter.fetch(bytes, memory.ram(), memory.ram_address_mask(), is_ram_busy);
        }
        if SHOWN_LINES.contains(&self.line) {
            let row = self.drawing.row_mut(usize::from(self.line - SHOWN_LINES.start));
            self.vdg.draw(row, tick, active);
        }
    }

    #[inline(always)]
    fn next_line(&mut self, memory: &Memory, finished: &mut Frame) {
        self.line += 1;
        if self.line == SHOWN_LINES.end {
            std::mem::swap(&mut self.drawing, finished);
        } else if self.line == VDG_LINES {
            self.line = 0;
            self.field_start += self.raster.field_ticks();
            self.counter.field_sync(memory.sam().video_base());
        }
        self.line_start = self.field_start + self.raster.start_of(self.line);
        self.vdg.start_line(self.line == ACTIVE_LINES.start);
    }

    fn plan(&self, memory: &Memory) -> DrawingPlan {
        let guard_from_line = ACTIVE_LINES.start - 1;
        let next_field = if self.line < guard_from_line { 0 } else { self.raster.field_ticks() };
        let due = self.field_start + next_field + self.raster.start_of(guard_from_line);
        if !(guard_from_line..ACTIVE_LINES.end).contains(&self.line) {
            return DrawingPlan::unguarded(due);
        }
        // A repeated row takes the counter back, but never out of its 32 bytes.
        let mask = memory.ram_address_mask();
        let (row_bytes, row_lines) = self.counter.fastest_rows();
        // A repeated row may be on its last line, and a line that has changed mode may carry twice.
        let is_regular = self.counter.is_at_start_of_row() && !self.vdg.has_fetched();
        let early_rows = if is_regular { usize::from(row_lines > 1) } else { 3 };
        let reach = Reach {
            start: usize::from(self.counter.address() & mask & !31),
            address_mask: mask.into(),
            lead: MAX_FETCHES + early_rows * row_bytes,
            row_bytes,
            row_lines,
            lines: (ACTIVE_LINES.end - self.line).into(),
        };
        DrawingPlan::guarding(due, self.line_start, reach)
    }
}
