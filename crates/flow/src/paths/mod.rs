//! Every path through some code, with what is known of the values along it.
//!
//! A routine has a copy of its instructions for each chain of calls that leads to it. A return
//! address is a value on the stack like any other, so tricks with it need no rules of their own.

mod arithmetic;
pub(crate) mod code;
pub(crate) mod context;
pub(crate) mod state;
pub(crate) mod step;
pub(crate) mod value;

use std::collections::{BTreeSet, HashMap};

use cyclescope_m6809::{Flow, Instruction, Operation, Register};

use crate::address_set::AddressSet;
use crate::caveat::Cause;
use code::Code;
use context::{Context, OpenCall};
use state::State;
use step::{Execution, Step};
use value::{Base, Word};

/// The most copies of instructions. Each takes about a kilobyte.
const MAX_NODES: usize = 150_000;
/// How far S may move from where it started.
const MAX_DEPTH: u16 = 300;
/// After this many changes a state is widened, even where no loop is in sight.
const MAX_CHANGES: u8 = 24;

/// An instruction in one context.
pub(crate) struct Node {
    pub(crate) address: u16,
    pub(crate) context: Context,
    /// Before the instruction.
    pub(crate) state: State,
    pub(crate) step: Step,
    pub(crate) next: Vec<usize>,
    pub(crate) turn: Option<Turn>,
    changes: u8,
}

/// What an instruction does besides going to [`Node::next`] by its own operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    /// It goes to an address from the stack or a register, and leaves S at this offset.
    Computed(i16),
    /// It goes to the targets that were found for it beforehand.
    Dispatch(i16),
    /// It returns to whatever started the paths.
    Leaves,
    /// It goes to code that cannot be followed.
    Lost(Cause),
    /// It calls such code, which is taken to come back.
    Calls(Cause),
    LoadsS,
    /// It is the end of a region.
    Exit,
}

/// Which loops are followed pass by pass.
#[derive(Clone, Copy)]
pub(crate) struct Unrolling<'a> {
    pub(crate) max_passes: u16,
    /// Whether it is worth it for a loop that has this pointer.
    pub(crate) is_wanted: &'a dyn Fn(Word) -> bool,
}

pub(crate) struct Paths<'a> {
    code: &'a Code<'a>,
    unrolling: Unrolling<'a>,
    exits: &'a [u16],
    pub(crate) nodes: Vec<Node>,
    indexes: HashMap<(u16, Context), usize>,
    pending: BTreeSet<usize>,
    /// The addresses of the nodes.
    pub(crate) reached: AddressSet,
    /// The routines that are called while a call from the same place is open.
    pub(crate) recursive: BTreeSet<u16>,
    /// The state after each instruction that leaves, or that returns to an unknown place.
    pub(crate) final_states: HashMap<usize, State>,
}

impl<'a> Paths<'a> {
    pub(crate) fn new(code: &'a Code<'a>, unrolling: Unrolling<'a>, exits: &'a [u16]) -> Self {
        let (nodes, indexes, pending, reached, recursive, final_states) = Default::default();
        Self { code, unrolling, exits, nodes, indexes, pending, reached, recursive, final_states }
    }

    /// Adds the paths from an address, and returns its node. `None` if there are too many.
    pub(crate) fn follow(&mut self, address: u16, state: &State) -> Option<usize> {
        let start = self.arrive(address, Context::default(), state, false);
        while let Some(index) = self.pending.pop_first() {
            if self.nodes.len() > MAX_NODES {
                return None;
            }
            self.visit(index);
        }
        Some(start)
    }

    fn arrive(&mut self, address: u16, context: Context, state: &State, is_loop: bool) -> usize {
        let point = (address, context);
        let index = self.indexes.get(&point).copied().unwrap_or(self.nodes.len());
        if let Some(node) = self.nodes.get_mut(index) {
            let widens = node.changes >= if is_loop { 1 } else { MAX_CHANGES };
            if !node.state.join(state, widens) {
                return index;
            }
            node.changes = node.changes.saturating_add(1);
        } else {
            let (context, state) = (point.1.clone(), state.clone());
            let (step, next, turn, changes) = Default::default();
            self.nodes.push(Node { address, context, state, step, next, turn, changes });
            self.indexes.insert(point, index);
            self.reached.insert(address);
        }
        self.pending.insert(index);
        index
    }

