//! The bytes of a new block, as they are in the old build's layout.

use cyclescope_m6809::{Flow, IndexForm, Indexed, Instruction, Mode, Opcode, Operand};

use super::pair::Pair;
use super::placement::Placement;
use super::references::{Reference, operand_value};

const JMP: u8 = 0x7E;
const JSR: u8 = 0xBD;
const BRA: u8 = 0x20;
const JMP_CYCLES: u8 = 4;
const BRA_CYCLES: u8 = 3;

#[derive(Default)]
pub(super) struct Encoded {
    pub(super) bytes: Vec<u8>,
    /// The instructions that take longer than the real build's, with how much.
    pub(super) uncounted_cycles: Vec<(u16, u8)>,
}

/// Why a block cannot be encoded.
pub(super) enum Misfit {
    /// It names something that has no place.
    Unplaced,
    /// These instructions cannot reach their operands, and need this many more bytes.
    TooShort(Vec<(u16, u16)>),
}

impl Encoded {
    /// A jump that the real build does not have.
    pub(super) fn jump(address: u16, target: u16) -> Self {
        Self { bytes: extended(JMP, target), uncounted_cycles: vec![(address, JMP_CYCLES)] }
    }

    fn append(&mut self, mut more: Self) {
        self.bytes.append(&mut more.bytes);
        self.uncounted_cycles.append(&mut more.uncounted_cycles);
    }
}

pub(super) fn encode(pair: &Pair, placement: &Placement, index: usize) -> Result<Encoded, Misfit> {
    let (new, block) = (&pair.new, &pair.new.blocks[index]);
    let start = placement.locate(pair, block.start).ok_or(Misfit::Unplaced)?;
    let (mut encoded, mut too_short) = (Encoded::default(), Vec::new());
    let mut done = block.range().start;
    for reference in new.references_in(index) {
        let real = usize::from(reference.address);
        let end = real + usize::from(reference.length);
        if real < done || end > block.range().end {
            continue;
        }
        encoded.bytes.extend(&new.memory[done..real]);
        done = end;
        let change = placement.change_of_value(pair, reference).ok_or(Misfit::Unplaced)?;
        let Some(instruction) = new.instructions.get(&reference.address) else {
            encoded.bytes.extend(added(&new.memory[real..end], change));
            continue;
        };
        let address = start.wrapping_add(encoded.bytes.len() as u16);
        let moved = Move { instruction, reference, address, change };
        match moved.in_same_form().filter(|_| !placement.widened.contains_key(&reference.address)) {
            Some(bytes) => encoded.bytes.extend(bytes),
            None => {
                let wider = moved.in_wider_form().ok_or(Misfit::Unplaced)?;
                if !placement.widened.contains_key(&reference.address) {
                    too_short
                        .push((reference.address, wider.bytes.len() as u16 - reference.length));
                }
                encoded.append(wider);
            }
        }
    }
    encoded.bytes.extend(&new.memory[done..block.range().end]);
    if new.runs_on(index) {
        let next = placement.after(pair, index).ok_or(Misfit::Unplaced)?;
        let end = start.wrapping_add(encoded.bytes.len() as u16);
        if next != end {
            encoded.append(Encoded::jump(end, next));
        }
    }
    if too_short.is_empty() { Ok(encoded) } else { Err(Misfit::TooShort(too_short)) }
}

/// A datum of one or two bytes, plus a number. Longer data never changes.
fn added(bytes: &[u8], change: u16) -> Vec<u8> {
    match *bytes {
        [byte] => vec![byte.wrapping_add(change as u8)],
        [high, low] => u16::from_be_bytes([high, low]).wrapping_add(change).to_be_bytes().into(),
        _ => bytes.into(),
    }
}

fn extended(opcode: u8, address: u16) -> Vec<u8> {
    [&[opcode], &address.to_be_bytes()[..]].concat()
}

