//! The whole machine, and the loop that runs it.

use std::ops::ControlFlow;

use cyclescope_m6809::{Bus, Cpu, InterruptLines, Registers, Step};

use crate::board::Board;
use crate::{Config, ConfigError, Input, Model, Oddity, Picture};

/// Watches a run without changing it. `()` watches nothing, and costs nothing.
pub trait Observer {
    /// Whether [`Self::on_write`] is wanted.
    const SEES_WRITES: bool = false;

    /// Called for each write cycle, if [`Self::SEES_WRITES`].
    fn on_write(&mut self, _address: u16, _data: u8) {}

    /// Called after each step, and may stop the run. One [`Step::Wait`] can cover many cycles.
    #[inline(always)]
    fn after_step(&mut self, _step: Step, _machine: &Machine) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Called after [`Self::after_step`] for each oddity of that step, and may stop the run.
    fn on_oddity(&mut self, _oddity: Oddity, _machine: &Machine) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Observer for () {}

/// Why [`Machine::run_to`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It reached the tick.
    TimeUp,
    /// The observer asked.
    Observer,
    /// The CPU ran a halt opcode, which lies just before PC, and needs a reset.
    Halted,
}

/// A computer. A clone runs on exactly as the original would.
#[derive(Clone)]
pub struct Machine {
    cpu: Cpu,
    board: Box<Board>,
    model: Model,
    latest_step_address: u16,
}

impl Machine {
    /// Switches a machine on. Its RAM is zero, and PC is at the reset routine.
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        config.check()?;
        let board = Box::new(Board::new(config));
        let mut machine =
            Self { cpu: Cpu::default(), board, model: config.model, latest_step_address: 0 };
        machine.reset();
        Ok(machine)
    }

    /// Presses the reset button.
    pub fn reset(&mut self) {
        self.board.reset();
        self.cpu.reset(&mut *self.board);
    }

    /// Runs whole steps until [`Self::tick`] is at least `tick`.
    pub fn run_to<O: Observer>(&mut self, tick: u64, observer: &mut O) -> Stop {
        let stop = loop {
            if self.tick() >= tick {
                break Stop::TimeUp;
            }
            self.board.attend(tick);
            let stop = self.run_to_deadline(observer);
            let verdict = self.report_oddities(observer);
            if let Some(stop) = stop.break_value().or(verdict.break_value()) {
                break stop;
            }
        };
        self.board.draw();
        stop
    }

    fn report_oddities(&mut self, observer: &mut impl Observer) -> ControlFlow<Stop> {
        let mut oddities = self.board.oddities.iter();
        let verdict = oddities.try_for_each(|&oddity| observer.on_oddity(oddity, self));
        self.board.oddities.clear();
        verdict.map_break(|()| Stop::Observer)
    }

    #[inline(never)]
    fn run_to_deadline<O: Observer>(&mut self, observer: &mut O) -> ControlFlow<Stop> {
        loop {
            self.latest_step_address = self.cpu.registers.pc;
            let step = if O::SEES_WRITES {
                self.cpu.step(&mut Tapped { board: &mut self.board, observer })
            } else {
                self.cpu.step(&mut *self.board)
            };
            if step == Step::Wait {
                // Nothing that could end the wait happens before the deadline.
                self.board.clock.cycle = self.board.clock.cycle.max(self.board.deadline);
            }
            let verdict = observer.after_step(step, self);
            if step == Step::Halt {
                return ControlFlow::Break(Stop::Halted);
            }
            verdict.map_break(|()| Stop::Observer)?;
            if self.board.clock.cycle >= self.board.deadline {
                return ControlFlow::Continue(());
            }
        }
    }

    /// The kind of machine.
    pub fn model(&self) -> Model {
        self.model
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

    /// PC as it was before the latest step: the address of the instruction that has just run.
    #[inline]
    pub fn latest_step_address(&self) -> u16 {
        self.latest_step_address
    }

    /// The CPU's registers, to change them.
    pub fn registers_mut(&mut self) -> &mut Registers {
        &mut self.cpu.registers
    }

    /// What the CPU would read at an address. Looking disturbs nothing.
    pub fn peek(&self, address: u16) -> u8 {
        self.board.peek(address)
    }

    /// The big-endian word at an address, as [`Self::peek`] sees it.
    pub fn peek_word(&self, address: u16) -> u16 {
        u16::from_be_bytes([self.peek(address), self.peek(address.wrapping_add(1))])
    }

    /// Writes as the CPU would, but in no time. ROM ignores it.
    pub fn poke(&mut self, address: u16, data: u8) {
        self.board.poke(address, data);
    }

    /// Whether a write to this address would be stored in RAM.
    pub fn is_ram(&self, address: u16) -> bool {
        self.board.memory.write_index(address) <= 0xFFFF
    }

    /// Moves a key or a joystick.
    pub fn apply(&mut self, input: Input) {
        self.board.peripherals.controls.apply(input);
    }

    /// The latest field that the beam has finished.
    pub fn picture(&self) -> &Picture {
        self.board.video.picture()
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
        self.board.peripherals.catch_up(now);
        self.board.peripherals.sound.take_samples(now)
    }
}

/// The board, with an observer on its write line.
struct Tapped<'a, O> {
    board: &'a mut Board,
    observer: &'a mut O,
}

impl<O: Observer> Bus for Tapped<'_, O> {
    #[inline]
    fn read(&mut self, address: u16) -> u8 {
        self.board.read(address)
    }

    #[inline]
    fn write(&mut self, address: u16, data: u8) {
        self.observer.on_write(address, data);
        self.board.write(address, data);
    }

    #[inline]
    fn idle(&mut self) {
        self.board.idle();
    }

    #[inline]
    fn interrupt_lines(&mut self) -> InterruptLines {
        self.board.interrupt_lines()
    }

    #[inline]
    fn undocumented(&mut self, opcode: u16) {
        self.board.undocumented(opcode);
    }
}
