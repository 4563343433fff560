//! Each file format's reader and writer.

pub(crate) mod decb;

use std::path::Path;

use cyclescope_assembler::{Assembly, Segment};

use crate::ImageError;
use crate::identify::extension;

/// What every format but a cartridge holds.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Program {
    pub(crate) segments: Vec<Segment>,
    pub(crate) exec: Option<u16>,
}

/// A segment, unless it would run past $FFFF.
pub(crate) fn segment(address: u16, bytes: &[u8]) -> Option<Segment> {
    (usize::from(address) + bytes.len() <= 0x1_0000)
        .then(|| Segment { address, bytes: bytes.to_vec() })
}

/// A kind of file that an assembly can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputFormat {
    /// The bytes alone, as for a cartridge.
    Raw,
    /// Disk Extended Color BASIC's `LOADM` file.
    Decb,
}

impl OutputFormat {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Raw, Self::Decb];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Decb => "decb",
        }
    }

    /// The format that a file's extension suggests.
    pub fn for_path(path: &Path) -> Self {
        match extension(path).as_str() {
            "bin" | "decb" => Self::Decb,
            _ => Self::Raw,
        }
    }

    /// The contents of the file that will be saved at `path`.
    pub fn encode(self, assembly: &Assembly, _path: &Path) -> Result<Vec<u8>, ImageError> {
        let program = Program { segments: assembly.segments().to_vec(), exec: assembly.entry() };
        Ok(match self {
            Self::Raw => assembly.raw(),
            Self::Decb => decb::write(&program),
        })
    }
}
