//! The small parts that several panes share.

use egui::{
    Color32, Key, Label, Response, RichText, Sense, TextEdit, TextStyle, Ui, WidgetInfo,
    WidgetText, WidgetType,
};

use crate::controller::Controller;
use crate::job::JobKind;

pub(super) const CHANGED: Color32 = Color32::from_rgb(255, 200, 70);
pub(super) const TROUBLE: Color32 = Color32::from_rgb(255, 110, 100);
pub(super) const GAIN: Color32 = Color32::from_rgb(110, 220, 130);
pub(super) const FAINT: Color32 = Color32::from_gray(135);
pub(super) const STRIP: Color32 = Color32::from_rgb(90, 235, 200);
pub(super) const DIFFERENCE: Color32 = Color32::from_rgb(255, 60, 200);

pub(super) fn code(text: impl Into<String>) -> RichText {
    RichText::new(text).monospace()
}

pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).color(FAINT)).wrap());
}

/// One line that can be clicked, and that scrolls instead of wrapping.
pub(super) fn link(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    let response = ui.add(Label::new(text).extend().sense(Sense::click()));
    if response.hovered() {
        ui.painter().rect_filled(response.rect, 2.0, Color32::from_white_alpha(10));
    }
    response
}

/// Gives a widget the name that a screen reader says, and a test finds it by.
pub(super) fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, name));
    response
}

pub(super) fn row_height(ui: &Ui) -> f32 {
    ui.text_style_height(&TextStyle::Monospace)
}

pub(super) fn character_width(ui: &Ui) -> f32 {
    let font = TextStyle::Monospace.resolve(ui.style());
    ui.ctx().fonts_mut(|fonts| fonts.glyph_width(&font, '0'))
}

/// Rows of text with no room between them.
pub(super) fn tighten(ui: &mut Ui) {
    let height = row_height(ui);
    let spacing = ui.spacing_mut();
    spacing.item_spacing = egui::Vec2::ZERO;
    spacing.interact_size.y = height;
}

/// A line of text to type, named by its hint. Returns whether Enter was pressed in it.
pub(super) fn entry(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> (Response, bool) {
    let response = ui.add(
        TextEdit::singleline(text).font(TextStyle::Monospace).hint_text(hint).desired_width(width),
    );
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(hint));
    let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    (response, is_entered)
}

/// The value that is being typed over, if any: its id, the text so far, and whether the editor has
/// yet to take the focus.
pub(super) struct Editing<Id>(Option<(Id, String, bool)>);

impl<Id> Default for Editing<Id> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Id: PartialEq> Editing<Id> {
    pub(super) fn start(&mut self, id: Id) {
        self.0 = Some((id, String::new(), true));
    }

    /// Shows a value, or its editor after a click. Gives what was typed once Enter is pressed.
    pub(super) fn value(
        &mut self,
        ui: &mut Ui,
        id: Id,
        text: RichText,
    ) -> (Response, Option<String>) {
        let Some((_, typed, is_new)) = self.0.as_mut().filter(|(own, ..)| *own == id) else {
            let response = link(ui, text);
            if response.clicked() {
                self.start(id);
            }
            return (response, None);
        };
        let width = character_width(ui) * text.text().len() as f32;
        let editor =
            TextEdit::singleline(typed).font(TextStyle::Monospace).margin(0).hint_text(text.text());
        let response =
            ui.add(editor.id(ui.id().with("editor")).desired_width(width).clip_text(false));
        if std::mem::take(is_new) {
            response.request_focus();
        } else if !response.has_focus() {
            let typed =
                self.0.take().map(|(_, typed, _)| typed).filter(|typed| !typed.trim().is_empty());
            return (response, typed.filter(|_| ui.input(|input| input.key_pressed(Key::Enter))));
        }
        (response, None)
    }
}

/// A routine's own colour, in the beam view and in the table.
pub(super) fn routine_colour(entry: Option<u16>) -> Color32 {
    let Some(entry) = entry else { return Color32::from_gray(170) };
    let mixed = u32::from(entry).wrapping_mul(0x9E37_79B1);
    let hue = (mixed >> 16) as f32 / 65536.0;
    let saturation = [0.98, 0.8][(mixed >> 8 & 1) as usize];
    egui::ecolor::Hsva::new(hue, saturation, [1.0, 0.55][(mixed >> 9 & 1) as usize], 1.0).into()
}

/// What the screen would show of some bytes in its present mode, in RGBA.
pub(super) fn as_screen(bytes: &[u8], controller: &Controller) -> Vec<u8> {
    const COLOUR_SET_PIN: u8 = 8;
    let machine = controller.session().machine();
    let picture =
        machine.video_mode().draw(bytes, machine.vdg_pins() & COLOUR_SET_PIN != 0, machine.model());
    picture.to_rgba(controller.program.artifacts)
}

/// The items of the menu that a routine has.
pub(super) fn routine_menu(ui: &mut Ui, entry: u16, controller: &mut Controller) {
    for (label, kind) in
        [("Compare with the last saved version", JobKind::Compare), ("Optimize", JobKind::Optimize)]
    {
        if ui.button(label).clicked() {
            controller.start_job(kind, entry);
        }
    }
}
