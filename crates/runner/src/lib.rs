//! A booted machine with its program, symbols, input and stop conditions.
//!
//! [`Session::start`] boots the [`Rom`] of a [`Setup`] as far as the program's first instruction.
//! [`Session::run_to`] then plays the input [`Script`], and returns the [`Ending`] that stopped it.
//! The crate does no I/O and reads no clock, so equal inputs give equal runs.
//!
//! ```
//! use std::{io, path::Path};
//! use cyclescope_assembler::{Loader, Options, assemble};
//! use cyclescope_image::{Image, LoadOptions};
//! use cyclescope_machine::Model;
//! use cyclescope_runner::{Ending, Rom, Session, Setup};
//!
//! struct OneFile(&'static [u8]);
//!
//! impl Loader for OneFile {
//!     fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
//!         Ok(self.0.to_vec())
//!     }
//! }
//!
//! // The smallest firmware: its reset vector leads to a jump into the cartridge.
//! let firmware = b" org $8000\nReset jmp $C000\n rmb $BFFE-*\n fdb Reset\n";
//! let firmware = assemble(Path::new("rom.asm"), firmware, &Options::default(), &OneFile(b""))?;
//! let setup = Setup::new(Model::Coco2, Rom::firmware(&firmware));
//!
//! let game = OneFile(b" org $C000\n ldd #$0607\n mul\nDone bra Done\n");
//! let image = Image::load(Path::new("game.asm"), &LoadOptions::default(), &game)?;
//! let mut session = Session::start(&setup, image)?;
//! let done = session.breakpoint("Done")?;
//! let ending = session.run_to(session.start_of_field(1), Some(&done), &mut ());
//! assert_eq!(ending, Ending::Reached);
//! assert_eq!(session.machine().cpu().registers.d(), 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod basic_error;
mod basic_start;
mod boot;
mod breakpoint;
mod firmware_map;
mod hd6309;
mod missing_features;
mod need;
mod observer;
mod ready;
mod remedy;
mod rom;
mod script;
mod session;
mod snapshot;
mod stack;
mod tape_end;

pub use boot::{BootError, Setup};
pub use breakpoint::Breakpoint;
pub use firmware_map::FirmwareMap;
pub use need::Need;
pub use rom::{Rom, RomError};
pub use script::{Script, ScriptError};
pub use session::{AddressError, Ending, Session};
pub use snapshot::Snapshot;