/// An instruction that goes to another address, and whose operand changes by some amount.
struct Move<'a> {
    instruction: &'a Instruction,
    reference: &'a Reference,
    address: u16,
    change: u16,
}

impl Move<'_> {
    /// The address that it names, or else its immediate value or its offset.
    fn value(&self) -> u16 {
        operand_value(self.instruction).unwrap_or(self.reference.target).wrapping_add(self.change)
    }

    /// The offset to that address from the end of an instruction that is longer by `growth`.
    fn distance(&self, growth: u16) -> i16 {
        let end = self.address.wrapping_add(self.reference.length + growth);
        self.value().wrapping_sub(end).cast_signed()
    }

    fn in_same_form(&self) -> Option<Vec<u8>> {
        let (mut own, value, distance) = (*self.instruction, self.value(), self.distance(0));
        let within = |offset: i16, bits: u8| {
            Some(offset).filter(|own| (-1..=0).contains(&(own >> (bits - 1))))
        };
        let is_short = own.opcode.mode() == Mode::Relative8;
        match &mut own.operand {
            Operand::Byte(byte) => *byte = value as u8,
            Operand::Word(word) | Operand::Extended(word) => *word = value,
            Operand::Direct(low) if value >> 8 == self.reference.target >> 8 => *low = value as u8,
            Operand::Branch(offset) => *offset = within(distance, if is_short { 8 } else { 16 })?,
            Operand::Indexed(indexed) => match &mut indexed.form {
                IndexForm::Plain if value == 0 => {}
                IndexForm::Offset { offset, bits } => *offset = within(value.cast_signed(), *bits)?,
                IndexForm::FromPc { offset, is_long } => {
                    *offset = within(distance, if *is_long { 16 } else { 8 })?;
                }
                IndexForm::Absolute(address) => *address = value,
                _ => return None,
            },
            _ => return None,
        }
        own.encode().filter(|bytes| bytes.len() == self.reference.length.into())
    }

    /// The extra cycles are those of the data sheet's table of addressing modes.
    fn in_wider_form(&self) -> Option<Encoded> {
        let (mut own, value, address) = (*self.instruction, self.value(), self.address);
        let code = own.opcode.code();
        let slower_by =
            |bytes, cycles| Encoded { bytes, uncounted_cycles: vec![(address, cycles)] };
        let long_offset = IndexForm::Offset { offset: value.cast_signed(), bits: 16 };
        let cycles = match (&mut own.operand, self.instruction.flow(None)) {
            (Operand::Branch(_), Flow::Jump(_)) => return Some(slower_by(extended(JMP, value), 1)),
            (Operand::Branch(_), Flow::Call(_)) => return Some(slower_by(extended(JSR, value), 1)),
            (Operand::Branch(_), _) => {
                // A long branch would cost more only when it is taken, so this one stays short.
                let uncounted_cycles = vec![(address.wrapping_add(2), BRA_CYCLES)];
                let mut encoded = Encoded { bytes: vec![code as u8, 2, BRA, 3], uncounted_cycles };
                encoded.append(Encoded::jump(address.wrapping_add(4), value));
                return Some(encoded);
            }
            (operand @ Operand::Direct(_), _) => {
                *operand = Operand::Extended(value);
                own.opcode = Opcode::decode(code + if code < 0x10 { 0x70 } else { 0x20 });
                1
            }
            (Operand::Indexed(Indexed { form, .. }), _) => {
                let (wider, cycles) = match form {
                    IndexForm::Plain => (long_offset, 4),
                    IndexForm::Offset { .. } => (long_offset, 3),
                    _ => (IndexForm::FromPc { offset: self.distance(1), is_long: true }, 4),
                };
                *form = wider;
                cycles
            }
            _ => return None,
        };
        let bytes = own.encode().filter(|bytes| bytes.len() > self.reference.length.into())?;
        Some(slower_by(bytes, cycles))
    }
}
