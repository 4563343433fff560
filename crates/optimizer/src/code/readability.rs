//! How far a routine is from what a person would have written. It only breaks ties.

use cyclescope_m6809::Register;

use super::line::{Arg, Line};
use super::task::Task;

/// One for each line that is not the user's, looks backward or is out of order, and for each byte of a frame.
pub(crate) fn oddities(lines: &[Line], task: &Task) -> u64 {
    let is_new = |line: &&Line| {
        line.defined().is_none()
            && line.origin.is_none_or(|own| task.origins[usize::from(own)].op != line.op)
    };
    let frames = lines.iter().filter_map(Line::advanced).filter(|own| own.0 == Register::S);
    let disorder = lines.windows(2).filter(|pair| is_out_of_order(&pair[0], &pair[1])).count();
    let is_backward = |line: &&Line| {
        line.is_access()
            && matches!(line.arg, Arg::Offset(_, own) if (-16..0).contains(&own.signed()))
    };
    (lines.iter().filter(is_new).count() + lines.iter().filter(is_backward).count() + disorder)
        as u64
        + frames.map(|own| u64::from(own.1.signed().unsigned_abs().min(32))).sum::<u64>()
}

pub(crate) fn is_out_of_order(first: &Line, second: &Line) -> bool {
    let are_stores = first.stored().is_some() && second.stored().is_some();
    match (first.arg, second.arg) {
        _ if !first.is_plain() || !second.is_plain() => false,
        (Arg::Offset(own, left), Arg::Offset(other, right)) if are_stores && own == other => {
            left.signed() > right.signed()
        }
        _ => {
            first.origin.zip(second.origin).is_some_and(|(own, next)| own > next && own - next < 3)
        }
    }
}
