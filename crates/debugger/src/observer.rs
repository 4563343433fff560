//! The one observer of every debugged run. It tells a listener of the steps that may matter.
//!
//! The CPU is compiled once for each type of observer, so the listener is a `dyn` behind a quick
//! filter.

use std::ops::ControlFlow;

use cyclescope_expr::Expr;
use cyclescope_m6809::{Registers, Step};
use cyclescope_machine::{
    Access, BusCycle, Machine, Observer, Revision, SkippedJump, UnsupportedOperation,
};
use cyclescope_measure::Counter;

use crate::moment::{MachineState, Tracking, is_met};
use crate::written::{Written, folded};

/// An event at an address that a filter can select.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    Bus(Access),
    /// A write to RAM at this [`folded`] physical address.
    RamWrite,
    /// PC arriving.
    Arrival,
    /// PC arriving, while one of the filter's conditions for that address holds.
    ArrivalIf,
}

impl Event {
    #[inline(always)]
    const fn bit(self) -> u8 {
        match self {
            Self::Bus(access) => 1 << access as u8,
            Self::ArrivalIf => 0x20,
            Self::RamWrite => 0x40,
            Self::Arrival => 0x80,
        }
    }
}

/// Selects the steps that the listener is told of. It is always told of interrupts, waits, jumps to
/// themselves and jumps to where the firmware waits, and may be told of other jumps.
#[derive(Clone)]
pub(crate) struct Filter {
    taps: Box<[u8; 0x1_0000]>,
    /// The breakpoints' conditions, indexed by address minus `first_condition`.
    conditions: Vec<Vec<Expr>>,
    first_condition: u16,
    entry_cycle: u64,
    /// The bits of the events that it selects at any address.
    events: u8,
    selects_every_step: bool,
    revision: Revision,
}

impl Default for Filter {
    fn default() -> Self {
        Self::with_conditions(&[], 0)
    }
}

impl Filter {
    /// A filter that selects arrivals at these addresses while their conditions hold. The addresses
    /// must be in order.
    pub(crate) fn with_conditions(conditions: &[(u16, &Expr)], entry_cycle: u64) -> Self {
        let first_condition = conditions.first().map_or(0, |&(address, _)| address);
        let taps = Box::new([0; 0x1_0000]);
        let mut filter = Self {
            taps,
            conditions: Vec::new(),
            first_condition,
            entry_cycle,
            events: 0,
            selects_every_step: false,
            revision: Revision::default(),
        };
        for &(address, condition) in conditions {
            let index = usize::from(address - first_condition);
            filter.conditions.resize(index + 1, Vec::new());
            filter.conditions[index].push(condition.clone());
            filter.add(Event::ArrivalIf, [address]);
        }
        filter
    }

    pub(crate) fn everything() -> Self {
        let mut filter = Self::default();
        filter.taps.fill(!Event::ArrivalIf.bit());
        filter.selects_every_step = true;
        filter
    }

    pub(crate) fn add(&mut self, tap: Event, addresses: impl IntoIterator<Item = u16>) {
        addresses.into_iter().for_each(|address| self.taps[usize::from(address)] |= tap.bit());
        self.events |= tap.bit();
        self.revision = Revision::unique();
    }

    pub(crate) fn add_every_step(&mut self) {
        self.taps.iter_mut().for_each(|taps| *taps |= Event::Arrival.bit());
        self.selects_every_step = true;
    }

    /// Whether it selects an event at any of `count` addresses from this one.
    #[inline(always)]
    fn has_any(&self, tap: Event, address: u16, count: u8) -> bool {
        (0..count).any(|offset| self.has(tap, address.wrapping_add(offset.into())))
    }

    #[inline(always)]
    fn may_tap_arrival(&self, pc: u16) -> bool {
        self.taps[usize::from(pc)] & (Event::Arrival.bit() | Event::ArrivalIf.bit()) != 0
    }

    #[inline(always)]
    fn has(&self, tap: Event, address: u16) -> bool {
        self.taps[usize::from(address)] & tap.bit() != 0
    }

    #[inline(always)]
    fn taps_arrival(&self, machine: &Machine) -> bool {
        let pc = machine.cpu().registers.pc;
        self.may_tap_arrival(pc)
            && (self.has(Event::Arrival, pc) || self.has_true_condition(pc, machine))
    }

    #[inline(never)]
    fn has_true_condition(&self, pc: u16, machine: &Machine) -> bool {
        let state = MachineState { machine, entry_cycle: self.entry_cycle };
        let conditions = &self.conditions[usize::from(pc - self.first_condition)];
        conditions.iter().any(|condition| is_met(condition, &state))
    }
}

/// The machine between two steps.
#[derive(Clone, Copy)]
pub(crate) struct Boundary {
    pub(crate) tick: u64,
    pub(crate) cycle: u64,
    pub(crate) registers: Registers,
}

impl Boundary {
    #[inline(always)]
    fn of(machine: &Machine) -> Self {
        Self { tick: machine.tick(), cycle: machine.cycle(), registers: machine.cpu().registers }
    }
}

/// What one step did.
#[derive(Clone)]
pub(crate) struct StepRecord {
    pub(crate) step: Step,
    pub(crate) before: Boundary,
    pub(crate) after: Boundary,
    /// The bus cycles that the filter selected.
    pub(crate) cycles: Vec<BusCycle>,
    pub(crate) undocumented: Option<u16>,
}

/// Is called after a step, with the machine as the step and any edit at its end have left it.
pub(crate) type Listener<'a> = dyn FnMut(&StepRecord, &Machine, &Tracking) -> ControlFlow<()> + 'a;

