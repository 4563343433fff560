//! Breakpoints and time travel for a 6809 program.
//!
//! A [`Debugger`] is driven by typed calls: [`Debugger::go`] makes a [`Motion`], [`Debugger::edit`]
//! changes the machine, and [`Debugger::who`] asks about the past. A [`Console`] adds reports in
//! words, for a typed [`Command`] or for a line of the prompt's language. The prompt, the debug
//! adapter and the window are the three fronts that use them.
//!
//! A run depends only on its start and on the user's edits. History keeps those, and some
//! checkpoints to replay from. The crate does no I/O and reads no clock.
//!
//! ```
//! # use std::{io, path::Path};
//! # use cyclescope_assembler::{Loader, Options};
//! # use cyclescope_image::{Image, LoadOptions, assemble_file};
//! # use cyclescope_machine::Model;
//! # use cyclescope_runner::{Rom, Session, Setup};
//! use cyclescope_debugger::{Debugger, Motion, Point, Sources, Stop};
//! use cyclescope_expr::Location;
//!
//! const GAME: &str = " org $3000
//! Start lda #3
//!  sta $2000
//! Done bra Done
//!  end Start";
//! # struct Files;
//! # impl Loader for Files {
//! #     fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
//! #         match path.to_str() {
//! #             Some("game.asm") => Ok(GAME.into()),
//! #             _ => std::fs::read(Path::new("../../asm/firmware").join(path)),
//! #         }
//! #     }
//! # }
//! # let firmware = assemble_file(Path::new("firmware.asm"), &Options::default(), &Files)?;
//! # let setup = Setup::new(Model::Coco2, Rom::firmware(&firmware));
//! let image = Image::load(Path::new("game.asm"), &LoadOptions::default(), &Files)?;
//! let mut debugger = Debugger::new(Session::start(&setup, image)?, Sources::default(), None);
//! let never_cancelled = || false;
//!
//! debugger.points_mut().add(Point::on_change(Location::Memory(0x2000, 1)));
//! assert!(matches!(debugger.go(&Motion::Continue, &never_cancelled), Stop::Hit(_)));
//! assert_eq!(debugger.evaluate("[$2000]"), Ok(3));
//! assert_eq!(debugger.evaluate("cycles"), Ok(2 + 5));
//!
//! debugger.go(&Motion::ReverseStep, &never_cancelled);
//! assert_eq!(debugger.evaluate("cycles"), Ok(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
mod command;
mod console;
mod debugger;
mod describe;
mod dropped;
mod end;
mod error;
mod history;
mod hit_count;
mod host;
mod inquiry;
mod journal;
mod log_message;
mod moment;
mod motion;
mod new_points;
mod number;
mod observer;
mod operand;
mod playthrough;
mod points;
mod recount;
mod replay;
mod source;
mod stack_frame;
mod state_file;
mod syntax;
mod undo;
mod written;

pub use command::Command;
pub use console::{Completions, Console, LineKind, Reply};
pub use debugger::Debugger;
pub use error::CommandError;
pub use hit_count::HitCount;
pub use host::{FileAccess, Host};
pub use inquiry::{Executed, Subject, Write};
pub use log_message::LogMessage;
pub use moment::{Edit, EditError};
pub use motion::{Motion, Stop};
pub use playthrough::Playthrough;
pub use points::{Cause, Change, Hit, Point, Points, Trigger};
pub use replay::{Replayed, RoutineSpan};
pub use source::{SourceError, Sources};
pub use stack_frame::StackFrame;
pub use state_file::{SavedState, StateError};
