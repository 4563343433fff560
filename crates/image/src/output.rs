//! Saving an assembly in a format that the user chooses.

use std::path::Path;

use cyclescope_assembler::{Assembly, Segment};

use crate::file_name::extension;
use crate::formats::{Program, cassette, decb, dragon, records};
use crate::image::{extent, flatten};
use crate::{Contents, Image, ImageError};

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
        if self == Self::Raw { Ok(assembly.raw()) } else { self.encode_program(&program, path) }
    }

    /// The same for an image, with any patches laid into its segments.
    pub fn encode_image(self, image: &Image, path: &Path) -> Result<Vec<u8>, ImageError> {
        let memory = image.contents.memory();
        let loaded =
            Vec::from_iter((0..=0xFFFF).zip(memory).filter_map(|(at, byte)| Some((at, byte?))));
        let runs = loaded.chunk_by(|left, right| left.0 + 1 == right.0);
        let segment = |run: &[(u16, u8)]| Segment {
            address: run[0].0,
            bytes: run.iter().map(|own| own.1).collect(),
        };
        let mut segments = Vec::from_iter(runs.map(segment));
        // A loader may start the program by what it stores last.
        let turn = |own: &Segment| {
            image.segments.iter().position(|old| extent(own).contains(&old.address.into()))
        };
        segments.sort_by_key(turn);
        match &image.contents {
            Contents::Cartridge(rom) if self == Self::Raw => Ok(rom.clone()),
            _ => self.encode_program(
                &Program { segments, exec: image.exec.or(Some(image.entry)) },
                path,
            ),
        }
    }

    fn encode_program(self, program: &Program, path: &Path) -> Result<Vec<u8>, ImageError> {
        Ok(match self {
            Self::Raw => {
                let origin = program.segments.iter().map(|own| own.address).min().unwrap_or(0);
                flatten(&program.segments, origin.into(), 0xFF)
            }
            Self::Decb => decb::write(program),
            Self::Dragon => dragon::write(program).map_err(|fault| fault.in_file(path))?,
            Self::Srec => records::write_srec(program).into_bytes(),
            Self::IntelHex => records::write_intel_hex(program).into_bytes(),
            Self::Cassette => {
                cassette::write(program, &path.file_stem().unwrap_or_default().to_string_lossy())
            }
        })
    }
}
