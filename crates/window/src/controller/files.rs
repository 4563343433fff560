//! What the window saves: states, captures and its layout.

use std::path::{Path, PathBuf};

use cyclescope_debugger::SavedState;
use cyclescope_runner::Ending;

use super::state::Controller;

impl Controller<'_> {
    /// Finishes any GIF, saves the layout, and goes to the end of history.
    pub(crate) fn close(&mut self) -> Ending {
        self.leave_counterexample();
        self.job = None;
        if self.gif.is_some() {
            self.toggle_gif();
        }
        // Another window may have saved its own layout meanwhile.
        if self.saved_layout.as_ref().is_some_and(|saved| *saved != self.layout)
            && let Err(error) = self.layout.write(self.host)
        {
            self.warn(&format!("the layout was not saved: {error}"));
        }
        self.comparison = None;
        self.program.debugger.catch_up_count(&|| false);
        self.program.debugger.seek(u64::MAX);
        self.loaded.ending.unwrap_or(Ending::Observer)
    }

    /// Saves the state. The one that it replaces is kept too, since F2 is next to F3.
    pub(crate) fn quick_save(&mut self) {
        let Some(path) = self.quick_state() else { return };
        let kept = match self.host.files().read(&path) {
            Ok(earlier) => {
                self.host.files().write(&path.with_extension("previous.state"), &earlier)
            }
            Err(_) => Ok(()),
        };
        match kept.and_then(|()| self.host.files().write(&path, &self.debugger().save())) {
            Ok(()) => self.notify(&format!(
                "Saved field {} to {}",
                self.session().field(),
                path.display()
            )),
            Err(error) => self.show_error(error),
        }
    }

    pub(crate) fn quick_restore(&mut self) {
        match self.quick_state() {
            Some(path) if self.host.exists(&path) => self.restore(&path),
            Some(_) => {
                self.notify("No state was saved from these bytes on this machine; F2 saves one")
            }
            None => {}
        }
    }

    pub(crate) fn screenshot(&mut self) {
        let path = self.host.unused_path("png");
        let written = self.host.files().screenshot(&path, self.session().machine().picture());
        self.notify(&written.map_or_else(|error| error, |()| format!("Wrote {}", path.display())));
    }

    pub(crate) fn toggle_gif(&mut self) {
        let outcome = match self.gif.take() {
            Some(path) => self.host.finish_gif().map(|()| format!("Wrote {}", path.display())),
            None => {
                let path = self.host.unused_path("gif");
                self.host
                    .start_gif(&path, self.program.debugger.session().machine())
                    .map(|()| format!("Recording {}", self.gif.insert(path).display()))
            }
        };
        match outcome {
            Ok(text) => self.notify(&text),
            // The window may be closing.
            Err(error) => self.warn(&error),
        }
    }

    /// The file with this program's state, or else a new one. Other programs, and other versions
    /// of this one, may have the same name.
    fn quick_state(&mut self) -> Option<PathBuf> {
        let fits = |path: &Path| {
            let state =
                self.host.files().read(path).ok().and_then(|file| SavedState::parse(&file).ok());
            state.is_some_and(|state| state.applied_to(self.session()).is_ok())
        };
        let name = &self.program.name;
        let names = (1..).map(|number: u64| match number {
            1 => format!("{name}.state"),
            _ => format!("{name}.{number}.state"),
        });
        let mut paths = names.map_while(|name| self.host.kept_file(&name));
        let path = paths.find(|path| !self.host.exists(path) || fits(path));
        if path.is_none() {
            self.notify("There is no folder for states; use `save FILE` at the prompt");
        }
        path
    }
}
