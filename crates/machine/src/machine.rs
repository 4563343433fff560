//! The whole machine, and what can be asked of it between runs.

use cyclescope_m6809::{Cpu, Flag, InterruptLines, Registers};

use crate::board::Board;
use crate::gime::Gime;
use crate::{
    AddressMap, Beam, Config, ConfigError, Disk, FileRequest, GimeMode, GimeRegisters, Input,
    MapKey, Model, Monitor, PiaSide, Picture, PixelSource, Place, Ram, Sam, Tape,
    UnsupportedOperation, VideoMode,
};

/// A computer. A clone runs on exactly as the original would.
#[derive(Clone)]
pub struct Machine {
    pub(crate) cpu: Cpu,
    pub(crate) board: Board,
    model: Model,
    pub(crate) latest_step_address: u16,
}

impl Machine {
    /// Switches a machine on. Its RAM is zero, and PC is at the reset routine.
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        config.check()?;
        let board = Board::new(config);
        let cpu = Cpu::new(Registers { chip: config.chip, ..Registers::default() });
        let mut machine = Self { cpu, board, model: config.model, latest_step_address: 0 };
        machine.reset();
        Ok(machine)
    }

    /// Presses the reset button.
    pub fn reset(&mut self) {
        self.board.reset();
        self.cpu.reset(&mut self.board);
    }

    /// The kind of machine.
    pub fn model(&self) -> Model {
        self.model
    }

    /// How much RAM it has.
    pub fn ram_size(&self) -> Ram {
        self.board.memory.fitted()
    }

    /// CPU cycles since it was switched on.
    #[inline]
    pub fn cycle(&self) -> u64 {
        self.board.clock.cycle
    }

    /// Crystal ticks since it was switched on, which was the start of a field.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.board.clock.now()
    }

    /// The CPU.
    #[inline]
    pub fn cpu(&self) -> &Cpu {
        &self.cpu
    }

    /// Whether the next step runs the instruction at PC, and neither waits nor enters a handler.
    pub fn runs_instruction_next(&self) -> bool {
        let lines = self.board.next_lines();
        self.cpu.is_running()
            && !self.cpu.would_be_interrupted(lines)
            && !lines.contains(InterruptLines::HALT)
    }

    /// Whether any interrupt is both enabled at its source and unmasked.
    pub fn can_be_interrupted(&self) -> bool {
        let is_enabled = |sides: [usize; 2]| sides.iter().any(|&at| self.pia_side(at).interrupts());
        let is_unmasked = |flag| !self.cpu.registers.flag(flag);
        let [irq, firq] = self.board.display.gime().map(Gime::may_interrupt).unwrap_or_default();
        (is_unmasked(Flag::I) && (irq || is_enabled([0, 1])))
            || (is_unmasked(Flag::F) && (firq || is_enabled([2, 3])))
            || self.next_disk_event().is_some()
    }

    /// For how many ticks no interrupt line will be asserted, if the devices are left alone.
    pub fn ticks_to_interrupt(&self) -> u64 {
        let later =
            [self.board.display.gime().and_then(Gime::next_interrupt), self.next_disk_event()];
        let next =
            later.into_iter().flatten().fold(self.board.peripherals.next_interrupt(), u64::min);
        next.saturating_sub(self.tick())
    }

    fn next_disk_event(&self) -> Option<u64> {
        self.board.disk_cartridge.as_ref()?.next_change(self.tick())
    }

    /// PC as it was before the latest step: the address of the instruction that has just run.
    #[inline]
    pub fn latest_step_address(&self) -> u16 {
        self.latest_step_address
    }

    /// During [`Observer::after_step`](crate::Observer::after_step), the unsupported operations of that step.
    #[inline]
    pub fn unsupported_operations(&self) -> &[UnsupportedOperation] {
        &self.board.unsupported_operations
    }

    /// The CPU's registers, to change them.
    pub fn registers_mut(&mut self) -> &mut Registers {
        &mut self.cpu.registers
    }

    /// Makes the CPU run the instruction at an address next, even if it was waiting or halted.
    pub fn jump(&mut self, address: u16) {
        self.cpu.jump(address);
    }

    /// What the CPU would read at an address. Looking disturbs nothing.
    #[inline]
    pub fn peek(&self, address: u16) -> u8 {
        self.board.peek(address)
    }

    /// The big-endian word at an address, as [`Self::peek`] sees it.
    #[inline]
    pub fn peek_word(&self, address: u16) -> u16 {
        u16::from_be_bytes([self.peek(address), self.peek(address.wrapping_add(1))])
    }

    /// Writes as the CPU would, but in no time. ROM ignores it.
    pub fn poke(&mut self, address: u16, data: u8) {
        self.board.poke(address, data);
    }

    /// What answers at each address now.
    pub fn address_map(&self) -> AddressMap {
        self.board.memory.address_map()
    }

    /// Stands for that map, and is much quicker to get.
    pub fn map_key(&self) -> MapKey {
        self.board.memory.map_key()
    }

    /// What the CPU sees at an address now.
    pub fn place(&self, address: u16) -> Place {
        self.board.memory.place(address)
    }

    /// That place's bank.
    #[inline]
    pub fn bank(&self, address: u16) -> Option<u8> {
        self.board.memory.has_banks().then(|| self.place(address).bank)?
    }

    /// A number that stays the same for as long as an address keeps its [place](Self::place). It
    /// is much quicker to get.
    #[inline]
    pub fn place_key(&self, address: u16) -> u32 {
        self.board.memory.page_key(address)
    }

    /// Whether the CPU finds a place at an address now. One with no bank is at its own address,
    /// whatever is mapped there.
    pub fn is_at(&self, address: u16, place: Place) -> bool {
        self.board.memory.is_at(address, place)
    }

    /// Every address that is a mirror of this one, or may become one, and perhaps some more.
    pub fn mirrors(&self, address: u16) -> Vec<u16> {
        self.board.memory.mirrors(address)
    }

    /// Puts a tape in the recorder.
    pub fn insert_tape(&mut self, tape: Tape) {
        let now = self.tick();
        self.board.peripherals.tape.insert(tape, now);
    }

    /// For how many microseconds the recorder has run past the end of its tape, if it still runs.
    pub fn tape_overrun(&self) -> Option<u64> {
        self.board.peripherals.tape.overrun(self.tick())
    }

    /// The disk in a drive, with what has been written to it.
    pub fn disk(&self, drive: usize) -> Option<&Disk> {
        self.board.disks.get(drive)?.as_ref()
    }

    /// The latest file that the firmware asked for and did not get.
    pub fn missing_file(&self) -> Option<&FileRequest> {
        self.board.file_port.as_ref()?.failed.as_ref()
    }

    /// Whether a write to this address would be stored in RAM.
    pub fn is_ram(&self, address: u16) -> bool {
        self.board.memory.write_index(address).is_some()
    }

    /// Where in the RAM chips a write to this address would be stored.
    #[inline]
    pub fn ram_address(&self, address: u16) -> Option<u32> {
        self.board.memory.write_index(address).map(|at| at as u32)
    }

    /// Whether this address is among the device registers.
    pub fn is_device(&self, address: u16) -> bool {
        self.board.memory.is_device(address)
    }

    /// The RAM by physical address, with $FF where none is fitted. It has at least 64K.
    pub fn ram(&self) -> &[u8] {
        self.board.memory.ram()
    }

    /// The SAM's control register.
    pub fn sam(&self) -> Sam {
        self.board.memory.sam()
    }

    /// The VDG's A/G, GM2-GM0 and CSS pins, in bits 7 to 3 as at $FF22.
    pub fn vdg_pins(&self) -> u8 {
        self.board.display.vdg_pins()
    }

    /// A CoCo 3's GIME: its registers, and the video mode that they give.
    pub fn gime(&self) -> Option<(GimeRegisters, GimeMode)> {
        self.board.display.gime().map(|gime| (gime.registers(), gime.mode()))
    }

    /// What a CoCo 3's MMU registers hold: the eight of task 0, and then those of task 1.
    pub fn mmu_blocks(&self) -> Option<[u8; 16]> {
        self.board.memory.mmu().map(|mmu| mmu.blocks)
    }

    /// What a CoCo 3 is plugged into.
    pub fn monitor(&self) -> Monitor {
        self.board.peripherals.monitor
    }

    /// The named video mode that is most like what the SAM and the VDG are set to.
    pub fn video_mode(&self) -> VideoMode {
        VideoMode::most_like(self.vdg_pins(), self.sam().video_mode())
    }

    /// The PIA side at $FF00, $FF02, $FF20 or $FF22, for an `index` of 0 to 3 (modulo 4).
    pub fn pia_side(&self, index: usize) -> PiaSide {
        self.board.peripherals.side(index % 4, self.tick())
    }

    /// Moves a key or a joystick. It ignores a key or a button that the machine does not have.
    pub fn apply(&mut self, input: Input) {
        let needs_coco3 = matches!(input, Input::SecondButton(..))
            || matches!(input, Input::Key(key, _) if key.needs_coco3());
        if !needs_coco3 || self.model == Model::Coco3 {
            self.board.peripherals.controls.apply(input);
            self.board.follow_keyboard();
        }
    }

    /// The latest field that the beam has finished.
    pub fn picture(&self) -> &Picture {
        &self.board.display.finished
    }

    /// The field as far as the beam has got, and the one before it from there on.
    pub fn picture_so_far(&self) -> Picture {
        self.board.display.picture_so_far(self.tick())
    }

    /// Where the beam is.
    pub fn beam(&self) -> Beam {
        self.beam_at(self.tick())
    }

    /// Where it is at another tick. On a CoCo 3 that goes by the mode as it is now.
    pub fn beam_at(&self, tick: u64) -> Beam {
        self.board.display.beam(tick, self.model)
    }

    /// What a pixel inside the border would show if the mode stayed as it is now.
    pub fn pixel_source(&self, x: usize, y: usize) -> Option<PixelSource> {
        self.board.display.source_in_current_mode([x, y], self.tick(), &self.board.memory)
    }

    /// Whether the RAM that is set to be shown holds one byte throughout.
    pub fn screen_is_blank(&self) -> bool {
        self.board.memory.screen_is_blank()
    }

    /// Starts to collect sound at this many samples a second, or stops.
    pub fn record_sound(&mut self, rate: Option<u32>) {
        let now = self.tick();
        self.board.peripherals.sound.record(rate, self.model.ticks_per_second(), now);
    }

    /// The samples since the last call, from 0 for no volts to 1 for five.
    pub fn take_samples(&mut self) -> Vec<f32> {
        let now = self.tick();
        self.board.catch_up_disks();
        self.board.peripherals.catch_up(now);
        self.board.peripherals.sound.take_samples(now)
    }
}
