//! Where each byte of the new build goes in the old build's layout.

use std::collections::BTreeMap;

use cyclescope_assembler::{Anchor, Part};

use super::blocks::Kind;
use super::pair::Pair;
use super::references::{Reference, Role};

/// The length of the `JMP` that leads from a routine's old address to its new code.
pub(super) const JUMP_BYTES: usize = 3;

#[derive(Clone)]
pub(super) struct Placement {
    /// For each new block, where it goes if not to its old address. Of a variable, only what does
    /// not fit there goes.
    pub(super) away: Vec<Option<u16>>,
    /// For each new block, whether it is treated as a variable is.
    pub(super) keeps_home: Vec<bool>,
    /// The instructions that need a longer form there, with how many bytes that adds.
    pub(super) widened: BTreeMap<u16, u16>,
}

impl Placement {
    /// Every block is at its old address, and what has none is nowhere.
    pub(super) fn at_home(keeps_home: Vec<bool>) -> Self {
        Self { away: vec![None; keeps_home.len()], keeps_home, widened: BTreeMap::new() }
    }

    /// Where a byte goes. One that belongs to no block stays.
    pub(super) fn locate(&self, pair: &Pair, address: u16) -> Option<u16> {
        let Some(index) = pair.new.block_at(address) else { return Some(address) };
        let (start, home) = (pair.new.blocks[index].start, pair.home(index));
        let offset = address - start;
        let at_home = home.filter(|home| usize::from(offset) < home.length);
        let at_home = at_home.map(|home| home.start + offset);
        let Some(away) = self.away[index] else { return at_home };
        if at_home.is_some() && self.keeps_home[index] {
            return at_home;
        }
        let growth: u16 = self.widened.range(start..address).map(|(_, bytes)| bytes).sum();
        Some(away.wrapping_add(offset).wrapping_add(growth))
    }

    /// Whether a routine that lies away is still entered at its old address.
    pub(super) fn has_jump(&self, pair: &Pair, index: usize) -> bool {
        let places = pair.home(index).zip(self.away[index]).filter(|_| pair.new.is_code(index));
        places.is_some_and(|(home, away)| home.length >= JUMP_BYTES && away != home.start)
    }

    /// The address by which other code knows a byte, so that pointers to a routine stay equal.
    pub(super) fn public_address(&self, pair: &Pair, address: u16) -> Option<u16> {
        match pair.new.block_at(address) {
            Some(index)
                if pair.new.blocks[index].start == address && self.has_jump(pair, index) =>
            {
                pair.home(index).map(|home| home.start)
            }
            _ => self.locate(pair, address),
        }
    }

    /// Where code goes on that runs past the end of a block.
    pub(super) fn after(&self, pair: &Pair, index: usize) -> Option<u16> {
        match (pair.new.after(index), pair.home(index)) {
            (None, Some(home)) => Some(home.end()),
            _ => self.public_address(pair, pair.new.blocks[index].end()),
        }
    }

    /// What a label comes to. One that only marks a boundary is known by its name.
    pub(super) fn anchor(&self, pair: &Pair, anchor: &Anchor) -> Option<u16> {
        let (new, address) = (&pair.new, anchor.address);
        let block = new.block_at(address).map(|index| &new.blocks[index]);
        let before = new.block_at(address.wrapping_sub(1));
        let end_of_before = || Some(self.locate(pair, address.wrapping_sub(1))?.wrapping_add(1));
        let name = anchor.name.as_deref();
        let is_mark = |name| block.is_none_or(|own| own.start == address && own.name != name);
        let old =
            name.filter(|&name| is_mark(name)).and_then(|name| pair.old.image.symbols.value(name));
        let is_resized_table = |index: usize| {
            let own = &new.blocks[index];
            own.kind == Kind::Data
                && !self.keeps_home[index]
                && pair
                    .home(index)
                    .is_some_and(|home| home.length != own.length && old == Some(home.end().into()))
        };
        match old {
            Some(_) if before.is_some_and(is_resized_table) => end_of_before(),
            Some(old) => Some(old as u16),
            None if block.is_none() && before.is_some() => end_of_before(),
            None => self.public_address(pair, address),
        }
    }

    /// The address that a reference names there.
    pub(super) fn target(&self, pair: &Pair, reference: &Reference) -> Option<u16> {
        let (new, target) = (&pair.new, reference.target);
        let block = new.block_at(target);
        let from_anchor = |anchor: &Anchor| {
            Some(self.anchor(pair, anchor)?.wrapping_add(target.wrapping_sub(anchor.address)))
        };
        match (reference.role, reference.anchor()) {
            (Role::Number, _) => Some(target),
            (Role::Pointer(_), Some(anchor))
                if target == anchor.address
                    || block.is_none()
                    || block != new.block_at(anchor.address) =>
            {
                from_anchor(anchor)
            }
            // A relative branch out of the program names no label, though `*` may be its anchor.
            (_, Some(anchor)) if block.is_none() && anchor.name.is_some() => from_anchor(anchor),
            (Role::Access(_), _) => self.locate(pair, target),
            (Role::Jump | Role::Call, _) if block == new.block_at(reference.address) => {
                self.locate(pair, target)
            }
            _ => self.public_address(pair, target),
        }
    }

    /// What must be added to the value of a reference that holds an address, or part of one.
    pub(super) fn change_of_value(&self, pair: &Pair, reference: &Reference) -> Option<u16> {
        let (placed, real) = (self.target(pair, reference)?, reference.target);
        Some(match reference.role {
            Role::Pointer(Part::High(_)) => (placed >> 8).wrapping_sub(real >> 8),
            Role::Pointer(Part::Low(_)) => (placed & 0xFF).wrapping_sub(real & 0xFF),
            _ => match &reference.counts_from {
                Some(start) => {
                    let shift = self.anchor(pair, start)?.wrapping_sub(start.address);
                    placed.wrapping_sub(real).wrapping_sub(shift)
                }
                None => placed.wrapping_sub(real),
            },
        })
    }
}
