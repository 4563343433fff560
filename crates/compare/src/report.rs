//! What a comparison found.

use std::collections::BTreeMap;

use cyclescope_calls::EntryKind;
use cyclescope_expr::Location;
use cyclescope_m6809::Register;

use crate::{Case, Count, Evidence, Hazard, Obstacle};

/// How inputs were chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Every one at once, by a proof.
    Proved,
    /// Every one in turn.
    Exhaustive,
    /// Some of them.
    Sampled,
    /// The first routine's real calls.
    Replayed,
}

/// The whole result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How the inputs were chosen.
    pub method: Method,
    /// Why there is no proof, if one was tried or a sweep fell short of one.
    pub no_proof: Option<Obstacle>,
    /// What nothing set, and was found to be an input.
    pub found: FoundInputs,
    /// What the result depends on.
    pub conditions: Conditions,
    /// How many inputs met the assumptions and were covered.
    pub inputs: Count,
    /// How many of those gave different results.
    pub differences: Count,
    /// False if a proof settled the question without counting. `inputs`, `differences` and the
    /// findings' counts are then only of the inputs that were tried.
    pub has_counts: bool,
    /// The smallest that was found.
    pub difference: Option<Difference>,
    /// Unless the comparison is timed, the smallest input that was seen to change the cycles
    /// between accesses to hardware.
    pub timing_change: Option<TimingChange>,
    /// What differed without being an output.
    pub other_differences: Vec<Location>,
    /// One for each routine.
    pub costs: Vec<Cost>,
    /// Whether inputs were left out, since too much time went on calls that failed.
    pub gave_up: bool,
    /// Whether inputs were left out, since the user stopped it.
    pub cancelled: bool,
    /// Why the replayed program stopped early, if it did.
    pub stopped: Option<String>,
}

/// The inputs that nobody stated.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundInputs {
    /// Registers and flags, in the order in which a [`Case`] has their values.
    pub registers: Vec<Location>,
    /// Blocks of memory.
    pub memory: Vec<Location>,
    /// The hardware registers that are read.
    pub hardware: Vec<u16>,
    /// Memory that is reached through each pointer, with the lowest and highest offset.
    pub pointed: Vec<(Pointer, [i16; 2])>,
}

/// Where a pointer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    /// This register, at the entry.
    Register(Register),
    /// Memory, or an accumulator.
    Other,
}

/// What was taken for granted, and mattered.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Conditions {
    /// DP at the entry of each routine for which nothing sets it.
    pub direct_pages: Vec<u8>,
    /// How the routines are entered.
    pub entry_kind: EntryKind,
    /// S at the first routine's entry.
    pub s: u16,
    /// For each routine, the blocks of its image that it reads and that were taken for constants.
    pub constants: Vec<Vec<Location>>,
    /// With [`Others::Fixed`](super::Others), the unset places that were read, with their values.
    pub fixed: Vec<(Location, u8)>,
    /// Whether pointers were kept away from code, the stack and hardware.
    pub has_pointers: bool,
    /// Whether the interrupt masks at the entry were read, or kept by only some routines.
    pub has_masks: bool,
}

/// What a whole machine supplied that should have been an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    Hardware,
    Interrupt,
    HiddenRam,
}

/// What the hardware can notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HardwareAccess {
    /// A read of this register.
    Read(u16),
    /// A write of this byte to a register, or to ROM.
    Write(u16, u8),
    /// `SYNC` or `CWAI`.
    Wait,
}

/// The time from one access to hardware until the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interval {
    /// How many accesses come before the earlier one.
    pub index: usize,
    /// The earlier access and the later.
    pub accesses: [HardwareAccess; 2],
    /// The cycles from one to the other, less any waiting and interrupts.
    pub cycles: u64,
}

/// An input on which routines make the same two accesses to hardware at different intervals.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimingChange {
    /// The input.
    pub case: Case,
    /// Each routine's interval there, or `None` for a third routine whose accesses have ended.
    pub intervals: Vec<Option<Interval>>,
}

