//! `--html`: a comparison's report as one web page, with no script and nothing to fetch.

use anyhow::Result;
use cyclescope_compare::plan::Plan;
use cyclescope_compare::{Comparison, Cost, Report};
use cyclescope_text::printable;
use serde::Serialize;
use tinytemplate::TinyTemplate;

use super::conditions::conditions;
use super::listing::{self, Line};
use super::view::View;
use super::{places, plot, reproduce};
use crate::terminal::titled;

/// What `page.html` is filled in with. A fact is a title and its text.
#[derive(Serialize)]
pub(crate) struct Page {
    title: String,
    pub(crate) facts: Vec<[String; 2]>,
    findings: Vec<String>,
    pub(crate) sections: Vec<Section>,
    style: &'static str,
}

/// One comparison.
#[derive(Clone, Serialize)]
pub(crate) struct Section {
    pub(crate) title: String,
    pub(crate) facts: Vec<[String; 2]>,
    pub(crate) columns: Vec<Column>,
}

/// One of its routines.
#[derive(Clone, Serialize)]
pub(crate) struct Column {
    pub(crate) name: String,
    figures: String,
    plot: String,
    facts: Vec<[String; 2]>,
    lines: Vec<Line>,
}

impl Page {
    pub(crate) fn new(title: String) -> Self {
        let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let command = reproduce::line(["cyclescope".into()].into_iter().chain(words).collect());
        let facts = vec![["command".into(), command]];
        Self {
            title,
            facts,
            findings: Vec::new(),
            sections: Vec::new(),
            style: include_str!("page.css"),
        }
    }

    pub(crate) fn of(view: &View) -> Self {
        let names = Vec::from_iter(view.routines().map(|(contender, _)| contender.name.as_str()));
        let mut page = Self::new(names.join(" against "));
        page.facts.extend(view.conclusion());
        page.findings = view.findings();
        let mut section = Section::of(view.plan, view.comparison, view.report);
        for (column, (contender, cost)) in section.columns.iter_mut().zip(view.routines()) {
            column.facts = view.details(contender, cost);
        }
        page.sections.push(section);
        page
    }

    pub(crate) fn html(&self) -> Result<String> {
        let mut templates = TinyTemplate::new();
        templates.set_default_formatter(&|value, page| {
            tinytemplate::escape(&printable(value.as_str().unwrap_or_default()), page);
            Ok(())
        });
        templates.add_template("facts", "<table>{{ for fact in @root }}<tr><th>{fact.0}</th><td>{fact.1}</td></tr>\n{{ endfor }}</table>")?;
        templates.add_template("page", include_str!("page.html"))?;
        Ok(templates.render("page", self)?)
    }
}

impl Section {
    pub(crate) fn of(plan: &Plan, comparison: &Comparison, report: &Report) -> Self {
        let worsts = report.costs.iter().filter_map(|cost| cost.histogram.keys().next_back());
        let most = worsts.copied().max().unwrap_or(0);
        let columns =
            comparison.contenders.iter().zip(&report.costs).map(|(contender, cost)| Column {
                name: contender.name.clone(),
                figures: figures(cost),
                plot: plot::svg(cost, most),
                facts: Vec::new(),
                lines: listing::of(contender),
            });
        let facts = titled("inputs", inputs(plan, comparison, report))
            .chain([["outputs".into(), outputs(plan, comparison)]])
            .chain(titled("conditions", conditions(plan, comparison, report)));
        Self { title: String::new(), facts: facts.collect(), columns: columns.collect() }
    }
}

fn figures(cost: &Cost) -> String {
    let cycles =
        |record: &Option<(u64, _)>| record.as_ref().map_or("-".into(), |own| own.0.to_string());
    let about = if cost.sampled_mean.is_some() { "~" } else { "" };
    let mean = cost.mean().map_or("-".into(), |mean| format!("{about}{mean:.1}"));
    let (best, worst) = (cycles(&cost.best), cycles(&cost.worst));
    format!(
        "best {best}, mean {mean}, worst {worst} cycles; {} bytes, and {} of stack",
        cost.bytes, cost.stack
    )
}

fn inputs(plan: &Plan, comparison: &Comparison, report: &Report) -> Vec<String> {
    if plan.replay {
        return vec!["the program's own calls".into()];
    }
    let stated = plan.inputs.iter().map(|input| match &input.values {
        Some(values) => format!("{} = {}", input.name.text, values.text),
        None => input.name.text.clone(),
    });
    let found = places::found_inputs(&comparison.contenders[0], report);
    let found = (!found.is_empty()).then(|| format!("found: {}", places::list(found)));
    let stated = Vec::from_iter(stated).join(", ");
    Some(stated).filter(|own| !own.is_empty()).into_iter().chain(found).collect()
}

fn outputs(plan: &Plan, comparison: &Comparison) -> String {
    let all = match &comparison.outputs[..] {
        _ if plan.live => "whatever a caller may go on to read".into(),
        [] => "every register, flag and write".into(),
        names => names.join(", "),
    };
    let ignored = Vec::from_iter(plan.ignore.iter().map(|own| own.text.as_str()));
    if ignored.is_empty() { all } else { format!("{all}, but for {}", ignored.join(", ")) }
}
