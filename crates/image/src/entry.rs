//! Where a file from an archive really starts.
//!
//! Some start themselves by loading a `JMP` over one of BASIC's hooks, or over its IRQ slot.

use crate::formats::Program;
use crate::image::extent;

const JMP: u8 = 0x7E;
const IRQ_SLOT: u16 = 0x010C;
/// Closing the file and reading the next command are the first things that BASIC does.
const FIRST_HOOKS: [u16; 2] = [0x0176, 0x0182];
const HOOKS: std::ops::Range<u16> = 0x015E..0x01A9;

pub(crate) fn autostart(program: &Program) -> Option<u16> {
    let byte_at = |address: u16| {
        let holder =
            program.segments.iter().rfind(|segment| extent(segment).contains(&address.into()))?;
        Some(holder.bytes[usize::from(address - holder.address)])
    };
    let target = |slot: u16| {
        let target = u16::from_be_bytes([byte_at(slot + 1)?, byte_at(slot + 2)?]);
        // A dump of low RAM also has BASIC's own jumps, into the ROM.
        byte_at(target).and(Some(target))
    };
    let mut hooks = FIRST_HOOKS.into_iter().chain(HOOKS.step_by(3));
    let hooked = hooks.find_map(|hook| target(hook).filter(|_| byte_at(hook) == Some(JMP)));
    // With an exec address of its own, a program is only installing its handler.
    let has_entry = program.exec.and_then(byte_at).is_some();
    hooked.or(target(IRQ_SLOT)
        .filter(|_| !has_entry && byte_at(IRQ_SLOT).is_none_or(|opcode| opcode == JMP)))
}
