//! An instruction in the form in which it is quickest to run.

use std::ops::Range;

use super::CycleUses;
use super::kind::{Addressing, KINDS, Kind};
use crate::{IndexForm, Indexed, Instruction, Mode, Operand, Operation, Register, Timing};

/// The CPU reads up to this many bytes past an instruction, and throws them away.
const READ_AHEAD: u16 = 2;

/// A register that an address can be formed from, or that `TFR` can name.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Base {
    #[default]
    Zero,
    X,
    Y,
    U,
    S,
    /// DP, as the high byte of an address.
    Page,
    A,
    D,
    B,
}

/// The bits of [`Decoded::detail`] for an operand in memory.
pub(super) mod form {
    pub(in crate::decoded) const PLUS_A: u8 = 1;
    pub(in crate::decoded) const PLUS_B: u8 = 2;
    pub(in crate::decoded) const PLUS_D: u8 = 4;
    pub(in crate::decoded) const INDIRECT: u8 = 8;
}

/// An instruction for a [`DecodedCpu`](super::DecodedCpu). The default one never runs.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Decoded {
    pub(super) kind: u8,
    cycles: u8,
    pub(super) length: u8,
    pub(super) base: Base,
    /// A value, an offset, a target or a postbyte.
    pub(super) operand: u16,
    /// What is added to `base` for good.
    pub(super) step: i8,
    /// The bits of [`form`], the bytes of a push or a pull, the second register of a pair, or a far
    /// branch's condition above the cycles that it saves when not taken.
    pub(super) detail: u8,
}

impl Base {
    const ALL: [Self; 9] =
        [Self::Zero, Self::X, Self::Y, Self::U, Self::S, Self::Page, Self::A, Self::D, Self::B];

    #[inline(always)]
    pub(super) const fn of(register: Register) -> Option<Self> {
        Some(match register {
            Register::X => Self::X,
            Register::Y => Self::Y,
            Register::U => Self::U,
            Register::S => Self::S,
            Register::Dp => Self::Page,
            Register::D => Self::D,
            Register::A => Self::A,
            Register::B => Self::B,
            _ => return None,
        })
    }

    #[inline(always)]
    pub(super) fn from_number(number: u8) -> Self {
        Self::ALL.get(usize::from(number)).copied().unwrap_or_default()
    }
}

impl Decoded {
    /// The most bytes that one has.
    pub const MAX_LENGTH: usize = 5;

    /// Decodes the instruction at the start of `bytes`, which lie at `address`, in a `stretch` of
    /// plain memory. Returns `None` for one that only [`Cpu::step`](crate::Cpu::step) can run.
    pub fn new(
        timing: Timing,
        address: u16,
        bytes: &[u8],
        stretch: Range<u16>,
    ) -> Option<(Self, CycleUses)> {
        let instruction = Instruction::decode(timing.chip(), address, bytes)?;
        let last_read = address.checked_add(u16::from(instruction.length) + READ_AHEAD - 1)?;
        if is_too_rare(&instruction) || last_read >= stretch.end {
            return None;
        }
        let mut own = Self { length: instruction.length, ..Self::default() };
        let kind = own.take_operand(&instruction, stretch)?;
        own.kind = kind.number().or_else(|| match kind {
            Kind::Operation(operation, Addressing::Offset(_) | Addressing::Step) => {
                Kind::Operation(operation, Addressing::General).number()
            }
            _ => None,
        })?;
        debug_assert!(kind.length().is_none_or(|length| length == own.length));
        let uses = CycleUses::of(timing, instruction.operation(), bytes);
        own.cycles = uses.count;
        if kind == Kind::FarBranch {
            own.detail |= uses.count - uses.count_if_not_taken;
        }
        Some((own, uses))
    }

    /// The number of the code that runs it.
    #[inline(always)]
    pub fn kind(&self) -> u8 {
        self.kind
    }

    /// Where it may go from an address without asking [`PlainMemory::jump`](super::PlainMemory).
    pub fn successors(&self, address: u16) -> impl Iterator<Item = u16> + use<> {
        let kind = KINDS[usize::from(self.kind)];
        let goes_on = !matches!(
            kind,
            Kind::None | Kind::Operation(Operation::Jmp | Operation::Jsr | Operation::Rts, _)
        );
        let next = goes_on.then(|| address.wrapping_add(self.length.into()));
        next.into_iter().chain(matches!(kind, Kind::NearBranch(_)).then_some(self.operand))
    }

