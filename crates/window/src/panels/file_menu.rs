//! The File menu, and the dialogs that choose a program.

use std::path::Path;

use cyclescope_machine::Model;
use cyclescope_text::printable;
use egui::{Align2, Button, ScrollArea, Ui};
use egui_file::FileDialog;

use crate::controller::Controller;
use crate::program::Choice;

#[derive(Default)]
pub(super) struct FileChooser(Option<FileDialog>);

impl FileChooser {
    /// It starts in the program's folder.
    pub(super) fn open(&mut self, controller: &Controller) {
        let mut dialog = FileDialog::open_file()
            .title("Open a program")
            .show_new_folder(false)
            .show_rename(false);
        if let Some(folder) = controller.program.path.as_deref().and_then(Path::parent) {
            dialog = dialog.initial_path(folder);
        }
        self.0
            .insert(dialog.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).default_size([520.0, 360.0]))
            .open();
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.is_some()
    }

    pub(super) fn show(&mut self, ui: &Ui, controller: &mut Controller) {
        if let Some(dialog) = &mut self.0
            && dialog.show(ui.ctx()).selected()
            && let Some(path) = dialog.path()
        {
            controller.open(path);
        }
        self.0.take_if(|dialog| !dialog.visible());
        offer_programs(ui, controller);
    }
}

/// All that follows Open.
pub(super) fn items(ui: &mut Ui, controller: &mut Controller) {
    ui.menu_button("Examples", |ui| {
        for (name, about) in controller.examples() {
            if ui.add(Button::new(&name).shortcut_text(about)).clicked() {
                controller.choose(&Choice::Program(name.into(), None));
            }
        }
    });
    ui.add_enabled_ui(!controller.recent_files.is_empty(), |ui| {
        ui.menu_button("Recent files", |ui| {
            for path in controller.recent_files.clone() {
                if ui
                    .add(
                        Button::new(printable(&path.to_string_lossy()))
                            .wrap_mode(egui::TextWrapMode::Extend),
                    )
                    .clicked()
                {
                    controller.open(&path);
                }
            }
        });
    });
    let is_stored = controller.session().image().stored_name.is_some();
    if let Some(path) = controller.program.path.clone().filter(|_| is_stored)
        && ui.button("Another program on this tape or disk").clicked()
    {
        controller.open(&path);
    }
    ui.menu_button("Run it on", |ui| {
        for &model in Model::ALL.iter().filter(|own| !own.is_bare()) {
            if ui.radio(controller.session().machine().model() == model, model.name()).clicked() {
                controller.choose(&Choice::Machine(model));
            }
        }
    });
}

fn offer_programs(ui: &Ui, controller: &mut Controller) {
    let Some((path, names)) = controller.offered_programs.clone() else { return };
    let modal = egui::Modal::new("stored programs".into()).show(ui.ctx(), |ui| {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        ui.strong(format!("Which program of {}?", printable(&file)));
        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            for name in names {
                if ui.button(printable(&name)).clicked() {
                    controller.choose(&Choice::Program(path.clone(), Some(name)));
                }
            }
        });
        ui.separator();
        ui.button("Cancel").clicked()
    });
    if modal.inner || modal.should_close() {
        controller.offered_programs = None;
    }
}
