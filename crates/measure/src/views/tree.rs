//! The call tree, in bounded memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::ledger::TOP_LEVEL;

const MAX_NODES: usize = 20_000;
const MAX_DEPTH: usize = 128;
/// From this depth on, a recursive call shares the node of the call around it.
const RECURSION_DEPTH: usize = 64;

/// A routine, as called along one path. The top level and each interrupt handler are roots.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Node {
    /// What was called.
    pub routine: usize,
    /// How many callers it has above it.
    pub depth: usize,
    /// How often it was entered along this path.
    pub calls: u64,
    /// Cycles without its callees.
    pub own: u64,
    /// Cycles with its callees.
    pub total: u64,
}

#[derive(Clone)]
pub(super) struct Tree {
    /// Each with its parent, which comes earlier. `routine` is the ledger's row until the end.
    nodes: Vec<(Option<usize>, Node)>,
    by_path: BTreeMap<(Option<usize>, usize), usize>,
    pub(super) is_cut: bool,
}

impl Tree {
    /// The top level's node.
    pub(super) const ROOT: usize = 0;

    pub(super) fn new() -> Self {
        let root = Node { routine: TOP_LEVEL, depth: 0, calls: 0, own: 0, total: 0 };
        Self { nodes: vec![(None, root)], by_path: BTreeMap::new(), is_cut: false }
    }

    /// Counts a call, and returns its node if there is room for one.
    pub(super) fn enter(&mut self, parent: Option<usize>, row: usize) -> Option<usize> {
        if let Some(&node) = self.by_path.get(&(parent, row)) {
            self.nodes[node].1.calls += 1;
            return Some(node);
        }
        let depth = parent.map_or(0, |parent| self.nodes[parent].1.depth + 1);
        if depth >= RECURSION_DEPTH
            && let Some(node) = self.nearest_of_row(parent, row)
        {
            self.by_path.insert((parent, row), node);
            self.nodes[node].1.calls += 1;
            return Some(node);
        }
        if depth >= MAX_DEPTH || depth > 0 && self.nodes.len() >= MAX_NODES {
            self.is_cut = true;
            return None;
        }
        self.by_path.insert((parent, row), self.nodes.len());
        self.nodes.push((parent, Node { routine: row, depth, calls: 1, own: 0, total: 0 }));
        Some(self.nodes.len() - 1)
    }

    /// The first node of this row on the way from `node` to its root.
    fn nearest_of_row(&self, node: Option<usize>, row: usize) -> Option<usize> {
        let mut path = std::iter::successors(node, |&node| self.nodes[node].0);
        path.find(|&node| self.nodes[node].1.routine == row)
    }

    pub(super) fn charge(&mut self, node: usize, cycles: u64) {
        self.nodes[node].1.own += cycles;
    }

    pub(super) fn finish(mut self, routine_of_row: &[usize]) -> Vec<Node> {
        let (mut children, mut roots) = (vec![Vec::new(); self.nodes.len()], Vec::new());
        for index in (0..self.nodes.len()).rev() {
            let (parent, node) = &mut self.nodes[index];
            node.total += node.own;
            node.routine = routine_of_row[node.routine];
            let (parent, total) = (*parent, node.total);
            if let Some(parent) = parent {
                self.nodes[parent].1.total += total;
            }
            parent.map_or(&mut roots, |parent| &mut children[parent]).push((total, Reverse(index)));
        }
        // The costliest comes off the stack first.
        roots.sort();
        let (mut pending, mut ordered) = (roots, Vec::new());
        while let Some((_, Reverse(index))) = pending.pop() {
            ordered.push(self.nodes[index].1);
            children[index].sort();
            pending.append(&mut children[index]);
        }
        ordered
    }
}
