//! Following every feasible path of one routine.

use std::collections::{BTreeMap, BTreeSet};

use cyclescope_calls::{ARGUMENT_BYTES, CallEnd, CallEnding, stack_step};
use cyclescope_m6809::{self as plain, Flag, Instruction, Register, Step};
use cyclescope_prover::{
    self as prover, Address, Bounds, Bus, Executed, Path, Reach, StepError, Term, Unsupported, Word,
};

use super::accesses::stack_bounds;
use super::entry::Entry;
use super::failure::Failure;
use super::hardware_log::HardwareLog;
use super::schedule::Schedule;
use super::state::State;
use super::step_bus::{Changes, StepBus};
use super::trials::Trials;
use crate::interrupts::{self, InterruptWatch, MASKS};
use crate::judge::Judge;
use crate::tally::Tally;
use crate::{Fault, Obstacle};

const MAX_LISTED_PATHS: usize = 10_000;
/// One instruction may go this many ways, as a jump through a table does.
const MAX_WAYS: usize = 600;
/// A branch on a read of hardware that can be taken this often is taken for a polling loop.
const MAX_POLLS: u32 = 300;
/// After this many steps, and each doubling, the plain CPU looks for a loop that never ends.
const FIRST_LOOP_CHECK: u64 = 1 << 10;
/// The longest instruction, and the longest cycle.
const STEP_CYCLES: u64 = 24;
const CYCLE_TICKS: u64 = 24;
/// About what a state that waits takes for itself.
const STATE_BYTES: usize = 2000;

/// A routine's end, for all inputs.
pub(super) struct Ended<'t> {
    pub(super) state: State<'t>,
    /// The values that the state's `lowest_s` has.
    pub(super) lowest_values: BTreeSet<u16>,
    /// Whether an interrupt could break it. Only the first routine gets to its end if so.
    pub(super) is_interrupt_unsafe: bool,
    /// Each path's cycles and inputs, if they were kept apart.
    pub(super) paths: Vec<(u64, Term<'t>)>,
}

/// How to follow a routine.
#[derive(Clone, Copy)]
pub(super) struct Options {
    /// Its index.
    pub(super) routine: usize,
    pub(super) lists_paths: bool,
    /// Whether it matters if an interrupt could break it.
    pub(super) watches_interrupts: bool,
}

struct Explorer<'a, 'b, 't> {
    entry: &'a Entry<'a, 't>,
    trials: &'a mut Trials<'b, 't>,
    options: Options,
    is_interrupt_unsafe: bool,
    /// Whether inputs have been left out on the way, so that a state may have none.
    has_left_out: bool,
    /// The cycles before the hardware could interrupt.
    quiet_cycles: u64,
    schedule: Schedule<'a, 't>,
    finished: Vec<State<'t>>,
    lowest_values: BTreeSet<u16>,
}

/// An instruction that has run, with PC and S settled.
struct Arrival<'a, 't> {
    executed: Executed<'t>,
    changes: Changes<'t>,
    pc: u16,
    /// If S is borrowed and depends on the inputs, this is only some address off the stack.
    s: u16,
    end: CallEnd<'a>,
    has_ended: bool,
}

pub(super) fn run<'t>(
    entry: &Entry<'_, 't>,
    trials: &mut Trials<'_, 't>,
    options: Options,
) -> Result<Ended<'t>, Failure> {
    let (contender, start, terms) =
        (entry.start.contender, entry.start.space.registers, entry.solver.terms());
    let zero = terms.constant(0);
    let mut state = State {
        path: Path::everything(terms),
        registers: entry.registers.clone(),
        memory: entry.memory.clone(),
        hardware: HardwareLog::new(terms),
        exit: zero,
        lowest_s: zero,
        merged_cycles: zero,
        later_cycles: 0,
        polls: BTreeMap::new(),
        interrupts: None,
    };
    let mut explorer = Explorer {
        entry,
        trials,
        options,
        is_interrupt_unsafe: false,
        has_left_out: false,
        quiet_cycles: contender.session.machine().ticks_to_interrupt() / CYCLE_TICKS,
        schedule: Schedule::new(options.lists_paths),
        finished: Vec::new(),
        lowest_values: BTreeSet::new(),
    };
    let given = [(Register::Pc, start.pc), (Register::S, start.s)];
    if given.into_iter().any(|(own, value)| state.registers.get(own).value != terms.constant(value))
    {
        return Err(Obstacle::Beyond(format!("PC or S is an input of {}", contender.name)).into());
    }
    let masked = (entry.start.masked | entry.start.stated_masks()) & explorer.masks_set(&state)?;
    state.interrupts = options.watches_interrupts.then(|| InterruptWatch::new(start.s, masked));
    explorer.schedule.add(state, start.pc, entry.start.call_end(), None);
    let mut steps = 0_u64;
    while let Some((states, pc, end)) = explorer.schedule.next()? {
        for state in states {
            steps += 1;
            let reads_hardware = !state.hardware.progress.turns.is_empty();
            if steps >= FIRST_LOOP_CHECK && steps.is_power_of_two() && !reads_hardware {
                explorer.look_for_fault(state.path.condition() & !explorer.strays(&end))?;
            }
            explorer.step(state, pc, &end)?;
        }
    }
    let Explorer { finished, lowest_values, is_interrupt_unsafe, .. } = explorer;
    let listed = finished.iter().filter(|_| options.lists_paths);
    let paths = listed.map(|own| (own.later_cycles, own.path.condition())).collect();
    let state = State::merged(finished)?.ok_or(Obstacle::stray_pointer())?;
    Ok(Ended { state, lowest_values, is_interrupt_unsafe, paths })
}

