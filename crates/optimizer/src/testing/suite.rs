//! Choosing the inputs that candidates are tested on: a few for each way through the routine.

use cyclescope_compare::{Case, FoundInputs, Sample, Sampler, UnsetByte};
use cyclescope_m6809::{RegisterSet, Registers};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::sandbox::{Memory, STACK_BYTES, Sandbox, TABLES_OFFSET};
use super::trial::{Source, Trial};
use crate::code::layout::Layout;
use crate::code::routine::Routine;
use crate::code::task::Task;

/// The longest call that is optimized.
pub(crate) const MAX_CYCLES: u32 = 1_000_000;
/// About how many instructions the search for inputs may run, and the inputs that it keeps.
const SEARCH_STEPS: u64 = 3_000_000;
const KEPT_STEPS: u64 = 60_000;
/// About how many instructions and bytes the trials in reserve may have.
const RESERVE_SIZE: u64 = 1_000_000;
/// This many more are kept near each input that a proof names.
const RESERVE_NEAR_NAMED: usize = 200;
const DRAWS: usize = 12_000;
const STIRS_PER_INPUT: u64 = 8;
const STIRRING_STEPS: u64 = 500_000;
const TYPICAL_TRIALS: usize = 48;
/// This many trials are kept whatever they show, since the same path can hide other mistakes.
const SPARE_TRIALS: usize = 500;
const FEW_STEPS: u32 = 4000;
const TRIALS_PER_PASS: u8 = 4;
/// Later passes of a loop count as the same.
const PASSES_TOLD_APART: u16 = 48;

#[derive(Clone, Default)]
pub(crate) struct Suite {
    pub(crate) trials: Vec<Trial>,
    /// The indexes of a few that between them take every branch.
    pub(crate) few: Vec<usize>,
    /// The lines of the original that reached hardware.
    pub(crate) hardware_lines: Vec<usize>,
    seen: FxHashMap<Feature, u8>,
    steps: u64,
    most_cycles: u32,
    reserve_size: u64,
}

/// Which trials to add: those for some inputs that a proof named, and those near them.
#[derive(Clone, Copy)]
pub(crate) struct Wish<'a> {
    pub(crate) named: &'a [Case],
    pub(crate) found: &'a FoundInputs,
    /// The candidate that they are wanted for. With none, all other inputs are looked at too.
    pub(crate) rival: Option<&'a Routine>,
    pub(crate) is_own_entry: bool,
}

/// Something that a trial may be the first to show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    /// One line came after another. A branch forwards counts apart in each pass.
    Edge(usize, usize, u16),
    /// A line was reached with these flags, in this pass.
    Flags(usize, u8, u16),
    /// A line was reached this many times.
    Pass(usize, u16),
}

struct Gatherer<'a> {
    suite: &'a mut Suite,
    task: &'a Task,
    sandbox: Sandbox<'a>,
    is_own_entry: bool,
    /// How many trials the suite had before.
    first_index: usize,
    /// The samples that showed something new, each with the addresses that it used.
    parents: Vec<(Sample, Vec<(u16, u8)>)>,
    /// The inputs that the next trial keeps although it may not read them. Without those, a candidate
    /// could tell it from its parent by bytes that the original never gets to.
    wanted: Vec<(u16, u8)>,
    work: u64,
}

