//! Every moment so far: the first one, the user's edits, and checkpoints to replay from.
//!
//! A moment is known by its tick. It includes the edits made at that tick.

use std::ops::ControlFlow;

use cyclescope_expr::State;
use cyclescope_machine::Beam;
use cyclescope_runner::{Ending, Snapshot};

use crate::Edit;
use crate::moment::{Moment, Track};
use crate::probe::{Filter, Fresh, Listener, Probe};
use crate::written::{Packed, Written};

/// Past this the checkpoints are thinned. It leaves the rest of a 256 MB process ample room.
const BUDGET_BYTES: usize = 200 << 20;
const FIRST_SPACING_FIELDS: u64 = 16;
/// A whole picture is drawn in any two fields.
const REDRAW_FIELDS: u64 = 2;
/// How far before its goal a replay keeps a whole moment, to step back from again.
pub(crate) const NEARBY_TICKS: u64 = 16 * Beam::TICKS_PER_LINE;

pub(crate) struct History {
    first: Moment,
    /// The first is at `first`.
    checkpoints: Vec<Checkpoint>,
    journal: Vec<Entry>,
    /// The latest tick that has been reached.
    frontier: u64,
    frontier_cycle: u64,
    spacing: u64,
    budget: usize,
    size: usize,
    pub(crate) fresh: Fresh,
    nearby: Option<Moment>,
    no_filter: Filter,
}

struct Checkpoint {
    tick: u64,
    cycle: u64,
    snapshot: Snapshot,
    track: Track,
    /// Between the checkpoint before and this one.
    written: Packed,
}

pub(crate) struct Entry {
    pub(crate) tick: u64,
    pub(crate) cycle: u64,
    pub(crate) edit: Edit,
    /// The memory or register that it replaced.
    pub(crate) old: Vec<u8>,
}

impl Checkpoint {
    fn size_beside(&self, earlier: Option<&Self>) -> usize {
        size_of::<Self>()
            + self.snapshot.size_beside(earlier.map(|earlier| &earlier.snapshot))
            + size_of_val(self.track.calls.frames())
            + self.written.size()
    }
}

impl History {
    pub(crate) fn new(first: &Moment) -> Self {
        let mut history = Self {
            first: first.muted(),
            checkpoints: Vec::new(),
            journal: Vec::new(),
            frontier: first.tick(),
            frontier_cycle: first.session.cycles(),
            spacing: FIRST_SPACING_FIELDS * first.session.machine().model().ticks_per_field(),
            budget: BUDGET_BYTES,
            size: 0,
            fresh: Fresh::default(),
            nearby: None,
            no_filter: Filter::default(),
        };
        history.add_checkpoint(first);
        history
    }

    pub(crate) fn first(&self) -> &Moment {
        &self.first
    }

    /// The latest moment's tick, and its value of `cycles`.
    pub(crate) fn frontier(&self) -> (u64, u64) {
        (self.frontier, self.frontier_cycle)
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
    }

    pub(crate) fn edits_before(&self, now: &Moment) -> &[Entry] {
        &self.journal[..now.track.edits_applied]
    }

    /// Makes an edit, which gives the run a new future.
    pub(crate) fn edit(&mut self, now: &mut Moment, edit: Edit, old: Vec<u8>) {
        let tick = now.tick();
        self.journal.truncate(now.track.edits_applied);
        if tick < self.frontier {
            let kept = self.checkpoints.partition_point(|checkpoint| checkpoint.tick <= tick);
            self.checkpoints.drain(kept..).for_each(|lost| self.fresh.written.add(&lost.written));
            self.nearby.take_if(|nearby| nearby.tick() > tick);
            self.recount();
        }
        let cycle = now.session.cycles();
        now.apply(&edit);
        self.journal.push(Entry { tick, cycle, edit, old });
        (self.frontier, self.frontier_cycle) = (now.tick(), now.session.cycles());
    }

    /// Runs on towards `limit`, but no further than one checkpoint's spacing.
    pub(crate) fn advance(
        &mut self,
        now: &mut Moment,
        limit: u64,
        filter: &Filter,
        listener: &mut Listener,
    ) -> Ending {
        if now.tick() < self.frontier {
            let limit = limit.min(self.frontier).min(now.tick() + self.spacing);
            return play(&self.journal, now, limit, filter, listener, None);
        }
        let due = self.checkpoints.last().map_or(0, |latest| latest.tick) + self.spacing;
        let fresh = Some(&mut self.fresh);
        let ending = play(&self.journal, now, limit.min(due), filter, listener, fresh);
        (self.frontier, self.frontier_cycle) = (now.tick(), now.session.cycles());
        if now.tick() >= due {
            self.add_checkpoint(now);
        }
        ending
    }

    /// Runs through time that has passed before, whatever the listener says.
    pub(crate) fn replay(
        &self,
        now: &mut Moment,
        to: u64,
        filter: &Filter,
        listener: &mut Listener,
    ) {
        while now.tick() < to.min(self.frontier) {
            play(&self.journal, now, to.min(self.frontier), filter, listener, None);
        }
    }

    /// Goes to the first moment at or after `tick`, pictures included. `now` has its own right.
    pub(crate) fn seek(&mut self, now: &mut Moment, tick: u64) {
        now.session.machine_mut().record_sound(None);
        let tick = tick.clamp(self.first.tick(), self.frontier);
        let redraw = REDRAW_FIELDS * now.session.machine().model().ticks_per_field();
        let index = self.checkpoint_by(tick.saturating_sub(redraw + NEARBY_TICKS));
        let useful = self.checkpoints[index].tick..=tick;
        let nearby = self.nearby.as_ref().filter(|nearby| useful.contains(&nearby.tick()));
        match nearby {
            Some(nearby) if !(nearby.tick()..=tick).contains(&now.tick()) => now.clone_from(nearby),
            None if !useful.contains(&now.tick()) => self.restore(now, index),
            _ => {}
        }
        apply_due_edits(&self.journal, now);
        if now.tick() + 2 * NEARBY_TICKS < tick {
            self.pass(now, tick - NEARBY_TICKS);
            self.nearby = Some(now.clone());
        }
        self.pass(now, tick);
    }

