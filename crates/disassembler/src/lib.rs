//! Turns a program into lwasm source that assembles back to the same bytes.
//!
//! Telling code from data is guesswork, but the bytes never depend on a guess: every line is
//! written so that it has only one encoding.

mod data;
mod flow;
mod instruction;
mod known;
mod layout;
mod listing;
mod names;
mod single;
mod source;
mod syntax;
mod values;

use cyclescope_image::Image;

pub use listing::{Block, Disassembly, Equate, Line};
pub use single::{Decoded, decode};

/// What an image does not say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// More places where code starts.
    pub entries: &'a [Entry],
    /// Whether firmware entry points are the Dragon's rather than the Color Computer's.
    pub is_dragon: bool,
}

/// A place where code starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The cartridge bank, else 0.
    pub bank: usize,
    /// The address.
    pub address: u16,
}

/// Disassembles an image, in time linear in its size.
pub fn disassemble(image: &Image, options: &Options) -> Disassembly {
    let layout = layout::Layout::of(image);
    let flow = flow::Flow::trace(&layout, image, options.entries);
    listing::list(&layout, &flow, image, options)
}
