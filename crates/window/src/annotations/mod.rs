//! What a source asks the window to show, in comments that start with `;!`.
//! docs/annotations.md has the language.

mod checks;
mod outlines;
mod pictures;
mod program;
mod shortcuts;
mod syntax;

pub(crate) use checks::{Check, Pixels};
pub(crate) use pictures::PictureNote;
pub(crate) use program::Annotations;
