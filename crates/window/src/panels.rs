//! What the window shows: a status bar, the screen and the routine table.

use cyclescope_machine::Picture;
use cyclescope_measure::Profile;
use egui::{
    Align, CentralPanel, Color32, Frame, Grid, Layout, Panel, Rect, RichText, ScrollArea,
    TextureId, Ui, Vec2,
};

const KEYS: &str =
    "Arrows: keys and joystick    Ctrl or Alt: fire    Esc: BREAK    Home: CLEAR    F8: pause";
pub(crate) const TABLE_WIDTH: f32 = 640.0;

pub(crate) struct View<'a> {
    pub(crate) screen: TextureId,
    pub(crate) status: &'a str,
    pub(crate) table: Option<&'a [[String; 8]]>,
}

pub(crate) fn show(ui: &mut Ui, view: &View, paused: &mut bool) {
    Panel::top("status").show(ui, |ui| {
        ui.horizontal(|ui| {
            let label = if *paused { "Resume" } else { "Pause" };
            *paused ^= ui.add_sized([64.0, 20.0], egui::Button::new(label)).clicked();
            ui.monospace(view.status);
        });
    });
    Panel::bottom("keys").show(ui, |ui| ui.label(KEYS));
    if let Some(rows) = view.table {
        // In a small window the screen keeps its share, and the table scrolls.
        let widest = 0.55 * ui.available_width();
        Panel::right("routines")
            .default_size(TABLE_WIDTH)
            .max_size(widest)
            .show(ui, |ui| table(ui, rows));
    }
    CentralPanel::default()
        .frame(Frame::NONE.fill(Color32::from_gray(12)))
        .show(ui, |ui| screen(ui, view.screen));
}

/// Whole multiples keep every pixel the same size, unless that would waste much of the room.
fn screen(ui: &mut Ui, texture: TextureId) {
    let size = Vec2::new(Picture::WIDTH as f32, Picture::HEIGHT as f32) / ui.pixels_per_point();
    let fit = (ui.available_size() / size).min_elem();
    let scale = if fit.floor() >= 0.8 * fit { fit.floor() } else { fit };
    let place = Rect::from_center_size(ui.max_rect().center(), size * scale);
    egui::Image::new((texture, place.size())).paint_at(ui, place);
}

fn table(ui: &mut Ui, rows: &[[String; 8]]) {
    // Code that runs wild can make thousands of rows, which nobody reads here.
    const MAX_ROWS: usize = 200;
    ui.add_space(4.0);
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        Grid::new("table").striped(true).min_col_width(24.0).spacing([12.0, 5.0]).show(ui, |ui| {
            let lines = rows.iter().take(MAX_ROWS).map(|row| row.each_ref().map(String::as_str));
            for (index, line) in [Profile::COLUMNS].into_iter().chain(lines).enumerate() {
                for (column, cell) in line.into_iter().enumerate() {
                    let text = RichText::new(cell).monospace();
                    let text = if index == 0 {
                        text.strong()
                    } else {
                        text.color(Color32::from_gray(200))
                    };
                    if column == 0 {
                        ui.label(text);
                    } else {
                        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(text));
                    }
                }
                ui.end_row();
            }
        });
    });
}
