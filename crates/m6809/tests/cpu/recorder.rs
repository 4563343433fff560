//! Flat RAM that records every cycle, with interrupt lines on a timetable.

use std::ops::Range;

use cyclescope_m6809::{Bus, Cpu, InterruptLines, Registers};

pub(crate) const ORIGIN: u16 = 0x1000;
pub(crate) const STACK: u16 = 0x8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cycle {
    Read(u16),
    Write(u16, u8),
}

pub(crate) const IDLE: Cycle = Cycle::Read(0xFFFF);

pub(crate) struct Recorder {
    pub(crate) ram: Vec<u8>,
    pub(crate) cycles: Vec<Cycle>,
    /// The cycles, counted from 1, in which each line is sampled low.
    pub(crate) irq: Range<usize>,
    pub(crate) firq: Range<usize>,
    pub(crate) nmi_edge: Option<usize>,
}

impl Recorder {
    pub(crate) fn new() -> Self {
        Self { ram: vec![0; 0x10000], cycles: Vec::new(), irq: 0..0, firq: 0..0, nmi_edge: None }
    }

    pub(crate) fn poke(&mut self, address: u16, bytes: &[u8]) {
        self.ram[usize::from(address)..][..bytes.len()].copy_from_slice(bytes);
    }
}

/// A CPU about to run `code`, with every flag clear.
pub(crate) fn load(code: &[u8]) -> (Cpu, Recorder) {
    let mut bus = Recorder::new();
    bus.poke(ORIGIN, code);
    (Cpu::new(Registers { pc: ORIGIN, s: STACK, ..Registers::default() }), bus)
}

impl Bus for Recorder {
    fn read(&mut self, address: u16) -> u8 {
        self.cycles.push(Cycle::Read(address));
        self.ram[usize::from(address)]
    }

    fn write(&mut self, address: u16, data: u8) {
        self.cycles.push(Cycle::Write(address, data));
        self.ram[usize::from(address)] = data;
    }

    fn interrupt_lines(&mut self) -> InterruptLines {
        let sampled = self.cycles.len().saturating_sub(1);
        let nmi = self.nmi_edge.take_if(|edge| *edge <= sampled).is_some();
        [
            (self.irq.contains(&sampled), InterruptLines::IRQ),
            (self.firq.contains(&sampled), InterruptLines::FIRQ),
            (nmi, InterruptLines::NMI),
        ]
        .into_iter()
        .filter(|(low, _)| *low)
        .fold(InterruptLines::NONE, |lines, (_, line)| lines | line)
    }
}
