//! Two builds, and which block of the new one stands for which of the old.
//!
//! A wrong match is safe: it only chooses where a block is put, and what it is compared with.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use cyclescope_assembler::Anchor;
use cyclescope_image::Image;

use super::blocks::{Block, Kind};
use super::program::Program;
use super::references::Role;
use crate::CompareError;

pub(super) struct Pair {
    pub(super) old: Program,
    pub(super) new: Program,
    /// For each new block, its old one.
    pub(super) old_of: Vec<Option<usize>>,
    /// For each old block, its new one.
    pub(super) new_of: Vec<Option<usize>>,
}

impl Pair {
    /// `entries` are more places at which a routine starts, in each build.
    pub(super) fn new(
        images: [&Arc<Image>; 2],
        entries: [&[u16]; 2],
    ) -> Result<Self, CompareError> {
        let named_in = |image: &Image, label: &str| u16::try_from(image.symbols.value(label)?).ok();
        let namesakes = entries[1]
            .iter()
            .filter_map(|&at| named_in(images[0], &images[1].symbols.at(at)?.name));
        let old = Program::new(images[0], &[entries[0], &Vec::from_iter(namesakes)].concat())?;
        // A routine stays one although its last caller has gone.
        let routines = old.blocks.iter().filter(|own| own.kind == Kind::Code);
        let namesakes = routines.filter_map(|own| named_in(images[1], own.labels.last()?));
        let new = Program::new(images[1], &[entries[1], &Vec::from_iter(namesakes)].concat())?;
        let (old_of, new_of) = (vec![None; new.blocks.len()], vec![None; old.blocks.len()]);
        let mut pair = Self { old, new, old_of, new_of };
        pair.match_labels();
        pair.match_unlabelled();
        pair.match_renamed(Self::has_same_users);
        pair.match_renamed(Self::has_same_bytes);
        pair.match_renamed(Self::has_same_users);
        pair.match_unlabelled();
        Ok(pair)
    }

    /// The old block for a new one.
    pub(super) fn home(&self, index: usize) -> Option<&Block> {
        self.old_of[index].map(|own| &self.old.blocks[own])
    }

    /// How far a new block lies above its old one.
    pub(super) fn shift(&self, index: usize) -> Option<u16> {
        self.home(index).map(|home| self.new.blocks[index].start.wrapping_sub(home.start))
    }

    pub(super) fn has_moved(&self, index: usize) -> bool {
        self.shift(index).is_some_and(|shift| shift != 0)
    }

    /// Whether any address has another meaning in the new build.
    pub(super) fn has_any_moved(&self) -> bool {
        let is_in_place_of_another = |index: usize| {
            self.old_of[index].is_none()
                && self.old.block_at(self.new.blocks[index].start).is_some()
        };
        (0..self.new.blocks.len())
            .any(|index| self.has_moved(index) || is_in_place_of_another(index))
            || self.moved_labels().next().is_some()
    }

    /// The labels that values are made from and that have another address now, with the old one.
    pub(super) fn moved_labels(&self) -> impl Iterator<Item = (&Anchor, u16)> {
        self.new.references.values().filter_map(|reference| {
            let anchor =
                reference.anchor().filter(|_| matches!(reference.role, Role::Pointer(_)))?;
            let old = self.old.image.symbols.value(anchor.name.as_ref()?)? as u16;
            (old != anchor.address).then_some((anchor, old))
        })
    }

    /// The old name and the new, if a block has another.
    pub(super) fn renaming(&self, index: usize) -> Option<[&str; 2]> {
        let (old, new) = (self.home(index)?, &self.new.blocks[index]);
        let is_kept =
            old.labels.contains(new.labels.last()?) || new.labels.contains(old.labels.last()?);
        (!is_kept).then_some([&old.name, &new.name])
    }

    /// Whether a block is data that either build may write.
    pub(super) fn is_variable(&self, index: usize) -> bool {
        !self.new.is_code(index) && self.is_written(index)
    }

