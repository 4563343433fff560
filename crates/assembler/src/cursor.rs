//! Where the next statement goes during a pass, and where each section has got to.

use crate::Dialect;
use crate::value::{Value, Variable};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cursor {
    pub address: Value,
    pub displacement: i64,
    pub direct_page: Option<u8>,
}

#[derive(Clone, Copy, Default)]
struct Section {
    /// Where the section continues, if this pass has already visited it.
    paused: Option<Cursor>,
    /// Where the section ended on the last pass.
    end: Option<Cursor>,
}

pub(crate) struct Layout {
    pub cursor: Cursor,
    start: Cursor,
    section: usize,
    sections: Vec<Section>,
    /// For each block of unknown size: its line, and the address after it if its size is zero.
    pub guesses: Vec<(u32, i64)>,
    /// While reading: the first line that left the address unknown, and the cursor before it.
    pub stalled: Option<(usize, Cursor)>,
}

impl Layout {
    pub(crate) fn new(dialect: Dialect, origin: u16) -> Self {
        let direct_page = (dialect == Dialect::Lwasm).then_some(0);
        let start = Cursor { address: Value::Integer(origin.into()), displacement: 0, direct_page };
        Self {
            cursor: start,
            start,
            section: 0,
            sections: vec![Section::default()],
            guesses: Vec::new(),
            stalled: None,
        }
    }

    /// A section not yet visited follows the end of the one that is being left.
    pub(crate) fn switch_to(&mut self, section: usize) {
        self.sections.resize(self.sections.len().max(section + 1), Section::default());
        self.sections[self.section].paused = Some(self.cursor);
        let follower = self.sections[self.section].end.unwrap_or(self.cursor);
        let follower = Cursor { direct_page: self.start.direct_page, ..follower };
        self.cursor = self.sections[section].paused.unwrap_or(follower);
        self.section = section;
    }

    /// Gets ready for another pass. Returns whether any section's end has moved.
    pub(crate) fn rewind(&mut self) -> bool {
        self.sections[self.section].paused = Some(self.cursor);
        self.cursor = self.start;
        self.section = 0;
        let has_moved = self.sections.iter().any(|section| section.paused != section.end);
        for section in &mut self.sections {
            section.end = section.paused.take();
        }
        has_moved
    }

    /// lwasm picks direct addressing as if blocks of unknown size were empty.
    pub(crate) fn guess(&self, value: Value) -> Option<i64> {
        let Value::Linear { variable: Variable::AddressAfter(line), scale: 1, offset } = value
        else {
            return value.known();
        };
        let index = self.guesses.binary_search_by_key(&line, |guess| guess.0).ok()?;
        Some(self.guesses[index].1.wrapping_add(offset.into()))
    }
}
