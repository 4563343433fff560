//! Stopping when PC reaches an address.

use std::ops::ControlFlow;

use cyclescope_expr::Expr;
use cyclescope_m6809::Step;
use cyclescope_machine::{Machine, Observer};

/// `EXPR [if EXPR]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breakpoint {
    /// Where to stop, before the instruction there.
    pub address: u16,
    /// Stop only when this has a value other than zero.
    pub condition: Option<Expr>,
}

/// Adds stops to another observer.
pub(crate) struct StopAt<'a, O> {
    /// Two compares are cheaper than a search. A value past $FFFF is never reached.
    addresses: [u32; 2],
    inner: &'a mut O,
}

impl<'a, O> StopAt<'a, O> {
    pub(crate) fn new(addresses: &[u16], inner: &'a mut O) -> Self {
        debug_assert!(addresses.len() <= 2);
        let address = |index: usize| addresses.get(index).map_or(u32::MAX, |&at| at.into());
        Self { addresses: [address(0), address(1)], inner }
    }
}

impl<O: Observer> Observer for StopAt<'_, O> {
    const SEES_WRITES: bool = O::SEES_WRITES;

    #[inline]
    fn on_write(&mut self, address: u16, data: u8) {
        self.inner.on_write(address, data);
    }

    #[inline(always)]
    fn after_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        self.inner.after_step(step, machine)?;
        let cpu = machine.cpu();
        if self.addresses.contains(&cpu.registers.pc.into()) && cpu.is_running() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}
