//! Calling routines on the same inputs, to set their costs side by side and find a difference.
//!
//! docs/compare.md says what each figure counts.

mod caller;
mod count;
mod flat;
mod inputs;
mod judge;
mod origins;
mod prove;
mod replay;
mod report;
mod sets;
mod size;
mod sweep;
mod tally;

use std::ops::RangeInclusive;

use cyclescope_expr::{Expr, Place};
use cyclescope_m6809::Register;
use cyclescope_runner::Session;

use crate::{Call, CallError};
pub use count::Count;
pub use prove::{Obstacle, Proving};
pub use report::{Case, Cost, Difference, Fault, Finding, Path, Report, Value};

/// One of the routines.
#[derive(Clone)]
#[non_exhaustive]
pub struct Contender {
    /// What errors call it.
    pub name: String,
    /// The machine that each call starts from.
    pub session: Session,
    /// How to call it.
    pub call: Call,
    /// Where it takes each of [`Comparison::inputs`].
    pub inputs: Vec<Place>,
    /// Where it leaves each of [`Comparison::outputs`].
    pub outputs: Vec<Place>,
    /// An output's index and the value that it must have, which is worked out at the entry.
    pub expected: Vec<(usize, Expr)>,
    /// What need not agree.
    pub ignored: Vec<Place>,
}

/// How inputs are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Every one at once, by a proof.
    Proved,
    /// Every one in turn.
    Exhaustive,
    /// This many at random, from this seed.
    Sampled(u64, u64),
    /// The first routine's real calls, in this many fields of its program.
    Replayed(u64),
}

/// What to compare.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// The routines. The others are held against the first.
    pub contenders: Vec<Contender>,
    /// Each input's name and values.
    pub inputs: Vec<(String, RangeInclusive<i128>)>,
    /// The names of the outputs. With none, every register, flag and write must agree.
    pub outputs: Vec<String>,
    /// What must hold at the first routine's entry for an input to count.
    pub assumptions: Vec<Expr>,
    /// Inputs to try before any samples.
    pub suspects: Vec<Case>,
    /// Asked between calls. Once it says yes, [`Self::run`] reports on those made so far.
    pub is_cancelled: Option<fn() -> bool>,
}

/// Why a comparison could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompareError {
    /// This routine's call could not be set up.
    #[error("{0}: {1}")]
    Call(String, CallError),
    /// What is wrong, and its remedy.
    #[error("{0}")]
    Unfit(String),
    /// A proof was asked for, and could not be made.
    #[error("no proof: {0}")]
    NoProof(Obstacle),
}

impl Contender {
    /// A routine with no inputs or outputs yet.
    pub fn new(name: String, session: Session, call: Call) -> Self {
        let (inputs, outputs, expected, ignored) = Default::default();
        Self { name, session, call, inputs, outputs, expected, ignored }
    }

    /// Whether S may end anywhere: it is a region, or S is an output or ignored.
    fn may_move_s(&self) -> bool {
        let mut places = self.outputs.iter().chain(&self.ignored);
        !self.call.exits.is_empty() || places.any(|place| *place == Place::Register(Register::S))
    }

    fn unfit(&self, cause: impl std::fmt::Display) -> CompareError {
        CompareError::Unfit(format!("{}: {cause}", self.name))
    }
}

impl Comparison {
    fn should_stop(&self) -> bool {
        self.is_cancelled.is_some_and(|is_cancelled| is_cancelled())
    }

    /// How many inputs there are before any assumption, if that fits 64 bits.
    pub fn input_count(&self) -> Option<u64> {
        self.inputs.iter().try_fold(1_u64, |count, (_, range)| {
            let span = range.end().checked_sub(*range.start())?;
            count.checked_mul(u64::try_from(span).ok()?.checked_add(1)?)
        })
    }

    /// Settles every input at once, or says why it cannot.
    pub fn prove(&self, proving: &Proving) -> Result<Report, CompareError> {
        inputs::check(self)?;
        prove::run(self, proving)
    }

    /// Makes the calls, on all cores. `progress` is told how much is done, and of how much.
    pub fn run(&self, method: Method, progress: &dyn Fn(u64, u64)) -> Result<Report, CompareError> {
        inputs::check(self)?;
        match method {
            Method::Proved => self.prove(&Proving::default()),
            Method::Replayed(fields) => replay::run(self, fields, progress),
            Method::Sampled(samples, seed) => sweep::run(self, samples, Some(seed), progress),
            Method::Exhaustive => {
                let cause = "2^64 inputs or more are too many to sweep; narrow them, or sample";
                let count = self.input_count().ok_or(CompareError::Unfit(cause.into()))?;
                sweep::run(self, count, None, progress)
            }
        }
    }
}
