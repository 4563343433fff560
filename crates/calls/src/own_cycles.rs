//! Counting the cycles of one call, apart from its waiting and the interrupts that arrive.

use cyclescope_m6809::Step;
use cyclescope_machine::Machine;

use crate::call_stack::CallStack;

/// The cycles of the code that a machine is running, with its callees.
pub struct OwnCycles {
    /// The cycles of its instructions.
    pub cycles: u64,
    /// The cycles that it, or a handler, waited in `SYNC` or `CWAI`.
    pub idle: u64,
    calls: CallStack,
    /// While a handler runs, how many calls were under way before it.
    interrupted_depth: Option<usize>,
    previous_cycle: u64,
}

impl OwnCycles {
    /// Starts to count.
    pub fn new(machine: &Machine) -> Self {
        Self {
            cycles: 0,
            idle: 0,
            calls: CallStack::new(machine),
            interrupted_depth: None,
            previous_cycle: machine.cycle(),
        }
    }

    /// Must be called after every step.
    #[inline]
    pub fn after_step(&mut self, step: Step, machine: &Machine) {
        let cycles = machine.cycle() - std::mem::replace(&mut self.previous_cycle, machine.cycle());
        if step == Step::Interrupt {
            self.interrupted_depth.get_or_insert(self.calls.frames().len());
        }
        if step == Step::Wait {
            self.idle += cycles;
        } else if self.interrupted_depth.is_none() {
            self.cycles += cycles;
        }
        self.calls.after_step(step, machine);
        let is_handler =
            |depth: &usize| self.calls.frames().get(*depth).is_some_and(|own| own.is_interrupt());
        self.interrupted_depth = self.interrupted_depth.filter(is_handler);
    }
}
