//! Arithmetic and its flags. Nothing here takes a cycle.

use crate::Flag::{C, H, N, V, Z};
use crate::operation::{Binary, Unary};
use crate::{Flag, Registers};

/// The N and Z flags for each value of a byte. Most instructions set them, and a look-up takes
/// less work than computing them.
const NZ: [u8; 256] = {
    let mut flags = [0; 256];
    let mut negative = 0x80;
    while negative < 256 {
        flags[negative] = N as u8;
        negative += 1;
    }
    flags[0] = Z as u8;
    flags
};

/// The arithmetic, for any way of keeping the flags.
pub(crate) trait Alu {
    fn flag(&self, flag: Flag) -> bool;

    fn set_flag(&mut self, flag: Flag, on: bool);

    /// Sets N and Z from a value, and returns it.
    fn set_nz8(&mut self, value: u8) -> u8;

    fn set_nz16(&mut self, value: u16) -> u16;

    /// Applies `function` to an accumulator and the operand `m`. Sets the flags, and returns the
    /// accumulator's new value.
    #[inline(always)]
    fn binary(&mut self, function: Binary, accumulator: u8, m: u8) -> u8 {
        match function {
            Binary::Add => self.add8(accumulator, m, false),
            Binary::Adc => self.add8(accumulator, m, self.flag(C)),
            Binary::Sub => self.sub8(accumulator, m, false),
            Binary::Sbc => self.sub8(accumulator, m, self.flag(C)),
            Binary::And => self.test8(accumulator & m),
            Binary::Or => self.test8(accumulator | m),
            Binary::Eor => self.test8(accumulator ^ m),
            Binary::Ld => self.test8(m),
            Binary::Cmp => {
                self.sub8(accumulator, m, false);
                accumulator
            }
            Binary::Bit => {
                self.test8(accumulator & m);
                accumulator
            }
        }
    }

    /// Applies `function` to the operand `m`. Sets the flags, and returns the result.
    #[inline(always)]
    fn unary(&mut self, function: Unary, m: u8) -> u8 {
        match function {
            Unary::Neg => self.sub8(0, m, false),
            Unary::NegOrCom if !self.flag(C) => self.sub8(0, m, false),
            Unary::Com | Unary::NegOrCom => {
                self.set_flag(C, true);
                self.test8(!m)
            }
            Unary::Lsr => self.shift_right(m, false),
            Unary::Ror => self.shift_right(m, self.flag(C)),
            Unary::Asr => self.shift_right(m, m & 0x80 != 0),
            Unary::Asl => self.shift_left(m, false),
            Unary::Rol => self.shift_left(m, self.flag(C)),
            Unary::Inc => self.set_inc_dec_flags(m.wrapping_add(1), m == 0x7F),
            Unary::Dec => self.set_inc_dec_flags(m.wrapping_sub(1), m == 0x80),
            Unary::DecSettingCarry => {
                self.set_flag(C, m != 0);
                self.set_inc_dec_flags(m.wrapping_sub(1), m == 0x80)
            }
            Unary::Tst => self.test8(m),
            Unary::Clr => {
                self.set_flag(C, false);
                self.test8(0)
            }
            Unary::ClrKeepingCarry => self.test8(0),
        }
    }

    /// Whether a branch is taken. The opcode's low nibble is the condition, and each odd nibble is
    /// the opposite of the even one before it.
    #[inline(always)]
    fn is_branch_taken(&self, opcode: u8) -> bool {
        let less = self.flag(N) != self.flag(V);
        let even = match opcode & 0x0E {
            0x0 => true,
            0x2 => !self.flag(C) && !self.flag(Z),
            0x4 => !self.flag(C),
            0x6 => !self.flag(Z),
            0x8 => !self.flag(V),
            0xA => !self.flag(N),
            0xC => !less,
            _ => !less && !self.flag(Z),
        };
        even == (opcode & 1 == 0)
    }

    /// The flags of a load or store: N and Z from the value, V clear.
    #[inline(always)]
    fn test8(&mut self, value: u8) -> u8 {
        self.set_flag(V, false);
        self.set_nz8(value)
    }

    #[inline(always)]
    fn test16(&mut self, value: u16) -> u16 {
        self.set_flag(V, false);
        self.set_nz16(value)
    }