/// An input on which routines disagree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The input.
    pub case: Case,
    /// Each output's name, and every routine's value for it.
    pub outputs: Vec<(String, Vec<Value>)>,
}

/// What an output held.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// Up to 15 bytes.
    Number(i128),
    /// More.
    Block(Vec<u8>),
    /// The index of a region's exit, or `None` for a return.
    Exit(Option<usize>),
    /// The address that a call returns to.
    Address(u16),
    /// The index of the first access to hardware that differs, and the accesses from there.
    Hardware(usize, Vec<HardwareAccess>),
    /// The first interval between accesses to hardware that differs, if the routine has it.
    Timing(Option<Interval>),
}

/// One routine's figures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cost {
    /// The size of the code that its entry leads to, without what it calls.
    pub bytes: usize,
    /// How many finished calls took each number of cycles. Edge samples are left out.
    pub histogram: BTreeMap<u64, Count>,
    /// The mean of samples, if a proof could not count. The histogram is then of those samples,
    /// but `best` and `worst` are exact.
    pub sampled_mean: Option<f64>,
    /// Its paths, cheapest first, if a proof was asked to list them.
    pub paths: Vec<Path>,
    /// The histogram's fewest cycles, with the first input that took them.
    pub best: Option<(u64, Case)>,
    /// Its most cycles, likewise.
    pub worst: Option<(u64, Case)>,
    /// The most cycles of any finished call, edge samples included.
    pub slowest: Option<(u64, Case)>,
    /// The most bytes pushed below the return address.
    pub stack: u16,
    /// The registers and flags that it does not preserve.
    pub clobbers: Vec<Location>,
    /// What it writes outside its outputs and the dead stack.
    pub writes: Vec<Location>,
    /// What it reads although nothing set it.
    pub unset: Vec<Location>,
    /// Where its calls went, if they were samples or a replay and any finished.
    pub evidence: Option<Evidence>,
    /// The first input that showed each kind of fault.
    pub findings: Vec<Finding>,
}

/// One way through a routine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Path {
    /// What it costs.
    pub cycles: u64,
    /// How many inputs take it.
    pub inputs: Count,
    /// The smallest of those.
    pub example: Case,
}

/// A fault, with its input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What happened.
    pub fault: Fault,
    /// The first input on which it did.
    pub case: Case,
    /// On how many inputs this kind of fault showed.
    pub count: Count,
}

/// What can go wrong in a call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// It was still running, at this address.
    NeverReturns(u16),
    /// The machine stopped, for this reason.
    Crashes(String),
    /// It returned with S this far above where it should be.
    UnbalancedStack(i16),
    /// The instruction at this address is an `RTI` in a subroutine, or another return in a handler.
    WrongReturn(u16),
    /// The output with this index held the first value, and not the second.
    Unexpected(usize, i128, i128),
    /// An interrupt would break it, and would not break the first routine.
    InterruptUnsafe(Hazard),
}

impl Report {
    /// Whether nothing differed, but the first routine failed on some inputs and no rival on more.
    /// Those inputs are then unlikely to be any caller's.
    pub fn fails_alike(&self) -> bool {
        let failures = |cost: &Cost| cost.findings.iter().map(|own| &own.count).sum::<Count>().0;
        let mut faults = self.costs.iter().flat_map(|cost| &cost.findings).map(|own| &own.fault);
        self.difference.is_none()
            && !self.costs[0].findings.is_empty()
            && !faults.any(|own| matches!(own, Fault::Unexpected(..) | Fault::InterruptUnsafe(_)))
            && self.costs.iter().all(|cost| failures(cost) <= failures(&self.costs[0]))
    }
}

impl Cost {
    /// The mean cycles of a call.
    pub fn mean(&self) -> Option<f64> {
        if self.sampled_mean.is_some() {
            return self.sampled_mean;
        }
        let calls: Count = self.histogram.values().sum();
        let cycles = Count(self.histogram.iter().map(|(cycles, count)| &count.0 * cycles).sum());
        (!calls.is_zero()).then(|| cycles.ratio(&calls))
    }
}
