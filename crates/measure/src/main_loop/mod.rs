//! Finds the calls that jump back to their caller's loop and leave S as it is.
//!
//! S cannot tell such a jump from a tail jump, but the code can. Each routine's code is read when
//! it first runs, and the places where it joins another's are watched. So a plain instruction
//! costs nothing more, and a conditional branch to such a place is still seen.

mod code_map;

use cyclescope_flow::flow_at;
use cyclescope_m6809::{Opcode, Step};
use cyclescope_machine::{Machine, SkippedJump};

use crate::ledger::Ledger;
use code_map::{CodeMap, Join};
use cyclescope_calls::Link;

/// How many calls one jump can abandon. It keeps deep recursion from making each jump slow.
const SEARCH_DEPTH: usize = 64;

#[derive(Clone)]
pub(crate) struct MainLoopDetector {
    code: CodeMap,
    /// The owner of the code that no routine of the program called.
    program_entry: Option<u16>,
    /// The owner of the code that the profile started in.
    top_level: u16,
}

impl MainLoopDetector {
    pub(crate) fn new(machine: &Machine, program_entry: Option<u16>) -> Self {
        let (mut code, pc) = (CodeMap::new(), machine.cpu().registers.pc);
        if let Some(entry) = program_entry {
            code.map_program(entry, pc, machine);
        }
        code.map(pc, pc, machine);
        Self { top_level: code.owner(pc, machine).unwrap_or(pc), code, program_entry }
    }

    /// Marks the addresses at which [`Self::follow`] must now hear of a plain step too. Returns
    /// whether any was not marked before.
    #[inline]
    pub(crate) fn watch_new_joins(&mut self, watched: &mut [bool; 0x1_0000]) -> bool {
        let mut is_any_new = false;
        while let Some(address) = self.code.new_joins.pop() {
            is_any_new |= !std::mem::replace(&mut watched[usize::from(address)], true);
        }
        is_any_new
    }

    /// Takes a step that the ledger has followed, before which `old_depth` calls were under way.
    /// Returns how many of them it abandons.
    #[inline]
    pub(crate) fn follow(
        &mut self,
        step: Step,
        old_depth: usize,
        machine: &Machine,
        ledger: &Ledger,
    ) -> usize {
        let pc = machine.cpu().registers.pc;
        // Any other step goes where the code before it was seen to lead.
        if !matches!(step, Step::Plain | Step::Wait | Step::MoveStack | Step::LoadStack)
            && self.code.owner(pc, machine).is_none()
        {
            self.map_new_code(machine, ledger);
        }
        // An `RTS` that ends no call is a jump, and a jump that ends one is a return.
        let may_be_jump = step == Step::ComputedJump || (step == Step::Return && old_depth > 0);
        if may_be_jump && ledger.depth() == old_depth {
            self.code.note_computed_jump(machine);
        }
        if self.code.join(pc) == Join::None { 0 } else { self.abandoned(machine, ledger) }
    }

    /// Whether [`Self::follow`] would have nothing to do for a jump to an address that is not
    /// watched, if the jump ends a call or is no return.
    #[inline(always)]
    pub(crate) fn knows_target(&self, skipped: &SkippedJump) -> bool {
        skipped.jump.step == Step::MoveStack
            || skipped
                .peek(skipped.jump.to)
                .is_some_and(|byte| self.code.has(skipped.jump.to, byte))
    }

    #[cold]
    fn map_new_code(&mut self, machine: &Machine, ledger: &Ledger) {
        let routine = ledger.open_calls().next().map(|(entry, _)| entry);
        let owner = routine.map(|entry| self.code.owner(entry, machine).unwrap_or(entry));
        self.code.map(machine.cpu().registers.pc, owner.unwrap_or(self.top_level), machine);
    }

    /// The outermost call that has come back to its caller's loop ends, with those inside it.
    #[inline(never)]
    fn abandoned(&mut self, machine: &Machine, ledger: &Ledger) -> usize {
        let pc = machine.cpu().registers.pc;
        let Some(owner) = self.code.owner(pc, machine) else { return 0 };
        let mut count = 0;
        for (index, (entry, link)) in ledger.open_calls().take(SEARCH_DEPTH).enumerate() {
            // A call to this very code is under way, and those around it are waiting for it.
            if self.code.owner(entry, machine) == Some(owner) {
                break;
            }
            if self.is_called_from(owner, link, machine) && self.is_main_loop(owner, link, machine)
            {
                count = index + 1;
            }
        }
        if count > 0 { self.after_any_reload(count, machine) } else { 0 }
    }

    /// A loop that starts with `LDS` abandons its calls by that, a step later.
    fn after_any_reload(&mut self, count: usize, machine: &Machine) -> usize {
        let pc = machine.cpu().registers.pc;
        if Opcode::decode(machine.peek_word(pc)).mnemonic() != Some("lds") {
            return count;
        }
        self.code.add_join(flow_at(machine, pc).1, self.code.join(pc));
        0
    }

    fn is_called_from(&self, owner: u16, link: Link, machine: &Machine) -> bool {
        // What follows a call may not be mapped yet, so look at the call, of 2 to 4 bytes, too.
        let is_owners =
            |back| self.code.owner(link.return_address.wrapping_sub(back), machine) == Some(owner);
        if link.is_interrupt { is_owners(0) } else { (2..=4).any(is_owners) }
    }

    /// Whether the code at PC, which is its caller's, is the end of this call.
    fn is_main_loop(&mut self, owner: u16, link: Link, machine: &Machine) -> bool {
        let pc = machine.cpu().registers.pc;
        let is_jumped_to = self.code.join(pc) == Join::Jump;
        let Some(reach) = self.code.reach(pc, machine) else { return false };
        if !reach.may_return {
            // A loop that calls nothing is more likely a hang, which a budget must see.
            return link.is_interrupt || !reach.calls.is_empty();
        }
        // Code that can return is shared, unless it is about to make this very call again.
        if link.is_interrupt || !is_jumped_to || !reach.calls.contains(&link.return_address) {
            return false;
        }
        if self.program_entry == Some(owner) {
            return true;
        }
        // In a routine it may yet be recursion, by a tail jump.
        let after_call = self.code.reach(link.return_address, machine);
        pc != owner && after_call.is_some_and(|reach| reach.calls.contains(&link.return_address))
    }
}
