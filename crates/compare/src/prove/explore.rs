//! Following every feasible path of one routine.
//!
//! The deepest call and the lowest address go first. Paths that part at a branch then wait for
//! each other where they meet again, and go on as one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cyclescope_m6809::{self as plain, Flag, Instruction, Register, Step};

use super::entry::Entry;
use super::failure::Failure;
use super::state::{MergeQueue, State, Timing};
use super::variables::Variables;
use crate::Case;
use crate::Fault;
use crate::Obstacle;
use crate::interrupts::{Executed, InterruptWatch, MASKS};
use crate::judge::Judge;
use crate::question::{Question, Unsettled};
use crate::random::Draw;
use crate::tally::Tally;
use cyclescope_calls::CallEnding;
use cyclescope_calls::{CallEnd, return_address, stack_step};
use cyclescope_prover::{Bit, Charge, Registers, StepError, Stepper, Unsupported};

const MAX_LISTED_PATHS: usize = 10_000;
/// After this many steps, and each doubling, the plain CPU looks for a loop that never ends.
const FIRST_LOOP_CHECK: u64 = 1 << 10;
/// The longest instruction, and the longest cycle.
const STEP_CYCLES: u64 = 24;
const CYCLE_TICKS: u64 = 24;

/// A routine's end, for all inputs.
pub(super) struct Ended {
    pub(super) state: State,
    pub(super) stack: u16,
    /// Whether an interrupt could break it. Only the first routine gets to its end if so.
    pub(super) is_interrupt_unsafe: bool,
    /// Each path's cycles and inputs, if they were kept apart.
    pub(super) paths: Vec<(u64, Bit)>,
}

/// What states must share to be merged, in the order in which they are run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    depth: Reverse<u32>,
    pc: u16,
    s: u16,
    end: CallEnd<'a>,
    /// Each has its own, if paths are kept apart.
    serial: Reverse<u64>,
}

struct Explorer<'a> {
    question: &'a Question<'a>,
    /// The routine's index.
    routine: usize,
    entry: &'a Entry<'a>,
    variables: &'a Variables,
    lists_paths: bool,
    is_interrupt_unsafe: bool,
    /// The cycles before the hardware could interrupt.
    quiet_cycles: u64,
    waiting: BTreeMap<Key<'a>, MergeQueue>,
    serial: u64,
    finished: MergeQueue,
    stack: u16,
    paths: Vec<(u64, Bit)>,
}

/// `watches_interrupts` is whether it matters if an interrupt could break the routine.
pub(super) fn run<'a>(
    question: &'a Question<'a>,
    routine: usize,
    entry: &'a Entry<'a>,
    variables: &'a Variables,
    domain: &Bit,
    lists_paths: bool,
    watches_interrupts: bool,
) -> Result<Ended, Failure> {
    let (contender, start) = (entry.start.contender, entry.start.space.registers);
    let (waiting, finished, paths) = Default::default();
    let quiet_cycles = contender.session.machine().ticks_to_interrupt() / CYCLE_TICKS;
    let mut explorer = Explorer {
        question,
        routine,
        entry,
        variables,
        lists_paths,
        is_interrupt_unsafe: false,
        quiet_cycles,
        waiting,
        serial: 0,
        finished,
        stack: 0,
        paths,
    };
    let masked =
        (entry.start.masked | entry.start.stated_masks()) & flags_set(&entry.registers, domain);
    let state = State {
        interrupts: watches_interrupts.then(|| InterruptWatch::new(start.s, masked)),
        path: domain.clone(),
        registers: entry.registers.clone(),
        memory: entry.memory.clone(),
        exit: 0.into(),
        timing: Timing::default(),
        _charge: Charge::new(&variables.space, 2 * size_of::<State>()),
    };
    let end = CallEnd::new(&contender.call.exits, start.s, false)
        .returning_to(return_address(&contender.session));
    explorer.arrive(state, None, &end)?;
    let mut steps = 0_u64;
    while let Some((key, queue)) = explorer.waiting.pop_first() {
        let Some(state) = queue.merged() else { continue };
        variables.space.count_work()?;
        steps += 1;
        if steps >= FIRST_LOOP_CHECK && steps.is_power_of_two() {
            explorer.look_for_fault(&state.path)?;
        }
        explorer.step(state, key)?;
    }
    let Explorer { finished, stack, paths, is_interrupt_unsafe, .. } = explorer;
    variables.space.check()?;
    let state =
        finished.merged().ok_or(Obstacle::Beyond(format!("no path of {} ends", contender.name)))?;
    Ok(Ended { state, stack, paths, is_interrupt_unsafe })
}

