//! Places and expressions in a symbolic state.

use cyclescope_expr::{BinaryOperator, Expr, Place, UnaryOperator};
use cyclescope_m6809::{Flag, Register};

use crate::{Integer, Registers, Solver, Term, Unsupported};

/// The most bytes of memory that are used as a number.
const MAX_PLACE_BYTES: usize = 15;
const UNKNOWN_OPERATOR: Unsupported =
    Unsupported::NoValue("the prover does not know this operator");

/// A place whose address is worked out, though it may depend on the inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Located<'t> {
    /// A register.
    Register(Register),
    /// A flag.
    Flag(Flag),
    /// An address and a length.
    Memory(Term<'t>, usize),
}

/// What an expression can look at. Each `within` is the inputs for which a value is needed.
#[derive(Clone, Copy)]
pub struct ExpressionState<'a, 't> {
    /// It tells whether a value can be missing.
    pub solver: &'a Solver<'t>,
    /// The CPU's registers.
    pub registers: &'a Registers<'t>,
    /// Gives the byte at an address, which is needed within a condition.
    pub peek: &'a dyn Fn(Term<'t>, Term<'t>) -> Term<'t>,
    /// The value of `cycles`.
    pub cycles: u64,
}

impl<'t> Located<'t> {
    /// How many bits it holds.
    pub fn bits(self) -> usize {
        match self {
            Self::Register(register) => 8 << u8::from(register.is_wide()),
            Self::Flag(_) => 1,
            Self::Memory(_, length) => 8 * length,
        }
    }

    /// Where it has the byte at this address.
    pub fn covers(self, address: Term<'t>) -> Term<'t> {
        let terms = address.terms();
        let Self::Memory(start, length) = self else { return terms.truth(false) };
        let (starts, extent) = (start.bounds(), length as i128 - 1);
        if starts.low == starts.high {
            return address.is_within(starts.low, starts.low + extent);
        }
        terms.wrapped_sum(&[(address, 1), (start, -1)], 0, 16).is_within(0, extent)
    }
}

impl<'t> ExpressionState<'_, 't> {
    /// Where a place is in this state.
    pub fn locate(self, place: &Place, within: Term<'t>) -> Result<Located<'t>, Unsupported> {
        Ok(match *place {
            Place::Register(register) => Located::Register(register),
            Place::Flag(flag) => Located::Flag(flag),
            Place::Memory(ref address, length) => {
                let start = self.evaluate(address, within)?;
                let is_outside = !start.is_within(0, 0x1_0000 - length as i128);
                self.forbid(is_outside & within, "a place lies outside the 64K")?;
                Located::Memory(start.low_bits(16), length)
            }
            _ => return Err(Unsupported::NoValue("the prover does not know this kind of place")),
        })
    }

    /// What a place holds, as an unsigned number.
    pub fn value(self, located: Located<'t>, within: Term<'t>) -> Result<Term<'t>, Unsupported> {
        Ok(match located {
            Located::Register(register) => self.registers.get(register).value,
            Located::Flag(flag) => self.registers.flag(flag),
            Located::Memory(start, length @ ..=MAX_PLACE_BYTES) => {
                let byte = |index: usize| {
                    ((self.peek)(start.plus(index as i32), within), 1 << (8 * (length - 1 - index)))
                };
                self.solver.terms().sum(&Vec::from_iter((0..length).map(byte)), 0)
            }
            Located::Memory(..) => {
                return Err(Unsupported::NoValue("a block is too long for a number"));
            }
        })
    }

