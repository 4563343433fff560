//! Which panels are open and how large, kept from one run to the next.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::window_host::WindowHost;

const FILE_NAME: &str = "layout.json";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pane {
    Source,
    Prompt,
    Registers,
    Stack,
    Watches,
    Writes,
    Screen,
    Pictures,
    Routines,
    Graph,
    Memory,
    Collisions,
    Breakpoints,
}

/// The columns from the left, and each one's panes from the top.
pub(crate) const COLUMNS: [&[Pane]; 4] = {
    use Pane::*;
    [
        &[Source, Breakpoints, Prompt],
        &[Registers, Stack, Watches, Writes],
        &[Screen, Pictures, Graph],
        &[Collisions, Routines, Memory],
    ]
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Layout {
    version: u32,
    pub(crate) open: BTreeSet<Pane>,
    /// Open columns share the width in these proportions, and open panes the height.
    pub(crate) widths: [f32; 4],
    pub(crate) heights: BTreeMap<Pane, f32>,
    /// The window's size, in points.
    pub(crate) size: [f32; 2],
    pub(crate) beam: bool,
    pub(crate) boxes: bool,
    pub(crate) sound: bool,
    pub(crate) mouse_joystick: bool,
    pub(crate) restarts_on_save: bool,
    /// Otherwise the collision view opens by itself for a program that has checks.
    pub(crate) hides_collisions: bool,
}

impl Pane {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Source => "Source",
            Self::Prompt => "Prompt",
            Self::Registers => "Registers",
            Self::Stack => "Call stack",
            Self::Watches => "Watches",
            Self::Writes => "Who wrote it",
            Self::Screen => "Screen",
            Self::Pictures => "Memory as pictures",
            Self::Routines => "Routines",
            Self::Graph => "Cycles per field",
            Self::Memory => "Memory",
            Self::Collisions => "Collisions",
            Self::Breakpoints => "Breakpoints",
        }
    }

    pub(crate) fn usual_height(self) -> f32 {
        match self {
            Self::Collisions => 12.0,
            Self::Source => 2.4,
            Self::Routines | Self::Writes | Self::Memory => 1.8,
            Self::Screen => 1.4,
            Self::Watches | Self::Breakpoints => 0.6,
            Self::Graph => 0.3,
            _ => 1.0,
        }
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            version: VERSION,
            open: [Pane::Screen, Pane::Routines].into(),
            widths: [1.0, 0.55, 1.1, 1.0],
            heights: BTreeMap::new(),
            size: [1280.0, 660.0],
            beam: false,
            boxes: false,
            sound: true,
            mouse_joystick: false,
            restarts_on_save: false,
            hides_collisions: false,
        }
    }
}

impl Layout {
    /// Reads the saved layout. `None` if there is a file that this release cannot read, and so must
    /// not replace.
    pub(crate) fn read(host: &dyn WindowHost) -> Option<Self> {
        match host.kept_file(FILE_NAME).filter(|path| host.exists(path)) {
            Some(path) => Self::parse(&host.files().read(&path).ok()?),
            None => Some(Self::default()),
        }
    }

    pub(crate) fn parse(file: &[u8]) -> Option<Self> {
        let file = cyclescope_text::read_bytes(file);
        let mut layout: Self =
            serde_json::from_slice(&file).ok().filter(|own: &Self| own.version == VERSION)?;
        layout
            .widths
            .iter_mut()
            .chain(layout.heights.values_mut())
            .for_each(|own| *own = own.clamp(0.02, 50.0));
        layout.size = layout.size.map(|side| side.clamp(240.0, 8000.0));
        Some(layout)
    }

    pub(crate) fn write(&self, host: &dyn WindowHost) -> Result<(), String> {
        let Some(path) = host.kept_file(FILE_NAME) else { return Ok(()) };
        host.files()
            .write(&path, &serde_json::to_vec_pretty(self).map_err(|error| error.to_string())?)
    }
}
