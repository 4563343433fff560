//! Conditions, which may depend on later lines.
//!
//! Each is first decided by what is known so far. If the finished layout disagrees, the source is
//! read again with the verdicts that the layout gives.

use std::rc::Rc;

use super::Asm6809;
use crate::expression::{Expression, Term};
use crate::fault::Outcome;
use crate::program::Program;
use crate::scanner::Scanner;
use crate::symbols::GLOBAL;

#[derive(Clone, Copy)]
pub(super) struct Verdict {
    /// The file and line number, which stay the same from one reading to the next.
    written_at: (u32, u32),
    condition: Expression,
    holds: bool,
    /// Whether the block defines a symbol that its condition tests, as an include guard does. Such
    /// a verdict is never revised.
    is_guard: bool,
}

/// A condition whose block is still open.
struct Pending {
    verdict: usize,
    depth: usize,
    undefined: Vec<Rc<[u8]>>,
}

#[derive(Default)]
pub(super) struct Verdicts {
    /// The conditions' verdicts from the last reading of the source, in order.
    earlier: Vec<Verdict>,
    reached: Vec<Verdict>,
    pending: Vec<Pending>,
}

impl Verdicts {
    /// If any verdict was wrong: its line, and the verdicts to read the source again with.
    pub(super) fn revise(self, program: &mut Program) -> Option<(usize, Self)> {
        let mut verdicts = self.reached;
        let mut first_wrong = None;
        for verdict in verdicts.iter_mut().filter(|verdict| !verdict.is_guard) {
            if holds(verdict.condition, program) != verdict.holds {
                verdict.holds ^= true;
                first_wrong.get_or_insert(verdict.condition.line as usize);
            }
        }
        first_wrong.map(|line| (line, Self { earlier: verdicts, ..Self::default() }))
    }
}

fn holds(condition: Expression, program: &mut Program) -> bool {
    let condition = program.with_undefined_as_zero(condition);
    program.evaluate(condition).value.known().is_some_and(|value| value != 0)
}

impl Asm6809<'_, '_> {
    /// Returns whether `name` is a conditional directive.
    pub(super) fn conditional(&mut self, name: &str, scanner: Scanner) -> Outcome<bool> {
        let is_undecided = self.conditions.is_undecided();
        match name {
            "if" => {
                let depth = self.conditions.depth() + 1;
                let holds =
                    if self.conditions.is_active() { self.test(scanner, depth) } else { Ok(false) };
                self.conditions.open(matches!(holds, Ok(true)), &self.program);
                holds?;
            }
            "elsif" => {
                let holds = if is_undecided {
                    self.test(scanner, self.conditions.depth())
                } else {
                    Ok(false)
                };
                self.conditions.next_arm(matches!(holds, Ok(true)), &mut self.program);
                holds?;
            }
            "else" => self.conditions.next_arm(is_undecided, &mut self.program),
            "endif" => {
                self.find_guards();
                self.conditions.close(&mut self.program);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn test(&mut self, scanner: Scanner, depth: usize) -> Outcome<bool> {
        let ([condition], _) = self.numbers(scanner, false, "if condition")?;
        let line = &self.program.source.lines[self.program.line()];
        let written_at = (line.file, line.number);
        let verdict = self.verdicts.reached.len();
        let holds = match self.verdicts.earlier.get(verdict) {
            Some(earlier) if earlier.written_at == written_at && !earlier.is_guard => earlier.holds,
            _ => holds(condition, &mut self.program),
        };
        let symbols = &self.program.symbols;
        let undefined = self.program.terms_of(condition).iter().filter_map(|term| match *term {
            Term::Symbol(id, _) if symbols[id].definition.is_none() => {
                Some(symbols[id].name.clone())
            }
            _ => None,
        });
        self.verdicts.pending.push(Pending { verdict, depth, undefined: undefined.collect() });
        self.verdicts.reached.push(Verdict { written_at, condition, holds, is_guard: false });
        Ok(holds)
    }

    fn find_guards(&mut self) {
        let Verdicts { reached, pending, .. } = &mut self.verdicts;
        while let Some(closed) = pending.pop_if(|open| open.depth >= self.conditions.depth()) {
            let is_defined = |name: &Rc<[u8]>| {
                self.aliases.contains_key(&**name) || self.program.symbols.is_defined(name, GLOBAL)
            };
            reached[closed.verdict].is_guard = closed.undefined.iter().any(is_defined);
        }
    }
}
