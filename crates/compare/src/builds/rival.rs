//! A routine of the new build, made ready to be compared with one of the old.

use std::collections::{BTreeMap, BTreeSet};

use cyclescope_flow::AddressSet;
use cyclescope_image::Image;
use cyclescope_m6809::Flow;

use super::image;
use super::matched::Builds;
use super::program::Program;
use super::references::Role;
use crate::{CompareError, Comparison, Contender, layout};

/// The most names that a condition lists.
const MAX_NAMED: usize = 6;

/// How a routine of the new build is to be compared.
#[derive(Default)]
pub struct Rival {
    /// The new build in the old one's layout, to start in its place. There is none if the builds
    /// can be compared as they are.
    pub image: Option<Image>,
    moved: Option<Moved>,
    conditions: Vec<String>,
    /// The variables that only one build has, and that it reads itself, with their names.
    unshared: (AddressSet, Vec<String>),
}

/// A routine in the old build's layout.
struct Moved {
    entry: u16,
    exits: Vec<u16>,
    bytes: usize,
    uncounted_cycles: BTreeMap<u16, u8>,
    real_addresses: BTreeMap<u16, u16>,
}

impl Builds {
    /// Prepares a routine that the user named. `real` is the routine in the new build as it is.
    /// With `shares_state`, it is to start from a moment of the old build.
    pub fn rival(&self, real: &Contender, shares_state: bool) -> Result<Rival, CompareError> {
        let (pair, used) = (&self.pair, self.used_by(real));
        let moved = Vec::from_iter((0..pair.new.blocks.len()).filter(|&own| pair.has_moved(own)));
        let shows =
            |&own: &usize| shares_state || !pair.new.is_code(own) || pair.new.is_pointed_at(own);
        if !moved.iter().any(shows) && pair.moved_labels().next().is_none() {
            return Ok(self.as_it_is(real));
        }
        let mut doubts = self.address_doubts.iter().chain(&self.code_doubts);
        let Some(doubt) = doubts.find(|own| used.contains(&own.block)) else {
            return self.rebased(real);
        };
        // Code and constants mean the same wherever they lie, so real addresses can be compared.
        if !shares_state && !moved.iter().any(|&own| pair.is_variable(own)) {
            return Ok(self.as_it_is(real));
        }
        Err(real.unfit(format!(
            "it cannot be compared by name: {}; put both routines in one build, or play both with --lockstep",
            doubt.text
        )))
    }

    /// Prepares one of [`Self::changes`], whose findings have any doubts already.
    pub fn changed_rival(&self, real: &Contender) -> Result<Rival, CompareError> {
        if !self.pair.has_any_moved() {
            return Ok(self.as_it_is(real));
        }
        let (mut rival, used) = (self.rebased(real)?, self.used_by(real));
        let doubts = self.address_doubts.iter().chain(&self.code_doubts);
        let doubts = doubts.filter(|own| used.contains(&own.block)).take(MAX_NAMED);
        rival.conditions.extend(doubts.map(|own| format!("it does not matter that {}", own.text)));
        Ok(rival)
    }

    /// The blocks that a routine may run or reach.
    fn used_by(&self, real: &Contender) -> BTreeSet<usize> {
        let new = &self.pair.new;
        let used =
            new.block_at(real.call.entry).map(|own| new.closure(own, |_| true)).unwrap_or_default();
        let is_computed = |flow| matches!(flow, Flow::Jump(None) | Flow::Call(None));
        let jumps_anywhere = used
            .iter()
            .flat_map(|&own| new.instructions_in(own))
            .any(|own| is_computed(own.flow(Some(0))));
        if jumps_anywhere { (0..new.blocks.len()).collect() } else { used }
    }

    fn as_it_is(&self, real: &Contender) -> Rival {
        // A variable of one build may lie where the other has one that matters.
        let is_clear = |address| {
            [&self.pair.old, &self.pair.new].iter().any(|own| own.block_at(address).is_none())
        };
        Rival {
            unshared: self.unshared(real, &is_clear, &|own| self.pair.new.blocks[own].start),
            ..Rival::default()
        }
    }

