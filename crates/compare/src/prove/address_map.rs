//! One routine's address space at its entry, in the form that terms can be tested against.

use cyclescope_flow::AddressSet;
use cyclescope_prover::{Address, Bounds, Byte, Reach, Term};

use super::ranges::Ranges;
use crate::question::Question;
use crate::run::address_space::AddressSpace;
use crate::run::cell::{self, Cell};
use crate::run::pointers::{READ_GUARDS, WRITE_GUARDS};

/// Bytes in which routines differ are taken as one run if they lie no further apart than this.
const MAX_GAP: usize = 16;

pub(super) struct AddressMap<'a> {
    pub(super) space: &'a AddressSpace,
    in_place: &'a AddressSet,
    is_free: bool,
    /// The bank of known bytes that is this routine's.
    bank: usize,
    /// The known bytes that another routine does not share, and those that a pointer may read.
    own: Ranges,
    own_for_pointers: Ranges,
    may_point: Ranges,
    pub(super) unset: Ranges,
    pub(super) hardware: Ranges,
    pub(super) rom: Ranges,
    pub(super) mirrors: Ranges,
    /// What no pointer may read, and may write, besides the stack.
    pub(super) read_guards: Ranges,
    pub(super) write_guards: Ranges,
    /// What D is only an index into.
    pub(super) guarded: Ranges,
}

fn known_byte(
    space: &AddressSpace,
    address: u16,
    is_free: bool,
    in_place: &AddressSet,
) -> Option<u8> {
    let is_input = is_free && space.is(address, cell::UNSET) || in_place.contains(address);
    (!is_input).then_some(space.bytes[usize::from(address)])
}

/// The bytes that are the same for every input and every routine, and then a bank for each routine.
pub(super) fn known_bytes(question: &Question, in_place: &AddressSet) -> Vec<Option<u8>> {
    let spaces = || question.states.iter().map(|state| &state.space);
    let shared = (0..=u16::MAX).map(|address| {
        let bytes = spaces().map(|space| known_byte(space, address, question.is_free(), in_place));
        bytes.reduce(|own, others| own.filter(|_| own == others)).flatten()
    });
    shared.chain(spaces().flat_map(|space| space.bytes.iter().copied().map(Some))).collect()
}

impl<'a> AddressMap<'a> {
    pub(super) fn new(
        question: &'a Question,
        routine: usize,
        in_place: &'a AddressSet,
        known: &[Option<u8>],
    ) -> Self {
        let (space, is_free) = (&question.states[routine].space, question.is_free());
        let with = |flags: Cell| Ranges::of(|address| space.is(address, flags));
        let is_known = |address: u16| known_byte(space, address, is_free, in_place).is_some();
        let own_but = |left_out: Cell| {
            let is_own = |&at: &u16| {
                is_known(at) && known[usize::from(at)].is_none() && !space.is(at, left_out)
            };
            let own = Vec::from_iter((0..=u16::MAX).filter(is_own));
            let is_run = |low: &u16, high: &u16| {
                usize::from(high - low) <= MAX_GAP && (*low..*high).all(is_known)
            };
            own.chunk_by(is_run)
                .map(|run| Bounds { low: run[0].into(), high: run[run.len() - 1].into() })
                .collect()
        };
        Self {
            space,
            in_place,
            is_free,
            bank: routine + 1,
            own: own_but(0),
            own_for_pointers: own_but(cell::OWN_CODE),
            may_point: Ranges::of(|at| space.is(at, cell::MAY_POINT) || in_place.contains(at)),
            unset: Ranges::of(|at| space.is(at, cell::UNSET) && !in_place.contains(at)),
            hardware: with(cell::HARDWARE),
            rom: with(cell::ROM),
            mirrors: with(cell::MIRROR),
            read_guards: with(READ_GUARDS & !cell::STACK),
            write_guards: with(WRITE_GUARDS & !(cell::STACK | cell::ROM)),
            guarded: with(WRITE_GUARDS & !cell::ROM),
        }
    }

    /// Whether an input that is left in memory has this address.
    pub(super) fn is_in_place(&self, address: u16) -> bool {
        self.in_place.contains(address)
    }

    /// The byte at an address, before anything is stored.
    pub(super) fn byte<'t>(&self, Address { value: address, reach, .. }: Address<'t>) -> Byte<'t> {
        let terms = address.terms();
        if let Some(at) = address.constant() {
            let known = known_byte(self.space, at as u16, self.is_free, self.in_place);
            let value =
                known.map_or_else(|| terms.constant(at).entry_byte(), |byte| terms.constant(byte));
            return Byte { value, points: self.may_point.contains(address) };
        }
        let is_pointer = reach == Reach::Pointer;
        let is_own = if is_pointer { &self.own_for_pointers } else { &self.own }.contains(address);
        let value = match is_own.is_false() {
            true => address.entry_byte(),
            false => is_own.select(address.banked_byte(self.bank), address.entry_byte()),
        };
        Byte {
            value,
            points: if is_pointer { terms.truth(true) } else { self.may_point.contains(address) },
        }
    }

    /// A byte of an instruction. Code in RAM outside the image is taken for the firmware's jumps.
    pub(super) fn code_byte<'t>(&self, address: Address<'t>) -> Byte<'t> {
        match self.is_firmware_code(address.offset) {
            true => Byte::plain(
                address.value.terms().constant(self.space.bytes[usize::from(address.offset)]),
            ),
            false => self.byte(address),
        }
    }

    pub(super) fn is_firmware_code(&self, address: u16) -> bool {
        self.space.is(address, cell::UNSET)
            && !self.space.is(address, cell::LOADED)
            && !self.is_in_place(address)
    }

    /// An address that is no pointer. `stack` is what the routine has used of it so far.
    pub(super) fn plain_address<'t>(
        &self,
        value: Term<'t>,
        stack: Bounds,
        is_read: bool,
    ) -> Address<'t> {
        let Bounds { low, high } = value.bounds();
        let reach = if stack.low <= low && high <= stack.high {
            Reach::Stack
        } else if is_read
            && self
                .write_guards
                .meeting(value.bounds())
                .any(|run| run.low <= low && high <= run.high)
        {
            Reach::Code
        } else {
            Reach::Anywhere
        };
        Address::new(value, reach)
    }
}
