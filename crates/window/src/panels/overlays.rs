//! What is drawn over the screen: boxes, marks, and the collision checks of this field.

use egui::emath::RectTransform;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2};

use super::decisions;
use super::widgets::{DIFFERENCE, STRIP};
use crate::collisions::CheckCall;
use crate::controller::Controller;
use crate::layout::Pane;

const BOX_COLOUR: Color32 = Color32::from_rgb(60, 255, 90);
const MARK_COLOURS: [Color32; 2] = [Color32::from_rgb(255, 240, 120), Color32::from_gray(200)];

pub(super) struct Overlay<'a> {
    pub(super) painter: &'a Painter,
    /// From the 256x192 picture to the window.
    pub(super) transform: RectTransform,
}

/// The middle of what the collision view is about, in the 256x192 picture.
pub(super) fn focus(controller: &Controller) -> Option<Pos2> {
    let view =
        Some(&controller.loaded.collisions).filter(|_| controller.is_open(Pane::Collisions))?;
    let pixels = view.pixels_in_focus().and_then(|call| call.pixels.as_ref());
    let sprite = pixels.map(|own| own.place_of(own.bits_across() / 2, own.rows.len() / 2));
    let first_box =
        view.pair_in_focus().and_then(|call| call.boxes.as_ref()).map(|own| own.places[0]);
    sprite.or(first_box).map(|own| own.center())
}

impl Overlay<'_> {
    pub(super) fn paint(&self, controller: &Controller) {
        let (annotations, session) = (&controller.loaded.annotations, controller.session());
        if controller.layout.boxes {
            for (_, place) in annotations.boxes(session) {
                self.outline(place, Stroke::new(1.0, BOX_COLOUR));
            }
        }
        if controller.is_open(Pane::Collisions) {
            for (index, (name, place)) in annotations.marks(session).into_iter().enumerate() {
                self.mark(name, place, index % 2);
            }
            self.pairs(controller);
            if let Some(call) = controller.loaded.collisions.pixels_in_focus() {
                self.strips(call);
            }
        }
    }

    /// Marks often overlap, so their names go above and below in turn.
    fn mark(&self, name: &str, place: Rect, turn: usize) {
        let area = self.transform.transform_rect(place);
        let corners = [
            area.left_top(),
            area.right_top(),
            area.right_bottom(),
            area.left_bottom(),
            area.left_top(),
        ];
        self.painter.extend(Shape::dashed_line(
            &corners,
            Stroke::new(1.0, MARK_COLOURS[turn]),
            3.0,
            2.0,
        ));
        let (spot, anchor) = [
            (area.center_bottom(), Align2::CENTER_TOP),
            (area.center_top(), Align2::CENTER_BOTTOM),
        ][turn];
        self.label(spot, anchor, name, MARK_COLOURS[turn]);
    }

    fn pairs(&self, controller: &Controller) {
        let view = &controller.loaded.collisions;
        let pairs = view.calls.iter().filter_map(|own| Some((own, own.boxes.as_ref()?)));
        for ((call, boxes), number) in pairs.zip(1..) {
            let colour = decisions::colour(call);
            if call.is_hit || view.pair_in_focus().is_some_and(|own| own.start == call.start) {
                boxes
                    .places
                    .iter()
                    .for_each(|&place| self.outline(place, Stroke::new(2.0, colour)));
            } else if call.parent.is_some() {
                self.outline(boxes.places[1], Stroke::new(1.0, colour.gamma_multiply(0.7)));
            }
            if call.parent.is_some() {
                let corner = self.transform.transform_pos(boxes.places[1].right_top());
                self.label(
                    corner + Vec2::X * 3.0,
                    Align2::LEFT_BOTTOM,
                    &number.to_string(),
                    colour,
                );
            }
        }
    }

    fn strips(&self, call: &CheckCall) {
        let Some(test) = &call.pixels else { return };
        let place = |bit, row| self.transform.transform_rect(test.place_of(bit, row));
        for (index, row) in test.rows.iter().enumerate() {
            for bit in (0..test.bits_across()).filter(|&bit| row.picks(bit)) {
                self.painter.rect_filled(place(bit, index), 0.0, STRIP.gamma_multiply(0.6));
            }
        }
        let differing = call.differing_bits();
        for &(bit, row) in &differing {
            self.painter.rect_filled(place(bit, row), 0.0, DIFFERENCE);
        }
        if let Some(first) = differing.first().map(|&(bit, row)| place(bit, row)) {
            self.painter.circle_stroke(
                first.center(),
                5.0 + first.height(),
                Stroke::new(2.0, DIFFERENCE),
            );
        }
    }

    fn outline(&self, place: Rect, stroke: Stroke) {
        self.painter.rect_stroke(
            self.transform.transform_rect(place),
            0.0,
            stroke,
            StrokeKind::Outside,
        );
    }

    fn label(&self, spot: Pos2, anchor: Align2, text: &str, colour: Color32) {
        let galley = self.painter.layout_no_wrap(text.into(), FontId::proportional(11.0), colour);
        let area = anchor.anchor_size(spot, galley.size());
        self.painter.rect_filled(area.expand2(Vec2::X * 2.0), 2.0, Color32::from_black_alpha(200));
        self.painter.galley(area.min, galley, colour);
    }
}
