//! RAM and ROM, as the SAM or the GIME maps them.
//!
//! They lie in one array, which the CPU reaches through a table of pages. The entry of a page that
//! needs more than a look-up leads past the end, so the bounds check is also the test for that.

use std::sync::Arc;

use cyclescope_m6809::WINDOW;

use crate::addresses::{BLOCK_SIZE, DEVICES, ROM_SIZE, SYSTEM_ROM};
use crate::cartridge::Cartridge;
use crate::decoded::{CodeCache, STRETCH};
use crate::mmu::{Mmu, RomChip};
use crate::sam::{Rate, Sam};
use crate::saved;
use crate::{Config, Model, Ram};

mod page_map;
mod places;

pub(crate) use page_map::PageMap;

// Each byte has an index: those of RAM come first, and then these.
const BASIC: usize = 0x20_0000;
/// The selected bank, and the one after it, which only a CoCo 3 can show.
const CARTRIDGE: usize = BASIC + 2 * ROM_SIZE;
/// A page of $FF, for RAM that is not fitted.
const UNFITTED: usize = CARTRIDGE + 2 * ROM_SIZE;
const END: usize = UNFITTED + 0x100;
/// Between the RAM and the rest, so that no run of bytes can pass from one into the other.
const GAP: usize = 0x100;

#[derive(Clone)]
pub(crate) struct Memory {
    /// At least 64K of RAM, with $FF where none is fitted. After a gap come the bytes from `BASIC`
    /// to `END`.
    bytes: Box<[u8]>,
    ram_size: usize,
    map: Box<PageMap>,
    /// The map as it would be with the SAM's TY bit changed, if that is known.
    map_of_other_type: Option<Box<PageMap>>,
    /// 0 while cycles in RAM and ROM are plain. Otherwise it takes any position past the end.
    plain_shift: usize,
    /// The position of what an internal cycle reads.
    position_of_ffff: usize,
    cache: CodeCache,
    sam: Sam,
    /// A CoCo 3's.
    mmu: Option<Mmu>,
    fitted: Ram,
    rom: Arc<[u8]>,
    /// Where in `rom` the selected part starts.
    rom_half: usize,
    cartridge: Option<Cartridge>,
    bank: u8,
    /// RAM answers at every address, and the SAM has no say.
    is_bare: bool,
}

/// The memory, as the fast path borrows it.
pub(crate) struct Parts<'a> {
    pub(crate) map: &'a PageMap,
    pub(crate) map_of_other_type: Option<&'a PageMap>,
    pub(crate) cache: &'a mut CodeCache,
    /// They end where a window would start in the RAM that is not fitted.
    pub(crate) bytes: &'a mut [u8],
    pub(crate) ram_size: usize,
}

impl Memory {
    pub(crate) fn new(config: &Config) -> Self {
        let ram_size = config.ram.bytes().max(0x1_0000);
        let mut memory = Self {
            bytes: vec![0; ram_size + GAP + END - BASIC].into(),
            ram_size,
            map: PageMap::empty().into(),
            map_of_other_type: None,
            plain_shift: 0,
            position_of_ffff: 0,
            cache: CodeCache::default(),
            sam: Sam::default(),
            mmu: (config.model == Model::Coco3).then(Mmu::new),
            fitted: config.ram,
            rom: config.rom.as_slice().into(),
            rom_half: 0,
            cartridge: config.cartridge.as_deref().map(Cartridge::new),
            bank: 0,
            is_bare: config.model.is_bare(),
        };
        memory.bytes[config.ram.bytes()..].fill(0xFF);
        memory.position_of_ffff =
            memory.position_of(if memory.is_bare { 0xFFFF } else { BASIC + memory.rom_size() - 1 });
        memory.copy_rom();
        memory.copy_cartridge_bank();
        memory.map_pages();
        memory
    }

    pub(crate) fn mapping(&self) -> saved::Mapping {
        saved::Mapping { sam: self.sam.bits(), second_rom: self.rom_half != 0, bank: self.bank }
    }

    pub(crate) fn set_mapping(&mut self, mapping: saved::Mapping) {
        self.set_sam(Sam(mapping.sam));
        self.select_second_rom(mapping.second_rom);
        self.select_cartridge_bank(mapping.bank);
    }

    pub(crate) fn rom(&self) -> &Arc<[u8]> {
        &self.rom
    }

    /// The ROM must have a size that the model allows.
    pub(crate) fn replace_rom(&mut self, rom: &Arc<[u8]>) {
        self.rom = Arc::clone(rom);
        self.rom_half = 0;
        self.copy_rom();
    }

