//! From a path to an [`Image`].

use std::collections::BTreeMap;
use std::path::Path;

use cyclescope_assembler::{Assembly, Loader, Options, Segment, assemble};
use cyclescope_machine::addresses::{CARTRIDGE, RESET_VECTOR};

use crate::caching_loader::CachingLoader;
use crate::error::Fault;
use crate::file_name::is_named_as_source;
use crate::formats::{Program, decb, dragon, records, segment};
use crate::identify::{identify, is_basic_listing, is_text};
use crate::{Archive, Contents, Format, Image, ImageError, Lines, LoadOptions, Symbols, entry};

const MAX_CARTRIDGE: usize = 256 * 1024;
/// The limit on segments. Even a segment for each address would need only 65,536.
const MAX_SEGMENTS: usize = 100_000;

/// A file's bytes, or an error that names it.
pub fn read_file(path: &Path, loader: &dyn Loader) -> Result<Vec<u8>, ImageError> {
    loader.read(path).map_err(|error| Fault::unreadable(&error).in_file(path))
}

/// Assembles a file, unless it is empty or is not text.
pub fn assemble_file(
    path: &Path,
    options: &Options,
    loader: &dyn Loader,
) -> Result<Assembly, ImageError> {
    let source = read_program(path, loader)?;
    if !is_text(&source, true) {
        return Err(
            Fault::new("it is not text", "give an assembly source, saved as UTF-8").in_file(path)
        );
    }
    Ok(assemble(path, &source, options, loader)?)
}

fn read_program(path: &Path, loader: &dyn Loader) -> Result<Vec<u8>, ImageError> {
    let bytes = read_file(path, loader)?;
    if bytes.is_empty() {
        return Err(Fault::new("the file is empty", "build or copy it again").in_file(path));
    }
    Ok(bytes)
}

impl Archive {
    /// Reads a file, if it is a tape or a disk.
    pub fn load(path: &Path, loader: &dyn Loader) -> Result<Option<Self>, ImageError> {
        let bytes = read_program(path, loader)?;
        let archive =
            identify(path, &bytes).and_then(|format| Self::read(&bytes, format).transpose());
        archive.map_err(|fault| fault.in_file(path))
    }
}

impl Image {
    /// Reads a program in any format, with its symbols.
    pub fn load(
        path: &Path,
        options: &LoadOptions,
        loader: &dyn Loader,
    ) -> Result<Self, ImageError> {
        let mut image = Self::load_without_symbol_files(path, options, loader)?;
        image.add_symbol_files(options, loader)?;
        image.add_known_names();
        Ok(image)
    }

    pub(crate) fn load_without_symbol_files(
        path: &Path,
        options: &LoadOptions,
        loader: &dyn Loader,
    ) -> Result<Self, ImageError> {
        let in_file = |fault: Fault| fault.in_file(path);
        let loader = &CachingLoader::new(loader);
        let bytes = read_program(path, loader)?;
        let file_size = bytes.len();
        let mut image = match options.load.filter(|_| !is_named_as_source(path)) {
            Some(address) => Self::from_raw(path, address, &bytes).map_err(in_file)?,
            None => match identify(path, &bytes).map_err(in_file)? {
                Format::Source => {
                    Self::from_source(path, &bytes, options, loader).map_err(|error| {
                        if is_basic_listing(&bytes) { in_file(Fault::basic("it")) } else { error }
                    })?
                }
                format => Self::from_file(path, format, bytes, options.file.as_deref())
                    .map_err(in_file)?,
            },
        };
        if let (Some(name), None) = (&options.file, &image.stored_name) {
            image
                .notices
                .push(format!("ignoring --file {name}: {} is no tape or disk", path.display()));
        }
        if options.is_bare {
            image.fit_to_bare_machine(file_size).map_err(in_file)?;
        }
        image.file_size = file_size;
        image.entry = options.exec.unwrap_or(image.entry);
        Ok(image)
    }

    /// Makes the image plain segments, entered at its own exec address or else as a reset would.
    fn fit_to_bare_machine(&mut self, file_size: usize) -> Result<(), Fault> {
        if self.format == Format::Cartridge {
            let remedy = match 0x1_0000_usize.checked_sub(file_size) {
                Some(top) => format!("give --load, such as --load 0x{top:04X} to end it at $FFFF"),
                None => "a bare machine has room for 64K".into(),
            };
            return Err(Fault::new("it does not say where its bytes go", remedy));
        }
        self.contents = Contents::Binary(self.segments.clone());
        let memory = self.contents.memory();
        let byte_at = |address: u16| memory[usize::from(address)];
        let vector = byte_at(RESET_VECTOR).zip(byte_at(RESET_VECTOR + 1));
        let reset = vector.map(|(high, low)| u16::from_be_bytes([high, low]));
        // Tools write an exec address of zero when the source gives none.
        let exec = self.exec.filter(|&address| address != 0 || reset.is_none());
        let mut entries = exec.into_iter().chain(reset);
        let entry = entries.find(|&address| byte_at(address).is_some());
        self.entry = entry.unwrap_or(self.contents.start());
        Ok(())
    }

