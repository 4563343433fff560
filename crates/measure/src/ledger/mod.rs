//! Gives every cycle to exactly one routine, or to `idle`.

mod interpreter;
mod regions;
mod tasks;

use std::ops::{AddAssign, Range, Sub};

use cyclescope_m6809::Step;
use cyclescope_machine::{Machine, Place, SkippedJump};

use crate::places::{ByPlace, Places};
use cyclescope_calls::{Link, Linked, Tracker, UsualChange};
use interpreter::Interpreter;
use regions::{Pass, Watched};
use tasks::Task;

/// The row of the code outside any call.
pub(crate) const TOP_LEVEL: usize = 0;

/// A moment or a duration, on both clocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Time {
    pub(crate) cycles: u64,
    pub(crate) ticks: u64,
}

/// What a row measures.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Kind {
    #[default]
    Routine,
    Region(String),
    /// A region that is followed only to find slack, and is in no table.
    Slack,
    /// A routine from its first instruction, however it got there. It is in no table.
    Budgeted,
    /// Our own BASIC.
    Interpreter,
}

/// A change in the calls under way, for the views.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    Entered { row: usize, address: u16, is_interrupt: bool, tick: u64 },
    Left { cycles: u64, tick: u64 },
    Finished { row: usize, cycles: u64 },
    Switched { task: u32 },
}

#[derive(Clone, Default)]
pub(crate) struct Row {
    pub(crate) kind: Kind,
    /// The address by which it was first entered.
    pub(crate) address: u16,
    pub(crate) place: Place,
    pub(crate) is_handler: bool,
    pub(crate) calls: u64,
    pub(crate) own_cycles: u64,
    pub(crate) total: Time,
    pub(crate) finished_calls: u64,
    pub(crate) finished_cycles: u64,
    pub(crate) min: u64,
    pub(crate) max: u64,
    pub(crate) max_ticks: u64,
    /// The most that a call took which was abandoned, or is still under way.
    pub(crate) unfinished_max: Time,
    /// For how many ticks waiting and interrupts have kept a call from going on, at the end.
    pub(crate) stalled_ticks: u64,
    /// The interrupt level of its innermost open call.
    open_at_level: Option<u32>,
}

#[derive(Clone)]
struct Frame {
    link: Link,
    row: usize,
    /// When it began, on a clock that stops for interrupts and waiting.
    start: Time,
    /// An interrupt that ended a `CWAI`, so that PC has yet to reach its return address.
    ended_wait: bool,
    /// For an interrupt, when the code that it interrupted last ran.
    pause_start: u64,
    was_open_at_level: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Ledger {
    /// The end of the previous step.
    pub(crate) previous: Time,
    tracker: Tracker,
    /// The cycle up to which `own_cycles` are shared out.
    charged_to: u64,
    /// The time of waiting, of finished interrupts and of other tasks, which counts towards no total
    /// of this task's calls.
    excluded: Time,
    /// The time of waiting and of finished interrupts, in all tasks.
    outside_top_level: Time,
    /// The ticks of the latest unbroken stretch of excluded time, at this interrupt level.
    pause: Range<u64>,
    frames: Vec<Frame>,
    interrupt_level: u32,
    task: u32,
    tasks_started: u32,
    waiting: Vec<Task>,
    interpreter: Option<Interpreter>,
    places: Places,
    row_of_place: ByPlace<u32>,
    start: Time,
    rows: Vec<Row>,
    idle: Time,
    regions: Vec<Watched>,
    /// The regions under way, oldest first.
    passes: Vec<Pass>,
    was_waiting: bool,
    /// The address that an interrupt has just returned to, which PC had reached before it.
    resumed_at: Option<u16>,
    /// The events that the views have not taken yet. `None` if there are no views.
    pub(crate) events: Option<Vec<Event>>,
}

/// The final figures, as if the run had ended now.
pub(crate) struct Totals {
    pub(crate) elapsed: Time,
    pub(crate) idle: Time,
    pub(crate) rows: Vec<Row>,
}

impl Ledger {
    pub(crate) fn new(machine: &Machine) -> Self {
        let (start, registers) = (Time::of(machine), machine.cpu().registers);
        Self {
            previous: start,
            tracker: Tracker::new(machine),
            charged_to: start.cycles,
            excluded: Time::default(),
            pause: start.ticks..start.ticks,
            frames: Vec::new(),
            interrupt_level: 0,
            outside_top_level: Time::default(),
            task: 0,
            tasks_started: 0,
            waiting: Vec::new(),
            interpreter: None,
            places: Places::new(),
            row_of_place: ByPlace::default(),
            start,
            rows: vec![Row { address: registers.pc, ..Row::default() }],
            idle: Time::default(),
            regions: Vec::new(),
            passes: Vec::new(),
            was_waiting: false,
            resumed_at: None,
            events: None,
        }
    }

