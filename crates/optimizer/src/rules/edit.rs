//! What the rules give back.

use std::ops::Range;

use crate::code::line::{Label, Line};
use crate::code::routine::Routine;

/// Other lines for some indexes. Edits that touch different lines can be made together.
#[derive(Clone, Default)]
pub(crate) struct Edit(pub(crate) Vec<(usize, Vec<Line>)>);

/// A routine that may be slower for now, but may lead to a faster one.
pub(crate) struct Rewrite {
    pub(crate) routine: Routine,
    pub(crate) deed: Deed,
}

/// What a step did, in words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Deed {
    /// A `{}` stands for the place.
    pub(crate) words: &'static str,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    None,
    /// One of the user's labels, if it has one.
    Label(Option<Label>),
    Address(u16),
}

impl From<&'static str> for Deed {
    fn from(words: &'static str) -> Self {
        Self { words, place: Place::None }
    }
}

impl Rewrite {
    pub(crate) fn new(routine: Routine, deed: impl Into<Deed>) -> Option<Self> {
        Some(Self { routine, deed: deed.into() })
    }
}

impl Edit {
    pub(crate) fn of(index: usize, lines: impl IntoIterator<Item = Line>) -> Self {
        Self::default().and(index, lines)
    }

    pub(crate) fn of_range(range: Range<usize>, lines: impl IntoIterator<Item = Line>) -> Self {
        (range.start + 1..range.end).fold(Self::of(range.start, lines), |edit, at| edit.and(at, []))
    }

    pub(crate) fn and(mut self, index: usize, lines: impl IntoIterator<Item = Line>) -> Self {
        self.0.push((index, lines.into_iter().collect()));
        self
    }

    /// The first new line for each index takes over the old one's comment, unless it has its own.
    pub(crate) fn applied_to(&self, routine: &Routine) -> Routine {
        let mut changes = vec![None; routine.lines.len()];
        self.0.iter().for_each(|(index, lines)| changes[*index] = Some(&lines[..]));
        let mut lines = Vec::with_capacity(routine.lines.len() + 8);
        for (old, change) in routine.lines.iter().zip(changes) {
            let first = lines.len();
            lines.extend(change.unwrap_or(std::slice::from_ref(old)));
            let is_instruction = |line: &Line| line.defined().is_none();
            if let Some(new) =
                lines.get_mut(first).filter(|new| is_instruction(new) && is_instruction(old))
            {
                new.origin = new.origin.or(old.origin);
            }
        }
        routine.with_lines(lines)
    }
}
