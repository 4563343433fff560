//! Watching a stretch of history again, step by step. The present stays as it is.

use std::ops::{ControlFlow, Range};

use cyclescope_expr::State;
use cyclescope_m6809::Registers;
use cyclescope_machine::{Access, Beam, Machine};

use crate::debugger::Debugger;
use crate::moment::{MachineState, Tracking};
use crate::observer::{Filter, StepRecord};

/// Replays of the latest few fields all start this far back, so that none has to seek backward.
const RECENT_FIELDS: u64 = 3;

/// The machine after one step of a replay. Expressions can be evaluated on it.
pub struct Replayed<'a> {
    state: MachineState<'a>,
    stepped: &'a StepRecord,
    tracking: &'a Tracking,
}

/// A stretch of time in one routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoutineSpan {
    /// The tick at which it began. It lasts until the next.
    pub start: u64,
    /// The innermost routine's first instruction. The code outside any call has none.
    pub entry: Option<u16>,
    /// Whether the CPU was waiting for an interrupt.
    pub is_idle: bool,
}

impl Replayed<'_> {
    /// The machine.
    pub fn machine(&self) -> &Machine {
        self.state.machine
    }

    /// Where PC was before the step.
    pub fn instruction(&self) -> u16 {
        self.stepped.before.registers.pc
    }

    /// The cycles that the step took.
    pub fn step_cycles(&self) -> u64 {
        self.stepped.after.cycle - self.stepped.before.cycle
    }

    /// The addresses of the data that it read.
    pub fn reads(&self) -> impl Iterator<Item = u16> {
        let reads = self.stepped.cycles.iter().filter(|cycle| cycle.access == Access::Read);
        reads.map(|cycle| cycle.address)
    }

    /// How many calls and interrupts are under way.
    pub fn depth(&self) -> usize {
        self.tracking.calls.frames().len()
    }

    /// How many of those are interrupts.
    pub fn interrupts(&self) -> usize {
        self.tracking.calls.frames().iter().filter(|frame| frame.is_interrupt()).count()
    }
}

impl State for Replayed<'_> {
    fn registers(&self) -> Registers {
        self.state.registers()
    }

    fn peek(&self, address: u16) -> u8 {
        self.state.peek(address)
    }

    fn cycles(&self) -> u64 {
        self.state.cycles()
    }
}

impl Debugger {
    /// Tells a listener of each step of history between two ticks. Asking for the latest fields at
    /// every field is cheap.
    pub fn replay(&mut self, ticks: Range<u64>, listener: &mut dyn FnMut(&Replayed)) {
        let field = self.now.session.machine().model().ticks_per_field();
        let entry_cycle = self.now.session.entry_cycle();
        let recent = self.now.tick().saturating_sub(RECENT_FIELDS * field);
        let start = self.replay_start.get_or_insert_with(|| self.now.muted());
        self.history.seek(start, ticks.start.min(recent));
        let mut replayed = start.clone();
        self.history.replay_quietly(&mut replayed, ticks.start);
        let filter = Filter::everything();
        self.history.replay(
            &mut replayed,
            ticks.end,
            &filter,
            &mut |stepped, machine, tracking| {
                listener(&Replayed {
                    state: MachineState { machine, entry_cycle },
                    stepped,
                    tracking,
                });
                ControlFlow::Continue(())
            },
        );
    }

    /// What ran from about this many ticks ago until now.
    pub fn routine_spans(&mut self, ticks: u64) -> Vec<RoutineSpan> {
        // An instruction that is under way at the start belongs to the answer too.
        let start = self.now.tick().saturating_sub(ticks + Beam::TICKS_PER_LINE);
        let mut spans = Vec::<RoutineSpan>::new();
        self.replay(start..self.now.tick(), &mut |step| {
            let entry = step.tracking.calls.frames().last().map(|frame| frame.entry);
            let is_idle = !step.machine().cpu().is_running();
            match spans.last() {
                None => spans.push(RoutineSpan { start: step.stepped.before.tick, entry, is_idle }),
                Some(old) if (old.entry, old.is_idle) == (entry, is_idle) => {}
                Some(_) => spans.push(RoutineSpan { start: step.machine().tick(), entry, is_idle }),
            }
        });
        spans
    }
}
