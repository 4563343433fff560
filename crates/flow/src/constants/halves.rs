//! Pointers that are made, moved or changed a byte at a time.
//!
//! Such a pointer is followed by its high byte, and may point anywhere in that page.

use cyclescope_m6809::{
    Binary, IndexForm, Indexed, Instruction, Operand, Operation, Register, Unary,
};

use super::pointer::{Holder, Offsets, PAGE, constant_offset};
use super::program::Program;

/// How many instructions may lie between two that handle the halves of one word.
const NEARBY: usize = 6;
/// A smaller number is likelier to be a carry or a step than a page.
const FIRST_PROGRAM_PAGE: u8 = 0x0E;

/// The accumulator to which an instruction may give the page that its operand holds.
pub(super) fn taker_of_page(instruction: &Instruction) -> Option<Register> {
    use Binary::*;
    match instruction.operation() {
        Operation::Binary(Ld | Add | Adc | Or, register)
        | Operation::OnAccumulator(Unary::Clr, register) => Some(register),
        _ => None,
    }
}

/// Where the pointer is, from a page that such an instruction takes.
pub(super) fn offsets_taken(instruction: &Instruction) -> Offsets {
    match instruction.operation() {
        Operation::Binary(function, _) if function != Binary::Ld => {
            Offsets::IN_PAGE.plus(Offsets::FORWARD)
        }
        _ => Offsets::IN_PAGE,
    }
}

/// How an operation on its high byte moves a pointer. `None` if it makes something else of it.
pub(super) fn movement(program: &Program, instruction: &Instruction) -> Option<Offsets> {
    let pages = |low: i32, high: i32| Offsets::between(low * PAGE, high * PAGE);
    let operand = if let Operand::Byte(byte) = instruction.operand { Some(byte) } else { None };
    let signed = operand.map(|own| i32::from(own.cast_signed()));
    let by = match instruction.operation() {
        // What is added to a page of data is an index, and the sum is followed from that page.
        Operation::Binary(Binary::Add | Binary::Adc | Binary::Or, _)
            if operand
                .is_some_and(|own| own >= FIRST_PROGRAM_PAGE && program.has_some_of_page(own)) =>
        {
            return None;
        }
        Operation::Binary(Binary::Add, _) => signed.map_or(Offsets::FORWARD, |by| pages(by, by)),
        Operation::Binary(Binary::Sub, _) => signed.map_or(Offsets::BACKWARD, |by| pages(-by, -by)),
        Operation::Binary(Binary::Adc, _) => {
            signed.map_or(Offsets::FORWARD, |by| pages(by, by + 1))
        }
        Operation::Binary(Binary::Or, _) => Offsets::FORWARD,
        Operation::Binary(Binary::Sbc | Binary::And, _) => Offsets::BACKWARD,
        Operation::Binary(Binary::Eor, _) if operand.is_some() => {
            Offsets::BACKWARD.plus(Offsets::FORWARD)
        }
        Operation::OnAccumulator(Unary::Inc, _) | Operation::OnMemory(Unary::Inc) => {
            Offsets::FORWARD
        }
        Operation::OnAccumulator(Unary::Dec, _) | Operation::OnMemory(Unary::Dec) => {
            Offsets::BACKWARD
        }
        _ => return None,
    };
    Some(Offsets::IN_PAGE.plus(by))
}

/// The register and the offset of an operand such as `4,U` or `,U+`.
fn field(instruction: &Instruction) -> Option<(Register, i16)> {
    let Operand::Indexed(indexed @ Indexed { is_indirect: false, .. }) = instruction.operand else {
        return None;
    };
    Some((indexed.base()?, constant_offset(indexed).unwrap_or(0)))
}

fn is_stepping(instruction: &Instruction) -> bool {
    matches!(instruction.operand, Operand::Indexed(Indexed { form: IndexForm::Step(_), .. }))
}

