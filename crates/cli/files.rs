//! Reading files within a limit, and writing them whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use cyclescope_assembler::Loader;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// The user's files.
pub(crate) struct Disk;

impl Loader for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path.is_dir() {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a directory"));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            let cause = format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        Ok(bytes)
    }

    fn list(&self, directory: &Path) -> Vec<OsString> {
        fs::read_dir(directory)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name())
            .collect()
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(cyclescope_image::read_file(path, &Disk)?)
}

/// Where the program keeps what it remembers from one run to the next, made if need be.
pub(crate) fn state_directory() -> Option<PathBuf> {
    let named = ["XDG_STATE_HOME", "LOCALAPPDATA"].into_iter().filter_map(std::env::var_os);
    let base = named.map(PathBuf::from).find(|path| path.is_absolute());
    let directory =
        base.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("cyclescope");
    fs::create_dir_all(&directory).ok().map(|()| directory)
}

/// Refuses, before any work is done, outputs that could not be saved or would destroy a file
/// that the same command reads or writes.
pub(crate) fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: &[PathBuf],
) -> Result<()> {
    let mut taken: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    for output in outputs.into_iter().filter(|output| !is_stream(output)) {
        let target = resolve(output).map_err(|error| cannot_write(output, &error))?;
        if target.is_dir() {
            bail!("{}: it is a directory; name a file in it", output.display());
        } else if taken.contains(&target) {
            bail!(
                "{}: this command already reads or writes that file; choose another name",
                output.display()
            );
        }
        taken.push(target);
    }
    Ok(())
}

/// A full disk or a kill leaves any earlier file as it was.
pub(crate) fn write(path: &Path, mut bytes: &[u8]) -> Result<()> {
    write_from(path, &mut bytes)
}

/// Like [`write`], for more than should be held in memory.
pub(crate) fn write_from(path: &Path, source: &mut dyn Read) -> Result<()> {
    let written = match is_stream(path) {
        true => File::create(path).and_then(|mut stream| io::copy(source, &mut stream).map(drop)),
        false => replace(path, source),
    };
    written.map_err(|error| cannot_write(path, &error))
}

fn replace(path: &Path, source: &mut dyn Read) -> io::Result<()> {
    let target = resolve(path)?;
    let directory = target.parent().unwrap_or(&target);
    // Made by hand, since the library's own files are private to their owner.
    let mut file = tempfile::Builder::new().make_in(directory, |name| File::create_new(name))?;
    if let Ok(earlier) = fs::metadata(&target) {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    io::copy(source, &mut file)?;
    file.as_file().sync_all()?;
    file.persist(&target).map(drop).map_err(|failure| failure.error)
}

/// A device or a pipe, such as /dev/stdout, which must not be replaced.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev") && !path.starts_with("/dev/shm")
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The real path, past any links, of a file that may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        let (directory, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(directory.canonicalize()?.join(name))
    })
}

fn cannot_write(path: &Path, error: &io::Error) -> anyhow::Error {
    let remedy = "check that its directory exists, may be written and has room";
    anyhow!("{}: cannot write it: {error}; {remedy}", path.display())
}
