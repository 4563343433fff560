//! `compare`.

use anyhow::{Result, bail};
use cyclescope_compare::Others;

use super::Outcome;
use crate::compare::builds::Images;
use crate::compare::options::Arguments;
use crate::compare::view::View;
use crate::compare::{html, json, method, text};
use crate::files::Saving;
use crate::interrupt::{self, Interrupted};
use crate::outputs::check_outputs;
use crate::terminal;

pub(crate) fn compare(arguments: &Arguments) -> Result<Outcome> {
    let plan = arguments.plan()?;
    if plan.routines.is_empty() {
        bail!("name a routine in each build, as IMAGE:ENTRY");
    } else if plan.frames.is_some() && !plan.replay {
        bail!("--frames says how long to replay; add --replay, or leave it out");
    } else if plan.samples == Some(0) {
        bail!("--samples 0 would try nothing; use 1 or more");
    } else if plan.replay && plan.others == Some(Others::Free) {
        bail!(
            "a replay takes every place from the program, so none is free; use --after in place of --replay"
        );
    }
    interrupt::catch();
    let images = match Images::load(&plan, &arguments.loading)? {
        Ok(images) => images,
        Err(finding) => return Ok(Outcome::Finding(finding)),
    };
    let builds = images.builds(&plan);
    let mut comparison = plan.comparison(&builds)?;
    check_outputs(&arguments.html, &images.files_read, &arguments.replacing)?;
    comparison.is_cancelled = Some(interrupt::is_pressed);
    let report = method::run(&plan, &comparison)?;
    if report.inputs.is_zero() && report.cancelled {
        bail!(Interrupted("before any call was compared".into()));
    } else if report.inputs.is_zero() && plan.replay {
        let advice = || "it may need --input, more --frames or a looser --assume".into();
        let cause = report.stopped.unwrap_or_else(advice);
        return Ok(Outcome::Finding(format!(
            "no call of {} was seen; {cause}",
            comparison.contenders[0].name
        )));
    } else if report.inputs.is_zero() && report.conditions.has_pointers {
        bail!(
            "on every input that was tried, a pointer reaches code, the stack or hardware; give it a range in RAM, or its one value with --set"
        );
    } else if report.inputs.is_zero() {
        bail!("no input that was tried meets the assumptions; loosen them, or narrow the ranges");
    }

    let view = View {
        plan: &plan,
        comparison: &comparison,
        loading: &arguments.loading,
        builds: &builds,
        report: &report,
    };
    let mut saving = Saving::default();
    if let Some(path) = &arguments.html {
        saving.write(path, html::page(&view).as_bytes());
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
