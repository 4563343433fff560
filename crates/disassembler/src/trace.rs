//! Following control flow to tell code from data. Each byte is decoded at most once.

use std::collections::VecDeque;

use cyclescope_flow::falls_through;
use cyclescope_image::Image;
use cyclescope_m6809::{Flow, IndexForm, Indexed, Instruction, Operand, Operation, Register};
use cyclescope_machine::addresses::{BANK_SELECT, DEVICES, RESET_VECTOR};

use crate::layout::{Layout, Spot};
use crate::values::Values;
use crate::{Entry, known};

/// Why a byte needs a label, the weakest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Data,
    Branch,
    Routine,
    Handler(&'static str),
    Start,
}

/// What is known about one byte.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    pub role: Option<Role>,
    pub starts_instruction: bool,
    /// Whether it starts the address of some code.
    pub starts_pointer: bool,
    /// Whether it is part of an instruction or a pointer.
    is_claimed: bool,
    /// DP at the instruction that starts here.
    pub direct_page: Option<u8>,
}

/// A mark for each byte of each block.
pub(crate) struct Trace(Vec<Vec<Mark>>);

impl Trace {
    pub(crate) fn of(layout: &Layout, image: &Image, entries: &[Entry]) -> Self {
        let marks = layout.blocks.iter().map(|block| vec![Mark::default(); block.bytes.len()]);
        let trace = Self(marks.collect());
        let mut tracer =
            Tracer { layout, image, trace, paths: VecDeque::new(), tables: Vec::new() };
        if let Some(spot) = layout.at_entry(image.entry) {
            tracer.enter(spot, Role::Start, Some(0));
        }
        tracer.finish();
        // These run with whatever DP the program has set, so they come after its main path.
        for spot in entries.iter().filter_map(|&entry| layout.locate(entry)) {
            tracer.enter(spot, Role::Routine, Some(0));
        }
        tracer.enter_loaded_handlers();
        let code = image.lines.all().iter().filter(|line| line.is_instruction);
        let spots = code.filter_map(|line| layout.at_entry(line.address));
        tracer.paths.extend(spots.map(|spot| (spot, Values::with_direct_page(Some(0)))));
        tracer.finish();
        tracer.trace
    }

    pub(crate) fn marks(&self, block: usize) -> &[Mark] {
        &self.0[block]
    }

    pub(crate) fn at(&self, spot: Spot) -> Mark {
        self.0[spot.block].get(spot.offset).copied().unwrap_or_default()
    }

    fn claim(&mut self, spot: Spot, length: usize) -> &mut Mark {
        let marks = &mut self.0[spot.block][spot.offset..][..length];
        marks.iter_mut().for_each(|mark| mark.is_claimed = true);
        &mut marks[0]
    }

    fn refer(&mut self, spot: Spot, role: Role) {
        let mark = &mut self.0[spot.block][spot.offset];
        mark.role = mark.role.max(Some(role));
    }
}

/// The address that an operand is written with, if it is likely to be one.
pub(crate) fn written_address(instruction: &Instruction, direct_page: Option<u8>) -> Option<u16> {
    use Operation::{Compare16, Load16, StoreImmediate};
    let is_pointer = matches!(
        instruction.operation(),
        Load16(register) | Compare16(register) | StoreImmediate(register) if register != Register::D
    );
    match instruction.operand {
        Operand::Word(value) => (is_pointer && value > 0xFF).then_some(value),
        Operand::Indexed(Indexed { form: IndexForm::Offset { offset, .. }, .. }) => {
            (!(-256..256).contains(&offset)).then_some(offset.cast_unsigned())
        }
        _ => Values::with_direct_page(direct_page).address_in(instruction),
    }
}

/// A jump table: addresses of code, one after another.
struct Table {
    start: Spot,
    most_entries: usize,
    role: Role,
    direct_page: Option<u8>,
}

struct Tracer<'a> {
    layout: &'a Layout,
    image: &'a Image,
    trace: Trace,
    paths: VecDeque<(Spot, Values)>,
    tables: Vec<Table>,
}

