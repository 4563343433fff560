//! One decoded instruction: its operand, its length and where it goes next.

use crate::{Chip, Hitachi, Mode, Opcode, Operation, Register};

/// The CPU accepts any number of prefixes, but a longer run is not decoded.
const MAX_PREFIXES: usize = 4;
/// The bit for PC in the postbyte of a push or a pull.
const LISTED_PC: u8 = 0x80;

/// An instruction at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction {
    /// The address of its first byte.
    pub address: u16,
    /// How many bytes it has, with any prefixes.
    pub length: u8,
    /// Its operation and addressing mode.
    pub opcode: Opcode,
    /// What follows the opcode.
    pub operand: Operand,
    /// Whether the data sheet has this encoding, so that an assembler can produce it.
    pub is_documented: bool,
    /// The byte before the operand, if the opcode [has one](Opcode::has_inner_byte).
    pub inner_byte: Option<u8>,
    /// The CPU that it was decoded for.
    pub chip: Chip,
}

/// What follows an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Nothing.
    None,
    /// `#n`.
    Byte(u8),
    /// `#nn`.
    Word(u16),
    /// The four bytes of a 6309's `LDQ #n`, the highest first.
    Long([u8; 4]),
    /// The low byte of an address in the direct page.
    Direct(u8),
    /// An address.
    Extended(u16),
    /// A branch's offset from the end of the instruction.
    Branch(i16),
    /// The postbyte of a push or a pull, with a bit for each register.
    List(u8),
    /// The postbyte of `TFR` or `EXG`, with two register codes.
    Pair(u8),
    /// An indexed operand.
    Indexed(Indexed),
}

/// An indexed operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indexed {
    /// The register that the postbyte names: X, Y, U, S or a 6309's W. Some forms do not use it.
    pub register: Register,
    /// How the address is formed.
    pub form: IndexForm,
    /// Whether that address holds the operand's address, and not the operand.
    pub is_indirect: bool,
}

/// How an indexed operand forms its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexForm {
    /// `,R`.
    Plain,
    /// From -2 for `,--R` to 2 for `,R++`.
    Step(i8),
    /// `A,R`, `B,R` or `D,R`, and on a 6309 `E,R`, `F,R` or `W,R`.
    Accumulator(Register),
    /// `n,R`.
    Offset {
        /// The signed offset.
        offset: i16,
        /// How many bits encode it: 5, 8 or 16.
        bits: u8,
    },
    /// `n,PC`.
    FromPc {
        /// The offset from the end of the instruction.
        offset: i16,
        /// Whether two bytes encode it.
        is_long: bool,
    },
    /// `[n]`.
    Absolute(u16),
    /// A postbyte that the data sheet does not have, whose address depends on no register.
    Undefined,
}

/// Where an instruction goes next. A target is `None` if it depends on a register or on memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// To the instruction after it.
    Next,
    /// To this address, or to the instruction after it.
    Branch(u16),
    /// To its target.
    Jump(Option<u16>),
    /// To its target, which may come back to the instruction after it. `SWI` and `EXG` with PC
    /// are calls too.
    Call(Option<u16>),
    /// To the address that it pulls from S.
    Return,
    /// Nowhere, until a reset.
    Halt,
}

impl Indexed {
    /// The register that the address is formed from, if any is.
    pub fn base(self) -> Option<Register> {
        match self.form {
            IndexForm::FromPc { .. } | IndexForm::Absolute(_) | IndexForm::Undefined => None,
            _ => Some(self.register),
        }
    }

