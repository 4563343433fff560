//! `dap`: the debugger, for an editor that talks on standard input and output.

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use cyclescope_assembler::Loader;
use cyclescope_dap::{Launched, Launcher};

use super::Outcome;
use super::debug::Target;
use crate::arguments::one_line;
use crate::builtin::{Builtin, Example};

/// A `launch` request's `args` and `program`, which are those of `debug`.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct LaunchArguments {
    #[command(flatten)]
    target: Target,
}

/// Loads programs as `debug` does.
struct DebugLauncher;

pub(crate) fn dap() -> Result<Outcome> {
    cyclescope_dap::serve(io::stdin(), io::stdout(), &DebugLauncher)?;
    Ok(Outcome::Fine)
}

impl Launcher for DebugLauncher {
    fn launch(&self, program: &str, args: &[String]) -> Result<Launched, String> {
        let words = args.iter().map(String::as_str).chain(["--", program]);
        let LaunchArguments { target } = LaunchArguments::try_parse_from(words)
            .map_err(|error| format!("`args`: {}", one_line(&error)))?;
        let (debugger, files) = target.open().map_err(|error| format!("{error:#}"))??;

        let image = PathBuf::from_iter(program.split(':').next());
        let is_example = Example::named(&image).is_some() && !image.is_file();
        let built_in =
            debugger.sources().files().filter(|file| is_example && Builtin.read(file).is_ok());
        let built_in_sources = built_in.cloned().collect();
        Ok(Launched { debugger, file_access: Box::new(files), built_in_sources })
    }
}
