//! Which routine each instruction belongs to, and where one routine's code runs into another's.

use std::collections::{HashMap, VecDeque};

use cyclescope_flow::{Reach, flow_at};
use cyclescope_m6809::Flow;
use cyclescope_machine::Machine;

/// How many instructions may be read at once. It keeps runaway code from slowing the run.
const FIRST_ALLOWANCE: u64 = 1_000_000;
/// How many cycles of the run allow one more.
const CYCLES_PER_INSTRUCTION_READ: u64 = 1024;
const MAX_COMPUTED_JUMPS: usize = 1024;

/// How the code of another routine gets to an instruction.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Join {
    #[default]
    None,
    FallThrough,
    Jump,
}

/// What is known of the instruction at an address.
#[derive(Clone, Copy, Default)]
struct Mapped {
    /// Its first byte when it was read, which tells when other code has taken its place.
    opcode: Option<u8>,
    /// The entry of the first routine that was found to lead to it.
    owner: u16,
    join: Join,
    is_computed_target: bool,
}

#[derive(Clone)]
pub(super) struct CodeMap {
    instructions: Vec<Mapped>,
    /// The joins that the profiler has yet to be told of.
    pub(super) new_joins: Vec<u16>,
    computed_jumps: Vec<(u16, u16)>,
    reaches: HashMap<u16, Reach>,
    instructions_read: u64,
}

impl CodeMap {
    pub(super) fn new() -> Self {
        Self {
            instructions: vec![Mapped::default(); 0x1_0000],
            new_joins: Vec::new(),
            computed_jumps: Vec::new(),
            reaches: HashMap::new(),
            instructions_read: 0,
        }
    }

    #[inline]
    pub(super) fn owner(&self, address: u16, machine: &Machine) -> Option<u16> {
        let owner = self.instructions[usize::from(address)].owner;
        self.has(address, machine.peek(address)).then_some(owner)
    }

    /// Whether the instruction at an address, which starts with this byte, is mapped.
    #[inline(always)]
    pub(super) fn has(&self, address: u16, opcode: u8) -> bool {
        self.instructions[usize::from(address)].opcode == Some(opcode)
    }

    #[inline]
    pub(super) fn join(&self, address: u16) -> Join {
        self.instructions[usize::from(address)].join
    }

    /// Maps a program's routines, outermost first, until one of them has `address`.
    pub(super) fn map_program(&mut self, entry: u16, address: u16, machine: &Machine) {
        let mut routines = VecDeque::from([entry]);
        while let Some(routine) = routines.pop_front() {
            routines.extend(self.map(routine, routine, machine));
            if self.owner(address, machine).is_some() {
                return;
            }
        }
    }

    /// Gives `owner` the code from `start` on that has none. Returns the routines that it calls.
    #[cold]
    pub(super) fn map(&mut self, start: u16, owner: u16, machine: &Machine) -> Vec<u16> {
        let (mut callees, mut pending) = (Vec::new(), vec![(start, Join::None)]);
        while let Some((address, join)) = pending.pop().filter(|_| self.may_read(machine)) {
            if self.owner(address, machine).is_some() {
                self.note_arrival(address, owner, join);
                continue;
            }
            let opcode = Some(machine.peek(address));
            self.instructions[usize::from(address)] = Mapped { opcode, owner, ..Mapped::default() };
            self.reaches.remove(&address);
            self.instructions_read += 1;
            match flow_at(machine, address) {
                (Flow::Next, next) => pending.push((next, Join::FallThrough)),
                (Flow::Branch(target), next) => {
                    pending.extend([(target, Join::Jump), (next, Join::FallThrough)]);
                }
                (Flow::Jump(Some(target)), _) => pending.push((target, Join::Jump)),
                (Flow::Call(callee), next) => {
                    callees.extend(callee);
                    // Otherwise data or another routine may follow. If not, the run will get there.
                    let comes_back = |callee| {
                        self.reach(callee, machine).is_some_and(|reach| reach.comes_back_to(next))
                    };
                    if callee.is_none_or(comes_back) {
                        pending.push((next, Join::FallThrough));
                    }
                }
                (Flow::Return | Flow::Jump(None) | Flow::Halt, _) => {}
            }
        }
        callees
    }

    /// Takes a computed jump that has just been made, to mapped code.
    #[inline]
    pub(super) fn note_computed_jump(&mut self, machine: &Machine) {
        let (from, target) = (machine.latest_step_address(), machine.cpu().registers.pc);
        if let Some(owner) = self.owner(from, machine) {
            self.note_arrival(target, owner, Join::Jump);
        }
        let is_known = &mut self.instructions[usize::from(target)].is_computed_target;
        if !*is_known && self.computed_jumps.len() < MAX_COMPUTED_JUMPS {
            *is_known = true;
            self.computed_jumps.push((from, target));
            self.reaches.clear();
        }
    }

    /// Where the code at an address leads, unless too much has been read.
    pub(super) fn reach(&mut self, address: u16, machine: &Machine) -> Option<&Reach> {
        if !self.reaches.contains_key(&address) && self.may_read(machine) {
            let reach = Reach::from(address, machine, &self.computed_jumps);
            self.instructions_read += reach.length as u64;
            self.reaches.insert(address, reach);
        }
        self.reaches.get(&address)
    }

    fn note_arrival(&mut self, address: u16, from_owner: u16, join: Join) {
        if self.instructions[usize::from(address)].owner != from_owner {
            self.add_join(address, join);
        }
    }

    pub(super) fn add_join(&mut self, address: u16, join: Join) {
        let instruction = &mut self.instructions[usize::from(address)];
        if join > instruction.join {
            instruction.join = join;
            self.new_joins.push(address);
        }
    }

    fn may_read(&self, machine: &Machine) -> bool {
        self.instructions_read < FIRST_ALLOWANCE + machine.cycle() / CYCLES_PER_INSTRUCTION_READ
    }
}
