//! End-to-end tests of the real binary.

mod asm;
mod bad_input;
mod boxes;
mod call;
mod cavern;
mod collision;
mod compare;
mod compare_specs;
mod dap;
mod dap_bad_input;
mod dap_editor;
mod disasm;
mod examples;
mod firmware;
mod game;
mod input;
mod known;
mod loading;
mod mame;
mod meteors;
mod needs;
mod patch;
mod probes;
mod profile;
mod profile_checks;
mod profile_idioms;
mod profile_page;
mod profile_views;
mod projects;
mod services;
mod support;
#[cfg(feature = "window")]
mod window;
