//! Dropping the history after the present, and bringing it back.

use crate::debugger::Debugger;
use crate::dropped::Direction;

impl Debugger {
    /// Ends history at the present, so that it can go on differently.
    pub fn take_over(&mut self) {
        self.replay_start = None;
        self.history.end_at(&self.now, self.now.tick());
    }

    /// Brings back the history that was last dropped by [`Self::take_over`], an edit in the past
    /// or a restored state, and returns to where that happened. Returns whether there was any.
    pub fn undo(&mut self) -> bool {
        self.replay_start = None;
        self.history.bring_back(&mut self.now, Direction::Undo)
    }

    /// Brings back the history that [`Self::undo`] last replaced. Returns whether there was any.
    pub fn redo(&mut self) -> bool {
        self.replay_start = None;
        self.history.bring_back(&mut self.now, Direction::Redo)
    }

    /// Whether [`Self::undo`] would do anything.
    pub fn can_undo(&self) -> bool {
        self.history.has_dropped(Direction::Undo)
    }

    /// Whether [`Self::redo`] would do anything.
    pub fn can_redo(&self) -> bool {
        self.history.has_dropped(Direction::Redo)
    }

    /// Whether the count lacks the latest part of history, as it does after a drop or an undo.
    pub fn is_count_behind(&self) -> bool {
        self.history.is_count_behind()
    }

    /// Counts on towards the end of history. It asks `is_cancelled` every few fields.
    pub fn catch_up_count(&mut self, is_cancelled: &dyn Fn() -> bool) {
        self.history.catch_up_count(is_cancelled);
    }
}
