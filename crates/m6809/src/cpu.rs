//! The CPU's state, and the step that fetches and dispatches an instruction.

use crate::table::TABLE;
use crate::{Bus, Chip, InterruptLines, Opcode, Register, Registers};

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
    /// `LEAS`, or a 6309's sum into S.
    MoveStack,
    /// `SWI`, `SWI2` or `SWI3`, or a 6309's trap.
    SoftwareInterrupt,
    /// The entry to IRQ, FIRQ or NMI.
    Interrupt,
    /// One cycle of waiting in `SYNC` or `CWAI`, or for HALT to rise.
    Wait,
    /// One byte of a 6309's `TFM`. The step before its first byte was [`Self::Plain`].
    Transfer,
    /// A halt opcode ($14, $15 or $CD), or one of the reads that follow it until reset.
    Halt,
}

/// What the CPU is doing between two steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum State {
    #[default]
    Running,
    Sync,
    Cwai,
    Halted,
    /// It has fetched several prefixes in a row, of which this was the first. Each extra prefix is
    /// a step of its own, so that memory full of prefixes cannot make one step run for ever.
    Prefixed(u8),
    /// HALT is low.
    Paused,
    /// A `TFM` has more bytes to move, each of which is a step.
    Transferring {
        code: u8,
        postbyte: u8,
    },
}

/// A 6809 or a 6309, as its registers say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cpu {
    /// The registers, which may be changed between steps.
    pub registers: Registers,
    pub(crate) state: State,
    /// Whether S has been loaded since reset. NMI is ignored until then.
    pub(crate) nmi_armed: bool,
    /// Whether an NMI has come and its handler has not been entered yet.
    pub(crate) nmi_latched: bool,
}

/// A `match` with an arm for each value of a byte, in which that value is a constant. The values
/// are spelt out, since only literal patterns compile to a single jump table.
macro_rules! for_each_byte {
    ($byte:expr, $name:ident => $arm:block) => {
        for_each_byte!(@arms $byte, $name, $arm,
            0x00 0x01 0x02 0x03 0x04 0x05 0x06 0x07 0x08 0x09 0x0A 0x0B 0x0C 0x0D 0x0E 0x0F
            0x10 0x11 0x12 0x13 0x14 0x15 0x16 0x17 0x18 0x19 0x1A 0x1B 0x1C 0x1D 0x1E 0x1F
            0x20 0x21 0x22 0x23 0x24 0x25 0x26 0x27 0x28 0x29 0x2A 0x2B 0x2C 0x2D 0x2E 0x2F
            0x30 0x31 0x32 0x33 0x34 0x35 0x36 0x37 0x38 0x39 0x3A 0x3B 0x3C 0x3D 0x3E 0x3F
            0x40 0x41 0x42 0x43 0x44 0x45 0x46 0x47 0x48 0x49 0x4A 0x4B 0x4C 0x4D 0x4E 0x4F
            0x50 0x51 0x52 0x53 0x54 0x55 0x56 0x57 0x58 0x59 0x5A 0x5B 0x5C 0x5D 0x5E 0x5F
            0x60 0x61 0x62 0x63 0x64 0x65 0x66 0x67 0x68 0x69 0x6A 0x6B 0x6C 0x6D 0x6E 0x6F
            0x70 0x71 0x72 0x73 0x74 0x75 0x76 0x77 0x78 0x79 0x7A 0x7B 0x7C 0x7D 0x7E 0x7F
            0x80 0x81 0x82 0x83 0x84 0x85 0x86 0x87 0x88 0x89 0x8A 0x8B 0x8C 0x8D 0x8E 0x8F
            0x90 0x91 0x92 0x93 0x94 0x95 0x96 0x97 0x98 0x99 0x9A 0x9B 0x9C 0x9D 0x9E 0x9F
            0xA0 0xA1 0xA2 0xA3 0xA4 0xA5 0xA6 0xA7 0xA8 0xA9 0xAA 0xAB 0xAC 0xAD 0xAE 0xAF
            0xB0 0xB1 0xB2 0xB3 0xB4 0xB5 0xB6 0xB7 0xB8 0xB9 0xBA 0xBB 0xBC 0xBD 0xBE 0xBF
            0xC0 0xC1 0xC2 0xC3 0xC4 0xC5 0xC6 0xC7 0xC8 0xC9 0xCA 0xCB 0xCC 0xCD 0xCE 0xCF
            0xD0 0xD1 0xD2 0xD3 0xD4 0xD5 0xD6 0xD7 0xD8 0xD9 0xDA 0xDB 0xDC 0xDD 0xDE 0xDF
            0xE0 0xE1 0xE2 0xE3 0xE4 0xE5 0xE6 0xE7 0xE8 0xE9 0xEA 0xEB 0xEC 0xED 0xEE 0xEF
            0xF0 0xF1 0xF2 0xF3 0xF4 0xF5 0xF6 0xF7 0xF8 0xF9 0xFA 0xFB 0xFC 0xFD 0xFE 0xFF
        )
    };
    (@arms $byte:expr, $name:ident, $arm:block, $($value:literal)*) => {
        match $byte {
            $($value => {
                const $name: u8 = $value;
                $arm
            })*
        }
    };
}

