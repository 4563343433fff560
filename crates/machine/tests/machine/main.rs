//! The devices, against the published descriptions of the hardware.

mod bench;
mod controls;
mod memory;
mod pia;
mod skipping;
mod sound;
mod video;
