//! Following each emitted value back to the labels that it was made from.

use cyclescope_text as text;

use crate::emit::{Output, Use};
use crate::expression::{Expression, Term};
use crate::program::Program;
use crate::relocation::{Anchor, Dependence, Part, Relocation, Relocations, Traced};
use crate::symbols::SymbolKind;
use crate::value::{SymbolId, Value};

/// `symbols` are those that the assembly lists.
pub(crate) fn relocations(program: &Program, output: &Output, symbols: &[SymbolId]) -> Relocations {
    let mut tracer = Tracer { program, symbols: vec![None; program.symbols.len()] };
    let mut relocations = Relocations::default();
    for operand in &output.operands {
        let row = &output.rows[operand.line];
        let start = usize::from(row.address) + operand.offset;
        let dependence = tracer.trace(operand.value).finished();
        let (address, length) = (start as u16, operand.length.try_into().unwrap_or(u16::MAX));
        match operand.usage {
            Use::Alignment => {
                let step = tracer.trace(operand.value).value.known();
                let step = step.and_then(|step| step.try_into().ok());
                relocations.padding.push((start..start + operand.length, step));
            }
            Use::Count if dependence.base.is_some() || !dependence.others.is_empty() => {
                relocations.padding.push((start..start + operand.length, None));
            }
            Use::Count => {}
            _ if dependence.is_none() || !row.emits() => {}
            Use::Value => relocations.values.push(Relocation { address, length, dependence }),
            Use::Scrambled => {
                let dependence = dependence.without_base();
                relocations.values.push(Relocation { address, length, dependence });
            }
        }
    }
    for &id in symbols.iter().filter(|&&id| program.symbols[id].kind() == SymbolKind::Constant) {
        tracer.resolve(vec![id]);
        if let Some((anchor, Part::Whole)) = tracer.symbol(id).finished().base {
            let name = text::decode(&program.symbols[id].name).into_owned();
            relocations.constants.push((name, anchor));
        }
    }
    relocations
}

struct Tracer<'a> {
    program: &'a Program,
    /// By symbol, once it has been reached.
    symbols: Vec<Option<Traced>>,
}

impl Tracer<'_> {
    fn trace(&mut self, expression: Expression) -> Traced {
        self.resolve(self.unreached(expression));
        self.evaluate(expression)
    }

    fn unreached(&self, expression: Expression) -> Vec<SymbolId> {
        let symbol = |term: &Term| match *term {
            Term::Symbol(id, _) if self.symbols[id.0 as usize].is_none() => Some(id),
            _ => None,
        };
        self.program.terms_of(expression).iter().filter_map(symbol).collect()
    }

    /// Traces symbols after those that they use. A chain of `set` lines may be too long to recurse.
    fn resolve(&mut self, symbols: Vec<SymbolId>) {
        let mut pending = Vec::from_iter(symbols.into_iter().map(|id| (id, false)));
        while let Some((id, is_ready)) = pending.pop() {
            let (entry, index) = (&self.program.symbols[id], id.0 as usize);
            let Some(definition) = entry.definition else { continue };
            if is_ready {
                let mut traced = self.evaluate(definition);
                if entry.is_global_label()
                    && let Some(address) = traced.value.known()
                {
                    let name = Some(text::decode(&entry.name).as_ref().into());
                    let anchor = Anchor { address: address as u16, name };
                    traced = Traced::new(traced.value, Dependence::on(anchor));
                }
                self.symbols[index] = Some(traced);
            } else if self.symbols[index].is_none() {
                self.symbols[index] = Some(unknown());
                pending.push((id, true));
                pending.extend(self.unreached(definition).into_iter().map(|id| (id, false)));
            }
        }
    }

    fn symbol(&self, id: SymbolId) -> Traced {
        self.symbols[id.0 as usize].clone().unwrap_or_else(unknown)
    }

    fn evaluate(&self, expression: Expression) -> Traced {
        let mut stack = Vec::new();
        for &term in self.program.terms_of(expression) {
            let mut pop = || stack.pop().unwrap_or_else(unknown);
            let traced = match term {
                Term::Integer(value) => Traced::new(Value::Integer(value), Dependence::default()),
                Term::Real(value) => Traced::new(Value::Real(value), Dependence::default()),
                Term::Symbol(id, _) => self.symbol(id),
                Term::Address(line) => {
                    let value = self.program.statements[line as usize].address;
                    let anchor = Anchor { address: value.known().unwrap_or(0) as u16, name: None };
                    Traced::new(value, Dependence::on(anchor))
                }
                Term::Unary(operator) => pop().unary(operator),
                Term::Binary(operator) => {
                    let right = pop();
                    pop().binary(operator, right)
                }
                Term::Choose => {
                    let [that, this, condition] = [pop(), pop(), pop()];
                    let chosen = if condition.value.known() == Some(0) { that } else { this };
                    match condition.dependence.is_none() {
                        true => chosen,
                        false => Traced::mixed(chosen.value, [chosen, condition]),
                    }
                }
            };
            stack.push(traced);
        }
        stack.pop().unwrap_or_else(unknown)
    }
}

fn unknown() -> Traced {
    Traced::new(Value::Unknown, Dependence::default())
}
