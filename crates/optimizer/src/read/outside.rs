//! Which registers the code outside a routine needs from it, and which it overwrites.

use cyclescope_flow::{Bytes, decode};
use cyclescope_m6809::{Flow, RegisterSet};
use rustc_hash::FxHashSet;

use crate::code::task::Outside;

const MAX_STEPS: usize = 4000;
const MAX_DEPTH: usize = 6;

pub(crate) fn outside(start: u16, memory: &Bytes, direct_page: u8) -> Outside {
    let mut walk = Walk { memory, direct_page, steps: 0 };
    let (reads, overwrites) =
        walk.from(start, MAX_DEPTH).unwrap_or((RegisterSet::ALL, RegisterSet::NONE));
    Outside { reads, overwrites, lines: None }
}

struct Walk<'a> {
    memory: &'a Bytes,
    direct_page: u8,
    steps: usize,
}

impl Walk<'_> {
    /// What some code reads first, and what it has overwritten at every return, if it can be followed.
    fn from(&mut self, start: u16, depth: usize) -> Option<(RegisterSet, RegisterSet)> {
        let (mut reads, mut at_returns) = (RegisterSet::NONE, RegisterSet::ALL);
        let (mut pending, mut seen) = (vec![(start, RegisterSet::NONE)], FxHashSet::default());
        while let Some((address, mut written)) = pending.pop() {
            self.steps += 1;
            if !seen.insert((address, written)) {
                continue;
            }
            let instruction = decode(address, self.memory)
                .filter(|own| own.is_documented && self.steps < MAX_STEPS)?;
            reads |= instruction.effects().reads & !written;
            written |= instruction.effects().writes;
            match instruction.flow(Some(self.direct_page)) {
                Flow::Next => pending.push((instruction.end(), written)),
                Flow::Branch(target) => {
                    pending.extend([(target, written), (instruction.end(), written)])
                }
                Flow::Jump(target) => pending.push((target?, written)),
                Flow::Call(target) => {
                    let (read, overwritten) = self.from(target?, depth.checked_sub(1)?)?;
                    reads |= read & !written;
                    pending.push((instruction.end(), written | overwritten));
                }
                Flow::Return => at_returns &= written,
                Flow::Halt => return None,
            }
        }
        Some((reads, at_returns))
    }
}
