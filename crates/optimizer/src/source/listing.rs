//! The text that a routine's lines came from.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::fields::SourceLine;
use crate::code::line::Line;

#[derive(Clone, Default)]
pub(crate) struct Listing {
    /// The routine's file and the indexes of its lines there, if it has a source.
    pub(crate) place: Option<(PathBuf, Range<usize>)>,
    /// The routine's own instructions in order, and then those of the code that it may copy.
    pub(crate) origins: Vec<Origin>,
    /// How many are its own.
    pub(crate) own_count: usize,
    /// By label, its names.
    pub(crate) labels: Vec<Vec<LabelText>>,
    /// By address, the lines of each kept part.
    pub(crate) kept: FxHashMap<u16, Vec<Vec<u8>>>,
}

#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) line: Line,
    pub(crate) length: usize,
    /// The comments, blank lines and equates above it.
    pub(crate) above: Vec<Vec<u8>>,
    pub(crate) text: Option<SourceLine>,
    /// The `setdp` in force.
    pub(crate) direct_page: u8,
}

#[derive(Clone)]
pub(crate) struct LabelText {
    pub(crate) name: String,
    pub(crate) place: LabelPlace,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum LabelPlace {
    BesideInstruction,
    OwnLine(Vec<u8>),
    /// Above the lines that are replaced, or in a program with no source.
    Elsewhere,
}
