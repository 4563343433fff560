//! How the adapter gets the program that an editor names.

use std::path::Path;
use std::sync::Arc;

use cyclescope_debugger::{Debugger, FileAccess};

/// Loads programs for the `launch` and `restart` requests.
pub trait Launcher {
    /// Loads `program` with the options in `args`. The process is in the request's `cwd` by then.
    /// An error is a whole message, which the editor shows.
    fn launch(&self, program: &str, args: &[String]) -> Result<Launched, String>;
}

/// A program that is ready to debug.
pub struct Launched {
    /// The debugger, at its first stop.
    pub debugger: Debugger,
    /// Reads and writes files for commands typed in the editor's console.
    pub file_access: Box<dyn FileAccess>,
    /// The source files that are not on disk. The editor gets their text from the adapter.
    pub built_in_sources: Vec<Arc<Path>>,
}
