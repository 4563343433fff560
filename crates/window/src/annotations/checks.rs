//! `check`, and the lines that follow it: a collision routine and what it works on.

use cyclescope_expr::Expr;
use cyclescope_runner::Session;

use super::syntax::{constant, count, expression, rectangle, split};

const MAX_BYTES: usize = 8;
const MAX_ROWS: usize = 64;

pub(crate) struct Check {
    pub(crate) name: String,
    pub(crate) entry: u16,
    /// Where it ends, if it is inline code.
    pub(crate) exits: Vec<u16>,
    /// It is evaluated at the end. The rest are evaluated at the entry.
    pub(crate) hit: Expr,
    /// Two boxes, in the game's units.
    pub(crate) pair: Option<[[Expr; 4]; 2]>,
    pub(crate) pixels: Option<Pixels>,
}

/// The part of the frame buffer that a check looks at.
pub(crate) struct Pixels {
    pub(crate) address: Expr,
    pub(crate) bytes: usize,
    pub(crate) rows: usize,
    /// From the frame buffer to the clean one.
    pub(crate) clean_offset: u16,
    pub(crate) sprite: Option<Expr>,
    pub(crate) first_strip: usize,
    pub(crate) strip_step: usize,
    /// The address of a row of bytes for each strip.
    pub(crate) mask: Option<Expr>,
}

impl Check {
    /// `ROUTINE hit EXPR`, where the routine may be a region.
    pub(super) fn parse(text: &str, session: &Session) -> Result<Self, String> {
        let (name, hit) = text.split_once(" hit ").ok_or("write `check ROUTINE hit EXPR`")?;
        let name = name.trim();
        let (entry, exits) = match session.region(name).map_err(|error| error.to_string())? {
            Some(region) => (region.start, region.exits),
            None => (session.address(name).map_err(|error| error.to_string())?, Vec::new()),
        };
        let hit = expression(hit, session)?;
        Ok(Self { name: name.into(), entry, exits, hit, pair: None, pixels: None })
    }

    /// Reads a `pair`, `pixels`, `sprite` or `strips` line.
    pub(super) fn add(&mut self, word: &str, text: &str, session: &Session) -> Result<(), String> {
        match (word, &mut self.pixels) {
            ("pair", _) => {
                let (first, second) = text.split_once(" and ").ok_or("write `pair BOX and BOX`")?;
                self.pair = Some([rectangle(first, session)?, rectangle(second, session)?]);
            }
            ("pixels", _) => self.pixels = Some(Pixels::parse(text, session)?),
            (_, None) => return Err(format!("a `pixels` line must come before `{word}`")),
            ("sprite", Some(pixels)) => pixels.sprite = Some(expression(text, session)?),
            (_, Some(pixels)) => {
                let (text, mask) = split(text, " mask ");
                let (first, step) =
                    text.split_once(" step ").ok_or("write `strips ROW step ROWS`")?;
                pixels.first_strip = count(first, [0, pixels.rows - 1], session)?;
                pixels.strip_step = count(step, [1, MAX_ROWS], session)?;
                pixels.mask = mask.map(|text| expression(text, session)).transpose()?;
            }
        }
        Ok(())
    }
}

impl Pixels {
    fn parse(text: &str, session: &Session) -> Result<Self, String> {
        const FORM: &str = "write `pixels ADDRESS size BYTES, ROWS clean OFFSET`";
        let (address, text) = text.split_once(" size ").ok_or(FORM)?;
        let (size, clean) = text.split_once(" clean ").ok_or(FORM)?;
        let (bytes, rows) = size.split_once(',').ok_or(FORM)?;
        Ok(Self {
            address: expression(address, session)?,
            bytes: count(bytes, [1, MAX_BYTES], session)?,
            rows: count(rows, [1, MAX_ROWS], session)?,
            clean_offset: constant(clean, session)? as u16,
            sprite: None,
            first_strip: 0,
            strip_step: 1,
            mask: None,
        })
    }
}
