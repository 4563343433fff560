//! Every moment so far: the first one, the user's edits, and checkpoints to replay from.
//!
//! A moment is known by its tick. It includes the edits made at that tick.

use std::ops::ControlFlow;

use cyclescope_expr::State;
use cyclescope_machine::Beam;
use cyclescope_measure::{Counter, Plan};
use cyclescope_runner::Ending;

use crate::checkpoint::{self, Checkpoint};
use crate::dropped::{Direction, Dropped, DroppedHistories, Start};
use crate::journal::{Entry, apply_due_edits, count_edit, play};
use crate::moment::{Edit, Moment, Time};
use crate::observer::{Filter, Listener, Records};
use crate::recount::Recount;
use crate::written::Written;

/// Past this many bytes, every other checkpoint is dropped. The process then stays under 256 MB.
const BUDGET_BYTES: usize = 200 << 20;
const FIRST_SPACING_FIELDS: u64 = 16;
/// Checkpoints hold no picture. Replaying this many fields draws a whole one.
const REDRAW_FIELDS: u64 = 2;
/// How far before its goal a replay keeps a whole moment, to step back from again.
pub(crate) const NEARBY_TICKS: u64 = 16 * Beam::TICKS_PER_LINE;

pub(crate) struct History {
    /// The program as it was loaded. It is `first`, unless a state has been restored.
    origin: Moment,
    first: Moment,
    /// In order of time. The earliest is at `first`.
    checkpoints: Vec<Checkpoint>,
    journal: Vec<Entry>,
    /// The latest moment that has been reached.
    end: Time,
    /// The ticks from one new checkpoint to the next.
    spacing: u64,
    /// The limit on the size of the checkpoints in bytes, and their present size.
    budget: usize,
    size: usize,
    records: Records,
    /// `None` until counting starts, and then what is profiled, if anything.
    plan: Option<Option<Plan>>,
    /// The progress of counting cycles again, while the count is behind the end of history.
    recount: Option<Recount>,
    dropped: DroppedHistories,
    /// A whole moment shortly before the latest seek, which makes the next step back quick.
    nearby: Option<Moment>,
    no_filter: Filter,
}

impl History {
    pub(crate) fn new(first: &Moment) -> Self {
        let mut history = Self {
            origin: first.muted(),
            first: first.muted(),
            checkpoints: Vec::new(),
            journal: Vec::new(),
            end: first.time(),
            spacing: FIRST_SPACING_FIELDS * first.session.machine().model().ticks_per_field(),
            budget: BUDGET_BYTES,
            size: 0,
            records: Records::default(),
            plan: None,
            recount: None,
            dropped: DroppedHistories::default(),
            nearby: None,
            no_filter: Filter::default(),
        };
        history.add_checkpoint(first);
        history
    }

    pub(crate) fn origin(&self) -> &Moment {
        &self.origin
    }

    pub(crate) fn first(&self) -> &Moment {
        &self.first
    }

    pub(crate) fn end(&self) -> Time {
        self.end
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
    }

    pub(crate) fn edits_before(&self, now: &Moment) -> &[Entry] {
        &self.journal[..now.tracking.edits_applied]
    }

    pub(crate) fn edits(&self) -> &[Entry] {
        &self.journal
    }

    pub(crate) fn plan(&self) -> Option<&Option<Plan>> {
        self.plan.as_ref()
    }

    pub(crate) fn start_count(&mut self, plan: Option<Plan>) {
        self.plan = Some(plan);
        self.restart_count();
    }

    pub(crate) fn counter(&self) -> Option<&Counter> {
        self.recount.as_ref().map_or(&self.records, Recount::gathered).counter.as_ref()
    }

    pub(crate) fn is_count_behind(&self) -> bool {
        self.recount.is_some()
    }

    /// Brings the count up to the end of history, unless it is cancelled first.
    pub(crate) fn catch_up_count(&mut self, is_cancelled: &dyn Fn() -> bool) {
        let Some(recount) = &mut self.recount else { return };
        if let Some(counter) = recount.run_to(self.end.tick, &self.journal, is_cancelled) {
            self.records.counter = Some(counter);
            self.recount = None;
        }
    }

