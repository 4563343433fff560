//! End-to-end tests of the real binary.

mod asm;
mod bad_input;
mod boxes;
mod call;
mod disasm;
mod examples;
mod firmware;
mod input;
mod loading;
mod mame;
mod probes;
mod profile;
mod projects;
mod support;
#[cfg(feature = "window")]
mod window;
