//! How far the screen is magnified, and which part of it shows.

use egui::{Pos2, Rect, Response, Ui, Vec2};

const MOST: f32 = 16.0;
/// The points of scrolling that double the size.
const SCROLL_TO_DOUBLE: f32 = 120.0;

#[derive(Default)]
pub(super) struct Zoom {
    /// How often the size has been doubled.
    doublings: f32,
    /// The point of the picture that the user has put in the middle.
    centre: Option<Pos2>,
}

impl Zoom {
    pub(super) fn double(&mut self, times: f32) {
        self.doublings = (self.doublings + times).clamp(0.0, MOST.log2());
        self.centre = self.centre.filter(|_| self.doublings > 0.0);
    }

    /// Where a picture of some size goes in an area. `focus` is a point of it to keep in view.
    pub(super) fn place(&self, ui: &Ui, area: Rect, size: Vec2, focus: Option<Pos2>) -> Rect {
        // Whole multiples keep every pixel the same size, unless that would waste much of the room.
        let fit = (area.size() * ui.pixels_per_point() / size).min_elem();
        let fit = if fit.floor() >= 0.8 * fit { fit.floor() } else { fit };
        let scale = fit * self.doublings.exp2() / ui.pixels_per_point();
        let middle = (size / 2.0).to_pos2();
        let slack = ((size - area.size() / scale) / 2.0).max(Vec2::ZERO);
        let centre = self.centre.or(focus).unwrap_or(middle).clamp(middle - slack, middle + slack);
        Rect::from_min_size((area.center() - centre.to_vec2() * scale).round(), size * scale)
    }

    /// The wheel zooms about the pointer, and a drag moves the picture.
    pub(super) fn follow(
        &mut self,
        ui: &Ui,
        response: &Response,
        area: Rect,
        place: Rect,
        scale: f32,
    ) {
        let centre = ((area.center() - place.min) / scale).to_pos2();
        let scroll = ui.input(|input| input.smooth_scroll_delta.y);
        if let Some(pointer) = response.hover_pos().filter(|_| scroll != 0.0) {
            let before = self.doublings;
            self.double(scroll / SCROLL_TO_DOUBLE);
            let kept = 1.0 - (before - self.doublings).exp2();
            self.centre =
                (self.doublings > 0.0).then(|| centre + (pointer - area.center()) / scale * kept);
        } else if response.dragged() && self.doublings > 0.0 {
            self.centre = Some(centre - response.drag_delta() / scale);
        }
    }
}
