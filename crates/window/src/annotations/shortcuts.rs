//! `method` and `moment`: the buttons that a source adds to the collision view.

use cyclescope_runner::{Breakpoint, Session};

use super::syntax::{constant, count, split};

const MAX_FIELDS_BACK: usize = 600;

/// A way to build the program.
pub(crate) struct Method {
    pub(crate) name: String,
    pub(crate) defines: Vec<(String, i32)>,
    /// Whether the program was built this way.
    pub(crate) is_chosen: bool,
}

/// A moment of the program's own play that is worth seeing.
pub(crate) struct Moment {
    pub(crate) name: String,
    pub(crate) place: Breakpoint,
    pub(crate) fields_back: u64,
    pub(crate) is_offered: bool,
    pub(crate) note: String,
}

impl Method {
    /// `NAME: SYMBOL=VALUE, ...`.
    pub(super) fn parse(text: &str, session: &Session) -> Result<Self, String> {
        const FORM: &str = "write `method NAME: SYMBOL=VALUE`";
        let (name, defines) = text.split_once(':').ok_or(FORM)?;
        let define = |text: &str| {
            let (symbol, value) = text.split_once('=').ok_or(FORM)?;
            Ok((symbol.trim().to_owned(), constant(value, session)? as i32))
        };
        let defines = defines.split(',').map(define).collect::<Result<Vec<_>, String>>()?;
        let symbols = &session.image().symbols;
        let is_chosen = defines.iter().all(|(symbol, value)| symbols.value(symbol) == Some(*value));
        Ok(Self { name: name.trim().into(), defines, is_chosen })
    }
}

impl Moment {
    /// `NAME: ADDRESS [if EXPR] [back FIELDS]`.
    pub(super) fn parse(text: &str, session: &Session) -> Result<Self, String> {
        let (name, text) = text.split_once(':').ok_or("write `moment NAME: ADDRESS if EXPR`")?;
        let (place, back) = split(text, " back ");
        Ok(Self {
            name: name.trim().into(),
            place: session.breakpoint(place).map_err(|error| error.to_string())?,
            fields_back: count(back.unwrap_or("0"), [0, MAX_FIELDS_BACK], session)? as u64,
            is_offered: true,
            note: String::new(),
        })
    }
}
