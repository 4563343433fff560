//! Settling a comparison for every input at once. docs/compare.md says what a proof covers.
//!
//! Each routine is run on symbolic inputs. Every input that the result names is then run on the
//! plain CPU, and a disagreement between the two is reported as no proof.

mod confirm;
mod entry;
mod explore;
mod state;
mod variables;
mod verdict;

use std::rc::Rc;

use super::caller::Ground;
use super::{Case, CompareError, Comparison, Report};
use crate::symbolic::{Abort, Budget, Meetings, Snag, Space, Strategy};
use entry::Entry;
use variables::Variables;

/// What a strategy may do before the other gets a turn: about a fifth of a second's work.
const FIRST_TURN: u64 = 1 << 22;

/// How to attempt a proof.
#[derive(Clone)]
#[non_exhaustive]
pub struct Proving {
    /// The most memory to use, in bytes.
    pub max_bytes: u64,
    /// Whether to keep paths apart and list them. Otherwise they merge where they meet.
    pub lists_paths: bool,
    /// Asked many times a second. The attempt ends once it is true.
    pub is_out_of_time: Rc<dyn Fn() -> bool>,
}

/// Why there is no proof.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// Its time ran out.
    #[error("its time ran out")]
    Time,
    /// Its memory ran out.
    #[error("its memory ran out")]
    Memory,
    /// On this input a call fails, as is described.
    #[error("{0}")]
    Fault(String, Case),
    /// A routine or an expression does something that the prover does not follow.
    #[error("{0}")]
    Beyond(String),
}

/// Why an attempt ended early.
enum Failure {
    Aborted(Abort),
    Error(CompareError),
}

impl Default for Proving {
    fn default() -> Self {
        Self { max_bytes: 2 << 30, lists_paths: false, is_out_of_time: Rc::new(|| false) }
    }
}

impl From<Abort> for Failure {
    fn from(abort: Abort) -> Self {
        Self::Aborted(abort)
    }
}

impl From<CompareError> for Failure {
    fn from(error: CompareError) -> Self {
        Self::Error(error)
    }
}

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        Self::Error(CompareError::NoProof(obstacle))
    }
}

impl Failure {
    /// `subject` is what ran into the snag.
    fn of(snag: Snag, subject: &str) -> Self {
        let deed = match snag {
            Snag::Aborted(abort) => return abort.into(),
            Snag::Special(at @ 0xFF00..) => format!("can use the hardware register ${at:04X}"),
            Snag::Special(at) => format!("can use ${at:04X}, a mirror of other RAM"),
            Snag::RomWrite(at) => format!("can write to ROM at ${at:04X}"),
            Snag::Waits => "waits for the hardware to interrupt".into(),
            Snag::Undocumented => "runs an undocumented instruction".into(),
            Snag::NoValue(cause) => format!("has no value for some input: {cause}"),
        };
        Obstacle::Beyond(format!("{subject} {deed}")).into()
    }
}

pub(super) fn run(comparison: &Comparison, proving: &Proving) -> Result<Report, CompareError> {
    let grounds = Ground::all(comparison)?;
    let (mut meetings, mut work) = (Meetings::default(), FIRST_TURN);
    let mut strategies = vec![Strategy::Interleaved, Strategy::HubsFirst];
    loop {
        let work_allowed = if strategies.len() > 1 { work } else { u64::MAX };
        let is_out_of_time = Rc::clone(&proving.is_out_of_time);
        let budget = Budget { bytes: proving.max_bytes, work: work_allowed, is_out_of_time };
        let space = Space::new(meetings, strategies[0], budget);
        let result = attempt(comparison, &grounds, &space, proving.lists_paths);
        meetings = space.meetings();
        // Whatever was found after a limit was passed means nothing.
        let abort = match (space.check(), result) {
            (Err(abort), _) | (_, Err(Failure::Aborted(abort))) => abort,
            (_, Ok(report)) => return Ok(report),
            (_, Err(Failure::Error(error))) => return Err(error),
        };
        match abort {
            Abort::Reorder if !(proving.is_out_of_time)() => {}
            Abort::Overworked => {
                work *= 2;
                strategies.rotate_left(1);
            }
            Abort::Memory if strategies.len() > 1 && meetings.has_hubs() => {
                strategies.remove(0);
            }
            Abort::Memory => return Err(CompareError::NoProof(Obstacle::Memory)),
            Abort::Time | Abort::Reorder => return Err(CompareError::NoProof(Obstacle::Time)),
            Abort::TooManyVariables => {
                let cause = "over 8,191 bytes of the inputs are read".into();
                return Err(CompareError::NoProof(Obstacle::Beyond(cause)));
            }
        }
    }
}

fn attempt(
    comparison: &Comparison,
    grounds: &[Ground],
    space: &Rc<Space>,
    lists_paths: bool,
) -> Result<Report, Failure> {
    let variables = Variables::new(comparison, space);
    let mut domain = variables.in_range();
    let (mut entries, mut results) = (Vec::new(), Vec::new());
    for (index, ground) in grounds.iter().enumerate() {
        let mut entry = Entry::new(ground, &variables, &domain)?;
        for assumption in comparison.assumptions.iter().filter(|_| index == 0) {
            let holds = entry.scene().truth(assumption, &domain);
            domain = domain.and(&holds.map_err(|snag| Failure::of(snag, "an assumption"))?);
        }
        if !domain.is_possible() {
            let cause = "no input meets the assumptions; loosen them, or widen the ranges";
            return Err(CompareError::Unfit(cause.into()).into());
        }
        entry.resolve_outputs(&domain)?;
        entries.push(entry);
    }
    for entry in &entries {
        results.push(explore::run(entry, &variables, &domain, lists_paths)?);
    }
    let verdict = verdict::judge(comparison, &entries, &results, &domain);
    let verdict = verdict.map_err(|snag| Failure::of(snag, "an output"))?;
    confirm::report(comparison, grounds, &variables, &domain, &results, verdict)
}