impl Suite {
    /// Adds trials that start at one entry.
    pub(crate) fn gather(
        &mut self,
        task: &Task,
        sampler: &mut Sampler,
        Wish { named, found, rival, is_own_entry }: Wish,
        random: &mut Rng,
    ) {
        let (mut sandbox, mut layout) = (Sandbox::new(task), Layout::default());
        let loaded = layout
            .place(&task.original, task)
            .and_then(|()| sandbox.load_routine(&task.original, &layout));
        if loaded.is_none() {
            return;
        }
        let mut gatherer = Gatherer {
            first_index: self.trials.len(),
            suite: self,
            task,
            sandbox,
            is_own_entry,
            parents: Vec::new(),
            wanted: Vec::new(),
            work: 0,
        };
        let values = task.original.lines.iter().filter_map(|line| line.immediate());
        let words = Vec::from_iter(values.map(|value| value.number));
        for case in named {
            let sample = sampler.adopt(random.u64(..), case, found);
            let rivals_inputs =
                sample.as_ref().zip(rival).and_then(|(own, rival)| inputs_of(rival, own, task));
            gatherer.wanted = rivals_inputs.unwrap_or_default();
            gatherer.add(sample, Source::Rare, true);
            // A proof's inputs are mostly zeros, which hide mistakes. So each is stirred first.
            let Some(last) = gatherer.parents.last().cloned() else { continue };
            let cost = last.0.cycles + last.0.bytes.len() as u64 / 16 + 100;
            let (index, stirs) = (
                gatherer.parents.len() - 1,
                (STIRS_PER_INPUT * last.1.len() as u64).min(STIRRING_STEPS / cost),
            );
            (0..stirs).for_each(|_| drop(gatherer.vary(index, sampler, &words, random)));
            let (stirred, _) = std::mem::replace(&mut gatherer.parents[index], last);
            gatherer.add(Some(stirred), Source::Rare, true);
        }
        let draws = rival.is_none();
        let share = if draws { 1 } else { 8 };
        for number in 0..DRAWS / share {
            if gatherer.work > SEARCH_STEPS / share as u64 {
                break;
            }
            let trials = gatherer.suite.trials.iter().take(2 * SPARE_TRIALS);
            let typical =
                || trials.filter(|own| own.source == Source::Typical).map(|own| own.steps);
            let wants_typical = draws && is_own_entry && number < DRAWS / 4 && {
                let steps = Vec::from_iter(typical());
                steps.len() < TYPICAL_TRIALS && steps.iter().sum::<u32>() < KEPT_STEPS as u32 / 4
            };
            if wants_typical && number % 2 == 0 {
                gatherer.add(sampler.draw(random.u64(..), true), Source::Typical, false);
            } else if draws && (gatherer.parents.is_empty() || number % 4 == 1) {
                gatherer.add(
                    sampler.draw(random.u64(..), random.u8(..4) == 0),
                    Source::Rare,
                    false,
                );
            } else if !gatherer.parents.is_empty() {
                // The latest parents have reached the rarest paths.
                let count = gatherer.parents.len();
                let index = match random.u8(..5) {
                    0 => random.usize(..count.min(2 * named.len().max(1))),
                    1 | 2 => 1.min(count - 1),
                    _ => random.usize(..count).max(random.usize(..count)),
                };
                let parents_inputs = gatherer.parents[index].1.clone();
                let sample = gatherer.vary(index, sampler, &words, random);
                gatherer.wanted = parents_inputs;
                gatherer.add(sample, Source::Rare, false);
            }
        }
    }

    /// What some return must leave as the original does.
    pub(crate) fn compared(&self) -> RegisterSet {
        self.trials.iter().map(|trial| trial.compared).collect()
    }
}

