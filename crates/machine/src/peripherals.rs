//! The two PIAs and what is wired to them. PIA0 raises IRQ, and PIA1 raises FIRQ.
//!
//! | Side | Address | Data pins | C1 | C2 |
//! |---|---|---|---|---|
//! | PIA0 A | $FF00 | 0-6 key rows, 0-1 also buttons, 7 joystick comparator | HS | Selector, low bit |
//! | PIA0 B | $FF02 | Key columns | FS | Selector, high bit |
//! | PIA1 A | $FF20 | 0 the cassette, 2-7 the DAC | Nothing | Cassette motor |
//! | PIA1 B | $FF22 | 1 single-bit sound, 2 RAM size or ROM select, 3-7 VDG mode | CART | Sound enable |
//!
//! The selector chooses a joystick axis and a sound source.
//!
//! Nothing here is ticked. Each side knows when its next active edge is due, and takes it when
//! the CPU looks or when the edge would interrupt.

use crate::addresses::PIA0;
use crate::controls::Controls;
use crate::gime::Timetable;
use crate::interrupt_line::InterruptLine;
use crate::model::LINE_TICKS;
use crate::pia::{PiaSide, Port};
use crate::raster::Raster;
use crate::saved;
use crate::sound::{Sound, SoundPins};
use crate::storage::TapePlayer;
use crate::{Config, Model, Monitor, Ram};
use cyclescope_m6809::InterruptLines;

/// The four sides, in address order.
const ROWS: usize = 0;
const COLUMNS: usize = 1;
const DAC: usize = 2;
const MODES: usize = 3;

/// A PIA's interrupt output follows an edge within a microsecond, or 14 ticks. In XRoar the CPU
/// sees it in the slow cycle that the edge starts, and that cycle samples its lines at tick 12.
const INTERRUPT_DELAY_TICKS: u64 = 12;
const CASSETTE_INPUT: u8 = 0x01;
const SINGLE_BIT_SOUND: u8 = 0x02;
const MEMORY_SENSE: u8 = 0x04;
/// On a CoCo 3 an RGB monitor pulls this low.
const MONITOR_SENSE: u8 = 0x08;
const CARTRIDGE_SOUND: usize = 2;
const NEVER: u64 = u64::MAX;

#[derive(Clone)]
pub(crate) struct Peripherals {
    pub(crate) controls: Controls,
    pub(crate) sound: Sound,
    pub(crate) tape: TapePlayer,
    ports: [Port; 4],
    /// When each side's C1 next has an active edge: HS, FS, nothing and CART.
    edge_due: [u64; 4],
    /// IRQ from PIA0, and FIRQ from PIA1.
    lines: [InterruptLine; 2],
    raster: Raster,
    /// A CoCo 3 has this in place of the raster.
    pub(crate) timetable: Option<Timetable>,
    pub(crate) monitor: Monitor,
    model: Model,
    ram: Ram,
    cart_pulses: bool,
}

/// Which side an address in $FF00-$FF3F selects, and whether its control register.
fn decode(address: u16) -> (usize, bool) {
    (usize::from(((address >> 4) & 2) | ((address >> 1) & 1)), address & 1 == 1)
}

impl Peripherals {
    pub(crate) fn new(config: &Config, cart_pulses: bool) -> Self {
        Self {
            controls: Controls::new(config.model.is_dragon()),
            sound: Sound::default(),
            tape: TapePlayer::new(config.model.ticks_per_second()),
            ports: [Port::default(); 4],
            edge_due: [NEVER; 4],
            lines: Default::default(),
            raster: Raster::new(config.model),
            timetable: (config.model == Model::Coco3).then(Timetable::new),
            monitor: config.monitor,
            model: config.model,
            ram: config.ram,
            cart_pulses,
        }
    }

    pub(crate) fn reset(&mut self, now: u64) {
        self.ports = [Port::default(); 4];
        for side in 0..4 {
            self.schedule_edge(side, now);
            self.drive_outputs(side, now, now);
        }
    }

    pub(crate) fn saved(&self) -> saved::Peripherals {
        saved::Peripherals {
            controls: self.controls.saved(),
            sound: self.sound.level(),
            ports: self.ports.each_ref().map(Port::saved),
            edge_due: self.edge_due,
            lines: self.lines,
        }
    }

    pub(crate) fn restore(&mut self, state: &saved::Peripherals, now: u64) {
        self.controls = Controls::from_saved(state.controls);
        self.ports = state.ports.map(Port::from_saved);
        self.edge_due = state.edge_due;
        self.lines = state.lines;
        self.sound.restore(state.sound, now);
    }

    /// Takes the edges that are due, in order.
    pub(crate) fn catch_up(&mut self, now: u64) {
        while let Some(side) = (0..4)
            .filter(|&side| self.edge_due[side] <= now)
            .min_by_key(|&side| self.edge_due[side])
        {
            let edge = self.edge_due[side];
            let changes_output = self.ports[side].edge_changes_an_output();
            self.ports[side].c1_edge();
            self.schedule_edge(side, now);
            if changes_output {
                self.drive_outputs(side, edge, edge + INTERRUPT_DELAY_TICKS);
            }
        }
    }