    /// Whether it is the default one.
    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.kind == 0
    }

    /// Its cycles. For a branch, that is if it is taken.
    #[inline(always)]
    pub fn cycles(&self) -> u8 {
        self.cycles
    }

    /// How many bytes it has. The default one has none.
    #[inline(always)]
    pub fn length(&self) -> u8 {
        self.length
    }

    fn take_operand(&mut self, instruction: &Instruction, stretch: Range<u16>) -> Option<Kind> {
        let operation = instruction.operation();
        let addressing = match instruction.operand {
            Operand::None => Addressing::Immediate,
            Operand::Byte(byte) => self.hold(byte.into()),
            Operand::Word(word) => self.hold(word),
            Operand::Long(_) => return None,
            Operand::Direct(low) => {
                (self.base, self.operand) = (Base::Page, low.into());
                Addressing::Offset(1)
            }
            Operand::Extended(address) if operation == Operation::Jmp => self.hold(address),
            Operand::Extended(address) => {
                self.operand = address;
                Addressing::Offset(2)
            }
            Operand::Indexed(indexed) => self.take_indexed(indexed, instruction.end())?,
            Operand::List(postbyte) => {
                self.detail = instruction.listed().map(|own| 1 + u8::from(own.is_wide())).sum();
                self.hold(postbyte.into())
            }
            Operand::Pair(_) => {
                let [first, second] = instruction.pair();
                self.base = Base::of(first?)?;
                self.detail = Base::of(second?)? as u8;
                Addressing::Immediate
            }
            Operand::Branch(offset) => {
                self.operand = instruction.end().wrapping_add_signed(offset);
                return Some(self.take_branch(instruction, stretch));
            }
        };
        Some(Kind::Operation(operation, addressing))
    }

    fn take_branch(&mut self, instruction: &Instruction, stretch: Range<u16>) -> Kind {
        let code = instruction.opcode.code();
        let is_near =
            instruction.opcode.mode() == Mode::Relative8 && stretch.contains(&self.operand);
        let operation = match (instruction.operation(), code) {
            (Operation::Bsr, _) => Operation::Jsr,
            (Operation::Lbra, _) | (_, 0x20) => Operation::Jmp,
            (_, 0x21) => Operation::Nop,
            _ if is_near => return Kind::NearBranch(code as u8),
            _ => {
                self.detail = (code as u8) << 4;
                return Kind::FarBranch;
            }
        };
        Kind::Operation(operation, Addressing::Immediate)
    }

    fn take_indexed(&mut self, indexed: Indexed, end: u16) -> Option<Addressing> {
        self.base = indexed.base().map_or(Some(Base::Zero), Base::of)?;
        self.detail = if indexed.is_indirect { form::INDIRECT } else { 0 };
        match indexed.form {
            IndexForm::Plain => {}
            IndexForm::Offset { offset, .. } => self.operand = offset.cast_unsigned(),
            IndexForm::FromPc { offset, .. } => self.operand = end.wrapping_add_signed(offset),
            IndexForm::Absolute(address) => self.operand = address,
            IndexForm::Step(step) => {
                (self.step, self.operand) = (step, i16::from(step.min(0)).cast_unsigned());
            }
            IndexForm::Accumulator(Register::A) => self.detail |= form::PLUS_A,
            IndexForm::Accumulator(Register::B) => self.detail |= form::PLUS_B,
            IndexForm::Accumulator(_) => self.detail |= form::PLUS_D,
            IndexForm::Undefined => return None,
        }
        Some(match (self.detail, self.step) {
            (0, 0) => Addressing::Offset(1 + indexed.offset_bytes()),
            (0, _) => Addressing::Step,
            _ => Addressing::General,
        })
    }

    fn hold(&mut self, operand: u16) -> Addressing {
        self.operand = operand;
        Addressing::Immediate
    }
}

/// Whether an instruction is too rare to be worth a case of its own.
fn is_too_rare(instruction: &Instruction) -> bool {
    const LBRN: u16 = 0x1021;
    let has_rare_form = match (instruction.operation(), instruction.operand) {
        (Operation::Exg, _) => instruction.pair().contains(&Some(Register::S)),
        (Operation::Pull(Register::U), _) => instruction.listed().any(|own| own == Register::S),
        (Operation::Jmp, Operand::Direct(_)) => true,
        _ => instruction.opcode.code() == LBRN,
    };
    has_rare_form || !instruction.is_documented || instruction.needs_6309()
}
