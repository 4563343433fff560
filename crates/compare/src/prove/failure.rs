//! How an attempt at a proof ends early.

use cyclescope_prover::{Abort, Unsupported};

use crate::question::Unsettled;
use crate::{CompareError, Obstacle};

/// Why an attempt ended early.
pub(super) enum Failure {
    Aborted(Abort),
    Unsettled(Unsettled),
}

impl From<Abort> for Failure {
    fn from(abort: Abort) -> Self {
        Self::Aborted(abort)
    }
}

impl From<CompareError> for Failure {
    fn from(error: CompareError) -> Self {
        Self::Unsettled(error.into())
    }
}

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        CompareError::NoProof(obstacle).into()
    }
}

impl Failure {
    /// `subject` is what ran into it.
    pub(super) fn of(unsupported: Unsupported, subject: &str) -> Self {
        let deed = match unsupported {
            Unsupported::Aborted(abort) => return abort.into(),
            Unsupported::Device(at) => {
                format!("can use the hardware register ${at:04X}")
            }
            Unsupported::Mirror(at) => format!("can use ${at:04X}, a mirror of other RAM"),
            Unsupported::Waits => "waits for the hardware to interrupt".into(),
            Unsupported::Undocumented => "runs an undocumented instruction".into(),
            Unsupported::NoValue(cause) => format!("has no value for some input: {cause}"),
        };
        Obstacle::Beyond(format!("{subject} {deed}")).into()
    }
}
