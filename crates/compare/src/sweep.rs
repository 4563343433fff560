//! Sharing inputs among the cores, in stretches whose bounds do not depend on how many there are.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::judge::{Judge, Trial};
use crate::question::{Question, Unsettled};
use crate::random::{Draw, Random};
use crate::tally::Tally;
use crate::{Case, CompareError, Method, Report, shrink};

const STRETCH: u64 = 4096;
const STRETCHES_PER_CORE: u64 = 8;
/// One sample in this many favours edge values.
const EDGE_PERIOD: u64 = 4;
/// How often a sample is drawn before its assumptions are taken to be out of reach.
const DRAWS: usize = 256;
/// A survey stops after this many samples, or about this many cycles.
const SURVEY_SAMPLES: u64 = 512;
const SURVEY_CYCLES: u64 = 2_000_000;
/// About what setting one input costs, in cycles.
const CYCLES_PER_INPUT: u64 = 40;

/// Which inputs to try.
#[derive(Clone, Copy)]
pub(crate) enum Inputs<'a> {
    /// All of them, which are this many.
    All(u64),
    /// The suspects, and then this many samples.
    Samples { count: u64, seed: u64, suspects: &'a [Case] },
}

/// Tries the inputs on all cores.
pub(crate) fn run(
    question: &Question,
    inputs: Inputs,
    progress: &dyn Fn(u64, u64),
) -> Result<Report, Unsettled> {
    run_with(question, inputs, matches!(inputs, Inputs::Samples { .. }), progress)
}

/// A sweep of every input needs no evidence, and is faster without it.
fn run_with(
    question: &Question,
    inputs: Inputs,
    wants_evidence: bool,
    progress: &dyn Fn(u64, u64),
) -> Result<Report, Unsettled> {
    let new_judge = if wants_evidence { Judge::with_evidence } else { Judge::new };
    let comparison = question.comparison;
    let (mut tally, mut done) = (Tally::new(question.states.len()), 0);
    let (count, seed, suspects) = match inputs {
        Inputs::All(count) => (count, None, &[][..]),
        Inputs::Samples { count, seed, suspects } => (count, Some(seed), suspects),
    };
    for case in suspects {
        let trial = new_judge(question).try_case(case, Draw::Usual, false, &mut tally)?;
        widen_if_needed(question, trial, true, &tally)?;
    }
    // The first input that is known not to be needed.
    let cutoff = AtomicU64::new(u64::MAX);
    // A judge is costly to make, since it copies memory for each routine, so judges are reused.
    let idle_judges = Mutex::new(Vec::new());
    let round = STRETCHES_PER_CORE * rayon::current_num_threads() as u64;
    while done < count && !tally.has_wasted_too_much() && !comparison.should_stop() {
        let starts = (0..round).map(|at| done.saturating_add(at * STRETCH));
        let stretches: Vec<_> = Vec::from_iter(starts.filter(|&start| start < count))
            .into_par_iter()
            .map(|start| {
                let idle = idle_judges.lock().ok().and_then(|mut judges| judges.pop());
                let mut judge = idle.unwrap_or_else(|| new_judge(question));
                let numbers = start..start.saturating_add(STRETCH).min(count);
                let result = run_stretch(question, &mut judge, numbers, seed, &cutoff);
                if let Ok(mut judges) = idle_judges.lock() {
                    judges.push(judge);
                }
                result
            })
            .collect();
        for stretch in stretches {
            if !tally.has_wasted_too_much() {
                let (later, tried) = stretch?;
                tally.merge(later);
                done += tried;
            }
        }
        // The sweep will count only as samples, so it starts again to gather their evidence.
        if !wants_evidence && tally.has_gap(question) {
            return run_with(question, inputs, true, progress);
        }
        progress(done, count);
    }
    if seed.is_some() {
        tally.difference = tally.difference.map(|own| shrink::shrunk(question, own)).transpose()?;
    }
    let method = if seed.is_some() { Method::Sampled } else { Method::Exhaustive };
    let cancelled = done < count && !tally.has_wasted_too_much();
    Ok(Report { cancelled, ..tally.report(question, method, done < count && !cancelled) })
}

/// A quick look at a few samples, which finds most unset places at once and shows what a call costs.
pub(crate) fn survey(question: &Question) -> Tally {
    sample(question, SURVEY_SAMPLES, SURVEY_CYCLES)
}

