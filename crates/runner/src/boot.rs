//! From switching on to the program's first instruction.

use cyclescope_assembler::Segment;
use cyclescope_image::{BasicDialect, Contents, Format, Image, Start};
use cyclescope_machine::addresses::{
    CARTRIDGE, DEVICES, PIA0, SAM_SET_ALL_RAM, SYSTEM_ROM, indexes,
};
use cyclescope_machine::{Config, ConfigError, Machine, Model, Monitor, Ram, Stop};

use crate::Rom;
use crate::basic_start::{leave_room_for_disk_system, store_program, type_command};
use crate::ready::StopWhenReady;
use crate::stack::{HEADROOM, free_stack, overlaps};

/// Real BASIC takes a few seconds to test its RAM and start a cartridge.
const BOOT_FIELDS: u64 = 600;
const EXEC_ADDRESS: u16 = 0x009D;
const DISK_LATCH: u16 = 0xFF40;
const LATCH_COPY: u16 = 0x0986;
const BRANCH_TO_ITSELF: [u8; 2] = [0x20, 0xFE];
const ROM_AREA: std::ops::Range<usize> = indexes(SYSTEM_ROM.start..CARTRIDGE.end);

/// The machine to boot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// Its kind.
    pub model: Model,
    /// Its RAM.
    pub ram: Ram,
    /// What a CoCo 3 is plugged into.
    pub monitor: Monitor,
    /// Its ROM.
    pub rom: Rom,
}

/// Why a program could not be started.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BootError {
    /// There is no such machine.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The ROM crashed, or ignored the cartridge.
    #[error("the ROM never started the program; check that --rom and --machine belong together")]
    NeverStarted,
    /// A byte loads at this address, and the machine has this much RAM.
    #[error("it loads at ${0:04X}, where a machine with {1} has no RAM; try --ram 64")]
    NoRam(u16, Ram),
    /// A BASIC program has this many bytes, and there is room for this many with this much RAM.
    #[error(
        "its BASIC has {0} bytes, and a machine with {2} has room for {1}; give it 32K or more, or shorten it"
    )]
    BasicTooLong(usize, usize, Ram),
    /// A tape loads over BASIC's place in its text.
    #[error(
        "it starts itself through BASIC, by loading a command of its own; give your BASIC ROM with --rom, or its entry with --exec"
    )]
    StartsThroughBasic,
    /// There is no program, and our firmware has no prompt.
    #[error(
        "the built-in firmware has no prompt; name a program, or give your BASIC ROM with --rom"
    )]
    NoPrompt,
}

impl Setup {
    /// The model with its usual RAM.
    pub fn new(model: Model, rom: Rom) -> Self {
        Self { model, ram: model.ram_sizes()[0], monitor: Monitor::default(), rom }
    }
}

/// The machine, about to run the program's first instruction.
pub(crate) fn boot(setup: &Setup, image: &Image) -> Result<Machine, BootError> {
    let mut config = Config::new(setup.model, setup.rom.bytes.clone());
    config.ram = setup.ram;
    config.monitor = setup.monitor;
    config.chip = image.timing.chip();
    if let Contents::Cartridge(rom) = &image.contents {
        config.cartridge = Some(rom.clone());
    }
    if setup.model.is_bare() {
        return boot_bare(&config, image);
    }
    config.disks.clone_from(&image.media.disks);
    if let Some(firmware) = &setup.rom.firmware {
        config.files = Some(image.media.files(dialect(setup, image)).into());
        let disk_rom = firmware.disk_rom().filter(|_| image.media.has_disk());
        config.cartridge = config.cartridge.or(disk_rom.map(Vec::from));
    }
    config.cartridge = config.cartridge.or(setup.rom.disk_rom.clone());
    let overlaid =
        image.overlays.iter().flat_map(|overlay| (overlay.address..).zip(&overlay.bytes));
    for (address, &byte) in overlaid.clone() {
        if let Some(offset) = usize::from(address).checked_sub(ROM_AREA.start) {
            config.rom[offset] = byte;
        }
    }
    let mut machine = Machine::new(&config)?;
    let mut ready = StopWhenReady::new(setup, image, &machine);
    let stop = machine.run_to(BOOT_FIELDS * setup.model.ticks_per_field(), &mut ready);
    match (&image.contents, stop) {
        (Contents::Cartridge(_), Stop::Observer) => {
            for (address, &byte) in overlaid.filter(|(at, _)| usize::from(*at) < ROM_AREA.start) {
                if !machine.is_ram(address) {
                    return Err(BootError::NoRam(address, setup.ram));
                }
                machine.poke(address, byte);
            }
        }
        // An unknown BASIC that is still running has had time to reach its prompt.
        (Contents::Binary(_), Stop::Observer | Stop::TimeUp) if machine.cpu().is_running() => {}
        _ => return Err(BootError::NeverStarted),
    }
    if let Some(tape) = &image.media.tape {
        machine.insert_tape(tape.clone());
    }
    match &image.contents {
        Contents::Cartridge(_) => machine.registers_mut().pc = image.entry,
        Contents::Binary(segments) => start_from_prompt(&mut machine, setup, image, segments)?,
    }
    Ok(machine)
}

