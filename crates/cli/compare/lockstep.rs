//! `compare --lockstep`: its checks and its reports.

use anyhow::{Result, bail};
use cyclescope_compare::builds::{Lockstep, Parting, Timing, Writer};
use cyclescope_compare::plan::{Plan, Written};
use cyclescope_runner::Session;
use serde_json::{Value as Json, json};

use super::options::Arguments;
use super::page::Page;
use super::programs::Programs;
use super::{method, places, reproduce};
use crate::commands::Outcome;
use crate::files::Saving;
use crate::interrupt::{self, Interrupted};
use crate::outputs::check_outputs;
use crate::{loading, terminal};

pub(crate) fn compare(arguments: &Arguments, plan: &Plan, label: &Written) -> Result<Outcome> {
    let unusable = [
        ("--set", !plan.set.is_empty()),
        ("--assume", !plan.assume.is_empty()),
        ("--others", plan.others.is_some()),
        ("--live", plan.live),
        ("--timed", plan.timed),
    ];
    if !arguments.names_whole_programs() {
        bail!(
            "--lockstep plays two whole programs; name them with no :ENTRY, or one with --against"
        );
    } else if let Some((option, _)) = unusable.iter().find(|(_, is_given)| *is_given) {
        bail!("{option} is for calls of routines, and --lockstep makes none; leave it out");
    } else if plan.frames == Some(0) {
        bail!("--frames 0 would play nothing; use 1 or more");
    }
    let starting = super::options::starting(plan);
    let mut programs = Programs::load(arguments, plan, &starting)?;
    check_outputs(&arguments.html, &programs.files_read, &arguments.replacing)?;
    for session in &mut programs.sessions {
        if let Some(finding) = loading::run_to_start(session, &starting)? {
            return Ok(Outcome::Finding(format!("{}: {finding}", session.image().path.display())));
        }
    }
    let sessions = programs.sessions.each_ref();
    let fields = plan.frames.unwrap_or_else(|| sessions[0].fields_to_run(method::FIELDS));
    let report = Lockstep::run(sessions, label, plan, fields, interrupt::is_pressed)?;
    if report.cancelled {
        bail!(Interrupted(format!("after {} passes with no difference", report.passes)));
    }
    let view = View { plan, label: &label.text, sessions, report: &report };
    let mut saving = Saving::default();
    if let Some(path) = &arguments.html {
        let mut page = Page::new(programs.title());
        page.facts.extend(view.rows());
        saving.write_made(path, page.html());
    }
    match arguments.json {
        true => terminal::report_json(&view.json())?,
        false => terminal::report(&terminal::table(view.rows(), usize::MAX))?,
    }
    saving.finish().map(|()| view.finding().into())
}

struct View<'a> {
    plan: &'a Plan,
    label: &'a str,
    sessions: [&'a Session; 2],
    report: &'a Lockstep,
}

impl View<'_> {
    fn name(&self, build: usize) -> String {
        self.sessions[build].image().path.display().to_string()
    }

    fn stopped(&self) -> Option<String> {
        self.report.stopped.as_ref().map(|(build, cause)| format!("{}: {cause}", self.name(*build)))
    }

    fn shown(&self) -> String {
        let Lockstep { passes, fields, .. } = self.report;
        match &self.report.parting {
            Some(Parting { pass: 0, place, .. }) => {
                format!("the builds part at {place}, before the first pass")
            }
            Some(Parting { pass, place, .. }) => {
                format!("the builds part at {place} in pass {pass}")
            }
            None => {
                format!("no difference in {passes} passes of {}, over {fields} fields", self.label)
            }
        }
    }

    fn conditions(&self) -> Vec<String> {
        let plan = self.plan;
        let input = plan
            .start
            .input
            .as_ref()
            .map_or("no input".into(), |own| format!("the input {}", own.display()));
        let mut conditions = vec![input];
        conditions.extend(plan.start.after.as_ref().map(|after| format!("from {after}")));
        conditions.extend(plan.pins.iter().map(|own| format!("{} is pinned", own.text)));
        conditions.extend(super::conditions::left_out(plan));
        conditions
            .extend((!self.report.is_by_name).then(|| "places are matched by address".into()));
        conditions
    }

    fn verdict(&self) -> String {
        format!("{}, given: {}", self.shown(), self.conditions().join("; "))
    }

    fn advice(parting: &Parting) -> Option<String> {
        let writer = match parting.timing? {
            Timing::WaitLoop => "is stirred by a wait loop",
            Timing::Handler => "is written by an interrupt's handler",
        };
        let option = reproduce::line(vec!["--pin".into(), parting.place.clone()]);
        Some(format!("{} {writer}, so it depends on speed; try {option}", parting.place))
    }

    fn finding(&self) -> Option<String> {
        let Some(parting) = &self.report.parting else { return self.stopped() };
        let more = self.stopped().or_else(|| Self::advice(parting));
        Some(more.map_or(self.shown(), |more| format!("{}: {more}", self.shown())))
    }

    fn writer(&self, build: usize, writer: &Writer) -> String {
        let place = self.sessions[build].describe(writer.address);
        writer.routine.as_ref().map_or(place.clone(), |routine| format!("{routine} at {place}"))
    }

    fn rows(&self) -> Vec<[String; 2]> {
        let mut rows = vec![["result".into(), self.verdict()]];
        rows.extend(self.stopped().map(|cause| ["stopped".into(), cause]));
        let Some(parting) = &self.report.parting else { return rows };
        rows.push(["field".into(), parting.field.to_string()]);
        for (build, value) in parting.values.into_iter().enumerate() {
            let text = match (&parting.writers[build], parting.place.as_str()) {
                (_, "PC") => format!("PC={}", self.sessions[build].describe(value)),
                (Some(writer), place) => {
                    format!("{place}={value}, written by {}", self.writer(build, writer))
                }
                (None, place) if place.starts_with('[') => {
                    format!("{place}={value}, not written in this pass")
                }
                (None, place) => format!("{place}=${value:02X}"),
            };
            rows.push([self.name(build), text]);
        }
        if !parting.others.is_empty() {
            rows.push(["also differ".into(), places::list(parting.others.clone())]);
        }
        rows.extend(Self::advice(parting).map(|advice| ["advice".into(), advice]));
        rows
    }

    fn json(&self) -> Json {
        let difference = self.report.parting.as_ref().map(|parting| {
            let writers = parting.writers.iter().zip(self.sessions).map(|(writer, session)| {
                let writer = writer.as_ref()?;
                let line = session.image().lines.at(writer.address);
                Some(json!({
                    "routine": writer.routine,
                    "address": writer.address,
                    "file": line.map(|own| own.file.display().to_string()),
                    "line": line.map(|own| own.number),
                }))
            });
            json!({
                "pass": parting.pass,
                "field": parting.field,
                "place": parting.place,
                "values": parting.values,
                "writers": Vec::from_iter(writers),
                "others": parting.others,
                "pin": parting.timing.map(|_| &parting.place),
                "advice": Self::advice(parting),
            })
        });
        json!({
            "method": "lockstep",
            "agree": self.finding().is_none(),
            "verdict": self.verdict(),
            "conditions": self.conditions(),
            "passes": self.report.passes,
            "fields": self.report.fields,
            "stopped": self.stopped(),
            "difference": difference,
        })
    }
}
