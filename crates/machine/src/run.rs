//! The loop that runs a machine.

use std::ops::ControlFlow;

use cyclescope_m6809::Step;

use crate::machine::Machine;
use crate::observer::{ObservedBoard, Observer};

/// Why [`Machine::run_to`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It reached the tick.
    TimeUp,
    /// The observer asked.
    Observer,
    /// The CPU ran a halt opcode, which lies just before PC, and needs a reset.
    Halted,
}

impl Machine {
    /// Runs whole steps until [`Self::tick`] is at least `tick`.
    pub fn run_to<O: Observer>(&mut self, tick: u64, observer: &mut O) -> Stop {
        let stop = loop {
            if self.tick() >= tick {
                break Stop::TimeUp;
            }
            self.board.update_devices(tick);
            let stop = self.run_to_deadline(observer);
            let verdict = self.report_unsupported_operations(observer);
            if let Some(stop) = stop.break_value().or(verdict.break_value()) {
                break stop;
            }
        };
        self.board.draw();
        stop
    }

    fn report_unsupported_operations(&mut self, observer: &mut impl Observer) -> ControlFlow<Stop> {
        let mut unsupported_operations = self.board.unsupported_operations.iter();
        let verdict = unsupported_operations
            .try_for_each(|&operation| observer.on_unsupported(operation, self));
        self.board.unsupported_operations.clear();
        verdict.map_break(|()| Stop::Observer)
    }

    /// Not generic, so that the CPU is compiled once for all the observers that do not see the bus.
    #[inline(never)]
    fn step(&mut self) -> Step {
        self.cpu.step(&mut self.board)
    }

    #[inline(never)]
    fn step_observed(&mut self, observer: &mut impl Observer) -> Step {
        self.cpu.step(&mut ObservedBoard { board: &mut self.board, observer })
    }

    #[inline(never)]
    fn run_to_deadline<O: Observer>(&mut self, observer: &mut O) -> ControlFlow<Stop> {
        loop {
            if O::SKIPS_STEPS
                && observer.may_skip_steps()
                && self.board.run_decoded(&mut self.cpu, observer)
            {
                observer.after_skipped_steps(self);
            }
            self.latest_step_address = self.cpu.registers.pc;
            let step = if O::SEES_BUS { self.step_observed(observer) } else { self.step() };
            if step == Step::Wait {
                // Nothing that could end the wait happens before the deadline.
                self.board.clock.cycle = self.board.clock.cycle.max(self.board.deadline);
            }
            let verdict = observer.after_step(step, self);
            if step == Step::Halt {
                return ControlFlow::Break(Stop::Halted);
            }
            verdict.map_break(|()| Stop::Observer)?;
            if self.board.clock.cycle >= self.board.deadline {
                return ControlFlow::Continue(());
            }
        }
    }
}