    fn rebased(&self, real: &Contender) -> Result<Rival, CompareError> {
        let Self { pair, placement, .. } = self;
        let (new, used) = (&pair.new, self.used_by(real));
        let own = new.block_at(real.call.entry);
        let is_entered_again = |index: usize| {
            let mut users = new.references_to(index).filter_map(|user| new.block_at(user.address));
            new.is_pointed_at(index)
                || new.before(index).is_some_and(|own| new.runs_on(own) && used.contains(&own))
                || users.any(|user| user != index && used.contains(&user))
        };
        let (image, uncounted_cycles) =
            image::rebased(pair, placement, own.filter(|&own| !is_entered_again(own)))?;
        let locate = |address| placement.locate(pair, address).unwrap_or(address);
        let exit =
            |&address: &u16| match (new.block_at(address), new.block_at(address.wrapping_sub(1))) {
                (None, Some(before)) => placement.after(pair, before).unwrap_or(address),
                (block, _) if block == own => locate(address),
                _ => placement.public_address(pair, address).unwrap_or(address),
            };
        let placed = new.blocks.iter().flat_map(|own| own.addresses()).map(|at| (locate(at), at));
        let widened = placement.widened.iter().flat_map(|(&real, growth)| {
            let length = u16::from(new.instructions[&real].length) + growth;
            (locate(real)..=0xFFFF).take(length.into()).map(move |at| (at, real))
        });
        let moved = Moved {
            entry: locate(real.call.entry),
            exits: real.call.exits.iter().map(exit).collect(),
            bytes: layout::size(real),
            uncounted_cycles,
            real_addresses: placed.chain(widened).filter(|(placed, real)| placed != real).collect(),
        };
        let mut conditions = self.conditions();
        let renamed =
            used.iter().filter(|&&own| pair.is_variable(own)).filter_map(|&own| pair.renaming(own));
        conditions.extend(renamed.take(MAX_NAMED).map(|[old, new]| format!("{new} was {old}")));
        let unshared = self.unshared(real, &|_| true, &|own| locate(new.blocks[own].start));
        Ok(Rival { image: Some(image), moved: Some(moved), conditions, unshared })
    }

    /// What a comparison by name takes for granted.
    pub fn conditions(&self) -> Vec<String> {
        let mut conditions = Vec::new();
        if self.pair.has_any_moved() {
            conditions.push(
                "what has moved is matched by name, and no index strays from its table".into(),
            );
            if [&self.pair.old, &self.pair.new].iter().any(|own| own.image.relocations.is_none()) {
                conditions.push("just the words that equal a label are addresses".into());
            }
        }
        conditions
    }

    /// A variable that one build has dropped or gained cannot pass anything to the other's code.
    /// One that its own build never reads, or points at, may be meant for the screen or a caller.
    fn unshared(
        &self,
        real: &Contender,
        is_clear: &dyn Fn(u16) -> bool,
        new_start: &dyn Fn(usize) -> u16,
    ) -> (AddressSet, Vec<String>) {
        let pair = &self.pair;
        let is_private = |program: &Program, index: usize| {
            let is_read = |address| {
                program.instructions.get(&address).is_some_and(|own| own.effects().bytes_read > 0)
            };
            !program.is_code(index)
                && program.is_written(index)
                && program.references_to(index).all(|own| matches!(own.role, Role::Access(_)))
                && program.references_to(index).any(|own| is_read(own.address))
        };
        let dropped = (0..pair.old.blocks.len())
            .filter(|&own| pair.new_of[own].is_none() && is_private(&pair.old, own));
        let dropped = dropped.map(|own| (&pair.old.blocks[own], pair.old.blocks[own].start));
        let gained = self
            .used_by(real)
            .into_iter()
            .filter(|&own| pair.old_of[own].is_none() && is_private(&pair.new, own));
        let (mut addresses, mut names) = (AddressSet::default(), Vec::new());
        for (block, start) in
            dropped.chain(gained.map(|own| (&pair.new.blocks[own], new_start(own))))
        {
            let own = (start..=0xFFFF).take(block.length);
            if own.clone().all(is_clear) {
                addresses.extend(own);
                names.push(block.name.clone());
            }
        }
        (addresses, names)
    }
}

impl Rival {
    /// Fits the routine with this index, whose session has been started from [`Self::image`].
    pub fn fit(&self, comparison: &mut Comparison, index: usize) {
        if let Some(moved) = &self.moved {
            let contender = &mut comparison.contenders[index];
            contender.call.entry = moved.entry;
            contender.call.exits.clone_from(&moved.exits);
            contender.bytes = Some(moved.bytes);
            contender.uncounted_cycles.clone_from(&moved.uncounted_cycles);
            contender.real_addresses.clone_from(&moved.real_addresses);
        }
        for condition in &self.conditions {
            if !comparison.extra_conditions.contains(condition) {
                comparison.extra_conditions.push(condition.clone());
            }
        }
    }

    /// Where only what callers read must agree, leaves out the variables that one build lacks.
    pub fn leave_out_unshared(&self, comparison: &mut Comparison) {
        let (addresses, names) = &self.unshared;
        if !names.is_empty() && !comparison.unread.is_empty() && comparison.contenders.len() == 2 {
            comparison.unread.iter_mut().for_each(|unread| unread.memory.merge(addresses));
            let names = names.join(", ");
            comparison
                .extra_conditions
                .push(format!("what only one build has need not agree ({names})"));
        }
    }
}
