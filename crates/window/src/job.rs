//! Comparing or optimizing a routine, which the host does for the window in the background.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::program::{Choice, Program};

/// What to do with a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    /// Compare it with the version that was saved before.
    Compare,
    /// Find a faster one.
    Optimize,
}

/// The work, to be run on another thread. It is given the flag that cancels it.
pub type Job = Box<dyn FnOnce(Arc<AtomicBool>) -> Result<JobResult, String> + Send>;

/// Writes a change to the user's files. It gives what to load, unless that is the same program.
pub type Change = Box<dyn Fn() -> Result<Option<Choice>, String> + Send>;

/// What a job found.
#[derive(Default)]
pub struct JobResult {
    /// The answer, in a line.
    pub verdict: String,
    /// Whether that is good news.
    pub is_good: bool,
    /// The figures and conditions, for a font of fixed width.
    pub details: String,
    /// The change, as a unified diff.
    pub diff: String,
    /// The change to offer, with the label of its button.
    pub change: Option<(&'static str, Change)>,
    /// The routine at its entry, on an input for which it differs.
    pub counterexample: Option<Program>,
}
