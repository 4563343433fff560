//! Assemblers' listings, which give source lines and bytes as well as symbols.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use cyclescope_m6809::Opcode;

use super::list::{hexadecimal, number};
use super::{Symbol, SymbolKind, is_local};
use crate::Line;

/// Where lwasm's `(file):line` starts, and where asm6809's source does.
const SOURCE_COLUMN: usize = 22;
/// lwasm keeps eight columns after the line number for cycle counts.
const CYCLES_WIDTH: usize = 8;

/// What a listing says.
#[derive(Default)]
pub(super) struct Listing {
    pub(super) symbols: Vec<Symbol>,
    pub(super) lines: Vec<Line>,
    /// The first byte of each line, to tell whether the listing is of this program.
    pub(super) first_bytes: Vec<(u16, u8)>,
}

struct Row<'a> {
    /// The line's address, or an equate's value.
    value: Option<i32>,
    digits: &'a str,
    /// lwasm's file and line number.
    origin: Option<(&'a str, u32)>,
    source: &'a str,
}

/// `ADDR BYTES    (   file):00012         source`, with an equate's value in place of the bytes.
fn lwasm_row(line: &str) -> Option<Row<'_>> {
    let (left, rest) = line.split_at_checked(SOURCE_COLUMN)?;
    let (file, rest) = rest.strip_prefix('(')?.split_once("):")?;
    let (number, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    let mut words = left.split_whitespace();
    // An offset in a struct is marked with a full stop.
    let value = words.next().and_then(|word| hexadecimal(word.trim_end_matches('.')));
    let source = rest.get(CYCLES_WIDTH..).unwrap_or_default();
    Some(Row {
        value,
        digits: words.next().unwrap_or_default(),
        origin: Some((file.trim_start(), number.parse().ok()?)),
        source,
    })
}

/// `ADDR  BYTES           source`. Many bytes push the source to the right.
fn asm6809_row(line: &str) -> Option<Row<'_>> {
    let (address, rest) = line.split_at_checked(4)?;
    let rest = rest.strip_prefix("  ")?;
    let digits = &rest[..rest.find(|digit: char| !digit.is_ascii_hexdigit()).unwrap_or(rest.len())];
    let (gap, source) = rest[digits.len()..]
        .split_at_checked((SOURCE_COLUMN - 6).saturating_sub(digits.len()).max(1))?;
    gap.trim().is_empty().then_some(Row {
        value: Some(hexadecimal(address)?),
        digits,
        origin: None,
        source,
    })
}

/// `[ G] start      3F00`, from the table that `lwasm --symbols` appends.
fn table_entry(line: &str) -> Option<(&str, i32)> {
    let mut words = line.strip_prefix('[')?.split_once(']')?.1.split_whitespace();
    Some((words.next()?, hexadecimal(words.next()?)?))
}

