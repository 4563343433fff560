//! A program that runs at full speed on recorded input, on a thread of its own.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::thread::JoinHandle;

use cyclescope_debugger::{Playthrough, Stop};

use crate::program::Program;

pub(super) struct Replay {
    thread: JoinHandle<(Program, Stop)>,
    guard: CancelOnDrop,
}

/// Dropping it cancels the replay.
struct CancelOnDrop(Arc<Status>);

#[derive(Default)]
struct Status {
    percent: AtomicU8,
    is_cancelled: AtomicBool,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Replay {
    /// With `is_same_program` it repeats every edit, and otherwise only the input.
    pub(super) fn start(
        mut program: Program,
        playthrough: Arc<Playthrough>,
        is_same_program: bool,
    ) -> Self {
        let status = Arc::new(Status::default());
        let guard = CancelOnDrop(Arc::clone(&status));
        let thread = std::thread::spawn(move || {
            let progress = |share: f32| {
                status.percent.store((100.0 * share) as u8, Ordering::Relaxed);
                match status.is_cancelled.load(Ordering::Relaxed) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            let stop = match is_same_program {
                true => playthrough.repeat_in(&mut program.debugger, &progress),
                false => playthrough.play_input_in(&mut program.debugger, &progress),
            };
            (program, stop)
        });
        Self { thread, guard }
    }

    pub(super) fn percent(&self) -> u8 {
        if self.is_finished() { 100 } else { self.guard.0.percent.load(Ordering::Relaxed) }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the end. The stop is [`Stop::Arrived`] if all the input was played.
    pub(super) fn finish(self) -> (Program, Stop) {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
