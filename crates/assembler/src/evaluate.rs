//! Building a program's expressions, and evaluating them without recursion.

use crate::expression::{Evaluation, Expression, Memo, Obstacle, Reason, Suspended, Term};
use crate::fault::{Fault, Span, quote};
use crate::program::Program;
use crate::value::{SymbolId, Value, Variable};
use crate::{Dialect, limits};

impl Program {
    /// The expression made of the terms pushed since there were `start`.
    pub(crate) fn expression_since(&self, start: usize, span: Span) -> Expression {
        let line = self.statements.len().saturating_sub(1) as u32;
        Expression { start: start as u32, end: self.terms.len() as u32, line, span }
    }

    pub(crate) fn expression_of(&mut self, terms: &[Term], span: Span) -> Expression {
        self.terms.extend_from_slice(terms);
        self.expression_since(self.terms.len() - terms.len(), span)
    }

    pub(crate) fn constant(&mut self, value: i64) -> Expression {
        self.expression_of(&[Term::Integer(value)], Span::LINE)
    }

    /// The term for `*`.
    pub(crate) fn here(&self) -> Term {
        Term::Address(self.line() as u32)
    }

    pub(crate) fn terms_of(&self, expression: Expression) -> &[Term] {
        &self.terms[expression.start as usize..expression.end as usize]
    }

    /// A copy in which the symbols that are not defined so far are zero.
    pub(crate) fn with_undefined_as_zero(&mut self, expression: Expression) -> Expression {
        let start = self.terms.len();
        for index in expression.start..expression.end {
            self.terms.push(match self.terms[index as usize] {
                Term::Symbol(id, _) if self.symbols[id].definition.is_none() => Term::Integer(0),
                term => term,
            });
        }
        Expression { line: expression.line, ..self.expression_since(start, expression.span) }
    }

    pub(crate) fn evaluate(&mut self, mut current: Expression) -> Evaluation {
        let mut obstacle = None;
        // Past the limit on work every value is unknown. The next check of the limits reports that.
        if self.spent.steps > limits::STEPS {
            return Evaluation { value: Value::Unknown, obstacle };
        }
        loop {
            if current.start == current.end {
                let value = self.pop();
                let evaluation =
                    Evaluation { value, obstacle: obstacle.filter(|_| value.known().is_none()) };
                let Some(outer) = self.stacks.suspended.pop() else { return evaluation };
                self.symbols[outer.awaited].memo = Memo::Found { epoch: self.epoch, evaluation };
                self.stacks.values.push(value);
                current = outer.remaining;
                obstacle = outer.obstacle.or(evaluation.obstacle);
                continue;
            }
            let term = self.terms[current.start as usize];
            current.start += 1;
            self.spent.steps += 1;
            let blame = |reason, span| Some(Obstacle { reason, line: current.line, span });
            let (value, blamed) = match term {
                Term::Integer(value) => (Value::Integer(value), None),
                Term::Real(value) => (Value::Real(value), None),
                Term::Address(line) => {
                    let address = self.statements[line as usize].address;
                    let is_unplaced = address.known().is_none();
                    (address, blame(Reason::Unplaced, current.span).filter(|_| is_unplaced))
                }
                Term::Symbol(id, span) => {
                    match (self.symbols[id].definition, self.symbols[id].memo) {
                        (None, _) => {
                            (Value::of(Variable::Symbol(id)), blame(Reason::Undefined(id), span))
                        }
                        (_, Memo::InProgress) => {
                            (Value::Unknown, blame(Reason::Circular(id), span))
                        }
                        (_, Memo::Found { epoch, evaluation })
                            if self.is_fresh(epoch, evaluation) =>
                        {
                            (evaluation.value, evaluation.obstacle)
                        }
                        (Some(definition), _) => {
                            self.symbols[id].memo = Memo::InProgress;
                            self.stacks.suspended.push(Suspended {
                                remaining: current,
                                awaited: id,
                                obstacle,
                            });
                            current = definition;
                            obstacle = None;
                            continue;
                        }
                    }
                }
                Term::Unary(operator) => (self.pop().unary(operator), None),
                Term::Binary(operator) => {
                    let (right, left) = (self.pop(), self.pop());
                    let value = left.binary(operator, right);
                    let failed =
                        value == Value::Unknown && left.known().and(right.known()).is_some();
                    (value, blame(Reason::DivisionByZero, current.span).filter(|_| failed))
                }
                Term::Choose => {
                    let that = self.pop();
                    let this = self.pop();
                    let condition = self.pop();
                    let choose = |condition| if condition != 0 { this } else { that };
                    (condition.known().map_or(Value::Unknown, choose), None)
                }
            };
            obstacle = obstacle.or(blamed);
            self.stacks.values.push(match (value, self.dialect) {
                (Value::Integer(wide), Dialect::Lwasm) => Value::Integer((wide as i32).into()),
                _ => value,
            });
        }
    }

