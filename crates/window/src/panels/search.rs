//! Finding a symbol, or a line of the source.

use std::path::Path;
use std::sync::Arc;

use cyclescope_debugger::Debugger;
use cyclescope_text::printable;
use egui::{ScrollArea, Ui};

use super::widgets::{self, code};

const MAX_FOUND: usize = 500;

#[derive(Default)]
pub(super) struct Search {
    typed: String,
    pub(super) takes_focus: bool,
    /// What was last looked for, and what was found.
    found: (String, Vec<(String, Found)>),
}

#[derive(Clone)]
pub(super) enum Found {
    Address(u16),
    /// A file, and the index of a line.
    Line(Arc<Path>, usize),
}

impl Search {
    /// The field to type in. Enter chooses the first match.
    pub(super) fn field(&mut self, ui: &mut Ui, debugger: &Debugger) -> Option<Found> {
        let (response, is_entered) =
            widgets::entry(ui, &mut self.typed, "Search (Ctrl+F)", f32::INFINITY);
        if std::mem::take(&mut self.takes_focus) {
            response.request_focus();
        } else if response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.typed.clear();
        }
        if self.found.0 != self.typed {
            self.found = (self.typed.clone(), find(&self.typed.trim().to_lowercase(), debugger));
        }
        self.choose(0).filter(|_| is_entered).inspect(|_| self.typed.clear())
    }

    pub(super) fn is_active(&self) -> bool {
        !self.typed.trim().is_empty()
    }

    /// Lists the matches, and gives one that was clicked.
    pub(super) fn list(&mut self, ui: &mut Ui) -> Option<Found> {
        let matches = &self.found.1;
        if matches.is_empty() {
            widgets::hint(ui, "No symbol or line has that.");
        }
        let area = ScrollArea::both().id_salt("found").auto_shrink(false);
        let clicked = area.show_rows(ui, widgets::row_height(ui), matches.len(), |ui, rows| {
            Vec::from_iter(
                rows.filter(|&index| widgets::link(ui, code(&matches[index].0)).clicked()),
            )
            .pop()
        });
        self.choose(clicked.inner?).inspect(|_| self.typed.clear())
    }

    fn choose(&self, index: usize) -> Option<Found> {
        self.found.1.get(index).map(|(_, found)| found.clone())
    }
}

/// The symbols, shortest first, and then the lines.
fn find(wanted: &str, debugger: &Debugger) -> Vec<(String, Found)> {
    if wanted.is_empty() {
        return Vec::new();
    }
    let sources = debugger.sources();
    let lines = || {
        sources.files().flat_map(|file| {
            sources.text(file).iter().enumerate().map(move |(index, text)| (file, index, text))
        })
    };
    let all = debugger.session().image().symbols.all().iter();
    let mut symbols = Vec::from_iter(all.filter(|own| own.name.to_lowercase().contains(wanted)));
    symbols.sort_by_key(|own| own.name.len());
    let symbols = symbols.into_iter().map(|symbol| {
        let is_definition = |text: &str| text.split([' ', ':']).next() == Some(&symbol.name);
        let is_unique = debugger.session().image().symbols.value(&symbol.name).is_some();
        let line = lines().find(|(_, _, text)| is_unique && is_definition(text));
        let found = line.map_or(Found::Address(symbol.value as u16), |(file, index, _)| {
            Found::Line(Arc::clone(file), index)
        });
        (format!("${:04X}  {}", symbol.value, printable(&symbol.name)), found)
    });
    let lines = lines().filter(|(_, _, text)| text.to_lowercase().contains(wanted)).map(
        |(file, index, text)| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            (
                format!("{}:{}  {}", printable(&name), index + 1, text.trim()),
                Found::Line(Arc::clone(file), index),
            )
        },
    );
    symbols.chain(lines).take(MAX_FOUND).collect()
}