    /// Appends the postbyte, and any offset.
    fn encode(self, bytes: &mut Vec<u8>) -> Option<()> {
        if self.register == Register::W {
            let (form, offset) = match self.form {
                IndexForm::Plain => (0x8F, None),
                IndexForm::Offset { offset, bits: 16 } => (0xAF, Some(offset)),
                IndexForm::Step(2) => (0xCF, None),
                IndexForm::Step(-2) => (0xEF, None),
                _ => return None,
            };
            bytes.push(form + u8::from(self.is_indirect));
            bytes.extend(offset.into_iter().flat_map(i16::to_be_bytes));
            return Some(());
        }
        let register = (self.register as u8).checked_sub(Register::X as u8)? << 5;
        let (form, offset) = match self.form {
            IndexForm::Offset { offset, bits: 5 } => {
                bytes.push(register | offset as u8 & 0x1F);
                return Some(());
            }
            IndexForm::Step(step @ 1..) => (step.unsigned_abs() - 1, 0),
            IndexForm::Step(step) => (step.unsigned_abs() + 1, 0),
            IndexForm::Plain => (0x4, 0),
            IndexForm::Accumulator(Register::B) => (0x5, 0),
            IndexForm::Accumulator(Register::A) => (0x6, 0),
            IndexForm::Accumulator(Register::E) => (0x7, 0),
            IndexForm::Accumulator(Register::F) => (0xA, 0),
            IndexForm::Accumulator(Register::W) => (0xE, 0),
            IndexForm::Accumulator(_) => (0xB, 0),
            IndexForm::Offset { offset, bits: 8 } => (0x8, offset),
            IndexForm::Offset { offset, .. } => (0x9, offset),
            IndexForm::FromPc { offset, is_long: false } => (0xC, offset),
            IndexForm::FromPc { offset, is_long: true } => (0xD, offset),
            IndexForm::Absolute(address) => (0xF, address.cast_signed()),
            IndexForm::Undefined => return None,
        };
        bytes.push(0x80 | register | u8::from(self.is_indirect) << 4 | form);
        bytes.extend(&offset.to_be_bytes()[2 - usize::from(self.offset_bytes())..]);
        Some(())
    }

    /// How many bytes follow the postbyte.
    #[inline]
    pub(crate) fn offset_bytes(self) -> u8 {
        match self.form {
            IndexForm::Offset { bits, .. } => bits / 8,
            IndexForm::FromPc { is_long, .. } => 1 + u8::from(is_long),
            IndexForm::Absolute(_) => 2,
            _ => 0,
        }
    }
}

impl Instruction {
    /// The most bytes that [`Self::decode`] reads.
    pub const MAX_LENGTH: usize = MAX_PREFIXES + 4;

    /// An instruction at address 0. The operand must suit the opcode's mode. Any inner byte is 0.
    #[inline]
    pub fn new(chip: Chip, opcode: Opcode, operand: Operand) -> Self {
        let operand_bytes = match (opcode.mode(), operand) {
            (_, Operand::Indexed(indexed)) => 1 + indexed.offset_bytes(),
            (Mode::Inherent, _) => 0,
            (Mode::Immediate16 | Mode::Extended | Mode::Relative16, _) => 2,
            (Mode::Immediate32, _) => 4,
            _ => 1,
        };
        let inner_byte = opcode.has_inner_byte().then_some(0);
        let opcode_bytes = 1 + u8::from(opcode.code() > 0xFF) + u8::from(inner_byte.is_some());
        let (length, is_documented) = (opcode_bytes + operand_bytes, opcode.mnemonic().is_some());
        Self { address: 0, length, opcode, operand, is_documented, inner_byte, chip }
    }

