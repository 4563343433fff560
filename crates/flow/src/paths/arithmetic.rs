//! What an operation on accumulators makes of values that are only partly known.

use cyclescope_m6809::{
    Binary, Bus, Cpu, Instruction, Operation, Register, RegisterSet, Registers, Unary,
};

use super::state::State;
use super::value::{Base, Byte, Flags, Word};

/// One instruction, at address 0.
struct Code(Vec<u8>);

impl Bus for Code {
    fn read(&mut self, address: u16) -> u8 {
        self.0.get(usize::from(address)).copied().unwrap_or(0)
    }

    fn write(&mut self, _: u16, _: u8) {}
}

/// Runs an opcode and its immediate operand on the plain CPU.
fn run(code: u16, operand: &[u8], registers: Registers) -> Registers {
    let [prefix, opcode] = code.to_be_bytes();
    let bytes = (prefix != 0).then_some(prefix).into_iter().chain([opcode]);
    let mut cpu = Cpu::new(registers);
    cpu.step(&mut Code(bytes.chain(operand.iter().copied()).collect()));
    cpu.registers
}

/// Whether a conditional branch is taken, if the flags that it tests are known.
pub(super) fn is_taken(branch: &Instruction, flags: Flags) -> Option<bool> {
    const BRA: u16 = 0x20;
    let registers = Registers { cc: flags.set, ..Registers::default() };
    let is_known = flags.knows(branch.effects().reads.flag_bits());
    is_known.then(|| run(BRA | branch.opcode.code() & 0x0F, &[1], registers).pc == 3)
}

/// Changes the accumulators and the flags. Returns the result of an operation on memory.
pub(super) fn compute(instruction: &Instruction, operand: &[Byte], state: &mut State) -> Byte {
    let operation = instruction.operation();
    let written_flags = instruction.effects().writes.flag_bits();
    if let Some(result) = exact_result(instruction, operand, state) {
        state.flags.change(written_flags, Some(result.cc));
        let changed = instruction.effects().writes & Register::D.into();
        for register in changed.each_register() {
            state.set_bytes(register, &[Byte::number(result.get(register) as u8)]);
        }
        return Byte::number(result.a);
    }
    state.flags.change(written_flags, None);
    let (d, word) = (state.word(Register::D), || Word::of([operand[0], operand[1]]));
    match operation {
        Operation::Binary(function, register) => {
            let result = binary(function, state.byte(register), operand[0]);
            state.set_bytes(register, &[result]);
        }
        Operation::OnAccumulator(function, register) => {
            state.set_bytes(register, &[unary(function, state.byte(register))]);
        }
        Operation::OnMemory(function) => return unary(function, operand[0]),
        Operation::AddD => state.set_word(Register::D, d.plus(word())),
        Operation::SubD => state.set_word(Register::D, d.plus(word().negated())),
        Operation::Mul => {
            let [a, b] = [Register::A, Register::B].map(|own| range(state.byte(own)));
            state.set_word(Register::D, Word::between(a.0 * b.0, a.1 * b.1));
        }
        Operation::Sex => state.set_word(Register::D, signed(state.byte(Register::B))),
        Operation::Daa => state.forget(Register::A.into()),
        _ => {}
    }
    Byte::UNKNOWN
}

/// The registers afterwards, if all that the operation reads is known. One on memory works on A.
fn exact_result(instruction: &Instruction, operand: &[Byte], state: &State) -> Option<Registers> {
    const ON_A: u16 = 0x40;
    const MODE_BITS: u16 = 0x30;
    let operand: Vec<_> = operand.iter().map(|byte| byte.exact()).collect::<Option<_>>()?;
    let (effects, code) = (instruction.effects(), instruction.opcode.code());
    let mut registers = Registers { cc: state.flags.set, ..Registers::default() };
    let (code, read): (_, RegisterSet) = match instruction.operation() {
        Operation::OnMemory(_) => {
            registers.a = operand.first().copied().unwrap_or(0);
            (code & 0x0F | ON_A, RegisterSet::NONE)
        }
        Operation::Binary(_, register) | Operation::Compare16(register) => {
            (code & !MODE_BITS, register.into())
        }
        Operation::AddD | Operation::SubD => (code & !MODE_BITS, Register::D.into()),
        _ => (code, effects.reads),
    };
    for register in read.each_register() {
        let value = match register.is_wide() {
            true => state.word(register).offset_from(Base::Zero)?,
            false => state.byte(register).exact()?.into(),
        };
        registers.set(register, value);
    }
    state.flags.knows(effects.reads.flag_bits()).then(|| run(code, &operand, registers))
}

fn range(byte: Byte) -> (i32, i32) {
    let (low, high) = byte.range();
    (low.into(), high.into())
}

pub(super) fn unsigned(byte: Byte) -> Word {
    let (low, high) = range(byte);
    Word::between(low, high)
}

pub(super) fn signed(byte: Byte) -> Word {
    match range(byte) {
        (low, high @ ..0x80) => Word::between(low, high),
        (low @ 0x80.., high) => Word::between(low - 0x100, high - 0x100),
        _ => Word::between(-0x80, 0x7F),
    }
}

fn binary(function: Binary, accumulator: Byte, operand: Byte) -> Byte {
    let (left, right) = (range(accumulator), range(operand));
    let all_bits = (left.1.max(right.1) as u32 + 1).next_power_of_two() as i32 - 1;
    match function {
        Binary::Ld => operand,
        Binary::Cmp | Binary::Bit => accumulator,
        Binary::Add => Byte::between(left.0 + right.0, left.1 + right.1),
        Binary::Adc => Byte::between(left.0 + right.0, left.1 + right.1 + 1),
        Binary::Sub => Byte::between(left.0 - right.1, left.1 - right.0),
        Binary::Sbc => Byte::between(left.0 - right.1 - 1, left.1 - right.0),
        Binary::And => Byte::between(0, left.1.min(right.1)),
        Binary::Or => Byte::between(left.0.max(right.0), all_bits),
        Binary::Eor => Byte::between(0, all_bits),
    }
}

fn unary(function: Unary, operand: Byte) -> Byte {
    let (low, high) = range(operand);
    match function {
        Unary::Tst => operand,
        Unary::Lsr => Byte::between(low / 2, high / 2),
        Unary::Asl => Byte::between(low * 2, high * 2),
        Unary::Rol => Byte::between(low * 2, high * 2 + 1),
        Unary::Inc => Byte::between(low + 1, high + 1),
        Unary::Dec => Byte::between(low - 1, high - 1),
        _ => Byte::UNKNOWN,
    }
}
