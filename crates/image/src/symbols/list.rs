//! Files with a symbol to a line: lwasm's and lwlink's maps, and lists of equates.

use super::{Symbol, SymbolKind, is_local};
use crate::error::Fault;

/// Reads one line. Those that define nothing, such as comments and sections, give `None`. Nothing
/// here tells a label from a constant, so all but local names are constants for now.
pub(super) fn read_line(
    line: &str,
    known: &dyn Fn(&str) -> Option<i32>,
) -> Result<Option<Symbol>, Fault> {
    let definition = match line.trim_start().strip_prefix("Symbol:") {
        Some(rest) => map_entry(rest)?,
        None => equate(line, known)?,
    };
    Ok(definition.map(|(name, value)| {
        // lwasm's map adds its address to a local label.
        let plain = name.strip_suffix(&format!("_{value:04X}")).filter(|plain| is_local(plain));
        let kind = if is_local(name) { SymbolKind::LocalLabel } else { SymbolKind::Constant };
        Symbol { name: plain.unwrap_or(name).to_owned(), value, kind }
    }))
}

/// `start (game.bin) = 3F00`. The file's name may hold anything.
fn map_entry(text: &str) -> Result<Option<(&str, i32)>, Fault> {
    let parts = text
        .trim()
        .split_once(" (")
        .and_then(|(name, rest)| Some((name, rest.rsplit_once(") =")?)));
    let Some((name, (file, digits))) = parts else {
        return Err(Fault::damaged("is not `Symbol: NAME (FILE) = HEX`"));
    };
    if name.starts_with('\\') || file == "<synthetic>" {
        return Ok(None);
    }
    let value =
        hexadecimal(digits.trim()).ok_or_else(|| Fault::damaged("has no hexadecimal value"))?;
    Ok(Some((name, value)))
}

/// `NAME equ VALUE`, with `set` or `=` too. Strings, registers and fractions are skipped.
fn equate<'a>(
    line: &'a str,
    known: &dyn Fn(&str) -> Option<i32>,
) -> Result<Option<(&'a str, i32)>, Fault> {
    let line = line.split(';').next().unwrap_or_default().trim_start();
    let (name, rest) = line.split_at(line.find([' ', '\t', ':', '=']).unwrap_or(line.len()));
    let rest = rest.trim_start_matches(':').trim_start();
    let is_equ = |word: &str| {
        ["equ", "set"].iter().any(|equ| word.trim_start_matches('.').eq_ignore_ascii_case(equ))
    };
    let operand = match rest.split_once(char::is_whitespace).unwrap_or((rest, "")) {
        (word, operand) if is_equ(word) => Some(operand),
        _ => rest.strip_prefix('='),
    };
    // asm6809 lists its own `.exec` too.
    let Some(operand) =
        operand.filter(|_| !name.is_empty() && !name.starts_with(['*', '#']) && name != ".exec")
    else {
        return Ok(None);
    };
    let operand =
        operand.split_whitespace().next().ok_or_else(|| Fault::damaged("has no value"))?;
    let term = |text: &str| number(text).or_else(|| known(text));
    let offset = || {
        let at = operand.rfind(['+', '-']).filter(|&at| at > 0)?;
        let (base, step) = (term(&operand[..at])?, term(&operand[at + 1..])?);
        Some(if operand[at..].starts_with('+') {
            base.wrapping_add(step)
        } else {
            base.wrapping_sub(step)
        })
    };
    match term(operand).or_else(offset) {
        None if operand.starts_with('$') && operand[1..].chars().all(char::is_alphanumeric) => {
            Err(Fault::damaged("has a value that is not a 32-bit hexadecimal number"))
        }
        value => Ok(value.map(|value| (name, value))),
    }
}

pub(super) fn number(text: &str) -> Option<i32> {
    let hex_suffixed = text
        .strip_suffix(['h', 'H'])
        .filter(|_| text.starts_with(|digit: char| digit.is_ascii_digit()));
    if let Some(magnitude) = text.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
        number(magnitude).map(i32::wrapping_neg)
    } else if let Some(digits) =
        ["$", "0x", "0X"].iter().find_map(|prefix| text.strip_prefix(prefix)).or(hex_suffixed)
    {
        hexadecimal(digits)
    } else {
        let (digits, radix) = text.strip_prefix('%').map_or((text, 10), |digits| (digits, 2));
        u32::from_str_radix(digits, radix).ok().map(u32::cast_signed)
    }
}

/// -1 is written as `FFFFFFFF`.
pub(super) fn hexadecimal(digits: &str) -> Option<i32> {
    u32::from_str_radix(digits, 16).ok().map(u32::cast_signed)
}
