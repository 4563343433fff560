//! The order in which states are run, so that paths that part wait for each other and go on as one.
//!
//! The deepest call and the lowest address go first. A state that jumps back waits at the end of
//! its loop, until the others have finished that pass too.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use cyclescope_calls::CallEnd;
use cyclescope_m6809::Register;
use cyclescope_prover::{Abort, Term};
use indexmap::IndexMap;

use super::hardware_log::Progress;
use super::state::State;

/// Merging states whose index registers differ would make their addresses hard to tell apart, so
/// up to this many kinds go on side by side.
const MAX_KEPT_APART: usize = 4;

/// What states must share to be merged, in the order in which they are run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    depth: Reverse<u32>,
    /// The address that it waits at, and whether it has jumped back from there.
    turn: (u16, bool),
    pc: u16,
    /// `None` if S is borrowed, and depends on the inputs.
    s: Option<u16>,
    end: CallEnd<'a>,
    hardware: Progress,
    /// Each has its own, if paths are kept apart.
    serial: Reverse<u64>,
}

pub(super) struct Schedule<'a, 't> {
    keeps_paths_apart: bool,
    waiting: BTreeMap<Key<'a>, Vec<State<'t>>>,
    /// For each address that has been jumped back to, the highest that it was jumped to from.
    loop_ends: BTreeMap<u16, u16>,
    serial: u64,
    /// How many states are waiting.
    pub(super) count: usize,
}

impl<'a, 't> Schedule<'a, 't> {
    pub(super) fn new(keeps_paths_apart: bool) -> Self {
        Self {
            keeps_paths_apart,
            waiting: BTreeMap::new(),
            loop_ends: BTreeMap::new(),
            serial: 0,
            count: 0,
        }
    }

    /// `jumped_from` is the address of the instruction that has just run, unless it was a call or
    /// a return.
    pub(super) fn add(
        &mut self,
        state: State<'t>,
        pc: u16,
        end: CallEnd<'a>,
        jumped_from: Option<u16>,
    ) {
        let turn = match jumped_from {
            Some(from) if pc <= from => {
                let loop_end = self.loop_ends.entry(pc).or_default();
                *loop_end = from.max(*loop_end);
                (*loop_end, true)
            }
            _ => (pc, false),
        };
        self.serial += u64::from(self.keeps_paths_apart);
        let s = state.registers.get(Register::S).value.constant().map(|s| s as u16);
        let hardware = state.hardware.progress.clone();
        let key = Key {
            depth: Reverse(end.depth),
            turn,
            pc,
            s,
            end,
            hardware,
            serial: Reverse(self.serial),
        };
        self.waiting.entry(key).or_default().push(state);
        self.count += 1;
    }

    /// The states that are next, with the address of their instruction.
    pub(super) fn next(&mut self) -> Result<Option<(Vec<State<'t>>, u16, CallEnd<'a>)>, Abort> {
        let Some((Key { pc, end, .. }, states)) = self.waiting.pop_first() else { return Ok(None) };
        self.count -= states.len();
        if states.len() == 1 {
            return Ok(Some((states, pc, end)));
        }
        let kind = |state: &State<'t>| {
            [Register::X, Register::Y, Register::U].map(|own| state.registers.get(own).value)
        };
        let is_kept_apart =
            HashSet::<[Term; 3]>::from_iter(states.iter().map(kind)).len() <= MAX_KEPT_APART;
        let mut kinds = IndexMap::<_, Vec<State>>::new();
        for state in states {
            kinds.entry(is_kept_apart.then(|| kind(&state))).or_default().push(state);
        }
        let merged = kinds.into_values().filter_map(|own| State::merged(own).transpose());
        Ok(Some((merged.collect::<Result<_, _>>()?, pc, end)))
    }
}
