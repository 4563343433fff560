//! Keeping the collision view up to date, and going to hits and to a source's moments.

use std::ops::Range;

use cyclescope_debugger::{Motion, Stop};

use super::state::{Controller, Mode, time_limit};
use crate::collisions::{CheckCall, Detail, calls_in};

/// The fields that are searched at once.
const STRETCH: u64 = 60;
/// How far a moment is looked for: five minutes of play.
const MOMENT_FIELDS: u64 = 18_000;

impl Controller<'_> {
    /// While playing it shows the last whole field. While paused it shows this one so far, once a
    /// check has begun in it.
    pub(crate) fn refresh_collisions(&mut self) {
        let moment = Some((self.session().machine().tick(), self.revision));
        if std::mem::replace(&mut self.loaded.collisions.moment, moment) == moment {
            return;
        }
        let field = self.video_field();
        let mut calls = Vec::new();
        if self.mode == Mode::Paused {
            calls = self.calls_in(field..field + 1, Detail::Everything);
        }
        self.loaded.collisions.is_of_present_field = !calls.is_empty();
        if calls.is_empty() {
            calls = self.calls_in(field.saturating_sub(1)..field, Detail::Everything);
        }
        let view = &mut self.loaded.collisions;
        view.seen.extend(calls.iter().map(|own| own.check));
        view.calls = calls;
    }

    pub(crate) fn toggle_pause_at_hit(&mut self) {
        if self.loaded.collisions.awaits_hit_after.take().is_none() {
            self.loaded.collisions.awaits_hit_after = Some(self.session().machine().tick());
            self.start(Mode::Playing);
        }
    }

    /// Pauses if a hit is awaited, and the last whole field had one.
    pub(super) fn look_for_hit(&mut self) {
        let Some(after) = self.loaded.collisions.awaits_hit_after else { return };
        let field = self.video_field();
        let calls = self.calls_in(field.saturating_sub(1)..field, Detail::Answers);
        if let Some(end) = ends_of_hits(&calls).filter(|&end| end > after).max() {
            self.show_hit(end);
        }
    }

    pub(crate) fn go_to_last_hit(&mut self) {
        let is_out_of_time = time_limit();
        let first = self.loaded.collisions.fields.at(*self.debugger().ticks().start());
        let field = self.video_field();
        // A hit that the view shows already is passed over.
        let shown = self.loaded.collisions.calls.first().filter(|_| self.mode == Mode::Paused);
        let mut end = shown.map_or(field + 1, |call| self.loaded.collisions.fields.at(call.start));
        while end > first && !is_out_of_time() {
            let start = end.saturating_sub(STRETCH).max(first);
            if let Some(tick) = ends_of_hits(&self.calls_in(start..end, Detail::Answers)).max() {
                return self.show_hit(tick);
            }
            end = start;
        }
        if end > first {
            self.seek(self.loaded.collisions.fields.ticks(end..end).start);
            self.notify("There was no hit since here; ask again to search further back");
        } else {
            self.notify("There has been no earlier hit");
        }
    }

    /// Goes to the entry of a call, and shows its source.
    pub(crate) fn step_through(&mut self, start: u64) {
        self.seek(start);
        self.loaded.collisions.chosen = None;
        self.open_code();
    }

    /// A moment is of the program's own play, so any input of the user's is set aside.
    pub(crate) fn go_to_moment(&mut self, index: usize) {
        let played = self.program.debugger.playthrough();
        let has_input = played.has_input();
        self.seek(0);
        if has_input {
            self.keep_recording(&played);
            self.take_over();
        }
        let moment = &self.loaded.annotations.moments[index];
        let debugger = &mut self.program.debugger;
        let points = std::mem::take(debugger.points_mut());
        debugger.set_field_limit(MOMENT_FIELDS);
        let stop = debugger.go(&Motion::Until(moment.place.clone()), &time_limit());
        debugger.set_field_limit(u64::MAX);
        *debugger.points_mut() = points;
        if stop != Stop::Arrived {
            return self.report_stop(&stop);
        }
        let field = self.video_field().saturating_sub(moment.fields_back);
        self.loaded.collisions.note = Some((moment.note.clone(), field));
        let calls = self.calls_in(field..field + 1, Detail::Answers);
        let end = calls.iter().filter_map(|own| own.end).max();
        self.seek(end.unwrap_or(self.loaded.collisions.fields.ticks(field..field).start));
        if has_input {
            self.notify("This is the program's own play. Ctrl+Z brings yours back.");
        }
    }

    fn show_hit(&mut self, tick: u64) {
        self.loaded.collisions.awaits_hit_after = None;
        self.seek(tick);
        self.notify(&format!("A hit in field {}", self.session().field()));
    }

    fn video_field(&self) -> u64 {
        self.loaded.collisions.fields.at(self.session().machine().tick())
    }

    fn calls_in(&mut self, fields: Range<u64>, detail: Detail) -> Vec<CheckCall> {
        let ticks = self.loaded.collisions.fields.ticks(fields);
        calls_in(&mut self.program.debugger, &self.loaded.annotations, ticks, detail)
    }
}

fn ends_of_hits(calls: &[CheckCall]) -> impl Iterator<Item = u64> {
    calls.iter().filter(|own| own.is_hit).filter_map(|own| own.end)
}