    /// Decodes the instruction at the start of `bytes`, which lie at `address`. Returns `None` if
    /// the bytes end too soon, or start with more than four prefixes.
    pub fn decode(chip: Chip, address: u16, bytes: &[u8]) -> Option<Self> {
        let is_prefix = |byte: &&u8| matches!(byte, 0x10 | 0x11);
        // On a 6309 a second prefix is an illegal opcode.
        let looked_at = if chip.is_6309() { 1 } else { MAX_PREFIXES + 1 };
        let prefixes = bytes.iter().take(looked_at).take_while(is_prefix).count();
        if prefixes > MAX_PREFIXES {
            return None;
        }
        let mut reader = Reader(bytes[prefixes..].iter(), chip);
        let page = if prefixes > 0 { bytes[0] } else { 0 };
        let opcode = Opcode::decode_for(chip, u16::from_be_bytes([page, reader.byte()?]));
        let inner_byte = if opcode.has_inner_byte() { Some(reader.byte()?) } else { None };
        let (operand, is_operand_documented) = reader.operand(opcode.mode())?;
        let length = (bytes.len() - reader.0.len()) as u8;
        let is_documented = is_operand_documented && prefixes < 2 && opcode.mnemonic().is_some();
        let mut own = Self { address, length, opcode, operand, is_documented, inner_byte, chip };
        let names_no_register = matches!(opcode.operation, Operation::Hitachi(Hitachi::OnBit(_)))
            && inner_byte >= Some(0xC0);
        own.is_documented &= !own.traps() && !names_no_register;
        Some(own)
    }

    /// Whether a 6309 takes it for illegal.
    pub fn traps(&self) -> bool {
        match (self.operation(), self.operand) {
            (Operation::Hitachi(Hitachi::Trap), _) => true,
            (Operation::Hitachi(Hitachi::Tfm(_)), Operand::Pair(postbyte)) => {
                Register::pointers_of_tfm(postbyte).is_none()
            }
            (_, Operand::Indexed(own)) => self.chip.is_6309() && own.form == IndexForm::Undefined,
            _ => false,
        }
    }

    /// Whether it was decoded for a 6309, and would do something else on a 6809.
    #[inline]
    pub fn needs_6309(&self) -> bool {
        self.chip.is_6309()
            && (self.opcode.needs_6309()
                || match self.operand {
                    Operand::Pair(postbyte) => !is_6809_pair(postbyte),
                    Operand::Indexed(Indexed { register, form, .. }) => match form {
                        IndexForm::Accumulator(offset) => offset.needs_6309(),
                        _ => register == Register::W || form == IndexForm::Undefined,
                    },
                    _ => false,
                })
    }

    /// The instruction's bytes. An undocumented encoding may come out as another with the same
    /// effect. Returns `None` for [`IndexForm::Undefined`].
    pub fn encode(&self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append_to(&mut bytes).map(|()| bytes)
    }

    /// Like [`Self::encode`], at the end of some other bytes.
    #[inline]
    pub fn append_to(&self, bytes: &mut Vec<u8>) -> Option<()> {
        let [prefix, code] = self.opcode.code().to_be_bytes();
        bytes.extend((prefix != 0).then_some(prefix));
        bytes.push(code);
        bytes.extend(self.inner_byte);
        match self.operand {
            Operand::None => {}
            Operand::Byte(byte)
            | Operand::Direct(byte)
            | Operand::List(byte)
            | Operand::Pair(byte) => bytes.push(byte),
            Operand::Word(word) | Operand::Extended(word) => bytes.extend(word.to_be_bytes()),
            Operand::Long(long) => bytes.extend(long),
            Operand::Branch(offset) if self.opcode.mode() == Mode::Relative8 => {
                bytes.push(offset as u8)
            }
            Operand::Branch(offset) => bytes.extend(offset.to_be_bytes()),
            Operand::Indexed(indexed) => indexed.encode(bytes)?,
        }
        Some(())
    }

    /// What it does.
    #[inline]
    pub fn operation(&self) -> Operation {
        self.opcode.operation
    }

    /// The address after its last byte.
    #[inline]
    pub fn end(&self) -> u16 {
        self.address.wrapping_add(self.length.into())
    }

    /// The address that its operand gives before any indirection, if that depends on no register
    /// but DP.
    pub fn fixed_address(&self, direct_page: Option<u8>) -> Option<u16> {
        match self.operand {
            Operand::Direct(low) => Some(u16::from_be_bytes([direct_page?, low])),
            Operand::Extended(address)
            | Operand::Indexed(Indexed { form: IndexForm::Absolute(address), .. }) => Some(address),
            Operand::Branch(offset)
            | Operand::Indexed(Indexed { form: IndexForm::FromPc { offset, .. }, .. }) => {
                Some(self.end().wrapping_add_signed(offset))
            }
            _ => None,
        }
    }

