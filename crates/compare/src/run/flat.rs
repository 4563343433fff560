//! Plain memory whose writes can be undone, as a bus. It is many times cheaper than a machine.
//!
//! An unset byte gets its value when it is first read, so a call pays only for what it touches.

use std::cell::RefCell;
use std::collections::BTreeMap;

use cyclescope_expr::State;
use cyclescope_flow::Bytes;
use cyclescope_m6809::{Bus, Registers};

use super::address_space::AddressSpace;
use super::cell::{self, Cell};
use crate::case::{Case, UnsetByte};
use crate::random::Draw;
use crate::report::HardwareAccess;

pub(crate) struct Flat {
    pub(crate) registers: Registers,
    pub(crate) bytes: Box<Bytes>,
    pub(super) cells: Box<[Cell; 0x1_0000]>,
    /// For each page, the lowest that has the same RAM.
    first_pages: [u8; 0x100],
    /// Each change since the start, as the address with its earlier byte and cell.
    journal: Vec<(u16, u8, Cell)>,
    /// The session's cycles, for expressions.
    pub(super) clock: u64,
    /// Whether a read of a hardware register is an input. Otherwise it needs the machine.
    pub(crate) has_free_hardware: bool,
    listed: Case,
    draw: Draw,
    /// How often each hardware register has been read.
    turns: BTreeMap<u16, u32>,
    pub(crate) log: Log,
    /// The constants that later calls need not log.
    pub(crate) reported_constants: Vec<u16>,
    pub(super) step: StepLog,
    /// The cycles that the call has taken so far.
    pub(super) spent: u64,
    /// How many of those are not to be counted.
    pub(super) uncounted: u64,
    pub(super) needs_machine: bool,
    /// How many of the addresses that were set outlast a restart, and whether they need a machine.
    lasting_sets: usize,
    always_needs_machine: bool,
}

/// What the latest call did.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) set: Vec<u16>,
    pub(crate) written: Vec<u16>,
    /// The unset bytes that it read, with the values that they got.
    pub(crate) unset_reads: Vec<(UnsetByte, u8)>,
    /// Those that an expression or a comparison looked at.
    pub(crate) unset_looks: RefCell<Vec<(UnsetByte, u8)>>,
    /// The constants that it read, but for those that have been reported.
    pub(crate) constants: Vec<u16>,
    pub(crate) hardware: Vec<TimedAccess>,
    /// The last byte that it wrote to each place in RAM that it had to map in, by physical address.
    pub(crate) hidden_writes: BTreeMap<u32, u8>,
}

/// An access to hardware, and when it came, in the call's own cycles.
#[derive(Clone, Copy)]
pub(crate) struct TimedAccess {
    pub(crate) access: HardwareAccess,
    pub(crate) first_cycle: u64,
    /// It is later than the first only if a polling loop's reads were counted as one.
    pub(crate) last_cycle: u64,
}

/// What the latest instruction did.
#[derive(Clone, Default)]
pub(super) struct StepLog {
    /// Its bytes, below a leading 1.
    pub(super) fetched: u64,
    /// The cells that it read or wrote, all together.
    pub(super) read_cells: Cell,
    pub(super) written_cells: Cell,
    pub(super) reads: Addresses,
    pub(super) writes: Addresses,
}

/// The data addresses of one instruction, which has at most fourteen.
#[derive(Clone, Default)]
pub(super) struct Addresses {
    all: [u16; 16],
    count: usize,
}

impl Addresses {
    #[inline(always)]
    pub(super) fn push(&mut self, address: u16) {
        self.all[self.count & 15] = address;
        self.count += 1;
    }

    #[inline]
    pub(super) fn as_slice(&self) -> &[u16] {
        &self.all[..self.count & 15]
    }
}

impl StepLog {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.fetched = 1;
        self.read_cells = 0;
        self.written_cells = 0;
        self.reads.count = 0;
        self.writes.count = 0;
    }
}

impl Flat {
    pub(super) fn new(start: &AddressSpace) -> Self {
        Self {
            registers: start.registers,
            bytes: start.bytes.clone(),
            cells: start.cells.clone(),
            first_pages: start.first_pages,
            journal: Vec::new(),
            clock: start.clock,
            has_free_hardware: start.has_free_hardware,
            listed: Case::default(),
            draw: Draw::Usual,
            turns: BTreeMap::new(),
            log: Log::default(),
            reported_constants: Vec::new(),
            step: StepLog::default(),
            spent: 0,
            uncounted: 0,
            needs_machine: false,
            lasting_sets: 0,
            always_needs_machine: false,
        }
    }

