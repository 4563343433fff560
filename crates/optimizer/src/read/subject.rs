//! The routine that is to be optimized, in its program.

use std::collections::BTreeMap;
use std::path::Path;

use cyclescope_assembler::Dialect;
use cyclescope_compare::Surroundings;
use cyclescope_flow::{AddressSet, Search};
use cyclescope_image::{Image, SymbolKind};
use cyclescope_m6809::{Instruction, Operand};
use cyclescope_text::{lines, read_bytes};

use crate::program::Program;
use crate::source::fields::SourceLine;

pub(crate) struct Subject<'a> {
    pub(crate) image: &'a Image,
    pub(crate) surroundings: &'a Surroundings,
    pub(crate) entry: u16,
    pub(crate) exits: &'a [u16],
    /// DP at the entry.
    pub(crate) direct_page: u8,
    pub(crate) loaded: AddressSet,
    pub(crate) dialect: Dialect,
    /// The lines of each file, if the program has a source.
    texts: BTreeMap<&'a Path, Vec<Vec<u8>>>,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(
        program: &'a Program,
        surroundings: &'a Surroundings,
        (entry, exits): (u16, &'a [u16]),
        direct_page: u8,
    ) -> Self {
        let image = program.session().image();
        let text = |file: &[u8]| lines(&read_bytes(file)).map(Vec::from).collect();
        let texts = program.sources().map(|(path, file)| (path, text(file))).collect();
        let loaded =
            image.contents.extents().into_iter().flatten().map(|address| address as u16).collect();
        Self {
            image,
            surroundings,
            entry,
            exits,
            direct_page,
            loaded,
            dialect: program.dialect(),
            texts,
        }
    }

    pub(crate) fn has_source(&self) -> bool {
        !self.texts.is_empty()
    }

    /// The program's instructions that an address leads to.
    pub(crate) fn reached(&self, start: u16, follows_calls: bool) -> BTreeMap<u16, Instruction> {
        let may_enter =
            |address: u16| self.loaded.contains(address) && !self.exits.contains(&address);
        Search {
            memory: &self.surroundings.memory,
            direct_page: self.direct_page,
            follows_calls,
            may_enter: &may_enter,
        }
        .from(&[start])
    }

    /// The file and the index of the line that an instruction was assembled from.
    pub(crate) fn place_of(&self, address: u16) -> Option<(&'a Path, usize)> {
        let line = self
            .image
            .lines
            .at(address)
            .filter(|own| own.address == address && own.is_instruction)?;
        Some((&*line.file, line.number as usize - 1)).filter(|own| self.texts.contains_key(own.0))
    }

    pub(crate) fn line(
        &self,
        (file, index): (&Path, usize),
        has_operand: bool,
    ) -> Option<SourceLine> {
        Some(SourceLine::parse(self.texts.get(file)?.get(index)?, self.dialect, has_operand))
    }

    /// An instruction's line, unless a macro or a shorthand made it.
    pub(crate) fn text_of(&self, instruction: &Instruction) -> Option<SourceLine> {
        let line =
            self.line(self.place_of(instruction.address)?, instruction.operand != Operand::None)?;
        let plain = |name: &str| {
            let name = name.replace("lsl", "asl").replace("bhs", "bcc").replace("blo", "bcs");
            name.strip_prefix("lb").map_or(name.clone(), |rest| format!("b{rest}"))
        };
        let is_whole =
            self.image.lines.at(instruction.address)?.length == instruction.length.into();
        (is_whole && plain(&line.operation_name()) == plain(instruction.opcode.mnemonic()?))
            .then_some(line)
    }

    pub(crate) fn has_global_label(&self, address: u16) -> bool {
        self.image.symbols.at(address).is_some_and(|own| own.kind == SymbolKind::Label)
    }
}