/// What is recorded when time first passes, and not when it is replayed.
#[derive(Clone, Default)]
pub(crate) struct Records {
    /// The addresses written since the latest checkpoint, both the CPU's and the physical ones.
    pub(crate) written: Written,
    pub(crate) counter: Option<Counter>,
}

pub(crate) struct RunObserver<'a> {
    tracking: &'a mut Tracking,
    filter: &'a Filter,
    listener: &'a mut Listener<'a>,
    records: Option<&'a mut Records>,
    /// The tick of the next edit. The step that reaches it ends the run and stays in `latest`, so
    /// that the listener can be called after the edit.
    edit_tick: u64,
    pub(crate) latest: StepRecord,
}

impl<'a> RunObserver<'a> {
    pub(crate) fn new(
        machine: &Machine,
        tracking: &'a mut Tracking,
        filter: &'a Filter,
        listener: &'a mut Listener<'a>,
        records: Option<&'a mut Records>,
        edit_tick: u64,
    ) -> Self {
        let now = Boundary::of(machine);
        let latest = StepRecord {
            step: Step::Plain,
            before: now,
            after: now,
            cycles: Vec::new(),
            undocumented: None,
        };
        Self { tracking, filter, listener, records, edit_tick, latest }
    }

    #[inline(always)]
    fn counter(&self) -> Option<&Counter> {
        self.records.as_ref()?.counter.as_ref()
    }

    #[inline(never)]
    fn call_listener(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        self.latest.step = step;
        self.latest.after = Boundary::of(machine);
        self.latest.undocumented =
            machine.unsupported_operations().iter().find_map(|operation| match operation {
                UnsupportedOperation::Opcode(opcode) => Some(*opcode),
                _ => None,
            });
        if let Some(call) = &mut self.tracking.call {
            self.tracking.call_ending = call.after_step(step, machine.cpu());
        }
        if self.latest.after.tick >= self.edit_tick {
            return ControlFlow::Break(());
        }
        let verdict = (self.listener)(&self.latest, machine, self.tracking);
        self.latest.cycles.clear();
        self.latest.before = self.latest.after;
        verdict
    }
}

impl Observer for RunObserver<'_> {
    const SKIPS_STEPS: bool = true;
    const SEES_BUS: bool = true;

    #[inline(always)]
    fn taps(&self, access: Access, address: u16) -> bool {
        access == Access::Write || self.filter.has(Event::Bus(access), address)
    }

    #[inline]
    fn on_cycle(&mut self, cycle: BusCycle) {
        let in_ram = cycle.ram_address.map_or(cycle.address, folded);
        if let Some(records) = self.records.as_mut().filter(|_| cycle.access == Access::Write) {
            records.written.insert(cycle.address);
            records.written.insert(in_ram);
        }
        if self.filter.has(Event::Bus(cycle.access), cycle.address)
            || (cycle.ram_address.is_some() && self.filter.has(Event::RamWrite, in_ram))
        {
            self.latest.cycles.push(cycle);
        }
    }

    #[inline(always)]
    fn after_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        self.tracking.calls.after_step(step, machine);
        if let Some(Records { counter: Some(counter), .. }) = &mut self.records {
            counter.after_step(step, machine);
        }
        let now = Boundary::of(machine);
        if step != Step::Plain
            || self.filter.taps_arrival(machine)
            || !self.latest.cycles.is_empty()
            || !machine.unsupported_operations().is_empty()
            || self.tracking.call.is_some()
            || now.tick >= self.edit_tick
        {
            return self.call_listener(step, machine);
        }
        self.latest.before = now;
        ControlFlow::Continue(())
    }

    /// Only a filter that selects every step taps any access but a read or a write of data.
    #[inline(always)]
    fn may_skip_steps(&self) -> bool {
        !self.filter.selects_every_step
            && self.tracking.call.is_none()
            && self.counter().is_none_or(Counter::may_skip_steps)
    }

    #[inline(always)]
    fn needs_arrival(&self, pc: u16) -> bool {
        self.filter.may_tap_arrival(pc) || self.counter().is_some_and(|own| own.needs_arrival(pc))
    }

    #[inline(always)]
    fn arrivals_revision(&self) -> Revision {
        self.filter.revision.and(self.counter().map(Counter::arrivals_revision).unwrap_or_default())
    }

    #[inline(always)]
    fn needs_any_data(&self) -> bool {
        self.filter.events & !(Event::Arrival.bit() | Event::ArrivalIf.bit()) != 0
    }

    #[inline(always)]
    fn takes_jump(&mut self, skipped: &SkippedJump) -> bool {
        let counter = self.records.as_mut().and_then(|own| own.counter.as_mut());
        skipped.jump.to != skipped.from
            && self
                .tracking
                .calls
                .takes_jump(skipped, || counter.is_none_or(|own| own.takes_jump(skipped)))
    }

    #[inline(never)]
    fn needs_data(&self, access: Access, address: u16, in_ram: Option<u32>, count: u8) -> bool {
        self.filter.has_any(Event::Bus(access), address, count)
            || in_ram.is_some_and(|at| self.filter.has_any(Event::RamWrite, folded(at), count))
    }

    #[inline(always)]
    fn on_skipped_write(&mut self, address: u16, ram_address: u32, count: u8) {
        if let Some(records) = &mut self.records {
            records.written.insert_run(address, count);
            if folded(ram_address) != address {
                records.written.insert_run(folded(ram_address), count);
            }
        }
    }

    #[inline(always)]
    fn after_skipped_steps(&mut self, machine: &Machine) {
        self.tracking.calls.after_step(Step::Plain, machine);
        if let Some(Records { counter: Some(counter), .. }) = &mut self.records {
            counter.after_skipped_steps(machine);
        }
        self.latest.before = Boundary::of(machine);
    }
}
