//! `dap`: the debugger, for an editor that talks on standard input and output.

use anyhow::Result;

use super::Outcome;
use crate::dap::{Client, Server};

pub(crate) fn dap() -> Result<Outcome> {
    Server::new(&Client::on_standard_streams()).serve().map(|()| Outcome::Fine)
}
