//! Loading a program again, and what the workbench saves.

use std::collections::HashMap;
use std::path::Path;

use cyclescope_debugger::{Point, Trigger};

use super::{Bench, Mode, Work};
use crate::Program;

impl Bench<'_> {
    /// Loads the program again if one of its files was saved. Returns whether one was.
    pub(crate) fn look_for_changes(&mut self) -> bool {
        let has_changed = self.workshop.has_changed();
        if has_changed {
            self.reload();
        }
        has_changed
    }

    pub(crate) fn reload(&mut self) {
        let input = self.layout.replays_input.then(|| self.debugger().recording());
        let program = match self.workshop.load(None, input) {
            Ok(program) => program,
            Err(error) => return self.load_error = Some(error),
        };
        self.refresh_profile();
        let routines = self.work.profile.iter().flat_map(|profile| &profile.routines);
        let means = Vec::from_iter(routines.filter_map(|own| Some((own.name.clone(), own.mean?))));
        let points = self
            .debugger()
            .points()
            .iter()
            .filter(|(number, _)| Some(*number) != self.work.until_point);
        let points = Vec::from_iter(
            points.filter(|(_, point)| point.is_enabled).map(|(_, point)| command_for(point)),
        );
        let mode = match self.layout.replays_input {
            true => Mode::CatchingUp(self.session().field(), self.mode != Mode::Paused),
            false => Mode::Playing,
        };
        self.replace(program, mode);
        self.earlier_means.extend(means);
        for line in points {
            self.execute(&line);
        }
    }

    /// A saved state is restored, and anything else is loaded as a program.
    pub(crate) fn open(&mut self, path: &Path) {
        if self.workshop.read(path).is_ok_and(|file| file.starts_with(b"cyclescope state")) {
            return self.restore(path);
        }
        match self.workshop.load(Some(path), None) {
            Ok(program) => {
                self.replace(program, Mode::Playing);
                self.earlier_means = HashMap::new();
            }
            Err(error) => self.load_error = Some(error),
        }
    }

    pub(crate) fn reset(&mut self) {
        let was_playing = self.mode == Mode::Playing;
        if self.command("reset") && was_playing {
            self.start(Mode::Playing);
        }
    }

    pub(crate) fn quick_save(&mut self) {
        let Some(path) = self.quick_state() else { return };
        match self.workshop.write(&path, &self.debugger().save()) {
            Ok(()) => {
                self.tell(&format!("Saved field {} to {}", self.session().field(), path.display()))
            }
            Err(error) => self.tell(&error),
        }
    }

    pub(crate) fn quick_restore(&mut self) {
        if let Some(path) = self.quick_state() {
            self.restore(&path);
        }
    }

    pub(crate) fn screenshot(&mut self) {
        let path = self.workshop.unused_path("png");
        let written = self.workshop.screenshot(&path, self.session().machine().picture());
        self.tell(&written.map_or_else(|error| error, |()| format!("Wrote {}", path.display())));
    }

    pub(crate) fn toggle_gif(&mut self) {
        let outcome = match self.gif.take() {
            Some(path) => self.workshop.finish_gif().map(|()| format!("Wrote {}", path.display())),
            None => {
                let path = self.workshop.unused_path("gif");
                self.workshop
                    .start_gif(&path)
                    .map(|()| format!("Recording {}", self.gif.insert(path).display()))
            }
        };
        self.tell(&outcome.unwrap_or_else(|error| error));
    }

    fn quick_state(&mut self) -> Option<std::path::PathBuf> {
        let path = self.workshop.kept_file(&format!("{}.state", self.program.name));
        if path.is_none() {
            self.tell("There is no folder for states; use `save FILE` at the prompt");
        }
        path
    }

    fn restore(&mut self, path: &Path) {
        let was_playing = self.mode == Mode::Playing;
        if self.command(&format!("restore {}", path.display())) && was_playing {
            self.start(Mode::Playing);
        }
    }

    fn replace(&mut self, program: Program, mode: Mode) {
        *self.program = program;
        (self.work, self.load_error) = (Work::new(self.program), None);
        (self.mode, self.loads, self.revision) = (mode, self.loads + 1, self.revision + 1);
        let loaded = format!("Loaded {}", self.program.name);
        self.tell(&self.work.annotations.mistake.clone().unwrap_or(loaded));
    }
}

/// The command that sets a point again, by names that may now have other addresses.
fn command_for(point: &Point) -> String {
    let name = match point.trigger {
        Trigger::Execute(_) if point.is_temporary => "tbreak",
        Trigger::Execute(_) => "break",
        Trigger::Change(_) => "watch",
        Trigger::Read(_) => "rwatch",
        Trigger::Access(_) => "awatch",
        _ => "catch",
    };
    format!("{name} {}", point.text)
}
