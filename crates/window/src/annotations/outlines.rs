//! `box`, `mark` and `units`: rectangles on the screen.

use cyclescope_expr::{Expr, Scope, State};
use cyclescope_runner::Session;
use egui::{Rect, Vec2, pos2, vec2};

use super::syntax::{constant, expression, rectangle, split};

/// The most boxes that one line makes.
const MAX_RECORDS: i128 = 64;

/// One box, and all that must hold for it to be there.
pub(super) struct Outline {
    pub(super) name: String,
    sides: [Expr; 4],
    conditions: [Expr; 2],
}

/// How the game's own coordinates become those of the 256x192 picture.
#[derive(Clone, Copy)]
pub(crate) struct Units {
    scale: Vec2,
    origin: Vec2,
}

/// A session's symbols, and `@` for the address of one record.
struct Record<'a>(&'a Session, i128);

impl Scope for Record<'_> {
    fn value(&self, name: &str) -> Option<i128> {
        if name == "@" { Some(self.1) } else { self.0.value(name) }
    }

    fn meanings(&self, name: &str) -> Vec<(String, i32)> {
        self.0.meanings(name)
    }

    fn advice(&self, name: &str) -> String {
        self.0.advice(name)
    }
}

impl Outline {
    /// `X, Y, WIDTH, HEIGHT [for COUNT at ADDRESS step BYTES] [if EXPR] [as NAME]`.
    pub(super) fn parse(text: &str, session: &Session) -> Result<Vec<Self>, String> {
        let (text, name) = split(text, " as ");
        let (text, condition) = split(text, " if ");
        let (sides, records) = split(text, " for ");
        let (count, rest) = split(records.unwrap_or("1 at 0 step 0"), " at ");
        let (start, step) = split(rest.unwrap_or_default(), " step ");
        let start = constant(start, session)?;
        let step = constant(step.unwrap_or_default(), session)?;
        let name = name.unwrap_or_default().trim();
        let outline = |index: i128| {
            let scope = Record(session, start.saturating_add(step.saturating_mul(index)));
            let is_numbered = records.is_some() && !name.is_empty();
            Ok(Self {
                name: if is_numbered { format!("{name} {}", index + 1) } else { name.into() },
                sides: rectangle(sides, &scope)?,
                conditions: [
                    expression(&format!("{index} < ({count})"), &scope)?,
                    expression(condition.unwrap_or("1"), &scope)?,
                ],
            })
        };
        (0..constant(count, session).unwrap_or(MAX_RECORDS).min(MAX_RECORDS)).map(outline).collect()
    }

    /// Where it is in the 256x192 picture, if it is there.
    pub(super) fn place(&self, state: &dyn State) -> Option<Rect> {
        let holds = |condition: &Expr| condition.evaluate(state).is_ok_and(|value| value != 0);
        if !self.conditions.iter().all(holds) {
            return None;
        }
        let [x, y, width, height] =
            self.sides.each_ref().map(|side| Some(side.evaluate(state).ok()? as f32));
        Some(Rect::from_min_size(pos2(x?, y?), vec2(width?, height?)))
    }
}

impl Default for Units {
    fn default() -> Self {
        Self { scale: Vec2::splat(1.0), origin: Vec2::ZERO }
    }
}

impl Units {
    /// `WIDTH, HEIGHT [from X, Y]`.
    pub(super) fn parse(text: &str, session: &Session) -> Result<Self, String> {
        let pair = |text: &str| {
            let (x, y) = text.split_once(',').ok_or("write `units WIDTH, HEIGHT from X, Y`")?;
            Ok::<_, String>(vec2(constant(x, session)? as f32, constant(y, session)? as f32))
        };
        let (scale, origin) = split(text, " from ");
        Ok(Self { scale: pair(scale)?, origin: pair(origin.unwrap_or("0, 0"))? })
    }

    pub(crate) fn in_picture(self, sides: [i128; 4]) -> Rect {
        let [x, y, width, height] = sides.map(|side| side as f32);
        let corner = self.origin + self.scale * vec2(x, y);
        Rect::from_min_size(corner.to_pos2(), self.scale * vec2(width, height))
    }
}
