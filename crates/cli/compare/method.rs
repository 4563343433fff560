//! Choosing how to compare, and falling back when a proof cannot be made.

use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use cyclescope_measure::compare::{CompareError, Comparison, Method, Obstacle, Proving, Report};
use indicatif::{ProgressBar, ProgressStyle};

use super::plan::{Plan, Wanted};
use crate::interrupt::{self, Interrupted};

/// `auto` sweeps up to this many inputs.
const MAX_SWEEP: u64 = 1 << 24;
const SAMPLES: u64 = 1_000_000;
/// Samples of long blocks are fewer, so that they set no more pieces than this in all.
const SAMPLED_PIECES: u64 = 32_000_000;
const FIELDS: u64 = 600;
const SECONDS: u64 = 30;
const MEGABYTES: u64 = 2000;
/// What the program needs besides the prover's own count.
const OVERHEAD_BYTES: u64 = 20_000_000;

/// The report, and why it is no proof if one was tried.
pub(crate) fn run(plan: &Plan, comparison: &mut Comparison) -> Result<(Report, Option<String>)> {
    let wanted = plan.method.unwrap_or(Wanted::Auto);
    let is_small = comparison.input_count().is_some_and(|count| count <= MAX_SWEEP);
    let usual = SAMPLES.min(SAMPLED_PIECES / comparison.inputs.len().max(1) as u64);
    let sampled = Method::Sampled(plan.samples.unwrap_or(usual), plan.seed.unwrap_or(0));
    let plain = match wanted {
        _ if plan.replay => Some(Method::Replayed(plan.frames.unwrap_or(FIELDS))),
        Wanted::Exhaustive => Some(Method::Exhaustive),
        Wanted::Sample => Some(sampled),
        Wanted::Auto if is_small && !plan.paths => Some(Method::Exhaustive),
        Wanted::Auto | Wanted::Prove => None,
    };
    if let Some(method) = plain {
        if plan.paths {
            bail!("--paths needs a proof; use --method prove, with no replay");
        }
        return Ok((try_inputs(comparison, method)?, None));
    }
    let (seconds, megabytes) =
        (plan.time_limit.unwrap_or(SECONDS), plan.memory_limit.unwrap_or(MEGABYTES));
    let obstacle = match prove(comparison, plan.paths, seconds, megabytes) {
        Err(CompareError::NoProof(_)) if interrupt::is_pressed() => {
            bail!(Interrupted("during the proof, so nothing is proved".into()))
        }
        Err(CompareError::NoProof(obstacle)) => obstacle,
        result => return Ok((result?, None)),
    };
    let reason = match &obstacle {
        Obstacle::Time => format!("it reached its time limit of {seconds} s (--time-limit)"),
        Obstacle::Memory => {
            format!("it reached its memory limit of {megabytes} MB (--memory-limit)")
        }
        other => other.to_string(),
    };
    // Samples would hardly find the input that the prover did.
    if let Obstacle::Fault(_, case) = obstacle {
        comparison.suspects.push(case);
    }
    let fallback = match wanted {
        Wanted::Auto if is_small => Method::Exhaustive,
        Wanted::Auto => sampled,
        _ if !comparison.suspects.is_empty() => Method::Sampled(0, 0),
        _ => bail!("no proof: {reason}; narrow the inputs, or use --method auto to fall back"),
    };
    Ok((try_inputs(comparison, fallback)?, Some(reason)))
}

fn prove(
    comparison: &Comparison,
    lists_paths: bool,
    seconds: u64,
    megabytes: u64,
) -> Result<Report, CompareError> {
    let (start, mut proving) = (Instant::now(), Proving::default());
    let bar = progress_bar(&format!("proving: {{elapsed}} of at most {seconds}s"));
    let own_bar = bar.clone();
    proving.is_out_of_time = Rc::new(move || {
        if start.elapsed() > Duration::from_secs(1) {
            own_bar.tick();
        }
        start.elapsed() >= Duration::from_secs(seconds) || interrupt::is_pressed()
    });
    let bytes = megabytes.saturating_mul(1_000_000);
    (proving.max_bytes, proving.lists_paths) = (bytes - OVERHEAD_BYTES.min(bytes / 2), lists_paths);
    let report = comparison.prove(&proving);
    bar.finish_and_clear();
    report
}

fn try_inputs(comparison: &Comparison, method: Method) -> Result<Report, CompareError> {
    let bar = progress_bar("{wide_bar} {percent:>3}%, {eta} left");
    let report = comparison.run(method, &|done, total| {
        bar.set_length(total);
        bar.set_position(done);
    });
    bar.finish_and_clear();
    report
}

/// It draws only on a terminal.
fn progress_bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style)
}
