//! Finding an image's symbol files, and taking in what they say.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cyclescope_assembler::{Loader, text};

use super::listing::{self, Listing};
use super::{SymbolKind, Symbols, list};
use crate::error::Fault;
use crate::identify::is_named_as_source;
use crate::{Format, Image, ImageError, read_file};

/// Listings come first, since only they tell labels from constants.
const EXTENSIONS: [&str; 7] = ["lst", "list", "map", "sym", "symbols", "equ", "exp"];

impl Image {
    /// Adds the files that the user named, or else any that lie beside the image.
    pub(crate) fn add_symbol_files(
        &mut self,
        named: &[PathBuf],
        loader: &dyn Loader,
    ) -> Result<(), ImageError> {
        for path in named {
            let listing = read_symbols(path, loader)?;
            if !self.agrees_with(&listing) {
                self.notices.push(format!(
                    "{}: its bytes are not the program's, so it may be out of date",
                    path.display()
                ));
            }
            self.add(path, listing);
        }
        if !named.is_empty() || self.format == Format::Source {
            return Ok(());
        }
        // A file that nobody asked for must not stop the program from running.
        for path in self.files_beside(loader) {
            match read_symbols(&path, loader) {
                Ok(listing) if self.agrees_with(&listing) => self.add(&path, listing),
                Ok(_) => self
                    .notices
                    .push(format!("ignoring {}: its bytes are not the program's", path.display())),
                Err(error) => self.notices.push(format!("ignoring {error}")),
            }
        }
        Ok(())
    }

    /// For game.bin these are game.map, game.bin.map and so on, in any letter case.
    fn files_beside(&self, loader: &dyn Loader) -> Vec<PathBuf> {
        let stored = self.stored_name.as_ref().and_then(|name| Path::new(name).file_stem());
        let stems = [stored, self.path.file_stem(), self.path.file_name()].into_iter().flatten();
        let stems: Vec<_> = stems.map(|stem| stem.to_string_lossy().to_lowercase()).collect();
        let mut names = names_beside(&self.path, loader);
        let rank = |name: &PathBuf| {
            let name = name.file_name()?.to_string_lossy().to_lowercase();
            let (stem, extension) = name.rsplit_once('.')?;
            Some((
                stems.iter().position(|own| own == stem)?,
                EXTENSIONS.iter().position(|known| *known == extension)?,
            ))
        };
        names.retain(|name| rank(name).is_some() && *name != self.path);
        names.sort_by_key(|name| (rank(name), name.clone()));
        names
    }

    /// A listing may cover more than the image, and a linker may have filled in a few bytes.
    fn agrees_with(&self, listing: &Listing) -> bool {
        let memory = self.contents.memory();
        let compared = listing
            .first_bytes
            .iter()
            .filter_map(|&(at, byte)| Some(memory[usize::from(at)]? == byte));
        let (count, same) =
            compared.fold((0, 0), |(count, same), equal| (count + 1, same + usize::from(equal)));
        listing.first_bytes.is_empty() || (count > 0 && same * 10 >= count * 9)
    }

    fn add(&mut self, path: &Path, mut listing: Listing) {
        if listing.lines.is_empty() {
            // In a list, what points into the program is taken for a label. Of two for one
            // address, a name in capitals is the likelier constant.
            let memory = self.contents.memory();
            let is_loaded =
                |value: i32| u16::try_from(value).is_ok_and(|at| memory[usize::from(at)].is_some());
            for symbol in listing.symbols.iter_mut().filter(|symbol| is_loaded(symbol.value)) {
                symbol.kind = if symbol.kind == SymbolKind::Constant {
                    SymbolKind::Label
                } else {
                    symbol.kind
                };
            }
            listing.symbols.sort_by_key(|symbol| !symbol.name.contains(char::is_lowercase));
        } else if self.lines.all().is_empty() {
            self.lines = listing.lines.into_iter().collect();
        }
        listing.symbols.retain(|symbol| self.symbols.value(&symbol.name).is_none());
        self.symbols.extend(listing.symbols);
        self.files.push(path.to_owned());
    }
}

fn names_beside(path: &Path, loader: &dyn Loader) -> Vec<PathBuf> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    loader
        .list(directory.unwrap_or(Path::new(".")))
        .into_iter()
        .map(|name| path.with_file_name(name))
        .collect()
}

/// A list of symbols is a listing without lines.
fn read_symbols(path: &Path, loader: &dyn Loader) -> Result<Listing, ImageError> {
    let file = read_file(path, loader)?;
    let lines: Vec<String> = text::lines(&text::normalize(&file))
        .map(|line| text::decode(line).replace('\u{A0}', " "))
        .collect();
    let beside = std::cell::LazyCell::new(|| names_beside(path, loader));
    let find_source = |start: &str| -> Arc<Path> {
        let begins_so = |name: &&PathBuf| {
            name.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
        };
        let completed = (start.len() == 17)
            .then(|| beside.iter().filter(begins_so).filter(|name| is_named_as_source(name)).min())
            .flatten();
        completed.cloned().unwrap_or_else(|| path.with_file_name(start)).into()
    };
    if let Some(listing) = listing::read(&lines, path, &find_source) {
        return Ok(listing);
    }
    let mut symbols = Symbols::default();
    for (line, number) in lines.iter().zip(1..) {
        let symbol = list::read_line(line, &|name| symbols.value(name));
        symbols.extend(symbol.map_err(|fault| fault.on_line(number).in_file(path))?);
    }
    if symbols.all().is_empty() {
        let remedy = "give a map, a listing or a list of equates";
        return Err(Fault::new("no line of it defines a symbol", remedy).in_file(path));
    }
    Ok(Listing { symbols: symbols.all, ..Listing::default() })
}
