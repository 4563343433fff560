//! One module for each command: its arguments, its work and its report.

pub(crate) mod asm;
pub(crate) mod call;
pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod contract;
pub(crate) mod dap;
pub(crate) mod debug;
pub(crate) mod disasm;
pub(crate) mod examples;
pub(crate) mod info;
pub(crate) mod man;
pub(crate) mod optimize;
pub(crate) mod run;

/// How a command that met no error ended.
pub(crate) enum Outcome {
    Fine,
    /// Something about the user's program that a script should notice.
    Finding(String),
}

impl From<Option<String>> for Outcome {
    fn from(finding: Option<String>) -> Self {
        finding.map_or(Self::Fine, Self::Finding)
    }
}