    /// The lines as the CPU sampled them at `tick`.
    pub(crate) fn interrupt_lines(&self, tick: u64) -> InterruptLines {
        self.lines[0].as_input(InterruptLines::IRQ, tick)
            | self.lines[1].as_input(InterruptLines::FIRQ, tick)
    }

    /// What [`Self::interrupt_lines`] will give once the edges due by `now` are taken.
    pub(crate) fn interrupt_lines_ahead(&self, now: u64, tick: u64) -> InterruptLines {
        let mut ahead = self.without_sound();
        ahead.catch_up(now);
        ahead.interrupt_lines(tick)
    }

    /// A clone that is cheap to make.
    pub(crate) fn without_sound(&self) -> Self {
        let (controls, tape) = (self.controls.clone(), self.tape.clone());
        Self { controls, tape, sound: Sound::default(), ..*self }
    }

    /// The earliest tick at which a line could be asserted. It may be in the past.
    pub(crate) fn next_interrupt(&self) -> u64 {
        let due = |(port, edge_due): (&Port, u64)| {
            if port.interrupting() {
                0
            } else if port.edge_changes_an_output() {
                edge_due
            } else {
                NEVER
            }
        };
        self.ports.iter().zip(self.edge_due).map(due).min().unwrap_or(NEVER)
    }

    /// The earliest tick at which a later sample could differ from the one at `tick`.
    pub(crate) fn next_change(&self, tick: u64) -> u64 {
        if self.lines.iter().any(|line| line.changes_after(tick)) {
            return tick;
        }
        let changes_output = (0..4).filter(|&side| self.ports[side].edge_changes_an_output());
        changes_output.map(|side| self.edge_due[side]).min().unwrap_or(NEVER)
    }

    /// What a read would give, without its side effects.
    pub(crate) fn peek(&self, address: u16, now: u64) -> u8 {
        if self.is_acia(address) {
            // The transmitter is empty, which is all that BASIC asks.
            return if address & 3 == 1 { 0x10 } else { 0 };
        }
        let (side, control) = decode(address);
        let port = self.port_at(side, now);
        match (control, port.data_selected()) {
            (true, _) => port.control,
            (false, false) => port.direction,
            (false, true) => self.data(side, now),
        }
    }

    /// What $FF01 or $FF03 reads from now until `tick`, unless an edge would change it. Programs
    /// wait for the beam by reading these, which has no effect.
    #[inline(always)]
    pub(crate) fn steady_sync_control(&self, address: u16, tick: u64) -> Option<u8> {
        let side = usize::from(address >> 1 & 1);
        let mut after_edge = self.ports[side];
        after_edge.c1_edge();
        let control = self.ports[side].control;
        let is_steady = self.edge_due[side] > tick || after_edge.control == control;
        (address & !2 == PIA0 + 1 && is_steady).then_some(control)
    }

    pub(crate) fn side(&self, side: usize, now: u64) -> PiaSide {
        let port @ Port { control, direction, latch: output, .. } = self.port_at(side, now);
        PiaSide { control, direction, output, data: self.data(side, now), c2: port.c2() }
    }

    fn port_at(&self, side: usize, now: u64) -> Port {
        let mut port = self.ports[side];
        if self.edge_due[side] <= now {
            port.c1_edge();
        }
        port
    }

    /// Side A reads its pins, so an output can be dragged low. Side B reads its latch.
    fn data(&self, side: usize, now: u64) -> u8 {
        let port = self.ports[side];
        match side % 2 {
            0 => self.pins(side, now) & !port.driven_low(),
            _ => port.driven_high() | (self.pins(side, now) & !port.direction),
        }
    }

    /// The byte, and whether reading it may have changed [`Self::next_change`].
    pub(crate) fn read(&mut self, address: u16, now: u64) -> (u8, bool) {
        let (side, control) = decode(address);
        if control || self.is_acia(address) || !self.ports[side].data_selected() {
            return (self.peek(address, now), false);
        }
        self.catch_up(now);
        let (data, before) = (self.peek(address, now), self.ports[side]);
        self.ports[side].clear_flags();
        if side % 2 == 0 {
            self.ports[side].strobe();
        }
        let has_changed = !self.ports[side].signals_like(before);
        if has_changed {
            self.drive_outputs(side, now, now);
        }
        (data, has_changed)
    }

    /// Returns whether that can affect interrupts.
    pub(crate) fn write(&mut self, address: u16, data: u8, now: u64) -> bool {
        if self.is_acia(address) {
            return false;
        }
        self.catch_up(now);
        let (side, control) = decode(address);
        let (before, port) = (self.ports[side], &mut self.ports[side]);
        if control {
            port.write_control(data);
            self.schedule_edge(side, now);
        } else if port.data_selected() {
            port.latch = data;
            if side % 2 == 1 {
                port.strobe();
            }
        } else {
            port.direction = data;
        }
        self.drive_outputs(side, now, now);
        control || !self.ports[side].signals_like(before)
    }

