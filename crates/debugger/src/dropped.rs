//! The parts of history that the user has dropped, kept so that each can be brought back.

use crate::checkpoint::{self, Checkpoint};
use crate::journal::Entry;
use crate::moment::{Moment, Time};
use crate::written::Written;

/// How many drops can be undone.
const MAX_KEPT: usize = 100;
/// The checkpoints of dropped histories may take history's memory limit divided by this.
const BUDGET_DIVISOR: usize = 8;

/// The part of history that one edit, restore or undo took away.
pub(crate) struct Dropped {
    pub(crate) start: Start,
    /// The tick that the user was at.
    pub(crate) present: u64,
    pub(crate) journal: Vec<Entry>,
    pub(crate) checkpoints: Vec<Checkpoint>,
    /// Has every address that was written after the last checkpoint, and perhaps more.
    pub(crate) written: Written,
    /// Its last moment.
    pub(crate) end: Time,
}

/// How a dropped history joins the one that replaced it.
pub(crate) enum Start {
    /// It shares history up to this tick, and this many edits.
    Fork { tick: u64, edits: usize },
    /// It shares nothing, and this is its first moment.
    Own(Box<Moment>),
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

/// The undo and redo stacks. Only the top of each can be joined to the present history.
#[derive(Default)]
pub(crate) struct DroppedHistories {
    /// The two stacks, indexed by [`Direction`].
    stacks: [Vec<Dropped>; 2],
}

impl Direction {
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Undo => Self::Redo,
            Self::Redo => Self::Undo,
        }
    }
}

impl DroppedHistories {
    pub(crate) fn has(&self, direction: Direction) -> bool {
        !self.stacks[direction as usize].is_empty()
    }

    pub(crate) fn has_any(&self) -> bool {
        self.has(Direction::Undo) || self.has(Direction::Redo)
    }

    /// Keeps a newly dropped history, and forgets those that could be redone.
    pub(crate) fn add(&mut self, dropped: Dropped, history_budget: usize) {
        self.stacks[Direction::Redo as usize].clear();
        self.put(Direction::Undo, dropped, history_budget);
    }

    pub(crate) fn take(&mut self, direction: Direction) -> Option<Dropped> {
        self.stacks[direction as usize].pop()
    }

    pub(crate) fn put(&mut self, direction: Direction, dropped: Dropped, history_budget: usize) {
        let stack = &mut self.stacks[direction as usize];
        stack.push(dropped);
        stack.drain(..stack.len().saturating_sub(MAX_KEPT));
        while self.size() > history_budget / BUDGET_DIVISOR {
            let longest = self.stacks.iter_mut().flatten().max_by_key(|own| own.checkpoints.len());
            let Some(longest) = longest.filter(|own| own.checkpoints.len() > 1) else { return };
            checkpoint::thin(&mut longest.checkpoints, &mut longest.written);
        }
    }

    fn size(&self) -> usize {
        self.stacks.iter().flatten().map(|own| checkpoint::total_size(&own.checkpoints)).sum()
    }
}
