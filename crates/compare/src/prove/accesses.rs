//! What one routine's accesses say about the inputs: which unset bytes matter, and where pointers
//! would break their rule.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use cyclescope_flow::AddressSet;
use cyclescope_prover::{Abort, Address, Bounds, Reach, Solver, Term};
use indexmap::IndexMap;

use super::address_map::AddressMap;
use super::ranges::Ranges;
use crate::UnsetByte;
use crate::interrupts::FRAME_BYTES;
use crate::run::cell;

/// What a pointer is used for, which decides what it must keep clear of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    DummyRead,
    Read,
    Write,
    /// An input is stored there.
    Input,
}

#[derive(Default)]
pub(super) struct Accesses<'t> {
    /// The constants and unset bytes whose values at the entry matter, but for what pointers reach.
    pub(super) noted: AddressSet,
    pub(super) hardware_reads: BTreeSet<UnsetByte>,
    /// By base, the lowest and highest offset at which a pointer reaches unset memory.
    pub(super) pointed: IndexMap<Term<'t>, [i16; 2]>,
    /// By base, condition and use, the offsets that a pointer reaches.
    pointers: IndexMap<(Term<'t>, Term<'t>, Use), BTreeSet<u16>>,
    /// By base and condition, the values that the base can have.
    bases: IndexMap<(Term<'t>, Term<'t>), Rc<Ranges>>,
    seen: HashSet<(Term<'t>, Term<'t>)>,
}

impl<'t> Accesses<'t> {
    pub(super) fn has_pointers(&self) -> bool {
        self.pointers.keys().any(|key| key.2 != Use::DummyRead)
    }

    pub(super) fn note_pointer(&mut self, address: Address<'t>, within: Term<'t>, usage: Use) {
        self.pointers.entry((address.base, within, usage)).or_default().insert(address.offset);
    }

    /// Whether an input or an output lies at this address through a pointer.
    pub(super) fn is_pointed_place(&self, address: Address<'t>) -> bool {
        let always = address.base.terms().truth(true);
        let offsets =
            [Use::Write, Use::Input].map(|usage| self.pointers.get(&(address.base, always, usage)));
        offsets.into_iter().flatten().any(|own| own.contains(&address.offset))
    }

    /// Notes that the entry's byte at an address matters where both conditions hold.
    pub(super) fn note_read(
        &mut self,
        solver: &Solver<'t>,
        map: &AddressMap,
        address: Address<'t>,
        [path, is_entrys]: [Term<'t>; 2],
    ) -> Result<(), Abort> {
        let Bounds { low, high } = address.value.bounds();
        let is_new = |noted: &AddressSet, at: u16| {
            map.space.is(at, cell::UNSET | cell::UNREAD_CONSTANT)
                && !noted.contains(at)
                && !map.is_in_place(at)
        };
        if is_entrys.is_false() || path.is_false() {
            return Ok(());
        } else if address.reach == Reach::Pointer && map.space.has_free_hardware {
            if map.unset.meeting(address.value.bounds()).next().is_some() {
                let offset = address.offset.cast_signed();
                let [lowest, highest] = self.pointed.entry(address.base).or_insert([offset; 2]);
                *lowest = offset.min(*lowest);
                *highest = offset.max(*highest);
            }
        } else if low == high {
            if is_new(&self.noted, low as u16) && solver.may_hold(path & is_entrys)? {
                self.noted.insert(low as u16);
            }
        } else if self.seen.insert((address.value, path & is_entrys))
            && (low as u16..=high as u16).any(|at| is_new(&self.noted, at))
        {
            let bases = self.values(solver, address.base, path & is_entrys);
            for at in bases.addresses().map(|base| base.wrapping_add(address.offset)) {
                if is_new(&self.noted, at) {
                    self.noted.insert(at);
                }
            }
        }
        Ok(())
    }

    /// The values that a base can have within a condition, and perhaps more.
    pub(super) fn values(
        &mut self,
        solver: &Solver<'t>,
        base: Term<'t>,
        within: Term<'t>,
    ) -> Rc<Ranges> {
        let values = || match solver.values(base, within) {
            Some(values) => values.into_iter().map(|value| value as u16).collect(),
            None => Ranges::from_iter([base.bounds()]),
        };
        Rc::clone(self.bases.entry((base, within)).or_insert_with(|| values().into()))
    }

    /// Where a pointer reaches code or hardware, or puts an input in ROM.
    pub(super) fn strays(&self, map: &AddressMap) -> impl Iterator<Item = Term<'t>> {
        self.pointers.iter().map(|(&(base, within, usage), offsets)| {
            let offsets = offsets.iter().copied().collect();
            let reaches = |guards: &Ranges| guards.reached_by(&offsets).contains(base);
            within
                & match usage {
                    Use::DummyRead => reaches(&map.hardware),
                    Use::Read => reaches(&map.read_guards),
                    Use::Write => reaches(&map.write_guards),
                    Use::Input => reaches(&map.write_guards) | reaches(&map.rom),
                }
        })
    }

    /// Where a pointer reaches a stack that goes down to `lowest_s`, or an interrupt's frame below it.
    pub(super) fn strays_onto_stack(
        &self,
        lowest_s: u16,
        caller_s: u16,
    ) -> impl Iterator<Item = Term<'t>> {
        let stack = Ranges::from_iter([stack_bounds(lowest_s, caller_s)]);
        let real = self.pointers.iter().filter(|(key, _)| key.2 != Use::DummyRead);
        real.map(move |(&(base, within, _), offsets)| {
            within & stack.reached_by(&offsets.iter().copied().collect()).contains(base)
        })
    }
}

/// The addresses that a stack keeps pointers away from.
pub(super) fn stack_bounds(lowest_s: u16, caller_s: u16) -> Bounds {
    Bounds { low: lowest_s.saturating_sub(FRAME_BYTES).into(), high: i128::from(caller_s) - 1 }
}
