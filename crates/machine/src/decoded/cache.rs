//! The instructions that have been decoded.
//!
//! They are kept by where their bytes really are, so a change of map or of bank loses none. Only a
//! write to one of those bytes does.

use cyclescope_m6809::{Decoded, Timing, WINDOW};

use super::pace::Pace;
use crate::mmu::CONSTANT_PAGE;
use crate::observer::{Observer, Revision};

/// The most addresses that every machine maps as one.
pub(crate) const STRETCH: usize = 0x1000;
/// Nothing is decoded from here on, where pages are mapped one by one.
pub(crate) const CODE_END: u16 = CONSTANT_PAGE;

/// How often an instruction runs before it is decoded. Decoding takes as long as many steps.
const WARM_UP: u8 = 8;
/// The same after it has been overwritten, or could not be decoded.
const COOL_DOWN: u8 = u8::MAX;
/// The same before a run starts at it again, after one that was too short to be worth while.
const HOLD_BACK: u8 = 30;
/// Past this many pages of 68K, all are dropped.
const MAX_PAGES: usize = 256;
/// The pages that one stretch of bytes can have: one for each address that it may be mapped at, in
/// each of a 6309's two modes.
const PAGES_OF_BYTES: usize = 2 * 0x1_0000 / STRETCH;

/// Names some bytes of RAM or ROM, and the address at which the CPU sees them.
#[derive(Clone, Copy)]
pub(crate) struct Stretch(u32);

/// The decoded instructions of a stretch, by address.
#[repr(C)]
pub(super) struct CodePage {
    pub(super) instructions: [Decoded; STRETCH],
    pub(super) paces: [Pace; STRETCH],
    /// How many more times each must run as an ordinary step.
    waits: [u8; STRETCH],
    start: u16,
}

/// It affects only speed, so a clone starts empty.
#[derive(Default)]
pub(crate) struct CodeCache {
    pages: Vec<Option<Box<CodePage>>>,
    page_count: usize,
    /// For each byte of RAM, 1 if an instruction may have been decoded from it. It is empty while
    /// there are no pages.
    marks: Vec<u8>,
    /// No instruction in the pages runs on to an address that an observer of this revision needs.
    revision: Revision,
}

impl Stretch {
    /// No RAM or ROM is there.
    pub(crate) const NONE: Self = Self(u32::MAX - 1);

    pub(crate) fn of_ram(index: usize, address: u16) -> Self {
        Self::new(0, index, address)
    }

    pub(crate) fn of_rom(offset: usize, address: u16) -> Self {
        Self::new(1, offset, address)
    }

    pub(crate) fn of_cartridge(offset: usize, address: u16) -> Self {
        Self::new(2, offset, address)
    }

    /// The three kinds take turns, so that a small machine has only small numbers.
    fn new(kind: usize, offset: usize, address: u16) -> Self {
        let bytes = 3 * (offset / STRETCH) + kind;
        Self((bytes * PAGES_OF_BYTES + 2 * (usize::from(address) / STRETCH)) as u32)
    }

    #[inline(always)]
    fn page_number(self, is_native: bool) -> usize {
        self.0 as usize + usize::from(is_native)
    }
}

impl Clone for CodeCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl CodeCache {
    #[inline(always)]
    pub(super) fn page(&self, stretch: Stretch, is_native: bool) -> Option<&CodePage> {
        self.pages.get(stretch.page_number(is_native))?.as_deref()
    }

    /// One for each byte of RAM, and enough more that a window can start at any of those.
    #[inline(always)]
    pub(super) fn marks(&self) -> &[u8] {
        &self.marks
    }

    /// Drops the instructions whose steps an observer needs. They come back once none does.
    #[inline(always)]
    pub(super) fn follow(&mut self, observer: &impl Observer) {
        let revision = observer.arrivals_revision();
        if revision != self.revision {
            self.revision = revision;
            self.drop_arrivals(&|address| observer.needs_arrival(address));
        }
    }

    #[cold]
    fn drop_arrivals(&mut self, is_needed: &dyn Fn(u16) -> bool) {
        for page in self.pages.iter_mut().flatten() {
            for (instruction, address) in page.instructions.iter_mut().zip(page.start..=u16::MAX) {
                if !instruction.is_none() && instruction.successors(address).any(is_needed) {
                    *instruction = Decoded::default();
                }
            }
        }
    }

