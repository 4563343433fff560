//! Optimizing a routine for its real callers, and offering the change.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cyclescope_compare::Others;
use cyclescope_compare::plan::{Build, Plan, Routine, Written};
use cyclescope_optimizer::{Program, optimize};
use cyclescope_window::{Change, Choice, JobResult};

use super::cancel::is_cancelled;
use super::subject::Subject;
use crate::optimize::options::{MAX_CYCLES, usual_effort};
use crate::optimize::report::Report;
use crate::optimize::saving;
use crate::{files, terminal};

pub(super) fn run(subject: &Subject) -> Result<JobResult> {
    let loaded = subject.load()?;
    let (session, project) = (&loaded.session, &loaded.project);
    let entry = Written { text: subject.name(), origin: subject.name() };
    let plan = Plan {
        routines: vec![Routine::new(subject.image.clone(), entry)],
        live: true,
        others: Some(Others::Free),
        max_cycles: Some(MAX_CYCLES),
        ..Plan::default()
    };
    let comparison = plan.comparison(&[Build { session, patched: session, is_patched: false }])?;
    let (setup, options) = (project.setup_like(session)?, project.load_options());
    let mut program = Program::new(session.clone(), &setup, &options, project)?;
    let mut effort = usual_effort();
    // The search gets only the time that the game and its window leave.
    effort.time_limit *= 2;
    effort.is_cancelled = is_cancelled;
    let outcome = optimize(&mut program, &comparison, &effort, &|_| {})?;
    let worst = outcome
        .before
        .zip(outcome.result.as_ref().ok())
        .map(|(old, new)| [old.worst, new.after.worst]);
    let details = Report { plan: &plan, routines: vec![outcome], whole: None }.text(false);
    let Some([old, new]) = worst else {
        return Ok(JobResult { verdict: details, ..JobResult::default() });
    };
    Ok(JobResult {
        verdict: format!("Proved equal for its callers: {new} cycles at worst, from {old}"),
        is_good: true,
        details,
        diff: cyclescope_text::decode(&saving::diff(&program)).into(),
        change: change(&program, &subject.image, project.is_builtin),
        counterexample: None,
    })
}

fn change(program: &Program, image: &Path, is_builtin: bool) -> Option<(&'static str, Change)> {
    if program.has_source() && !is_builtin {
        let edits = saving::edits(program);
        let write = move || saving::write_in_place(&edits).map(|()| None);
        return Some((
            "Apply",
            Box::new(move || write().map_err(|error| terminal::error_text(&error))),
        ));
    }
    let (label, choice): (_, fn(PathBuf) -> Choice) = match program.has_source() {
        true => ("Apply to a copy in this folder", |path| Choice::Program(path, None)),
        false => ("Apply as a patch in this folder", Choice::Patch),
    };
    let (text, image) = (program.text(true)?, image.to_owned());
    let write = move || {
        let path = files::unused_path(&image, "asm");
        files::write(&path, &text).map_err(|error| terminal::error_text(&error))?;
        terminal::notice(&format!("wrote {}", path.display()));
        Ok(Some(choice(path)))
    };
    Some((label, Box::new(write)))
}
