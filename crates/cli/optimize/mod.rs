//! The parts of `optimize`: its options, a whole program's profile, its reports and its files.

pub(crate) mod fields;
pub(crate) mod options;
pub(crate) mod report;
pub(crate) mod saving;
