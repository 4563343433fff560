//! Running a call without tracing it, when an earlier call has been traced along the same path.
//!
//! What tracing finds depends only on the instructions that run, on S and the masks, and on the
//! addresses of the writes and of the reads that meet them. A hash of those stands for the path.

use cyclescope_calls::{CallEnd, stack_step};
use cyclescope_flow::decode;
use cyclescope_m6809::{Bus, Cpu, Step};

use super::cell::{self, Cell};
use super::flat::Flat;
use super::origins::Summary;
use super::pointers::READ_GUARDS;
use super::route::Route;
use super::tracer::CYCLES_WITHOUT_INTERRUPTS;
use crate::interrupts::MASKS;

const SLOTS: usize = 4096;
/// A miss wastes a run, so after this many more misses than hits the next calls are just traced.
const MAX_NET_MISSES: u32 = 256;
const CALLS_TO_SKIP: u32 = 4096;

/// What tracing found along one path.
#[derive(Clone)]
pub(super) struct Traced {
    pub(super) origins: Summary,
    pub(super) uncounted_cycles: u64,
    /// `None` unless routes are being recorded.
    pub(super) route: Option<Box<Route>>,
}

#[derive(Default)]
pub(super) struct KnownPaths {
    /// By the high bits of their hashes.
    slots: Vec<Option<(u64, Traced)>>,
    net_misses: u32,
    calls_to_skip: u32,
    has_been_asked: bool,
}

/// A bus over plain memory that hashes the path, and logs nothing about each instruction.
struct Hashing<'a> {
    flat: &'a mut Flat,
    hash: u64,
    spent: u64,
}

impl KnownPaths {
    /// Whether the next call should run untraced first. Many callers make only one.
    #[inline]
    pub(super) fn is_worth_trying(&mut self) -> bool {
        self.calls_to_skip = self.calls_to_skip.saturating_sub(1);
        std::mem::replace(&mut self.has_been_asked, true) && self.calls_to_skip == 0
    }

    #[inline]
    pub(super) fn find(&mut self, path: Option<u64>) -> Option<&Traced> {
        let found = path
            .and_then(|path| self.slots.get(slot_of(path))?.as_ref().filter(|own| own.0 == path));
        self.net_misses =
            if found.is_some() { self.net_misses.saturating_sub(1) } else { self.net_misses + 1 };
        if self.net_misses > MAX_NET_MISSES {
            self.net_misses = 0;
            self.calls_to_skip = CALLS_TO_SKIP;
        }
        found.map(|(_, traced)| traced)
    }

    pub(super) fn add(&mut self, path: u64, traced: Traced) {
        self.slots.resize(SLOTS, None);
        self.slots[slot_of(path)] = Some((path, traced));
    }
}

fn slot_of(path: u64) -> usize {
    (path >> (u64::BITS - SLOTS.ilog2())) as usize
}

/// Runs a call to its end, and gives its path's hash, which starts from `seed`. Gives `None` as
/// soon as the call does anything unusual.
#[inline(never)]
pub(super) fn run(flat: &mut Flat, end: &mut CallEnd, max_cycles: u64, seed: u8) -> Option<u64> {
    let mut cpu = Cpu::new(flat.registers);
    let mut bus = Hashing { flat, hash: seed.into(), spent: 0 };
    let sure_cycles = max_cycles.min(CYCLES_WITHOUT_INTERRUPTS);
    loop {
        let registers = &cpu.registers;
        let (pc, masks) = (registers.pc, registers.cc & MASKS);
        let spent = bus.spent;
        if spent >= sure_cycles && (spent >= max_cycles || masks != MASKS) {
            return None;
        }
        bus.mix(u64::from(pc) | u64::from(registers.s) << 16 | u64::from(masks) << 32 | 1 << 40);
        let mut step = cpu.step(&mut bus);
        if bus.flat.needs_machine || !cpu.is_running() {
            return None;
        } else if step == Step::MoveStack {
            step = stack_step(step, &decode(pc, &bus.flat.bytes)?);
        }
        if end.is_reached(step, &cpu.registers) {
            bus.mix(u64::from(cpu.registers.s) | u64::from(cpu.registers.cc & MASKS) << 16);
            bus.flat.registers = cpu.registers;
            bus.flat.spent = bus.spent;
            return Some(bus.hash);
        }
    }
}

impl Hashing<'_> {
    #[inline(always)]
    fn mix(&mut self, value: u64) {
        self.hash = (self.hash.rotate_left(29) ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
}

impl Bus for Hashing<'_> {
    #[inline(always)]
    fn read(&mut self, address: u16) -> u8 {
        const NOTABLE: Cell = READ_GUARDS | cell::WRITTEN | cell::MIRROR;
        let cell = self.flat.cells[usize::from(address)];
        if cell & NOTABLE != 0 {
            self.mix(address.into());
        }
        self.spent += 1;
        if cell & cell::READ_SLOWLY != 0 {
            self.flat.spent = self.spent;
            self.flat.read_slowly(address)
        } else {
            self.flat.bytes[usize::from(address)]
        }
    }

    #[inline(always)]
    fn write(&mut self, address: u16, data: u8) {
        self.mix(address.into());
        self.spent += 1;
        match self.flat.cells[usize::from(address)] {
            cell if cell & (cell::ROM | cell::HARDWARE | cell::MIRROR) == 0 => {
                self.flat.store(address, cell, data)
            }
            _ => {
                // The slow path counts this cycle again, and times the access by it.
                self.flat.spent = self.spent - 1;
                self.flat.write_slowly(address, data);
            }
        }
    }

    #[inline(always)]
    fn fetch(&mut self, address: u16) -> u8 {
        const MAY_VARY: Cell =
            cell::UNSET | cell::SET | cell::WRITTEN | cell::HARDWARE | cell::MIRROR;
        self.spent += 1;
        if !self.flat.is(address, MAY_VARY) {
            return self.flat.bytes[usize::from(address)];
        }
        let byte = self.flat.fetch_slowly(address);
        self.mix(u64::from(byte) | 1 << 16);
        byte
    }

    #[inline(always)]
    fn dummy_read(&mut self, address: u16) {
        if self.flat.is(address, cell::HARDWARE) {
            self.mix(address.into());
            self.flat.spent = self.spent;
            self.flat.dummy_read(address);
        }
        self.spent += 1;
    }

    #[inline(always)]
    fn idle(&mut self) {
        self.spent += 1;
    }

    fn undocumented(&mut self, opcode: u16) {
        self.flat.undocumented(opcode);
    }
}
