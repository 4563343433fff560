//! An image as instructions and runs of data.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use cyclescope_image::{Image, SymbolKind};
use cyclescope_m6809::{Binary, Flow, Instruction, Operand, Operation, Register};
use cyclescope_machine::addresses::{DEVICES, SYSTEM_ROM};

use super::pointer::{Site, Stage};
use crate::address_set::AddressSet;
use crate::search::{self, Bytes, Search};

/// Bytes that decode to this many instructions in a row are taken for code.
const CONVINCING_INSTRUCTIONS: usize = 32;
/// A pointer that moves less than this is known to, and may leave its run.
const SHORT_REACH: u16 = 0x100;
/// A pointer that may move this far is stepping.
const ENDLESS: i32 = 0x8000;
/// How far before a table the address may lie that it is indexed from.
const MAX_BIAS: usize = 0x42;
const MAX_LOOKED_BACK: usize = 256;
/// The most bytes of a copied block in which pointers are looked for, with labels and without.
const MAX_COPIED: [usize; 2] = [0x100, 0x20];

pub(super) struct Program<'a> {
    image: &'a Image,
    pub(super) memory: &'a Bytes,
    loaded: &'a AddressSet,
    reserved: AddressSet,
    /// The bytes that are known to be code.
    pub(super) code: AddressSet,
    /// Their instructions, and those of any other bytes that could be code.
    pub(super) instructions: BTreeMap<u16, Instruction>,
    /// The starts of the instructions and data whose values are made from labels, if the source is at hand.
    relocated: Option<AddressSet>,
    /// The addresses of the returns that are used as computed jumps.
    jumping_returns: BTreeSet<u16>,
    /// The values that DP may have where the source does not say.
    pub(super) direct_pages: Vec<u8>,
    /// The first address of each run of code, of loaded data, of reserved data and of the rest.
    run_starts: Vec<u16>,
    /// The addresses of the words that are addresses in the program.
    address_words: BTreeSet<u16>,
    /// Whether each page has some of the program's data.
    data_pages: [bool; 0x100],
    /// Whether reads are wanted too, and pointers to memory outside the image.
    pub(super) follows_reads: bool,
}

impl<'a> Program<'a> {
    pub(super) fn new(
        image: &'a Image,
        memory: &'a Bytes,
        loaded: &'a AddressSet,
        entries: &[u16],
    ) -> Self {
        let is_data = |address| image.lines.at(address).is_some_and(|line| !line.is_instruction);
        let may_enter = |address| loaded.contains(address) && !is_data(address);
        let lines = image.lines.all().iter().filter(|line| line.is_instruction);
        let starts = lines.map(|line| line.address).chain([image.entry]).chain(entries.to_vec());
        let search = Search { memory, direct_page: 0, follows_calls: true, may_enter: &may_enter };
        let instructions = search.from(&Vec::from_iter(starts.filter(|&at| may_enter(at))));
        let reserved = image.reserved.iter().cloned().flatten().map(|address| address as u16);
        let mut program = Self {
            image,
            memory,
            loaded,
            reserved: reserved.collect(),
            code: search::covered(instructions.values()),
            instructions,
            relocated: (image.relocations.as_ref())
                .map(|all| all.values.iter().map(|own| own.address).collect()),
            jumping_returns: BTreeSet::new(),
            direct_pages: vec![0],
            run_starts: Vec::new(),
            address_words: BTreeSet::new(),
            data_pages: [false; 0x100],
            follows_reads: false,
        };
        program.find_direct_pages();
        program.add_unreached_code(&search);
        program.find_jumping_returns(&search);
        let kind = |at| [loaded, &program.reserved, &program.code].map(|set| set.contains(at));
        program.run_starts =
            (0..=0xFFFF).filter(|&at| at == 0 || kind(at) != kind(at - 1)).collect();
        let words = loaded.iter().filter(|&at| program.has(program.word(at)));
        program.address_words = words.collect();
        let data = loaded.iter().chain(program.reserved.iter()).filter(|&at| !program.is_code(at));
        for address in Vec::from_iter(data) {
            program.data_pages[usize::from(address >> 8)] = true;
        }
        program
    }

    /// Without a source, there may be more code after the end of a routine, and wherever a label
    /// or a word points.
    fn add_unreached_code(&mut self, search: &Search) {
        let ends = |instructions: &BTreeMap<u16, Instruction>| {
            let last = instructions
                .values()
                .filter(|own| matches!(own.flow(None), Flow::Jump(_) | Flow::Return));
            Vec::from_iter(last.map(Instruction::end))
        };
        let labels = self.image.symbols.all().iter().map(|symbol| symbol.value as u16);
        let words = self.loaded.iter().map(|address| self.word(address));
        let mut starts = Vec::from_iter(labels.chain(words).chain(ends(&self.instructions)));
        let mut tried = AddressSet::default();
        while let Some(start) = starts.pop() {
            let is_new = |at| {
                (search.may_enter)(at)
                    && !self.code.contains(at)
                    && !self.instructions.contains_key(&at)
            };
            if is_new(start) && tried.insert(start) && self.is_plausible(start) {
                let found = Search { may_enter: &is_new, ..*search }.from(&[start]);
                starts.extend(ends(&found));
                self.instructions.extend(found);
            }
        }
    }

