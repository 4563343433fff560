//! The GIME as the board sees it.

use cyclescope_m6809::InterruptLines;
use serde::{Deserialize, Serialize};

use super::colour::Monitor;
use super::frame::{Frame, HEIGHT, inner_columns};
use super::interrupts::{self, Interrupts};
use super::mode::GimeMode;
use super::registers::GimeRegisters;
use super::renderer::{Position, Scene, Settings};
use super::timer::Timer;
use super::timetable::Timetable;
use crate::Sam;
use crate::addresses::{GIME_INIT, GIME_INTERRUPTS, GIME_TASK, PALETTE};
use crate::model::LINE_TICKS;
use crate::video::beam::Beam;
use crate::video::geometry::{Geometry, PixelSource};
use crate::video::plan::DrawingPlan;

const TIMER_HIGH: u16 = 0xFF94;
const TIMER_LOW: u16 = 0xFF95;

#[derive(Clone)]
pub(crate) struct Gime {
    settings: Settings,
    sam: Sam,
    pub(crate) timetable: Timetable,
    timer: Timer,
    interrupts: Interrupts,
    position: Position,
    is_key_down: bool,
    cartridge_pulses: bool,
    pub(crate) drawing: Frame,
}

/// Saved states hold these fields in this order.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedGime {
    registers: GimeRegisters,
    timetable: Timetable,
    timer: Timer,
    interrupts: Interrupts,
    position: Position,
    is_key_down: bool,
}

impl SavedGime {
    pub(crate) fn is_plausible(&self, now: u64) -> bool {
        self.timetable.is_plausible(now) && self.position.is_plausible(now)
    }
}

impl Gime {
    pub(crate) fn new(monitor: Monitor, cartridge_pulses: bool) -> Self {
        let (registers, sam) = Default::default();
        Self {
            settings: Settings::new(0, registers, GimeMode::new(&registers, sam)),
            sam,
            timetable: Timetable::new(),
            timer: Timer::default(),
            interrupts: Interrupts::default(),
            position: Position::default(),
            is_key_down: false,
            cartridge_pulses,
            drawing: Frame::black(monitor),
        }
    }

    pub(crate) fn saved(&self) -> SavedGime {
        let Self { timetable, timer, position, is_key_down, .. } = *self;
        let (registers, interrupts) = (self.settings.registers, self.interrupts.clone());
        SavedGime { registers, timetable, timer, interrupts, position, is_key_down }
    }

    pub(crate) fn restore(&mut self, saved: &SavedGime, sam: Sam) {
        SavedGime {
            registers: self.settings.registers,
            timetable: self.timetable,
            timer: self.timer,
            interrupts: self.interrupts,
            position: self.position,
            is_key_down: self.is_key_down,
        } = saved.clone();
        self.follow_sam(sam);
    }

    pub(crate) fn registers(&self) -> GimeRegisters {
        self.settings.registers
    }

    pub(crate) fn mode(&self) -> GimeMode {
        self.settings.mode
    }

    /// Draws up to `now`. This must come before any change. `finish` gets each whole frame.
    pub(crate) fn draw(
        &mut self,
        now: u64,
        ram: &[u8],
        finish: impl FnMut(&mut Frame),
    ) -> DrawingPlan {
        let Self { settings, timetable, timer, .. } = self;
        self.position.catch_up(
            &Scene { settings, timetable, timer, ram },
            &mut self.drawing,
            now,
            finish,
        )
    }

    /// Lays what has been drawn of this field over the one before.
    pub(crate) fn overlay(&self, finished: &mut Frame, now: u64) {
        if let Some((row, column)) = self.position.in_frame(&self.timetable, now) {
            finished.overlay(&self.drawing, row, column);
        }
    }

    /// What the pixel in this column and row of a picture would show if the mode stayed as it is.
    pub(crate) fn source(
        &self,
        column: usize,
        row: usize,
        now: u64,
        ram: &[u8],
    ) -> Option<PixelSource> {
        let Settings { registers, mode, .. } = &self.settings;
        let field = self.timetable.field_at(self.timetable.field_at(now).end());
        let line = Some(field.first_shown() + row as u16).filter(|&line| field.is_active(line))?;
        let y = usize::from(line - field.first_active + u16::from(mode.first_line));
        let stride = if registers.has_virtual_width() { 0x100 } else { mode.row_bytes };
        let address =
            mode.address + stride * mode.lines_per_row.map_or(0, |lines| y / usize::from(lines));
        self.settings.line_source(address as u32, ram).at_column(2 * column)
    }

