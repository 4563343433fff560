//! Sets of addresses, and of registers and flags.

use cyclescope_expr::Location;
use cyclescope_m6809::{Flag, Register, Registers};

/// CC's eight bits, then a bit for each of [`REGISTERS`].
pub(super) type RegisterSet = u16;

pub(super) const FLAGS: RegisterSet = 0xFF;
pub(super) const REGISTERS: [Register; 7] = {
    use Register::*;
    [A, B, Dp, X, Y, U, S]
};

pub(super) fn bits_of(register: Register) -> RegisterSet {
    match register {
        Register::Cc => FLAGS,
        Register::D => 0x300,
        _ => REGISTERS.iter().position(|&own| own == register).map_or(0, |at| 0x100 << at),
    }
}

pub(super) fn bits_at(location: Location) -> RegisterSet {
    match location {
        Location::Register(register) => bits_of(register),
        Location::Flag(flag) => flag as RegisterSet,
        Location::Memory(..) => 0,
    }
}

#[inline]
pub(super) fn differing(left: &Registers, right: &Registers) -> RegisterSet {
    let differs = |at: usize| u16::from(left.get(REGISTERS[at]) != right.get(REGISTERS[at]));
    (0..REGISTERS.len()).fold((left.cc ^ right.cc).into(), |set, at| set | differs(at) << (8 + at))
}

pub(super) fn members(set: RegisterSet) -> impl Iterator<Item = Location> {
    let all = REGISTERS.map(Location::Register).into_iter().chain(Flag::ALL.map(Location::Flag));
    all.filter(move |&location| set & bits_at(location) != 0)
}

#[derive(Clone)]
pub(super) struct AddressSet(Box<[u64; 0x400]>);

impl Default for AddressSet {
    fn default() -> Self {
        Self(Box::new([0; 0x400]))
    }
}

impl AddressSet {
    /// Whether it is new.
    pub(super) fn insert(&mut self, address: u16) -> bool {
        let is_new = !self.contains(address);
        self.0[usize::from(address >> 6)] |= 1 << (address & 63);
        is_new
    }

    #[inline]
    pub(super) fn contains(&self, address: u16) -> bool {
        self.0[usize::from(address >> 6)] >> (address & 63) & 1 != 0
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0.iter()).for_each(|(own, other)| *own |= other);
    }

    /// Each run of neighbours as one block.
    pub(super) fn blocks(&self) -> Vec<Location> {
        let addresses = Vec::from_iter((0..=0xFFFF).filter(|&address| self.contains(address)));
        let runs = addresses.chunk_by(|left, right| left + 1 == *right);
        runs.map(|run| Location::Memory(run[0], run.len())).collect()
    }
}