/// Whose words the machine's BASIC has.
fn dialect(setup: &Setup, image: &Image) -> BasicDialect {
    let is_dragon = setup.model.is_dragon();
    let has_disk = match setup.rom.firmware {
        Some(_) => {
            image.has_disk_system(is_dragon)
                || image.format == Format::Basic
                || setup.model == Model::Coco3
        }
        None => setup.rom.disk_rom.is_some() || setup.model == Model::Coco3,
    };
    BasicDialect { is_dragon, has_disk }
}

/// Does what an owner would type, on a machine that has got as far as BASIC's prompt.
fn start_from_prompt(
    machine: &mut Machine,
    setup: &Setup,
    image: &Image,
    segments: &[Segment],
) -> Result<(), BootError> {
    let firmware = setup.rom.firmware.as_ref();
    if firmware.is_some() {
        if image.has_disk_system(setup.model.is_dragon()) {
            leave_room_for_disk_system(machine);
        }
        // BASIC's test for BREAK leaves every column of the keyboard selected.
        if !setup.model.is_dragon() {
            machine.poke(PIA0 + 2, 0);
        }
    }
    if image.boots_disk && !setup.model.is_dragon() {
        // `DOS` leaves the first drive selected and turning, and notes that for its driver.
        [DISK_LATCH, LATCH_COPY].into_iter().for_each(|address| machine.poke(address, 0x29));
    }
    match (&image.start, firmware) {
        (Start::Entry, _) => {
            load(machine, segments, setup.ram)?;
            push_return_address(machine, image);
            machine.registers_mut().pc = image.entry;
        }
        (Start::Basic(program), _) => {
            store_program(machine, program, dialect(setup, image))?;
            match firmware.and_then(|firmware| firmware.label("basic.StartBasic")) {
                Some(interpreter) => machine.registers_mut().pc = interpreter,
                None => type_command(machine, "RUN"),
            }
        }
        (Start::ThroughBasic, None) => type_command(machine, "CLOADM"),
        (Start::ThroughBasic, Some(_)) => return Err(BootError::StartsThroughBasic),
        (Start::Prompt, None) => {}
        (Start::Prompt, Some(_)) => return Err(BootError::NoPrompt),
    }
    Ok(())
}

/// Loads a program, and calls it from a loop that stands in for the system that it came from.
fn boot_bare(config: &Config, image: &Image) -> Result<Machine, BootError> {
    let mut machine = Machine::new(config)?;
    if let Contents::Binary(segments) = &image.contents {
        load(&mut machine, segments, config.ram)?;
    }
    // A program that leaves no room for a stack must set up its own.
    if let Some(top) = free_stack(image, &machine, &[]) {
        let caller = top + (HEADROOM - BRANCH_TO_ITSELF.len()) as u16;
        for (start, bytes) in [(caller, BRANCH_TO_ITSELF), (top - 2, caller.to_be_bytes())] {
            machine.poke(start, bytes[0]);
            machine.poke(start + 1, bytes[1]);
        }
        machine.registers_mut().s = top - 2;
    }
    machine.registers_mut().pc = image.entry;
    Ok(machine)
}

/// Stores each byte as `LOADM` would, so that a segment may write to the hardware. One that only
/// runs on into the hardware is padded, and stops there.
fn load(machine: &mut Machine, segments: &[Segment], ram: Ram) -> Result<(), BootError> {
    for segment in segments {
        let is_memory = segment.address < DEVICES.start && !machine.model().is_bare();
        let last = if is_memory { DEVICES.start - 1 } else { 0xFFFF };
        for (&byte, address) in segment.bytes.iter().zip(segment.address..=last) {
            if usize::from(address) < ROM_AREA.end && !machine.is_ram(address) {
                if ram != Ram::K64 {
                    return Err(BootError::NoRam(address, ram));
                }
                switch_to_all_ram(machine);
            }
            machine.poke(address, byte);
        }
    }
    Ok(())
}

/// What a 64K program's loader does first: copy the ROM into the RAM behind it.
fn switch_to_all_ram(machine: &mut Machine) {
    let rom: Vec<u8> = SYSTEM_ROM.map(|address| machine.peek(address)).collect();
    machine.poke(SAM_SET_ALL_RAM, 0);
    for (byte, address) in rom.into_iter().zip(SYSTEM_ROM) {
        machine.poke(address, byte);
    }
}

/// What `EXEC` does, on a stack that the program has not just been loaded over.
fn push_return_address(machine: &mut Machine, image: &Image) {
    let registers = machine.cpu().registers;
    let in_use = usize::from(registers.s).saturating_sub(0x20)..registers.s.into();
    let loaded = image.contents.extents();
    let is_loaded = |range| loaded.iter().any(|extent| overlaps(extent, &range));
    let moved = is_loaded(in_use).then(|| free_stack(image, machine, &[])).flatten();
    let s = moved.unwrap_or(registers.s).wrapping_sub(2);
    machine.registers_mut().s = s;
    for (address, word) in [(s, registers.pc), (EXEC_ADDRESS, image.entry)] {
        if !is_loaded(usize::from(address)..usize::from(address) + 2) {
            machine.poke(address, (word >> 8) as u8);
            machine.poke(address.wrapping_add(1), word as u8);
        }
    }
}
