//! Moving through time, either way, until something says stop.

use std::ops::ControlFlow;

use cyclescope_machine::{Beam, Machine};
use cyclescope_measure::CallEnding;
use cyclescope_runner::{Breakpoint, Ending};

use crate::end::End;
use crate::history::NEARBY_TICKS;
use crate::moment::{Running, Track, is_met};
use crate::points::Armed;
use crate::probe::{Filter, Tap};
use crate::{Cause, Debugger, Hit, Point, Trigger};

/// How far to go, if no point stops the run first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Motion {
    /// One instruction, with any wait that it makes, or the entry to one interrupt.
    Step,
    /// To the next instruction of this call, over calls and interrupts.
    Next,
    /// Until the innermost call has ended.
    Finish,
    /// Without end.
    Continue,
    /// Until PC gets there.
    Until(Breakpoint),
    /// To the start of the field this many on, counting fields from the program's entry.
    Fields(u64),
    /// To the start of the scan line this many on.
    Scanlines(u64),
    /// To this tick of the machine.
    Time(u64),
    /// Undoes a `Step`.
    ReverseStep,
    /// Undoes a `Next`.
    ReverseNext,
    /// Back to just before the innermost call was made.
    ReverseFinish,
    /// Back without end.
    ReverseContinue,
}

/// Why a motion ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It went as far as it was asked to.
    Arrived,
    /// These points were hit. Going back, the run stops before the step that wrote or read.
    Hit(Vec<Hit>),
    /// The user cancelled it.
    Cancelled,
    /// There is no earlier moment.
    StartOfHistory,
    /// Nothing stopped it in this many fields.
    OutOfPatience(u64),
    /// The program has ended in a branch to itself, and no handler of its own can run.
    ProgramEnded,
    /// The routine that was called on its own has ended.
    CallEnded(CallEnding),
    /// The program went wrong. `Session::explain` says how.
    Trouble(Ending),
}

/// What ends a motion, besides time.
enum Aim<'a> {
    Nothing,
    Instruction,
    /// An instruction at most this many calls deep, after passing `skip` of them.
    Level {
        depth: usize,
        skip: usize,
    },
    Outside {
        depth: usize,
    },
    Address(&'a Breakpoint, u64),
}

impl Aim<'_> {
    fn add_to(&self, filter: &mut Filter) {
        match self {
            Self::Nothing => {}
            Self::Address(breakpoint, _) => filter.add(Tap::Arrival, [breakpoint.address]),
            _ => filter.add_every_step(),
        }
    }

    fn is_met(&mut self, machine: &Machine, track: &Track) -> bool {
        let own_depth = track.calls.frames().len();
        match self {
            Self::Nothing => false,
            Self::Instruction => machine.cpu().is_running(),
            Self::Level { depth, skip } => {
                own_depth <= *depth && machine.runs_instruction_next() && std::mem::take(skip) == 0
            }
            Self::Outside { depth } => own_depth < *depth && machine.cpu().is_running(),
            Self::Address(Breakpoint { address, condition, .. }, entry_cycle) => {
                let state = Running { machine, entry_cycle: *entry_cycle };
                machine.cpu().registers.pc == *address
                    && machine.cpu().is_running()
                    && condition.as_ref().is_none_or(|own| is_met(own, &state))
            }
        }
    }
}

impl Debugger {
    /// Moves. It asks `is_cancelled` every few milliseconds.
    pub fn go(&mut self, motion: &Motion, is_cancelled: &dyn Fn() -> bool) -> Stop {
        let (session, depth) = (&self.now.session, self.now.track.calls.frames().len());
        let machine = session.machine();
        // An interrupt that comes first returns to this very instruction.
        let skip = usize::from(machine.cpu().is_running() && !machine.runs_instruction_next());
        let aim = match motion {
            Motion::Step | Motion::ReverseStep => Aim::Instruction,
            Motion::Next => Aim::Level { depth, skip },
            Motion::ReverseNext => Aim::Level { depth, skip: 0 },
            Motion::Finish | Motion::ReverseFinish if depth > 0 => Aim::Outside { depth },
            Motion::Until(breakpoint) => Aim::Address(breakpoint, session.entry_cycle()),
            _ => Aim::Nothing,
        };
        let end = match *motion {
            Motion::Fields(count) => {
                Some(session.start_of_field(session.field().saturating_add(count)))
            }
            Motion::Time(tick) => Some(tick),
            Motion::Scanlines(count) => {
                let line = (machine.tick() / Beam::TICKS_PER_LINE).saturating_add(count);
                Some(line.saturating_mul(Beam::TICKS_PER_LINE))
            }
            _ => None,
        };
        let stop = if motion.is_reverse() {
            self.go_back(aim, is_cancelled)
        } else {
            self.go_on(aim, end, is_cancelled)
        };
        if let Stop::Hit(hits) = &stop {
            self.points.count_hits(hits);
        }
        stop
    }

