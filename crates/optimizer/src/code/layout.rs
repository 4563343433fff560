//! Where a routine's lines would lie in the program, and so which branches must be long.

use super::line::{Arg, Line, Op};
use super::routine::Routine;
use super::task::Task;

/// The `JMP` that leads from a routine's old address to its new one.
const JUMP_BYTES: usize = 3;

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) places: Vec<Place>,
    /// The unused bytes after the last line and the tables.
    pub(crate) last_filler: usize,
    pub(crate) bytes: usize,
    /// How many bytes do not fit.
    pub(crate) excess: usize,
    /// Whether it lies in the spare memory.
    pub(crate) is_away: bool,
    labels: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub(crate) address: usize,
    pub(crate) length: usize,
    pub(crate) is_long: bool,
    /// The unused bytes before it, which keep what follows at its old address.
    pub(crate) filler: usize,
}

impl Layout {
    /// Fails if a line has no encoding.
    pub(crate) fn place(&mut self, routine: &Routine, task: &Task) -> Option<()> {
        let room = &task.room;
        self.is_away = false;
        self.place_at(routine, task, room.extent.start)?;
        if let Some(spare) = room.spare.as_ref().filter(|_| self.excess > 0) {
            self.is_away = true;
            self.place_at(routine, task, spare.start)?;
            self.excess = self.bytes.saturating_sub(spare.len());
            self.bytes += JUMP_BYTES;
        }
        self.excess = self.excess.max(self.bytes.saturating_sub(room.max_bytes));
        Some(())
    }

    /// For a stretch of code that is tested on its own.
    pub(crate) fn place_nowhere(&mut self, lines: &[Line]) -> Option<()> {
        self.places.clear();
        for line in lines {
            self.places.push(Place { length: length(line, false)?, ..Place::default() });
        }
        self.bytes = self.places.iter().map(|place| place.length).sum();
        self.is_away = false;
        Some(())
    }

    /// Whether the line before some filler runs into it, so that it has to be skipped.
    pub(crate) fn skips_filler(&self, lines: &[Line], index: usize) -> bool {
        self.places[index].filler > 0 && lines[index - 1].falls_through()
    }

    fn place_at(&mut self, routine: &Routine, task: &Task, start: usize) -> Option<()> {
        let lines = &routine.lines;
        let is_away = self.is_away;
        self.place_nowhere(lines)?;
        self.is_away = is_away;
        let table_bytes: usize = routine.tables.iter().map(Vec::len).sum();
        loop {
            self.bytes = self.places.iter().map(|place| place.length).sum::<usize>() + table_bytes;
            self.excess = 0;
            if !task.room.may_move && !self.is_away {
                self.fill_gaps(lines, task, table_bytes);
            }
            let mut address = start;
            self.labels.clear();
            for (line, place) in lines.iter().zip(&mut self.places) {
                place.address = address + place.filler;
                address = place.address + place.length;
                if let Some(label) = line.defined().map(usize::from) {
                    self.labels.resize(self.labels.len().max(label + 1), 0);
                    self.labels[label] = place.address;
                }
            }
            let mut is_settled = true;
            for (line, place) in lines.iter().zip(&mut self.places).filter(|own| !own.1.is_long) {
                let target = match (line.op, line.arg) {
                    (_, Arg::Label(label)) => *self.labels.get(usize::from(label))?,
                    (_, Arg::Relative(_)) if task.table_of(line.arg).is_some() => {
                        start + self.bytes
                    }
                    (Op::Branch(_) | Op::Call, Arg::Extended(target))
                    | (_, Arg::Relative(target)) => {
                        let (target, extent) = (usize::from(target.number), &task.room.extent);
                        let is_moved = task.room.may_move && target >= extent.end;
                        if is_moved { target + self.bytes - extent.len() } else { target }
                    }
                    _ => continue,
                };
                let distance = target as isize - (place.address + place.length) as isize;
                if i8::try_from(distance).is_err() {
                    place.is_long = true;
                    place.length = length(line, true)?;
                    is_settled = false;
                }
            }
            if is_settled {
                return Some(());
            }
        }
    }

    /// Keeps each entry and kept line at its old address. Filler goes after a jump if there is one.
    fn fill_gaps(&mut self, lines: &[Line], task: &Task, table_bytes: usize) {
        let (mut address, mut unreached) = (task.room.extent.start, None);
        for (index, line) in lines.iter().enumerate() {
            self.places[index].filler = 0;
            let fixed = match line.op {
                Op::Kept { address, .. } => Some(&address).copied(),
                Op::Label(label) => task.entries.get(usize::from(label)).copied(),
                _ => None,
            };
            if let Some(fixed) = fixed.map(usize::from) {
                self.excess += address.saturating_sub(fixed);
                self.places[unreached.take().unwrap_or(index)].filler =
                    fixed.saturating_sub(address);
                address = fixed;
            }
            address += self.places[index].length;
            if !line.falls_through() && !line.is_kept() {
                unreached = Some(index + 1);
            }
        }
        let (end, room) = (address + table_bytes, &task.room);
        self.excess += end.saturating_sub(room.extent.end + room.free_after);
        self.last_filler = room.extent.end.saturating_sub(end);
    }
}

fn length(line: &Line, is_long: bool) -> Option<usize> {
    Some(match line.op {
        Op::Label(_) => 0,
        Op::Kept { length, .. } => length.into(),
        _ => line.instruction(is_long)?.length.into(),
    })
}
