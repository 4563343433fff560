//! Telling when a ROM has finished starting up, so that the program can take over.

use std::ops::ControlFlow;

use cyclescope_image::{Contents, Image};
use cyclescope_m6809::Step;
use cyclescope_machine::addresses::{CARTRIDGE, ROM_SIZE};
use cyclescope_machine::{Machine, Model, Observer};

use crate::Setup;

const POLL_KEY_POINTER: u16 = 0xA000;
const COCO_POLL_KEY: u16 = 0xA1CB;
const DRAGON_POLL_KEY: u16 = 0xBBE5;

/// Stops at any of the addresses at which it has.
pub(crate) struct StopWhenReady(Vec<u16>);

impl StopWhenReady {
    pub(crate) fn new(setup: &Setup, image: &Image, machine: &Machine) -> Self {
        Self(match (&image.contents, &setup.rom.firmware) {
            (Contents::Cartridge(_), _) => vec![CARTRIDGE.start, image.contents.start()],
            (_, Some(firmware)) => firmware.label("Ready").into_iter().collect(),
            // A CoCo 3's own ROM has no pointer there until it has copied itself to RAM.
            _ if setup.model == Model::Coco3 => vec![COCO_POLL_KEY, CARTRIDGE.start],
            // BASIC first polls the keyboard at its prompt. A bare boot ROM goes straight to $C000.
            _ if setup.model.is_dragon() => vec![DRAGON_POLL_KEY, CARTRIDGE.start],
            _ => vec![machine.peek_word(POLL_KEY_POINTER), CARTRIDGE.start],
        })
    }
}

impl Observer for StopWhenReady {
    #[inline(always)]
    fn after_step(&mut self, _: Step, machine: &Machine) -> ControlFlow<()> {
        let cpu = machine.cpu();
        if self.0.contains(&cpu.registers.pc) && cpu.is_running() && !is_in_upper_rom(machine) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}

/// A CoCo 3's own ROM has start-up code at the cartridge's address.
fn is_in_upper_rom(machine: &Machine) -> bool {
    const COMPARED_BYTES: usize = 0x100;
    let mut pairs = CARTRIDGE.zip(machine.rom().iter().skip(ROM_SIZE)).take(COMPARED_BYTES);
    machine.gime().is_some()
        && machine.cpu().registers.pc == CARTRIDGE.start
        && pairs.all(|(address, &byte)| machine.peek(address) == byte)
}