    /// Takes over the GIME's new timetable. The edges that are due must have been taken.
    pub(crate) fn follow_timetable(&mut self, timetable: Timetable, now: u64) {
        let rising = self.ports[COLUMNS].c1_wants_rising_edge();
        self.timetable = Some(timetable);
        // A change of width moves an edge within its line, and must not make it come twice.
        let edge = timetable.next_fs_edge(now, rising);
        if edge > now + LINE_TICKS && self.edge_due[COLUMNS] > now + LINE_TICKS {
            self.edge_due[COLUMNS] = edge;
        }
    }

    /// A disk controller moves CART.
    pub(crate) fn cart_edge(&mut self, rising: bool, tick: u64) {
        if self.ports[MODES].c1_wants_rising_edge() == rising {
            self.edge_due[MODES] = tick;
            self.catch_up(tick);
        }
    }

    pub(crate) fn is_any_row_low(&self, now: u64) -> bool {
        self.data(ROWS, now) & 0x7F != 0x7F
    }

    /// Whether $FF22 is the data register.
    pub(crate) fn has_mode_data_selected(&self) -> bool {
        self.ports[MODES].data_selected()
    }

    /// A/G, GM2-GM0 and CSS, in bits 7 to 3.
    pub(crate) fn vdg_pins(&self) -> u8 {
        self.ports[MODES].driven_high() & 0xF8
    }

    pub(crate) fn second_rom_selected(&self) -> bool {
        self.model == Model::Dragon64 && self.ports[MODES].driven_low() & MEMORY_SENSE != 0
    }

    fn is_acia(&self, address: u16) -> bool {
        self.model == Model::Dragon64 && address & 0x24 == 0x04
    }

    fn schedule_edge(&mut self, side: usize, now: u64) {
        let rising = self.ports[side].c1_wants_rising_edge();
        self.edge_due[side] = match (side, &self.timetable) {
            (ROWS, Some(timetable)) => timetable.next_hs_edge(now, rising),
            (COLUMNS, Some(timetable)) => timetable.next_fs_edge(now, rising),
            (ROWS, None) => self.raster.next_hs_edge(now, rising),
            (COLUMNS, None) => self.raster.next_fs_edge(now, rising),
            // CART is the Q clock, which has both edges in every cycle.
            (MODES, _) if self.cart_pulses => now + 1,
            _ => NEVER,
        };
    }

    fn drive_outputs(&mut self, side: usize, tick: u64, interrupt_tick: u64) {
        let pia = side / 2;
        let interrupting = self.ports[2 * pia..][..2].iter().any(|port| port.interrupting());
        self.lines[pia].set(interrupting, interrupt_tick);

        self.tape.set_motor(self.ports[DAC].pulled_up_c2(), tick);
        let modes = self.ports[MODES];
        // The cassette is silent.
        let source = if self.multiplexer() == 0 { self.dac() } else { 0 };
        let single_bit = modes.latch & SINGLE_BIT_SOUND != 0;
        let pins = SoundPins {
            source: modes.c2().then_some(source),
            single_bit: (modes.direction & SINGLE_BIT_SOUND != 0).then_some(single_bit),
            selects_cartridge: self.multiplexer() == CARTRIDGE_SOUND,
        };
        self.sound.set_pins(pins, tick);
    }

    /// What the rest of the machine does to a side's pins; 1 where it leaves them alone.
    fn pins(&self, side: usize, now: u64) -> u8 {
        let low_lines = || {
            self.controls.low_lines(self.ports[ROWS].driven_low(), self.ports[COLUMNS].driven_low())
        };
        match side {
            ROWS => {
                let comparator = self.controls.axis(self.multiplexer()) >= self.dac();
                (!low_lines().0 & 0x7F) | (u8::from(comparator) << 7)
            }
            COLUMNS => !low_lines().1,
            DAC if !self.tape.is_high(now) => !CASSETTE_INPUT,
            MODES if self.model == Model::Coco3 => {
                !(u8::from(self.monitor == Monitor::Rgb) * MONITOR_SENSE)
            }
            MODES if !self.memory_sense() => !MEMORY_SENSE,
            _ => 0xFF,
        }
    }

    /// The link that tells BASIC which RAM chips are fitted.
    fn memory_sense(&self) -> bool {
        match (self.model, self.ram) {
            (Model::Dragon64, _) | (Model::Dragon32, Ram::K32) | (_, Ram::K16) => true,
            (Model::Dragon32, _) | (_, Ram::K4) => false,
            _ => self.ports[COLUMNS].driven_low() & 0x40 == 0,
        }
    }

    /// Selects a joystick axis and a sound source.
    fn multiplexer(&self) -> usize {
        usize::from(self.ports[COLUMNS].c2()) * 2 + usize::from(self.ports[ROWS].pulled_up_c2())
    }

    fn dac(&self) -> u8 {
        !self.ports[DAC].driven_low() >> 2
    }
}
