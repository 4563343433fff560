//! A comparison or an optimization that the user has asked for.

use std::time::Instant;

use crate::background::Background;
use crate::job::JobResult;

pub(crate) struct RoutineJob {
    pub(crate) title: String,
    pub(crate) start: Instant,
    pub(super) work: Option<Background<Result<JobResult, String>>>,
    /// `None` while it is under way.
    pub(crate) result: Option<Result<JobResult, String>>,
}
