//! What each cycle of an instruction is for. It is found by running the instruction.

use crate::{Bus, Cpu, Operation, Registers, Timing};

/// An instruction's cycles, as sets in which bit 0 is the first. The rest are internal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CycleUses {
    /// How many there are. For a branch, that is if it is taken.
    pub count: u8,
    /// How many there are if it is a branch that is not taken.
    pub count_if_not_taken: u8,
    /// Those that read its own bytes, or the two after them.
    pub code: u32,
    /// Those that read any other address.
    pub reads: u32,
    /// Those that write.
    pub writes: u32,
}

/// A bus that notes the use of each cycle. Fetches come from `bytes`.
struct Recorder<'a> {
    bytes: &'a [u8],
    uses: CycleUses,
    latest_dummy_read: u32,
}

impl CycleUses {
    /// `bytes` start with an instruction that has this operation, and that takes one step.
    pub(super) fn of(timing: Timing, operation: Operation, bytes: &[u8]) -> Self {
        let run = |cc: u8| {
            let mut bus = Recorder { bytes, uses: Self::default(), latest_dummy_read: 0 };
            Cpu::new(Registers { cc, ..Registers::of(timing) }).step(&mut bus);
            bus
        };
        let Recorder { mut uses, latest_dummy_read, .. } = run(0);
        uses.count_if_not_taken = uses.count;
        match operation {
            Operation::Branch => {
                // With the first run, these take every branch both ways.
                for count in [0xFF, crate::Flag::N as u8].map(|cc| run(cc).uses.count) {
                    uses.count = uses.count.max(count);
                    uses.count_if_not_taken = uses.count_if_not_taken.min(count);
                }
            }
            // These throw away a byte of their operand, their target or their stack.
            Operation::OnMemory(crate::Unary::Clr)
            | Operation::Jsr
            | Operation::Push(_)
            | Operation::Pull(_) => {
                uses.code &= !latest_dummy_read;
                uses.reads |= latest_dummy_read;
            }
            _ => {}
        }
        uses
    }
}

impl Recorder<'_> {
    /// Counts a cycle, and gives its bit.
    fn cycle(&mut self) -> u32 {
        self.uses.count += 1;
        1 << (self.uses.count - 1)
    }
}

impl Bus for Recorder<'_> {
    fn read(&mut self, _: u16) -> u8 {
        self.uses.reads |= self.cycle();
        0
    }

    fn write(&mut self, _: u16, _: u8) {
        self.uses.writes |= self.cycle();
    }

    fn fetch(&mut self, address: u16) -> u8 {
        self.uses.code |= self.cycle();
        self.bytes[usize::from(address)]
    }

    fn dummy_read(&mut self, _: u16) {
        self.latest_dummy_read = self.cycle();
        self.uses.code |= self.latest_dummy_read;
    }

    fn idle(&mut self) {
        self.cycle();
    }
}