/// Tries up to this many samples on one core, for about this many cycles at most.
pub(crate) fn sample(question: &Question, count: u64, cycles: u64) -> Tally {
    let (mut judge, mut tally) = (Judge::new(question), Tally::new(question.states.len()));
    let (mut case, mut draws) = (Case { bytes: Vec::new(), ..question.first_case() }, 0);
    let cycles_to_draw = CYCLES_PER_INPUT * question.ranges.len() as u64;
    for number in 0..count {
        // The method itself reports any error, on the input that it would name.
        let is_tried =
            try_sample(question, &mut judge, &mut case, (0, number), &mut tally, &mut |_, _| {
                draws += 1;
                Ok(())
            });
        let work = tally.cycles.saturating_add(draws * cycles_to_draw);
        if is_tried.is_err() || work > cycles || question.comparison.should_stop() {
            break;
        }
    }
    tally
}

/// Samples give an unset byte a value when it is read, so only the first makes them start again.
fn widen_if_needed(
    question: &Question,
    trial: Trial,
    is_sampling: bool,
    tally: &Tally,
) -> Result<(), Unsettled> {
    let needs_bytes = trial.has_unlisted_bytes && (!is_sampling || question.found.is_empty());
    if trial.has_new_registers || needs_bytes {
        Err(Unsettled::Widened(tally.found()))
    } else {
        Ok(())
    }
}

/// Tries the inputs with these numbers. Returns their tally, and how many of them were tried.
fn run_stretch(
    question: &Question,
    judge: &mut Judge,
    numbers: Range<u64>,
    seed: Option<u64>,
    cutoff: &AtomicU64,
) -> Result<(Tally, u64), Unsettled> {
    let (mut case, mut tally) = (question.first_case(), Tally::new(question.states.len()));
    if seed.is_some() {
        case.bytes.clear();
    }
    for number in numbers.clone() {
        if tally.has_wasted_too_much()
            || number >= cutoff.load(Relaxed)
            || question.comparison.should_stop()
        {
            return Ok((tally, number - numbers.start));
        }
        let mut check =
            |trial, tally: &Tally| widen_if_needed(question, trial, seed.is_some(), tally);
        let result = if let Some(seed) = seed {
            try_sample(question, judge, &mut case, (seed, number), &mut tally, &mut check)
        } else {
            question.set_nth(number, &mut case);
            let trial: Result<_, CompareError> =
                judge.try_case(&case, Draw::Usual, true, &mut tally);
            trial.map_err(Unsettled::from).and_then(|trial| check(trial, &tally))
        };
        let must_restart = tally.has_gap(question) && !judge.has_evidence();
        if result.is_err() || tally.has_wasted_too_much() || must_restart {
            cutoff.fetch_min(number + 1, Relaxed);
            result?;
        }
    }
    Ok((tally, numbers.end - numbers.start))
}

/// Draws the sample with this seed and number until it counts. `check` hears of each draw.
fn try_sample(
    question: &Question,
    judge: &mut Judge,
    case: &mut Case,
    (seed, number): (u64, u64),
    tally: &mut Tally,
    check: &mut impl FnMut(Trial, &Tally) -> Result<(), Unsettled>,
) -> Result<(), Unsettled> {
    let (mut random, ranges) = (Random::new(seed, number), &question.ranges);
    let is_typical = number % EDGE_PERIOD != EDGE_PERIOD - 1;
    for attempt in 0..DRAWS {
        // The assumptions may rule out most edges.
        let is_uniform = is_typical || attempt >= DRAWS / 4;
        if is_uniform {
            random.uniform(ranges, &mut case.inputs);
        } else {
            random.edgy(ranges, &mut case.inputs);
        }
        let draw = match (question.found.is_empty(), is_uniform) {
            (true, _) => Draw::Usual,
            (false, true) => Draw::Uniform(random.next()),
            (false, false) => {
                let centre = random.cluster(ranges, &mut case.inputs, question.named_words);
                Draw::Edge(random.next(), centre)
            }
        };
        let trial = judge.try_case(case, draw, is_typical, tally)?;
        check(trial, tally)?;
        if trial.is_counted {
            break;
        }
    }
    Ok(())
}
