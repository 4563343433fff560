//! The user's edits in order of time, and running a moment on through them.

use std::ops::ControlFlow;

use cyclescope_runner::Ending;

use crate::moment::{Edit, Moment};
use crate::observer::{Filter, Listener, Records, RunObserver};

pub(crate) struct Entry {
    pub(crate) tick: u64,
    pub(crate) cycle: u64,
    pub(crate) edit: Edit,
    /// The memory or register that it replaced.
    pub(crate) old: Vec<u8>,
}

/// Runs to `limit` or the next edit, unless the listener or trouble stops it first.
pub(crate) fn play(
    journal: &[Entry],
    now: &mut Moment,
    limit: u64,
    filter: &Filter,
    listener: &mut Listener,
    mut records: Option<&mut Records>,
) -> Ending {
    let edit_tick = journal.get(now.tracking.edits_applied).map_or(u64::MAX, |entry| entry.tick);
    let due = &journal[now.tracking.edits_applied.min(journal.len())..];
    let Moment { session, tracking } = now;
    let gathered = records.as_deref_mut();
    let mut observer =
        RunObserver::new(session.machine(), tracking, filter, listener, gathered, edit_tick);
    let ending = session.run_to(limit.min(edit_tick), None, &mut observer);
    let latest = observer.latest;
    if !apply_due_edits(journal, now) {
        return ending;
    }
    if let Some(records) = records {
        let made = due.iter().take_while(|entry| entry.tick <= now.tick());
        made.for_each(|entry| count_edit(records, &entry.edit));
    }
    match (listener(&latest, now.session.machine(), &now.tracking), ending) {
        (ControlFlow::Break(()), _) => Ending::Observer,
        (_, Ending::Observer | Ending::Halted(_)) => Ending::TimeUp,
        (_, ending) => ending,
    }
}

/// Makes the edits whose tick has come. Returns whether there were any.
pub(crate) fn apply_due_edits(journal: &[Entry], now: &mut Moment) -> bool {
    let before = now.tracking.edits_applied;
    while let Some(entry) =
        journal.get(now.tracking.edits_applied).filter(|at| at.tick <= now.tick())
    {
        now.apply(&entry.edit);
    }
    now.tracking.edits_applied > before
}

/// Updates the cycle counter after an edit.
pub(crate) fn count_edit(records: &mut Records, edit: &Edit) {
    if let (Some(counter), Edit::Reset) = (&mut records.counter, edit) {
        counter.abandon_calls();
    }
}
