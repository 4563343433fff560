//! From a path to an [`Image`].

use std::path::Path;

use cyclescope_assembler::{Assembly, Loader, Options, Segment, assemble};

use crate::error::Fault;
use crate::formats::{Program, decb, segment};
use crate::identify::{identify, is_named_as_source, is_text};
use crate::{Contents, Format, Image, ImageError, Lines, Symbols};

const MAX_CARTRIDGE: usize = 256 * 1024;

/// What a file cannot say about itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// How to assemble a source.
    pub assembler: Options,
    /// Takes the file as raw bytes for this address.
    pub load: Option<u16>,
    /// Replaces the entry address.
    pub exec: Option<u16>,
}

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
        return Err(Fault::new("it is not text", "give an assembly source").in_file(path));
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

impl Image {
    /// Reads a program in any format.
    pub fn load(
        path: &Path,
        options: &LoadOptions,
        loader: &dyn Loader,
    ) -> Result<Self, ImageError> {
        let in_file = |fault: Fault| fault.in_file(path);
        let bytes = read_program(path, loader)?;
        let mut image = match options.load.filter(|_| !is_named_as_source(path)) {
            Some(address) => Self::from_raw(path, address, &bytes).map_err(in_file)?,
            None => match identify(path, &bytes).map_err(in_file)? {
                Format::Source => Self::from_source(path, &bytes, options, loader)?,
                format => Self::from_file(path, format, bytes).map_err(in_file)?,
            },
        };
        image.entry = options.exec.unwrap_or(image.entry);
        Ok(image)
    }

    fn new(path: &Path, format: Format, contents: Contents) -> Self {
        Self {
            path: path.to_owned(),
            format,
            entry: contents.start(),
            contents,
            symbols: Symbols::default(),
            lines: Lines::default(),
            reserved: Vec::new(),
            files: vec![path.to_owned()],
            warnings: String::new(),
        }
    }

    fn from_file(path: &Path, format: Format, bytes: Vec<u8>) -> Result<Self, Fault> {
        match format {
            Format::Decb => Self::from_program(path, format, decb::read(&bytes)?),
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
        // Whatever its END says, a cartridge with a first byte starts there.
        let has_cartridge_start = program.segments.iter().any(|segment| segment.address == 0xC000);
        let mut image = Self::new(path, format, Contents::from_segments(program.segments));
        if !(has_cartridge_start && matches!(image.contents, Contents::Cartridge(_))) {
            image.entry = program.exec.unwrap_or(first);
        }
        Ok(image)
    }

    fn from_source(
        path: &Path,
        source: &[u8],
        options: &LoadOptions,
        loader: &dyn Loader,
    ) -> Result<Self, ImageError> {
        let assembly = assemble(path, source, &options.assembler, loader)?;
        let program = Program { segments: assembly.segments().to_vec(), exec: assembly.entry() };
        let image = Self::from_program(path, Format::Source, program)
            .map_err(|fault| fault.in_file(path))?;
        Ok(Self {
            symbols: Symbols::from(&assembly),
            lines: Lines::from(&assembly),
            reserved: assembly.reserved(),
            files: assembly.files().to_vec(),
            warnings: assembly.warnings().to_string(),
            ..image
        })
    }
}
