//! Each instruction's bus cycles after its opcode fetch, in the data sheet's order.

use crate::addressing::{idle, spare};
use crate::alu::Alu;
use crate::cpu::State;
use crate::operation::{Operation, Unary};
use crate::stack::list;
use crate::{Bus, Chip, Cpu, Flag, Mode, Register, Step};

impl Cpu {
    // Inlining gives each opcode its own optimised copy. In a debug build that would only make
    // compiling slow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn execute(
        &mut self,
        bus: &mut impl Bus,
        operation: Operation,
        mode: Mode,
        code: u8,
    ) -> Step {
        match operation {
            Operation::Binary(function, accumulator) => {
                let m = self.operand8(bus, mode);
                let old = self.registers.get(accumulator) as u8;
                let new = self.registers.binary(function, old, m);
                self.registers.set(accumulator, new.into());
            }
            Operation::OnAccumulator(function, accumulator) => {
                self.spare_read_ahead(bus);
                let old = self.registers.get(accumulator) as u8;
                let new = self.registers.unary(function, old);
                self.registers.set(accumulator, new.into());
            }
            Operation::OnMemory(function) => self.modify(bus, mode, function),
            Operation::Store8(accumulator) => {
                let ea = self.effective_address(bus, mode);
                bus.write(ea, self.registers.test8(self.registers.get(accumulator) as u8));
            }
            Operation::Load16(register) => {
                let m = self.operand16(bus, mode);
                self.registers.test16(m);
                self.load(register, m);
                return step_after_loading(register);
            }
            Operation::Store16(register) => {
                let ea = self.effective_address(bus, mode);
                let [high, low] = self.registers.test16(self.registers.get(register)).to_be_bytes();
                bus.write(ea, high);
                bus.write(ea.wrapping_add(1), low);
            }
            Operation::Compare16(register) => {
                let m = self.arithmetic_operand16(bus, mode);
                self.registers.sub16(self.registers.get(register), m);
            }
            Operation::AddD => {
                let m = self.arithmetic_operand16(bus, mode);
                let sum = self.registers.add16(self.registers.d(), m);
                self.registers.set(Register::D, sum);
            }
            Operation::SubD => {
                let m = self.arithmetic_operand16(bus, mode);
                let difference = self.registers.sub16(self.registers.d(), m);
                self.registers.set(Register::D, difference);
            }
            Operation::Lea(register) => return self.lea(bus, register),
            Operation::Branch => return self.branch(bus, mode, code),
            Operation::Lbra => return self.branch(bus, mode, 0x20),
            Operation::Bsr => {
                let target = self.effective_address(bus, mode);
                bus.idle();
                spare(bus, if mode == Mode::Relative16 { 2 } else { 1 });
                return self.call(bus, target);
            }
            Operation::Jmp => {
                self.registers.pc = self.effective_address(bus, mode);
                return if mode == Mode::Indexed { Step::ComputedJump } else { Step::Jump };
            }
            Operation::Jsr => {
                let target = self.effective_address(bus, mode);
                bus.dummy_read(target);
                if mode == Mode::Indexed {
                    spare(bus, 1);
                } else {
                    bus.idle();
                }
                return self.call(bus, target);
            }
            Operation::Rts => {
                self.read_ahead(bus);
                self.pull_pc(bus);
                spare(bus, 1);
                return Step::Return;
            }
            Operation::Rti => {
                self.rti(bus);
                return Step::Return;
            }
            Operation::Push(stack) => {
                let postbyte = self.fetch(bus);
                bus.idle();
                spare(bus, 1);
                bus.dummy_read(self.registers.get(stack));
                self.push(bus, stack, postbyte);
            }
            Operation::Pull(stack) => return self.pull_listed(bus, stack),
            Operation::Tfr => return self.tfr(bus),
            Operation::Exg => return self.exg(bus),
            Operation::AndCc => {
                self.registers.cc &= self.fetch(bus);
                self.read_ahead(bus);
            }
            Operation::OrCc => {
                self.registers.cc |= self.fetch(bus);
                self.read_ahead(bus);
            }
            Operation::Abx => {
                self.spare_read_ahead(bus);
                spare(bus, 1);
                self.registers.x = self.registers.x.wrapping_add(self.registers.b.into());
            }
            Operation::Daa => {
                self.spare_read_ahead(bus);
                self.registers.a = self.registers.decimal_adjust(self.registers.a);
            }
            Operation::Mul => {
                self.read_ahead(bus);
                idle(bus, 8);
                spare(bus, 1);
                let product = self.registers.multiply(self.registers.a, self.registers.b);
                self.registers.set(Register::D, product);
            }
            Operation::Nop => self.spare_read_ahead(bus),
            Operation::Sex => {
                self.spare_read_ahead(bus);
                let extended = self.registers.sign_extend(self.registers.b);
                self.registers.set(Register::D, extended);
            }
            Operation::Sync => {
                self.spare_read_ahead(bus);
                self.state = State::Sync;
            }
            Operation::Cwai => self.cwai(bus),
            Operation::Swi { vector, masks } => {
                self.registers.set_flag(Flag::E, true);
                return self.software_interrupt(bus, vector, masks);
            }
            Operation::Prefix => return self.execute_prefixed(bus, code),
            Operation::SwiKeepingFlags { vector } => {
                return self.software_interrupt(bus, vector, 0);
            }
            Operation::Halt => {
                self.state = State::Halted;
                return Step::Halt;
            }
            Operation::ShiftCc => {
                let mask = bus.fetch(self.registers.pc);
                self.read_ahead(bus);
                self.registers.shift_flags(mask);
            }
            Operation::SlowAndCc => {
                self.registers.cc &= self.fetch(bus);
                self.read_ahead(bus);
                bus.idle();
            }
            Operation::StoreImmediate(register) => self.store_immediate(bus, register),
            Operation::AddForFlags(register) => {
                let m = self.arithmetic_operand16(bus, mode);
                let high = if register == Register::U { 0xFF00 } else { 0 };
                self.registers.add16(self.registers.get(register) | high, m);
            }
            Operation::Hitachi(_) => unreachable!("a 6309's step runs its own instructions"),
        }
        Step::Plain
    }

    /// Read, modify, write. `CLR` reads too, and `TST` idles where the others write.
    #[inline(always)]
    fn modify(&mut self, bus: &mut impl Bus, mode: Mode, function: Unary) {
        let ea = self.effective_address(bus, mode);
        let m = if function == Unary::Clr {
            bus.dummy_read(ea);
            0
        } else {
            bus.read(ea)
        };
        bus.idle();
        let result = self.registers.unary(function, m);
        if function == Unary::Tst { spare(bus, 1) } else { bus.write(ea, result) }
    }

    /// Reads the operand of a 16-bit add or subtract. These take one more cycle than a load, since
    /// the ALU does a byte at a time.
    #[inline(always)]
    pub(crate) fn arithmetic_operand16(&mut self, bus: &mut impl Bus, mode: Mode) -> u16 {
        let m = self.operand16(bus, mode);
        spare(bus, 1);
        m
    }

    #[inline(always)]
    fn lea(&mut self, bus: &mut impl Bus, register: Register) -> Step {
        let ea = self.effective_address(bus, Mode::Indexed);
        bus.idle();
        self.load(register, ea);
        if matches!(register, Register::X | Register::Y) {
            self.registers.set_flag(Flag::Z, ea == 0);
        }
        if register == Register::S { Step::MoveStack } else { Step::Plain }
    }

    /// A long branch takes a cycle more when it is taken; a short one does not.
    #[inline(always)]
    fn branch(&mut self, bus: &mut impl Bus, mode: Mode, code: u8) -> Step {
        let target = self.effective_address(bus, mode);
        if self.registers.is_branch_taken(code) {
            if mode == Mode::Relative16 {
                spare(bus, 1);
            }
            self.registers.pc = target;
        }
        if code == 0x20 { Step::Jump } else { Step::Plain }
    }

    #[inline(always)]
    fn call(&mut self, bus: &mut impl Bus, target: u16) -> Step {
        self.push_pc(bus);
        self.registers.pc = target;
        Step::Call
    }

    #[inline(always)]
    fn pull_listed(&mut self, bus: &mut impl Bus, stack: Register) -> Step {
        let postbyte = self.fetch(bus);
        bus.idle();
        spare(bus, 1);
        self.pull(bus, stack, postbyte);
        bus.dummy_read(self.registers.get(stack));
        match (stack, postbyte & list::PC != 0) {
            (Register::S, true) => Step::Return,
            (Register::U, true) => Step::ComputedJump,
            (Register::U, false) if postbyte & list::OTHER_STACK != 0 => Step::LoadStack,
            _ => Step::Plain,
        }
    }

    fn tfr(&mut self, bus: &mut impl Bus) -> Step {
        let postbyte = self.fetch(bus);
        idle(bus, 2);
        spare(bus, 2);
        if bus.hitachi().is_some() {
            return self.transfer_on_6309(postbyte, false);
        }
        let [source, destination] = Register::pair(Chip::Mc6809, postbyte);
        self.transfer_to(destination, self.widened(source))
    }

    fn exg(&mut self, bus: &mut impl Bus) -> Step {
        let postbyte = self.fetch(bus);
        idle(bus, 3);
        spare(bus, 3);
        if bus.hitachi().is_some() {
            return self.transfer_on_6309(postbyte, true);
        }
        let [first, second] = Register::pair(Chip::Mc6809, postbyte);
        let first_value = self.widened(first);
        let second_is_wide = second.is_some_and(Register::is_wide);
        let second_value = self.widened(second) | if second_is_wide { 0 } else { 0xFF00 };
        let steps = [self.transfer_to(second, first_value), self.transfer_to(first, second_value)];
        steps.into_iter().find(|step| *step != Step::Plain).unwrap_or(Step::Plain)
    }

    /// A register's value as `TFR` and `EXG` see it, which is always 16 bits. `None` stands for a
    /// code that names no register.
    fn widened(&self, register: Option<Register>) -> u16 {
        match register {
            None => 0xFFFF,
            Some(register @ (Register::A | Register::B)) => self.registers.get(register) | 0xFF00,
            Some(register @ (Register::Cc | Register::Dp)) => self.registers.get(register) * 0x0101,
            Some(register) => self.registers.get(register),
        }
    }

    fn transfer_to(&mut self, register: Option<Register>, value: u16) -> Step {
        let Some(register) = register else { return Step::Plain };
        self.load(register, value);
        step_after_loading(register)
    }

    /// The undocumented store in immediate mode. It only reads the operand's first byte. A 16-bit
    /// register's low byte then overwrites the second.
    fn store_immediate(&mut self, bus: &mut impl Bus, register: Register) {
        self.fetch(bus);
        if register.is_wide() {
            bus.write(self.registers.pc, self.registers.get(register) as u8);
            self.registers.pc = self.registers.pc.wrapping_add(1);
        }
        self.registers.test8(0x80);
    }
}

#[inline(always)]
pub(crate) fn step_after_loading(register: Register) -> Step {
    match register {
        Register::S => Step::LoadStack,
        Register::Pc => Step::ComputedJump,
        _ => Step::Plain,
    }
}
