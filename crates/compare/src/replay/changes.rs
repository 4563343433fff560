//! Which RAM a program has written since its latest call, and bringing a copy up to date with it.

use cyclescope_flow::Bytes;
use cyclescope_machine::addresses::DEVICES;
use cyclescope_machine::{Access, BusCycle, Machine, Observer};

use crate::run::entry_state::EntryState;

/// The bytes that are copied as one: a row of most screens.
const CHUNK: usize = 32;

/// Chunks of RAM, by physical address.
pub(super) struct Changes {
    is_changed: Vec<bool>,
    chunks: Vec<usize>,
}

/// Where one routine sees each page of RAM, and what its build has in place of the program's bytes.
pub(super) struct RamLayout {
    /// By physical page, the CPU's pages that show it.
    pages: Vec<Vec<u8>>,
    /// By physical address, in order.
    overlay: Vec<(usize, u8)>,
}

impl Changes {
    pub(super) fn new(machine: &Machine) -> Self {
        Self { is_changed: vec![false; machine.ram().len() / CHUNK], chunks: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.chunks.drain(..).for_each(|chunk| self.is_changed[chunk] = false);
    }

    #[inline(always)]
    fn note(&mut self, ram_address: u32) {
        let chunk = ram_address as usize / CHUNK;
        if !self.is_changed[chunk] {
            self.add(chunk);
        }
    }

    #[cold]
    fn add(&mut self, chunk: usize) {
        self.is_changed[chunk] = true;
        self.chunks.push(chunk);
    }
}

impl Observer for Changes {
    const SKIPS_STEPS: bool = true;
    const SEES_BUS: bool = true;

    #[inline(always)]
    fn taps(&self, access: Access, _: u16) -> bool {
        access == Access::Write
    }

    fn on_cycle(&mut self, cycle: BusCycle) {
        cycle.ram_address.into_iter().for_each(|address| self.note(address));
    }

    /// No write is longer than a chunk.
    #[inline(always)]
    fn on_skipped_write(&mut self, _: u16, ram_address: u32, count: u8) {
        self.note(ram_address);
        self.note(ram_address + u32::from(count) - 1);
    }
}

impl RamLayout {
    pub(super) fn of(state: &EntryState) -> Self {
        let machine = state.session().machine();
        let physical = |address: u16| machine.ram_address(address).map(|own| own as usize);
        let mut pages = vec![Vec::new(); machine.ram().len() / 0x100];
        for page in 0..=0xFF {
            physical(u16::from(page) << 8).into_iter().for_each(|at| pages[at / 0x100].push(page));
        }
        let in_ram = |&(address, _): &(u16, u8)| Some((physical(address)?, machine.peek(address)));
        let mut overlay = Vec::from_iter(state.overlay.iter().filter_map(in_ram));
        overlay.sort_unstable();
        Self { pages, overlay }
    }

    /// Makes `bytes` what the routine would see now. They were so before these changes.
    pub(super) fn update(
        &self,
        bytes: &mut Bytes,
        changes: &Changes,
        machine: &Machine,
        with_devices: bool,
    ) {
        let ram = machine.ram().as_chunks::<CHUNK>().0;
        for &chunk in &changes.chunks {
            let (start, mut own) = (chunk * CHUNK, ram[chunk]);
            let laid = &self.overlay[self.overlay.partition_point(|&(at, _)| at < start)..];
            for &(at, byte) in laid.iter().take_while(|&&(at, _)| at < start + CHUNK) {
                own[at - start] = byte;
            }
            for &page in &self.pages[start / 0x100] {
                bytes[usize::from(page) << 8 | (start % 0x100)..][..CHUNK].copy_from_slice(&own);
            }
        }
        if with_devices {
            let devices = DEVICES.filter(|&address| machine.is_device(address));
            devices.for_each(|address| bytes[usize::from(address)] = machine.peek(address));
        }
    }
}