impl Tracer<'_> {
    fn enter(&mut self, spot: Spot, role: Role, direct_page: Option<u8>) {
        self.trace.refer(spot, role);
        self.paths.push_back((spot, Values::with_direct_page(direct_page)));
    }

    /// A binary can load a handler's address straight into its slot or vector.
    fn enter_loaded_handlers(&mut self) {
        let slots = known::INTERRUPTS.iter().flat_map(|&(jump, vector, _)| [jump, vector]);
        for slot in slots.chain([RESET_VECTOR]) {
            let Some((start, name)) = self.layout.at_entry(slot).zip(known::handler(slot)) else {
                continue;
            };
            let before = &self.layout.blocks[start.block].bytes[..start.offset];
            if slot >= DEVICES.end || (self.layout.has_system && matches!(before, [] | [.., 0x7E]))
            {
                let role = Role::Handler(name);
                self.tables.push(Table { start, most_entries: 1, role, direct_page: Some(0) });
            }
        }
    }

    /// Follows every waiting path. Jump tables are read last, since the code shows where they end.
    fn finish(&mut self) {
        loop {
            while let Some((spot, values)) = self.paths.pop_front() {
                self.follow(spot, values);
            }
            let Some(table) = self.tables.pop() else { return };
            self.read_table(&table);
        }
    }

    fn follow(&mut self, mut spot: Spot, mut values: Values) {
        while let Some(instruction) = self.visit(spot, &mut values) {
            self.note_targets(spot, &instruction, &values);
            values.run(&instruction);
            let next = self.layout.seen_from(spot.block, instruction.end());
            match next.filter(|_| falls_through(instruction.flow(None))) {
                Some(next) => spot = next,
                None => return,
            }
        }
    }

    /// Marks the instruction at a spot, unless it has been seen or is not code.
    fn visit(&mut self, spot: Spot, values: &mut Values) -> Option<Instruction> {
        if self.trace.at(spot).starts_instruction {
            return None;
        }
        let (address, bytes) = (self.layout.address(spot), self.layout.bytes(spot));
        let line = self.image.lines.at(address);
        let is_code = match line.filter(|_| self.layout.at_entry(address) == Some(spot)) {
            Some(line) => {
                if line.direct_page != 0 {
                    values.dp = Some(line.direct_page);
                }
                line.is_instruction
            }
            // Padding, after a call that does not return.
            None => !matches!(bytes, [0, 0, 0, 0, ..] | [0xFF, 0xFF, 0xFF, 0xFF, ..]),
        };
        let instruction = Instruction::decode(address, bytes).filter(|_| is_code)?;
        let mark = self.trace.claim(spot, usize::from(instruction.length));
        mark.starts_instruction = true;
        mark.direct_page = values.dp;
        Some(instruction)
    }

    fn note_targets(&mut self, spot: Spot, instruction: &Instruction, values: &Values) {
        let layout = self.layout;
        let locate = |address: Option<u16>| layout.seen_from(spot.block, address?);
        if let Some(target) = locate(written_address(instruction, values.dp)) {
            self.trace.refer(target, Role::Data);
        }
        let address = values.address_in(instruction);
        let target_role = match instruction.flow(values.dp) {
            Flow::Call(_) => Some(Role::Routine),
            Flow::Branch(_) | Flow::Jump(_) => Some(Role::Branch),
            Flow::Next | Flow::Return | Flow::Halt => None,
        };
        if let Some(role) = target_role {
            if let Operand::Indexed(Indexed { register, form, is_indirect: true }) =
                instruction.operand
            {
                let (start, most_entries) = match form {
                    IndexForm::Accumulator(_) => (values.pointer(register), 128),
                    IndexForm::Offset { offset, bits: 16 } if address.is_none() => {
                        (Some(offset.cast_unsigned()), 128)
                    }
                    _ => (address, 1),
                };
                let table = |start| Table { start, most_entries, role, direct_page: values.dp };
                self.tables.extend(locate(start).map(table));
            } else if let Some(target) = locate(address) {
                self.enter(target, role, values.dp);
            }
        } else if let Some(name) = address.and_then(known::handler) {
            if let Some(target) = locate(values.stored_by(instruction)) {
                self.enter(target, Role::Handler(name), values.dp);
            }
        } else if address == Some(BANK_SELECT) && layout.is_cartridge {
            self.cross_banks(spot, usize::from(instruction.length), values);
        }
    }

    /// Code that switches banks runs on in the new one, so each bank holds a copy of the switch.
    fn cross_banks(&mut self, spot: Spot, length: usize, values: &Values) {
        let switch = &self.layout.bytes(spot)[..length];
        let twins = (0..self.layout.blocks.len()).map(|block| Spot { block, ..spot });
        let copies = twins.filter(|&twin| self.layout.bytes(twin).starts_with(switch));
        self.paths.extend(copies.map(|twin| (twin, *values)));
    }

    fn read_table(&mut self, table: &Table) {
        for entry in 0..table.most_entries {
            let spot = table.start.plus(2 * entry);
            let (high, low) = (self.trace.at(spot), self.trace.at(spot.plus(1)));
            let is_something_else = entry > 0 && high.role.or(low.role).is_some();
            if high.is_claimed || low.is_claimed || is_something_else {
                return;
            }
            let word = self.layout.word(spot);
            let Some(target) = word.and_then(|word| self.layout.seen_from(spot.block, word)) else {
                return;
            };
            self.trace.claim(spot, 2).starts_pointer = true;
            self.enter(target, table.role, table.direct_page);
        }
    }
}
