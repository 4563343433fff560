//! A comparison's report for the terminal.

use cyclescope_text::printable;

use super::histogram::{bars, percent};
use super::view::View;
use crate::terminal;

const BAR_WIDTH: f64 = 40.0;

pub(crate) fn report(view: &View) -> String {
    let mut parts = vec![terminal::table(view.costs(), 1)];
    for (contender, cost) in view.routines() {
        let mut rows = view.details(contender, cost);
        let bars = bars(cost);
        let width = bars.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        let lines = bars.iter().map(|(label, share)| {
            let bar = "#".repeat((share * BAR_WIDTH).ceil() as usize);
            format!("{label:>width$} {:>6} {bar}", percent(*share))
        });
        rows.extend(terminal::titled("cycles", lines.collect()));
        let table = terminal::table(rows, usize::MAX).replace('\n', "\n  ");
        parts.push(format!("{}\n  {table}", printable(&contender.name)));
    }
    parts.push(terminal::table(view.conclusion(), usize::MAX));
    parts.join("\n\n")
}
