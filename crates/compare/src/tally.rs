//! The sums of a stretch of calls. Stretches are merged in order, so ties go to the earliest.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use cyclescope_expr::Location;
use cyclescope_flow::AddressSet;
use cyclescope_m6809::{Register, RegisterSet};

use crate::case::UnsetByte;
use crate::evidence::RouteCounts;
use crate::interrupts::{ENTRY_FLAGS, MASKS};
use crate::question::{Found, Question};
use crate::report::Gap;
use crate::run::entry_state::EntryState;
use crate::sets;
use crate::{
    Case, Conditions, Contender, Cost, Difference, Fault, Finding, FoundInputs, Method, Obstacle,
    Others, Pointer, Report, TimingChange, layout,
};

/// The cycles that failed calls may take before the rest of the inputs are given up.
const MAX_WASTED_CYCLES: u64 = 30_000_000;

const POINTERS: [Pointer; 4] = [
    Pointer::Register(Register::X),
    Pointer::Register(Register::Y),
    Pointer::Register(Register::U),
    Pointer::Other,
];

#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub(crate) inputs: u64,
    pub(crate) differences: u64,
    pub(crate) difference: Option<Difference>,
    pub(crate) timing_change: Option<TimingChange>,
    pub(crate) other_registers: RegisterSet,
    pub(crate) other_memory: AddressSet,
    /// The cycles of all calls, and of those that failed.
    pub(crate) cycles: u64,
    pub(crate) wasted_cycles: u64,
    /// How many inputs were left out for where their pointers point.
    pub(crate) stray_pointers: u64,
    pub(crate) has_pointers: bool,
    /// The unset places that mattered, but for the memory that pointers reached.
    pub(crate) unset_registers: RegisterSet,
    pub(crate) unset_bytes: AddressSet,
    pub(crate) hardware_reads: BTreeSet<UnsetByte>,
    /// For X, Y, U and any other pointer, the lowest and highest offset of that memory.
    pub(crate) pointed: [Option<[i16; 2]>; 4],
    pub(crate) gap: Option<Gap>,
    pub(crate) routines: Vec<RoutineTally>,
}

#[derive(Clone, Default)]
pub(crate) struct RoutineTally {
    histogram: BTreeMap<u64, u64>,
    best: Option<(u64, Case)>,
    worst: Option<(u64, Case)>,
    slowest: Option<(u64, Case)>,
    findings: Vec<Finding>,
    pub(crate) stack: u16,
    pub(crate) clobbers: RegisterSet,
    pub(crate) writes: AddressSet,
    pub(crate) unset_registers: RegisterSet,
    pub(crate) unset_memory: AddressSet,
    pub(crate) constants: AddressSet,
    pub(crate) routes: RouteCounts,
    /// Whether an interrupt could break it, which is a finding only for a rival.
    pub(crate) is_interrupt_unsafe: bool,
}

#[inline]
fn keep_if(
    kept: &mut Option<(u64, Case)>,
    beats: fn(&u64, &u64) -> bool,
    cycles: u64,
    case: impl FnOnce() -> Case,
) {
    if kept.as_ref().is_none_or(|(record, _)| beats(&cycles, record)) {
        *kept = Some((cycles, case()));
    }
}

impl RoutineTally {
    pub(crate) fn count(&mut self, cycles: u64, case: &impl Fn() -> Case, is_typical: bool) {
        keep_if(&mut self.slowest, u64::gt, cycles, case);
        if is_typical {
            *self.histogram.entry(cycles).or_default() += 1;
            keep_if(&mut self.best, u64::lt, cycles, case);
            keep_if(&mut self.worst, u64::gt, cycles, case);
        }
    }

    /// Counts a fault. Only the first of each kind keeps its input.
    pub(crate) fn find(&mut self, fault: Fault, count: u64, case: impl FnOnce() -> Case) {
        let kind = discriminant(&fault);
        match self.findings.iter_mut().find(|known| discriminant(&known.fault) == kind) {
            Some(known) => known.count.0 += count,
            None => self.findings.push(Finding { fault, case: case(), count: count.into() }),
        }
    }