    fn link(&mut self, from: usize, address: u16, context: &Context, state: &State) {
        let source = &self.nodes[from];
        let is_loop = address <= source.address && context.calls == source.context.calls;
        let to = self.arrive(address, context.moved(address, context.s), state, is_loop);
        if !self.nodes[from].next.contains(&to) {
            self.nodes[from].next.push(to);
        }
    }

    fn visit(&mut self, index: usize) {
        let address = self.nodes[index].address;
        let (mut context, mut state) = self.start_of(index);
        if self.exits.contains(&address) && index > 0 {
            self.final_states.insert(index, state);
            self.nodes[index].turn = Some(Turn::Exit);
            return;
        } else if !self.code.readable.contains(address) {
            return self.lose(index, Cause::OutsideImage);
        }
        let Some(instruction) = self.code.instruction(address) else {
            return self.lose(index, Cause::Undocumented);
        };
        let mut execution = Execution {
            code: self.code,
            instruction: &instruction,
            state: &mut state,
            return_offsets: &Vec::from_iter(context.calls.iter().map(|call| call.offset)),
            is_s_borrowed: context.is_s_loaded && context.calls.is_empty(),
            step: Step::default(),
        };
        let target = execution.run().offset_from(Base::Zero);
        let is_call = matches!(instruction.operation(), Operation::Bsr | Operation::Jsr);
        if is_call {
            execution.push_return_address();
        }
        context.forget_flags(execution.step.writes.flag_bits());
        self.nodes[index].step = execution.step;

        match state.s.offset_from(Base::Stack).map(u16::cast_signed) {
            Some(s) if s.unsigned_abs() <= MAX_DEPTH => context = context.moved(address, s),
            Some(_) => return self.lose(index, Cause::Stack),
            None => {
                self.nodes[index].turn = Some(Turn::LoadsS);
                self.resume_open_calls(index);
                context = Context::on_new_stack();
                state.start_new_stack();
            }
        }
        state.forget_below(context.s);
        match instruction.flow(None) {
            Flow::Next => self.link(index, instruction.end(), &context, &state),
            Flow::Branch(target) => self.branch(index, &instruction, target, &context, &state),
            _ if is_call => self.call(index, &instruction, target, context, state),
            _ if matches!(instruction.operation(), Operation::Swi { .. }) => {
                self.call_unknown(index, &instruction, Cause::SoftwareInterrupt, &context, state);
            }
            _ => self.jump(index, &instruction, target, &context, state),
        }
        if self.code.may_be_replaced(&instruction) {
            self.lose(index, Cause::PatchedCode);
            let (context, state) = self.start_of(index);
            self.go_on_after_unknown(index, &instruction, context, state);
        }
    }

    fn start_of(&self, index: usize) -> (Context, State) {
        (self.nodes[index].context.clone(), self.nodes[index].state.clone())
    }

    fn branch(
        &mut self,
        index: usize,
        branch: &Instruction,
        target: u16,
        context: &Context,
        state: &State,
    ) {
        // Only a loop's own count rules a way out, since a handler may change what code waits for.
        let is_unrolled = target <= branch.address && self.is_unrolled(branch, target, state);
        let is_taken = arithmetic::is_taken(branch, state.flags).filter(|_| is_unrolled);
        if let Some(next) = context.branched(branch, false).filter(|_| is_taken != Some(true)) {
            self.link(index, branch.end(), &next, state);
        }
        if let Some(mut next) = context.branched(branch, true).filter(|_| is_taken != Some(false)) {
            if is_taken.is_some() && next.passes(branch.address) < self.unrolling.max_passes {
                next.begin_pass(target, branch.address);
            }
            self.link(index, target, &next, state);
        }
    }

    fn is_unrolled(&self, branch: &Instruction, head: u16, state: &State) -> bool {
        let pointers = [Register::X, Register::Y, Register::U].map(|own| state.word(own));
        let body = std::iter::successors(self.code.instruction(head), |own| {
            self.code
                .instruction(own.end())
                .filter(|next| (head..branch.address).contains(&next.address))
        });
        self.unrolling.max_passes > 0
            && pointers.into_iter().any(self.unrolling.is_wanted)
            && !body.into_iter().any(|own| matches!(own.flow(None), Flow::Call(_)))
    }

