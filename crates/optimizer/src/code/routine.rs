//! A routine's lines and tables, and the edits that every rewrite is made of.

use std::ops::Range;

use cyclescope_m6809::Register;

use super::line::{Arg, Label, Line};

/// A table's index is a signed byte.
pub(crate) const MAX_TABLE_BYTES: usize = 128;
pub(crate) const MAX_TABLES: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    pub(crate) lines: Vec<Line>,
    /// The tables that the optimizer has made. One that is not used is empty.
    pub(crate) tables: [Vec<u8>; MAX_TABLES],
}

/// Gives out labels that a routine does not have.
pub(crate) struct Labels(Label);

impl Labels {
    pub(crate) fn fresh(&mut self) -> Label {
        self.0 += 1;
        self.0
    }

    /// A copy of some lines, whose labels are new.
    pub(crate) fn copy(&mut self, lines: &[Line]) -> Vec<Line> {
        let renamed = lines.iter().filter_map(Line::defined).map(|old| (old, self.fresh()));
        let renamed = Vec::from_iter(renamed);
        let new = |old: Label| renamed.iter().find(|own| own.0 == old).map_or(old, |own| own.1);
        let copy = |line: &Line| match (line.defined(), line.target()) {
            (Some(label), _) => Line::label(new(label)).replacing(line),
            (_, Some(target)) => line.with_arg(Arg::Label(new(target))),
            _ => *line,
        };
        lines.iter().map(copy).collect()
    }
}

impl Routine {
    pub(crate) fn with_lines(&self, lines: Vec<Line>) -> Self {
        Self { lines, tables: self.tables.clone() }
    }

    pub(crate) fn spliced(
        &self,
        range: Range<usize>,
        lines: impl IntoIterator<Item = Line>,
    ) -> Self {
        let mut routine = self.clone();
        routine.lines.splice(range, lines);
        routine
    }

    pub(crate) fn fresh_labels(&self) -> Labels {
        Labels(self.lines.iter().filter_map(Line::defined).max().unwrap_or(0))
    }

    /// Where code can be added that nothing falls into.
    pub(crate) fn unreached_place(&self) -> Option<usize> {
        let last = self.lines.iter().rposition(|line| !line.falls_through() && !line.is_kept())?;
        Some(last + 1)
    }
}

/// For each label, the index of its line.
pub(crate) fn label_indexes(lines: &[Line]) -> Vec<usize> {
    let mut indexes = Vec::new();
    for (index, label) in
        lines.iter().enumerate().filter_map(|(at, own)| Some((at, own.defined()?)))
    {
        indexes.resize(indexes.len().max(usize::from(label) + 1), usize::MAX);
        indexes[usize::from(label)] = index;
    }
    indexes
}

/// The indexes of the lines that can come after one.
pub(crate) fn successors(
    lines: &[Line],
    labels: &[usize],
    index: usize,
) -> impl Iterator<Item = usize> + use<> {
    let target = lines[index].target().and_then(|label| labels.get(usize::from(label)).copied());
    let (next, count) = (lines[index].falls_through().then_some(index + 1), lines.len());
    next.into_iter().chain(target).filter(move |&own| own < count)
}

/// S before each line, counted from its value at the first, where that is known.
pub(crate) fn stack_levels(lines: &[Line]) -> Vec<Option<i32>> {
    let (labels, mut levels) = (label_indexes(lines), vec![None; lines.len()]);
    let mut pending = vec![(0, 0)];
    while let Some((index, level)) = pending.pop() {
        if levels[index].is_none() {
            levels[index] = Some(level);
            if let Some(movement) = lines[index].movement(Register::S) {
                pending.extend(successors(lines, &labels, index).map(|at| (at, level + movement)));
            }
        }
    }
    levels
}
