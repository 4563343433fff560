//! Where a program may enter our firmware, and which part of that is the interpreter.

use std::ops::Range;

use cyclescope_assembler::{Assembly, SourceLine};
use cyclescope_image::{Symbol, SymbolKind, Symbols};
use cyclescope_m6809::Chip;
use cyclescope_m6809::{Flow, Instruction, Step};
use cyclescope_machine::addresses::{HOOKS, ROM_SIZE, SYSTEM_ROM};
use cyclescope_machine::{Machine, SkippedJump};

/// The halt opcode that fills the firmware's gaps.
const FILLER: u8 = 0x14;
const DISK_ROM_SIZE: usize = 0x2000;
/// The files whose labels are all entry points.
const MAPS: [&str; 4] = ["coco.asm", "coco3.asm", "dragon.asm", "disk.asm"];
/// Labels whose addresses a program finds in a slot, in a hook or on its stack.
const HANDED_OUT: [&str; 4] = ["FieldInterrupt", "CartridgeInterrupt", "TextForPrinting", "Ready"];
/// The folders whose labels are known as `folder.Label`, so that none passes for a program's own.
const INNER_FOLDERS: [&str; 2] = ["basic", "numbers"];
/// RAM with this many of the firmware's bytes in a row is taken for a copy of it.
const COPY_LENGTH: usize = 8;

/// Our own firmware.
#[derive(Debug)]
pub struct FirmwareMap {
    /// The system ROM, then the disk system's, and then the rest of a CoCo 3's.
    bytes: Vec<u8>,
    pub(crate) symbols: Symbols,
    pub(crate) entries: Vec<u16>,
    /// Where its calls return to, in order. A hook or a program that it has called comes back there.
    return_addresses: Vec<u16>,
    interpreter: Range<u16>,
    /// The instruction by which `EXEC` and `USR` call.
    exec_call: Option<u16>,
}

impl FirmwareMap {
    pub(crate) fn new(assembly: &Assembly) -> Self {
        let mut bytes = assembly.raw();
        if bytes.len() > ROM_SIZE {
            bytes.resize(bytes.len().max(ROM_SIZE + DISK_ROM_SIZE), FILLER);
        }
        // For each file: whether its labels are entry points, and its folder if that is an inner one.
        let kinds = Vec::from_iter(assembly.files().iter().map(|path| {
            let is_in = |folder: &&str| path.parent().is_some_and(|own| own.ends_with(folder));
            (MAPS.iter().any(|name| path.ends_with(name)), INNER_FOLDERS.into_iter().find(is_in))
        }));
        let (mut symbols, mut entries) = (Symbols::default(), Vec::new());
        for own in assembly.symbols() {
            let mut symbol = Symbol::from(own);
            let line = assembly.lines().get(own.lines_before);
            let (is_in_map, folder) = line.map_or((false, None), |line| kinds[line.file]);
            match (symbol.kind, folder) {
                // Offsets, codes and direct-page variables are of no use by name.
                (SymbolKind::Constant, _) if symbol.value < 0x100 => continue,
                (SymbolKind::Label, Some(folder)) => symbol.name = format!("{folder}.{}", own.name),
                (SymbolKind::Label, _) if is_in_map || HANDED_OUT.contains(&own.name.as_str()) => {
                    entries.push(symbol.value as u16);
                }
                _ => {}
            }
            symbols.extend([symbol]);
        }
        let code = || assembly.lines().iter().filter(|line| line.is_instruction);
        let return_address = |line: &SourceLine| {
            let own = bytes.get(usize::from(line.address.checked_sub(SYSTEM_ROM.start)?)..)?;
            let instruction = Instruction::decode(Chip::Mc6809, line.address, own)?;
            matches!(instruction.flow(None), Flow::Call(_)).then(|| instruction.end())
        };
        let return_addresses = code().filter_map(return_address).collect();
        let mut interpreter = code().filter(|line| kinds[line.file].1 == Some(INNER_FOLDERS[0]));
        let start = interpreter.next().map_or(0, |line| line.address);
        let end = interpreter.next_back().map_or(start, |line| line.address + line.length);
        let exec_call = symbols.value("basic.CallProgram").map(|address| address as u16);
        Self { bytes, symbols, entries, return_addresses, interpreter: start..end, exec_call }
    }