    /// The breakpoints at this very moment, which a motion from here would pass.
    pub fn breakpoints_here(&self) -> Vec<Hit> {
        let (session, instruction) =
            (&self.now.session, self.now.session.machine().cpu().registers.pc);
        let is_hit = |(_, point): &(u32, &Point)| {
            matches!(&point.trigger, Trigger::Execute(all) if all.contains(&instruction))
                && point.is_enabled
                && point.condition.as_ref().is_none_or(|own| is_met(own, session))
        };
        self.points
            .iter()
            .filter(is_hit)
            .map(|(number, _)| Hit { number, cause: Cause::Reached, instruction })
            .collect()
    }

    /// Why time can go no further from this moment, if that is so.
    pub fn dead_end(&self) -> Option<Stop> {
        let cpu = self.now.session.machine().cpu();
        let halt = Stop::Trouble(Ending::Halted(cpu.registers.pc.wrapping_sub(1)));
        self.now.track.call_ending.map(Stop::CallEnded).or(cpu.is_halted().then_some(halt))
    }

    fn go_on(&mut self, mut aim: Aim, end: Option<u64>, is_cancelled: &dyn Fn() -> bool) -> Stop {
        if let Some(stop) = self.dead_end() {
            return stop;
        }
        let session = &self.now.session;
        let limit =
            end.unwrap_or(session.start_of_field(session.field().saturating_add(self.patience)));
        let armed = Armed::new(&self.points, session.entry_cycle());
        let program_end = End::new(session.machine(), &armed);
        let mut filter = armed.filter();
        aim.add_to(&mut filter);
        loop {
            let mut stop = None;
            let ending = self.history.advance(
                &mut self.now,
                limit,
                &filter,
                &mut |stepped, machine, track| {
                    let hits = armed.hits(stepped, machine);
                    stop = match track.call_ending {
                        _ if !hits.is_empty() => Some(Stop::Hit(hits)),
                        Some(ending) => Some(Stop::CallEnded(ending)),
                        None if aim.is_met(machine, track) => Some(Stop::Arrived),
                        None => (end.is_none() && program_end.is_reached(stepped, machine))
                            .then_some(Stop::ProgramEnded),
                    };
                    if stop.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            );
            match (stop, ending) {
                (None | Some(Stop::Arrived), Ending::Halted(_) | Ending::Unmet(_)) => {
                    return Stop::Trouble(ending);
                }
                (Some(stop), _) => return stop,
                _ if self.now.tick() < limit => {}
                _ => return end.map_or(Stop::OutOfPatience(self.patience), |_| Stop::Arrived),
            }
            if is_cancelled() {
                return Stop::Cancelled;
            }
        }
    }

    /// Replays ever earlier stretches, and goes to the last stop in the first that has one.
    fn go_back(&mut self, mut aim: Aim, is_cancelled: &dyn Fn() -> bool) -> Stop {
        let (origin, first) = (self.now.tick(), self.history.first().tick());
        let armed = Armed::new(&self.points, self.now.session.entry_cycle());
        let mut filter = armed.filter();
        aim.add_to(&mut filter);
        let wanted = armed.only_writes().filter(|_| matches!(aim, Aim::Nothing));
        // Most steps back are short, and a moment nearby is the quickest to reach.
        let mut start = origin.saturating_sub(NEARBY_TICKS / 8).max(first);
        self.history.seek(&mut self.now, start);
        start = self.now.tick();
        let (mut scout, mut end) = (self.now.clone(), origin);
        // A search that is cancelled again and again must still get somewhere.
        let mut stretches = 0;
        let (tick, stop) = loop {
            let mut latest = None;
            self.history.replay(&mut scout, end, &filter, &mut |stepped, machine, track| {
                let (after, before): (Vec<_>, _) = (armed.hits(stepped, machine).into_iter())
                    .partition(|hit| matches!(hit.cause, Cause::Reached | Cause::Interrupt));
                if !before.is_empty() {
                    note(&mut latest, stepped.before.tick, before);
                }
                if machine.tick() < origin && (!after.is_empty() || aim.is_met(machine, track)) {
                    note(&mut latest, stepped.after.tick, after);
                }
                ControlFlow::Continue(())
            });
            if let Some((tick, hits)) = latest {
                break (tick, if hits.is_empty() { Stop::Arrived } else { Stop::Hit(hits) });
            } else if stretches > 1 && start > first && is_cancelled() {
                // The step that ends at `start` is yet to be searched.
                break ((start + 1).min(origin), Stop::Cancelled);
            }
            match self.history.stretch_before(&mut scout, start, wanted.as_ref()) {
                Some(stretch_end) => end = stretch_end,
                None => break (first, Stop::StartOfHistory),
            }
            stretches += 1;
            start = self.history.checkpoint_before(end);
        };
        self.history.seek(&mut self.now, tick);
        stop
    }
}

impl Motion {
    /// Whether it goes back in time.
    pub fn is_reverse(&self) -> bool {
        use Motion::*;
        matches!(self, ReverseStep | ReverseNext | ReverseFinish | ReverseContinue)
    }
}

/// Keeps the latest stop, with every hit at its tick.
fn note(latest: &mut Option<(u64, Vec<Hit>)>, tick: u64, hits: Vec<Hit>) {
    match latest {
        Some((own, earlier)) if *own == tick => earlier.extend(hits),
        _ => *latest = Some((tick, hits)),
    }
}
