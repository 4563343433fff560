//! RAM and ROM, as the SAM maps them.
//!
//! Everything lies in one array. A page table gives each page's offset, or an offset past the end
//! for a page that needs more than a look-up, so the bounds check is also the test for that.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::cartridge::Cartridge;
use crate::sam::{Rate, Sam};
use crate::{Config, Ram};

pub(crate) const ROM_SIZE: usize = 0x4000;

const BASIC: usize = 0x1_0000;
const CARTRIDGE: usize = BASIC + ROM_SIZE;
/// A page of $FF, for RAM that is not fitted.
const UNFITTED: usize = CARTRIDGE + ROM_SIZE;
/// A page that takes the writes which reach nothing.
const SINK: usize = UNFITTED + 0x100;
const END: usize = SINK + 0x100;

#[derive(Clone)]
pub(crate) struct Memory {
    read_pages: [u32; 0x100],
    write_pages: [u32; 0x100],
    bytes: [u8; END],
    sam: Sam,
    fitted: Ram,
    rom: Arc<[u8]>,
    rom_half: usize,
    cartridge: Option<Cartridge>,
    bank: u8,
}

/// What is switched in.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Switches {
    sam: u16,
    second_rom: bool,
    bank: u8,
}

impl Memory {
    pub(crate) fn new(config: &Config) -> Self {
        let mut memory = Self {
            read_pages: [0; 0x100],
            write_pages: [0; 0x100],
            bytes: [0; END],
            sam: Sam::default(),
            fitted: config.ram,
            rom: config.rom.as_slice().into(),
            rom_half: 0,
            cartridge: config.cartridge.as_deref().map(Cartridge::new),
            bank: 0,
        };
        memory.bytes[config.ram.bytes()..SINK].fill(0xFF);
        memory.bytes[BASIC..CARTRIDGE].copy_from_slice(&config.rom[..ROM_SIZE]);
        memory.select_cartridge_bank(0);
        memory.map_pages();
        memory
    }

    pub(crate) fn switches(&self) -> Switches {
        Switches { sam: self.sam.bits(), second_rom: self.rom_half != 0, bank: self.bank }
    }

    pub(crate) fn set_switches(&mut self, switches: Switches) {
        self.set_sam(Sam(switches.sam));
        self.select_second_rom(switches.second_rom);
        self.select_cartridge_bank(switches.bank);
    }

    pub(crate) fn rom(&self) -> &Arc<[u8]> {
        &self.rom
    }

    /// The ROM has one or two whole halves.
    pub(crate) fn replace_rom(&mut self, rom: &Arc<[u8]>) {
        (self.rom, self.rom_half) = (Arc::clone(rom), 0);
        self.bytes[BASIC..CARTRIDGE].copy_from_slice(&rom[..ROM_SIZE]);
    }

    pub(crate) fn fitted(&self) -> Ram {
        self.fitted
    }