    /// Makes an edit, and drops any history after it. `old` is what the edit overwrites.
    pub(crate) fn edit(&mut self, now: &mut Moment, edit: Edit, old: Vec<u8>) {
        self.end_at(now, now.tick());
        let tick = now.tick();
        let cycle = now.session.cycles();
        now.apply(&edit);
        count_edit(&mut self.records, &edit);
        self.journal.push(Entry { tick, cycle, edit, old });
        self.end = now.time();
    }

    /// Drops whatever follows a moment. Undoing that returns to the tick `present`.
    pub(crate) fn end_at(&mut self, last: &Moment, present: u64) {
        let tick = last.tick();
        let edits = last.tracking.edits_applied;
        if tick < self.end.tick || edits < self.journal.len() {
            let dropped = self.detach(Start::Fork { tick, edits }, present);
            self.dropped.add(dropped, self.budget);
            self.end = last.time();
            self.restart_count();
        }
    }

    /// Makes `saved` the present and the end of history. If history went through that moment it
    /// keeps what led there, and otherwise it starts there.
    pub(crate) fn restore(&mut self, now: &mut Moment, saved: Moment) {
        if let Some(found) = self.find(&saved) {
            self.end_at(&found, now.tick());
            *now = found;
            return;
        }
        let is_empty = self.end.tick == self.first.tick() && self.journal.is_empty();
        let dropped = self.detach(Start::Own(Box::new(self.first.clone())), now.tick());
        if !is_empty || self.dropped.has_any() {
            self.dropped.add(dropped, self.budget);
        }
        self.first = saved.muted();
        self.end = saved.time();
        self.add_checkpoint(&saved);
        self.restart_count();
        *now = saved;
    }

    pub(crate) fn has_dropped(&self, direction: Direction) -> bool {
        self.dropped.has(direction)
    }

    /// Brings back a dropped history, and keeps the one that it replaces. Returns whether there
    /// was one.
    pub(crate) fn bring_back(&mut self, now: &mut Moment, direction: Direction) -> bool {
        let Some(wanted) = self.dropped.take(direction) else { return false };
        let start = match wanted.start {
            Start::Fork { tick, edits } => Start::Fork { tick, edits },
            Start::Own(_) => Start::Own(Box::new(self.first.clone())),
        };
        let replaced = self.detach(start, now.tick());
        let present = wanted.present;
        self.dropped.put(direction.opposite(), replaced, self.budget);
        self.attach(wanted);
        self.restart_count();
        // A checkpoint can be restored only into a session that has the same first moment.
        now.clone_from(&self.first);
        self.seek(now, present);
        true
    }

    /// Runs on towards `limit`, but no further than one checkpoint's spacing.
    pub(crate) fn advance(
        &mut self,
        now: &mut Moment,
        limit: u64,
        filter: &Filter,
        listener: &mut Listener,
    ) -> Ending {
        if now.tick() < self.end.tick {
            let limit = limit.min(self.end.tick).min(now.tick() + self.spacing);
            return play(&self.journal, now, limit, filter, listener, None);
        }
        let due = self.checkpoints.last().map_or(0, |latest| latest.tick) + self.spacing;
        let records = Some(&mut self.records);
        let ending = play(&self.journal, now, limit.min(due), filter, listener, records);
        self.end = now.time();
        if now.tick() >= due {
            self.add_checkpoint(now);
        }
        ending
    }

    /// Runs known history again up to the tick `to`. The listener cannot stop it.
    pub(crate) fn replay(
        &self,
        now: &mut Moment,
        to: u64,
        filter: &Filter,
        listener: &mut Listener,
    ) {
        while now.tick() < to.min(self.end.tick) {
            play(&self.journal, now, to.min(self.end.tick), filter, listener, None);
        }
    }

