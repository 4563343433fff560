//! From what a user wrote, as options or as a spec file, to a [`Comparison`](crate::Comparison).

mod block;
mod callers;
mod caveats;
mod request;
mod setup;
mod spec;

pub use block::Given;
pub use callers::{Callers, Usage};
pub use caveats::caveat_lines;
pub use request::{METHODS, OTHERS, Plan, PlanError, Port, Routine, Start, Written};
pub use setup::Build;
