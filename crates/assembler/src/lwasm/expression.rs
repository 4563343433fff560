//! Parsing lwasm's expressions.

use super::Lwasm;
use super::pragma::Pragma;
use crate::expression::{Expression, Term};
use crate::fault::{Fault, Outcome, quote};
use crate::scanner::{Scanner, Word, parse_digits};
use crate::value::{Binary, Unary};

/// A higher level binds tighter.
fn operator(text: &[u8]) -> Option<(Binary, u8, usize)> {
    Some(match text {
        [b'&', b'&', ..] => (Binary::BothTrue, 1, 2),
        [b'|', b'|', ..] => (Binary::EitherTrue, 1, 2),
        [b'&', ..] => (Binary::And, 2, 1),
        [b'|' | b'!', ..] => (Binary::Or, 2, 1),
        [b'^', ..] => (Binary::Xor, 2, 1),
        [b'+', ..] => (Binary::Add, 3, 1),
        [b'-', ..] => (Binary::Subtract, 3, 1),
        [b'*', ..] => (Binary::Multiply, 4, 1),
        [b'/' | b'\\', ..] => (Binary::Divide, 4, 1),
        [b'%', ..] => (Binary::Remainder, 4, 1),
        _ => return None,
    })
}

pub(super) fn is_symbol_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'@' | b'?' | b'$')
}

/// Whether a run of symbol bytes is a name rather than a number.
pub(super) fn is_name(text: &[u8]) -> bool {
    match text {
        [] | [b'$', ..] | [b'@', b'0'..=b'9', ..] => false,
        [b'0'..=b'9', ..] => text.iter().any(|byte| matches!(byte, b'$' | b'@' | b'?')),
        _ => true,
    }
}

pub(super) fn check_symbol_name(name: Word) -> Outcome {
    if is_name(name.text)
        && name.text.iter().all(|&byte| is_symbol_byte(byte) || b"{}".contains(&byte))
    {
        return Ok(());
    }
    let remedy =
        "use letters, digits and `_.@?$`, and start with a letter; start a comment with `;`";
    Err(Fault::new(name.span, format!("{} cannot be a label", quote(name.text)), remedy))
}

impl Lwasm<'_, '_> {
    pub(super) fn expression(&mut self, scanner: &mut Scanner) -> Outcome<Expression> {
        self.skip_optional_blanks(scanner);
        let (first_term, start) = (self.program.terms.len(), scanner.position);
        self.operators(scanner, 0)?;
        Ok(self.program.expression_since(first_term, scanner.since(start).span))
    }

    pub(super) fn known_expression(&mut self, scanner: &mut Scanner) -> Outcome<i64> {
        let expression = self.expression(scanner)?;
        self.program.known_now(expression)
    }

    /// Blanks end an operand, except under `pragma newsource`.
    pub(super) fn skip_optional_blanks(&self, scanner: &mut Scanner) {
        if self.pragmas.has(Pragma::NewSource) {
            scanner.skip_blanks();
        }
    }

    /// Parses terms joined by operators above `level`.
    fn operators(&mut self, scanner: &mut Scanner, level: u8) -> Outcome {
        self.term(scanner)?;
        loop {
            self.skip_optional_blanks(scanner);
            let Some((operator, next_level, length)) =
                operator(scanner.rest()).filter(|found| found.1 > level)
            else {
                return Ok(());
            };
            scanner.position += length;
            self.operators(scanner, next_level)?;
            self.program.terms.push(Term::Binary(operator));
        }
    }

