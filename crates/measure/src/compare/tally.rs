//! The sums of a stretch of calls. Stretches are merged in order, so ties go to the earliest.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::sets::{self, AddressSet, RegisterSet};
use super::{Case, Comparison, Cost, Difference, Finding, Method, Report, size};
use crate::compare::flat::Flat;

/// The cycles that failed calls may take before the rest of the inputs are given up.
const PATIENCE: u64 = 30_000_000;

#[derive(Clone, Default)]
pub(super) struct Tally {
    pub(super) inputs: u64,
    pub(super) differences: u64,
    pub(super) difference: Option<Difference>,
    pub(super) other_registers: RegisterSet,
    pub(super) other_memory: AddressSet,
    pub(super) wasted_cycles: u64,
    pub(super) routines: Vec<RoutineTally>,
}

#[derive(Clone, Default)]
pub(super) struct RoutineTally {
    histogram: BTreeMap<u64, u64>,
    best: Option<(u64, Case)>,
    worst: Option<(u64, Case)>,
    slowest: Option<(u64, Case)>,
    findings: Vec<Finding>,
    pub(super) stack: u16,
    pub(super) clobbers: RegisterSet,
    pub(super) writes: AddressSet,
    pub(super) unset_registers: RegisterSet,
    pub(super) unset_memory: AddressSet,
    /// Hashes of the paths whose origins have been followed.
    pub(super) paths: AddressSet,
}

#[inline]
fn keep_if(
    kept: &mut Option<(u64, Case)>,
    beats: fn(&u64, &u64) -> bool,
    cycles: u64,
    case: &[i128],
) {
    if kept.as_ref().is_none_or(|(record, _)| beats(&cycles, record)) {
        *kept = Some((cycles, case.to_vec()));
    }
}

impl RoutineTally {
    pub(super) fn count(&mut self, cycles: u64, case: &[i128], is_typical: bool) {
        keep_if(&mut self.slowest, u64::gt, cycles, case);
        if is_typical {
            *self.histogram.entry(cycles).or_default() += 1;
            keep_if(&mut self.best, u64::lt, cycles, case);
            keep_if(&mut self.worst, u64::gt, cycles, case);
        }
    }

    pub(super) fn find(&mut self, finding: Finding) {
        let kind = discriminant(&finding.fault);
        match self.findings.iter_mut().find(|known| discriminant(&known.fault) == kind) {
            Some(known) => known.count.0 += finding.count.0,
            None => self.findings.push(finding),
        }
    }

    fn merge(&mut self, later: Self) {
        for (cycles, count) in later.histogram {
            *self.histogram.entry(cycles).or_default() += count;
        }
        later.best.inspect(|(cycles, case)| keep_if(&mut self.best, u64::lt, *cycles, case));
        later.worst.inspect(|(cycles, case)| keep_if(&mut self.worst, u64::gt, *cycles, case));
        later.slowest.inspect(|(cycles, case)| keep_if(&mut self.slowest, u64::gt, *cycles, case));
        later.findings.into_iter().for_each(|finding| self.find(finding));
        self.stack = self.stack.max(later.stack);
        self.clobbers |= later.clobbers;
        self.unset_registers |= later.unset_registers;
        self.writes.merge(&later.writes);
        self.unset_memory.merge(&later.unset_memory);
    }
}

impl Tally {
    pub(super) fn new(comparison: &Comparison) -> Self {
        let routines = vec![RoutineTally::default(); comparison.contenders.len()];
        Self { routines, ..Self::default() }
    }

    pub(super) fn is_out_of_patience(&self) -> bool {
        self.wasted_cycles >= PATIENCE
    }

    pub(super) fn is_smallest(&self, case: &[i128]) -> bool {
        self.difference.as_ref().is_none_or(|known| case < known.case.as_slice())
    }

    pub(super) fn merge(&mut self, later: Self) {
        self.inputs += later.inputs;
        self.differences += later.differences;
        if let Some(difference) = later.difference.filter(|found| self.is_smallest(&found.case)) {
            self.difference = Some(difference);
        }
        self.other_registers |= later.other_registers;
        self.other_memory.merge(&later.other_memory);
        self.wasted_cycles = self.wasted_cycles.saturating_add(later.wasted_cycles);
        self.routines.iter_mut().zip(later.routines).for_each(|(own, later)| own.merge(later));
    }

    pub(super) fn report(self, comparison: &Comparison, method: Method, gave_up: bool) -> Report {
        let both = |registers, memory: &AddressSet| {
            Vec::from_iter(sets::members(registers).chain(memory.blocks()))
        };
        let costs =
            self.routines.into_iter().zip(&comparison.contenders).map(|(own, contender)| {
                let direct_page = contender.call.plain_registers(&contender.session).dp;
                Cost {
                    bytes: size::bytes(
                        &contender.call,
                        direct_page,
                        &Flat::of(&contender.session).bytes,
                    ),
                    histogram: own
                        .histogram
                        .into_iter()
                        .map(|(cycles, count)| (cycles, count.into()))
                        .collect(),
                    paths: Vec::new(),
                    best: own.best,
                    worst: own.worst,
                    slowest: own.slowest,
                    stack: own.stack,
                    clobbers: sets::members(own.clobbers).collect(),
                    writes: own.writes.blocks(),
                    unset: both(own.unset_registers, &own.unset_memory),
                    findings: own.findings,
                }
            });
        Report {
            method,
            inputs: self.inputs.into(),
            differences: self.differences.into(),
            difference: self.difference,
            other_differences: both(self.other_registers, &self.other_memory),
            costs: costs.collect(),
            gave_up,
            cancelled: false,
            stopped: None,
        }
    }
}
