//! Interrupt sequences, cycle by cycle.

use cyclescope_m6809::{Cpu, Flag, Registers, Step};

use crate::recorder::{Cycle, Cycle::*, IDLE, ORIGIN, Recorder, STACK, load};

const NOP: u8 = 0x12;
const SYNC: u8 = 0x13;
const RTI: u8 = 0x3B;
const CWAI: u8 = 0x3C;
const LDS: [u8; 4] = [0x10, 0xCE, 0x80, 0x00];
const FIRQ: u16 = 0xFFF6;
const IRQ: u16 = 0xFFF8;
const NMI: u16 = 0xFFFC;

/// Each vector $FFxx leads to an RTI at $20xx.
fn handler(vector: u16) -> u16 {
    0x2000 | (vector & 0xFF)
}

fn start(code: &[u8]) -> (Cpu, Recorder) {
    let (mut cpu, mut bus) = load(&[code, &[NOP; 40]].concat());
    cpu.registers =
        Registers { a: 1, b: 2, dp: 3, x: 0x0405, y: 0x0607, u: 0x0809, ..cpu.registers };
    for vector in (0xFFF2..=0xFFFE).step_by(2) {
        bus.poke(vector, &handler(vector).to_be_bytes());
        bus.poke(handler(vector), &[RTI]);
    }
    (cpu, bus)
}

fn pushes(bytes: &[u8]) -> Vec<Cycle> {
    bytes.iter().zip(1..).map(|(&byte, depth)| Write(STACK - depth, byte)).collect()
}

fn full_push(pc: u16, cc: u8) -> Vec<Cycle> {
    pushes(&[pc as u8, (pc >> 8) as u8, 9, 8, 7, 6, 5, 4, 3, 2, 1, cc])
}

fn entry(first: [u16; 2], pushed: Vec<Cycle>, vector: u16) -> Vec<Cycle> {
    let last = vec![IDLE, Read(vector), Read(vector + 1), IDLE];
    [vec![Read(first[0]), Read(first[1]), IDLE], pushed, last].concat()
}

/// Steps to the next interrupt entry, and returns how many cycles came before it.
fn run_to_interrupt(cpu: &mut Cpu, bus: &mut Recorder) -> Option<usize> {
    (0..30).find_map(|_| {
        let before = bus.cycles.len();
        (cpu.step(bus) == Step::Interrupt).then_some(before)
    })
}

/// The number, from 1, of the last cycle that read `address`.
fn cycle_reading(bus: &Recorder, address: u16) -> usize {
    bus.cycles.iter().rposition(|cycle| *cycle == Read(address)).unwrap() + 1
}

#[test]
fn reset_takes_four_cycles_masks_interrupts_and_clears_dp() {
    let (mut cpu, mut bus) = start(&[]);
    cpu.reset(&mut bus);
    assert_eq!(bus.cycles, [IDLE, Read(0xFFFE), Read(0xFFFF), IDLE]);
    assert_eq!((cpu.registers.pc, cpu.registers.dp, cpu.registers.cc), (0x20FE, 0, 0x50));
}

#[test]
fn hardware_interrupts_stack_mask_and_return_as_the_data_sheet_shows() {
    let pc = ORIGIN + 4;
    // LDS #$8000 leaves N set.
    for (vector, pushed, cc, cycles, rti_cycles) in [
        (IRQ, full_push(pc, 0x88), 0x98, 19, 15),
        (NMI, full_push(pc, 0x88), 0xD8, 19, 15),
        (FIRQ, pushes(&[0x04, 0x10, 0x08]), 0x58, 10, 6),
    ] {
        let (mut cpu, mut bus) = start(&LDS);
        cpu.registers.set_flag(Flag::E, vector == FIRQ);
        match vector {
            IRQ => bus.irq = 1..9,
            FIRQ => bus.firq = 1..9,
            _ => bus.nmi_edge = Some(1),
        }
        assert_eq!(run_to_interrupt(&mut cpu, &mut bus), Some(4));
        assert_eq!(bus.cycles[4..], entry([pc, pc], pushed, vector));
        assert_eq!(bus.cycles.len() - 4, cycles);
        assert_eq!((cpu.registers.pc, cpu.registers.cc), (handler(vector), cc));

        assert_eq!(cpu.step(&mut bus), Step::Return);
        assert_eq!(bus.cycles.len() - 4 - cycles, rti_cycles);
        assert_eq!((cpu.registers.pc, cpu.registers.s, cpu.registers.cc & 0x50), (pc, STACK, 0));
    }
}

