//! Following a whole program's paths, from every place at which it may be entered.

use cyclescope_m6809::Flow;

use crate::address_set::AddressSet;
use crate::caveat::Cause;
use crate::paths::code::Code;
use crate::paths::state::State;
use crate::paths::value::{Base, Byte, FAR, Word};
use crate::paths::{Node, Paths, Turn, Unrolling};
use crate::program::Program;
use crate::search::{self, covered};

/// Enough for the rows of a sprite or the bytes of a small buffer.
const MAX_PASSES: u16 = 32;
/// How often paths are followed again because they were seen to patch more code.
const MAX_ROUNDS: usize = 4;

pub(super) struct Followed {
    pub(super) nodes: Vec<Node>,
    /// The first node of each interrupt handler.
    pub(super) handlers: Vec<usize>,
    /// The bytes of the instructions that were reached.
    pub(super) code: AddressSet,
}

/// `None` if there are too many paths. Loops that step through `variables` go pass by pass.
pub(super) fn follow(program: &Program, variables: &AddressSet) -> Option<Followed> {
    let loaded = program.loaded;
    let mut code = Code {
        memory: loaded.memory,
        readable: loaded.addresses,
        written: program.survey.written.iter().filter(|&own| loaded.ram.contains(own)).collect(),
        steady: &program.steady,
        rom: &AddressSet::default(),
        targets: &program.survey.targets,
        direct_page: 0,
    };
    let is_variable = |address: u16| {
        let is_constant =
            loaded.addresses.contains(address) && !program.survey.written.contains(address);
        variables.contains(address) && !is_constant
    };
    // After its last pass a pointer lies just past its variable.
    let is_wanted = &|pointer: Word| {
        let address = pointer.offset_from(Base::Zero);
        address.is_some_and(|own| is_variable(own) || is_variable(own.wrapping_sub(1)))
    };
    for _ in 0..MAX_ROUNDS {
        let followed = [MAX_PASSES, 0].into_iter().find_map(|max_passes| {
            from_every_start(program, Paths::new(&code, Unrolling { max_passes, is_wanted }, &[]))
        })?;
        let patched = patched(&followed).filter(|&own| loaded.ram.contains(own));
        if Vec::from_iter(patched).into_iter().filter(|&own| code.written.insert(own)).count() == 0
        {
            return Some(followed);
        }
    }
    None
}

fn from_every_start(program: &Program, mut paths: Paths) -> Option<Followed> {
    let (image, survey) = (program.loaded.image, &program.survey);
    let start = |paths: &mut Paths, at| paths.follow(at, &State::unknown(program.direct_page(at)));
    // A file of routines has no entry, and its first routine only stands in for one.
    if image.exec.is_some() || !program.callers().contains_key(&image.entry) {
        let dp = if image.lines.all().is_empty() {
            Byte::number(0)
        } else {
            program.direct_page(image.entry)
        };
        paths.follow(image.entry, &State::unknown(dp))?;
    }
    let handlers = program.handlers.iter().map(|&own| start(&mut paths, own));
    let handlers = handlers.collect::<Option<_>>()?;
    for address in program.not_jumped_to() {
        start(&mut paths, address)?;
    }
    // Code that nothing seems to reach may be reached all the same.
    let known =
        program.instructions().map(|own| own.address).filter(|&own| survey.code.contains(own));
    let heads = program.heads().into_iter().filter(|&own| survey.code.contains(own));
    for address in heads.chain(known).chain(program.entries.iter().copied()) {
        if !paths.reached.contains(address) {
            start(&mut paths, address)?;
        }
    }
    let mut code = reached_code(program, &paths);
    for guess in program.heads() {
        if !code.contains(guess) && !is_padding(program, guess) {
            start(&mut paths, guess)?;
            code = reached_code(program, &paths);
        }
    }
    let is_lost = |node: &Node| {
        matches!(
            node.turn,
            Some(
                Turn::Lost(Cause::ComputedJump | Cause::Stack | Cause::PatchedCode)
                    | Turn::Calls(Cause::ComputedJump)
            )
        )
    };
    if paths.nodes.iter().any(is_lost) {
        for &address in &survey.taken {
            start(&mut paths, address)?;
        }
    }
    let mut started = AddressSet::default();
    while let Some(&address) = paths.recursive.iter().find(|&&own| !started.contains(own)) {
        started.insert(address);
        start(&mut paths, address)?;
    }
    Some(Followed { code: reached_code(program, &paths), nodes: paths.nodes, handlers })
}

/// Whether bytes that could be code only return, as much data does, so that they call nothing.
fn is_padding(program: &Program, address: u16) -> bool {
    program.survey.instructions[&address].flow(None) == Flow::Return
}

fn reached_code(program: &Program, paths: &Paths) -> AddressSet {
    let decoded = paths.reached.iter().filter_map(|own| search::decode(own, program.loaded.memory));
    covered(&Vec::from_iter(decoded))
}

/// The code that is written through a pointer that starts in it.
fn patched(followed: &Followed) -> impl Iterator<Item = u16> {
    let is_code = |address: &u16| followed.code.contains(*address);
    let stores = followed.nodes.iter().flat_map(|node| &node.step.stores);
    stores.flat_map(move |store| match store.address.bounds() {
        Some((Base::Zero, low, high)) => {
            let last = (high + i32::from(store.length) - 1).min(0xFFFF) as u16;
            match low {
                _ if low == high => Vec::from_iter((low as u16..=last).filter(is_code)),
                _ if low == -FAR => (0..=last).rev().take_while(is_code).collect(),
                _ => (low as u16..=last).take_while(is_code).collect(),
            }
        }
        _ => Vec::new(),
    })
}
