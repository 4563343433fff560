//! Cycles per field, and what ran in the busiest.

use std::cmp::Reverse;
use std::mem::take;

use crate::ledger::Time;

const WORST_FIELDS: usize = 10;

/// One field's CPU cycles.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Field {
    /// Cycles of work.
    pub busy: u32,
    /// Cycles spent waiting in loops.
    pub slack: u32,
    /// Cycles spent waiting in `SYNC` or `CWAI`.
    pub idle: u32,
    /// The time that `busy` took as a share of the field, from 0 to 1.
    pub share: f64,
}

/// One of the busiest fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorstField {
    /// How many fields of the run came before it.
    pub number: u64,
    /// Its cycles.
    pub field: Field,
    /// Each routine that worked in it, with its own busy cycles, costliest first.
    pub routines: Vec<(usize, u32)>,
}

/// What a step's time counts as.
#[derive(Clone, Copy)]
pub(super) enum Activity {
    Work { row: usize },
    Slack,
    Idle,
}

#[derive(Clone, Default)]
pub(super) struct Fields {
    length: u64,
    ticks_left: u64,
    number: u64,
    current: Field,
    busy_ticks: u64,
    cycles_of_row: Vec<u32>,
    rows_seen: Vec<usize>,
    pub(super) timeline: Option<Vec<Field>>,
    worst: Vec<WorstField>,
    /// The first field after one in which the program waited, and the worst from there on.
    start_up_end: Option<u64>,
    worst_after_start_up: Vec<WorstField>,
}

/// What is known of the fields at the end of a run.
pub(super) struct FieldSummary {
    pub(super) timeline: Vec<Field>,
    pub(super) worst: Vec<WorstField>,
    pub(super) start_up_fields: u64,
    pub(super) worst_after_start_up: Vec<WorstField>,
}

impl Fields {
    pub(super) fn new(length: u64, keeps_timeline: bool) -> Self {
        Self {
            length,
            ticks_left: length,
            timeline: keeps_timeline.then(Vec::new),
            ..Self::default()
        }
    }

    /// A step that lies across the end of a field is split there.
    #[inline]
    pub(super) fn spend(&mut self, activity: Activity, mut time: Time) {
        while time.ticks >= self.ticks_left {
            let ticks = self.ticks_left;
            let part = Time { cycles: time.cycles * ticks / time.ticks, ticks };
            self.add(activity, part);
            self.end_field();
            time = time - part;
        }
        self.add(activity, time);
    }

    pub(super) fn finish(mut self, routine_of_row: &[usize]) -> FieldSummary {
        if self.ticks_left < self.length {
            self.end_field();
        }
        if self.worst_after_start_up.is_empty() {
            self.start_up_end = None;
            self.worst_after_start_up.clone_from(&self.worst);
        }
        let listed = self.worst.iter_mut().chain(&mut self.worst_after_start_up);
        for (row, _) in listed.flat_map(|worst| &mut worst.routines) {
            *row = routine_of_row[*row];
        }
        FieldSummary {
            timeline: self.timeline.unwrap_or_default(),
            worst: self.worst,
            start_up_fields: self.start_up_end.unwrap_or(0),
            worst_after_start_up: self.worst_after_start_up,
        }
    }

    #[inline]
    fn add(&mut self, activity: Activity, time: Time) {
        self.ticks_left -= time.ticks;
        let cycles = time.cycles as u32;
        match activity {
            Activity::Idle => self.current.idle += cycles,
            Activity::Slack => self.current.slack += cycles,
            Activity::Work { row } => {
                self.current.busy += cycles;
                self.busy_ticks += time.ticks;
                if self.cycles_of_row.len() <= row {
                    self.cycles_of_row.resize(row + 1, 0);
                }
                if self.cycles_of_row[row] == 0 && cycles > 0 {
                    self.rows_seen.push(row);
                }
                self.cycles_of_row[row] += cycles;
            }
        }
    }

    fn end_field(&mut self) {
        let share = take(&mut self.busy_ticks) as f64 / self.length as f64;
        let field = Field { share, ..take(&mut self.current) };
        let seen = self.rows_seen.drain(..);
        let mut routines =
            Vec::from_iter(seen.map(|row| (row, take(&mut self.cycles_of_row[row]))));
        let after_start_up = self.start_up_end.map(|_| &mut self.worst_after_start_up);
        for list in [&mut self.worst].into_iter().chain(after_start_up) {
            let rank = list.partition_point(|worst| worst.field.share >= share);
            if rank < WORST_FIELDS {
                routines.sort_by_key(|&(_, cycles)| Reverse(cycles));
                list.insert(
                    rank,
                    WorstField { number: self.number, field, routines: routines.clone() },
                );
                list.truncate(WORST_FIELDS);
            }
        }
        if field.slack + field.idle > 0 {
            self.start_up_end.get_or_insert(self.number + 1);
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.push(field);
        }
        self.number += 1;
        self.ticks_left = self.length;
    }
}
