//! Every place in a program that names an address.

use cyclescope_flow::decode;
use cyclescope_m6809::{Flow, IndexForm, Indexed, Instruction, Operand};

use super::subject::Subject;

#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub(crate) from: u16,
    pub(crate) target: u16,
    /// The label that the target is counted from, or else the target.
    pub(crate) anchor: u16,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Jump,
    Call,
    /// It reads or writes this many bytes.
    Access(u8),
    /// An instruction takes the address, and may add to it.
    Pointer,
    /// A table holds it.
    Stored,
}

pub(crate) fn references(subject: &Subject) -> Vec<Reference> {
    let (memory, code) = (&subject.surroundings.memory, &subject.surroundings.code);
    let relocations = subject.image.relocations.as_ref().map(|own| &own.values[..]);
    let mut sorted = Vec::from_iter(relocations.unwrap_or_default());
    sorted.sort_by_key(|own| own.address);
    let relocation = |address: u16| {
        sorted.binary_search_by_key(&address, |own| own.address).ok().map(|at| sorted[at])
    };
    let word =
        |at: u16| u16::from_be_bytes([at, at.wrapping_add(1)].map(|own| memory[usize::from(own)]));
    let (mut references, mut next) = (Vec::new(), 0);
    for from in subject.loaded.iter() {
        if usize::from(from) < next {
            continue;
        }
        let instruction = decode(from, memory).filter(|_| code.contains(from));
        next = usize::from(from) + instruction.map_or(1, |own| own.length.into());
        let dependence = relocation(from).map(|own| &own.dependence);
        let anchor = dependence.and_then(|own| own.base.as_ref()).map(|own| own.0.address);
        let named = match instruction {
            Some(own) => named_by(&own, subject, relocations.is_none() || anchor.is_some()),
            None if relocations.is_none() => Some((word(from), Kind::Stored)),
            None => anchor.map(|own| {
                (
                    if relocation(from).is_some_and(|it| it.length == 2) {
                        word(from)
                    } else {
                        own
                    },
                    Kind::Stored,
                )
            }),
        };
        references.extend(named.map(|(target, kind)| Reference {
            from,
            target,
            anchor: anchor.unwrap_or(target),
            kind,
        }));
        // Part of an address, or a distance, is as good as a pointer.
        let others = dependence
            .into_iter()
            .flat_map(|own| own.distances.iter().flatten().chain(&own.others));
        let others = others.map(|own| own.address).chain(anchor.filter(|_| named.is_none()));
        let kind = if instruction.is_some() { Kind::Pointer } else { Kind::Stored };
        references.extend(others.map(|target| Reference { from, target, anchor: target, kind }));
    }
    references
}

fn named_by(
    instruction: &Instruction,
    subject: &Subject,
    words_are_addresses: bool,
) -> Option<(u16, Kind)> {
    let line = subject.image.lines.at(instruction.address);
    let direct_page = Some(line.map_or(subject.direct_page, |own| own.direct_page));
    let effects = instruction.effects();
    let length =
        if instruction.is_indirect() { 2 } else { effects.bytes_read.max(effects.bytes_written) };
    match (
        instruction.flow(direct_page),
        instruction.fixed_address(direct_page),
        instruction.operand,
    ) {
        (Flow::Branch(target) | Flow::Jump(Some(target)), ..) => Some((target, Kind::Jump)),
        (Flow::Call(Some(target)), ..) => Some((target, Kind::Call)),
        (_, Some(target), _) => {
            Some((target, if length > 0 { Kind::Access(length) } else { Kind::Pointer }))
        }
        (_, _, Operand::Word(target)) if words_are_addresses => Some((target, Kind::Pointer)),
        (_, _, Operand::Indexed(Indexed { form: IndexForm::Offset { offset, bits: 16 }, .. }))
            if words_are_addresses =>
        {
            Some((offset.cast_unsigned(), Kind::Pointer))
        }
        _ => None,
    }
}
