//! Users' text, on its way in and out: reading files as people save them, printing safely, and
//! suggesting a name for a misspelt one.
//!
//! Most callers want [`read_lines`] and [`printable`]. The assembler must keep the bytes of a
//! string as they are in the file, so it uses [`read_bytes`], and decodes only what it shows.
//!
//! ```
//! use cyclescope_text::{closest, printable, read_lines};
//!
//! let utf16 = b"\xFF\xFEn\0o\0p\0\r\0\n\0r\0t\0s\0";
//! assert_eq!(read_lines(utf16), ["nop", "rts"]);
//! assert_eq!(read_lines(b"; caf\xE9\r"), ["; café"]);
//! assert_eq!(printable("\x1b[2J"), r"\x1b[2J");
//! assert_eq!(closest("drwa", ["Clear", "Draw"]), Some("Draw"));
//! ```

mod edit;
mod print;
mod read;
mod suggest;
mod toml_file;

pub use edit::replace_lines;
pub use print::{is_terminal_control, printable, printable_json};
pub use read::{characters, decode, is_utf16, lines, read_bytes, read_lines, split_line};
pub use suggest::{choose, closest};
pub use toml_file::{TomlError, TomlFile};
