//! One core's copy of an [`EntryState`], and the results of its latest call.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cyclescope_calls::{CallEnd, CallEnding, big_endian};
use cyclescope_expr::{Expr, Location, Place, State};
use cyclescope_flow::Bytes;
use cyclescope_m6809::{Flag, Register, RegisterSet, Registers};
use cyclescope_runner::Session;

use super::cell;
use super::entry_state::{EntryState, Setting, is_fixed, near_stack, replayed_registers};
use super::flat::Flat;
use super::known_paths::{self, KnownPaths, Traced};
use super::on_machine;
use super::pointers::{self, PointerUse, WRITE_GUARDS};
use super::tracer::{Pointers, Stop, Tracer};
use crate::case::{Case, UnsetByte};
use crate::interrupts::MASKS;
use crate::random::Draw;
use crate::report::{Fault, Gap};
use crate::{CompareError, layout, sets};

/// How often a call on the machine is made again with the unset bytes that it turned out to read.
const MACHINE_ROUNDS: usize = 16;

/// How a call turned out.
pub(crate) enum Outcome {
    Finished,
    /// It has no results.
    Failed(Fault),
    /// A pointer points where none may, so the input does not count.
    LeftOut,
}

/// The result of settings whose places are the same in every call, worked out once.
struct FixedSettings {
    registers: Registers,
    set: RegisterSet,
    /// Each value of a case, by its index, and where it goes.
    inputs: Vec<(usize, Location)>,
}

pub(crate) struct Caller<'a> {
    state: &'a EntryState<'a>,
    /// The state's registers and masks, or those of the call that it has been moved to.
    start: Registers,
    masked: u8,
    /// For each value of a case, whether it can be a pointer or part of one.
    may_point: Vec<bool>,
    /// Whether an input in memory can be a whole pointer.
    has_wide_pointer: bool,
    /// The registers that may be pointers, of those that have been set.
    pointers: RegisterSet,
    /// Filled in by the first call, if every setting has a fixed place and each `--set` a fixed
    /// value.
    fixed_settings: Option<FixedSettings>,
    has_fixed_outputs: bool,
    known_paths: KnownPaths,
    pub(crate) flat: Flat,
    pub(crate) tracer: Tracer,
    pub(crate) entry: Registers,
    pub(crate) outputs: Vec<Location>,
    pub(crate) ignored: Vec<Location>,
    expected: Vec<(usize, i128)>,
    pub(crate) end: CallEnd<'a>,
    pub(crate) cycles: u64,
    pub(crate) idle: u64,
    pub(crate) gap: Option<Gap>,
}

impl FixedSettings {
    /// Returns the registers that are set.
    #[inline]
    fn apply(&self, case: &Case, flat: &mut Flat) -> RegisterSet {
        flat.registers = self.registers;
        for &(index, location) in &self.inputs {
            let mut value = case.inputs[index];
            match location {
                Location::Register(register) => flat.registers.set(register, value as u16),
                Location::Flag(flag) => flat.registers.set_flag(flag, value != 0),
                Location::Memory(start, length) => {
                    for byte in flat.bytes[usize::from(start)..][..length].iter_mut().rev() {
                        *byte = value as u8;
                        value >>= 8;
                    }
                }
            }
        }
        self.set
    }
}

impl<'a> Caller<'a> {
    /// `has_found` is whether any input was found, which may then be a pointer.
    pub(crate) fn new(
        state: &'a EntryState<'a>,
        ranges: &[RangeInclusive<i128>],
        has_found: bool,
        has_rivals: bool,
    ) -> Self {
        let spans = || ranges.iter().map(|range| range.end() - range.start());
        let may_point = Vec::from_iter(spans().map(|span| span >= 0xFF));
        let pointers = match (has_found, may_point.contains(&true)) {
            (true, _) => Pointers::Followed,
            (false, true) => Pointers::NotFollowed,
            (false, false) => Pointers::Impossible,
        };
        let mut caller = Self {
            state,
            start: state.space.registers,
            masked: state.masked,
            may_point,
            has_wide_pointer: has_found || spans().any(|span| span > 0xFF),
            pointers: RegisterSet::NONE,
            fixed_settings: None,
            has_fixed_outputs: false,
            known_paths: KnownPaths::default(),
            flat: Flat::new(&state.space),
            tracer: Tracer::new(pointers, has_rivals, state.contender.uncounted_cycles.clone()),
            entry: state.space.registers,
            outputs: Vec::new(),
            ignored: Vec::new(),
            expected: Vec::new(),
            end: CallEnd::new(Vec::new(), 0, false),
            cycles: 0,
            idle: 0,
            gap: None,
        };
        if state.is_replay {
            caller.record_routes();
        }
        caller
    }

