//! The Debug Adapter Protocol, as a front to the debugger.
//!
//! One thread reads requests. The other owns the debugger, and breaks off a run to answer them.

mod breakpoints;
mod client;
mod evaluate;
mod memory;
mod program;
mod run;
mod server;
mod sources;
mod stops;
mod variables;
mod wire;

pub(crate) use client::Client;
pub(crate) use server::Server;

/// The protocol's number for the CPU.
const THREAD: u32 = 1;
