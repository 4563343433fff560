//! What following an image's pointers tells the analyses that walk its paths.

use std::collections::{BTreeMap, BTreeSet};

use cyclescope_image::{Image, Line};
use cyclescope_m6809::{IndexForm, Indexed, Instruction, Operand, Operation, Register};
use cyclescope_machine::addresses::SYSTEM_ROM;

use super::pointer::{Site, Stage};
use super::program::Program;
use super::solver::{self, Reads};
use crate::address_set::AddressSet;
use crate::search::{Bytes, falls_through};

/// An offset this large stands for any number of steps.
const ENDLESS: i32 = 0x8000;

pub(crate) struct Survey {
    /// The bytes that are known to be code.
    pub(crate) code: AddressSet,
    /// Their instructions, and those of any other bytes that could be code.
    pub(crate) instructions: BTreeMap<u16, Instruction>,
    /// What may be written, by name or through a pointer that is made from its address.
    pub(crate) written: AddressSet,
    /// The addresses that instructions write by name.
    pub(crate) named_writes: AddressSet,
    /// The code whose address is loaded into a register, or lies in a table.
    pub(crate) taken: BTreeSet<u16>,
    /// All the targets of each computed jump or call whose targets are known.
    pub(crate) targets: BTreeMap<u16, BTreeSet<u16>>,
    /// Whether DP is always 0.
    pub(crate) has_one_page: bool,
    reads: Reads,
}

impl Survey {
    pub(crate) fn new(image: &Image, memory: &Bytes, loaded: &AddressSet, entries: &[u16]) -> Self {
        let mut program = Program::new(image, memory, loaded, entries);
        program.follow_reads();
        let mut solution = solver::solve(&mut program);
        let (in_registers, in_tables) = taken_addresses(&program, image, loaded);
        // A table's other words are followed only if they lie in the image.
        let is_foreign = |at: u16| {
            let word = program.word(at);
            let is_data = loaded.contains(at) && is_word_of_data(&program, image, at);
            is_data && SYSTEM_ROM.contains(&word) && !loaded.contains(word)
        };
        let beside_foreign = in_tables.iter().filter(|&&at| {
            let is_in_row = |by| in_tables.contains(&at.wrapping_add_signed(by));
            [-2, 2].into_iter().any(|by| !is_in_row(by) && is_foreign(at.wrapping_add_signed(by)))
        });
        let beside_foreign = BTreeSet::from_iter(beside_foreign.map(|&at| program.word(at)));
        if solution.has_given_up {
            solution.targets.clear();
            solution.reads.clear();
        }
        let known = solution.targets.into_iter().filter_map(|(address, targets)| {
            let targets: BTreeSet<u16> = targets.into_iter().collect::<Option<_>>()?;
            targets.is_disjoint(&beside_foreign).then_some((address, targets))
        });
        let writers = program.instructions.values().filter(|own| !own.is_indirect());
        let named_writes = writers.flat_map(|own| {
            let (starts, length) = (program.fixed_addresses(own), own.effects().bytes_written);
            starts.into_iter().flat_map(move |start| (start..=0xFFFF).take(length.into()))
        });
        Self {
            written: solution.written,
            named_writes: named_writes.collect(),
            taken: in_tables.iter().map(|&at| program.word(at)).chain(in_registers).collect(),
            targets: known.collect(),
            has_one_page: program.direct_pages == [0],
            reads: solution.reads,
            code: program.code,
            instructions: program.instructions,
        }
    }

    /// The lowest and highest address that each pointer may give an instruction to read. `None`
    /// is an end that the pointer steps towards. Empty if no pointer is known to reach it.
    pub(crate) fn reads_at(&self, address: u16, is_indirection: bool) -> Vec<[Option<i32>; 2]> {
        let operand = self.instructions.get(&address).map(|own| own.operand);
        let is_signed = matches!(
            operand,
            Some(Operand::Indexed(Indexed { form: IndexForm::Accumulator(_), .. }))
        );
        let stage = if is_indirection { Stage::Address } else { Stage::Value };
        let reads = self.reads.get(&Site { address, stage }).into_iter().flatten();
        // A high byte of zero that is added to another word is an index, and no pointer.
        let reads = reads.filter(|&&(base, low, high)| base != 0 || high - low < ENDLESS);
        let ends = |&(base, low, high): &(u16, i32, i32)| {
            let low = if is_signed { low - 0x80 } else { low };
            let is_bounded = high - low < ENDLESS;
            let is_open = [low <= -ENDLESS, high >= ENDLESS].map(|own| own && !is_bounded);
            [(low, is_open[0]), (high, is_open[1])]
                .map(|(offset, is_open)| (!is_open).then_some(i32::from(base) + offset))
        };
        reads.map(ends).collect()
    }
}

/// The addresses of code that instructions make, and the addresses of the words that hold one.
fn taken_addresses(
    program: &Program,
    image: &Image,
    loaded: &AddressSet,
) -> (Vec<u16>, BTreeSet<u16>) {
    let instructions = &program.instructions;
    let continued = instructions.values().filter(|own| falls_through(own.flow(None)));
    let continued = AddressSet::from_iter(continued.map(Instruction::end));
    // Without a source, many words of a picture are the address of some instruction.
    let is_start = |address: &u16| {
        instructions.contains_key(address)
            && (program.is_label(*address) || !continued.contains(*address))
    };
    let made = instructions.values().filter_map(|own| match (own.operation(), own.operand) {
        (Operation::Load16(Register::D) | Operation::AddD, _) if program.is_number(own.address) => {
            None
        }
        (Operation::Load16(_) | Operation::AddD, Operand::Word(word)) => Some(word),
        (_, Operand::Indexed(Indexed { form: IndexForm::Offset { offset, bits: 16 }, .. })) => {
            Some(offset.cast_unsigned())
        }
        (Operation::Lea(_), _) => own.fixed_address(None),
        (Operation::Tfr | Operation::Exg, _) => {
            own.pair().contains(&Some(Register::Pc)).then(|| own.end())
        }
        _ => None,
    });
    let words = loaded.iter().filter(|&at| is_word_of_data(program, image, at));
    let tables = words.filter(|&at| !program.is_number(at) && is_start(&program.word(at)));
    (made.filter(|own| instructions.contains_key(own)).collect(), tables.collect())
}

/// Whether the two bytes at an address may have been written as a word.
fn is_word_of_data(program: &Program, image: &Image, address: u16) -> bool {
    let is_word =
        |line: &Line| (address - line.address).is_multiple_of(2) && line.length.is_multiple_of(2);
    !program.is_code(address) && image.lines.at(address).is_none_or(is_word)
}