    /// Makes each call leave its route in the tracer. It must come before the first call.
    pub(crate) fn record_routes(&mut self) {
        let tail_jumps = layout::outline(self.state.contender).tail_jumps.keys();
        self.tracer.record_routes(tail_jumps.copied().collect());
    }

    /// Moves a replay's state to a later call, which it must [suit](EntryState::suits). Returns the
    /// memory as it was before the latest call, to be brought up to date.
    pub(crate) fn move_to(&mut self, moment: &Session) -> &mut Bytes {
        self.flat.restart(&Case::default(), Draw::Usual);
        let old_s = self.start.s;
        self.start = replayed_registers(self.state.contender, moment);
        (self.masked, self.flat.clock) = (moment.registers().cc & MASKS, moment.cycles());
        if self.start.s != old_s {
            let cells = &mut self.flat.cells;
            cells[near_stack(old_s)].iter_mut().for_each(|own| *own &= !cell::STACK);
            cells[near_stack(self.start.s)].iter_mut().for_each(|own| *own |= cell::STACK);
        }
        &mut self.flat.bytes
    }

    /// Undoes the latest call, and sets an input. Returns false if a pointer strays in doing so.
    pub(crate) fn enter(&mut self, case: &Case, draw: Draw) -> Result<bool, CompareError> {
        let state = self.state;
        self.flat.restart(case, draw);
        self.tracer.pointer_use = PointerUse::default();
        self.end = state.call_end_from(self.start.s);
        let set = match &self.fixed_settings {
            Some(fixed) => Some(fixed.apply(case, &mut self.flat)),
            None => self.apply_settings(case)?,
        };
        let Some(set) = set else {
            self.tracer.restart(RegisterSet::NONE, RegisterSet::NONE, 0);
            return Ok(false);
        };
        self.entry = self.flat.registers;
        let mut given = RegisterSet::from_iter([Register::S, Register::Dp, Register::Md])
            | !RegisterSet::of(self.entry.chip);
        if state.entry_kind.is_interrupt() {
            given |= Flag::E.into();
        }
        let masked = (self.masked | set.flag_bits() & MASKS) & self.entry.cc;
        let pointers = self.pointers & !given & !RegisterSet::from(Register::Cc);
        self.tracer.restart(!(set | given), pointers, masked);
        if state.entry_kind.is_interrupt() {
            self.stack_registers();
        }
        Ok(true)
    }

    /// Pushes what an interrupt would. The copies are followed, so that a register which only `RTI`
    /// reads there is no input.
    #[inline(never)]
    fn stack_registers(&mut self) {
        for (start, register) in self.state.stacked_registers() {
            let value = self.state.entry_kind.stacked_value(register, &self.entry);
            let bytes = &value.to_be_bytes()[usize::from(!register.is_wide())..];
            for (index, &byte) in bytes.iter().enumerate() {
                let address = self.flat.unmirrored(start.wrapping_add(index as u16));
                if !self.flat.is(address, cell::SET) {
                    self.flat.set(address, byte, false);
                    self.tracer.origins.note_stacked(register, index, address, &mut self.flat);
                }
            }
        }
    }

