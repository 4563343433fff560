//! Choosing the inputs that candidates are tested on: a few for each way through the routine.

use cyclescope_compare::{Case, FoundInputs, Sample, Sampler, UnsetByte};
use cyclescope_m6809::{RegisterSet, Registers};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::sandbox::{Memory, STACK_BYTES, Sandbox, TABLES_OFFSET};
use super::trial::{Source, Trial};
use crate::code::layout::Layout;
use crate::code::task::Task;

/// The longest call that is optimized.
pub(crate) const MAX_CYCLES: u32 = 1_000_000;
/// About how many instructions the search for inputs may run, and the inputs that it keeps.
const SEARCH_STEPS: u64 = 3_000_000;
const KEPT_STEPS: u64 = 60_000;
const DRAWS: usize = 12_000;
const TYPICAL_TRIALS: usize = 48;
/// This many trials are kept whatever they show, since the same path can hide other mistakes.
const SPARE_TRIALS: usize = 500;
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
}

/// Something that a trial may be the first to show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    /// One line came after another.
    Edge(usize, usize),
    /// A line was reached with these flags, in this pass.
    Flags(usize, u8, u16),
}

struct Gatherer<'a> {
    suite: &'a mut Suite,
    task: &'a Task,
    sandbox: Sandbox<'a>,
    is_own_entry: bool,
    /// The samples that showed something new, each with the addresses that it used.
    parents: Vec<(Sample, Vec<(u16, u8)>)>,
    work: u64,
}

impl Suite {
    /// Adds trials that start at one entry: for the inputs that a proof named, and those near them.
    /// With `draws`, it looks at all inputs too.
    pub(crate) fn gather(
        &mut self,
        task: &Task,
        sampler: &mut Sampler,
        (named, found): (&[Case], &FoundInputs),
        (is_own_entry, draws): (bool, bool),
        random: &mut Rng,
    ) {
        let (mut sandbox, mut layout) = (Sandbox::new(task), Layout::default());
        let loaded = layout
            .place(&task.original, task)
            .and_then(|()| sandbox.load_routine(&task.original, &layout));
        if loaded.is_none() {
            return;
        }
        let mut gatherer =
            Gatherer { suite: self, task, sandbox, is_own_entry, parents: Vec::new(), work: 0 };
        for case in named {
            gatherer.add(sampler.adopt(random.u64(..), case, found), Source::Rare, true);
        }
        let values = task.original.lines.iter().filter_map(|line| line.immediate());
        let words = Vec::from_iter(values.map(|value| value.number));
        let share = if draws { 1 } else { 20 };
        for number in 0..DRAWS / share {
            if gatherer.work > SEARCH_STEPS / share as u64 {
                break;
            }
            let trials = gatherer.suite.trials.iter();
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
                let index = match random.u8(..4) {
                    0 => random.usize(..count.min(named.len().max(1))),
                    _ => random.usize(..count).max(random.usize(..count)),
                };
                let (parent, inputs) = &gatherer.parents[index];
                let is_read = |address| inputs.binary_search_by_key(&address, |own| own.0).is_ok();
                let sample = sampler.vary(random.u64(..), parent, &words, &is_read);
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
    fn add(&mut self, sample: Option<Sample>, source: Source, is_named: bool) {
        self.work += 100;
        let Some(sample) = sample else { return };
        let (mut features, mut hardware_lines) = (Vec::new(), Vec::new());
        let mut passes = vec![0; self.task.original.lines.len()];
        let (mut previous, mut accesses) = (0, 0);
        let mut watcher = |line: usize, registers: &Registers, memory: &Memory| {
            if passes[line] < PASSES_TOLD_APART {
                passes[line] += 1;
                features.push(Feature::Flags(line, registers.cc & 0x0F, passes[line]));
            }
            if passes[line] < 3 || line != previous + 1 {
                features.push(Feature::Edge(previous, line));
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
        self.work += u64::from(trial.steps) * 2 + given.len() as u64;
        if !is_recorded || !self.is_usable(&trial, &sample) {
            return;
        }
        for (address, expected) in &mut trial.results {
            expected.take_if(|_| sample.uncompared.contains(address));
        }
        let used = trial.inputs.clone();
        if is_named && given.len() < 1000 {
            trial.inputs.splice(..0, given);
        }

        let suite = &mut *self.suite;
        let count = |own: &Feature| suite.seen.get(own).copied().unwrap_or(0);
        let has_new_edge =
            features.iter().any(|own| matches!(own, Feature::Edge(..)) && count(own) == 0);
        let is_rare = |own: &Feature| match own {
            Feature::Edge(..) => count(own) < 12,
            Feature::Flags(_, _, pass) => count(own) < if *pass == 1 { 3 } else { 1 },
        };
        let is_slowest =
            self.is_own_entry && suite.trials.iter().all(|own| own.cycles < trial.cycles);
        let has_room = suite.steps < KEPT_STEPS;
        let is_telling =
            is_named || has_new_edge || is_slowest || has_room && features.iter().any(is_rare);
        let is_spare = suite.trials.len() < SPARE_TRIALS && suite.steps < KEPT_STEPS / 3;
        if !is_telling && !is_spare && trial.source != Source::Typical {
            return;
        }
        features.dedup();
        for feature in features {
            let count = suite.seen.entry(feature).or_default();
            *count = count.saturating_add(1);
        }
        if is_named || has_new_edge || suite.few.len() < 8 && suite.steps < KEPT_STEPS / 20 {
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
