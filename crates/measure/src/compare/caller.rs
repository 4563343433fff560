//! Calling one routine again and again from the same state.

use std::ops::Range;

use cyclescope_expr::{Expr, Location, Place, State};
use cyclescope_m6809::{Flag, Register, Registers};
use cyclescope_runner::Session;

use super::flat::Flat;
use super::origins::Origins;
use super::sets::{self, RegisterSet};
use super::tally::RoutineTally;
use super::{CompareError, Comparison, Contender, Fault};
use crate::call::big_endian;
use crate::call_end::CallEnd;
use crate::{Assignment, CallEnding};

/// The firmware looks after its own variables.
const FIRMWARE: Range<u16> = 0x8000..0xC000;
/// A pointer with more values than this leaves no room to keep a stack clear of them.
const NARROW_POINTER: i128 = 0x4000;
/// After this many calls, origins are followed only through code that has not run before.
const PATHS_FOLLOWED: u32 = 32;
/// On plain memory a loop that polls a device never ends, so following it must.
const CYCLES_WITHOUT_DEVICES: u64 = 20_000;

/// The state that every call starts from, before anything is set.
pub(super) struct Ground<'a> {
    pub(super) contender: &'a Contender,
    session: Session,
    pub(super) flat: Flat,
    is_replay: bool,
    /// Part of the routine is in `flat` alone, since the machine has ROM there.
    has_rom_overlay: bool,
    pub(super) settings: Vec<Setting<'a>>,
    extents: Vec<Range<usize>>,
}

pub(super) enum Setting<'a> {
    Fixed(&'a Assignment),
    Input(usize, &'a Place),
}

impl<'a> Ground<'a> {
    pub(super) fn all(comparison: &'a Comparison) -> Result<Vec<Self>, CompareError> {
        comparison.contenders.iter().map(|contender| Self::new(comparison, contender)).collect()
    }

    fn new(comparison: &Comparison, contender: &'a Contender) -> Result<Self, CompareError> {
        // Avoiding every image gives all routines the same stack.
        let images = comparison.contenders.iter().map(|other| other.session.image());
        let mut avoid = Vec::from_iter(
            images.flat_map(|image| [image.contents.extents(), image.reserved.clone()].concat()),
        );
        let (mut call, mut probe) = (contender.call.clone(), contender.session.clone());
        let mut lowest = Vec::new();
        for ((name, range), place) in comparison.inputs.iter().zip(&contender.inputs) {
            let (low, high) = (*range.start(), *range.end());
            if matches!(place, Place::Register(Register::X | Register::Y | Register::U))
                && low >= 0
                && high - low < NARROW_POINTER
            {
                avoid.push(low as usize..high as usize + 0x100);
            }
            let text = format!("{name}={low}");
            lowest.push(Assignment { text, place: place.clone(), value: Expr::Number(low) });
        }
        let (constant, dependent): (Vec<_>, Vec<_>) =
            call.assignments.into_iter().partition(Assignment::is_constant);
        call.assignments = [constant, lowest, dependent].concat();
        call.prepare(&mut probe, &avoid)
            .map_err(|error| CompareError::Call(contender.name.clone(), error))?;
        let mut session = contender.session.clone();
        session.machine_mut().jump(call.entry);
        *session.machine_mut().registers_mut() =
            Registers { s: probe.registers().s, ..call.plain_registers(&session) };
        call.store_return_address(&mut session);
        Ok(Self::at_entry(contender, session, false))
    }

    /// A program's own call, with `overlay` laid over its memory.
    pub(super) fn captured(
        contender: &'a Contender,
        moment: &Session,
        overlay: &[(u16, u8)],
    ) -> Self {
        let mut session = moment.clone();
        let registers = session.machine_mut().registers_mut();
        registers.pc = contender.call.entry;
        registers.cc |= Flag::I as u8 | Flag::F as u8;
        overlay.iter().for_each(|&(address, byte)| session.machine_mut().poke(address, byte));
        let mut ground = Self::at_entry(contender, session, true);
        for &(address, byte) in overlay {
            ground.has_rom_overlay |= ground.flat.is_rom(address);
            ground.flat.bytes[usize::from(address)] = byte;
        }
        ground
    }

    fn at_entry(contender: &'a Contender, session: Session, is_replay: bool) -> Self {
        let sets = contender.call.assignments.iter();
        let fixed =
            sets.filter(|set| set.place != Place::Register(Register::S)).map(Setting::Fixed);
        let inputs = contender.inputs.iter().enumerate().map(|(at, to)| Setting::Input(at, to));
        let mut settings = Vec::from_iter(fixed.chain(inputs));
        // Registers come before memory. An input replaces a constant, and feeds an expression.
        settings.sort_by_key(|setting| match setting {
            Setting::Fixed(set) => {
                let rank = if set.is_constant() { 0 } else { 2 };
                (matches!(set.place, Place::Memory(..)), rank)
            }
            Setting::Input(_, place) => (matches!(place, Place::Memory(..)), 1),
        });
        let (flat, extents) = (Flat::of(&session), session.image().contents.extents());
        Self { contender, session, flat, is_replay, has_rom_overlay: false, settings, extents }
    }
}

/// One core's copy of a [`Ground`], and the results of its latest call.
pub(super) struct Caller<'a> {
    ground: &'a Ground<'a>,
    pub(super) flat: Flat,
    pub(super) entry: Registers,
    registers_set: RegisterSet,
    pub(super) outputs: Vec<Location>,
    pub(super) ignored: Vec<Location>,
    expected: Vec<(usize, i128)>,
    pub(super) end: CallEnd<'a>,
    pub(super) cycles: u64,
    pub(super) idle: u64,
    calls_followed: u32,
}

