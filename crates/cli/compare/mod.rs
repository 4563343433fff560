//! The parts of `compare`: from words and specs to a comparison, and from its result to reports.

mod block;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod method;
pub(crate) mod plan;
mod reproduce;
pub(crate) mod setup;
mod spec;
pub(crate) mod text;
pub(crate) mod view;