    /// Whether the bytes at an address are a run of sensible instructions.
    fn is_plausible(&self, mut address: u16) -> bool {
        // Zero is the commonest byte of data, and `NEG` in the direct page a rare instruction.
        const NEG_DIRECT: u16 = 0;
        let is_known = |address| self.loaded.contains(address) || SYSTEM_ROM.contains(&address);
        for _ in 0..CONVINCING_INSTRUCTIONS {
            if self.instructions.contains_key(&address) {
                break;
            }
            let instruction = search::decode(address, self.memory).filter(|own| {
                own.is_documented
                    && own.opcode.code() != NEG_DIRECT
                    && self.loaded.contains(address)
                    && !self.code.contains(address)
            });
            let Some(instruction) = instruction else { return false };
            match instruction.flow(Some(0)) {
                Flow::Branch(target) | Flow::Jump(Some(target)) | Flow::Call(Some(target))
                    if !is_known(target) =>
                {
                    return false;
                }
                Flow::Jump(_) | Flow::Return => break,
                _ => address = instruction.end(),
            }
        }
        true
    }

    /// Looks for a constant that is loaded and then moved into DP.
    fn find_direct_pages(&mut self) {
        let sets_dp = |own: &&Instruction| own.pair().contains(&Some(Register::Dp));
        for setter in self.instructions.values().filter(sets_dp) {
            for (_, earlier) in self.instructions.range(..setter.address).rev().take(2) {
                match earlier.operand {
                    _ if !earlier.effects().writes.overlaps(Register::D) => {}
                    Operand::Byte(page) => self.direct_pages.push(page),
                    Operand::Word(pages) => self.direct_pages.extend(pages.to_be_bytes()),
                    _ => {}
                }
            }
        }
        self.direct_pages.sort_unstable();
        self.direct_pages.dedup();
    }

    /// The returns that pull an address which their own routine has pushed.
    fn find_jumping_returns(&mut self, search: &Search) {
        let search = Search { follows_calls: false, ..*search };
        let called = self.instructions.values().filter_map(|own| match self.flow(own) {
            Flow::Call(target) => target,
            _ => None,
        });
        let (mut jumps, mut returns) = (BTreeSet::new(), BTreeSet::new());
        for entry in BTreeSet::from_iter(called.chain([self.image.entry])) {
            for (address, s) in search.returns(entry) {
                if s <= 0 { &mut jumps } else { &mut returns }.insert(address);
            }
        }
        self.jumping_returns = &jumps - &returns;
    }

    pub(super) fn has_computed_jump(&self) -> bool {
        let is_computed = |own| matches!(self.flow(own), Flow::Jump(None) | Flow::Call(None));
        self.instructions.values().any(is_computed)
    }

    pub(super) fn is_label(&self, address: u16) -> bool {
        self.image.symbols.at(address).is_some_and(|own| own.kind != SymbolKind::Constant)
    }

    /// Each address that an operand may give with no index register.
    pub(super) fn fixed_addresses(&self, instruction: &Instruction) -> Vec<u16> {
        let stated = self.image.lines.at(instruction.address).map(|line| line.direct_page);
        match (instruction.operand, stated) {
            (Operand::Direct(_), None | Some(0)) => {
                let pages = self.direct_pages.iter();
                pages.filter_map(|&page| instruction.fixed_address(Some(page))).collect()
            }
            _ => instruction.fixed_address(stated).into_iter().collect(),
        }
    }

    pub(super) fn flow(&self, instruction: &Instruction) -> Flow {
        if self.jumping_returns.contains(&instruction.address) {
            return Flow::Jump(None);
        }
        instruction
            .flow(Some(self.image.lines.at(instruction.address).map_or(0, |at| at.direct_page)))
    }

    /// Whether it calls the firmware or BASIC, which write no program's data through a pointer.
    pub(super) fn calls_firmware(&self, instruction: &Instruction) -> bool {
        let address = instruction.fixed_address(None);
        address.is_some_and(|own| SYSTEM_ROM.contains(&own) && !self.loaded.contains(own))
    }

