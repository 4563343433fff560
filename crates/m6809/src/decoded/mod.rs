//! A faster way to run the usual instructions, where they touch only plain memory.
//!
//! An instruction is decoded once, and then runs with no bus cycles. Its cycles are counted when
//! it is decoded, by running it on the [`Cpu`](crate::Cpu), and both use the same arithmetic. An
//! instruction that cannot be run in this way changes nothing, and is left to `Cpu::step`.

mod cycle_uses;
mod decode;
mod execute;
mod flags;
mod kind;

pub use cycle_uses::CycleUses;
pub use decode::Decoded;
pub use execute::{DecodedCpu, Jump, PlainMemory, WINDOW};
