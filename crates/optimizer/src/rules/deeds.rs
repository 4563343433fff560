//! The words for steps that several rules take.

pub(crate) const REARRANGED: &str = "rearranged instructions and registers";
pub(crate) const SEARCHED: &str = "found a cheaper sequence by search";
pub(crate) const STEPS_FOLDED: &str = "folded pointer steps into offsets";
pub(crate) const REMOVED: &str = "removed instructions whose results are not needed";
