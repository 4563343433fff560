//! The machine's screen, with what is drawn over it, and clicks on it.

use cyclescope_debugger::Subject;
use cyclescope_machine::{Beam, Picture};
use egui::{Color32, Pos2, Rect, Sense, Stroke, StrokeKind, TextureId, Ui, Vec2, vec2};

use super::beam::BeamView;
use super::widgets::{CHANGED, named};
use crate::controller::{Controller, Mode};
use crate::controls::Stick;

const BOX_COLOUR: Color32 = Color32::from_rgb(60, 255, 90);

pub(super) fn picture(controller: &Controller) -> Picture {
    let machine = controller.session().machine();
    if controller.mode == Mode::Paused {
        machine.picture_so_far()
    } else {
        machine.picture().clone()
    }
}

pub(super) fn show(ui: &mut Ui, controller: &mut Controller, texture: TextureId, beam: &BeamView) {
    let geometry = controller.geometry();
    let size = vec2(geometry.width as f32, geometry.height as f32);
    let border = vec2(geometry.left as f32, geometry.top as f32);
    let inner_size = vec2(geometry.inner_width as f32, geometry.inner_height as f32);
    // Whole multiples keep every pixel the same size, unless that would waste much of the room.
    let fit = (ui.available_size() * ui.pixels_per_point() / size).min_elem();
    let scale = if fit.floor() >= 0.8 * fit { fit.floor() } else { fit } / ui.pixels_per_point();
    let place =
        Rect::from_min_size((ui.max_rect().center() - size * scale / 2.0).round(), size * scale);
    egui::Image::new((texture, place.size())).paint_at(ui, place);
    let on_screen = |point: Vec2| place.min + point * scale;

    for [x, y, width, height] in controller
        .loaded
        .annotations
        .boxes(controller.session())
        .into_iter()
        .filter(|_| controller.layout.boxes)
    {
        let outline =
            Rect::from_min_size(on_screen(border + vec2(x, y)), vec2(width, height) * scale);
        ui.painter().with_clip_rect(place).rect_stroke(
            outline,
            0.0,
            Stroke::new(1.0, BOX_COLOUR),
            StrokeKind::Outside,
        );
    }
    let position = controller.session().machine().beam();
    if let Some(row) = position.row.filter(|_| controller.mode == Mode::Paused) {
        let column = (u64::from(position.tick).saturating_sub(Beam::FIRST_COLUMN_TICK) / 2)
            .min(geometry.width as u64);
        let spot = on_screen(vec2(column as f32, f32::from(row) + 0.5));
        ui.painter().hline(place.x_range(), spot.y, Stroke::new(1.0, CHANGED.gamma_multiply(0.5)));
        ui.painter().circle_filled(spot, 3.0, CHANGED);
    }

    let response = named(ui.allocate_rect(place, Sense::click_and_drag()), "Screen");
    let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
    let point = ((pointer - place.min) / scale).floor();
    let inner = (point - border).to_pos2();
    if controller.layout.mouse_joystick && controller.mode == Mode::Playing {
        let [x, y] = [inner.x / inner_size.x, inner.y / inner_size.y]
            .map(|share| (64.0 * share).clamp(0.0, 63.0) as u8);
        controller.mouse =
            Stick { x, y, fire: response.is_pointer_button_down_on() || response.clicked() };
        return;
    }
    let pixel = Rect::from_min_max(Pos2::ZERO, (inner_size - Vec2::splat(1.0)).to_pos2())
        .contains(inner)
        .then_some([inner.x as usize, inner.y as usize]);
    if let Some([x, y]) = pixel.filter(|_| response.clicked())
        && let Some(source) = picture(controller).source(x, y)
    {
        let title =
            format!("Pixel {x},{y} is bits %{:08b} of ${:04X}", source.bits, source.ram_address);
        controller.ask_who(title, Subject::Ram(source.ram_address));
    }
    let routine = beam.routine_at(point, controller).filter(|_| controller.layout.beam);
    let tip = Vec::from_iter(
        pixel
            .filter(|_| controller.mode == Mode::Paused)
            .map(|[x, y]| format!("{x},{y}"))
            .into_iter()
            .chain(routine),
    );
    if !tip.is_empty() {
        response.on_hover_text_at_pointer(tip.join("  "));
    }
}
