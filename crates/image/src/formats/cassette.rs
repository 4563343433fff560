//! Cassettes: a stream of bits, least significant first, in blocks that may start on any bit.

use super::stored_file::{FileKind, StoredFile, stored_name};
use super::{Program, decb, word};
use crate::error::Fault;

const LEADER: u8 = 0x55;
const SYNC: u8 = 0x3C;
const NAME: u8 = 0x00;
const DATA: u8 = 0x01;
const END: u8 = 0xFF;
const NAME_BLOCK_LENGTH: usize = 15;
/// How far to search for the first block. A leader has a few hundred bytes, and may follow noise.
const FIRST_BLOCK_WITHIN: usize = 4096;
/// With more damaged blocks than this, the file is noise. The limit also bounds the time spent.
const MAX_BAD_BLOCKS: usize = 1000;

struct Block {
    offset: usize,
    /// Its type and data, or what is wrong with it.
    contents: Result<(u8, Vec<u8>), &'static str>,
}

struct Blocks<'a> {
    tape: &'a [u8],
    bit: usize,
    bad_blocks: usize,
}

impl<'a> Blocks<'a> {
    fn new(tape: &'a [u8]) -> Self {
        Self { tape, bit: 0, bad_blocks: 0 }
    }

    fn byte_at(&self, bit: usize) -> Option<u8> {
        let high = if bit.is_multiple_of(8) { 0 } else { *self.tape.get(bit / 8 + 1)? };
        Some((u16::from_le_bytes([*self.tape.get(bit / 8)?, high]) >> (bit % 8)) as u8)
    }

    /// Type, length, data and checksum, from the current bit.
    fn body(&self) -> Option<Vec<u8>> {
        let length = usize::from(self.byte_at(self.bit + 8)?);
        (0..length + 3).map(|index| self.byte_at(self.bit + 8 * index)).collect()
    }
}

impl Iterator for Blocks<'_> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
        while self.byte_at(self.bit + 8)? != SYNC || self.byte_at(self.bit)? != LEADER {
            self.bit += 1;
        }
        let offset = self.bit / 8;
        self.bit += 16;
        let contents = match self.body().as_deref() {
            Some([kind, _, data @ .., sum]) if checksum(*kind, data) == *sum => {
                self.bit += 8 * (data.len() + 3);
                Ok((*kind, data.to_vec()))
            }
            Some(_) => Err("has a wrong checksum"),
            None => Err("is cut short"),
        };
        self.bad_blocks += usize::from(contents.is_err());
        (self.bad_blocks <= MAX_BAD_BLOCKS).then_some(Block { offset, contents })
    }
}

fn checksum(kind: u8, data: &[u8]) -> u8 {
    data.iter().fold(kind.wrapping_add(data.len() as u8), |sum, byte| sum.wrapping_add(*byte))
}

/// Whether a name block comes near the start.
pub(crate) fn is_cassette(file: &[u8]) -> bool {
    let start = &file[..file.len().min(FIRST_BLOCK_WITHIN)];
    Blocks::new(start).any(|block| block.contents.is_ok_and(|(kind, data)| is_name(kind, &data)))
}

/// No program starts with a run of this byte.
pub(crate) fn starts_with_leader(file: &[u8]) -> bool {
    file.starts_with(&[LEADER; 8])
}

fn is_name(kind: u8, data: &[u8]) -> bool {
    kind == NAME && data.len() >= NAME_BLOCK_LENGTH
}

/// The tape without any timing data after it.
fn without_cue(file: &[u8]) -> &[u8] {
    let offset = file
        .strip_suffix(b"CUE]")
        .and_then(<[u8]>::last_chunk)
        .map(|offset| u32::from_be_bytes(*offset));
    offset.and_then(|offset| file.get(..offset as usize)).unwrap_or(file)
}

pub(crate) fn read(file: &[u8]) -> Result<Vec<StoredFile>, Fault> {
    let tape = without_cue(file);
    let mut blocks = Blocks::new(tape).peekable();
    let mut files = Vec::new();
    let mut first_fault = None;
    let fault = |offset: usize, cause: &str| {
        Fault::damaged(format!("the block at offset {offset} {cause}"))
    };
    while let Some(block) = blocks.next() {
        let header = match block.contents {
            Ok((kind, header)) if is_name(kind, &header) => header,
            Ok(_) => continue,
            Err(cause) => {
                first_fault.get_or_insert(fault(block.offset, cause));
                continue;
            }
        };
        let mut bytes = Vec::new();
        let body = loop {
            match blocks.next_if(|next| !matches!(next.contents, Ok((NAME, _)))) {
                Some(Block { contents: Ok((END, last)), .. }) => break Ok([bytes, last].concat()),
                Some(Block { contents: Ok((_, data)), .. }) => bytes.extend(data),
                Some(Block { contents: Err(cause), offset }) => break Err(fault(offset, cause)),
                None => {
                    let offset = blocks.peek().map_or(tape.len(), |next| next.offset);
                    break Err(Fault::damaged(format!(
                        "it is cut short at offset {offset}, before its end block"
                    )));
                }
            }
        };
        let kind = match header[8] {
            0 => FileKind::Basic,
            2 => FileKind::MachineCode,
            _ => FileKind::Data,
        };
        let program = body.and_then(|bytes| program(&header, &bytes));
        files.push(StoredFile { name: stored_name(&header[..8], &[]), kind, program });
    }
    if files.is_empty() {
        return Err(first_fault
            .unwrap_or_else(|| Fault::damaged("no name block lies between offset 0 and its end")));
    }
    Ok(files)
}

/// A CoCo marks a file of several segments with the gap flag. A Dragon may set that on any file.
fn program(header: &[u8], bytes: &[u8]) -> Result<Program, Fault> {
    let segmented = (header[10] != 0).then(|| decb::read(bytes).ok()).flatten();
    segmented.map_or_else(|| Program::block(word(header, 13), bytes, word(header, 11)), Ok)
}

pub(crate) fn write(program: &Program, name: &str) -> Vec<u8> {
    let (address, bytes, exec) = program.as_one_block();
    let name: String = name.chars().filter(char::is_ascii_graphic).collect();
    let name = format!("{:8.8}", name.to_ascii_uppercase());
    let header =
        [name.as_bytes(), &[2, 0, 0], &exec.to_be_bytes(), &address.to_be_bytes()].concat();
    let block = |kind, data: &[u8]| {
        [&[LEADER, SYNC, kind, data.len() as u8], data, &[checksum(kind, data), LEADER]].concat()
    };
    let leader = vec![LEADER; 128];
    let data = bytes.chunks(255).flat_map(|data| block(DATA, data)).collect();
    [leader.clone(), block(NAME, &header), leader, data, block(END, &[])].concat()
}
