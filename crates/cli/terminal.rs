//! Reports go to standard output, and everything else to standard error. Users' text stays text.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow};
use cyclescope_assembler::Diagnostics;
use cyclescope_image::ImageError;
use cyclescope_text::{printable, printable_json};
use unicode_width::UnicodeWidthStr;

static IS_UNREAD: AtomicBool = AtomicBool::new(false);

/// Prints a report. A reader that has gone, such as `head`, is no error.
pub(crate) fn report(text: &str) -> Result<()> {
    check_written(writeln!(io::stdout(), "{}", printable_lines(text)))
}

fn check_written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            IS_UNREAD.store(true, Ordering::Relaxed);
            Ok(())
        }
        result => result.map_err(|error| {
            anyhow!(
                "standard output: cannot write the report: {error}; check that its disk has room"
            )
        }),
    }
}

/// Prints a file's own bytes, unless a terminal would act on them.
pub(crate) fn report_bytes(bytes: &[u8]) -> Result<()> {
    match io::stdout().is_terminal() {
        true => report(&cyclescope_text::read_lines(bytes).join("\n")),
        false => check_written(io::stdout().write_all(bytes)),
    }
}

/// Whether the program that reads standard output has closed it.
pub(crate) fn is_unread() -> bool {
    IS_UNREAD.load(Ordering::Relaxed)
}

pub(crate) fn report_json(value: &impl serde::Serialize) -> Result<()> {
    report(&printable_json(&serde_json::to_string_pretty(value)?))
}

fn printable_lines(text: &str) -> String {
    Vec::from_iter(text.trim_end().split('\n').map(printable)).join("\n")
}

pub(crate) fn notice(text: &str) {
    diagnostics(&format!("cyclescope: {}", printable(text)));
}

pub(crate) fn error(error: &anyhow::Error) {
    diagnostics(&error_text(error));
}

pub(crate) fn error_text(error: &anyhow::Error) -> String {
    match (error.downcast_ref(), error.downcast_ref::<Diagnostics>()) {
        (Some(ImageError::Source(found)), _) | (_, Some(found)) => found.to_string(),
        _ => format!("error: {}", printable(&format!("{error:#}"))),
    }
}

/// Prints lines on standard error, if there are any.
pub(crate) fn diagnostics(text: &str) {
    if !text.is_empty() {
        // If standard error is closed there is nowhere to say so.
        let _ = writeln!(io::stderr(), "{}", printable_lines(text));
    }
}

/// Rows for [`table`] that put a title beside the first of some lines.
pub(crate) fn titled(
    title: &str,
    mut lines: Vec<String>,
) -> impl Iterator<Item = [String; 2]> + use<> {
    if lines.is_empty() {
        lines.push("none".into());
    }
    let titles = [title.to_owned()].into_iter().chain(std::iter::repeat(String::new()));
    titles.zip(lines).map(Into::into)
}

/// Columns without rules. Those from `first_number` on are aligned right.
pub(crate) fn table<Cell: AsRef<str>>(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell>>,
    first_number: usize,
) -> String {
    let shown = |cell: Cell| printable(cell.as_ref()).into_owned();
    let rows =
        Vec::from_iter(rows.into_iter().map(|row| Vec::from_iter(row.into_iter().map(shown))));
    let mut widths = vec![1; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = widths[column].max(cell.width());
    }
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let is_last = column + 1 == row.len();
            let padding = || " ".repeat(widths[column] - cell.width());
            line += &match column >= first_number {
                true => format!("{}{cell}  ", padding()),
                false if is_last => cell.clone(),
                false => format!("{cell}{}  ", padding()),
            };
        }
        line.trim_end().to_owned()
    };
    Vec::from_iter(rows.iter().map(line)).join("\n")
}
