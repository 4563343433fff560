//! Handing a changed program back: as a diff, as a new file, or in its own sources.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use cyclescope_optimizer::{FileChange, Program};
use cyclescope_text::{is_utf16, read_bytes};

use crate::files;
use crate::outputs::{Replacing, check_outputs};

/// For a program with no source it is the patch, as a new file.
pub(crate) fn diff(program: &Program) -> Vec<u8> {
    let patch = program.text(false).filter(|_| !program.has_source()).unwrap_or_default();
    let changes = program.changes();
    let all = changes.iter().map(|own| (own.path, own.old, own.new));
    let all = all.chain((!patch.is_empty()).then(|| (Path::new("patch.asm"), &[][..], &patch[..])));
    all.flat_map(|(path, old, new)| file_diff(path, old, new)).collect()
}

/// One file's change, as a unified diff.
pub(crate) fn file_diff(path: &Path, old: &[u8], new: &[u8]) -> Vec<u8> {
    let [old, new] =
        [old, new].map(|file| if is_utf16(file) { read_bytes(file) } else { file.into() });
    let name = path.display().to_string();
    let mut options = diffy::DiffOptions::new();
    options.set_original_filename(name.clone()).set_modified_filename(name);
    options.create_patch_bytes(&old, &new).to_bytes()
}

pub(crate) fn write_new_file(program: &Program, path: &Path, must_stand_alone: bool) -> Result<()> {
    let text = program.text(must_stand_alone).ok_or_else(|| {
        anyhow!(
            "{}: the source and its includes do not assemble as one file; use --diff or --write",
            path.display()
        )
    })?;
    files::write(path, if text.is_empty() { b"; Nothing was changed.\n" } else { &text })
}

/// A file, what it held, and what it is to hold.
pub(crate) struct Edit {
    path: PathBuf,
    old: Vec<u8>,
    new: Vec<u8>,
}

pub(crate) fn edits(program: &Program) -> Vec<Edit> {
    let edit =
        |own: FileChange| Edit { path: own.path.into(), old: own.old.into(), new: own.new.into() };
    program.changes().into_iter().map(edit).collect()
}

/// Nothing is written unless every file can be, and is still as it was read.
pub(crate) fn write_in_place(edits: &[Edit]) -> Result<()> {
    for Edit { path, old, .. } in edits {
        check_outputs([path], &[], &Replacing::new(true))?;
        if files::read(path)? != *old {
            bail!(
                "{}: it has changed since it was read, so nothing is written; run the command again",
                path.display()
            );
        }
    }
    edits.iter().try_for_each(|edit| files::write(&edit.path, &edit.new))
}