    /// Ends every call and region that is under way, as unfinished.
    pub(crate) fn close(&mut self) {
        let now = self.previous;
        self.charge(now);
        while let Some(row) = self.frames.last().map(|frame| frame.row) {
            self.note_stall(row, now);
            self.note_stalled_passes(now);
            self.leave(1, now, false);
        }
        self.note_stalled_passes(now);
        self.end_passes_in_call(now, false);
        while !self.waiting.is_empty() {
            self.abandon_oldest_task(now);
        }
    }

    /// The number of the task that is running.
    pub(crate) fn task(&self) -> u32 {
        self.task
    }

    fn note_stall(&mut self, row: usize, now: Time) {
        let ticks = now.ticks - self.pause_start(now);
        self.rows[row].stalled_ticks = self.rows[row].stalled_ticks.max(ticks);
    }

    /// When the code at this interrupt level last ran, as of `now`.
    fn pause_start(&self, now: Time) -> u64 {
        if self.pause.end == now.ticks { self.pause.start } else { now.ticks }
    }

    /// How many calls are under way.
    pub(crate) fn depth(&self) -> usize {
        self.frames.len()
    }

    /// The entry and the link of each call under way, innermost first.
    pub(crate) fn open_calls(&self) -> impl Iterator<Item = (u16, Link)> {
        self.frames.iter().rev().map(|frame| (self.rows[frame.row].address, frame.link))
    }

    /// Ends the innermost calls, which have jumped to PC and will not return.
    #[cold]
    pub(crate) fn abandon(&mut self, count: usize, machine: &Machine, now: Time) {
        self.end_passes_at_exit(machine.cpu().registers.pc, self.frames.len() - count, now);
        self.leave(count, now, false);
    }

    pub(crate) fn totals(mut self) -> Totals {
        self.close();
        let now = self.previous;
        self.rows[TOP_LEVEL].total = now - self.start - self.outside_top_level;
        Totals { elapsed: now - self.start, idle: self.idle, rows: self.rows }
    }

    /// Must be called after every step.
    #[inline(always)]
    pub(crate) fn end_step(&mut self, machine: &Machine, now: Time) {
        self.previous = now;
        self.tracker.previous_s = machine.cpu().registers.s;
    }

    /// Must be called after every step that is not plain, or that leads to a region's start or
    /// exit.
    #[inline(always)]
    pub(crate) fn follow(&mut self, step: Step, machine: &Machine, now: Time) {
        if step == Step::Wait {
            self.charge(self.previous);
            self.charged_to = now.cycles;
            self.idle += now - self.previous;
            self.excluded += now - self.previous;
            self.outside_top_level += now - self.previous;
            self.pause = self.pause_start(self.previous)..now.ticks;
            return;
        }
        if self.is_interpreting() && self.stays_in_interpreter(step, machine, now) {
            return;
        }
        let waiting = self.waiting.iter().map(|task| task.frames.as_slice());
        if let Some(switch) = self.tracker.switch(&mut self.frames, waiting, step, machine) {
            return self.switch_tasks(switch, now);
        }
        if step == Step::Return && self.frames.is_empty() {
            self.end_passes_in_unseen_call(machine.cpu().registers.s, now);
        }
        let change = self.tracker.follow(&mut self.frames, step, machine);
        // `SWI` is the caller's, like a `JSR`, but a hardware entry is the handler's.
        let start = if step == Step::Interrupt { self.previous } else { now };
        self.leave(change.ended, start, change.returned);
        if let Some((address, link)) = change.entered {
            let row = self.row_at(address, machine);
            self.enter(row, link, start);
        } else if self.interpreter.is_some() && matches!(step, Step::Return | Step::ComputedJump) {
            self.notice_return_to_interpreter(machine, now);
        }
    }

    /// Follows a jump to an address that is no region's start or exit, if it is of a usual kind
    /// and not the interpreter's. Returns whether it did.
    #[inline(always)]
    pub(crate) fn takes_jump(&mut self, skipped: &SkippedJump) -> bool {
        let now = Time { cycles: skipped.cycle, ticks: skipped.tick };
        if self.was_waiting || self.may_return_to_interpreter(skipped.jump) {
            return false;
        }
        match self.tracker.usual_change(&self.frames, skipped.jump) {
            None => false,
            Some(UsualChange::None) => true,
            Some(UsualChange::Call(link)) => {
                self.enter_if_known((skipped.jump.to, skipped.target_key()), link, now)
            }
            Some(UsualChange::Return) => {
                self.return_from_call(now);
                true
            }
        }
    }

