//! One moment of a run, and what a user can do to it.

use cyclescope_calls::{CallEnding, CallStack, OpenCall};
use cyclescope_expr::{Expr, Location, State};
use cyclescope_m6809::{Register, Registers};
use cyclescope_machine::{Input, Machine};
use cyclescope_runner::Session;

/// Everything that is needed to run on from one tick.
#[derive(Clone)]
pub(crate) struct Moment {
    pub(crate) session: Session,
    pub(crate) tracking: Tracking,
}

/// When a moment is, by both clocks.
#[derive(Clone, Copy)]
pub(crate) struct Time {
    pub(crate) tick: u64,
    /// The value of `cycles`.
    pub(crate) cycle: u64,
}

/// What the debugger keeps track of beside the machine.
#[derive(Clone)]
pub(crate) struct Tracking {
    pub(crate) calls: CallStack,
    /// The routine, if one is being stepped on its own.
    pub(crate) call: Option<OpenCall>,
    pub(crate) call_ending: Option<CallEnding>,
    /// How many of the journal's edits have been made.
    pub(crate) edits_applied: usize,
}

/// Something that the user does to the machine. History keeps it, and replays it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Sets a register.
    Register(Register, u16),
    /// Writes bytes from an address on, as the CPU would but in no time.
    Memory(u16, Vec<u8>),
    /// Moves a key or a joystick.
    Input(Input),
    /// Presses the reset button.
    Reset,
}

/// Why an edit was not made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// This address is ROM, or nothing.
    #[error("${0:04X} is not RAM; to change ROM, use --patch")]
    NotRam(u16),
    /// The bytes run past $FFFF.
    #[error("the bytes run past $FFFF; write fewer")]
    PastTheEnd,
    /// The value needs more bits than its place has.
    #[error("{value} does not fit {bits} bits; use a wider place")]
    TooWide {
        /// The value.
        value: i128,
        /// The width of the place.
        bits: usize,
    },
}

impl Moment {
    pub(crate) fn new(session: Session, calls: CallStack, call: Option<OpenCall>) -> Self {
        Self { session, tracking: Tracking { calls, call, call_ending: None, edits_applied: 0 } }
    }

    /// A copy that collects no sound, however long it is replayed.
    pub(crate) fn muted(&self) -> Self {
        let mut copy = self.clone();
        copy.session.machine_mut().record_sound(None);
        copy
    }

    pub(crate) fn tick(&self) -> u64 {
        self.session.machine().tick()
    }

    pub(crate) fn time(&self) -> Time {
        Time { tick: self.tick(), cycle: self.session.cycles() }
    }

    pub(crate) fn apply(&mut self, edit: &Edit) {
        let machine = self.session.machine_mut();
        match edit {
            Edit::Register(Register::Pc, address) => machine.jump(*address),
            Edit::Register(register, value) => machine.registers_mut().set(*register, *value),
            Edit::Memory(start, bytes) => {
                (*start..=0xFFFF).zip(bytes).for_each(|(at, &byte)| machine.poke(at, byte));
            }
            Edit::Input(input) => machine.apply(*input),
            Edit::Reset => {
                machine.reset();
                self.tracking.calls = CallStack::new(machine);
            }
        }
        self.tracking.edits_applied += 1;
    }
}

impl Edit {
    /// The edit that puts a value at a location, given the registers as they are.
    pub fn set(location: Location, value: i128, mut registers: Registers) -> Self {
        match location {
            Location::Register(register) => Self::Register(register, value as u16),
            Location::Flag(flag) => {
                registers.set_flag(flag, value != 0);
                Self::Register(Register::Cc, registers.cc.into())
            }
            Location::Memory(start, length) => {
                let bytes = (0..length).rev().map(|place| (value >> (8 * place).min(127)) as u8);
                Self::Memory(start, bytes.collect())
            }
        }
    }

    /// Like [`Self::set`], but refuses a value that is too wide, read as signed or as unsigned.
    pub fn checked_set(
        location: Location,
        value: i128,
        registers: Registers,
    ) -> Result<Self, EditError> {
        let bits = location.bits();
        if bits < 127 && !(-(1 << (bits - 1))..1 << bits).contains(&value) {
            return Err(EditError::TooWide { value, bits });
        }
        Ok(Self::set(location, value, registers))
    }

    pub(crate) fn check(&self, machine: &Machine) -> Result<(), EditError> {
        let Self::Memory(start, bytes) = self else { return Ok(()) };
        if usize::from(*start) + bytes.len() > 0x1_0000 {
            return Err(EditError::PastTheEnd);
        }
        let rom = (*start..=0xFFFF).take(bytes.len()).find(|&address| is_rom(address, machine));
        rom.map_or(Ok(()), |address| Err(EditError::NotRam(address)))
    }
}

/// Whether a write there reaches neither RAM nor a device.
pub(crate) fn is_rom(address: u16, machine: &Machine) -> bool {
    !machine.is_device(address) && !machine.is_ram(address)
}

/// Whether a point's condition holds. A condition that cannot be evaluated counts as true, so that
/// the user sees it.
#[inline]
pub(crate) fn is_met(condition: &Expr, state: &dyn State) -> bool {
    condition.evaluate(state) != Ok(0)
}

/// A machine in the middle of a run, for expressions.
pub(crate) struct MachineState<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) entry_cycle: u64,
}

impl State for MachineState<'_> {
    fn registers(&self) -> Registers {
        self.machine.cpu().registers
    }

    fn peek(&self, address: u16) -> u8 {
        self.machine.peek(address)
    }

    fn cycles(&self) -> u64 {
        self.machine.cycle() - self.entry_cycle
    }
}
