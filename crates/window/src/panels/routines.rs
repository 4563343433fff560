//! The live table of routines.

use cyclescope_measure::{Profile, Routine};
use cyclescope_text::printable;
use egui::{ScrollArea, Sense, Ui, vec2};

use super::widgets::{self, FAINT, GAIN, TROUBLE, code};
use crate::controller::Controller;

const SWATCH: f32 = 12.0;
const MAX_NAME: usize = 22;
/// The column after the profile's own.
const CHANGE: usize = Profile::COLUMNS.len();
/// The columns, most important first. The last are left out when there is no room.
const BY_IMPORTANCE: [usize; 9] = [0, 7, CHANGE, 5, 6, 1, 4, 2, 3];

#[derive(Default)]
pub(super) struct Routines {
    /// The column, and whether its usual order is reversed. None is the profile's own order.
    order: Option<(usize, bool)>,
    rows: Vec<Row>,
    revision: Option<u64>,
}

struct Row {
    routine: Option<Routine>,
    cells: Vec<String>,
    change: Option<f64>,
}

impl Row {
    fn key(&self, column: usize) -> f64 {
        let Some(own) = &self.routine else { return f64::MIN };
        let number = |value: u64| Some(value as f64);
        let keys = [
            None,
            number(own.calls),
            number(own.own),
            number(own.total),
            own.min.and_then(number),
            own.mean,
            own.max.and_then(number),
            Some(own.share),
            self.change.map(f64::abs),
        ];
        keys[column].unwrap_or(-1.0)
    }
}

impl Routines {
    pub(super) fn show(&mut self, ui: &mut Ui, controller: &mut Controller) {
        if controller.loaded.profile.is_none() {
            return widgets::hint(ui, "Nothing is counted under --no-profile.");
        }
        if self.revision.replace(controller.revision) != Some(controller.revision) {
            self.refresh(controller);
        }
        let headings = Vec::from_iter(Profile::COLUMNS.into_iter().chain(["change"]));
        let widest = |column: usize| {
            self.rows.iter().map(|row| row.cells[column].chars().count()).max().unwrap_or(0)
        };
        let widths = Vec::from_iter(
            (0..=CHANGE)
                .map(|column| widest(column).max(headings[column].len() + 1).min(MAX_NAME) + 1),
        );
        let mut room =
            ((ui.available_width() - SWATCH - 8.0) / widgets::character_width(ui)) as isize;
        let wanted = BY_IMPORTANCE
            .into_iter()
            .filter(|&column| column != CHANGE || !controller.changes.is_empty());
        let mut columns = Vec::from_iter(wanted.take_while(|&column| {
            room -= widths[column] as isize;
            room >= 0 || column == 0 || column == 7
        }));
        columns.sort_unstable();
        let cell = |column: usize, text: &str| match (column, widths[column]) {
            (0, width) => format!("{text:width$.MAX_NAME$}"),
            (_, width) => format!("{text:>width$}"),
        };

        widgets::tighten(ui);
        ui.horizontal(|ui| {
            ui.add_space(SWATCH);
            for &column in &columns {
                let sorted = self.order.filter(|(own, _)| *own == column);
                let text = code(cell(column, headings[column])).strong();
                let heading =
                    widgets::link(ui, if sorted.is_some() { text.underline() } else { text });
                if widgets::named(heading, &format!("Sort by {}", headings[column])).clicked() {
                    self.order =
                        Some((column, sorted.is_some_and(|(_, is_reversed)| !is_reversed)));
                    self.revision = None;
                    ui.ctx().request_repaint();
                }
            }
        });
        let height = widgets::row_height(ui) + 2.0;
        ui.spacing_mut().interact_size.y = height;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            height,
            self.rows.len(),
            |ui, rows| {
                for row in &self.rows[rows] {
                    ui.horizontal(|ui| {
                        let swatch = ui.allocate_exact_size(vec2(SWATCH, height), Sense::hover()).0;
                        if let Some(routine) =
                            row.routine.as_ref().filter(|own| controller.layout.beam && !own.region)
                        {
                            let colour = widgets::routine_colour(
                                (routine.calls > 0).then_some(routine.address),
                            );
                            ui.painter().rect_filled(swatch.shrink2(vec2(2.0, 3.0)), 1.0, colour);
                        }
                        let own = columns.iter().filter(|&&column| column != CHANGE);
                        let line = widgets::link(
                            ui,
                            code(String::from_iter(
                                own.map(|&column| cell(column, &row.cells[column])),
                            )),
                        );
                        if let Some(routine) = &row.routine {
                            offer_actions(line, routine, controller);
                        }
                        if let Some(change) = row.change.filter(|_| columns.contains(&CHANGE)) {
                            let colour = if change.abs() < 0.05 {
                                FAINT
                            } else if change < 0.0 {
                                GAIN
                            } else {
                                TROUBLE
                            };
                            let text = code(cell(CHANGE, &row.cells[CHANGE])).color(colour);
                            ui.label(text).on_hover_text(
                                "In its mean cycles, with both versions on the same input",
                            );
                        }
                    });
                }
            },
        );
    }

    fn refresh(&mut self, controller: &Controller) {
        let Some(profile) = &controller.loaded.profile else { return };
        let row = |(index, cells): (usize, [String; 8])| {
            let routine = profile.routines.get(index).cloned();
            let change =
                routine.as_ref().and_then(|own| controller.changes.get(&own.name).copied());
            let text =
                change.map(
                    |change| if change.abs() < 0.05 { "0".into() } else { format!("{change:+.1}") },
                );
            let cells = cells
                .iter()
                .map(|cell| printable(cell).into_owned())
                .chain([text.unwrap_or_default()]);
            Row { routine, cells: cells.collect(), change }
        };
        self.rows = profile.table().into_iter().enumerate().map(row).collect();
        let Some((column, is_reversed)) = self.order else { return };
        match column {
            0 => self.rows.sort_by_key(|row| row.cells[0].to_lowercase()),
            _ => self.rows.sort_by(|left, right| right.key(column).total_cmp(&left.key(column))),
        }
        if is_reversed {
            self.rows.reverse();
        }
    }
}

fn offer_actions(line: egui::Response, routine: &Routine, controller: &mut Controller) {
    if line.clicked() {
        controller.show_code(routine.address);
    }
    if !routine.region && routine.calls > 0 {
        let line =
            line.on_hover_text("Click for its source. Right-click to compare or optimize it.");
        line.context_menu(|ui| widgets::routine_menu(ui, routine.address, controller));
    }
}
