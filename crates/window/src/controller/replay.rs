//! A program that runs at full speed on recorded input, on a thread of its own.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use cyclescope_debugger::{Playthrough, Stop};

use crate::background::Background;
use crate::program::Program;

pub(super) struct Replay {
    work: Background<(Program, Stop)>,
    percent: Arc<AtomicU8>,
}

impl Replay {
    /// With `is_same_program` it repeats every edit, and otherwise only the input.
    pub(super) fn start(
        mut program: Program,
        playthrough: Arc<Playthrough>,
        is_same_program: bool,
    ) -> Self {
        let percent = Arc::new(AtomicU8::new(0));
        let done = Arc::clone(&percent);
        let work = Background::start(move |is_cancelled| {
            let progress = |share: f32| {
                done.store((100.0 * share) as u8, Ordering::Relaxed);
                match is_cancelled.load(Ordering::Relaxed) {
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
        Self { work, percent }
    }

    pub(super) fn percent(&self) -> u8 {
        if self.is_finished() { 100 } else { self.percent.load(Ordering::Relaxed) }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.work.is_finished()
    }

    /// Waits for the end. The stop is [`Stop::Arrived`] if all the input was played.
    pub(super) fn finish(self) -> (Program, Stop) {
        self.work.finish()
    }
}
