//! Finding memory in the old build's layout for what does not fit at its old address.

use std::ops::Range;

use cyclescope_flow::AddressSet;
use cyclescope_machine::Machine;
use cyclescope_machine::addresses::CARTRIDGE;

use super::encode::{Misfit, encode};
use super::pair::Pair;
use super::placement::{JUMP_BYTES, Placement};
use super::references::Role;
use crate::CompareError;

/// A call on its own has its stack above here, if that is free.
const USUAL_STACK: usize = 0x7B00;
/// Tried last, since a program may keep pictures there without saying so.
const ANY_RAM: Range<usize> = 0x0600..0x7E00;

#[derive(Clone, Copy)]
struct Need {
    length: usize,
    /// An address whose low byte it must have.
    like: Option<u16>,
    needs_ram: bool,
}

#[derive(Clone)]
struct Room {
    areas: Vec<Range<usize>>,
    /// For when those are full.
    last_areas: [Range<usize>; 2],
    taken: AddressSet,
    /// What either build uses without having set it aside.
    named: AddressSet,
}

impl Room {
    fn new(pair: &Pair, machine: &Machine) -> Self {
        let (mut taken, mut named) = (AddressSet::default(), AddressSet::default());
        pair.old.blocks.iter().for_each(|block| taken.extend(block.addresses()));
        for program in [&pair.old, &pair.new] {
            let accesses =
                program.references.values().filter(|own| matches!(own.role, Role::Access(_)));
            let unnamed = accesses.filter(|own| program.block_at(own.target).is_none());
            named.extend(unnamed.flat_map(|own| [own.target, own.target.wrapping_add(1)]));
        }
        taken.extend((0..CARTRIDGE.start).filter(|&address| !machine.is_ram(address)));
        let ends = pair.old.blocks.iter().map(|own| own.range().end);
        let top = ends.filter(|&end| end <= ANY_RAM.end).max().unwrap_or(0).max(ANY_RAM.start);
        let mut areas = pair.old.image.spare_memory();
        areas.push(top..USUAL_STACK);
        Self { areas, last_areas: [top..ANY_RAM.end, ANY_RAM], taken, named }
    }

    /// Takes these very addresses, if they are free.
    fn take_at(&mut self, range: Range<usize>) -> Option<u16> {
        let addresses = range.clone().map(|address| address as u16);
        let is_free = addresses.clone().all(|address| !self.taken.contains(address));
        is_free.then(|| self.taken.extend(addresses)).map(|()| range.start as u16)
    }

    fn take(&mut self, need: Need) -> Option<u16> {
        self.take_from(&self.areas.clone(), need)
    }

    fn take_any(&mut self, need: Need) -> Option<u16> {
        self.take_from(&self.last_areas.clone(), need)
    }

    fn take_from(&mut self, areas: &[Range<usize>], need: Need) -> Option<u16> {
        let Need { length, like, needs_ram } = need;
        let areas = areas.iter().filter(|area| !needs_ram || area.start < CARTRIDGE.start.into());
        let starts =
            Vec::from_iter(areas.map(|area| area.start..(area.end + 1).saturating_sub(length)));
        let mut starts =
            starts.into_iter().flatten().filter(|&at| like.is_none_or(|own| at as u8 == own as u8));
        let is_free =
            |at: usize| !self.named.contains(at as u16) && !self.taken.contains(at as u16);
        let start = starts.find(|&start| (start..start + length).all(is_free))?;
        self.take_at(start..start + length)
    }
}

/// Places every block. Changed code goes elsewhere if it can, so that its old bytes stay for an index
/// that strays from a table beside it.
pub(super) fn place(
    pair: &Pair,
    mut placement: Placement,
    is_changed: &[bool],
    machine: &Machine,
) -> Result<Placement, CompareError> {
    let (new, mut room) = (&pair.new, Room::new(pair, machine));
    let no_room = |index: usize| {
        CompareError::Unfit(format!(
            "no memory of {} is free for the new {}; put both versions in one build",
            pair.old.image.path.display(),
            new.blocks[index].name
        ))
    };
    let is_new_data = |index: usize| !new.is_code(index) && pair.old_of[index].is_none();
    let indexes = Vec::from_iter(0..new.blocks.len());
    // New variables stay next to each other, since a word may cover two.
    let runs = indexes.chunk_by(|&left, &right| {
        is_new_data(left) && is_new_data(right) && new.before(right).is_some()
    });
    for run in runs.filter(|run| !new.is_code(run[0])) {
        let (first, last) = (&new.blocks[run[0]], &new.blocks[run[run.len() - 1]]);
        let real = first.range().start..last.range().end;
        if pair.home(run[0]).is_some_and(|home| home.length >= first.length) {
            continue;
        }
        let needs_ram = run.iter().any(|&index| pair.is_written(index));
        let need = Need { length: real.len(), like: Some(first.start), needs_ram };
        let start = room.take_at(real).or_else(|| room.take(need)).or_else(|| room.take_any(need));
        let start = start.ok_or_else(|| no_room(run[0]))?;
        for &index in run {
            placement.away[index] = Some(start + (new.blocks[index].start - first.start));
        }
    }

    let mut is_away = Vec::from_iter(indexes.iter().map(|&at| new.is_code(at) && is_changed[at]));
    loop {
        let mut room = room.clone();
        for &index in indexes.iter().filter(|&&index| is_away[index]) {
            let block = &new.blocks[index];
            let growth = placement.widened.range(block.addresses()).map(|own| usize::from(*own.1));
            let jump = if new.runs_on(index) { JUMP_BYTES } else { 0 };
            let length = block.length + growth.sum::<usize>() + jump;
            let need = Need { length, like: None, needs_ram: new.is_written(index) };
            let home = pair.home(index).filter(|home| home.length >= length).map(|home| home.start);
            let start = room.take(need).or(home).or_else(|| room.take_any(need));
            placement.away[index] = Some(start.ok_or_else(|| no_room(index))?);
        }
        let mut is_settled = true;
        for &index in indexes.iter().filter(|&&index| new.is_code(index)) {
            match encode(pair, &placement, index) {
                Ok(own) if is_away[index] || own.bytes.len() == new.blocks[index].length => {
                    continue;
                }
                Ok(_) => {}
                Err(Misfit::TooShort(instructions)) if is_away[index] => {
                    placement.widened.extend(instructions)
                }
                Err(Misfit::TooShort(_)) => {}
                Err(Misfit::Unplaced) => return Err(unmovable(pair, index)),
            }
            is_away[index] = true;
            is_settled = false;
        }
        if is_settled {
            return Ok(placement);
        }
    }
}

pub(super) fn unmovable(pair: &Pair, index: usize) -> CompareError {
    CompareError::Unfit(format!(
        "{} has an instruction that cannot be moved into the old layout; put both versions in one build",
        pair.new.describe(pair.new.blocks[index].start)
    ))
}
