//! Which device answers at each address from $FF00, and how the devices drive each other.

use cyclescope_m6809::InterruptLines;

use super::Board;
use crate::addresses::{BANK_SELECT, GIME_CONTROL, MMU, PALETTE, PIA1, SAM, SOUND_CHIP};
use crate::display::VideoChip;
use crate::mmu::Mmu;
use crate::sam::Sam;
use crate::storage::{DiskCartridge, Disks, FilePort};
use crate::unsupported::UnsupportedOperation;

/// A GIME drives only the low six bits of a read.
const FLOATING_BITS: u8 = 0xC0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Device {
    Pia,
    Disks,
    /// A cartridge's bank register and sound chip.
    Cartridge,
    FilePort,
    Gime,
    Mmu,
    Sam,
    /// Nothing, though another machine has something here.
    Absent,
    Nothing,
}

impl Board {
    pub(crate) fn reset(&mut self) {
        let now = self.clock.now();
        self.set_sam(Sam::default());
        if self.memory.mmu().is_some() {
            GIME_CONTROL.chain(PALETTE).for_each(|address| self.write_gime(address, 0));
            self.memory.set_mmu(Mmu::new());
        }
        self.peripherals.reset(now);
        if let Some(cartridge) = &mut self.disk_cartridge {
            cartridge.reset(&self.disks, now);
        }
        self.follow_pia_outputs();
        self.memory.select_cartridge_bank(0);
        self.set_deadline(0);
    }

    #[inline]
    fn device_at(&self, address: u16) -> Device {
        let mmu = self.memory.mmu();
        match address {
            0xFF10..=0xFF1F | 0xFF30..=0xFF3F if mmu.is_some() => Device::Nothing,
            0xFF00..=0xFF3F => Device::Pia,
            _ if DiskCartridge::ADDRESSES.contains(&address) => match &self.disk_cartridge {
                _ if mmu.is_some_and(|own| !own.has_cartridge_io()) => Device::Nothing,
                Some(_) => Device::Disks,
                None => Device::Cartridge,
            },
            0xFF50..=0xFF5F => Device::Absent,
            _ if FilePort::ADDRESSES.contains(&address) => Device::FilePort,
            _ if SAM.contains(&address) => Device::Sam,
            0xFF90..=0xFFAF if mmu.is_none() => Device::Absent,
            _ if MMU.contains(&address) => Device::Mmu,
            0xFF90..=0xFFBF if mmu.is_some() => Device::Gime,
            _ => Device::Nothing,
        }
    }

    /// What a read would give, where there is no RAM or ROM for a whole page.
    pub(super) fn peek_device(&self, address: u16) -> u8 {
        let now = self.clock.now();
        let floating = |bits: u8| bits & !FLOATING_BITS | self.data_bus & FLOATING_BITS;
        let byte = match self.device_at(address) {
            Device::Pia => Some(self.peripherals.peek(address, now)),
            Device::Disks => {
                self.disk_cartridge.as_ref().and_then(|own| own.peek(address, &self.disks, now))
            }
            Device::FilePort => self.file_port.as_ref().map(|port| port.peek(address)),
            Device::Gime => {
                self.display.gime().and_then(|gime| gime.peek(address, now)).map(floating)
            }
            Device::Mmu => {
                self.memory.mmu().map(|mmu| floating(mmu.blocks[usize::from(address - MMU.start)]))
            }
            _ => self.memory.read(address),
        };
        byte.unwrap_or(self.data_bus)
    }

    #[inline(never)]
    pub(super) fn read_device(&mut self, address: u16) -> u8 {
        let (device, now) = (self.device_at(address), self.clock.now());
        self.catch_up_disks();
        if device == Device::Pia {
            let (data, affects_interrupts) = self.peripherals.read(address, now);
            if affects_interrupts {
                self.set_deadline(0);
            }
            return data;
        }
        let data = self.peek_device(address);
        match device {
            Device::Disks => self.use_disks(|own, _| own.after_read(address, now)),
            Device::FilePort => _ = self.file_port.as_mut().map(|port| port.read(address)),
            Device::Gime
                if self.display.gime_mut().is_some_and(|own| own.after_read(address, now)) =>
            {
                self.set_deadline(0);
            }
            Device::Cartridge | Device::Absent => {
                self.log_unsupported(UnsupportedOperation::Read(address))
            }
            // A disk system's ROM would be here.
            _ if matches!(address, 0xC000..=0xDFFF) => {
                self.log_unsupported(UnsupportedOperation::Read(address))
            }
            _ => {}
        }
        data
    }

