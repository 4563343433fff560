//! A routine as a list of lines that can be edited, and what follows from its text alone.

pub(crate) mod clean;
pub(crate) mod layout;
pub(crate) mod line;
pub(crate) mod liveness;
pub(crate) mod names;
pub(crate) mod opcodes;
pub(crate) mod readability;
pub(crate) mod routine;
pub(crate) mod task;
pub(crate) mod value;
