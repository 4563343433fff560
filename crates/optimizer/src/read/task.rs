//! Putting together all that is known of a routine before it is run.

use cyclescope_image::SymbolKind;
use cyclescope_m6809::{Operation, Register, RegisterSet};
use cyclescope_machine::addresses::{HANDLER_SLOTS, SYSTEM_ROM};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::extent::Extent;
use super::lift::Lifter;
use super::outside::outside;
use super::subject::Subject;
use crate::code::line::{Arg, Line, Op};
use crate::code::names::Names;
use crate::code::routine::{MAX_TABLE_BYTES, Routine};
use crate::code::task::{Goal, Room, Task, kind};
use crate::code::value::NameKind;
use crate::source::fields::is_local;
use crate::source::listing::Listing;
use crate::testing::sandbox::TABLES_OFFSET;

/// How many pieces of outside code are looked at.
const MAX_OUTSIDE: usize = 48;

/// `states_direct_page` is whether the user has set DP.
pub(crate) fn task(
    subject: &Subject,
    extent: &Extent,
    room: Room,
    name: &str,
    states_direct_page: bool,
    stack: u16,
) -> Option<(Task, Listing)> {
    let surroundings = subject.surroundings;
    let mut lifter = Lifter { subject, names: image_names(subject), listing: Listing::default() };
    let lines = lifter.routine(extent);

    let (mut pending, mut known) = (destinations(&lines), FxHashMap::default());
    while let Some(address) = pending.pop().filter(|_| known.len() < MAX_OUTSIDE) {
        if known.contains_key(&address) || subject.exits.contains(&address) {
            continue;
        }
        let mut own = outside(address, &surroundings.memory, subject.direct_page);
        let is_own_code =
            subject.reached(address, false).keys().any(|&at| room.extent.contains(&at.into()));
        own.lines = (!is_own_code).then(|| lifter.copy_of(address)).flatten();
        pending.splice(..0, destinations(own.lines.as_deref().unwrap_or_default()));
        known.insert(address, own);
    }

    let reached = subject.reached(subject.entry, true);
    let stack_ends = [stack.wrapping_sub(0x100), stack.wrapping_add(0x100)];
    let is_unused = |start: &u16| {
        !reached.keys().chain(&stack_ends).any(|at| at & 0xF000 == *start)
            && !SYSTEM_ROM.contains(start)
    };
    let starts = (1..15).rev().map(|page| page << 12).filter(is_unused);
    let workspace = starts.min_by_key(|&start| {
        (start..start + 0x1000).filter(|&at| subject.loaded.contains(at)).count()
    })?;
    let tables = [0, 1].map(|index| {
        let stem = String::from_iter(name.chars().filter(char::is_ascii_alphanumeric));
        let stem = if stem.starts_with(|own: char| own.is_ascii_alphabetic()) {
            stem
        } else {
            format!("L{stem}")
        };
        let names = (1..).map(|number| {
            format!("{stem}Table{}", if number == 1 { String::new() } else { number.to_string() })
        });
        let text =
            names.filter(|own| !subject.image.symbols.defines(own)).nth(index).unwrap_or_default();
        let address = usize::from(workspace + TABLES_OFFSET) + index * MAX_TABLE_BYTES;
        lifter.names.add(&text, address as i32, NameKind::Address, false)
    });

    let (mut memory, mut kinds, mut random) =
        (surroundings.memory.clone(), Box::new([0; 0x1_0000]), Rng::with_seed(0));
    // A candidate that reads what the original does not must find no telling value there.
    surroundings
        .unset
        .iter()
        .filter(|at| !HANDLER_SLOTS.contains(at))
        .for_each(|at| memory[usize::from(at)] = random.u8(..));
    surroundings.rom.iter().for_each(|at| kinds[usize::from(at)] |= kind::ROM);
    surroundings.hardware.iter().for_each(|at| kinds[usize::from(at)] |= kind::HARDWARE);
    extent.entries.iter().for_each(|&at| kinds[usize::from(at)] |= kind::ENTRY);

    let sees_direct_page = lines.iter().any(|line| matches!(line.arg, Arg::Direct(_)))
        || lifter.listing.origins[0].direct_page != 0;
    let moves_direct_page = reached.values().any(|own| {
        own.effects().writes.overlaps(Register::Dp) && own.operation() != Operation::Rti
    });
    let task = Task {
        goal: Goal::default(),
        is_relocatable: is_relocatable(subject, extent),
        original: Routine { lines, ..Routine::default() },
        origins: lifter.listing.origins.iter().map(|own| own.line).collect(),
        names: lifter.names,
        entries: extent.entries.clone(),
        room,
        direct_page: Some(subject.direct_page)
            .filter(|_| (states_direct_page || sees_direct_page) && !moves_direct_page),
        is_timed: false,
        memory,
        constants: surroundings.constants.clone(),
        kinds,
        workspace,
        tables,
        outside: known,
        banned: Vec::new(),
        live_at_return: RegisterSet::ALL,
        is_volatile: vec![false; lifter.listing.origins.len()],
    };
    Some((task, lifter.listing))
}

fn destinations(lines: &[Line]) -> Vec<u16> {
    let destination = |line: &Line| match (line.op, line.arg) {
        (Op::Kept { address, .. }, _) => Some(address),
        (Op::Branch(_) | Op::Call, Arg::Extended(target)) => Some(target.number),
        _ => None,
    };
    lines.iter().filter_map(destination).collect()
}

fn image_names(subject: &Subject) -> Names {
    let (image, mut names) = (subject.image, Names::default());
    let is_usable = |name: &str| !is_local(name) && image.symbols.value(name).is_some();
    let labels = image
        .symbols
        .all()
        .iter()
        .filter(|own| own.kind == SymbolKind::Label && is_usable(&own.name));
    let mut labels = Vec::from_iter(
        labels.filter_map(|own| Some((u16::try_from(own.value).ok()?, &own.name))).take(30_000),
    );
    labels.sort_by_key(|own| own.0);
    let used = [image.contents.extents(), image.reserved.clone()].concat();
    for (address, name) in labels {
        let end = used.iter().filter(|own| own.contains(&address.into())).map(|own| own.end).max();
        names.add_label(name, address, end.unwrap_or(address.into()));
    }
    names
}

/// Whether it reaches the rest of the program only by distances, and in a way that says it means to.
fn is_relocatable(subject: &Subject, extent: &Extent) -> bool {
    use cyclescope_m6809::{Mode, Operand};
    let instructions = || extent.parts.iter().map(|own| own.instruction);
    let is_absolute = |own: cyclescope_m6809::Instruction| matches!(own.operand, Operand::Word(at) | Operand::Extended(at) if subject.loaded.contains(at));
    let is_relative = |own: cyclescope_m6809::Instruction| {
        let leads_outside =
            own.fixed_address(None).is_some_and(|at| !extent.addresses().contains(&at.into()));
        leads_outside
            && !own.is_indirect()
            && matches!(own.opcode.mode(), Mode::Indexed | Mode::Relative16)
            && own.operation() != Operation::Branch
    };
    !instructions().any(is_absolute) && instructions().any(is_relative)
}