    pub(crate) fn beam(&self, now: u64) -> Beam {
        let field = self.timetable.field_at(now);
        let (scanline, tick) = (field.line_at(now), now % LINE_TICKS);
        let row =
            scanline.checked_sub(field.first_shown()).filter(|&row| usize::from(row) < HEIGHT);
        let y = field.is_active(scanline).then(|| scanline - field.first_active);
        let inner = inner_columns(self.settings.registers.is_wide());
        let column = tick.saturating_sub(Geometry::GIME.first_tick) as usize;
        let x = y.filter(|_| inner.contains(&column)).map(|_| (column - inner.start) as u16 / 2);
        Beam { scanline, tick: tick as u16, row, y, x }
    }

    pub(crate) fn catch_up(&mut self, now: u64) {
        self.interrupts.catch_up(&self.timetable, &self.timer, now);
    }

    /// The lines as the CPU sampled them at `tick`, once the events due by `now` are taken.
    pub(crate) fn interrupt_lines(&self, now: u64, tick: u64) -> InterruptLines {
        self.interrupts_at(now).lines(tick)
    }

    pub(crate) fn next_change(&self, tick: u64) -> Option<u64> {
        self.interrupts.next_change(tick, &self.timetable, &self.timer)
    }

    pub(crate) fn next_interrupt(&self) -> Option<u64> {
        self.interrupts.next_interrupt(&self.timetable, &self.timer)
    }

    pub(crate) fn may_interrupt(&self) -> [bool; 2] {
        self.interrupts.may_interrupt()
    }

    /// The low six bits of a register that can be read, but for the MMU's.
    pub(crate) fn peek(&self, address: u16, now: u64) -> Option<u8> {
        if PALETTE.contains(&address) {
            return Some(self.settings.registers.palette[usize::from(address & 0x0F)]);
        }
        Some(self.interrupts_at(now).flags[interrupt_set(address)?])
    }

    /// Does what else a read does, and returns whether that was anything.
    pub(crate) fn after_read(&mut self, address: u16, now: u64) -> bool {
        let Some(set) = interrupt_set(address) else { return false };
        self.catch_up(now);
        self.interrupts.clear(set, now);
        // CART never stops pulsing.
        self.interrupts.raise(self.active_sources(now) & interrupts::CARTRIDGE, now);
        true
    }

    pub(crate) fn write(&mut self, address: u16, data: u8, now: u64) {
        self.catch_up(now);
        let mut registers = self.settings.registers;
        let was_fast = registers.is_timer_fast();
        if PALETTE.contains(&address) {
            registers.palette[usize::from(address & 0x0F)] = data & 0x3F;
        } else {
            registers.control[usize::from(address & 0x0F)] = data;
        }
        match (address, interrupt_set(address)) {
            (_, Some(set)) => self.interrupts.enable(set, data, self.active_sources(now), now),
            (GIME_INIT, _) => self.interrupts.set_gates(registers.interrupt_gates(), now),
            (GIME_TASK, _) if registers.is_timer_fast() == was_fast => {}
            (GIME_TASK | TIMER_HIGH, _) => self.timer.restart(&registers, now),
            (TIMER_LOW, _) => self.timer.reload_with(&registers, now),
            _ => {}
        }
        if (GIME_TASK..=TIMER_LOW).contains(&address) {
            self.settings.registers = registers;
        } else {
            self.timetable.follow(&registers, now);
            self.set_registers(registers);
        }
    }

    pub(crate) fn follow_sam(&mut self, sam: Sam) {
        self.sam = sam;
        self.set_registers(self.settings.registers);
    }

    /// It watches the writes to $FF22.
    pub(crate) fn set_vdg_mode(&mut self, data: u8) {
        self.set_registers(GimeRegisters { vdg_mode: data & 0xF8, ..self.settings.registers });
    }

    /// Takes whether any row of the keyboard is low, and returns whether that has changed.
    pub(crate) fn follow_keyboard(&mut self, is_key_down: bool, now: u64) -> bool {
        let has_changed = std::mem::replace(&mut self.is_key_down, is_key_down) != is_key_down;
        if has_changed && is_key_down {
            self.catch_up(now);
            self.interrupts.raise(interrupts::KEYBOARD, now);
        }
        has_changed
    }

    fn set_registers(&mut self, registers: GimeRegisters) {
        let mode = GimeMode::new(&registers, self.sam);
        self.settings = Settings::new(self.settings.number + 1, registers, mode);
    }

    fn interrupts_at(&self, now: u64) -> Interrupts {
        let mut ahead = self.interrupts.clone();
        ahead.catch_up(&self.timetable, &self.timer, now);
        ahead
    }

    fn active_sources(&self, now: u64) -> u8 {
        let is_stopped = self.timer.next_expiry(now).is_none();
        u8::from(is_stopped) * interrupts::TIMER
            + u8::from(self.is_key_down) * interrupts::KEYBOARD
            + u8::from(self.cartridge_pulses) * interrupts::CARTRIDGE
    }
}

fn interrupt_set(address: u16) -> Option<usize> {
    GIME_INTERRUPTS.iter().position(|&own| own == address)
}
