//! What the window needs from the program that opens it.

use std::path::{Path, PathBuf};

use cyclescope_debugger::{FileAccess, Playthrough};
use cyclescope_machine::{Machine, Picture};

use crate::job::{Job, JobKind};
use crate::program::{Choice, Program};

/// Loads programs, watches their files and writes captures for the window.
///
/// Errors are whole messages.
pub trait WindowHost {
    /// The user's files.
    fn files(&self) -> &dyn FileAccess;
    /// Whether the window should close, as after Ctrl-C in the terminal.
    fn is_told_to_close(&self) -> bool;
    /// Loads the program again, or another in its place.
    fn load(&mut self, other: Option<&Path>) -> Result<Program, String>;
    /// Loads what the user has chosen. If that succeeds, later loads keep to the choice.
    fn load_choice(&mut self, choice: &Choice) -> Result<Program, String>;
    /// The names of the built-in examples, each with what it is.
    fn examples(&self) -> Vec<(&str, &str)>;
    /// The names of the programs in a file, if it is a tape or a disk.
    fn stored_programs(&self, path: &Path) -> Vec<String>;
    /// Prepares a job on the routine at an address of the program that was last loaded.
    fn job(&self, kind: JobKind, entry: u16) -> Job;
    /// Saves the input of a history that the window is leaving, if the user asked for a recording.
    /// Gives what to tell them. `name` is the [`Program`]'s.
    fn keep_recording(&self, name: &str, playthrough: &Playthrough) -> Option<String>;
    /// Whether there is such a file, even one that cannot be read.
    fn exists(&self, path: &Path) -> bool;
    /// Whether a file of the program has been saved since it was last loaded or asked.
    fn has_changed(&mut self) -> bool;
    /// Where a file of this name is kept from one run to the next, if anywhere.
    fn kept_file(&self, name: &str) -> Option<PathBuf>;
    /// A new name for a capture with this extension.
    fn unused_path(&self, extension: &str) -> PathBuf;
    /// Starts a GIF of the machine's next fields.
    fn start_gif(&mut self, path: &Path, machine: &Machine) -> Result<(), String>;
    /// Writes that GIF.
    fn finish_gif(&mut self) -> Result<(), String>;
    /// Prints a notice where it stays after the window has closed.
    fn warn(&self, text: &str);
    /// Is called after each field that is played, with its sound at [`SOUND_RATE`].
    fn field_played(&mut self, picture: &Picture, samples: &[f32]);
}

/// The samples a second that [`WindowHost::field_played`] gets.
pub const SOUND_RATE: u32 = 48_000;
