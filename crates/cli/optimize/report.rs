//! What `optimize` found, as text and as JSON.

use cyclescope_compare::Method;
use cyclescope_compare::plan::Plan;
use cyclescope_optimizer::{Costs, Improvement, Outcome, Play};
use serde_json::{Value as Json, json};

use super::fields::FieldCosts;
use crate::compare::conditions::conditions;
use crate::compare::page::{Page, Section};
use crate::terminal;

pub(crate) struct Report<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) routines: Vec<Outcome>,
    pub(crate) whole: Option<Whole>,
}

/// What is known only of a whole program.
pub(crate) struct Whole {
    pub(crate) fields: u64,
    /// Before and after.
    pub(crate) costs: [FieldCosts; 2],
    pub(crate) play: Option<Play>,
}

impl Report<'_> {
    fn conditions(&self, improvement: &Improvement) -> Vec<String> {
        conditions(self.plan, &improvement.comparison, &improvement.report)
    }

    fn verdict(&self, improvement: &Improvement) -> String {
        let shown =
            if improvement.report.method == Method::Proved { "proved equal" } else { "equal" };
        let timed = if improvement.comparison.is_timed {
            ", with the same timing of hardware,"
        } else {
            ""
        };
        let conditions = self.conditions(improvement).join("; ");
        let given = if conditions.is_empty() { "" } else { ", given: " };
        format!("{shown}{timed} on all inputs{given}{conditions}")
    }

    pub(crate) fn text(&self, shows_source: bool) -> String {
        let mut sections = Vec::new();
        let improved = || {
            self.routines
                .iter()
                .filter_map(|own| Some((own, own.before?, own.result.as_ref().ok()?)))
        };
        if improved().next().is_some() {
            let headings = ["routine", "bytes", "best", "mean", "worst"].map(String::from);
            let rows = improved().map(|(outcome, before, improvement)| {
                let cells = cells(&before).into_iter().zip(cells(&improvement.after));
                Vec::from_iter(
                    [outcome.name.clone()]
                        .into_iter()
                        .chain(cells.map(|(old, new)| format!("{old} -> {new}"))),
                )
            });
            sections.push(terminal::table([headings.into()].into_iter().chain(rows), 1));
        }
        for (outcome, _, improvement) in improved() {
            let steps = terminal::titled(
                if self.whole.is_some() { &outcome.name } else { "steps" },
                improvement.steps.clone(),
            );
            sections.push(terminal::table(
                steps.chain([["result".into(), self.verdict(improvement)]]),
                usize::MAX,
            ));
            sections.extend(shows_source.then(|| improvement.source.trim_end().to_owned()));
        }
        let left = self.routines.iter().filter_map(|own| {
            Some(format!("{} is left alone: {}", own.name, own.result.as_ref().err()?))
        });
        sections.push(Vec::from_iter(left).join("\n"));
        sections.extend(self.whole.iter().map(Whole::text));
        sections.retain(|own| !own.is_empty());
        sections.join("\n\n")
    }

    pub(crate) fn page(&self, subject: &str) -> Page {
        let mut page = Page::new(format!("Optimizing {subject}"));
        page.facts.extend(self.whole.iter().flat_map(Whole::facts));
        for outcome in &self.routines {
            match &outcome.result {
                Ok(improvement) => {
                    let Improvement { comparison, report, steps, .. } = &**improvement;
                    let mut section = Section::of(self.plan, comparison, report);
                    section.title.clone_from(&outcome.name);
                    let verdict = [["result".into(), self.verdict(improvement)]];
                    section.facts.splice(
                        ..0,
                        verdict.into_iter().chain(terminal::titled("steps", steps.clone())),
                    );
                    for (column, name) in section.columns.iter_mut().zip(["before", "after"]) {
                        column.name = name.into();
                    }
                    page.sections.push(section);
                }
                Err(reason) => {
                    page.facts.push([outcome.name.clone(), format!("left alone: {reason}")])
                }
            }
        }
        page
    }

    pub(crate) fn json(&self) -> Json {
        let routines = self.routines.iter().map(|outcome| {
            let before = outcome.before.as_ref().map(figures);
            match &outcome.result {
                Ok(improvement) => json!({
                    "name": outcome.name,
                    "improved": true,
                    "method": if improvement.report.method == Method::Proved { "proved" } else { "exhaustive" },
                    "verdict": self.verdict(improvement),
                    "conditions": self.conditions(improvement),
                    "before": before,
                    "after": figures(&improvement.after),
                    "steps": improvement.steps,
                    "source": improvement.source,
                }),
                Err(reason) => json!({
                    "name": outcome.name,
                    "improved": false,
                    "reason": reason,
                    "before": before,
                    "after": before,
                    "steps": [],
                }),
            }
        });
        let mut report = json!({ "routines": Vec::from_iter(routines) });
        if let Some(Whole { fields, costs, play }) = &self.whole {
            let [before, after] = costs.map(|own| json!({ "mean": own.mean, "worst": own.worst }));
            report["fields"] = json!({ "count": fields, "before": before, "after": after });
            report["lockstep"] = json!(play.as_ref().map(|own| json!({
                "agree": true,
                "label": own.label,
                "passes": own.passes,
                "pins": own.pins,
                "ignored": own.ignored,
            })));
        }
        report
    }
}

impl Whole {
    fn facts(&self) -> [[String; 2]; 3] {
        let [before, after] = self.costs;
        [
            [
                "average field".into(),
                format!("{:.1} -> {:.1} cycles of work", before.mean, after.mean),
            ],
            ["worst field".into(), format!("{} -> {}", before.worst, after.worst)],
            ["lockstep".into(), self.lockstep()],
        ]
    }

    fn text(&self) -> String {
        let [before, after] = self.costs;
        let rows = [
            [
                format!("work in {} fields", self.fields),
                "before".into(),
                "after".into(),
                "cycles won".into(),
            ],
            [
                "average field".into(),
                format!("{:.1}", before.mean),
                format!("{:.1}", after.mean),
                format!("{:.1}", before.mean - after.mean),
            ],
            [
                "worst field".into(),
                before.worst.to_string(),
                after.worst.to_string(),
                (i64::from(before.worst) - i64::from(after.worst)).to_string(),
            ],
        ];
        format!("{}\n\nlockstep  {}", terminal::table(rows, 1), self.lockstep())
    }

    fn lockstep(&self) -> String {
        self.play.as_ref().map_or("not checked, since no main loop was found".into(), |own| {
            let pins =
                Vec::from_iter(own.pins.iter().map(|place| format!(", with {place} pinned")))
                    .concat();
            let remark =
                if own.pins.is_empty() { "" } else { "; unpinned, the two plays above may differ" };
            format!("no difference in {} passes of {}{pins}{remark}", own.passes, own.label)
        })
    }
}

fn cells(costs: &Costs) -> [String; 4] {
    let mark = if costs.is_mean_exact { "" } else { "~" };
    [
        costs.bytes.to_string(),
        costs.best.to_string(),
        format!("{mark}{:.1}", costs.mean),
        costs.worst.to_string(),
    ]
}

fn figures(costs: &Costs) -> Json {
    json!({ "bytes": costs.bytes, "best": costs.best, "mean": costs.mean, "mean_is_exact": costs.is_mean_exact, "worst": costs.worst })
}