    /// An expression's value.
    pub fn evaluate(self, expr: &Expr, within: Term<'t>) -> Result<Integer<'t>, Unsupported> {
        let terms = self.solver.terms();
        Ok(match expr {
            Expr::Number(value) => Integer::sum(terms, &[], *value)?,
            Expr::Cycles => terms.constant(self.cycles).into(),
            Expr::Place(place) => self.value(self.locate(place, within)?, within)?.into(),
            Expr::Unary(UnaryOperator::Negate, operand) => {
                self.evaluate(operand, within)?.scaled(-1, 0)?
            }
            Expr::Unary(UnaryOperator::Complement, operand) => {
                self.evaluate(operand, within)?.scaled(-1, -1)?
            }
            Expr::Unary(UnaryOperator::Not, operand) => (!self.truth(operand, within)?).into(),
            Expr::Binary(BinaryOperator::And, operands) => {
                let left = self.truth(&operands[0], within)?;
                (left & self.truth(&operands[1], within & left)?).into()
            }
            Expr::Binary(BinaryOperator::Or, operands) => {
                let left = self.truth(&operands[0], within)?;
                (left | self.truth(&operands[1], within & !left)?).into()
            }
            Expr::Binary(operator, operands) => {
                let left = self.evaluate(&operands[0], within)?;
                self.apply(*operator, left, self.evaluate(&operands[1], within)?, within)?
            }
            Expr::Conditional(operands) => {
                let condition = self.truth(&operands[0], within)?;
                let then = self.evaluate(&operands[1], within & condition)?;
                Integer::select(condition, then, self.evaluate(&operands[2], within & !condition)?)
            }
            _ => return Err(UNKNOWN_OPERATOR),
        })
    }

    /// Where an expression is not zero.
    pub fn truth(self, expr: &Expr, within: Term<'t>) -> Result<Term<'t>, Unsupported> {
        Ok(self.evaluate(expr, within)?.is_nonzero())
    }

    fn forbid(self, trouble: Term<'t>, cause: &'static str) -> Result<(), Unsupported> {
        if self.solver.is_possible(trouble)? { Err(Unsupported::NoValue(cause)) } else { Ok(()) }
    }

    fn apply(
        self,
        operator: BinaryOperator,
        left: Integer<'t>,
        right: Integer<'t>,
        within: Term<'t>,
    ) -> Result<Integer<'t>, Unsupported> {
        use BinaryOperator::*;
        Ok(match operator {
            Multiply => left.multiply(right)?,
            Divide | Remainder => {
                self.forbid(!right.is_nonzero() & within, "division by zero")?;
                let (quotient, remainder) = left.divide(right)?;
                if operator == Divide { quotient } else { remainder }
            }
            Add => left.add(right, 1)?,
            Subtract => left.add(right, -1)?,
            ShiftLeft => {
                self.forbid(!right.is_within(0, 126) & within, "a shift is out of range")?;
                self.shift(left, right.low_bits(7), true, within)?
            }
            ShiftRight => {
                self.forbid(
                    !right.is_within(0, u32::MAX.into()) & within,
                    "a shift is out of range",
                )?;
                let longest = self.solver.terms().constant(127);
                self.shift(
                    left,
                    right.is_within(0, 127).select(right.low_bits(7), longest),
                    false,
                    within,
                )?
            }
            Less => left.is_less(right)?.into(),
            LessOrEqual => (!right.is_less(left)?).into(),
            Greater => right.is_less(left)?.into(),
            GreaterOrEqual => (!left.is_less(right)?).into(),
            Equal => (!left.differs(right)?).into(),
            NotEqual => left.differs(right)?.into(),
            BitAnd => left.bitwise(right, |left, right| left & right)?,
            BitXor => left.bitwise(right, |left, right| left ^ right)?,
            BitOr => left.bitwise(right, |left, right| left | right)?,
            _ => return Err(UNKNOWN_OPERATOR),
        })
    }

    /// By each power of two in the count, in turn.
    fn shift(
        self,
        mut value: Integer<'t>,
        count: Term<'t>,
        is_left: bool,
        within: Term<'t>,
    ) -> Result<Integer<'t>, Unsupported> {
        let by = |value: Integer<'t>, count: u32| match is_left {
            true => value.scaled(1 << count.min(126), 0),
            false => Ok(value.shifted_right(count)),
        };
        if let Some(count) = count.constant() {
            return by(value, count as u32);
        }
        for stage in 0..7 {
            if self.solver.is_possible(count.bit(stage) & within)? {
                value = Integer::select(count.bit(stage), by(value, 1 << stage)?, value);
            }
        }
        Ok(value)
    }
}
