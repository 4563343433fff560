//! What sets two runs of one instruction apart: the calls that are open, S, and a loop's pass.

use cyclescope_m6809::{Flag, Instruction};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    /// S, from its value at the start or from the value that was last loaded.
    pub(crate) s: i16,
    pub(crate) is_s_loaded: bool,
    /// The outermost first.
    pub(crate) calls: Vec<OpenCall>,
    loops: Vec<Pass>,
    /// Of C and Z, those that a branch has found set and those found clear. A routine often hands
    /// its caller a flag that it has branched on itself, with results that go with it.
    tested: [u8; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct OpenCall {
    /// Where its return address lies in the stack.
    pub(crate) offset: i16,
    pub(crate) return_address: u16,
}

/// A loop whose passes are followed one by one. It makes no calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pass {
    head: u16,
    branch: u16,
    count: u16,
}

impl Context {
    pub(super) fn on_new_stack() -> Self {
        Self { is_s_loaded: true, ..Self::default() }
    }

    /// Whether the stack is as it was at the start.
    pub(crate) fn is_at_top(&self) -> bool {
        self.s == 0 && !self.is_s_loaded
    }

    /// The context at the next instruction.
    pub(super) fn moved(&self, address: u16, s: i16) -> Self {
        let mut next = Self { s, ..self.clone() };
        next.calls.retain(|call| call.offset >= s);
        next.loops.retain(|pass| (pass.head..=pass.branch).contains(&address));
        next
    }

    /// The address and the context after an open call has returned in the usual way.
    pub(crate) fn after(&self, call: OpenCall) -> (u16, Self) {
        let outside = Self { loops: Vec::new(), tested: [0; 2], ..self.clone() };
        (call.return_address, outside.moved(call.return_address, call.offset + 2))
    }

    pub(super) fn forget_flags(&mut self, flags: u8) {
        self.tested = self.tested.map(|own| own & !flags);
    }

    /// The context after a branch has gone one way, unless an earlier branch rules that way out.
    pub(super) fn branched(&self, branch: &Instruction, is_taken: bool) -> Option<Self> {
        let (flag, mut next) = (branch.effects().reads.flag_bits(), self.clone());
        if [Flag::C as u8, Flag::Z as u8].contains(&flag) {
            // `BCS` and `BEQ` have the odd opcodes.
            let is_set = (branch.opcode.code() & 1 == 1) == is_taken;
            next.tested[usize::from(!is_set)] |= flag;
        }
        (next.tested[0] & next.tested[1] == 0).then_some(next)
    }

    /// How often the loop that ends in this branch has been round.
    pub(super) fn passes(&self, branch: u16) -> u16 {
        self.loops.iter().find(|pass| pass.branch == branch).map_or(0, |pass| pass.count)
    }

    pub(super) fn begin_pass(&mut self, head: u16, branch: u16) {
        let count = self.passes(branch) + 1;
        self.loops.retain(|pass| pass.branch != branch);
        self.loops.push(Pass { head, branch, count });
    }
}