impl<'a> Caller<'a> {
    pub(super) fn new(ground: &'a Ground<'a>) -> Self {
        Self {
            ground,
            flat: ground.flat.clone(),
            entry: ground.flat.registers,
            registers_set: 0,
            outputs: Vec::new(),
            ignored: Vec::new(),
            expected: Vec::new(),
            end: CallEnd::new(Vec::new(), 0, false),
            cycles: 0,
            idle: 0,
            calls_followed: 0,
        }
    }

    /// Undoes the latest call, and sets an input.
    pub(super) fn enter(&mut self, case: &[i128]) -> Result<(), CompareError> {
        let (contender, flat) = (self.ground.contender, &mut self.flat);
        flat.undo_all();
        (flat.registers, self.registers_set) = (self.ground.flat.registers, 0);
        for setting in &self.ground.settings {
            let (location, value) = match *setting {
                Setting::Input(at, place) => (locate(contender, place, flat)?, case[at]),
                Setting::Fixed(set) => set
                    .resolve(flat)
                    .map_err(|error| CompareError::Call(contender.name.clone(), error))?,
            };
            self.registers_set |= sets::bits_at(location);
            match location {
                Location::Register(register) => flat.registers.set(register, value as u16),
                Location::Flag(flag) => flat.registers.set_flag(flag, value != 0),
                Location::Memory(start, length) => {
                    for (address, byte) in big_endian(start, length, value) {
                        if flat.is_rom(address) {
                            let cause = format!("an input at ${address:04X} is not in RAM");
                            return Err(contender.unfit(cause + "; narrow its pointer's range"));
                        }
                        flat.set(address, byte);
                    }
                }
            }
        }
        self.entry = flat.registers;
        Ok(())
    }

    /// Makes the call that [`Self::enter`] set up. A fault here means that it has no results.
    pub(super) fn call(&mut self, tally: &mut RoutineTally) -> Result<Option<Fault>, CompareError> {
        self.resolve_outputs()?;
        let call = &self.ground.contender.call;
        let start = CallEnd::new(&call.exits, self.entry.s, self.ground.is_replay);
        self.end = start.clone();
        let ending = self.flat.run(&mut self.end, call.max_cycles, None);
        (self.cycles, self.idle) = (self.flat.spent, 0);
        // Following origins is slow, and calls that take one path have much the same.
        let is_new_path = self.calls_followed < PATHS_FOLLOWED
            && tally.paths.insert((self.flat.path >> 16) as u16);
        if (is_new_path || self.flat.broke_ground) && ending != Some(CallEnding::NeverReturned) {
            self.calls_followed += 1;
            let patience = if ending.is_some() { call.max_cycles } else { CYCLES_WITHOUT_DEVICES };
            self.follow_origins(start.clone(), patience, tally);
        }
        match ending {
            Some(ending) => Ok(self.fault(ending, &self.ground.session)),
            None => self.call_on_machine(start),
        }
    }

    /// The first output that is not as expected.
    pub(super) fn unexpected(&self) -> Option<Fault> {
        self.expected.iter().find_map(|&(output, expected)| {
            let location = self.outputs[output];
            let found = location.value(&self.flat).ok()?;
            let expected = expected & ((1 << location.bits()) - 1);
            (found != expected).then_some(Fault::Unexpected(output, found, expected))
        })
    }

