//! The bounds that keep any input quick and small. The manual lists them.

/// Lines read, counting every macro expansion and include.
pub(crate) const LINES: usize = 500_000;
/// Bytes of text read, counted in the same way.
pub(crate) const TEXT: usize = 16 << 20;
/// Bytes in one line, after macro arguments are substituted.
pub(crate) const LINE_LENGTH: usize = u16::MAX as usize;
/// Includes and macro calls inside one another.
pub(crate) const NESTING: usize = 1024;
/// Different files included.
pub(crate) const FILES: usize = 4096;
/// Parentheses and prefix operators inside one another.
pub(crate) const EXPRESSION_DEPTH: usize = 100;
/// Numbers, symbols and operators in all expressions.
pub(crate) const TERMS: usize = 2_000_000;
/// Symbols, counting each `set` and each field of each struct instance.
pub(crate) const SYMBOLS: usize = 250_000;
/// Bytes that one line may reserve or fill.
pub(crate) const BLOCK: i64 = 0x1_0000;
/// Bytes emitted or reserved in all.
pub(crate) const OUTPUT: usize = 4 << 20;
/// Passes over the program in which addresses must settle.
pub(crate) const PASSES: usize = 64;
/// Times that the source is read when conditions depend on later lines.
pub(crate) const READINGS: usize = 8;
/// The work of evaluating terms and placing lines, over all passes.
pub(crate) const STEPS: usize = 12_000_000;
/// Lines in a failed program that is still worth trying in the other dialect.
pub(crate) const LINES_RETRIED: usize = 100_000;
/// Errors shown, and warnings shown.
pub(crate) const REPORTED: usize = 20;