    /// The word that the image has at an address, if a site may take it for a pointer.
    pub(super) fn loaded_word(&self, address: u16, site: Site) -> Option<u16> {
        let word = self.loaded.contains(address).then(|| self.word(address))?;
        (!self.is_code(word) || self.may_be_meant(word, site)).then_some(word)
    }

    /// The instructions before an address, the nearest first.
    pub(super) fn before(&self, address: u16) -> impl Iterator<Item = &Instruction> {
        let earlier = self.instructions.range(..address).rev().map(|(_, own)| own);
        // Bytes that may be code can decode in several ways, so take those that join up.
        earlier
            .take(MAX_LOOKED_BACK)
            .scan(address, |end, own| {
                let joins = own.end() == *end;
                *end = if joins { own.address } else { *end };
                Some(joins.then_some(own))
            })
            .flatten()
    }

    /// The instructions after one, the nearest first.
    pub(super) fn after(&self, first: &Instruction) -> impl Iterator<Item = &Instruction> {
        let next = |own: &Instruction| self.instructions.get(&own.end());
        std::iter::successors(next(first), move |own| next(own))
    }

    pub(super) fn word(&self, address: u16) -> u16 {
        u16::from_be_bytes(
            [address, address.wrapping_add(1)].map(|at| self.memory[usize::from(at)]),
        )
    }

    /// Whether an address is the program's, or is the end of something that is.
    pub(super) fn has(&self, address: u16) -> bool {
        [address, address.wrapping_sub(1)]
            .into_iter()
            .any(|at| self.loaded.contains(at) || self.reserved.contains(at))
    }

    /// Whether a site that takes this word is to be followed.
    pub(super) fn may_be_pointer(&self, word: u16, site: Site) -> bool {
        let instruction = &self.instructions[&site.address];
        if site.stage == Stage::HighByte {
            // A number that is added to an offset may also be the page of a screen.
            let is_added = matches!(
                instruction.operation(),
                Operation::Binary(Binary::Add | Binary::Adc | Binary::Or, _)
            ) && matches!(instruction.operand, Operand::Byte(1..));
            return self.has_some_of_page((word >> 8) as u8) || (is_added && self.follows_reads);
        } else if !self.follows_reads {
            return self.has(word)
                || self.has_some_of_page((word >> 8) as u8) && self.loads_d(site);
        }
        // A small number that is added is a step, and moves the pointer that it is added to.
        let operation = instruction.operation();
        let is_added = site.stage == Stage::Offset
            || (site.stage == Stage::Value && operation == Operation::AddD);
        word >= SHORT_REACH || (word != 0 && !is_added)
    }

    pub(super) fn has_some_of_page(&self, page: u8) -> bool {
        self.data_pages[usize::from(page)]
    }

    /// The byte that the image has at an address, as the start of a page.
    pub(super) fn loaded_page(&self, address: u16) -> Option<u16> {
        self.loaded.contains(address).then(|| u16::from(self.memory[usize::from(address)]) << 8)
    }

    /// The starts of the pages of the program's data that the bytes in a range name.
    pub(super) fn pages_in(&self, range: RangeInclusive<u16>) -> Vec<u16> {
        let mut is_named = [false; 0x100];
        for address in range.filter(|&at| self.loaded.contains(at) && !self.is_code(at)) {
            is_named[usize::from(self.memory[usize::from(address)])] = true;
        }
        let pages =
            (0..=0xFF).filter(|&page| is_named[usize::from(page)] && self.has_some_of_page(page));
        pages.filter(|&page| page != 0).map(|page| u16::from(page) << 8).collect()
    }

    /// The part of a range that a loop may be copying as one record. Without labels that is only
    /// known of a short one.
    pub(super) fn record_in(&self, range: RangeInclusive<u16>) -> Vec<u16> {
        let first = *range.start();
        match range.len() {
            length if length <= MAX_COPIED[1] => range.collect(),
            _ if !self.is_label(first) => Vec::new(),
            _ => range
                .take(MAX_COPIED[0])
                .take_while(|&at| at == first || !self.is_label(at))
                .collect(),
        }
    }

    /// Whether a word of a copied record may be a pointer to data.
    pub(super) fn may_be_copied_pointer(&self, word: u16) -> bool {
        !self.is_code(word) && (self.is_label(word) || self.image.symbols.all().is_empty())
    }

    /// The addresses that a pointer reaches whose low byte may be any. Where it steps, it stays
    /// within the runs of data that the page has.
    pub(super) fn reached_from_page(
        &self,
        offsets: RangeInclusive<i32>,
        base: u16,
    ) -> RangeInclusive<u16> {
        let [low, high] = [offsets.start(), offsets.end()].map(|own| i32::from(base) + own);
        let (is_falling, is_rising) = (*offsets.start() < -ENDLESS, *offsets.end() > ENDLESS);
        let clamped = |address: i32| address.clamp(0, 0xFFFF) as u16;
        let page = i32::from(base & 0xFF00);
        let first = if is_falling {
            self.data_around(clamped(page.min(high - 0xFF)))[0]
        } else {
            clamped(low)
        };
        let last = if is_rising {
            self.data_around(clamped(page.max(low) + 0xFF))[1]
        } else {
            clamped(high)
        };
        first..=last
    }