    pub(super) fn is_written(&self, index: usize) -> bool {
        self.new.is_written(index) || self.old_of[index].is_some_and(|own| self.old.is_written(own))
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.new_of[old].is_none()
            && self.old_of[new].is_none()
            && self.old.is_code(old) == self.new.is_code(new)
        {
            self.new_of[old] = Some(new);
            self.old_of[new] = Some(old);
        }
    }

    fn match_labels(&mut self) {
        let by_label: HashMap<&String, usize> = (self.old.blocks.iter().enumerate())
            .flat_map(|(index, block)| block.labels.iter().map(move |label| (label, index)))
            .collect();
        let mut matches = Vec::new();
        for (new, block) in self.new.blocks.iter().enumerate() {
            for (label, &old) in block.labels.iter().filter_map(|own| by_label.get_key_value(own)) {
                let lasts = [block, &self.old.blocks[old]].map(|own| own.labels.last());
                matches.push((lasts.iter().filter(|last| **last != Some(label)).count(), old, new));
            }
        }
        matches.sort_unstable();
        // A label that is the last in neither build may mark the end of something else.
        for (_, old, new) in matches.into_iter().filter(|own| own.0 < 2) {
            self.join(old, new);
        }
    }

    /// A block with no label is known by the one before it, or else by its address.
    fn match_unlabelled(&mut self) {
        let has_no_labels = self.new.blocks.iter().all(|own| own.labels.is_empty());
        for new in 0..self.new.blocks.len() {
            let block = &self.new.blocks[new];
            let old = match self.new.before(new).filter(|_| !has_no_labels) {
                Some(before) => self.old_of[before].and_then(|own| self.old.after(own)),
                None => self
                    .old
                    .block_at(block.start)
                    .filter(|&own| self.old.blocks[own].start == block.start),
            };
            let is_alike = |own: &Block| own.labels.is_empty() && own.kind == block.kind;
            if let Some(old) =
                old.filter(|&own| block.labels.is_empty() && is_alike(&self.old.blocks[own]))
            {
                self.join(old, new);
            }
        }
    }

    fn match_renamed(&mut self, is_same: fn(&Self, usize, usize) -> bool) {
        let unmatched = |own: &Program, partners: &[Option<usize>], other: &Program| {
            let is_gone = |block: &Block| {
                block.labels.last().is_some_and(|label| !other.image.symbols.defines(label))
            };
            let indexes = 0..own.blocks.len();
            Vec::from_iter(indexes.filter(|&at| partners[at].is_none() && is_gone(&own.blocks[at])))
        };
        let olds = unmatched(&self.old, &self.new_of, &self.new);
        for new in unmatched(&self.new, &self.old_of, &self.old) {
            let is_match = |&&old: &&usize| {
                self.new_of[old].is_none()
                    && self.old.blocks[old].kind == self.new.blocks[new].kind
                    && is_same(self, old, new)
            };
            if let Some(&old) = olds.iter().find(is_match) {
                self.join(old, new);
            }
        }
    }

    fn has_same_users(&self, old: usize, new: usize) -> bool {
        let users = |own: &Program, index: usize| {
            let users = own.references_to(index).filter_map(|user| own.block_at(user.address));
            BTreeSet::from_iter(users.filter(|&user| user != index))
        };
        let old_users =
            BTreeSet::from_iter(users(&self.old, old).iter().map(|&own| self.new_of[own]));
        !old_users.is_empty()
            && old_users.into_iter().eq(users(&self.new, new).into_iter().map(Some))
            && (self.new.is_code(new) || self.old.blocks[old].length == self.new.blocks[new].length)
    }

    fn has_same_bytes(&self, old: usize, new: usize) -> bool {
        let masked = |own: &Program, index: usize| {
            let (mut bytes, start) = (own.bytes(index).to_vec(), own.blocks[index].start);
            for reference in own.references_in(index) {
                let opcode = own.instructions.contains_key(&reference.address).into();
                let own = bytes.iter_mut().skip((reference.address - start).into());
                own.take(reference.length.into()).skip(opcode).for_each(|byte| *byte = 0);
            }
            bytes
        };
        self.old.blocks[old].length == self.new.blocks[new].length
            && !self.new.is_written(new)
            && masked(&self.old, old) == masked(&self.new, new)
    }
}