    /// Counts an arrival at an address by an ordinary step. Returns whether the next step should be
    /// an ordinary one too.
    #[inline(always)]
    pub(super) fn must_wait(&mut self, stretch: Stretch, is_native: bool, address: u16) -> bool {
        let Some(wait) = self.wait_mut(stretch, is_native, address) else {
            return stretch.0 == Stretch::NONE.0;
        };
        std::mem::replace(wait, wait.saturating_sub(1)) > 0
    }

    /// Keeps the next few runs from starting at an address.
    pub(super) fn hold_back(&mut self, stretch: Stretch, is_native: bool, address: u16) {
        self.wait_mut(stretch, is_native, address).into_iter().for_each(|wait| *wait = HOLD_BACK);
    }

    #[inline(always)]
    fn wait_mut(&mut self, stretch: Stretch, is_native: bool, address: u16) -> Option<&mut u8> {
        let page = self.pages.get_mut(stretch.page_number(is_native))?.as_mut()?;
        Some(&mut page.waits[usize::from(address) % STRETCH])
    }

    /// Decodes the instruction at an address, or only makes its page if there is none. `bytes` are
    /// the memory's, which start with `ram_size` of RAM, and it lies at `position` in them.
    #[cold]
    pub(super) fn decode(
        &mut self,
        (stretch, timing): (Stretch, Timing),
        (address, position): (u16, usize),
        (bytes, ram_size): (&[u8], usize),
        is_needed: &dyn Fn(u16) -> bool,
    ) {
        let start = address & !(STRETCH as u16 - 1);
        let number = stretch.page_number(timing == Timing::Native);
        let Some(Some(page)) = self.pages.get_mut(number) else {
            return self.add_page(number, start, ram_size);
        };
        page.waits[usize::from(address) % STRETCH] = COOL_DOWN;
        let addresses = start..start.saturating_add(STRETCH as u16).min(CODE_END);
        let code = bytes.get(position..position + Decoded::MAX_LENGTH).unwrap_or_default();
        let Some((decoded, uses)) = Decoded::new(timing, address, code, addresses) else { return };
        if decoded.successors(address).any(is_needed) {
            return;
        }
        page.waits[usize::from(address) % STRETCH] = 0;
        let is_in_ram = position < ram_size;
        page.instructions[usize::from(address) % STRETCH] = decoded;
        page.paces[usize::from(address) % STRETCH] = Pace::new(uses, is_in_ram);
        if is_in_ram {
            self.marks[position..][..decoded.length().into()].fill(1);
        }
    }

    fn add_page(&mut self, number: usize, start: u16, ram_size: usize) {
        if self.page_count == MAX_PAGES {
            self.clear();
        }
        if self.marks.is_empty() {
            self.marks = vec![0; ram_size + WINDOW - 1];
        }
        self.pages.resize_with(self.pages.len().max(number + 1), || None);
        self.pages[number] = Some(Box::new(CodePage {
            instructions: [Decoded::default(); STRETCH],
            paces: [Pace::default(); STRETCH],
            waits: [WARM_UP; STRETCH],
            start,
        }));
        self.page_count += 1;
    }

    /// Must be called when the byte of RAM with this index is written.
    #[inline(always)]
    pub(crate) fn forget_byte(&mut self, index: usize) {
        if self.marks.get(index).is_some_and(|&mark| mark != 0) {
            self.forget_instructions_over(index);
        }
    }

    #[cold]
    fn forget_instructions_over(&mut self, index: usize) {
        self.marks[index] = 0;
        let (first_page, byte) = (Stretch::of_ram(index, 0).page_number(false), index % STRETCH);
        for page in self.pages.iter_mut().skip(first_page).take(PAGES_OF_BYTES).flatten() {
            for start in byte.saturating_sub(Decoded::MAX_LENGTH - 1)..=byte {
                let instruction = &mut page.instructions[start];
                if start + usize::from(instruction.length()) > byte {
                    *instruction = Decoded::default();
                    page.waits[start] = COOL_DOWN;
                }
            }
        }
    }

    pub(crate) fn clear(&mut self) {
        *self = Self::default();
    }
}
