//! One input, with what the original routine made of it.

use cyclescope_compare::UnsetByte;
use cyclescope_m6809::{RegisterSet, Registers};

#[derive(Clone, Default)]
pub(crate) struct Trial {
    pub(crate) entry: Registers,
    pub(crate) inputs: Vec<(u16, u8)>,
    /// What each read of hardware gives.
    pub(crate) readings: Vec<(UnsetByte, u8)>,
    pub(crate) end: Registers,
    pub(crate) compared: RegisterSet,
    /// The only addresses off the stack that may be written, each with any value that it must get.
    pub(crate) results: Vec<(u16, Option<u8>)>,
    pub(crate) accesses: Vec<Access>,
    pub(crate) cycles: u32,
    /// How many instructions it took.
    pub(crate) steps: u32,
    pub(crate) source: Source,
    /// It showed nothing new, and is run only on a candidate that is about to be proved.
    pub(crate) is_reserve: bool,
    /// Whether the original keeps nothing below S, so that a rewrite must not either.
    pub(crate) is_interrupt_safe: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Source {
    /// A uniform sample, which counts towards the mean.
    #[default]
    Typical,
    Rare,
    /// It starts at another entry than the routine's own.
    OtherEntry,
    /// It is of a stretch of code, and ends wherever that is left.
    Stretch,
}

/// An access to hardware.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub(crate) address: u16,
    pub(crate) written: Option<u8>,
    pub(crate) cycle: u32,
}
