//! Whether routines that differ would agree under `--live`.

use cyclescope_compare::plan::{Callers, Plan};
use cyclescope_compare::{Comparison, Report};

use super::method;

/// The places of the report's difference, if no caller reads them and the same method finds no
/// other difference. Otherwise none.
pub(crate) fn unread_differences(
    plan: &Plan,
    comparison: &Comparison,
    report: &Report,
) -> Vec<String> {
    let is_sound =
        |own: &Report| !own.cancelled && own.costs.iter().all(|cost| cost.findings.is_empty());
    let compares_all = comparison.outputs.is_empty() && comparison.unread.is_empty();
    let Some(difference) = report.difference.as_ref().filter(|_| compares_all && is_sound(report))
    else {
        return Vec::new();
    };
    let (first, mut narrowed) = (&comparison.contenders[0], comparison.clone());
    Callers::of(&first.session, &[first.call.entry]).narrow(&mut narrowed);
    // The smallest difference may be harmless and a later one not, so it is tried again.
    let agrees =
        || method::run(plan, &narrowed).is_ok_and(|own| own.difference.is_none() && is_sound(&own));
    difference.names_if_unread(&narrowed).filter(|_| agrees()).unwrap_or_default()
}
