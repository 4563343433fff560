//! The first place in which two builds differ at the end of a pass.

use cyclescope_expr::State;
use cyclescope_flow::AddressSet;

use super::names::Names;
use super::player::Player;
use super::watch::Write;

/// What was written with S further below than this was not on the main loop's stack.
const STACK_BYTES: u16 = 0x200;
/// A byte that is written this often in a pass, once for each poll, is counting time.
const STIRRING_WRITES: u32 = 64;
/// The SAM's bits for the video mode and the screen's address.
const SAM_VIDEO_BITS: u16 = 0x03FF;

/// Where two builds first differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parting {
    /// Counted from 1. Pass 0 is the run up to the label.
    pub pass: u64,
    /// The first build's field at the end of that pass.
    pub field: u64,
    /// A place of the first build as a user would write it, `video mode`, or `PC`.
    pub place: String,
    /// What each build has there.
    pub values: [u16; 2],
    /// What wrote it last in each build, if anything did in that pass.
    pub writers: [Option<Writer>; 2],
    /// Set if the place depends on how long the program waited.
    pub timing: Option<Timing>,
    /// The other places that differ then.
    pub others: Vec<String>,
}

/// An instruction that wrote a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Writer {
    /// Its address, in its own build.
    pub address: u16,
    /// The routine that holds it.
    pub routine: Option<String>,
}

/// How a place depends on time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// A wait loop writes it.
    WaitLoop,
    /// An interrupt's handler does.
    Handler,
}

impl Parting {
    pub(super) fn at(place: &str, values: [u16; 2], pass: u64, players: &[Player; 2]) -> Self {
        let (field, place) = (players[0].session.field(), place.into());
        Self { pass, field, place, values, writers: [None, None], timing: None, others: Vec::new() }
    }
}

pub(super) struct Comparer<'a> {
    pub(super) names: &'a Names,
    /// The old build's addresses that need not agree.
    pub(super) ignored: &'a AddressSet,
    pub(super) players: &'a [Player; 2],
}

impl Comparer<'_> {
    pub(super) fn in_video(&self, pass: u64) -> Option<Parting> {
        let machines = self.players.each_ref().map(|own| own.session.machine());
        let sams = machines.map(|own| own.sam().bits() & SAM_VIDEO_BITS);
        let values = [sams, machines.map(|own| own.vdg_pins().into())];
        let values = values.into_iter().find(|[old, new]| old != new)?;
        Some(Parting::at("video mode", values, pass, self.players))
    }

    /// Only what the pass wrote can have come to differ.
    pub(super) fn in_memory(&self, pass: u64) -> Option<Parting> {
        let written = self.players.iter().enumerate().flat_map(|(build, own)| {
            own.watch.written.iter().filter_map(move |&address| self.names.both(build, address))
        });
        let mut differing = Vec::from_iter(written.filter(|&addresses| self.differs(addresses)));
        // What depends on time explains the rest.
        differing.sort_by_key(|&addresses| self.timing(addresses).is_none());
        let first = *differing.first()?;
        let mut variable = self.names.variable(first[0]);
        let timing = self.timing(first);
        let start = |build: usize| first[build] - (first[0] - variable.start as u16);
        let starts = [start(0), start(1)];
        if variable.len() == 1 && timing.is_some() && self.write(first, 0).starts_word {
            variable.end += 1;
        }
        let values = [0, 1].map(|build| {
            let bytes = (starts[build]..=0xFFFF).take(variable.len());
            bytes.fold(0, |value, at| value << 8 | u16::from(self.players[build].session.peek(at)))
        });
        let writers = [0, 1].map(|build| {
            let write = Some(self.write(first, build)).filter(|own| own.count > 0)?;
            Some(Writer { address: write.pc, routine: self.names.routine(build, write.pc) })
        });
        let mut seen = AddressSet::from_iter(variable.clone().map(|at| at as u16));
        let others = differing.iter().map(|own| self.names.variable(own[0]));
        let others =
            others.filter(|own| seen.insert(own.start as u16)).map(|own| self.names.spell(&own));
        let parting = Parting::at(&self.names.spell(&variable), values, pass, self.players);
        Some(Parting { writers, timing, others: others.collect(), ..parting })
    }

    fn write(&self, addresses: [u16; 2], build: usize) -> Write {
        self.players[build].watch.writes[usize::from(addresses[build])]
    }

    fn differs(&self, addresses: [u16; 2]) -> bool {
        let [old, new] = [0, 1].map(|build| self.players[build].session.peek(addresses[build]));
        old != new
            && !self.ignored.contains(addresses[0])
            && !(0..2).any(|build| self.is_dead_stack(addresses, build))
            && !(0..2).any(|back| self.is_pointer(addresses.map(|own| own.wrapping_sub(back))))
    }

    fn is_dead_stack(&self, addresses: [u16; 2], build: usize) -> bool {
        let (write, s) = (self.write(addresses, build), self.players[build].session.registers().s);
        write.count > 0
            && (write.is_frame
                || (write.s..s).contains(&addresses[build]) && s - write.s <= STACK_BYTES)
    }

    /// Whether the words at two addresses point to the same thing.
    fn is_pointer(&self, addresses: [u16; 2]) -> bool {
        let words =
            [0, 1].map(|build| self.players[build].session.machine().peek_word(addresses[build]));
        let is_word = (0..2).any(|build| self.write(addresses, build).starts_word);
        self.names.is_same_label(words) || (is_word && self.names.is_same_pointer(words))
    }

    fn timing(&self, addresses: [u16; 2]) -> Option<Timing> {
        let [old, new] = [0, 1].map(|build| self.write(addresses, build));
        // A wait for a key has no flag that shows where it ends.
        let counts_polls = old.count != new.count
            && self.names.is_unchanged(new.pc)
            && [old, new].iter().zip(self.players).all(|(write, own)| {
                (STIRRING_WRITES..=own.watch.device_reads).contains(&write.count)
            });
        if old.is_stirred || new.is_stirred || counts_polls {
            Some(Timing::WaitLoop)
        } else {
            (old.is_by_handler && new.is_by_handler && self.names.is_unchanged(new.pc))
                .then_some(Timing::Handler)
        }
    }
}