    /// Returns the registers that are set, or `None` if a pointer strays.
    #[inline(never)]
    fn apply_settings(&mut self, case: &Case) -> Result<Option<RegisterSet>, CompareError> {
        let (state, contender) = (self.state, self.state.contender);
        self.flat.registers = self.start;
        self.pointers = RegisterSet::NONE;
        let (mut set, mut inputs) = (RegisterSet::NONE, Vec::new());
        for setting in &state.settings {
            let (location, value, may_point) = match *setting {
                Setting::Found(at, location) => (location, case.inputs[at], self.may_point[at]),
                Setting::Input(at, place) => {
                    let Some(location) = self.locate(place, true)? else {
                        return Ok(None);
                    };
                    (location, case.inputs[at], self.may_point[at])
                }
                Setting::Fixed(own) => {
                    let Some(_) = self.locate(&own.place, true)? else {
                        return Ok(None);
                    };
                    let resolved = own.resolve(&self.flat);
                    let (location, value) = resolved
                        .map_err(|error| CompareError::Call(contender.name.clone(), error))?;
                    let is_from = |register| own.value.mentions(register);
                    (location, value, self.pointers.each_register().any(is_from))
                }
            };
            let registers = sets::registers_at(location);
            self.pointers =
                if may_point { self.pointers | registers } else { self.pointers & !registers };
            if !matches!(setting, Setting::Found(..)) {
                set |= registers;
            }
            self.store(location, value, may_point)?;
            if let Setting::Found(at, _) | Setting::Input(at, _) = *setting
                && state.has_fixed_settings
            {
                inputs.push((at, location));
            }
        }
        if state.has_fixed_settings {
            self.flat.keep_sets();
            self.fixed_settings =
                Some(FixedSettings { registers: self.flat.registers, set, inputs });
        }
        Ok(Some(set))
    }

    #[inline]
    fn store(
        &mut self,
        location: Location,
        value: i128,
        may_point: bool,
    ) -> Result<(), CompareError> {
        match location {
            Location::Register(register) => self.flat.registers.set(register, value as u16),
            Location::Flag(flag) => self.flat.registers.set_flag(flag, value != 0),
            Location::Memory(start, length) => {
                for (address, byte) in big_endian(start, length, value) {
                    if self.flat.is(address, cell::ROM) {
                        let cause = format!("an input at ${address:04X} is not in RAM");
                        return Err(self
                            .state
                            .contender
                            .unfit(cause + "; narrow its pointer's range"));
                    }
                    self.flat.set(address, byte, may_point);
                }
            }
        }
        Ok(())
    }

    /// Where a place is now, or `None` if a pointer puts it where none may point.
    #[inline]
    fn locate(&mut self, place: &Place, is_input: bool) -> Result<Option<Location>, CompareError> {
        let Place::Memory(address, length) = place else {
            return place
                .locate(&self.flat)
                .map(Some)
                .map_err(|own| self.state.contender.unfit(own));
        };
        // A constant address is by far the most common, and a sweep meets it in every call.
        if let (Expr::Number(start @ 0..0xFF00), ..=0x100) = (&**address, length) {
            return Ok(Some(Location::Memory(*start as u16, *length)));
        }
        let is_pointed = pointers::is_pointer(address, self.pointers, self.has_wide_pointer);
        let location = match place.locate(&self.flat) {
            Ok(location) => location,
            Err(_) if is_pointed && address.evaluate(&self.flat).is_ok() => return Ok(None),
            Err(error) => return Err(self.state.contender.unfit(error)),
        };
        let (flat, pointer_use) = (&self.flat, &mut self.tracer.pointer_use);
        let is_allowed = |address| {
            pointer_use.allows(address, WRITE_GUARDS, flat, &self.end)
                && !(is_input && flat.is(address, cell::ROM))
        };
        Ok((!is_pointed || location.addresses().all(is_allowed)).then_some(location))
    }

