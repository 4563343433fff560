//! The bus cycles of the instructions that only a 6309 has, after their opcode and any inner byte.

use super::arithmetic::Fit;
use crate::Register::{A, B, Cc, D, Dp, E, F, Pc, W};
use crate::addressing::{idle, read_word};
use crate::alu::Alu;
use crate::cpu::State;
use crate::execute::step_after_loading;
use crate::{
    Binary, BitOperation, BitPostbyte, Bus, Chip, Cpu, Flag, Hitachi, InterruptLines, Mode, Opcode,
    Operation, Register, Step, md, vector,
};

const TFM_LENGTH: u16 = 3;

impl Cpu {
    pub(super) fn execute_hitachi(
        &mut self,
        bus: &mut impl Bus,
        operation: Hitachi,
        opcode: Opcode,
        inner_byte: u8,
    ) -> Step {
        let mode = opcode.mode;
        match operation {
            Hitachi::Binary16(function, register) => {
                let m = self.arithmetic_operand16(bus, mode);
                let result = self.registers.binary16(function, self.registers.get(register), m);
                self.registers.set(register, result);
            }
            Hitachi::OnWord(function, register) => {
                self.spare_read_ahead(bus);
                let result = self.registers.unary16(function, self.registers.get(register));
                self.registers.set(register, result);
            }
            Hitachi::LoadQ | Hitachi::StoreQ => self.move_q(bus, mode, operation == Hitachi::LoadQ),
            Hitachi::SexW => {
                idle(bus, 3);
                let w = self.registers.set_nz16(self.registers.get(W));
                self.registers.set(D, (w.cast_signed() >> 15) as u16);
            }
            Hitachi::PushW(stack) => {
                idle(bus, 2);
                self.push_w(bus, stack);
            }
            Hitachi::PullW(stack) => {
                idle(bus, 2);
                self.pull_w(bus, stack);
            }
            Hitachi::BetweenRegisters(function) => return self.between_registers(bus, function),
            Hitachi::WithMask(function) => self.with_mask(bus, mode, function, inner_byte),
            Hitachi::OnBit(operation) => self.on_bit(bus, operation, BitPostbyte::new(inner_byte)),
            Hitachi::Tfm(_) => return self.start_transfer(bus, opcode.code),
            Hitachi::MulD => self.multiply_words(bus, mode),
            Hitachi::DivD => return self.divide(bus, opcode, 8),
            Hitachi::DivQ => return self.divide(bus, opcode, 16),
            Hitachi::BitMd => {
                let tested = self.fetch(bus) & !md::MODES & self.registers.md;
                bus.idle();
                self.registers.set_flag(Flag::Z, tested == 0);
                self.registers.md &= !tested;
            }
            Hitachi::LoadMd => {
                self.registers.md = self.fetch(bus) & md::MODES | self.registers.md & !md::MODES;
                idle(bus, 2);
            }
            Hitachi::Trap => return self.trap(bus, opcode.code, md::ILLEGAL),
        }
        Step::Plain
    }

    /// `cause` is its bit of MD.
    #[cold]
    pub(super) fn trap(&mut self, bus: &mut impl Bus, code: u16, cause: u8) -> Step {
        bus.undocumented(code);
        bus.idle();
        self.registers.md |= cause;
        self.registers.set_flag(Flag::E, true);
        self.software_interrupt(bus, vector::TRAP, 0)
    }

    /// The flags come from D alone, and V is kept.
    fn move_q(&mut self, bus: &mut impl Bus, mode: Mode, loads: bool) {
        let start = (mode != Mode::Immediate32).then(|| self.effective_address(bus, mode));
        for (offset, register) in (0..).zip([A, B, E, F]) {
            let own = self.registers.get(register) as u8;
            let byte = match start.map(|start| start.wrapping_add(offset)) {
                None => self.fetch(bus),
                Some(address) if loads => bus.read(address),
                Some(address) => {
                    bus.write(address, own);
                    own
                }
            };
            self.registers.set(register, byte.into());
        }
        self.registers.set_nz16(self.registers.d());
    }