impl Gatherer<'_> {
    /// A sample near a parent. If it takes the same cycles, it also takes the parent's place.
    fn vary(
        &mut self,
        index: usize,
        sampler: &mut Sampler,
        words: &[u16],
        random: &mut Rng,
    ) -> Option<Sample> {
        let (parent, inputs) = &self.parents[index];
        let is_read = |address| inputs.binary_search_by_key(&address, |own| own.0).is_ok();
        let sample = sampler.vary(random.u64(..), parent, words, &is_read)?;
        if sample.cycles == parent.cycles {
            let mut trial = unrecorded(&sample, Source::Rare);
            self.sandbox.record(&mut trial, MAX_CYCLES, None)?;
            self.parents[index] = (sample.clone(), trial.inputs);
        }
        Some(sample)
    }

    fn add(&mut self, sample: Option<Sample>, source: Source, is_named: bool) {
        self.work += 100;
        let wanted = std::mem::take(&mut self.wanted);
        let Some(sample) = sample else { return };
        let (mut features, mut hardware_lines) = (Vec::new(), Vec::new());
        let mut passes = vec![0; self.task.original.lines.len()];
        let (mut previous, mut accesses) = (0, 0);
        let mut watcher = |line: usize, registers: &Registers, memory: &Memory| {
            if passes[line] < PASSES_TOLD_APART {
                passes[line] += 1;
                features.push(Feature::Flags(line, registers.cc & 0x0F, passes[line]));
                features.push(Feature::Pass(line, passes[line]));
            }
            if passes[line] < 3 || line != previous + 1 {
                features.push(Feature::Edge(
                    previous,
                    line,
                    passes[previous] * u16::from(line > previous + 1),
                ));
            }
            if std::mem::replace(&mut accesses, memory.accesses.len()) != memory.accesses.len() {
                hardware_lines.push(previous);
            }
            previous = line;
        };
        let mut trial =
            unrecorded(&sample, if self.is_own_entry { source } else { Source::OtherEntry });
        let given = trial.inputs.clone();
        let is_recorded = self.sandbox.record(&mut trial, MAX_CYCLES, Some(&mut watcher)).is_some();
        self.work += u64::from(trial.steps) * 2 + given.len() as u64 / 4;
        if !is_recorded || !self.is_usable(&trial, &sample) {
            return;
        }
        for (address, expected) in &mut trial.results {
            expected.take_if(|_| sample.uncompared.contains(address));
        }
        let used = trial.inputs.clone();
        let has = |inputs: &[(u16, u8)], address: u16| {
            inputs.binary_search_by_key(&address, |own| own.0).is_ok()
        };
        let is_wanted = |own: &&(u16, u8)| !has(&used, own.0) && has(&wanted, own.0);
        trial.inputs.splice(..0, given.iter().filter(is_wanted).copied());

        let suite = &mut *self.suite;
        let count = |own: &Feature| suite.seen.get(own).copied().unwrap_or(0);
        let has_new_edge =
            features.iter().any(|own| matches!(own, Feature::Edge(..)) && count(own) == 0);
        let is_rare = |own: &Feature| match own {
            Feature::Edge(..) | Feature::Pass(..) => count(own) < 16,
            Feature::Flags(_, _, pass) => count(own) < if *pass == 1 { 3 } else { 1 },
        };
        let is_slowest = self.is_own_entry && trial.cycles > suite.most_cycles;
        suite.most_cycles = if is_slowest { trial.cycles } else { suite.most_cycles };
        let has_room = suite.steps < KEPT_STEPS;
        // Few inputs get to the end of a loop that can be left early, and each pass needs its tests.
        let is_deep = features
            .iter()
            .any(|own| matches!(own, Feature::Pass(..)) && count(own) < TRIALS_PER_PASS);
        let is_telling = is_named
            || has_new_edge
            || is_slowest
            || has_room && features.iter().any(is_rare)
            || is_deep;
        let is_spare = suite.trials.len() < SPARE_TRIALS && suite.steps < KEPT_STEPS / 3;
        if !is_telling && !is_spare && trial.source != Source::Typical {
            if suite.reserve_size < RESERVE_SIZE
                || suite.trials.len() < self.first_index + RESERVE_NEAR_NAMED
            {
                suite.reserve_size += u64::from(trial.steps) + trial.inputs.len() as u64;
                suite.trials.push(Trial { is_reserve: true, ..trial });
            }
            return;
        }
        features.dedup();
        for feature in features {
            let count = suite.seen.entry(feature).or_default();
            *count = count.saturating_add(1);
        }
        let few_steps: u32 = suite.few.iter().map(|&own| suite.trials[own].steps).sum();
        if is_named
            || (has_new_edge || is_deep) && few_steps < FEW_STEPS
            || suite.few.len() < 8 && suite.steps < KEPT_STEPS / 20
        {
            suite.few.push(suite.trials.len());
        }
        hardware_lines.retain(|line| !suite.hardware_lines.contains(line));
        suite.hardware_lines.append(&mut hardware_lines);
        suite.steps += u64::from(trial.steps);
        suite.trials.push(trial);
        if is_telling {
            self.parents.push((sample, used));
        }
    }

    /// It must end as the sampler saw it end, and keep clear of where candidates keep things.
    fn is_usable(&self, trial: &Trial, sample: &Sample) -> bool {
        let stack = trial.entry.s.saturating_sub(STACK_BYTES)..sample.lowest_s;
        let tables = self.task.workspace + TABLES_OFFSET..=self.task.workspace + 0xFFF;
        !RegisterSet::differing(&trial.end, &sample.end).overlaps(trial.compared)
            && !trial.inputs.iter().any(|(at, _)| stack.contains(at) || tables.contains(at))
    }
}

/// The bytes that a candidate reads, which may be more than the original does.
fn inputs_of(rival: &Routine, sample: &Sample, task: &Task) -> Option<Vec<(u16, u8)>> {
    let (mut sandbox, mut layout) = (Sandbox::new(task), Layout::default());
    layout.place(rival, task)?;
    sandbox.load_routine(rival, &layout)?;
    let mut trial = unrecorded(sample, Source::Rare);
    sandbox.record(&mut trial, MAX_CYCLES, None).map(|()| trial.inputs)
}

fn unrecorded(sample: &Sample, source: Source) -> Trial {
    let mut trial = Trial {
        entry: sample.entry,
        end: sample.end,
        compared: sample.compared,
        source,
        ..Trial::default()
    };
    for &(place, byte) in &sample.bytes {
        match place {
            UnsetByte::Memory(address) => trial.inputs.push((address, byte)),
            UnsetByte::Hardware { .. } => trial.readings.push((place, byte)),
        }
    }
    trial
}
