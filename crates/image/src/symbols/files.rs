//! Finding an image's symbol files, and taking in what they say.

use std::path::{Path, PathBuf};

use cyclescope_assembler::Loader;
use cyclescope_text as text;

use super::file::SymbolFile;
use super::merge::merge;
use super::{SymbolKind, freshness, list, listing};
use crate::{Format, Image, ImageError, LoadOptions, read_file};

/// Listings come first, since only they tell labels from constants.
const EXTENSIONS: [&str; 7] = ["lst", "list", "map", "sym", "symbols", "equ", "exp"];

/// Why a file is thought to be the program's, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trust {
    SameContent,
    SameName,
    InSettings,
}

impl Image {
    /// Adds the files that the user named, or else those that are found to be of this build.
    pub(crate) fn add_symbol_files(
        &mut self,
        options: &LoadOptions,
        loader: &dyn Loader,
    ) -> Result<(), ImageError> {
        let mut files = Vec::new();
        for path in &options.symbols {
            let file = read_symbols(path, loader)?;
            if let Some(Err(reason)) = freshness::by_content(&file, self) {
                self.notices
                    .push(format!("{}: {reason}, so it may be out of date", path.display()));
            }
            files.push(file);
        }
        if files.is_empty() {
            let found = self.find_symbol_files(options, loader)?;
            files = self.keep_this_builds(found, options, loader);
        }
        files.iter_mut().for_each(|file| self.take_in(file));
        self.symbols.add_beneath(merge(&files));
        Ok(())
    }

    fn find_symbol_files(
        &mut self,
        options: &LoadOptions,
        loader: &dyn Loader,
    ) -> Result<Vec<SymbolFile>, ImageError> {
        let mut files = Vec::new();
        for path in &options.possible_symbols {
            files.push(read_symbols(path, loader)?);
        }
        if self.format == Format::Source {
            return Ok(files);
        }
        let mut beside = files_beside(&self.path, loader);
        beside.retain(|path| {
            self.rank(path).is_some()
                && *path != self.path
                && !options.possible_symbols.contains(path)
        });
        beside.sort_by_key(|path| self.rank(path));
        // A file that nobody asked for must not stop the program from running.
        for path in beside {
            match read_symbols(&path, loader) {
                Ok(file) => files.push(file),
                Err(error) => self.notices.push(format!("ignoring {error}")),
            }
        }
        Ok(files)
    }

    /// Only files with the program's name have one. For game.bin these are game.map, game.bin.map
    /// and so on, in any letter case.
    fn rank(&self, path: &Path) -> Option<(usize, usize)> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (stem, extension) = name.rsplit_once('.')?;
        let extension = EXTENSIONS.iter().position(|known| *known == extension)?;
        let stored = self.stored_name.as_ref().and_then(|name| Path::new(name).file_stem());
        let mut stems =
            [stored, self.path.file_stem(), self.path.file_name()].into_iter().flatten();
        Some((stems.position(|own| own.to_string_lossy().to_lowercase() == stem)?, extension))
    }

    fn keep_this_builds(
        &mut self,
        found: Vec<SymbolFile>,
        options: &LoadOptions,
        loader: &dyn Loader,
    ) -> Vec<SymbolFile> {
        let mut found = Vec::from_iter(found.into_iter().map(|file| {
            let by_content = freshness::by_content(&file, self);
            let trust = match (&by_content, self.rank(&file.path)) {
                (Some(_), _) => Trust::SameContent,
                (None, Some(_)) => Trust::SameName,
                (None, None) => Trust::InSettings,
            };
            (trust, file, by_content)
        }));
        found.sort_by_key(|(trust, file, _)| (*trust, file.listing.is_none()));
        let mut kept = Vec::<(Trust, SymbolFile)>::new();
        let mut old_listings = Vec::<SymbolFile>::new();
        for (trust, file, by_content) in found {
            let better = kept.iter().filter(|(own, other)| *own < trust && !other.is_hand_written);
            let trusted = better
                .flat_map(|(_, other)| other.symbols())
                .chain(self.symbols.all().iter().map(|symbol| (&*self.path, symbol)));
            let verdict = by_content
                .or_else(|| freshness::by_names(&file, trusted).filter(|_| !file.is_hand_written))
                .or_else(|| {
                    let mut listings = old_listings.iter();
                    let old =
                        listings.find(|old| freshness::was_written_with(&file, old, options))?;
                    Some(Err(format!("it was written with {}", old.path.display())))
                })
                .unwrap_or_else(|| {
                    let beside = files_beside(&file.path, loader);
                    freshness::by_circumstance(&file, self, &beside, options, loader)
                });
            let Err(reason) = verdict else {
                if kept.is_empty() && freshness::is_doubtful(&file, self, options) {
                    self.notices.push(format!(
                        "{} is a little older than {}, so it may be out of date; build both again, or name it with --symbols if it is right",
                        file.path.display(),
                        self.path.display()
                    ));
                }
                kept.push((trust, file));
                continue;
            };
            let remedy = "build it again, or name it with --symbols if it is right";
            self.notices.push(format!("ignoring {}: {reason}; {remedy}", file.path.display()));
            if file.listing.is_some() {
                old_listings.push(file);
            }
        }
        kept.into_iter().map(|(_, file)| file).collect()
    }

    /// Takes a file's lines, and readies its symbols. A source's own names stay as they are.
    fn take_in(&mut self, file: &mut SymbolFile) {
        file.definitions.retain(|own| !self.symbols.defines(&own.symbol.name));
        if let Some(listing) = &mut file.listing {
            if self.lines.all().is_empty() {
                self.lines = listing.lines.drain(..).collect();
                self.texts.append(&mut listing.texts);
                self.reserved.append(&mut listing.reserved);
            }
        } else {
            // In a list, what points into the program is taken for a label. Of two for one
            // address, a name in capitals is the likelier constant.
            let memory = self.contents.memory();
            let is_loaded =
                |value: i32| u16::try_from(value).is_ok_and(|at| memory[usize::from(at)].is_some());
            for symbol in file.definitions.iter_mut().map(|own| &mut own.symbol) {
                if symbol.kind == SymbolKind::Constant && is_loaded(symbol.value) {
                    symbol.kind = SymbolKind::Label;
                }
            }
            file.definitions.sort_by_key(|own| !own.symbol.name.contains(char::is_lowercase));
        }
        if let [first, others @ ..] = &file.unread_lines[..] {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            self.notices.push(format!(
                "{}: ignoring line {first}{more}, where the value is not clear; use numbers and the file's own names, and start a comment with `;`",
                file.path.display()
            ));
        }
        self.files.push(file.path.clone());
    }
}

/// The files in the same folder as `path`, sorted by name.
fn files_beside(path: &Path, loader: &dyn Loader) -> Vec<PathBuf> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let mut names = loader.list(directory.unwrap_or(Path::new(".")));
    names.sort();
    names.into_iter().map(|name| path.with_file_name(name)).collect()
}

fn read_symbols(path: &Path, loader: &dyn Loader) -> Result<SymbolFile, ImageError> {
    let bytes = read_file(path, loader)?;
    let lines =
        Vec::from_iter(text::read_lines(&bytes).iter().map(|line| line.replace('\u{A0}', " ")));
    let file = match listing::read(&lines, path, loader) {
        Some(file) => file,
        None => list::read(&lines).map_err(|fault| fault.in_file(path))?,
    };
    Ok(SymbolFile { path: path.to_owned(), ..file })
}
