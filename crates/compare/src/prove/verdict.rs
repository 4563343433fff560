//! For which inputs the routines differ, by the same rules as `outputs.rs` has for one input.

use cyclescope_expr::Location;
use cyclescope_flow::AddressSet;
use cyclescope_m6809::{Register, RegisterSet};
use cyclescope_prover::{Abort, Address, Located, Reach, Registers, Term, Unsupported, Word};
use indexmap::IndexMap;

use super::entry::Entry;
use super::ranges::Ranges;
use super::state::State;
use crate::run::cell;
use crate::{Comparison, sets};

/// A pointer with more values than this is taken to have all that its bounds allow.
const MAX_EXACT_SPAN: i128 = 0x400;

pub(super) struct Verdict<'t> {
    pub(super) differs: Term<'t>,
    /// Where the cycles between accesses to hardware differ, if that is no difference.
    pub(super) changes_timing: Term<'t>,
    pub(super) other_registers: RegisterSet,
    pub(super) other_memory: AddressSet,
    pub(super) routines: Vec<Outcome<'t>>,
}

/// What one routine does on any input.
pub(super) struct Outcome<'t> {
    /// Where an output is not as expected.
    pub(super) is_wrong: Term<'t>,
    pub(super) clobbers: RegisterSet,
    pub(super) writes: AddressSet,
}

/// A routine at its entry and at its end.
#[derive(Clone, Copy)]
pub(super) struct Side<'a, 't> {
    pub(super) entry: &'a Entry<'a, 't>,
    pub(super) end: &'a State<'t>,
}

/// The first routine and a rival.
struct Pair<'a, 't> {
    comparison: &'a Comparison,
    sides: [Side<'a, 't>; 2],
    /// The rival's, with S moved as the first routine's stack lies.
    rivals_registers: Registers<'t>,
}

pub(super) fn judge<'t>(
    comparison: &Comparison,
    sides: &[Side<'_, 't>],
) -> Result<Verdict<'t>, Unsupported> {
    let (first, terms) = (sides[0], sides[0].entry.solver.terms());
    let (mut differences, mut timing_changes) = (Vec::new(), Vec::new());
    let (mut other_registers, mut other_memory) = (RegisterSet::NONE, AddressSet::default());
    for &rival in &sides[1..] {
        let pair = Pair::new(comparison, [first, rival]);
        let [pc, rivals_pc] = pair.sides.map(|side| side.end.registers.get(Register::Pc).value);
        differences.push(first.end.exit.differs(rival.end.exit));
        differences.push(rival.end.exit.is_zero() & pc.differs(rivals_pc));
        let [accesses, intervals] = first.end.hardware.differences(&rival.end.hardware);
        differences.extend((!comparison.ignores_hardware).then_some(accesses));
        if comparison.is_timed {
            differences.push(intervals);
        } else if !comparison.ignores_hardware {
            timing_changes.push(intervals);
        }
        if comparison.outputs.is_empty() {
            differences.extend(pair.register_differences(RegisterSet::ALL));
            differences.extend(pair.memory_differences()?);
            continue;
        }
        for (&own, &rivals) in first.entry.outputs.iter().zip(&rival.entry.outputs) {
            differences.push(pair.output_differs([own, rivals])?);
        }
        let unlisted = pair.heeded() & !(bits(&first.entry.outputs) | bits(&rival.entry.outputs));
        other_registers |=
            first.differing(&first.end.registers, &pair.rivals_registers, unlisted)?;
        other_memory.merge(&pair.other_memory()?);
    }
    let routines = sides.iter().map(|side| side.outcome()).collect::<Result<_, _>>()?;
    let [differs, changes_timing] = [differences, timing_changes].map(|own| terms.any(own));
    Ok(Verdict { differs, changes_timing, other_registers, other_memory, routines })
}

impl<'a, 't> Pair<'a, 't> {
    fn new(comparison: &'a Comparison, sides: [Side<'a, 't>; 2]) -> Self {
        let [own_s, rivals_s] = sides.map(|side| i32::from(side.entry.start.space.registers.s));
        let mut rivals_registers = sides[1].end.registers.clone();
        let s = rivals_registers.get(Register::S).value.plus(own_s - rivals_s);
        rivals_registers.set(Register::S, Word::plain(s));
        Self { comparison, sides, rivals_registers }
    }

