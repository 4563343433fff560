//! The fast path: running decoded instructions, for as long as no device or observer is concerned.

mod cache;
mod pace;
mod run;

pub(crate) use cache::{CODE_END, CodeCache, STRETCH, Stretch};
