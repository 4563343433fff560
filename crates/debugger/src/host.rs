//! What a front supplies to commands: files, and a way to cancel.

use std::path::Path;

use cyclescope_machine::Picture;

/// What one command can reach outside the debugger.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    /// The user's files.
    pub files: &'a dyn FileAccess,
    /// Whether the user wants a long command to stop.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// Reads and writes files for commands. An error is a whole message, and names its file.
pub trait FileAccess {
    /// Reads a file.
    fn read(&self, path: &Path) -> Result<Vec<u8>, String>;
    /// Writes a file, whole or not at all.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String>;
    /// Writes a picture to a file.
    fn screenshot(&self, path: &Path, picture: &Picture) -> Result<(), String>;
}