    /// Whether its operand is indirect.
    #[inline]
    pub fn is_indirect(&self) -> bool {
        matches!(self.operand, Operand::Indexed(Indexed { is_indirect: true, .. }))
    }

    /// The two registers of `TFR`, `EXG` and their like. A code that names none gives `None`.
    pub fn pair(&self) -> [Option<Register>; 2] {
        match self.operand {
            Operand::Pair(postbyte) => Register::pair(self.chip, postbyte),
            _ => [None; 2],
        }
    }

    /// The registers of a push or a pull, from the lowest address on the stack to the highest.
    pub fn listed(&self) -> impl DoubleEndedIterator<Item = Register> + use<> {
        match (self.operation(), self.operand) {
            (Operation::Push(stack) | Operation::Pull(stack), Operand::List(postbyte)) => {
                Register::listed(stack, postbyte)
            }
            _ => Register::listed(Register::S, 0),
        }
    }

    /// Where it goes next.
    pub fn flow(&self, direct_page: Option<u8>) -> Flow {
        let target = self.fixed_address(direct_page).filter(|_| !self.is_indirect());
        let pulls_pc = matches!(self.operand, Operand::List(list) if list & LISTED_PC != 0);
        match self.operation() {
            _ if self.traps() => Flow::Call(None),
            Operation::Hitachi(Hitachi::BetweenRegisters(function))
                if function != crate::Binary::Cmp && self.pair()[1] == Some(Register::Pc) =>
            {
                Flow::Jump(None)
            }
            Operation::Branch => match (self.opcode.code() & 0x0F, target) {
                (0, _) => Flow::Jump(target),
                (2.., Some(target)) => Flow::Branch(target),
                _ => Flow::Next,
            },
            Operation::Lbra | Operation::Jmp => Flow::Jump(target),
            Operation::Bsr | Operation::Jsr => Flow::Call(target),
            Operation::Swi { .. } | Operation::SwiKeepingFlags { .. } => Flow::Call(None),
            Operation::Rts | Operation::Rti => Flow::Return,
            Operation::Pull(Register::S) if pulls_pc => Flow::Return,
            Operation::Pull(_) if pulls_pc => Flow::Jump(None),
            Operation::Tfr if self.pair()[1] == Some(Register::Pc) => Flow::Jump(None),
            Operation::Exg if self.pair().contains(&Some(Register::Pc)) => Flow::Call(None),
            Operation::Halt => Flow::Halt,
            _ => Flow::Next,
        }
    }
}

/// Whether the 6809's data sheet has this postbyte for `TFR` and `EXG`.
fn is_6809_pair(postbyte: u8) -> bool {
    matches!((postbyte >> 4, postbyte & 0x0F), (0..=5, 0..=5) | (8..=11, 8..=11))
}

/// Whether a 6309 traps on this indexed postbyte.
pub(crate) fn is_illegal_postbyte(postbyte: u8) -> bool {
    matches!(postbyte, 0x92 | 0xB2 | 0xD2 | 0xF2 | 0xBF | 0xDF | 0xFF)
}

/// Reads the bytes after an instruction's prefixes. Each method returns `None` if they run out.
struct Reader<'a>(std::slice::Iter<'a, u8>, Chip);

