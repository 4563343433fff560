//! Giving every routine one input, and counting what comes of it.

use cyclescope_expr::Location;
use cyclescope_m6809::{Register, RegisterSet};
use cyclescope_runner::Session;

use crate::case::{Case, UnsetByte};
use crate::interrupts::MASKS;
use crate::question::Question;
use crate::random::Draw;
use crate::run::caller::{Caller, Outcome};
use crate::tally::Tally;
use crate::{CompareError, Difference, Fault, Pointer, TimingChange, hardware, outputs};

pub(crate) struct Judge<'a> {
    question: &'a Question<'a>,
    pub(crate) callers: Vec<Caller<'a>>,
    faults: Vec<Option<Fault>>,
}

/// What came of one input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trial {
    /// Whether it met the assumptions and the rule for pointers.
    pub(crate) is_counted: bool,
    pub(crate) differs: bool,
    /// Whether a register or a flag mattered that is neither set nor an input yet.
    pub(crate) has_new_registers: bool,
    /// Whether an unset byte mattered that the case does not list.
    pub(crate) has_unlisted_bytes: bool,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(question: &'a Question<'a>) -> Self {
        let (has_found, has_rivals) = (!question.found.is_empty(), question.states.len() > 1);
        let caller = |state| Caller::new(state, &question.ranges, has_found, has_rivals);
        Self { question, callers: question.states.iter().map(caller).collect(), faults: Vec::new() }
    }

    /// A judge that also counts the branches and exits that calls take. A replay's always does.
    pub(crate) fn with_evidence(question: &'a Question<'a>) -> Self {
        let mut judge = Self::new(question);
        judge.callers.iter_mut().for_each(Caller::record_routes);
        judge
    }

    pub(crate) fn has_evidence(&self) -> bool {
        self.callers[0].tracer.route.is_some()
    }

    /// Calls every routine on one input, and adds the results to `tally`. Only a typical case counts towards costs.
    pub(crate) fn try_case(
        &mut self,
        case: &Case,
        draw: Draw,
        is_typical: bool,
        tally: &mut Tally,
    ) -> Result<Trial, CompareError> {
        self.try_at(None, case, draw, is_typical, tally)
    }

    /// The same for the call of a replay that every caller has been moved to.
    pub(crate) fn try_moment(
        &mut self,
        case: &Case,
        moment: &Session,
        tally: &mut Tally,
    ) -> Result<Trial, CompareError> {
        self.try_at(Some(moment), case, Draw::Usual, true, tally)
    }

    fn try_at(
        &mut self,
        moment: Option<&Session>,
        case: &Case,
        draw: Draw,
        is_typical: bool,
        tally: &mut Tally,
    ) -> Result<Trial, CompareError> {
        let mut trial = Trial::default();
        self.faults.clear();
        self.callers.iter_mut().for_each(|own| own.flat.log.unset_looks.get_mut().clear());
        let is_entered = self.callers[0].enter(case, draw)?;
        if is_entered && !self.meets_assumptions()? {
            self.note_unset(1, RegisterSet::NONE, case, &mut trial, tally);
            return Ok(trial);
        }
        let mut called = 1;
        trial.is_counted = is_entered && self.call_all(moment, case, draw, &mut called, tally)?;
        tally.stray_pointers += u64::from(!trial.is_counted);
        let mut needed = RegisterSet::NONE;
        if trial.is_counted {
            let all_finished = self.faults.iter().all(Option::is_none);
            for (caller, fault) in
                self.callers.iter().zip(&mut self.faults).filter(|(_, own)| own.is_none())
            {
                needed |= caller.sources_of_expected();
                *fault = caller.unexpected();
            }
            trial.differs = all_finished
                && outputs::differ(self.question.comparison, &self.callers, &mut needed, tally);
        }
        self.note_unset(called, needed, case, &mut trial, tally);
        if trial.is_counted {
            self.count(case, draw, is_typical, trial, tally);
        }
        Ok(trial)
    }

    fn meets_assumptions(&self) -> Result<bool, CompareError> {
        for assumption in &self.question.comparison.assumptions {
            match assumption.evaluate(&self.callers[0].flat) {
                Ok(0) => return Ok(false),
                Ok(_) => {}
                Err(error) => {
                    let cause = format!("an assumption has no value: {error}; guard it with &&");
                    return Err(CompareError::Unfit(cause));
                }
            }
        }
        Ok(true)
    }

    /// Returns whether every pointer kept to the rule. `called` is how many routines were entered.
    fn call_all(
        &mut self,
        moment: Option<&Session>,
        case: &Case,
        draw: Draw,
        called: &mut usize,
        tally: &mut Tally,
    ) -> Result<bool, CompareError> {
        for (index, caller) in self.callers.iter_mut().enumerate() {
            *called = index + 1;
            if index > 0 && !caller.enter(case, draw)? {
                return Ok(false);
            }
            let outcome = caller.call(case, draw, moment)?;
            tally.cycles = tally.cycles.saturating_add(caller.cycles + caller.idle);
            self.faults.push(match outcome {
                Outcome::Finished => None,
                Outcome::Failed(fault) => Some(fault),
                Outcome::LeftOut => return Ok(false),
            });
        }
        // A call that failed may have pushed without end.
        let finished = self.callers.iter().zip(&self.faults).filter(|(_, fault)| fault.is_none());
        let lowest_s = finished.map(|(own, _)| own.end.lowest_s).min().unwrap_or(u16::MAX);
        Ok(self.callers.iter().all(|own| own.tracer.pointer_use.is_clear_of(lowest_s)))
    }

    /// Notes the unset places that mattered to the first `called` routines.
    fn note_unset(
        &self,
        called: usize,
        mut registers: RegisterSet,
        case: &Case,
        trial: &mut Trial,
        tally: &mut Tally,
    ) {
        for (index, caller) in self.callers[..called].iter().enumerate() {
            // What a call reads after it has returned to the wrong place is not the routine's.
            if caller.end.stray_return.is_some() && matches!(self.faults.get(index), Some(Some(_)))
            {
                continue;
            }
            let used = caller.tracer.origins.used(&caller.end.dead_stack(), &caller.flat);
            registers |= used;
            if !self.question.is_free()
                && self.question.comparison.contenders[0].call.keeps_registers
            {
                continue;
            }
            tally.routines[index].unset_registers |= used;
            let log = &caller.flat.log;
            let looks = log.unset_looks.borrow();
            if log.unset_reads.is_empty() && looks.is_empty() {
                continue;
            }
            for (number, &(place, _)) in log.unset_reads.iter().chain(looks.iter()).enumerate() {
                trial.has_unlisted_bytes |= case.byte(place).is_none();
                let UnsetByte::Memory(address) = place else {
                    tally.hardware_reads.insert(place);
                    continue;
                };
                if let Some((pointer, offset)) = self.pointer_to(address, called) {
                    tally.note_pointed(pointer, [offset; 2]);
                } else {
                    tally.unset_bytes.insert(address);
                    if number < log.unset_reads.len() {
                        tally.routines[index].unset_memory.insert(address);
                    }
                }
            }
        }
        tally.unset_registers |= registers;
        let known = self.question.found.registers | RegisterSet::flags(MASKS);
        trial.has_new_registers = self.question.is_free() && registers.overlaps(!known);
        trial.has_unlisted_bytes &= self.question.is_free();
    }

    /// The pointer through which some routine reached an address, and the offset from it.
    fn pointer_to(&self, address: u16, called: usize) -> Option<(Pointer, i16)> {
        // Before an input has been found, pointers are followed on some calls only.
        let callers = self.callers[..called].iter().filter(|_| !self.question.found.is_empty());
        callers.into_iter().find_map(|caller| {
            let pointer = caller.tracer.origins.reached_by(address, &caller.flat)?;
            let start = match pointer {
                Pointer::Register(register) => caller.entry.get(register),
                Pointer::Other => address,
            };
            Some((pointer, address.wrapping_sub(start).cast_signed()))
        })
    }

    fn count(
        &mut self,
        case: &Case,
        draw: Draw,
        is_typical: bool,
        trial: Trial,
        tally: &mut Tally,
    ) {
        tally.inputs += 1;
        for (caller, own) in self.callers.iter_mut().zip(&mut tally.routines) {
            for index in 0..caller.flat.log.constants.len() {
                let address = caller.flat.log.constants[index];
                if caller.tracer.origins.reached_by(address, &caller.flat).is_none() {
                    own.constants.insert(address);
                    caller.flat.reported_constants.push(address);
                }
            }
        }
        let whole_case = || self.whole_case(case, draw);
        for ((caller, fault), own) in self.callers.iter().zip(&self.faults).zip(&mut tally.routines)
        {
            tally.has_pointers |= caller.tracer.pointer_use.was_used;
            tally.gap = tally.gap.or(caller.gap);
            if let Some(fault) = fault {
                own.find(fault.clone(), 1, whole_case);
            }
            if !matches!(fault, None | Some(Fault::Unexpected(..))) {
                tally.wasted_cycles =
                    tally.wasted_cycles.saturating_add(caller.cycles + caller.idle);
                continue;
            }
            own.count(caller.cycles, &whole_case, is_typical);
            if let Some(route) = &caller.tracer.route {
                own.routes.count(route, caller.end.ending());
            }
            own.stack = own.stack.max(caller.end.stack_depth());
            let changed = RegisterSet::differing(&caller.entry, &caller.flat.registers);
            own.clobbers |=
                (changed | caller.tracer.origins.clobbered()) & !RegisterSet::from(Register::S);
            let is_output =
                |&address: &u16| caller.outputs.iter().any(|at: &Location| at.contains(address));
            own.writes.extend(caller.writes().filter(|address| !is_output(address)));
            if let Some(hazard) = caller.tracer.interrupts.as_ref().and_then(|watch| watch.hazard) {
                own.is_interrupt_unsafe = true;
                own.find(Fault::InterruptUnsafe(hazard), 1, whole_case);
            }
        }
        self.note_timing_change(case, draw, tally);
        if trial.differs {
            tally.differences += 1;
            let could_be_smallest =
                tally.difference.as_ref().is_none_or(|known| case.inputs <= known.case.inputs);
            if let Some(case) =
                could_be_smallest.then(whole_case).filter(|own| tally.is_smallest(own))
            {
                let outputs = outputs::values(self.question.comparison, &self.callers);
                tally.difference = Some(Difference { case, outputs });
            }
        }
    }

    /// In a comparison that is not timed, a change of timing is reported but is no difference.
    #[inline]
    fn note_timing_change(&self, case: &Case, draw: Draw, tally: &mut Tally) {
        let comparison = self.question.comparison;
        if self.callers[0].flat.log.hardware.is_empty()
            || comparison.is_timed
            || comparison.ignores_hardware
            || self.faults.iter().any(Option::is_some)
            || tally.timing_change.as_ref().is_some_and(|known| known.case.inputs < case.inputs)
        {
            return;
        }
        if let Some(index) = hardware::first_differing_interval(&self.callers) {
            let intervals = self.callers.iter().map(|own| hardware::intervals(own).nth(index));
            let case = self.whole_case(case, draw);
            tally.note_timing_change(TimingChange { case, intervals: intervals.collect() });
        }
    }

    /// The latest case, with the values that its unset bytes got.
    pub(crate) fn whole_case(&self, case: &Case, draw: Draw) -> Case {
        // What a call reads after a stray return is not the routine's, so such a byte is listed
        // only if it was drawn at random and is needed to repeat the call.
        let callers = self.callers.iter();
        let callers = callers.filter(|own| draw != Draw::Usual || own.end.stray_return.is_none());
        let bytes = self.with_touched_bytes(case.bytes.clone(), callers);
        Case { inputs: case.inputs.clone(), bytes }
    }

    /// The unset bytes that the latest case touched, in order.
    pub(crate) fn touched_bytes(&self) -> Vec<(UnsetByte, u8)> {
        self.with_touched_bytes(Vec::new(), self.callers.iter())
    }

    /// Adds the unset bytes that these calls touched to a list, and puts it in order.
    fn with_touched_bytes<'b>(
        &self,
        mut bytes: Vec<(UnsetByte, u8)>,
        callers: impl Iterator<Item = &'b Caller<'b>>,
    ) -> Vec<(UnsetByte, u8)> {
        for caller in callers.filter(|_| self.question.is_free()) {
            bytes.extend(&caller.flat.log.unset_reads);
            bytes.extend(caller.flat.log.unset_looks.borrow().iter());
        }
        bytes.sort_unstable();
        bytes.dedup();
        bytes
    }
}
