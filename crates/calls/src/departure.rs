//! The rule for when a call has ended, for profiles, backtraces and single calls alike.
//!
//! A call ends at a return or a computed jump that leaves its return address off the stack. Real
//! code changes that address to skip inline data, moves it to remove arguments, or drops it to
//! return for its caller too. So the step need not lead to that address, and S may be higher than
//! before the call. But a routine may also borrow S as a pointer, so an S that is much higher says
//! nothing.

use cyclescope_m6809::Step;

/// The most bytes that a routine is taken to remove from above its return address.
pub(crate) const MAX_REMOVED_BYTES: u16 = 0x100;

/// How a step leaves a call. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Departure {
    /// It goes to the return address.
    ToReturnAddress,
    /// It goes elsewhere, with S as it was before the call.
    AtSameLevel,
    /// It goes elsewhere with S a little higher, as when it ends the caller too.
    Above,
}

/// How a step that left these PC and S ends a call, if it does. `s_after` is S just above the
/// call's return address.
#[inline]
pub(crate) fn departure(
    step: Step,
    (pc, s): (u16, u16),
    return_address: u16,
    s_after: u16,
) -> Option<Departure> {
    if !can_end_a_call(step) || !is_at_or_above(s, s_after) {
        return None;
    }
    match s.wrapping_sub(s_after) {
        _ if pc == return_address => Some(Departure::ToReturnAddress),
        0 => Some(Departure::AtSameLevel),
        1..=MAX_REMOVED_BYTES => Some(Departure::Above),
        _ => None,
    }
}

/// Whether a step is a return, or a jump that may stand for one.
#[inline]
pub(crate) fn can_end_a_call(step: Step) -> bool {
    matches!(step, Step::Return | Step::ComputedJump)
}

/// Compares two values of S. A stack may start at $0000 and wrap.
#[inline]
pub fn is_at_or_above(s: u16, level: u16) -> bool {
    s.wrapping_sub(level) < 0x8000
}
