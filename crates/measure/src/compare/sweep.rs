//! Sharing inputs among the cores, in stretches whose bounds do not depend on how many there are.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::caller::Ground;
use super::inputs::{self, Random};
use super::judge::Judge;
use super::tally::Tally;
use super::{CompareError, Comparison, Method, Report};

const STRETCH: u64 = 4096;
const STRETCHES_PER_CORE: u64 = 8;
/// One sample in this many favours edge values.
const EDGE_PERIOD: u64 = 4;
/// How often a sample is drawn before its assumptions are taken to be out of reach.
const DRAWS: usize = 256;
const SHRINKING_PASSES: usize = 8;

/// Runs `count` inputs: samples if there is a seed, and else the first so many.
pub(super) fn run(
    comparison: &Comparison,
    count: u64,
    seed: Option<u64>,
    progress: &dyn Fn(u64, u64),
) -> Result<Report, CompareError> {
    let grounds = Ground::all(comparison)?;
    let (mut tally, mut done) = (Tally::new(comparison), 0);
    for case in comparison.suspects.iter().filter(|_| seed.is_some()) {
        Judge::new(comparison, &grounds).try_case(case, false, &mut tally)?;
    }
    // The first input that is known not to be needed.
    let cutoff = AtomicU64::new(u64::MAX);
    let round = STRETCHES_PER_CORE * rayon::current_num_threads() as u64;
    while done < count && !tally.is_out_of_patience() && !comparison.should_stop() {
        let starts = (0..round).map(|at| done.saturating_add(at * STRETCH));
        let stretches: Vec<_> = Vec::from_iter(starts.filter(|&start| start < count))
            .into_par_iter()
            .map(|start| {
                let numbers = start..start.saturating_add(STRETCH).min(count);
                run_stretch(comparison, &grounds, numbers, seed, &cutoff)
            })
            .collect();
        for stretch in stretches {
            if !tally.is_out_of_patience() {
                let (later, tried) = stretch?;
                tally.merge(later);
                done += tried;
            }
        }
        progress(done, count);
    }
    if seed.is_some() {
        shrink(comparison, &grounds, &mut tally)?;
    }
    let method = seed.map_or(Method::Exhaustive, |seed| Method::Sampled(count, seed));
    let cancelled = done < count && !tally.is_out_of_patience();
    Ok(Report { cancelled, ..tally.report(comparison, method, done < count && !cancelled) })
}

/// Also returns how many of the numbers it tried.
fn run_stretch(
    comparison: &Comparison,
    grounds: &[Ground],
    numbers: Range<u64>,
    seed: Option<u64>,
    cutoff: &AtomicU64,
) -> Result<(Tally, u64), CompareError> {
    let (mut judge, mut tally) = (Judge::new(comparison, grounds), Tally::new(comparison));
    let mut case = vec![0; comparison.inputs.len()];
    for number in numbers.clone() {
        if tally.is_out_of_patience() || number >= cutoff.load(Relaxed) || comparison.should_stop()
        {
            return Ok((tally, number - numbers.start));
        }
        if let Some(seed) = seed {
            let mut random = Random::new(seed, number);
            let is_typical = number % EDGE_PERIOD != EDGE_PERIOD - 1;
            for attempt in 0..DRAWS {
                // The assumptions may rule out most edges.
                let is_uniform = is_typical || attempt >= DRAWS / 4;
                let draw = if is_uniform { Random::uniform } else { Random::edgy };
                draw(&mut random, &comparison.inputs, &mut case);
                if judge.try_case(&case, is_typical, &mut tally)? {
                    break;
                }
            }
        } else {
            inputs::nth(&comparison.inputs, number, &mut case);
            judge.try_case(&case, true, &mut tally)?;
        }
        if tally.is_out_of_patience() {
            cutoff.fetch_min(number + 1, Relaxed);
        }
    }
    Ok((tally, numbers.end - numbers.start))
}

/// Lowers each input of the difference for as long as the routines still differ.
fn shrink(
    comparison: &Comparison,
    grounds: &[Ground],
    tally: &mut Tally,
) -> Result<(), CompareError> {
    let (mut judge, mut trials) = (Judge::new(comparison, grounds), Tally::new(comparison));
    trials.difference = tally.difference.take();
    for _ in 0..SHRINKING_PASSES {
        for (at, (_, range)) in comparison.inputs.iter().enumerate() {
            let (low, bits) = (*range.start(), 128 - (range.end() - range.start()).leading_zeros());
            for step in [i128::MAX >> 1].into_iter().chain((0..bits).rev().map(|bit| 1 << bit)) {
                let Some(found) = &trials.difference else { return Ok(()) };
                if found.case[at] == low || trials.is_out_of_patience() || comparison.should_stop()
                {
                    break;
                }
                let mut case = found.case.clone();
                case[at] = (case[at] - step).max(low);
                judge.try_case(&case, false, &mut trials)?;
            }
        }
    }
    tally.difference = trials.difference;
    Ok(())
}
