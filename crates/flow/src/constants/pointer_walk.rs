//! Following a pointer from the instruction that produces it, to see what is done through it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use cyclescope_m6809::{Binary, Flow, Instruction, Operand, Operation, Register, Unary};

use super::copies::{self, Copies, POINTER_REGISTERS};
use super::pointer::{Offsets, Site, Use, Uses, constant_offset};
use super::program::Program;
use crate::search::Search;

/// The instructions that may be visited in all. Past that, all data is taken for variables.
const MAX_STEPS: usize = 500_000;
const MAX_STEPS_WITH_READS: usize = 2_000_000;
const MAX_CALL_DEPTH: usize = 48;
/// A pointer that comes back to one place in more ways than this is stepping.
const MAX_ARRIVALS: usize = 8;

/// One way through a routine.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    pc: u16,
    copies: Copies,
    /// For each backward branch that it has taken, the copies then, or `None` once the copies
    /// stand for every pass of that loop.
    loops: BTreeMap<u16, Option<Copies>>,
}

/// What happens from some instruction until its routine returns.
#[derive(Default)]
struct Summary {
    uses: Uses,
    /// Each return, with the copies that are left after it.
    returns: BTreeSet<(u16, Copies)>,
}

/// Where each jump or call through a pointer may go, by its address. `None` is anywhere.
pub(super) type Targets = BTreeMap<u16, BTreeSet<Option<u16>>>;

