//! Memory and hardware for one instruction of one path. `run/flat.rs` is the same for one input.
//!
//! An instruction may have to be made again on each side of a condition, so its changes are kept
//! aside until it is over.

use cyclescope_prover::{
    Address, Bounds, Bus, Byte, Cell, Reach, StepError, Term, Unsupported, Word,
};

use super::accesses::Use;
use super::entry::Entry;
use super::hardware_log::Progress;
use super::state::State;
use crate::UnsetByte;
use crate::run::cell;

type Stepped<'t, T> = Result<T, StepError<'t>>;

pub(super) struct StepBus<'a, 't> {
    entry: &'a Entry<'a, 't>,
    state: &'a State<'t>,
    /// What the stack has kept pointers away from so far.
    stack: Bounds,
    pub(super) changes: Changes<'t>,
}

/// What one instruction did.
#[derive(Default)]
pub(super) struct Changes<'t> {
    pub(super) reads: Vec<Address<'t>>,
    pub(super) writes: Vec<(Address<'t>, Cell<'t>)>,
    /// Each access to hardware, with its byte if it is a write, and its cycle.
    events: Vec<(Term<'t>, Option<Term<'t>>, u64)>,
    progress: Option<Progress>,
}

impl<'t> Changes<'t> {
    /// `uncounted` of the instruction's cycles come off before its accesses.
    pub(super) fn apply(&mut self, state: &mut State<'t>, uncounted: u64) {
        self.writes.iter().for_each(|&(address, cell)| state.memory.write(address, cell));
        if let Some(progress) = self.progress.take() {
            state.hardware.progress = progress;
        }
        for &(address, written, cycle) in &self.events {
            state.hardware.add(
                address,
                written,
                state.cycles_after(cycle.saturating_sub(uncounted)),
            );
        }
    }
}

impl<'a, 't> StepBus<'a, 't> {
    pub(super) fn new(entry: &'a Entry<'a, 't>, state: &'a State<'t>, stack: Bounds) -> Self {
        Self { entry, state, stack, changes: Changes::default() }
    }

    /// An address in memory, or else the hardware register that it is.
    fn place(&mut self, word: Word<'t>, usage: Use) -> Stepped<'t, Result<Address<'t>, u16>> {
        let (map, value) = (&self.entry.map, word.value);
        if usage != Use::DummyRead && self.decide(map.mirrors.contains(value))? {
            return Err(Unsupported::Mirror(value.bounds().high as u16).into());
        } else if self.decide(word.is_pointer())? {
            let address = Address::new(value, Reach::Pointer);
            self.entry.accesses.borrow_mut().note_pointer(
                address,
                self.state.path.condition(),
                usage,
            );
            return Ok(Ok(address));
        } else if self.decide(map.hardware.contains(value))? {
            return Ok(Err(self.decide_value(value)? as u16));
        }
        Ok(Ok(map.plain_address(value, self.stack, usage != Use::Write)))
    }

    fn add_event(
        &mut self,
        address: Term<'t>,
        written: Option<Term<'t>>,
        cycle: u64,
    ) -> Stepped<'t, ()> {
        let ignored = self.entry.ignored.iter().map(|place| place.covers(address));
        if !self.decide(address.terms().any(ignored))? {
            self.changes.events.push((address, written, cycle));
        }
        Ok(())
    }

    fn progress(&mut self) -> &mut Progress {
        self.changes.progress.get_or_insert_with(|| self.state.hardware.progress.clone())
    }

    fn read_hardware(&mut self, register: u16, cycle: u64) -> Stepped<'t, Byte<'t>> {
        let (entry, terms) = (self.entry, self.entry.solver.terms());
        if !entry.map.space.has_free_hardware {
            return Err(Unsupported::Device(register).into());
        }
        self.add_event(terms.constant(register), None, cycle)?;
        if entry.set_hardware.contains(&register)
            && !self.progress().overwritten.contains(&register)
        {
            return Ok(entry
                .read(&entry.memory, Address::new(terms.constant(register), Reach::Code))
                .0);
        }
        let turn =
            *self.progress().turns.entry(register).and_modify(|turn| *turn += 1).or_default();
        entry
            .accesses
            .borrow_mut()
            .hardware_reads
            .insert(UnsetByte::Hardware { address: register, turn });
        Ok(Byte::plain(terms.hardware_read(register, turn)))
    }

    fn note_read(&self, address: Address<'t>, is_entrys: Term<'t>) -> Stepped<'t, ()> {
        let (entry, conditions) = (self.entry, [self.state.path.condition(), is_entrys]);
        Ok(entry.accesses.borrow_mut().note_read(entry.solver, &entry.map, address, conditions)?)
    }
}

