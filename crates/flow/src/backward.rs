//! Working back along paths, to find what may be read before it is next written.

use std::collections::BTreeSet;

use cyclescope_m6809::{Flag, Register, RegisterSet};

use crate::paths::step::{Access, Stacked};
use crate::paths::value::{Base, Word};
use crate::paths::{Node, Turn};
use crate::program::Program;

/// What may be read from some point on.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Live {
    pub(crate) registers: RegisterSet,
    /// A bit for each of [`Problem::bytes`].
    memory: Vec<u64>,
    /// The bits that matter of each byte of the stack, from the one below S at the start downwards.
    stack: Vec<u8>,
    /// Whether it may read what was on the stack at the start.
    pub(crate) reads_frame: bool,
}

/// Whose reads count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Readers {
    /// Those of the paths, and of any code that they go or return to.
    All,
    /// Those of a handler's paths. It may pass the interrupt on to another, which keeps registers.
    Handler,
    /// Those of a routine's paths, for which handing a value back in another register is a read.
    Routine,
}

pub(crate) struct Problem<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) nodes: &'a [Node],
    /// The bytes of memory that are told apart, in order.
    pub(crate) bytes: &'a [(Base, u16)],
    pub(crate) readers: Readers,
    /// What an interrupt may read at any moment.
    pub(crate) always: RegisterSet,
}

/// The interrupt masks, which the CPU itself reads.
pub(crate) const MASKS: RegisterSet = RegisterSet::flags(Flag::I as u8 | Flag::F as u8);

impl Live {
    pub(crate) fn has_byte(&self, index: usize) -> bool {
        self.memory.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.registers |= other.registers;
        self.reads_frame |= other.reads_frame;
        self.memory.resize(self.memory.len().max(other.memory.len()), 0);
        self.memory.iter_mut().zip(&other.memory).for_each(|(own, other)| *own |= other);
        self.stack.resize(self.stack.len().max(other.stack.len()), 0);
        self.stack.iter_mut().zip(&other.stack).for_each(|(own, other)| *own |= other);
    }

    fn stacked(&mut self, offset: i32) -> Option<&mut u8> {
        let index = usize::try_from(-1 - offset).ok()?;
        self.stack.resize(self.stack.len().max(index + 1), 0);
        self.stack.get_mut(index)
    }

    fn read_stack(&mut self, offsets: impl IntoIterator<Item = i32>, bits: u8) {
        for offset in offsets {
            self.stacked(offset).into_iter().for_each(|own| *own |= bits);
        }
    }
}

fn offsets(stacked: &Stacked) -> std::ops::RangeInclusive<i32> {
    let first = i32::from(stacked.offset);
    first..=first + i32::from(stacked.register.is_wide())
}

