//! Memory in hexadecimal. A click changes a byte, and a right click asks about it.

use cyclescope_debugger::Subject;
use cyclescope_expr::{Location, State};
use egui::{Color32, ScrollArea, Ui};

use super::widgets::{self, CHANGED, Editing, FAINT, code};
use crate::bench::{Bench, Mode};

#[derive(Default)]
pub(super) struct Memory {
    typed: String,
    sought: Option<u16>,
    editing: Editing<u16>,
}

impl Memory {
    pub(super) fn show(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let room = ui.available_width() / widgets::character_width(ui);
        let row_bytes =
            [16, 8].into_iter().find(|bytes| (7 + 3 * bytes) as f32 <= room).unwrap_or(4);
        let (height, mut area) = (widgets::row_height(ui), ScrollArea::both().auto_shrink(false));
        if widgets::entry(ui, &mut self.typed, "Go to an address or a symbol", f32::INFINITY).1 {
            match bench.session().address(&self.typed) {
                Ok(address) => {
                    area = area
                        .vertical_scroll_offset((usize::from(address) / row_bytes) as f32 * height);
                    self.sought = Some(address);
                }
                Err(error) => bench.tell(&format!("error: {error}")),
            }
        }
        widgets::tighten(ui);
        area.show_rows(ui, height, 0x1_0000 / row_bytes, |ui, rows| {
            for start in rows.map(|row| (row * row_bytes) as u16) {
                ui.horizontal(|ui| {
                    ui.label(code(format!("{start:04X} ")).color(FAINT));
                    (start..=0xFFFF)
                        .take(row_bytes)
                        .for_each(|address| self.byte(ui, address, bench));
                });
            }
        });
    }

    fn byte(&mut self, ui: &mut Ui, address: u16, bench: &mut Bench) {
        let value = bench.session().peek(address);
        let text = match code(format!("{value:02X}")) {
            text if bench.mode == Mode::Paused
                && bench.work.before.1[usize::from(address)] != value =>
            {
                text.color(CHANGED)
            }
            text if value == 0 => text.color(FAINT),
            text => text,
        };
        let text = if self.sought == Some(address) {
            text.background_color(Color32::from_rgb(40, 70, 120))
        } else {
            text
        };
        ui.add_space(widgets::character_width(ui));
        let (response, typed) = self.editing.value(ui, address, text);
        if let Some(typed) = typed
            && bench
                .command(&format!("set [${address:04X}]=${}", typed.trim().trim_start_matches('$')))
        {
            self.editing.start(address.wrapping_add(1));
            ui.ctx().request_repaint();
        }
        if response.has_focus() {
            return;
        }
        let name = || {
            format!("${address:04X} {}", bench.session().label_of(address).unwrap_or_default())
                .trim_end()
                .to_owned()
        };
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, name()));
        response.on_hover_ui(|ui| drop(ui.label(format!("{}: {value}", name())))).context_menu(
            |ui| {
                if ui.button("Who wrote it?").clicked() {
                    bench.ask_who(
                        format!("The byte at ${address:04X}"),
                        Subject::Place(Location::Memory(address, 1)),
                    );
                }
                if ui.button("Stop when it changes").clicked() {
                    bench.command(&format!("watch [${address:04X}]"));
                }
            },
        );
    }
}
