//! What is wrong with a line, and what to do about it.

use cyclescope_text as text;

use crate::limits;

/// A range of bytes in one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u16,
    pub end: u16,
}

impl Span {
    /// Stands for all of a line but the blanks around it.
    pub(crate) const LINE: Self = Self { start: 0, end: u16::MAX };

    pub(crate) fn new(start: usize, end: usize) -> Self {
        let clamp = |column| u16::try_from(column).unwrap_or(u16::MAX);
        Self { start: clamp(start), end: clamp(end) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Warning,
    Error,
    /// An error that stops assembly, since later errors would only follow from it.
    Fatal,
    /// A limit was reached, so no time may be spent on another attempt.
    Limit,
}

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub severity: Severity,
    pub span: Span,
    pub cause: String,
    pub remedy: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    pub(crate) fn new(span: Span, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, cause: cause.into(), remedy: remedy.into() }
    }

    pub(crate) fn limit(cause: impl Into<String>, remedy: &str) -> Self {
        Self::new(Span::LINE, cause, remedy).with(Severity::Limit)
    }

    pub(crate) fn with(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

/// Users' text in backticks, cut to a length that suits a message.
pub(crate) fn quote(text: &[u8]) -> String {
    let text = text::decode(text);
    match text.char_indices().nth(80) {
        Some((cut, _)) => format!("`{}...`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// The faults found so far, each with the index of its line.
#[derive(Debug, Default)]
pub(crate) struct Faults {
    pub errors: Vec<(usize, Fault)>,
    pub warnings: Vec<(usize, Fault)>,
    pub warnings_left_out: usize,
}

impl Faults {
    pub(crate) fn error(&mut self, line: usize, fault: Fault) {
        let is_same = |(at, other): &(usize, Fault)| *at == line && other.span == fault.span;
        let is_repeat = fault.severity == Severity::Error && self.errors.iter().any(is_same);
        if !self.is_final() && !is_repeat {
            self.errors.push((line, fault));
        }
    }

    pub(crate) fn warn(&mut self, line: usize, fault: Fault) {
        if self.warnings.len() < limits::REPORTED {
            self.warnings.push((line, fault.with(Severity::Warning)));
        } else {
            self.warnings_left_out += 1;
        }
    }

    /// Whether assembly must stop here.
    pub(crate) fn is_final(&self) -> bool {
        self.errors.len() >= limits::REPORTED
            || self.errors.last().is_some_and(|(_, fault)| fault.severity != Severity::Error)
    }

    pub(crate) fn reached_limit(&self) -> bool {
        self.errors.iter().any(|(_, fault)| fault.severity == Severity::Limit)
    }
}
