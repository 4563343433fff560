//! The MC6883 SAM's control register.
//!
//! It has sixteen bits, and cannot be read. A write to a bit's even address clears it, and one to
//! its odd address sets it. The data is ignored.
//!
//! | Bits | Addresses | Meaning |
//! |---|---|---|
//! | V0-V2 | $FFC0-$FFC5 | How the video counter steps; see `video/counter.rs` |
//! | F0-F6 | $FFC6-$FFD3 | The screen's address, in units of 512 bytes |
//! | P1 | $FFD4-$FFD5 | Which 32K of RAM is at $0000, while TY is 0 |
//! | R0-R1 | $FFD6-$FFD9 | The rate: 0 slow, 1 address-dependent, 2 and 3 fast |
//! | M0-M1 | $FFDA-$FFDD | The RAM chips: 0 for 4K, 1 for 16K, 2 for 64K, 3 for static |
//! | TY | $FFDE-$FFDF | The map: 0 has ROM from $8000, and 1 has RAM up to $FEFF |

/// How fast the CPU runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    /// 0.89 MHz throughout.
    Slow,
    /// Slow for RAM and PIA0, otherwise fast.
    AddressDependent,
    /// Fast throughout, which leaves video no turn on the RAM.
    Fast,
}

/// The SAM's control register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sam(pub(crate) u16);

impl Sam {
    /// The addresses of P1, M0, M1 and TY, which decide where RAM appears.
    pub(crate) const MAPPING_ADDRESSES: [u16; 8] =
        [0xFFD4, 0xFFD5, 0xFFDA, 0xFFDB, 0xFFDC, 0xFFDD, 0xFFDE, 0xFFDF];

    /// Those four bits.
    pub(crate) const MAPPING_BITS: u16 = 0xE400;
    const MAP_TYPE: u16 = 0x8000;

    /// The register after a write to `address`, in $FFC0-$FFDF.
    pub(crate) fn after_write(self, address: u16) -> Self {
        let bit = 1 << ((address >> 1) & 15);
        Self(if address & 1 == 1 { self.0 | bit } else { self.0 & !bit })
    }

    /// Without the bits that a CoCo 3 does not have: P1, R0, M0 and M1.
    pub(crate) fn in_gime(self) -> Self {
        Self(self.0 & 0x93FF)
    }

    /// All sixteen bits, with V0 lowest.
    pub fn bits(self) -> u16 {
        self.0
    }

    /// The bytes in a screen.
    pub fn screen_size(self) -> u16 {
        [512, 1024, 2048, 1536, 3072, 3072, 6144, 6144][usize::from(self.video_mode())]
    }

    /// V2-V0.
    pub fn video_mode(self) -> u8 {
        (self.0 & 7) as u8
    }

    /// F6-F0, as an address.
    pub fn video_base(self) -> u16 {
        ((self.0 >> 3) & 0x7F) << 9
    }

    /// P1: the upper 32K of RAM appears at $0000.
    pub fn upper_page(self) -> bool {
        self.0 & 0x0400 != 0
    }

    /// R1 and R0.
    pub fn rate(self) -> Rate {
        match (self.0 >> 11) & 3 {
            0 => Rate::Slow,
            1 => Rate::AddressDependent,
            _ => Rate::Fast,
        }
    }

    /// The address lines that M1 and M0 pass to the RAM, the bank line included.
    pub(crate) fn ram_address_mask(self) -> u16 {
        match (self.0 >> 13) & 3 {
            0 => 0x1FFF,
            1 => 0x7FFF,
            _ => 0xFFFF,
        }
    }

    /// TY: RAM replaces the ROMs.
    pub fn all_ram(self) -> bool {
        self.0 & Self::MAP_TYPE != 0
    }

    /// Whether the two have the same P1, M0 and M1.
    pub(crate) fn places_ram_like(self, other: Self) -> bool {
        (self.0 ^ other.0) & Self::MAPPING_BITS & !Self::MAP_TYPE == 0
    }

    /// Whether the two differ in TY at the most, which neither video nor the clock depends on.
    pub(crate) fn is_alike_but_for_map_type(self, other: Self) -> bool {
        (self.0 ^ other.0) & !Self::MAP_TYPE == 0
    }
}
