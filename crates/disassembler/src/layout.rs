//! Where a program's bytes go: its segments or banks, which may share addresses.

use cyclescope_assembler::Segment;
use cyclescope_image::{Contents, Format, Image};

use crate::Entry;

const CARTRIDGE: u16 = 0xC000;
const BANK_SIZE: usize = 0x4000;

/// One byte of the program. An address alone may mean several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub block: usize,
    pub offset: usize,
}

impl Spot {
    pub(crate) fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

pub(crate) struct Layout {
    pub blocks: Vec<Segment>,
    /// Whether the blocks are a cartridge's banks.
    pub is_cartridge: bool,
    /// The operand of `end`.
    pub exec: Option<u16>,
    /// Whether the file has more than its bytes, in a form that no source can give back.
    pub loses_framing: bool,
    /// For each address, the block that holds it at the program's entry.
    owners: Vec<Option<usize>>,
}

impl Layout {
    pub(crate) fn of(image: &Image, file: &[u8]) -> Self {
        let (mut exec, mut loses_framing, mut is_cartridge) = (Some(image.entry), false, false);
        let decb = (image.format == Format::Decb).then(|| decb_records(file)).flatten();
        let segments = match (decb, &image.contents) {
            (Some((segments, address)), _) => {
                exec = (address != 0).then_some(address);
                segments
            }
            (None, Contents::Binary(segments)) => segments.clone(),
            // Raw bytes in the cartridge window were padded down to its start.
            (None, Contents::Cartridge(rom))
                if image.format == Format::Raw && (1..rom.len()).contains(&file.len()) =>
            {
                let padding = rom.len() - file.len();
                let address = CARTRIDGE.wrapping_add(padding as u16);
                vec![Segment { address, bytes: rom[padding..].to_vec() }]
            }
            (None, Contents::Cartridge(rom)) => {
                is_cartridge = true;
                let bank = |bytes: &[u8]| Segment { address: CARTRIDGE, bytes: bytes.to_vec() };
                rom.chunks(BANK_SIZE).map(bank).collect()
            }
        };
        let blocks = join_neighbours(segments);
        if image.format == Format::Decb {
            let records = blocks
                .iter()
                .map(|block| block.bytes.len() + DECB_HEADER * block.bytes.len().div_ceil(0xFFFF));
            loses_framing = records.sum::<usize>() + DECB_HEADER != file.len();
        }

        let mut owners = vec![None; 0x1_0000];
        let mapped = if is_cartridge { 1 } else { blocks.len() };
        for (index, block) in blocks.iter().enumerate().take(mapped) {
            let covered = owners.iter_mut().skip(block.address.into()).take(block.bytes.len());
            covered.for_each(|owner| *owner = Some(index));
        }
        Self { blocks, is_cartridge, exec, loses_framing, owners }
    }

    pub(crate) fn address(&self, spot: Spot) -> u16 {
        self.blocks[spot.block].address.wrapping_add(spot.offset as u16)
    }

    /// The bytes from a spot to the end of its block.
    pub(crate) fn bytes(&self, spot: Spot) -> &[u8] {
        self.blocks[spot.block].bytes.get(spot.offset..).unwrap_or_default()
    }

    pub(crate) fn word(&self, spot: Spot) -> Option<u16> {
        self.bytes(spot).first_chunk().copied().map(u16::from_be_bytes)
    }

    /// What an address holds at the program's entry.
    pub(crate) fn at_entry(&self, address: u16) -> Option<Spot> {
        self.within(self.owners[usize::from(address)]?, address)
    }

    pub(crate) fn locate(&self, entry: Entry) -> Option<Spot> {
        match entry.bank {
            0 => self.at_entry(entry.address),
            bank => self.within(bank, entry.address).filter(|_| self.is_cartridge),
        }
    }

    /// What an address means to the code in a block.
    pub(crate) fn seen_from(&self, block: usize, address: u16) -> Option<Spot> {
        let elsewhere = || self.at_entry(address).filter(|_| !self.is_cartridge);
        self.within(block, address).or_else(elsewhere)
    }

    fn within(&self, block: usize, address: u16) -> Option<Spot> {
        let segment = self.blocks.get(block)?;
        let offset = usize::from(address.checked_sub(segment.address)?);
        let is_hidden_by_devices = address >= 0xFF00 && (self.is_cartridge || address < 0xFFE0);
        (offset < segment.bytes.len() && !is_hidden_by_devices).then_some(Spot { block, offset })
    }
}

/// An assembler joins segments that follow one another, and an instruction may span two.
fn join_neighbours(segments: Vec<Segment>) -> Vec<Segment> {
    let mut blocks: Vec<Segment> = Vec::new();
    for segment in segments.into_iter().filter(|segment| !segment.bytes.is_empty()) {
        match blocks.last_mut() {
            Some(last)
                if usize::from(last.address) + last.bytes.len() == segment.address.into() =>
            {
                last.bytes.extend(segment.bytes);
            }
            _ => blocks.push(segment),
        }
    }
    blocks
}

const DECB_HEADER: usize = 5;

/// A DECB file's segments and exec address as stored. Its image has neither an exec address of
/// zero nor the segments of a program that lies in the cartridge window.
fn decb_records(mut file: &[u8]) -> Option<(Vec<Segment>, u16)> {
    let mut segments = Vec::new();
    loop {
        let (&[kind, a, b, c, d], body) = file.split_first_chunk::<DECB_HEADER>()?;
        let address = u16::from_be_bytes([c, d]);
        if kind != 0 {
            return Some((segments, address));
        }
        let (bytes, rest) = body.split_at_checked(u16::from_be_bytes([a, b]).into())?;
        segments.push(Segment { address, bytes: bytes.to_vec() });
        file = rest;
    }
}
