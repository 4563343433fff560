//! Playing two builds on the same input, one pass of the main loop at a time.

mod names;
mod parting;
mod play;
mod player;
mod watch;

pub use parting::{Parting, Timing, Writer};
pub use play::Lockstep;
