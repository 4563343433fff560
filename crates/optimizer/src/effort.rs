//! What the user asks of the optimizer, and what comes of it.

use std::time::Duration;

use cyclescope_compare::{Comparison, Cost, Report};

use crate::code::task::Goal;

/// How hard to try, and for what.
#[derive(Clone)]
#[non_exhaustive]
pub struct Effort {
    /// What to lower.
    pub goal: Goal,
    /// How many bytes a routine may grow by, if the user has said.
    pub grow: Option<usize>,
    /// How long one routine may take.
    pub time_limit: Duration,
    /// Which random choices to make.
    pub seed: u64,
    /// The most memory that a proof may use, in bytes.
    pub max_proof_bytes: u64,
    /// The time since some moment.
    pub clock: fn() -> Duration,
    /// Once it says yes, the best proved result so far is given.
    pub is_cancelled: fn() -> bool,
}

impl Effort {
    /// How many bytes a routine may grow by, unless the user says.
    pub const USUAL_GROWTH: usize = 256;

    /// The usual effort, by this clock.
    pub fn new(clock: fn() -> Duration) -> Self {
        Self {
            goal: Goal::default(),
            grow: None,
            time_limit: Duration::from_secs(10),
            seed: 0,
            max_proof_bytes: 600 << 20,
            clock,
            is_cancelled: || false,
        }
    }
}

/// How far the work on a routine has come.
#[non_exhaustive]
pub struct Progress<'a> {
    /// The routine.
    pub name: &'a str,
    /// The share of the time limit that has gone.
    pub share: f64,
    /// The goal's figure at the start, and the best that has been proved.
    pub figures: [f64; 2],
}

/// What became of one routine.
#[non_exhaustive]
pub struct Outcome {
    /// Its name.
    pub name: String,
    /// Its costs as it was, if they could be proved.
    pub before: Option<Costs>,
    /// The better routine, or why it was left alone.
    pub result: Result<Box<Improvement>, String>,
}

/// A routine that has been proved equal to the original, and better.
#[non_exhaustive]
pub struct Improvement {
    /// Its costs.
    pub after: Costs,
    /// A line for each step, with what it saved.
    pub steps: Vec<String>,
    /// Its lines of source.
    pub source: String,
    /// The comparison of the old routine with the new.
    pub comparison: Comparison,
    /// Its report.
    pub report: Report,
}

/// A routine's figures.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Costs {
    /// Its size, with any tables that were made for it.
    pub bytes: usize,
    /// The fewest cycles of a call.
    pub best: u64,
    /// The mean over all inputs.
    pub mean: f64,
    /// False if that comes from samples.
    pub is_mean_exact: bool,
    /// The most.
    pub worst: u64,
}

impl Costs {
    pub(crate) fn of(cost: &Cost) -> Option<Self> {
        let (best, worst) = (cost.best.as_ref()?.0, cost.worst.as_ref()?.0);
        let mean = cost.mean().unwrap_or(worst as f64);
        Some(Self {
            bytes: cost.bytes,
            best,
            mean,
            is_mean_exact: cost.sampled_mean.is_none(),
            worst,
        })
    }

    pub(crate) fn of_goal(&self, goal: Goal) -> f64 {
        match goal {
            Goal::Worst => self.worst as f64,
            Goal::Mean => self.mean,
            Goal::Size => self.bytes as f64,
        }
    }
}
