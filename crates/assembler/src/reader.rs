//! Feeding a dialect its lines, through includes and macros.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use cyclescope_text as text;

use crate::fault::{Fault, Outcome, Severity, Span, quote};
use crate::files::{File, Finder};
use crate::program::{Action, Program};
use crate::source::{Call, Line};
use crate::{limits, spaces};

/// Consecutive lines: a file, or the body of a macro.
#[derive(Clone)]
struct Body {
    text: Rc<[u8]>,
    file: u32,
    base_number: u32,
}

#[derive(Clone)]
pub(crate) struct Macro {
    body: Body,
    hidden_in_listing: bool,
}

/// A macro whose `endm` is still to come.
struct OpenMacro {
    /// `None` if the body is to be thrown away.
    name: Option<Vec<u8>>,
    line: usize,
    text: Vec<u8>,
    hidden_in_listing: bool,
}

struct Frame<A> {
    body: Body,
    position: usize,
    number: u32,
    call: Option<u32>,
    /// An include shares the arguments of the macro that it is in.
    arguments: Option<Rc<A>>,
    is_macro: bool,
}

/// `A` is what the dialect keeps for each macro expansion.
pub(crate) struct Reader<'a, 'b, A> {
    finder: &'a mut Finder<'b>,
    frames: Vec<Frame<A>>,
    file_indexes: HashMap<Rc<Path>, u32>,
    macros: HashMap<Vec<u8>, Macro>,
    open_macro: Option<OpenMacro>,
}

impl<'a, 'b, A> Reader<'a, 'b, A> {
    pub(crate) fn new(main: &File, finder: &'a mut Finder<'b>, program: &mut Program) -> Self {
        let (file_indexes, macros) = Default::default();
        let mut reader =
            Self { finder, frames: Vec::new(), file_indexes, macros, open_macro: None };
        let file = reader.file_index(main, program);
        let body = Body { text: main.text.clone(), file, base_number: 0 };
        reader.enter(body, None, None, false);
        reader
    }

    /// Puts the next line in `line` and opens its statement. `expand` copies a line of a macro.
    pub(crate) fn next_line(
        &mut self,
        program: &mut Program,
        line: &mut Vec<u8>,
        expand: impl Fn(&[u8], &A, &mut Vec<u8>),
    ) -> bool {
        while !program.faults.is_final() {
            let Some(frame) = self.frames.last_mut() else { break };
            let Some((written, rest)) = text::split_line(&frame.body.text[frame.position..]) else {
                self.frames.pop();
                continue;
            };
            frame.position = frame.body.text.len() - rest.len();
            frame.number += 1;
            line.clear();
            match &frame.arguments {
                Some(arguments) if frame.is_macro => expand(written, arguments, line),
                _ => line.extend_from_slice(written),
            }
            let is_too_long = line.len() >= limits::LINE_LENGTH;
            line.truncate(if is_too_long { 80 } else { line.len() });
            spaces::make_plain(line, program.dialect);
            let all_text = &mut program.source.all_text;
            let text = all_text.len() as u32..(all_text.len() + line.len()) as u32;
            all_text.extend_from_slice(line);
            let file = frame.body.file;
            let number = frame.number;
            let call = frame.call;
            program.open(Line { text, file, number, call });
            program.spent.text += written.len().max(line.len());
            if is_too_long {
                let cause = format!("the line passes the limit of {} bytes", limits::LINE_LENGTH);
                let remedy = "split it, or check that this is assembly source";
                program.report(Err(Fault::limit(cause, remedy)));
            }
            program.report(program.check_limits());
            return !program.faults.is_final();
        }
        if let Some(open_macro) = self.open_macro.take() {
            let fault = Fault::new(Span::LINE, "this macro never ends", "close it with `endm`");
            program.faults.error(open_macro.line, fault.with(Severity::Fatal));
        }
        false
    }

    /// Ignores all further input.
    pub(crate) fn stop(&mut self) {
        self.frames.clear();
    }

    /// The arguments of the macro that the current line came from.
    pub(crate) fn arguments(&self) -> Option<&Rc<A>> {
        self.frames.last()?.arguments.as_ref()
    }

    pub(crate) fn include(&mut self, name: &[u8], span: Span, program: &mut Program) -> Outcome {
        let (file, index) = self.find(name, span, program)?;
        // A file may include itself under a condition, so only the depth proves a loop.
        if self.frames.len() >= limits::NESTING {
            let cause = format!("includes nest deeper than the limit of {}", limits::NESTING);
            return Err(Fault::limit(cause, "break the loop in which this file includes itself"));
        }
        let call = Call {
            line: program.line(),
            macro_name: None,
            base_number: 0,
            written_at: None,
            listed_at: None,
        };
        program.source.calls.push(call);
        let body = Body { text: file.text, file: index, base_number: 0 };
        self.enter(
            body,
            program.source.calls.len().checked_sub(1),
            self.arguments().cloned(),
            false,
        );
        Ok(())
    }

