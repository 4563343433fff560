//! The state of one session with an editor.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::breakpoints::Breakpoints;
use crate::client::Client;
use crate::program::Program;
use crate::resumable::ResumableMotion;
use crate::sources::{Conventions, is_same_file};

const NOT_LAUNCHED: &str = "no program is loaded; send `launch` first";

pub(crate) struct Server<'a> {
    pub(crate) client: &'a Client<'a>,
    pub(crate) program: Option<Program>,
    pub(crate) breakpoints: Breakpoints,
    /// The motion under way, if the program is running.
    pub(crate) run: Option<ResumableMotion>,
    pub(crate) initialize: Initialize,
    pub(crate) is_configured: bool,
    pub(crate) is_terminated: bool,
    /// Whether a waiting `pause` has ended a console command, and so has had its `stopped` event.
    pub(crate) is_pause_announced: bool,
    /// The references that the editor has read memory by, with their addresses.
    pub(crate) viewed_memory: Vec<(String, i64)>,
    /// The folder that the adapter started in. A relative `cwd` starts from it.
    pub(crate) home: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Initialize {
    #[serde(flatten)]
    pub(crate) conventions: Conventions,
    pub(crate) supports_invalidated_event: bool,
    pub(crate) supports_memory_event: bool,
}

impl<'a> Server<'a> {
    pub(crate) fn new(client: &'a Client<'a>) -> Self {
        Self {
            client,
            program: None,
            breakpoints: Breakpoints::default(),
            run: None,
            initialize: Initialize::default(),
            is_configured: false,
            is_terminated: false,
            is_pause_announced: false,
            viewed_memory: Vec::new(),
            home: starting_folder(),
        }
    }

    pub(crate) fn program(&mut self) -> Result<&mut Program> {
        self.program.as_mut().context(NOT_LAUNCHED)
    }

    pub(crate) fn terminate(&mut self) {
        self.program = None;
        self.run = None;
        self.is_terminated = true;
        self.client.event("terminated", Value::Null);
    }
}

/// The current folder, by the path that the editor's shell took to it if that is known.
fn starting_folder() -> PathBuf {
    let real = std::env::current_dir().unwrap_or_default();
    let logical = std::env::var_os("PWD").map(PathBuf::from);
    logical.filter(|own| own.is_absolute() && is_same_file(own, &real)).unwrap_or(real)
}
