//! Detecting that a program needs something that is not emulated.
//!
//! If the program clearly cannot go on, the run stops. Weaker evidence is kept for a notice.

use std::collections::BTreeSet;
use std::sync::Arc;

use cyclescope_image::{Contents, Image, Start};
use cyclescope_m6809::Step;
use cyclescope_machine::addresses::{BANK_SELECT, CARTRIDGE, PIA0, PIA1, ROM_SIZE, SYSTEM_ROM};
use cyclescope_machine::{Machine, Ram, SkippedJump, UnsupportedOperation};
use serde::{Deserialize, Serialize};

use crate::firmware_map::FirmwareMap;
use crate::hd6309::{self, Evidence};
use crate::need::{Need, Sign};
use crate::remedy::NO_COCO3;
use crate::{Rom, Setup};

/// The floppy command that programs send as they start, to stop a drive if there is one.
const FORCE_INTERRUPT: u8 = 0xD0;
const COCO3_ROM: u16 = 0xE000;
const GIME_INIT: u16 = 0xFF90;
const GIME_MODES: std::ops::RangeInclusive<u16> = 0xFF98..=0xFF99;
const MMU: std::ops::RangeInclusive<u16> = 0xFFA0..=0xFFAF;
/// Where a file for a CoCo 3 loads, to be started as it is closed.
const CLOSE_PATCH: std::ops::RangeInclusive<u16> = 0xA42D..=0xA42F;
const COCO_COMPATIBLE: u8 = 0x80;
/// For IRQ and FIRQ: the register that lists its sources, and its switch in `GIME_INIT`.
const GIME_INTERRUPTS: [(u16, u8); 2] = [(0xFF92, 0x20), (0xFF93, 0x10)];
/// How many fields a program may take to draw its first picture.
const STARTUP_FIELDS: u64 = 60;
/// This many reads make an endless wait. A loop with a timeout counts to 65,536 at most twice.
const ENDLESS_POLLS: u32 = 3 << 16;
/// Reads further apart than this many cycles are not one wait.
const POLL_GAP: u64 = 100;
/// Hooks and slots lie below this, and pass a call on without making it.
const LOWEST_CALLER: u16 = 0x01A9;
/// A 6809 program that only checks for a 6309 uses fewer 6309 instructions than this.
const MANY_OPCODES: usize = 4;

/// Notices calls into BASIC, and uses of a disk controller, a CoCo 3 or a 6309.
#[derive(Clone)]
pub(crate) struct MissingFeatureDetector {
    firmware: Option<Arc<FirmwareMap>>,
    other_family: fn() -> Option<Rom>,
    /// Where our firmware waits after a program's end, and where it stops at an error.
    ends: [Option<u16>; 2],
    /// The tick at which the program ended.
    pub(crate) end_tick: Option<u64>,
    /// The program's instruction that last called the firmware, unless BASIC has run since.
    pub(crate) latest_caller: Option<u16>,
    /// What the file itself shows that it needs.
    pub(crate) need_at_start: Option<Need>,
    /// The ROM addresses at which an interrupt was taken. A handler may return to any of them.
    interrupted: BTreeSet<u16>,
    has_cartridge: bool,
    /// Every address of a bare machine is RAM, and no other hardware is expected of it.
    is_bare: bool,
    /// A cartridge of over 16K that has not switched banks yet.
    is_unbanked: bool,
    gime_init: u8,
    gime_sources: [u8; 2],
    /// What it has done that leaves no doubt that it is for a CoCo 3.
    coco3_proof: Option<&'static str>,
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
        let is_coco3 = machine.gime().is_some();
        let is_unbanked = cartridge_size > ROM_SIZE && !is_coco3;
        Self {
            firmware: setup.rom.firmware.clone(),
            other_family: setup.rom.other_family,
            ends: ["Ready", "Failed"].map(|name| setup.rom.firmware.as_ref()?.label(name)),
            end_tick: None,
            latest_caller: None,
            need_at_start: coco3_load(image).filter(|_| !setup.model.is_bare() && !is_coco3),
            interrupted: BTreeSet::new(),
            has_cartridge: cartridge_size > 0,
            is_bare: setup.model.is_bare(),
            is_unbanked,
            gime_init: COCO_COMPATIBLE,
            gime_sources: [0; 2],
            coco3_proof: None,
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
        self.coco3_proof = None;
        self.latest_caller = None;
        self.polls = 0;
        self.latest_poll = 0;
        self.suspicion = None;
        self.firmware = self.firmware.take().filter(|_| has_same_rom);
    }

