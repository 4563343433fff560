//! Bounds on an index or a loop's count, from the few instructions before it.

use cyclescope_flow::{AddressSet, falls_through};
use cyclescope_m6809::{Binary, Flow, Instruction, Operand, Operation, Register, Unary};

use super::program::Program;
use super::references::Role;

/// How many instructions are looked back over.
const MAX_LOOK_BACK: usize = 16;
const BNE: u16 = 0x26;

pub(super) struct Bounds<'a> {
    program: &'a Program,
    /// The instructions that are reached otherwise than from the one before.
    joins: AddressSet,
}

impl<'a> Bounds<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let jumps = program.references.values().filter(|own| own.role == Role::Jump);
        let starts = program.blocks.iter().map(|block| block.start);
        Self { program, joins: jumps.map(|own| own.target).chain(starts).collect() }
    }

    /// The least and the most that A or B holds at an instruction.
    pub(super) fn range(&self, accumulator: Register, address: u16) -> Option<[i32; 2]> {
        (!self.joins.contains(address)).then(|| self.range_on_falling_in(accumulator, address))?
    }

    fn range_on_falling_in(&self, accumulator: Register, mut address: u16) -> Option<[i32; 2]> {
        let mut scale = 1;
        for _ in 0..MAX_LOOK_BACK {
            let earlier = self.before(address)?;
            if earlier.effects().writes.overlaps(accumulator) {
                let [low, high] = match (earlier.operation(), earlier.operand) {
                    (Operation::Binary(Binary::Ld, _), Operand::Byte(byte)) => [byte, byte],
                    (Operation::Binary(Binary::And, _), Operand::Byte(mask)) => [0, mask],
                    (Operation::OnAccumulator(Unary::Asl, _), _)
                        if !self.joins.contains(earlier.address) =>
                    {
                        scale *= 2;
                        address = earlier.address;
                        continue;
                    }
                    _ => return None,
                };
                let range = [low, high].map(|own| i32::from(own) * scale);
                return Some(range).filter(|_| range[1] <= 0xFF);
            }
            address = Some(earlier.address).filter(|&own| !self.joins.contains(own))?;
        }
        None
    }

    /// The most passes of the loop that a branch closes, if A or B counts them down.
    pub(super) fn passes(&self, branch: &Instruction, head: u16) -> Option<i32> {
        let counting =
            self.before(branch.address).filter(|_| branch.opcode.code() & 0xFF == BNE)?;
        let Operation::OnAccumulator(Unary::Dec, counter) = counting.operation() else {
            return None;
        };
        let mut body = self.program.instructions.range(head..counting.address.max(head));
        let may_change = |own: &Instruction| {
            own.effects().writes.overlaps(counter) || matches!(own.flow(None), Flow::Call(_))
        };
        let [low, high] = self.range_on_falling_in(counter, head)?;
        (!body.any(|(_, own)| may_change(own))).then_some(if low == 0 { 0x100 } else { high })
    }

    /// The instruction that runs straight on to an address, unless it is a call.
    fn before(&self, address: u16) -> Option<&'a Instruction> {
        let (_, earlier) = self.program.instructions.range(..address).next_back()?;
        let flow = earlier.flow(None);
        (earlier.end() == address && falls_through(flow) && !matches!(flow, Flow::Call(_)))
            .then_some(earlier)
    }
}