/// The interrupt masks that are set all along a path.
fn flags_set(registers: &Registers, path: &Bit) -> u8 {
    let masks = Flag::ALL.into_iter().filter(|&flag| flag as u8 & MASKS != 0);
    let set = masks.filter(|&flag| !path.and_not(registers.flag(flag)).is_possible());
    set.fold(0, |bits, flag| bits | flag as u8)
}

impl<'a> Explorer<'a> {
    fn step(&mut self, state: State, key: Key<'a>) -> Result<(), Failure> {
        self.check_time(&state, key.pc)?;
        let mut pending = vec![state];
        while let Some(mut state) = pending.pop() {
            self.variables.space.check()?;
            let mut log = state.memory.log().borrow_mut();
            log.reads.clear();
            log.writes.clear();
            drop(log);
            match Stepper::step(&mut state.registers, &mut state.memory, &state.path, key.pc) {
                Ok((instruction, step, cycles)) => {
                    state.timing.since_merge += cycles;
                    self.arrive(
                        state,
                        Some((stack_step(step, &instruction), instruction)),
                        &key.end,
                    )?;
                }
                Err(StepError::Split(bit)) => {
                    let other = state.split(&bit);
                    pending.extend([state, other]);
                }
                Err(StepError::Unsupported(unsupported)) => {
                    return Err(self.unsupported_at(unsupported, &state.path, key.pc));
                }
            }
        }
        Ok(())
    }

    /// Splits a state until PC and S are known, and queues or finishes each part.
    fn arrive(
        &mut self,
        state: State,
        step: Option<(Step, Instruction)>,
        end: &CallEnd<'a>,
    ) -> Result<(), Failure> {
        let mut pending = vec![state];
        while let Some(mut state) = pending.pop() {
            self.variables.space.check()?;
            let known = |register| {
                let word = state.registers.get(register);
                word.bits().try_fold(0, |value, bit| {
                    Ok(value << 1 | u16::from(StepError::unless_settled(bit, &state.path)?))
                })
            };
            let (pc, s) = match known(Register::Pc).and_then(|pc| Ok((pc, known(Register::S)?))) {
                Ok(both) => both,
                Err(StepError::Split(bit)) => {
                    let other = state.split(&bit);
                    pending.extend([state, other]);
                    continue;
                }
                Err(StepError::Unsupported(unsupported)) => {
                    return Err(Failure::of(unsupported, "a jump"));
                }
            };
            state.registers.set(Register::Pc, pc.into());
            state.registers.set(Register::S, s.into());
            let (mut end, registers) =
                (end.clone(), plain::Registers { pc, s, ..Default::default() });
            let has_ended = step.is_some_and(|(step, _)| end.is_reached(step, &registers));
            if let Some((_, instruction)) = &step {
                self.watch_interrupts(&mut state, instruction, s, &end)?;
            }
            if has_ended {
                self.finish(state, &end, s)?;
            } else {
                self.serial += u64::from(self.lists_paths);
                let key =
                    Key { depth: Reverse(end.depth), pc, s, end, serial: Reverse(self.serial) };
                self.waiting.entry(key).or_default().add(state);
                self.check_path_count()?;
            }
        }
        Ok(())
    }

    /// Merged paths make the watch see more than there is, so the plain CPU has the last word.
    fn watch_interrupts(
        &mut self,
        state: &mut State,
        instruction: &Instruction,
        s: u16,
        end: &CallEnd,
    ) -> Result<(), Failure> {
        let Some(watch) = state.interrupts.as_mut().filter(|_| !self.is_interrupt_unsafe) else {
            return Ok(());
        };
        let (log, effects) = (state.memory.log().borrow(), &instruction.effects());
        let (reads, writes) = (&log.reads[..], &log.writes[..]);
        let cc = if effects.writes.flag_bits() & MASKS == 0 {
            MASKS
        } else {
            flags_set(&state.registers, &state.path)
        };
        watch.after_step(&Executed { instruction, effects, reads, writes, s, cc }, end);
        if watch.hazard.take().is_none() {
            return Ok(());
        }
        let (case, judge, _) = self.try_smallest(&state.path)?;
        let plain_watch = judge.callers[self.routine].tracer.interrupts.as_ref();
        let name = &self.entry.start.contender.name;
        match (self.routine, plain_watch.is_some_and(|own| own.hazard.is_some())) {
            (0, is_confirmed) => self.is_interrupt_unsafe = is_confirmed,
            (_, true) => {
                return Err(Obstacle::Fault(format!("an interrupt can break {name}"), case).into());
            }
            (_, false) => {
                return Err(Obstacle::Beyond(format!("{name} may keep data below S")).into());
            }
        }
        // One look is enough for a path of the first routine, which is at worst taken for safe.
        state.interrupts = None;
        Ok(())
    }

