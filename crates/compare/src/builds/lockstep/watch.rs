//! Who writes each byte in a pass, and when the program has been waiting.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};

use cyclescope_m6809::Step;
use cyclescope_machine::addresses::{BANK_SELECT, PIA0};
use cyclescope_machine::{Access, BusCycle, Machine, Observer};

const PIAS: Range<u16> = PIA0..BANK_SELECT;
/// Reads that lie further apart than this are not those of one wait.
const MAX_POLL_CYCLES: u64 = 2000;

/// The latest write to a byte.
#[derive(Clone, Copy, Default)]
pub(super) struct Write {
    /// The instruction that made it.
    pub(super) pc: u16,
    /// S after that instruction.
    pub(super) s: u16,
    cycle: u64,
    /// How many writes the byte has had in this pass.
    pub(super) count: u32,
    /// Whether the same instruction wrote the next byte too.
    pub(super) starts_word: bool,
    /// Whether it is a return address, or what an interrupt stacked.
    pub(super) is_frame: bool,
    pub(super) is_by_handler: bool,
    /// Whether any write to the byte has been made during a wait.
    pub(super) is_stirred: bool,
}

/// The reads of one address by one instruction, which have all given the same value.
struct Poll {
    address: u16,
    value: u8,
    first_cycle: u64,
    last_cycle: u64,
}

pub(super) struct Watch {
    /// By address.
    pub(super) writes: Vec<Write>,
    /// The bytes written in this pass, in the order of their first writes.
    pub(super) written: Vec<u16>,
    /// How often the PIAs have been read in this pass.
    pub(super) device_reads: u32,
    /// Set when a wait ends, which also stops the run.
    pub(super) has_wait_ended: bool,
    polls: HashMap<u16, Poll>,
    pc: u16,
    written_in_step: Vec<u16>,
    /// S on entering the handler that is running, if one is.
    handler_s: Option<u16>,
}

impl Watch {
    pub(super) fn new(pc: u16) -> Self {
        Self {
            writes: vec![Write::default(); 0x1_0000],
            written: Vec::new(),
            device_reads: 0,
            has_wait_ended: false,
            polls: HashMap::new(),
            pc,
            written_in_step: Vec::new(),
            handler_s: None,
        }
    }

    pub(super) fn start_pass(&mut self) {
        self.written.drain(..).for_each(|address| self.writes[usize::from(address)].count = 0);
        self.device_reads = 0;
        self.polls.clear();
    }

    /// A wait is an instruction that reads a PIA's flags, or what a handler sets, until it changes.
    fn on_read(&mut self, BusCycle { address, data: value, cycle, .. }: BusCycle) {
        let is_pia = PIAS.contains(&address);
        self.device_reads = self.device_reads.saturating_add(is_pia.into());
        if self.handler_s.is_some() || (is_pia && address & 1 == 0) {
            return;
        }
        let earlier = self.polls.remove(&self.pc);
        let earlier = earlier
            .filter(|own| own.address == address && cycle - own.last_cycle <= MAX_POLL_CYCLES);
        let first_cycle = earlier.as_ref().map_or(cycle, |own| own.first_cycle);
        if earlier.is_none_or(|own| own.value == value) {
            self.polls.insert(self.pc, Poll { address, value, first_cycle, last_cycle: cycle });
            return;
        }
        self.has_wait_ended = true;
        for &address in &self.written {
            let write = &mut self.writes[usize::from(address)];
            write.is_stirred |= write.cycle > first_cycle && !write.is_by_handler;
        }
    }
}

impl Observer for Watch {
    const SEES_BUS: bool = true;

    #[inline]
    fn taps(&self, access: Access, address: u16) -> bool {
        match access {
            Access::Write => true,
            Access::Read => {
                PIAS.contains(&address) || self.writes[usize::from(address)].is_by_handler
            }
            _ => false,
        }
    }

    fn on_cycle(&mut self, cycle: BusCycle) {
        if cycle.access == Access::Read {
            self.on_read(cycle);
        } else if cycle.ram_address.is_some() {
            self.written_in_step.push(cycle.address);
        }
    }

    fn after_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        let registers = machine.cpu().registers;
        // `CWAI` stacks the registers before its interrupt comes.
        let is_frame = matches!(step, Step::Call | Step::Interrupt | Step::SoftwareInterrupt)
            || !machine.cpu().is_running();
        for &address in &self.written_in_step {
            let write = &mut self.writes[usize::from(address)];
            if write.count == 0 {
                self.written.push(address);
            }
            let is_on_stack =
                self.handler_s.is_some_and(|top| (registers.s..=top).contains(&address));
            *write = Write {
                pc: self.pc,
                s: registers.s,
                cycle: machine.cycle(),
                count: write.count.saturating_add(1),
                starts_word: self.written_in_step.contains(&address.wrapping_add(1)),
                is_frame: is_frame || is_on_stack,
                // A flag that a handler sets is cleared by the code that waits for it.
                is_by_handler: !is_on_stack && (write.is_by_handler || self.handler_s.is_some()),
                is_stirred: write.is_stirred,
            };
        }
        self.written_in_step.clear();
        self.handler_s = match step {
            Step::Interrupt => self.handler_s.or(Some(registers.s)),
            Step::LoadStack => None,
            _ => self.handler_s.filter(|&s| registers.s <= s),
        };
        self.pc = registers.pc;
        if self.has_wait_ended { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
