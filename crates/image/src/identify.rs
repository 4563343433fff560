//! Telling formats apart. Content decides; a name only settles what content cannot.

use std::path::Path;

use cyclescope_assembler::text;

use crate::Format;
use crate::error::Fault;
use crate::formats::decb;

const SOURCE_EXTENSIONS: [&str; 8] = ["asm", "s", "a", "as", "a09", "src", "inc", "txt"];

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn is_named_as_source(path: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&extension(path).as_str())
}

pub(crate) fn identify(path: &Path, bytes: &[u8]) -> Result<Format, Fault> {
    let named_as_cartridge = matches!(extension(path).as_str(), "rom" | "ccc");
    if decb::read(bytes).is_ok() {
        Ok(Format::Decb)
    } else if is_text(bytes, is_named_as_source(path)) {
        Ok(Format::Source)
    } else if is_named_as_source(path) {
        Err(Fault::new(
            "it is named as source but is not text",
            "check that this is the right file",
        ))
    } else if bytes[0] == decb::SEGMENT && !named_as_cartridge {
        // No cartridge starts with NEG, so its reader should say where this one is cut.
        Ok(Format::Decb)
    } else {
        Ok(Format::Cartridge)
    }
}

/// A few bytes of machine code can be printable, so an unnamed text must look like lines.
pub(crate) fn is_text(bytes: &[u8], expected: bool) -> bool {
    let text = text::normalize(bytes);
    let count = |test: fn(&u8) -> bool| text.iter().filter(|byte| test(byte)).count();
    let controls = count(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    if expected {
        return controls * 10 <= text.len();
    }
    let mostly_ascii = count(u8::is_ascii) * 4 >= text.len() * 3 || str::from_utf8(&text).is_ok();
    let has_words = text.windows(3).any(|word| word.iter().all(u8::is_ascii_alphabetic));
    controls * 200 <= text.len() && mostly_ascii && has_words && count(u8::is_ascii_whitespace) > 0
}
