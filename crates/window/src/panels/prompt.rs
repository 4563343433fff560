//! The debugger's prompt, and the log of all that it and the buttons have done.

use egui::text::{CCursor, CCursorRange};
use egui::{Key, Modifiers, Panel, ScrollArea, TextEdit, TextStyle, Ui};

use super::widgets::{self, FAINT, TROUBLE, code};
use crate::controller::Controller;

const MAX_OFFERED: usize = 40;
const SCROLL_BAR: f32 = 10.0;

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
        // The rows are cut here, so that all have one height and only those in view are laid out.
        let columns =
            ((ui.available_width() - SCROLL_BAR) / widgets::character_width(ui)).max(8.0) as usize;
        let rows = controller
            .log
            .iter()
            .flat_map(|line| wrapped(line, columns).map(move |part| (line, part)));
        let rows = Vec::from_iter(rows);
        let area = ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .stick_to_bottom(true);
        area.show_rows(ui, widgets::row_height(ui), rows.len(), |ui, shown| {
            for &(line, part) in &rows[shown] {
                let text = match code(part) {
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

/// Cuts a line into rows, after a space where there is one.
fn wrapped(line: &str, columns: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((limit, _)) = text.char_indices().nth(columns) else { return Some(text) };
        let after_space = text[..limit].rfind(' ').filter(|&at| at > limit / 2).map(|at| at + 1);
        let (row, after) = text.split_at(after_space.unwrap_or(limit));
        rest = Some(after);
        Some(row)
    })
}
