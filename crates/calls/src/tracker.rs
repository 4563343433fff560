//! Which calls a step ends or begins. They are followed by the stack pointer, since real code
//! seldom pairs `JSR` with `RTS`.

use cyclescope_m6809::{Flag, Jump, Step};
use cyclescope_machine::Machine;
use cyclescope_machine::addresses::{HANDLER_SLOTS, JMP_OPCODE};

use crate::departure::{Departure, MAX_REMOVED_BYTES, departure, is_at_or_above};

/// More calls than this would fill 32K of stack, so the older ones are long dead.
const MAX_DEPTH: usize = 16_384;
/// How far down to look for a returning call. It keeps runaway code from making each step slow.
pub(crate) const SEARCH_DEPTH: usize = 64;
/// More calls than one `LEAS` or one `JSR` plausibly ends.
pub(crate) const NEAR_DEPTH: usize = 8;
/// `LEAS` by more than this may be going to another stack.
const LARGEST_USUAL_MOVE: u16 = 0x20;

/// The stack's view of a call or interrupt that is under way.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// S once it has returned: just above its return address.
    pub s_after: u16,
    /// Where it will return to.
    pub return_address: u16,
    /// `LEAS` has thrown its return address away.
    pub dropped: bool,
    /// Hardware entered it.
    pub is_interrupt: bool,
}

/// A record of a call that holds its [`Link`], such as a profile's or a backtrace's.
pub trait Linked {
    /// The stack's view of it.
    fn link(&self) -> Link;
    /// The same, to change it.
    fn link_mut(&mut self) -> &mut Link;
}

/// What a step does to the calls under way.
#[derive(Default)]
pub struct Change {
    /// How many of the innermost are over.
    pub ended: usize,
    /// Whether those returned, and were not abandoned.
    pub returned: bool,
    /// The routine that then starts.
    pub entered: Option<(u16, Link)>,
}

/// What a step does to the calls under way, where that is plain without looking at the machine.
#[derive(Clone, Copy)]
pub enum UsualChange {
    /// Nothing.
    None,
    /// It starts one.
    Call(Link),
    /// It returns from the innermost, which is no interrupt.
    Return,
}

/// Decides which calls each step of a running program ends or begins.
#[derive(Clone, Copy)]
pub struct Tracker {
    /// S before the latest step. The owner must set it after every step.
    pub previous_s: u16,
    /// S as the code outside any call last loaded it.
    pub stack_top: u16,
    /// While S may be on another stack: how many calls were under way when it left, and where it was.
    pub(crate) moved_stack: Option<(usize, u16)>,
}

impl Tracker {
    /// Starts outside any call.
    pub fn new(machine: &Machine) -> Self {
        let s = machine.cpu().registers.s;
        Self { previous_s: s, stack_top: s, moved_stack: None }
    }

    /// Must be called after every step that is not plain. `frames` has the outermost first.
    #[inline(always)]
    pub fn follow(&mut self, frames: &mut [impl Linked], step: Step, machine: &Machine) -> Change {
        let pc = machine.cpu().registers.pc;
        let s = machine.cpu().registers.s;
        let depth = frames.len();
        let enter = |ended: usize, entered| Change {
            ended: if depth - ended == MAX_DEPTH { depth } else { ended },
            returned: false,
            entered: Some(entered),
        };
        match step {
            Step::Plain | Step::Wait => Change::default(),
            Step::Call => {
                let link = link_at(machine, s, false);
                enter(overwritten(frames, link), (pc, link))
            }
            Step::SoftwareInterrupt | Step::Interrupt => enter(0, handler(step, machine)),
            Step::MoveStack => {
                if s.abs_diff(self.previous_s) > LARGEST_USUAL_MOVE {
                    self.note_move(depth, s);
                }
                self.mark_dropped(frames, s);
                Change::default()
            }
            Step::LoadStack => {
                let ended = self.abandoned(frames, s);
                self.note_move(depth - ended, s);
                Change { ended, ..Change::default() }
            }
            _ => Change { ended: left(frames, step, pc, s), returned: true, entered: None },
        }
    }

    /// What [`Self::switch`] and [`Self::follow`] would make of a step, in the usual cases. For these
    /// they need not be called.
    #[inline(always)]
    pub fn usual_change(&self, frames: &[impl Linked], jump: Jump) -> Option<UsualChange> {
        let Jump { step, next, to, old_s, s } = jump;
        let popped =
            |s| frames.last().map(Linked::link).filter(|own| is_at_or_above(s, own.s_after));
        match step {
            Step::Plain => Some(UsualChange::None),
            Step::Jump => popped(s).is_none().then_some(UsualChange::None),
            Step::MoveStack => (s.abs_diff(old_s) <= LARGEST_USUAL_MOVE && popped(s).is_none())
                .then_some(UsualChange::None),
            Step::Call => {
                let s_after = s.wrapping_add(2);
                let link =
                    Link { s_after, return_address: next, dropped: false, is_interrupt: false };
                (frames.len() < MAX_DEPTH && popped(s_after).is_none())
                    .then_some(UsualChange::Call(link))
            }
            Step::Return => {
                let link = popped(s)?;
                let may_switch = self.moved_stack.is_some_and(|(depth, _)| frames.len() <= depth);
                (link.return_address == to && !link.is_interrupt && !may_switch)
                    .then_some(UsualChange::Return)
            }
            _ => None,
        }
    }

