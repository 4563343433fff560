//! A position in one line of source.

use crate::fault::{Fault, Outcome, Span, quote};
use crate::limits;

#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    line: &'a [u8],
    pub position: usize,
    depth: usize,
}

/// A word of the line, and where it is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Word<'a> {
    pub text: &'a [u8],
    pub span: Span,
}

pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0B | 0x0C)
}

/// The value of `digits`, wrapping around, if there are some and all are valid.
pub(crate) fn parse_digits(digits: &[u8], radix: u32) -> Option<i64> {
    digits.first()?;
    digits.iter().try_fold(0_i64, |value, &digit| {
        let digit = char::from(digit).to_digit(radix)?;
        Some(value.wrapping_mul(radix.into()).wrapping_add(digit.into()))
    })
}

/// A short name in lower case, to match against keywords. A long one becomes empty.
pub(crate) fn keyword<'a>(name: &[u8], buffer: &'a mut [u8; 20]) -> &'a str {
    let Some(folded) = buffer.get_mut(..name.len()) else { return "" };
    folded.copy_from_slice(name);
    folded.make_ascii_lowercase();
    str::from_utf8(folded).unwrap_or("")
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(line: &'a [u8]) -> Self {
        Self { line, position: 0, depth: 0 }
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.line[self.position..]
    }

    pub(crate) fn peek(&self) -> Option<u8> {
        self.line.get(self.position).copied()
    }

    pub(crate) fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.position += 1)
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text.as_bytes());
        self.position += if found { text.len() } else { 0 };
        found
    }

    pub(crate) fn expect(&mut self, text: &str, remedy: &str) -> Outcome {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"), remedy)) }
    }

    pub(crate) fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Word<'a> {
        let start = self.position;
        self.position += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
        self.since(start)
    }

    pub(crate) fn take_field(&mut self) -> Word<'a> {
        self.take_while(|byte| !is_blank(byte))
    }

    /// Returns whether there were any.
    pub(crate) fn skip_blanks(&mut self) -> bool {
        !self.take_while(is_blank).text.is_empty()
    }

    pub(crate) fn at_field_end(&self) -> bool {
        self.peek().is_none_or(is_blank)
    }

    pub(crate) fn since(&self, start: usize) -> Word<'a> {
        let text = self.line[start..self.position].trim_ascii_end();
        let span = Span::new(start, start + text.len());
        Word { text: &self.line[start..self.position], span }
    }

    /// The fault that `what` was expected here.
    pub(crate) fn expected(&self, what: &str, remedy: &str) -> Fault {
        let next = { *self }.take_field();
        let found = match self.peek() {
            None => "the end of the line".into(),
            Some(byte) if is_blank(byte) => "a space".into(),
            Some(_) => quote(next.text),
        };
        Fault::new(next.span, format!("expected {what}, found {found}"), remedy)
    }

    pub(crate) fn unended_string(&self, start: Scanner) -> Fault {
        let remedy = "end it with the character that it starts with";
        Fault::new(self.since(start.position).span, "the string never ends", remedy)
    }

    /// Runs a recursive step of a parser, refusing to go deep enough to exhaust the stack.
    pub(crate) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= limits::EXPRESSION_DEPTH {
            let cause = format!("the expression nests deeper than the limit of {}", self.depth);
            return Err(Fault::limit(cause, "name parts of it with `equ`"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
