//! Expressions, stored in postfix order, and the results of evaluating them.

use crate::fault::Span;
use crate::value::{Binary, SymbolId, Unary, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Term {
    Integer(i64),
    Real(f64),
    Symbol(SymbolId, Span),
    /// The address of the line with this index.
    Address(u32),
    Unary(Unary),
    Binary(Binary),
    /// `condition ? this : that`.
    Choose,
}

/// A range of `Program::terms`, and where it was written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expression {
    pub start: u32,
    pub end: u32,
    pub line: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reason {
    Undefined(SymbolId),
    Circular(SymbolId),
    DivisionByZero,
    Unplaced,
}

/// The first reason why an expression has no value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle {
    pub reason: Reason,
    pub line: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Evaluation {
    pub value: Value,
    pub obstacle: Option<Obstacle>,
}

/// What is remembered of a symbol's value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Memo {
    #[default]
    Blank,
    InProgress,
    Found {
        epoch: u32,
        evaluation: Evaluation,
    },
}

/// An expression that waits for the value of one of its symbols.
#[derive(Clone, Copy)]
pub(crate) struct Suspended {
    pub remaining: Expression,
    pub awaited: SymbolId,
    pub obstacle: Option<Obstacle>,
}

/// The evaluator's stacks, kept to save allocating them each time.
#[derive(Default)]
pub(crate) struct Stacks {
    pub values: Vec<Value>,
    pub suspended: Vec<Suspended>,
}
