//! The state that every call of one routine starts from, before any input is set.

use cyclescope_m6809::Chip;
use std::ops::{Range, RangeInclusive};

use cyclescope_calls::{ARGUMENT_BYTES, Assignment, CallEnd, EntryKind, return_address};
use cyclescope_expr::{Expr, Location, Place, State};
use cyclescope_image::Contents;
use cyclescope_m6809::{Register, RegisterSet, Registers};
use cyclescope_runner::Session;

use super::address_space::AddressSpace;
use super::cell;
use crate::interrupts::MASKS;
use crate::layout::Layout;
use crate::{CompareError, Comparison, Contender, Others, sets};

/// A pointer with more values than this leaves no room to keep a stack clear of them.
const NARROW_POINTER: i128 = 0x4000;
/// How far below S an access is looked at more closely.
const STACK_BYTES: u16 = 0x400;

/// A register or a flag that was found to be an input, and its values.
pub(crate) type FoundRegister = (Location, RangeInclusive<i128>);

pub(crate) struct EntryState<'a> {
    pub(crate) contender: &'a Contender,
    session: Session,
    pub(crate) space: AddressSpace,
    pub(super) is_replay: bool,
    pub(crate) entry_kind: EntryKind,
    /// The interrupt masks that the program had set at this moment, or that an interrupt sets.
    pub(crate) masked: u8,
    /// The bytes in which a replayed rival's build differs from the program.
    pub(crate) overlay: &'a [(u16, u8)],
    /// Those that lie where the machine has ROM.
    rom_overlay: Vec<(u16, u8)>,
    pub(crate) settings: Vec<Setting<'a>>,
    /// Whether every setting has a fixed place, so that a call's inputs can just be stored over
    /// those of the call before.
    pub(super) has_fixed_settings: bool,
}