    fn targets(&self, address: u16, target: Option<u16>) -> Option<Vec<u16>> {
        let found = || self.code.targets.get(&address).map(|all| all.iter().copied().collect());
        target.map(|own| vec![own]).or_else(found)
    }

    fn call(
        &mut self,
        index: usize,
        call: &Instruction,
        target: Option<u16>,
        mut context: Context,
        mut state: State,
    ) {
        let targets = self.targets(call.address, target);
        let cause = match &targets {
            None => Cause::ComputedJump,
            Some(all) if all.iter().any(|&own| !self.code.readable.contains(own)) => {
                Cause::OutsideImage
            }
            Some(all) if context.calls.iter().any(|open| open.return_address == call.end()) => {
                self.recursive.extend(all);
                Cause::Recursion
            }
            Some(all) => {
                self.nodes[index].turn = target.is_none().then_some(Turn::Dispatch(context.s));
                context.calls.push(OpenCall { offset: context.s, return_address: call.end() });
                return all.iter().for_each(|&own| self.link(index, own, &context, &state));
            }
        };
        context.s += 2;
        state.s = state.s.moved(2);
        self.call_unknown(index, call, cause, &context, state);
    }

    fn call_unknown(
        &mut self,
        index: usize,
        call: &Instruction,
        cause: Cause,
        context: &Context,
        state: State,
    ) {
        self.nodes[index].turn = Some(Turn::Calls(cause));
        self.go_on_after_unknown(index, call, context.clone(), state);
    }

    fn go_on_after_unknown(
        &mut self,
        index: usize,
        instruction: &Instruction,
        mut context: Context,
        mut state: State,
    ) {
        state.forget_all_but_stack();
        context.forget_flags(0xFF);
        self.link(index, instruction.end(), &context, &state);
    }

    /// A jump or a return.
    fn jump(
        &mut self,
        index: usize,
        jump: &Instruction,
        target: Option<u16>,
        context: &Context,
        state: State,
    ) {
        let is_return = jump.flow(None) == Flow::Return;
        let is_rti = jump.operation() == Operation::Rti;
        let is_out = !context.is_s_loaded && context.s >= if is_rti { 0 } else { 2 };
        // A return that may pull an open call's own address is no mere jump.
        let ends_call = self.nodes[index].context.calls.len() > context.calls.len();
        let is_known = target.is_some() || !(is_return && (is_out || ends_call));
        match self.targets(jump.address, target).filter(|_| is_known) {
            Some(all) if all.iter().any(|&own| !self.code.readable.contains(own)) => {
                self.lose(index, Cause::OutsideImage);
            }
            Some(all) => {
                self.nodes[index].turn = match (jump.flow(Some(0)), target) {
                    (_, None) => Some(Turn::Dispatch(context.s)),
                    (Flow::Jump(Some(_)), _) => None,
                    _ => Some(Turn::Computed(context.s)),
                };
                all.into_iter().for_each(|own| self.link(index, own, context, &state));
            }
            None if is_return => {
                self.final_states.insert(index, state);
                match is_out {
                    true => self.nodes[index].turn = Some(Turn::Leaves),
                    false => self.lose(index, Cause::Stack),
                }
            }
            None => self.lose(index, Cause::ComputedJump),
        }
    }

    fn lose(&mut self, index: usize, cause: Cause) {
        self.nodes[index].turn = Some(Turn::Lost(cause));
        self.resume_open_calls(index);
    }

    /// Code that cannot be followed may return from any call that is open.
    fn resume_open_calls(&mut self, index: usize) {
        let (context, mut state) = self.start_of(index);
        state.forget_all_but_stack();
        for &call in context.calls.iter().rev() {
            let (address, after) = context.after(call);
            state.s = Word::at(Base::Stack, after.s.cast_unsigned());
            state.forget_below(after.s);
            self.arrive(address, after, &state, false);
        }
    }
}
