//! One file that holds a source and all that it includes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cyclescope_assembler::Dialect;
use cyclescope_text::{lines, read_bytes, replace_lines};

use super::fields::SourceLine;

/// Deeper includes are left as they are. The assembler has refused any that go on for ever.
const MAX_DEPTH: usize = 32;

/// The file at a path, with the text of each of `files` that it includes in that line's place.
pub(crate) fn joined(path: &Path, files: &BTreeMap<PathBuf, Vec<u8>>, dialect: Dialect) -> Vec<u8> {
    joined_within(path, files, dialect, MAX_DEPTH)
}

fn joined_within(
    path: &Path,
    files: &BTreeMap<PathBuf, Vec<u8>>,
    dialect: Dialect,
    depth: usize,
) -> Vec<u8> {
    let mut file = files.get(path).cloned().unwrap_or_default();
    let text = read_bytes(&file);
    for (index, bytes) in
        Vec::from_iter(lines(&text).enumerate()).into_iter().rev().filter(|_| depth > 0)
    {
        let line = SourceLine::parse(bytes, dialect, true);
        if ["include", "incl", "use"].contains(&line.operation_name().as_str())
            && let Some(included) = included(path, &line, files)
        {
            let inner = read_bytes(&joined_within(included, files, dialect, depth - 1));
            let heading =
                [&bytes[line.label.clone()], b" ; ", &bytes[line.operation.start..]].concat();
            let new = [heading].into_iter().chain(lines(&inner).map(Vec::from));
            file = replace_lines(&file, index..index + 1, &Vec::from_iter(new));
        }
    }
    file
}

/// Of the files whose paths end as the line's does, the one beside the including file comes first.
fn included<'a>(
    including: &Path,
    line: &SourceLine,
    files: &'a BTreeMap<PathBuf, Vec<u8>>,
) -> Option<&'a Path> {
    let rest = cyclescope_text::decode(&line.bytes[line.operand.start..]).replace('\\', "/");
    let name = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next()?,
        None => rest.split_whitespace().next()?,
    };
    let folded = |path: &Path| {
        PathBuf::from_iter(Path::new(&path.to_string_lossy().to_lowercase()).components())
    };
    let beside = folded(&including.with_file_name(name));
    let paths = || files.keys().map(PathBuf::as_path);
    paths()
        .find(|own| folded(own) == beside)
        .or_else(|| paths().find(|own| folded(own).ends_with(folded(Path::new(name)))))
}
