//! `compare`.

use anyhow::{Result, bail};
use cyclescope_compare::Others;

use super::Outcome;
use crate::compare::builds::Images;
use crate::compare::options::Arguments;
use crate::compare::page::Page;
use crate::compare::view::View;
use crate::compare::{changed, json, live, lockstep, method, text};
use crate::files::Saving;
use crate::interrupt;
use crate::outputs::check_outputs;
use crate::terminal;

pub(crate) fn compare(arguments: &Arguments) -> Result<Outcome> {
    let mut plan = arguments.plan()?;
    if plan.frames.is_some() && !plan.replay && plan.lockstep.is_none() {
        bail!("--frames says how long to replay; add --replay, or leave it out");
    } else if plan.samples == Some(0) {
        bail!("--samples 0 would try nothing; use 1 or more");
    } else if plan.replay && plan.others == Some(Others::Free) {
        bail!(
            "a replay takes every place from the program, so none is free; use --after in place of --replay"
        );
    }
    interrupt::catch();
    if let Some(label) = &plan.lockstep {
        return lockstep::compare(arguments, &plan, label);
    } else if arguments.names_whole_programs() {
        return changed::compare(arguments, &plan);
    }
    let images = match Images::load(&mut plan, &arguments.loading)? {
        Ok(images) => images,
        Err(finding) => return Ok(Outcome::Finding(finding)),
    };
    let builds = images.builds(&plan);
    let mut comparison = plan.comparison(&builds)?;
    images.fit(&mut comparison);
    check_outputs(&arguments.html, &images.files_read, &arguments.replacing)?;
    comparison.is_cancelled = Some(interrupt::is_pressed);
    let report = method::run(&plan, &comparison)?;
    if let Some(finding) = method::check_any_was_tried(&plan, &comparison, &report)? {
        return Ok(Outcome::Finding(finding));
    }

    let view = View {
        plan: &plan,
        comparison: &comparison,
        loading: &arguments.loading,
        builds: &builds,
        report: &report,
        unread_differences: live::unread_differences(&plan, &comparison, &report),
    };
    let mut saving = Saving::default();
    if let Some(path) = &arguments.html {
        saving.write_made(path, Page::of(&view).html());
    }
    if arguments.json {
        terminal::report_json(&json::report(&view))?;
    } else {
        terminal::report(&text::report(&view))?;
    }
    let mut findings = view.findings();
    let last = findings.pop();
    findings.iter().for_each(|line| terminal::notice(line));
    saving.finish().map(|()| last.into())
}
