//! Telling an image's constants from its variables, without running it.
//!
//! A byte is a variable if any code of the image writes it, directly or through a pointer that was
//! made from its address. In doubt it is a variable: that can only make a comparison stricter.

mod copies;
mod halves;
mod pointer;
mod pointer_walk;
mod program;
mod solver;
pub(crate) mod survey;

use cyclescope_image::Image;

use crate::address_set::AddressSet;
use crate::search::{self, Bytes};
use program::Program;

/// What an image's loaded bytes are.
#[derive(Clone)]
pub struct Roles {
    /// Those that are known to be instructions.
    pub code: AddressSet,
    /// Those that some code may write.
    pub variables: AddressSet,
}

/// `loaded` is the addresses of the image's bytes, and `entries` more places where code starts.
pub fn roles(image: &Image, memory: &Bytes, loaded: &AddressSet, entries: &[u16]) -> Roles {
    let mut program = Program::new(image, memory, loaded, entries);
    let solution = solver::solve(&mut program);
    let mut variables =
        AddressSet::from_iter(loaded.iter().filter(|&at| solution.written.contains(at)));
    if solution.has_given_up {
        let code = search::covered(program.instructions.values());
        variables.extend(loaded.iter().filter(|&address| !code.contains(address)));
    }
    Roles { variables, code: program.code.clone() }
}

/// The same, for when it does not matter what is constant.
pub fn code_alone(image: &Image, memory: &Bytes, loaded: &AddressSet, entries: &[u16]) -> Roles {
    Roles {
        code: Program::new(image, memory, loaded, entries).code,
        variables: AddressSet::default(),
    }
}
