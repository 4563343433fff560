//! The fast path: running decoded instructions, for as long as no device or observer is concerned.

mod bus;
mod cache;
mod pace;
mod run;
mod time;

pub(crate) use cache::{CODE_END, CodeCache, STRETCH, Stretch};
