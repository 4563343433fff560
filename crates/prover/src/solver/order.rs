//! The order of a diagram's input bits, which decides whether it stays small.
//!
//! Bytes that are added or compared want their bits side by side. But a byte that meets many
//! others, such as a running total, wants to come first, with the others after it one by one.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::circuit::{Gates, Reading};
use crate::term::graph::Graph;
use crate::term::leaf::Leaf;
use crate::term::node::{Id, Node};

/// A byte that meets this many others is a hub.
const HUB_PARTNERS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    /// All the bytes that meet have their bits side by side.
    Interleaved,
    /// The same but for hubs, which come first.
    HubsFirst,
}

/// A byte of a leaf, as its index in [`Meetings::lanes`].
type Lane = usize;

#[derive(Default)]
struct Meetings {
    /// Each leaf's bytes, counted from the low end, with how many bits each has.
    lanes: IndexMap<(Leaf, u32), u32, FxBuildHasher>,
    /// For each byte of a node, a lane that it is made from.
    made_from: FxHashMap<Id, Vec<Option<Lane>>>,
    pairs: FxHashSet<(Lane, Lane)>,
}

/// The input bits of these nodes, which come after their operands, from the top level down.
pub(super) fn plan(
    graph: &Graph,
    gates: &impl Gates,
    nodes: &[(Id, u32)],
    strategy: Strategy,
) -> Vec<(Leaf, u32)> {
    let mut meetings = Meetings::default();
    nodes.iter().for_each(|&(id, _)| meetings.follow(graph, gates, id));
    let mut partners = vec![0; meetings.lanes.len()];
    meetings
        .pairs
        .iter()
        .flat_map(|&(left, right)| [left, right])
        .for_each(|lane| partners[lane] += 1);
    let is_hub = |lane: Lane| strategy == Strategy::HubsFirst && partners[lane] >= HUB_PARTNERS;

    // Each lane points to an earlier one of its group, or to itself.
    let mut leaders = Vec::from_iter(0..partners.len());
    let leader = |leaders: &[Lane], mut lane: Lane| {
        while leaders[lane] != lane {
            lane = leaders[lane];
        }
        lane
    };
    for &(left, right) in meetings.pairs.iter().filter(|pair| !is_hub(pair.0) && !is_hub(pair.1)) {
        let (left, right) = (leader(&leaders, left), leader(&leaders, right));
        leaders[left.max(right)] = left.min(right);
    }
    let mut bits = Vec::new();
    for (lane, (&(leaf, byte), &count)) in meetings.lanes.iter().enumerate() {
        let group = (!is_hub(lane), leader(&leaders, lane));
        bits.extend((0..count).map(|bit| ((group, 7 - bit, lane), (leaf, 8 * byte + bit))));
    }
    bits.sort_unstable();
    bits.into_iter().map(|(_, input)| input).collect()
}

impl Meetings {
    fn follow(&mut self, graph: &Graph, gates: &impl Gates, id: Id) {
        let mut own = vec![None; graph.width(id).div_ceil(8) as usize];
        match *graph.node(id) {
            Node::Constant(_) | Node::Within(..) => return,
            Node::Variable(_) => self.add_leaf(Leaf::Variable(id), graph.width(id), &mut own),
            Node::Memory(address) => match graph.value(address) {
                Some(address) => self.add_leaf(Leaf::at(address), 8, &mut own),
                // A table's entries follow its index, and a free read is a leaf.
                None if gates.reading(graph, graph.bounds(address)) == Reading::Table => {
                    self.meet(&mut own, address, 0)
                }
                None => self.add_leaf(Leaf::Read(id), 8, &mut own),
            },
            // One bit, such as a carry, is cheap to remember wherever it is made.
            Node::Slice { count: 1, .. } => return,
            Node::Slice { of, lowest, .. } => self.meet(&mut own, of, -whole_bytes(lowest)),
            Node::Sum(ref sum) => {
                for &(part, factor) in &sum.parts {
                    self.meet(&mut own, part, whole_bytes(factor.unsigned_abs().ilog2()));
                }
            }
            Node::Product(left, right)
            | Node::Bitwise(_, left, right)
            | Node::Select { then: left, otherwise: right, .. } => {
                [left, right].into_iter().for_each(|operand| self.meet(&mut own, operand, 0));
            }
        }
        if graph.width(id) > 1 && own.iter().any(Option::is_some) {
            self.made_from.insert(id, own);
        }
    }

    fn add_leaf(&mut self, leaf: Leaf, width: u32, own: &mut [Option<Lane>]) {
        for (byte, lane) in own.iter_mut().enumerate().rev() {
            let byte = byte as u32;
            *lane = Some(self.lanes.insert_full((leaf, byte), (width - 8 * byte).min(8)).0);
        }
    }

    /// Lays an operand's lanes over a node's own, `shift` bytes higher.
    fn meet(&mut self, own: &mut [Option<Lane>], operand: Id, shift: isize) {
        let Some(lanes) = self.made_from.get(&operand) else { return };
        for (byte, lane) in lanes.iter().enumerate() {
            let place = byte.checked_add_signed(shift).and_then(|at| own.get_mut(at));
            let (Some(place), Some(lane)) = (place, *lane) else { continue };
            let first = *place.get_or_insert(lane);
            if first != lane {
                self.pairs.insert((first.min(lane), first.max(lane)));
            }
        }
    }
}

/// A shift by fewer than eight bits leaves a byte where it is, as a loop of shifts would.
fn whole_bytes(bits: u32) -> isize {
    (bits / 8) as isize
}