    fn pop(&mut self) -> Value {
        self.stacks.values.pop().unwrap_or(Value::Unknown)
    }

    /// Whether a cached value is still right. It is not once addresses may have moved, or once the
    /// undefined symbol that blocked it has been defined.
    fn is_fresh(&self, epoch: u32, evaluation: Evaluation) -> bool {
        epoch == self.epoch
            && match evaluation.obstacle.map(|obstacle| obstacle.reason) {
                Some(Reason::Undefined(id)) => self.symbols[id].definition.is_none(),
                _ => true,
            }
    }

    /// The value of an expression that decides how the following lines are read.
    pub(crate) fn known_now(&mut self, expression: Expression) -> Result<i64, Fault> {
        let Evaluation { value, obstacle } = self.evaluate(expression);
        self.check_limits()?;
        value.known().ok_or_else(|| {
            let cause = match obstacle {
                Some(Obstacle { reason: Reason::Undefined(id), .. }) => {
                    format!("{} is not defined before this line", quote(&self.symbols[id].name))
                }
                Some(Obstacle { reason: Reason::Unplaced, .. }) | None => {
                    "this depends on an address that is not settled yet".into()
                }
                Some(obstacle) => return Fault { span: expression.span, ..self.explain(obstacle) },
            };
            let remedy =
                "this value is needed at once: define what it uses further up, or with `-D`";
            Fault::new(expression.span, cause, remedy)
        })
    }

    /// The value once the whole program is laid out. If there is none, reports why.
    pub(crate) fn final_value(&mut self, expression: Expression) -> Option<i64> {
        let Evaluation { value, obstacle } = self.evaluate(expression);
        if let Some(obstacle) = obstacle {
            // One broken `org` leaves every later address unknown, and has been reported.
            let follows_from_error =
                matches!(obstacle.reason, Reason::Unplaced) && !self.faults.errors.is_empty();
            let is_reported = |(line, fault): &(usize, Fault)| {
                (*line, fault.span) == (obstacle.line as usize, obstacle.span)
            };
            if !follows_from_error
                && !self.faults.is_final()
                && !self.faults.errors.iter().any(is_reported)
            {
                let fault = self.explain(obstacle);
                self.faults.error(obstacle.line as usize, fault);
            }
        }
        value.known()
    }

    /// Like lwasm, lets a definition use an undefined symbol, as long as nothing uses the result.
    pub(crate) fn equated_value(&mut self, expression: Expression) -> Option<i64> {
        match (self.dialect, self.evaluate(expression)) {
            (_, Evaluation { value, obstacle: None }) => value.known(),
            (
                Dialect::Lwasm,
                Evaluation {
                    obstacle: Some(Obstacle { reason: Reason::Undefined(_), .. }), ..
                },
            ) => None,
            _ => self.final_value(expression),
        }
    }

    fn explain(&self, obstacle: Obstacle) -> Fault {
        let name = |id: SymbolId| quote(&self.symbols[id].name);
        let (cause, remedy) = match obstacle.reason {
            Reason::Undefined(id) => {
                (format!("undefined symbol {}", name(id)), self.symbols.advice(id))
            }
            Reason::Circular(id) => (
                format!("circular definition: {} depends on itself", name(id)),
                "give one of the symbols in the loop a value of its own".into(),
            ),
            Reason::DivisionByZero => ("division by zero".into(), "check the divisor".into()),
            Reason::Unplaced => (
                "circular layout: this address depends on a size or origin that depends on it"
                    .into(),
                "base each `org` and count on earlier labels".into(),
            ),
        };
        Fault::new(obstacle.span, cause, remedy)
    }
}
