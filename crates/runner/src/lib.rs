//! A booted machine with its program, symbols, input and stop conditions.
//!
//! The crate does no I/O and reads no clock, so equal inputs give equal runs.

mod boot;
mod breakpoint;
mod firmware_map;
mod hd6309;
mod lookout;
mod need;
mod rom;
mod script;
mod session;
mod snapshot;
mod stack;
mod watch;

pub use boot::{BootError, Setup};
pub use breakpoint::Breakpoint;
pub use need::Need;
pub use rom::{Rom, RomError};
pub use script::{Script, ScriptError};
pub use session::{AddressError, Ending, Session};
pub use snapshot::Snapshot;
