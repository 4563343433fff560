//! Each file format's reader and writer.

pub(crate) mod cassette;
pub(crate) mod decb;
pub(crate) mod dragon;
pub(crate) mod dragon_disk;
pub(crate) mod records;
pub(crate) mod rsdos_disk;

use std::path::Path;

use cyclescope_assembler::{Assembly, Segment};

use crate::ImageError;
use crate::error::Fault;
use crate::identify::extension;
use crate::image::flatten;

/// What every format but a cartridge holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Program {
    pub(crate) segments: Vec<Segment>,
    pub(crate) exec: Option<u16>,
}

impl Program {
    /// One block, whose exec address is 0 if it has none.
    pub(crate) fn block(address: u16, bytes: &[u8], exec: u16) -> Result<Self, Fault> {
        let too_long =
            || Fault::damaged(format!("{} bytes from ${address:04X} run past $FFFF", bytes.len()));
        Ok(Self {
            segments: vec![segment(address, bytes).ok_or_else(too_long)?],
            exec: (exec != 0).then_some(exec),
        })
    }

    /// For the formats that hold one block: its address, its bytes with zeros in any gaps, and
    /// the entry.
    fn as_one_block(&self) -> (u16, Vec<u8>, u16) {
        let address = self.segments.iter().map(|segment| segment.address).min().unwrap_or(0);
        let first = self.segments.first().map_or(0, |segment| segment.address);
        (address, flatten(&self.segments, address.into(), 0), self.exec.unwrap_or(first))
    }
}

/// A segment, unless it would run past $FFFF.
pub(crate) fn segment(address: u16, bytes: &[u8]) -> Option<Segment> {
    (usize::from(address) + bytes.len() <= 0x1_0000)
        .then(|| Segment { address, bytes: bytes.to_vec() })
}

/// The big-endian word at an offset that is known to be in range.
fn word(bytes: &[u8], offset: usize) -> u16 {
    u16::from_be_bytes([bytes[offset], bytes[offset + 1]])
}

/// A kind of file that an assembly can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputFormat {
    /// The bytes alone, as for a cartridge.
    Raw,
    /// Disk Extended Color BASIC's `LOADM` file.
    Decb,
    /// A DragonDOS binary.
    Dragon,
    /// Motorola S19 records.
    Srec,
    /// Intel HEX records.
    IntelHex,
    /// A cassette with one file.
    Cassette,
}

impl OutputFormat {
    /// Every format.
    pub const ALL: &[Self] =
        &[Self::Raw, Self::Decb, Self::Dragon, Self::Srec, Self::IntelHex, Self::Cassette];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Decb => "decb",
            Self::Dragon => "dragon",
            Self::Srec => "srec",
            Self::IntelHex => "ihex",
            Self::Cassette => "cas",
        }
    }

    /// The format that a file's extension suggests.
    pub fn for_path(path: &Path) -> Self {
        match extension(path).as_str() {
            "bin" | "decb" => Self::Decb,
            "dragon" | "dgn" => Self::Dragon,
            "s19" | "srec" | "mot" => Self::Srec,
            "hex" | "ihex" | "ihx" => Self::IntelHex,
            "cas" => Self::Cassette,
            _ => Self::Raw,
        }
    }

    /// The contents of the file that will be saved at `path`.
    pub fn encode(self, assembly: &Assembly, path: &Path) -> Result<Vec<u8>, ImageError> {
        let program = Program { segments: assembly.segments().to_vec(), exec: assembly.entry() };
        Ok(match self {
            Self::Raw => assembly.raw(),
            Self::Decb => decb::write(&program),
            Self::Dragon => dragon::write(&program).map_err(|fault| fault.in_file(path))?,
            Self::Srec => records::write_srec(&program).into_bytes(),
            Self::IntelHex => records::write_intel_hex(&program).into_bytes(),
            Self::Cassette => {
                cassette::write(&program, &path.file_stem().unwrap_or_default().to_string_lossy())
            }
        })
    }
}