    /// Goes to the first moment at or after `tick`, with the right picture. It may run on from
    /// `now`, whose picture must therefore be right already.
    pub(crate) fn seek(&mut self, now: &mut Moment, tick: u64) {
        now.session.machine_mut().record_sound(None);
        let tick = tick.clamp(self.first.tick(), self.end.tick);
        let redraw = REDRAW_FIELDS * now.session.machine().model().ticks_per_field();
        let index = self.checkpoint_by(tick.saturating_sub(redraw + NEARBY_TICKS));
        let useful = self.checkpoints[index].tick..=tick;
        let nearby = self.nearby.as_ref().filter(|nearby| useful.contains(&nearby.tick()));
        match nearby {
            Some(nearby) if !(nearby.tick()..=tick).contains(&now.tick()) => now.clone_from(nearby),
            None if !useful.contains(&now.tick()) => self.go_to_checkpoint(now, index),
            _ => {}
        }
        apply_due_edits(&self.journal, now);
        if now.tick() + 2 * NEARBY_TICKS < tick {
            self.replay_quietly(now, tick - NEARBY_TICKS);
            self.nearby = Some(now.clone());
        }
        self.replay_quietly(now, tick);
    }

    /// Goes to the first moment with at least this value of `cycles`.
    pub(crate) fn seek_cycle(&mut self, now: &mut Moment, cycle: u64) {
        const SHORTEST_CYCLE_TICKS: u64 = 8;
        let cycle = cycle.min(self.end.cycle);
        let later = self.checkpoints.partition_point(|checkpoint| checkpoint.cycle <= cycle);
        self.seek(now, self.checkpoints[later.saturating_sub(1)].tick);
        while let left @ 1.. = cycle.saturating_sub(now.session.cycles()) {
            self.replay_quietly(now, now.tick() + (left - 1) * SHORTEST_CYCLE_TICKS + 1);
        }
    }

    /// Finds the latest stretch between two checkpoints that starts before `end` and may have
    /// written any of `wanted`. Puts `replayed` at its start, with no right picture, and gives its
    /// end.
    pub(crate) fn stretch_before(
        &self,
        replayed: &mut Moment,
        end: u64,
        wanted: Option<&Written>,
    ) -> Option<u64> {
        let count = self.checkpoints.partition_point(|checkpoint| checkpoint.tick < end);
        let may_matter = |index: &usize| match (wanted, self.checkpoints.get(index + 1)) {
            (Some(wanted), Some(next)) => wanted.overlaps(&next.written),
            _ => true,
        };
        let index = (0..count).rev().find(may_matter)?;
        self.go_to_checkpoint(replayed, index);
        apply_due_edits(&self.journal, replayed);
        Some(self.checkpoints.get(index + 1).map_or(end, |next| next.tick.min(end)))
    }

    /// The tick of the latest checkpoint before this one.
    pub(crate) fn checkpoint_before(&self, tick: u64) -> u64 {
        self.checkpoints[self.checkpoint_by(tick.saturating_sub(1))].tick
    }

    /// The moment of history that is the same as `wanted`, perhaps between two edits at one tick.
    fn find(&self, wanted: &Moment) -> Option<Moment> {
        let tick = wanted.tick();
        if !(self.first.tick()..=self.end.tick).contains(&tick) {
            return None;
        }
        let redraw = REDRAW_FIELDS * wanted.session.machine().model().ticks_per_field();
        let (earlier, later) =
            self.journal.split_at(self.journal.partition_point(|entry| entry.tick < tick));
        let mut replayed = self.first.clone();
        self.go_to_checkpoint(&mut replayed, self.checkpoint_by(tick.saturating_sub(redraw)));
        apply_due_edits(earlier, &mut replayed);
        while replayed.tick() < tick {
            let listener: &mut Listener = &mut |_, _, _| ControlFlow::Continue(());
            play(earlier, &mut replayed, tick, &self.no_filter, listener, None);
        }
        let mut edits_here = later.iter().take_while(|entry| entry.tick == tick);
        while !is_same(&replayed, wanted) {
            replayed.apply(&edits_here.next()?.edit);
        }
        Some(replayed)
    }

