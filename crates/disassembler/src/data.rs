//! Choosing a readable directive for bytes that are not code.

const SHORTEST_FILL: usize = 16;
const SHORTEST_TEXT: usize = 5;
const TEXT_PER_LINE: usize = 40;
const BYTES_PER_LINE: usize = 8;

/// The length, operation and operand of a line for the start of `bytes`, which are not empty.
pub(crate) fn directive(bytes: &[u8]) -> (usize, &'static str, String) {
    if starts_fill(bytes) {
        let length = bytes.iter().take_while(|&&byte| byte == bytes[0]).count();
        return (length, "fill", format!("${:02X},{length}", bytes[0]));
    }
    if let Some(text) = leading_text(bytes) {
        return (text.len(), "fcc", format!("\"{}\"", String::from_utf8_lossy(text)));
    }
    let most = bytes.len().min(BYTES_PER_LINE);
    let starts_other =
        |&at: &usize| starts_fill(&bytes[at..]) || leading_text(&bytes[at..]).is_some();
    let length = (1..most).find(starts_other).unwrap_or(most);
    (length, "fcb", byte_list(&bytes[..length]))
}

pub(crate) fn byte_list(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(|byte| format!("${byte:02X}"))).join(",")
}

fn starts_fill(bytes: &[u8]) -> bool {
    bytes.first_chunk::<SHORTEST_FILL>().is_some_and(|run| run.iter().all(|&byte| byte == run[0]))
}

/// Pictures and unreached code are often printable too, so text must be mostly words.
fn leading_text(bytes: &[u8]) -> Option<&[u8]> {
    let is_printable = |byte: &&u8| matches!(byte, b' '..=b'~') && **byte != b'"';
    let text = &bytes[..bytes.iter().take(TEXT_PER_LINE).take_while(is_printable).count()];
    let wordy = text.iter().filter(|byte| byte.is_ascii_alphanumeric() || **byte == b' ').count();
    let is_word = |three: &[u8]| {
        three.iter().all(u8::is_ascii_alphabetic) && three[0] != three[1] && three[1] != three[2]
    };
    let is_text = text.len() >= SHORTEST_TEXT && wordy * 4 >= text.len() * 3;
    (is_text && text.windows(3).any(is_word)).then_some(text)
}