pub(crate) enum Setting<'a> {
    /// The index of a found register among the values of a case.
    Found(usize, Location),
    Fixed(&'a Assignment),
    Input(usize, &'a Place),
}

impl<'a> EntryState<'a> {
    /// The state of the routine with this index.
    pub(crate) fn new(
        comparison: &'a Comparison,
        index: usize,
        layout: &Layout,
        found: &[FoundRegister],
    ) -> Result<Self, CompareError> {
        let contender = &comparison.contenders[index];
        let (call, mut session) = (&contender.call, contender.session.clone());
        let masked = if call.keeps_registers { session.registers().cc & MASKS } else { 0 };
        let s = entry_s(comparison, contender, layout, found)?;
        session.machine_mut().jump(call.entry);
        *session.machine_mut().registers_mut() = Registers { s, ..call.plain_registers(&session) };
        call.store_return_address(&mut session);
        let mut state = Self::at_entry(contender, session, masked | call.entry_kind.masks());
        let stated = comparison.inputs.len();
        let found = (stated..).zip(found).map(|(at, (location, _))| Setting::Found(at, *location));
        state.settings.splice(..0, found);
        state.has_fixed_settings = state.settings.iter().all(|own| state.is_fixed(own));
        state.mark_cells(layout, index, comparison.others);
        Ok(state)
    }

    /// A program's own call, with `overlay` laid over its memory.
    pub(crate) fn captured(
        contender: &'a Contender,
        moment: &Session,
        overlay: &'a [(u16, u8)],
    ) -> Self {
        let session = entered(contender, moment, overlay);
        let mut state = Self::at_entry(contender, session, moment.registers().cc & MASKS);
        (state.is_replay, state.overlay) = (true, overlay);
        state.entry_kind = replayed_entry_kind(contender, moment);
        for &(address, byte) in overlay.iter().filter(|(at, _)| !moment.machine().is_ram(*at)) {
            state.rom_overlay.push((address, byte));
            state.space.bytes[usize::from(address)] = byte;
        }
        state
    }

    /// Whether this replayed state can be [moved](super::caller::Caller::move_to) to another call of
    /// the same program, which has the same map.
    pub(crate) fn suits(&self, moment: &Session) -> bool {
        self.entry_kind == replayed_entry_kind(self.contender, moment)
            && self.session.timing() == moment.timing()
    }

    fn at_entry(contender: &'a Contender, session: Session, masked: u8) -> Self {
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
            Setting::Found(..) => (false, 0),
        });
        let mut space = AddressSpace::of(&session);
        space.cells[near_stack(space.registers.s)].iter_mut().for_each(|own| *own |= cell::STACK);
        Self {
            contender,
            session,
            space,
            is_replay: false,
            entry_kind: contender.call.entry_kind,
            masked,
            overlay: &[],
            rom_overlay: Vec::new(),
            settings,
            has_fixed_settings: false,
        }
    }

    fn is_fixed(&self, setting: &Setting) -> bool {
        match *setting {
            // Where something else sets it too, the order matters.
            Setting::Found(_, location) => {
                !self.stated_registers().overlaps(sets::registers_at(location))
            }
            Setting::Fixed(set) => set.is_constant() && is_fixed(&set.place),
            Setting::Input(_, Place::Memory(address, length)) => {
                let start = address.constant().and_then(|own| u16::try_from(own).ok());
                start.is_some_and(|start| {
                    !(start..=0xFFFF).take(*length).any(|at| self.space.is(at, cell::MIRROR))
                })
            }
            Setting::Input(..) => true,
        }
    }

    fn mark_cells(&mut self, layout: &Layout, index: usize, others: Others) {
        let (call, image, space) = (&self.contender.call, &layout.images[index], &mut self.space);
        let is_free = others == Others::Free;
        space.has_free_hardware = is_free;
        let s = space.registers.s;
        let frame_bytes = if layout.has_return_address { call.entry_kind.frame_bytes() } else { 0 };
        let frame = s..s.saturating_add(frame_bytes);
        // A moment sets all of memory, unless its variables are to be free.
        if is_free || !call.keeps_registers {
            let unset = if is_free { cell::UNSET | cell::MAY_POINT } else { cell::UNSET };
            for address in (0..=0xFFFF).filter(|address| !frame.contains(address)) {
                let at = usize::from(address);
                if image.is_constant(address) {
                    space.cells[at] |= cell::UNREAD_CONSTANT;
                } else if !space.is(address, cell::ROM | cell::HARDWARE | cell::MIRROR) {
                    space.cells[at] |= unset;
                    // A byte that a case does not list must be the same for every routine.
                    if is_free && !layout.images[0].is_constant(address) {
                        space.bytes[at] = layout.images[0].memory[at];
                    }
                }
            }
        }
        for (addresses, flag) in [
            (&image.loaded, cell::LOADED),
            (&layout.own_code, cell::OWN_CODE),
            (&layout.code, cell::CODE),
        ] {
            addresses.iter().for_each(|address| space.cells[usize::from(address)] |= flag);
        }
    }

    /// What follows a call from this state to its end.
    #[inline]
    pub(crate) fn call_end(&self) -> CallEnd<'a> {
        self.call_end_from(self.space.registers.s)
    }

    /// The same, with another S at the entry.
    #[inline]
    pub(super) fn call_end_from(&self, s: u16) -> CallEnd<'a> {
        CallEnd::new(&self.contender.call.exits, s, self.is_replay)
            .returning_to(return_address(&self.contender.session))
            .entered_as(self.entry_kind)
    }

    /// The registers that a handler finds on the stack, each with its address. They are stored once
    /// the settings have been made, as [`EntryKind::stacked_value`] has them, but not over a byte
    /// that a setting gave. A running program's stack has its own.
    #[inline]
    pub(crate) fn stacked_registers(&self) -> impl Iterator<Item = (u16, Register)> + use<> {
        let is_pushed = !self.is_replay && self.contender.call.pushes_return_address();
        let stacked = if is_pushed { self.entry_kind.stacked_registers() } else { &[] };
        let s = self.space.registers.s;
        stacked.iter().map(move |&(offset, register)| (s.wrapping_add(offset), register))
    }

    /// DP at the entry, unless something sets it.
    pub(crate) fn usual_direct_page(&self) -> Option<u8> {
        (!self.stated_registers().overlaps(Register::Dp)).then_some(self.space.registers.dp)
    }

    /// The interrupt masks that an input or `--set` gives a value.
    pub(crate) fn stated_masks(&self) -> u8 {
        self.stated_registers().flag_bits() & MASKS
    }

    fn stated_registers(&self) -> RegisterSet {
        let assigned = self.contender.call.assignments.iter().map(|set| &set.place);
        assigned.chain(&self.contender.inputs).map(sets::registers_of).collect()
    }

    /// A whole machine in this state, or at the call of a replay that it has been moved to.
    pub(super) fn machine(&self, moment: Option<&Session>) -> Result<Session, CompareError> {
        let moved = moment.map(|moment| entered(self.contender, moment, self.overlay));
        let start = moved.unwrap_or_else(|| self.session.clone());
        if self.rom_overlay.is_empty() {
            return Ok(start);
        }
        let own = &self.contender.session;
        let is_cartridge = matches!(own.image().contents, Contents::Cartridge(_));
        let has_code = |session: &Session| {
            self.rom_overlay.iter().all(|&(address, byte)| session.peek(address) == byte)
        };
        let session = is_cartridge.then(|| own.with_state(&start.state())).flatten();
        session.filter(has_code).ok_or_else(|| {
            self.contender.unfit("it needs the whole machine, so it cannot lie over the firmware or in another's ROM; move it to RAM")
        })
    }

    pub(crate) fn chip(&self) -> Chip {
        self.session.timing().chip()
    }

    /// The machine as it is before any input is set.
    pub(crate) fn session(&self) -> &Session {
        &self.session
    }
}

