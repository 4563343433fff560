//! Spelling the places and the values of a report.

use std::collections::BTreeMap;

use cyclescope_compare::{Case, Contender, HardwareAccess, Interval, Pointer, Report, UnsetByte};
use cyclescope_expr::Location;

/// The most places that a line names.
pub(super) const MAX_NAMED: usize = 12;
/// A byte this near S at the entry is named from S, which a command that runs it again may move.
const NEAR_S: std::ops::RangeInclusive<i16> = -0x40..=0x1F;
/// A pointer that reaches further than this from where it starts may reach anywhere.
const MAX_POINTED_BYTES: i32 = 0x2000;

/// A location, as it could be typed.
pub(super) fn place(location: Location, contender: &Contender) -> String {
    let label = |start| contender.session.label_of(start).map(String::from);
    location.spelling(|start| label(start).unwrap_or_else(|| format!("0x{start:04X}")))
}

/// The same for a place at the entry, which may be an argument on the stack.
pub(super) fn entry_place(location: Location, contender: &Contender, report: &Report) -> String {
    match location {
        Location::Memory(start, _) if contender.session.label_of(start).is_none() => {
            location.spelling(|start| entry_address(start, report))
        }
        _ => place(location, contender),
    }
}

/// An address at the entry, in a form that means the same in every image.
pub(super) fn entry_address(address: u16, report: &Report) -> String {
    match address.wrapping_sub(report.conditions.s).cast_signed() {
        0 => "S".into(),
        offset if NEAR_S.contains(&offset) => format!("S{offset:+}"),
        _ => format!("0x{address:04X}"),
    }
}

/// Names, or as many as fit a line.
pub(super) fn list(mut names: Vec<String>) -> String {
    match names.len() {
        0 => names.push("nothing".into()),
        1..=MAX_NAMED => {}
        all => names.splice(MAX_NAMED.., [format!("and {} more", all - MAX_NAMED)]).for_each(drop),
    }
    names.join(" ")
}

/// Every input that nobody stated. `[*]` is any byte that a pointer may reach.
pub(super) fn found_inputs(contender: &Contender, report: &Report) -> Vec<String> {
    let found = &report.found;
    let addresses = Vec::from_iter(found.memory.iter().flat_map(|block| block.addresses()));
    let blocks = addresses
        .chunk_by(|left, right| left + 1 == *right && contender.session.label_of(*right).is_none());
    let blocks = blocks.map(|block| Location::Memory(block[0], block.len()));
    let hardware = found.hardware.iter().map(|&address| Location::Memory(address, 1));
    let locations = found.registers.iter().copied().chain(blocks).chain(hardware);
    let mut names = Vec::from_iter(locations.map(|own| entry_place(own, contender, report)));
    for &(pointer, [low, high]) in &found.pointed {
        let length = i32::from(high) - i32::from(low) + 1;
        let name = match pointer {
            Pointer::Register(register) if length <= MAX_POINTED_BYTES => {
                let offset = if low == 0 { String::new() } else { format!("{low:+}") };
                Location::Memory(0, length as usize)
                    .spelling(|_| register.name().to_owned() + &offset)
            }
            _ => "[*]".into(),
        };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// What a case gives the inputs that were found.
pub(super) struct FoundValues {
    pub(super) registers: Vec<(Location, i128)>,
    pub(super) memory: Vec<(u16, u8)>,
    /// What each read of each hardware register gave.
    pub(super) hardware: BTreeMap<u16, Vec<u8>>,
}

impl FoundValues {
    pub(super) fn of(case: &Case, report: &Report) -> Self {
        let registers = &report.found.registers;
        let values = case.inputs[case.inputs.len() - registers.len()..].iter().copied();
        let registers = registers.iter().copied().zip(values).collect();
        let mut found = Self { registers, memory: Vec::new(), hardware: BTreeMap::new() };
        for &(place, byte) in &case.bytes {
            match place {
                UnsetByte::Memory(address) => found.memory.push((address, byte)),
                UnsetByte::Hardware { address, .. } => {
                    found.hardware.entry(address).or_default().push(byte)
                }
            }
        }
        found
    }

    /// Each as `PLACE=VALUE`. Of many bytes, those that are not 0 come first.
    pub(super) fn pairs(&self, contender: &Contender, report: &Report) -> Vec<String> {
        let name = |location| entry_place(location, contender, report);
        let mut pairs = Vec::from_iter(
            self.registers.iter().map(|&(at, value)| format!("{}={value}", name(at))),
        );
        let mut memory = self.memory.clone();
        if memory.len() > MAX_NAMED {
            memory.sort_by_key(|&(_, byte)| byte == 0);
        }
        let named = memory.iter().take(MAX_NAMED);
        pairs.extend(named.map(|&(at, byte)| format!("{}={byte}", name(Location::Memory(at, 1)))));
        pairs.extend(
            (memory.len() > MAX_NAMED)
                .then(|| format!("and {} more bytes", memory.len() - MAX_NAMED)),
        );
        for (&address, bytes) in &self.hardware {
            let mut values = Vec::from_iter(bytes.iter().take(MAX_NAMED).map(u8::to_string));
            values.extend((bytes.len() > MAX_NAMED).then(|| "...".into()));
            pairs.push(format!("{}={}", name(Location::Memory(address, 1)), values.join(",")));
        }
        pairs
    }
}

fn access(access: HardwareAccess) -> String {
    match access {
        HardwareAccess::Read(address) => format!("reads ${address:04X}"),
        HardwareAccess::Write(address, byte) => format!("writes ${byte:02X} to ${address:04X}"),
        _ => "waits for an interrupt".into(),
    }
}

/// Such as "writes $FC to $FF20, and 7 cycles later writes $00 to $FF20".
pub(super) fn interval(interval: Option<Interval>) -> String {
    let Some(Interval { index, accesses, cycles, .. }) = interval else {
        return "no more accesses".into();
    };
    let [earlier, later] = accesses.map(access);
    let skipped = if index == 0 { String::new() } else { format!("after the first {index}, ") };
    let unit = if cycles == 1 { "cycle" } else { "cycles" };
    format!("{skipped}{earlier}, and {cycles} {unit} later {later}")
}

/// The accesses to hardware from the first that differs, which has this index.
pub(super) fn accesses(index: usize, accesses: &[HardwareAccess]) -> String {
    const SHOWN: usize = 4;
    let mut texts = Vec::from_iter(accesses.iter().take(SHOWN).map(|&own| access(own)));
    texts.extend((accesses.len() > SHOWN).then(|| "...".into()));
    match (index, texts.is_empty()) {
        (0, true) => "no access".into(),
        (0, false) => texts.join(", "),
        (_, true) => format!("no access after the first {index}"),
        (_, false) => format!("after the first {index}, {}", texts.join(", ")),
    }
}

/// A block as `--vary` takes it, unless it has over `most` bytes to list.
pub(super) fn block(bytes: &[(usize, u8)], most: usize) -> String {
    let mut pairs =
        Vec::from_iter(bytes.iter().take(most).map(|(offset, byte)| format!("{offset}:{byte}")));
    pairs.extend((bytes.len() > most).then(|| "...".into()));
    format!("{{{}}}", pairs.join(","))
}
