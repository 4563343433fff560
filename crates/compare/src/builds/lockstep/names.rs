//! Which byte of one build stands for which of the other, and which pointers mean the same.

use std::ops::Range;
use std::sync::Arc;

use cyclescope_expr::Location;
use cyclescope_image::Image;

use crate::builds::matched::{at_home, changed_blocks};
use crate::builds::pair::Pair;
use crate::builds::pointers::trails;

/// A pointer may lie this far outside the table that it was made from.
const POINTER_MARGIN: usize = 0x100;

pub(super) struct Names {
    /// None if the builds can be compared only by address.
    pair: Option<Pair>,
    is_changed: Vec<bool>,
    /// For each address of the old build and then of the new, the other's.
    counterparts: [Vec<Option<u16>>; 2],
    /// The new addresses that a pointer may hold, and how far above the old ones they lie.
    pointed: Vec<(Range<usize>, u16)>,
}

impl Names {
    pub(super) fn new(images: [&Arc<Image>; 2]) -> Self {
        let same = Vec::from_iter((0..=0xFFFF).map(Some));
        let mut names = Self {
            pair: None,
            is_changed: Vec::new(),
            counterparts: [same.clone(), same],
            pointed: Vec::new(),
        };
        let Ok(pair) = Pair::new(images, [&[], &[]]) else { return names };
        names.is_changed = changed_blocks(&pair, &at_home(&pair, &trails(&pair.new)));
        for address in pair.old.blocks.iter().chain(&pair.new.blocks).flat_map(|own| own.range()) {
            names.counterparts.iter_mut().for_each(|own| own[address] = None);
        }
        for (index, block) in pair.new.blocks.iter().enumerate() {
            let (Some(home), Some(shift)) = (pair.home(index), pair.shift(index)) else { continue };
            if !(pair.new.is_code(index) && names.is_changed[index]) {
                for (old, new) in home.addresses().zip(block.addresses()) {
                    names.counterparts[0][usize::from(old)] = Some(new);
                    names.counterparts[1][usize::from(new)] = Some(old);
                }
            }
            let Range { start, end } = block.range();
            if pair.new.is_code(index) {
                names.pointed.push((start..end, shift));
            } else if pair.new.is_pointed_at(index) {
                // Small numbers are common, so page zero gets no margin.
                let margin = if start < 2 * POINTER_MARGIN { 0 } else { POINTER_MARGIN };
                names.pointed.push((start - margin..end + margin + 1, shift));
            }
        }
        Self { pair: Some(pair), ..names }
    }

    pub(super) fn is_by_name(&self) -> bool {
        self.pair.is_some()
    }

    /// The old address and the new, for an address of the build with this index.
    pub(super) fn both(&self, build: usize, address: u16) -> Option<[u16; 2]> {
        let other = self.counterparts[build][usize::from(address)]?;
        Some(if build == 0 { [address, other] } else { [other, address] })
    }

    /// Whether two words are the address of the same thing, or of the same place in it.
    pub(super) fn is_same_pointer(&self, [old, new]: [u16; 2]) -> bool {
        let mut pointed = self.pointed.iter();
        pointed.any(|(range, shift)| range.contains(&new.into()) && new.wrapping_sub(old) == *shift)
    }

    /// Whether two words are the same label, which no number is likely to be by chance.
    pub(super) fn is_same_label(&self, [old, new]: [u16; 2]) -> bool {
        let is_same = |pair: &Pair| {
            let index = pair.new.block_at(new).filter(|&own| pair.new.blocks[own].start == new)?;
            pair.home(index).map(|home| home.start == old && pair.new.is_pointed_at(index))
        };
        new > 0xFF && self.pair.as_ref().and_then(is_same) == Some(true)
    }

    /// Whether the new build's instruction at an address is in a routine that has not changed.
    pub(super) fn is_unchanged(&self, pc: u16) -> bool {
        let block = self.pair.as_ref().and_then(|pair| pair.new.block_at(pc));
        block.is_none_or(|own| !self.is_changed[own])
    }

    /// The variable of one or two bytes that holds an old address, or else just that byte.
    pub(super) fn variable(&self, address: u16) -> Range<usize> {
        let block =
            self.pair.as_ref().and_then(|pair| Some(&pair.old.blocks[pair.old.block_at(address)?]));
        let word = block
            .filter(|own| own.length == 2 && own.addresses().all(|at| self.both(0, at).is_some()));
        word.map_or(address.into()..usize::from(address) + 1, |own| own.range())
    }

    /// Some of the old build's bytes, as a user would write them.
    pub(super) fn spell(&self, bytes: &Range<usize>) -> String {
        Location::Memory(bytes.start as u16, bytes.len()).spelling(|start| match &self.pair {
            Some(pair) => pair.old.name_at(start),
            None => format!("0x{start:04X}"),
        })
    }

    /// The routine of one build that holds an address.
    pub(super) fn routine(&self, build: usize, address: u16) -> Option<String> {
        let program = self.pair.as_ref().map(|pair| [&pair.old, &pair.new][build])?;
        Some(program.blocks[program.block_at(address)?].name.clone())
    }
}
