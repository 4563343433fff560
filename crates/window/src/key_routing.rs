//! Whether a key is for the machine or for the panels. None is for both.

use winit::keyboard::{Key, ModifiersState, NamedKey, PhysicalKey};

use crate::controller::Controller;
use crate::panels::Panels;

/// One of the host's keys going down.
pub(crate) struct KeyPress<'a> {
    pub(crate) physical: PhysicalKey,
    pub(crate) logical: &'a Key,
    pub(crate) modifiers: ModifiersState,
    /// It is not a repeat, and was not down already when the window got the focus.
    pub(crate) is_new: bool,
}

/// Gives a key to the machine, or returns true if the panels should have it instead.
pub(crate) fn route(
    press: &KeyPress,
    context: &egui::Context,
    controller: &mut Controller,
    panels: &mut Panels,
) -> bool {
    let is_for_panels = is_command(press) || context.text_edit_focused();
    let is_for_panels =
        is_for_panels || egui::Popup::is_any_open(context) || panels.is_choosing_file();
    if is_for_panels {
        controller.keyboard.forget_shift();
        return true;
    } else if !press.is_new {
        return false;
    }
    match press.logical {
        Key::Named(NamedKey::Pause) => {
            controller.keyboard.forget_shift();
            controller.toggle_pause();
        }
        Key::Named(NamedKey::Escape) if panels.shows_keys => panels.shows_keys = false,
        _ => controller.keyboard.press(press.physical, press.logical, press.modifiers.shift_key()),
    }
    false
}

fn is_command(press: &KeyPress) -> bool {
    use NamedKey::*;
    match press.logical {
        Key::Named(Control | F1 | F2 | F3 | F4 | F5 | F6 | F7 | F8 | F9 | F10 | F11 | F12) => true,
        Key::Named(Shift) | Key::Character(_) => press.modifiers.control_key(),
        _ => false,
    }
}
