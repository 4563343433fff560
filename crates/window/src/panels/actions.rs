//! Every command that has a button or a key.

use cyclescope_debugger::Motion;
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::state::Panels;
use crate::controller::{Controller, Mode};
use crate::layout::Pane;

#[derive(Clone, Copy)]
pub(super) struct Action {
    pub(super) name: &'static str,
    /// Only the bar's buttons have one.
    pub(super) icon: &'static str,
    pub(super) tip: &'static str,
    pub(super) shortcut: KeyboardShortcut,
    pub(super) run: fn(&mut Controller, &mut Panels),
}

const fn action(
    name: &'static str,
    modifiers: Modifiers,
    key: Key,
    tip: &'static str,
    run: fn(&mut Controller, &mut Panels),
) -> Action {
    Action { name, icon: "", tip, shortcut: KeyboardShortcut::new(modifiers, key), run }
}

impl Action {
    const fn with_icon(self, icon: &'static str) -> Self {
        Self { icon, ..self }
    }
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::CTRL;
const SHIFT: Modifiers = Modifiers::SHIFT;

#[rustfmt::skip]
pub(super) const RUN: Action = action("Run", PLAIN, Key::F5, "Run, or pause", |controller, _| controller.toggle_pause());

#[rustfmt::skip]
pub(super) const FORWARD: &[Action] = &[
    action("Step", PLAIN, Key::F11, "Run one instruction", |controller, _| controller.step(Motion::Step)).with_icon("⬇"),
    action("Over", PLAIN, Key::F10, "Step over calls and interrupts", |controller, _| controller.step(Motion::Next)).with_icon("⮫"),
    action("Out", SHIFT, Key::F11, "Run until this call returns", |controller, _| controller.step(Motion::Finish)).with_icon("⬆"),
    action("Field", PLAIN, Key::F6, "Run to the next field", |controller, _| controller.step(Motion::Fields(1))).with_icon("⏭"),
];

#[rustfmt::skip]
pub(super) const BACKWARD: &[Action] = &[
    action("Rewind", CTRL, Key::F5, "Go back to the latest breakpoint or watchpoint", |controller, _| controller.start(Mode::Rewinding)).with_icon("⏪"),
    action("Step back", CTRL, Key::F11, "Undo one instruction", |controller, _| controller.step(Motion::ReverseStep)).with_icon("⬅"),
    action("Back over", CTRL, Key::F10, "Step back over calls and interrupts", |controller, _| controller.step(Motion::ReverseNext)).with_icon("⮪"),
    action("Back out", CTRL.plus(SHIFT), Key::F11, "Go back to where this call was made", |controller, _| controller.step(Motion::ReverseFinish)).with_icon("⬉"),
    action("Field back", CTRL, Key::F6, "Go back a field", |controller, _| controller.back_a_field()).with_icon("⏮"),
];

#[rustfmt::skip]
pub(super) const HISTORY: &[Action; 3] = &[
    action("Take over", CTRL, Key::T, "Play on from this moment of the past, without what followed", |controller, _| controller.take_over()),
    action("Undo", CTRL, Key::Z, "Bring back the history that was last dropped", |controller, _| controller.undo()),
    action("Redo", CTRL, Key::Y, "Bring back the history that Undo replaced", |controller, _| controller.redo()),
];

#[rustfmt::skip]
pub(super) const MACHINE: &[Action] = &[
    action("Fast forward", PLAIN, Key::F4, "Run flat out, or at the true speed again", |controller, _| controller.is_fast ^= true),
    action("Reset", CTRL, Key::F2, "Press the reset button", |controller, _| controller.reset()),
    action("Load again", CTRL, Key::F3, "Load the program again, and start it afresh", |controller, _| controller.reload(true)),
    action("Save state", PLAIN, Key::F2, "Keep this moment", |controller, _| controller.quick_save()),
    action("Restore state", PLAIN, Key::F3, "Go to the kept moment", |controller, _| controller.quick_restore()),
    action("Screenshot", PLAIN, Key::F12, "Write a PNG in the current folder", |controller, _| controller.screenshot()),
    action("Start or finish a GIF", SHIFT, Key::F12, "Record a GIF in the current folder", |controller, _| controller.toggle_gif()),
];

#[rustfmt::skip]
pub(super) const VIEW: &[Action] = &[
    action("Full screen", PLAIN, Key::F7, "Fill the monitor, or stop", |_, panels| panels.toggles_full_screen = true),
    action("Keys", PLAIN, Key::F1, "List the keys", |_, panels| panels.shows_keys ^= true),
];

#[rustfmt::skip]
pub(super) const FILE: &[Action] = &[
    action("Open…", CTRL, Key::O, "Open a program or a saved state", |controller, panels| panels.file_chooser.open(controller)),
];

#[rustfmt::skip]
const OTHERS: &[Action] = &[
    action("Search", CTRL, Key::F, "Search the source and the symbols", search),
    action("Pause", PLAIN, Key::F8, "Pause, or run", RUN.run),
    action("Breakpoint", PLAIN, Key::F9, "Set or clear a breakpoint at the marked line", |controller, panels| panels.source.toggle_marked(controller)),
];

fn search(controller: &mut Controller, panels: &mut Panels) {
    controller.set_open(Pane::Source, true);
    panels.source.search.takes_focus = true;
}

pub(super) fn all() -> impl Iterator<Item = &'static Action> {
    [&[RUN], FORWARD, BACKWARD, HISTORY, OTHERS, FILE, MACHINE, VIEW].into_iter().flatten()
}

pub(super) fn take_keys(ui: &Ui, controller: &mut Controller, panels: &mut Panels) {
    for event in ui.input(|input| input.events.clone()) {
        let egui::Event::Key { key, pressed: true, modifiers, repeat, .. } = event else {
            continue;
        };
        if matches!(key, Key::T | Key::Y | Key::Z) && ui.ctx().text_edit_focused() {
            // A field of text has its own Ctrl+Z.
            continue;
        }
        let is_it = |own: &&Action| {
            let KeyboardShortcut { modifiers: wanted, logical_key } = own.shortcut;
            (logical_key, wanted.ctrl, wanted.shift) == (key, modifiers.ctrl, modifiers.shift)
        };
        let repeats = matches!(key, Key::F6 | Key::F10 | Key::F11);
        if let Some(action) = all().find(is_it).filter(|_| repeats || !repeat) {
            (action.run)(controller, panels);
        }
    }
}