    /// What it wrote outside the dead stack.
    pub(super) fn writes(&self) -> impl Iterator<Item = u16> {
        let dead_stack = self.end.dead_stack();
        self.flat.addresses_written().filter(move |address| !dead_stack.contains(address))
    }

    fn resolve_outputs(&mut self) -> Result<(), CompareError> {
        let contender = self.ground.contender;
        for (places, locations) in
            [(&contender.outputs, &mut self.outputs), (&contender.ignored, &mut self.ignored)]
        {
            locations.clear();
            for place in places {
                locations.push(locate(contender, place, &self.flat)?);
            }
        }
        self.expected.clear();
        for (output, expr) in &contender.expected {
            let value = self.outputs[*output].value(&self.flat).and(expr.evaluate(&self.flat));
            let value = value.map_err(|error| contender.unfit(format!("expect: {error}")))?;
            self.expected.push((*output, value));
        }
        Ok(())
    }

    fn rewind(&mut self) {
        self.flat.undo_writes();
        self.flat.registers = self.entry;
    }

    fn follow_origins(&mut self, mut end: CallEnd, max_cycles: u64, tally: &mut RoutineTally) {
        let (call, mut origins) = (&self.ground.contender.call, Origins::new());
        self.rewind();
        let ending = self.flat.run(&mut end, max_cycles, Some(&mut origins));
        if ending.is_none_or(|ending| ending == CallEnding::NeverReturned)
            || end.stray_return.is_some()
        {
            return;
        }
        tally.clobbers |= origins.clobbered();
        if call.keeps_registers || self.ground.is_replay {
            return;
        }
        let masks = Flag::E as u16 | Flag::F as u16 | Flag::I as u16;
        let given = masks | sets::bits_of(Register::S) | sets::bits_of(Register::Dp);
        tally.unset_registers |= origins.used(&end.dead_stack()) & !(given | self.registers_set);
        for (&address, reader) in &origins.reads {
            let is_set = address >= 0xFF00
                || self.flat.is_rom(address)
                || FIRMWARE.contains(reader) && self.flat.is_rom(*reader)
                || address.wrapping_sub(self.entry.s) < 2
                || self.ground.extents.iter().any(|extent| extent.contains(&address.into()))
                || self.flat.addresses_set().any(|set| set == address);
            if !is_set {
                tally.unset_memory.insert(address);
            }
        }
    }

    fn call_on_machine(&mut self, end: CallEnd<'a>) -> Result<Option<Fault>, CompareError> {
        let contender = self.ground.contender;
        if self.ground.has_rom_overlay {
            return Err(contender.unfit(
                "it uses hardware or crashes, so it cannot be laid over another ROM; use --patch",
            ));
        }
        self.rewind();
        let mut session = self.ground.session.clone();
        *session.machine_mut().registers_mut() = self.entry;
        for address in self.flat.addresses_set() {
            session.machine_mut().poke(address, self.flat.peek(address));
        }
        let (report, end) = contender.call.finish(&mut session, end);
        for (&address, &byte) in &report.writes {
            if !self.flat.is_rom(address) || session.machine().is_ram(address) {
                self.flat.store(address, byte);
            }
        }
        (self.flat.registers, self.end) = (report.registers, end);
        (self.cycles, self.idle) = (report.cycles, report.idle);
        Ok(self.fault(report.ending, &session))
    }

    fn fault(&self, ending: CallEnding, session: &Session) -> Option<Fault> {
        let Registers { s, pc, .. } = self.flat.registers;
        let unbalanced =
            |s: u16| Fault::UnbalancedStack(s.wrapping_sub(self.end.caller_s()).cast_signed());
        match (ending, self.end.stray_return) {
            (CallEnding::Exited(_), _) => None,
            (CallEnding::Returned, _) => (s != self.end.caller_s()
                && !self.ground.contender.may_move_s())
            .then(|| unbalanced(s)),
            (_, Some(s)) => Some(unbalanced(s)),
            (CallEnding::NeverReturned | CallEnding::Cancelled, _) => Some(Fault::NeverReturns(pc)),
            (CallEnding::Stopped(ending), _) => {
                Some(Fault::Crashes(session.explain(ending).unwrap_or_default()))
            }
        }
    }
}

#[inline]
fn locate(contender: &Contender, place: &Place, flat: &Flat) -> Result<Location, CompareError> {
    // By far the most common case, and worth a sweep's while.
    if let Place::Memory(address, length @ ..=0x100) = place
        && let Expr::Number(start @ 0..0xFF00) = **address
    {
        return Ok(Location::Memory(start as u16, *length));
    }
    place.locate(flat).map_err(|error| contender.unfit(error))
}
