//! `dap`: the debugger, for an editor that talks on standard input and output.

use std::io;

use anyhow::Result;

use super::Outcome;
use crate::dap::{Client, Server};

pub(crate) fn dap() -> Result<Outcome> {
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match Server::new(&Client::on_standard_streams()).serve() {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => Err(error),
        _ => Ok(Outcome::Fine),
    }
}
