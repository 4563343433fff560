//! Giving every routine one input, and deciding whether their results agree.

use std::collections::BTreeSet;

use cyclescope_expr::{Location, State};
use cyclescope_m6809::Register;

use super::caller::{Caller, Ground};
use super::sets::{self, RegisterSet};
use super::tally::Tally;
use super::{CompareError, Comparison, Difference, Finding, Value};
use crate::CallEnding;

/// The most differing bytes that a difference lists.
const MAX_LISTED: usize = 32;

pub(super) struct Judge<'a> {
    comparison: &'a Comparison,
    pub(super) callers: Vec<Caller<'a>>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(comparison: &'a Comparison, grounds: &'a [Ground<'a>]) -> Self {
        Self { comparison, callers: grounds.iter().map(Caller::new).collect() }
    }

    /// Returns whether the input met the assumptions. Only a typical one counts towards costs.
    pub(super) fn try_case(
        &mut self,
        case: &[i128],
        is_typical: bool,
        tally: &mut Tally,
    ) -> Result<bool, CompareError> {
        self.callers[0].enter(case)?;
        for assumption in &self.comparison.assumptions {
            match assumption.evaluate(&self.callers[0].flat) {
                Ok(0) => return Ok(false),
                Ok(_) => {}
                Err(error) => {
                    let cause = format!("an assumption has no value: {error}; guard it with &&");
                    return Err(CompareError::Unfit(cause));
                }
            }
        }
        self.callers[1..].iter_mut().try_for_each(|caller| caller.enter(case))?;
        tally.inputs += 1;
        let mut all_finished = true;
        for (caller, own) in self.callers.iter_mut().zip(&mut tally.routines) {
            let fault = caller.call(own)?;
            if fault.is_some() {
                all_finished = false;
                tally.wasted_cycles =
                    tally.wasted_cycles.saturating_add(caller.cycles + caller.idle);
            } else {
                own.count(caller.cycles, case, is_typical);
                own.stack = own.stack.max(caller.end.stack_depth());
                own.clobbers |= sets::differing(&caller.entry, &caller.flat.registers)
                    & !sets::bits_of(Register::S);
                for address in caller.writes().filter(|&at| !holds(&caller.outputs, at)) {
                    own.writes.insert(address);
                }
            }
            if let Some(fault) = fault.or_else(|| caller.unexpected()) {
                own.find(Finding { fault, case: case.to_vec(), count: 1.into() });
            }
        }
        if all_finished && self.differ(tally) {
            tally.differences += 1;
            if tally.is_smallest(case) {
                tally.difference =
                    Some(Difference { case: case.to_vec(), outputs: self.results() });
            }
        }
        Ok(true)
    }

    fn differ(&self, tally: &mut Tally) -> bool {
        let (first, mut differ) = (&self.callers[0], false);
        for rival in &self.callers[1..] {
            differ |= first.end.ending() != rival.end.ending();
            let registers = differing_registers(first, rival);
            let mut memory = differing_memory(first, rival);
            if self.comparison.outputs.is_empty() {
                differ |= registers != 0 || memory.next().is_some();
                continue;
            }
            differ |= (0..first.outputs.len()).any(|output| !agree(first, rival, output));
            tally.other_registers |= registers & !(bits(&first.outputs) | bits(&rival.outputs));
            for address in
                memory.filter(|&at| !holds(&first.outputs, at) && !holds(&rival.outputs, at))
            {
                tally.other_memory.insert(address);
            }
        }
        differ
    }

    /// The outputs, or if there are none whatever differs.
    fn results(&self) -> Vec<(String, Vec<Value>)> {
        let row = |name: String, read: &dyn Fn(&Caller) -> Value| {
            (name, self.callers.iter().map(read).collect())
        };
        let outputs = self.comparison.outputs.iter().enumerate();
        let mut rows = Vec::from_iter(
            outputs.map(|(at, name)| row(name.clone(), &|own| value(own, own.outputs[at]))),
        );
        if rows.is_empty() {
            let (first, rivals) = (&self.callers[0], self.callers[1..].iter());
            let registers =
                rivals.clone().fold(0, |set, own| set | differing_registers(first, own));
            let memory = BTreeSet::from_iter(rivals.flat_map(|own| differing_memory(first, own)));
            let memory = memory.into_iter().take(MAX_LISTED).map(|at| Location::Memory(at, 1));
            for location in sets::members(registers).chain(memory) {
                let name = location.spelling(|address| format!("0x{address:04X}"));
                rows.push(row(name, &|own| value(own, location)));
            }
        }
        if self.comparison.contenders.iter().any(|contender| !contender.call.exits.is_empty()) {
            rows.push(row("exit".into(), &|own| match own.end.ending() {
                CallEnding::Exited(index) => Value::Exit(Some(index)),
                _ => Value::Exit(None),
            }));
        }
        rows
    }
}

fn bits(locations: &[Location]) -> RegisterSet {
    locations.iter().fold(0, |set, &location| set | sets::bits_at(location))
}

fn holds(locations: &[Location], address: u16) -> bool {
    locations.iter().any(|&location| location.contains(address))
}

fn value(caller: &Caller, location: Location) -> Value {
    let number = location.value(&caller.flat);
    number.map_or_else(|_| Value::Block(location.bytes(&caller.flat)), Value::Number)
}

fn agree(first: &Caller, rival: &Caller, output: usize) -> bool {
    match (first.outputs[output], rival.outputs[output]) {
        (Location::Memory(left, length), Location::Memory(right, other)) if length == other => {
            let lefts = &first.flat.bytes[usize::from(left)..][..length];
            let rights = &rival.flat.bytes[usize::from(right)..][..length];
            lefts == rights
                || (left..=0xFFFF)
                    .zip(lefts.iter().zip(rights))
                    .all(|(at, (left, right))| left == right || holds(&first.ignored, at))
        }
        (Location::Register(Register::Cc), Location::Register(Register::Cc)) => {
            differing_registers(first, rival) & sets::FLAGS == 0
        }
        (left, right) => left.value(&first.flat) == right.value(&rival.flat),
    }
}

fn differing_registers(first: &Caller, rival: &Caller) -> RegisterSet {
    // Stacks may lie apart, so what counts is how far S has moved.
    let mut rivals = rival.flat.registers;
    rivals.s = rivals.s.wrapping_sub(rival.entry.s).wrapping_add(first.entry.s);
    sets::differing(&first.flat.registers, &rivals) & !(bits(&first.ignored) | bits(&rival.ignored))
}

fn differing_memory(first: &Caller, rival: &Caller) -> impl Iterator<Item = u16> {
    first.writes().chain(rival.writes()).filter(|&address| {
        // Writing to a device does something, whatever it read as before.
        let is_lone_command =
            address >= 0xFF00 && first.flat.has_written(address) != rival.flat.has_written(address);
        (first.flat.peek(address) != rival.flat.peek(address) || is_lone_command)
            && !holds(&first.ignored, address)
            && !holds(&rival.ignored, address)
    })
}
