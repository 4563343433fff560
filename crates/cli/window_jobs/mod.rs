//! Comparing and optimizing a routine for the window, on another thread.

mod cancel;
mod compare;
mod optimize;
mod subject;

use cyclescope_window::{Job, JobKind};

use crate::terminal;
pub(crate) use subject::Subject;

impl Subject {
    pub(crate) fn job(self, kind: JobKind) -> Job {
        Box::new(move |flag| {
            let _turn = cancel::take_turn(flag);
            // The game comes first. On Linux this reaches only this thread, and those that it starts.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(10);
            let result = match kind {
                JobKind::Compare => compare::run(&self),
                JobKind::Optimize => optimize::run(&self),
            };
            result.map_err(|error| terminal::error_text(&error))
        })
    }
}
