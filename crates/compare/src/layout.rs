//! What each address is to the routines: code, a constant or a variable. It is worked out once
//! for a comparison, from the images.

use cyclescope_expr::State;
use cyclescope_image::Contents;
use cyclescope_m6809::{Instruction, Operand};
use cyclescope_machine::FIRST_USUAL_BLOCK;
use cyclescope_machine::addresses::{BLOCK_SIZE, MMU};
use cyclescope_machine::{AddressMap, AreaKind};
use cyclescope_runner::Session;

use crate::outline::Outline;
use crate::{Comparison, Contender, Others};
use cyclescope_flow::AddressSet;
use cyclescope_flow::constants::{self, Roles};
use cyclescope_flow::{Bytes, Search, covered};

pub(crate) struct Layout {
    /// One for each routine.
    pub(crate) images: Vec<ImageLayout>,
    /// What no pointer may read: the routines with their callees, and what the images differ in.
    pub(crate) own_code: AddressSet,
    /// What no pointer may write: that, and all other code.
    pub(crate) code: AddressSet,
    /// The addresses and 16-bit constants in the routines' operands.
    pub(crate) named_words: Vec<u16>,
    /// The addresses alone.
    pub(crate) named_addresses: Vec<u16>,
    /// Whether a return address is on top of the stack. A region may have variables there.
    pub(crate) has_return_address: bool,
}

pub(crate) struct ImageLayout {
    pub(crate) memory: Box<Bytes>,
    pub(crate) loaded: AddressSet,
    pub(crate) variables: AddressSet,
}

impl Layout {
    pub(crate) fn of(comparison: &Comparison) -> Self {
        let contenders = &comparison.contenders;
        let entries = Vec::from_iter(contenders.iter().map(|own| own.call.entry));
        let (mut images, mut own_instructions) = (Vec::<ImageLayout>::new(), Vec::new());
        let mut has_return_address = false;
        let mut all_roles = Vec::<Roles>::new();
        for contender in contenders {
            let (image, memory) = (contender.session.image(), memory_of(&contender.session));
            let loaded = loaded_addresses(&contender.session);
            let is_twin = |own: &Contender| {
                std::ptr::eq(own.session.image(), image) && own.call.bank == contender.call.bank
            };
            let twin = contenders.iter().position(is_twin).and_then(|at| all_roles.get(at));
            let has_ram = loaded.iter().any(|address| contender.session.machine().is_ram(address));
            let is_all_set = comparison.others == Others::Fixed && contender.call.keeps_registers;
            let mut roles = match twin {
                Some(roles) => roles.clone(),
                None if has_ram && is_all_set => {
                    constants::code_alone(image, &memory, &loaded, &entries)
                }
                None if has_ram => crate::roles::roles(
                    contender.session.shared_image(),
                    &memory,
                    &loaded,
                    &entries,
                ),
                None => Roles { code: AddressSet::default(), variables: AddressSet::default() },
            };
            roles.variables.extend(changed_since_loading(&contender.session, &memory));
            if image.contents.loads_through_mmu() {
                // Code in a block that is not mapped now may write any of the data.
                roles.variables.extend(loaded.iter().filter(|&own| !roles.code.contains(own)));
            }
            let direct_page = contender.call.plain_registers(&contender.session).dp;
            let may_enter = |address| loaded.contains(address) && is_inside(contender, address);
            let search =
                Search { memory: &memory, direct_page, follows_calls: true, may_enter: &may_enter };
            has_return_address |= contender.call.exits.is_empty()
                || contender.call.entry_kind.is_interrupt()
                || Search { follows_calls: false, ..search }.returns_from_top(contender.call.entry);
            let instructions = search.from(&[contender.call.entry]).into_values();
            own_instructions.extend(instructions.map(|own| (own, direct_page)));
            images.push(ImageLayout { memory, loaded, variables: roles.variables.clone() });
            all_roles.push(roles);
        }
        share_variables(&mut images);

        let mut own_code = covered(own_instructions.iter().map(|(own, _)| own));
        images.iter().skip(1).for_each(|rival| own_code.extend(images[0].differences(rival)));
        let mut code = own_code.clone();
        all_roles.iter().for_each(|roles| code.merge(&roles.code));
        let named = |with_constants: bool| {
            let word = |(instruction, page): &(Instruction, u8)| match instruction.operand {
                Operand::Word(word) => with_constants.then_some(word),
                Operand::Branch(_) => None,
                _ => instruction.fixed_address(Some(*page)),
            };
            AddressSet::from_iter(own_instructions.iter().filter_map(word)).iter().collect()
        };
        Self {
            images,
            own_code,
            code,
            named_words: named(true),
            named_addresses: named(false),
            has_return_address,
        }
    }
}

impl ImageLayout {
    pub(crate) fn is_constant(&self, address: u16) -> bool {
        self.loaded.contains(address) && !self.variables.contains(address)
    }

