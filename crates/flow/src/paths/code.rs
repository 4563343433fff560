//! The code that paths go through, and what may change under them.

use std::collections::{BTreeMap, BTreeSet};

use cyclescope_m6809::{IndexForm, Indexed, Instruction, Operand};

use super::value::{Base, Byte, Word};
use crate::address_set::AddressSet;
use crate::search::{Bytes, decode};

#[derive(Clone)]
pub(crate) struct Code<'a> {
    pub(crate) memory: &'a Bytes,
    /// The addresses at which paths may run.
    pub(crate) readable: &'a AddressSet,
    /// The bytes that may be written, which matters for those that are run.
    pub(crate) written: AddressSet,
    /// The bytes of RAM that no interrupt handler may write.
    pub(crate) steady: &'a AddressSet,
    /// The bytes whose values in `memory` are for good.
    pub(crate) rom: &'a AddressSet,
    /// All the targets of each computed jump or call whose targets are known.
    pub(crate) targets: &'a BTreeMap<u16, BTreeSet<u16>>,
    /// DP at the entry.
    pub(crate) direct_page: u8,
}

impl Code<'_> {
    pub(super) fn instruction(&self, address: u16) -> Option<Instruction> {
        decode(address, self.memory).filter(|own| own.is_documented)
    }

    pub(super) fn is_patched(&self, address: u16) -> bool {
        self.written.contains(address)
    }

    /// Whether a patch may make another instruction of it, and not only give it another value or
    /// address.
    pub(super) fn may_be_replaced(&self, instruction: &Instruction) -> bool {
        let operand_length = match instruction.operand {
            Operand::Byte(_) | Operand::Direct(_) => 1,
            Operand::Word(_) | Operand::Extended(_) => 2,
            Operand::Indexed(Indexed { form, .. }) => match form {
                IndexForm::Offset { bits, .. } => bits / 8,
                IndexForm::FromPc { is_long, .. } => 1 + u8::from(is_long),
                IndexForm::Absolute(_) => 2,
                _ => 0,
            },
            _ => 0,
        };
        let rest = usize::from(instruction.length - operand_length);
        (instruction.address..=0xFFFF).take(rest).any(|address| self.is_patched(address))
    }

    pub(super) fn is_steady(&self, address: u16) -> bool {
        self.steady.contains(address)
    }

    pub(super) fn rom_byte(&self, address: Word) -> Option<Byte> {
        let address = address.offset_from(Base::Zero).filter(|&own| self.rom.contains(own))?;
        Some(Byte::number(self.memory[usize::from(address)]))
    }
}
