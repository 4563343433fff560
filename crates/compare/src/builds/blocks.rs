//! Cutting a build into the parts that move as one: routines, tables and variables.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cyclescope_assembler::Part;
use cyclescope_flow::{AddressSet, falls_through};
use cyclescope_m6809::{Flow, Instruction, Operation};

use super::references::{Reference, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// With any data that its instructions run into.
    Code,
    Data,
    Reserved,
}

pub(super) struct Block {
    pub(super) start: u16,
    pub(super) length: usize,
    pub(super) kind: Kind,
    /// The global labels at its start. Any before the last may mark the end of the block before.
    pub(super) labels: Vec<String>,
    /// Its last label, or else an offset from an earlier one, or else its address.
    pub(super) name: String,
}

impl Block {
    pub(super) fn range(&self) -> Range<usize> {
        self.start.into()..usize::from(self.start) + self.length
    }

    pub(super) fn addresses(&self) -> std::ops::RangeInclusive<u16> {
        self.start..=(self.range().end - 1) as u16
    }

    /// The address after it.
    pub(super) fn end(&self) -> u16 {
        self.range().end as u16
    }
}

/// What a build is cut by.
pub(super) struct Parts<'a> {
    pub(super) instructions: &'a BTreeMap<u16, Instruction>,
    pub(super) references: &'a BTreeMap<u16, Reference>,
    pub(super) labels: &'a BTreeMap<u16, Vec<String>>,
    pub(super) data: &'a AddressSet,
    pub(super) reserved: &'a AddressSet,
}

impl Parts<'_> {
    /// In address order. A routine starts at each of `entries`, among other places.
    pub(super) fn cut(&self, entries: &[u16]) -> Vec<Block> {
        let kinds = self.kinds();
        let entries = self.entries(&kinds, entries);
        let (mut blocks, mut owner) = (Vec::<Block>::new(), None);
        for (address, kind) in (0..=0xFFFF).zip(&kinds) {
            let Some(kind) = *kind else { continue };
            let labels = self.labels.get(&address);
            let is_start = match kind {
                Kind::Code => entries.contains(&address),
                _ => labels.is_some(),
            };
            let last = blocks.last_mut().filter(|last| last.range().end == address.into());
            owner = labels
                .and_then(|own| own.last())
                .map(|label| (label, address))
                .or(owner.filter(|_| last.is_some()));
            match last {
                Some(last) if last.kind == kind && !is_start => last.length += 1,
                _ => {
                    let name = match owner {
                        Some((label, start)) if start == address => label.clone(),
                        Some((label, start)) => format!("{label}+{}", address - start),
                        None => format!("0x{address:04X}"),
                    };
                    let labels = labels.cloned().unwrap_or_default();
                    blocks.push(Block { start: address, length: 1, kind, labels, name });
                }
            }
        }
        blocks
    }

    fn kinds(&self) -> Vec<Option<Kind>> {
        let mut kinds = vec![None; 0x1_0000];
        for (set, kind) in [(self.reserved, Kind::Reserved), (self.data, Kind::Data)] {
            set.iter().for_each(|address| kinds[usize::from(address)] = Some(kind));
        }
        for instruction in self.instructions.values() {
            let start = usize::from(instruction.address);
            let end = start + usize::from(instruction.length);
            kinds[start..end + self.inline_bytes(instruction)].fill(Some(Kind::Code));
        }
        kinds
    }

    /// How much data an instruction runs into: a call's arguments, or an opcode that skips.
    fn inline_bytes(&self, instruction: &Instruction) -> usize {
        let (flow, end) = (instruction.flow(None), instruction.end());
        // A branch before a table is always taken, and a call before one does not come back.
        if !falls_through(flow)
            || end == 0
            || (flow != Flow::Next && self.labels.contains_key(&end))
        {
            return 0;
        }
        let is_inline =
            |&at: &u16| self.data.contains(at) && (at == end || !self.labels.contains_key(&at));
        (end..=0xFFFF).take_while(is_inline).count()
    }

    /// Where code starts that is called, pointed at, or jumped to from another routine.
    fn entries(&self, kinds: &[Option<Kind>], given: &[u16]) -> BTreeSet<u16> {
        let is_code = |address: u16| kinds[usize::from(address)] == Some(Kind::Code);
        let mut entries = BTreeSet::from_iter(given.iter().copied());
        entries.extend(
            self.references.values().filter(|own| self.names_entry(own)).map(|own| own.target),
        );
        entries.retain(|&address| self.may_start(address));
        entries.extend((0..=0xFFFF).filter(|&at| is_code(at) && (at == 0 || !is_code(at - 1))));
        loop {
            let count = entries.len();
            let mut next = entries.first().copied();
            while let Some(entry) = next {
                let later = entries.range(entry..).nth(1).copied();
                let own = usize::from(entry)..later.map_or(0x1_0000, usize::from);
                let reached =
                    reached(self.instructions, own.clone(), |call| self.inline_bytes(call));
                let labels = self.labels.range(entry..).map(|(&at, _)| at);
                let mut labels = labels.take_while(|&at| own.contains(&at.into()));
                next = labels.find(|&at| !reached.contains(&at) && self.may_start(at)).or(later);
                entries.extend(next);
            }
            let routine = |address: u16| entries.range(..=address).next_back();
            let jumps = self.references.values().filter(|own| {
                own.role == Role::Jump
                    && self.may_start(own.target)
                    && routine(own.address) != routine(own.target)
            });
            entries.extend(Vec::from_iter(jumps.map(|own| own.target)));
            if entries.len() == count {
                return entries;
            }
        }
    }

    fn names_entry(&self, reference: &Reference) -> bool {
        let target = reference.target;
        match reference.role {
            Role::Call => true,
            Role::Pointer(Part::Whole) => reference.subject() == Some(target),
            Role::Jump => {
                self.instructions[&reference.address].operation() == Operation::Jmp
                    && self.labels.contains_key(&target)
                    && reference.address < target
                    && self.before(target).is_none_or(|own| !falls_through(own.flow(None)))
            }
            _ => false,
        }
    }

    /// An instruction that the byte before it may skip cannot be parted from that byte.
    fn may_start(&self, address: u16) -> bool {
        let earlier = self.instructions.range(..address).next_back().map(|(_, own)| own);
        let is_skipped = earlier.is_some_and(|own| {
            let gap = address.wrapping_sub(own.end());
            !matches!(own.flow(None), Flow::Call(_))
                && (1..=2).contains(&gap)
                && self.inline_bytes(own) == gap.into()
        });
        self.instructions.contains_key(&address) && !is_skipped
    }

    fn before(&self, address: u16) -> Option<&Instruction> {
        let (_, earlier) = self.instructions.range(..address).next_back()?;
        (earlier.end() == address).then_some(earlier)
    }
}

/// The instructions that the first of a range leads to within it, passing over calls.
pub(super) fn reached(
    instructions: &BTreeMap<u16, Instruction>,
    range: Range<usize>,
    inline_bytes: impl Fn(&Instruction) -> usize,
) -> BTreeSet<u16> {
    let (mut pending, mut reached) = (vec![range.start as u16], BTreeSet::new());
    while let Some(address) = pending.pop() {
        if let Some(instruction) = instructions.get(&address)
            && range.contains(&address.into())
            && reached.insert(address)
        {
            let flow = instruction.flow(None);
            if let Flow::Branch(target) | Flow::Jump(Some(target)) = flow {
                pending.push(target);
            }
            let next = instruction.end().wrapping_add(inline_bytes(instruction) as u16);
            pending.extend(falls_through(flow).then_some(next));
        }
    }
    reached
}
