//! Finding a faster routine, and proving that it does the same. docs/optimize.md has the method.
//!
//! `read/` turns a routine into lines (`code/`). `rules/` propose changes, `testing/` rejects
//! wrong ones quickly, and `walker.rs` strings the rest together. None of that is trusted:
//! `proof.rs` assembles the text that `source/` writes, and has `compare` prove it equal.
//! The crate does no I/O, and reads only the clock that it is given.
//!
//! ```
//! use std::{io, path::Path, time::Duration};
//! use cyclescope_assembler::Loader;
//! use cyclescope_calls::Call;
//! use cyclescope_compare::{Comparison, Contender};
//! use cyclescope_image::{Image, LoadOptions};
//! use cyclescope_machine::Model;
//! use cyclescope_optimizer::{Effort, Program, optimize};
//! use cyclescope_runner::{Rom, Session, Setup};
//!
//! struct Source;
//!
//! impl Loader for Source {
//!     fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
//!         Ok(b" org $1000\nClear lda #0\n ldb #0\n rts\n".to_vec())
//!     }
//! }
//!
//! let (mut options, setup) = (LoadOptions::default(), Setup::new(Model::Bare, Rom::none()));
//! options.is_bare = true;
//! let session = Session::start(&setup, Image::load(Path::new("clear.asm"), &options, &Source)?)?;
//! let mut comparison = Comparison::default();
//! comparison.contenders.push(Contender::new("Clear".into(), session.clone(), Call::new(0x1000)));
//!
//! let mut program = Program::new(session, &setup, &options, &Source)?;
//! let mut effort = Effort::new(|| Duration::ZERO);
//! effort.time_limit = Duration::from_secs(1);
//! let outcome = optimize(&mut program, &comparison, &effort, &|_| {})?;
//! // LDD takes 3 cycles, and RTS takes 5.
//! assert_eq!(outcome.result?.after.worst, 8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod candidate;
mod code;
mod effort;
mod prepare;
mod program;
mod proof;
mod read;
mod rules;
mod search;
mod source;
mod steps;
mod stretch;
mod survey;
mod testing;
mod tidy;
mod walker;
mod whole;

pub use code::task::Goal;
pub use effort::{Costs, Effort, Improvement, Outcome, Progress};
pub use program::{FileChange, Program};
pub use search::optimize;
pub use whole::{Costly, Outcomes, Play, optimize_program};
