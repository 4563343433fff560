//! When drawing must next catch up, and which writes make it do so sooner.

use cyclescope_m6809::WINDOW;

use crate::model::LINE_TICKS;

/// The unit of [`DrawingPlan::byte_time`] is this fraction of a tick.
const PARTS_OF_A_TICK: u64 = 16;

/// The *guard* is the RAM that the beam may fetch before drawing is due.
#[derive(Clone, Copy, Default)]
pub(crate) struct DrawingPlan {
    /// The tick from which drawing must catch up, at the end of the CPU's step. A step can overrun
    /// it, by less than a line.
    pub(crate) due: u64,
    guard_start: usize,
    guard_length: usize,
    /// The beam's addresses wrap, and so does the guard.
    address_mask: usize,
    line_start: u64,
    lead: usize,
    /// The least time that the beam takes for each byte after the lead.
    byte_time: u64,
}

/// The most that the beam can fetch, from the start of the row that it is in.
pub(crate) struct Reach {
    /// The row's physical address.
    pub(crate) start: usize,
    pub(crate) address_mask: usize,
    /// The bytes that it may fetch at any time.
    pub(crate) lead: usize,
    /// After those, it takes `row_lines` to get through each `row_bytes`.
    pub(crate) row_bytes: usize,
    pub(crate) row_lines: usize,
    /// The lines that are still to be shown.
    pub(crate) lines: usize,
}

impl DrawingPlan {
    pub(crate) fn unguarded(due: u64) -> Self {
        // No address is this near to the start.
        Self { due, guard_start: usize::MAX / 2, address_mask: usize::MAX, ..Self::default() }
    }

    /// For a beam that is on the line from `line_start`.
    pub(crate) fn guarding(due: u64, line_start: u64, reach: Reach) -> Self {
        let Reach { start, address_mask, lead, row_bytes, row_lines, lines } = reach;
        Self {
            due,
            guard_start: start,
            // It is the last byte of a write that is held against this.
            guard_length: lead + (lines / row_lines + 1) * row_bytes + WINDOW,
            address_mask,
            line_start,
            lead,
            byte_time: PARTS_OF_A_TICK * LINE_TICKS * row_lines as u64 / row_bytes as u64,
        }
    }

    /// Whether drawing must catch up before any of `count` bytes from a physical address changes.
    /// It asks for the time only if they are guarded.
    #[inline(always)]
    pub(crate) fn may_have_fetched(
        &self,
        ram_address: usize,
        count: u8,
        now: impl FnOnce() -> u64,
    ) -> bool {
        let before = usize::from(count) - 1;
        let last = (ram_address + before).wrapping_sub(self.guard_start) & self.address_mask;
        last < self.guard_length && {
            let past_lead = last.saturating_sub(before + self.lead) as u64;
            now() >= self.line_start + past_lead * self.byte_time / PARTS_OF_A_TICK
        }
    }

    /// The start of the line that the beam is on at `now`, if drawing has not got there yet.
    pub(crate) fn later_line(&self, now: u64) -> Option<u64> {
        let since = now.checked_sub(self.line_start).filter(|&since| since >= LINE_TICKS)?;
        Some(now - since % LINE_TICKS)
    }
}
