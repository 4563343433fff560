//! Loading a program again, and measuring the old and new versions on the same input.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cyclescope_debugger::{Command, Playthrough, Stop};

use super::comparison::{Comparison, Unplayed, changes};
use super::loaded::Loaded;
use super::replay::Replay;
use super::state::{Controller, Mode};
use crate::program::{Choice, Program};
use crate::recent_files;

/// The old version's replay is only counted, so it needs few checkpoints.
const OLD_HISTORY_BYTES: usize = 1 << 20;

/// How long counting may take between two frames. It must leave time to play a field.
const COUNT_SLICE: Duration = Duration::from_millis(5);

impl Controller<'_> {
    /// Loads the program again if one of its files was saved. Returns whether one was.
    pub(crate) fn look_for_changes(&mut self) -> bool {
        let has_changed = self.host.has_changed();
        if has_changed {
            self.reload(self.layout.restarts_on_save);
        }
        has_changed
    }

    /// Loads the program again. With `restarts` the new version starts afresh at once. Otherwise it
    /// replays the user's input first, and then takes the old one's place.
    pub(crate) fn reload(&mut self, restarts: bool) {
        self.comparison.take_if(|own| own.replaces.is_some());
        self.forget_costs();
        match self.host.load(None) {
            Ok(program) => self.take_version(program, restarts),
            Err(error) => self.load_error = Some(error),
        }
    }

    pub(super) fn take_version(&mut self, mut program: Program, restarts: bool) {
        self.leave_counterexample();
        self.load_error = None;
        let shown = Arc::new(self.program.debugger.playthrough());
        let unplayed =
            self.unplayed.as_ref().filter(|own| own.shown.is_up_to_date(self.debugger()));
        let played = Arc::clone(unplayed.map_or(&shown, |own| &own.input));
        let is_same_program = played.is_of_same_program(&program.debugger);
        let copy_of = |playthrough: &Playthrough, like: &Program| {
            Program::new(like.name.clone(), playthrough.program(), like.artifacts)
        };
        let mut old = copy_of(&played, &program);
        old.debugger.limit_history(OLD_HISTORY_BYTES);
        if restarts {
            let copy = copy_of(&program.debugger.playthrough(), &program);
            self.keep_recording(&shown);
            self.replace_version(std::mem::replace(&mut program, copy));
            self.keep_unplayed(Arc::clone(&played));
        }
        self.comparison = Some(Comparison {
            old: Replay::start(old, Arc::clone(&played), is_same_program),
            new: Replay::start(program, Arc::clone(&played), is_same_program),
            replaces: (!restarts).then_some(shown),
            played,
        });
    }

    /// A saved state is restored, and anything else is loaded as a program.
    pub(crate) fn open(&mut self, path: &Path) {
        if self.host.files().read(path).is_ok_and(|file| file.starts_with(b"cyclescope state")) {
            return self.restore(path);
        }
        match self.host.stored_programs(path) {
            names if names.len() > 1 => self.offered_programs = Some((path.into(), names)),
            _ => self.choose(&Choice::Program(path.into(), None)),
        }
    }

    /// Loads what the user has chosen, and starts it afresh.
    pub(crate) fn choose(&mut self, choice: &Choice) {
        self.offered_programs = None;
        match self.host.load_choice(choice) {
            Ok(program) => {
                self.leave_counterexample();
                self.forget_costs();
                self.job = None;
                self.recent_files = recent_files::note(program.path.as_deref(), self.host);
                let shown = self.program.debugger.playthrough();
                self.keep_recording(&shown);
                self.replace(program);
                self.mode = Mode::Playing;
            }
            Err(error) => self.load_error = Some(error),
        }
    }

    /// How far the two versions have got through the input, while they are at it.
    pub(crate) fn replay_percent(&self) -> Option<u8> {
        self.comparison.as_ref().map(|own| own.old.percent().min(own.new.percent()))
    }

    /// Does a frame's worth of counting, and takes the results of replays. Returns whether either
    /// was under way, and so may have something new to show.
    pub(crate) fn catch_up(&mut self) -> bool {
        let start = Instant::now();
        let was_replaying = self.comparison.is_some() | self.finish_costing() | self.finish_job();
        self.finish_comparison();
        if !self.debugger().is_count_behind() {
            return was_replaying;
        }
        self.program.debugger.catch_up_count(&|| start.elapsed() > COUNT_SLICE);
        if !self.debugger().is_count_behind() {
            self.refresh_status();
        }
        true
    }

    /// Takes the results, if both versions have been through the input.
    fn finish_comparison(&mut self) {
        let is_finished = |own: &mut Comparison| own.old.is_finished() && own.new.is_finished();
        let Some(comparison) = self.comparison.take_if(is_finished) else { return };
        self.leave_counterexample();
        let (old, old_stop) = comparison.old.finish();
        let (mut new, stop) = comparison.new.finish();
        // Means over different stretches of the play would differ for that reason alone.
        let are_comparable = old_stop == Stop::Arrived && stop == Stop::Arrived;
        let changes = if are_comparable { changes(&old, &new) } else { HashMap::new() };
        match comparison.replaces {
            Some(shown) if !shown.is_up_to_date(self.debugger()) => {
                return self.reload(false);
            }
            Some(_) if stop == Stop::Arrived => {
                let behind = self.debugger().ticks().end() - self.session().machine().tick();
                new.debugger.seek(new.debugger.ticks().end().saturating_sub(behind));
                self.replace_version(new);
            }
            Some(shown) => {
                self.keep_recording(&shown);
                self.replace_version(new);
                self.keep_unplayed(comparison.played);
                self.report_stop(&stop);
            }
            None => {
                if let Some(unplayed) = self.unplayed.as_mut().filter(|_| stop == Stop::Arrived) {
                    unplayed.input = Arc::new(new.debugger.playthrough());
                }
            }
        }
        self.changes = changes;
        self.revision += 1;
    }

    fn forget_costs(&mut self) {
        self.costing = None;
        self.method_costs.clear();
    }

    fn keep_unplayed(&mut self, input: Arc<Playthrough>) {
        self.unplayed = Some(Unplayed { input, shown: self.program.debugger.playthrough() });
    }

    /// Shows another version of the program, and sets the same points in it.
    fn replace_version(&mut self, program: Program) {
        let points = self.debugger().points().iter();
        let points = points.filter(|(number, _)| Some(*number) != self.loaded.until_point);
        let points = Vec::from_iter(points.map(|(_, point)| point.clone()));
        self.replace(program);
        for point in points {
            self.run_on_console(|console, debugger, host| {
                let point = point.for_program(debugger)?;
                console.perform(debugger, Command::AddPoint(point), host)
            });
        }
    }

    fn replace(&mut self, program: Program) {
        *self.program = program;
        self.loaded = Loaded::new(self.program);
        self.load_error = None;
        self.comparison = None;
        self.unplayed = None;
        self.changes.clear();
        self.loads += 1;
        self.revision += 1;
        let loaded = format!("Loaded {}", self.program.name);
        self.notify(&self.loaded.annotations.mistake.clone().unwrap_or(loaded));
    }
}
