//! Everything but the CPU, as the bus that the CPU drives.
//!
//! A cycle in plain memory only counts itself and takes its byte. The devices sleep until
//! `deadline`, or until the CPU touches them.
//!
//! A bare machine is this board with RAM at every address. The CPU cannot reach its devices, so
//! they stay as a reset leaves them and never interrupt.

use cyclescope_m6809::{Bus, InterruptLines};

use crate::Config;
use crate::clock::Clock;
use crate::display::Display;
use crate::memory::Memory;
use crate::peripherals::Peripherals;
use crate::sam::Rate;
use crate::storage::{DiskCartridge, Disks, FilePort};
use crate::unsupported::UnsupportedOperation;

mod devices;
#[cfg(test)]
mod reference;

#[derive(Clone)]
pub(crate) struct Board {
    pub(crate) clock: Clock,
    /// The cycle from which [`Self::update_devices`] is due before the next step.
    pub(crate) deadline: u64,
    pub(crate) deadline_tick: u64,
    pub(crate) lines: InterruptLines,
    /// The latest byte on the data bus, which an unmapped address reads back.
    pub(crate) data_bus: u8,
    /// The unsupported operations of the latest step, kept until the observer has seen them.
    pub(crate) unsupported_operations: Vec<UnsupportedOperation>,
    pub(crate) display: Display,
    pub(crate) peripherals: Peripherals,
    pub(crate) memory: Memory,
    pub(crate) disks: Disks,
    pub(crate) disk_cartridge: Option<DiskCartridge>,
    pub(crate) file_port: Option<FilePort>,
}

impl Board {
    pub(crate) fn new(config: &Config) -> Self {
        let memory = Memory::new(config);
        Self {
            clock: Clock::new(),
            deadline: 0,
            deadline_tick: 0,
            lines: InterruptLines::NONE,
            data_bus: 0,
            unsupported_operations: Vec::new(),
            display: Display::new(config, memory.cartridge_autostarts()),
            peripherals: Peripherals::new(config, memory.cartridge_autostarts()),
            memory,
            disks: config.disks.clone(),
            disk_cartridge: config
                .disks
                .iter()
                .any(Option::is_some)
                .then(|| DiskCartridge::new(config.model.is_dragon())),
            file_port: config.files.clone().map(|all| FilePort::new(all, config.model.is_dragon())),
        }
    }

    /// Brings the devices up to date between steps, and sets the next deadline.
    pub(crate) fn update_devices(&mut self, stop_tick: u64) {
        let now = self.clock.now();
        let sampled = self.clock.second_last_sample();
        if now >= self.display.plan.due {
            self.draw();
        }
        let (lines, change) = self.update_later_devices(sampled);
        self.peripherals.catch_up(now);
        self.lines = lines | self.peripherals.interrupt_lines(sampled);
        let change = change.min(self.peripherals.next_change(sampled));
        self.set_deadline(stop_tick.min(self.display.plan.due).min(change));
    }

    /// The interrupt lines as the next step will see them.
    pub(crate) fn next_lines(&self) -> InterruptLines {
        if self.clock.cycle < self.deadline {
            return self.lines;
        }
        let (now, sampled) = (self.clock.now(), self.clock.second_last_sample());
        if self
            .disk_cartridge
            .as_ref()
            .is_some_and(|own| own.next_change(sampled).is_some_and(|at| at <= now))
        {
            return self.lines_with_disks_ahead(now, sampled);
        }
        let halt = self.disk_cartridge.as_ref().map(|own| own.interrupt_lines(sampled));
        self.peripherals.interrupt_lines_ahead(now, sampled)
            | self.gime_lines(now, sampled)
            | halt.unwrap_or_default()
    }

    #[cold]
    fn lines_with_disks_ahead(&self, now: u64, sampled: u64) -> InterruptLines {
        let (mut disks, mut peripherals) = (self.disks.clone(), self.peripherals.without_sound());
        let own = self.disk_cartridge.clone().map(|mut cartridge| {
            cartridge.catch_up(&mut disks, now, |rising, tick| peripherals.cart_edge(rising, tick));
            cartridge.interrupt_lines(sampled)
        });
        peripherals.interrupt_lines_ahead(now, sampled)
            | self.gime_lines(now, sampled)
            | own.unwrap_or_default()
    }

