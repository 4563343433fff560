//! One build, played a pass at a time.

use cyclescope_expr::{Location, State};
use cyclescope_machine::Input;
use cyclescope_runner::{Breakpoint, Ending, Script, Session};

use super::watch::Watch;

/// Input waits for the end of a pass, so that speed cannot decide who sees it. A pass that has
/// lasted this many fields may be waiting for a key, and gets input as it falls due.
const LONG_PASS_FIELDS: u64 = 8;

pub(super) struct Player {
    pub(super) session: Session,
    pub(super) watch: Watch,
    label: Breakpoint,
    pins: Vec<Location>,
    events: Vec<(u64, Input)>,
    pub(super) events_played: usize,
}

/// What a pass may take, and the clock that its input goes by.
pub(super) struct Pass {
    /// The first build's field at its start.
    pub(super) field: u64,
    pub(super) max_fields: u64,
    /// Whether it is the run up to the first arrival.
    pub(super) is_set_up: bool,
    pub(super) is_cancelled: fn() -> bool,
}

impl Player {
    pub(super) fn new(session: &Session, label: Breakpoint, pins: Vec<Location>) -> Self {
        let events = session.script().events().to_vec();
        let (events_played, mut session) = (session.played().events().len(), session.clone());
        session.play(Script::default());
        Self {
            watch: Watch::new(session.registers().pc),
            session,
            label,
            pins,
            events,
            events_played,
        }
    }

    /// How many events are due by a field.
    pub(super) fn due_by(&self, field: u64) -> usize {
        self.events.partition_point(|event| event.0 <= field)
    }

    pub(super) fn play_up_to(&mut self, count: usize) {
        for &(_, input) in self.events.iter().take(count).skip(self.events_played) {
            self.session.machine_mut().apply(input);
        }
        self.events_played = self.events_played.max(count);
    }

    /// Runs to the label, and calls `after_wait` at the end of each wait.
    pub(super) fn run(&mut self, pass: &Pass, after_wait: &mut dyn FnMut(&mut Self)) -> Ending {
        self.watch.start_pass();
        if pass.is_set_up && self.session.is_at(&self.label) {
            return Ending::Reached;
        }
        let mut tick = self.session.machine().tick();
        for elapsed in (0..pass.max_fields).take_while(|_| !(pass.is_cancelled)()) {
            if pass.is_set_up || elapsed >= LONG_PASS_FIELDS {
                self.play_up_to(self.due_by(pass.field + elapsed));
            }
            tick += self.session.machine().model().ticks_per_field();
            loop {
                let ending = self.session.run_to(tick, Some(&self.label), &mut self.watch);
                if std::mem::take(&mut self.watch.has_wait_ended) {
                    after_wait(self);
                }
                match ending {
                    Ending::Observer => {}
                    Ending::TimeUp => break,
                    _ => return ending,
                }
            }
        }
        Ending::TimeUp
    }

    /// The value of each pinned register, flag and byte.
    pub(super) fn pinned(&self) -> Vec<u16> {
        let registers = self.session.registers();
        let values = |&pin: &Location| match pin {
            Location::Register(register) => vec![registers.get(register)],
            Location::Flag(flag) => vec![registers.flag(flag).into()],
            Location::Memory(..) => {
                pin.addresses().map(|at| self.session.peek(at).into()).collect()
            }
        };
        self.pins.iter().flat_map(values).collect()
    }

    pub(super) fn set_pinned(&mut self, values: &[u16]) {
        let (machine, mut values) = (self.session.machine_mut(), values.iter().copied());
        for &pin in &self.pins {
            let mut next = || values.next().unwrap_or_default();
            match pin {
                Location::Register(register) => machine.registers_mut().set(register, next()),
                Location::Flag(flag) => machine.registers_mut().set_flag(flag, next() != 0),
                Location::Memory(..) => {
                    pin.addresses().for_each(|at| machine.poke(at, next() as u8))
                }
            }
        }
    }
}