/// `None` if the text is no listing. asm6809's names no files, so its lines are those of `path`
/// itself. `find_source` completes the names that lwasm cuts short.
pub(super) fn read(
    lines: &[String],
    path: &Path,
    find_source: &dyn Fn(&str) -> Arc<Path>,
) -> Option<Listing> {
    let mut readers = [lwasm_row, asm6809_row].into_iter();
    let read_row = readers.find(|read_row| {
        lines.iter().any(|line| read_row(line).is_some_and(|row| !row.digits.is_empty()))
    })?;
    let mnemonics: HashSet<_> = Opcode::documented().filter_map(Opcode::mnemonic).collect();
    let (mut listing, mut macros, mut files) = (Listing::default(), HashSet::new(), HashMap::new());
    let (mut place, mut direct_page) = ((Arc::<Path>::from(path), 0), 0);
    // A listing cuts values to 16 bits, but its table has them whole.
    let table: Vec<_> = lines.iter().filter_map(|line| table_entry(line)).collect();
    let whole_values: HashMap<_, _> =
        table.iter().copied().filter(|(name, _)| !is_local(name)).collect();

    for (line, index) in lines.iter().zip(1..) {
        let Some(row) = read_row(line) else {
            // lwasm gives a line's further bytes lines of their own.
            if let Some((last, more)) = listing.lines.last_mut().zip(line.strip_prefix("     "))
                && more.trim_end().bytes().all(|digit| digit.is_ascii_hexdigit())
            {
                last.length = last.length.saturating_add((more.trim_end().len() / 2) as u16);
            }
            continue;
        };
        match row.origin {
            // A macro's bytes belong to the line that called it.
            Some((file, _)) if macros.contains(&file.to_lowercase()) => {}
            Some((file, number)) => {
                place = (Arc::clone(files.entry(file).or_insert_with(|| find_source(file))), number)
            }
            None => place.1 = index,
        }
        let (label, operation, operand) = fields(row.source);
        let operation = operation.to_ascii_lowercase();
        if operation == "macro" {
            macros
                .extend(label.map(|name| name.to_lowercase().chars().take(17).collect::<String>()));
            continue;
        }
        let Some(value) = row.value else { continue };
        if let Some(name) = label {
            let kind = match operation.as_str() {
                _ if is_local(name) => SymbolKind::LocalLabel,
                "equ" | "set" | "=" if operand != "*" => SymbolKind::Constant,
                _ => SymbolKind::Label,
            };
            listing.symbols.push(Symbol {
                name: name.into(),
                value: whole_values.get(name).copied().unwrap_or(value),
                kind,
            });
        }
        if operation == "setdp" {
            // asm6809 shows the address here, where lwasm shows the page.
            direct_page =
                if row.origin.is_some() { value } else { number(operand).unwrap_or(0) } as u8;
        } else if let Some(first) = row.digits.get(..2).and_then(hexadecimal) {
            let is_instruction =
                mnemonics.contains(operation.as_str()) || SYNONYMS.contains(&operation.as_str());
            let (address, length) = (value as u16, (row.digits.len() / 2) as u16);
            listing.lines.push(Line {
                address,
                length,
                file: Arc::clone(&place.0),
                number: place.1,
                is_instruction,
                direct_page,
            });
            listing.first_bytes.push((address, first as u8));
        }
    }
    let listed: HashSet<_> = listing.symbols.iter().map(|symbol| symbol.name.clone()).collect();
    let unlisted = table.into_iter().filter(|(name, _)| !listed.contains(*name));
    listing.symbols.extend(unlisted.map(|(name, value)| Symbol {
        name: name.into(),
        value,
        kind: SymbolKind::Constant,
    }));
    Some(listing)
}

const SYNONYMS: [&str; 7] = ["lsl", "lsla", "lslb", "bhs", "blo", "lbhs", "lblo"];

/// A source line's label, operation and operand.
fn fields(source: &str) -> (Option<&str>, &str, &str) {
    let is_number =
        |word: &str| !word.is_empty() && word.bytes().all(|digit| digit.is_ascii_digit());
    // An editor's line number, or one of asm6809's numeric labels.
    let source = source
        .split_once(' ')
        .filter(|(first, _)| is_number(first))
        .map_or(source, |(_, rest)| rest);
    let mut words = source.split_whitespace().take_while(|word| !word.starts_with(';')).peekable();
    let starts_line = !source.starts_with(char::is_whitespace);
    let first = words.next_if(|word| starts_line || word.contains(':')).unwrap_or_default();
    let (label, joined) = first.split_at(first.find([':', '=']).unwrap_or(first.len()));
    let operation = match joined.trim_start_matches(':') {
        "" => words.next().unwrap_or_default(),
        joined if joined.starts_with('=') => "=",
        joined => joined,
    };
    let is_name = label
        .starts_with(|first: char| first.is_alphanumeric() || "_.@?$".contains(first))
        && !is_number(label);
    (is_name.then_some(label), operation, words.next().unwrap_or_default())
}