/// The addresses that have [`cell::STACK`], for a call that starts with this S.
pub(super) fn near_stack(s: u16) -> Range<usize> {
    s.saturating_sub(STACK_BYTES).into()..s.saturating_add(ARGUMENT_BYTES).into()
}

/// A routine's registers at a program's own call.
pub(super) fn replayed_registers(contender: &Contender, moment: &Session) -> Registers {
    let registers = moment.registers();
    Registers { pc: contender.call.entry, cc: registers.cc | MASKS, ..registers }
}

/// A routine's machine at a program's own call.
fn entered(contender: &Contender, moment: &Session, overlay: &[(u16, u8)]) -> Session {
    let mut session = moment.clone();
    contender.call.map_in(&mut session);
    *session.machine_mut().registers_mut() = replayed_registers(contender, moment);
    overlay.iter().for_each(|&(address, byte)| session.machine_mut().poke(address, byte));
    session
}

fn replayed_entry_kind(contender: &Contender, moment: &Session) -> EntryKind {
    match contender.call.entry_kind {
        kind if !kind.is_interrupt() => kind,
        _ => EntryKind::of_interrupt(moment.peek(moment.registers().s), moment.timing()),
    }
}

/// Whether a place is the same in every state.
pub(super) fn is_fixed(place: &Place) -> bool {
    !matches!(place, Place::Memory(address, _) if address.constant().is_none())
}

/// S at the entry. Every routine gets a stack that is clear of all their images and arguments.
fn entry_s(
    comparison: &Comparison,
    contender: &Contender,
    layout: &Layout,
    found: &[FoundRegister],
) -> Result<u16, CompareError> {
    let images = comparison.contenders.iter().map(|other| other.session.image());
    let mut avoid: Vec<Range<usize>> = images
        .flat_map(|image| [image.contents.extents(), image.reserved.clone()].concat())
        .collect();
    avoid.extend(layout.named_addresses.iter().map(|&at| usize::from(at)..usize::from(at) + 2));
    let found = found.iter().filter_map(|(location, range)| match *location {
        Location::Register(register) => Some((register.name(), range, Place::Register(register))),
        _ => None,
    });
    let stated = comparison.inputs.iter().zip(&contender.inputs);
    let stated = stated.map(|((name, range), place)| (name.as_str(), range, place.clone()));
    let mut lowest = Vec::new();
    for (name, range, place) in found.chain(stated) {
        let (low, high) = (*range.start(), *range.end());
        if matches!(place, Place::Register(Register::X | Register::Y | Register::U))
            && low >= 0
            && high - low < NARROW_POINTER
        {
            avoid.push(low as usize..high as usize + 0x100);
        }
        lowest.push(Assignment { text: format!("{name}={low}"), place, value: Expr::Number(low) });
    }
    let stated_lowest = lowest.split_off(lowest.len() - contender.inputs.len());
    let (mut call, mut probe) = (contender.call.clone(), contender.session.clone());
    let (constant, dependent): (Vec<_>, Vec<_>) =
        call.assignments.into_iter().partition(Assignment::is_constant);
    call.assignments = [lowest, constant, stated_lowest, dependent].concat();
    call.prepare(&mut probe, &avoid)
        .map_err(|error| CompareError::Call(contender.name.clone(), error))?;
    Ok(probe.registers().s)
}
