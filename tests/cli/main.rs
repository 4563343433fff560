//! End-to-end tests of the real binary.

mod asm;
mod bad_input;
mod bare;
mod basic;
mod boxes;
mod call;
mod capture;
mod cavern;
mod coco3;
mod collision;
mod compare;
mod compare_against;
mod compare_builds;
mod compare_equal;
mod compare_evidence;
mod compare_handlers;
mod compare_live;
mod compare_lockstep;
mod compare_properties;
mod compare_specs;
mod contract;
mod damaged_states;
mod dap;
mod dap_bad_input;
mod dap_editor;
mod dap_stops;
mod debug;
mod debug_states;
mod debug_terminal;
#[cfg(feature = "window")]
mod desktop;
mod disasm;
mod disks;
mod examples;
mod firmware;
mod floats;
mod game;
mod hd6309;
mod input;
mod install;
#[cfg(target_os = "linux")]
mod interrupt;
mod known;
mod listings;
mod liveness_properties;
mod loading;
mod mame;
mod manual;
mod media;
mod meteors;
mod needs;
mod odd_files;
mod optimize;
mod optimize_programs;
mod optimize_properties;
#[cfg(target_os = "linux")]
mod outputs;
mod patch;
mod probes;
mod profile;
mod profile_checks;
mod profile_idioms;
mod profile_jumps;
mod profile_page;
mod profile_views;
mod programs;
mod projects;
mod prove;
mod prove_properties;
mod random_cartridges;
mod rewrites;
mod services;
mod shells;
mod skipped_steps;
mod support;
mod symbol_files;
mod symbol_names;
mod tapes;
mod time_travel;
#[cfg(feature = "window")]
mod window;
#[cfg(feature = "window")]
mod window_jobs;
#[cfg(feature = "window")]
mod window_systems;