impl Reader<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.0.next().copied()
    }

    fn word(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes([self.byte()?, self.byte()?]))
    }

    fn offset(&mut self, is_long: bool) -> Option<i16> {
        Some(if is_long { self.word()?.cast_signed() } else { self.byte()?.cast_signed().into() })
    }

    /// The operand, and whether the data sheet has its encoding.
    fn operand(&mut self, mode: Mode) -> Option<(Operand, bool)> {
        let operand = match mode {
            Mode::Inherent => Operand::None,
            Mode::Immediate8 => Operand::Byte(self.byte()?),
            Mode::Immediate16 => Operand::Word(self.word()?),
            Mode::Immediate32 => {
                Operand::Long([self.byte()?, self.byte()?, self.byte()?, self.byte()?])
            }
            Mode::Direct => Operand::Direct(self.byte()?),
            Mode::Extended => Operand::Extended(self.word()?),
            Mode::Relative8 => Operand::Branch(self.offset(false)?),
            Mode::Relative16 => Operand::Branch(self.offset(true)?),
            Mode::RegisterList => Operand::List(self.byte()?),
            Mode::RegisterPair => Operand::Pair(self.byte()?),
            Mode::Indexed => return self.indexed(),
        };
        let is_documented = match operand {
            Operand::List(postbyte) => postbyte != 0,
            // Assemblers write a 6309's zero as $C, and never as $D.
            Operand::Pair(postbyte) if self.1.is_6309() => {
                postbyte >> 4 != 0xD && postbyte & 0xF != 0xD
            }
            Operand::Pair(postbyte) => is_6809_pair(postbyte),
            _ => true,
        };
        Some((operand, is_documented))
    }

    fn indexed(&mut self) -> Option<(Operand, bool)> {
        use Register::{A, B, D, E, F, S, U, W, X, Y};
        let postbyte = self.byte()?;
        let register = [X, Y, U, S][usize::from(postbyte >> 5 & 3)];
        let is_indirect = postbyte & 0x90 == 0x90;
        let is_long = postbyte & 1 != 0;
        let is_6309 = self.1.is_6309();
        if is_6309 && matches!(postbyte & 0x9F, 0x8F | 0x90) {
            let form = match register {
                X => IndexForm::Plain,
                Y => IndexForm::Offset { offset: self.offset(true)?, bits: 16 },
                U => IndexForm::Step(2),
                _ => IndexForm::Step(-2),
            };
            return Some((Operand::Indexed(Indexed { register: W, form, is_indirect }), true));
        }
        let (form, is_documented) = match postbyte & 0x0F {
            _ if is_6309 && is_illegal_postbyte(postbyte) => (IndexForm::Undefined, false),
            _ if postbyte < 0x80 => {
                let offset = ((postbyte << 3).cast_signed() >> 3).into();
                (IndexForm::Offset { offset, bits: 5 }, true)
            }
            0x0 => (IndexForm::Step(1), !is_indirect),
            0x1 => (IndexForm::Step(2), true),
            0x2 => (IndexForm::Step(-1), !is_indirect),
            0x3 => (IndexForm::Step(-2), true),
            0x4 => (IndexForm::Plain, true),
            0x5 => (IndexForm::Accumulator(B), true),
            0x6 => (IndexForm::Accumulator(A), true),
            0x7 if is_6309 => (IndexForm::Accumulator(E), true),
            0xA if is_6309 => (IndexForm::Accumulator(F), true),
            0xE if is_6309 => (IndexForm::Accumulator(W), true),
            0x7 => (IndexForm::Accumulator(A), false),
            0x8 => (IndexForm::Offset { offset: self.offset(false)?, bits: 8 }, true),
            0x9 => (IndexForm::Offset { offset: self.offset(true)?, bits: 16 }, true),
            0xB => (IndexForm::Accumulator(D), true),
            // The CPU ignores the register bits here, and assemblers leave them clear.
            0xC | 0xD => {
                (IndexForm::FromPc { offset: self.offset(is_long)?, is_long }, register == X)
            }
            0xF => (IndexForm::Absolute(self.word()?), postbyte == 0x9F),
            _ => (IndexForm::Undefined, false),
        };
        Some((Operand::Indexed(Indexed { register, form, is_indirect }), is_documented))
    }
}
