//! The window: the machine's screen, with panels for the debugger and a live profile.
//!
//! [`show`] plays a [`Program`] until the user closes the window. The caller loads programs and
//! writes files for it, as a [`WindowHost`].
//!
//! `controller/` holds what the window does, and runs with no display. `panels/` draws it with
//! egui, and calls the controller on a click. `app.rs` is winit's event loop round both.
//!
//! ```no_run
//! use cyclescope_window::{WindowHost, show};
//!
//! /// Plays ten seconds of the host's program, and returns the cycles that it ran.
//! fn play_ten_seconds(host: &mut dyn WindowHost) -> Result<u64, Box<dyn std::error::Error>> {
//!     let mut program = host.load(None)?;
//!     program.fields = Some(600);
//!     show(&mut program, host)?;
//!     Ok(*program.debugger.cycles().end())
//! }
//! ```

mod annotations;
mod app;
mod background;
mod collisions;
mod controller;
mod controls;
mod error;
mod job;
mod key_routing;
mod keyboard;
mod layout;
mod pace;
mod panels;
mod platform;
mod program;
mod recent_files;
mod renderer;
mod surface;
#[cfg(test)]
mod tests;
mod window_host;

pub use app::show;
pub use error::WindowError;
pub use job::{Change, Job, JobKind, JobResult};
pub use program::{Choice, Program};
pub use window_host::{SOUND_RATE, WindowHost};
