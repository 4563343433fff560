//! Where each address really leads: its place, its mirrors, and the whole map as data.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{CARTRIDGE, Memory, UNFITTED};
use crate::Place;
use crate::address_map::{AddressMap, Area, AreaKind, MapKey, MapRegister, Selection};
use crate::addresses::{
    BANK_SELECT, BLOCK_SIZE, DEVICES, GIME_INIT, GIME_TASK, MMU, PIA0, PIA1, ROM_SIZE, SYSTEM_ROM,
};
use crate::cartridge::Cartridge;
use crate::sam::Sam;

/// The address lines that a PIA ignores.
const PIA_MIRROR_BITS: u16 = 0x1C;

impl Memory {
    pub(crate) fn place(&self, address: u16) -> Place {
        let is_cartridge =
            self.read_index(address).is_some_and(|at| (CARTRIDGE..UNFITTED).contains(&at));
        match (self.write_index(address), self.cartridge.as_ref().filter(|_| is_cartridge)) {
            (Some(index), _) if self.mmu.is_some() => Place {
                bank: Some(self.fitted.first_block() + (index / BLOCK_SIZE) as u8),
                address,
            },
            (Some(index), _) => (index as u16).into(),
            (_, Some(cartridge)) if cartridge.has_banks() => {
                let later = u8::from(address & ROM_SIZE as u16 == 0);
                Place { bank: Some(cartridge.bank_index(self.bank.wrapping_add(later))), address }
            }
            (_, Some(cartridge)) => (0xC000 | (address & (cartridge.chip_size - 1) as u16)).into(),
            _ if (PIA0..BANK_SELECT).contains(&address) => (address & !PIA_MIRROR_BITS).into(),
            _ if address >= DEVICES.end && self.mmu.is_none() => (address - ROM_SIZE as u16).into(),
            _ => address.into(),
        }
    }

    pub(crate) fn is_at(&self, address: u16, place: Place) -> bool {
        let own = self.place(address);
        if self.mmu.is_some() && self.is_ram(address) {
            let is_alike = usize::from(address ^ place.address) % BLOCK_SIZE == 0;
            return is_alike && own.bank == place.bank.or_else(|| self.place(place.address).bank);
        }
        place.bank.is_none_or(|_| own.bank == place.bank)
            && (address == place.address || own.address == self.place(place.address).address)
    }

    #[inline]
    pub(crate) fn has_banks(&self) -> bool {
        self.mmu.is_some() || self.has_cartridge_banks()
    }

    fn has_cartridge_banks(&self) -> bool {
        self.cartridge.as_ref().is_some_and(Cartridge::has_banks)
    }

    /// Changes whenever the places in an address's page do.
    #[inline]
    pub(crate) fn page_key(&self, address: u16) -> u32 {
        self.map.page_key(address)
    }

    /// Every address that is this one's place, or would be if RAM or ROM were mapped there.
    pub(crate) fn mirrors(&self, address: u16) -> Vec<u16> {
        let every = |period: usize, addresses: Range<u16>| {
            let first = usize::from(addresses.start) + usize::from(address) % period;
            let mirrors = (first..addresses.end.into()).step_by(period).map(|at| at as u16);
            addresses.contains(&address).then_some(mirrors).into_iter().flatten()
        };
        let mut mirrors = vec![address];
        if self.mmu.is_some() {
            mirrors.extend(every(BLOCK_SIZE, 0..DEVICES.start));
        }
        if !self.is_bare {
            // The SAM's page bit moves the upper 32K down.
            mirrors.extend(every(self.mirror_period().min(0x8000), 0..DEVICES.start));
            let chip_size = self.cartridge.as_ref().map_or(ROM_SIZE, |own| own.chip_size);
            mirrors.extend(every(chip_size, SYSTEM_ROM.end..DEVICES.start));
            mirrors.extend(every(4, PIA0..PIA1).chain(every(4, PIA1..BANK_SELECT)));
            mirrors.extend((address & 0xBFE0 == 0xBFE0).then_some(address ^ ROM_SIZE as u16));
        }
        mirrors
    }

    pub(crate) fn map_key(&self) -> MapKey {
        let Self { rom_half, bank, mmu, .. } = *self;
        MapKey { sam: self.sam.bits() & Sam::MAPPING_BITS, rom_half, bank, mmu }
    }

    pub(crate) fn address_map(&self) -> AddressMap {
        // The vectors are the smallest area.
        const SMALLEST: u16 = 0x20;
        let mut lowest_addresses = BTreeMap::new();
        let parts = (0..=0xFFFF).step_by(SMALLEST.into()).map(|start| {
            let kind = match self.write_index(start) {
                Some(index) => match *lowest_addresses.entry(index).or_insert(start) {
                    lowest if lowest == start => AreaKind::Ram { physical: index as u32 },
                    lowest => AreaKind::Mirror { of: lowest },
                },
                None if self.is_device(start) => AreaKind::Devices,
                None if !self.is_ram(start) && self.read(start).is_some() => AreaKind::Rom,
                None => AreaKind::Empty,
            };
            Area { addresses: start..=start + (SMALLEST - 1), kind }
        });
        AddressMap::new(parts, self.map_registers())
    }

    fn map_registers(&self) -> Vec<MapRegister> {
        let mut registers = Vec::new();
        let mut add = |addresses: &[u16], selects| {
            registers.extend(addresses.iter().map(|&address| MapRegister { address, selects }));
        };
        if self.rom.len() > self.rom_size() {
            add(&[PIA1 + 2, PIA1 + 3], Selection::SystemRom);
        }
        if self.has_cartridge_banks() {
            add(&[BANK_SELECT], Selection::CartridgeBank);
        }
        if self.mmu.is_some() {
            add(&Vec::from_iter([GIME_INIT, GIME_TASK].into_iter().chain(MMU)), Selection::Ram);
        }
        if !self.is_bare {
            add(&Sam::MAPPING_ADDRESSES, Selection::Ram);
        }
        registers
    }
}
