//! The wording that every form of the report shares.

use cyclescope_compare::{
    Case, Comparison, Contender, Cost, Count, Fault, Finding, Hazard, Method, Path, Report, Value,
    Wanted,
};
use cyclescope_expr::Location;

use super::histogram::percent;
use super::places::{self, FoundValues, MAX_NAMED};
use super::{conditions, evidence, method, reproduce};
use crate::arguments::Loading;
use crate::terminal;
use cyclescope_compare::plan::Plan;
use cyclescope_compare::plan::{Build, Given};

const MAX_DIGITS: usize = 24;

pub(crate) struct View<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) comparison: &'a Comparison,
    pub(crate) report: &'a Report,
    pub(crate) loading: &'a Loading,
    /// One for each routine.
    pub(crate) builds: &'a [Build<'a>],
    /// The places of the difference that is shown, if `--live` would find none.
    pub(crate) unread_differences: Vec<String>,
}

impl View<'_> {
    pub(super) fn routines(&self) -> impl Iterator<Item = (&Contender, &Cost)> {
        self.comparison.contenders.iter().zip(&self.report.costs)
    }

    /// Each stated input's name, its highest value, and its value in a case.
    pub(super) fn inputs(&self, case: &Case) -> Vec<(&str, i128, Given)> {
        if self.plan.replay {
            return vec![("cycles", 0, Given::of(&[], &case.inputs))];
        }
        let (mut start, places) = (0, &self.comparison.contenders[0].inputs);
        let inputs =
            self.comparison.inputs.chunk_by(|left, right| left.0 == right.0).map(|pieces| {
                let own = start..start + pieces.len();
                start = own.end;
                (
                    pieces[0].0.as_str(),
                    *pieces[0].1.end(),
                    Given::of(&places[own.clone()], &case.inputs[own]),
                )
            });
        inputs.collect()
    }

    pub(super) fn case(&self, case: &Case) -> String {
        let mut pairs = Vec::from_iter(self.pairs(case, MAX_NAMED));
        let found = FoundValues::of(case, self.report);
        pairs.extend(found.pairs(&self.comparison.contenders[0], self.report));
        if pairs.is_empty() { "the one input".into() } else { pairs.join(" ") }
    }

    fn pairs(&self, case: &Case, most_bytes: usize) -> impl Iterator<Item = String> {
        self.inputs(case).into_iter().map(move |(name, high, given)| match given {
            // With every digit shown, the fields of a wide input keep their columns.
            Given::Number(value @ 0..) if high > 0xFFFF => {
                let digits = 2 * (high.ilog2() as usize / 8 + 1);
                format!("{name}=0x{value:0digits$X}")
            }
            Given::Number(value) => format!("{name}={value}"),
            Given::Block(bytes) => format!("{name}={}", places::block(&bytes, most_bytes)),
        })
    }

    pub(super) fn command(&self, case: &Case) -> String {
        if self.plan.replay {
            let pairs = self.pairs(case, usize::MAX).map(|pair| pair.replace('=', "=="));
            return reproduce::command(
                self.plan,
                pairs.flat_map(|pair| ["--assume".into(), pair]).collect(),
            );
        }
        let mut words =
            Vec::from_iter(self.pairs(case, usize::MAX).flat_map(|pair| ["--vary".into(), pair]));
        let found = FoundValues::of(case, self.report);
        words.extend(reproduce::found_options(&found, self.comparison, self.report));
        if self.plan.spec.is_some() && self.plan.method == Some(Wanted::Sample) {
            words.push("--method=auto".into());
        }
        reproduce::command(self.plan, words)
    }

    /// For each routine, the command that steps it on this input.
    pub(super) fn debug_commands(&self, case: &Case) -> Vec<Option<String>> {
        let values = Vec::from_iter(self.inputs(case).into_iter().map(|(.., given)| given));
        let found = FoundValues::of(case, self.report);
        let routines = self.plan.routines.iter().zip(&self.comparison.contenders);
        let commands = routines.zip(self.builds).map(|((routine, own), build)| {
            let found_sets = reproduce::found_sets_for(&found, own, self.report);
            let are_patched = [self.builds[0].is_patched, build.is_patched];
            reproduce::debug(
                self.plan,
                self.loading,
                routine,
                own,
                are_patched,
                &values,
                found_sets,
            )
        });
        commands.collect()
    }

    pub(super) fn no_proof(&self) -> Option<String> {
        self.report.no_proof.as_ref().map(|obstacle| method::reason(self.plan, obstacle))
    }

    pub(super) fn found_inputs(&self) -> Vec<String> {
        places::found_inputs(&self.comparison.contenders[0], self.report)
    }

    pub(super) fn conditions(&self) -> Vec<String> {
        conditions::conditions(self.plan, self.comparison, self.report)
    }

    /// Whether every call finished and was safe from interrupts, and none differed.
    pub(super) fn agree(&self) -> bool {
        let mut findings = self.report.costs.iter().flat_map(|cost| &cost.findings);
        self.report.difference.is_none()
            && findings.all(|found| matches!(found.fault, Fault::Unexpected(..)))
    }

    /// What was shown, and on what conditions.
    pub(super) fn verdict(&self) -> String {
        match self.conditions().join("; ") {
            conditions if conditions.is_empty() => self.shown(),
            conditions => format!("{}, given: {conditions}", self.shown()),
        }
    }

    fn shown(&self) -> String {
        let Report { method, inputs, differences, .. } = self.report;
        let unit = match method {
            Method::Proved | Method::Exhaustive => "input",
            Method::Replayed => "replayed call",
            _ => "sample",
        };
        let is_one = inputs.to_u64() == Some(1);
        let tried = format!("{} {unit}{}", amount(inputs), if is_one { "" } else { "s" });
        let all = format!("{} {tried}", if is_one { "the" } else { "all" });
        let mut faults =
            self.report.costs.iter().flat_map(|cost| &cost.findings).map(|own| &own.fault);
        let all_finished =
            faults.all(|own| matches!(own, Fault::Unexpected(..) | Fault::InterruptUnsafe(_)));
        let verdict = match (method, self.report.costs.len()) {
            (_, routines) if !self.report.has_counts => match routines {
                _ if self.report.difference.is_some() => "the routines differ",
                _ if !all_finished => "some calls failed",
                _ if !self.agree() => "a rival is interrupt-unsafe",
                1 if self.findings().is_empty() => "proved for all inputs",
                1 => "the check fails",
                _ => "proved equal on all inputs",
            }
            .into(),
            _ if !differences.is_zero() => {
                format!("the routines differ on {} of {tried}", amount(differences))
            }
            _ if !all_finished => format!("some calls failed, in {tried}"),
            _ if !self.agree() => format!(
                "a rival is interrupt-unsafe; with interrupts masked, no difference in {tried}"
            ),
            (_, 2..) if self.report.cancelled => format!("no difference in {tried}"),
            (Method::Proved, 1) if self.findings().is_empty() => format!("proved for {all}"),
            (Method::Proved, 1) => format!("the check fails; the figures are exact for {all}"),
            (_, 1) => format!("measured on {tried}"),
            (Method::Proved, _) => format!("proved equal on {all}"),
            (Method::Exhaustive, _) => format!("equal on {all}"),
            _ => format!("no difference in {tried}"),
        };
        let is_timed = self.comparison.is_timed && self.agree() && self.report.costs.len() > 1;
        let verdict = if is_timed { verdict + ", timing included" } else { verdict };
        let rest = if self.report.gave_up {
            "; the rest were not tried, since failing calls take so long"
        } else {
            ""
        };
        match self.report.cancelled {
            true => format!("incomplete: {verdict}, and then it was interrupted"),
            false => verdict + rest,
        }
    }

    pub(super) fn costs(&self) -> Vec<Vec<String>> {
        let mut rows =
            vec![["routine", "bytes", "best", "mean", "worst", "stack"].map(String::from).to_vec()];
        for (contender, cost) in self.routines() {
            let cycles = |record: &Option<(u64, _)>| {
                record.as_ref().map_or("-".into(), |own| own.0.to_string())
            };
            rows.push(vec![
                contender.name.clone(),
                cost.bytes.to_string(),
                cycles(&cost.best),
                match cost.mean() {
                    Some(mean) if cost.sampled_mean.is_some() => format!("~{mean:.1}"),
                    Some(mean) => format!("{mean:.1}"),
                    None => "-".into(),
                },
                cycles(&cost.worst),
                cost.stack.to_string(),
            ]);
        }
        rows
    }

    pub(super) fn details(&self, contender: &Contender, cost: &Cost) -> Vec<[String; 2]> {
        let mut rows = Vec::new();
        let beyond = cost
            .slowest
            .clone()
            .filter(|(cycles, _)| cost.worst.as_ref().is_none_or(|worst| worst.0 < *cycles));
        for (title, record) in
            [("best", &cost.best), ("worst", &cost.worst), ("rare worst", &beyond)]
        {
            if let Some((cycles, case)) = record.as_ref().filter(|(_, case)| !case.is_empty()) {
                rows.push([title.into(), format!("{cycles} at {}", self.case(case))]);
            }
        }
        if let Some(mean) = cost.sampled_mean {
            let samples: Count = cost.histogram.values().sum();
            let text = format!("about {mean:.1}; it and the histogram are from {samples} samples");
            rows.push(["mean".into(), text]);
        }
        rows.push(["clobbers".into(), list(&cost.clobbers, contender)]);
        for finding in &cost.findings {
            rows.push(["finding".into(), self.finding(contender, finding)]);
            rows.push(["reproduce".into(), self.command(&finding.case)]);
        }
        if !cost.writes.is_empty() {
            let title = if contender.outputs.is_empty() { "writes" } else { "also writes" };
            rows.push([title.into(), list(&cost.writes, contender)]);
        }
        rows.extend(cost.evidence.iter().flat_map(|own| evidence::rows(contender, own)));
        if self.plan.paths && self.report.method == Method::Proved {
            rows.extend(terminal::titled("paths", self.paths(cost)));
        }
        rows
    }

    /// A line for each path: its cycles, its share of the inputs, and one of those.
    pub(super) fn paths(&self, cost: &Cost) -> Vec<String> {
        let width = cost.paths.last().map_or(0, |path| path.cycles.to_string().len());
        let line = |path: &Path| {
            let share = percent(path.inputs.ratio(&self.report.inputs));
            format!("{:>width$} {share:>6} such as {}", path.cycles, self.case(&path.example))
        };
        cost.paths.iter().map(line).collect()
    }

    /// The verdict, and what backs it.
    pub(super) fn conclusion(&self) -> Vec<[String; 2]> {
        let mut rows = vec![["result".into(), self.verdict()]];
        rows.extend(self.no_proof().map(|reason| ["no proof".into(), reason]));
        let gaps = self.routines().filter(|_| self.agree());
        let gaps = gaps.filter_map(|(own, cost)| evidence::gaps(own, cost.evidence.as_ref()?));
        let gaps = Vec::from_iter(gaps);
        if !gaps.is_empty() {
            rows.extend(terminal::titled("weak evidence", gaps));
        }
        let found = self.found_inputs();
        rows.extend((!found.is_empty()).then(|| ["found inputs".into(), places::list(found)]));
        if let Some(difference) = &self.report.difference {
            let title = if self.plan.replay { "first at" } else { "smallest" };
            rows.push([title.into(), self.case(&difference.case)]);
            for (index, contender) in self.comparison.contenders.iter().enumerate() {
                let outputs =
                    difference.outputs.iter().map(|(name, values)| match &values[index] {
                        Value::Number(value) => format!("{name}={}", number(*value)),
                        Value::Block(bytes) => format!("{name}{}", excerpt(bytes, values)),
                        Value::Exit(Some(exit)) => {
                            format!(
                                "{name}={}",
                                contender.session.describe(contender.call.exits[*exit])
                            )
                        }
                        Value::Address(address) => {
                            format!("returns to {}", contender.session.describe(*address))
                        }
                        Value::Hardware(index, accesses) => {
                            format!("{name}: {}", places::accesses(*index, accesses))
                        }
                        Value::Timing(interval) => {
                            format!("{name}: {}", places::interval(*interval))
                        }
                        _ => format!("{name}=return"),
                    });
                rows.push([contender.name.clone(), Vec::from_iter(outputs).join(" ")]);
            }
            if !self.unread_differences.is_empty() {
                let names = places::list(self.unread_differences.clone());
                let text = format!(
                    "they differ only in places that no caller reads, such as {names}; --live leaves those out"
                );
                rows.push(["unread".into(), text]);
            }
            rows.push(["reproduce".into(), self.command(&difference.case)]);
            let commands = self.debug_commands(&difference.case).into_iter().flatten();
            rows.extend(terminal::titled("debug", commands.collect()));
        }
        if let Some(change) = &self.report.timing_change {
            let case = self.case(&change.case);
            let mut lines = vec![format!(
                "the cycles between accesses to hardware change at {case}; --timed makes that a difference"
            )];
            for (contender, &interval) in self.comparison.contenders.iter().zip(&change.intervals) {
                lines.push(format!("{}: {}", contender.name, places::interval(interval)));
            }
            rows.extend(terminal::titled("timing", lines));
        }
        if !self.report.other_differences.is_empty() {
            let others = list(&self.report.other_differences, &self.comparison.contenders[0]);
            rows.push(["not outputs".into(), format!("these differ: {others}")]);
        }
        rows
    }

    /// Everything that makes the exit status 1.
    pub(crate) fn findings(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.report.stopped.clone());
        for ((contender, cost), routine) in self.routines().zip(&self.plan.routines) {
            lines.extend(cost.findings.iter().map(|finding| self.finding(contender, finding)));
            if let (Some(budget), Some((cycles, case))) = (routine.budget, &cost.slowest)
                && *cycles > budget
            {
                let (name, case) = (&contender.name, self.case(case));
                lines.push(format!(
                    "{name} takes {cycles} cycles at {case}, over its budget of {budget}"
                ));
            }
        }
        let difference = self.report.difference.as_ref();
        lines.extend(
            difference.map(|found| format!("the routines differ at {}", self.case(&found.case))),
        );
        lines
    }

    pub(super) fn finding(&self, contender: &Contender, finding: &Finding) -> String {
        let (what, detail) = match &finding.fault {
            Fault::NeverReturns(pc) => {
                let (cycles, pc) = (contender.call.max_cycles, contender.session.describe(*pc));
                ("never returns", format!("after {cycles} cycles (--max-cycles) PC is at {pc}"))
            }
            Fault::Crashes(cause) => ("crashes", cause.clone()),
            Fault::UnbalancedStack(by) => {
                ("unbalances the stack", format!("S is off by {by} at its return"))
            }
            Fault::WrongReturn(address) => {
                let place = contender.session.describe(*address);
                let detail = match self.report.conditions.entry_kind.is_interrupt() {
                    true => format!("a handler must end in RTI, and {place} is another return"),
                    false => format!("a subroutine must not end in RTI, as at {place}"),
                };
                ("returns in the wrong way", detail)
            }
            Fault::Unexpected(output, found, expected) => {
                let (name, found, expected) =
                    (&self.comparison.outputs[*output], number(*found), number(*expected));
                ("is wrong", format!("{name} is {found}, but {expected} was expected"))
            }
            Fault::InterruptUnsafe(hazard) => {
                let deed = match *hazard {
                    Hazard::BorrowedS(at) => {
                        format!("borrows S at {}", contender.session.describe(at))
                    }
                    Hazard::DataBelowS(at) => {
                        format!("reads data that lay below S at {}", contender.session.describe(at))
                    }
                };
                let remedy = "mask interrupts around that, or --set CC.I=1 --set CC.F=1 if every caller does";
                ("is interrupt-unsafe", format!("it {deed}; {remedy}"))
            }
            _ => ("fails", String::new()),
        };
        let more = match finding.count.to_u64() {
            _ if !self.report.has_counts => String::new(),
            Some(1) => String::new(),
            Some(count) => format!(" and {} more", count - 1),
            None => format!(", one of {}", amount(&finding.count)),
        };
        format!("{} {what} at {}{more}: {detail}", contender.name, self.case(&finding.case))
    }
}

/// In full while it is short enough to read.
fn amount(count: &Count) -> String {
    let digits = count.to_string();
    match count.power_of_two() {
        _ if digits.len() <= MAX_DIGITS => digits,
        Some(power) => format!("2^{power}"),
        None => format!("about {}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1),
    }
}

fn list(locations: &[Location], contender: &Contender) -> String {
    places::list(locations.iter().map(|&location| places::place(location, contender)).collect())
}

/// Wide values are mostly several fields, which show better in hex.
fn number(value: i128) -> String {
    if value > 0xFFFF { format!("0x{value:X}") } else { value.to_string() }
}

/// A block's bytes from where it first differs between routines.
fn excerpt(own: &[u8], all: &[Value]) -> String {
    let differs = |&at: &usize| {
        all.iter().any(|value| matches!(value, Value::Block(other) if other.get(at) != own.get(at)))
    };
    let Some(offset) = (0..own.len()).find(differs) else { return " agrees".into() };
    let bytes = own[offset..].iter().take(8).map(|byte| format!(" {byte:02X}"));
    format!("+{offset}:{}", String::from_iter(bytes))
}