    /// Removes and returns all history after `start`. The caller then sets the end of history.
    fn detach(&mut self, start: Start, present: u64) -> Dropped {
        let (kept_checkpoints, kept_edits) = match start {
            Start::Fork { tick, edits } => {
                let is_kept =
                    |own: &Checkpoint| own.tick <= tick && own.tracking.edits_applied <= edits;
                (self.checkpoints.partition_point(is_kept), edits)
            }
            Start::Own(_) => (0, 0),
        };
        let dropped = Dropped {
            start,
            present,
            journal: self.journal.split_off(kept_edits),
            checkpoints: self.checkpoints.split_off(kept_checkpoints),
            written: self.records.written.clone(),
            end: self.end,
        };
        dropped.checkpoints.iter().for_each(|lost| self.records.written.add(&lost.written));
        self.nearby = None;
        self.size = checkpoint::total_size(&self.checkpoints);
        dropped
    }

    /// Appends history that was removed from what is now its end.
    fn attach(&mut self, mut dropped: Dropped) {
        if let Start::Own(first) = dropped.start {
            self.first = *first;
        }
        // The checkpoint that the dropped ones followed may itself have been dropped, to save
        // memory.
        if let Some(next) = dropped.checkpoints.first_mut() {
            self.records.written.add(&next.written);
            next.written = std::mem::take(&mut self.records.written).pack();
        }
        self.records.written.add(&dropped.written.pack());
        self.journal.extend(dropped.journal);
        self.checkpoints.extend(dropped.checkpoints);
        self.end = dropped.end;
        self.size = checkpoint::total_size(&self.checkpoints);
    }

    fn restart_count(&mut self) {
        self.records.counter = None;
        self.recount = self.plan.as_ref().map(|plan| Recount::new(&self.first, plan.as_ref()));
        self.catch_up_count(&|| true);
    }

    pub(crate) fn replay_quietly(&self, now: &mut Moment, to: u64) {
        self.replay(now, to, &self.no_filter, &mut |_, _, _| ControlFlow::Continue(()));
    }

    fn checkpoint_by(&self, tick: u64) -> usize {
        self.checkpoints.partition_point(|checkpoint| checkpoint.tick <= tick).saturating_sub(1)
    }

    fn go_to_checkpoint(&self, now: &mut Moment, index: usize) {
        if index == 0 {
            return now.clone_from(&self.first);
        }
        now.session.restore(&self.checkpoints[index].snapshot);
        now.tracking.clone_from(&self.checkpoints[index].tracking);
    }

    fn add_checkpoint(&mut self, now: &Moment) {
        let earlier = self.checkpoints.last();
        let checkpoint = Checkpoint {
            tick: now.tick(),
            cycle: now.session.cycles(),
            snapshot: now.session.snapshot(earlier.map(|earlier| &earlier.snapshot)),
            tracking: now.tracking.clone(),
            written: std::mem::take(&mut self.records.written).pack(),
        };
        self.size += checkpoint.size_beside(earlier);
        self.checkpoints.push(checkpoint);
        if self.size > self.budget && self.checkpoints.len() > 2 {
            checkpoint::thin(&mut self.checkpoints, &mut self.records.written);
            self.spacing *= 2;
            self.size = checkpoint::total_size(&self.checkpoints);
        }
    }
}

/// Whether two moments are alike. Their serialised states are not compared, since those also hold
/// how far the video has caught up.
fn is_same(left: &Moment, right: &Moment) -> bool {
    let chips = |moment: &Moment| {
        let machine = moment.session.machine();
        let sides = [0, 1, 2, 3].map(|index| machine.pia_side(index));
        let time = (machine.tick(), machine.cycle(), moment.session.cycles());
        (time, machine.cpu().clone(), machine.sam(), sides, machine.held())
    };
    let own = left.session.machine();
    let other = right.session.machine();
    chips(left) == chips(right)
        && own.ram() == other.ram()
        && own.rom() == other.rom()
        && left.tracking.calls.to_words() == right.tracking.calls.to_words()
}
