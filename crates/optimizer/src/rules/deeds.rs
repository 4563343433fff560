//! The words for steps that several rules take.

pub(crate) const REARRANGED: &str = "rearranged instructions and registers";
pub(crate) const STEPS_FOLDED: &str = "folded pointer steps into offsets";
