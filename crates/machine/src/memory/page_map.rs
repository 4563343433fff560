//! Where each of the CPU's addresses leads, as tables.

use super::{BASIC, CARTRIDGE, Memory, UNFITTED};
use crate::addresses::ROM_SIZE;
use crate::decoded::{CODE_END, STRETCH, Stretch};

/// Added to any address, this gives a position past the end of the bytes.
const UNMAPPED: u32 = 0x80_0000;

#[derive(Clone)]
pub(crate) struct PageMap {
    /// For each page, what to add to an address to get its position in the memory's bytes. The last
    /// entry is for a word that runs past $FFFF.
    offsets: [u32; 0x101],
    /// What each stretch of addresses shows, for decoded code.
    stretches: [Stretch; 0x1_0000 / STRETCH],
    /// The bank of each, where several share its addresses.
    banks: [Option<u8>; 0x1_0000 / STRETCH],
}

impl PageMap {
    pub(super) fn empty() -> Self {
        Self { offsets: [UNMAPPED; 0x101], stretches: [Stretch::NONE; _], banks: [None; _] }
    }

    /// Where in the memory's bytes an address leads. It is past their end if its page has a device,
    /// or nothing.
    #[inline(always)]
    pub(crate) fn position(&self, address: u16) -> usize {
        self.offsets[usize::from(address >> 8)].wrapping_add(address.into()) as usize
    }

    /// The same, if `count` bytes from there lie together.
    #[inline(always)]
    pub(crate) fn position_of_run(&self, address: u16, count: u8) -> Option<usize> {
        let page = usize::from(address >> 8);
        let is_in_one_page = (address as u8).checked_add(count - 1).is_some();
        (is_in_one_page || self.continues(page)).then(|| self.position(address))
    }

    #[cold]
    #[inline(always)]
    fn continues(&self, page: usize) -> bool {
        self.offsets[page + 1] == self.offsets[page]
    }

    /// The bank of an address below [`CODE_END`].
    #[inline(always)]
    pub(crate) fn bank(&self, address: u16) -> Option<u8> {
        self.banks[usize::from(address) / STRETCH]
    }

    /// Changes whenever the places in an address's page do.
    #[inline(always)]
    pub(crate) fn page_key(&self, address: u16) -> u32 {
        self.position(address & 0xFF00) as u32 | u32::from(self.bank(address).unwrap_or(0)) << 24
    }

    #[inline(always)]
    pub(crate) fn stretch(&self, address: u16) -> Stretch {
        self.stretches[usize::from(address) / STRETCH]
    }
}

impl Memory {
    /// Works out the map again, after a change to anything that decides it.
    pub(super) fn map_pages(&mut self) {
        self.map_of_other_type = None;
        for start in (0..=0xFFFF).step_by(STRETCH) {
            self.map_stretch(start);
        }
    }

    /// Changes to the map for the SAM's other map type. The old one is kept, since some programs
    /// change back and forth for every byte that they copy. That is of no use with less than 64K.
    pub(super) fn change_map_type(&mut self) {
        if let Some(other) = &mut self.map_of_other_type {
            return std::mem::swap(&mut self.map, other);
        }
        let old = self.map.clone();
        self.map_pages();
        self.map_of_other_type = (self.fitted.bytes() >= 0x1_0000).then_some(old);
    }

    /// Maps the stretch that starts at an address.
    pub(super) fn map_stretch(&mut self, start: u16) {
        let index = self.read_index(start);
        let first = usize::from(start >> 8);
        self.map.stretches[usize::from(start) / STRETCH] = match index {
            Some(index @ ..BASIC) => Stretch::of_ram(index, start),
            Some(index @ ..CARTRIDGE) => Stretch::of_rom(index - BASIC, start),
            Some(index @ ..UNFITTED) => {
                let offset = index - CARTRIDGE;
                let bank = self.cartridge_bank(self.bank.wrapping_add((offset / ROM_SIZE) as u8));
                Stretch::of_cartridge(bank * ROM_SIZE + offset % ROM_SIZE, start)
            }
            _ => Stretch::NONE,
        };
        let pages = first..first + STRETCH / 0x100;
        let offset = self.page_offset(start, index);
        self.map.offsets[pages.clone()].fill(offset);
        // All the pages of a stretch continue its first, but for those with no RAM and the last two.
        let own_from = if index == Some(UNFITTED) { first } else { usize::from(CODE_END >> 8) };
        for page in own_from.max(first)..pages.end {
            let address = (page as u16) << 8;
            self.map.offsets[page] = self.page_offset(address, self.read_index(address));
        }
        self.map.banks[usize::from(start) / STRETCH] = self.place(start).bank;
    }

    fn page_offset(&self, address: u16, index: Option<usize>) -> u32 {
        index.map_or(UNMAPPED, |at| (self.position_of(at) as u32).wrapping_sub(address.into()))
    }
}
