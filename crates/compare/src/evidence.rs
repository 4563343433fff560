//! How much of a routine its samples or replayed calls put to the test.

use std::collections::BTreeMap;

use cyclescope_calls::CallEnding;

use crate::outline::Outline;
use crate::run::route::{BranchCounts, Route};

/// Where one routine's finished calls went. Edge samples count too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// How many calls there were.
    pub calls: u64,
    /// Its conditional branches and those of its callees, in the order of their addresses.
    pub branches: Vec<Branch>,
    /// A region's exits in the order given, and then its returns and tail jumps by their addresses.
    pub exits: Vec<Exit>,
}

/// A conditional branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// The instruction's address.
    pub address: u16,
    /// How often it went to its target.
    pub taken: u64,
    /// How often it went on to the next instruction.
    pub not_taken: u64,
}

/// A way out of a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exit {
    /// What kind it is.
    pub kind: ExitKind,
    /// The address of the instruction, or the address at which a region ends.
    pub address: u16,
    /// How many calls took it.
    pub calls: u64,
}

/// The kinds of [`Exit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitKind {
    /// An instruction that goes back to the caller.
    Return,
    /// A jump or a branch to the routine at this address.
    TailJump(u16),
    /// An end of a region.
    Region,
}

/// The routes of many calls, added up.
#[derive(Clone, Default)]
pub(crate) struct RouteCounts {
    branches: BranchCounts,
    /// The calls that left by the instruction at each address.
    by_instruction: BTreeMap<u16, u64>,
    /// The calls that reached the region's exit with each index.
    by_region_exit: BTreeMap<usize, u64>,
}

impl Evidence {
    /// The branches that never went both ways, with those that were never reached.
    pub fn untested(&self) -> impl Iterator<Item = &Branch> {
        self.branches.iter().filter(|branch| branch.taken == 0 || branch.not_taken == 0)
    }
}

impl RouteCounts {
    #[inline]
    pub(crate) fn count(&mut self, route: &Route, ending: CallEnding) {
        self.branches.add(&route.branches);
        match ending {
            CallEnding::Exited(index) => *self.by_region_exit.entry(index).or_default() += 1,
            _ => *self.by_instruction.entry(route.exit()).or_default() += 1,
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.branches.add(&other.branches);
        for (address, calls) in other.by_instruction {
            *self.by_instruction.entry(address).or_default() += calls;
        }
        for (index, calls) in other.by_region_exit {
            *self.by_region_exit.entry(index).or_default() += calls;
        }
    }

    pub(crate) fn calls(&self) -> u64 {
        self.by_instruction.values().chain(self.by_region_exit.values()).sum()
    }

    /// The outline adds the branches and exits that no call reached.
    pub(crate) fn evidence(&self, outline: &Outline, region_exits: &[u16]) -> Evidence {
        let mut branches = self.branches.clone();
        for &address in &outline.branches {
            branches.at(address);
        }
        let branches = branches.as_slice().iter();
        let branches =
            branches.map(|&(address, [not_taken, taken])| Branch { address, taken, not_taken });

        let ends = region_exits.iter().enumerate().map(|(index, &address)| {
            let calls = self.by_region_exit.get(&index).copied().unwrap_or(0);
            Exit { kind: ExitKind::Region, address, calls }
        });
        let mut by_instruction = BTreeMap::from_iter(outline.exits.iter().map(|&at| (at, 0)));
        by_instruction.extend(&self.by_instruction);
        let instructions = by_instruction.into_iter().map(|(address, calls)| {
            let target = outline.tail_jumps.get(&address);
            let kind = target.map_or(ExitKind::Return, |&target| ExitKind::TailJump(target));
            Exit { kind, address, calls }
        });
        Evidence {
            calls: self.calls(),
            branches: branches.collect(),
            exits: ends.chain(instructions).collect(),
        }
    }
}
