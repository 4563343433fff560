//! What the CPU sees at the entry of a call: its registers, and each address's byte and kind.

use cyclescope_expr::State;
use cyclescope_flow::Bytes;
use cyclescope_m6809::Registers;
use cyclescope_machine::{AreaKind, Selection};
use cyclescope_runner::Session;

use super::cell::{self, Cell};
use crate::layout;

pub(crate) struct AddressSpace {
    pub(crate) registers: Registers,
    pub(crate) bytes: Box<Bytes>,
    pub(crate) cells: Box<[Cell; 0x1_0000]>,
    /// For each page, the lowest that has the same RAM.
    pub(super) first_pages: [u8; 0x100],
    /// The session's cycles, for expressions.
    pub(crate) clock: u64,
    /// Whether a read of a hardware register is an input. Otherwise it needs the machine.
    pub(crate) has_free_hardware: bool,
}

impl AddressSpace {
    /// A copy of what a session's CPU sees, with nothing unset.
    pub(crate) fn of(session: &Session) -> Self {
        let map = session.machine().address_map();
        let mut cells = Box::new([0; 0x1_0000]);
        let mut first_pages = std::array::from_fn(|page| page as u8);
        for area in &map.areas {
            let (start, end) =
                (usize::from(*area.addresses.start()), usize::from(*area.addresses.end()));
            cells[start..=end].fill(match area.kind {
                AreaKind::Ram { .. } => 0,
                AreaKind::Mirror { .. } => cell::MIRROR,
                AreaKind::Rom | AreaKind::Empty => cell::ROM,
                AreaKind::Devices => cell::HARDWARE,
            });
            if let AreaKind::Mirror { of } = area.kind {
                let pages = first_pages[start >> 8..=end >> 8].iter_mut();
                pages.zip(of >> 8..).for_each(|(first, page)| *first = page as u8);
            }
        }
        for register in &map.registers {
            cells[usize::from(register.address)] |= match register.selects {
                Selection::CartridgeBank => cell::REMAPS | cell::SELECTS_BANK,
                _ => cell::REMAPS,
            };
        }
        Self {
            registers: session.registers(),
            bytes: layout::mapped_memory(session, &map),
            cells,
            first_pages,
            clock: session.cycles(),
            has_free_hardware: false,
        }
    }

    /// Whether an address has any of these flags.
    pub(crate) fn is(&self, address: u16, flags: Cell) -> bool {
        self.cells[usize::from(address)] & flags != 0
    }
}
