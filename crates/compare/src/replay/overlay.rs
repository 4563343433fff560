//! Laying one build of a program over a moment of another.

use std::collections::BTreeMap;

use cyclescope_expr::State;
use cyclescope_image::{Contents, Image, Symbol, SymbolKind};
use cyclescope_runner::Session;

use crate::{CompareError, Contender, layout};

/// The bytes in which a rival's program differs from the first's.
pub(super) fn overlay(
    first: &Contender,
    rival: &Contender,
) -> Result<Vec<(u16, u8)>, CompareError> {
    let (base, own) = (first.session.image(), rival.session.image());
    // A patch may give a name to a table of its own.
    let has_own_layout = base.path != own.path && rival.real_addresses.is_empty();
    let is_moved = |symbol: &&Symbol| has_own_layout && is_data(own, symbol);
    let mut values = BTreeMap::<&str, Vec<i32>>::new();
    for symbol in base.symbols.all() {
        values.entry(&symbol.name).or_default().push(symbol.value);
    }
    for symbol in own.symbols.all().iter().filter(is_moved) {
        let places = values.get(symbol.name.as_str()).map_or(&[][..], Vec::as_slice);
        if let Some(other) = places.first().filter(|_| !places.contains(&symbol.value)) {
            return Err(rival.unfit(format!(
                "{} is at ${:04X} in {} but at ${other:04X} in {}, so they cannot share a state; put both routines in one build, or use --patch",
                symbol.name, symbol.value, own.path.display(), base.path.display(),
            )));
        }
    }
    changed_bytes(&first.session, &rival.session).ok_or_else(|| {
        rival.unfit("a replay cannot lay one build over another that loads through the MMU; put both routines in one build")
    })
}

/// A moment of one build of a program, with the bytes of another that has the same layout, such
/// as the same program with a patch. `build` has not been started.
pub fn rebuilt_at(moment: &Session, build: &Session) -> Option<Session> {
    let mut session = build.with_state(&moment.state())?;
    for (address, byte) in changed_bytes(moment, build)? {
        session.machine_mut().poke(address, byte);
        // Only the firmware cannot be changed here.
        (session.peek(address) == byte).then_some(())?;
    }
    Some(session)
}

/// Where the files agree, a running program's byte is the one to keep: it may be a variable.
/// `None` if an address is not enough to say where a byte belongs.
fn changed_bytes(base: &Session, build: &Session) -> Option<Vec<(u16, u8)>> {
    let [old, new] = [base, build].map(|own| &own.image().contents);
    if old.loads_through_mmu() || new.loads_through_mmu() {
        return (old == new).then(Vec::new);
    }
    let old = file_bytes(base);
    let new = file_bytes(build).into_iter();
    Some(new.filter(|(address, byte)| old.get(address) != Some(byte)).collect())
}

/// A label that is not known to be code's.
fn is_data(image: &Image, symbol: &Symbol) -> bool {
    let Ok(address) = u16::try_from(symbol.value) else { return false };
    let is_loaded = || image.contents.extents().iter().any(|at| at.contains(&address.into()));
    symbol.kind != SymbolKind::Constant
        && image.lines.at(address).map_or_else(|| !is_loaded(), |line| !line.is_instruction)
}

/// The byte that an image has for each of its addresses, in its first bank.
fn file_bytes(session: &Session) -> BTreeMap<u16, u8> {
    let image = session.image();
    let rom = match &image.contents {
        Contents::Cartridge(rom) => &rom[..],
        Contents::Binary(_) => &[],
    };
    let window = image.contents.extents().into_iter().flatten().map(|address| address as u16);
    window.zip(rom.iter().copied()).chain(layout::loaded_bytes(session)).collect()
}