    fn finish(&mut self, mut state: State, end: &CallEnd, s: u16) -> Result<(), Failure> {
        match end.ending() {
            CallEnding::Exited(index) => state.exit = (index as u16 + 1).into(),
            _ if s == end.caller_s() || self.entry.start.contender.may_move_s() => {}
            _ => return Err(self.blocked(&state.path, "leaves S moved".into())),
        }
        state.memory.forget_writes(end.dead_stack());
        self.stack = self.stack.max(end.stack_depth());
        if self.lists_paths {
            self.paths.extend(state.cycles());
        }
        self.finished.add(state);
        self.check_path_count()
    }

    fn check_path_count(&self) -> Result<(), Failure> {
        if self.lists_paths && self.paths.len() + self.waiting.len() > MAX_LISTED_PATHS {
            let name = &self.entry.start.contender.name;
            let cause = format!("{name} has over {MAX_LISTED_PATHS} paths, too many for --paths");
            return Err(Obstacle::Beyond(cause).into());
        }
        Ok(())
    }

    /// No input may have used up its cycles, or be open to an interrupt that is due.
    fn check_time(&self, state: &State, pc: u16) -> Result<(), Failure> {
        let taking = |least: u64| match state.cycles_at_most() < least {
            true => Bit::False,
            false => Bit::any(
                state
                    .cycles()
                    .rev()
                    .take_while(|(cycles, _)| *cycles >= least)
                    .map(|(_, inputs)| inputs),
            ),
        };
        let max_cycles = self.entry.start.contender.call.max_cycles;
        let late = taking(max_cycles);
        if late.is_possible() {
            return Err(self.blocked(&late, format!("can take over {max_cycles} cycles")));
        }
        let is_open = state.registers.flag(Flag::I).and(state.registers.flag(Flag::F)).not();
        if is_open.is_possible()
            && is_open.and(&taking(self.quiet_cycles.saturating_sub(STEP_CYCLES))).is_possible()
        {
            let place = self.entry.start.contender.session.describe(pc);
            return Err(
                self.blocked(&state.path, format!("can be interrupted by the hardware at {place}"))
            );
        }
        Ok(())
    }

    fn unsupported_at(&self, unsupported: Unsupported, path: &Bit, pc: u16) -> Failure {
        let contender = self.entry.start.contender;
        let subject = format!("{}, at {},", contender.name, contender.session.describe(pc));
        self.look_for_fault(path).err().unwrap_or_else(|| Failure::of(unsupported, &subject))
    }

    /// A real fault says more than what the prover ran into on the way to it.
    fn blocked(&self, inputs: &Bit, deed: String) -> Failure {
        let name = &self.entry.start.contender.name;
        self.look_for_fault(inputs)
            .err()
            .unwrap_or_else(|| Obstacle::Beyond(format!("{name} {deed}")).into())
    }

    /// Calls the routines on the plain CPU, with the smallest of these inputs.
    fn try_smallest(&self, inputs: &Bit) -> Result<(Case, Judge<'a>, Tally), Failure> {
        let case = self.variables.smallest(inputs);
        self.variables.space.check()?;
        let (mut judge, mut tally) =
            (Judge::new(self.question), Tally::new(self.question.states.len()));
        let trial = judge.try_case(&case, Draw::Usual, false, &mut tally)?;
        if trial.has_new_registers || trial.has_unlisted_bytes {
            return Err(Failure::Unsettled(Unsettled::Widened(tally.found())));
        }
        Ok((case, judge, tally))
    }

    fn look_for_fault(&self, inputs: &Bit) -> Result<(), Failure> {
        let (case, _, tally) = self.try_smallest(inputs)?;
        let deed = tally.findings(self.routine).find_map(|finding| match finding.fault {
            Fault::NeverReturns(_) => Some("has an unbounded loop"),
            Fault::UnbalancedStack(_) => Some("can unbalance the stack"),
            Fault::Crashes(_) => Some("can crash"),
            Fault::WrongReturn(_) => Some("returns in the wrong way"),
            Fault::Unexpected(..) | Fault::InterruptUnsafe(_) => None,
        });
        let name = &self.entry.start.contender.name;
        deed.map_or(Ok(()), |deed| Err(Obstacle::Fault(format!("{name} {deed}"), case).into()))
    }
}
