//! The nodes of one attempt. Each is kept once, so that equal terms are the same term.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::node::{Bounds, Id, Linear, Logic, Node, bit_length};
use crate::limits::Limits;

pub(crate) const FALSE: Id = 0;
pub(crate) const TRUE: Id = 1;
/// A node with its bounds, in tables that may be half empty, and its share of a search's notes.
const NODE_BYTES: usize = 200;

pub(crate) struct Graph {
    nodes: IndexSet<Node, FxBuildHasher>,
    /// They hold for the inputs that meet the assumptions, and need not for others.
    bounds: Vec<Bounds>,
    /// How many bits each node has. Assumptions that come later leave it as it is, since they
    /// read every one of those bits.
    widths: Vec<u8>,
    /// For each node, the latest input or read of memory that it is made from.
    latest_leaves: Vec<Id>,
    pub(super) slices: FxHashMap<(Id, u32, u32), Id>,
    variables: u32,
    /// The entry's bytes that are the same for every input and every routine, by address.
    pub(crate) known_bytes: Vec<Option<u8>>,
    /// What every input that counts makes true.
    pub(crate) assumptions: Vec<Id>,
    pub(crate) limits: Limits,
}

impl Graph {
    pub(crate) fn new(known_bytes: Vec<Option<u8>>, limits: Limits) -> Self {
        let mut graph = Self {
            nodes: IndexSet::default(),
            bounds: Vec::new(),
            widths: Vec::new(),
            latest_leaves: Vec::new(),
            slices: FxHashMap::default(),
            variables: 0,
            known_bytes,
            assumptions: Vec::new(),
            limits,
        };
        graph.constant(0);
        graph.constant(1);
        graph
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    pub(crate) fn bounds(&self, id: Id) -> Bounds {
        self.bounds[id as usize]
    }

    pub(crate) fn width(&self, id: Id) -> u32 {
        self.widths[id as usize].into()
    }

    pub(crate) fn latest_leaf(&self, id: Id) -> Id {
        self.latest_leaves[id as usize]
    }

    pub(crate) fn value(&self, id: Id) -> Option<i128> {
        if let Node::Constant(value) = self.node(id) { Some(*value) } else { None }
    }

    pub(crate) fn constant(&mut self, value: i128) -> Id {
        self.insert(Node::Constant(value), Bounds { low: value, high: value })
    }

    /// A new input. That it lies within its bounds becomes an assumption.
    pub(crate) fn variable(&mut self, bounds: Bounds) -> Id {
        self.variables += 1;
        let whole = Bounds::of_bits(bit_length(bounds.high));
        let variable = self.add(Node::Variable(self.variables), whole);
        let is_in_range = self.within(variable, bounds);
        self.assume(is_in_range);
        variable
    }

    pub(crate) fn memory(&mut self, address: Id) -> Id {
        match self.value(address).and_then(|address| self.known_byte(address)) {
            Some(byte) => self.constant(byte.into()),
            None => self.add(Node::Memory(address), Bounds::of_bits(8)),
        }
    }

    pub(crate) fn known_byte(&self, address: i128) -> Option<u8> {
        *self.known_bytes.get(usize::try_from(address).ok()?)?
    }

    /// The longest run of addresses whose bytes are not known. It may be empty.
    pub(crate) fn longest_unknown(&self) -> Bounds {
        let (mut longest, mut start) = (Bounds { low: 1, high: 0 }, 0);
        for address in 0..=0xFFFF {
            if self.known_byte(address).is_some() {
                start = address + 1;
            } else if address - start > longest.high - longest.low {
                longest = Bounds { low: start, high: address };
            }
        }
        longest
    }

    pub(crate) fn product(&mut self, left: Id, right: Id) -> Id {
        match (self.value(left), self.value(right)) {
            (Some(factor), _) => self.combination(&[(right, factor)], 0),
            (_, Some(factor)) => self.combination(&[(left, factor)], 0),
            _ => {
                let (own, others) = (self.bounds(left), self.bounds(right));
                let bounds = Bounds { low: own.low * others.low, high: own.high * others.high };
                self.add(Node::Product(left.min(right), left.max(right)), bounds)
            }
        }
    }

    /// The node itself, with nothing simplified unless it has only one value.
    pub(super) fn add(&mut self, node: Node, bounds: Bounds) -> Id {
        if bounds.low >= bounds.high {
            return self.constant(bounds.low);
        }
        self.insert(node, bounds)
    }

    fn insert(&mut self, node: Node, bounds: Bounds) -> Id {
        let parts = if let Node::Sum(sum) = &node { 3 + sum.parts.len() } else { 0 };
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            let mut latest_leaf = FALSE;
            match &self.nodes[index] {
                Node::Variable(_) | Node::Memory(_) => latest_leaf = index as Id,
                node => node.for_each_operand(|operand| {
                    latest_leaf = latest_leaf.max(self.latest_leaves[operand as usize]);
                }),
            }
            self.latest_leaves.push(latest_leaf);
            self.bounds.push(bounds);
            self.widths.push(bit_length(bounds.high) as u8);
            self.limits.charge(NODE_BYTES + parts * size_of::<(Id, i128)>());
        }
        index as Id
    }

