//! Arithmetic and its flags, on symbolic bits. Functions go by their mnemonics' first letters.

use cyclescope_m6809::Flag::{C, H, N, V, Z};
use cyclescope_m6809::Register;

use super::{Bit, Byte, Integer, Registers, Word};

impl Registers {
    /// The accumulator's new value.
    pub(super) fn binary(&mut self, function: &str, accumulator: Byte, m: &Byte) -> Byte {
        let carry =
            if matches!(function, "adc" | "sbc") { self.flag(C).clone() } else { Bit::False };
        let result = match function {
            "add" | "adc" => self.add8(&accumulator, m, &carry),
            "sub" | "sbc" | "cmp" => self.sub8(&accumulator, m, &carry),
            "and" | "bit" => self.test8(accumulator.zip(m, Bit::and)),
            "or" => self.test8(accumulator.zip(m, Bit::or)),
            "eor" => self.test8(accumulator.zip(m, Bit::xor)),
            _ => self.test8(m.clone()),
        };
        if matches!(function, "cmp" | "bit") { accumulator } else { result }
    }

    pub(super) fn unary(&mut self, function: &str, m: Byte) -> Byte {
        let carry = self.flag(C).clone();
        match function {
            "neg" => self.sub8(&0.into(), &m, &Bit::False),
            "com" | "clr" => {
                self.set_flag(C, (function == "com").into());
                self.test8(if function == "com" { m.not() } else { 0.into() })
            }
            "lsr" | "ror" | "asr" => {
                self.set_flag(C, m.bits[0].clone());
                self.set_nz8(m.shifted_right(match function {
                    "lsr" => &Bit::False,
                    "ror" => &carry,
                    _ => m.sign(),
                }))
            }
            "asl" | "rol" => {
                self.set_flag(C, m.sign().clone());
                self.set_flag(V, m.sign().xor(&m.bits[6]));
                self.set_nz8(m.shifted_left(if function == "rol" { &carry } else { &Bit::False }))
            }
            "inc" | "dec" => {
                let sum = m.add(&if function == "inc" { 1 } else { 0xFF }.into(), &Bit::False);
                self.set_flag(V, overflow(&sum.carries));
                self.set_nz8(sum.byte)
            }
            _ => self.test8(m),
        }
    }

    /// Where the branch whose opcode ends in this nibble is taken.
    pub(super) fn condition(&self, opcode: u16) -> Bit {
        let less = || self.flag(N).xor(self.flag(V));
        let odd = match opcode & 0x0E {
            0x0 => Bit::False,
            0x2 => self.flag(C).or(self.flag(Z)),
            0x4 => self.flag(C).clone(),
            0x6 => self.flag(Z).clone(),
            0x8 => self.flag(V).clone(),
            0xA => self.flag(N).clone(),
            0xC => less(),
            _ => less().or(self.flag(Z)),
        };
        if opcode & 1 == 1 { odd } else { odd.not() }
    }

    pub(super) fn test8(&mut self, value: Byte) -> Byte {
        self.set_flag(V, Bit::False);
        self.set_nz8(value)
    }

    pub(super) fn test16(&mut self, value: Word) -> Word {
        self.set_flag(V, Bit::False);
        self.set_nz16(value)
    }

    pub(super) fn add16(&mut self, left: &Word, right: &Word, subtracts: bool) -> Word {
        let right = if subtracts { &right.not() } else { right };
        let (sum, carries) = left.add_with_carry(right, &subtracts.into());
        self.set_flag(C, carries[7].xor(&subtracts.into()));
        self.set_flag(V, overflow(&carries));
        self.set_nz16(sum)
    }

    pub(super) fn multiply(&mut self) {
        let [a, b] = [&self.a, &self.b].map(|own| Integer::unsigned([own.clone()]));
        let product = a.multiply(&b).word();
        self.set_flag(Z, product.is_zero());
        self.set_flag(C, product.low.sign().clone());
        self.set(Register::D, product);
    }

    pub(super) fn sign_extend(&mut self) {
        let value = self.set_nz16(self.b.signed());
        self.set(Register::D, value);
    }

    pub(super) fn decimal_adjust(&mut self) {
        let exceeds =
            |byte: &Byte, limit: u8| byte.add(&(!limit).into(), &Bit::False).carries[7].clone();
        let low = self.flag(H).or(&exceeds(&self.a.zip(&0x0F.into(), Bit::and), 9));
        let high = self.flag(C).or(&exceeds(&self.a, 0x99));
        let mut correction = Byte::from(0);
        [correction.bits[1], correction.bits[2]] = [low.clone(), low];
        [correction.bits[5], correction.bits[6]] = [high.clone(), high.clone()];
        self.a = self.test8(self.a.add(&correction, &Bit::False).byte);
        self.set_flag(C, high);
    }

    fn add8(&mut self, left: &Byte, right: &Byte, carry: &Bit) -> Byte {
        let sum = left.add(right, carry);
        self.set_flag(H, sum.carries[3].clone());
        self.set_flag(V, overflow(&sum.carries));
        self.set_flag(C, sum.carries[7].clone());
        self.set_nz8(sum.byte)
    }

    fn sub8(&mut self, left: &Byte, right: &Byte, borrow: &Bit) -> Byte {
        let sum = left.add(&right.not(), &borrow.not());
        self.set_flag(V, overflow(&sum.carries));
        self.set_flag(C, sum.carries[7].not());
        self.set_nz8(sum.byte)
    }

    fn set_nz8(&mut self, value: Byte) -> Byte {
        self.set_flag(N, value.sign().clone());
        self.set_flag(Z, value.is_nonzero().not());
        value
    }

    fn set_nz16(&mut self, value: Word) -> Word {
        self.set_flag(N, value.high.sign().clone());
        self.set_flag(Z, value.is_zero());
        value
    }
}

/// The carry into the sign differs from the carry out of it.
fn overflow(carries: &[Bit; 8]) -> Bit {
    carries[6].xor(&carries[7])
}