    /// `TFR`, or `EXG` if it `exchanges`.
    pub(crate) fn transfer_on_6309(&mut self, postbyte: u8, exchanges: bool) -> Step {
        let [first, second] = Register::pair(Chip::Hd6309, postbyte);
        let widened = |register: Option<Register>| {
            register
                .map_or(0, |own| self.registers.get(own) * if own.is_wide() { 1 } else { 0x101 })
        };
        let moves = [(second, widened(first)), (first.filter(|_| exchanges), widened(second))];
        let steps = moves.map(|(register, value)| {
            let Some(register) = register else { return Step::Plain };
            self.load(register, if matches!(register, A | E | Dp) { value >> 8 } else { value });
            step_after_loading(register)
        });
        steps.into_iter().find(|step| *step != Step::Plain).unwrap_or(Step::Plain)
    }

    fn between_registers(&mut self, bus: &mut impl Bus, function: Binary) -> Step {
        let [source, destination] = Register::pair(Chip::Hd6309, self.fetch(bus));
        bus.idle();
        let is_wide = destination.is_some_and(Register::is_wide);
        let value = |register: Option<Register>| match register {
            None => 0,
            Some(A | B) if is_wide => self.registers.d(),
            Some(E | F) if is_wide => self.registers.get(W),
            Some(Dp) if is_wide => u16::from(self.registers.dp) << 8,
            Some(Pc) => self.registers.pc.wrapping_add(1),
            Some(register) => self.registers.get(register),
        };
        let (left, right) = (value(destination), value(source));
        let half_carry = self.registers.flag(Flag::H);
        let mut result = match is_wide {
            true => self.registers.binary16(function, left, right),
            false => self.registers.binary(function, left as u8, right as u8).into(),
        };
        self.registers.set_flag(Flag::H, half_carry);
        let Some(register) = destination.filter(|_| function != Binary::Cmp) else {
            return Step::Plain;
        };
        if register == Cc {
            let is_logic = matches!(function, Binary::And | Binary::Or | Binary::Eor);
            result |= u16::from(self.registers.cc & if is_logic { 0x0E } else { 0x0F });
        }
        self.load(register, result);
        if register == Register::S { Step::MoveStack } else { step_after_loading(register) }
    }

    fn with_mask(&mut self, bus: &mut impl Bus, mode: Mode, function: Binary, mask: u8) {
        // No idle cycle follows a direct or extended address here.
        let address = match mode {
            Mode::Direct => u16::from_be_bytes([self.registers.dp, self.fetch(bus)]),
            Mode::Extended => self.fetch_word(bus),
            _ => self.effective_address(bus, mode),
        };
        let m = bus.read(address);
        let result = self.registers.binary(function, m, mask);
        if function != Binary::Bit {
            bus.idle();
            bus.write(address, result);
        }
    }

    fn on_bit(&mut self, bus: &mut impl Bus, operation: BitOperation, postbyte: BitPostbyte) {
        let address = self.effective_address(bus, Mode::Direct);
        let m = bus.read(address);
        bus.idle();
        let BitPostbyte { register, source, destination } = postbyte;
        let own = register.map(|register| self.registers.get(register) as u8);
        let with_bit = |byte: u8, bit: u8| byte & !(1 << destination) | (bit & 1) << destination;
        match (operation, register.zip(own)) {
            (BitOperation::Store, _) => {
                let result = own.map_or(m, |own| with_bit(m, own >> source));
                bus.write(address, self.registers.set_nz8(result));
            }
            (BitOperation::Combine { function, inverts }, Some((register, own))) => {
                let (left, right) = (own >> destination, m >> source ^ u8::from(inverts));
                let bit = match function {
                    Binary::And => left & right,
                    Binary::Or => left | right,
                    Binary::Eor => left ^ right,
                    _ => right,
                };
                self.registers.set(register, with_bit(own, bit).into());
            }
            _ => {}
        }
    }

