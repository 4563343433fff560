//! Macros, whose arguments are substituted as text.

use std::cell::Cell;

use super::Lwasm;
use super::line::Fields;
use crate::fault::{Fault, Outcome, Severity, Span};
use crate::limits;
use crate::scanner::{Scanner, Word, parse_digits};
use crate::symbols::Scope;

pub(super) struct Expansion {
    /// The macro's name, then its arguments.
    arguments: Vec<Vec<u8>>,
    pub scope: Cell<Scope>,
}

/// Copies a line of a macro's body, with the arguments put in.
pub(super) fn substitute(mut body: &[u8], expansion: &Expansion, line: &mut Vec<u8>) {
    let arguments = &expansion.arguments;
    let argument = |number: usize| arguments.get(number).map_or(&[][..], Vec::as_slice);
    while line.len() < limits::LINE_LENGTH {
        let mut length = 2;
        match *body {
            [] => return,
            [b'\\', digit @ b'0'..=b'9', ..] => line.extend(argument(usize::from(digit - b'0'))),
            [b'\\', b'*', ..] => line.extend(arguments[1..].join(&b',')),
            [b'\\', b'#', ..] => line.extend((arguments.len() - 1).to_string().bytes()),
            [b'{', b'0'..=b'9', ..] => {
                let digits = Scanner::new(&body[1..]).take_while(|byte| byte.is_ascii_digit()).text;
                line.extend(argument(parse_digits(digits, 10).unwrap_or(0) as usize));
                length = 1 + digits.len();
                length += usize::from(body.get(length) == Some(&b'}'));
            }
            [byte, ..] => {
                line.push(byte);
                length = 1;
            }
        }
        body = &body[length..];
    }
}

impl Lwasm<'_, '_> {
    pub(super) fn begin_macro(&mut self, name: Word, mut options: Scanner) -> Outcome {
        self.label_is_used = true;
        let hidden_in_listing = options.take_field().text.eq_ignore_ascii_case(b"noexpand");
        self.reader.begin_macro(&name.text.to_ascii_lowercase(), hidden_in_listing, &self.program)
    }

    pub(super) fn macro_body_line(&mut self, line: &[u8], operation: &str) -> Outcome {
        match operation {
            "endm" => {
                if self.conditions.is_active() {
                    self.start_scope();
                }
                self.reader.end_macro(&self.program)
            }
            "macro" | "macr" if self.conditions.is_active() => {
                let remedy = "close the one above with `endm` first";
                Err(Fault::new(Span::LINE, "a macro cannot be defined inside another", remedy)
                    .with(Severity::Fatal))
            }
            _ => {
                self.reader.record(line);
                Ok(())
            }
        }
    }

    /// Returns whether the line's operation is a macro.
    pub(super) fn call_macro(&mut self, fields: Fields) -> Outcome<bool> {
        let Fields { label, operation: Word { text: name, .. }, operand: mut scanner, .. } = fields;
        let Some(called) = self.reader.find_macro(&name.to_ascii_lowercase()) else {
            return Ok(false);
        };
        let mut arguments = vec![name.to_vec()];
        while !scanner.at_field_end() {
            let mut argument = Vec::new();
            while !scanner.at_field_end() && !scanner.eat(",") {
                scanner.position += usize::from(matches!(scanner.rest(), [b'\\', _, ..]));
                argument.extend(scanner.next());
            }
            arguments.push(argument);
        }
        self.warn_of_cut_arguments(scanner);
        self.program.spent.data += arguments.len();
        // The label belongs to the caller's scope.
        if !self.label_is_used {
            let defined = self.define_label(label);
            self.program.report(defined);
        }
        let expansion = Expansion { arguments, scope: Cell::new(self.new_scope()) };
        self.reader.expand(called, name, expansion, &mut self.program)?;
        Ok(true)
    }
}
