//! Stretches of inline code that are measured like routines.

/// `START..END[,EXIT...]`: from reaching `start` until PC reaches an exit, which is not counted,
/// or the call that it lies in returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its first instruction.
    pub start: u16,
    /// Its end, then any other exits. One that equals `start` makes it one pass of a loop.
    pub exits: Vec<u16>,
}
