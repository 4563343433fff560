//! The reports on two whole programs, in every form.

use cyclescope_compare::builds::{ChangedRoutine, Changes, Unplaced};
use cyclescope_compare::{Cost, Method};
use cyclescope_text::printable;
use serde_json::{Value as Json, json};
#[cfg(feature = "window")]
use {cyclescope_calls::OpenCall, cyclescope_runner::Session};

use super::page::{Page, Section};
use super::view::View;
use super::{json, places};
use crate::terminal;

/// What the reports need of one routine's comparison.
pub(crate) struct Compared {
    json: Json,
    rows: Vec<[String; 2]>,
    findings: Vec<String>,
    /// Its verdict in a few words.
    result: &'static str,
    is_for_all_inputs: bool,
    pub(super) fails_alike: bool,
    costs: [Cost; 2],
    section: Section,
    /// The new routine at its entry, on an input for which it differs.
    #[cfg(feature = "window")]
    counterexample: Option<(Session, OpenCall)>,
}

impl Compared {
    pub(super) fn of(view: &View) -> Self {
        let (report, findings) = (view.report, view.findings());
        let result = match report.method {
            _ if report.difference.is_some() => "differs",
            _ if !findings.is_empty() => "fails",
            _ if report.cancelled => "interrupted",
            Method::Proved => "proved equal",
            Method::Exhaustive => "equal",
            Method::Replayed => "no difference in play",
            _ => "no difference in samples",
        };
        let mut rows = view.conclusion();
        for (contender, cost) in view.routines() {
            for finding in &cost.findings {
                rows.push(["finding".into(), view.finding(contender, finding)]);
                rows.push(["reproduce".into(), view.command(&finding.case)]);
            }
        }
        Self {
            json: json::report(view),
            rows,
            findings,
            result,
            is_for_all_inputs: matches!(report.method, Method::Proved | Method::Exhaustive),
            fails_alike: report.fails_alike(),
            costs: [0, 1].map(|index| report.costs[index].clone()),
            section: Section::of(view.plan, view.comparison, report),
            #[cfg(feature = "window")]
            counterexample: super::counterexample::entered(view),
        }
    }

    pub(super) fn without_proof(mut self, reason: &str) -> Self {
        self.json["no_proof"] = reason.into();
        self.rows.insert(1, ["no proof".into(), reason.into()]);
        self
    }

    /// A figure of the old routine and of the new, if both have it.
    fn figures(&self, figure: fn(&Cost) -> Option<f64>) -> Option<[f64; 2]> {
        Some([figure(&self.costs[0])?, figure(&self.costs[1])?])
    }

    fn saved(&self, figure: fn(&Cost) -> Option<f64>) -> Option<f64> {
        self.figures(figure).map(|[old, new]| old - new)
    }
}

fn bytes(cost: &Cost) -> Option<f64> {
    Some(cost.bytes as f64)
}

fn best(cost: &Cost) -> Option<f64> {
    cost.best.as_ref().map(|own| own.0 as f64)
}

fn worst(cost: &Cost) -> Option<f64> {
    cost.worst.as_ref().map(|own| own.0 as f64)
}

