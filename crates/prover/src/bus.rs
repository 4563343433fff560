//! What the symbolic CPU needs of the machine around it.

use crate::limits::Abort;
use crate::{Byte, Term, Word};

/// Why a symbolic run cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsupported {
    /// The attempt has passed a limit.
    Aborted(Abort),
    /// It can use the device register at this address in a way that needs the whole machine.
    Device(u16),
    /// It can use this mirror of other RAM.
    Mirror(u16),
    /// It runs `SYNC` or `CWAI`.
    Waits,
    /// It runs an instruction that is not in the data sheet.
    Undocumented,
    /// An expression has none for some input, for this reason.
    NoValue(&'static str),
}

/// Why a step was not made.
pub enum StepError<'t> {
    /// It depends on this condition, so make it again on each side.
    Split(Term<'t>),
    /// The prover cannot follow it.
    Unsupported(Unsupported),
}

impl From<Abort> for Unsupported {
    fn from(abort: Abort) -> Self {
        Self::Aborted(abort)
    }
}

impl<T: Into<Unsupported>> From<T> for StepError<'_> {
    fn from(cause: T) -> Self {
        Self::Unsupported(cause.into())
    }
}

/// Memory and hardware, for the inputs of one path. Each `cycle` counts from 1 in its instruction.
pub trait Bus<'t> {
    /// The value that a condition has all along the path.
    fn decide(&mut self, condition: Term<'t>) -> Result<bool, StepError<'t>>;

    /// A byte of an instruction.
    fn fetch(&mut self, address: u16) -> Result<Byte<'t>, StepError<'t>>;

    /// A byte of data.
    fn read(&mut self, address: Word<'t>, cycle: u64) -> Result<Byte<'t>, StepError<'t>>;

    /// A read whose byte is thrown away, which only a device would notice.
    fn dummy_read(&mut self, address: Word<'t>, cycle: u64) -> Result<(), StepError<'t>>;

    /// Stores a byte.
    fn write(&mut self, address: Word<'t>, byte: Byte<'t>, cycle: u64)
    -> Result<(), StepError<'t>>;

    /// Where an address is one that no pointer may write, so that D added to it is only an index.
    fn is_guarded(&self, address: Term<'t>) -> Term<'t>;

    /// The value that a number has all along the path.
    fn decide_value(&mut self, number: Term<'t>) -> Result<i128, StepError<'t>> {
        let mut bounds = number.bounds();
        while bounds.low < bounds.high {
            let middle = bounds.low.midpoint(bounds.high);
            match self.decide(number.is_within(0, middle))? {
                true => bounds.high = middle,
                false => bounds.low = middle + 1,
            }
        }
        Ok(bounds.low)
    }
}
