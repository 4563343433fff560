//! A CPU on plain memory, whose writes can be undone. It is many times cheaper than a machine.

use cyclescope_expr::State;
use cyclescope_m6809::{Bus, Cpu, Flag, Registers, Step};
use cyclescope_runner::Session;

use super::origins::Origins;
use super::sets::AddressSet;
use crate::CallEnding;
use crate::call_end::CallEnd;
use crate::symbolic::Page;

const MASKS: u8 = Flag::I as u8 | Flag::F as u8;

#[derive(Clone)]
pub(super) struct Flat {
    pub(super) registers: Registers,
    pub(super) bytes: Box<[u8; 0x1_0000]>,
    pub(super) pages: [Page; 0x100],
    /// Each address that has been written, with its earlier byte: the inputs, then the rest once each.
    journal: Vec<(u16, u8)>,
    is_written: Box<[bool; 0x1_0000]>,
    /// How much of the journal is inputs.
    marked: usize,
    /// The session's, for expressions.
    clock: u64,
    pub(super) spent: u64,
    /// A hash of the instructions' addresses.
    pub(super) path: u32,
    executed: AddressSet,
    /// Whether the latest call ran an instruction that no call before it had.
    pub(super) broke_ground: bool,
    needs_machine: bool,
    /// The data accesses of the latest instruction, while origins are being followed.
    accesses: Option<Vec<(u16, bool)>>,
}

impl Flat {
    pub(super) fn of(session: &Session) -> Self {
        let mut bytes = Box::new([0; 0x1_0000]);
        bytes.iter_mut().zip(0..=0xFFFF).for_each(|(byte, at)| *byte = session.peek(at));
        // A small machine's RAM answers at several addresses. The lowest keeps its number.
        let mut probe = session.machine().clone();
        let first = |page: u8| u16::from(page) << 8;
        (0..0xFF).rev().for_each(|page| probe.poke(first(page), page));
        let pages = std::array::from_fn(|page| match page as u8 {
            0xFF => Page::Special,
            page if !probe.is_ram(first(page)) => Page::Rom,
            page if probe.peek(first(page)) == page => Page::Ram,
            _ => Page::Special,
        });
        Self {
            registers: session.registers(),
            bytes,
            pages,
            journal: Vec::new(),
            is_written: Box::new([false; 0x1_0000]),
            marked: 0,
            clock: session.cycles(),
            spent: 0,
            path: 0,
            executed: AddressSet::default(),
            broke_ground: false,
            needs_machine: false,
            accesses: None,
        }
    }

    pub(super) fn is_rom(&self, address: u16) -> bool {
        self.pages[usize::from(address >> 8)] == Page::Rom
    }

    /// Stores an input, before the routine runs.
    #[inline]
    pub(super) fn set(&mut self, address: u16, data: u8) {
        self.needs_machine |= self.pages[usize::from(address >> 8)] != Page::Ram;
        let earlier = std::mem::replace(&mut self.bytes[usize::from(address)], data);
        self.journal.push((address, earlier));
        self.marked = self.journal.len();
    }

    /// Stores what the routine wrote.
    #[inline]
    pub(super) fn store(&mut self, address: u16, data: u8) {
        let earlier = std::mem::replace(&mut self.bytes[usize::from(address)], data);
        if !std::mem::replace(&mut self.is_written[usize::from(address)], true) {
            self.journal.push((address, earlier));
        }
    }

    pub(super) fn addresses_set(&self) -> impl Iterator<Item = u16> {
        self.journal[..self.marked].iter().map(|&(address, _)| address)
    }

    pub(super) fn addresses_written(&self) -> impl Iterator<Item = u16> {
        self.journal[self.marked..].iter().map(|&(address, _)| address)
    }

    pub(super) fn has_written(&self, address: u16) -> bool {
        self.is_written[usize::from(address)]
    }

    /// Back to the entry.
    pub(super) fn undo_writes(&mut self) {
        for (address, earlier) in self.journal.drain(self.marked..).rev() {
            self.bytes[usize::from(address)] = earlier;
            self.is_written[usize::from(address)] = false;
        }
    }

    /// Back to before the inputs were set.
    pub(super) fn undo_all(&mut self) {
        (self.marked, self.needs_machine) = (0, false);
        self.undo_writes();
    }

    /// Runs to the call's end, or gives `None` as soon as only a whole machine could go on.
    #[inline(never)]
    pub(super) fn run(
        &mut self,
        end: &mut CallEnd,
        max_cycles: u64,
        mut origins: Option<&mut Origins>,
    ) -> Option<CallEnding> {
        let mut cpu = Cpu::new(self.registers);
        (self.spent, self.path, self.accesses) = (0, 0, origins.is_some().then(Vec::new));
        let needed_machine = self.needs_machine;
        self.broke_ground = false;
        let ending = loop {
            if self.spent >= max_cycles {
                break Some(CallEnding::NeverReturned);
            }
            let pc = cpu.registers.pc;
            self.path = (self.path ^ u32::from(pc)).wrapping_mul(0x9E37_79B1).rotate_left(13);
            if !self.executed.contains(pc) {
                self.broke_ground = self.executed.insert(pc);
            }
            let step = cpu.step(self);
            if let (Some(origins), Some(accesses)) = (&mut origins, &mut self.accesses) {
                origins.follow(pc, &self.bytes, accesses);
                accesses.clear();
            }
            // Origins are followed past a device, since what it answers matters little to them.
            let is_off_course = self.needs_machine || cpu.registers.cc & MASKS != MASKS;
            if step == Step::Halt || !cpu.is_running() || (is_off_course && origins.is_none()) {
                break None;
            }
            if end.is_reached(step, &cpu.registers) {
                break Some(end.ending());
            }
        };
        (self.registers, self.needs_machine) = (cpu.registers, needed_machine);
        ending
    }

    #[inline]
    fn note(&mut self, address: u16, is_write: bool) {
        if let Some(accesses) = &mut self.accesses {
            accesses.push((address, is_write));
        }
    }
}

impl Bus for Flat {
    #[inline]
    fn read(&mut self, address: u16) -> u8 {
        self.note(address, false);
        self.fetch(address)
    }

    #[inline]
    fn write(&mut self, address: u16, data: u8) {
        self.note(address, true);
        self.spent += 1;
        self.needs_machine |= self.pages[usize::from(address >> 8)] != Page::Ram;
        self.store(address, data);
    }

    #[inline]
    fn fetch(&mut self, address: u16) -> u8 {
        self.dummy_read(address);
        self.bytes[usize::from(address)]
    }

    #[inline]
    fn dummy_read(&mut self, address: u16) {
        self.spent += 1;
        self.needs_machine |= self.pages[usize::from(address >> 8)] == Page::Special;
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

    fn peek(&self, address: u16) -> u8 {
        self.bytes[usize::from(address)]
    }

    fn cycles(&self) -> u64 {
        self.clock
    }
}