    pub(crate) fn ram_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..BASIC]
    }

    /// The byte, if the page table can serve it.
    #[inline(always)]
    pub(crate) fn read_paged(&self, address: u16) -> Option<u8> {
        self.bytes.get(Self::index(&self.read_pages, address)).copied()
    }

    /// Where a write goes, if the page table can say.
    #[inline(always)]
    pub(crate) fn write_index_paged(&self, address: u16) -> Option<usize> {
        Some(Self::index(&self.write_pages, address)).filter(|&index| index < END)
    }

    /// The byte of RAM or ROM at an address, if there is one.
    pub(crate) fn read(&self, address: u16) -> Option<u8> {
        self.read_index(address).map(|index| self.bytes[index])
    }

    /// Where a write goes. Below $10000 it is a RAM address as video sees it.
    pub(crate) fn write_index(&self, address: u16) -> usize {
        self.ram_index(address).filter(|&index| index < UNFITTED).unwrap_or(SINK)
    }

    #[inline(always)]
    pub(crate) fn store(&mut self, index: usize, data: u8) {
        self.bytes[index] = data;
    }

    /// Whether the SAM gives this address to the RAM.
    pub(crate) fn is_ram(&self, address: u16) -> bool {
        address < if self.sam.all_ram() { 0xFF00 } else { 0x8000 }
    }

    /// All 64K, with $FF where none is fitted.
    pub(crate) fn ram(&self) -> &[u8] {
        &self.bytes[..BASIC]
    }

    /// The address lines that reach the RAM. A 32K machine has no use for A15.
    pub(crate) fn ram_address_mask(&self) -> u16 {
        self.sam.ram_address_mask() & if self.fitted == Ram::K32 { 0x7FFF } else { 0xFFFF }
    }

    pub(crate) fn screen_is_blank(&self) -> bool {
        let byte = |offset: u16| {
            let address = self.sam.video_base().wrapping_add(offset) & self.ram_address_mask();
            self.bytes[usize::from(address)]
        };
        (1..self.sam.screen_size()).all(|offset| byte(offset) == byte(0))
    }

    pub(crate) fn sam(&self) -> Sam {
        self.sam
    }

    pub(crate) fn set_sam(&mut self, sam: Sam) {
        if !std::mem::replace(&mut self.sam, sam).maps_like(sam) {
            self.map_pages();
        }
    }

    pub(crate) fn cartridge_autostarts(&self) -> bool {
        self.cartridge.as_ref().is_some_and(Cartridge::autostarts)
    }

    pub(crate) fn select_cartridge_bank(&mut self, number: u8) {
        self.bank = number;
        if let Some(cartridge) = &self.cartridge {
            self.bytes[CARTRIDGE..UNFITTED].copy_from_slice(cartridge.bank(number));
        }
    }

    /// Switches to the Dragon 64's second ROM, if there is one, or back.
    pub(crate) fn select_second_rom(&mut self, second: bool) {
        let half = if second { ROM_SIZE % self.rom.len() } else { 0 };
        if std::mem::replace(&mut self.rom_half, half) != half {
            self.bytes[BASIC..CARTRIDGE].copy_from_slice(&self.rom[half..][..ROM_SIZE]);
        }
    }

    /// What an internal cycle reads.
    #[inline(always)]
    pub(crate) fn byte_at_ffff(&self) -> u8 {
        self.bytes[CARTRIDGE - 1]
    }

    #[inline(always)]
    fn index(pages: &[u32; 0x100], address: u16) -> usize {
        pages[usize::from(address >> 8)] as usize + usize::from(address & 0xFF)
    }

    fn ram_index(&self, address: u16) -> Option<usize> {
        let page = if self.sam.upper_page() && !self.sam.all_ram() { 0x8000 } else { 0 };
        let index = usize::from((address | page) & self.ram_address_mask());
        let fitted = index < self.fitted.bytes();
        self.is_ram(address).then_some(if fitted { index } else { UNFITTED })
    }

    fn read_index(&self, address: u16) -> Option<usize> {
        let offset = usize::from(address) % ROM_SIZE;
        self.ram_index(address).or(match address {
            0x8000..=0xBFFF | 0xFFE0.. => Some(BASIC + offset),
            0xC000..=0xFEFF if self.cartridge.is_some() => Some(CARTRIDGE + offset),
            _ => None,
        })
    }

    fn map_pages(&mut self) {
        let ram_needs_timing = self.sam.rate() == Rate::AddressDependent;
        for page in 0..=0xFF_u8 {
            let address = u16::from_be_bytes([page, 0]);
            let (read, write) = if page == 0xFF || (ram_needs_timing && self.is_ram(address)) {
                (END, END)
            } else {
                (self.read_index(address).unwrap_or(END), self.write_index(address))
            };
            self.read_pages[usize::from(page)] = read as u32;
            self.write_pages[usize::from(page)] = write as u32;
        }
    }
}
