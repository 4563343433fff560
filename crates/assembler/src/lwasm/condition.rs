//! The directives of conditional assembly.

use super::Lwasm;
use super::expression::is_symbol_byte;
use super::pragma::Pragma;
use crate::fault::{Fault, Outcome, quote};
use crate::scanner::{Scanner, is_blank, keyword, parse_digits};

const OPENERS: [&str; 14] = [
    "if", "ifne", "ifeq", "ifgt", "ifge", "iflt", "ifle", "ifdef", "ifndef", "ifstr", "ifpragma",
    "ifopt", "ifp1", "ifp2",
];

impl Lwasm<'_, '_> {
    /// Returns whether `name` is such a directive.
    pub(super) fn conditional(&mut self, name: &str, scanner: &mut Scanner) -> Outcome<bool> {
        match name {
            "else" => self.conditions.next_arm(!self.conditions.is_active(), &mut self.program),
            "endc" | "endif" => self.conditions.close(&mut self.program),
            _ if OPENERS.contains(&name) => {
                let holds =
                    if self.conditions.is_active() { self.test(name, scanner) } else { Ok(false) };
                self.conditions.open(matches!(holds, Ok(true)), &self.program);
                holds?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A line that a false condition hides matters only for nesting.
    pub(super) fn skipped_line(&mut self, operation: &str) {
        if matches!(operation, "macro" | "macr") {
            self.reader.skip_macro(&self.program);
        }
        let outcome = self.conditional(operation, &mut Scanner::new(&[]));
        self.program.report(outcome.map(drop));
    }

    fn test(&mut self, name: &str, scanner: &mut Scanner) -> Outcome<bool> {
        Ok(match name {
            // lwasm reads the source once, so it assembles both `ifp1` and `ifp2` blocks.
            "ifp1" | "ifp2" => true,
            "ifdef" => self.is_any_defined(scanner)?,
            "ifndef" => !self.is_any_defined(scanner)?,
            "ifpragma" | "ifopt" => self.pragmas.holds(scanner.take_field())?,
            "ifstr" => compare_strings(&mut scanner.clone())?,
            _ => {
                let mut expression = self.expression(scanner)?;
                if self.pragmas.has(Pragma::UndefinedIsZero) {
                    expression = self.program.with_undefined_as_zero(expression);
                }
                let value = self.program.known_now(expression)?;
                match name {
                    "ifeq" => value == 0,
                    "ifgt" => value > 0,
                    "ifge" => value >= 0,
                    "iflt" => value < 0,
                    "ifle" => value <= 0,
                    _ => value != 0,
                }
            }
        })
    }

    fn is_any_defined(&mut self, scanner: &mut Scanner) -> Outcome<bool> {
        let mut is_any_defined = false;
        loop {
            let name =
                scanner.take_while(|byte| is_symbol_byte(byte) || b"{}".contains(&byte)).text;
            if name.is_empty() {
                return Err(scanner.expected("a symbol", "name the symbol to test"));
            }
            let scope = self.scope_of(name);
            is_any_defined |= self.program.symbols.is_defined(name, scope);
            if !scanner.eat("|") {
                return Ok(is_any_defined);
            }
        }
    }
}

/// `ifstr [i][p|s]eq|ne,[length,]a,b`: `i` ignores case, `p` takes prefixes and `s` suffixes.
fn compare_strings(scanner: &mut Scanner) -> Outcome<bool> {
    let written = scanner.take_while(|byte| byte.is_ascii_alphabetic());
    scanner.eat(",");
    let buffer = &mut [0; 20];
    let test = keyword(written.text, buffer);
    let (ignores_case, test) = test.strip_prefix('i').map_or((false, test), |test| (true, test));
    if !matches!(test, "eq" | "ne" | "peq" | "pne" | "seq" | "sne") {
        let cause = format!("unknown string test {}", quote(written.text));
        return Err(Fault::new(written.span, cause, "write, for example, `ifstr eq,\"\\1\",text`"));
    }
    let length = match test.len() {
        2 => usize::MAX,
        _ => parse_digits(string_argument(scanner), 10).unwrap_or(0) as usize,
    };
    let [left, right] = [(); 2].map(|()| {
        let text = string_argument(scanner);
        let length = length.min(text.len());
        if test.starts_with('s') { &text[text.len() - length..] } else { &text[..length] }
    });
    let is_equal = if ignores_case { left.eq_ignore_ascii_case(right) } else { left == right };
    Ok(is_equal == test.ends_with("eq"))
}

fn string_argument<'a>(scanner: &mut Scanner<'a>) -> &'a [u8] {
    let text = match scanner.peek() {
        Some(mark @ (b'"' | b'\'')) => {
            scanner.next();
            let text = scanner.take_while(|byte| byte != mark);
            scanner.next();
            text
        }
        _ => scanner.take_while(|byte| byte != b',' && !is_blank(byte)),
    };
    scanner.eat(",");
    text.text
}
