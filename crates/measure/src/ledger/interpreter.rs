//! The one row of the BASIC interpreter, which takes in every part of the firmware that it calls.
//!
//! It is a frame that no return ends. Machine code that the interpreter calls is not inside it, so
//! that code has the figures that it would have by itself.

use std::sync::Arc;

use cyclescope_calls::Link;
use cyclescope_m6809::{Jump, Step};
use cyclescope_machine::addresses::{HOOKS, SYSTEM_ROM};
use cyclescope_machine::{Machine, SkippedJump};
use cyclescope_runner::FirmwareMap;

use super::{Kind, Ledger, Row, Time};

#[derive(Clone)]
pub(super) struct Interpreter {
    firmware: Arc<FirmwareMap>,
    row: usize,
    /// It has left through a hook, which returns to one of the services.
    is_in_hook: bool,
}

impl Ledger {
    pub(crate) fn add_interpreter(&mut self, firmware: Arc<FirmwareMap>, machine: &Machine) {
        let address = machine.cpu().registers.pc;
        let is_running = firmware.is_interpreter(address, machine);
        self.interpreter = Some(Interpreter { firmware, row: self.rows.len(), is_in_hook: false });
        self.rows.push(Row { kind: Kind::Interpreter, min: u64::MAX, ..Row::default() });
        if is_running {
            self.enter_interpreter(machine, self.previous);
        }
    }

    /// Whether the interpreter is what runs next.
    #[inline]
    pub(crate) fn is_interpreting(&self) -> bool {
        let row = self.frames.last().map(|frame| frame.row);
        self.interpreter.as_ref().is_some_and(|interpreter| Some(interpreter.row) == row)
    }

    /// For a step of the interpreter: whether it goes on, so that there is nothing to follow.
    pub(super) fn stays_in_interpreter(
        &mut self,
        step: Step,
        machine: &Machine,
        now: Time,
    ) -> bool {
        let Some(interpreter) = self.interpreter.as_mut().filter(|_| step != Step::Interrupt)
        else {
            return false;
        };
        if interpreter.firmware.is_own_code(machine.cpu().registers.pc, machine) {
            return true;
        }
        interpreter.is_in_hook = step == Step::Jump;
        self.leave(1, now, false);
        false
    }

    /// The same for a jump that may be skipped. It is false if the step must be followed to tell.
    #[inline(never)]
    pub(crate) fn keeps_interpreting(&self, skipped: &SkippedJump) -> bool {
        !self.was_waiting
            && self.interpreter.as_ref().is_some_and(|own| own.firmware.is_target_of(skipped))
    }

    /// Whether [`Self::notice_return_to_interpreter`] may have something to notice.
    #[inline(always)]
    pub(super) fn may_return_to_interpreter(&self, Jump { step, to, .. }: Jump) -> bool {
        step == Step::Return
            && self.interpreter.is_some()
            && (to >= SYSTEM_ROM.start || HOOKS.contains(&to))
    }

    /// For a return that has been followed.
    pub(super) fn notice_return_to_interpreter(&mut self, machine: &Machine, now: Time) {
        let Some(Interpreter { firmware, is_in_hook, .. }) = &self.interpreter else { return };
        let pc = machine.cpu().registers.pc;
        let is_back = firmware.is_interpreter(pc, machine)
            || (*is_in_hook && self.frames.is_empty() && firmware.is_own_code(pc, machine));
        if is_back && !self.is_interpreting() {
            self.leave(self.frames.len(), now, false);
            self.enter_interpreter(machine, now);
        }
    }

    fn enter_interpreter(&mut self, machine: &Machine, now: Time) {
        let Some(interpreter) = &mut self.interpreter else { return };
        interpreter.is_in_hook = false;
        let row = interpreter.row;
        let s_after = machine.cpu().registers.s.wrapping_add(0x4000);
        self.enter(
            row,
            Link { s_after, return_address: 0, dropped: false, is_interrupt: false },
            now,
        );
    }
}