    fn merge(&mut self, later: Self) {
        for (cycles, count) in later.histogram {
            *self.histogram.entry(cycles).or_default() += count;
        }
        for (kept, record, beats) in [
            (&mut self.best, later.best, u64::lt as fn(&u64, &u64) -> bool),
            (&mut self.worst, later.worst, u64::gt),
            (&mut self.slowest, later.slowest, u64::gt),
        ] {
            if let Some((cycles, case)) = record {
                keep_if(kept, beats, cycles, || case);
            }
        }
        for Finding { fault, case, count } in later.findings {
            self.find(fault, count.to_u64().unwrap_or(u64::MAX), || case);
        }
        self.is_interrupt_unsafe |= later.is_interrupt_unsafe;
        self.constants.merge(&later.constants);
        self.routes.merge(later.routes);
        self.stack = self.stack.max(later.stack);
        self.clobbers |= later.clobbers;
        self.unset_registers |= later.unset_registers;
        self.writes.merge(&later.writes);
        self.unset_memory.merge(&later.unset_memory);
    }
}

impl Tally {
    pub(crate) fn new(routines: usize) -> Self {
        Self { routines: vec![RoutineTally::default(); routines], ..Self::default() }
    }

    pub(crate) fn note_pointed(&mut self, pointer: Pointer, [low, high]: [i16; 2]) {
        let index = POINTERS.iter().position(|&own| own == pointer).unwrap_or(POINTERS.len() - 1);
        let [lowest, highest] = self.pointed[index].get_or_insert([low, high]);
        *lowest = low.min(*lowest);
        *highest = high.max(*highest);
    }

    /// The unset places that have mattered, as inputs.
    pub(crate) fn found(&self) -> Found {
        let memory = self.unset_bytes.iter().map(UnsetByte::Memory);
        Found {
            registers: self.unset_registers & !RegisterSet::flags(MASKS),
            bytes: memory.chain(self.hardware_reads.iter().copied()).collect(),
            has_pointed_memory: self.pointed.iter().any(Option::is_some),
            has_unplaced_bytes: false,
        }
    }

    /// The inputs on which something was wrong.
    pub(crate) fn suspects(&self) -> Vec<Case> {
        let findings = (0..self.routines.len()).flat_map(|index| self.findings(index));
        let difference = self.difference.iter().map(|own| own.case.clone());
        difference.chain(findings.map(|own| own.case.clone())).collect()
    }

    /// A first routine that an interrupt would break shows that its callers mask them.
    pub(crate) fn findings(&self, routine: usize) -> impl Iterator<Item = &Finding> {
        let are_masked = self.routines[0].is_interrupt_unsafe;
        let findings = self.routines[routine].findings.iter();
        findings.filter(move |own| !(are_masked && matches!(own.fault, Fault::InterruptUnsafe(_))))
    }

    pub(crate) fn has_wasted_too_much(&self) -> bool {
        self.wasted_cycles >= MAX_WASTED_CYCLES
    }

    pub(crate) fn is_smallest(&self, case: &Case) -> bool {
        self.difference.as_ref().is_none_or(|known| *case < known.case)
    }

    /// Keeps the change with the smallest input.
    pub(crate) fn note_timing_change(&mut self, change: TimingChange) {
        if self.timing_change.as_ref().is_none_or(|known| change.case < known.case) {
            self.timing_change = Some(change);
        }
    }

    pub(crate) fn merge(&mut self, later: Self) {
        self.inputs += later.inputs;
        self.differences += later.differences;
        if let Some(difference) = later.difference.filter(|found| self.is_smallest(&found.case)) {
            self.difference = Some(difference);
        }
        if let Some(change) = later.timing_change {
            self.note_timing_change(change);
        }
        self.other_registers |= later.other_registers;
        self.other_memory.merge(&later.other_memory);
        self.cycles = self.cycles.saturating_add(later.cycles);
        self.stray_pointers += later.stray_pointers;
        self.has_pointers |= later.has_pointers;
        self.unset_registers |= later.unset_registers;
        self.unset_bytes.merge(&later.unset_bytes);
        self.hardware_reads.extend(later.hardware_reads);
        for (pointer, offsets) in POINTERS.into_iter().zip(later.pointed) {
            offsets.inspect(|&offsets| self.note_pointed(pointer, offsets));
        }
        self.gap = self.gap.or(later.gap);
        self.wasted_cycles = self.wasted_cycles.saturating_add(later.wasted_cycles);
        self.routines.iter_mut().zip(later.routines).for_each(|(own, later)| own.merge(later));
    }

    /// Whether a whole machine supplied what should have been an input, so that not every input
    /// can have been tried.
    pub(crate) fn has_gap(&self, question: &Question) -> bool {
        self.gap.is_some() && question.is_free()
    }

