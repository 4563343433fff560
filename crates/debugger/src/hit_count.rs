//! Which of a point's hits stop the run.

use std::fmt;
use std::str::FromStr;

use crate::error::CommandError;

/// A test of how often a point has been hit, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitCount {
    /// `N` or `== N`: that hit alone.
    Exactly(u64),
    /// `>= N`, or `> N` for one more: that hit and all after it.
    AtLeast(u64),
    /// `<= N`, or `< N` for one less: that hit and all before it.
    AtMost(u64),
    /// `% N`: every Nth hit.
    Every(u64),
}

impl HitCount {
    pub(crate) fn includes(self, hit: u64) -> bool {
        match self {
            Self::Exactly(count) => hit == count,
            Self::AtLeast(count) => hit >= count,
            Self::AtMost(count) => hit <= count,
            Self::Every(count) => hit.is_multiple_of(count),
        }
    }
}

impl FromStr for HitCount {
    type Err = CommandError;

    fn from_str(text: &str) -> Result<Self, CommandError> {
        let digits = text.trim_start_matches(['=', '<', '>', '%', ' ']);
        let sign = text[..text.len() - digits.len()].trim();
        match (sign, digits.trim().parse::<u32>().map(u64::from)) {
            ("" | "=" | "==", Ok(count @ 1..)) => Ok(Self::Exactly(count)),
            (">=", Ok(count)) => Ok(Self::AtLeast(count)),
            (">", Ok(count)) => Ok(Self::AtLeast(count + 1)),
            ("<=", Ok(count @ 1..)) => Ok(Self::AtMost(count)),
            ("<", Ok(count @ 2..)) => Ok(Self::AtMost(count - 1)),
            ("%", Ok(count @ 1..)) => Ok(Self::Every(count)),
            _ => Err(CommandError(format!(
                "`{text}` is no hit count; write 5, >= 5, <= 5 or % 5, counting from 1"
            ))),
        }
    }
}

impl fmt::Display for HitCount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(count) => write!(formatter, "{count}"),
            Self::AtLeast(count) => write!(formatter, ">= {count}"),
            Self::AtMost(count) => write!(formatter, "<= {count}"),
            Self::Every(count) => write!(formatter, "% {count}"),
        }
    }
}
