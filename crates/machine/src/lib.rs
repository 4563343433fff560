//! A cycle-exact Tandy Color Computer 1, 2 or 3, or Dragon 32 or 64, or a bare 6809 with RAM.
//!
//! The machine takes ROM bytes and input, and gives pictures and sound. It does no I/O and reads
//! no clock, so equal inputs give equal runs. Time is counted in CPU *cycles* and in crystal
//! *ticks*: a cycle is 16 ticks at the slow rate and 8 at the fast one.
//!
//! [`Machine`] is a CPU and a board. The board (`board.rs`) is the CPU's bus, and holds the memory,
//! the peripherals and the video. [`Machine::address_map`] says what answers at each address.
//!
//! ```
//! use cyclescope_machine::{Config, Machine, Model};
//!
//! // At $8000: INC $0400, BRA back. The reset vector is the ROM's last word.
//! let mut rom = vec![0; 0x4000];
//! rom[..5].copy_from_slice(&[0x7C, 0x04, 0x00, 0x20, 0xFB]);
//! rom[0x3FFE] = 0x80;
//!
//! let mut machine = Machine::new(&Config::new(Model::Coco2, rom))?;
//! machine.run_to(machine.tick() + 100 * 16, &mut ());
//! assert_eq!(machine.peek(0x0400), 10);
//! # Ok::<(), cyclescope_machine::ConfigError>(())
//! ```

mod address_map;
pub mod addresses;
mod board;
mod cartridge;
mod clock;
mod config;
mod controls;
mod decoded;
mod display;
mod font;
mod gime;
mod held;
mod interrupt_line;
mod key;
mod machine;
mod memory;
mod mmu;
mod model;
mod observer;
mod peripherals;
mod pia;
mod picture;
mod place;
mod raster;
mod run;
mod sam;
mod saved;
mod snapshot;
mod sound;
mod sound_chip;
mod storage;
mod unsupported;
mod video;

pub use address_map::{AddressMap, Area, AreaKind, MapKey, MapRegister, Selection};
pub use config::{Config, ConfigError};
pub use controls::{Input, Joystick};
pub use gime::{GimeMode, GimeRegisters, Monitor};
pub use key::Key;
pub use machine::Machine;
pub use mmu::FIRST_USUAL_BLOCK;
pub use model::{Model, Ram};
pub use observer::{Access, BusCycle, Observer, Revision, SkippedJump};
pub use pia::PiaSide;
pub use picture::Picture;
pub use place::Place;
pub use run::Stop;
pub use sam::{Rate, Sam};
pub use snapshot::Snapshot;
pub use storage::{
    DRIVES, Disk, File, FileRequest, Medium, RawTrack, Sector, TRACK_BYTES, Tape, Track,
};
pub use unsupported::UnsupportedOperation;
pub use video::{Artifacts, Beam, Geometry, PixelSource, VideoMode};
