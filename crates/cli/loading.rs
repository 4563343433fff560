//! From the words on the command line to a booted machine.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use cyclescope_assembler::{Loader, Options};
use cyclescope_image::{Image, LoadOptions};
use cyclescope_runner::{Ending, Rom, Script, Session, Setup};

use crate::arguments::{Assembling, Loading, Starting};
use crate::builtin::{self, Builtin, Example};
use crate::files::{self, Disk};
use crate::terminal;

/// Ten minutes of play: how long to wait for an address when no `--frames` says.
pub(crate) const PATIENCE_FIELDS: u64 = 36_000;

/// A program at its entry, with the files that were read for it.
pub(crate) struct Loaded {
    pub(crate) session: Session,
    pub(crate) inputs: Vec<PathBuf>,
}

/// Where an IMAGE's bytes come from. A file wins over an example of the same name.
pub(crate) struct Origin {
    pub(crate) path: PathBuf,
    is_builtin: bool,
}

impl Origin {
    pub(crate) fn of(image: &Path) -> Self {
        match Example::named(image).filter(|_| !image.is_file()) {
            Some(example) => Self { path: example.source(), is_builtin: true },
            None => Self { path: image.to_owned(), is_builtin: false },
        }
    }

    pub(crate) fn exists(&self) -> bool {
        self.is_builtin || self.path.exists()
    }

    pub(crate) fn loader(&self) -> &'static dyn Loader {
        if self.is_builtin { &Builtin } else { &Disk }
    }

    /// Those of `files` that are the user's.
    pub(crate) fn on_disk(&self, files: &[PathBuf]) -> Vec<PathBuf> {
        if self.is_builtin { Vec::new() } else { files.to_vec() }
    }
}

impl Assembling {
    pub(crate) fn options(&self) -> Options {
        Options {
            dialect: self.dialect.unwrap_or_default(),
            defines: self.defines.clone(),
            include_dirs: self.include_dirs.clone(),
        }
    }
}

pub(crate) fn load(image: &Path, loading: &Loading, starting: &Starting) -> Result<Loaded> {
    let origin = Origin::of(image);
    let mut options = LoadOptions::default();
    (options.assembler, options.load, options.exec) =
        (loading.assembling.options(), loading.load, loading.exec);
    let program = Image::load(&origin.path, &options, origin.loader())?;
    terminal::diagnostics(&program.warnings);

    let mut inputs = [origin.on_disk(&program.files), loading.roms.clone()].concat();
    let mut session =
        Session::start(&setup(loading)?, program).with_context(|| image.display().to_string())?;
    if let Some(path) = &starting.input {
        session
            .play(Script::parse(&files::read(path)?).with_context(|| path.display().to_string())?);
        inputs.push(path.clone());
    }
    Ok(Loaded { session, inputs })
}

fn setup(loading: &Loading) -> Result<Setup> {
    let model = loading.machine.unwrap_or_default();
    let rom = if loading.roms.is_empty() {
        builtin::firmware(model)?
    } else {
        let roms = loading.roms.iter().map(|path| Ok((path.clone(), files::read(path)?)));
        Rom::basic(model, &roms.collect::<Result<Vec<_>>>()?)?
    };
    let mut setup = Setup::new(model, rom);
    setup.ram = loading.ram.unwrap_or(setup.ram);
    Ok(setup)
}

/// Runs to `--after`, if it was given. Returns the finding if the program does not get there.
pub(crate) fn run_to_start(session: &mut Session, starting: &Starting) -> Result<Option<String>> {
    let Some(text) = &starting.after else { return Ok(None) };
    let after = session.breakpoint(text).map_err(|error| anyhow!("--after {text}: {error}"))?;
    if session.is_at(&after) {
        return Ok(None);
    }
    let ending = session.run_to(session.start_of_field(PATIENCE_FIELDS), Some(&after), &mut ());
    Ok((ending != Ending::Reached).then(|| {
        session.explain(ending).unwrap_or_else(|| {
            format!(
                "--after {text} was not reached in {PATIENCE_FIELDS} fields; it may need --input"
            )
        })
    }))
}