    /// Makes the call that [`Self::enter`] set up with the same arguments. `moment` is the call of a
    /// replay that it has been moved to.
    pub(crate) fn call(
        &mut self,
        case: &Case,
        draw: Draw,
        moment: Option<&Session>,
    ) -> Result<Outcome, CompareError> {
        let call = &self.state.contender.call;
        let mut path = None;
        // A program may change its code between calls, which a known path would not show.
        if moment.is_none()
            && self.tracer.pointers != Pointers::Followed
            && self.known_paths.is_worth_trying()
        {
            if !self.resolve_outputs()? {
                return Ok(Outcome::LeftOut);
            }
            path = known_paths::run(
                &mut self.flat,
                &mut self.end,
                call.max_cycles,
                self.tracer.masked,
            );
            if let Some(traced) = self.known_paths.find(path) {
                self.tracer.origins.assume(traced.origins);
                if let (Some(route), Some(known)) = (&mut self.tracer.route, &traced.route) {
                    route.copy_from(known);
                }
                self.flat.uncounted = traced.uncounted_cycles;
                self.cycles = self.flat.counted_cycles();
                self.idle = 0;
                self.gap = None;
                return Ok(self.outcome(self.end.ending(), self.state.session()));
            }
            self.enter(case, draw)?;
        }
        let outcome = self.call_traced(case, draw, moment)?;
        let is_safe = self.tracer.interrupts.as_ref().is_none_or(|watch| watch.hazard.is_none());
        // An untraced call would time its accesses to hardware by all of its cycles.
        let uncounted_cycles = self.flat.uncounted;
        let is_timed_alike = uncounted_cycles == 0 || self.flat.log.hardware.is_empty();
        if let Some(path) = path.filter(|_| is_safe && self.tracer.pointers != Pointers::Followed)
            && matches!(outcome, Outcome::Finished)
            && is_timed_alike
            && let Some(origins) = self.tracer.origins.summary(&self.end.dead_stack(), &self.flat)
        {
            let route = self.tracer.route.clone().map(Box::new);
            self.known_paths.add(path, Traced { origins, uncounted_cycles, route });
        }
        Ok(outcome)
    }

    #[inline(never)]
    fn call_traced(
        &mut self,
        case: &Case,
        draw: Draw,
        moment: Option<&Session>,
    ) -> Result<Outcome, CompareError> {
        let call = &self.state.contender.call;
        // `None` until the call needs the machine, and then the unset bytes that it has read.
        let mut supplied: Option<BTreeMap<u16, u8>> = None;
        let mut rounds = 0;
        loop {
            if !self.resolve_outputs()? {
                return Ok(Outcome::LeftOut);
            }
            let mut machine = None;
            let stop = match &supplied {
                None => {
                    let stop = self.tracer.run(&mut self.flat, &mut self.end, call.max_cycles);
                    self.cycles = self.flat.counted_cycles();
                    self.idle = 0;
                    self.gap = None;
                    stop
                }
                Some(supplied) => {
                    rounds += 1;
                    self.run_on(machine.insert(self.state.machine(moment)?), supplied, rounds)
                }
            };
            match stop {
                Stop::Ended(ending) => {
                    let session = machine.as_ref().unwrap_or(self.state.session());
                    return Ok(self.outcome(ending, session));
                }
                Stop::StrayPointer => return Ok(Outcome::LeftOut),
                Stop::NeedsPointers => self.tracer.pointers = Pointers::Followed,
                Stop::NeedsMachine => {
                    supplied.get_or_insert_default().extend(self.unset_memory_read());
                }
            }
            self.enter(case, draw)?;
        }
    }

    fn unset_memory_read(&self) -> impl Iterator<Item = (u16, u8)> {
        self.flat.log.unset_reads.iter().filter_map(|&(place, byte)| match place {
            UnsetByte::Memory(address) => Some((address, byte)),
            _ => None,
        })
    }

    /// Asks for the machine again if the routine read an unset byte that it had not been given.
    fn run_on(
        &mut self,
        session: &mut Session,
        supplied: &BTreeMap<u16, u8>,
        round: usize,
    ) -> Stop {
        let set =
            self.flat.log.set.iter().map(|&address| (address, self.flat.peek_unlogged(address)));
        for (address, byte) in supplied.clone().into_iter().chain(set) {
            session.machine_mut().poke(address, byte);
        }
        *session.machine_mut().registers_mut() = self.entry;
        let (call, start) = (&self.state.contender.call, self.state.session());
        let outcome =
            on_machine::run(call, session, &mut self.flat, &mut self.tracer, &mut self.end);
        self.cycles = outcome.cycles;
        self.idle = outcome.idle;
        self.gap = outcome.gap;
        let was_given = |(address, byte)| {
            byte == supplied.get(&address).copied().unwrap_or_else(|| start.peek(address))
        };
        if self.unset_memory_read().all(was_given) {
            return outcome.stop;
        } else if round < MACHINE_ROUNDS {
            return Stop::NeedsMachine;
        }
        // The other routines may have had other bytes, so this input shows nothing.
        Stop::StrayPointer
    }

