//! The unknowns that terms are made from, and where memory keeps each kind.

use super::node::Id;

/// Each routine's own bytes are kept as another 64K of memory, from this address up.
pub(crate) const BANK_BYTES: i128 = 0x1_0000;
/// Reads of hardware registers are kept as memory from this address up, 64K for each turn.
pub(crate) const HARDWARE_READS: i128 = 1 << 32;

/// An unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Leaf {
    /// One that [`Terms::variable`](crate::Terms::variable) made.
    Variable(Id),
    /// The byte at this address, at the entry.
    Byte(u16),
    /// What a hardware register gives.
    Hardware {
        /// The register's address.
        address: u16,
        /// How often it has been read before.
        turn: u32,
    },
    /// A read of an address that depends on the inputs, which is taken to give any byte.
    Read(Id),
}

impl Leaf {
    /// The byte at an address that is not known.
    pub(crate) fn at(address: i128) -> Self {
        match address - HARDWARE_READS {
            ..0 => Self::Byte(address as u16),
            index => Self::Hardware { address: index as u16, turn: (index / BANK_BYTES) as u32 },
        }
    }
}