    /// PC stays at the `TFM` until its last byte has moved.
    fn start_transfer(&mut self, bus: &mut impl Bus, code: u16) -> Step {
        let postbyte = self.fetch(bus);
        if Register::pointers_of_tfm(postbyte).is_none() {
            bus.idle();
            return self.trap(bus, code, md::ILLEGAL);
        }
        idle(bus, 3);
        self.registers.pc = self.registers.pc.wrapping_sub(TFM_LENGTH);
        self.state = State::Transferring { code: code as u8, postbyte };
        self.end_transfer_if_done();
        Step::Plain
    }

    /// Returns false if an interrupt comes between the read and the write. The `TFM` then starts
    /// again after it.
    pub(super) fn transfer_byte(
        &mut self,
        bus: &mut impl Bus,
        code: u8,
        postbyte: u8,
        lines: InterruptLines,
    ) -> bool {
        let operation = Opcode::decode_for(Chip::Hd6309, 0x1100 | u16::from(code)).operation;
        let (Operation::Hitachi(Hitachi::Tfm(steps)), Some(pointers)) =
            (operation, Register::pointers_of_tfm(postbyte))
        else {
            self.state = State::Running;
            return false;
        };
        let [from, to] = pointers.map(|pointer| self.registers.get(pointer));
        if self.would_be_interrupted(lines) {
            bus.dummy_read(from);
            self.state = State::Running;
            return false;
        }
        let byte = bus.read(from);
        bus.idle();
        bus.write(to, byte);
        for (register, step) in pointers.into_iter().zip(steps).chain([(W, -1)]) {
            let moved = self.registers.get(register).wrapping_add_signed(step.into());
            self.registers.set(register, moved);
        }
        self.end_transfer_if_done();
        true
    }

    fn end_transfer_if_done(&mut self) {
        if self.registers.get(W) == 0 {
            self.registers.set_flag(Flag::Z, true);
            self.registers.pc = self.registers.pc.wrapping_add(TFM_LENGTH);
            self.state = State::Running;
        }
    }

    /// It takes a cycle more for each number that it has to negate.
    fn multiply_words(&mut self, bus: &mut impl Bus, mode: Mode) {
        let factors = [self.operand16(bus, mode), self.registers.d()].map(u16::cast_signed);
        idle(bus, if factors.iter().any(|factor| *factor < 0) { 26 } else { 24 });
        self.registers.set_q((i32::from(factors[0]) * i32::from(factors[1])).cast_unsigned());
        self.registers.set_nz16(self.registers.d());
    }

    /// `bits` is the width of the divisor.
    fn divide(&mut self, bus: &mut impl Bus, opcode: Opcode, bits: u32) -> Step {
        let (dividend, divisor): (i64, i64) = match bits {
            8 => {
                let divisor = self.operand8(bus, opcode.mode).cast_signed();
                (self.registers.d().cast_signed().into(), divisor.into())
            }
            _ => {
                let divisor = self.operand16(bus, opcode.mode).cast_signed();
                (self.registers.q().cast_signed().into(), divisor.into())
            }
        };
        if divisor == 0 {
            self.registers.test8(0);
            bus.idle();
            return self.trap(bus, opcode.code, md::DIVIDED_BY_ZERO);
        }
        let cycles = match (self.registers.divide(dividend, divisor, bits), bits) {
            (Fit::Neither, _) => 9,
            (Fit::Unsigned, 8) => 21,
            (Fit::Signed, 8) => 22,
            _ => 30,
        };
        idle(bus, cycles + u8::from(dividend < 0) + u8::from(divisor < 0));
        Step::Plain
    }

    pub(crate) fn push_w(&mut self, bus: &mut impl Bus, stack: Register) {
        let pointer = self.registers.get(stack).wrapping_sub(2);
        bus.write(pointer.wrapping_add(1), self.registers.f);
        bus.write(pointer, self.registers.e);
        self.registers.set(stack, pointer);
    }

    pub(crate) fn pull_w(&mut self, bus: &mut impl Bus, stack: Register) {
        let pointer = self.registers.get(stack);
        self.registers.set(W, read_word(bus, pointer));
        self.registers.set(stack, pointer.wrapping_add(2));
    }
}
