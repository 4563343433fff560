//! Expressions whose values are always shown.

use cyclescope_debugger::{Point, Trigger};
use cyclescope_expr::Expr;
use egui::{ScrollArea, Ui};

use super::widgets::{self, TROUBLE, code};
use crate::controller::Controller;

/// The expressions are kept as text, since a symbol may move when the program is loaded again.
#[derive(Default)]
pub(super) struct Watches {
    texts: Vec<String>,
    typed: String,
}

impl Watches {
    pub(super) fn show(&mut self, ui: &mut Ui, controller: &mut Controller) {
        let (response, is_entered) =
            widgets::entry(ui, &mut self.typed, "Add, such as [Score]:2", f32::INFINITY);
        if is_entered && !self.typed.trim().is_empty() {
            self.texts.push(std::mem::take(&mut self.typed).trim().into());
            response.request_focus();
        }
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            self.texts.retain(|text| ui.horizontal(|ui| row(ui, text, controller)).inner);
        });
    }
}

/// Returns false if the user has removed it.
fn row(ui: &mut Ui, text: &str, controller: &mut Controller) -> bool {
    let is_removed = widgets::named(widgets::link(ui, "×"), &format!("Remove {text}")).clicked();
    let expr = Expr::parse(text, controller.session()).map_err(|error| error.to_string());
    let line = match expr
        .and_then(|expr| expr.evaluate(controller.session()).map_err(|error| error.to_string()))
    {
        Ok(value @ 0..) => code(format!("{text} = {value} (${value:02X})")),
        Ok(value) => code(format!("{text} = {value}")),
        Err(error) => code(format!("{text}: {error}")).color(TROUBLE),
    };
    widgets::link(ui, line).context_menu(|ui| {
        if ui.button("Stop when it changes").clicked() {
            controller.add_point(Point::parse_watchpoint(
                text,
                Trigger::Change,
                controller.debugger(),
            ));
        }
    });
    !is_removed
}
