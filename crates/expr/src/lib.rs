//! Places and expressions, as users type them on the command line.
//!
//! An expression has numbers, symbols, [places](Place) and `cycles`, with C's operators on
//! 128-bit integers. Symbols become numbers as it is parsed, so the tree refers only to the
//! machine.

mod evaluate;
mod parse;
mod tree;

pub use evaluate::{EvaluationError, Location, State};
pub use parse::{ParseError, Parser, Scope};
pub use tree::{BinaryOperator, Expr, Place, UnaryOperator};
