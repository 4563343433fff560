//! The program that the window shows.

use std::path::PathBuf;

use cyclescope_debugger::Debugger;
use cyclescope_machine::{Artifacts, Model};
use cyclescope_runner::Breakpoint;

/// A program to work on.
#[non_exhaustive]
pub struct Program {
    /// What the title bar calls it.
    pub name: String,
    /// Its file. A built-in example has none.
    pub path: Option<PathBuf>,
    /// Its debugger, at the first moment, and with its count started.
    pub debugger: Debugger,
    /// The television's colours in 256x192.
    pub artifacts: Artifacts,
    /// The window closes when PC gets there.
    pub until: Option<Breakpoint>,
    /// The window closes after this many fields.
    pub fields: Option<u64>,
}

/// What the user has chosen to load.
#[derive(Clone, Debug)]
pub enum Choice {
    /// Another program: a file or an example, and perhaps a name on that tape or disk.
    Program(PathBuf, Option<String>),
    /// The same program on this machine.
    Machine(Model),
    /// The same program, assembled with these symbols.
    Defines(Vec<(String, i32)>),
    /// The same program, with this patch too.
    Patch(PathBuf),
}

impl Program {
    /// A program that plays until the window is closed.
    pub fn new(name: String, debugger: Debugger, artifacts: Artifacts) -> Self {
        Self { name, path: None, debugger, artifacts, until: None, fields: None }
    }
}
