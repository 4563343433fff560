//! Tests of the assembler through its public interface.

mod diagnostics;
mod files;
mod limits;
mod outputs;
mod peers;
mod properties;
mod support;
