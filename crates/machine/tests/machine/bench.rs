//! A machine on the test bench.

use cyclescope_machine::{Artifacts, Config, Machine, Model};

pub(crate) const LINE: u64 = 912;
pub(crate) const CYCLE: u64 = 16;
pub(crate) const SYNC: u8 = 0x13;
pub(crate) const SET_64K: u16 = 0xFFDD;

/// A ROM that starts `code` at $8000. IRQ goes to $9000, and the last byte is $00.
pub(crate) fn config(model: Model, code: &[u8]) -> Config {
    let mut rom = vec![0x12; 0x4000];
    rom[..code.len()].copy_from_slice(code);
    rom[0x3FF8..].copy_from_slice(&[0x90, 0, 0, 0, 0, 0, 0x80, 0]);
    Config::new(model, rom)
}

/// A machine whose CPU waits for ever, so that it can be stopped on any cycle.
pub(crate) fn waiting(model: Model) -> Machine {
    running(&config(model, &[SYNC]))
}

pub(crate) fn running(config: &Config) -> Machine {
    let mut machine = Machine::new(config).unwrap();
    machine.poke(SET_64K, 0);
    machine
}

/// Sets a PIA side's direction and data, and leaves its control register as given.
pub(crate) fn set_port(machine: &mut Machine, address: u16, direction: u8, data: u8, control: u8) {
    for (offset, byte) in [(1, 0), (0, direction), (1, control), (0, data)] {
        machine.poke(address + offset, byte);
    }
}

pub(crate) fn set_sam_bits(machine: &mut Machine, first: u16, count: u16, value: u16) {
    for bit in 0..count {
        machine.poke(first + 2 * bit + ((value >> bit) & 1), 0);
    }
}

pub(crate) fn step(machine: &mut Machine) {
    machine.run_to(machine.tick() + 1, &mut ());
}

/// The latest picture, as rows of `0xRRGGBB`.
pub(crate) fn rows(machine: &Machine) -> Vec<Vec<u32>> {
    let rgba = machine.picture().to_rgba(Artifacts::Off);
    let pixel = |rgb: &[u8]| u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]]);
    rgba.chunks(320 * 4).map(|row| row.chunks(4).map(pixel).collect()).collect()
}
