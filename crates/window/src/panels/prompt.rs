//! The debugger's prompt, and the log of all that it and the buttons have done.

use egui::text::{CCursor, CCursorRange};
use egui::{Key, Modifiers, Panel, ScrollArea, TextEdit, TextStyle, Ui};

use super::widgets::{self, FAINT, TROUBLE, code};
use crate::controller::Controller;

const MAX_OFFERED: usize = 40;

#[derive(Default)]
pub(super) struct Prompt {
    typed: String,
    earlier: Vec<String>,
    /// How many earlier lines the user has gone back through.
    recalled: usize,
}

impl Prompt {
    pub(super) fn show(&mut self, ui: &mut Ui, controller: &mut Controller) {
        Panel::bottom("line")
            .frame(egui::Frame::NONE)
            .show_separator_line(false)
            .show(ui, |ui| self.line(ui, controller));
        widgets::tighten(ui);
        let area =
            ScrollArea::both().auto_shrink(false).min_scrolled_height(0.0).stick_to_bottom(true);
        area.show_rows(ui, widgets::row_height(ui), controller.log.len(), |ui, rows| {
            for line in controller.log.range(rows) {
                let text = match code(line) {
                    text if line.starts_with("> ") => text.color(FAINT),
                    text if line.starts_with("error") => text.color(TROUBLE),
                    text => text,
                };
                ui.add(egui::Label::new(text).extend().selectable(true));
            }
        });
    }

    fn line(&mut self, ui: &mut Ui, controller: &mut Controller) {
        let id = ui.id().with("command");
        let is_replaced =
            ui.memory(|memory| memory.has_focus(id)) && self.take_keys(ui, controller);
        let editor = TextEdit::singleline(&mut self.typed)
            .id(id)
            .font(TextStyle::Monospace)
            .lock_focus(true);
        let mut output = editor.hint_text("Command").desired_width(f32::INFINITY).show(ui);
        ui.ctx().accesskit_node_builder(id, |node| node.set_label("Command"));
        if is_replaced {
            output
                .state
                .cursor
                .set_char_range(Some(CCursorRange::one(CCursor::new(self.typed.chars().count()))));
            output.state.store(ui.ctx(), id);
        }
        if output.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            let typed = std::mem::take(&mut self.typed);
            let line = if typed.trim().is_empty() {
                controller.loaded.console.repeat().map(String::from)
            } else {
                Some(typed)
            };
            if let Some(line) = line {
                controller.enter_line(&line);
                self.earlier.retain(|own| *own != line);
                self.earlier.push(line);
            }
            self.recalled = 0;
            output.response.request_focus();
        }
    }

    /// Returns whether the line was replaced.
    fn take_keys(&mut self, ui: &Ui, controller: &mut Controller) -> bool {
        let [tab, up, down] = [Key::Tab, Key::ArrowUp, Key::ArrowDown]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        if up || down {
            self.recalled = (self.recalled + usize::from(up))
                .saturating_sub(down.into())
                .min(self.earlier.len());
            self.typed =
                self.earlier.get(self.earlier.len() - self.recalled).cloned().unwrap_or_default();
        }
        if let Some((start, names)) =
            tab.then(|| controller.loaded.completions.complete(&self.typed)).flatten()
            && let Some((first, last)) = names.first().zip(names.last())
        {
            let common = first.chars().zip(last.chars()).take_while(|(left, right)| left == right);
            self.typed.replace_range(start.., &String::from_iter(common.map(|(letter, _)| letter)));
            if names.len() > 1 {
                controller.notify(&names[..names.len().min(MAX_OFFERED)].join("  "));
            }
        }
        tab || up || down
    }
}
