//! Which lines conditional assembly lets through.

use crate::fault::{Fault, Span};
use crate::program::Program;

struct Block {
    line: usize,
    is_reached: bool,
    holds: bool,
    /// Whether the condition of this arm, or of an earlier one, was true.
    has_held: bool,
}

#[derive(Default)]
pub(crate) struct Conditions {
    blocks: Vec<Block>,
}

impl Conditions {
    pub(crate) fn is_active(&self) -> bool {
        self.blocks.last().is_none_or(|block| block.is_reached && block.holds)
    }

    pub(crate) fn depth(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn open(&mut self, holds: bool, program: &Program) {
        let (line, is_reached) = (program.line(), self.is_active());
        self.blocks.push(Block { line, is_reached, holds, has_held: holds });
    }

    /// Whether a further arm of the innermost block could be taken.
    pub(crate) fn is_undecided(&self) -> bool {
        self.blocks.last().is_some_and(|block| block.is_reached && !block.has_held)
    }

    /// Starts another arm. With no `if`, the lines before count as an arm that held.
    pub(crate) fn next_arm(&mut self, holds: bool, program: &mut Program) {
        if let Some(block) = self.blocks.last_mut() {
            block.holds = holds;
            block.has_held |= holds;
        } else {
            let remedy = "remove it, or add the `if`: it hides the lines that follow";
            program.warn(Fault::new(Span::LINE, "`else` without `if`", remedy));
            self.open(false, program);
        }
    }

    pub(crate) fn close(&mut self, program: &mut Program) {
        if self.blocks.pop().is_none() {
            program.warn(Fault::new(Span::LINE, "no `if` is open here", "remove this line"));
        }
    }

    pub(crate) fn warn_of_open_blocks(&self, program: &mut Program) {
        for block in &self.blocks {
            let fault =
                Fault::new(Span::LINE, "this condition never ends", "close it with `endif`");
            program.faults.warn(block.line, fault);
        }
    }
}
