//! What a program's collision routines looked at, and what they decided.
//!
//! Nothing is recorded while the program runs. The fields in question are replayed, so the answers
//! are the same in the past, in the present and in the middle of a routine.

mod box_test;
mod calls;
mod costs;
mod pixel_test;

pub(crate) use box_test::{BoxTest, GAPS};
pub(crate) use calls::{CheckCall, Detail, VideoFields, calls_in};
pub(crate) use costs::MethodCost;
pub(crate) use pixel_test::{Bytes, PixelRow, PixelTest};
