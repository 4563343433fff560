//! Where the new build may behave otherwise than it does once moved into the old layout.

use std::iter::successors;

use cyclescope_assembler::{Anchor, Part};
use cyclescope_m6809::{Flow, IndexForm, Operand, Operation, Unary};

use super::pair::Pair;
use super::placement::Placement;
use super::pointers::{Offset, Trail};
use super::program::Program;
use super::references::{Reference, Role};

/// A block no longer than this is one number, so a pointer that moves from it is meant to go on.
const SCALAR_BYTES: usize = 2;

/// Something that a comparison by name cannot vouch for.
pub(super) struct Doubt {
    /// The new block that it concerns.
    pub(super) block: usize,
    /// A sentence.
    pub(super) text: String,
}

pub(super) struct Doubter<'a> {
    pub(super) pair: &'a Pair,
    pub(super) placement: &'a Placement,
    pub(super) is_changed: &'a [bool],
    pub(super) trails: &'a [Trail],
}

impl Doubter<'_> {
    /// Changed code that can be entered or written elsewhere than at its entry. A comparison of
    /// calls does not cover that, whether or not anything has moved.
    pub(super) fn about_changed_code(&self) -> Vec<Doubt> {
        let (pair, new) = (self.pair, &self.pair.new);
        let mut doubts = Vec::new();
        for (index, block) in new.blocks.iter().enumerate().filter(|own| new.is_code(own.0)) {
            let is_widened = self.placement.widened.range(block.addresses()).next().is_some();
            let Some(old) = pair.old_of[index].filter(|_| self.is_changed[index] || is_widened)
            else {
                continue;
            };
            let is_inner = |own: &&Reference| {
                !block.addresses().contains(&own.address)
                    && (own.target != block.start || matches!(own.role, Role::Access(_)))
            };
            let has_unreached = new.has_unreached_code(index) || pair.old.has_unreached_code(old);
            let cause = match new.references_to(index).find(is_inner) {
                _ if pair.is_written(index) => "the program writes to its code".into(),
                Some(user) => format!("{} refers to its bytes", new.describe(user.address)),
                None if has_unreached && new.is_pointed_at(index) => {
                    "some of its code is reached only by a computed jump".into()
                }
                None => continue,
            };
            doubts.push(Doubt {
                block: index,
                text: format!("{} has changed, and {cause}", block.name),
            });
        }
        doubts
    }

    /// Memory that code uses by its number, and that the program has grown over.
    pub(super) fn about_growth(&self) -> Vec<Doubt> {
        let Pair { old, new, old_of, .. } = self.pair;
        let accesses = new
            .references
            .values()
            .filter(|own| matches!(own.role, Role::Access(_)) && own.anchor().is_none());
        let trails = self
            .trails
            .iter()
            .filter(|own| !own.accesses.is_empty() && !new.references.contains_key(&own.origin));
        let uses = accesses
            .map(|own| (own.address, own.target))
            .chain(trails.map(|own| (own.origin, own.base)));
        let doubt = |(user, address): (u16, u16)| {
            let grown = new
                .block_at(address)
                .filter(|&own| old_of[own].is_some() && old.block_at(address).is_none())?;
            let text = format!(
                "{} uses ${address:04X}, which {} now covers",
                new.describe(user),
                new.blocks[grown].name
            );
            Some(Doubt { block: new.block_at(user)?, text })
        };
        // With no source, every address is a number.
        uses.filter(|_| new.image.relocations.is_some()).filter_map(doubt).collect()
    }

    /// Code and data that depend on where things lie.
    pub(super) fn about_addresses(&self) -> Vec<Doubt> {
        let new = &self.pair.new;
        let references = new.references.values().map(|own| (own.address, self.of_reference(own)));
        let trails = self.trails.iter().map(|own| (own.origin, self.of_trail(own)));
        let doubts = references.chain(trails).filter_map(|(address, deed)| {
            let text = format!("{} {}", new.describe(address), deed.as_ref()?);
            Some(Doubt { block: new.block_at(address)?, text })
        });
        doubts.chain(self.about_alignment()).collect()
    }

    fn about_alignment(&self) -> impl Iterator<Item = Doubt> {
        let Pair { old, new, new_of, .. } = self.pair;
        let padding = old.image.relocations.iter().flat_map(|own| &own.padding);
        padding.filter_map(|(range, step)| {
            let (start, step) = (u16::try_from(range.end).ok()?, step.unwrap_or(0x100));
            let block = new_of[old.block_at(start)?]?;
            let is_lost =
                start.is_multiple_of(step) && !new.blocks[block].start.is_multiple_of(step);
            let text = format!("{} is no longer aligned to {step} bytes", new.blocks[block].name);
            is_lost.then_some(Doubt { block, text })
        })
    }

    fn locate(&self, address: u16) -> Option<u16> {
        self.placement.locate(self.pair, address)
    }

    fn shift(&self, anchor: &Anchor) -> Option<u16> {
        Some(self.placement.anchor(self.pair, anchor)?.wrapping_sub(anchor.address))
    }

    fn name(&self, anchor: &Anchor) -> String {
        anchor.name.as_deref().map_or_else(|| self.pair.new.name_at(anchor.address), String::from)
    }

    fn of_reference(&self, reference: &Reference) -> Option<String> {
        let (new, dependence) = (&self.pair.new, &reference.dependence);
        // An end that is rounded up keeps its real value, so a change in that shows.
        let is_placed = |own: &&Anchor| {
            let last = own.address.wrapping_sub(1);
            own.name.is_some()
                || new.block_at(own.address).is_some() && self.locate(last) != Some(last)
        };
        if let Some(anchor) =
            dependence.others.iter().filter(is_placed).find(|own| self.shift(own) != Some(0))
        {
            return Some(format!(
                "computes with the address of {}, which has moved",
                self.name(anchor)
            ));
        }
        for [first, second] in &dependence.distances {
            let [low, high] =
                [first.address.min(second.address), first.address.max(second.address)];
            let is_size = low == high
                || new.block_at(low).is_some_and(|own| new.block_at(high - 1) == Some(own));
            if !is_size && self.shift(first) != self.shift(second) {
                let [first, second] = [first, second].map(|own| self.name(own));
                return Some(format!(
                    "uses the distance between {first} and {second}, which has changed"
                ));
            }
        }
        let (real, placed) = (reference.target, self.placement.target(self.pair, reference)?);
        if let Some(anchor) = reference.anchor().filter(|own| self.is_displaced_mark(own)) {
            return Some(format!(
                "uses {}, which lies between other things now",
                self.name(anchor)
            ));
        }
        let name = new.name_at(reference.subject()?);
        let operand = new.instructions.get(&reference.address).map(|own| own.operand);
        let is_byte = reference.length == 1 || matches!(operand, Some(Operand::Byte(_)));
        let direct_page = new.image.lines.at(reference.address).map_or(0, |line| line.direct_page);
        let is_in_direct_page = real.to_be_bytes()[0] == direct_page;
        match reference.role {
            Role::Pointer(part)
                if (part != Part::Whole || is_byte && (real | placed) > 0xFF)
                    && real as u8 != placed as u8
                    && !self.has_other_half(reference) =>
            {
                Some(format!(
                    "uses one byte of the address of {name}, which has moved within its page"
                ))
            }
            Role::Pointer(_) if operand.is_none() => {
                let extent = self.extent(new.subject_of(reference)?, false)?;
                self.of_range(real, placed, [0, i32::from(extent) - i32::from(real)])
            }
            Role::Pointer(_) | Role::Number => None,
            _ if matches!(operand, Some(Operand::Direct(_)))
                && real >> 8 != placed >> 8
                && !is_in_direct_page =>
            {
                Some(format!(
                    "reaches {name} by the direct page, but that has moved to another page"
                ))
            }
            _ if new.block_at(real).is_none() => self.of_number(real).filter(|_| real == placed),
            Role::Access(width) => self.of_range(real, placed, [0, i32::from(width) - 1]),
            _ => None,
        }
    }

    /// Whether a label that marks a boundary has other neighbours on both sides.
    fn is_displaced_mark(&self, anchor: &Anchor) -> bool {
        let Pair { old, new, old_of, new_of } = self.pair;
        let Some(name) = anchor.name.as_deref() else { return false };
        let is_mark = new
            .block_at(anchor.address)
            .map(|own| &new.blocks[own])
            .is_none_or(|own| own.start == anchor.address && own.name != name);
        let Some(was) = old.image.symbols.value(name).filter(|_| is_mark) else { return false };
        let neighbours = |program: &Program, partners: &[Option<usize>], address: u16| {
            let before =
                successors(program.block_at(address.wrapping_sub(1)), |&own| program.before(own));
            let after = successors(program.block_at(address), |&own| program.after(own));
            let is_shared = |&own: &usize| partners[own].is_some();
            [{ before }.find(is_shared), { after }.find(is_shared)]
        };
        let now = neighbours(new, old_of, anchor.address).map(|own| old_of[own?]);
        let then = neighbours(old, new_of, was as u16);
        now[0] != then[0] && now[1] != then[1]
    }

    /// Whether the instruction or datum beside one holds the other byte of the same address.
    fn has_other_half(&self, half: &Reference) -> bool {
        let all = &self.pair.new.references;
        let before = all.range(..half.address).next_back().map(|own| own.1);
        let before = before.filter(|own| own.address + own.length == half.address);
        let mut beside = before.into_iter().chain(all.get(&half.address.wrapping_add(half.length)));
        beside.any(|own| {
            match [half.role, own.role]
                .map(|role| if let Role::Pointer(part) = role { part } else { Part::Whole })
            {
                [Part::High(left), Part::Low(right)] | [Part::Low(left), Part::High(right)] => {
                    left == right
                }
                _ => false,
            }
        })
    }

    /// An address that is written as a number stays, though what lay there may not have.
    fn of_number(&self, address: u16) -> Option<String> {
        let Pair { old, new, new_of, .. } = self.pair;
        let was_there = old.block_at(address).and_then(|own| new_of[own]);
        let mut blocks = was_there.into_iter().chain(new.block_at(address));
        let moved = blocks.find(|&own| self.pair.has_moved(own))?;
        Some(format!("gives ${address:04X} as a number, but {} has moved", new.blocks[moved].name))
    }

    /// Whether the bytes at some offsets from an address are the same ones in both layouts.
    fn of_range(&self, real: u16, placed: u16, [low, high]: [i32; 2]) -> Option<String> {
        let Pair { old, new, .. } = self.pair;
        let is_from_code = new.block_at(real).is_some_and(|own| new.is_code(own));
        let stray = (low..=high.min(low + 0xFFFF)).find_map(|offset| {
            let [real, placed] = [real, placed].map(|own| own.wrapping_add(offset as u16));
            // A mask that is wider than its table reaches the code beyond, which it never means.
            let matters = is_from_code
                || new.block_at(real).is_some_and(|own| !new.is_code(own))
                || old.block_at(placed).is_some_and(|own| !old.is_code(own));
            (matters && self.locate(real) != Some(placed)).then_some(real)
        })?;
        let [from, to] = [real, stray].map(|address| new.name_at(address));
        Some(format!("reaches {to} from {from}, but they are not laid out as they were"))
    }

    /// The last address that a pointer into some data is meant for, if that is beyond the block.
    fn extent(&self, index: usize, is_stepping: bool) -> Option<u16> {
        let new = &self.pair.new;
        let is_scalar = new.blocks[index].length <= SCALAR_BYTES;
        // Nothing names a row of a table but its label.
        let is_row = |&own: &usize| is_scalar || new.references_to(own).next().is_none();
        let later = successors(Some(index), |&own| new.after(own));
        let rows = later.take_while(|&own| !new.is_code(own)).skip(1).take_while(is_row);
        let last = rows.filter(|&own| is_stepping || self.pair.old_of[own].is_some()).last()?;
        Some(new.blocks[last].start)
    }

    fn of_trail(&self, trail: &Trail) -> Option<String> {
        let new = &self.pair.new;
        let Some(reference) = new.references.get(&trail.origin) else {
            return self.of_number(trail.base).filter(|_| !trail.accesses.is_empty());
        };
        let (real, placed) = (trail.base, self.placement.target(self.pair, reference)?);
        let name = new.name_at(reference.subject()?);
        if let Some(split) = trail.split.filter(|_| real as u8 != placed as u8) {
            return Some(format!(
                "takes the address of {name}, which has moved within its page, and {} works on one byte of it",
                new.describe(split)
            ));
        }
        let to = |address: u16| i32::from(address) - i32::from(real);
        let limits = trail.limits.iter().filter_map(|at| new.references.get(at));
        let limits = Vec::from_iter(limits.filter(|own| own.role == Role::Pointer(Part::Whole)));
        for limit in limits.iter().filter(|own| !self.is_harmless_fill(trail, placed, own)) {
            let span = to(limit.target);
            let doubt = self.of_range(real, placed, [span.min(0), span.max(0) - 1]);
            let placed_span = self.placement.target(self.pair, limit)?.wrapping_sub(placed);
            if doubt.is_some() || placed_span != span as u16 {
                let end = self.name(limit.anchor()?);
                return Some(format!(
                    "steps from {name} to {end}, and what lies between has changed"
                ));
            }
        }
        let subject = new.subject_of(reference)?;
        let elsewhere = trail.escapes.then_some((trail.origin, Offset::Indexed));
        let accesses = trail.accesses.iter().copied();
        accesses.chain(elsewhere.filter(|_| !new.is_code(subject))).find_map(|(address, offset)| {
            let is_jump =
                matches!(new.instructions[&address].flow(None), Flow::Jump(_) | Flow::Call(_));
            match offset {
                Offset::Within([0, 0]) if is_jump => None,
                // The first passes of a loop are covered by its limit.
                _ if !limits.is_empty()
                    && trail.accesses.contains(&(address, Offset::Stepping)) =>
                {
                    None
                }
                Offset::Within(range) => self.of_range(real, placed, range),
                _ if new.is_code(subject) => self.is_changed[subject]
                    .then(|| format!("indexes into {name}, which has changed")),
                Offset::Stepping if self.has_lost_row(subject) => {
                    Some(format!("steps on from {name}, and what followed that has gone"))
                }
                _ => self.of_range(
                    real,
                    placed,
                    [0, to(self.extent(subject, offset == Offset::Stepping)?)],
                ),
            }
        })
    }

    /// Whether data that nothing names followed a block, and the new build lacks it.
    fn has_lost_row(&self, index: usize) -> bool {
        let Pair { old, old_of, new_of, .. } = self.pair;
        let later = successors(old_of[index], |&own| old.after(own)).skip(1);
        let mut rows =
            later.take_while(|&own| !old.is_code(own) && old.references_to(own).next().is_none());
        rows.any(|own| new_of[own].is_none())
    }

    /// Whether a loop only stores one byte over and over, in the same variables in both layouts.
    fn is_harmless_fill(&self, trail: &Trail, placed: u16, limit: &Reference) -> bool {
        let Pair { old, new, new_of, .. } = self.pair;
        let Some((&start, store)) = new.instructions.range(..limit.address).next_back() else {
            return false;
        };
        let branch = new.instructions.get(&limit.address.wrapping_add(limit.length));
        let is_fill = trail.accesses.iter().all(|own| own.0 == start)
            && matches!(store.operation(), Operation::Store8(_) | Operation::OnMemory(Unary::Clr))
            && matches!(store.operand, Operand::Indexed(own) if own.form == IndexForm::Step(1))
            && branch.is_some_and(|own| own.flow(None) == Flow::Branch(start));
        let Some(placed_limit) = self.placement.target(self.pair, limit) else { return false };
        is_fill
            && old.blocks.iter().zip(new_of).all(|(home, own)| {
                let Some(block) = own.map(|own| &new.blocks[own]) else { return true };
                (0..home.length.min(block.length)).all(|offset| {
                    (placed..placed_limit).contains(&(home.start + offset as u16))
                        == (trail.base..limit.target).contains(&(block.start + offset as u16))
                })
            })
    }
}
