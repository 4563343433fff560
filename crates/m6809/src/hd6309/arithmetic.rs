//! A 6309's wider arithmetic, and its flags. Nothing here takes a cycle.

use crate::Flag::{C, N, V, Z};
use crate::alu::Alu;
use crate::{Binary, Register, Registers, Unary};

/// How a quotient fits its register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    Signed,
    /// Only its magnitude does.
    Unsigned,
    /// The division is given up.
    Neither,
}

impl Registers {
    /// Like [`Self::binary`], on words. H does not change.
    pub(super) fn binary16(&mut self, function: Binary, left: u16, right: u16) -> u16 {
        let carry = matches!(function, Binary::Adc | Binary::Sbc) && self.flag(C);
        let result = match function {
            Binary::Add | Binary::Adc => {
                let (partial, first) = left.overflowing_add(right);
                let (sum, second) = partial.overflowing_add(carry.into());
                self.set_flag(C, first || second);
                self.set_flag(V, (left ^ sum) & (right ^ sum) & 0x8000 != 0);
                self.set_nz16(sum)
            }
            Binary::Sub | Binary::Sbc | Binary::Cmp => {
                let (partial, first) = left.overflowing_sub(right);
                let (difference, second) = partial.overflowing_sub(carry.into());
                self.set_flag(C, first || second);
                self.set_flag(V, (left ^ right) & (left ^ difference) & 0x8000 != 0);
                self.set_nz16(difference)
            }
            Binary::And | Binary::Bit => self.test16(left & right),
            Binary::Or => self.test16(left | right),
            Binary::Eor => self.test16(left ^ right),
            Binary::Ld => self.test16(right),
        };
        if matches!(function, Binary::Cmp | Binary::Bit) { left } else { result }
    }

    /// Like [`Self::unary`], on a word.
    pub(super) fn unary16(&mut self, function: Unary, word: u16) -> u16 {
        let carry = self.flag(C);
        match function {
            Unary::Neg => self.sub16(0, word),
            Unary::Com | Unary::Clr => {
                self.set_flag(C, function == Unary::Com);
                self.test16(if function == Unary::Com { !word } else { 0 })
            }
            Unary::Lsr | Unary::Ror | Unary::Asr => {
                let top = match function {
                    Unary::Ror => u16::from(carry) << 15,
                    Unary::Asr => word & 0x8000,
                    _ => 0,
                };
                self.set_flag(C, word & 1 != 0);
                self.set_nz16(word >> 1 | top)
            }
            Unary::Asl => self.binary16(Binary::Add, word, word),
            Unary::Rol => self.binary16(Binary::Adc, word, word),
            Unary::Inc | Unary::Dec => {
                let function = if function == Unary::Inc { Binary::Add } else { Binary::Sub };
                let result = self.binary16(function, word, 1);
                self.set_flag(C, carry);
                result
            }
            _ => self.test16(word),
        }
    }

    pub(super) fn set_q(&mut self, q: u32) {
        self.set(Register::D, (q >> 16) as u16);
        self.set(Register::W, q as u16);
    }

    /// `DIVD` if `bits` is 8, and `DIVQ` if it is 16. The divisor is not zero.
    pub(super) fn divide(&mut self, dividend: i64, divisor: i64, bits: u32) -> Fit {
        let (quotient, remainder) = (dividend / divisor, dividend % divisor);
        let fit = match quotient.abs() >> (bits - 1) {
            0 => Fit::Signed,
            1 => Fit::Unsigned,
            _ => Fit::Neither,
        };
        let with_remainder = |quotient: i64| remainder << bits | quotient & ((1 << bits) - 1);
        let (result, is_negative) = match fit {
            Fit::Signed => (with_remainder(quotient), quotient < 0),
            Fit::Unsigned => (with_remainder(quotient.abs()), true),
            Fit::Neither => (dividend.abs(), dividend < 0),
        };
        match bits {
            8 => self.set(Register::D, result as u16),
            _ => self.set_q(result as u32),
        }
        self.set_flag(N, is_negative);
        self.set_flag(Z, quotient == 0);
        self.set_flag(V, fit != Fit::Signed);
        self.set_flag(C, fit != Fit::Neither && quotient & 1 != 0);
        fit
    }
}
