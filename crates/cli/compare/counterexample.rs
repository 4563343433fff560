//! Setting a changed routine up on the input for which it differs, to be stepped.

use cyclescope_calls::OpenCall;
use cyclescope_compare::plan::Given;
use cyclescope_compare::rebuilt_at;
use cyclescope_runner::Session;

use super::places::FoundValues;
use super::reproduce;
use super::view::View;
use crate::arguments::Starting;
use crate::commands::call::assignments;
use crate::loading;

/// The second routine at its entry, in the layout that it was compared in. A plan that states
/// inputs of its own has none.
pub(super) fn entered(view: &View) -> Option<(Session, OpenCall)> {
    let case = &view.report.difference.as_ref().filter(|_| view.plan.inputs.is_empty())?.case;
    let [old, new] = &view.comparison.contenders[..] else { return None };
    let (mut session, mut call) = (new.session.clone(), new.call.clone());
    if view.plan.replay {
        let Given::Number(cycle) = Given::of(&[], &case.inputs) else { return None };
        let after = Some(format!("{} if cycles=={cycle}", old.call.entry));
        let mut moment = old.session.clone();
        let missed =
            loading::run_to_start(&mut moment, &Starting { after, ..Starting::default() }).ok()?;
        session = rebuilt_at(&moment, &session).filter(|_| missed.is_none())?;
        call.keeps_registers = true;
    } else {
        let found = FoundValues::of(case, view.report);
        let sets = reproduce::found_sets(&found, &found.memory, view.report);
        call.assignments.splice(..0, assignments(&sets, &session).ok()?);
    }
    let call = call.enter(&mut session).ok()?;
    Some((session, call))
}