    fn term(&mut self, scanner: &mut Scanner) -> Outcome {
        self.skip_optional_blanks(scanner);
        let start = *scanner;
        let term = match scanner.next() {
            Some(b'(') => {
                scanner.nested(|scanner| self.operators(scanner, 0))?;
                return scanner.expect(")", "close the parenthesis, with no space inside it");
            }
            Some(b'+') => return scanner.nested(|scanner| self.term(scanner)),
            Some(sign @ (b'-' | b'~' | b'^')) => {
                scanner.nested(|scanner| self.term(scanner))?;
                Term::Unary(match sign {
                    b'-' => Unary::Negate,
                    _ if self.in_byte_operand => Unary::ComplementByte,
                    _ => Unary::Complement,
                })
            }
            Some(b'*') => self.program.here(),
            Some(b'.') if !scanner.peek().is_some_and(|byte| byte.is_ascii_alphanumeric()) => {
                self.program.here()
            }
            Some(direction @ (b'<' | b'>')) if !scanner.peek().is_some_and(is_symbol_byte) => {
                let points = &mut self.branch_points;
                let point = if direction == b'<' { &mut points.previous } else { &mut points.next };
                let id = *point.get_or_insert_with(|| self.program.symbols.anonymous(&[direction]));
                Term::Symbol(id, scanner.since(start.position).span)
            }
            Some(mark @ (b'\'' | b'"')) => Term::Integer(self.characters(mark, scanner)?),
            _ => {
                *scanner = start;
                self.symbol_or_number(scanner)?
            }
        };
        self.program.terms.push(term);
        Ok(())
    }

    /// `'c` or `"cc`, with an optional closing quote.
    fn characters(&self, mark: u8, scanner: &mut Scanner) -> Outcome<i64> {
        let is_m80_pair = self.pragmas.has(Pragma::M80Extensions)
            && !self.in_byte_operand
            && scanner.rest().get(1).is_some_and(u8::is_ascii_alphanumeric);
        let mut value = 0;
        for _ in 0..if mark == b'"' || is_m80_pair { 2 } else { 1 } {
            let missing =
                || scanner.expected("a character", "write `'c` for one, or `\"cc` for two");
            value = value << 8 | i64::from(scanner.peek().ok_or_else(missing)?);
            scanner.next();
        }
        scanner.position += usize::from(scanner.peek() == Some(mark));
        Ok(value)
    }

    fn symbol_or_number(&mut self, scanner: &mut Scanner) -> Outcome<Term> {
        let start = *scanner;
        if !is_name(scanner.take_while(is_symbol_byte).text) {
            *scanner = start;
            return number(scanner).map(Term::Integer);
        }
        if scanner.eat("{") {
            scanner.take_while(is_symbol_byte);
            scanner.expect("}", "write `sizeof{name}`")?;
        }
        let name = scanner.since(start.position);
        let scope = self.scope_of(name.text);
        Ok(Term::Symbol(self.program.symbols.refer(name.text, scope), name.span))
    }
}

fn number(scanner: &mut Scanner) -> Outcome<i64> {
    let start = *scanner;
    let prefix = match scanner.peek() {
        Some(b'$') => Some(16),
        Some(b'&') => Some(10),
        Some(b'@') => Some(8),
        Some(b'%') => Some(2),
        Some(b'0'..=b'9') => None,
        Some(b'<' | b'>') => {
            return Err(scanner
                .expected("a value", "for one byte of a word, write `word/256` or `word&255`"));
        }
        _ => {
            return Err(scanner
                .expected("a value", "write a number or symbol here; a space ends the operand"));
        }
    };
    scanner.position += usize::from(prefix.is_some());
    let is_negative = prefix.is_some() && scanner.eat("-");
    let digits = scanner.take_while(|byte| byte.is_ascii_alphanumeric()).text;
    let value = match (prefix, digits) {
        (Some(radix), _) => parse_digits(digits, radix),
        (_, [b'0', b'x' | b'X', digits @ ..] | [digits @ .., b'h' | b'H']) => {
            parse_digits(digits, 16)
        }
        (_, [digits @ .., b'o' | b'O' | b'q' | b'Q']) => parse_digits(digits, 8),
        (_, [digits @ .., b'b' | b'B']) => parse_digits(digits, 2),
        _ => parse_digits(digits, 10),
    };
    value.map(|value| if is_negative { value.wrapping_neg() } else { value }).ok_or_else(|| {
        let written = scanner.since(start.position);
        let cause = format!("{} is not a number", quote(written.text));
        Fault::new(written.span, cause, "write it like `31`, `$1F`, `%11111` or `@37`")
    })
}
