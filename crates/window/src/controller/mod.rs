//! What the window does, apart from how it looks.
//!
//! `state.rs` defines the [`Controller`], and the other files add its methods by subject.

mod collision_view;
mod commands;
mod comparison;
mod files;
mod hits;
mod jobs;
mod loaded;
mod loading;
mod methods;
mod replay;
mod routine_job;
mod state;
mod time;

pub(crate) use state::{Controller, Mode};
