//! The time and the memory that one attempt may use.

use std::cell::Cell;
use std::rc::Rc;

/// Why an attempt was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    /// It has used the memory that it was allowed.
    Memory,
    /// Its time is up.
    Time,
}

/// The limits of one attempt.
#[derive(Clone)]
pub struct Limits {
    bytes: u64,
    is_out_of_time: Rc<dyn Fn() -> bool>,
    /// What lasts until the attempt's end. A search adds its own while it runs.
    lasting_bytes: Rc<Cell<u64>>,
}

impl Limits {
    /// `is_out_of_time` is asked many times a second.
    pub fn new(bytes: u64, is_out_of_time: Rc<dyn Fn() -> bool>) -> Self {
        Self { bytes, is_out_of_time, lasting_bytes: Rc::default() }
    }

    /// Counts memory that is in use from now on.
    pub fn charge(&self, bytes: usize) {
        self.lasting_bytes.set(self.lasting_bytes.get() + bytes as u64);
    }

    /// Whether the attempt may go on.
    pub fn check(&self) -> Result<(), Abort> {
        self.check_with(0)
    }

    /// The same, with this much more memory in use for the moment.
    pub fn check_with(&self, bytes: usize) -> Result<(), Abort> {
        if self.lasting_bytes.get() + bytes as u64 > self.bytes {
            Err(Abort::Memory)
        } else if (self.is_out_of_time)() {
            Err(Abort::Time)
        } else {
            Ok(())
        }
    }
}
