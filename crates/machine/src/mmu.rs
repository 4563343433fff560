//! The part of a CoCo 3's GIME that maps memory: eight slots of 8K, each of which shows a block.

use serde::{Deserialize, Serialize};

use crate::addresses::{BLOCK_SIZE, GIME_INIT, GIME_TASK, MMU};

const IS_ON: u8 = 0x40;
const HAS_CONSTANT_PAGE: u8 = 0x08;
const HAS_CARTRIDGE_IO: u8 = 0x04;
const ROM_MAP: u8 = 0x03;
/// The block of slot 0 while the MMU is off. The other slots have the next ones.
pub const FIRST_USUAL_BLOCK: u8 = 0x38;
pub(crate) const CONSTANT_PAGE: u16 = 0xFE00;

/// What a slot shows unless the SAM's TY bit is set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RomChip {
    Internal,
    Cartridge,
}

/// Saved states hold these fields in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mmu {
    /// The eight of task 0, and then those of task 1.
    pub(crate) blocks: [u8; 16],
    init: u8,
    task: u8,
}

impl Mmu {
    pub(crate) fn new() -> Self {
        Self {
            blocks: std::array::from_fn(|at| FIRST_USUAL_BLOCK + at as u8 % 8),
            init: 0,
            task: 0,
        }
    }

    /// It ignores the registers that are not its own.
    pub(crate) fn after_write(mut self, address: u16, data: u8) -> Self {
        match address {
            GIME_INIT => {
                self.init = data & (IS_ON | HAS_CONSTANT_PAGE | HAS_CARTRIDGE_IO | ROM_MAP)
            }
            GIME_TASK => self.task = data & 1,
            _ if MMU.contains(&address) => self.blocks[usize::from(address - MMU.start)] = data,
            _ => {}
        }
        self
    }

    /// Whether the two map every address in the slot of this one alike.
    pub(crate) fn maps_like(&self, other: &Self, address: u16) -> bool {
        self.init == other.init && self.block_at(address) == other.block_at(address)
    }

    /// Whether $FF40-$FF4F reach the cartridge.
    pub(crate) fn has_cartridge_io(&self) -> bool {
        self.init & HAS_CARTRIDGE_IO != 0
    }

    #[inline]
    pub(crate) fn block_at(&self, address: u16) -> u8 {
        let slot = usize::from(address) / BLOCK_SIZE;
        if self.init & IS_ON == 0 || self.is_constant(address) {
            return FIRST_USUAL_BLOCK + slot as u8;
        }
        self.blocks[usize::from(self.task & 1) * 8 + slot]
    }

    /// The block chooses only the chip. The CPU's address chooses the byte.
    #[inline]
    pub(crate) fn rom_at(&self, address: u16) -> Option<RomChip> {
        match (self.block_at(address) & 0x3F, self.init & ROM_MAP) {
            _ if self.is_constant(address) => None,
            (..0x3C, _) => None,
            (_, 2) | (0x3C | 0x3D, 0 | 1) => Some(RomChip::Internal),
            _ => Some(RomChip::Cartridge),
        }
    }

    fn is_constant(&self, address: u16) -> bool {
        address >= CONSTANT_PAGE && self.init & HAS_CONSTANT_PAGE != 0
    }
}