    /// The addresses that are constant in either image, and not the same constant in the other.
    fn differences(&self, other: &Self) -> impl Iterator<Item = u16> {
        let constant = |own: &Self, at| own.is_constant(at).then(|| own.memory[usize::from(at)]);
        let loaded = self.loaded.iter().chain(other.loaded.iter());
        loaded.filter(move |&address| constant(self, address) != constant(other, address))
    }
}

/// A byte that two images share is a variable of both, even if only one has the code that writes it.
fn share_variables(images: &mut [ImageLayout]) {
    let variables = images.iter().flat_map(|image| {
        image.variables.iter().map(|address| (address, image.memory[usize::from(address)]))
    });
    for (address, byte) in Vec::from_iter(variables) {
        let has_it = |own: &&mut ImageLayout| {
            own.loaded.contains(address) && own.memory[usize::from(address)] == byte
        };
        for image in images.iter_mut().filter(has_it) {
            image.variables.insert(address);
        }
    }
}

/// A routine's size: the instructions that its entry leads to, without those that it calls.
pub(crate) fn size(contender: &Contender) -> usize {
    let search = Search {
        memory: &memory_of(&contender.session),
        direct_page: contender.call.plain_registers(&contender.session).dp,
        follows_calls: false,
        may_enter: &|address| is_inside(contender, address),
    };
    covered(search.from(&[contender.call.entry]).values()).iter().count()
}

/// A routine's branches and exits.
pub(crate) fn outline(contender: &Contender) -> &Outline {
    contender.outline.get_or_init(|| {
        let Contender { call, session, .. } = contender;
        let (image, direct_page) = (session.image(), call.plain_registers(session).dp);
        Outline::of(call, image, &memory_of(session), &loaded_addresses(session), direct_page)
    })
}

fn is_inside(contender: &Contender, address: u16) -> bool {
    !contender.call.exits.contains(&address)
}

pub(crate) fn memory_of(session: &Session) -> Box<Bytes> {
    mapped_memory(session, &session.machine().address_map())
}

/// What a session's CPU would read.
pub(crate) fn mapped_memory(session: &Session, map: &AddressMap) -> Box<Bytes> {
    let mut bytes = Bytes::new(session.timing());
    for area in &map.areas {
        let (start, end) = (*area.addresses.start(), *area.addresses.end());
        let own = &mut bytes[start.into()..=end.into()];
        match area.kind {
            AreaKind::Ram { physical } => {
                own.copy_from_slice(&session.machine().ram()[physical as usize..][..own.len()]);
            }
            AreaKind::Empty => {
                let pages = own.chunks_mut(0x100).zip((start..=end).step_by(0x100));
                pages.for_each(|(page, first)| page.fill(session.peek(first)));
            }
            _ => own.iter_mut().zip(start..=end).for_each(|(byte, at)| *byte = session.peek(at)),
        }
    }
    bytes
}

/// Each address that a session's image loads into RAM or lays over ROM, with its byte, in order.
/// What went through a CoCo 3's MMU counts only if its block is there now.
pub(crate) fn loaded_bytes(session: &Session) -> impl Iterator<Item = (u16, u8)> {
    let (image, machine) = (session.image(), session.machine());
    let segments = match &image.contents {
        Contents::Binary(segments) => segments,
        Contents::Cartridge(_) => &image.overlays,
    };
    let has_blocks = image.contents.loads_through_mmu() && machine.gime().is_some();
    let mut blocks: [u8; 8] = std::array::from_fn(|slot| FIRST_USUAL_BLOCK + slot as u8);
    let mut is_mapped = move |address: u16, byte: u8| {
        if let Some(block) = blocks.get_mut(usize::from(address.wrapping_sub(MMU.start))) {
            *block = byte;
        }
        let (slot, offset) = (usize::from(address) / BLOCK_SIZE, usize::from(address) % BLOCK_SIZE);
        let stored = (usize::from(blocks[slot]) * BLOCK_SIZE + offset) % machine.ram().len();
        machine.ram_address(address) == Some(stored as u32)
    };
    let all = segments.iter().flat_map(|own| (own.address..=0xFFFF).zip(own.bytes.iter().copied()));
    all.filter(move |&(address, byte)| !has_blocks || is_mapped(address, byte))
}

pub(crate) fn loaded_addresses(session: &Session) -> AddressSet {
    let contents = &session.image().contents;
    let extents = contents.extents().into_iter().filter(|_| !contents.loads_through_mmu());
    let extents = extents.flatten().map(|address| address as u16);
    extents.chain(loaded_bytes(session).map(|(address, _)| address)).collect()
}

/// What a program has written on the way to a moment is no constant.
fn changed_since_loading(session: &Session, memory: &Bytes) -> Vec<u16> {
    let last_loaded = std::collections::BTreeMap::from_iter(loaded_bytes(session));
    let changed = last_loaded.into_iter().filter(|&(at, byte)| memory[usize::from(at)] != byte);
    changed.map(|(address, _)| address).collect()
}