    #[inline(always)]
    fn add16(&mut self, left: u16, right: u16) -> u16 {
        let (sum, carry) = left.overflowing_add(right);
        self.set_flag(C, carry);
        self.set_flag(V, left.cast_signed().overflowing_add(right.cast_signed()).1);
        self.set_nz16(sum)
    }

    #[inline(always)]
    fn sub16(&mut self, left: u16, right: u16) -> u16 {
        let (difference, borrow) = left.overflowing_sub(right);
        self.set_flag(C, borrow);
        self.set_flag(V, left.cast_signed().overflowing_sub(right.cast_signed()).1);
        self.set_nz16(difference)
    }

    /// MUL. C is bit 7 of the product, so that `ADCA #0` rounds it.
    #[inline(always)]
    fn multiply(&mut self, a: u8, b: u8) -> u16 {
        let product = u16::from(a) * u16::from(b);
        self.set_flag(Z, product == 0);
        self.set_flag(C, product & 0x80 != 0);
        product
    }

    #[inline(always)]
    fn sign_extend(&mut self, b: u8) -> u16 {
        self.set_nz16(i16::from(b.cast_signed()).cast_unsigned())
    }

    /// DAA. The data sheet leaves V undefined; it is cleared here.
    #[inline(always)]
    fn decimal_adjust(&mut self, a: u8) -> u8 {
        let low = if self.flag(H) || a & 0x0F > 9 { 0x06 } else { 0 };
        let carry = self.flag(C) || a > 0x99;
        let high = if carry { 0x60 } else { 0 };
        self.set_flag(C, carry);
        self.test8(a.wrapping_add(high + low))
    }

    #[inline(always)]
    fn add8(&mut self, left: u8, right: u8, carry: bool) -> u8 {
        let (sum, carry_out) = left.carrying_add(right, carry);
        let (signed, overflow) = left.cast_signed().overflowing_add(right.cast_signed());
        self.set_flag(H, (left ^ right ^ sum) & 0x10 != 0);
        self.set_flag(V, overflow != signed.overflowing_add(carry.into()).1);
        self.set_flag(C, carry_out);
        self.set_nz8(sum)
    }

    #[inline(always)]
    fn sub8(&mut self, left: u8, right: u8, borrow: bool) -> u8 {
        let (difference, borrow_out) = left.borrowing_sub(right, borrow);
        let (signed, overflow) = left.cast_signed().overflowing_sub(right.cast_signed());
        self.set_flag(V, overflow != signed.overflowing_sub(borrow.into()).1);
        self.set_flag(C, borrow_out);
        self.set_nz8(difference)
    }

    #[inline(always)]
    fn shift_left(&mut self, m: u8, bit0: bool) -> u8 {
        self.set_flag(C, m & 0x80 != 0);
        self.set_flag(V, (m ^ (m << 1)) & 0x80 != 0);
        self.set_nz8((m << 1) | u8::from(bit0))
    }

    #[inline(always)]
    fn shift_right(&mut self, m: u8, bit7: bool) -> u8 {
        self.set_flag(C, m & 1 != 0);
        self.set_nz8((m >> 1) | (u8::from(bit7) << 7))
    }

    /// INC and DEC keep C, so that they can count the passes of a multi-byte sum.
    #[inline(always)]
    fn set_inc_dec_flags(&mut self, result: u8, overflow: bool) -> u8 {
        self.set_flag(V, overflow);
        self.set_nz8(result)
    }
}

impl Alu for Registers {
    #[inline(always)]
    fn flag(&self, flag: Flag) -> bool {
        Self::flag(self, flag)
    }

    #[inline(always)]
    fn set_flag(&mut self, flag: Flag, on: bool) {
        Self::set_flag(self, flag, on);
    }

    #[inline(always)]
    fn set_nz8(&mut self, value: u8) -> u8 {
        self.cc = self.cc & !(N as u8 | Z as u8) | NZ[usize::from(value)];
        value
    }

    #[inline(always)]
    fn set_nz16(&mut self, value: u16) -> u16 {
        self.set_flag(N, value & 0x8000 != 0);
        self.set_flag(Z, value == 0);
        value
    }
}

impl Registers {
    /// Undocumented $18: the masked flags move up a bit, and Z also lands in V.
    pub(crate) fn shift_flags(&mut self, mask: u8) {
        let kept = self.cc & mask;
        self.cc = (kept << 1) | ((kept & Z as u8) >> 1);
    }
}
