//! Running a decoded instruction. Each first asks for all the memory that it needs, and changes
//! nothing until it has it.

use super::decode::{Base, Decoded, form};
use super::flags::Flags;
use super::kind::{Addressing, KINDS, Kind};
use crate::alu::Alu;
use crate::stack::{for_each_bit, list, order};
use crate::{Cpu, Flag, Operation, Register, Registers, Step, Unary};

/// The length of the arrays that [`PlainMemory`] gives. A push of every register fits.
pub const WINDOW: usize = 16;

/// A step that is not [`Step::Plain`], or a branch that may go anywhere.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// What kind of step it is.
    pub step: Step,
    /// The address after its last byte.
    pub next: u16,
    /// PC after it.
    pub to: u16,
    /// S before it.
    pub old_s: u16,
    /// S after it.
    pub s: u16,
}

/// Memory whose reads and writes have no other effect. Each method may refuse, with `None`.
pub trait PlainMemory {
    /// An array that starts with the `count` bytes from an address.
    fn read(&mut self, address: u16, count: u8) -> Option<&[u8; WINDOW]>;

    /// One byte. It may come from a device, if reading it has no effect.
    fn read_byte(&mut self, address: u16) -> Option<u8>;

    /// An array that starts with the `count` bytes from an address, to write them. With `reads_next`, the byte after them is read first.
    fn write(&mut self, address: u16, count: u8, reads_next: bool) -> Option<&mut [u8; WINDOW]>;

    /// Writes to a register that ignores the data, and that has no effect when it is read.
    fn strobe(&mut self, address: u16) -> Option<()>;

    /// Allows a read whose byte is thrown away, and which is not in the instruction's own stretch.
    fn probe(&mut self, address: u16) -> Option<()>;

    /// Allows an indirect operand.
    fn indirect(&mut self) -> Option<()>;

    /// Allows a jump. It is the last thing that an instruction asks for.
    fn jump(&mut self, jump: Jump) -> Option<()>;

    /// The same for a call, whose return address it also writes at the new S.
    fn call(&mut self, jump: Jump) -> Option<()>;

    /// Allows the interrupt masks to be cleared.
    fn unmask(&mut self) -> Option<()>;

    /// Reports a branch that is not taken, and so saves these cycles.
    fn not_taken(&mut self, saved_cycles: u8);
}

/// A running CPU's registers but for PC, in the form in which they are quickest to use.
pub struct DecodedCpu {
    /// By [`Base`]. A and B are in low bytes, and D's own is not used.
    words: [u32; 9],
    flags: Flags,
    has_loaded_s: bool,
}

impl DecodedCpu {
    /// Takes over from a CPU that [is running](Cpu::is_running). The caller keeps PC.
    #[inline(always)]
    pub fn new(cpu: &Cpu) -> Self {
        let Registers { a, b, dp, cc, x, y, u, s, .. } = cpu.registers;
        let words = [0, x, y, u, s, u16::from(dp) << 8, a.into(), 0, b.into()].map(u32::from);
        Self { words, flags: Flags::new(cc), has_loaded_s: cpu.nmi_armed }
    }

    /// Hands back to that CPU.
    #[inline(always)]
    pub fn finish(&self, cpu: &mut Cpu, pc: u16) {
        let (registers, [_, x, y, u, s, page, a, _, b]) =
            (&mut cpu.registers, self.words.map(|word| word as u16));
        (registers.x, registers.y, registers.u, registers.s) = (x, y, u, s);
        (registers.a, registers.b, registers.dp) = (a as u8, b as u8, (page >> 8) as u8);
        (registers.cc, registers.pc) = (self.flags.cc(), pc);
        cpu.nmi_armed = self.has_loaded_s;
    }

    /// Runs the instruction at `pc`, whose [kind](Decoded::kind) must be `KIND`. Returns the new PC,
    /// or `None` with nothing changed.
    #[inline(always)]
    pub fn execute<const KIND: u8>(
        &mut self,
        decoded: &Decoded,
        pc: u16,
        memory: &mut impl PlainMemory,
    ) -> Option<u16> {
        let length = const { KINDS[KIND as usize].length() }.unwrap_or(decoded.length);
        let next = pc.wrapping_add(length.into());
        self.execute_kind(const { KINDS[KIND as usize] }, decoded, next, memory)
    }

