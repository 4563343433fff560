//! All of a program's `;!` lines.

use cyclescope_debugger::Debugger;
use cyclescope_expr::State;
use cyclescope_runner::Session;
use egui::Rect;

use super::checks::Check;
use super::outlines::{Outline, Units};
use super::pictures::PictureNote;
use super::shortcuts::{Method, Moment};
use super::syntax::constant;

#[derive(Default)]
pub(crate) struct Annotations {
    boxes: Vec<Outline>,
    marks: Vec<Outline>,
    pub(crate) units: Units,
    pub(crate) pictures: Vec<PictureNote>,
    pub(crate) checks: Vec<Check>,
    pub(crate) methods: Vec<Method>,
    pub(crate) moments: Vec<Moment>,
    /// The first line that could not be read, and why.
    pub(crate) mistake: Option<String>,
}

impl Annotations {
    pub(crate) fn of(debugger: &Debugger) -> Self {
        let mut annotations = Self::default();
        let (sources, session) = (debugger.sources(), debugger.session());
        annotations.read("built in", session.image().annotations.lines(), session);
        for file in sources.files() {
            let lines = sources.text(file).iter().map(String::as_str);
            annotations.read(&file.display().to_string(), lines, session);
        }
        annotations
    }

    pub(crate) fn has_boxes(&self) -> bool {
        !self.boxes.is_empty()
    }

    /// Those that are there now, with their names, in the 256x192 picture.
    pub(crate) fn boxes(&self, state: &dyn State) -> Vec<(&str, Rect)> {
        placed(&self.boxes, state)
    }

    pub(crate) fn marks(&self, state: &dyn State) -> Vec<(&str, Rect)> {
        placed(&self.marks, state)
    }

    fn read<'a>(&mut self, file: &str, lines: impl Iterator<Item = &'a str>, session: &Session) {
        // Whether the latest `check` or `moment` of this file could be read.
        let mut has_subject = false;
        for (line, number) in lines.zip(1..) {
            let Some(rest) = line.trim_start().strip_prefix(";! ") else { continue };
            let (word, text) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
            let result = self.add(word, text.trim(), has_subject, session);
            if ["check", "moment"].contains(&word) {
                has_subject = result.is_ok();
            }
            if let Err(cause) = result {
                self.mistake.get_or_insert(format!("{file}:{number}: {cause}"));
            }
        }
    }

    /// A line that starts with any other word is a plain comment.
    fn add(
        &mut self,
        word: &str,
        text: &str,
        has_subject: bool,
        session: &Session,
    ) -> Result<(), String> {
        let check = self.checks.last_mut().filter(|_| has_subject);
        let moment = self.moments.last_mut().filter(|_| has_subject);
        match (word, check, moment) {
            ("box", ..) => self.boxes.extend(Outline::parse(text, session)?),
            ("mark", ..) => self.marks.extend(Outline::parse(text, session)?),
            ("units", ..) => self.units = Units::parse(text, session)?,
            ("picture", ..) => self.pictures.push(PictureNote::parse(text, session)?),
            ("check", ..) => self.checks.push(Check::parse(text, session)?),
            ("method", ..) => self.methods.push(Method::parse(text, session)?),
            ("moment", ..) => self.moments.push(Moment::parse(text, session)?),
            ("pair" | "pixels" | "sprite" | "strips", check, _) => {
                let check = check.ok_or(format!("a `check` line must come before `{word}`"))?;
                check.add(word, text, session)?;
            }
            ("when", _, Some(moment)) => moment.is_offered = constant(text, session)? != 0,
            ("note", _, Some(moment)) => moment.note = text.into(),
            _ => {}
        }
        Ok(())
    }
}

fn placed<'a>(outlines: &'a [Outline], state: &dyn State) -> Vec<(&'a str, Rect)> {
    outlines.iter().filter_map(|own| Some((own.name.as_str(), own.place(state)?))).collect()
}
