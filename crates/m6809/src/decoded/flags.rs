//! The condition codes, kept apart so that setting one need not read the others.

use crate::Flag::{self, C, H, N, V, Z};
use crate::alu::Alu;

const NEGATIVE: u32 = 1 << 31;
const NOT_ZERO: u32 = 0xFFFF;

pub(super) struct Flags {
    /// The latest result, sign-extended. N is its top bit, and Z is set if its low word is zero.
    result: u32,
    overflow: bool,
    carry: bool,
    half_carry: bool,
    /// E, F and I, in their places in CC.
    rest: u8,
}

impl Flags {
    #[inline(always)]
    pub(super) fn new(cc: u8) -> Self {
        let has = |flag: Flag| cc & flag as u8 != 0;
        Self {
            result: if has(N) { NEGATIVE } else { 0 } | u32::from(!has(Z)),
            overflow: has(V),
            carry: has(C),
            half_carry: has(H),
            rest: cc & (Flag::E as u8 | Flag::F as u8 | Flag::I as u8),
        }
    }

    #[inline(always)]
    pub(super) fn cc(&self) -> u8 {
        let bit = |flag: Flag| u8::from(self.flag(flag)) * flag as u8;
        self.rest | bit(H) | bit(N) | bit(Z) | bit(V) | bit(C)
    }
}

impl Alu for Flags {
    #[inline(always)]
    fn flag(&self, flag: Flag) -> bool {
        match flag {
            N => self.result & NEGATIVE != 0,
            Z => self.result & NOT_ZERO == 0,
            V => self.overflow,
            C => self.carry,
            H => self.half_carry,
            _ => self.rest & flag as u8 != 0,
        }
    }

    #[inline(always)]
    fn set_flag(&mut self, flag: Flag, on: bool) {
        match flag {
            N => self.result = self.result & NOT_ZERO | if on { NEGATIVE } else { 0 },
            Z => self.result = self.result & NEGATIVE | u32::from(!on),
            V => self.overflow = on,
            C => self.carry = on,
            H => self.half_carry = on,
            _ => self.rest = self.rest & !(flag as u8) | (u8::from(on) * flag as u8),
        }
    }

    #[inline(always)]
    fn set_nz8(&mut self, value: u8) -> u8 {
        self.result = i32::from(value.cast_signed()).cast_unsigned();
        value
    }

    #[inline(always)]
    fn set_nz16(&mut self, value: u16) -> u16 {
        self.result = i32::from(value.cast_signed()).cast_unsigned();
        value
    }
}
