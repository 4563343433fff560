//! A routine's accesses to hardware, in order. `hardware.rs` has the same rules for one input.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cyclescope_prover::{Term, Terms};

/// Paths share whole chunks of the events that they agree on.
const CHUNK_EVENTS: usize = 256;
/// No call takes as many cycles as this many bits count.
const GAP_BITS: u32 = 32;

/// What states must share to be merged before their end, so that each event has one position.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Progress {
    events: usize,
    /// How often each register has been read.
    pub(super) turns: BTreeMap<u16, u32>,
    /// The registers that were set at the entry, and have been written since.
    pub(super) overwritten: BTreeSet<u16>,
}

#[derive(Clone, Copy)]
struct Event<'t> {
    address: Term<'t>,
    /// The byte that was written, or 256 for a read.
    data: Term<'t>,
    /// The cycles since the event before.
    gap: Term<'t>,
}

#[derive(Clone)]
pub(super) struct HardwareLog<'t> {
    pub(super) progress: Progress,
    chunks: Vec<Rc<Vec<Event<'t>>>>,
    /// How many of the events an input has.
    length: Term<'t>,
    /// The cycle of the latest.
    time: Term<'t>,
}

impl<'t> HardwareLog<'t> {
    pub(super) fn new(terms: &'t Terms) -> Self {
        let zero = terms.constant(0);
        Self { progress: Progress::default(), chunks: Vec::new(), length: zero, time: zero }
    }

    /// Adds a write of this byte, or with `None` a read.
    pub(super) fn add(&mut self, address: Term<'t>, written: Option<Term<'t>>, time: Term<'t>) {
        let terms = address.terms();
        let gap = terms.wrapped_sum(&[(time, 1), (self.time, -1)], 0, GAP_BITS);
        let event = Event { address, data: written.unwrap_or(terms.constant(0x100)), gap };
        match self.chunks.last_mut().filter(|chunk| chunk.len() < CHUNK_EVENTS) {
            Some(chunk) => Rc::make_mut(chunk).push(event),
            None => self.chunks.push(vec![event].into()),
        }
        self.progress.events += 1;
        self.length = terms.constant(self.progress.events as u64);
        self.time = time;
        terms.limits().charge(size_of::<Event>());
    }

    /// Becomes `other` where `is_other` holds. An event that only one side has needs no choice,
    /// since it lies past the other's length.
    pub(super) fn merge(&mut self, other: &Self, is_other: Term<'t>) {
        for (own, others) in
            self.chunks.iter_mut().zip(&other.chunks).filter(|pair| !Rc::ptr_eq(pair.0, pair.1))
        {
            let own = Rc::make_mut(own);
            for (event, others) in own.iter_mut().zip(others.iter()) {
                event.address = is_other.select(others.address, event.address);
                event.data = is_other.select(others.data, event.data);
                event.gap = is_other.select(others.gap, event.gap);
            }
            own.extend(others.iter().skip(own.len()));
        }
        self.chunks.extend(other.chunks.iter().skip(self.chunks.len()).cloned());
        self.length = is_other.select(other.length, self.length);
        self.time = is_other.select(other.time, self.time);
    }

    /// Where the accesses differ, and where the same accesses come at different intervals.
    pub(super) fn differences(&self, other: &Self) -> [Term<'t>; 2] {
        let terms = self.length.terms();
        let [own, others] =
            [self, other].map(|log| log.chunks.iter().flat_map(|chunk| chunk.iter()));
        let (mut accesses, mut intervals) = (terms.truth(false), Vec::new());
        for (index, (own, others)) in (0..).zip(own.zip(others)) {
            let is_in_both = !(self.length.is_within(0, index) | other.length.is_within(0, index));
            accesses = accesses
                | is_in_both
                    & (own.address.differs(others.address) | own.data.differs(others.data));
            if index > 0 {
                intervals.push(is_in_both & !accesses & own.gap.differs(others.gap));
            }
        }
        [accesses | self.length.differs(other.length), terms.any(intervals)]
    }
}
