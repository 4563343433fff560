//! Stopping when PC reaches an address.

use cyclescope_expr::Expr;
use cyclescope_machine::Place;

/// `EXPR [if EXPR]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breakpoint {
    /// Where to stop, before the instruction there.
    pub address: u16,
    /// Stop only while this bank is there.
    pub bank: Option<u8>,
    /// Stop only when this has a value other than zero.
    pub condition: Option<Expr>,
}

impl Breakpoint {
    /// A breakpoint with no condition.
    pub fn at(place: impl Into<Place>) -> Self {
        let Place { address, bank } = place.into();
        Self { address, bank, condition: None }
    }

    /// Where to stop.
    pub fn place(&self) -> Place {
        Place { address: self.address, bank: self.bank }
    }
}
