//! What the panes remember from frame to frame.

use super::{
    beam, breakpoints, collisions, file_menu, memory, pictures, prompt, registers, routines,
    source, watches, zoom,
};

#[derive(Default)]
pub(crate) struct Panels {
    pub(crate) toggles_full_screen: bool,
    pub(crate) shows_keys: bool,
    /// The controller's count of loads when the panes below were last made afresh.
    pub(super) loads: Option<u64>,
    pub(super) beam: beam::BeamView,
    pub(super) source: source::Source,
    pub(super) routines: routines::Routines,
    pub(super) registers: registers::Registers,
    pub(super) memory: memory::Memory,
    pub(super) watches: watches::Watches,
    pub(super) prompt: prompt::Prompt,
    pub(super) pictures: pictures::Pictures,
    pub(super) collisions: collisions::Collisions,
    pub(super) breakpoints: breakpoints::Breakpoints,
    pub(super) zoom: zoom::Zoom,
    pub(super) file_chooser: file_menu::FileChooser,
}

impl Panels {
    pub(crate) fn is_choosing_file(&self) -> bool {
        self.file_chooser.is_open()
    }
}
