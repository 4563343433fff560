//! A program that can be built again with some of its text changed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use cyclescope_assembler::{Dialect, Loader};
use cyclescope_image::{Format, Image, LoadOptions};
use cyclescope_runner::{Session, Setup};

use crate::source::includes::joined;

/// What errors call the patch of a program with no source.
const PATCH: &str = "(the patch)";

/// A program, with the changes that have been proved so far.
#[derive(Clone)]
pub struct Program<'a> {
    original: Session,
    session: Session,
    setup: &'a Setup,
    options: &'a LoadOptions,
    loader: &'a dyn Loader,
    /// Its sources as they were, and as they are. Both are empty if it has none.
    old_files: BTreeMap<PathBuf, Vec<u8>>,
    files: BTreeMap<PathBuf, Vec<u8>>,
    patch: Vec<u8>,
}

/// A source file that has changed.
#[non_exhaustive]
pub struct FileChange<'a> {
    /// Its path.
    pub path: &'a Path,
    /// What it held when the program was loaded.
    pub old: &'a [u8],
    /// What it is to hold.
    pub new: &'a [u8],
}

/// Some files, in front of a loader.
struct Overlay<'a>(&'a BTreeMap<PathBuf, Vec<u8>>, &'a dyn Loader);

impl Loader for Overlay<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0
            .get(&PathBuf::from_iter(path.components()))
            .cloned()
            .map_or_else(|| self.1.read(path), Ok)
    }

    fn list(&self, directory: &Path) -> Vec<OsString> {
        self.1.list(directory)
    }
}

impl<'a> Program<'a> {
    /// `session` is the program at its entry, and the rest is how it was loaded and started.
    pub fn new(
        session: Session,
        setup: &'a Setup,
        options: &'a LoadOptions,
        loader: &'a dyn Loader,
    ) -> io::Result<Self> {
        let (image, mut files) = (session.image(), BTreeMap::new());
        for (path, text) in image
            .texts
            .iter()
            .filter(|_| image.format == Format::Source && image.relocations.is_some())
        {
            let file = loader.read(path)?;
            if !text.matches(&file) {
                return Err(io::Error::other(format!(
                    "{} has changed since it was read",
                    path.display()
                )));
            }
            files.insert(PathBuf::from_iter(path.components()), file);
        }
        Ok(Self {
            original: session.clone(),
            session,
            setup,
            options,
            loader,
            old_files: files.clone(),
            files,
            patch: Vec::new(),
        })
    }

    /// The program at its entry, as it was.
    pub fn original(&self) -> &Session {
        &self.original
    }

    /// The same with the changes.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Whether changes are made to its source. Otherwise they make a patch.
    pub fn has_source(&self) -> bool {
        !self.files.is_empty()
    }

    /// The files that have changed.
    pub fn changes(&self) -> Vec<FileChange<'_>> {
        let all = self
            .files
            .iter()
            .zip(self.old_files.values())
            .map(|((path, new), old)| FileChange { path, old, new });
        all.filter(|own| own.old != own.new).collect()
    }

    /// The patch, or else the whole source. The includes become part of that if one of them has
    /// changed, or if it `must_stand_alone`. Fails if it would then make another program.
    pub fn text(&self, must_stand_alone: bool) -> Option<Vec<u8>> {
        let main = PathBuf::from_iter(self.session.image().path.components());
        if !self.has_source() {
            return Some(self.patch.clone());
        } else if !must_stand_alone && self.changes().iter().all(|own| own.path == main) {
            return self.files.get(&main).cloned();
        }
        // A file of equates or macros makes no bytes, so it is not among the sources.
        let read = |path: &PathBuf| {
            Some((PathBuf::from_iter(path.components()), self.loader.read(path).ok()?))
        };
        let files = self.session.image().files.iter().filter_map(read).chain(self.files.clone());
        let text = joined(&main, &files.collect(), self.dialect());
        let image = self.with_file(&main, text.clone()).ok()?.session.image().clone();
        (image.contents == self.session.image().contents).then_some(text)
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.files.iter().map(|(path, file)| (path.as_path(), &file[..]))
    }

    pub(crate) fn file(&self, path: &Path) -> &[u8] {
        self.files.get(path).map_or(&[], |own| own)
    }

    pub(crate) fn dialect(&self) -> Dialect {
        self.options.assembler.dialect
    }

    /// The error is the assembler's.
    pub(crate) fn with_file(&self, path: &Path, file: Vec<u8>) -> Result<Self, String> {
        let mut files = self.files.clone();
        files.insert(path.into(), file);
        let image =
            Image::load(&self.session.image().path, self.options, &Overlay(&files, self.loader));
        let session = self.start(image.map_err(|error| error.to_string())?)?;
        Ok(Self { session, files, ..self.clone() })
    }

    /// The program with more lines in its patch, and where they start in that.
    pub(crate) fn with_more_patch(
        &self,
        lines: &[Vec<u8>],
    ) -> Result<(Self, (&'static Path, usize)), String> {
        let patch = [&self.patch[..], &lines.join(&b'\n'), b"\n"].concat();
        let (mut image, files) =
            (self.original.image().clone(), BTreeMap::from([(PATCH.into(), patch.clone())]));
        let applied = image.apply_patch(
            Path::new(PATCH),
            &self.options.assembler,
            &Overlay(&files, self.loader),
        );
        applied.map_err(|error| error.to_string())?;
        let first_line = self.patch.iter().filter(|&&own| own == b'\n').count();
        Ok((
            Self { session: self.start(image)?, patch, ..self.clone() },
            (Path::new(PATCH), first_line),
        ))
    }

    /// Boots an image as the program was booted, with its input.
    pub(crate) fn start(&self, image: Image) -> Result<Session, String> {
        let mut session = Session::start(self.setup, image).map_err(|error| error.to_string())?;
        session.play(self.original.script().clone());
        Ok(session)
    }
}
