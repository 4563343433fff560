//! The progress and the result of comparing or optimizing a routine.

use egui::{Align2, Label, RichText, ScrollArea, Ui};

use super::widgets::{self, FAINT, GAIN, TROUBLE, code};
use crate::controller::Controller;
use crate::job::JobResult;

enum Request {
    Close,
    Apply,
    Debug,
}

pub(super) fn show(ui: &Ui, controller: &mut Controller) {
    let Some(job) = &controller.job else { return };
    let room = ui.ctx().content_rect();
    let mut request = None;
    let window = egui::Window::new(&job.title).id(egui::Id::new(("job", job.result.is_some())));
    let window =
        window.pivot(Align2::CENTER_TOP).default_pos(room.center_top() + egui::vec2(0.0, 96.0));
    window.default_size([720.0, 0.7 * room.height()]).show(ui.ctx(), |ui| {
        request = match &job.result {
            None => {
                ui.label(format!(
                    "Working for {} s. The program plays on.",
                    job.start.elapsed().as_secs()
                ));
                ui.button("Cancel").clicked().then_some(Request::Close)
            }
            Some(Err(error)) => {
                ui.label(code(error).color(TROUBLE));
                ui.button("Close").clicked().then_some(Request::Close)
            }
            Some(Ok(result)) => show_result(ui, result),
        };
    });
    match request {
        Some(Request::Close) => controller.job = None,
        Some(Request::Apply) => controller.apply_change(),
        Some(Request::Debug) => controller.debug_counterexample(),
        None => {}
    }
}

fn show_result(ui: &mut Ui, result: &JobResult) -> Option<Request> {
    ui.label(RichText::new(&result.verdict).color(if result.is_good { GAIN } else { TROUBLE }));
    let buttons = [
        result.change.as_ref().map(|(label, _)| (*label, Request::Apply)),
        result.counterexample.as_ref().map(|_| ("Debug the counterexample", Request::Debug)),
        Some(("Close", Request::Close)),
    ];
    let row = ui.horizontal(|ui| {
        let clicked =
            buttons.into_iter().flatten().filter(|(label, _)| ui.button(*label).clicked());
        Vec::from_iter(clicked).pop().map(|(_, request)| request)
    });
    ui.separator();
    ScrollArea::both().auto_shrink([false, true]).show(ui, |ui| {
        widgets::tighten(ui);
        ui.add(Label::new(code(&result.details)).wrap().selectable(true));
        ui.add_space(8.0);
        for line in result.diff.lines() {
            let text = code(cyclescope_text::printable(line));
            let text = match line.as_bytes() {
                [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] | [b'@', ..] => text.color(FAINT),
                [b'+', ..] => text.color(GAIN),
                [b'-', ..] => text.color(TROUBLE),
                _ => text,
            };
            ui.add(Label::new(text).extend().selectable(true));
        }
    });
    row.inner
}
