//! The inputs that lead to a state, as the branches that were taken on the way.
//!
//! Two paths that meet again differ only in what happened since they parted. So only that goes into
//! the terms that tell them apart, and a path is as it was once all of its branches have met.

use std::rc::Rc;

use crate::{Term, Terms};

/// Paths that parted more branches ago than this are told apart by their whole conditions.
const NEAR_BRANCHES: usize = 12;

/// A set of inputs.
#[derive(Clone)]
pub struct Path<'t>(Rc<Branch<'t>>);

struct Branch<'t> {
    earlier: Option<Path<'t>>,
    depth: usize,
    /// What it adds to the earlier path.
    added: Term<'t>,
    whole: Term<'t>,
}

/// A loop can make a path too long to drop by recursion.
impl Drop for Branch<'_> {
    fn drop(&mut self) {
        let mut earlier = self.earlier.take();
        while let Some(mut branch) = earlier.and_then(|path| Rc::into_inner(path.0)) {
            earlier = branch.earlier.take();
        }
    }
}

impl<'t> Path<'t> {
    /// Every input.
    pub fn everything(terms: &'t Terms) -> Self {
        let always = terms.truth(true);
        Self(Branch { earlier: None, depth: 0, added: always, whole: always }.into())
    }

    /// Where an input is one of these.
    pub fn condition(&self) -> Term<'t> {
        self.0.whole
    }

    /// How many branches it has taken whose other sides it has not met again.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// Those that also meet a condition.
    pub fn and(&self, condition: Term<'t>) -> Self {
        self.with(condition, self.0.whole & condition)
    }

    fn with(&self, condition: Term<'t>, whole: Term<'t>) -> Self {
        Self(
            Branch {
                earlier: Some(self.clone()),
                depth: self.0.depth + 1,
                added: condition,
                whole,
            }
            .into(),
        )
    }

    fn branches(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |path| path.0.earlier.as_ref())
    }

    /// The value of a condition that one of the latest branches has settled.
    pub fn settled(&self, condition: Term<'t>) -> Option<bool> {
        let opposite = !condition;
        let mut latest = self.branches().take(2 * NEAR_BRANCHES).map(|path| path.0.added);
        latest.find(|&own| own == condition || own == opposite).map(|own| own == condition)
    }

    /// How many branches two paths share.
    pub fn shared_depth(&self, other: &Self) -> usize {
        self.shared(other).0.depth
    }

    fn shared<'a>(mut self: &'a Self, mut other: &'a Self) -> &'a Self {
        while !Rc::ptr_eq(&self.0, &other.0) {
            let deeper = if self.0.depth >= other.0.depth { &mut self } else { &mut other };
            let Some(earlier) = &deeper.0.earlier else { break };
            *deeper = earlier;
        }
        self
    }

    /// Takes in the inputs of a path that has none of its own. Returns a condition that holds for
    /// all of the other's inputs, and for none that this path had.
    pub fn merge(&mut self, other: &Self) -> Term<'t> {
        let shared = self.shared(other).clone();
        let since = |path: &Self| {
            let count = path.0.depth - shared.0.depth;
            let branches = path.branches().take(count).map(|own| own.0.added);
            let conditions = (count <= NEAR_BRANCHES).then(|| Vec::from_iter(branches))?;
            conditions.into_iter().rev().reduce(|all, own| all & own)
        };
        let (Some(own), Some(others)) = (since(self), since(other)) else {
            let either = self.0.whole | other.0.whole;
            *self = shared.with(either, either);
            return other.0.whole;
        };
        let is_other = if self.0.depth < other.0.depth { !own } else { others };
        *self = if (own | others).is_tautology() { shared } else { shared.and(own | others) };
        is_other
    }
}
