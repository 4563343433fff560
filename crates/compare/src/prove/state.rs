//! The machine on some of the inputs, and how such states become one.

use std::collections::BTreeMap;

use cyclescope_prover::{Abort, Memory, Path, Registers, Term};

use super::hardware_log::HardwareLog;
use crate::interrupts::InterruptWatch;

/// After this many branches a path is taken to be in a loop. Its counter is then made a constant
/// where a branch settles it, or each exit would keep a sum of its own.
const SPLITS_OF_A_LOOP: usize = 8;
/// Up to this many states are merged in the reverse of the order in which they parted.
const FEW_STATES: usize = 16;

#[derive(Clone)]
pub(super) struct State<'t> {
    /// The inputs that lead here.
    pub(super) path: Path<'t>,
    pub(super) registers: Registers<'t>,
    pub(super) memory: Memory<'t>,
    pub(super) hardware: HardwareLog<'t>,
    /// Once it has ended: 0 for a return, and else its exit's index plus one.
    pub(super) exit: Term<'t>,
    /// Once it has ended, the lowest that S has been.
    pub(super) lowest_s: Term<'t>,
    /// The cycles at the latest merge, and since.
    pub(super) merged_cycles: Term<'t>,
    pub(super) later_cycles: u64,
    /// By address, how often a branch on the way has depended on hardware.
    pub(super) polls: BTreeMap<u16, u32>,
    pub(super) interrupts: Option<InterruptWatch>,
}

impl<'t> State<'t> {
    /// The parts where a condition is false, and where it is true.
    pub(super) fn split(self, condition: Term<'t>) -> [Self; 2] {
        [(self.clone(), !condition), (self, condition)].map(|(mut state, holds)| {
            state.path = state.path.and(holds);
            if state.path.depth() > SPLITS_OF_A_LOOP {
                state.registers.settle(holds);
            }
            state
        })
    }

    pub(super) fn cycles(&self) -> Term<'t> {
        self.cycles_after(0)
    }

    pub(super) fn cycles_after(&self, more: u64) -> Term<'t> {
        self.merged_cycles
            .terms()
            .sum(&[(self.merged_cycles, 1)], (self.later_cycles + more).into())
    }

    /// No input has taken more.
    pub(super) fn cycles_at_most(&self) -> u64 {
        self.merged_cycles.bounds().high as u64 + self.later_cycles
    }

    fn merge(&mut self, other: &Self) {
        let is_other = self.path.merge(&other.path);
        self.merged_cycles = is_other.select(other.cycles(), self.cycles());
        self.later_cycles = 0;
        self.registers.merge(&other.registers, is_other);
        self.memory.merge(&other.memory, is_other);
        self.hardware.merge(&other.hardware, is_other);
        self.exit = is_other.select(other.exit, self.exit);
        self.lowest_s = is_other.select(other.lowest_s, self.lowest_s);
        if let Some((own, others)) = self.interrupts.as_mut().zip(other.interrupts.as_ref()) {
            own.merge(others);
        } else if self.interrupts.is_none() {
            self.interrupts.clone_from(&other.interrupts);
        }
    }

    /// One state for the inputs of all.
    pub(super) fn merged(mut states: Vec<Self>) -> Result<Option<Self>, Abort> {
        // Many states are a loop's exits. Merging them in pairs keeps each step small.
        let are_many = states.len() > FEW_STATES;
        while are_many && states.len() > 1 {
            let mut rest = std::mem::take(&mut states).into_iter();
            while let Some(mut state) = rest.next() {
                state.exit.terms().limits().check()?;
                rest.next().inspect(|other| state.merge(other));
                states.push(state);
            }
        }
        loop {
            let pairs = (1..states.len()).flat_map(|later| (0..later).map(move |own| (own, later)));
            let depth =
                |&(own, later): &(usize, usize)| states[own].path.shared_depth(&states[later].path);
            let Some((own, later)) = pairs.max_by_key(depth) else { return Ok(states.pop()) };
            let other = states.remove(later);
            states[own].merge(&other);
        }
    }
}