impl<'a, 't> Explorer<'a, '_, 't> {
    fn name(&self) -> &'a str {
        &self.entry.start.contender.name
    }

    fn place(&self, pc: u16) -> String {
        self.entry.start.contender.session.describe(pc)
    }

    fn step(&mut self, state: State<'t>, pc: u16, end: &CallEnd<'a>) -> Result<(), Failure> {
        self.check_limits(&state, pc, end)?;
        if self.has_left_out && !self.entry.solver.is_possible(state.path.condition())? {
            return Ok(());
        }
        let (mut pending, mut ways) = (vec![state], 1);
        while let Some(mut state) = pending.pop() {
            match self.execute(&state, pc, end) {
                Ok(arrival) => self.arrive(state, arrival)?,
                Err(StepError::Split(condition)) => {
                    ways += 1;
                    let is_polling =
                        !state.hardware.progress.turns.is_empty() && condition.reads_hardware();
                    if is_polling
                        && *state.polls.entry(pc).and_modify(|own| *own += 1).or_default()
                            > MAX_POLLS
                    {
                        let cause =
                            format!("{} polls the hardware at {}", self.name(), self.place(pc));
                        return Err(Obstacle::Beyond(cause).into());
                    } else if ways > MAX_WAYS {
                        let deed = format!("can go over {MAX_WAYS} ways at {}", self.place(pc));
                        self.stop(state.path.condition(), end, self.beyond(&deed))?;
                    } else {
                        pending.extend(state.split(condition));
                    }
                }
                Err(StepError::Unsupported(Unsupported::Aborted(abort))) => {
                    return Err(abort.into());
                }
                Err(StepError::Unsupported(unsupported)) => {
                    let subject = format!("{}, at {},", self.name(), self.place(pc));
                    self.stop(state.path.condition(), end, Failure::of(unsupported, &subject))?;
                }
            }
        }
        Ok(())
    }

    fn execute(
        &self,
        state: &State<'t>,
        pc: u16,
        end: &CallEnd<'a>,
    ) -> Result<Arrival<'a, 't>, StepError<'t>> {
        let mut bus = StepBus::new(self.entry, state, stack_bounds(end.lowest_s, end.caller_s()));
        let mut executed = prover::step(&state.registers, &mut bus, pc)?;
        let (step, terms) =
            (stack_step(executed.step, &executed.instruction), self.entry.solver.terms());
        let pc = bus.decide_value(executed.registers.get(Register::Pc).value)? as u16;
        let (stack_pointer, own) = (executed.registers.get(Register::S), end.own_stack(step));
        let is_away = match step {
            _ if stack_pointer.value.constant().is_some() => false,
            _ if self.entry.start.contender.call.exits.contains(&pc) => false,
            Step::LoadStack | Step::MoveStack => {
                !bus.decide(stack_pointer.value.is_within(*own.start(), *own.end()))?
            }
            Step::Plain | Step::Jump => end.s_is_borrowed,
            _ => false,
        };
        let s = if is_away {
            own.end().wrapping_add(1)
        } else {
            bus.decide_value(stack_pointer.value)? as u16
        };
        if !is_away {
            executed.registers.set(Register::S, Word { value: terms.constant(s), ..stack_pointer });
        }
        executed.registers.set(Register::Pc, Word::constant(terms, pc));
        let mut end = end.clone();
        let has_ended = end.is_reached(step, &plain::Registers { pc, s, ..Default::default() });
        Ok(Arrival { executed, changes: bus.changes, pc, s, end, has_ended })
    }

    fn arrive(&mut self, mut state: State<'t>, arrival: Arrival<'a, 't>) -> Result<(), Failure> {
        let Arrival { executed, mut changes, pc, s, end, has_ended } = arrival;
        let Executed { registers, instruction, step, cycles } = executed;
        let uncounted = self.entry.start.contender.uncounted_cycles.get(&instruction.address);
        let uncounted = u64::from(uncounted.copied().unwrap_or(0));
        changes.apply(&mut state, uncounted);
        state.registers = registers;
        state.later_cycles += cycles.saturating_sub(uncounted);
        self.watch_interrupts(&mut state, &instruction, &changes, s, &end)?;
        if has_ended {
            return self.finish(state, &end, s);
        }
        let is_jump = matches!(step, Step::Plain | Step::Jump | Step::ComputedJump);
        self.schedule.add(state, pc, end, is_jump.then_some(instruction.address));
        Ok(())
    }

    fn finish(&mut self, mut state: State<'t>, end: &CallEnd, s: u16) -> Result<(), Failure> {
        let terms = self.entry.solver.terms();
        match end.ending() {
            CallEnding::Exited(index) => state.exit = terms.constant(index as u64 + 1),
            _ if s == end.caller_s() || self.entry.start.contender.may_move_s() => {}
            _ => return self.stop(state.path.condition(), end, self.beyond("leaves S moved")),
        }
        let dead = end.dead_stack();
        if !dead.is_empty() {
            let range = Bounds { low: dead.start.into(), high: (dead.end - 1).into() };
            state.memory.forget_writes(range, dead.end > end.caller_s());
        }
        state.lowest_s = terms.constant(end.lowest_s);
        self.lowest_values.insert(end.lowest_s);
        self.finished.push(state);
        Ok(())
    }

    /// The interrupt masks that are set all along a path.
    fn masks_set(&self, state: &State<'t>) -> Result<u8, Failure> {
        let mut masks = 0;
        for mask in [Flag::I, Flag::F] {
            if !self
                .entry
                .solver
                .is_possible(state.path.condition() & !state.registers.flag(mask))?
            {
                masks |= mask as u8;
            }
        }
        Ok(masks)
    }

    /// Merged paths make the watch see more than there is, so the plain CPU has the last word.
    fn watch_interrupts(
        &mut self,
        state: &mut State<'t>,
        instruction: &Instruction,
        changes: &Changes<'t>,
        s: u16,
        end: &CallEnd,
    ) -> Result<(), Failure> {
        if state.interrupts.is_none() || self.is_interrupt_unsafe {
            return Ok(());
        }
        let (mut reads, mut writes, effects) = (Vec::new(), Vec::new(), &instruction.effects());
        for &address in &changes.reads {
            reads.extend(self.near_stack(address, state, end));
        }
        for &(address, _) in &changes.writes {
            let addresses = self.near_stack(address, state, end);
            // What a write may leave as it was is as good as read.
            reads.extend(addresses.iter().filter(|_| address.value.constant().is_none()));
            writes.extend(addresses);
        }
        let cc =
            if effects.writes.flag_bits() & MASKS == 0 { MASKS } else { self.masks_set(state)? };
        let executed =
            interrupts::Executed { instruction, effects, reads: &reads, writes: &writes, s, cc };
        let hazard = state.interrupts.as_mut().and_then(|watch| {
            watch.after_step(&executed, end);
            watch.hazard.take()
        });
        if hazard.is_none() {
            return Ok(());
        }
        let (routine, inputs) = (self.options.routine, state.path.condition() & !self.strays(end));
        let is_broken =
            |judge: &Judge, _: &Tally| judge.callers[routine].tracer.interrupts.as_ref()?.hazard;
        match (routine, self.trials.find(inputs, is_broken)?) {
            (0, found) => self.is_interrupt_unsafe = found.is_some(),
            (_, Some((_, case))) => {
                return Err(Obstacle::Fault(
                    format!("an interrupt can break {}", self.name()),
                    case,
                )
                .into());
            }
            (_, None) => {
                self.stop(state.path.condition(), end, self.beyond("may keep data below S"))?
            }
        }
        // One look is enough for a path of the first routine, which is at worst taken for safe.
        state.interrupts = None;
        Ok(())
    }

    /// The addresses that an access can have, if it is no pointer and can be near the stack.
    fn near_stack(&self, address: Address<'t>, state: &State<'t>, end: &CallEnd) -> Vec<u16> {
        let low = end.lowest_s.saturating_sub(interrupts::REACH_OF_A_COPY).into();
        let near = Bounds { low, high: i128::from(end.caller_s()) + i128::from(ARGUMENT_BYTES) };
        if let Some(only) = address.value.constant() {
            return vec![only as u16];
        } else if address.reach == Reach::Pointer || !address.value.bounds().overlaps(near) {
            return Vec::new();
        }
        let bases = self.entry.accesses.borrow_mut().values(
            self.entry.solver,
            address.base,
            state.path.condition(),
        );
        bases.addresses().map(|base| base.wrapping_add(address.offset)).collect()
    }

    /// No input may have used up its cycles, or be open to an interrupt that is due.
    fn check_limits(&mut self, state: &State<'t>, pc: u16, end: &CallEnd) -> Result<(), Failure> {
        let (terms, states) =
            (self.entry.solver.terms(), self.schedule.count + self.finished.len());
        terms.limits().check_with(states * STATE_BYTES)?;
        if self.options.lists_paths && states >= MAX_LISTED_PATHS {
            return Err(
                self.beyond(&format!("has over {MAX_LISTED_PATHS} paths, too many for --paths"))
            );
        }
        let taking = |least: u64| match state.cycles_at_most() < least {
            true => terms.truth(false),
            false => state.path.condition() & state.cycles().is_within(least, u64::MAX),
        };
        let max_cycles = self.entry.start.contender.call.max_cycles;
        if self.entry.solver.is_possible(taking(max_cycles))? {
            self.stop(
                taking(max_cycles),
                end,
                self.beyond(&format!("can take over {max_cycles} cycles")),
            )?;
        }
        let is_open = !(state.registers.flag(Flag::I) & state.registers.flag(Flag::F));
        if !is_open.is_false() {
            let open = is_open & taking(self.quiet_cycles.saturating_sub(STEP_CYCLES));
            if self.entry.solver.is_possible(open)? {
                let deed = format!("can be interrupted by the hardware at {}", self.place(pc));
                self.stop(open, end, self.beyond(&deed))?;
            }
        }
        Ok(())
    }

    fn beyond(&self, deed: &str) -> Failure {
        Obstacle::Beyond(format!("{} {deed}", self.name())).into()
    }

    /// Where a pointer has broken its rule so far, for the inputs of a path with this stack.
    fn strays(&self, end: &CallEnd) -> Term<'t> {
        let accesses = self.entry.accesses.borrow();
        let onto_stack = accesses.strays_onto_stack(end.lowest_s, end.caller_s());
        self.entry.solver.terms().any(accesses.strays(&self.entry.map).chain(onto_stack))
    }

    /// Ends the attempt because of these inputs, unless the rule for pointers leaves them all out.
    /// A real fault says more than what the prover ran into on the way to it.
    fn stop(&mut self, inputs: Term<'t>, end: &CallEnd, failure: Failure) -> Result<(), Failure> {
        let counted = inputs & !self.strays(end);
        if !self.entry.solver.is_possible(counted)? {
            self.entry.solver.terms().assume(!inputs);
            self.has_left_out = true;
            return Ok(());
        }
        self.look_for_fault(counted)?;
        Err(failure)
    }

    fn look_for_fault(&mut self, inputs: Term<'t>) -> Result<(), Failure> {
        let routine = self.options.routine;
        let found = self.trials.find(inputs, |_, tally| {
            tally.findings(routine).find_map(|finding| match finding.fault {
                Fault::NeverReturns(_) => Some("has an unbounded loop"),
                Fault::UnbalancedStack(_) => Some("can unbalance the stack"),
                Fault::Crashes(_) => Some("can crash"),
                Fault::WrongReturn(_) => Some("returns in the wrong way"),
                Fault::Unexpected(..) | Fault::InterruptUnsafe(_) => None,
            })
        })?;
        found.map_or(Ok(()), |(deed, case)| {
            Err(Obstacle::Fault(format!("{} {deed}", self.name()), case).into())
        })
    }
}
