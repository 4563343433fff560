//! What is known about one address during a call.

/// A set of the flags below.
pub(crate) type Cell = u16;

/// RAM that nothing has set, and that the call has not yet read or written.
pub(crate) const UNSET: Cell = 1;
pub(crate) const WRITTEN: Cell = 1 << 1;
/// It holds a byte whose origin is being followed.
pub(crate) const TAGGED: Cell = 1 << 2;
/// It holds an input that may be part of a pointer.
pub(crate) const MAY_POINT: Cell = 1 << 3;
/// The call has reached it through a pointer.
pub(crate) const POINTED_AT: Cell = 1 << 4;
/// It is near S at the entry.
pub(crate) const STACK: Cell = 1 << 5;
/// No pointer may read it.
pub(crate) const OWN_CODE: Cell = 1 << 6;
/// No pointer may write it.
pub(crate) const CODE: Cell = 1 << 7;
/// It is one of the image's bytes.
pub(crate) const LOADED: Cell = 1 << 8;
/// It is a constant of the image, whose reading as data is still to be reported.
pub(crate) const UNREAD_CONSTANT: Cell = 1 << 9;
pub(crate) const ROM: Cell = 1 << 10;
pub(crate) const HARDWARE: Cell = 1 << 11;
/// It is a second address of some RAM.
pub(crate) const MIRROR: Cell = 1 << 12;
/// Writing it changes what answers at other addresses.
pub(crate) const REMAPS: Cell = 1 << 13;
/// An input or `--set` gave it its value.
pub(crate) const SET: Cell = 1 << 14;
/// It remaps only the cartridge, so it uncovers no RAM.
pub(crate) const SELECTS_BANK: Cell = 1 << 15;

/// A read of a cell with any of these flags needs more work than fetching its byte.
pub(crate) const READ_SLOWLY: Cell = UNSET | UNREAD_CONSTANT | HARDWARE | MIRROR;
