//! Which calls a step ends. They are followed by the stack pointer, since real code seldom pairs
//! `JSR` with `RTS`.

use cyclescope_m6809::Step;

/// How far down to look for a returning call. It keeps runaway code from making each step slow.
const SEARCH_DEPTH: usize = 64;

/// The stack's view of a call or interrupt that is under way.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// S once it has returned: just above its return address.
    pub(crate) s_after: u16,
    pub(crate) return_address: u16,
    /// `LEAS` has thrown its return address away.
    pub(crate) dropped: bool,
}

/// How many of `links`, given innermost first, end with a step that left these PC and S.
#[inline]
pub(crate) fn calls_ended<'a>(
    links: impl Iterator<Item = &'a Link> + Clone,
    step: Step,
    pc: u16,
    s: u16,
) -> usize {
    // Only calls whose return address is off the stack can have ended.
    let mut popped =
        links.take(SEARCH_DEPTH).take_while(move |link| is_at_or_above(s, link.s_after));
    let through = |position: Option<usize>| position.map(|index| index + 1);
    match step {
        // The return address may have been changed, to skip data after the call, or moved, to
        // remove arguments. S alone says nothing while it is borrowed.
        Step::Return | Step::ComputedJump => {
            through(popped.clone().position(|link| link.return_address == pc))
                .or_else(|| through(popped.position(|link| link.s_after == s)))
                .unwrap_or(0)
        }
        Step::Jump => popped.take_while(|link| link.dropped).count(),
        _ => 0,
    }
}

/// A stack may start at $0000 and wrap.
#[inline]
pub(crate) fn is_at_or_above(s: u16, level: u16) -> bool {
    s.wrapping_sub(level) < 0x8000
}