    pub(crate) fn firmware(&self) -> Option<&Arc<FirmwareMap>> {
        self.firmware.as_ref()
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

    /// Whether [`Self::after_jump`] would plainly do nothing: for a jump within the firmware, or to
    /// the program's own code in the RAM behind it.
    #[inline(never)]
    pub(crate) fn ignores(&self, skipped: &SkippedJump) -> bool {
        let (caller, target) = (skipped.from, skipped.jump.to);
        let Some(firmware) = &self.firmware else { return skipped.is_to_ram() };
        match firmware.has_ends_of(skipped) {
            [_, false] => skipped.is_to_ram(),
            [is_inner, true] => {
                is_inner
                    && !firmware.is_stray_exec(caller, target)
                    && (skipped.jump.step != Step::Return || self.latest_caller.is_none())
                    && !self.ends.contains(&Some(target))
            }
        }
    }

    #[inline(never)]
    pub(crate) fn after_jump(&mut self, step: Step, machine: &Machine) -> Option<Need> {
        let target = machine.cpu().registers.pc;
        let caller = machine.latest_step_address();
        if !machine.cpu().is_running() {
            return None;
        }
        let sign = match &self.firmware {
            _ if machine.ram_size().bytes() < Ram::K64.bytes() && machine.is_ram(target) => {
                Sign::UpperRam(target)
            }
            Some(firmware) if firmware.is_at(target, 1, machine) => {
                if firmware.is_stray_exec(caller, target) {
                    return Some(Need { sign: self.rom_call(target), instruction: None });
                } else if !firmware.is_at(caller, 1, machine) {
                    let is_stray = firmware.is_stray(step, caller, machine)
                        && (step == Step::Call || !self.interrupted.contains(&target));
                    if is_stray {
                        return Some(Need {
                            sign: self.rom_call(target),
                            instruction: Some(caller),
                        });
                    } else if caller >= LOWEST_CALLER && step != Step::Return {
                        self.latest_caller = Some(caller);
                    }
                }
                if step == Step::Return && firmware.is_interpreter(target, machine) {
                    self.latest_caller = None;
                }
                let is_at =
                    |end: Option<u16>| end == Some(target) && firmware.is_own_code(target, machine);
                if is_at(self.ends[0]) {
                    self.end_tick.get_or_insert(machine.tick());
                }
                let error = Need { sign: Sign::BasicError, instruction: self.latest_caller };
                return is_at(self.ends[1]).then_some(error);
            }
            _ if SYSTEM_ROM.contains(&target) || machine.is_ram(target) => return None,
            // A CoCo 3's own ROM goes on above $C000, and our firmware for it above the disk system.
            own if machine.gime().is_some() && (own.is_none() || target >= COCO3_ROM) => {
                return None;
            }
            // A state may have another firmware, with its own disk system.
            None if machine.peek_word(CARTRIDGE.start) == u16::from_be_bytes(*b"DK")
                && target < COCO3_ROM =>
            {
                return None;
            }
            _ if target < COCO3_ROM => Sign::DiskCall(target),
            _ => Sign::Coco3Call(target),
        };
        Some(Need { sign, instruction: Some(caller) })
    }

    /// Explains a halt in a gap of the firmware. No jump led there, so the program's entry did.
    pub(crate) fn after_halt(&self, address: u16, machine: &Machine) -> Option<Need> {
        self.firmware.as_ref().filter(|map| map.is_gap(address, machine))?;
        Some(Need { sign: self.rom_call(address), instruction: None })
    }

    fn rom_call(&self, address: u16) -> Sign {
        let other_family = || (self.other_family)()?.firmware;
        if (CARTRIDGE.start..COCO3_ROM).contains(&address) {
            Sign::DiskRomCall(address)
        } else if other_family().is_some_and(|other| other.entries.contains(&address)) {
            Sign::OtherFamilyCall(address)
        } else {
            Sign::BasicCall(address)
        }
    }

    #[inline(never)]
    pub(crate) fn after_interrupt(&mut self, machine: &Machine) {
        if (SYSTEM_ROM.start..COCO3_ROM).contains(&machine.latest_step_address())
            && self
                .firmware
                .as_ref()
                .is_some_and(|own| own.is_at(machine.latest_step_address(), 1, machine))
        {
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
        describe: impl Fn(Option<u16>) -> String,
    ) -> Option<String> {
        if self.is_bare {
            return None;
        }
        if let Some(proof) = self.coco3_proof {
            return Some(format!("the program {proof}, so it needs {NO_COCO3}"));
        } else if crate::tape_end::waits_for_more(machine) {
            return Some(
                "the tape has ended, and the program still waits for more; it may be cut short"
                    .into(),
            );
        }
        let coco3 = self.coco3_since.and_then(|since| {
            let waited = (machine.tick() - since) / machine.model().ticks_per_field();
            let clue = self
                .coco3_clue()
                .filter(|_| waited >= STARTUP_FIELDS && machine.screen_is_blank())?;
            Some(format!("the program {clue} and shows nothing, so it may need {NO_COCO3}"))
        });
        coco3.or_else(|| Some(self.suspicion?.message(machine, describe)))
    }

    /// What the program has done that suits only a CoCo 3, as far as is known.
    pub(crate) fn coco3_clue(&self) -> Option<&'static str> {
        if self.coco3_proof.is_some() {
            self.coco3_proof
        } else if self.gime_init & COCO_COMPATIBLE == 0 {
            Some("turned off CoCo compatibility")
        } else {
            self.is_unbanked.then_some("is a cartridge of over 16K that switches no banks")
        }
    }

    /// That the program has used RAM which this machine lacks, if it has.
    pub(crate) fn upper_ram_use(&self) -> Option<Need> {
        self.suspicion.filter(|need| matches!(need.sign, Sign::UpperRam(_)))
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
            ..0xFF00 => self.suspect(Sign::UpperRam(address), machine),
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
        if GIME_MODES.contains(&address) && self.gime_init & COCO_COMPATIBLE == 0 {
            self.coco3_proof.get_or_insert("set one of the GIME's video modes");
        } else if self.has_gime_interrupts() {
            self.coco3_proof.get_or_insert("enabled the GIME's interrupts");
        }
        self.coco3_since = self.coco3_clue().map(|_| self.coco3_since.unwrap_or(machine.tick()));
    }

    fn after_opcode(&mut self, opcode: u16, machine: &Machine) -> Option<Sign> {
        let at = machine.latest_step_address();
        let registers = machine.cpu().registers;
        if registers.chip.is_6309() {
            // The vector holds zero unless the program or its own ROM has another.
            let is_handled = registers.pc != 0
                || matches!(machine.peek(0), 0x7E | 0x16 | 0x20 | 0x6E | 0x0E | 0x3B);
            return (!is_handled).then_some(Sign::Trap(opcode));
        }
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

/// A file that patches the end of `LOADM`, or switches memory while it loads, is for a CoCo 3.
fn coco3_load(image: &Image) -> Option<Need> {
    let Contents::Binary(segments) = &image.contents else { return None };
    let mut starts =
        segments.iter().map(|segment| segment.address).filter(|_| image.start == Start::Entry);
    let address = starts.find(|start| CLOSE_PATCH.contains(start) || MMU.contains(start))?;
    Some(Need { sign: Sign::Coco3Load(address), instruction: None })
}

fn is_floppy_register(address: u16, machine: &Machine) -> bool {
    address & !3 == if machine.model().is_dragon() { 0xFF40 } else { 0xFF48 }
}