    /// The first output that is not as expected.
    #[inline]
    pub(crate) fn unexpected(&self) -> Option<Fault> {
        self.expected.iter().find_map(|&(output, expected)| {
            let location = self.outputs[output];
            let found = location.value(&self.flat).ok()?;
            let expected = expected & ((1 << location.bits()) - 1);
            (found != expected).then_some(Fault::Unexpected(output, found, expected))
        })
    }

    /// The unset registers that the outputs with an `expect` depend on.
    #[inline]
    pub(crate) fn sources_of_expected(&self) -> RegisterSet {
        self.expected.iter().map(|&(output, _)| self.sources(self.outputs[output])).collect()
    }

    /// The unset registers that a place now depends on.
    #[inline]
    pub(crate) fn sources(&self, location: Location) -> RegisterSet {
        let origins = &self.tracer.origins;
        let in_memory = location.addresses().map(|address| origins.sources_at(address, &self.flat));
        origins.sources(sets::registers_at(location)) | in_memory.collect()
    }

    /// What it wrote outside the dead stack.
    pub(crate) fn writes(&self) -> impl Iterator<Item = u16> {
        let dead_stack = self.end.dead_stack();
        self.flat.log.written.iter().copied().filter(move |address| !dead_stack.contains(address))
    }

    /// Returns false if a pointer puts an output where none may point.
    #[inline]
    fn resolve_outputs(&mut self) -> Result<bool, CompareError> {
        if self.has_fixed_outputs { Ok(true) } else { self.locate_outputs() }
    }

    fn locate_outputs(&mut self) -> Result<bool, CompareError> {
        let contender = self.state.contender;
        self.outputs.clear();
        self.ignored.clear();
        for (index, place) in contender.outputs.iter().chain(&contender.ignored).enumerate() {
            let Some(location) = self.locate(place, false)? else { return Ok(false) };
            let is_output = index < contender.outputs.len();
            if is_output { &mut self.outputs } else { &mut self.ignored }.push(location);
        }
        self.expected.clear();
        for (output, expr) in &contender.expected {
            let value = expr.evaluate(&self.flat);
            let value = value.map_err(|error| contender.unfit(format!("expect: {error}")))?;
            self.expected.push((*output, value));
        }
        let mut places = contender.outputs.iter().chain(&contender.ignored);
        self.has_fixed_outputs = contender.expected.is_empty() && places.all(is_fixed);
        Ok(true)
    }

    #[inline]
    fn outcome(&self, ending: CallEnding, session: &Session) -> Outcome {
        self.fault(ending, session).map_or(Outcome::Finished, Outcome::Failed)
    }

    #[inline]
    fn fault(&self, ending: CallEnding, session: &Session) -> Option<Fault> {
        let Registers { s, pc, .. } = self.flat.registers;
        let unbalanced = |s: u16| match self.tracer.latest_return {
            Some(own) if own.is_rti != self.state.entry_kind.is_interrupt() => {
                Fault::WrongReturn(own.address)
            }
            _ => Fault::UnbalancedStack(s.wrapping_sub(self.end.caller_s()).cast_signed()),
        };
        match (ending, self.end.stray_return) {
            (CallEnding::Exited(_), _) => None,
            (CallEnding::Returned, _) => (s != self.end.caller_s()
                && !self.state.contender.may_move_s())
            .then(|| unbalanced(s)),
            (_, Some(s)) => Some(unbalanced(s)),
            (CallEnding::NeverReturned | CallEnding::Cancelled, _) => Some(Fault::NeverReturns(pc)),
            (CallEnding::Stopped(ending), _) => {
                Some(Fault::Crashes(session.explain(ending).unwrap_or_default()))
            }
        }
    }
}
