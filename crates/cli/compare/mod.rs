//! The parts of `compare`: from its options to a comparison, and from the result to reports.

pub(crate) mod builds;
pub(crate) mod changed;
mod changed_view;
pub(crate) mod conditions;
mod evidence;
mod histogram;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod live;
pub(crate) mod lockstep;
pub(crate) mod method;
pub(crate) mod options;
mod places;
mod programs;
mod reproduce;
pub(crate) mod text;
pub(crate) mod view;
