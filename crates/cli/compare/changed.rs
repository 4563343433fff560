//! `compare OLD NEW`: comparing each routine that differs between two whole programs.

use super::conditions;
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
use crate::arguments::{Loading, Starting};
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
    let conditions = builds.conditions().into_iter().chain(conditions::of_options(plan));
    let mut summary = Summary::new(&changes, conditions.collect());
    let comparing = Comparing {
        plan: &|| arguments.plan(),
        loading: &arguments.loading,
        programs: &programs,
        builds: &builds,
        is_cancelled: interrupt::is_pressed,
    };
    for routine in changes.routines.iter().take_while(|_| !interrupt::is_pressed()) {
        let compared = comparing.routine(routine);
        summary.add(routine, compared.with_context(|| format!("comparing {}", routine.name))?);
    }

    let mut saving = Saving::default();
    if let Some(path) = &arguments.html {
        saving.write_made(path, summary.page(programs.title()).html());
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

/// How the changed routines of two programs are compared.
pub(crate) struct Comparing<'a> {
    /// Makes a plan with no routines yet.
    pub(crate) plan: &'a dyn Fn() -> Result<Plan>,
    pub(crate) loading: &'a Loading,
    pub(crate) programs: &'a Programs,
    pub(crate) builds: &'a Builds,
    pub(crate) is_cancelled: fn() -> bool,
}

impl Comparing<'_> {
    /// The inner error says why no call was compared.
    pub(crate) fn routine(&self, routine: &ChangedRoutine) -> Result<Result<Compared, String>> {
        let mut plan = (self.plan)()?;
        let may_replay = plan.method.is_none()
            && plan.others.is_none()
            && plan.inputs.is_empty()
            && !plan.has_moment();
        let compared = self.follow((self.plan)()?, routine)?;
        if !may_replay || !compared.as_ref().is_ok_and(|own| own.fails_alike) {
            return Ok(compared);
        }
        plan.replay = true;
        Ok(match self.follow(plan, routine)? {
            Ok(replayed) => Ok(replayed.without_proof(FAILS_ALIKE)),
            Err(_) => compared,
        })
    }

    fn follow(&self, mut plan: Plan, routine: &ChangedRoutine) -> Result<Result<Compared, String>> {
        let Self { programs, builds, loading, .. } = *self;
        plan.is_of_changed_routine = true;
        for ((path, entry), age) in programs.paths.iter().zip(&routine.entries).zip(["old", "new"])
        {
            let entry =
                Written { text: entry.clone(), origin: format!("{}:{entry}", path.display()) };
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
        comparison.is_cancelled = Some(self.is_cancelled);
        let report = method::run(&plan, &comparison)?;
        match method::check_any_was_tried(&plan, &comparison, &report) {
            Ok(None) => {}
            Ok(Some(finding)) => return Ok(Err(finding)),
            Err(error) if report.cancelled => return Err(error),
            Err(error) => return Ok(Err(error.to_string())),
        }
        let view = View {
            plan: &plan,
            comparison: &comparison,
            loading,
            builds: &builds,
            report: &report,
            unread_differences: Vec::new(),
        };
        Ok(Ok(Compared::of(&view)))
    }
}

fn unpatched(session: &Session) -> Build<'_> {
    Build { session, patched: session, is_patched: true }
}