/// The places whose first byte an instruction writes.
pub(super) fn holders_of_high_byte(program: &Program, instruction: &Instruction) -> Vec<Holder> {
    let words =
        program.fixed_addresses(instruction).into_iter().filter(|_| !instruction.is_indirect());
    // Most bytes that are stored through a pointer are pictures and text.
    let is_half = !matches!(instruction.operation(), Operation::Store8(_))
        || has_low_byte_nearby(program, instruction);
    let field = field(instruction).filter(|_| is_half);
    words.map(Holder::Word).chain(field.map(|own| Holder::Field(Some(own.1)))).collect()
}

/// The places whose second byte it writes.
pub(super) fn holders_of_low_byte(program: &Program, instruction: &Instruction) -> Vec<Holder> {
    let is_sum = |own: &Instruction| {
        matches!(own.operation(), Operation::Binary(Binary::Add | Binary::Sub, _))
            || matches!(own.operation(), Operation::OnMemory(Unary::Inc | Unary::Dec))
    };
    let words =
        program.fixed_addresses(instruction).into_iter().filter(|_| !instruction.is_indirect());
    let field = field(instruction).filter(|own| own.0 != Register::S && own.1 > 0);
    let field = field
        .filter(|_| is_sum(instruction) || program.before(instruction.address).take(1).any(is_sum));
    // A word whose high byte is written too is no longer the same pointer.
    let is_replaced = |&high: &u16| {
        let nearby =
            program.before(instruction.address).take(1).chain(program.after(instruction).take(2));
        nearby
            .filter(|own| own.effects().bytes_written == 1 && own.effects().bytes_read == 0)
            .any(|own| !own.is_indirect() && program.fixed_addresses(own).contains(&high))
    };
    let words =
        words.map(|low| low.wrapping_sub(1)).filter(|own| !is_replaced(own)).map(Holder::Word);
    words.chain(field.map(|own| Holder::Field(Some(own.1 - 1)))).collect()
}

/// Whether another value is stored in the byte after the one that `store` writes.
fn has_low_byte_nearby(program: &Program, store: &Instruction) -> bool {
    let Some((base, offset)) = field(store) else { return false };
    let low = Some((base, offset.wrapping_add((!is_stepping(store)).into())));
    let value = store.effects().reads & Register::D.into();
    let sides: [Vec<_>; 2] = [
        program.before(store.address).take(NEARBY).collect(),
        program.after(store).take(NEARBY).collect(),
    ];
    sides.iter().any(|side| {
        let mut is_same_value = true;
        side.iter().any(|own| {
            let effects = own.effects();
            is_same_value &= !effects.writes.overlaps(value);
            effects.bytes_written == 1
                && field(own) == low
                && !(is_same_value && effects.reads.overlaps(value))
        })
    })
}

/// Whether an instruction loads a byte that the next ones store through a pointer that steps.
pub(super) fn begins_copy(program: &Program, load: &Instruction) -> bool {
    let Operation::Binary(Binary::Ld, register) = load.operation() else { return false };
    let mut later =
        program.after(load).take(NEARBY).take_while(|own| !own.effects().writes.overlaps(register));
    later.any(|own| {
        own.operation() == Operation::Store8(register)
            && (is_stepping(own)
                || matches!(
                    own.operand,
                    Operand::Indexed(Indexed { form: IndexForm::Accumulator(_), .. })
                ))
    })
}

/// The word whose halves this instruction and an earlier one load or add into A and B.
pub(super) fn word_in_halves(program: &Program, second: &Instruction) -> Option<u16> {
    let half = |instruction: &Instruction| match (instruction.operation(), instruction.operand) {
        (
            Operation::Binary(Binary::Ld | Binary::Add | Binary::Adc, register),
            Operand::Byte(byte),
        ) => Some((register, byte)),
        _ => None,
    };
    let (register, byte) = half(second)?;
    let other = if register == Register::A { Register::B } else { Register::A };
    let mut earlier = program.before(second.address).take(NEARBY);
    let (_, other_byte) = half(earlier.find(|own| own.effects().writes.overlaps(other))?)?;
    let [high, low] = if register == Register::A { [byte, other_byte] } else { [other_byte, byte] };
    Some(u16::from_be_bytes([high, low]))
}
