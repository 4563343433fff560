//! Where the label, operation, operand and comment lie in one line of source.

use std::ops::Range;

use cyclescope_assembler::Dialect;
use cyclescope_text::decode;

#[derive(Clone, Default)]
pub(crate) struct SourceLine {
    pub(crate) bytes: Vec<u8>,
    /// With any colon.
    pub(crate) label: Range<usize>,
    pub(crate) operation: Range<usize>,
    pub(crate) operand: Range<usize>,
    /// It runs to the end of the line.
    pub(crate) comment: usize,
}

impl SourceLine {
    /// A comment needs no mark after an operand, so it matters whether the operation has one.
    pub(crate) fn parse(bytes: &[u8], dialect: Dialect, has_operand: bool) -> Self {
        let end_of = |start: usize, is_part: &dyn Fn(u8) -> bool| {
            start + bytes[start..].iter().take_while(|&&own| is_part(own)).count()
        };
        let after_blanks = |start| end_of(start, &|own| own.is_ascii_whitespace());
        let word = |start: usize| match bytes.get(start) {
            Some(b';' | b'*' | b'#') => start..start,
            _ => start..end_of(start, &|own| !own.is_ascii_whitespace() && own != b';'),
        };
        let digits = end_of(0, &|own| own.is_ascii_digit());
        let has_number = dialect == Dialect::Lwasm && digits > 0 && word(0).end == digits;
        let margin = if has_number { bytes.len().min(digits + 1) } else { 0 };
        let first = word(after_blanks(margin));
        let colon = bytes[first.clone()].iter().position(|&own| own == b':');
        let label = match colon {
            Some(colon) => first.start..first.start + colon + 1,
            None if first.start == margin => first,
            None => margin..margin,
        };
        let operation = word(after_blanks(label.end));
        let start = after_blanks(operation.end);
        let mut end = start;
        while let Some(&byte) = bytes.get(end).filter(|_| has_operand && !operation.is_empty()) {
            if byte == b';' || byte.is_ascii_whitespace() && dialect == Dialect::Lwasm {
                break;
            }
            end = bytes.len().min(
                end + if byte == b'\'' && !is_closing_quote(&bytes[start..end]) { 2 } else { 1 },
            );
        }
        let operand = start
            ..start
                + bytes[start..end]
                    .trim_ascii_end()
                    .len()
                    .max(usize::from(bytes[start..end].ends_with(b"' ")) * (end - start));
        Self { bytes: bytes.into(), label, operation, comment: after_blanks(operand.end), operand }
    }

    pub(crate) fn label_name(&self) -> Option<String> {
        let text = decode(&self.bytes[self.label.clone()]);
        Some(text.trim_end_matches(':').to_owned()).filter(|own| !own.is_empty())
    }

    /// In lower case.
    pub(crate) fn operation_name(&self) -> String {
        decode(&self.bytes[self.operation.clone()]).to_ascii_lowercase()
    }

    pub(crate) fn operand_text(&self) -> String {
        decode(&self.bytes[self.operand.clone()]).into_owned()
    }

    pub(crate) fn comment_text(&self) -> &[u8] {
        &self.bytes[self.comment..]
    }

    /// The operand without its marks and its index register.
    pub(crate) fn expression(&self, is_indexed: bool) -> String {
        let text = self.operand_text();
        let text = text.strip_prefix('[').and_then(|own| own.strip_suffix(']')).unwrap_or(&text);
        let text = text.rsplit_once(',').filter(|_| is_indexed).map_or(text, |own| own.0);
        text.trim_start_matches(['#', '<', '>']).trim().to_owned()
    }
}

fn is_closing_quote(before: &[u8]) -> bool {
    before.len() >= 2 && before[before.len() - 2] == b'\''
}

/// The column that some text ends in, with a tab stop at every eighth.
pub(crate) fn column(text: &[u8]) -> usize {
    decode(text)
        .chars()
        .fold(0, |column, own| if own == '\t' { column / 8 * 8 + 8 } else { column + 1 })
}

/// Whether a name means something else in another part of the source.
pub(crate) fn is_local(name: &str) -> bool {
    name.starts_with(|own: char| own.is_ascii_digit())
        || name.contains(['@', '?'])
        || name.rfind('$').is_some_and(|at| at > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_field_is_found() {
        use Dialect::*;
        for (text, dialect, has_operand, expected) in [
            ("Loop lda ,x+ next one", Lwasm, true, ["Loop", "lda", ",x+", "next one"]),
            ("\tclra\tno operand", Lwasm, false, ["", "clra", "", "no operand"]),
            ("  Done: rts;back", Lwasm, false, ["Done:", "rts", "", ";back"]),
            ("00100 GO LDA #' ; blank", Lwasm, true, ["GO", "LDA", "#' ", "; blank"]),
            (" cmpa #';' ; mark", Lwasm, true, ["", "cmpa", "#';'", "; mark"]),
            ("1 ldd #2 * 3 ; six", Asm6809, true, ["1", "ldd", "#2 * 3", "; six"]),
            ("* all comment", Lwasm, true, ["", "", "", "* all comment"]),
        ] {
            let line = SourceLine::parse(text.as_bytes(), dialect, has_operand);
            let fields = [line.label, line.operation, line.operand, line.comment..text.len()];
            assert_eq!(fields.map(|range| &text[range]), expected, "{text}");
        }
    }
}