    fn note_move(&mut self, depth: usize, s: u16) {
        let is_back = self.moved_stack.is_some_and(|(_, left)| left == s);
        self.moved_stack = (!is_back).then_some((depth, self.previous_s));
    }

    fn mark_dropped(&self, frames: &mut [impl Linked], s: u16) {
        // `LEAS` to far above every call borrows S, and drops nothing.
        let is_far_above =
            |link: Link| is_at_or_above(s, link.s_after.wrapping_add(MAX_REMOVED_BYTES));
        if s != self.stack_top && frames.first().map(Linked::link).is_some_and(is_far_above) {
            return;
        }
        let links = frames.iter_mut().rev().take(NEAR_DEPTH).map(Linked::link_mut);
        // A return address that was pulled earlier is in a register, and still wanted.
        for link in links.take_while(|link| is_at_or_above(s, link.s_after)) {
            link.dropped |= !is_at_or_above(self.previous_s, link.s_after);
        }
    }

    /// How many calls a load of S abandons. A load into the part of the stack that older calls own
    /// abandons the newer ones. Any other load borrows S, which will be restored.
    fn abandoned(&mut self, frames: &[impl Linked], s: u16) -> usize {
        let Some(outermost) = frames.first() else {
            self.stack_top = s;
            return 0;
        };
        if !is_at_or_above(outermost.link().s_after, s) && s != self.stack_top {
            return 0;
        }
        let abandoned = popped(frames, usize::MAX, s);
        // A handler's own stack may lie above the borrowed S that it interrupted.
        let is_handlers_stack = s != self.stack_top
            && abandoned.clone().last().is_some_and(|last| last.is_interrupt && last.s_after != s);
        // So may another task's, between this one's and that of the code which started them both.
        let is_other_stack = s != self.stack_top
            && abandoned
                .clone()
                .last()
                .is_some_and(|last| s.wrapping_sub(last.s_after) > MAX_REMOVED_BYTES);
        if is_handlers_stack || is_other_stack { 0 } else { abandoned.count() }
    }
}

/// The innermost calls whose return addresses are off the stack, `most` at the most.
#[inline(always)]
fn popped(frames: &[impl Linked], most: usize, s: u16) -> impl Iterator<Item = Link> + Clone {
    let links = frames.iter().rev().take(most).map(Linked::link);
    links.take_while(move |link| is_at_or_above(s, link.s_after))
}

/// How many calls a new one shows to be over: those whose return address was dropped, or that are
/// being made again.
#[inline]
fn overwritten(frames: &[impl Linked], new: Link) -> usize {
    let is_stale = |link: &Link| link.dropped || link.return_address == new.return_address;
    let stale = popped(frames, NEAR_DEPTH, new.s_after).enumerate().filter(|(_, at)| is_stale(at));
    stale.last().map_or(0, |(index, _)| index + 1)
}

/// How many calls end with a return or a jump that left these PC and S.
#[inline]
fn left(frames: &[impl Linked], step: Step, pc: u16, s: u16) -> usize {
    let popped = popped(frames, SEARCH_DEPTH, s);
    if step == Step::Jump {
        return popped.take_while(|link| link.dropped).count();
    }
    let departures = popped.map(|link| departure(step, (pc, s), link.return_address, link.s_after));
    let innermost = |wanted| departures.clone().position(|own| own == Some(wanted));
    // A call that is left from above ends with the outer call that the step returns from.
    let index = innermost(Departure::ToReturnAddress).or_else(|| innermost(Departure::AtSameLevel));
    index.map_or(0, |index| index + 1)
}

/// A vector leads to a JMP in RAM, and the handler is where that goes.
fn handler(step: Step, machine: &Machine) -> (u16, Link) {
    let registers = machine.cpu().registers;
    let is_slot = !machine.model().is_bare()
        && registers.pc < HANDLER_SLOTS.end
        && machine.peek(registers.pc) == JMP_OPCODE;
    let handler = if is_slot { machine.peek_word(registers.pc + 1) } else { registers.pc };
    let below_pc = if registers.flag(Flag::E) { 10 } else { 1 };
    (handler, link_at(machine, registers.s.wrapping_add(below_pc), step == Step::Interrupt))
}

fn link_at(machine: &Machine, slot: u16, is_interrupt: bool) -> Link {
    let s_after = slot.wrapping_add(2);
    let return_address = machine.peek_word(slot);
    Link { s_after, return_address, dropped: false, is_interrupt }
}
