//! Reads and writes files for the debugger's commands.

use std::path::{Path, PathBuf};

use cyclescope_debugger::FileAccess;
use cyclescope_machine::{Artifacts, Picture};

use crate::files;
use crate::outputs::{Replacing, check_outputs};
use crate::picture::png;
use crate::protected::{self, Protected};

/// The user's files, with the command line's rules for what may be replaced.
pub(crate) struct DebuggerFiles {
    /// No command may overwrite these.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) replacing: Replacing,
    pub(crate) artifacts: Artifacts,
}

impl FileAccess for DebuggerFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        files::read(path).map_err(|error| format!("{error:#}"))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        // A state may take the place of another, even the one that this session has read.
        let is_state = |bytes: &[u8]| Protected::holding(bytes) == Some(Protected::State);
        let is_new_state = is_state(bytes) && is_state(&protected::start_of(path));
        let replacing = self.replacing.allowing(is_new_state.then_some(path));
        let checked = check_outputs([&path.to_owned()], &self.inputs, &replacing);
        checked.and_then(|()| files::write(path, bytes)).map_err(|error| format!("{error:#}"))
    }

    fn screenshot(&self, path: &Path, picture: &Picture) -> Result<(), String> {
        self.write(path, &png(picture, self.artifacts).map_err(|error| error.to_string())?)
    }
}
