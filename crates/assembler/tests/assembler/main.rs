//! Tests of the assembler through its public interface.

mod lwasm_cases;
mod support;
