//! What the debugger's commands can reach: the user's files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use cyclescope_debugger::Host;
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