    /// Returns whether another machine would have taken the write in another way.
    pub(super) fn write_device(&mut self, address: u16, data: u8) -> bool {
        let (device, now) = (self.device_at(address), self.clock.now());
        self.catch_up_disks();
        match device {
            Device::Pia => self.write_pia(address, data),
            Device::Disks => {
                self.use_disks(|own, disks| own.write(address, data, disks, now));
                if address == BANK_SELECT && self.memory.cartridge_autostarts() {
                    self.memory.select_cartridge_bank(data);
                }
            }
            Device::Cartridge if address == BANK_SELECT => self.memory.select_cartridge_bank(data),
            Device::Cartridge if address == SOUND_CHIP => {
                self.peripherals.catch_up(now);
                self.peripherals.sound.write_chip(data, now);
            }
            Device::FilePort => {
                if let Some(port) = &mut self.file_port {
                    port.write((address, data), &mut self.disks, &mut self.peripherals.tape, now);
                }
            }
            Device::Gime => self.write_gime(address, data),
            Device::Mmu => self.write_mmu(address, data),
            Device::Sam => {
                let sam = self.memory.sam().after_write(address);
                self.set_sam(if self.memory.mmu().is_some() { sam.in_gime() } else { sam });
            }
            _ => {}
        }
        matches!(device, Device::Cartridge | Device::Absent)
    }

    /// Brings the GIME's interrupts and the disks up to date. Returns their lines as the CPU sampled
    /// them at `sampled`, and the tick at which those could next differ.
    pub(super) fn update_later_devices(&mut self, sampled: u64) -> (InterruptLines, u64) {
        let (mut lines, mut change) = (InterruptLines::NONE, u64::MAX);
        let now = self.clock.now();
        self.catch_up_disks();
        if let Some(gime) = self.display.gime_mut() {
            gime.catch_up(now);
            lines = gime.interrupt_lines(now, sampled);
            change = gime.next_change(sampled).unwrap_or(change);
        }
        if let Some(cartridge) = &mut self.disk_cartridge {
            change = change.min(cartridge.next_change(sampled).unwrap_or(change));
            lines = lines | cartridge.take_interrupt_lines(sampled);
        }
        (lines, change)
    }

    /// The GIME interrupts when a row of the keyboard goes low.
    pub(crate) fn follow_keyboard(&mut self) {
        let now = self.clock.now();
        if let Some(gime) = self.display.gime_mut()
            && gime.follow_keyboard(self.peripherals.is_any_row_low(now), now)
        {
            self.set_deadline(0);
        }
    }

    #[inline]
    pub(crate) fn catch_up_disks(&mut self) {
        let Some(cartridge) = &mut self.disk_cartridge else { return };
        let move_cart = |rising, tick| self.peripherals.cart_edge(rising, tick);
        if cartridge.catch_up(&mut self.disks, self.clock.now(), move_cart) {
            self.set_deadline(0);
        }
    }

    fn use_disks(&mut self, change: impl FnOnce(&mut DiskCartridge, &Disks)) {
        let Some(cartridge) = &mut self.disk_cartridge else { return };
        let cart = cartridge.cart();
        change(cartridge, &self.disks);
        if cartridge.cart() != cart {
            self.peripherals.cart_edge(!cart, self.clock.now());
        }
        self.set_deadline(0);
    }

    fn write_pia(&mut self, address: u16, data: u8) {
        if self.peripherals.write(address, data, self.clock.now()) {
            self.set_deadline(0);
        }
        if self.memory.mmu().is_some()
            && address & !0x0C == PIA1 + 2
            && self.peripherals.has_mode_data_selected()
        {
            self.draw();
            self.display.gime_mut().into_iter().for_each(|gime| gime.set_vdg_mode(data));
            self.draw();
        }
        self.follow_pia_outputs();
    }

    fn write_mmu(&mut self, address: u16, data: u8) {
        if let Some(mmu) = self.memory.mmu() {
            self.memory.set_mmu(mmu.after_write(address, data));
        }
    }

    fn write_gime(&mut self, address: u16, data: u8) {
        let now = self.clock.now();
        self.draw();
        self.peripherals.catch_up(now);
        if let Some(gime) = self.display.gime_mut() {
            gime.write(address, data, now);
            self.peripherals.follow_timetable(gime.timetable, now);
        }
        self.write_mmu(address, data);
        self.draw();
        self.set_deadline(0);
    }

    fn follow_pia_outputs(&mut self) {
        let pins = self.peripherals.vdg_pins();
        if matches!(&self.display.chip, VideoChip::Vdg(video) if video.pins() != pins) {
            self.draw();
            if let VideoChip::Vdg(video) = &mut self.display.chip {
                video.set_pins(pins);
            }
        }
        self.follow_keyboard();
        self.memory.select_second_rom(self.peripherals.second_rom_selected());
    }

    fn set_sam(&mut self, sam: Sam) {
        let old = self.memory.sam();
        if sam.is_alike_but_for_map_type(old) {
            return self.memory.set_sam(sam);
        }
        self.draw();
        self.memory.set_sam(sam);
        self.display.follow_sam(self.clock.now(), &self.memory);
        if sam.rate() != old.rate() {
            self.clock.set_rate(sam.rate());
        }
        self.set_deadline(0);
    }
}
