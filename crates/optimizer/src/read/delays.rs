//! Recognising a loop whose only purpose is to take time.

use std::collections::BTreeMap;

use cyclescope_m6809::{Binary, Flow, Instruction, Operand, Operation, Unary};

/// The address of a loop among these instructions that does nothing but count.
pub(crate) fn delay_loop(instructions: &BTreeMap<u16, Instruction>) -> Option<u16> {
    instructions.values().find_map(|branch| {
        let Flow::Branch(head) = branch.flow(None) else { return None };
        let body = instructions.range(head..branch.address.max(head)).map(|own| own.1);
        let work = Vec::from_iter(body.filter(|own| !is_padding(own)));
        matches!(work[..], [counter] if is_count(counter)).then_some(head)
    })
}

/// Whether an instruction is one that programs use to pass time, or only tests a count.
fn is_padding(instruction: &Instruction) -> bool {
    use Operation::*;
    match instruction.operation() {
        Nop
        | Mul
        | Exg
        | Push(_)
        | Pull(cyclescope_m6809::Register::S)
        | OnAccumulator(Unary::Tst, _) => true,
        Branch => instruction.flow(None) == Flow::Next || instruction.operand == Operand::Branch(0),
        Compare16(_) | Binary(self::Binary::Cmp, _) => instruction.effects().bytes_read == 0,
        Tfr => instruction.pair()[0] == instruction.pair()[1],
        _ => false,
    }
}

fn is_count(instruction: &Instruction) -> bool {
    use Operation::*;
    match (instruction.operation(), instruction.operand) {
        (OnAccumulator(Unary::Dec | Unary::Inc, _) | Lea(_), _) => true,
        (OnMemory(Unary::Dec | Unary::Inc), _) => {
            instruction.effects().writes.each_register().next().is_none()
        }
        (AddD | SubD, Operand::Word(1 | 0xFFFF)) => true,
        (Binary(self::Binary::Add | self::Binary::Sub, _), Operand::Byte(1 | 0xFF)) => true,
        _ => false,
    }
}
