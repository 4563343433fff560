//! Results and flags, from the data sheet and the published undocumented behaviour.

use cyclescope_m6809::{Flag, Register, Register::*, Step};

use crate::recorder::{Cycle, ORIGIN, load};

type Values = &'static [(Register, u16)];

#[rustfmt::skip]
const CASES: &[(&str, &[u8], Values, Values)] = &[
    ("ADDA overflows", &[0x8B, 0x01], &[(A, 0x7F)], &[(A, 0x80), (Cc, 0x2A)]),
    ("ADCB carries", &[0xC9, 0x00], &[(B, 0xFF), (Cc, 0x01)], &[(B, 0), (Cc, 0x25)]),
    ("SBCA borrows", &[0x82, 0x00], &[(Cc, 0x01)], &[(A, 0xFF), (Cc, 0x09)]),
    ("NEGA of $80", &[0x40], &[(A, 0x80)], &[(A, 0x80), (Cc, 0x0B)]),
    ("INCA keeps C", &[0x4C], &[(A, 0xFF), (Cc, 0x01)], &[(A, 0), (Cc, 0x05)]),
    ("ASRB keeps the sign", &[0x57], &[(B, 0x81)], &[(B, 0xC0), (Cc, 0x09)]),
    ("ROLA", &[0x49], &[(A, 0x40), (Cc, 0x01)], &[(A, 0x81), (Cc, 0x0A)]),
    ("DAA after 58+46", &[0x19], &[(A, 0x9E)], &[(A, 0x04), (Cc, 0x01)]),
    ("MUL rounds through C", &[0x3D], &[(D, 0x0C0C)], &[(D, 144), (Cc, 0x01)]),
    ("SEX", &[0x1D], &[(B, 0x80)], &[(D, 0xFF80), (Cc, 0x08)]),
    ("ABX is unsigned", &[0x3A], &[(X, 1), (B, 0xFF)], &[(X, 0x100), (Cc, 0)]),
    ("CMPD", &[0x10, 0x83, 0x00, 0x01], &[(D, 0x8000)], &[(D, 0x8000), (Cc, 0x02)]),
    ("LEAX sets Z", &[0x30, 0x1F], &[(X, 1)], &[(X, 0), (Cc, 0x04)]),
    ("LEAU does not", &[0x33, 0x5F], &[(U, 1)], &[(U, 0), (Cc, 0)]),
    ("$42 with C is COMA", &[0x42], &[(A, 1), (Cc, 0x01)], &[(A, 0xFE), (Cc, 0x09)]),
    ("$4B sets C if A was not 0", &[0x4B], &[(A, 2)], &[(A, 1), (Cc, 0x01)]),
    ("$5E keeps C", &[0x5E], &[(B, 9), (Cc, 0x01)], &[(B, 0), (Cc, 0x05)]),
    ("$18 shifts CC", &[0x18, 0x0D], &[(Cc, 0x07)], &[(Cc, 0x0A), (Pc, ORIGIN + 1)]),
    ("TFR A,X", &[0x1F, 0x81], &[(A, 0x12)], &[(X, 0xFF12)]),
    ("TFR DP,X", &[0x1F, 0xB1], &[(Dp, 0x12)], &[(X, 0x1212)]),
    ("EXG X,DP", &[0x1E, 0x1B], &[(Dp, 0x12), (X, 0x3456)], &[(X, 0xFF12), (Dp, 0x56)]),
    ("the first prefix wins", &[0x10, 0x11, 0x8E, 0x12, 0x34], &[], &[(Y, 0x1234), (X, 0)]),
    ("an idle prefix", &[0x11, 0x86, 0x12], &[], &[(A, 0x12)]),
];

#[test]
fn instructions_give_the_published_results() {
    for (name, code, before, after) in CASES {
        let (mut cpu, mut bus) = load(code);
        for &(register, value) in *before {
            cpu.registers.set(register, value);
        }
        cpu.step(&mut bus);
        while !cpu.is_running() {
            cpu.step(&mut bus);
        }
        for &(register, value) in *after {
            assert_eq!(cpu.registers.get(register), value, "{name}: {register:?}");
        }
    }
}

#[test]
fn branches_after_a_compare_follow_the_numbers() {
    for (left, right) in
        (0..=255_u8).step_by(17).flat_map(|a| [0, 1, 119, 128, 255].map(|m| (a, m)))
    {
        let (signed_left, signed_right) = (left as i8, right as i8);
        for (opcode, taken) in [
            (0x22, left > right),
            (0x23, left <= right),
            (0x24, left >= right),
            (0x25, left < right),
            (0x26, left != right),
            (0x27, left == right),
            (0x2C, signed_left >= signed_right),
            (0x2D, signed_left < signed_right),
            (0x2E, signed_left > signed_right),
            (0x2F, signed_left <= signed_right),
        ] {
            let (mut cpu, mut bus) = load(&[0x81, right, opcode, 0x10]);
            cpu.registers.a = left;
            cpu.step(&mut bus);
            assert_eq!(cpu.registers.flag(Flag::C), left < right);
            cpu.step(&mut bus);
            assert_eq!(cpu.registers.pc != ORIGIN + 4, taken, "{left} {opcode:02X} {right}");
        }
    }
}

#[test]
fn a_halt_opcode_reads_upward_and_ignores_interrupts_until_reset() {
    for opcode in [0x14, 0x15, 0xCD] {
        let (mut cpu, mut bus) = load(&[opcode]);
        bus.irq = 1..99;
        for _ in 0..5 {
            assert_eq!(cpu.step(&mut bus), Step::Halt);
        }
        assert_eq!(bus.cycles, (ORIGIN..ORIGIN + 5).map(Cycle::Read).collect::<Vec<_>>());
        cpu.reset(&mut bus);
        assert!(cpu.is_running());
    }
}

#[test]
fn memory_full_of_prefixes_cannot_make_a_step_endless() {
    let (mut cpu, mut bus) = load(&[]);
    bus.ram.fill(0x10);
    cpu.step(&mut bus);
    assert_eq!(bus.cycles.len(), 2);
}