#[test]
fn only_the_first_software_interrupt_sets_the_masks() {
    for (code, vector, cc) in
        [(&[0x3F][..], 0xFFFA, 0xD0), (&[0x10, 0x3F], 0xFFF4, 0x80), (&[0x11, 0x3F], 0xFFF2, 0x80)]
    {
        let (mut cpu, mut bus) = start(code);
        assert_eq!(cpu.step(&mut bus), Step::SoftwareInterrupt);
        let pc = ORIGIN + code.len() as u16;
        assert_eq!(bus.cycles[code.len() - 1..], entry([pc - 1, pc], full_push(pc, 0x80), vector));
        assert_eq!(cpu.registers.cc, cc);
    }
}

#[test]
fn priority_is_nmi_then_firq_then_irq() {
    let (mut cpu, mut bus) = start(&LDS);
    bus.irq = 1..999;
    bus.firq = 1..40;
    bus.nmi_edge = Some(1);
    for vector in [NMI, FIRQ, IRQ] {
        run_to_interrupt(&mut cpu, &mut bus).unwrap();
        assert_eq!(cpu.registers.pc, handler(vector));
    }
}

#[test]
fn a_line_must_be_low_in_the_second_last_cycle() {
    const MUL: u8 = 0x3D;
    for (low, taken_after) in [(10..11, Some(11)), (11..99, Some(13)), (1..10, None)] {
        let (mut cpu, mut bus) = start(&[MUL]);
        bus.irq = low.clone();
        assert_eq!(run_to_interrupt(&mut cpu, &mut bus), taken_after, "{low:?}");
    }
}

#[test]
fn the_masks_that_count_are_those_the_instruction_leaves() {
    for (code, cc, taken_after) in [([0x1C, 0xEF], 0x10, Some(3)), ([0x1A, 0x10], 0, None)] {
        let (mut cpu, mut bus) = start(&code);
        cpu.registers.cc = cc;
        bus.irq = 1..999;
        assert_eq!(run_to_interrupt(&mut cpu, &mut bus), taken_after);
    }
}

#[test]
fn nmi_is_ignored_until_s_is_loaded_and_is_never_masked() {
    for (edge, taken) in [(1, false), (9, true)] {
        let (mut cpu, mut bus) = start(&[&[NOP, NOP][..], &LDS].concat());
        cpu.registers.cc = 0x50;
        bus.nmi_edge = Some(edge);
        assert_eq!(run_to_interrupt(&mut cpu, &mut bus).is_some(), taken);
    }
}

#[test]
fn a_masked_line_first_low_in_cycle_k_ends_sync_with_a_fetch_in_k_plus_4() {
    for k in 1..12 {
        let (mut cpu, mut bus) = start(&[SYNC]);
        cpu.registers.cc = 0x50;
        bus.firq = k..999;
        while cpu.registers.pc != ORIGIN + 2 {
            assert_ne!(cpu.step(&mut bus), Step::Interrupt);
        }
        assert_eq!(cycle_reading(&bus, ORIGIN + 1), k + 4);
    }
}

#[test]
fn an_unmasked_line_ends_sync_and_is_taken() {
    let (mut cpu, mut bus) = start(&[SYNC]);
    bus.irq = 7..999;
    assert_eq!(run_to_interrupt(&mut cpu, &mut bus), Some(10));
    assert_eq!(bus.cycles[13..25], full_push(ORIGIN + 1, 0x80));
}

#[test]
fn cwai_stacks_first_and_reads_the_vector_in_k_plus_3() {
    for (k, vector_cycle) in [(1, 18), (15, 18), (16, 19), (30, 33)] {
        let (mut cpu, mut bus) = start(&[CWAI, 0xBF]);
        cpu.registers.cc = 0x50;
        bus.irq = 1..999;
        bus.firq = k..999;
        run_to_interrupt(&mut cpu, &mut bus).unwrap();
        assert_eq!(bus.cycles[..4], [Read(ORIGIN), Read(ORIGIN + 1), Read(ORIGIN + 2), IDLE]);
        assert_eq!(bus.cycles[4..16], full_push(ORIGIN + 2, 0x90), "FIRQ gets a full frame");
        assert_eq!(cycle_reading(&bus, FIRQ), vector_cycle);
        assert_eq!(bus.cycles.len(), vector_cycle + 2);
        assert_eq!((cpu.registers.pc, cpu.registers.cc), (handler(FIRQ), 0xD0));
    }
}
