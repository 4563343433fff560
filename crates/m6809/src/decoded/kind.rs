//! The kinds of decoded instruction. Each is compiled on its own, and one byte chooses among them.

use crate::Register::{A, B, D, S, U, X, Y};
use crate::operation::{Binary::*, Operation, Operation::*, Unary::*};

/// How a decoded instruction finds its operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Addressing {
    /// It has none, or holds it. A jump holds its target.
    Immediate,
    /// A register plus a constant, with this many bytes after the opcode. Direct, extended and
    /// PC-relative addresses are of this kind too.
    Offset(u8),
    /// A register that is then incremented, or first decremented.
    Step,
    /// Any address at all. It is slower than the others.
    General,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// It is left to `Cpu::step`.
    None,
    Operation(Operation, Addressing),
    /// A short conditional branch within the same stretch of code, with its opcode.
    NearBranch(u8),
    /// Any other conditional branch.
    FarBranch,
}

// There are not enough numbers for every operation to have every addressing, so the rare ones have
// only the general one.

#[rustfmt::skip]
const USUAL_WITH_VALUE: [Operation; 23] = [
    Binary(Add, A), Binary(And, A), Binary(Cmp, A), Binary(Eor, A), Binary(Ld, A), Binary(Or, A),
    Binary(Sub, A), Binary(Add, B), Binary(And, B), Binary(Cmp, B), Binary(Eor, B), Binary(Ld, B),
    Binary(Or, B), Binary(Sub, B), Load16(D), Load16(X), Load16(Y), Load16(U), Compare16(D),
    Compare16(X), Compare16(Y), AddD, SubD,
];

#[rustfmt::skip]
const RARE_WITH_VALUE: [Operation; 11] = [
    Binary(Adc, A), Binary(Bit, A), Binary(Sbc, A), Binary(Adc, B), Binary(Bit, B), Binary(Sbc, B),
    Load16(S), Compare16(U), Compare16(S), Jmp, Jsr,
];

#[rustfmt::skip]
const USUAL_WITH_ADDRESS: [Operation; 15] = [
    Store8(A), Store8(B), Store16(D), Store16(X), Store16(Y), Store16(U), OnMemory(Clr),
    OnMemory(Com), OnMemory(Dec), OnMemory(Inc), OnMemory(Tst), Lea(X), Lea(Y), Lea(U), Lea(S),
];

#[rustfmt::skip]
const RARE_WITH_ADDRESS: [Operation; 7] = [
    Store16(S), OnMemory(Asl), OnMemory(Asr), OnMemory(Lsr), OnMemory(Neg), OnMemory(Rol),
    OnMemory(Ror),
];

#[rustfmt::skip]
const WITHOUT_ADDRESS: [Operation; 36] = [
    OnAccumulator(Asl, A), OnAccumulator(Asr, A), OnAccumulator(Clr, A), OnAccumulator(Com, A),
    OnAccumulator(Dec, A), OnAccumulator(Inc, A), OnAccumulator(Lsr, A), OnAccumulator(Neg, A),
    OnAccumulator(Rol, A), OnAccumulator(Ror, A), OnAccumulator(Tst, A),
    OnAccumulator(Asl, B), OnAccumulator(Asr, B), OnAccumulator(Clr, B), OnAccumulator(Com, B),
    OnAccumulator(Dec, B), OnAccumulator(Inc, B), OnAccumulator(Lsr, B), OnAccumulator(Neg, B),
    OnAccumulator(Rol, B), OnAccumulator(Ror, B), OnAccumulator(Tst, B),
    Push(S), Push(U), Pull(S), Pull(U), Rts, Tfr, Exg, AndCc, OrCc, Abx, Daa, Mul, Nop, Sex,
];

/// Each kind, by its number. The first is [`Kind::None`].
pub(super) const KINDS: [Kind; 256] = {
    use Addressing::*;
    let mut kinds = [Kind::None; 256];
    let mut count = 1;
    let usual = [Offset(1), Offset(2), Step, General];
    count = add(&mut kinds, count, &USUAL_WITH_VALUE, &usual);
    count = add(&mut kinds, count, &USUAL_WITH_VALUE, &[Immediate]);
    count = add(&mut kinds, count, &RARE_WITH_VALUE, &[Immediate, General]);
    count = add(&mut kinds, count, &USUAL_WITH_ADDRESS, &usual);
    count = add(&mut kinds, count, &RARE_WITH_ADDRESS, &[General]);
    count = add(&mut kinds, count, &WITHOUT_ADDRESS, &[Immediate]);
    let mut code = 0x22;
    while code <= 0x2F {
        kinds[count] = Kind::NearBranch(code);
        count += 1;
        code += 1;
    }
    kinds[count] = Kind::FarBranch;
    kinds
};

/// Puts each operation with each addressing after the first `count` kinds. Returns the new count.
const fn add(
    kinds: &mut [Kind],
    count: usize,
    operations: &[Operation],
    addressings: &[Addressing],
) -> usize {
    let mut added = 0;
    while added < operations.len() * addressings.len() {
        let (operation, addressing) = (added / addressings.len(), added % addressings.len());
        kinds[count + added] = Kind::Operation(operations[operation], addressings[addressing]);
        added += 1;
    }
    count + added
}

impl Kind {
    /// The length of every instruction of this kind, if they have one. The host can then go on to
    /// the next without waiting to read it.
    pub(super) const fn length(self) -> Option<u8> {
        let (operation, addressing) = match self {
            Self::Operation(operation, addressing) => (operation, addressing),
            Self::NearBranch(_) => return Some(2),
            Self::None | Self::FarBranch => return None,
        };
        let has_prefix =
            matches!(operation, Load16(Y | S) | Store16(Y | S) | Compare16(D | Y | U | S));
        let operand_bytes = match (addressing, operation) {
            (Addressing::General, _) | (_, Jmp | Jsr | Nop) => return None,
            (Addressing::Offset(bytes), _) => bytes,
            (Addressing::Step, _) => 1,
            (_, Load16(_) | Compare16(_) | AddD | SubD) => 2,
            (_, Binary(..) | Push(_) | Pull(_) | Tfr | Exg | AndCc | OrCc) => 1,
            _ => 0,
        };
        Some(1 + has_prefix as u8 + operand_bytes)
    }

    pub(super) fn number(self) -> Option<u8> {
        KINDS.iter().position(|&kind| kind == self).map(|index| index as u8)
    }
}
