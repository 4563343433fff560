//! From a program's bytes and source to a task.

pub(crate) mod delays;
pub(crate) mod extent;
pub(crate) mod lift;
pub(crate) mod outside;
pub(crate) mod references;
pub(crate) mod room;
pub(crate) mod subject;
pub(crate) mod task;
