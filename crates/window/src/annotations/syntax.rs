//! The parts that every kind of `;!` line is read with. An error is the cause, for the user.

use cyclescope_expr::{Expr, Scope};

/// The text before a word, and the text after it if the word is there.
pub(super) fn split<'a>(text: &'a str, word: &str) -> (&'a str, Option<&'a str>) {
    text.split_once(word).map_or((text, None), |(before, after)| (before, Some(after)))
}

pub(super) fn expression(text: &str, scope: &dyn Scope) -> Result<Expr, String> {
    Expr::parse(text, scope).map_err(|error| error.to_string())
}

pub(super) fn constant(text: &str, scope: &dyn Scope) -> Result<i128, String> {
    expression(text, scope)?
        .constant()
        .ok_or_else(|| format!("`{}` must be a constant", text.trim()))
}

/// A constant from `least` to `most`.
pub(super) fn count(
    text: &str,
    [least, most]: [usize; 2],
    scope: &dyn Scope,
) -> Result<usize, String> {
    let value = usize::try_from(constant(text, scope)?).ok();
    let value = value.filter(|own| (least..=most).contains(own));
    value.ok_or_else(|| format!("`{}` must be from {least} to {most}", text.trim()))
}

/// `X, Y, WIDTH, HEIGHT`.
pub(super) fn rectangle(text: &str, scope: &dyn Scope) -> Result<[Expr; 4], String> {
    let sides = text.split(',').map(|side| expression(side, scope));
    let sides = sides.collect::<Result<Vec<_>, _>>()?;
    sides.try_into().map_err(|_| "a box is `X, Y, WIDTH, HEIGHT`".into())
}
