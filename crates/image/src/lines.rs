//! Which source line made which bytes.

use std::path::Path;
use std::sync::Arc;

use cyclescope_assembler::Assembly;

/// A source line that made bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The address of its first byte.
    pub address: u16,
    /// How many bytes it made.
    pub length: u16,
    /// Its file.
    pub file: Arc<Path>,
    /// Its number there, from 1.
    pub number: u32,
    /// Whether the bytes are code, not data.
    pub is_instruction: bool,
    /// The `setdp` in force, else 0.
    pub direct_page: u8,
}

/// A program's lines, by address.
#[derive(Clone, Debug, Default)]
pub struct Lines(Vec<Line>);

impl Lines {
    /// The line that made the byte at an address.
    pub fn at(&self, address: u16) -> Option<&Line> {
        let line = self.0[..self.0.partition_point(|line| line.address <= address)].last()?;
        (address - line.address < line.length).then_some(line)
    }

    /// Every line, in address order.
    pub fn all(&self) -> &[Line] {
        &self.0
    }
}

impl FromIterator<Line> for Lines {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> Self {
        let mut lines = Vec::from_iter(lines);
        lines.sort_by_key(|line| line.address);
        Self(lines)
    }
}

impl From<&Assembly> for Lines {
    fn from(assembly: &Assembly) -> Self {
        let files: Vec<Arc<Path>> =
            assembly.files().iter().map(|file| file.as_path().into()).collect();
        let line = |line: &cyclescope_assembler::SourceLine| Line {
            address: line.address,
            length: line.length,
            file: Arc::clone(&files[line.file]),
            number: line.line,
            is_instruction: line.is_instruction,
            direct_page: line.direct_page,
        };
        assembly.lines().iter().map(line).collect()
    }
}