    pub(crate) fn report(self, question: &Question, method: Method, gave_up: bool) -> Report {
        let gap = self.gap.filter(|_| self.has_gap(question));
        let method = if gap.is_some() { Method::Sampled } else { method };
        let contenders = question.comparison.contenders.iter().enumerate();
        Report {
            method,
            no_proof: gap.map(obstacle),
            found: self.found_inputs(question),
            conditions: self.conditions(question),
            inputs: self.inputs.into(),
            differences: self.differences.into(),
            other_differences: locations(self.other_registers, &self.other_memory),
            costs: contenders.map(|(index, own)| self.cost(index, own, method)).collect(),
            has_counts: true,
            difference: self.difference,
            timing_change: self.timing_change,
            gave_up,
            cancelled: false,
            stopped: None,
        }
    }

    fn cost(&self, index: usize, contender: &Contender, method: Method) -> Cost {
        let (own, call) = (&self.routines[index], &contender.call);
        let histogram = own.histogram.iter().map(|(&cycles, &count)| (cycles, count.into()));
        let never_clobbered =
            if call.entry_kind.is_interrupt() { ENTRY_FLAGS } else { RegisterSet::NONE };
        let has_evidence =
            matches!(method, Method::Sampled | Method::Replayed) && own.routes.calls() > 0;
        Cost {
            bytes: contender.bytes.unwrap_or_else(|| layout::size(contender)),
            sampled_mean: None,
            histogram: histogram.collect(),
            paths: Vec::new(),
            best: own.best.clone(),
            worst: own.worst.clone(),
            slowest: own.slowest.clone(),
            stack: own.stack,
            clobbers: sets::members(own.clobbers & !never_clobbered).collect(),
            writes: sets::blocks(&own.writes),
            unset: locations(own.unset_registers & !RegisterSet::flags(MASKS), &own.unset_memory),
            evidence: has_evidence
                .then(|| own.routes.evidence(layout::outline(contender), &call.exits)),
            findings: self.findings(index).cloned().collect(),
        }
    }

    fn found_inputs(&self, question: &Question) -> FoundInputs {
        if question.comparison.others == Others::Fixed {
            return FoundInputs::default();
        }
        let (mut memory, mut hardware) = (self.unset_bytes.clone(), BTreeSet::new());
        for place in question.found.bytes.iter().chain(&self.hardware_reads) {
            match *place {
                UnsetByte::Memory(address) => memory.insert(address),
                UnsetByte::Hardware { address, .. } => hardware.insert(address),
            };
        }
        let pointed = POINTERS.into_iter().zip(self.pointed);
        FoundInputs {
            registers: sets::members(question.found.registers).collect(),
            memory: sets::blocks(&memory),
            hardware: hardware.into_iter().collect(),
            pointed: pointed.filter_map(|(pointer, offsets)| Some((pointer, offsets?))).collect(),
        }
    }

    fn conditions(&self, question: &Question) -> Conditions {
        let starts = Vec::from_iter(question.states.iter().map(|state| &state.space));
        let entry_kind = question.comparison.contenders[0].call.entry_kind;
        let Some(first) = starts.first() else {
            return Conditions { entry_kind, ..Conditions::default() };
        };
        let is_fixed = question.comparison.others == Others::Fixed
            && !question.comparison.contenders[0].call.keeps_registers;
        let registers = sets::members(self.unset_registers & !RegisterSet::flags(MASKS));
        let memory = self.unset_bytes.iter().map(|address| Location::Memory(address, 1));
        let value = |location: Location| match location {
            Location::Memory(address, _) => first.bytes[usize::from(address)],
            _ => 0,
        };
        Conditions {
            direct_pages: question
                .states
                .iter()
                .filter_map(EntryState::usual_direct_page)
                .collect(),
            entry_kind,
            s: first.registers.s,
            constants: self.routines.iter().map(|own| sets::blocks(&own.constants)).collect(),
            fixed: registers.chain(memory).filter(|_| is_fixed).map(|at| (at, value(at))).collect(),
            has_pointers: self.has_pointers || self.stray_pointers > 0,
            has_masks: self.unset_registers.overlaps(RegisterSet::flags(MASKS)),
        }
    }
}

fn locations(registers: RegisterSet, memory: &AddressSet) -> Vec<Location> {
    sets::members(registers).chain(sets::blocks(memory)).collect()
}

fn obstacle(gap: Gap) -> Obstacle {
    let consequence = match gap {
        Gap::Hardware => "whose hardware then answers its reads",
        Gap::Interrupt => "which then interrupts it at one moment only",
        Gap::HiddenRam => "and reads RAM that lies under the ROM at its entry",
    };
    Obstacle::Beyond(format!("a call needs the whole machine, {consequence}"))
}