pub(crate) struct Summary<'a> {
    changes: &'a Changes,
    conditions: Vec<String>,
    compared: Vec<(&'a ChangedRoutine, Compared)>,
    /// The routines of which no call could be compared, each with a sentence.
    untried: Vec<(&'a str, String)>,
}

impl<'a> Summary<'a> {
    pub(crate) fn new(changes: &'a Changes, conditions: Vec<String>) -> Self {
        Self { changes, conditions, compared: Vec::new(), untried: Vec::new() }
    }

    pub(crate) fn add(&mut self, routine: &'a ChangedRoutine, compared: Result<Compared, String>) {
        match compared {
            Ok(compared) => self.compared.push((routine, compared)),
            Err(cause) => self
                .untried
                .push((&routine.name, format!("{} was not compared: {cause}", routine.name))),
        }
    }

    /// Each change that nothing covers, by its name and in a sentence.
    fn unplaced(&self) -> Vec<(&str, &str)> {
        let differs = |name: &String| {
            self.compared
                .iter()
                .any(|(routine, own)| routine.name == *name && own.result == "differs")
        };
        let is_open = |own: &&Unplaced| !own.explained_by.iter().any(differs);
        let unplaced =
            self.changes.unplaced.iter().filter(is_open).map(|own| (&*own.name, &*own.message));
        unplaced.chain(self.untried.iter().map(|(name, cause)| (*name, &**cause))).collect()
    }

    /// Everything that makes the exit status 1.
    pub(crate) fn findings(&self) -> Vec<String> {
        let unplaced = self.unplaced().into_iter().map(|(_, text)| format!("not covered: {text}"));
        let routines = self.compared.iter().flat_map(|(routine, own)| {
            own.findings.iter().map(|finding| format!("{}: {finding}", routine.name))
        });
        unplaced.chain(routines).collect()
    }

    fn is_complete(&self) -> bool {
        self.compared.len() + self.untried.len() == self.changes.routines.len()
            && self.compared.iter().all(|(_, own)| !own.json["agree"].is_null())
    }

    pub(crate) fn verdict(&self) -> String {
        let counted = |count: usize, noun: &str| {
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        };
        let all = counted(self.changes.routines.len(), "changed routine");
        let wrong = self.compared.iter().filter(|(_, own)| !own.findings.is_empty()).count();
        let unproved = self.compared.iter().filter(|(_, own)| !own.is_for_all_inputs).count();
        let uncovered = self.unplaced().len();
        let mut verdict = match (wrong, unproved) {
            _ if !self.is_complete() => format!("incomplete: interrupted while comparing {all}"),
            (1.., _) => format!("{wrong} of {all} did not agree"),
            _ if uncovered > 0 => "the builds may differ".into(),
            _ if self.compared.is_empty() => "no routine changed".into(),
            (_, 0) => format!("{all}, equal for every caller"),
            _ => format!("no difference found in {all}, but {unproved} had no proof"),
        };
        if uncovered > 0 {
            verdict += &format!("; no comparison covers {}", counted(uncovered, "change"));
        }
        if !self.conditions.is_empty() {
            verdict += &format!(", given: {}", self.conditions.join("; "));
        }
        verdict
    }

    fn table(&self) -> Vec<[String; 7]> {
        let titles = ["routine", "result", "bytes", "best", "mean", "worst", "cycles saved"];
        let rows = self.compared.iter().map(|(routine, own)| {
            let change = |figure, digits: usize| match own.figures(figure) {
                Some([old, new]) => format!("{old:.digits$} -> {new:.digits$}"),
                None => "-".into(),
            };
            let is_exact = own.json["routines"]
                .as_array()
                .into_iter()
                .flatten()
                .all(|own| own["mean_is_exact"] == true);
            let saved = own
                .saved(Cost::mean)
                .map(|saved| format!("{}{saved:.1}", if is_exact { "" } else { "~" }));
            [
                routine.name.clone(),
                own.result.into(),
                change(bytes, 0),
                change(best, 0),
                change(Cost::mean, 1),
                change(worst, 0),
                saved.unwrap_or("-".into()),
            ]
        });
        [titles.map(String::from)].into_iter().chain(rows).collect()
    }

    fn sections(&self) -> Vec<(String, Vec<[String; 2]>)> {
        let section = |(routine, own): &(&ChangedRoutine, Compared)| {
            let tables = (!routine.tables.is_empty())
                .then(|| ["changed data".into(), places::list(routine.tables.clone())]);
            (routine.name.clone(), tables.into_iter().chain(own.rows.clone()).collect())
        };
        self.compared.iter().map(section).collect()
    }

    fn conclusion(&self) -> Vec<[String; 2]> {
        let Changes { added, removed, renamed, .. } = self.changes;
        let renamed = Vec::from_iter(renamed.iter().map(|[old, new]| format!("{old}->{new}")));
        let lists = [("added", added), ("removed", removed), ("renamed", &renamed)];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let mut rows =
            Vec::from_iter(lists.map(|(title, names)| [title.into(), places::list(names.clone())]));
        let unplaced = Vec::from_iter(self.unplaced().into_iter().map(|own| own.1.to_owned()));
        if !unplaced.is_empty() {
            rows.extend(terminal::titled("not covered", unplaced));
            rows.push([
                "advice".into(),
                "--lockstep LABEL plays both builds, and covers any change that the play reaches"
                    .into(),
            ]);
        }
        rows.push(["result".into(), self.verdict()]);
        rows
    }

    pub(super) fn text(&self) -> String {
        let mut parts =
            Vec::from_iter((!self.compared.is_empty()).then(|| terminal::table(self.table(), 2)));
        for (name, rows) in self.sections() {
            let table = terminal::table(rows, usize::MAX).replace('\n', "\n  ");
            parts.push(format!("{}\n  {table}", printable(&name)));
        }
        parts.push(terminal::table(self.conclusion(), usize::MAX));
        parts.join("\n\n")
    }

    /// Without the commands, which would be of no use in the window.
    #[cfg(feature = "window")]
    pub(crate) fn brief_text(&mut self) -> String {
        for (_, own) in &mut self.compared {
            let commands = own.rows.iter().position(|row| row[0] == "reproduce");
            own.rows.truncate(commands.unwrap_or(usize::MAX));
        }
        self.text()
    }

    #[cfg(feature = "window")]
    pub(crate) fn take_counterexample(&mut self) -> Option<(Session, OpenCall)> {
        self.compared.iter_mut().find_map(|(_, own)| own.counterexample.take())
    }

    pub(super) fn page(&self, title: String) -> Page {
        let mut page = Page::new(title);
        page.facts.extend(self.conclusion());
        for ((title, rows), (_, own)) in self.sections().into_iter().zip(&self.compared) {
            let facts = [rows, own.section.facts.clone()].concat();
            page.sections.push(Section { title, facts, columns: own.section.columns.clone() });
        }
        page
    }

    pub(super) fn json(&self) -> Json {
        let changed = self.compared.iter().map(|(routine, own)| {
            let whole = |figure| own.saved(figure).map(|saved| saved as i64);
            json!({
                "name": routine.name,
                "code_changed": routine.has_new_code,
                "tables": routine.tables,
                "saved": {
                    "bytes": whole(bytes),
                    "best": whole(best),
                    "mean": own.saved(Cost::mean),
                    "worst": whole(worst),
                },
                "comparison": own.json,
            })
        });
        let unplaced = self
            .unplaced()
            .into_iter()
            .map(|(name, text)| json!({ "name": name, "message": text }));
        let renamed =
            self.changes.renamed.iter().map(|[old, new]| json!({ "old": old, "new": new }));
        json!({
            "method": "changed",
            "agree": Some(self.findings().is_empty()).filter(|&agree| !agree || self.is_complete()),
            "verdict": self.verdict(),
            "conditions": self.conditions,
            "changed": Vec::from_iter(changed),
            "unplaced": Vec::from_iter(unplaced),
            "added": self.changes.added,
            "removed": self.changes.removed,
            "renamed": Vec::from_iter(renamed),
        })
    }
}
