//! When a call begins and ends, and calling one routine on its own.
//!
//! [`Tracker`] follows the calls of a running program by its stack pointer, and [`CallStack`] keeps
//! them. [`Call`] enters one routine in a session, and [`CallEnd`] tells when that has ended. Both
//! go by the one rule in `departure.rs`. The crate does no I/O and reads no clock.
//!
//! ```
//! use cyclescope_calls::{CallEnd, CallEnding, RETURN_ADDRESS};
//! use cyclescope_m6809::{Registers, Step};
//!
//! // A routine is entered with S at $7EFE, pushes a byte, and ends with `PULS A,PC`.
//! let mut end = CallEnd::new(Vec::new(), 0x7EFE, false);
//! let after = |pc, s| Registers { pc, s, ..Registers::default() };
//! assert!(!end.is_reached(Step::Plain, &after(0x3002, 0x7EFD)));
//! assert!(end.is_reached(Step::Return, &after(RETURN_ADDRESS, 0x7F00)));
//! assert_eq!((end.ending(), end.stack_depth()), (CallEnding::Returned, 1));
//! ```

mod call;
mod call_end;
mod call_stack;
mod departure;
mod entry_kind;
mod handlers;
mod own_cycles;
mod tasks;
mod tracker;

pub use call::{Assignment, Call, CallError, CallReport, big_endian};
pub use call_end::{
    ARGUMENT_BYTES, CallEnd, CallEnding, OpenCall, RETURN_ADDRESS, return_address, stack_step,
};
pub use call_stack::{CallStack, Frame};
pub use departure::is_at_or_above;
pub use entry_kind::EntryKind;
pub use own_cycles::OwnCycles;
pub use tasks::{MAX_WAITING_TASKS, Switch};
pub use tracker::{Change, Link, Linked, Tracker, UsualChange};
