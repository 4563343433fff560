//! Decoding one instruction.

use cyclescope_m6809::{Mode, Opcode};

/// The CPU accepts any number of prefixes, but a longer run is taken for data.
const MAX_PREFIXES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Instruction {
    pub address: u16,
    pub length: usize,
    /// For an undocumented opcode, the nearest documented one or a name for what it does.
    pub mnemonic: &'static str,
    pub operand: Operand,
    /// Whether the data sheet has this encoding, and so an assembler can be made to give it.
    pub is_documented: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    None,
    Byte(u8),
    Word(u16),
    Direct(u8),
    Extended(u16),
    Branch { offset: i16, is_long: bool },
    List(u8),
    Pair(u8),
    Indexed { base: Base, index: Index, is_indirect: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    X,
    Y,
    U,
    S,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Index {
    Plain,
    /// From -2 for `,--x` to 2 for `,x++`.
    Step(i8),
    Accumulator(char),
    Offset {
        offset: i16,
        bits: u8,
    },
    FromPc {
        offset: i16,
        is_long: bool,
    },
    Absolute(u16),
    Undefined,
}

struct Reader<'a>(std::slice::Iter<'a, u8>);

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
}

impl Instruction {
    /// The instruction at the start of `bytes`, unless they end within it.
    pub(crate) fn decode(address: u16, bytes: &[u8]) -> Option<Self> {
        let is_prefix = |byte: &&u8| matches!(byte, 0x10 | 0x11);
        let prefixes = bytes.iter().take(MAX_PREFIXES + 1).take_while(is_prefix).count();
        if prefixes > MAX_PREFIXES {
            return None;
        }
        let mut reader = Reader(bytes[prefixes..].iter());
        let page = if prefixes > 0 { bytes[0] } else { 0 };
        let opcode = Opcode::decode(u16::from_be_bytes([page, reader.byte()?]));
        let (operand, is_regular) = operand(opcode.mode(), &mut reader)?;
        Some(Self {
            address,
            length: bytes.len() - reader.0.len(),
            mnemonic: opcode.mnemonic().unwrap_or_else(|| likeness(opcode.code())),
            operand,
            is_documented: is_regular && prefixes < 2 && opcode.mnemonic().is_some(),
        })
    }

    /// The address at an offset from the instruction's end.
    pub(crate) fn relative(&self, offset: i16) -> u16 {
        self.address.wrapping_add(self.length as u16).wrapping_add_signed(offset)
    }

    pub(crate) fn is_call(&self) -> bool {
        matches!(self.mnemonic, "jsr" | "bsr" | "lbsr")
    }

    /// Whether the operand's effective address is code that may run next.
    pub(crate) fn jumps(&self) -> bool {
        match self.operand {
            Operand::Branch { .. } => !matches!(self.mnemonic, "brn" | "lbrn"),
            _ => matches!(self.mnemonic, "jmp" | "jsr"),
        }
    }

    pub(crate) fn falls_through(&self) -> bool {
        const PC: u8 = 5;
        match (self.mnemonic, self.operand) {
            ("bra" | "lbra" | "jmp" | "rts" | "rti" | "halt", _) => false,
            ("puls" | "pulu", Operand::List(bits)) => bits & 0x80 == 0,
            // `exg x,pc` is a call, which may come back.
            ("tfr", Operand::Pair(pair)) => pair & 0x0F != PC,
            _ => true,
        }
    }
}

/// The operand, and whether its encoding is in the data sheet.
fn operand(mode: Mode, reader: &mut Reader) -> Option<(Operand, bool)> {
    let operand = match mode {
        Mode::Inherent => Operand::None,
        Mode::Immediate8 => Operand::Byte(reader.byte()?),
        Mode::Immediate16 => Operand::Word(reader.word()?),
        Mode::Direct => Operand::Direct(reader.byte()?),
        Mode::Extended => Operand::Extended(reader.word()?),
        Mode::Relative8 | Mode::Relative16 => {
            let is_long = mode == Mode::Relative16;
            Operand::Branch { offset: reader.offset(is_long)?, is_long }
        }
        Mode::RegisterList => Operand::List(reader.byte()?),
        Mode::RegisterPair => Operand::Pair(reader.byte()?),
        Mode::Indexed => return indexed(reader),
    };
    let is_regular = match operand {
        Operand::List(bits) => bits != 0,
        Operand::Pair(pair) => {
            matches!((pair >> 4, pair & 0x0F), (0..=5, 0..=5) | (8..=11, 8..=11))
        }
        _ => true,
    };
    Some((operand, is_regular))
}

fn indexed(reader: &mut Reader) -> Option<(Operand, bool)> {
    let postbyte = reader.byte()?;
    let base = [Base::X, Base::Y, Base::U, Base::S][usize::from(postbyte >> 5 & 3)];
    if postbyte < 0x80 {
        let index = Index::Offset { offset: ((postbyte << 3).cast_signed() >> 3).into(), bits: 5 };
        return Some((Operand::Indexed { base, index, is_indirect: false }, true));
    }
    let (is_indirect, is_long) = (postbyte & 0x10 != 0, postbyte & 1 != 0);
    let (index, is_regular) = match postbyte & 0x0F {
        0x0 => (Index::Step(1), !is_indirect),
        0x1 => (Index::Step(2), true),
        0x2 => (Index::Step(-1), !is_indirect),
        0x3 => (Index::Step(-2), true),
        0x4 => (Index::Plain, true),
        0x5 => (Index::Accumulator('b'), true),
        0x6 => (Index::Accumulator('a'), true),
        0x7 => (Index::Accumulator('a'), false),
        0x8 => (Index::Offset { offset: reader.offset(false)?, bits: 8 }, true),
        0x9 => (Index::Offset { offset: reader.offset(true)?, bits: 16 }, true),
        0xB => (Index::Accumulator('d'), true),
        // The CPU ignores the register bits here, and assemblers leave them clear.
        0xC | 0xD => (Index::FromPc { offset: reader.offset(is_long)?, is_long }, base == Base::X),
        0xF => (Index::Absolute(reader.word()?), postbyte == 0x9F),
        _ => (Index::Undefined, false),
    };
    Some((Operand::Indexed { base, index, is_indirect }, is_regular))
}

/// What an undocumented opcode does, as nearly as one word can say.
fn likeness(code: u16) -> &'static str {
    let like = |code| Opcode::decode(code).mnemonic().unwrap_or_else(|| likeness(code));
    match code {
        0x1020 => "lbra",
        0x108F => "sty",
        0x10CF => "sts",
        0x10C3 | 0x10D3 | 0x10E3 | 0x10F3 => "addd (flags only)",
        0x11C3 | 0x11D3 | 0x11E3 | 0x11F3 => "addu (flags only)",
        0x103E => "swi2",
        0x113E => "swi (FIRQ vector)",
        0x100.. => like(code & 0xFF),
        0x14 | 0x15 | 0xCD => "halt",
        0x18 => "aslcc",
        0x1B => "nop",
        0x38 => "andcc",
        0x3E => "swi (reset vector)",
        0x02 | 0x62 | 0x72 => "neg/com",
        0x42 => "nega/coma",
        0x52 => "negb/comb",
        0x4E | 0x5E => like(code + 1),
        0x87 | 0x8F | 0xC7 | 0xCF => like(code + 0x10),
        _ if matches!(code & 0x0F, 0x1 | 0x5 | 0xB) => like(code - 1),
        _ => "prefix",
    }
}
