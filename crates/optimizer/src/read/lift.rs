//! Turning instructions into lines, with the names that their source gives them.

use std::collections::BTreeMap;

use cyclescope_image::SymbolKind;
use cyclescope_m6809::{Flow, IndexForm, Instruction, Operand, Operation, Register};

use super::extent::{Extent, can_be_rewritten};
use super::subject::Subject;
use crate::code::line::{Arg, Label, Line, condition};
use crate::code::names::Names;
use crate::code::value::{NameKind, Value};
use crate::source::fields::{SourceLine, is_local};
use crate::source::listing::{LabelPlace, LabelText, Listing, Origin};

/// The most instructions of other code that are copied into a routine.
const MAX_COPIED: usize = 80;

pub(crate) struct Lifter<'a> {
    pub(crate) subject: &'a Subject<'a>,
    pub(crate) names: Names,
    pub(crate) listing: Listing,
}

impl Lifter<'_> {
    /// The routine's own lines. Its entries get the first labels.
    pub(crate) fn routine(&mut self, extent: &Extent) -> Vec<Line> {
        let subject = self.subject;
        self.listing.labels.resize(extent.entries.len(), Vec::new());
        let own = Vec::from_iter(
            extent.parts.iter().filter(|own| !own.is_kept).map(|own| own.instruction),
        );
        let labels = self.branch_labels(&own);
        let (mut lines, mut previous) = (Vec::<Line>::new(), None);
        for part in &extent.parts {
            let (address, length) = (part.instruction.address, u16::from(part.instruction.length));
            let place = subject.place_of(address);
            let between = place.zip(previous).map(|((file, index), earlier)| {
                (earlier + 1..index).filter_map(move |at| subject.line((file, at), false))
            });
            let between = Vec::from_iter(between.into_iter().flatten());
            let is_new_line = std::mem::replace(&mut previous, place.map(|own| own.1)) != previous;
            if part.is_kept {
                let text = between
                    .into_iter()
                    .chain(place.filter(|_| is_new_line).and_then(|own| subject.line(own, false)));
                let (start, earlier) = match lines.pop_if(|line| line.is_kept()).map(|line| line.op)
                {
                    Some(crate::code::line::Op::Kept { address, length }) => (address, length),
                    _ => (address, 0),
                };
                self.listing.kept.entry(start).or_default().extend(text.map(|own| own.bytes));
                lines.push(Line::kept(start, earlier + length));
                continue;
            }
            let is_label =
                |own: &SourceLine| own.label_name().is_some() && own.operation.is_empty();
            let (own_lines, above): (Vec<_>, Vec<_>) = between.into_iter().partition(is_label);
            let mut texts = Vec::from_iter(own_lines.into_iter().filter_map(|own| {
                Some(LabelText { name: own.label_name()?, place: LabelPlace::OwnLine(own.bytes) })
            }));
            texts.extend(self.label_texts(&part.instruction, lines.is_empty()));
            let entry =
                extent.entries.iter().position(|&own| own == address).map(|own| own as Label);
            for label in entry.into_iter().chain(labels.get(&address).copied()) {
                self.listing.labels[usize::from(label)].clone_from(&texts);
                lines.push(Line { origin: Some(label), ..Line::label(label) });
            }
            lines.push(self.line(
                &part.instruction,
                &labels,
                above.into_iter().map(|own| own.bytes).collect(),
            ));
            lines
                .last()
                .and_then(|line| self.pointer_in(line))
                .inspect(|&address| self.names.note_own_address(address));
        }
        let range = extent.addresses();
        if lines.last().is_some_and(Line::falls_through) {
            lines.push(Line::kept(range.end as u16, 0));
        }
        self.listing.own_count = self.listing.origins.len();
        self.listing.place = subject
            .place_of(range.start as u16)
            .zip(previous)
            .map(|((file, first), last)| (file.into(), first..last + 1));
        lines
    }

    /// The lines of the code at an address, if they would do the same in another place.
    pub(crate) fn copy_of(&mut self, start: u16) -> Option<Vec<Line>> {
        let subject = self.subject;
        let reached = subject.reached(start, false);
        let ordered =
            Vec::from_iter(reached.range(start..).chain(reached.range(..start)).map(|own| *own.1));
        (ordered.len() <= MAX_COPIED && subject.loaded.contains(start)).then_some(())?;
        let mut labels = self.branch_labels(&ordered);
        labels.entry(start).or_insert_with(|| self.new_label());
        let mut lines = Vec::new();
        for (index, instruction) in ordered.iter().enumerate() {
            let is_constant = (instruction.address..instruction.end())
                .all(|at| subject.surroundings.constants.contains(at));
            (is_constant && can_be_rewritten(subject, instruction)).then_some(())?;
            if let Some(&label) = labels.get(&instruction.address) {
                self.listing.labels[usize::from(label)] = self.label_texts(instruction, true);
                lines.push(Line { origin: Some(label), ..Line::label(label) });
            }
            let line = self.line(instruction, &labels, Vec::new());
            let mut names = line
                .arg
                .value()
                .into_iter()
                .flat_map(Value::terms)
                .map(|own| self.names.text(own.0));
            (!names.any(|own| {
                own.contains(['@', '?']) || own.starts_with('*') || is_numeric_label(own)
            }))
            .then_some(())?;
            self.pointer_in(&line).inspect(|&address| self.names.note_own_address(address));
            lines.push(line);
            if line.falls_through()
                && ordered.get(index + 1).is_none_or(|next| next.address != instruction.end())
            {
                lines.push(Line::jump(*labels.get(&instruction.end())?));
            }
        }
        Some(lines).filter(|own| !own.is_empty())
    }

    fn new_label(&mut self) -> Label {
        self.listing.labels.push(Vec::new());
        (self.listing.labels.len() - 1) as Label
    }

    /// A label for each of some instructions that one of them branches to.
    fn branch_labels(&mut self, instructions: &[Instruction]) -> BTreeMap<u16, Label> {
        let mut labels = BTreeMap::new();
        for instruction in instructions {
            if let Flow::Branch(target) | Flow::Jump(Some(target)) =
                instruction.flow(Some(self.subject.direct_page))
                && instructions.iter().any(|own| own.address == target)
                && !self.subject.exits.contains(&target)
            {
                labels.entry(target).or_insert_with(|| self.new_label());
            }
        }
        labels
    }

    /// The label on an instruction's line. One above it counts too, if it will stay there.
    fn label_texts(&self, instruction: &Instruction, looks_above: bool) -> Vec<LabelText> {
        let beside = self.subject.text_of(instruction).and_then(|own| own.label_name());
        let symbol = self
            .subject
            .image
            .symbols
            .at(instruction.address)
            .filter(|own| own.kind != SymbolKind::Constant);
        let above = symbol.filter(|own| {
            (looks_above || !self.subject.has_source()) && Some(&own.name) != beside.as_ref()
        });
        let above =
            above.map(|own| LabelText { name: own.name.clone(), place: LabelPlace::Elsewhere });
        beside
            .map(|name| LabelText { name, place: LabelPlace::BesideInstruction })
            .into_iter()
            .chain(above)
            .collect()
    }

    /// The address that a line names, for naming those near it.
    fn pointer_in(&self, line: &Line) -> Option<Value> {
        let is_pointer = line
            .loaded()
            .or(line.compared())
            .is_some_and(|own| own.is_wide() && own != Register::D);
        match line.arg {
            Arg::Immediate(value) if is_pointer && value.number >= 0x100 => Some(value),
            Arg::Direct(value) | Arg::Extended(value) | Arg::Relative(value)
                if line.operation().is_some() =>
            {
                Some(value)
            }
            _ => None,
        }
        .filter(|value| value.terms().any(|own| own.0.kind != NameKind::Literal))
    }

    fn line(
        &mut self,
        instruction: &Instruction,
        labels: &BTreeMap<u16, Label>,
        above: Vec<Vec<u8>>,
    ) -> Line {
        let (subject, text) = (self.subject, self.subject.text_of(instruction));
        let direct_page = subject
            .image
            .lines
            .at(instruction.address)
            .map_or(subject.direct_page, |own| own.direct_page);
        let mut value =
            |number: u16, is_byte| self.value(instruction, text.as_ref(), number, is_byte);
        let mut destination =
            |target: u16, may_be_label: bool| match labels.get(&target).filter(|_| may_be_label) {
                Some(&label) => Arg::Label(label),
                None => Arg::Extended(value(target, false)),
            };
        let mut line = match instruction.flow(Some(subject.direct_page)) {
            Flow::Branch(target) => {
                Line::branch(instruction.opcode.code() as u8 & 0x0F, destination(target, true))
            }
            Flow::Jump(Some(target)) => Line::branch(condition::ALWAYS, destination(target, true)),
            Flow::Call(Some(target)) => Line::call(value(target, false)),
            _ => {
                let address =
                    instruction.fixed_address(Some(subject.direct_page)).unwrap_or_default();
                let arg = match (instruction.operand, instruction.pair()) {
                    (Operand::Byte(byte), _) => Arg::Immediate(value(byte.into(), true)),
                    (Operand::Word(word), _) => Arg::Immediate(value(word, false)),
                    (Operand::Direct(_), _) => Arg::Direct(value(address, false)),
                    (Operand::Extended(_), _) => Arg::Extended(value(address, false)),
                    (Operand::List(list), _) => Arg::List(list),
                    (_, [Some(from), Some(to)]) => Arg::Pair(from, to),
                    (Operand::Indexed(indexed), _) => match indexed.form {
                        IndexForm::Step(step) => Arg::Step(indexed.register, step),
                        IndexForm::Accumulator(own) => Arg::Sum(indexed.register, own),
                        IndexForm::Offset { offset, .. } => {
                            Arg::Offset(indexed.register, value(offset.cast_unsigned(), false))
                        }
                        IndexForm::FromPc { .. } => Arg::Relative(value(address, false)),
                        IndexForm::Absolute(_) => Arg::Extended(value(address, false)),
                        _ => Arg::Offset(indexed.register, value(0, false)),
                    },
                    _ => Arg::None,
                };
                Line {
                    is_indirect: instruction.is_indirect(),
                    ..Line::new(instruction.operation(), arg)
                }
            }
        };
        line.origin = Some(self.listing.origins.len() as u16);
        self.listing.origins.push(Origin {
            line,
            length: instruction.length.into(),
            above,
            text,
            direct_page,
        });
        line
    }

    fn value(
        &mut self,
        instruction: &Instruction,
        text: Option<&SourceLine>,
        number: u16,
        is_byte: bool,
    ) -> Value {
        let image = self.subject.image;
        let Some(text) = text else {
            let is_address = instruction.fixed_address(Some(0)).is_some()
                || matches!(instruction.operation(), Operation::Load16(own) if own != Register::D && number >= 0x100);
            let symbol = image.symbols.at(number).filter(|own| {
                is_address && !is_local(&own.name) && image.symbols.value(&own.name).is_some()
            });
            return symbol.map_or(number.into(), |own| {
                self.names.add(&own.name, own.value, NameKind::Address, false)
            });
        };
        let expression = text.expression(matches!(instruction.operand, Operand::Indexed(own) if !matches!(own.form, IndexForm::Absolute(_))));
        let mut relocations = image.relocations.iter().flat_map(|own| &own.values);
        let has_address = relocations
            .any(|own| own.address == instruction.address && own.dependence.base.is_some());
        let kind = if has_address || instruction.fixed_address(Some(0)).is_some() {
            NameKind::Address
        } else {
            NameKind::Constant
        };
        let (symbol, rest) =
            expression.split_at(expression.find(['+', '-']).unwrap_or(expression.len()));
        let is_number = |own: &str| {
            let digits = own.trim_start_matches(['+', '-']);
            digits.starts_with(|first: char| first.is_ascii_digit() || "$%@&".contains(first))
                && digits[1..].chars().all(|own| own.is_ascii_alphanumeric())
                && !(has_address && is_numeric_label(own))
        };
        match image.symbols.value(symbol).filter(|_| rest.is_empty() || is_number(rest)) {
            _ if expression.is_empty() || !expression.is_ascii() => number.into(),
            Some(value) if !(is_byte && has_address) => {
                self.names.add(symbol, value, kind, false).adjusted_to(number)
            }
            _ if is_number(&expression)
                || !has_address && !expression.contains(char::is_alphabetic) =>
            {
                self.names.add(&expression, number.into(), NameKind::Literal, is_byte)
            }
            _ => self.names.add(&expression, number.into(), kind, is_byte),
        }
    }
}

/// Whether it is like asm6809's `1B` and `2F`.
fn is_numeric_label(text: &str) -> bool {
    text.strip_suffix(['b', 'B', 'f', 'F']).is_some_and(|digits| digits.parse::<u32>().is_ok())
}