impl Problem<'_> {
    /// What is live before each node.
    pub(crate) fn solve(&self) -> Vec<Live> {
        let mut earlier = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.next.iter().for_each(|&next| earlier[next].push(index));
        }
        let read = Vec::from_iter(self.nodes.iter().map(|node| self.memory_read(node)));
        let mut solution = vec![Live::default(); self.nodes.len()];
        let mut pending = BTreeSet::from_iter(0..self.nodes.len());
        while let Some(index) = pending.pop_last() {
            let node = &self.nodes[index];
            let mut live = self.beyond(node);
            node.next.iter().for_each(|&next| live.merge(&solution[next]));
            self.undo(node, &mut live);
            live.merge(&read[index]);
            live.merge(&solution[index]);
            if live != solution[index] {
                solution[index] = live;
                pending.extend(&earlier[index]);
            }
        }
        solution
    }

    fn all_memory(&self) -> Vec<u64> {
        vec![u64::MAX; self.bytes.len().div_ceil(64)]
    }

    /// What the code that is not among the nodes may read after one.
    fn beyond(&self, node: &Node) -> Live {
        let mut live = Live { registers: self.always, ..Live::default() };
        let is_return = node.step.writes.overlaps(Register::S);
        let (registers, has_memory, has_stack) = match (node.turn, self.readers) {
            (Some(Turn::Leaves), Readers::All) => (RegisterSet::ALL, true, false),
            (Some(Turn::Lost(_)), Readers::Handler) if node.context.is_at_top() => {
                (RegisterSet::NONE, true, false)
            }
            (Some(Turn::Lost(_)), Readers::Routine) if node.context.is_s_loaded && is_return => {
                (RegisterSet::NONE, false, false)
            }
            (Some(Turn::Lost(_) | Turn::Calls(_)), _) => (RegisterSet::ALL, true, true),
            (Some(Turn::LoadsS), _) => (RegisterSet::NONE, false, true),
            _ => return live,
        };
        live.registers |= registers;
        if has_memory {
            live.memory = self.all_memory();
        }
        if has_stack {
            live.read_stack(i32::from(node.context.s)..0, 0xFF);
        }
        live
    }

    /// From what is live after a node to what is live before it, but for the memory that it reads.
    fn undo(&self, node: &Node, live: &mut Live) {
        let step = &node.step;
        // Unknown code runs after the instruction's own work, or in its place.
        if matches!(node.turn, Some(Turn::Lost(_) | Turn::Calls(_)))
            && live.registers == RegisterSet::ALL
            && self.beyond(node).registers == RegisterSet::ALL
        {
            return;
        }
        for pulled in &step.pulled {
            let is_handed_back = self.readers == Readers::Routine && !pulled.is_restored;
            match pulled.register {
                _ if is_handed_back => live.read_stack(offsets(pulled), 0xFF),
                Register::Cc => live.read_stack(offsets(pulled), live.registers.flag_bits()),
                own if live.registers.overlaps(own) => live.read_stack(offsets(pulled), 0xFF),
                _ => {}
            }
        }
        live.registers = live.registers & !step.writes | step.reads | self.always;
        for pushed in &step.pushed {
            let bits = offsets(pushed)
                .filter_map(|at| live.stacked(at).copied())
                .fold(0, |all, own| all | own);
            live.registers |= match pushed.register {
                Register::Cc => RegisterSet::flags(bits),
                own if bits != 0 => own.into(),
                _ => RegisterSet::NONE,
            };
        }
        for &Access { address, length, .. } in &step.stores {
            for place in (0..length).filter_map(|index| address.moved(index.into()).exact()) {
                if let Ok(index) = self.bytes.binary_search(&place) {
                    live.memory
                        .get_mut(index / 64)
                        .into_iter()
                        .for_each(|own| *own &= !(1 << (index % 64)));
                } else if place.0 == Base::Stack {
                    live.stacked(place.1.cast_signed().into()).into_iter().for_each(|own| *own = 0);
                }
            }
        }
    }

    fn memory_read(&self, node: &Node) -> Live {
        let mut live = Live::default();
        if node.step.may_read_stack {
            live.read_stack(i32::from(node.context.s)..0, 0xFF);
        }
        let is_leaving = node.turn == Some(Turn::Leaves);
        for load @ &Access { address, length, .. } in &node.step.loads {
            let last = |high: i32| high + i32::from(length) - 1;
            match address.bounds() {
                Some((Base::Stack, low, high)) => {
                    live.read_stack(
                        low.max(i32::from(node.context.s) - 0x100)..=last(high).min(-1),
                        0xFF,
                    );
                    live.reads_frame |= last(high) >= 0 && !is_leaving;
                    self.read_between(&mut live, Base::Stack, low, last(high));
                }
                Some((base @ Base::Entry(_), low, high)) => {
                    self.read_between(&mut live, base, low, last(high));
                }
                // A routine's reads through pointers are listed as such.
                _ if self.readers == Readers::Routine && address == Word::Unknown => {}
                _ => {
                    let stretches = self.program.stretches(node.address, load);
                    for [low, high] in stretches.unwrap_or(vec![[0, 0xFFFF]]) {
                        self.read_between(&mut live, Base::Zero, low.into(), high.into());
                    }
                }
            }
        }
        live
    }

    fn read_between(&self, live: &mut Live, base: Base, low: i32, high: i32) {
        let first = if base == Base::Zero { low as u16 } else { 0 };
        let start = self.bytes.partition_point(|&own| own < (base, first));
        for (index, &(own_base, offset)) in self.bytes.iter().enumerate().skip(start) {
            let offset =
                if base == Base::Zero { offset.into() } else { offset.cast_signed().into() };
            if own_base != base || (base == Base::Zero && offset > high) {
                break;
            } else if (low..=high).contains(&offset) {
                live.memory.resize(live.memory.len().max(index / 64 + 1), 0);
                live.memory[index / 64] |= 1 << (index % 64);
            }
        }
    }
}
