//! Pushing and pulling.

use crate::Register::{self, A, B, Cc, Dp, Pc, S, U, X, Y};
use crate::addressing::read_word;
use crate::{Bus, Cpu};

/// Bits of the postbyte that lists the registers of a push or a pull.
pub(crate) mod list {
    pub(crate) const CC: u8 = 0x01;
    /// U on the S stack, and S on the U stack.
    pub(crate) const OTHER_STACK: u8 = 0x40;
    pub(crate) const PC: u8 = 0x80;
    pub(crate) const ALL: u8 = 0xFF;
    /// CC, A and B. In native mode a 6309 stacks W above these.
    pub(crate) const BELOW_W: u8 = 0x07;
}

/// The registers of a postbyte, from bit 0 up.
#[inline(always)]
pub(crate) fn order(stack: Register) -> [Register; 8] {
    [Cc, A, B, Dp, X, Y, if stack == S { U } else { S }, Pc]
}

/// Repeats the body for each of these bits. Unlike a loop, this makes the bit's register a
/// constant in each copy, which is faster.
macro_rules! for_each_bit {
    ($bit:ident in $($value:literal)* => $body:block) => {
        $({
            let $bit = $value;
            $body
        })*
    };
}
pub(crate) use for_each_bit;

impl Cpu {
    #[inline(always)]
    pub(crate) fn push(&mut self, bus: &mut impl Bus, stack: Register, postbyte: u8) {
        let mut pointer = self.registers.get(stack);
        for_each_bit!(bit in 7 6 5 4 3 2 1 0 => {
            if postbyte & (1 << bit) != 0 {
                let register = order(stack)[bit];
                let [high, low] = self.registers.get(register).to_be_bytes();
                push_byte(bus, &mut pointer, low);
                if register.is_wide() {
                    push_byte(bus, &mut pointer, high);
                }
            }
        });
        self.registers.set(stack, pointer);
    }

    #[inline(always)]
    pub(crate) fn pull(&mut self, bus: &mut impl Bus, stack: Register, postbyte: u8) {
        let mut pointer = self.registers.get(stack);
        for_each_bit!(bit in 0 1 2 3 4 5 6 7 => {
            if postbyte & (1 << bit) != 0 {
                let register = order(stack)[bit];
                let high = if register.is_wide() { pull_byte(bus, &mut pointer) } else { 0 };
                self.load(register, u16::from_be_bytes([high, pull_byte(bus, &mut pointer)]));
            }
        });
        self.registers.set(stack, pointer);
    }

    #[inline(always)]
    pub(crate) fn push_pc(&mut self, bus: &mut impl Bus) {
        let [high, low] = self.registers.pc.to_be_bytes();
        let s = self.registers.s;
        bus.write(s.wrapping_sub(1), low);
        bus.write(s.wrapping_sub(2), high);
        self.registers.s = s.wrapping_sub(2);
    }

    #[inline(always)]
    pub(crate) fn pull_pc(&mut self, bus: &mut impl Bus) {
        self.registers.pc = read_word(bus, self.registers.s);
        self.registers.s = self.registers.s.wrapping_add(2);
    }
}

#[inline(always)]
fn push_byte(bus: &mut impl Bus, pointer: &mut u16, byte: u8) {
    *pointer = pointer.wrapping_sub(1);
    bus.write(*pointer, byte);
}

#[inline(always)]
fn pull_byte(bus: &mut impl Bus, pointer: &mut u16) -> u8 {
    let byte = bus.read(*pointer);
    *pointer = pointer.wrapping_add(1);
    byte
}
