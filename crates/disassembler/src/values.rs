//! The constants that registers hold along one path, as far as a glance at the code shows.

use crate::instruction::{Base, Index, Instruction, Operand};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Values {
    pub dp: Option<u8>,
    a: Option<u8>,
    b: Option<u8>,
    /// X, Y, U and S.
    pointers: [Option<u16>; 4],
}

impl Values {
    pub(crate) fn with_direct_page(dp: Option<u8>) -> Self {
        Self { dp, ..Self::default() }
    }

    pub(crate) fn pointer(&self, base: Base) -> Option<u16> {
        self.pointers[base as usize]
    }

    /// The word that a store writes.
    pub(crate) fn stored_by(&self, instruction: &Instruction) -> Option<u16> {
        match instruction.mnemonic.strip_prefix("st")? {
            "d" => Some(u16::from_be_bytes([self.a?, self.b?])),
            register => self.pointers[pointer_index(register)?],
        }
    }

    /// The address that an operand gives, before any indirection.
    pub(crate) fn address_in(&self, instruction: &Instruction) -> Option<u16> {
        match instruction.operand {
            Operand::Direct(low) => Some(u16::from_be_bytes([self.dp?, low])),
            Operand::Extended(address) => Some(address),
            Operand::Branch { offset, .. } => Some(instruction.relative(offset)),
            Operand::Indexed { base, index, .. } => match index {
                Index::Absolute(address) => Some(address),
                Index::FromPc { offset, .. } => Some(instruction.relative(offset)),
                Index::Plain | Index::Step(1..) => self.pointer(base),
                Index::Offset { offset, .. } => {
                    Some(self.pointer(base)?.wrapping_add_signed(offset))
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub(crate) fn run(&mut self, instruction: &Instruction) {
        let Instruction { mnemonic, operand, .. } = *instruction;
        let is_indirect = matches!(operand, Operand::Indexed { is_indirect: true, .. });
        let address = self.address_in(instruction).filter(|_| !is_indirect);
        if let Operand::Indexed { base, index: Index::Step(_), .. } = operand {
            self.pointers[base as usize] = None;
        }
        let (byte, word) = match operand {
            Operand::Byte(byte) => (Some(byte), None),
            Operand::Word(word) => (None, Some(word)),
            _ => (None, None),
        };
        if let Some(index) = mnemonic.strip_prefix("ld").and_then(pointer_index) {
            self.pointers[index] = word;
            return;
        }
        if let Some(index) = mnemonic.strip_prefix("lea").and_then(pointer_index) {
            self.pointers[index] = address;
            return;
        }
        match (mnemonic, operand) {
            ("lda", _) => self.a = byte,
            ("ldb", _) => self.b = byte,
            ("clra", _) => self.a = Some(0),
            ("clrb", _) => self.b = Some(0),
            ("ldd", _) => (self.a, self.b) = word.map(|word| word.to_be_bytes().into()).unzip(),
            ("tfr" | "exg", Operand::Pair(0x8B)) => *self = Self::with_direct_page(self.a),
            ("tfr" | "exg", Operand::Pair(0x9B)) => *self = Self::with_direct_page(self.b),
            ("tfr" | "exg" | "puls" | "pulu" | "abx", _) => *self = Self::with_direct_page(self.dp),
            _ if instruction.is_call() => *self = Self::with_direct_page(self.dp),
            ("orcc" | "andcc" | "clr" | "nop", _) | (_, Operand::Branch { .. }) => {}
            _ if ["st", "cmp", "tst", "psh"].iter().any(|stem| mnemonic.starts_with(stem)) => {}
            _ => (self.a, self.b) = (None, None),
        }
    }
}

fn pointer_index(register: &str) -> Option<usize> {
    ["x", "y", "u", "s"].iter().position(|&name| name == register)
}
