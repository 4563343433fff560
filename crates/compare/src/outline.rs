//! A routine's branches and exits, as far as they can be found without running it.

use std::collections::{BTreeMap, BTreeSet};

use cyclescope_calls::Call;
use cyclescope_flow::{AddressSet, Bytes, Search, decode};
use cyclescope_image::{Image, SymbolKind};
use cyclescope_m6809::{Flow, Instruction, Operation};

/// Each set holds the addresses of instructions.
#[derive(Clone)]
pub(crate) struct Outline {
    /// The conditional branches of the routine, and of what it calls in its image.
    pub(crate) branches: BTreeSet<u16>,
    /// The jumps and branches that go to another routine, each with its target.
    pub(crate) tail_jumps: BTreeMap<u16, u16>,
    /// The returns and tail jumps that can be reached without passing a tail jump.
    pub(crate) exits: BTreeSet<u16>,
}

/// What tells a tail jump from a jump within a routine.
struct Routines<'a> {
    image: &'a Image,
    loaded: &'a AddressSet,
    /// The targets of all of the image's calls.
    called: AddressSet,
    search: &'a Search<'a>,
    is_region: bool,
}

impl Outline {
    /// `loaded` has the addresses of the image's bytes.
    pub(crate) fn of(
        call: &Call,
        image: &Image,
        memory: &Bytes,
        loaded: &AddressSet,
        direct_page: u8,
    ) -> Self {
        let may_be_code = |address| {
            loaded.contains(address) && image.lines.at(address).is_none_or(|own| own.is_instruction)
        };
        let may_enter = |address| may_be_code(address) && !call.exits.contains(&address);
        let search = Search { memory, direct_page, follows_calls: false, may_enter: &may_enter };
        let with_callees = Search { follows_calls: true, ..search }.from(&[call.entry]);
        let branches = with_callees.values().filter(|own| is_conditional(own));

        let called =
            loaded.iter().filter(|&address| may_be_code(address)).filter_map(
                |address| match decode(address, memory)?.flow(Some(direct_page)) {
                    Flow::Call(target) => target,
                    _ => None,
                },
            );
        let is_region = !call.exits.is_empty();
        let routines =
            Routines { image, loaded, called: called.collect(), search: &search, is_region };
        let mut tail_jumps = BTreeMap::new();
        for (address, instruction) in search.from(&[call.entry]) {
            // A jump at the entry only says where the routine's code has been put.
            if let Flow::Branch(target) | Flow::Jump(Some(target)) =
                instruction.flow(Some(direct_page))
                && (address != call.entry || is_conditional(&instruction))
                && !call.exits.contains(&target)
                && routines.is_left_by(&instruction, target)
            {
                tail_jumps.insert(address, target);
            }
        }

        let is_own = |address| may_enter(address) && !tail_jumps.values().any(|&to| to == address);
        let own_code = Search { may_enter: &is_own, ..search }.from(&[call.entry]);
        let exits = own_code
            .values()
            .filter(|own| own.flow(None) == Flow::Return || tail_jumps.contains_key(&own.address));
        Self {
            branches: branches.map(|own| own.address).collect(),
            exits: exits.map(|own| own.address).collect(),
            tail_jumps,
        }
    }
}

impl Routines<'_> {
    /// Whether a jump goes to another routine, and does not come back.
    fn is_left_by(&self, jump: &Instruction, target: u16) -> bool {
        if !self.loaded.contains(target) {
            return self.loaded.contains(jump.address);
        }
        let is_called = self.called.contains(target);
        let is_long = matches!(jump.operation(), Operation::Jmp | Operation::Lbra);
        let is_local =
            self.image.symbols.at(target).is_some_and(|own| own.kind == SymbolKind::LocalLabel);
        let is_far_jump = is_long && !is_local && !self.is_region;
        if !is_called && !is_far_jump {
            return false;
        }
        let beyond = self.search.from(&[target]);
        // Code that nothing calls may be the rest of this routine. If it has several returns, it
        // says more to count those.
        let returns = beyond.values().filter(|own| own.flow(None) == Flow::Return).count();
        !beyond.contains_key(&jump.address) && (is_called || returns <= 1)
    }
}

/// Whether an instruction is a branch with two different ways to go.
#[inline]
pub(crate) fn is_conditional(instruction: &Instruction) -> bool {
    matches!(instruction.flow(None), Flow::Branch(target) if target != instruction.end())
}
