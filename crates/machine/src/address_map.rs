//! What answers at each of the CPU's addresses, as plain data.

use std::ops::RangeInclusive;

use crate::mmu::Mmu;

/// The addresses of a machine at one moment. It holds until a [`MapRegister`] is written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AddressMap {
    /// In order of address. Together they cover $0000-$FFFF.
    pub areas: Vec<Area>,
    /// The registers that change the areas, or the bytes in them.
    pub registers: Vec<MapRegister>,
}

/// Two of a machine's are equal only if the same bytes answer at each address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MapKey {
    pub(crate) sam: u16,
    pub(crate) rom_half: usize,
    pub(crate) bank: u8,
    pub(crate) mmu: Option<Mmu>,
}

/// A run of addresses that one thing answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    /// The CPU's addresses.
    pub addresses: RangeInclusive<u16>,
    /// What answers there.
    pub kind: AreaKind,
}

/// What answers in an [`Area`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AreaKind {
    /// RAM, at the lowest address at which the CPU sees it.
    Ram {
        /// Where the area's first byte is in the RAM chips, which may hold more than 64K.
        physical: u32,
    },
    /// RAM that the CPU also sees at a lower address.
    Mirror {
        /// The lowest address of the area's first byte.
        of: u16,
    },
    /// ROM.
    Rom,
    /// Device registers, where a read may have an effect too.
    Devices,
    /// Nothing: RAM that is not fitted, or an empty cartridge port.
    Empty,
}

/// A register whose writing changes what answers at other addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapRegister {
    /// Its address.
    pub address: u16,
    /// What it changes.
    pub selects: Selection,
}

/// What a [`MapRegister`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// Where RAM appears, and which part of it.
    Ram,
    /// Which system ROM appears.
    SystemRom,
    /// Which bank of the cartridge appears.
    CartridgeBank,
}

impl AreaKind {
    /// The kind of an area that starts this many bytes further on in the same memory.
    fn after(self, bytes: u16) -> Self {
        match self {
            Self::Ram { physical } => Self::Ram { physical: physical + u32::from(bytes) },
            Self::Mirror { of } => Self::Mirror { of: of.wrapping_add(bytes) },
            other => other,
        }
    }
}

impl AddressMap {
    /// Joins the blocks that continue each other. They must be in order, with no gaps.
    pub(crate) fn new(blocks: impl Iterator<Item = Area>, registers: Vec<MapRegister>) -> Self {
        let mut areas = Vec::<Area>::new();
        for block in blocks {
            let start = *block.addresses.start();
            let end = *block.addresses.end();
            match areas.last_mut() {
                Some(last) if last.kind.after(start - last.addresses.start()) == block.kind => {
                    last.addresses = *last.addresses.start()..=end;
                }
                _ => areas.push(block),
            }
        }
        Self { areas, registers }
    }
}
