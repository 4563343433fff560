//! A routine's size: the instructions that its entry leads to, without those that it calls.

use cyclescope_m6809::Mode;

use super::origins::decode;
use super::sets::AddressSet;
use crate::Call;

pub(super) fn bytes(call: &Call, direct_page: u8, memory: &[u8; 0x1_0000]) -> usize {
    let (mut started, mut covered) = (AddressSet::default(), AddressSet::default());
    let (mut pending, mut size) = (vec![call.entry], 0);
    while let Some(pc) = pending.pop() {
        if !started.insert(pc) || (pc != call.entry && call.exits.contains(&pc)) {
            continue;
        }
        let (opcode, operand) = decode(pc, memory);
        let Some(name) = opcode.mnemonic() else { continue };
        let [first, second] = [operand, operand.wrapping_add(1)].map(|at| memory[usize::from(at)]);
        let next = operand.wrapping_add(match (opcode.mode(), first & 0x8F) {
            (Mode::Inherent, _) => 0,
            (Mode::Immediate16 | Mode::Extended | Mode::Relative16, _) => 2,
            (Mode::Indexed, 0x88 | 0x8C) => 2,
            (Mode::Indexed, 0x89 | 0x8D | 0x8F) => 3,
            _ => 1,
        });
        size +=
            (0..next.wrapping_sub(pc)).filter(|&at| covered.insert(pc.wrapping_add(at))).count();
        let word = u16::from_be_bytes([first, second]);
        pending.extend(match (name, opcode.mode()) {
            ("bsr" | "lbsr" | "brn" | "lbrn", _) => None,
            (_, Mode::Relative8) => Some(next.wrapping_add_signed(first.cast_signed().into())),
            (_, Mode::Relative16) => Some(next.wrapping_add(word)),
            ("jmp", Mode::Extended) => Some(word),
            ("jmp", Mode::Direct) => Some(u16::from_be_bytes([direct_page, first])),
            _ => None,
        });
        let leaves = match name {
            "rts" | "rti" | "jmp" | "bra" | "lbra" => true,
            "puls" | "pulu" => first & 0x80 != 0,
            "tfr" | "exg" => first & 0x0F == 5,
            _ => false,
        };
        pending.extend((!leaves).then_some(next));
    }
    size
}
