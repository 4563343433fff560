//! The user's text: reading its fields, and writing a routine in its style.

pub(crate) mod fields;
pub(crate) mod includes;
pub(crate) mod labels;
pub(crate) mod listing;
pub(crate) mod print;
