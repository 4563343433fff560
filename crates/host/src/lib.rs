//! Sound output and gamepads for the window.
//!
//! On Linux nothing here needs a system library to build or to start.

mod pads;
mod sound;

pub use pads::{Gamepads, Pad};
pub use sound::{SoundError, Speaker};