    /// Whether an address has any of these flags.
    #[inline(always)]
    pub(crate) fn is(&self, address: u16, flags: Cell) -> bool {
        self.cells[usize::from(address)] & flags != 0
    }

    /// The lowest address of the same RAM.
    #[inline]
    pub(crate) fn unmirrored(&self, address: u16) -> u16 {
        u16::from(self.first_pages[usize::from(address >> 8)]) << 8 | address & 0xFF
    }

    /// Undoes the latest call and its inputs. Unset bytes will come from `case`, or else `draw`.
    #[inline]
    pub(super) fn restart(&mut self, case: &Case, draw: Draw) {
        while let Some((address, byte, cell)) = self.journal.pop() {
            self.bytes[usize::from(address)] = byte;
            self.cells[usize::from(address)] = cell;
        }
        while let Some(address) = self.reported_constants.pop() {
            self.cells[usize::from(address)] &= !cell::UNREAD_CONSTANT;
        }
        if !(self.listed.bytes.is_empty() && case.bytes.is_empty()) {
            self.listed.bytes.clone_from(&case.bytes);
        }
        self.draw = draw;
        if !self.turns.is_empty() {
            self.turns.clear();
        }
        self.log.set.truncate(self.lasting_sets);
        self.log.written.clear();
        self.log.unset_reads.clear();
        self.log.constants.clear();
        self.log.hardware.clear();
        if !self.log.hidden_writes.is_empty() {
            self.log.hidden_writes.clear();
        }
        self.spent = 0;
        self.uncounted = 0;
        self.needs_machine = self.always_needs_machine;
    }

    /// Makes what has been set so far outlast a restart.
    pub(super) fn keep_sets(&mut self) {
        self.journal.clear();
        self.lasting_sets = self.log.set.len();
        self.always_needs_machine = self.needs_machine;
    }

    /// Changes an address's flags until the next restart.
    #[inline]
    pub(super) fn change(&mut self, address: u16, added: Cell, removed: Cell) {
        let index = usize::from(address);
        self.journal.push((address, self.bytes[index], self.cells[index]));
        self.cells[index] = self.cells[index] & !removed | added;
    }

    /// Stores an input, before the routine runs.
    #[inline]
    pub(super) fn set(&mut self, address: u16, data: u8, may_point: bool) {
        let address = self.unmirrored(address);
        let needs_poking = if self.has_free_hardware { cell::REMAPS } else { cell::HARDWARE };
        self.needs_machine |= self.is(address, needs_poking);
        let added = cell::SET | if may_point { cell::MAY_POINT } else { 0 };
        self.change(address, added, cell::UNSET | cell::MAY_POINT | cell::UNREAD_CONSTANT);
        self.bytes[usize::from(address)] = data;
        self.log.set.push(address);
    }

    /// The byte at an address, without counting it as looked at.
    #[inline]
    pub(crate) fn peek_unlogged(&self, address: u16) -> u8 {
        let byte = self.bytes[usize::from(address)];
        if self.is(address, cell::UNSET) {
            self.supplied(UnsetByte::Memory(address), byte)
        } else {
            byte
        }
    }

    fn supplied(&self, place: UnsetByte, usual: u8) -> u8 {
        self.listed.byte(place).unwrap_or_else(|| self.draw.byte(place, usual))
    }

    fn give_value(&mut self, address: u16) {
        let byte = self.peek_unlogged(address);
        self.change(address, 0, cell::UNSET);
        self.bytes[usize::from(address)] = byte;
        self.log.unset_reads.push((UnsetByte::Memory(address), byte));
    }

    /// The cycles that the call has cost so far.
    #[inline]
    pub(super) fn counted_cycles(&self) -> u64 {
        self.spent.saturating_sub(self.uncounted)
    }

    /// Logs an access to hardware that the latest cycle made.
    pub(super) fn note_access(&mut self, access: HardwareAccess) {
        let cycle = self.counted_cycles();
        self.log.hardware.push(TimedAccess { access, first_cycle: cycle, last_cycle: cycle });
    }

    fn note_hardware_read(&mut self, address: u16) {
        self.step.read_cells |= cell::HARDWARE;
        self.note_access(HardwareAccess::Read(address));
    }

    #[inline(never)]
    pub(super) fn read_slowly(&mut self, address: u16) -> u8 {
        let address = self.unmirrored(address);
        let cell = self.cells[usize::from(address)];
        self.step.read_cells |= cell;
        self.step.reads.push(address);
        if cell & cell::HARDWARE != 0 {
            return self.read_hardware(address);
        } else if cell & cell::UNSET != 0 {
            self.give_value(address);
        } else if cell & cell::UNREAD_CONSTANT != 0 {
            self.change(address, 0, cell::UNREAD_CONSTANT);
            self.log.constants.push(address);
        }
        self.bytes[usize::from(address)]
    }

