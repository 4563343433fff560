//! What a log point writes in place of stopping.

use cyclescope_expr::{Expr, Scope, State};

use crate::error::{CommandError, refuse};
use crate::number::hex;

/// Text with expressions in braces, such as `lives: {[Lives]}`.
#[derive(Clone, Debug)]
pub struct LogMessage {
    /// Each expression, after the text that comes before it.
    parts: Vec<(String, Expr)>,
    end: String,
}

impl LogMessage {
    /// Looks the symbols up now.
    pub fn parse(mut text: &str, scope: &dyn Scope) -> Result<Self, CommandError> {
        let mut parts = Vec::new();
        while let Some((before, rest)) = text.split_once('{') {
            let Some((inside, after)) = rest.split_once('}') else {
                return refuse("a `{` in the message is not closed; write, say, `A is {A}`");
            };
            parts.push((before.to_owned(), Expr::parse(inside, scope)?));
            text = after;
        }
        Ok(Self { parts, end: text.into() })
    }

    pub(crate) fn text(&self, state: &dyn State) -> String {
        let part = |(before, expr): &(String, Expr)| match expr.evaluate(state) {
            Ok(value @ 0..10) => format!("{before}{value}"),
            Ok(value) => format!("{before}{value} ({})", hex(value)),
            Err(error) => format!("{before}({error})"),
        };
        String::from_iter(self.parts.iter().map(part)) + &self.end
    }
}
