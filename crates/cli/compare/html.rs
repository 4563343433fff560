//! A comparison's report as one web page, with no script and nothing to fetch.

use cyclescope_compare::Cost;
use cyclescope_text::printable;

use super::histogram::{percent, shares};
use super::view::View;

const STYLE: &str = ":root{color-scheme:light dark}\
body{font:15px/1.5 system-ui,sans-serif;max-width:52rem;margin:2rem auto;padding:0 1rem}\
th,td{text-align:left;vertical-align:top;padding:.1rem 1.2rem .1rem 0;overflow-wrap:anywhere}\
th{white-space:nowrap}.costs :is(th,td)+*{text-align:right}li{color:#d9480f}\
svg{width:100%}rect{fill:#3b82c4}text{fill:currentColor;font-size:12px}line{stroke:#888}";
/// A plot's columns, and its size in its own units.
const COLUMNS: u64 = 120;
const WIDTH: f64 = 720.0;
const HEIGHT: f64 = 110.0;

pub(crate) fn page(view: &View) -> String {
    let names = Vec::from_iter(view.routines().map(|(contender, _)| escaped(&contender.name)));
    let mut page = head(&names.join(" against "));
    page += &facts(view.conclusion());
    let remarks = view.findings();
    let remarks =
        String::from_iter(remarks.iter().map(|line| format!("<li>{}</li>", escaped(line))));
    page += &format!("<ul>{remarks}</ul>\n<table class=\"costs\">");
    for (index, row) in view.costs().iter().enumerate() {
        let tag = if index == 0 { "th" } else { "td" };
        let cells = row.iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell)));
        page += &format!("<tr>{}</tr>\n", String::from_iter(cells));
    }
    page += "</table>\n";
    let worsts = view.report.costs.iter().filter_map(|cost| cost.histogram.keys().next_back());
    let most = worsts.copied().max().unwrap_or(0);
    for ((contender, cost), name) in view.routines().zip(&names) {
        page += &format!(
            "<h2>{name}</h2>\n{}{}",
            plot(cost, most),
            facts(view.details(contender, cost))
        );
    }
    page + "</html>\n"
}

/// A page with no plots: a conclusion, and then tables under their headings.
pub(super) fn page_of_sections(
    title: &str,
    conclusion: Vec<[String; 2]>,
    sections: &[(String, Vec<[String; 2]>)],
) -> String {
    let sections = sections
        .iter()
        .map(|(name, rows)| format!("<h2>{}</h2>\n{}", escaped(name), facts(rows.clone())));
    head(&escaped(title)) + &facts(conclusion) + &String::from_iter(sections) + "</html>\n"
}

/// The title has been escaped.
fn head(title: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n"
    )
}

fn facts(rows: Vec<[String; 2]>) -> String {
    let row = |[title, text]: &[String; 2]| {
        format!("<tr><th>{}</th><td>{}</td></tr>\n", escaped(title), escaped(text))
    };
    format!("<table>{}</table>\n", String::from_iter(rows.iter().map(row)))
}

/// Every plot runs from 0 to `most` cycles, so that they can be read against each other.
fn plot(cost: &Cost, most: u64) -> String {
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
                escaped(&percent(share)),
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

fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
