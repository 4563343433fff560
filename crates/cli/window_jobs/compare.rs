//! Comparing a routine with the version that was saved before.

use std::path::Path;

use anyhow::{Result, anyhow};
use cyclescope_compare::builds::Builds;
use cyclescope_compare::plan::Plan;
use cyclescope_debugger::Debugger;
use cyclescope_image::Image;
use cyclescope_runner::Session;
use cyclescope_window::{JobResult, Program};

use super::cancel::is_cancelled;
use super::subject::Subject;
use crate::compare::changed::Comparing;
use crate::compare::changed_view::Summary;
use crate::compare::programs::Programs;
use crate::loading::{self, Project};
use crate::optimize::saving::file_diff;
use crate::revision::Revision;

pub(super) fn run(subject: &Subject) -> Result<JobResult> {
    let new = subject.load()?;
    let programs = Programs {
        sessions: [old_version(subject, &new.project, &new.session)?, new.session],
        paths: [subject.image.clone(), subject.image.clone()],
        new_project: new.project,
        files_read: Vec::new(),
    };
    let [old, new] = &programs.sessions;
    let builds = Builds::new([old, new], [&[], &[]])?;
    let mut changes = builds.changes();
    let is_chosen = |entry: &String| new.address(entry).is_ok_and(|own| own == subject.entry);
    let is_changed = changes.routines.iter().any(|own| is_chosen(&own.entries[1]));
    // A routine with the same code may yet call one that has changed, so then all are compared.
    changes.routines.retain(|own| !is_changed || is_chosen(&own.entries[1]));

    let plan = || Ok(Plan::default());
    let comparing = Comparing {
        plan: &plan,
        loading: &subject.loading,
        programs: &programs,
        builds: &builds,
        is_cancelled,
    };
    let mut summary = Summary::new(&changes, builds.conditions());
    for routine in &changes.routines {
        summary.add(routine, comparing.routine(routine)?);
    }
    let counterexample = summary.take_counterexample().map(|(session, call)| {
        let sources = programs.new_project.sources(&session);
        let mut debugger = Debugger::new(session, sources, Some(call));
        debugger.start_count(Some(Default::default()));
        Program::new("counterexample".into(), debugger, subject.artifacts)
    });
    let remark = if is_changed {
        String::new()
    } else {
        format!("{} has the same code. In the rest: ", subject.name())
    };
    Ok(JobResult {
        verdict: remark + &summary.verdict(),
        is_good: summary.findings().is_empty(),
        details: summary.brief_text(),
        diff: diff(old.image(), new.image()),
        change: None,
        counterexample,
    })
}

/// The version that the window showed before the latest change, or else the one in Git.
fn old_version(subject: &Subject, project: &Project, new: &Session) -> Result<Session> {
    if let Some(earlier) = &subject.earlier {
        return project.start_like(new, earlier.image().clone());
    }
    Revision::find("HEAD", &subject.image).map_err(|_| {
        anyhow!(
            "{}: there is no earlier version, in this window or in Git; edit the source and save it first",
            subject.image.display()
        )
    })?;
    Ok(loading::load_at("HEAD", &subject.image, &subject.loading, &subject.at_entry())?.session)
}

fn diff(old: &Image, new: &Image) -> String {
    let text = |image: &Image, path: &Path| {
        let lines = image.texts.get(path).into_iter().flat_map(|own| own.lines());
        String::from_iter(lines.map(|(_, line)| format!("{line}\n")))
    };
    let texts = new.texts.keys().map(|path| (path, text(old, path), text(new, path)));
    let changed = texts.filter(|(_, old, new)| old != new);
    let diffs =
        changed.flat_map(|(path, old, new)| file_diff(path, old.as_bytes(), new.as_bytes()));
    cyclescope_text::decode(&Vec::from_iter(diffs)).into()
}