    pub(crate) fn system_rom(&self) -> &[u8] {
        let is_coco3s = self.bytes.len() == 2 * ROM_SIZE;
        &self.bytes[..if is_coco3s { 2 * ROM_SIZE } else { self.bytes.len().min(ROM_SIZE) }]
    }

    pub(crate) fn disk_rom(&self) -> Option<&[u8]> {
        self.bytes.get(ROM_SIZE..ROM_SIZE + DISK_ROM_SIZE)
    }

    pub(crate) fn label(&self, name: &str) -> Option<u16> {
        self.symbols.value(name).map(|value| value as u16)
    }

    /// The names of its entry points.
    pub(crate) fn services(&self) -> Vec<&str> {
        self.entries
            .iter()
            .filter_map(|&entry| Some(self.symbols.at(entry)?.name.as_str()))
            .collect()
    }

    /// Whether the CPU sees the BASIC interpreter at an address.
    pub fn is_interpreter(&self, address: u16, machine: &Machine) -> bool {
        self.interpreter.contains(&address) && self.is_at(address, COPY_LENGTH, machine)
    }

    /// Whether it sees any of the firmware there, or one of its hooks.
    pub fn is_own_code(&self, address: u16, machine: &Machine) -> bool {
        HOOKS.contains(&address) || self.is_at(address, COPY_LENGTH, machine)
    }

    /// Whether this step, from `caller`, entered the firmware at an address that is no entry point.
    pub(crate) fn is_stray(&self, step: Step, caller: u16, machine: &Machine) -> bool {
        let target = machine.cpu().registers.pc;
        if !self.is_at(target, COPY_LENGTH, machine) {
            return false;
        }
        // A program may patch its copy, so only the caller's opcode is compared, and a return
        // may be from a call that was patched in.
        let is_inner = self.is_at(caller, 1, machine)
            || (step == Step::Return && machine.is_ram(target))
            || (step != Step::Call && self.return_addresses.binary_search(&target).is_ok());
        machine.peek(target) == FILLER || !(is_inner || self.entries.contains(&target))
    }

    /// Whether a step from `caller` was an `EXEC` of an address here that is no entry point.
    pub(crate) fn is_stray_exec(&self, caller: u16, target: u16) -> bool {
        Some(caller) == self.exec_call && !self.entries.contains(&target)
    }

    /// Where it waits once a program has ended.
    pub fn end_address(&self) -> Option<u16> {
        self.label("Ready")
    }

    /// Whether this address is in one of the firmware's gaps.
    pub(crate) fn is_gap(&self, address: u16, machine: &Machine) -> bool {
        self.is_at(address, COPY_LENGTH, machine) && machine.peek(address) == FILLER
    }

    /// Whether the CPU sees the firmware at an address, in ROM or copied to the RAM behind it.
    pub(crate) fn is_at(&self, address: u16, length: usize, machine: &Machine) -> bool {
        self.is_in(address, length, |at| Some(machine.peek(at)))
    }

    /// Whether a jump is from the firmware or a copy of it, going by one byte, and whether it is to
    /// that.
    #[inline]
    pub(crate) fn has_ends_of(&self, skipped: &SkippedJump) -> [bool; 2] {
        [skipped.from, skipped.jump.to].map(|address| self.is_in(address, 1, |at| skipped.peek(at)))
    }

    /// Whether a jump goes to the firmware itself, and not to a hook.
    pub fn is_target_of(&self, skipped: &SkippedJump) -> bool {
        self.is_in(skipped.jump.to, COPY_LENGTH, |at| skipped.peek(at))
    }

    #[inline]
    fn is_in(&self, address: u16, length: usize, peek: impl Fn(u16) -> Option<u8>) -> bool {
        let Some(offset) = address.checked_sub(SYSTEM_ROM.start) else { return false };
        let own = self.bytes.get(offset.into()..).unwrap_or_default();
        let end = if address < SYSTEM_ROM.end { SYSTEM_ROM.end } else { u16::MAX };
        let mut pairs = (address..end).zip(own).take(length);
        !own.is_empty() && pairs.all(|(at, &byte)| peek(at) == Some(byte))
    }
}
