//! The addresses that a build's instructions and data name.

use std::collections::BTreeMap;

use cyclescope_assembler::{Anchor, Dependence, Part};
use cyclescope_flow::{AddressSet, Bytes};
use cyclescope_image::{Image, SymbolKind};
use cyclescope_m6809::{Flow, IndexForm, Indexed, Instruction, Operand, Operation};

/// What an address is named for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Jump,
    Call,
    /// To read or write this many bytes there.
    Access(u16),
    /// As a value.
    Pointer(Part),
    /// It names no address, but its value was worked out from some.
    Number,
}

/// One instruction or datum.
#[derive(Clone)]
pub(super) struct Reference {
    pub(super) address: u16,
    pub(super) length: u16,
    pub(super) role: Role,
    pub(super) target: u16,
    /// What the source made its value from.
    pub(super) dependence: Dependence,
    /// For an offset from a table to some code, the table.
    pub(super) counts_from: Option<Anchor>,
}

impl Reference {
    pub(super) fn anchor(&self) -> Option<&Anchor> {
        self.dependence.base.as_ref().map(|(anchor, _)| anchor)
    }

    /// An address in what it refers to. A pointer may lie outside the table that it is made from.
    pub(super) fn subject(&self) -> Option<u16> {
        match (self.role, self.anchor()) {
            (Role::Number, _) => None,
            (Role::Pointer(_), Some(anchor)) => Some(anchor.address),
            _ => Some(self.target),
        }
    }
}

/// By address. `data` is the loaded bytes that are no instructions.
pub(super) fn find(
    image: &Image,
    memory: &Bytes,
    instructions: &BTreeMap<u16, Instruction>,
    data: &AddressSet,
) -> BTreeMap<u16, Reference> {
    let mut values = match &image.relocations {
        Some(known) => {
            let values = known.values.iter();
            values.map(|own| (own.address, (own.length, own.dependence.clone()))).collect()
        }
        None => guessed_values(image, memory, instructions, data),
    };
    let mut references = BTreeMap::new();
    for (&address, instruction) in instructions {
        let dependence = values.remove(&address).unwrap_or_default().1;
        let page = image.lines.at(address).map_or(0, |line| line.direct_page);
        references.extend(of_instruction(instruction, page, dependence).map(|own| (address, own)));
    }
    for (address, (length, dependence)) in values {
        let bytes = (address..=0xFFFF).take(length.into()).map(|at| memory[usize::from(at)]);
        let value = bytes.fold(0, |value: u16, byte| value << 8 | u16::from(byte));
        let reference = match &dependence.distances[..] {
            [[code, table]]
                if length == 2
                    && dependence.base.is_none()
                    && dependence.others.is_empty()
                    && value == code.address.wrapping_sub(table.address)
                    && instructions.contains_key(&code.address)
                    && data.contains(table.address) =>
            {
                let pointer = of_value(address, length, code.address, Dependence::on(code.clone()));
                Reference { counts_from: Some(table.clone()), ..pointer }
            }
            _ => of_value(address, length, value, dependence),
        };
        references.insert(address, reference);
    }
    references
}

/// An immediate operand or a constant offset.
pub(super) fn operand_value(instruction: &Instruction) -> Option<u16> {
    match instruction.operand {
        Operand::Byte(byte) => Some(byte.into()),
        Operand::Word(word) => Some(word),
        Operand::Indexed(Indexed { form: IndexForm::Plain, .. }) => Some(0),
        Operand::Indexed(Indexed { form: IndexForm::Offset { offset, .. }, .. }) => {
            Some(offset.cast_unsigned())
        }
        _ => None,
    }
}

fn of_instruction(
    instruction: &Instruction,
    page: u8,
    dependence: Dependence,
) -> Option<Reference> {
    let (address, length) = (instruction.address, instruction.length.into());
    let Some(mut target) = instruction.fixed_address(Some(page)) else {
        let value = operand_value(instruction).filter(|_| dependence != Dependence::default())?;
        return Some(of_value(address, length, value, dependence));
    };
    // A source may set DP without a `setdp`, and then only its label tells the page.
    if let (Operand::Direct(low), Some((anchor, _))) = (instruction.operand, &dependence.base)
        && (page == 0 || target.abs_diff(anchor.address) > 0xFF)
        && target >> 8 != anchor.address >> 8
    {
        target = anchor.address & 0xFF00 | u16::from(low);
    }
    let effects = instruction.effects();
    let role = match (instruction.operation(), instruction.flow(Some(page))) {
        _ if instruction.is_indirect() => Role::Access(2),
        (Operation::Lea(_), _) => Role::Pointer(Part::Whole),
        (_, Flow::Call(_)) => Role::Call,
        (_, Flow::Branch(_) | Flow::Jump(_)) => Role::Jump,
        // `BRN` goes nowhere, and often hides another instruction.
        (Operation::Branch, _) => return None,
        _ => Role::Access(effects.bytes_read.max(effects.bytes_written).into()),
    };
    Some(Reference { address, length, role, target, dependence, counts_from: None })
}

fn of_value(address: u16, length: u16, value: u16, dependence: Dependence) -> Reference {
    let (role, target) = match dependence.base {
        Some((_, part @ (Part::High(target) | Part::Low(target)))) => (Role::Pointer(part), target),
        Some((_, Part::Whole)) => (Role::Pointer(Part::Whole), value),
        None => (Role::Number, value),
    };
    Reference { address, length, role, target, dependence, counts_from: None }
}

/// With no source to say which words are addresses, those that equal a label are taken to be.
fn guessed_values(
    image: &Image,
    memory: &Bytes,
    instructions: &BTreeMap<u16, Instruction>,
    data: &AddressSet,
) -> BTreeMap<u16, (u16, Dependence)> {
    let on_label = |word: u16| {
        // Small numbers are far commoner than pointers into page zero.
        let label = image.symbols.at(word).filter(|own| own.kind != SymbolKind::Constant)?;
        let name = (label.kind == SymbolKind::Label).then(|| label.name.as_str().into());
        (word > 0xFF).then(|| Dependence::on(Anchor { address: word, name }))
    };
    let mut values = BTreeMap::new();
    for (&address, instruction) in instructions {
        let dependence = operand_value(instruction).and_then(on_label);
        values.extend(dependence.map(|own| (address, (instruction.length.into(), own))));
    }
    for address in data.iter().filter(|&at| at < 0xFFFF && data.contains(at + 1)) {
        let word = u16::from_be_bytes([address, address + 1].map(|at| memory[usize::from(at)]));
        if !values.contains_key(&address.wrapping_sub(1)) || !data.contains(address.wrapping_sub(1))
        {
            values.extend(on_label(word).map(|own| (address, (2, own))));
        }
    }
    values
}
