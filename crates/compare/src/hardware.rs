//! Comparing two calls' accesses to hardware: their order, and the cycles between them.

use crate::report::{HardwareAccess, Interval};
use crate::run::caller::Caller;
use crate::run::flat::TimedAccess;

/// A call's accesses, less those to the registers that are ignored.
pub(crate) fn compared_accesses<'a>(caller: &'a Caller) -> impl Iterator<Item = &'a TimedAccess> {
    caller.flat.log.hardware.iter().filter(|timed| match timed.access {
        HardwareAccess::Read(address) | HardwareAccess::Write(address, _) => {
            !caller.ignored.iter().any(|location| location.contains(address))
        }
        HardwareAccess::Wait => true,
    })
}

/// The index of the first access in which two calls differ.
#[inline]
pub(crate) fn first_differing_access(first: &Caller, rival: &Caller) -> Option<usize> {
    if first.flat.log.hardware.is_empty() && rival.flat.log.hardware.is_empty() {
        return None;
    }
    let mut firsts = compared_accesses(first).map(|timed| timed.access);
    let mut rivals = compared_accesses(rival).map(|timed| timed.access);
    let mut index = 0;
    loop {
        match (firsts.next(), rivals.next()) {
            (None, None) => return None,
            (left, right) if left != right => return Some(index),
            _ => index += 1,
        }
    }
}

/// The index of the first interval that lies between the same accesses in the first call and in a
/// rival's, but differs in length.
#[inline]
pub(crate) fn first_differing_interval(callers: &[Caller]) -> Option<usize> {
    let (first, rivals) = callers.split_first()?;
    if first.flat.log.hardware.len() < 2 {
        return None;
    }
    let against = |rival| {
        intervals(first)
            .zip(intervals(rival))
            .take_while(|(left, right)| left.accesses == right.accesses)
            .position(|(left, right)| left.cycles != right.cycles)
    };
    rivals.iter().filter_map(against).min()
}

/// Each pair of successive accesses, with the cycles from one to the other.
pub(crate) fn intervals(caller: &Caller) -> impl Iterator<Item = Interval> {
    let pairs = compared_accesses(caller).zip(compared_accesses(caller).skip(1));
    pairs.enumerate().map(|(index, (earlier, later))| Interval {
        index,
        accesses: [earlier.access, later.access],
        cycles: later.first_cycle.saturating_sub(earlier.last_cycle),
    })
}
