//! The views, for a terminal.

use cyclescope_measure::Profile;
use cyclescope_measure::views::{Field, Views, WorstField};
use cyclescope_text::printable;

use super::annotation::{Line, Listing};
use crate::terminal;

/// How many of a field's routines fit on its line.
const ROUTINES_SHOWN: usize = 4;

pub(super) fn table(profile: &Profile) -> String {
    terminal::table([Profile::COLUMNS.map(String::from)].into_iter().chain(profile.table()), 1)
}

pub(super) fn room(profile: &Profile, views: &Views) -> String {
    format!(
        "slack {} cycles and idle {}, which leaves {} of the average field free",
        views.slack,
        profile.idle,
        percent(views.slack_share + profile.idle_share)
    )
}

pub(super) fn fields(profile: &Profile, views: &Views) -> String {
    // An unfinished field is left out, since it would look like one with little work.
    let whole = &views.timeline[..views.timeline.len().min(profile.frames.max(1) as usize)];
    let spread = |name: &str, cycles: fn(&Field) -> u32| {
        let values = || whole.iter().map(cycles);
        let mean = values().map(f64::from).sum::<f64>() / whole.len().max(1) as f64;
        let [min, max] = [values().min(), values().max()].map(|end| end.unwrap_or(0).to_string());
        [name.into(), min, format!("{mean:.1}"), max]
    };
    let spreads = [
        ["per field", "min", "mean", "max"].map(String::from),
        spread("busy", |field| field.busy),
        spread("slack", |field| field.slack),
        spread("idle", |field| field.idle),
    ];
    let mut text =
        terminal::table(spreads, 1) + "\n\nworst field    busy  of field  dearest by self";
    for WorstField { number, field, routines, .. } in &views.worst_fields {
        let ran = |&(routine, cycles): &(usize, u32)| {
            format!("{} {cycles}", profile.routines[routine].name)
        };
        let ran = Vec::from_iter(routines.iter().take(ROUTINES_SHOWN).map(ran)).join(", ");
        text += &format!(
            "\n{number:>11}  {:>6}  {:>8}  {}",
            field.busy,
            percent(field.share),
            printable(&ran)
        );
    }
    text
}

pub(super) fn tree(profile: &Profile, views: &Views) -> String {
    let row = |name: String, calls: u64, own: u64, total: u64| {
        let calls = if calls == 0 { "-".into() } else { calls.to_string() };
        let share = percent(total as f64 / profile.cycles.max(1) as f64);
        [name, calls, own.to_string(), total.to_string(), share]
    };
    let nodes = views.tree.iter().map(|node| {
        let name = "  ".repeat(node.depth) + &profile.routines[node.routine].name;
        row(name, node.calls, node.own, node.total)
    });
    let idle = (profile.idle > 0).then(|| row("(idle)".into(), 0, profile.idle, profile.idle));
    let headings = ["call tree", "calls", "self", "total", "of cycles"].map(String::from);
    terminal::table([headings].into_iter().chain(nodes).chain(idle), 1)
}

pub(super) fn listing(listing: &Listing) -> String {
    let mut text =
        format!("{:>10} {:>12}  {:>5}  {}", "hits", "cycles", "", printable(&listing.title));
    for Line { place, hits, cycles, text: source, .. } in &listing.lines {
        let (hits, cycles) = match (hits, cycles) {
            (None, 0) => (String::new(), String::new()),
            (Some(0), 0) => ("never".into(), String::new()),
            _ => (hits.map_or("-".into(), |hits| hits.to_string()), cycles.to_string()),
        };
        text += format!("\n{hits:>10} {cycles:>12}  {place:>5}  {}", printable(source)).trim_end();
    }
    text
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
