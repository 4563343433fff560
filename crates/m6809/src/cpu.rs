//! The CPU's state, and the step that fetches and dispatches an instruction.

use crate::table::TABLE;
use crate::{Bus, InterruptLines, Opcode, Register, Registers};

/// What a step did to the flow of control and to S: enough to follow calls without decoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Any other instruction, conditional branches included, or the end of `SYNC`.
    Plain,
    /// `JSR`, `BSR` or `LBSR`.
    Call,
    /// `RTS`, `RTI`, or `PULS` with PC.
    Return,
    /// `BRA`, `LBRA`, or `JMP` to a fixed address.
    Jump,
    /// An indexed `JMP`, or `TFR`, `EXG` or `PULU` into PC.
    ComputedJump,
    /// `LDS`, or `TFR`, `EXG` or `PULU` into S.
    LoadStack,
    /// `LEAS`.
    MoveStack,
    /// `SWI`, `SWI2` or `SWI3`.
    SoftwareInterrupt,
    /// The entry to IRQ, FIRQ or NMI.
    Interrupt,
    /// One cycle of waiting in `SYNC` or `CWAI`.
    Wait,
    /// A halt opcode ($14, $15 or $CD), or one of the reads that follow it until reset.
    Halt,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum State {
    #[default]
    Running,
    Sync,
    Cwai,
    Halted,
    /// In a run of prefixes. Each extra one is a step, so that no step is endless.
    Prefixed(u8),
}

/// A 6809.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cpu {
    /// The registers, which may be changed between steps.
    pub registers: Registers,
    pub(crate) state: State,
    pub(crate) nmi_armed: bool,
    pub(crate) nmi_latched: bool,
}

/// A `match` with an arm for each opcode, so that its operation and mode are constants there.
macro_rules! dispatch {
    ($cpu:ident, $bus:ident, $code:expr, $($nibble:literal)*) => {
        dispatch!(@rows $cpu, $bus, $code, $($nibble [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15])*)
    };
    (@rows $cpu:ident, $bus:ident, $code:expr, $($high:literal [$($low:literal)*])*) => {
        match $code {
            $($(code if code == const { ($high << 4) | $low } => {
                const OPCODE: Opcode = TABLE[($high << 4) | $low];
                if const { OPCODE.mnemonic.is_none() && !matches!(OPCODE.code, 0x10 | 0x11) } {
                    $bus.undocumented(OPCODE.code);
                }
                $cpu.execute($bus, OPCODE.operation, OPCODE.mode, code)
            })*)*
            _ => unreachable!("the arms cover every byte"),
        }
    };
}

impl Cpu {
    /// A running CPU with these registers. It ignores NMI until the program loads S.
    pub fn new(registers: Registers) -> Self {
        Self { registers, ..Self::default() }
    }

    /// Whether the CPU is between instructions, and not waiting or halted.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    /// Runs one instruction, one interrupt entry, or one cycle of waiting.
    #[inline(always)]
    pub fn step(&mut self, bus: &mut impl Bus) -> Step {
        let lines = bus.interrupt_lines();
        let requested = lines.unmasked_by(self.registers.cc) != InterruptLines::NONE;
        if (requested | self.nmi_latched | !self.is_running())
            && let Some(step) = self.attend(bus, lines)
        {
            return step;
        }
        let code = self.fetch(bus);
        dispatch!(self, bus, code, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    }

    /// Of several prefixes, the first counts.
    #[inline(never)]
    pub(crate) fn execute_prefixed(&mut self, bus: &mut impl Bus, prefix: u8) -> Step {
        let code = self.fetch(bus);
        if matches!(code, 0x10 | 0x11) {
            self.state = State::Prefixed(prefix);
            return Step::Plain;
        }
        let opcode = Opcode::decode(u16::from_be_bytes([prefix, code]));
        if opcode.mnemonic.is_none() {
            bus.undocumented(opcode.code);
        }
        self.execute(bus, opcode.operation, opcode.mode, code)
    }

    /// Sets a register as an instruction does: the first load of S arms NMI.
    #[inline(always)]
    pub(crate) fn load(&mut self, register: Register, value: u16) {
        self.nmi_armed |= register == Register::S;
        self.registers.set(register, value);
    }
}
