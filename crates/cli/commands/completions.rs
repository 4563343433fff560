//! `completions`: a shell's script for the Tab key.

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

use super::Outcome;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

pub(crate) fn completions(arguments: &Arguments, mut program: Command) -> Result<Outcome> {
    // The library panics if it cannot write, so it gets a buffer and not standard output.
    let mut script = Vec::new();
    let name = program.get_name().to_owned();
    clap_complete::generate(arguments.shell, &mut program, name, &mut script);
    terminal::report(&String::from_utf8(script)?)?;
    Ok(Outcome::Fine)
}
