//! A routine's calls by their cycles, as a picture for a web page.

use cyclescope_compare::Cost;

use super::histogram::{percent, shares};

/// A plot's columns, and its size in its own units.
const COLUMNS: u64 = 80;
const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 90.0;

/// Every plot runs from 0 to `most` cycles, so that they can be read against each other.
pub(super) fn svg(cost: &Cost, most: u64) -> String {
    let step = most / COLUMNS + 1;
    let mut columns = vec![0.0; (most / step + 1) as usize];
    shares(cost).into_iter().for_each(|(cycles, share)| columns[(cycles / step) as usize] += share);
    let tallest = columns.iter().copied().fold(0.0, f64::max);
    let width = WIDTH / columns.len() as f64;
    let mut svg = format!(
        "<svg viewBox=\"-30 0 {} {}\" role=\"img\" aria-label=\"Calls by their cycles\">\
         <line x2=\"{WIDTH}\" y1=\"{HEIGHT}\" y2=\"{HEIGHT}\"/>\n",
        WIDTH + 70.0,
        HEIGHT + 20.0,
    );
    for (index, &share) in columns.iter().enumerate() {
        let (left, first) = (index as f64 * width, index as u64 * step);
        if share > 0.0 {
            let height = (HEIGHT * share / tallest).max(1.0);
            let cycles =
                if step == 1 { first.to_string() } else { format!("{first}-{}", first + step - 1) };
            svg += &format!(
                "<rect x=\"{left:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{height:.1}\"><title>{cycles} cycles: {}</title></rect>\n",
                HEIGHT - height,
                percent(share).replace('<', "&lt;").replace('>', "&gt;"),
            );
        }
        if index % 10 == 0 {
            let (x, y, unit) =
                (left + width / 2.0, HEIGHT + 15.0, if index == 0 { " cycles" } else { "" });
            svg += &format!(
                "<text x=\"{x:.1}\" y=\"{y}\" text-anchor=\"middle\">{first}{unit}</text>\n"
            );
        }
    }
    svg + "</svg>\n"
}
