//! A booted machine with its program, symbols, input and stop conditions.
//!
//! The crate does no I/O and reads no clock, so equal inputs give equal runs.

mod boot;
mod breakpoint;
mod rom;
mod script;
mod session;
mod stack;

pub use boot::{BootError, Setup};
pub use breakpoint::Breakpoint;
pub use rom::{Rom, RomError};
pub use script::{Script, ScriptError};
pub use session::{Ending, Session};
