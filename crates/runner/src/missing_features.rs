//! Detecting that a program needs something that is not emulated.
//!
//! If the program clearly cannot go on, the run stops. Weaker evidence is kept for a notice.

use std::collections::BTreeSet;
use std::sync::Arc;

use cyclescope_image::{Contents, Image};
use cyclescope_m6809::{Flag, Step};
use cyclescope_machine::addresses::{BANK_SELECT, CARTRIDGE, PIA0, PIA1, ROM_SIZE, SYSTEM_ROM};
use cyclescope_machine::{Machine, UnsupportedOperation};
use serde::{Deserialize, Serialize};

use crate::Setup;
use crate::firmware_map::FirmwareMap;
use crate::hd6309::{self, Evidence};
use crate::need::{NO_COCO3, Need, Sign};

/// The floppy command that programs send as they start, to stop a drive if there is one.
const FORCE_INTERRUPT: u8 = 0xD0;
const COCO3_ROM: u16 = 0xE000;
const GIME_INIT: u16 = 0xFF90;
const COCO_COMPATIBLE: u8 = 0x80;
/// For IRQ and FIRQ: the register that lists its sources, and its switch in `GIME_INIT`.
const GIME_INTERRUPTS: [(u16, u8); 2] = [(0xFF92, 0x20), (0xFF93, 0x10)];
/// How many fields a program may take to draw its first picture.
const STARTUP_FIELDS: u64 = 60;
/// This many reads make an endless wait. A loop with a timeout counts to 65,536 at most twice.
const ENDLESS_POLLS: u32 = 3 << 16;
/// Reads further apart than this many cycles are not one wait.
const POLL_GAP: u64 = 100;
/// A 6809 program that only checks for a 6309 uses fewer 6309 instructions than this.
const MANY_OPCODES: usize = 4;

/// Notices calls into BASIC, and uses of a disk controller, a CoCo 3 or a 6309.
#[derive(Clone)]
pub(crate) struct MissingFeatureDetector {
    firmware: Option<Arc<FirmwareMap>>,
    /// The ROM addresses at which an interrupt was taken. A handler may return to any of them.
    interrupted: BTreeSet<u16>,
    has_cartridge: bool,
    /// Every address of a bare machine is RAM, and no other hardware is expected of it.
    is_bare: bool,
    /// A cartridge of over 16K that has not switched banks yet.
    is_unbanked: bool,
    gime_init: u8,
    gime_sources: [u8; 2],
    /// The tick since which the program has looked like a CoCo 3's.
    coco3_since: Option<u64>,
    polls: u32,
    latest_poll: u64,
    /// The addresses of the first few opcodes that are weak evidence of a 6309.
    weak_opcodes: Vec<u16>,
    suspicion: Option<Need>,
}

/// What a saved state keeps of the detector, so that it raises no false alarm after loading.
/// Saved states hold these fields in this order.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedDetector {
    pub(crate) interrupted: Vec<u16>,
    is_unbanked: bool,
}

impl MissingFeatureDetector {
    pub(crate) fn new(setup: &Setup, image: &Image, machine: &Machine) -> Self {
        let cartridge_size = match &image.contents {
            Contents::Cartridge(rom) => rom.len(),
            Contents::Binary(_) => 0,
        };
        let is_unbanked = cartridge_size > ROM_SIZE;
        Self {
            firmware: FirmwareMap::new(&setup.rom, setup.model).map(Arc::new),
            interrupted: BTreeSet::new(),
            has_cartridge: cartridge_size > 0,
            is_bare: setup.model.is_bare(),
            is_unbanked,
            gime_init: COCO_COMPATIBLE,
            gime_sources: [0; 2],
            coco3_since: is_unbanked.then(|| machine.tick()),
            polls: 0,
            latest_poll: 0,
            weak_opcodes: Vec::new(),
            suspicion: None,
        }
    }

    pub(crate) fn saved(&self) -> SavedDetector {
        let interrupted = self.interrupted.iter().copied().collect();
        SavedDetector { interrupted, is_unbanked: self.is_unbanked }
    }