    fn heeded(&self) -> RegisterSet {
        !(bits(&self.sides[0].entry.ignored) | bits(&self.sides[1].entry.ignored))
    }

    /// What need not agree at each exit, with where the first routine takes that exit.
    fn unread(&self) -> impl Iterator<Item = (Term<'t>, &'a crate::Unread)> {
        let exits = self.sides[0].entry.start.contender.call.exits.len();
        (0..=exits).filter_map(|number| {
            let unread = self.comparison.unread_after(number.checked_sub(1))?;
            Some((self.sides[0].end.exit.is_within(number as u64, number as u64), unread))
        })
    }

    fn register_differences(&self, set: RegisterSet) -> Vec<Term<'t>> {
        let (own, terms) = (&self.sides[0].end.registers, self.sides[0].entry.solver.terms());
        let differs = |place: Location| {
            let exits = self
                .unread()
                .filter(|(_, unread)| unread.registers.overlaps(sets::registers_at(place)));
            let is_unread = terms.any(exits.map(|(is_taken, _)| is_taken));
            !is_unread & part(own, place).differs(part(&self.rivals_registers, place))
        };
        sets::members(set & self.heeded()).map(differs).collect()
    }

    /// Each address that either routine writes, with where it does and is not ignored.
    fn written(&self) -> Vec<(Address<'t>, Term<'t>)> {
        let [own_s, rivals_s] = self.sides.map(|side| side.entry.start.space.registers.s);
        let mut written = IndexMap::new();
        for (mut address, cell) in self.sides.iter().flat_map(|side| side.end.memory.cells()) {
            if address.reach == Reach::Hardware || cell.is_written.is_false() {
                continue;
            } else if own_s != rivals_s {
                // The rule for one routine's pointers says nothing of the other's stack.
                address.reach = Reach::Anywhere;
            }
            let never = address.value.terms().truth(false);
            let (_, is_written) =
                written.entry((address.value, address.reach)).or_insert((address, never));
            *is_written = *is_written | cell.is_written;
        }
        let ignored = || self.sides.iter().flat_map(|side| &side.entry.ignored);
        let heeded = |(address, is_written): (Address<'t>, Term<'t>)| {
            (address, is_written & !covers(ignored(), address.value))
        };
        written.into_values().map(heeded).filter(|(_, counts)| !counts.is_false()).collect()
    }

    fn memory_differences(&self) -> Result<Vec<Term<'t>>, Abort> {
        let unread = self
            .unread()
            .map(|(is_taken, unread)| (is_taken, Ranges::from_iter(unread.memory.iter())));
        let unread = Vec::from_iter(unread);
        let differs = |(address, is_written): (Address<'t>, Term<'t>)| {
            let exits =
                unread.iter().map(|(is_taken, memory)| *is_taken & memory.contains(address.value));
            self.bytes_differ([address; 2], is_written & !address.value.terms().any(exits))
        };
        self.written().into_iter().map(differs).collect()
    }

    /// An unset byte that both routines leave alone agrees, and so is no input.
    fn bytes_differ(
        &self,
        addresses: [Address<'t>; 2],
        mut within: Term<'t>,
    ) -> Result<Term<'t>, Abort> {
        within.terms().limits().check()?;
        let reads =
            [0, 1].map(|at| self.sides[at].entry.read(&self.sides[at].end.memory, addresses[at]));
        let differs = within & reads[0].0.value.differs(reads[1].0.value);
        let [own, rivals] = [0, 1].map(|at| self.sides[at].entry.map.byte(addresses[at]).value);
        if own == rivals {
            within = within & !(reads[0].1 & reads[1].1);
        }
        (0..2).for_each(|at| self.sides[at].entry.note_look(addresses[at], [within, reads[at].1]));
        Ok(differs)
    }

    fn output_differs(&self, places: [Located<'t>; 2]) -> Result<Term<'t>, Unsupported> {
        let terms = self.sides[0].entry.solver.terms();
        Ok(match places {
            [Located::Memory(own, length), Located::Memory(rivals, other)] if length == other => {
                let bytes = (0..length as i32).map(|offset| {
                    let starts = [own, rivals];
                    let addresses = [0, 1]
                        .map(|at| self.sides[at].entry.address_of_place(starts[at].plus(offset)));
                    self.bytes_differ(
                        addresses,
                        !covers(self.sides[0].entry.ignored.iter(), addresses[0].value),
                    )
                });
                terms.any(bytes.collect::<Result<Vec<_>, _>>()?)
            }
            [Located::Register(Register::Cc), Located::Register(Register::Cc)] => {
                terms.any(self.register_differences(Register::Cc.into()))
            }
            [own, rivals] => self.sides[0].value(own)?.differs(self.sides[1].value(rivals)?),
        })
    }

    /// The memory that differs without being an output.
    fn other_memory(&self) -> Result<AddressSet, Unsupported> {
        let outputs = || self.sides.iter().flat_map(|side| &side.entry.outputs);
        let differing = self.written().into_iter().map(|(address, counts)| {
            let [own, rivals] =
                self.sides.map(|side| side.entry.read(&side.end.memory, address).0.value);
            (address, counts & !covers(outputs(), address.value) & own.differs(rivals))
        });
        self.sides[0].reached(differing)
    }
}

impl<'t> Side<'_, 't> {
    fn value(self, place: Located<'t>) -> Result<Term<'t>, Unsupported> {
        self.entry.look_at(&self.end.registers, &self.end.memory, |state, always| {
            state.value(place, always)
        })
    }

    fn outcome(self) -> Result<Outcome<'t>, Unsupported> {
        let mut wrongs = Vec::new();
        for &(output, expected) in &self.entry.expected {
            let place = self.entry.outputs[output];
            wrongs.push(self.value(place)?.differs(expected.low_bits(place.bits() as u32)));
        }
        let written = self.end.memory.cells().map(|(address, cell)| {
            (address, cell.is_written & !covers(self.entry.outputs.iter(), address.value))
        });
        let changed = !RegisterSet::from(Register::S);
        Ok(Outcome {
            is_wrong: self.entry.solver.terms().any(wrongs),
            clobbers: self.differing(&self.entry.registers, &self.end.registers, changed)?,
            writes: self.reached(written)?,
        })
    }

    /// Those of `set` that differ for some input.
    fn differing(
        self,
        left: &Registers<'t>,
        right: &Registers<'t>,
        set: RegisterSet,
    ) -> Result<RegisterSet, Unsupported> {
        let mut differing = RegisterSet::NONE;
        for place in sets::members(set) {
            if self.entry.solver.may_hold(part(left, place).differs(part(right, place)))? {
                differing |= sets::registers_at(place);
            }
        }
        Ok(differing)
    }

    /// The values that some addresses have, each within a condition. There may be more of those
    /// for an address that has many.
    fn reached(
        self,
        addresses: impl Iterator<Item = (Address<'t>, Term<'t>)>,
    ) -> Result<AddressSet, Unsupported> {
        let (solver, space) = (self.entry.solver, self.entry.map.space);
        let (mut reached, mut wide) = (AddressSet::default(), Vec::new());
        for (address, within) in addresses {
            let bounds = address.base.bounds();
            solver.terms().limits().check()?;
            if !solver.may_hold(within)? {
                continue;
            } else if bounds.low == bounds.high {
                reached.insert(address.value.bounds().low as u16);
            } else if address.reach == Reach::Pointer && bounds.high - bounds.low > MAX_EXACT_SPAN {
                wide.push(address.value.bounds());
            } else {
                let bases = self.entry.accesses.borrow_mut().values(solver, address.base, within);
                reached.extend(bases.addresses().map(|base| base.wrapping_add(address.offset)));
            }
        }
        let is_writable =
            |&at: &u16| !space.is(at, cell::ROM | cell::HARDWARE | cell::CODE | cell::OWN_CODE);
        reached.extend(Ranges::from_iter(wide).addresses().filter(is_writable));
        Ok(reached)
    }
}

fn covers<'a, 't: 'a>(
    places: impl Iterator<Item = &'a Located<'t>>,
    address: Term<'t>,
) -> Term<'t> {
    address.terms().any(places.map(|place| place.covers(address)))
}

fn bits(places: &[Located]) -> RegisterSet {
    let registers = places.iter().map(|place| match *place {
        Located::Register(register) => register.into(),
        Located::Flag(flag) => flag.into(),
        Located::Memory(..) => RegisterSet::NONE,
    });
    registers.collect()
}

/// A register or a flag.
fn part<'t>(registers: &Registers<'t>, place: Location) -> Term<'t> {
    match place {
        Location::Register(register) => registers.get(register).value,
        Location::Flag(flag) => registers.flag(flag),
        Location::Memory(..) => unreachable!("a set of registers has no memory"),
    }
}