    /// How much of the ROM can be seen at once.
    fn rom_size(&self) -> usize {
        if self.mmu.is_some() { 2 * ROM_SIZE } else { ROM_SIZE }
    }

    /// Puts the selected part of the ROM in its place, if there is a ROM.
    fn copy_rom(&mut self) {
        if let Some(part) = self.rom[self.rom_half..].get(..self.rom_size()) {
            let start = self.position_of(BASIC);
            self.bytes[start..][..part.len()].copy_from_slice(part);
            self.cache.clear();
        }
    }

    pub(crate) fn fitted(&self) -> Ram {
        self.fitted
    }

    pub(crate) fn set_ram<'a>(&mut self, pages: impl Iterator<Item = &'a [u8; 0x100]>) {
        let ram = self.bytes[..self.ram_size].as_chunks_mut().0;
        ram.iter_mut().zip(pages).for_each(|(own, page)| *own = *page);
        self.cache.clear();
    }

    #[inline(always)]
    pub(crate) fn parts(&mut self) -> Parts<'_> {
        let end = self.bytes.len().saturating_sub(END - UNFITTED - (WINDOW - 1));
        let (map, ram_size) = (&*self.map, self.ram_size);
        let map_of_other_type = self.map_of_other_type.as_deref();
        Parts {
            map,
            map_of_other_type,
            cache: &mut self.cache,
            bytes: &mut self.bytes[..end],
            ram_size,
        }
    }

    /// The byte, if reading it takes a plain cycle and does nothing else.
    #[inline(always)]
    pub(crate) fn read_plain(&self, address: u16) -> Option<u8> {
        self.bytes.get(self.map.position(address) + self.plain_shift).copied()
    }

    /// The byte, if its whole page is RAM or ROM.
    #[inline(always)]
    pub(crate) fn read_mapped(&self, address: u16) -> Option<u8> {
        self.bytes.get(self.map.position(address)).copied()
    }

    /// Where a write goes, if it takes a plain cycle.
    #[inline(always)]
    pub(crate) fn plain_write_index(&self, address: u16) -> Option<usize> {
        Some(self.map.position(address) + self.plain_shift).filter(|&index| index < self.ram_size)
    }

    /// The byte of RAM or ROM at an address, if there is one. It does not use the table of pages.
    pub(crate) fn read(&self, address: u16) -> Option<u8> {
        self.read_index(address).map(|index| self.bytes[self.position_of(index)])
    }

    /// The RAM that a write reaches, by its physical address.
    #[inline(always)]
    pub(crate) fn write_index(&self, address: u16) -> Option<usize> {
        Some(self.map.position(address)).filter(|&index| index < self.ram_size)
    }

    /// The same, worked out without the table of pages.
    #[cfg(test)]
    pub(crate) fn decode_write(&self, address: u16) -> Option<usize> {
        self.ram_index(address).filter(|&index| index < BASIC)
    }

    /// Stores a byte of RAM, by its physical address.
    #[inline(always)]
    pub(crate) fn store(&mut self, index: usize, data: u8) {
        self.bytes[index] = data;
        self.cache.forget_byte(index);
    }

    /// Two addresses of the same RAM lie a multiple of this apart.
    fn mirror_period(&self) -> usize {
        if self.mmu.is_some() { BLOCK_SIZE } else { usize::from(self.ram_address_mask()) + 1 }
    }

    /// Whether this address is given to the RAM.
    #[inline]
    pub(crate) fn is_ram(&self, address: u16) -> bool {
        match &self.mmu {
            Some(mmu) => {
                address < DEVICES.start && (self.sam.all_ram() || mmu.rom_at(address).is_none())
            }
            None => address <= self.last_ram_address(),
        }
    }

    fn last_ram_address(&self) -> u16 {
        match (self.is_bare, self.sam.all_ram()) {
            (true, _) => 0xFFFF,
            (false, true) => DEVICES.start - 1,
            (false, false) => SYSTEM_ROM.start - 1,
        }
    }

    pub(crate) fn is_device(&self, address: u16) -> bool {
        !self.is_bare && DEVICES.contains(&address)
    }

    pub(crate) fn ram(&self) -> &[u8] {
        &self.bytes[..self.ram_size]
    }

    /// The SAM's address lines that reach the RAM. A 32K machine has no use for A15.
    pub(crate) fn ram_address_mask(&self) -> u16 {
        if self.is_bare {
            return 0xFFFF;
        }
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
        let old = std::mem::replace(&mut self.sam, sam);
        let is_plain = sam.rate() != Rate::AddressDependent && !self.lacks_mapped_ram();
        self.plain_shift = if is_plain { 0 } else { self.bytes.len() };
        if !old.places_ram_like(sam) {
            self.map_pages();
        } else if old.all_ram() != sam.all_ram() {
            self.change_map_type();
        }
    }

    /// Whether the SAM maps 64K of RAM in a machine that has less. Each write above 32K is then
    /// reported, so none is plain.
    #[inline]
    pub(crate) fn lacks_mapped_ram(&self) -> bool {
        self.sam.all_ram() && self.fitted.bytes() < 0x1_0000
    }

    pub(crate) fn mmu(&self) -> Option<Mmu> {
        self.mmu
    }

    /// It does nothing on a machine that has none.
    pub(crate) fn set_mmu(&mut self, mmu: Mmu) {
        let Some(old) = self.mmu.filter(|&old| old != mmu) else { return };
        (self.mmu, self.map_of_other_type) = (Some(mmu), None);
        for start in (0..=0xFFFF).step_by(STRETCH).filter(|&at| !old.maps_like(&mmu, at)) {
            self.map_stretch(start);
        }
    }

    pub(crate) fn remove_cartridge(&mut self) {
        self.cartridge = None;
        self.map_pages();
    }

    pub(crate) fn cartridge_autostarts(&self) -> bool {
        self.cartridge.as_ref().is_some_and(Cartridge::autostarts)
    }

    pub(crate) fn select_cartridge_bank(&mut self, number: u8) {
        let old = std::mem::replace(&mut self.bank, number);
        if self.cartridge_bank(old) != self.cartridge_bank(number) {
            self.copy_cartridge_bank();
            self.map_pages();
        }
    }

    /// The bank that a number selects.
    fn cartridge_bank(&self, number: u8) -> usize {
        self.cartridge.as_ref().map_or(0, |cartridge| cartridge.bank_index(number).into())
    }

    fn copy_cartridge_bank(&mut self) {
        let (start, size) = (self.position_of(CARTRIDGE), self.rom_size());
        if let Some(cartridge) = &self.cartridge {
            for (own, offset) in self.bytes[start..][..size].chunks_mut(ROM_SIZE).zip(0..) {
                own.copy_from_slice(cartridge.bank(self.bank.wrapping_add(offset)));
            }
        }
    }

    /// Switches to the Dragon 64's second ROM, if there is one, or back.
    pub(crate) fn select_second_rom(&mut self, second: bool) {
        let half = if second && self.rom.len() > self.rom_size() { ROM_SIZE } else { 0 };
        if std::mem::replace(&mut self.rom_half, half) != half {
            self.copy_rom();
        }
    }

    #[inline(always)]
    pub(crate) fn byte_at_ffff(&self) -> u8 {
        self.bytes.get(self.position_of_ffff).copied().unwrap_or_default()
    }

    /// Where in `bytes` the byte with an index is.
    fn position_of(&self, index: usize) -> usize {
        index.checked_sub(BASIC).map_or(index, |offset| self.ram_size + GAP + offset)
    }

    #[inline]
    fn ram_index(&self, address: u16) -> Option<usize> {
        if !self.is_ram(address) {
            return None;
        } else if let Some(mmu) = &self.mmu {
            let index =
                usize::from(mmu.block_at(address)) * BLOCK_SIZE + usize::from(address) % BLOCK_SIZE;
            return Some(index & (self.ram_size - 1));
        }
        let page = if self.sam.upper_page() && !self.sam.all_ram() { 0x8000 } else { 0 };
        let index = usize::from((address | page) & self.ram_address_mask());
        Some(if index < self.fitted.bytes() { index } else { UNFITTED })
    }

    #[inline]
    fn read_index(&self, address: u16) -> Option<usize> {
        self.ram_index(address).or_else(|| {
            let chip = match (address, &self.mmu) {
                _ if DEVICES.contains(&address) => None,
                (0xFFE0.., _) | (..0xC000, None) => Some(RomChip::Internal),
                (_, None) => Some(RomChip::Cartridge),
                (_, Some(mmu)) => mmu.rom_at(address),
            };
            match chip? {
                RomChip::Internal => Some(BASIC + usize::from(address) % self.rom_size()),
                RomChip::Cartridge => {
                    let offset = (usize::from(address) ^ ROM_SIZE) % (2 * ROM_SIZE);
                    self.cartridge.as_ref().map(|_| CARTRIDGE + offset)
                }
            }
        })
    }
}
