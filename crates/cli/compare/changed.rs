//! `compare OLD NEW`: comparing each routine that differs between two whole programs.

use anyhow::{Context, Result};
use cyclescope_compare::builds::{Builds, ChangedRoutine};
use cyclescope_compare::plan::{Build, Plan, Routine, Written};
use cyclescope_runner::Session;

use super::builds::rival_session;
use super::changed_view::{Compared, Summary};
use super::method;
use super::options::{Arguments, starting};
use super::programs::Programs;
use super::view::View;
use crate::arguments::Starting;
use crate::commands::Outcome;
use crate::files::Saving;
use crate::outputs::check_outputs;
use crate::{interrupt, loading, terminal};

const FAILS_ALIKE: &str = "the old routine itself fails on some inputs, so real calls were replayed; --assume can rule those inputs out";

pub(crate) fn compare(arguments: &Arguments, plan: &Plan) -> Result<Outcome> {
    let mut programs = Programs::load(arguments, plan, &Starting::default())?;
    check_outputs(&arguments.html, &programs.files_read, &arguments.replacing)?;
    if let Some(finding) = loading::run_to_start(&mut programs.sessions[0], &starting(plan))? {
        return Ok(Outcome::Finding(finding));
    }
    let builds = Builds::new(programs.sessions.each_ref(), [&[], &[]])?;
    let changes = builds.changes();
    let mut summary = Summary::new(&changes, builds.conditions());
    for routine in changes.routines.iter().take_while(|_| !interrupt::is_pressed()) {
        let compared = compare_routine(arguments, &programs, &builds, routine);
        summary.add(routine, compared.with_context(|| format!("comparing {}", routine.name))?);
    }

    let mut saving = Saving::default();
    if let Some(path) = &arguments.html {
        saving.write(path, summary.html(&programs.title()).as_bytes());
    }
    match arguments.json {
        true => terminal::report_json(&summary.json())?,
        false => terminal::report(&summary.text())?,
    }
    let mut findings = summary.findings();
    let last = findings.pop();
    findings.iter().for_each(|line| terminal::notice(line));
    saving.finish().map(|()| last.into())
}

/// The inner error says why no call was compared.
fn compare_routine(
    arguments: &Arguments,
    programs: &Programs,
    builds: &Builds,
    routine: &ChangedRoutine,
) -> Result<Result<Compared, String>> {
    let mut plan = arguments.plan()?;
    let may_replay = plan.method.is_none()
        && plan.others.is_none()
        && plan.inputs.is_empty()
        && !plan.has_moment();
    let compared = follow_plan(arguments.plan()?, arguments, programs, builds, routine)?;
    if !may_replay || !compared.as_ref().is_ok_and(|own| own.fails_alike) {
        return Ok(compared);
    }
    plan.replay = true;
    Ok(match follow_plan(plan, arguments, programs, builds, routine)? {
        Ok(replayed) => Ok(replayed.without_proof(FAILS_ALIKE)),
        Err(_) => compared,
    })
}

fn follow_plan(
    mut plan: Plan,
    arguments: &Arguments,
    programs: &Programs,
    builds: &Builds,
    routine: &ChangedRoutine,
) -> Result<Result<Compared, String>> {
    plan.is_of_changed_routine = true;
    for ((path, entry), age) in programs.paths.iter().zip(&routine.entries).zip(["old", "new"]) {
        let entry = Written { text: entry.clone(), origin: format!("{}:{entry}", path.display()) };
        let name = Some(format!("{age} {}", entry.text));
        plan.routines.push(Routine { name, ..Routine::new(path.clone(), entry) });
    }
    let [old, new] = &programs.sessions;
    let real = plan.comparison(&[old, new].map(unpatched))?;
    let rival = builds.changed_rival(&real.contenders[1])?;
    plan.live = plan.outputs.is_empty();
    let session = rival_session(&plan, &programs.new_project, &rival, [old, new])?;
    let builds = [old, &session].map(unpatched);
    let mut comparison = plan.comparison(&builds)?;
    rival.fit(&mut comparison, 1);
    rival.leave_out_unshared(&mut comparison);
    comparison.is_cancelled = Some(interrupt::is_pressed);
    let report = method::run(&plan, &comparison)?;
    match method::check_any_was_tried(&plan, &comparison, &report) {
        Ok(None) => {}
        Ok(Some(finding)) => return Ok(Err(finding)),
        Err(error) if report.cancelled => return Err(error),
        Err(error) => return Ok(Err(error.to_string())),
    }
    let (loading, builds) = (&arguments.loading, &builds);
    let view = View {
        plan: &plan,
        comparison: &comparison,
        loading,
        builds,
        report: &report,
        unread_differences: Vec::new(),
    };
    Ok(Ok(Compared::of(&view)))
}

fn unpatched(session: &Session) -> Build<'_> {
    Build { session, patched: session, is_patched: true }
}