    /// `next` is the address after the instruction. Returns the new PC.
    // Inlining gives each kind its own optimised copy. In a debug build that would only make
    // compiling slow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute_kind(
        &mut self,
        kind: Kind,
        decoded: &Decoded,
        next: u16,
        memory: &mut impl PlainMemory,
    ) -> Option<u16> {
        let (operation, addressing) = match kind {
            Kind::None => return None,
            Kind::Operation(operation, addressing) => (operation, addressing),
            Kind::NearBranch(code) if self.flags.is_branch_taken(code) => {
                return Some(decoded.operand);
            }
            Kind::NearBranch(_) => return Some(next),
            Kind::FarBranch if self.flags.is_branch_taken(decoded.detail >> 4) => {
                return self.jump(Step::Plain, [next, decoded.operand], self.get(Base::S), memory);
            }
            Kind::FarBranch => {
                memory.not_taken(decoded.detail & 0x0F);
                return Some(next);
            }
        };
        if matches!(addressing, Addressing::Immediate) {
            return self.execute_immediate(operation, decoded, next, memory);
        }
        let (base, old_s) = (self.words[decoded.base as usize] as u16, self.get(Base::S));
        let mut address = base.wrapping_add(decoded.operand);
        if matches!(addressing, Addressing::General) && decoded.detail != 0 {
            address = self.general_address(address, decoded.detail, memory)?;
        }
        // The register has moved by the time that the operation uses it, as in `STX ,X++`.
        let moves = matches!(addressing, Addressing::Step)
            || (matches!(addressing, Addressing::General) && decoded.step != 0);
        if moves {
            self.words[decoded.base as usize] =
                u32::from(base.wrapping_add_signed(decoded.step.into()));
        }
        let next = self.execute_at(operation, address, [next, old_s], memory);
        if moves && next.is_none() {
            self.words[decoded.base as usize] = u32::from(base);
        }
        next
    }

    #[inline(always)]
    fn general_address(&self, base: u16, detail: u8, memory: &mut impl PlainMemory) -> Option<u16> {
        let has = |bit: u8| detail & bit != 0;
        let byte = self.get(if has(form::PLUS_A) { Base::A } else { Base::B }) as u8;
        let address = if has(form::PLUS_A | form::PLUS_B) {
            base.wrapping_add_signed(byte.cast_signed().into())
        } else {
            base.wrapping_add(if has(form::PLUS_D) { self.get(Base::D) } else { 0 })
        };
        if has(form::INDIRECT) {
            memory.indirect()?;
            return read_word(memory, address);
        }
        Some(address)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute_at(
        &mut self,
        operation: Operation,
        address: u16,
        [next, old_s]: [u16; 2],
        memory: &mut impl PlainMemory,
    ) -> Option<u16> {
        match operation {
            Operation::Binary(..) => self.compute(operation, memory.read_byte(address)?.into()),
            Operation::OnMemory(Unary::Tst) => _ = self.flags.test8(memory.read_byte(address)?),
            Operation::OnMemory(Unary::Clr) => {
                store_byte(memory, address, 0)?;
                self.flags.unary(Unary::Clr, 0);
            }
            Operation::OnMemory(function) => {
                memory.read(address, 1)?;
                let byte = &mut memory.write(address, 1, false)?[0];
                *byte = self.flags.unary(function, *byte);
            }
            Operation::Store8(accumulator) => {
                store_byte(memory, address, self.register(accumulator) as u8)?;
                self.flags.test8(self.register(accumulator) as u8);
            }
            Operation::Store16(register) => {
                let bytes = &mut memory.write(address, 2, false)?[..2];
                bytes.copy_from_slice(&self.flags.test16(self.register(register)).to_be_bytes());
            }
            Operation::Lea(register) => {
                if register == Register::S {
                    memory.jump(Jump {
                        step: Step::MoveStack,
                        next,
                        to: next,
                        old_s,
                        s: address,
                    })?;
                }
                self.load(register, address);
                if matches!(register, Register::X | Register::Y) {
                    self.flags.set_flag(Flag::Z, address == 0);
                }
            }
            Operation::Jmp => {
                let s = self.get(Base::S);
                let jump = Jump { step: Step::ComputedJump, next, to: address, old_s, s };
                return memory.jump(jump).map(|()| address);
            }
            Operation::Jsr => {
                memory.probe(address)?;
                return self.call(address, [next, old_s], memory);
            }
            _ => {
                let m = read_word(memory, address)?;
                if matches!(operation, Operation::Load16(Register::S)) {
                    memory.jump(Jump { step: Step::LoadStack, next, to: next, old_s, s: m })?;
                }
                self.compute(operation, m);
            }
        }
        Some(next)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute_immediate(
        &mut self,
        operation: Operation,
        decoded: &Decoded,
        next: u16,
        memory: &mut impl PlainMemory,
    ) -> Option<u16> {
        let operand = decoded.operand;
        match operation {
            Operation::OnAccumulator(function, accumulator) => {
                let result = self.flags.unary(function, self.register(accumulator) as u8);
                self.load(accumulator, result.into());
            }
            Operation::Jmp => {
                return self.jump(Step::Jump, [next, operand], self.get(Base::S), memory);
            }
            Operation::Jsr => return self.call(operand, [next, self.get(Base::S)], memory),
            Operation::Rts => {
                let s = self.get(Base::S);
                let to = read_word(memory, s)?;
                self.jump(Step::Return, [next, to], s.wrapping_add(2), memory)?;
                self.set(Base::S, s.wrapping_add(2));
                return Some(to);
            }
            Operation::Push(stack) => self.push(stack, decoded, next, memory)?,
            Operation::Pull(stack) => return self.pull(stack, decoded, next, memory),
            Operation::Tfr | Operation::Exg => {
                let (first, second) = (decoded.base, Base::from_number(decoded.detail));
                let values = [self.get(first), self.get(second)];
                if matches!(operation, Operation::Tfr) && second == Base::S {
                    self.jump(Step::LoadStack, [next, next], values[0], memory)?;
                    self.has_loaded_s = true;
                }
                self.set(second, values[0]);
                if matches!(operation, Operation::Exg) {
                    self.set(first, values[1]);
                }
            }
            Operation::AndCc => {
                if !(operand as u8) & (Flag::I as u8 | Flag::F as u8) != 0 {
                    memory.unmask()?;
                }
                self.flags = Flags::new(self.flags.cc() & operand as u8);
            }
            Operation::OrCc => self.flags = Flags::new(self.flags.cc() | operand as u8),
            Operation::Abx => self.set(Base::X, self.get(Base::X).wrapping_add(self.get(Base::B))),
            Operation::Daa => {
                let adjusted = self.flags.decimal_adjust(self.get(Base::A) as u8);
                self.set(Base::A, adjusted.into());
            }
            Operation::Mul => {
                let product = self.flags.multiply(self.get(Base::A) as u8, self.get(Base::B) as u8);
                self.set(Base::D, product);
            }
            Operation::Sex => {
                let extended = self.flags.sign_extend(self.get(Base::B) as u8);
                self.set(Base::D, extended);
            }
            Operation::Nop => {}
            _ => {
                if matches!(operation, Operation::Load16(Register::S)) {
                    self.jump(Step::LoadStack, [next, next], operand, memory)?;
                }
                self.compute(operation, operand);
            }
        }
        Some(next)
    }

    /// Does an operation that takes the value `m`, and changes only registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compute(&mut self, operation: Operation, m: u16) {
        let (register, result) = match operation {
            Operation::Binary(function, accumulator) => {
                let old = self.register(accumulator) as u8;
                (accumulator, self.flags.binary(function, old, m as u8).into())
            }
            Operation::Load16(register) => (register, self.flags.test16(m)),
            Operation::AddD => (Register::D, self.flags.add16(self.get(Base::D), m)),
            Operation::SubD => (Register::D, self.flags.sub16(self.get(Base::D), m)),
            Operation::Compare16(register) => {
                self.flags.sub16(self.register(register), m);
                return;
            }
            _ => unreachable!("no other kind takes a value"),
        };
        self.load(register, result);
    }

    /// Asks for a jump from an instruction that has not moved S yet. Returns where it goes.
    #[inline(always)]
    fn jump(
        &self,
        step: Step,
        [next, to]: [u16; 2],
        s: u16,
        memory: &mut impl PlainMemory,
    ) -> Option<u16> {
        memory.jump(Jump { step, next, to, old_s: self.get(Base::S), s }).map(|()| to)
    }

    #[inline(always)]
    fn call(
        &mut self,
        to: u16,
        [next, old_s]: [u16; 2],
        memory: &mut impl PlainMemory,
    ) -> Option<u16> {
        let s = self.get(Base::S).wrapping_sub(2);
        memory.call(Jump { step: Step::Call, next, to, old_s, s })?;
        self.set(Base::S, s);
        Some(to)
    }

    #[inline(always)]
    fn push(
        &mut self,
        stack: Register,
        decoded: &Decoded,
        next: u16,
        memory: &mut impl PlainMemory,
    ) -> Option<()> {
        let (postbyte, count) = (decoded.operand as u8, decoded.detail);
        let pointer = self.register(stack).wrapping_sub(count.into());
        let (bytes, mut at) = (memory.write(pointer, count, true)?, 0);
        for_each_bit!(bit in 0 1 2 3 4 5 6 7 => {
            if postbyte & (1 << bit) != 0 {
                let register = order(stack)[bit];
                let value = match register {
                    Register::Cc => self.flags.cc().into(),
                    Register::Pc => next,
                    _ => self.register(register),
                };
                let size = 1 + usize::from(register.is_wide());
                bytes[at..at + size].copy_from_slice(&value.to_be_bytes()[2 - size..]);
                at += size;
            }
        });
        debug_assert_eq!(at, usize::from(count));
        self.words[base_of(stack) as usize] = u32::from(pointer);
        Some(())
    }

    #[inline(always)]
    fn pull(
        &mut self,
        stack: Register,
        decoded: &Decoded,
        mut next: u16,
        memory: &mut impl PlainMemory,
    ) -> Option<u16> {
        let (postbyte, count) = (decoded.operand as u8, decoded.detail);
        let pointer = self.register(stack);
        let moved = pointer.wrapping_add(count.into());
        if postbyte & list::CC != 0 {
            memory.unmask()?;
        }
        // The byte after the last is read too, and thrown away.
        let (bytes, mut at) = (*memory.read(pointer, count + 1)?, 0);
        if postbyte & list::PC != 0 {
            let to = read_word(memory, moved.wrapping_sub(2))?;
            next = match stack {
                Register::S => self.jump(Step::Return, [next, to], moved, memory)?,
                _ => self.jump(Step::ComputedJump, [next, to], self.get(Base::S), memory)?,
            };
        }
        for_each_bit!(bit in 0 1 2 3 4 5 6 => {
            if postbyte & (1 << bit) != 0 {
                match order(stack)[bit] {
                    Register::Cc => self.flags = Flags::new(bytes[at]),
                    wide if wide.is_wide() => {
                        self.load(wide, u16::from_be_bytes([bytes[at], bytes[at + 1]]));
                    }
                    narrow => self.load(narrow, bytes[at].into()),
                }
                at += 1 + usize::from(order(stack)[bit].is_wide());
            }
        });
        debug_assert!(at <= usize::from(count));
        self.words[base_of(stack) as usize] = u32::from(moved);
        Some(next)
    }

    #[inline(always)]
    fn register(&self, register: Register) -> u16 {
        self.get(base_of(register))
    }

    /// Sets a register as an instruction does: the first load of S arms NMI.
    #[inline(always)]
    fn load(&mut self, register: Register, value: u16) {
        if register == Register::S {
            self.has_loaded_s = true;
        }
        self.set(base_of(register), value);
    }

    #[inline(always)]
    fn get(&self, register: Base) -> u16 {
        match register {
            Base::D => (self.words[Base::A as usize] << 8 | self.words[Base::B as usize]) as u16,
            Base::Page => (self.words[register as usize] >> 8) as u16,
            _ => self.words[register as usize] as u16,
        }
    }

    #[inline(always)]
    fn set(&mut self, register: Base, value: u16) {
        match register {
            Base::D => {
                self.words[Base::A as usize] = u32::from(value >> 8);
                self.words[Base::B as usize] = u32::from(value & 0xFF);
            }
            Base::Page => self.words[register as usize] = u32::from(value << 8),
            _ => self.words[register as usize] = u32::from(value),
        }
    }
}

#[inline(always)]
fn base_of(register: Register) -> Base {
    Base::of(register).unwrap_or_default()
}

#[inline(always)]
fn store_byte(memory: &mut impl PlainMemory, address: u16, data: u8) -> Option<()> {
    match memory.write(address, 1, false) {
        Some(bytes) => bytes[0] = data,
        None => memory.strobe(address)?,
    }
    Some(())
}

#[inline(always)]
fn read_word(memory: &mut impl PlainMemory, address: u16) -> Option<u16> {
    memory.read(address, 2).map(|bytes| u16::from_be_bytes([bytes[0], bytes[1]]))
}