    fn gime_lines(&self, now: u64, sampled: u64) -> InterruptLines {
        self.display.gime().map(|gime| gime.interrupt_lines(now, sampled)).unwrap_or_default()
    }

    /// Brings the picture up to the beam.
    pub(crate) fn draw(&mut self) {
        self.display.catch_up(self.clock.now(), &self.memory);
    }

    #[inline]
    pub(crate) fn peek(&self, address: u16) -> u8 {
        self.memory.read_mapped(address).unwrap_or_else(|| self.peek_device(address))
    }

    /// Carries out a write, without counting a cycle. Returns whether it was meant for hardware that
    /// this machine may lack.
    pub(crate) fn poke(&mut self, address: u16, data: u8) -> bool {
        if self.memory.is_device(address) {
            return self.write_device(address, data);
        } else if let Some(index) = self.memory.write_index(address) {
            self.draw_before_write(index);
            self.memory.store(index, data);
        }
        address >= 0x8000 && self.memory.lacks_mapped_ram() && self.memory.is_ram(address)
    }

    #[inline(always)]
    fn draw_before_write(&mut self, index: usize) {
        if self.may_have_fetched(index) {
            self.draw_past(index);
        }
    }

    #[inline(always)]
    fn may_have_fetched(&self, index: usize) -> bool {
        self.display.plan.may_have_fetched(index, 1, || self.clock.now())
    }

    /// Whole lines are the quickest to draw, so it tries whether those are enough.
    #[cold]
    fn draw_past(&mut self, index: usize) {
        if let Some(line_start) = self.display.plan.later_line(self.clock.now()) {
            self.display.catch_up(line_start, &self.memory);
        }
        if self.may_have_fetched(index) {
            self.draw();
        }
    }

    #[cold]
    fn read_slowly(&mut self, address: u16) -> u8 {
        self.time_access(address);
        self.memory.read_mapped(address).unwrap_or_else(|| self.read_device(address))
    }

    #[cold]
    fn write_slowly(&mut self, address: u16, data: u8) {
        self.time_access(address);
        if self.poke(address, data) {
            self.log_unsupported(UnsupportedOperation::Write(address, data));
        }
    }

    /// Records an operation for the observer. The deadline ends the run's inner loop, which then
    /// needs no test for this on every step.
    #[cold]
    fn log_unsupported(&mut self, operation: UnsupportedOperation) {
        self.unsupported_operations.push(operation);
        self.set_deadline(0);
    }

    /// At the address-dependent rate, an access to RAM or PIA0 takes a slow cycle.
    fn time_access(&mut self, address: u16) {
        if self.memory.sam().rate() == Rate::AddressDependent
            && (self.memory.is_ram(address) || (0xFF00..=0xFF1F).contains(&address))
        {
            self.clock.stretch_latest_cycle();
            self.set_deadline(self.deadline_tick);
        }
    }

    pub(crate) fn set_deadline(&mut self, tick: u64) {
        self.deadline_tick = tick;
        self.deadline = self.clock.cycle_reaching(tick);
    }
}

impl Bus for Board {
    #[inline(always)]
    fn read(&mut self, address: u16) -> u8 {
        self.clock.cycle += 1;
        self.data_bus = match self.memory.read_plain(address) {
            Some(data) => data,
            None => self.read_slowly(address),
        };
        self.data_bus
    }

    #[inline(always)]
    fn write(&mut self, address: u16, data: u8) {
        self.clock.cycle += 1;
        self.data_bus = data;
        match self.memory.plain_write_index(address) {
            Some(index) => {
                self.draw_before_write(index);
                self.memory.store(index, data);
            }
            None => self.write_slowly(address, data),
        }
    }

    #[inline(always)]
    fn fetch(&mut self, address: u16) -> u8 {
        self.read(address)
    }

    #[inline(always)]
    fn dummy_read(&mut self, address: u16) {
        self.read(address);
    }

    #[inline(always)]
    fn idle(&mut self) {
        self.clock.cycle += 1;
        self.data_bus = self.memory.byte_at_ffff();
    }

    #[inline(always)]
    fn interrupt_lines(&mut self) -> InterruptLines {
        self.lines
    }

    #[inline(always)]
    fn undocumented(&mut self, opcode: u16) {
        self.log_unsupported(UnsupportedOperation::Opcode(opcode));
    }
}
