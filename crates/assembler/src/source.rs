//! The record of every line read, for diagnostics and the listing.

use std::ops::Range;
use std::path::PathBuf;

/// A line as it was read, from a file or from a macro's body.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub text: Range<u32>,
    pub file: u32,
    pub number: u32,
    /// An index into `Transcript::calls`, unless the line is in the main file.
    pub call: Option<u32>,
}

/// An include or a macro expansion.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// The index of the line that made it.
    pub line: usize,
    pub macro_name: Option<Box<[u8]>>,
    /// The number of the line before the first of the body.
    pub base_number: u32,
    /// The line of a file that this expansion stands for: the outermost macro call.
    pub written_at: Option<usize>,
    /// The call whose line shows these bytes in the listing, for a `noexpand` macro.
    pub listed_at: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Transcript {
    pub files: Vec<PathBuf>,
    pub lines: Vec<Line>,
    pub calls: Vec<Call>,
    pub all_text: Vec<u8>,
}

impl Transcript {
    pub(crate) fn text(&self, line: usize) -> &[u8] {
        let text = &self.lines[line].text;
        &self.all_text[text.start as usize..text.end as usize]
    }

    pub(crate) fn call(&self, line: usize) -> Option<&Call> {
        self.lines[line].call.map(|call| &self.calls[call as usize])
    }

    /// `file:line`.
    pub(crate) fn place(&self, line: usize) -> String {
        let line = &self.lines[line];
        format!("{}:{}", self.files[line.file as usize].display(), line.number)
    }
}