    /// Goes to the first moment with at least this value of `cycles`.
    pub(crate) fn seek_cycle(&mut self, now: &mut Moment, cycle: u64) {
        const SHORTEST_CYCLE_TICKS: u64 = 8;
        let cycle = cycle.min(self.frontier_cycle);
        let later = self.checkpoints.partition_point(|checkpoint| checkpoint.cycle <= cycle);
        self.seek(now, self.checkpoints[later.saturating_sub(1)].tick);
        while let left @ 1.. = cycle.saturating_sub(now.session.cycles()) {
            self.pass(now, now.tick() + (left - 1) * SHORTEST_CYCLE_TICKS + 1);
        }
    }

    /// Puts `scout` at the start of the latest stretch before `end` that may have written any of
    /// `wanted`, and gives that stretch's end. Its pictures are then wrong.
    pub(crate) fn stretch_before(
        &self,
        scout: &mut Moment,
        end: u64,
        wanted: Option<&Written>,
    ) -> Option<u64> {
        let count = self.checkpoints.partition_point(|checkpoint| checkpoint.tick < end);
        let may_matter = |index: &usize| match (wanted, self.checkpoints.get(index + 1)) {
            (Some(wanted), Some(next)) => wanted.meets(&next.written),
            _ => true,
        };
        let index = (0..count).rev().find(may_matter)?;
        self.restore(scout, index);
        apply_due_edits(&self.journal, scout);
        Some(self.checkpoints.get(index + 1).map_or(end, |next| next.tick.min(end)))
    }

    /// The tick of the latest checkpoint before this one.
    pub(crate) fn checkpoint_before(&self, tick: u64) -> u64 {
        self.checkpoints[self.checkpoint_by(tick.saturating_sub(1))].tick
    }

    fn pass(&self, now: &mut Moment, to: u64) {
        self.replay(now, to, &self.no_filter, &mut |_, _, _| ControlFlow::Continue(()));
    }

    fn checkpoint_by(&self, tick: u64) -> usize {
        self.checkpoints.partition_point(|checkpoint| checkpoint.tick <= tick).saturating_sub(1)
    }

    fn restore(&self, now: &mut Moment, index: usize) {
        if index == 0 {
            return now.clone_from(&self.first);
        }
        now.session.restore(&self.checkpoints[index].snapshot);
        now.track.clone_from(&self.checkpoints[index].track);
    }

    fn add_checkpoint(&mut self, now: &Moment) {
        let earlier = self.checkpoints.last();
        let checkpoint = Checkpoint {
            tick: now.tick(),
            cycle: now.session.cycles(),
            snapshot: now.session.snapshot(earlier.map(|earlier| &earlier.snapshot)),
            track: now.track.clone(),
            written: std::mem::take(&mut self.fresh.written).pack(),
        };
        self.size += checkpoint.size_beside(earlier);
        self.checkpoints.push(checkpoint);
        if self.size > self.budget && self.checkpoints.len() > 2 {
            self.thin();
        }
    }

    /// Drops every other checkpoint. No moment is lost, but each takes longer to reach.
    fn thin(&mut self) {
        let mut written = Written::default();
        for (index, checkpoint) in std::mem::take(&mut self.checkpoints).into_iter().enumerate() {
            written.add(&checkpoint.written);
            if index % 2 == 0 {
                let written = std::mem::take(&mut written).pack();
                self.checkpoints.push(Checkpoint { written, ..checkpoint });
            }
        }
        self.fresh.written = written;
        self.spacing *= 2;
        self.recount();
    }

    fn recount(&mut self) {
        let earlier = [None].into_iter().chain(self.checkpoints.iter().map(Some));
        self.size = self.checkpoints.iter().zip(earlier).map(|(own, by)| own.size_beside(by)).sum();
    }
}

/// Runs to `limit` or the next edit, unless the listener or trouble stops it first.
fn play(
    journal: &[Entry],
    now: &mut Moment,
    limit: u64,
    filter: &Filter,
    listener: &mut Listener,
    fresh: Option<&mut Fresh>,
) -> Ending {
    let edit_tick = journal.get(now.track.edits_applied).map_or(u64::MAX, |entry| entry.tick);
    let Moment { session, track } = now;
    let mut probe = Probe::new(session.machine(), track, filter, listener, fresh, edit_tick);
    let ending = session.run_to(limit.min(edit_tick), None, &mut probe);
    let latest = probe.latest;
    if !apply_due_edits(journal, now) {
        return ending;
    }
    match (listener(&latest, now.session.machine(), &now.track), ending) {
        (ControlFlow::Break(()), _) => Ending::Observer,
        (_, Ending::Observer | Ending::Halted(_)) => Ending::TimeUp,
        (_, ending) => ending,
    }
}

/// Returns whether there were any.
fn apply_due_edits(journal: &[Entry], now: &mut Moment) -> bool {
    let before = now.track.edits_applied;
    while let Some(entry) = journal.get(now.track.edits_applied).filter(|at| at.tick <= now.tick())
    {
        now.apply(&entry.edit);
    }
    now.track.edits_applied > before
}
