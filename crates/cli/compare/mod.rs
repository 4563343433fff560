//! The parts of `compare`: from its options to a comparison, and from the result to reports.

pub(crate) mod builds;
pub(crate) mod changed;
pub(crate) mod changed_view;
pub(crate) mod conditions;
#[cfg(feature = "window")]
mod counterexample;
mod evidence;
mod histogram;
pub(crate) mod json;
mod listing;
pub(crate) mod live;
pub(crate) mod lockstep;
pub(crate) mod method;
pub(crate) mod options;
pub(crate) mod page;
mod places;
mod plot;
pub(crate) mod programs;
mod reproduce;
pub(crate) mod text;
pub(crate) mod view;
