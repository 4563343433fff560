//! Reading files within a limit, and writing them whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use cyclescope_assembler::Loader;

use crate::terminal;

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
    let mut taken = Vec::from_iter(inputs.iter().filter_map(|input| Identity::of(input)));
    for output in outputs {
        let (name, identity) = (output.display(), Identity::of(output));
        if output.is_dir() {
            bail!("{name}: it is a directory; name a file in it");
        } else if identity.as_ref().is_some_and(|own| taken.contains(own)) {
            bail!("{name}: this command already reads or writes that file; choose another name");
        } else if is_stream(output) {
            continue;
        } else if fs::metadata(output).is_ok_and(|found| found.permissions().readonly()) {
            bail!("{name}: it is read-only; choose another name, or make it writable");
        }
        let trial = resolve(output).and_then(|target| tempfile::tempfile_in(directory_of(&target)));
        // The kind alone, since the library's message names a file of its own.
        trial.map_err(|error| cannot_write(output, &error.kind().into()))?;
        taken.extend(identity);
    }
    Ok(())
}

/// What all the names of one file have in common.
#[derive(PartialEq)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl Identity {
    /// A device or a pipe has none: it can be used twice.
    fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(found) if !found.is_file() => None,
            #[cfg(unix)]
            Ok(found) => {
                use std::os::unix::fs::MetadataExt;
                Some(Self::Inode(found.dev(), found.ino()))
            }
            _ => resolve(path).ok().map(Self::Path),
        }
    }
}

/// The files of a long run. One that fails must not cost the others, or the report.
#[derive(Default)]
pub(crate) struct Saving(Vec<anyhow::Error>);

impl Saving {
    pub(crate) fn write(&mut self, path: &Path, bytes: &[u8]) {
        self.note(write(path, bytes));
    }

    pub(crate) fn note(&mut self, saved: Result<()>) {
        self.0.extend(saved.err());
    }

    /// Tells of every failure, and returns the last.
    pub(crate) fn finish(mut self) -> Result<()> {
        let last = self.0.pop();
        self.0.iter().for_each(terminal::error);
        last.map_or(Ok(()), Err)
    }
}

/// A full disk or a kill leaves any earlier file as it was.
pub(crate) fn write(path: &Path, mut bytes: &[u8]) -> Result<()> {
    write_from(path, &mut bytes)
}

/// Like [`write`], for more than should be held in memory.
pub(crate) fn write_from(path: &Path, source: &mut dyn Read) -> Result<()> {
    match if is_stream(path) { pour(path, source) } else { replace(path, source) } {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(|error| cannot_write(path, &error)),
    }
}

/// The shell may have joined a stream to a file, whose earlier contents must stay.
fn pour(path: &Path, source: &mut dyn Read) -> io::Result<()> {
    let mut stream: Box<dyn Write> = match path == Path::new("/dev/stdout") {
        true => Box::new(io::stdout()),
        false => Box::new(File::options().append(true).open(path)?),
    };
    io::copy(source, &mut stream)?;
    stream.flush()
}

fn replace(path: &Path, source: &mut dyn Read) -> io::Result<()> {
    let target = resolve(path)?;
    let mut fill = |mut file: &File| {
        if let Ok(earlier) = fs::metadata(&target) {
            file.set_permissions(earlier.permissions())?;
        }
        io::copy(source, &mut file)?;
        file.sync_all()
    };
    let (directory, names) = (directory_of(&target), tempfile::Builder::new());
    #[cfg(target_os = "linux")]
    if let Some((file, handle)) = nameless_file(directory) {
        use rustix::fs::{AtFlags, CWD, linkat};
        fill(&file)?;
        let link = |name: &Path| Ok(linkat(CWD, &handle, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        return Ok(names.make_in(directory, link)?.persist(&target)?);
    }
    // Made by hand, since the library's own files are private to their owner.
    let file = names.make_in(directory, |name| File::create_new(name))?;
    fill(file.as_file())?;
    file.persist(&target).map(drop).map_err(|failure| failure.error)
}

/// A file that a kill cannot leave behind, and the path by which to give it a name.
#[cfg(target_os = "linux")]
fn nameless_file(directory: &Path) -> Option<(File, PathBuf)> {
    use rustix::fs::{Mode, OFlags, open};
    use std::os::fd::AsRawFd;
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(open(directory, flags, Mode::from_raw_mode(0o666)).ok()?);
    let handle = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
    handle.exists().then_some((file, handle))
}

/// A device, a pipe or an open descriptor, such as /dev/stdout, which must not be replaced.
fn is_stream(path: &Path) -> bool {
    path.parent()
        .is_some_and(|parent| ["/dev", "/dev/fd", "/proc/self/fd"].map(Path::new).contains(&parent))
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The real path, past any links, of a file that may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        match (path.parent().zip(path.file_name()), fs::read_link(&path)) {
            // A loop of links gives another error, so this ends.
            (Some((directory, _)), Ok(link)) if error.kind() == io::ErrorKind::NotFound => {
                resolve(&directory.join(link))
            }
            (Some((directory, name)), Err(_)) => Ok(directory.canonicalize()?.join(name)),
            _ => Err(error),
        }
    })
}

fn directory_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

fn cannot_write(path: &Path, error: &io::Error) -> anyhow::Error {
    let remedy = "check that its directory exists, may be written and has room";
    anyhow!("{}: cannot write it: {error}; {remedy}", path.display())
}