    /// Notes what every input that counts makes true. Terms that are made from now on rely on it.
    pub(crate) fn assume(&mut self, condition: Id) {
        if condition == TRUE {
            return;
        }
        self.assumptions.push(condition);
        let mut pending = vec![(condition, true)];
        while let Some((condition, holds)) = pending.pop() {
            match (self.node(condition), holds) {
                (&Node::Bitwise(Logic::And, left, right), true)
                | (&Node::Bitwise(Logic::Or, left, right), false) => {
                    pending.extend([(left, holds), (right, holds)]);
                }
                (&Node::Within(of, ref range), _) => self.narrow(of, **range, holds),
                _ => pending.extend(self.negated(condition).map(|own| (own, !holds))),
            }
        }
    }

    fn narrow(&mut self, id: Id, range: Bounds, is_inside: bool) {
        let own = self.bounds(id);
        let narrowed = match is_inside {
            true => own.intersection(range),
            false if range.low <= own.low => Bounds { low: own.low.max(range.high + 1), ..own },
            false if range.high >= own.high => Bounds { high: own.high.min(range.low - 1), ..own },
            false => own,
        };
        if narrowed.low <= narrowed.high {
            self.bounds[id as usize] = narrowed;
        }
    }

    /// The condition that this is the opposite of, if it plainly is.
    pub(crate) fn negated(&self, id: Id) -> Option<Id> {
        let Node::Sum(sum) = self.node(id) else { return None };
        match **sum {
            Linear { constant: 1, ref parts } if matches!(parts[..], [(_, -1)]) => Some(parts[0].0),
            _ => None,
        }
    }

    /// Whether a condition holds whatever its few parts are, as `c | !c & d | !c & !d` does.
    pub(crate) fn is_tautology(&self, condition: Id) -> bool {
        self.truth_table(condition, &mut Vec::new(), &mut 64) == Some(u64::MAX)
    }

    /// A bit for each setting of up to six parts, which are added to `parts` as they are met.
    fn truth_table(&self, id: Id, parts: &mut Vec<Id>, steps: &mut u32) -> Option<u64> {
        *steps = steps.checked_sub(1)?;
        if let Some(opposite) = self.negated(id) {
            return Some(!self.truth_table(opposite, parts, steps)?);
        } else if let Node::Bitwise(logic, left, right) = *self.node(id)
            && self.width(left).max(self.width(right)) == 1
        {
            let left = self.truth_table(left, parts, steps)?;
            let right = self.truth_table(right, parts, steps)?;
            return Some(logic.apply(left.into(), right.into()) as u64);
        } else if !parts.contains(&id) {
            parts.push(id);
        }
        let index = parts.iter().position(|&part| part == id).filter(|&index| index < 6)?;
        Some((0..64).filter(|row| row >> index & 1 == 1).map(|row| 1 << row).sum())
    }

    /// The nodes that these are made of, themselves included, with each after its operands.
    pub(crate) fn cone(&self, roots: &[Id]) -> Vec<Id> {
        let (mut seen, mut pending) = (FxHashSet::default(), roots.to_vec());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                self.node(id).for_each_operand(|operand| pending.push(operand));
            }
        }
        let mut cone = Vec::from_iter(seen);
        cone.sort_unstable();
        cone
    }

    /// A node as it is where `known` has this value, looking only `depth` operands down.
    pub(crate) fn given(&mut self, id: Id, known: Id, value: Id, depth: u32) -> Id {
        if id == known {
            return value;
        } else if id < known || depth == 0 {
            return id;
        }
        let mut operands = Vec::new();
        self.node(id).for_each_operand(|operand| operands.push((operand, operand)));
        for (old, new) in operands.iter_mut().take(4) {
            *new = self.given(*old, known, value, depth - 1);
        }
        self.remade(id, |old| operands.iter().find(|pair| pair.0 == old).map_or(old, |pair| pair.1))
    }

    /// A node with other operands, simplified anew.
    fn remade(&mut self, id: Id, operand: impl Fn(Id) -> Id) -> Id {
        let mut is_same = true;
        self.node(id).for_each_operand(|own| is_same &= operand(own) == own);
        match self.node(id).clone() {
            _ if is_same => id,
            Node::Constant(_) | Node::Variable(_) => id,
            Node::Memory(address) => self.memory(operand(address)),
            Node::Sum(sum) => {
                let parts = Vec::from_iter(sum.parts.iter().map(|&(of, by)| (operand(of), by)));
                self.combination(&parts, sum.constant)
            }
            Node::Slice { of, lowest, count } => self.slice(operand(of), lowest, count),
            Node::Product(left, right) => self.product(operand(left), operand(right)),
            Node::Bitwise(logic, left, right) => self.bitwise(logic, operand(left), operand(right)),
            Node::Select { condition, then, otherwise } => {
                self.select(operand(condition), operand(then), operand(otherwise))
            }
            Node::Within(of, range) => self.within(operand(of), *range),
        }
    }
}
