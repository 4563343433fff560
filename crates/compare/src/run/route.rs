//! Which way one call took each branch, and by which instruction it left.

use cyclescope_m6809::Instruction;

use crate::outline::is_conditional;

/// For each branch, in the order of addresses: how often it was not taken, and how often it was.
#[derive(Clone, Default)]
pub(crate) struct BranchCounts(Vec<(u16, [u64; 2])>);

#[derive(Clone, Default)]
pub(crate) struct Route {
    pub(crate) branches: BranchCounts,
    /// The address of the first tail jump that the call took.
    tail_jump: Option<u16>,
    /// The address of its latest jump or return.
    latest_jump: u16,
}

impl BranchCounts {
    #[inline]
    pub(crate) fn at(&mut self, address: u16) -> &mut [u64; 2] {
        let index = self.0.binary_search_by_key(&address, |own| own.0).unwrap_or_else(|index| {
            self.0.insert(index, (address, [0; 2]));
            index
        });
        &mut self.0[index].1
    }

    #[inline]
    pub(crate) fn add(&mut self, other: &Self) {
        for &(address, [not_taken, taken]) in &other.0 {
            let counts = self.at(address);
            counts[0] += not_taken;
            counts[1] += taken;
        }
    }

    pub(crate) fn as_slice(&self) -> &[(u16, [u64; 2])] {
        &self.0
    }
}

impl Route {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.branches.0.clear();
        self.tail_jump = None;
    }

    /// Becomes a copy of another route, and keeps its own allocation.
    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.branches.0.clone_from(&other.branches.0);
        self.tail_jump = other.tail_jump;
        self.latest_jump = other.latest_jump;
    }

    /// Takes in a branch, jump, call or return that has run at `pc` and gone to `next`.
    /// `is_tail_jump` is whether it leaves the routine if it is taken.
    pub(super) fn note(
        &mut self,
        instruction: &Instruction,
        pc: u16,
        next: u16,
        is_tail_jump: bool,
    ) {
        let mut is_taken = true;
        if is_conditional(instruction) {
            is_taken = next != pc.wrapping_add(instruction.length.into());
            self.branches.at(pc)[usize::from(is_taken)] += 1;
        }
        if is_taken && is_tail_jump {
            self.tail_jump.get_or_insert(pc);
        }
        self.latest_jump = pc;
    }

    /// The address of the instruction by which a call that has returned left the routine.
    #[inline]
    pub(crate) fn exit(&self) -> u16 {
        self.tail_jump.unwrap_or(self.latest_jump)
    }
}
