//! What the debugger's commands can reach: the user's files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use cyclescope_debugger::{Host, SavedState, StateError};
use cyclescope_machine::{Artifacts, Picture};

use crate::files;
use crate::picture::png;

/// The user's files, and the flag by which a front cancels a command.
pub(crate) struct Desk {
    /// No command may overwrite these.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) artifacts: Artifacts,
    pub(crate) cancelled: &'static AtomicBool,
}

impl Host for Desk {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        files::read(path).map_err(|error| format!("{error:#}"))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        // A state may be one that this session has read, and only another may take its place.
        let is_state =
            |bytes: &[u8]| !matches!(SavedState::parse(bytes), Err(StateError::NotAState));
        if path.is_file() && !is_state(bytes) && files::read(path).is_ok_and(|old| is_state(&old)) {
            return Err(format!("{}: it is a saved state; choose another name", path.display()));
        }
        let checked = files::check_outputs([&path.to_owned()], &self.inputs);
        checked.and_then(|()| files::write(path, bytes)).map_err(|error| format!("{error:#}"))
    }

    fn screenshot(&self, path: &Path, picture: &Picture) -> Result<(), String> {
        self.write(path, &png(picture, self.artifacts).map_err(|error| error.to_string())?)
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}