    /// Starts again from a saved state, whose machine is at `tick` and may have another ROM.
    pub(crate) fn resume(&mut self, saved: SavedDetector, tick: u64, has_same_rom: bool) {
        self.interrupted = saved.interrupted.into_iter().collect();
        self.is_unbanked = saved.is_unbanked;
        self.gime_init = COCO_COMPATIBLE;
        self.gime_sources = [0; 2];
        self.coco3_since = self.is_unbanked.then_some(tick);
        self.polls = 0;
        self.latest_poll = 0;
        self.suspicion = None;
        self.firmware = self.firmware.take().filter(|_| has_same_rom);
    }

    /// The first address at which PC needs [`Self::after_jump`], and how many follow.
    pub(crate) fn watched_addresses(&self) -> (u16, u16) {
        if self.is_bare {
            return (0, 0);
        }
        let start = if self.firmware.is_some() { SYSTEM_ROM.start } else { SYSTEM_ROM.end };
        let end = if self.has_cartridge { SYSTEM_ROM.end } else { CARTRIDGE.end };
        (start, end - start)
    }

    #[inline(never)]
    pub(crate) fn after_jump(&self, step: Step, machine: &Machine) -> Option<Need> {
        let target = machine.cpu().registers.pc;
        let caller = machine.latest_step_address();
        if !machine.cpu().is_running() {
            return None;
        }
        let sign = if SYSTEM_ROM.contains(&target) {
            let firmware = self.firmware.as_ref()?;
            let is_stray = firmware.is_stray(step, caller, machine)
                && (step == Step::Call || !self.interrupted.contains(&target));
            is_stray.then(|| rom_call(firmware, target))?
        } else if machine.is_ram(target) {
            return None;
        } else if target < COCO3_ROM {
            Sign::DiskCall(target)
        } else {
            Sign::Coco3Call(target)
        };
        Some(Need { sign, instruction: Some(caller) })
    }

    /// Explains a halt in a gap of the firmware. No jump led there, so the program's entry did.
    pub(crate) fn after_halt(&self, address: u16, machine: &Machine) -> Option<Need> {
        let firmware = self.firmware.as_ref().filter(|map| map.is_gap(address, machine))?;
        Some(Need { sign: rom_call(firmware, address), instruction: None })
    }

    #[inline(never)]
    pub(crate) fn after_interrupt(&mut self, machine: &Machine) {
        if SYSTEM_ROM.contains(&machine.latest_step_address()) {
            self.interrupted.insert(machine.latest_step_address());
        }
    }

    #[inline(never)]
    pub(crate) fn after_wait(&self, machine: &Machine) -> Option<Need> {
        self.expects_only_gime(machine).then_some(Need { sign: Sign::Coco3Wait, instruction: None })
    }

    pub(crate) fn after_unsupported(
        &mut self,
        operation: UnsupportedOperation,
        machine: &Machine,
    ) -> Option<Need> {
        let sign = match operation {
            UnsupportedOperation::Read(address) => self.after_read(address, machine),
            UnsupportedOperation::Write(address, data) => {
                self.after_write(address, data, machine);
                None
            }
            UnsupportedOperation::Opcode(opcode) => self.after_opcode(opcode, machine),
            _ => None,
        };
        sign.map(|sign| Need { sign, instruction: Some(machine.latest_step_address()) })
    }

    /// What the program probably needs, though it is still running.
    pub(crate) fn notice(
        &self,
        machine: &Machine,
        describe: impl Fn(u16) -> String,
    ) -> Option<String> {
        if self.is_bare {
            return None;
        }
        let coco3 = self.coco3_since.and_then(|since| {
            let waited = (machine.tick() - since) / machine.model().ticks_per_field();
            let registers = machine.cpu().registers;
            let is_listening = !(registers.flag(Flag::I) && registers.flag(Flag::F));
            let symptom = if waited < STARTUP_FIELDS {
                return None;
            } else if machine.screen_is_blank() {
                "shows nothing"
            } else if is_listening && self.expects_only_gime(machine) {
                "gets no interrupt"
            } else {
                return None;
            };
            let clue = self.coco3_clue()?;
            Some(format!("the program {clue} and {symptom}, so it may need {NO_COCO3}"))
        });
        coco3.or_else(|| Some(self.suspicion?.message(machine.model(), describe)))
    }

