//! The parts of `compare`: from its options to a comparison, and from the result to reports.

pub(crate) mod builds;
mod conditions;
mod evidence;
mod histogram;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod method;
pub(crate) mod options;
mod places;
mod reproduce;
pub(crate) mod text;
pub(crate) mod view;
