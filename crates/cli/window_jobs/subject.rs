//! The routine that a job is about, and its program.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cyclescope_machine::Artifacts;
use cyclescope_runner::Session;

use crate::arguments::{Loading, Starting};
use crate::loading::{self, Loaded};

pub(crate) struct Subject {
    pub(crate) image: PathBuf,
    pub(crate) loading: Loading,
    pub(crate) input: Option<PathBuf>,
    /// The version in the window, and the one before it.
    pub(crate) shown: Session,
    pub(crate) earlier: Option<Session>,
    pub(crate) entry: u16,
    pub(crate) artifacts: Artifacts,
}

impl Subject {
    pub(super) fn at_entry(&self) -> Starting {
        Starting { input: self.input.clone(), ..Starting::default() }
    }

    pub(super) fn load(&self) -> Result<Loaded> {
        let loaded = loading::load_again(&self.image, &self.loading, &self.at_entry())?;
        ensure!(
            loaded.session.image().contents == self.shown.image().contents,
            "{}: it has changed since the window loaded it; try again",
            self.image.display()
        );
        Ok(loaded)
    }

    /// The routine, as a user would name it.
    pub(super) fn name(&self) -> String {
        let label = self.shown.label_of(self.entry);
        let label =
            label.filter(|name| self.shown.address(name).is_ok_and(|own| own == self.entry));
        label.map_or_else(|| format!("0x{:04X}", self.entry), String::from)
    }
}
