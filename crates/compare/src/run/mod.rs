//! Calling one routine on the plain CPU, again and again, and keeping account of what it touches.

pub(super) mod address_space;
pub(super) mod caller;
pub(super) mod cell;
mod data_flow;
pub(super) mod entry_state;
pub(super) mod flat;
mod known_paths;
mod on_machine;
mod origins;
pub(crate) mod pointers;
pub(super) mod route;
mod tracer;
