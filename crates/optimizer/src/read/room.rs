//! How far a routine can grow before the program runs into something.

use std::ops::Range;

use cyclescope_image::{Contents, SymbolKind};
use cyclescope_m6809::{Operand, Operation, Register};
use cyclescope_machine::addresses::{CARTRIDGE, ROM_SIZE};

use super::extent::Extent;
use super::references::Reference;
use super::subject::Subject;
use crate::code::task::Room;

/// What is left below the top of a stack, and below the end of RAM, where BASIC has its own.
const STACK_BYTES: usize = 0x200;

/// `grow` is the user's limit. `may_use_ram` is whether a program with no source may be taken to
/// leave the RAM after it alone.
pub(crate) fn room(
    subject: &Subject,
    extent: &Extent,
    references: &[Reference],
    grow: usize,
    may_use_ram: bool,
) -> Room {
    let (addresses, image) = (extent.addresses(), subject.image);
    let is_cartridge = matches!(image.contents, Contents::Cartridge(_));
    let free = match subject.has_source() {
        false if is_cartridge => image
            .spare_memory()
            .into_iter()
            .find(|own| own.start >= CARTRIDGE.start.into())
            .unwrap_or(0..0),
        false if !may_use_ram => 0..0,
        _ => free_after(subject, references, addresses.end),
    };
    let is_banked = matches!(&image.contents, Contents::Cartridge(rom) if rom.len() > ROM_SIZE);
    let may_move = subject.has_source() && !extent.has_fixed_parts && !is_banked;
    let can_go_away = !subject.has_source()
        && extent.entries.len() == 1
        && extent.parts.iter().all(|own| !own.is_kept);
    Room {
        max_bytes: addresses.len() + grow.min(free.len()),
        may_move,
        free_after: if free.start == addresses.end { free.len() } else { 0 },
        spare: Some(free).filter(|own| can_go_away && !own.is_empty()),
        extent: addresses,
    }
}

/// The unused memory after the code and the variables that run on from an address.
fn free_after(subject: &Subject, references: &[Reference], address: usize) -> Range<usize> {
    let (image, surroundings) = (subject.image, subject.surroundings);
    let segments = image
        .segments
        .iter()
        .map(|own| usize::from(own.address)..usize::from(own.address) + own.bytes.len());
    let mut used = Vec::from_iter(segments.chain(image.reserved.iter().cloned()));
    used.sort_by_key(|own| own.start);
    let start =
        used.iter().fold(address, |end, own| if own.start <= end { end.max(own.end) } else { end });

    let is_rom = |at: usize| surroundings.rom.contains(at as u16);
    let is_other_kind = |&at: &usize| {
        is_rom(at) != is_rom(address - 1) || surroundings.hardware.contains(at as u16)
    };
    let end = (start..0x1_0000).find(is_other_kind).unwrap_or(0x1_0000);
    let mut limits = vec![if is_rom(address - 1) { end } else { end.saturating_sub(STACK_BYTES) }];
    limits.extend(used.iter().map(|own| own.start).filter(|&own| own >= start));
    // A number in the source that lies there is likely to be a buffer, and does not move.
    let moves = |name: &String| {
        image.relocations.iter().flat_map(|own| &own.constants).any(|own| own.0 == *name)
    };
    let constants = image
        .symbols
        .all()
        .iter()
        .filter(|own| own.kind == SymbolKind::Constant && !moves(&own.name));
    limits.extend(
        constants.filter_map(|own| usize::try_from(own.value).ok()).filter(|&own| own >= start),
    );
    let is_number = |it: &&Reference| {
        image
            .relocations
            .as_ref()
            .is_none_or(|all| all.values.iter().all(|own| own.address != it.from))
    };
    let named = references
        .iter()
        .filter(|it| usize::from(it.target) >= start && surroundings.code.contains(it.from));
    limits.extend(named.filter(is_number).map(|it| usize::from(it.target)));
    for instruction in subject
        .reached(image.entry, true)
        .into_values()
        .chain(subject.reached(subject.entry, true).into_values())
    {
        if let (Operation::Load16(own), Operand::Word(word)) =
            (instruction.operation(), instruction.operand)
            && own != Register::D
            && usize::from(word) > start
        {
            limits.push(usize::from(word).saturating_sub(if own == Register::S {
                STACK_BYTES
            } else {
                0
            }));
        }
    }
    start..limits.into_iter().min().unwrap_or(start).max(start)
}
