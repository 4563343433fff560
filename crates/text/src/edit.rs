//! Changing some lines of a text file, and nothing else about it.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use crate::read::split_line;

/// The file with other lines in place of those at some indexes. It keeps its byte order mark,
/// its encoding and its line ending. `lines` are as [`read_bytes`](crate::read_bytes) gives them.
pub fn replace_lines(file: &[u8], indexes: Range<usize>, lines: &[Vec<u8>]) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(file).unwrap_or((UTF_8, 0));
    let (mark, text) = file.split_at(mark_length);
    if encoding == UTF_8 {
        return [mark, &replaced(text, indexes, lines)].concat();
    }
    let text = replaced(encoding.decode_without_bom_handling(text).0.as_bytes(), indexes, lines);
    let to_bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    let text = String::from_utf8_lossy(&text);
    mark.iter().copied().chain(text.encode_utf16().flat_map(to_bytes)).collect()
}

fn replaced(text: &[u8], indexes: Range<usize>, lines: &[Vec<u8>]) -> Vec<u8> {
    let start_of = |index: usize| {
        let rest = (0..index).fold(text, |rest, _| split_line(rest).map_or(rest, |own| own.1));
        text.len() - rest.len()
    };
    let ending_of = |index: usize| {
        let start = start_of(index);
        let length = split_line(&text[start..]).map_or(0, |(line, _)| line.len());
        &text[start + length..start_of(index + 1)]
    };
    let mut endings = [ending_of(indexes.start), ending_of(0), b"\n"].into_iter();
    let ending = endings.find(|own| !own.is_empty()).unwrap_or_default();
    let last_ending = ending_of(indexes.end - 1);
    let [before, after] = [&text[..start_of(indexes.start)], &text[start_of(indexes.end)..]];
    [before, &lines.join(ending), last_ending, after].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_lines_change() {
        for (name, file, expected) in [
            ("LF", &b"a\nb\nc\n"[..], &b"a\nx\ny\nc\n"[..]),
            ("CRLF and Ctrl-Z", b"a\r\nb\r\n\x1A", b"a\r\nx\r\ny\r\n\x1A"),
            ("no last ending", b"a\rb", b"a\rx\ry"),
            ("a mark and Latin-1", b"\xEF\xBB\xBF\xE9\nb\n", b"\xEF\xBB\xBF\xE9\nx\ny\n"),
            ("UTF-16LE", b"\xFF\xFE\xE9\0\n\0b\0", b"\xFF\xFE\xE9\0\n\0x\0\n\0y\0"),
            ("UTF-16BE", b"\xFE\xFF\0a\0\n\0b", b"\xFE\xFF\0a\0\n\0x\0\n\0y"),
        ] {
            assert_eq!(replace_lines(file, 1..2, &[b"x".into(), b"y".into()]), expected, "{name}");
        }
    }
}
