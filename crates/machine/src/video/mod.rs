//! Video: the SAM's counter fetches bytes, and the VDG turns them into a picture.

mod beam;
mod counter;
mod font;
mod geometry;
mod mode;
mod pattern;
mod picture;
mod renderer;
mod source;
mod vdg;

pub use beam::Beam;
pub use geometry::Geometry;
pub use mode::VideoMode;
pub use picture::{Artifacts, Picture};
pub(crate) use renderer::Video;
pub use source::PixelSource;
