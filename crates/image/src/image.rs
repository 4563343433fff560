//! A program, whatever file it came from.

use std::ops::Range;
use std::path::PathBuf;

use cyclescope_assembler::Segment;

use crate::{Lines, Symbols};

/// Where a cartridge appears.
pub(crate) const CARTRIDGE_WINDOW: Range<usize> = 0xC000..0xFF00;

/// A kind of program file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Assembly source.
    Source,
    /// A headerless ROM for $C000.
    Cartridge,
    /// Disk Extended Color BASIC's `LOADM` file.
    Decb,
    /// Bytes for an address that the user gave.
    Raw,
}

/// How a program gets into the machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Plugged in.
    Cartridge(Vec<u8>),
    /// Loaded, in this order.
    Binary(Vec<Segment>),
}

/// A program with its names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    /// The file.
    pub path: PathBuf,
    /// What kind of file it is.
    pub format: Format,
    /// Its bytes.
    pub contents: Contents,
    /// The address of its first instruction.
    pub entry: u16,
    /// Its symbols, which may be none.
    pub symbols: Symbols,
    /// Its source lines, which may be none.
    pub lines: Lines,
    /// The memory that its source reserves for variables.
    pub reserved: Vec<Range<usize>>,
    /// Every file that was read for it.
    pub files: Vec<PathBuf>,
    /// The assembler's warnings, ready to print.
    pub warnings: String,
}

impl Contents {
    /// Segments that lie wholly in the cartridge window are a cartridge.
    pub(crate) fn from_segments(segments: Vec<Segment>) -> Self {
        let inside = |range: Range<usize>| {
            CARTRIDGE_WINDOW.start <= range.start && range.end <= CARTRIDGE_WINDOW.end
        };
        if !segments.iter().map(extent).all(inside) {
            return Self::Binary(segments);
        }
        Self::Cartridge(flatten(&segments, CARTRIDGE_WINDOW.start, 0xFF))
    }

    /// Where the firmware enters a cartridge, or where a binary's first byte goes.
    pub fn start(&self) -> u16 {
        match self {
            Self::Cartridge(rom) if rom.starts_with(b"DK") => 0xC002,
            Self::Cartridge(_) => 0xC000,
            Self::Binary(segments) => segments.first().map_or(0, |segment| segment.address),
        }
    }

    /// The addresses that hold the program's bytes at its entry.
    pub fn extents(&self) -> Vec<Range<usize>> {
        match self {
            Self::Cartridge(rom) => {
                let Range { start, end } = CARTRIDGE_WINDOW;
                std::iter::once(start..end.min(start + rom.len())).collect()
            }
            Self::Binary(segments) => segments.iter().map(extent).collect(),
        }
    }
}

pub(crate) fn extent(segment: &Segment) -> Range<usize> {
    let start = usize::from(segment.address);
    start..start + segment.bytes.len()
}

/// One block from `origin`, which no segment may start below.
pub(crate) fn flatten(segments: &[Segment], origin: usize, gap: u8) -> Vec<u8> {
    let end = segments.iter().map(|segment| extent(segment).end).max().unwrap_or(origin);
    let mut block = vec![gap; end - origin];
    for segment in segments {
        block[extent(segment).start - origin..][..segment.bytes.len()]
            .copy_from_slice(&segment.bytes);
    }
    block
}
