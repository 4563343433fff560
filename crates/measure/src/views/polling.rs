//! Recognises loops that only read a flag, so that nothing but a device or a handler can end them.

use std::ops::Range;

use cyclescope_machine::Machine;

const BRA: u8 = 0x20;

/// The addresses of the polling loop whose read is at `head`, if there is one.
#[inline]
pub(super) fn polling_loop(machine: &Machine, head: u16) -> Option<Range<u16>> {
    let byte = |offset: u16| machine.peek(head.wrapping_add(offset));
    let opcode = byte(0);
    // LDA, LDB, LDD and LDX; then TST, and the BITs and CMPs.
    let is_load =
        matches!(opcode, 0x96 | 0xA6 | 0xB6 | 0xD6 | 0xE6 | 0xF6 | 0xDC | 0xFC | 0x9E | 0xBE);
    let is_test = matches!(opcode, 0x0D | 0x6D | 0x7D | 0x9C | 0xBC)
        || opcode >= 0x80 && opcode & 0x30 != 0 && matches!(opcode & 0x0F, 0x01 | 0x05);
    if !is_load && !is_test {
        return None;
    }
    let mut length = match opcode & 0x30 {
        0x30 => 3,
        // An index that moves, or an accumulator as the offset, is a search.
        0x20 if byte(1) >= 0x80 && byte(1) & 0x1F != 0x04 => return None,
        _ => 2,
    };
    if is_load {
        length += match byte(length) {
            // ASL, ROL and TST of an accumulator; AND, BIT and CMP.
            0x48 | 0x49 | 0x4D | 0x58 | 0x59 | 0x5D => 1,
            0x81 | 0x84 | 0x85 | 0xC1 | 0xC4 | 0xC5 | 0x91 | 0xD1 => 2,
            0x8C | 0xB1 | 0xF1 => 3,
            _ => 0,
        };
    }
    if !(0x22..=0x2F).contains(&byte(length)) {
        return None;
    }
    let loops_from =
        |branch: u16| i16::from(byte(branch + 1).cast_signed()) == -2 - branch.cast_signed();
    // Either the branch goes back, or it leaves and a BRA goes back.
    let last = if loops_from(length) {
        length
    } else {
        Some(length + 2).filter(|&next| byte(next) == BRA && loops_from(next))?
    };
    Some(head..head.saturating_add(last + 2))
}
