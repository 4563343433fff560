//! The collision view: the checks of this field, their cycles, and what they decided.

use egui::{Button, Grid, RichText, ScrollArea, Ui};

use super::pixel_rows::PixelRows;
use super::widgets::{self, CHANGED, FAINT, code};
use super::{box_tests, decisions};
use crate::controller::Controller;

const NO_CHECKS: &str = "Name your collision routine in a comment, such as `;! check Touches hit CC.C`, \
    to see it at work here. The examples in the File menu have such comments.";

#[derive(Default)]
pub(super) struct Collisions {
    pixel_rows: PixelRows,
}

impl Collisions {
    pub(super) fn show(&mut self, ui: &mut Ui, controller: &mut Controller) {
        if controller.loaded.annotations.checks.is_empty() {
            return widgets::hint(ui, NO_CHECKS);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| buttons(ui, controller));
            methods(ui, controller);
            controller.refresh_collisions();
            if let Some(note) = controller.loaded.collisions.note() {
                ui.label(RichText::new(note).color(CHANGED));
            }
            ui.separator();
            checks(ui, controller);
            if let Some(call) = controller.loaded.collisions.pixels_in_focus() {
                ui.separator();
                self.pixel_rows.show(ui, call, controller);
            }
            box_tests::show(ui, controller);
        });
    }
}

fn buttons(ui: &mut Ui, controller: &mut Controller) {
    let is_waiting = controller.loaded.collisions.awaits_hit_after.is_some();
    if ui.add(Button::new("Pause at the next hit").selected(is_waiting)).clicked() {
        controller.toggle_pause_at_hit();
    }
    if ui.button("Go back to the last hit").clicked() {
        controller.go_to_last_hit();
    }
    let moments = controller.loaded.annotations.moments.iter().enumerate();
    let mut clicked = None;
    for (index, moment) in moments.filter(|(_, own)| own.is_offered) {
        clicked = clicked.or(ui.button(&moment.name).clicked().then_some(index));
    }
    if let Some(index) = clicked {
        controller.go_to_moment(index);
    }
}

fn methods(ui: &mut Ui, controller: &mut Controller) {
    let methods = &controller.loaded.annotations.methods;
    if methods.is_empty() {
        return;
    }
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        ui.label("Method");
        for (index, method) in methods.iter().enumerate() {
            let button = ui.selectable_label(method.is_chosen, &method.name);
            if button
                .on_hover_text("Build it this way, and cost each method on your input")
                .clicked()
            {
                chosen = Some(index);
            }
        }
        if controller.costing.is_some() {
            ui.label(RichText::new("costing…").color(FAINT));
        }
    });
    if !controller.method_costs.is_empty() {
        Grid::new("method costs").min_row_height(0.0).show(ui, |ui| {
            for heading in ["cycles a field, on the same input", "mean", "worst"] {
                ui.label(RichText::new(heading).color(FAINT));
            }
            ui.end_row();
            for (method, cost) in methods.iter().zip(&controller.method_costs) {
                let colour = if method.is_chosen { CHANGED } else { ui.visuals().text_color() };
                ui.label(RichText::new(format!("with {}", method.name)).color(colour));
                ui.label(code(format!("{:5.0}", cost.mean)).color(colour));
                ui.label(code(format!("{:5}", cost.worst)).color(colour));
                ui.end_row();
            }
        });
    }
    if let Some(index) = chosen {
        controller.choose_method(index);
    }
}

fn checks(ui: &mut Ui, controller: &mut Controller) {
    let view = &controller.loaded.collisions;
    if view.seen.is_empty() {
        return widgets::hint(ui, "No collision routine has run yet.");
    }
    let name = |check: usize| &controller.loaded.annotations.checks[check].name;
    let width =
        view.seen.iter().map(|&check| name(check).chars().count()).max().unwrap_or(0).max(10);
    let mut entered = None;
    ui.scope(|ui| {
        widgets::tighten(ui);
        widgets::link(
            ui,
            code(format!("{:width$} calls cycles  decided", "this field")).color(FAINT),
        );
        for &check in &view.seen {
            let calls = Vec::from_iter(view.calls.iter().filter(|own| own.check == check));
            let cycles: u64 = calls.iter().map(|own| own.cycles).sum();
            let (decision, colour) = decisions::of_all(&calls);
            let line = format!("{:width$} {:5} {cycles:6}  {decision}", name(check), calls.len());
            let row = widgets::link(ui, code(line).color(colour));
            let first = calls.iter().find(|own| own.is_hit).or(calls.first());
            if let Some(call) =
                first.filter(|_| row.on_hover_text("Click to step through it").clicked())
            {
                entered = Some(call.start);
            }
        }
    });
    if let Some(start) = entered {
        controller.step_through(start);
    }
}
