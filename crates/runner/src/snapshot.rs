//! A session's state as a value: small ones for history, and whole ones for files.

use serde::{Deserialize, Serialize};

use crate::Session;
use crate::lookout::Lookout;

/// A moment of one session, without its pictures.
#[derive(Clone)]
pub struct Snapshot {
    machine: cyclescope_machine::Snapshot,
    lookout: Lookout,
    events_played: usize,
}

/// Saved states hold these fields in this order.
#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    machine: &'a [u8],
    entry_cycle: u64,
    entry_tick: u64,
    lookout: (Vec<u16>, bool),
}

impl Snapshot {
    /// The bytes of memory that it takes, beyond what it shares with `earlier`.
    pub fn size_beside(&self, earlier: Option<&Self>) -> usize {
        let machine = self.machine.size_beside(earlier.map(|earlier| &earlier.machine));
        machine + size_of::<Lookout>() + 4 * self.lookout.memory().0.len()
    }
}

impl Session {
    /// This moment, sharing what is the same as in `earlier`.
    pub fn snapshot(&self, earlier: Option<&Snapshot>) -> Snapshot {
        Snapshot {
            machine: self.machine.snapshot(earlier.map(|earlier| &earlier.machine)),
            lookout: self.lookout.clone(),
            events_played: self.events_played,
        }
    }

    /// Goes to a moment of this session or a clone. The pictures are right two fields later.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.machine.restore(&snapshot.machine);
        (self.lookout, self.events_played) = (snapshot.lookout.clone(), snapshot.events_played);
    }

    /// Everything but its image, its setup and its input, for [`Self::with_state`].
    pub fn state(&self) -> Vec<u8> {
        let (machine, Self { entry_cycle, entry_tick, .. }) = (&self.machine.state(), self);
        let (entry_cycle, entry_tick, lookout) = (*entry_cycle, *entry_tick, self.lookout.memory());
        postcard::to_stdvec(&Saved { machine, entry_cycle, entry_tick, lookout })
            .unwrap_or_default()
    }

    /// This session in the [state](Self::state) of one like it, or `None` if the bytes are none.
    /// Its input plays on from that state's field.
    pub fn with_state(&self, state: &[u8]) -> Option<Self> {
        let saved: Saved = postcard::from_bytes(state).ok()?;
        let machine = self.machine.with_state(saved.machine)?;
        let is_sound = saved.entry_cycle <= machine.cycle() && saved.entry_tick <= machine.tick();
        let mut session = is_sound.then(|| self.clone())?;
        let has_same_rom = machine.rom() == self.machine.rom();
        if !has_same_rom {
            session.firmware_symbols = Default::default();
        }
        session.lookout.resume(saved.lookout, machine.tick(), has_same_rom);
        (session.entry_cycle, session.entry_tick) = (saved.entry_cycle, saved.entry_tick);
        session.machine = machine;
        let field = session.field();
        session.events_played = self.script.events.partition_point(|(at, _)| *at < field);
        Some(session)
    }
}