    /// The first and last address of the run that has an address. One of code is not entered.
    fn data_around(&self, address: u16) -> [u16; 2] {
        let next_run = self.run_starts.partition_point(|&own| own <= address);
        let last = self.run_starts.get(next_run).map_or(0xFFFF, |next| next - 1);
        if self.is_code(address) { [address; 2] } else { [self.run_starts[next_run - 1], last] }
    }

    /// Follows reads too, and pointers to the variables that lie outside the image.
    pub(super) fn follow_reads(&mut self) {
        self.follows_reads = true;
        let accesses = self.instructions.values().filter(|own| own.effects().bytes_written > 0);
        let named = AddressSet::from_iter(accesses.flat_map(|own| self.fixed_addresses(own)));
        let words = self.loaded.iter().filter(|&at| named.contains(self.word(at)));
        self.address_words.extend(Vec::from_iter(words));
        for address in named.iter().filter(|&at| at < DEVICES.start && !self.code.contains(at)) {
            self.data_pages[usize::from(address >> 8)] = true;
        }
    }

    /// The addresses that a pointer reaches at these offsets from its base. One that moves is
    /// taken to stay within its run of data.
    pub(super) fn reached(
        &self,
        base: u16,
        offsets: RangeInclusive<i32>,
    ) -> Option<RangeInclusive<u16>> {
        let [low, high] = [offsets.start(), offsets.end()]
            .map(|offset| (i32::from(base) + offset).clamp(0, 0xFFFF) as u16);
        if offsets.is_empty() {
            return None;
        } else if high - low <= 1 {
            return Some(low..=high);
        }
        // A pointer that falls starts just past its data.
        let start = if high <= base && low < base { base - 1 } else { base }.clamp(low, high);
        // A table that is indexed from 1 is named by an address in the code before it.
        let mut ahead = (start..=high).take(MAX_BIAS);
        let start = ahead.find(|&at| !self.is_code(at)).filter(|&at| self.has(at)).unwrap_or(start);
        let is_code = self.code.contains(start);
        if high - low < SHORT_REACH {
            // Variables that are only reserved may lie among those that are loaded.
            let is_alike = |address: &u16| self.code.contains(*address) == is_code;
            let first = (low..=start).rev().take_while(is_alike).last()?;
            return Some(first..=(start..=high).take_while(is_alike).last()?);
        }
        let [first, last] = self.data_around(start);
        (!is_code).then(|| first.max(low)..=last.min(high))
    }

    /// The words in a range that an instruction may load as pointers.
    pub(super) fn pointers_in(
        &self,
        range: RangeInclusive<u16>,
        loader: Site,
    ) -> impl Iterator<Item = u16> {
        let addresses = self.address_words.range(range).copied();
        addresses.filter(move |&at| self.may_hold_pointer(at, loader)).map(|at| self.word(at))
    }

    /// Whether the word at an address may be meant as a pointer by the instruction that loads it.
    fn may_hold_pointer(&self, address: u16, loader: Site) -> bool {
        let (word, line) = (self.word(address), self.image.lines.at(address));
        let is_aligned = line.is_none_or(|line| {
            let offset = address - line.address;
            !line.is_instruction && offset + 1 < line.length
        });
        let is_entry = self.instructions.contains_key(&word)
            && (self.image.lines.at(word).is_none() || self.is_label(word));
        // Many pairs of small numbers look like the address of a variable in page 0.
        let is_number = word < SHORT_REACH && self.has(word) && self.is_number(address);
        is_aligned
            && !is_number
            && (is_entry || !self.is_code(word))
            && self.may_be_meant(word, loader)
    }

    /// Whether the source shows that the value at an address is not made from any label.
    pub(super) fn is_number(&self, address: u16) -> bool {
        self.relocated.as_ref().is_some_and(|own| !own.contains(address))
    }

    /// Pictures and counts are loaded into D too, and many of them look like addresses.
    fn may_be_meant(&self, word: u16, loader: Site) -> bool {
        self.is_label(word) || !self.loads_d(loader)
    }

    pub(super) fn loads_d(&self, site: Site) -> bool {
        let operation = self.instructions[&site.address].operation();
        site.stage == Stage::Value
            && matches!(operation, Operation::Load16(Register::D) | Operation::AddD)
    }

    pub(super) fn is_code(&self, address: u16) -> bool {
        self.code.contains(address)
    }
}
