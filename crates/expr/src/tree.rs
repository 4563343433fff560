//! The parsed form.

use cyclescope_m6809::{Flag, Register};

/// Somewhere that holds a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// `A`, `X`, `PC`...
    Register(Register),
    /// `CC.C`...
    Flag(Flag),
    /// `[EXPR]` or `[EXPR]:N`: an address, and a length of 1 to 65,536 big-endian bytes.
    Memory(Box<Expr>, usize),
}

/// An expression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expr {
    /// A literal, or a symbol's value.
    Number(i128),
    /// What a place holds, unsigned.
    Place(Place),
    /// Cycles since the program's entry.
    Cycles,
    /// An operator and its operand.
    Unary(UnaryOperator, Box<Expr>),
    /// An operator and its left and right operands.
    Binary(BinaryOperator, Box<[Expr; 2]>),
    /// `condition ? then : otherwise`.
    Conditional(Box<[Expr; 3]>),
}

/// `-`, `~` and `!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they mean what they do in C")]
pub enum UnaryOperator {
    Negate,
    Complement,
    Not,
}

/// C's binary operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they mean what they do in C")]
pub enum BinaryOperator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl Place {
    /// How many bits it holds.
    pub fn bits(&self) -> usize {
        match self {
            Self::Register(register) => 8 << u8::from(register.is_wide()),
            Self::Flag(_) => 1,
            Self::Memory(_, length) => 8 * length,
        }
    }
}

impl Expr {
    /// Whether its value depends on this register.
    pub fn mentions(&self, register: Register) -> bool {
        let any = |operands: &[Expr]| operands.iter().any(|operand| operand.mentions(register));
        match self {
            Self::Number(_) | Self::Cycles => false,
            Self::Place(Place::Register(own)) => *own == register,
            Self::Place(Place::Flag(_)) => register == Register::Cc,
            Self::Place(Place::Memory(operand, _)) | Self::Unary(_, operand) => {
                operand.mentions(register)
            }
            Self::Binary(_, operands) => any(&**operands),
            Self::Conditional(operands) => any(&**operands),
        }
    }
}
