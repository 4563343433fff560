//! Files and lines, as the editor names them.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cyclescope_debugger::Sources;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_');

/// How the editor counts lines and columns, and writes paths.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Conventions {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    path_format: Option<PathFormat>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum PathFormat {
    Uri,
    #[serde(other)]
    Path,
}

/// A file, as a request names it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Source {
    path: Option<String>,
    source_reference: usize,
}

/// The program's files. The `sourceReference` of one is its index plus one.
pub(crate) struct SourceFiles {
    files: Vec<SourceFile>,
    conventions: Conventions,
}

struct SourceFile {
    /// What the debugger calls it.
    name: Arc<Path>,
    /// A built-in file has none.
    on_disk: Option<PathBuf>,
    /// Whether the file is gone or has other text, so that the editor must get the text from here.
    has_changed: bool,
}

impl Conventions {
    pub(crate) fn path(text: &str) -> PathBuf {
        let Some(escaped) = text.strip_prefix("file://") else { return text.into() };
        let path = percent_decode_str(escaped).decode_utf8_lossy();
        // On Windows, a drive letter follows the slash.
        path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path).into()
    }

    fn path_text(self, path: &Path) -> String {
        let text = path.to_string_lossy();
        if self.path_format != Some(PathFormat::Uri) {
            return text.into();
        }
        let text = text.replace(std::path::MAIN_SEPARATOR, "/");
        format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), ESCAPED_IN_URI))
    }
}

impl Source {
    pub(crate) fn numbered(source_reference: usize) -> Self {
        Self { path: None, source_reference }
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.source_reference == other.source_reference
            && (self.source_reference > 0 || self.path == other.path)
    }
}

impl SourceFiles {
    /// `directory` is the current folder, as the editor spells it.
    pub(crate) fn new(
        sources: &Sources,
        built_in: &[Arc<Path>],
        directory: &Path,
        conventions: Conventions,
    ) -> Self {
        let file = |name: &Arc<Path>| SourceFile {
            name: Arc::clone(name),
            on_disk: tidied(&directory.join(name)).filter(|_| !built_in.contains(name)),
            has_changed: !sources.is_unchanged(name),
        };
        let readable = sources.files().filter(|name| !sources.text(name).is_empty());
        Self { files: readable.map(file).collect(), conventions }
    }

    /// The debugger's name for a file. A file of the same name in another folder is no match.
    pub(crate) fn find(&self, source: &Source) -> Result<Arc<Path>> {
        let found = if let Some(index) = source.source_reference.checked_sub(1) {
            self.files.get(index)
        } else {
            let path = Conventions::path(source.path.as_deref().unwrap_or_default());
            let found = self.files.iter().find(|file| match &file.on_disk {
                Some(own) => is_same_file(own, &path),
                None => *file.name == path,
            });
            ensure!(
                found.is_none_or(|file| !file.has_changed),
                "this file has changed since the program was built; build and list it again"
            );
            found
        };
        found.map(|file| Arc::clone(&file.name)).context(if self.files.is_empty() {
            "this image has no source lines; give a listing with --symbols"
        } else {
            "none of the program's bytes come from this file"
        })
    }

    /// Calls a file what the editor does from now on, or it would open the file a second time.
    pub(crate) fn adopt_path(&mut self, source: &Source) {
        let Some(path) = source.path.as_deref().map(Conventions::path) else { return };
        let known = self.files.iter_mut().filter_map(|file| file.on_disk.as_mut());
        for own in known.filter(|own| path.is_absolute() && is_same_file(own, &path)) {
            own.clone_from(&path);
        }
    }

    /// Converts the editor's line number to one that counts from 1.
    pub(crate) fn line_number(&self, line: u32) -> u32 {
        line.saturating_add(self.lines_behind())
    }

    /// 1 if the editor counts lines from 0, and otherwise 0.
    pub(crate) fn lines_behind(&self) -> u32 {
        (self.conventions.lines_start_at1 == Some(false)).into()
    }

    pub(crate) fn first_column(&self) -> u32 {
        (self.conventions.columns_start_at1 != Some(false)).into()
    }

    pub(crate) fn describe(&self, name: &Path) -> Option<Value> {
        let index = self.files.iter().position(|file| *file.name == *name)?;
        let SourceFile { on_disk, has_changed, .. } = &self.files[index];
        Some(match on_disk.as_ref().filter(|_| !has_changed) {
            Some(path) => json!({
                "name": name.file_name().map(|name| name.to_string_lossy()),
                "path": self.conventions.path_text(path),
            }),
            None => json!({
                "name": name.to_string_lossy(),
                "sourceReference": index + 1,
                "origin": if *has_changed { "as it was built" } else { "built-in example" },
            }),
        })
    }
}

pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|real| other.canonicalize().is_ok_and(|own| own == real))
}

/// The path with no `..`. An editor knows a file by the path that it opened, so links are followed
/// only where `..` leads out of one.
fn tidied(path: &Path) -> Option<PathBuf> {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if tidy.is_symlink() => {
                tidy = tidy.join(part).canonicalize().ok()?
            }
            Component::ParentDir => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    Some(tidy)
}
