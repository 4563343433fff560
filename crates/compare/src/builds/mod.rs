//! Comparing two builds of a program by name, wherever their parts lie.
//!
//! Each build is cut into blocks, which are matched by label. The new blocks are then laid into the
//! old build's image, so that every method sees two routines over the same addresses. What that
//! could hide is a doubt, which ends as a finding or a refusal. docs/builds.md has the rules.

mod blocks;
mod bounds;
mod changes;
mod doubts;
mod encode;
mod image;
mod lockstep;
mod matched;
mod pair;
mod placement;
mod pointers;
mod program;
mod references;
mod rival;
mod room;

pub use changes::{ChangedRoutine, Changes, Unplaced};
pub use lockstep::{Lockstep, Parting, Timing, Writer};
pub use matched::Builds;
pub use rival::Rival;