pub(super) struct Walker<'a> {
    program: &'a Program<'a>,
    /// `None` while the targets are being found.
    targets: Option<&'a Targets>,
    steps: usize,
    depth: usize,
    /// `None` while it is being worked out.
    summaries: HashMap<(u16, Copies), Option<Rc<Summary>>>,
    uses: HashMap<Site, Rc<Uses>>,
    /// For each return, the addresses after the calls that it may end.
    return_sites: Option<HashMap<u16, Vec<u16>>>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(program: &'a Program<'a>, targets: Option<&'a Targets>) -> Self {
        let (summaries, uses) = Default::default();
        Self { program, targets, steps: 0, depth: 0, summaries, uses, return_sites: None }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.steps > if self.program.follows_reads { MAX_STEPS_WITH_READS } else { MAX_STEPS }
    }

    /// Counts some work, and returns whether there has been too much.
    pub(super) fn take_step(&mut self) -> bool {
        self.steps += 1;
        self.has_given_up()
    }

    /// What may be done with a pointer that is taken at a site.
    pub(super) fn uses(&mut self, site: Site) -> Rc<Uses> {
        if let Some(known) = self.uses.get(&site) {
            return Rc::clone(known);
        }
        let instruction = self.program.instructions[&site.address];
        let (mut uses, mut seen) = (Uses::new(), HashSet::new());
        let mut pending = vec![(
            instruction.end(),
            copies::taken(self.program, &instruction, site.stage, &mut uses),
        )];
        // The routine that made the pointer may hand it to any of its callers.
        let mut arrivals = HashMap::<u16, usize>::new();
        while let Some((pc, mut copies)) = pending.pop() {
            let count = arrivals.entry(pc).or_default();
            if *count >= MAX_ARRIVALS {
                copies = copies.anywhere_further();
            }
            if seen.insert((pc, copies.clone())) {
                *count += 1;
                for (at, copies) in self.entered(&[pc], &copies, &mut uses) {
                    pending.extend(self.return_sites(at).iter().map(|&pc| (pc, copies.clone())));
                }
            }
        }
        Rc::clone(self.uses.entry(site).or_insert(uses.into()))
    }

    fn return_sites(&mut self, address: u16) -> &[u16] {
        let program = self.program;
        let sites = self.return_sites.get_or_insert_with(|| {
            let mut callers = BTreeMap::<u16, Vec<u16>>::new();
            for instruction in program.instructions.values() {
                if let Flow::Call(Some(target)) = program.flow(instruction) {
                    callers.entry(target).or_default().push(instruction.end());
                }
            }
            let may_enter = |address| program.instructions.contains_key(&address);
            let memory = program.memory;
            let search =
                Search { memory, direct_page: 0, follows_calls: false, may_enter: &may_enter };
            let mut sites = HashMap::<u16, Vec<u16>>::new();
            for (entry, after_calls) in callers {
                let body = search.from(&[entry]).into_values();
                for instruction in body.filter(|own| own.flow(None) == Flow::Return) {
                    sites.entry(instruction.address).or_default().extend(&after_calls);
                }
            }
            sites
        });
        sites.get(&address).map_or(&[], Vec::as_slice)
    }

    /// `None` for a recursion.
    fn summary(&mut self, pc: u16, copies: Copies) -> Option<Rc<Summary>> {
        let key = (pc, copies.clone());
        if let Some(known) = self.summaries.get(&key) {
            return known.clone();
        } else if self.depth >= MAX_CALL_DEPTH {
            let uses = copies.all().map(|own| (Use::Writes, own.plus(Offsets::FORWARD))).collect();
            return Some(Summary { uses, returns: BTreeSet::new() }.into());
        }
        self.summaries.insert(key.clone(), None);
        self.depth += 1;
        let (mut summary, mut seen) = (Summary::default(), HashSet::new());
        let mut pending = vec![Path { pc, copies, loops: BTreeMap::new() }];
        while let Some(mut path) = pending.pop().filter(|_| !self.has_given_up()) {
            path.loops.retain(|&branch, _| branch >= path.pc);
            // A loop that has not moved the pointer needs no second pass.
            let is_unmoved = |own: &Path| {
                own.loops.first_key_value().is_some_and(|(&branch, first)| {
                    let mut before = own.clone();
                    before.loops.remove(&branch);
                    first.as_ref() == Some(&own.copies) && seen.contains(&before)
                })
            };
            if path.copies.all().next().is_some() && !is_unmoved(&path) && seen.insert(path.clone())
            {
                self.steps += 1;
                self.step(path, &mut summary, &mut pending);
            }
        }
        self.depth -= 1;
        let follows_reads = self.program.follows_reads;
        summary.uses.retain(|(own, _)| follows_reads || !matches!(own, Use::Reads(_)));
        let summary = Some(Rc::new(summary));
        self.summaries.insert(key, summary.clone());
        summary
    }

    fn step(&mut self, mut path: Path, summary: &mut Summary, pending: &mut Vec<Path>) {
        let Some(instruction) = self.program.instructions.get(&path.pc) else { return };
        copies::execute(self.program, instruction, &mut path.copies, &mut summary.uses);
        path.pc = instruction.end();
        let program = self.program;
        let targets = self.targets.and_then(|all| all.get(&instruction.address));
        let targets: Vec<_> =
            targets.and_then(|own| own.iter().copied().collect()).unwrap_or_default();
        match program.flow(instruction) {
            Flow::Next => pending.push(path),
            Flow::Branch(target) => {
                pending.extend(self.branched(instruction, target, path.clone()));
                path.loops.remove(&instruction.address);
                pending.push(path);
            }
            Flow::Jump(Some(target)) => pending.extend(self.branched(instruction, target, path)),
            Flow::Call(Some(target)) if program.instructions.contains_key(&target) => {
                pending.extend(self.called(&[target], path, &mut summary.uses));
            }
            Flow::Call(None) if !targets.is_empty() => {
                pending.extend(self.called(&targets, path, &mut summary.uses));
            }
            Flow::Jump(None) if !targets.is_empty() => {
                let returns = self.entered(&targets, &path.copies, &mut summary.uses);
                summary.returns.extend(returns);
            }
            flow @ (Flow::Call(_) | Flow::Jump(None)) => {
                // Unknown code may write through any pointer but the one that leads to it.
                let mut handed = path.copies.clone();
                let addressing = instruction.effects().addressing;
                addressing.each_register().for_each(|register| handed.set(register, None));
                let is_computed = matches!(flow, Flow::Call(None) | Flow::Jump(None));
                if (self.targets.is_some() || !is_computed) && !program.calls_firmware(instruction)
                {
                    let anywhere = handed.all().map(|own| own.plus(Offsets::FORWARD));
                    summary.uses.extend(anywhere.map(|own| (Use::Writes, own)));
                }
                pending.extend(matches!(flow, Flow::Call(_)).then_some(path));
            }
            Flow::Return => {
                // A return to an address that the program has put on the stack is a jump.
                let returns = self.entered(&targets, &path.copies, &mut summary.uses);
                summary.returns.extend(returns);
                summary.returns.insert((instruction.address, path.copies));
            }
            Flow::Halt => {}
        }
    }

    /// The paths that go on after a call of any of these routines.
    fn called(&mut self, targets: &[u16], mut path: Path, uses: &mut Uses) -> Vec<Path> {
        path.copies.move_stack(-2, uses);
        let returns = self.entered(targets, &path.copies, uses).into_iter();
        let results = BTreeSet::from_iter(returns.map(|(_, copies)| copies));
        results.into_iter().map(|copies| Path { copies, ..path.clone() }).collect()
    }

    /// The returns of some routines, and their uses. Each copy is followed on its own and from
    /// offset 0, so that one summary serves every caller.
    fn entered(
        &mut self,
        entries: &[u16],
        copies: &Copies,
        uses: &mut Uses,
    ) -> BTreeSet<(u16, Copies)> {
        let mut returns = BTreeSet::new();
        for (alone, offsets) in copies.each_alone() {
            for &entry in entries {
                let Some(summary) = self.summary(entry, alone.clone()) else {
                    // A recursion does nothing new, and may keep the copy.
                    returns.insert((entry, alone.after_return().plus(offsets)));
                    continue;
                };
                self.steps += summary.uses.len() + summary.returns.len();
                uses.extend(summary.uses.iter().map(|&(own, at)| (own, offsets.plus(at))));
                returns.extend(summary.returns.iter().map(|(at, own)| (*at, own.plus(offsets))));
            }
        }
        returns
    }

    /// The path after a branch is taken. A loop's first two passes show each pointer's step, and
    /// the third stands for all the rest.
    fn branched(&self, branch: &Instruction, target: u16, mut path: Path) -> Option<Path> {
        path.pc = target;
        if target > branch.address {
            return Some(path);
        }
        // Each pass of this loop starts the loops within it afresh.
        path.loops.retain(|&at, _| !(target..branch.address).contains(&at));
        let passes = self.passes(branch, target);
        let earlier = match path.loops.get(&branch.address) {
            Some(_) if passes == Some(2) => return None,
            Some(earlier) => earlier.clone()?,
            None if passes == Some(1) => return None,
            None => {
                path.loops.insert(branch.address, Some(path.copies.clone()));
                return Some(path);
            }
        };
        let widened = |now: Offsets, earlier: Option<Offsets>, register| {
            let step = earlier.map_or(0, |earlier| now.low - earlier.low);
            now.plus(match passes {
                Some(passes) => Offsets::up_to(step * (passes - 3)),
                None => Offsets::stepping(step, self.last_address(branch, register, step)),
            })
        };
        for register in POINTER_REGISTERS {
            let now = path.copies.get(register);
            let all = now.map(|now| widened(now, earlier.get(register), Some(register)));
            path.copies.set(register, all);
        }
        for (offset, now) in &mut path.copies.stacked {
            *now = widened(*now, earlier.stacked.get(offset).copied(), None);
        }
        path.loops.insert(branch.address, None);
        Some(path)
    }

    /// Where a pointer is at the start of a loop's last pass, if the loop ends by comparing it.
    fn last_address(
        &self,
        branch: &Instruction,
        register: Option<Register>,
        step: i32,
    ) -> Option<i32> {
        // `BNE`, `BLO`, `BHI`, `BLT` and `BGT` stop before the pointer gets to the constant.
        const STOPPING_SHORT: [u16; 5] = [0x6, 0x5, 0x2, 0xD, 0xE];
        let compare = self.program.before(branch.address).next()?;
        let (Operation::Compare16(compared), Operand::Word(end)) =
            (compare.operation(), compare.operand)
        else {
            return None;
        };
        let stops_short = STOPPING_SHORT.contains(&(branch.opcode.code() & 0x0F));
        (Some(compared) == register).then(|| i32::from(end) - if stops_short { step } else { 0 })
    }

    /// How often a loop runs that counts a register down from a constant to zero.
    fn passes(&self, branch: &Instruction, head: u16) -> Option<i32> {
        const BNE: u16 = 0x26;
        let last = self
            .program
            .before(branch.address)
            .next()
            .filter(|_| branch.opcode.code() & 0xFF == BNE)?;
        let counter = match (last.operation(), last.operand) {
            (Operation::OnAccumulator(Unary::Dec, counter), _) => counter,
            (Operation::Lea(counter), Operand::Indexed(indexed))
                if indexed.register == counter && constant_offset(indexed) == Some(-1) =>
            {
                counter
            }
            _ => return None,
        };
        let changes = |own: &&Instruction| {
            own.effects().writes.overlaps(counter) || matches!(own.flow(None), Flow::Call(_))
        };
        let mut body = self.program.before(last.address).take_while(|own| own.address >= head);
        let is_whole = self.program.before(branch.address).any(|own| own.address == head);
        let mut lead_in = self.program.before(head).take_while(|own| own.flow(None) == Flow::Next);
        let load = lead_in.find(changes).filter(|_| is_whole && body.find(changes).is_none())?;
        match (load.operation(), load.operand) {
            (Operation::Binary(Binary::Ld, _), Operand::Byte(count @ 1..)) => Some(count.into()),
            (Operation::Load16(own), Operand::Word(count @ 1..0x4000)) if own == counter => {
                Some(count.into())
            }
            _ => None,
        }
    }
}
