//! `--html`: the report as data, beside the style and the script that draw it.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use cyclescope_measure::views::Views;
use serde::Serialize;

use super::annotation::Listing;
use super::json::{Document, Extras};
use super::{Subject, text};

#[derive(Serialize)]
struct Data<'a> {
    title: String,
    summary: [&'a str; 2],
    screenshot: String,
    /// For each routine, a bar's width and the bars.
    histograms: Vec<(u64, &'a [(u64, u64)])>,
    profile: Document<'a>,
}

pub(super) fn page(subject: &Subject, views: &Views, listings: &[Listing]) -> Result<String> {
    let (profile, path) = (&subject.profile, &subject.run.session().image().path);
    let data = Data {
        title: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        summary: [&subject.summary, &text::room(profile, views)],
        screenshot: BASE64_STANDARD.encode((subject.screenshot)()?),
        histograms: views.histograms.iter().map(|found| (found.width, &found.bars[..])).collect(),
        profile: Document::new(profile, Some(Extras::all(profile, views, listings)), None),
    };
    // With no `<`, users' text cannot end the element. The script only ever shows it as text.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        data = data,
        script = include_str!("page.js")
    ))
}