    /// What the program has done that suits only a CoCo 3, as far as is known.
    pub(crate) fn coco3_clue(&self) -> Option<&'static str> {
        if self.gime_init & COCO_COMPATIBLE == 0 {
            Some("turned off CoCo compatibility")
        } else if self.has_gime_interrupts() {
            Some("enabled the GIME's interrupts")
        } else {
            self.is_unbanked.then_some("is a cartridge of over 16K that switches no banks")
        }
    }

    fn after_read(&mut self, address: u16, machine: &Machine) -> Option<Sign> {
        let at = machine.latest_step_address();
        let opcode = machine.peek(at);
        let postbyte = machine.peek(at.wrapping_add(1));
        if address < CARTRIDGE.end {
            // Programs also read here to look for `DK`, or to copy the ROMs to RAM.
            let is_indirect_jump = matches!(opcode, 0x6E | 0xAD) && postbyte & 0x90 == 0x90;
            let operand = machine.peek_word(machine.cpu().registers.pc.wrapping_sub(2));
            if !is_indirect_jump && operand == address && matches!(address, 0xC004 | 0xC006) {
                self.suspect(Sign::DiskAccess(address), machine);
            }
            return is_indirect_jump.then_some(Sign::DiskCall(address));
        }
        // CLR reads before it writes, and is how programs stop a drive or select bank 0.
        if matches!(opcode, 0x0F | 0x6F | 0x7F) {
            return None;
        }
        let sign = if is_floppy_register(address, machine) {
            self.suspect(Sign::DiskAccess(address), machine);
            Sign::DiskWait(address)
        } else if GIME_INTERRUPTS.iter().any(|&(register, _)| register == address) {
            Sign::Coco3Wait
        } else {
            return None;
        };
        let is_same_wait = machine.cycle() - self.latest_poll <= POLL_GAP;
        self.polls = if is_same_wait { self.polls.saturating_add(1) } else { 1 };
        self.latest_poll = machine.cycle();
        (self.polls >= ENDLESS_POLLS).then_some(sign)
    }

    fn after_write(&mut self, address: u16, data: u8, machine: &Machine) {
        match address {
            BANK_SELECT => self.is_unbanked = false,
            GIME_INIT => self.gime_init = data,
            0xFF92 | 0xFF93 => self.gime_sources[usize::from(address & 1)] = data,
            0xFF48 if data == FORCE_INTERRUPT => {}
            // Where a Dragon has the controller, cartridges have their banks and sound chips.
            _ if is_floppy_register(address, machine) && !machine.model().is_dragon() => {
                self.suspect(Sign::DiskAccess(address), machine);
            }
            _ => {}
        }
        self.coco3_since = self.coco3_clue().map(|_| self.coco3_since.unwrap_or(machine.tick()));
    }

    fn after_opcode(&mut self, opcode: u16, machine: &Machine) -> Option<Sign> {
        let at = machine.latest_step_address();
        match hd6309::evidence(opcode)? {
            Evidence::Fatal(name) => return Some(Sign::Hd6309(name)),
            Evidence::Weak if self.weak_opcodes.contains(&at) => {}
            Evidence::Weak if self.weak_opcodes.len() + 1 < MANY_OPCODES => {
                self.weak_opcodes.push(at);
            }
            _ => self.suspect(Sign::Hd6309Opcode(opcode), machine),
        }
        None
    }

    fn suspect(&mut self, sign: Sign, machine: &Machine) {
        let instruction = Some(machine.latest_step_address());
        self.suspicion.get_or_insert(Need { sign, instruction });
    }

    fn has_gime_interrupts(&self) -> bool {
        let mut lines = GIME_INTERRUPTS.iter().zip(self.gime_sources);
        lines.any(|(&(_, switch), sources)| self.gime_init & switch != 0 && sources != 0)
    }

    /// Whether the GIME's interrupts are enabled, and none that this machine could raise.
    fn expects_only_gime(&self, machine: &Machine) -> bool {
        let is_enabled = |control: u16| machine.peek(control) & 1 != 0;
        self.has_gime_interrupts()
            && !(is_enabled(PIA0 + 1) || is_enabled(PIA0 + 3))
            && !(self.has_cartridge && is_enabled(PIA1 + 3))
    }
}

fn rom_call(firmware: &FirmwareMap, address: u16) -> Sign {
    if firmware.is_other_familys_entry(address) {
        Sign::OtherFamilyCall(address)
    } else {
        Sign::BasicCall(address)
    }
}

fn is_floppy_register(address: u16, machine: &Machine) -> bool {
    address & !3 == if machine.model().is_dragon() { 0xFF40 } else { 0xFF48 }
}
