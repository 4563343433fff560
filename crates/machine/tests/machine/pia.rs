//! Flags, edges and interrupts.

use cyclescope_machine::{Machine, Model};

use crate::bench::{CYCLE, LINE, SYNC, config, running, set_port, step, waiting};

const FS_FALLS: u64 = 230 * LINE;
const FIELD_CONTROL: u16 = 0xFF03;

fn flagged(machine: &Machine, control: u16) -> bool {
    machine.peek(control) & 0x80 != 0
}

#[test]
fn each_sync_edge_sets_its_flag_on_its_tick_though_disabled() {
    for (model, control, value, tick) in [
        (Model::Coco2, 0xFF01, 0x34, LINE),
        (Model::Coco2, 0xFF01, 0x36, LINE + 64),
        (Model::CocoPal, 0xFF01, 0x34, LINE + 64),
        (Model::Coco2, 0xFF03, 0x34, FS_FALLS),
        (Model::Coco2, 0xFF03, 0x36, 262 * LINE),
        (Model::CocoPal, 0xFF03, 0x34, 254 * LINE),
        (Model::Dragon32, 0xFF03, 0x34, 255 * LINE),
    ] {
        // Reading the rows clears the flag of the line that reset fell in.
        let mut machine = running(&config(model, &[0xB6, 0xFF, 0x00, SYNC]));
        machine.poke(control, value);
        machine.run_to(tick - CYCLE, &mut ());
        assert!(!flagged(&machine, control), "{model:?} {control:X} {value:X}");
        machine.run_to(tick, &mut ());
        assert!(flagged(&machine, control), "{model:?} {control:X} {value:X}");
    }
}

#[test]
fn only_a_read_of_the_data_register_clears_the_flag() {
    for (instruction, control, cleared) in [
        ([0xB6, 0xFF, 0x02], 0x34, true),
        ([0x7F, 0xFF, 0x1E], 0x34, true),
        ([0xB6, 0xFF, 0x02], 0x30, false),
        ([0xB7, 0xFF, 0x02], 0x34, false),
        ([0xB6, 0xFF, 0x03], 0x34, false),
        ([0xB6, 0xFF, 0x00], 0x34, false),
    ] {
        let mut machine =
            running(&config(Model::Coco2, &[&[0x20, 0xFE][..], &instruction].concat()));
        machine.run_to(FS_FALLS, &mut ());
        machine.poke(FIELD_CONTROL, control);
        machine.peek(0xFF02);
        machine.registers_mut().pc = 0x8002;
        step(&mut machine);
        assert_eq!(flagged(&machine, FIELD_CONTROL), !cleared, "{instruction:02X?} {control:X}");
    }
}

#[test]
fn sync_ends_four_cycles_after_the_edge() {
    // As in XRoar, the line is low for the next cycle's sample. So k is the first cycle, and the
    // fetch in k + 4 follows four whole ones.
    let mut machine = waiting(Model::Coco2);
    machine.poke(FIELD_CONTROL, 0x35);
    machine.run_to(FS_FALLS, &mut ());
    while !machine.cpu().is_running() {
        step(&mut machine);
    }
    assert_eq!(machine.tick(), FS_FALLS + 4 * CYCLE);
}

#[test]
fn enabling_a_stale_flag_interrupts_after_the_next_instruction() {
    // The store is its instruction's last cycle, so the line is not yet low in the second-last.
    let mut machine = running(&config(Model::Coco2, &[0x20, 0xFE, 0xB7, 0xFF, 0x03]));
    machine.run_to(FS_FALLS + LINE, &mut ());
    let registers = machine.registers_mut();
    registers.pc = 0x8002;
    registers.a = 0x35;
    registers.cc = 0;
    registers.s = 0x1000;
    let trail = [(); 3].map(|()| {
        step(&mut machine);
        machine.cpu().registers.pc
    });
    assert_eq!(trail, [0x8005, 0x8006, 0x9000]);
}

#[test]
fn a_cartridge_sets_its_flag_again_and_a_disk_rom_never_does() {
    for (start, pulses) in [(b"AB", true), (b"DK", false)] {
        let mut config = config(Model::Coco2, &[0xB6, 0xFF, 0x22, 0xF6, 0xFF, 0x23, SYNC]);
        config.cartridge = Some(start.to_vec());
        let mut machine = running(&config);
        set_port(&mut machine, 0xFF22, 0xF8, 0, 0x34);
        machine.run_to(LINE, &mut ());
        assert_eq!(machine.cpu().registers.b, if pulses { 0xB4 } else { 0x34 });
    }
}
