//! Loading the program that `launch` names.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use cyclescope_debugger::{Console, Debugger};
use serde::Deserialize;

use super::sources::{Conventions, SourceFiles};
use crate::arguments::one_line;
use crate::builtin::Example;
use crate::commands::debug::Target;
use crate::desk::Desk;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Launch {
    program: String,
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<String>,
    #[serde(default)]
    pub(super) stop_on_entry: bool,
    #[serde(default)]
    pub(super) no_debug: bool,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Words {
    #[command(flatten)]
    target: Target,
}

pub(super) struct Program {
    pub(super) launch: Launch,
    pub(super) debugger: Debugger,
    pub(super) console: Console,
    pub(super) desk: Desk,
    pub(super) files: SourceFiles,
}

impl Program {
    pub(super) fn open(launch: Launch, home: &Path, conventions: Conventions) -> Result<Self> {
        /// Requests cancel commands here, so the desk's own flag is never set.
        static NEVER: AtomicBool = AtomicBool::new(false);
        let directory = home.join(Conventions::path(launch.cwd.as_deref().unwrap_or(".")));
        std::env::set_current_dir(&directory)
            .with_context(|| format!("cannot use {} as `cwd`", directory.display()))?;

        let program = Conventions::path(&launch.program).to_string_lossy().into_owned();
        let words = [launch.args.as_slice(), &["--".into(), program.clone()]].concat();
        for part in words.iter().flat_map(|word| word.split(['=', ':'])) {
            refuse_stream(Path::new(part))?;
        }
        let Words { target } = Words::try_parse_from(words)
            .map_err(|error| anyhow!("`args`: {}", one_line(&error)))?;
        let (debugger, desk) = target.open(&NEVER)?.map_err(anyhow::Error::msg)?;

        let image = PathBuf::from_iter(program.split(':').next());
        let is_example = Example::named(&image).is_some() && !image.is_file();
        let files = SourceFiles::new(debugger.sources(), is_example, conventions);
        Ok(Self { launch, console: Console::new(&debugger), debugger, desk, files })
    }
}

/// Standard input and output carry the protocol, and a read from any other pipe could hang.
pub(super) fn refuse_stream(path: &Path) -> Result<()> {
    let is_special = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    let is_ours = ["/dev/stdin", "/dev/stdout", "/dev/fd"].iter().any(|own| path.starts_with(own));
    ensure!(!is_special && !is_ours, "{}: it is a device or a pipe; name a file", path.display());
    Ok(())
}
