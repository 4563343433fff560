//! Splitting a line into label, operation and operand.

use crate::scanner::{Scanner, Word, is_blank, keyword};

#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub label: Word<'a>,
    pub operation: Word<'a>,
    /// A scanner at the start of the operand.
    pub operand: Scanner<'a>,
    /// Whether the line is blank, without even a comment.
    pub is_blank: bool,
}

fn starts_comment(text: &[u8]) -> bool {
    matches!(text.first(), Some(b'*' | b';' | b'#'))
}

impl<'a> Fields<'a> {
    pub(super) fn of(line: &'a [u8]) -> Self {
        let mut scanner = Scanner::new(line);
        let has_number = !scanner.take_while(|byte| byte.is_ascii_digit()).text.is_empty();
        if has_number && scanner.at_field_end() {
            scanner.next();
        } else {
            scanner.position = 0;
        }
        let is_indented = scanner.skip_blanks();
        let none = Word::default();
        let mut fields = Self {
            label: none,
            operation: none,
            operand: scanner,
            is_blank: scanner.peek().is_none(),
        };
        if starts_comment(scanner.rest()) {
            if !is_indented {
                return fields;
            }
        } else {
            let first = scanner.take_while(|byte| !is_blank(byte) && !matches!(byte, b':' | b'='));
            if scanner.eat(":") || scanner.peek() == Some(b'=') || !is_indented {
                fields.label = first;
                scanner.skip_blanks();
            } else {
                scanner = fields.operand;
            }
        }
        let start = scanner.position;
        let operation = if scanner.eat("=") { scanner.since(start) } else { scanner.take_field() };
        let is_pragma = || {
            let buffer = &mut [0; 20];
            matches!(
                keyword(operation.text, buffer),
                "*pragma" | "**pragma" | "*pragmapush" | "*pragmapop"
            )
        };
        if !starts_comment(operation.text) || is_pragma() {
            scanner.skip_blanks();
            fields.operation = operation;
            fields.operand = scanner;
        }
        fields
    }
}
