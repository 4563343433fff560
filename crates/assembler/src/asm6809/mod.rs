//! The asm6809 dialect.
pub(crate) use crate::lwasm::read;