    fn read_hardware(&mut self, address: u16) -> u8 {
        self.note_hardware_read(address);
        self.needs_machine |= !self.has_free_hardware;
        if !self.has_free_hardware {
            return 0;
        } else if self.is(address, cell::SET) && !self.is(address, cell::WRITTEN) {
            return self.bytes[usize::from(address)];
        }
        let turn = self.turns.entry(address).and_modify(|turn| *turn += 1).or_default();
        let place = UnsetByte::Hardware { address, turn: *turn };
        let byte = self.supplied(place, 0);
        self.log.unset_reads.push((place, byte));
        byte
    }

    /// Code that runs in RAM outside the image is taken to be the firmware's jumps, and so is no
    /// input.
    #[inline(never)]
    pub(super) fn fetch_slowly(&mut self, address: u16) -> u8 {
        let address = self.unmirrored(address);
        let cell = self.cells[usize::from(address)];
        self.needs_machine |= cell & cell::HARDWARE != 0;
        if cell & cell::UNSET == 0 || cell & cell::LOADED != 0 {
            self.step.read_cells |= cell & (cell::TAGGED | cell::MAY_POINT);
            if cell & cell::UNSET != 0 {
                self.give_value(address);
            }
        }
        self.bytes[usize::from(address)]
    }

    /// A write to ROM counts as one to hardware, since a cartridge or hidden RAM may take it.
    #[inline(never)]
    pub(super) fn write_slowly(&mut self, address: u16, data: u8) {
        let cell = self.cells[usize::from(address)];
        if cell & cell::MIRROR != 0 {
            return self.write(self.unmirrored(address), data);
        }
        self.spent += 1;
        self.step.written_cells |= cell;
        self.step.writes.push(address);
        self.needs_machine |= cell & cell::REMAPS != 0;
        self.note_access(HardwareAccess::Write(address, data));
        if cell & cell::HARDWARE != 0 {
            self.store(address, cell, data);
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, address: u16, cell: Cell, data: u8) {
        if cell & cell::WRITTEN == 0 {
            self.change(
                address,
                cell::WRITTEN,
                cell::UNSET | cell::MAY_POINT | cell::UNREAD_CONSTANT,
            );
            self.log.written.push(address);
        }
        self.bytes[usize::from(address)] = data;
    }
}

impl Bus for Flat {
    #[inline]
    fn read(&mut self, address: u16) -> u8 {
        self.spent += 1;
        let cell = self.cells[usize::from(address)];
        if cell & cell::READ_SLOWLY != 0 {
            return self.read_slowly(address);
        }
        self.step.read_cells |= cell;
        self.step.reads.push(address);
        self.bytes[usize::from(address)]
    }

    #[inline]
    fn write(&mut self, address: u16, data: u8) {
        let cell = self.cells[usize::from(address)];
        if cell & (cell::ROM | cell::HARDWARE | cell::MIRROR) != 0 {
            return self.write_slowly(address, data);
        }
        self.spent += 1;
        self.step.written_cells |= cell;
        self.step.writes.push(address);
        self.store(address, cell, data);
    }

    #[inline]
    fn fetch(&mut self, address: u16) -> u8 {
        const SLOW: Cell =
            cell::UNSET | cell::TAGGED | cell::MAY_POINT | cell::HARDWARE | cell::MIRROR;
        self.spent += 1;
        let byte = match self.is(address, SLOW) {
            true => self.fetch_slowly(address),
            false => self.bytes[usize::from(address)],
        };
        self.step.fetched = self.step.fetched << 8 | u64::from(byte);
        byte
    }

    #[inline]
    fn dummy_read(&mut self, address: u16) {
        self.spent += 1;
        if self.is(address, cell::HARDWARE) {
            self.note_hardware_read(address);
        }
    }

    #[inline]
    fn idle(&mut self) {
        self.spent += 1;
    }

    fn undocumented(&mut self, _: u16) {
        self.needs_machine = true;
    }
}

impl State for Flat {
    fn registers(&self) -> Registers {
        self.registers
    }

    #[inline]
    fn peek(&self, address: u16) -> u8 {
        let address = self.unmirrored(address);
        let byte = self.peek_unlogged(address);
        if self.is(address, cell::UNSET) {
            self.log.unset_looks.borrow_mut().push((UnsetByte::Memory(address), byte));
        }
        byte
    }

    fn cycles(&self) -> u64 {
        self.clock
    }
}
