//! A comparison's report for programs.

use cyclescope_compare::{
    Case, Contender, Cost, Difference, Fault, HardwareAccess, Interval, Method, Others, Value,
};
use cyclescope_expr::Location;
use serde_json::{Map, Value as Json, json};

use super::evidence;
use super::places::{FoundValues, entry_place, place};
use super::view::View;
use cyclescope_compare::plan::Given;

pub(crate) fn report(view: &View) -> Json {
    let report = view.report;
    let routines = view.routines().zip(&view.plan.routines);
    let routines =
        routines.map(|((contender, cost), own)| routine(view, contender, cost, own.budget));
    json!({
        "method": match report.method {
            Method::Proved => "proved",
            Method::Exhaustive => "exhaustive",
            Method::Replayed => "replayed",
            _ => "sampled",
        },
        "no_proof": view.no_proof(),
        "verdict": view.verdict(),
        "conditions": view.conditions(),
        "others": if view.comparison.others == Others::Free { "free" } else { "fixed" },
        "found_inputs": view.found_inputs(),
        "inputs": report.inputs.to_string(),
        "complete": is_complete(view),
        // What was left out may yet differ.
        "agree": Some(view.agree()).filter(|&agree| !(agree && report.cancelled)),
        "differences": report.differences.to_string(),
        "counts_are_exact": report.has_counts,
        "timed": view.comparison.is_timed,
        "timing_change": report.timing_change.as_ref().map(|change| json!({
            "inputs": inputs(view, &change.case),
            "routines": Vec::from_iter(change.intervals.iter().copied().map(interval)),
        })),
        "counterexample": report.difference.as_ref().map(|found| counterexample(view, found)),
        "unread_differences": view.unread_differences,
        "other_differences": places(&report.other_differences, &view.comparison.contenders[0]),
        "routines": Vec::from_iter(routines),
    })
}

fn is_complete(view: &View) -> bool {
    !view.report.gave_up && !view.report.cancelled && view.report.stopped.is_none()
}

fn routine(view: &View, contender: &Contender, cost: &Cost, budget: Option<u64>) -> Json {
    let histogram =
        cost.histogram.iter().map(|(cycles, count)| (cycles.to_string(), count.to_string().into()));
    let (flags, registers): (Vec<_>, Vec<_>) =
        cost.clobbers.iter().partition(|at| matches!(at, Location::Flag(_)));
    let mut clobbers = places(&registers, contender);
    clobbers.extend(flags.first().map(|_| "CC".into()));
    let findings = cost.findings.iter().map(|finding| {
        json!({
            "kind": match finding.fault {
                Fault::NeverReturns(_) => "never-returns",
                Fault::UnbalancedStack(_) => "unbalanced-stack",
                Fault::WrongReturn(_) => "wrong-return",
                Fault::Unexpected(..) => "unexpected",
                Fault::InterruptUnsafe(_) => "interrupt-unsafe",
                _ => "crashes",
            },
            "inputs": inputs(view, &finding.case),
            "count": finding.count.to_string(),
            "message": view.finding(contender, finding),
            "command": view.command(&finding.case),
        })
    });
    let paths = cost.paths.iter().map(|path| {
        json!({
            "cycles": path.cycles,
            "inputs": path.inputs.to_string(),
            "share": path.inputs.ratio(&view.report.inputs),
            "example": inputs(view, &path.example),
        })
    });
    json!({
        "name": contender.name,
        "bytes": cost.bytes,
        "best": cost.best.as_ref().map(|best| best.0),
        "mean": cost.mean(),
        "mean_is_exact": view.report.method != Method::Sampled
            && cost.sampled_mean.is_none()
            && is_complete(view),
        "worst": cost.worst.as_ref().map(|worst| worst.0),
        "slowest": cost.slowest.as_ref().map(|slowest| slowest.0),
        "budget": budget,
        "best_input": cost.best.as_ref().map(|best| inputs(view, &best.1)),
        "worst_input": cost.worst.as_ref().map(|worst| inputs(view, &worst.1)),
        "histogram": Map::from_iter(histogram),
        "paths": Vec::from_iter(paths),
        "untested": evidence::untested_json(contender, cost.evidence.as_ref()),
        "exits": evidence::exits_json(contender, cost.evidence.as_ref()),
        "stack": cost.stack,
        "clobbers": clobbers,
        "flags": places(&flags, contender),
        "writes": places(&cost.writes, contender),
        "unset": places(&cost.unset, contender),
        "findings": Vec::from_iter(findings),
    })
}

fn counterexample(view: &View, difference: &Difference) -> Json {
    let outputs = view.comparison.contenders.iter().enumerate().map(|(index, contender)| {
        Map::from_iter(difference.outputs.iter().map(|(name, values)| {
            let value = match &values[index] {
                Value::Number(value) => number(*value),
                Value::Block(bytes) => json!(bytes),
                Value::Exit(Some(exit)) => json!(contender.call.exits[*exit]),
                Value::Address(address) => json!(address),
                Value::Hardware(index, accesses) => {
                    json!({ "from": index, "accesses": Vec::from_iter(accesses.iter().map(access)) })
                }
                Value::Timing(own) => interval(*own),
                _ => Json::Null,
            };
            (name.clone(), value)
        }))
    });
    json!({
        "inputs": inputs(view, &difference.case),
        "outputs": Vec::from_iter(outputs),
        "command": view.command(&difference.case),
        "debug": view.debug_commands(&difference.case),
    })
}

fn interval(interval: Option<Interval>) -> Json {
    interval.map_or(Json::Null, |own| {
        let accesses = Vec::from_iter(own.accesses.iter().map(access));
        json!({ "from": own.index, "accesses": accesses, "cycles": own.cycles })
    })
}

fn access(access: &HardwareAccess) -> Json {
    match *access {
        HardwareAccess::Read(address) => json!({ "kind": "read", "address": address }),
        HardwareAccess::Write(address, value) => {
            json!({ "kind": "write", "address": address, "value": value })
        }
        _ => json!({ "kind": "wait" }),
    }
}

fn inputs(view: &View, case: &Case) -> Map<String, Json> {
    let value = |given| match given {
        Given::Number(value) => number(value),
        Given::Block(bytes) => {
            Json::from_iter(bytes.into_iter().map(|(at, byte)| (at.to_string(), byte)))
        }
    };
    let stated = view.inputs(case).into_iter().map(|(name, _, given)| (name.into(), value(given)));
    let name = |location| entry_place(location, &view.comparison.contenders[0], view.report);
    let FoundValues { registers, memory, hardware } = FoundValues::of(case, view.report);
    let registers = registers.into_iter().map(|(location, value)| (name(location), number(value)));
    let memory = memory.into_iter().map(|(at, byte)| (name(Location::Memory(at, 1)), json!(byte)));
    let hardware =
        hardware.into_iter().map(|(at, bytes)| (name(Location::Memory(at, 1)), json!(bytes)));
    stated.chain(registers).chain(memory).chain(hardware).collect()
}

/// Past 64 bits it is a decimal string.
fn number(value: i128) -> Json {
    serde_json::Number::from_i128(value).map_or_else(|| value.to_string().into(), Json::Number)
}

fn places(locations: &[Location], contender: &Contender) -> Vec<String> {
    locations.iter().map(|&location| place(location, contender)).collect()
}
