//! Two builds of a program, with what differs between them by name.

use cyclescope_runner::Session;

use super::blocks::{Block, Kind};
use super::doubts::{Doubt, Doubter};
use super::encode::encode;
use super::pair::Pair;
use super::placement::Placement;
use super::pointers::{self, Offset, Trail};
use super::references::Role;
use super::room;
use crate::CompareError;

/// An old and a new build of one program, matched by name.
pub struct Builds {
    pub(super) pair: Pair,
    /// What becomes of the new build's pointers.
    pub(super) trails: Vec<Trail>,
    /// For each new block, whether it differs from its old one by more than addresses, or has none.
    pub(super) is_changed: Vec<bool>,
    pub(super) placement: Placement,
    /// Those about addresses. There are none if nothing has moved.
    pub(super) address_doubts: Vec<Doubt>,
    /// Those that hold whether or not anything has moved.
    pub(super) code_doubts: Vec<Doubt>,
}

impl Builds {
    /// Matches the builds of two sessions. `entries` are addresses in each at which a routine
    /// starts although nothing may call it.
    pub fn new([old, new]: [&Session; 2], entries: [&[u16]; 2]) -> Result<Self, CompareError> {
        let pair = Pair::new([old.shared_image(), new.shared_image()], entries)?;
        let trails = pointers::trails(&pair.new);
        let at_home = at_home(&pair, &trails);
        let is_changed = changed_blocks(&pair, &at_home);
        let placement = match room::place(&pair, at_home.clone(), &is_changed, old.machine()) {
            // Builds with one layout are compared as they are, and need no room.
            Err(_) if !pair.has_any_moved() => at_home,
            placed => placed?,
        };
        let doubter = Doubter {
            pair: &pair,
            placement: &placement,
            is_changed: &is_changed,
            trails: &trails,
        };
        let address_doubts =
            if pair.has_any_moved() { doubter.about_addresses() } else { Vec::new() };
        let mut code_doubts = doubter.about_changed_code();
        code_doubts.extend(doubter.about_growth());
        Ok(Self { pair, trails, is_changed, placement, address_doubts, code_doubts })
    }

    /// The old entry of the routine that starts at an address of the new build.
    pub fn old_entry(&self, entry: u16) -> Option<u16> {
        let index = self
            .pair
            .new
            .block_at(entry)
            .filter(|&own| self.pair.new.blocks[own].start == entry)?;
        self.pair.home(index).map(|home| home.start)
    }
}

/// Every block at its old address.
pub(super) fn at_home(pair: &Pair, trails: &[Trail]) -> Placement {
    let keeps_home = |index| pair.is_variable(index) || is_only_padded(pair, trails, index);
    Placement::at_home((0..pair.new.blocks.len()).map(keeps_home).collect())
}

pub(super) fn changed_blocks(pair: &Pair, at_home: &Placement) -> Vec<bool> {
    let is_changed = |(index, block): (usize, &Block)| {
        let Some(old) = pair.old_of[index] else { return true };
        if block.kind != pair.old.blocks[old].kind {
            return true;
        } else if block.kind == Kind::Reserved {
            return false;
        }
        let Ok(encoded) = encode(pair, at_home, index) else { return true };
        match at_home.keeps_home[index] {
            true => encoded.bytes.iter().zip(pair.old.bytes(old)).any(|(new, old)| new != old),
            false => encoded.bytes != pair.old.bytes(old),
        }
    };
    pair.new.blocks.iter().enumerate().map(is_changed).collect()
}

/// Whether a table has another length, but is read only where it overlaps the old one.
fn is_only_padded(pair: &Pair, trails: &[Trail], index: usize) -> bool {
    let (new, block) = (&pair.new, &pair.new.blocks[index]);
    let Some(home) =
        pair.home(index).filter(|home| block.kind == Kind::Data && home.length != block.length)
    else {
        return false;
    };
    let is_shared = |address: u16, last: i32| {
        i32::from(address) + last - i32::from(block.start) < home.length.min(block.length) as i32
    };
    let is_bounded = |trail: &Trail| {
        let mut offsets = trail.accesses.iter().map(|own| own.1);
        !trail.escapes
            && !trail.accesses.is_empty()
            && offsets
                .all(|own| matches!(own, Offset::Within([_, last]) if is_shared(trail.base, last)))
    };
    new.references_to(index).next().is_some()
        && new.references_to(index).all(|user| match user.role {
            Role::Access(width) => is_shared(user.target, i32::from(width) - 1),
            _ => trails.iter().any(|own| own.origin == user.address && is_bounded(own)),
        })
}