    fn new(path: &Path, format: Format, contents: Contents) -> Self {
        Self {
            path: path.to_owned(),
            format,
            stored_name: None,
            title: None,
            is_for_dragon: matches!(format, Format::Dragon | Format::Vdk),
            entry: contents.start(),
            contents,
            segments: Vec::new(),
            overlays: Vec::new(),
            exec: None,
            file_size: 0,
            symbols: Symbols::default(),
            lines: Lines::default(),
            texts: BTreeMap::new(),
            regions: Vec::new(),
            slack: Vec::new(),
            annotations: "",
            reserved: Vec::new(),
            relocations: None,
            files: vec![path.to_owned()],
            warnings: String::new(),
            notices: Vec::new(),
        }
    }

    fn from_file(
        path: &Path,
        format: Format,
        bytes: Vec<u8>,
        wanted: Option<&str>,
    ) -> Result<Self, Fault> {
        if let Some(archive) = Archive::read(&bytes, format).transpose()? {
            let file = archive.choose(wanted)?;
            let image =
                file.program.clone().and_then(|program| Self::from_program(path, format, program));
            let image = image.map_err(|fault| fault.within(&file.name))?;
            return Ok(Self {
                stored_name: Some(file.name.clone()),
                is_for_dragon: archive.is_dragon_dos,
                ..image
            });
        }
        match format {
            Format::Decb => Self::from_program(path, format, decb::read(&bytes)?),
            Format::Dragon => Self::from_program(path, format, dragon::read(&bytes)?),
            Format::Srec | Format::IntelHex => {
                let (program, has_end) = records::read(&bytes, format)?;
                let mut image = Self::from_program(path, format, program)?;
                let notice =
                    format!("{}: it has no S9 record, so it may be cut short", path.display());
                image.notices.extend((!has_end).then_some(notice));
                Ok(image)
            }
            _ if bytes.len() <= MAX_CARTRIDGE => {
                Ok(Self::new(path, format, Contents::Cartridge(bytes)))
            }
            _ => Err(Fault::new(
                format!(
                    "it is in no known format, and {} bytes pass a cartridge's 256K",
                    bytes.len()
                ),
                "check that this is the right file",
            )),
        }
    }

    fn from_raw(path: &Path, address: u16, bytes: &[u8]) -> Result<Self, Fault> {
        let Some(segment) = segment(address, bytes) else {
            let cause = format!("{} bytes from ${address:04X} run past $FFFF", bytes.len());
            return Err(Fault::new(cause, "give a lower --load address"));
        };
        Self::from_program(path, Format::Raw, Program { segments: vec![segment], exec: None })
    }

    fn from_program(path: &Path, format: Format, mut program: Program) -> Result<Self, Fault> {
        program.segments.retain(|segment| !segment.bytes.is_empty());
        let Some(&Segment { address: first, .. }) = program.segments.first() else {
            return Err(Fault::new(
                "it holds no code or data",
                "check that this is the right file",
            ));
        };
        if program.segments.len() > MAX_SEGMENTS {
            return Err(Fault::new(
                format!("it has over {MAX_SEGMENTS} segments"),
                "check that this is the right file",
            ));
        }
        // A source starts where it says, and raw bytes where the user says.
        let is_settled = matches!(format, Format::Raw | Format::Source);
        let exec = (!is_settled).then(|| entry::autostart(&program)).flatten().or(program.exec);
        // Whatever its END says, a cartridge with a first byte starts there.
        let has_cartridge_start =
            program.segments.iter().any(|segment| segment.address == CARTRIDGE.start);
        let mut image = Self::new(path, format, Contents::from_segments(program.segments.clone()));
        image.segments = program.segments;
        image.exec = program.exec;
        if !(has_cartridge_start && matches!(image.contents, Contents::Cartridge(_))) {
            image.entry = exec.unwrap_or(first);
        }
        Ok(image)
    }

    fn from_source(
        path: &Path,
        source: &[u8],
        options: &LoadOptions,
        loader: &CachingLoader,
    ) -> Result<Self, ImageError> {
        let assembly = assemble(path, source, &options.assembler, loader)?;
        let program = Program { segments: assembly.segments().to_vec(), exec: assembly.entry() };
        let image = Self::from_program(path, Format::Source, program)
            .map_err(|fault| fault.in_file(path))?;
        Ok(Self {
            symbols: Symbols::from(&assembly),
            lines: Lines::from(&assembly),
            texts: loader.texts(&assembly).into_iter().collect(),
            reserved: assembly.reserved(),
            relocations: Some(assembly.relocations().clone().into()),
            files: assembly.files().to_vec(),
            warnings: assembly.warnings().to_string(),
            ..image
        })
    }
}
