//! Calling routines on the same inputs, to set their costs side by side and find a difference.
//!
//! A [`Comparison`] names the routines, their inputs and their outputs, and [`Comparison::run`]
//! gives a [`Report`]. docs/compare.md says what "equal" means and what each figure counts. The
//! crate does no I/O and reads no clock.
//!
//! ```
//! use cyclescope_calls::Call;
//! use cyclescope_compare::{CompareError, Comparison, Contender, Effort};
//! use cyclescope_runner::Session;
//!
//! /// Whether the routines at two addresses agree, on whatever they turn out to read.
//! fn agree(session: &Session, entries: [u16; 2]) -> Result<bool, CompareError> {
//!     let mut comparison = Comparison::default();
//!     for entry in entries {
//!         let name = session.describe(entry);
//!         comparison.contenders.push(Contender::new(name, session.clone(), Call::new(entry)));
//!     }
//!     let report = comparison.run(&Effort::default(), &|_, _| {})?;
//!     let has_findings = report.costs.iter().any(|cost| !cost.findings.is_empty());
//!     Ok(report.difference.is_none() && !has_findings)
//! }
//! ```

pub mod builds;
mod case;
mod comparison;
mod count;
mod evidence;
mod hardware;
mod inputs;
mod interrupts;
mod judge;
mod layout;
mod method;
mod obstacle;
mod outline;
mod outputs;
pub mod plan;
mod prove;
mod question;
mod random;
mod replay;
mod report;
mod roles;
mod run;
mod sampler;
mod sets;
mod shrink;
mod sweep;
mod tally;

pub use case::{Case, UnsetByte};
pub use comparison::{CompareError, Comparison, Contender, Others, Unread};
pub use count::Count;
pub use evidence::{Branch, Evidence, Exit, ExitKind};
pub use interrupts::Hazard;
pub use method::{Effort, Wanted};
pub use obstacle::Obstacle;
pub use prove::Proving;
pub use replay::rebuilt_at;
pub use report::{
    Conditions, Cost, Difference, Fault, Finding, FoundInputs, HardwareAccess, Interval, Method,
    Path, Pointer, Report, TimingChange, Value,
};
pub use sampler::{Sample, Sampler, Surroundings};
