//! Following each address that code loads into a register, to see what is done with it.
//!
//! It goes through calls, returns and named variables, but not through tables or fields.

use std::collections::{BTreeSet, HashMap, HashSet};

use cyclescope_assembler::Part;
use cyclescope_flow::falls_through;
use cyclescope_m6809::{Binary, Flow, IndexForm, Instruction, Operand, Operation, Register, Unary};

use super::bounds::Bounds;
use super::program::Program;
use super::references::Role;

const MAX_STEPS: usize = 20_000;
const MAX_CALL_DEPTH: usize = 8;

/// How far a pointer is from where it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Offset {
    Within([i32; 2]),
    /// By an index whose range is not known.
    Indexed,
    /// By the steps of a loop whose count is not known.
    Stepping,
}

/// What becomes of the address that one instruction gives.
#[derive(Default)]
pub(super) struct Trail {
    /// That instruction.
    pub(super) origin: u16,
    /// The address.
    pub(super) base: u16,
    /// The instructions that reach memory through it, with the bytes that they reach.
    pub(super) accesses: BTreeSet<(u16, Offset)>,
    /// The instructions that compare it with another address while it steps.
    pub(super) limits: BTreeSet<u16>,
    /// An instruction that works on one of its bytes alone.
    pub(super) split: Option<u16>,
    /// Whether it may be used after the routine that made it has returned.
    pub(super) escapes: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    pc: u16,
    holder: Register,
    offset: Offset,
    /// The branch of the counted loop whose passes `offset` already covers.
    counted: Option<u16>,
    returns: Vec<u16>,
    /// Whether the routine that made the pointer has returned.
    has_left: bool,
}

impl Offset {
    fn plus(self, [low, high]: [i32; 2]) -> Self {
        match self {
            Self::Within(own) => Self::Within([own[0] + low, own[1] + high]),
            _ => self,
        }
    }

    fn plus_index(self, range: Option<[i32; 2]>) -> Self {
        range.map_or(self.max(Self::Indexed), |range| self.plus(range))
    }
}

/// A trail for each address that an instruction takes from a label, or writes as a number.
pub(super) fn trails(program: &Program) -> Vec<Trail> {
    let bounds = Bounds::new(program);
    let trail = |instruction: &Instruction| {
        let reference = program.references.get(&instruction.address);
        let base = match (reference, instruction.operation(), instruction.operand) {
            (Some(own), ..) if own.role == Role::Pointer(Part::Whole) => own.target,
            (None, Operation::Load16(register), Operand::Word(word)) if register != Register::D => {
                word
            }
            _ => return None,
        };
        let trail = Trail { origin: instruction.address, base, ..Trail::default() };
        let (pending, seen, first, stored) = Default::default();
        Some(
            Walk { program, bounds: &bounds, trail, pending, seen, first, stored }.run(instruction),
        )
    };
    program.instructions.values().filter_map(trail).collect()
}

struct Walk<'a> {
    program: &'a Program,
    bounds: &'a Bounds<'a>,
    trail: Trail,
    pending: Vec<State>,
    seen: HashSet<State>,
    /// The offset with which each instruction was first reached.
    first: HashMap<(u16, Register), Offset>,
    /// The offset with which it was first stored in each variable.
    stored: HashMap<u16, Offset>,
}

