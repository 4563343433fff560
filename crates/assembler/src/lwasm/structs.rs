//! Structs: named offsets, and instances that reserve space for them.

use std::collections::HashMap;
use std::rc::Rc;

use super::Lwasm;
use super::line::Fields;
use crate::expression::Term;
use crate::fault::{Fault, Outcome, Span, quote};
use crate::program::{Action, Extent, Program};
use crate::scanner::Word;
use crate::symbols::Binding;
use crate::value::{Binary, Value};

struct Field {
    /// A nested struct's fields are listed too, as `outer.inner`.
    path: Vec<u8>,
    offset: i64,
    /// Only a field that is a struct has a `sizeof`.
    struct_size: Option<i64>,
}

#[derive(Default)]
pub(super) struct Struct {
    name: Vec<u8>,
    line: usize,
    fields: Vec<Field>,
    size: i64,
}

#[derive(Default)]
pub(super) struct Structs {
    defined: HashMap<Vec<u8>, Rc<Struct>>,
    open: Option<Struct>,
}

impl Structs {
    pub(super) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub(super) fn check_closed(&self, program: &mut Program) {
        if let Some(open) = &self.open {
            let fault =
                Fault::new(Span::LINE, "this struct never ends", "close it with `endstruct`");
            program.faults.error(open.line, fault);
        }
    }
}

impl Lwasm<'_, '_> {
    pub(super) fn begin_struct(&mut self, name: Word) -> Outcome {
        self.label_is_used = true;
        let refuse = |cause: &str, remedy| Err(Fault::new(Span::LINE, cause, remedy));
        if self.structs.is_open() {
            return refuse(
                "a struct cannot be defined inside another",
                "define it first, and use it as a field",
            );
        }
        let line = self.program.line();
        self.structs.open = Some(Struct { name: name.text.to_vec(), line, ..Struct::default() });
        if name.text.is_empty() {
            refuse("the struct has no name", "put its name in column one")
        } else if self.structs.defined.contains_key(name.text) {
            refuse(&format!("struct {} is already defined", quote(name.text)), "rename one of them")
        } else {
            Ok(())
        }
    }

    pub(super) fn end_struct(&mut self, label: Word) -> Outcome {
        if !self.label_is_used {
            self.add_field(label, 0, None)?;
        }
        let stray = || Fault::new(Span::LINE, "no struct is open here", "remove this line");
        let done = Rc::new(self.structs.open.take().ok_or_else(stray)?);
        if done.name.is_empty() || self.structs.defined.contains_key(&done.name) {
            return Ok(());
        }
        self.structs.defined.insert(done.name.clone(), done.clone());
        self.define_fields(&done.name, &done, Term::Integer(0), Binding::Constant)
    }

    /// Inside a struct, turns a reservation into a field and refuses whatever emits bytes.
    pub(super) fn struct_member(&mut self, action: Action, fields: Fields) -> Outcome<Action> {
        match action {
            _ if !self.structs.is_open() => Ok(action),
            Action::Nothing | Action::Equate(_) => Ok(action),
            Action::Block { extent: extent @ Extent::Units(count, _), fill: None } => {
                self.program.known_now(count)?;
                let size = self.program.measure(extent, Value::Unknown).transpose()?;
                self.add_field(fields.label, size.unwrap_or(0).into(), None)
            }
            _ => Err(Fault::new(
                fields.operation.span,
                format!("{} cannot be used in a struct", quote(fields.operation.text)),
                "reserve fields with `rmb`, and close the struct with `endstruct`",
            )),
        }
    }

    pub(super) fn add_field(
        &mut self,
        name: Word,
        size: i64,
        nested: Option<&Struct>,
    ) -> Outcome<Action> {
        self.label_is_used = true;
        let Some(open) = &mut self.structs.open else { return Ok(Action::Nothing) };
        let offset = open.size;
        open.size = offset.saturating_add(size);
        if name.text.is_empty() {
            return Ok(Action::Field(offset as u16));
        }
        open.fields.push(Field {
            path: name.text.to_vec(),
            offset,
            struct_size: nested.map(|_| size),
        });
        for inner in nested.iter().flat_map(|nested| &nested.fields) {
            let path = [name.text, b".", &inner.path].concat();
            self.program.spent.text += path.len();
            self.program.spent.data += 1;
            self.program.check_limits()?;
            open.fields.push(Field { path, offset: offset.saturating_add(inner.offset), ..*inner });
        }
        Ok(Action::Field(offset as u16))
    }

    /// Returns `None` if the line's operation is not the name of a struct.
    pub(super) fn struct_instance(&mut self, fields: Fields) -> Outcome<Option<Action>> {
        let Some(layout) = self.structs.defined.get(fields.operation.text).cloned() else {
            return Ok(None);
        };
        if self.structs.is_open() {
            return self.add_field(fields.label, layout.size, Some(&layout)).map(Some);
        }
        if self.label_is_used {
            return Err(Fault::new(
                Span::LINE,
                "the instance has no name",
                "put its name in column one",
            ));
        }
        self.define_label(fields.label)?;
        self.define_fields(fields.label.text, &layout, self.program.here(), Binding::Label)?;
        let extent = Extent::Units(self.program.constant(layout.size), 1);
        Ok(Some(Action::Block { extent, fill: None }))
    }

    fn define_fields(
        &mut self,
        owner: &[u8],
        layout: &Struct,
        base: Term,
        binding: Binding,
    ) -> Outcome {
        for field in &layout.fields {
            let name = [owner, b".", &field.path].concat();
            self.define_derived(
                &name,
                binding,
                &[base, Term::Integer(field.offset), Term::Binary(Binary::Add)],
            )?;
            field.struct_size.map_or(Ok(()), |size| self.define_size(&name, size))?;
        }
        self.define_size(owner, layout.size)
    }

    fn define_size(&mut self, owner: &[u8], size: i64) -> Outcome {
        self.define_derived(
            &[b"sizeof{", owner, b"}"].concat(),
            Binding::Constant,
            &[Term::Integer(size)],
        )
    }

    fn define_derived(&mut self, name: &[u8], binding: Binding, terms: &[Term]) -> Outcome {
        self.program.spent.text += name.len();
        self.program.check_limits()?;
        let value = self.program.expression_of(terms, Span::LINE);
        self.define(Word { text: name, span: Span::LINE }, binding, value)
    }
}
