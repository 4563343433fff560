//! The programs that were opened last, kept from one run to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::window_host::WindowHost;

const FILE_NAME: &str = "recent.json";
const VERSION: u32 = 1;
const MAX_FILES: usize = 10;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    files: Vec<PathBuf>,
}

/// Puts any file at the front of the list, and gives the list. One that cannot be read is left alone.
pub(crate) fn note(opened: Option<&Path>, host: &dyn WindowHost) -> Vec<PathBuf> {
    let Some(path) = host.kept_file(FILE_NAME) else { return Vec::new() };
    let known = match host.exists(&path) {
        true => host.files().read(&path).ok().and_then(|file| parse(&file)),
        false => Some(Vec::new()),
    };
    let Some(mut files) = known else { return Vec::new() };
    if let Some(opened) = opened.filter(|own| files.first().is_none_or(|first| first != own)) {
        files.retain(|own| own != opened);
        files.insert(0, opened.into());
        files.truncate(MAX_FILES);
        // The list is only a convenience, so a failure to keep it is not worth a message.
        if let Ok(text) =
            serde_json::to_vec_pretty(&Stored { version: VERSION, files: files.clone() })
        {
            let _ = host.files().write(&path, &text);
        }
    }
    files
}

fn parse(file: &[u8]) -> Option<Vec<PathBuf>> {
    let stored: Stored = serde_json::from_slice(&cyclescope_text::read_bytes(file)).ok()?;
    (stored.version == VERSION).then_some(stored.files)
}
