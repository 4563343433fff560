//! The breakpoints, watchpoints and catchpoints, with their conditions and hit counts.

use cyclescope_debugger::{Command, CommandError, Point};
use cyclescope_text::printable;
use egui::{Grid, RichText, ScrollArea, TextEdit, TextStyle, Ui};

use super::widgets::{self, FAINT, code};
use crate::controller::Controller;

#[derive(Default)]
pub(super) struct Breakpoints {
    typed: String,
    /// The name of the field that is being typed in, and its text so far.
    editing: Option<(String, String)>,
}

impl Breakpoints {
    pub(super) fn show(&mut self, ui: &mut Ui, controller: &mut Controller) {
        let (_, is_entered) =
            widgets::entry(ui, &mut self.typed, "Add, such as Draw if A == 3", f32::INFINITY);
        if is_entered && !self.typed.trim().is_empty() {
            let point = Point::parse_breakpoint(self.typed.trim(), controller.debugger());
            if point.is_ok() {
                self.typed.clear();
            }
            controller.add_point(point);
        }
        let points =
            controller.debugger().points().iter().map(|(number, own)| (number, own.clone()));
        let points = Vec::from_iter(points);
        if points.is_empty() {
            return;
        }
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            Grid::new("points").min_col_width(0.0).spacing([6.0, 2.0]).show(ui, |ui| {
                for heading in ["", "", "hits", "at", "if", "on hit"] {
                    ui.label(RichText::new(heading).color(FAINT));
                }
                ui.end_row();
                for (number, point) in points {
                    if let Err(error) = self.row(ui, number, point, controller) {
                        controller.show_error(error);
                    }
                    ui.end_row();
                }
            });
        });
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        number: u32,
        mut point: Point,
        controller: &mut Controller,
    ) -> Result<(), CommandError> {
        if widgets::named(widgets::link(ui, "×"), &format!("Delete point {number}")).clicked() {
            controller.perform(Command::DeletePoints(vec![number]));
        }
        widgets::named(ui.checkbox(&mut point.is_enabled, ""), &format!("Enable point {number}"));
        ui.label(code(point.hits.to_string()));
        let (place, condition) = point.place_and_condition();
        ui.label(code(printable(
            place.rsplit(['/', '\\']).next().filter(|own| own.contains(':')).unwrap_or(place),
        )));
        let condition =
            self.field(ui, format!("Condition of point {number}"), condition, 80.0, "always");
        let count = point.hit_count.map(|own| own.to_string()).unwrap_or_default();
        let count = self.field(ui, format!("Hit count of point {number}"), &count, 44.0, "any");
        if let Some(text) = condition {
            point.set_condition(&text, controller.session())?;
        }
        if let Some(text) = count {
            point.hit_count = (!text.trim().is_empty()).then(|| text.parse()).transpose()?;
        }
        if let Some(own) = controller.program.debugger.points_mut().get_mut(number) {
            *own = point;
        }
        Ok(())
    }

    /// Gives the new text once the user leaves the field.
    fn field(
        &mut self,
        ui: &mut Ui,
        name: String,
        value: &str,
        width: f32,
        hint: &str,
    ) -> Option<String> {
        let edited = self.editing.take_if(|(own, _)| *own == name);
        let mut text = edited.map_or_else(|| value.to_owned(), |(_, text)| text);
        let editor = TextEdit::singleline(&mut text).font(TextStyle::Monospace).hint_text(hint);
        let response = ui.add_sized([width, 18.0], editor.id_salt(&name));
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name.as_str()));
        if response.has_focus() {
            self.editing = Some((name, text));
            return None;
        }
        (text != value).then_some(text)
    }
}
