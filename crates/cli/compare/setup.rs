//! From a plan's text to a comparison: images are loaded, and symbols looked up in each.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cyclescope_expr::{Expr, Parser, Place};
use cyclescope_measure::Assignment;
use cyclescope_measure::compare::{Comparison, Contender};
use cyclescope_runner::Session;

use super::block;
use super::plan::{Plan, Port, Routine, Written};
use crate::commands::call::call_of;
use crate::loading;

/// The comparison and the files that were read for it, or the finding that `--after` was missed.
pub(crate) fn comparison(plan: &Plan) -> Result<Result<(Comparison, Vec<PathBuf>), String>> {
    let starting = &plan.starting;
    let (mut comparison, mut files) = (Comparison::default(), Vec::from_iter(plan.spec.clone()));
    // For each input: its length if it is a block, and the range of each of its pieces.
    let mut shapes = Vec::new();
    for (index, routine) in plan.routines.iter().enumerate() {
        let twin = plan.routines[..index].iter().position(|other| other.image == routine.image);
        let session = if let Some(twin) = twin {
            comparison.contenders[twin].session.clone()
        } else {
            let mut loaded = loading::load(&routine.image, &plan.loading, starting);
            if plan.spec.is_some() && !loading::exists(&routine.image) {
                loaded = loaded.with_context(|| routine.entry.origin.clone());
            }
            let mut loaded = loaded?;
            files.append(&mut loaded.inputs);
            // A replay's rivals get their state from the first routine's program.
            if (index == 0 || !plan.replay)
                && let Some(finding) = loading::run_to_start(&mut loaded.session, starting)?
            {
                return Ok(Err(finding));
            }
            loaded.session
        };
        let reader = Reader { plan, routine, session: &session };
        let mut contender = reader.contender(name_of(plan, index))?;
        if index == 0 {
            comparison.assumptions =
                plan.assume.iter().map(|text| reader.expr(text)).collect::<Result<_>>()?;
            for (input, place) in plan.inputs.iter().zip(&contender.inputs) {
                shapes.push(match block::length(place) {
                    Some(length) => {
                        (Some(length), block::ranges(length, input.values.as_ref(), &session)?)
                    }
                    None => (None, vec![reader.range(input, place)?]),
                });
            }
        }
        for ((input, place), (length, ranges)) in
            plan.inputs.iter().zip(&contender.inputs).zip(&shapes)
        {
            let (written, bits) = (input.values.as_ref().unwrap_or(&input.name), place.bits());
            if block::length(place) != *length {
                return Err(
                    written.mistake("give a block of over 15 bytes one length in every routine")
                );
            } else if length.is_none()
                && (*ranges[0].start() < -(1 << (bits - 1)) || *ranges[0].end() >= 1 << bits)
            {
                let cause =
                    format!("the range does not fit {bits} bits in {}; narrow it", contender.name);
                return Err(written.mistake(cause));
            }
        }
        contender.inputs = contender.inputs.into_iter().flat_map(block::pieces).collect();
        comparison.contenders.push(contender);
    }
    for (input, (_, ranges)) in plan.inputs.iter().zip(shapes) {
        comparison.inputs.extend(ranges.into_iter().map(|range| (input.name.text.clone(), range)));
    }
    comparison.outputs = plan.outputs.iter().map(|output| output.name.text.clone()).collect();
    Ok(Ok((comparison, files)))
}

/// The entry alone, if that tells the routines apart.
fn name_of(plan: &Plan, index: usize) -> String {
    let Routine { name, image, entry, .. } = &plan.routines[index];
    let is_namesake = |other: &Routine| other.entry.text == entry.text && other.image != *image;
    name.clone().unwrap_or_else(|| match plan.routines.iter().any(is_namesake) {
        true => format!("{}:{}", image.display(), entry.text),
        false => entry.text.clone(),
    })
}

/// Reads a plan's text as one routine sees it.
struct Reader<'a> {
    plan: &'a Plan,
    routine: &'a Routine,
    session: &'a Session,
}

impl Reader<'_> {
    fn contender(&self, name: String) -> Result<Contender> {
        let Self { plan, routine, session } = *self;
        let mut call =
            call_of(&routine.entry.text, session).map_err(|error| routine.entry.mistake(error))?;
        call.max_cycles = plan.max_cycles.unwrap_or(call.max_cycles);
        call.keeps_registers = plan.starting.is_under_way() || plan.replay;
        for set in plan.set.iter().chain(&routine.set) {
            let assignment = Assignment::parse(&self.with_places(&set.text), session);
            call.assignments.push(assignment.map_err(|error| set.mistake(error))?);
        }
        let places = |ports: &[Port]| {
            let place = |port: &Port| {
                self.place(self.routine.place_of(port).ok_or_else(|| {
                    let name = &port.name.text;
                    routine.entry.mistake(format!(
                        "`{name}` has no place in this routine; add places.{name} = \"PLACE\""
                    ))
                })?)
            };
            ports.iter().map(place).collect::<Result<Vec<_>>>()
        };
        let mut contender = Contender::new(name, session.clone(), call);
        (contender.inputs, contender.outputs) = (places(&plan.inputs)?, places(&plan.outputs)?);
        for ignored in plan.ignore.iter().chain(&routine.ignore) {
            contender.ignored.push(self.place(ignored)?);
        }
        for (index, output) in plan.outputs.iter().enumerate() {
            let Some(expected) = &output.values else { continue };
            if contender.outputs[index].bits() > 120 {
                return Err(expected.mistake("only up to 15 bytes make a number; split the output"));
            }
            contender.expected.push((index, self.expr(expected)?));
        }
        Ok(contender)
    }

    fn place(&self, written: &Written) -> Result<Place> {
        let mut parser = Parser::new(&written.text, self.session);
        let place = parser.place().and_then(|place| parser.finish().map(|()| place));
        place.map_err(|error| written.mistake(error))
    }

    fn expr(&self, written: &Written) -> Result<Expr> {
        Expr::parse(&self.with_places(&written.text), self.session)
            .map_err(|error| written.mistake(error))
    }

    /// Puts each input's place where its name stands.
    fn with_places(&self, text: &str) -> String {
        let is_in_word = |letter: char| letter.is_alphanumeric() || "_.$@".contains(letter);
        let letters = Vec::from_iter(text.chars());
        let words = letters.chunk_by(|left, right| is_in_word(*left) && is_in_word(*right));
        let replaced = words.map(String::from_iter).map(|word| {
            let input = self.plan.inputs.iter().find(|input| input.name.text == word);
            match input.and_then(|input| self.routine.place_of(input)) {
                // Without brackets `c ? [1] :2` would read as a block.
                Some(place) if place.text.starts_with('[') => format!("({})", place.text),
                Some(place) => place.text.clone(),
                None => word,
            }
        });
        replaced.collect()
    }

    fn range(&self, input: &Port, place: &Place) -> Result<RangeInclusive<i128>> {
        let Some(written) = &input.values else { return Ok(0..=(1 << place.bits()) - 1) };
        let (low, high) = written.text.split_once("..=").unwrap_or((&written.text, &written.text));
        let bound = |text: &str| {
            if text.contains("..") {
                return Err(written.mistake("write a range as LOW..=HIGH"));
            }
            let expr = Expr::parse(text, self.session).map_err(|error| written.mistake(error))?;
            expr.constant().ok_or_else(|| written.mistake("a range's ends must be constants"))
        };
        let range = bound(low)?..=bound(high)?;
        if range.is_empty() {
            return Err(written.mistake("the range is empty; write LOW..=HIGH"));
        }
        Ok(range)
    }
}