impl Cpu {
    /// A running CPU with these registers. It ignores NMI until the program loads S.
    #[inline]
    pub fn new(registers: Registers) -> Self {
        Self { registers, ..Self::default() }
    }

    /// Whether the CPU is between instructions, and not waiting or halted.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    /// Whether it is part of the way through a `TFM`, with PC still at that.
    #[inline]
    pub fn is_transferring(&self) -> bool {
        matches!(self.state, State::Transferring { .. })
    }

    /// Whether the CPU has run a halt opcode, and needs a reset.
    pub fn is_halted(&self) -> bool {
        self.state == State::Halted
    }

    /// Makes it run the instruction at an address next, even if it was waiting or halted.
    pub fn jump(&mut self, address: u16) {
        self.registers.pc = address;
        self.state = State::Running;
    }

    /// Whether it is running, and none of these inputs needs its attention.
    #[inline(always)]
    pub fn is_undisturbed(&self, lines: InterruptLines) -> bool {
        let requested = lines.unmasked_by(self.registers.cc) != InterruptLines::NONE;
        !(requested | self.nmi_latched | !self.is_running())
    }

    /// Whether a step with these inputs would enter a handler in place of the instruction at PC.
    pub fn would_be_interrupted(&self, lines: InterruptLines) -> bool {
        let has_nmi = self.nmi_latched || (self.nmi_armed && lines.contains(InterruptLines::NMI));
        let maskable = InterruptLines::IRQ | InterruptLines::FIRQ;
        has_nmi || lines.unmasked_by(self.registers.cc).contains(maskable)
    }

    /// Serialises the CPU: what a 6809 has, and then what only a 6309 has. The layout is fixed, so
    /// that [`Self::from_bytes`] in any later release can read it.
    pub fn to_bytes(&self) -> ([u8; 16], [u8; 8]) {
        let Registers { a, b, dp, cc, x, y, u, s, pc, e, f, v, md, chip } = self.registers;
        let (state, [code, postbyte]) = match self.state {
            State::Running => (0, [0; 2]),
            State::Sync => (1, [0; 2]),
            State::Cwai => (2, [0; 2]),
            State::Halted => (3, [0; 2]),
            State::Paused => (4, [0; 2]),
            State::Transferring { code, postbyte } => (5, [code, postbyte]),
            State::Prefixed(prefix) => (prefix, [0; 2]),
        };
        let nmi = u8::from(self.nmi_armed) | u8::from(self.nmi_latched) << 1;
        let [x, y, u, s, pc, [v_high, v_low]] = [x, y, u, s, pc, v].map(u16::to_be_bytes);
        let pairs = [[a, b], [dp, cc], x, y, u, s, pc, [state, nmi]];
        let more = [chip.is_6309().into(), e, f, v_high, v_low, md, code, postbyte];
        (std::array::from_fn(|index| pairs[index / 2][index % 2]), more)
    }

    /// Reads what [`Self::to_bytes`] wrote. Returns `None` if the bytes hold no valid state.
    pub fn from_bytes((bytes, more): ([u8; 16], [u8; 8])) -> Option<Self> {
        let [a, b, dp, cc, .., state, nmi] = bytes;
        let [chip, e, f, v_high, v_low, md, code, postbyte] = more;
        let word = |at: usize| u16::from_be_bytes([bytes[at], bytes[at + 1]]);
        let [x, y, u, s, pc] = [4, 6, 8, 10, 12].map(word);
        let chip = *Chip::ALL.get(usize::from(chip))?;
        let state = match (state, chip) {
            (0, _) => State::Running,
            (1, _) => State::Sync,
            (2, _) => State::Cwai,
            (3, _) => State::Halted,
            (4, _) => State::Paused,
            (5, Chip::Hd6309) => State::Transferring { code, postbyte },
            (0x10 | 0x11, Chip::Mc6809) => State::Prefixed(state),
            _ => return None,
        };
        let v = u16::from_be_bytes([v_high, v_low]);
        let registers = Registers { a, b, dp, cc, x, y, u, s, pc, e, f, v, md, chip };
        Some(Self { registers, state, nmi_armed: nmi & 1 != 0, nmi_latched: nmi & 2 != 0 })
    }

    /// Runs one instruction, one interrupt entry, or one cycle of waiting.
    #[inline(always)]
    pub fn step(&mut self, bus: &mut impl Bus) -> Step {
        let lines = bus.interrupt_lines();
        if self.registers.chip.is_6309() {
            return self.step_6309(bus, lines);
        }
        if !self.is_undisturbed(lines)
            && let Some(step) = self.unusual_step(bus, lines)
        {
            return step;
        }
        for_each_byte!(self.fetch(bus), CODE => {
            const OPCODE: Opcode = TABLE[CODE as usize];
            if const { OPCODE.mnemonic.is_none() && !matches!(CODE, 0x10 | 0x11) } {
                bus.undocumented(OPCODE.code);
            }
            self.execute(bus, OPCODE.operation, OPCODE.mode, CODE)
        })
    }

    /// Returns `None` if an ordinary instruction is next.
    #[cold]
    #[inline(never)]
    fn unusual_step(&mut self, bus: &mut impl Bus, lines: InterruptLines) -> Option<Step> {
        self.interrupt_or_wait(bus, lines)
    }

    /// Runs the instruction after a $10 or $11 prefix. If more prefixes follow, the first one still
    /// chooses the opcode's page.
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
