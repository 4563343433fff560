//! From an operation and an addressing mode to the opcode.

use std::sync::LazyLock;

use cyclescope_m6809::{Mode, Opcode, Operation};

const MODES: usize = 10;
const OPERATIONS: usize = 256;

static TABLE: LazyLock<Vec<[Option<Opcode>; MODES]>> = LazyLock::new(|| {
    let mut table = vec![[None; MODES]; OPERATIONS];
    for opcode in Opcode::documented() {
        if let Some(row) = row(opcode.operation()) {
            table[row][opcode.mode() as usize] = Some(opcode);
        }
    }
    table
});

/// The documented opcode, unless the operation is one that the optimizer never touches.
#[inline]
pub(crate) fn opcode(operation: Operation, mode: Mode) -> Option<Opcode> {
    TABLE[row(operation)?][mode as usize]
}

#[inline]
fn row(operation: Operation) -> Option<usize> {
    use Operation::*;
    Some(match operation {
        Binary(function, register) => 2 * function as usize + accumulator(register)?,
        OnAccumulator(function, register) => 32 + 2 * function as usize + accumulator(register)?,
        OnMemory(function) => 64 + function as usize,
        Store8(register) => 80 + register as usize,
        Load16(register) => 96 + register as usize,
        Store16(register) => 112 + register as usize,
        Compare16(register) => 128 + register as usize,
        Lea(register) => 144 + register as usize,
        Push(register) => 160 + register as usize,
        Pull(register) => 176 + register as usize,
        _ => {
            let others =
                [AddD, SubD, Rts, Tfr, Abx, Mul, Sex, AndCc, OrCc, Exg, Jmp, Jsr, Rti, Daa, Nop];
            192 + others.iter().position(|&other| other == operation)?
        }
    })
}

fn accumulator(register: cyclescope_m6809::Register) -> Option<usize> {
    (register as usize).checked_sub(cyclescope_m6809::Register::A as usize).filter(|&own| own < 2)
}
