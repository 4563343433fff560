//! The old and the new version of a program, measured on the same input.

use std::collections::HashMap;
use std::sync::Arc;

use cyclescope_debugger::Playthrough;

use super::replay::Replay;
use crate::program::Program;

/// Both versions of a program, on their way through the same input.
pub(super) struct Comparison {
    pub(super) old: Replay,
    pub(super) new: Replay,
    /// The history that the window shows, if the new version is to take its place.
    pub(super) replaces: Option<Arc<Playthrough>>,
    pub(super) played: Arc<Playthrough>,
}

/// Input that the version in the window has not played, kept for the next version.
pub(super) struct Unplayed {
    pub(super) input: Arc<Playthrough>,
    /// The history that the window showed then. The input is dropped once that changes.
    pub(super) shown: Playthrough,
}

/// Each routine's new mean cost, less its old one.
pub(super) fn changes(old: &Program, new: &Program) -> HashMap<String, f64> {
    let means = |Program { debugger, .. }: &Program| -> HashMap<String, f64> {
        let profile = debugger.counter().and_then(|counter| counter.profile(debugger.session()));
        let routines = profile.into_iter().flat_map(|profile| profile.routines);
        routines.filter_map(|own| Some((own.name, own.mean?))).collect()
    };
    let old_means = means(old);
    let change = |(name, mean): (String, f64)| old_means.get(&name).map(|old| (name, mean - old));
    means(new).into_iter().filter_map(change).collect()
}
