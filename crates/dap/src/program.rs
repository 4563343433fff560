//! The program that `launch` names, once it is loaded.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cyclescope_debugger::{Console, Debugger, FileAccess};
use serde::Deserialize;
use serde_json::Value;

use crate::launcher::{Launched, Launcher};
use crate::sources::{Conventions, SourceFiles};

/// The arguments of a `launch` request.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Launch {
    program: String,
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<String>,
    #[serde(default)]
    pub(crate) stop_on_entry: bool,
    #[serde(default)]
    pub(crate) no_debug: bool,
}

pub(crate) struct Program {
    pub(crate) launch: Launch,
    pub(crate) debugger: Debugger,
    pub(crate) console: Console,
    pub(crate) file_access: Box<dyn FileAccess>,
    pub(crate) files: SourceFiles,
}

impl Program {
    /// `home` is the folder that a relative `cwd` starts from.
    pub(crate) fn open(
        launch: Launch,
        launcher: &dyn Launcher,
        home: &Path,
        conventions: Conventions,
    ) -> Result<Self> {
        let directory = home.join(Conventions::path(launch.cwd.as_deref().unwrap_or(".")));
        std::env::set_current_dir(&directory)
            .with_context(|| format!("cannot use {} as `cwd`", directory.display()))?;

        let program = Conventions::path(&launch.program).to_string_lossy().into_owned();
        for part in launch.args.iter().chain([&program]).flat_map(|word| word.split(['=', ':'])) {
            refuse_stream(Path::new(part))?;
        }
        let Launched { debugger, file_access, built_in_sources } =
            launcher.launch(&program, &launch.args).map_err(anyhow::Error::msg)?;
        let files =
            SourceFiles::new(debugger.sources(), &built_in_sources, &directory, conventions);
        Ok(Self { launch, console: Console::new(&debugger), debugger, file_access, files })
    }

    /// The source and the line that made the byte at an address.
    pub(crate) fn position(&self, address: u16) -> Option<(Value, u32)> {
        let line = self.debugger.session().image().lines.at(address)?;
        let number = line.number.saturating_sub(self.files.lines_behind());
        Some((self.files.describe(&line.file)?, number))
    }
}

/// Standard input and output carry the protocol, and a read from any other pipe could hang.
pub(crate) fn refuse_stream(path: &Path) -> Result<()> {
    let is_special = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    let is_ours = ["/dev/stdin", "/dev/stdout", "/dev/fd"].iter().any(|own| path.starts_with(own));
    ensure!(!is_special && !is_ours, "{}: it is a device or a pipe; name a file", path.display());
    Ok(())
}