    pub(crate) fn binary(
        &mut self,
        name: &[u8],
        span: Span,
        program: &mut Program,
    ) -> Outcome<Action> {
        Ok(Action::Bytes(self.find(name, span, program)?.0.bytes))
    }

    fn find(&mut self, name: &[u8], span: Span, program: &mut Program) -> Outcome<(File, u32)> {
        if name.is_empty() {
            return Err(Fault::new(span, "the file name is missing", "name a file, in quotes"));
        }
        let source = &program.source;
        let including = &source.files[source.lines[program.line()].file as usize];
        let file = self.finder.find(name, span, [including, &source.files[0]])?;
        // Finding a file takes work for its whole path, so that counts towards the limit on text.
        program.spent.text += name.len() + file.path.as_os_str().len();
        let index = self.file_index(&file, program);
        Ok((file, index))
    }

    fn file_index(&mut self, file: &File, program: &mut Program) -> u32 {
        *self.file_indexes.entry(file.path.clone()).or_insert_with(|| {
            program.source.files.push(file.path.to_path_buf());
            program.source.files.len() as u32 - 1
        })
    }

    fn enter(&mut self, body: Body, call: Option<usize>, arguments: Option<Rc<A>>, is_macro: bool) {
        let number = body.base_number;
        let call = call.map(|call| call as u32);
        self.frames.push(Frame { body, position: 0, number, call, arguments, is_macro });
    }

    /// Starts to record a macro, even on failure, so that its body is not assembled.
    pub(crate) fn begin_macro(
        &mut self,
        name: &[u8],
        hidden_in_listing: bool,
        program: &Program,
    ) -> Outcome {
        let is_taken = self.macros.contains_key(name);
        let kept = (!name.is_empty() && !is_taken).then(|| name.to_vec());
        self.open_macro = Some(OpenMacro {
            name: kept,
            line: program.line(),
            text: Vec::new(),
            hidden_in_listing,
        });
        if name.is_empty() {
            Err(Fault::new(Span::LINE, "the macro has no name", "put its name in column one"))
        } else if is_taken {
            let cause = format!("macro {} is already defined", quote(name));
            Err(Fault::new(Span::LINE, cause, "rename one of them"))
        } else {
            Ok(())
        }
    }

    /// Passes over a macro that a false condition hides.
    pub(crate) fn skip_macro(&mut self, program: &Program) {
        let line = program.line();
        self.open_macro =
            Some(OpenMacro { name: None, line, text: Vec::new(), hidden_in_listing: false });
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.open_macro.is_some()
    }

    pub(crate) fn record(&mut self, line: &[u8]) {
        if let Some(open_macro) = &mut self.open_macro {
            open_macro.text.extend_from_slice(line);
            open_macro.text.push(b'\n');
        }
    }

    pub(crate) fn end_macro(&mut self, program: &Program) -> Outcome {
        let stray = || Fault::new(Span::LINE, "`endm` without `macro`", "remove it");
        let OpenMacro { name, line, text, hidden_in_listing } =
            self.open_macro.take().ok_or_else(stray)?;
        let start = &program.source.lines[line];
        let body = Body { text: text.into(), file: start.file, base_number: start.number };
        self.macros.extend(name.map(|name| (name, Macro { body, hidden_in_listing })));
        Ok(())
    }

    pub(crate) fn find_macro(&self, name: &[u8]) -> Option<Macro> {
        self.macros.get(name).cloned()
    }

    pub(crate) fn expand(
        &mut self,
        called: Macro,
        name: &[u8],
        arguments: A,
        program: &mut Program,
    ) -> Outcome {
        if self.frames.len() >= limits::NESTING {
            let cause = format!("macros nest deeper than the limit of {}", limits::NESTING);
            return Err(Fault::limit(cause, "end the recursion with a condition"));
        }
        let line = program.line();
        let outer = program.source.call(line);
        let call = Call {
            line,
            macro_name: Some(name.into()),
            base_number: called.body.base_number,
            written_at: outer.and_then(|outer| outer.written_at).or(Some(line)),
            listed_at: outer
                .and_then(|outer| outer.listed_at)
                .or(called.hidden_in_listing.then_some(line)),
        };
        program.source.calls.push(call);
        let call = program.source.calls.len().checked_sub(1);
        self.enter(called.body, call, Some(Rc::new(arguments)), true);
        Ok(())
    }
}
