//! Gates as clauses for the SAT solver.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Var, lbool};
use rustc_hash::FxHashMap;

use super::circuit::{Bit, Choice, Gates, ONE, OutOfWork, Reading};
use crate::limits::Limits;
use crate::term::graph::Graph;
use crate::term::leaf::Leaf;
use crate::term::node::Bounds;

/// What a gate and a conflict each cost, in steps of a diagram.
const GATE_WORK: u64 = 8;
const CONFLICT_WORK: u64 = 400;
const WORK_BETWEEN_CHECKS: u64 = 1 << 14;
/// What a gate takes, with its clauses and their watches.
const GATE_BYTES: usize = 400;

pub(super) struct Clauses {
    solver: Solver<Turn>,
    variables: Vec<Var>,
    gates: FxHashMap<[Bit; 3], Bit>,
    pub(super) inputs: FxHashMap<(Leaf, u32), Bit>,
}

/// Stops a search when its work or its time is used up.
struct Turn {
    work: u64,
    limits: Limits,
    /// What its gates and the clauses that it has learnt take.
    bytes: usize,
}

impl Turn {
    fn spend(&mut self, work: u64) {
        let is_check_due = self.work % WORK_BETWEEN_CHECKS < work;
        self.work = self.work.saturating_sub(work);
        if is_check_due && self.limits.check_with(self.bytes).is_err() {
            self.work = 0;
        }
    }
}

impl Callbacks for Turn {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.bytes += 32 + size_of_val(clause);
            self.spend(CONFLICT_WORK);
        }
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        self.bytes = self.bytes.saturating_sub(32 + size_of_val(clause));
    }

    fn stop(&self) -> bool {
        self.work == 0
    }
}

impl Clauses {
    pub(super) fn new(limits: Limits) -> Self {
        let solver = Solver::new(SolverOpts::default(), Turn { work: 0, limits, bytes: 0 });
        let (variables, gates, inputs) = Default::default();
        let mut clauses = Self { solver, variables, gates, inputs };
        // The first variable is the constant.
        clauses.new_bit();
        clauses.require(&[ONE]);
        clauses
    }

    pub(super) fn bytes(&self) -> usize {
        self.solver.cb().bytes
    }

    pub(super) fn start_turn(&mut self, work: u64) {
        self.solver.cb_mut().work = work;
    }

    /// From now on, one of these must hold.
    pub(super) fn require(&mut self, bits: &[Bit]) {
        let mut clause = self.literals(bits);
        self.solver.add_clause_reuse(&mut clause);
    }

    /// Whether all of these can hold. If so, [`Self::holds`] tells how.
    pub(super) fn solve(&mut self, bits: &[Bit]) -> Result<bool, OutOfWork> {
        // Even a search with no conflict sets every variable.
        self.solver.cb_mut().spend(self.variables.len() as u64);
        match self.solver.solve_limited(&self.literals(bits)) {
            answer if answer == lbool::TRUE => Ok(true),
            answer if answer == lbool::FALSE => Ok(false),
            _ => Err(OutOfWork),
        }
    }

    pub(super) fn holds(&self, bit: Bit) -> bool {
        self.solver.value_lit(self.literal(bit)) == lbool::TRUE
    }

    fn literal(&self, bit: Bit) -> Lit {
        Lit::new(self.variables[bit as usize >> 1], bit & 1 == 0)
    }

    fn literals(&self, bits: &[Bit]) -> Vec<Lit> {
        bits.iter().map(|&bit| self.literal(bit)).collect()
    }

    fn new_bit(&mut self) -> Bit {
        self.solver.cb_mut().bytes += GATE_BYTES;
        self.variables.push(self.solver.new_var_default());
        (self.variables.len() as Bit - 1) << 1
    }
}

impl Gates for Clauses {
    fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        let Choice { operands, inversion } = match Choice::of(condition, then, otherwise) {
            Ok(choice) => choice,
            Err(result) => return result,
        };
        if let Some(&known) = self.gates.get(&operands) {
            return known ^ inversion;
        }
        let ([condition, then, otherwise], result) = (operands, self.new_bit());
        for sign in [0, 1] {
            self.require(&[condition ^ 1, then ^ sign, result ^ sign ^ 1]);
            self.require(&[condition, otherwise ^ sign, result ^ sign ^ 1]);
            // This follows from the other two, but lets a search see it without the condition.
            self.require(&[then ^ sign, otherwise ^ sign, result ^ sign ^ 1]);
        }
        self.gates.insert(operands, result);
        self.solver.cb_mut().spend(GATE_WORK);
        result ^ inversion
    }

    fn input(&mut self, leaf: Leaf, index: u32) -> Bit {
        if let Some(&known) = self.inputs.get(&(leaf, index)) {
            return known;
        }
        let bit = self.new_bit();
        self.inputs.insert((leaf, index), bit);
        bit
    }

    fn reading(&self, _: &Graph, _: Bounds) -> Reading {
        Reading::FreeWithAddress
    }

    fn is_out_of_work(&self) -> bool {
        self.solver.cb().stop()
    }
}
