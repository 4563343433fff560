//! The RAM that only the program's own code reads. The video reads the rest, or may.

use std::collections::BTreeSet;

use cyclescope_image::SymbolKind;
use cyclescope_m6809::{IndexForm, Instruction, Operand, Operation};
use cyclescope_machine::addresses::{DEVICES, SAM};

use crate::address_set::AddressSet;
use crate::program::Program;

/// The SAM's bits V0 to V2 and F0 to F6 are each set by a write to an odd address, from these.
const SET_MODE: u16 = SAM.start + 1;
const SET_OFFSET: u16 = SAM.start + 7;
/// A write here puts other RAM at the lower 32K.
const SET_PAGE: u16 = 0xFFD5;
/// The screen starts at a multiple of this, and the smallest is this long.
const SCREEN_UNIT: usize = 0x200;
const LARGEST_SCREEN: usize = 0x1800;
/// The offset of the text screen, at which a program starts.
const FIRST_OFFSET: usize = 2;
/// The firmware's own handlers and their variables.
const SYSTEM_VARIABLES: std::ops::Range<u16> = 0x0100..0x0120;
/// A label over no more than this is not a screen's.
const SMALL_OBJECT: usize = 0x100;

pub(super) fn unseen_ram(program: &Program) -> AddressSet {
    let ram = program.loaded.ram;
    if ram.contains(DEVICES.start) {
        return ram.clone();
    } else if program.survey.named_writes.contains(SET_PAGE) {
        return AddressSet::default();
    }
    let unseen: AddressSet = match screens(program) {
        Some(screens) => ram.iter().filter(|&own| !screens.contains(own)).collect(),
        None => small_objects(program).iter().filter(|&own| ram.contains(own)).collect(),
    };
    unseen.iter().filter(|own| !SYSTEM_VARIABLES.contains(own)).collect()
}

/// All that the SAM can be made to show, if the program writes to it only by name.
fn screens(program: &Program) -> Option<AddressSet> {
    let points_at_sam = |own: &Instruction| match own.operand {
        Operand::Word(word) => {
            matches!(own.operation(), Operation::Load16(_)) && SAM.contains(&word)
        }
        Operand::Indexed(indexed) => {
            matches!(indexed.form, IndexForm::Offset { offset, bits: 16 } if SAM.contains(&offset.cast_unsigned()))
        }
        _ => false,
    };
    let is_set = |first: u16, bit: u16| program.survey.named_writes.contains(first + 2 * bit);
    let sets_any =
        (0..3).any(|bit| is_set(SET_MODE, bit)) || (0..7).any(|bit| is_set(SET_OFFSET, bit));
    // A program that sets nothing may be shown on a screen that BASIC has set up.
    if !sets_any || program.instructions().any(points_at_sam) {
        return None;
    }
    let set_bits = (0..7).filter(|&bit| is_set(SET_OFFSET, bit)).map(|bit| 1 << bit);
    let bits = set_bits.fold(FIRST_OFFSET, |all, bit| all | bit);
    let cleared = (0..7).filter(|&bit| is_set(SET_OFFSET - 1, bit)).map(|bit| 1 << bit);
    let kept = cleared.fold(FIRST_OFFSET, |all, bit| all & !bit);
    // While the bits are changed one by one the screen may pass over page 0, but it does not stay.
    let offsets = (1..0x80).filter(|offset| offset & !bits == 0 && offset & kept == kept);
    let shown = offsets.flat_map(|offset| (offset * SCREEN_UNIT..0x1_0000).take(LARGEST_SCREEN));
    Some(shown.map(|address| address as u16).collect())
}

/// Page 0, and what lies under a label of the image that is too near the next to be a screen's.
fn small_objects(program: &Program) -> AddressSet {
    let image = program.loaded.image;
    let labels = image.symbols.all().iter().filter(|own| own.kind != SymbolKind::Constant);
    let labels = BTreeSet::from_iter(labels.filter_map(|own| u16::try_from(own.value).ok()));
    let mut own = program.loaded.addresses.clone();
    own.extend(image.reserved.iter().cloned().flatten().map(|address| address as u16));
    let mut small = AddressSet::from_iter(0..=0xFF);
    for &label in &labels {
        let is_under = |&at: &u16| own.contains(at) && (at == label || !labels.contains(&at));
        let object = Vec::from_iter((label..=0xFFFF).take_while(is_under).take(SMALL_OBJECT + 1));
        if object.len() <= SMALL_OBJECT {
            small.extend(object);
        }
    }
    let text_screen = FIRST_OFFSET * SCREEN_UNIT..(FIRST_OFFSET + 1) * SCREEN_UNIT;
    small.iter().filter(|&own| !text_screen.contains(&own.into())).collect()
}