impl<'t> Bus<'t> for StepBus<'_, 't> {
    fn decide(&mut self, condition: Term<'t>) -> Stepped<'t, bool> {
        let (path, solver) = (&self.state.path, self.entry.solver);
        if let Some(value) = condition.constant() {
            Ok(value != 0)
        } else if let Some(value) = path.settled(condition) {
            Ok(value)
        } else if !solver.is_possible(path.condition() & condition)? {
            Ok(false)
        } else if !solver.is_possible(path.condition() & !condition)? {
            Ok(true)
        } else {
            Err(StepError::Split(condition))
        }
    }

    fn fetch(&mut self, at: u16) -> Stepped<'t, Byte<'t>> {
        let (map, terms) = (&self.entry.map, self.entry.solver.terms());
        if map.space.is(at, cell::HARDWARE) {
            return Err(Unsupported::Device(at).into());
        } else if map.space.is(at, cell::MIRROR) {
            return Err(Unsupported::Mirror(at).into());
        }
        let address = map.plain_address(terms.constant(at), self.stack, true);
        let (byte, is_entrys) = self.state.memory.read(address, || map.code_byte(address));
        if map.space.is(at, cell::UNSET) && !map.is_firmware_code(at) {
            self.note_read(address, is_entrys)?;
        }
        Ok(byte)
    }

    fn read(&mut self, word: Word<'t>, cycle: u64) -> Stepped<'t, Byte<'t>> {
        let address = match self.place(word, Use::Read)? {
            Ok(address) => address,
            Err(register) => return self.read_hardware(register, cycle),
        };
        // SWI reads its vector after it has pushed.
        if let Some((_, cell)) = self.changes.writes.iter().find(|own| own.0.value == address.value)
        {
            return Ok(cell.byte);
        }
        let (byte, is_entrys) = self.entry.read(&self.state.memory, address);
        self.note_read(address, is_entrys)?;
        self.changes.reads.push(address);
        Ok(byte)
    }

    fn dummy_read(&mut self, word: Word<'t>, cycle: u64) -> Stepped<'t, ()> {
        if self.entry.map.hardware.meeting(word.value.bounds()).next().is_some()
            && let Err(register) = self.place(word, Use::DummyRead)?
        {
            self.add_event(word.value.terms().constant(register), None, cycle)?;
        }
        Ok(())
    }

    /// A write to ROM counts as one to hardware, but is only lost if it is a pointer's.
    fn write(&mut self, word: Word<'t>, byte: Byte<'t>, cycle: u64) -> Stepped<'t, ()> {
        let (map, terms) = (&self.entry.map, self.entry.solver.terms());
        let (address, is_stored) = match self.place(word, Use::Write)? {
            Ok(address) if address.reach == Reach::Pointer => {
                (address, !map.rom.contains(word.value))
            }
            Ok(_) if self.decide(map.rom.contains(word.value))? => {
                return self.add_event(word.value, Some(byte.value), cycle);
            }
            Ok(address) => (address, terms.truth(true)),
            Err(register) if map.space.is(register, cell::REMAPS) => {
                return Err(Unsupported::Device(register).into());
            }
            Err(register) => {
                self.add_event(terms.constant(register), Some(byte.value), cycle)?;
                if self.entry.set_hardware.contains(&register) {
                    self.progress().overwritten.insert(register);
                }
                (Address::new(terms.constant(register), Reach::Hardware), terms.truth(true))
            }
        };
        self.changes.writes.push((address, Cell { byte, is_stored, is_written: is_stored }));
        Ok(())
    }

    fn is_guarded(&self, address: Term<'t>) -> Term<'t> {
        self.entry.map.guarded.contains(address)
    }
}