impl Walk<'_> {
    fn run(mut self, origin: &Instruction) -> Trail {
        let (holder, offset) = match (origin.operation(), origin.operand) {
            (Operation::Load16(register), Operand::Word(_)) => (register, Offset::Within([0, 0])),
            (Operation::AddD, Operand::Word(_)) => (Register::D, Offset::Indexed),
            (Operation::Lea(register), Operand::Indexed(own)) if own.base().is_none() => {
                (register, Offset::Within([0, 0]))
            }
            (Operation::Lea(register), _) => (register, Offset::Indexed),
            (_, Operand::Indexed(_)) => {
                self.trail.accesses.insert((origin.address, Offset::Indexed));
                return self.trail;
            }
            (Operation::Compare16(_), _) => return self.trail,
            _ => return Trail { escapes: true, ..self.trail },
        };
        let (pc, returns) = (origin.end(), Vec::new());
        self.pending.push(State { pc, holder, offset, counted: None, returns, has_left: false });
        while let Some(state) = self.pending.pop() {
            if self.seen.len() >= MAX_STEPS {
                self.trail.escapes = true;
                self.trail.accesses.insert((origin.address, Offset::Stepping));
                break;
            }
            if let Some(instruction) = self.program.instructions.get(&state.pc)
                && state.holder != Register::S
                && self.seen.insert(state.clone())
            {
                self.first.entry((state.pc, state.holder)).or_insert(state.offset);
                for (holder, offset) in self.step(instruction, &state) {
                    self.go_on(instruction, State { holder, offset, ..state.clone() });
                }
            }
        }
        self.trail
    }

    /// Notes what an instruction does with the pointer, and gives the registers that hold it after.
    fn step(&mut self, instruction: &Instruction, state: &State) -> Vec<(Register, Offset)> {
        let (holder, effects) = (state.holder, instruction.effects());
        let mut kept = (!effects.writes.overlaps(holder)).then_some(state.offset);
        let mut copy = None;
        if let Operand::Indexed(indexed) = instruction.operand
            && effects.addressing.overlaps(holder)
        {
            let constant = |by: i32| state.offset.plus([by, by]);
            let address = match indexed.form {
                IndexForm::Offset { offset, .. } => constant(offset.into()),
                IndexForm::Step(step) => constant(step.min(0).into()),
                IndexForm::Accumulator(Register::D) => state.offset.plus_index(None),
                IndexForm::Accumulator(index) => {
                    let range = self.bounds.range(index, state.pc).filter(|own| own[1] < 0x80);
                    state.offset.plus_index(range)
                }
                _ => state.offset,
            };
            if let IndexForm::Step(step) = indexed.form {
                let is_loaded = instruction.operation() == Operation::Load16(holder);
                kept = (!is_loaded).then_some(constant(step.into()));
            }
            let width = effects.bytes_read.max(effects.bytes_written).max(1);
            match instruction.operation() {
                _ if instruction.is_indirect() => self.access(state, address.plus([0, 1])),
                Operation::Lea(register) => copy = Some((register, address)),
                _ => self.access(state, address.plus([0, i32::from(width) - 1])),
            }
        }
        let listed = || instruction.listed().map(|own| 1 + i32::from(own.is_wide())).sum::<i32>();
        let is_read = (effects.reads & !effects.addressing).overlaps(holder);
        match (instruction.operation(), instruction.pair()) {
            (Operation::Pull(stack), _) if stack == holder => {
                self.access(state, state.offset.plus([0, listed() - 1]));
                kept = Some(state.offset.plus([listed(); 2]));
            }
            (Operation::Push(stack), _) if stack == holder => {
                self.access(state, state.offset.plus([-listed(), -1]));
                kept = Some(state.offset.plus([-listed(); 2]));
            }
            (Operation::Store16(register), _) if register == holder => {
                self.store(instruction, state)
            }
            _ if holder == Register::D && self.replaces_half(instruction) => {
                self.trail.split.get_or_insert(state.pc);
                self.trail.escapes = true;
            }
            _ if !is_read => {}
            (Operation::Push(_), _) => self.push(state),
            (Operation::Tfr | Operation::Exg, [Some(from), Some(to)]) if from.is_wide() => {
                copy = Some((if from == holder { to } else { from }, state.offset));
            }
            (Operation::Abx, _) if holder == Register::X => {
                kept = Some(state.offset.plus_index(self.bounds.range(Register::B, state.pc)));
            }
            (operation @ (Operation::AddD | Operation::SubD), _) => {
                let sign = if operation == Operation::AddD { 1 } else { -1 };
                kept = Some(state.offset.plus_index(match instruction.operand {
                    Operand::Word(word) => Some([sign * i32::from(word.cast_signed()); 2]),
                    _ => None,
                }));
            }
            (Operation::Compare16(_), _) if state.offset == Offset::Stepping => {
                self.trail.limits.insert(state.pc);
            }
            (Operation::Compare16(_) | Operation::Swi { .. } | Operation::Cwai, _) => {}
            _ if self.is_wide_sum(instruction) => kept = Some(state.offset.plus_index(None)),
            _ => {
                self.trail.split.get_or_insert(state.pc);
                self.trail.escapes = true;
            }
        }
        kept.map(|offset| (holder, offset)).into_iter().chain(copy).collect()
    }

    /// Whether an instruction loads A or B, and D is then used with the other as it was.
    fn replaces_half(&self, instruction: &Instruction) -> bool {
        let (Operation::Binary(Binary::Ld, half) | Operation::OnAccumulator(Unary::Clr, half)) =
            instruction.operation()
        else {
            return false;
        };
        let other = if half == Register::A { Register::B } else { Register::A };
        let later = self.program.instructions.range(instruction.end()..).map(|own| own.1);
        let mut later =
            later.take_while(|own| own.flow(None) == Flow::Next).map(Instruction::effects);
        let first_use = later.find(|own| (own.reads | own.writes).overlaps(other));
        first_use.is_some_and(|own| own.reads.overlaps(other))
    }

    /// Whether an instruction is half of `ADDB` and `ADCA`, which carries into the page.
    fn is_wide_sum(&self, instruction: &Instruction) -> bool {
        let is_carry = |own: &Instruction| {
            matches!(own.operation(), Operation::Binary(Binary::Adc | Binary::Sbc, Register::A))
        };
        let next = self.program.instructions.get(&instruction.end());
        is_carry(instruction)
            || matches!(
                instruction.operation(),
                Operation::Binary(Binary::Add | Binary::Sub, Register::B)
            ) && next.is_some_and(is_carry)
    }

    fn access(&mut self, state: &State, offset: Offset) {
        self.trail.accesses.insert((state.pc, offset));
        self.trail.escapes |= state.has_left;
    }

    /// Goes on at each load of the variable.
    fn store(&mut self, instruction: &Instruction, state: &State) {
        let program = self.program;
        self.trail.escapes = true;
        let named =
            program.references.get(&state.pc).filter(|own| matches!(own.role, Role::Access(_)));
        let Some(variable) = named.filter(|_| !instruction.is_indirect()).map(|own| own.target)
        else {
            return;
        };
        let first = *self.stored.entry(variable).or_insert(state.offset);
        let offset = if first == state.offset { first } else { Offset::Stepping };
        let is_near = |target: u16| target.wrapping_sub(variable) < 2;
        for user in program.references.values().filter(|own| is_near(own.target)) {
            let Some(own) = program.instructions.get(&user.address) else { continue };
            match (user.role, own.operation()) {
                (Role::Access(2), _) if own.is_indirect() => {
                    let effects = own.effects();
                    let last = effects.bytes_read.max(effects.bytes_written).max(1) - 1;
                    self.trail.accesses.insert((own.address, offset.plus([0, last.into()])));
                }
                (Role::Access(2), Operation::Load16(holder)) if user.target == variable => {
                    let (pc, returns) = (own.end(), Vec::new());
                    self.pending.push(State {
                        pc,
                        holder,
                        offset,
                        counted: None,
                        returns,
                        has_left: true,
                    });
                }
                // A test of the high byte only asks whether there is a pointer.
                (Role::Access(1), Operation::Store8(_))
                    if !self.stores_both_bytes(user.address) =>
                {
                    self.trail.split.get_or_insert(own.address);
                }
                (Role::Access(1), _)
                    if own.effects().bytes_read > 0
                        && (user.target != variable || own.effects().bytes_written > 0) =>
                {
                    self.trail.split.get_or_insert(own.address);
                }
                _ => {}
            }
        }
    }

    /// Whether an instruction and one beside it name the two bytes of a word.
    fn stores_both_bytes(&self, address: u16) -> bool {
        let all = &self.program.references;
        let beside =
            all.range(..address).next_back().into_iter().chain(all.range(address..).nth(1));
        beside.into_iter().any(|(_, own)| own.target.abs_diff(all[&address].target) == 1)
    }

    /// Goes on where the routine pulls the register again.
    fn push(&mut self, state: &State) {
        let program = self.program;
        let own =
            program.block_at(state.pc).into_iter().flat_map(|own| program.instructions_in(own));
        let mut is_pulled = false;
        for pull in own
            .filter(|own| own.address > state.pc && own.operation() == Operation::Pull(Register::S))
        {
            if pull.effects().writes.overlaps(state.holder) {
                is_pulled = true;
                self.go_on(pull, state.clone());
            }
        }
        if !is_pulled {
            self.trail.escapes = true;
            self.access(state, Offset::Indexed);
        }
    }

    fn go_on(&mut self, instruction: &Instruction, mut state: State) {
        let (flow, next) = (instruction.flow(None), instruction.end());
        match flow {
            Flow::Call(Some(pc)) if self.program.instructions.contains_key(&pc) => {
                if state.returns.len() < MAX_CALL_DEPTH {
                    state.returns.push(next);
                    return self.pending.push(State { pc, ..state });
                }
                self.trail.escapes = true;
            }
            Flow::Call(None) | Flow::Jump(None) => self.trail.escapes = true,
            Flow::Branch(pc) | Flow::Jump(Some(pc)) => {
                self.jump(instruction, State { pc, ..state.clone() })
            }
            Flow::Return => match state.returns.pop() {
                Some(pc) => self.pending.push(State { pc, ..state.clone() }),
                None => self.leave(instruction.address, &state),
            },
            _ => {}
        }
        if falls_through(flow) {
            self.pending.push(State { pc: next, ..state });
        }
    }

    /// A jump back with another offset than before closes a loop, whose passes are taken at once.
    fn jump(&mut self, branch: &Instruction, mut state: State) {
        let first = self.first.get(&(state.pc, state.holder)).copied();
        if let Some(first) = first.filter(|&own| own != state.offset && state.pc <= branch.address)
        {
            let passes = self.bounds.passes(branch, state.pc).filter(|_| state.counted.is_none());
            state.offset = match (first, state.offset, passes) {
                _ if state.counted == Some(branch.address) => return,
                (Offset::Within([start, _]), Offset::Within([second, _]), Some(passes)) => {
                    let distance = (second - start) * (passes - 1);
                    state.counted = Some(branch.address);
                    first.plus([distance.min(0), distance.max(0)])
                }
                _ => Offset::Stepping,
            };
        }
        self.pending.push(state);
    }

    /// Goes on after each call that may return from an address.
    fn leave(&mut self, address: u16, state: &State) {
        let program = self.program;
        let (mut pending, mut seen) = (Vec::from_iter(program.block_at(address)), HashSet::new());
        let mut calls = Vec::new();
        while let Some(index) = pending.pop() {
            if !seen.insert(index) {
                continue;
            }
            pending.extend(program.before(index).filter(|&own| program.runs_on(own)));
            for user in program.references_to(index) {
                match user.role {
                    Role::Call => calls.push(&program.instructions[&user.address]),
                    Role::Jump => pending.extend(program.block_at(user.address)),
                    _ => {}
                }
            }
            if program.is_pointed_at(index) {
                calls.extend(
                    program.instructions.values().filter(|own| own.flow(None) == Flow::Call(None)),
                );
            }
        }
        let after = |call: &Instruction| State { pc: call.end(), has_left: true, ..state.clone() };
        self.pending.extend(calls.into_iter().map(after));
    }
}
