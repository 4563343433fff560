//! The pairs of boxes that were tested in this field, and the four tests of one of them.

use egui::{RichText, Ui};

use super::decisions;
use super::widgets::{self, FAINT, GAIN, code};
use crate::collisions::{BoxTest, CheckCall, GAPS};
use crate::controller::Controller;

/// More pairs than this are left out of the list.
const MAX_LISTED: usize = 200;

pub(super) fn show(ui: &mut Ui, controller: &mut Controller) {
    let view = &controller.loaded.collisions;
    let Some((focus, boxes)) =
        view.pair_in_focus().and_then(|own| Some((own, own.boxes.as_ref()?)))
    else {
        return;
    };
    ui.separator();
    let mut entered = None;
    ui.horizontal(|ui| {
        let title =
            format!("{} and {}: {}", boxes.names[0], boxes.names[1], decisions::of_one(focus));
        ui.label(RichText::new(title).color(decisions::colour(focus)));
        entered = ui.small_button("Step through this pair").clicked().then_some(focus.start);
    });
    let mut chosen = view.chosen;
    ui.scope(|ui| {
        widgets::tighten(ui);
        four_tests(ui, focus, boxes);
        ui.add_space(6.0);
        widgets::link(ui, code("in the order tested").color(FAINT));
        let pairs = view.calls.iter().filter_map(|own| Some((own, own.boxes.as_ref()?)));
        for ((call, boxes), number) in pairs.take(MAX_LISTED).zip(1..) {
            let mark = if call.start == focus.start { '>' } else { ' ' };
            let names = format!("{} and {}", boxes.names[0], boxes.names[1]);
            let line = format!(
                "{mark}{number:2} {names:24} {:3}  {}",
                call.cycles,
                decisions::of_one(call)
            );
            if widgets::link(ui, code(line).color(decisions::colour(call))).clicked() {
                chosen = Some(call.start);
            }
        }
        let last = view.calls.iter().rfind(|own| own.boxes.is_some());
        let scan = last.filter(|own| own.is_hit).and_then(|own| view.calls.get(own.parent?));
        if let Some(scan) = scan.filter(|own| own.end.is_some()) {
            let name = &controller.loaded.annotations.checks[scan.check].name;
            widgets::link(ui, code(format!("    {name} stopped here")).color(FAINT));
        }
    });
    controller.loaded.collisions.chosen = chosen;
    if let Some(start) = entered {
        controller.step_through(start);
    }
}

fn four_tests(ui: &mut Ui, call: &CheckCall, boxes: &BoxTest) {
    for (index, gap) in GAPS.iter().enumerate() {
        let (ending, other) = (&boxes.names[gap.ending], &boxes.names[1 - gap.ending]);
        let question = format!("{ending} {} {other}?", gap.relation());
        let [start, size, other_start] = boxes.terms(gap);
        let (answer, colour) = match call.has_tested(gap) {
            _ if call.separating_gap() == Some(index) => ("yes: apart", GAIN),
            true if !boxes.has(gap) => ("no", ui.visuals().text_color()),
            true => ("yes", ui.visuals().text_color()),
            false if call.end.is_some() => ("not needed", FAINT),
            false => ("", FAINT),
        };
        let line =
            format!("{} {question:26} {start:3}+{size:<2} < {other_start:<3} {answer}", index + 1);
        widgets::link(ui, code(line).color(colour));
    }
}