    #[inline(never)]
    fn enter_if_known(&mut self, (address, key): (u16, u32), link: Link, now: Time) -> bool {
        let row = self.places.known(address, key).map_or(0, |place| self.row_of_place.get(place));
        if row != 0 {
            self.enter(row as usize, link, now);
        }
        row != 0
    }

    #[inline(never)]
    fn return_from_call(&mut self, now: Time) {
        self.leave(1, now, true);
    }

    /// The row of the routine that is at an address now.
    #[inline]
    fn row_at(&mut self, address: u16, machine: &Machine) -> usize {
        let place = self.places.of(address, machine);
        let slot = self.row_of_place.get_mut(place);
        if *slot == 0 {
            *slot = self.rows.len() as u32;
            self.rows.push(Row { address, place, min: u64::MAX, ..Row::default() });
        }
        *slot as usize
    }

    #[inline(always)]
    fn enter(&mut self, index: usize, link: Link, now: Time) {
        let is_interrupt = link.is_interrupt;
        self.charge(now);
        self.interrupt_level += u32::from(is_interrupt);
        let row = &mut self.rows[index];
        let address = row.address;
        row.calls += 1;
        row.is_handler |= is_interrupt;
        let was_open_at_level = row.open_at_level.replace(self.interrupt_level);
        let start = now - self.excluded;
        let ended_wait = self.was_waiting;
        let pause_start = self.pause_start(now);
        let frame = Frame { link, row: index, start, ended_wait, pause_start, was_open_at_level };
        self.frames.push(frame);
        self.push_event(Event::Entered { row: index, address, is_interrupt, tick: now.ticks });
    }

    /// Ends the innermost calls. Those that did not return are kept out of `min` and `max`.
    #[inline(always)]
    fn leave(&mut self, count: usize, now: Time, returned: bool) {
        for _ in 0..count {
            self.charge(now);
            self.end_passes_in_call(now, returned);
            let Some(frame) = self.frames.pop() else { return };
            let cost = now - self.excluded - frame.start;
            self.add_cost(frame.row, frame.was_open_at_level, cost, returned);
            self.push_event(Event::Left { cycles: cost.cycles, tick: now.ticks });
            if frame.link.is_interrupt {
                self.excluded += cost;
                self.outside_top_level += cost;
                self.pause = frame.pause_start..now.ticks;
                self.interrupt_level -= 1;
                self.resumed_at =
                    (returned && !frame.ended_wait).then_some(frame.link.return_address);
            }
        }
    }

    /// Adds the cost of a call, or of a pass through a region, to its row.
    #[inline(always)]
    fn add_cost(
        &mut self,
        index: usize,
        was_open_at_level: Option<u32>,
        cost: Time,
        finished: bool,
    ) {
        let row = &mut self.rows[index];
        row.open_at_level = was_open_at_level;
        // A recursive call's cycles are already in those of the call around it.
        if was_open_at_level != Some(self.interrupt_level) {
            row.total += cost;
        }
        if finished {
            row.finished_calls += 1;
            row.finished_cycles += cost.cycles;
            row.min = row.min.min(cost.cycles);
            row.max = row.max.max(cost.cycles);
            row.max_ticks = row.max_ticks.max(cost.ticks);
            self.push_event(Event::Finished { row: index, cycles: cost.cycles });
        } else {
            row.unfinished_max.cycles = row.unfinished_max.cycles.max(cost.cycles);
            row.unfinished_max.ticks = row.unfinished_max.ticks.max(cost.ticks);
        }
    }

    #[inline]
    fn push_event(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.push(event);
        }
    }

    /// Adds the cycles up to `now` to the own cycles of the innermost call and its regions.
    #[inline(always)]
    fn charge(&mut self, now: Time) {
        let row = self.frames.last().map_or(TOP_LEVEL, |frame| frame.row);
        let cycles = now.cycles - self.charged_to;
        self.rows[row].own_cycles += cycles;
        for pass in self.passes.iter().rev().take_while(|pass| pass.depth == self.frames.len()) {
            self.rows[pass.row].own_cycles += cycles;
        }
        self.charged_to = now.cycles;
    }
}

impl Linked for Frame {
    #[inline(always)]
    fn link(&self) -> Link {
        self.link
    }

    fn link_mut(&mut self) -> &mut Link {
        &mut self.link
    }
}

impl Time {
    #[inline(always)]
    pub(crate) fn of(machine: &Machine) -> Self {
        Self { cycles: machine.cycle(), ticks: machine.tick() }
    }
}

impl Sub for Time {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { cycles: self.cycles - other.cycles, ticks: self.ticks - other.ticks }
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = Self { cycles: self.cycles + other.cycles, ticks: self.ticks + other.ticks };
    }
}
