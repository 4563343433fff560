//! Tapes and disks: what is on one, and choosing a file from it.

use crate::Format;
use crate::error::Fault;
use crate::formats::stored_file::{FileKind, SECTOR, StoredFile, TRACK};
use crate::formats::{cassette, dragon_disk, rsdos_disk};

const VDK_HEADER: usize = 12;
/// A tape can hold more files than a line of text should name.
const MAX_LISTED: usize = 80;

/// A tape or a disk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Archive {
    /// Its format.
    pub format: Format,
    /// Its files, in order.
    pub files: Vec<StoredFile>,
    pub(crate) is_dragon_dos: bool,
}

impl Archive {
    /// `None` for a format that holds one program.
    pub(crate) fn read(file: &[u8], format: Format) -> Option<Result<Self, Fault>> {
        Some(match format {
            Format::Cassette => {
                cassette::read(file).map(|files| Self { format, files, is_dragon_dos: false })
            }
            Format::Dsk => dsk_layout(file).and_then(|layout| Self::disk(file, format, layout)),
            Format::Vdk => vdk_layout(file).and_then(|layout| Self::disk(file, format, layout)),
            _ => return None,
        })
    }

    /// Reads a disk's directory. A DSK or a VDK file may hold a CoCo's disk or a Dragon's.
    fn disk(file: &[u8], format: Format, (header, sides): (usize, usize)) -> Result<Self, Fault> {
        let sectors = &file[header..];
        let directory = dragon_disk::directory(sectors);
        let files = match directory {
            Some(directory) => dragon_disk::read(sectors, directory, header),
            None => rsdos_disk::read(sectors, sides, header)?,
        };
        if files.is_empty() && directory.is_none() && format == Format::Vdk {
            let cause =
                format!("no DragonDOS directory lies before its end at offset {}", file.len());
            return Err(Fault::new(
                cause,
                "it is cut short, or is for another system such as OS-9",
            ));
        }
        Ok(Self { format, files, is_dragon_dos: directory.is_some() })
    }

    /// The file with this name, in any case and with or without its extension; or the only
    /// machine code there is.
    pub(crate) fn choose(&self, wanted: Option<&str>) -> Result<&StoredFile, Fault> {
        let is_code = |file: &&StoredFile| file.kind == FileKind::MachineCode;
        let Some(wanted) = wanted else {
            let code: Vec<_> = self.files.iter().filter(is_code).collect();
            let has_basic = self.files.iter().any(|file| file.kind == FileKind::Basic);
            return match code[..] {
                [only] => Ok(only),
                [] if has_basic => {
                    Err(self
                        .listing("it needs BASIC, which is not built in", "only machine code runs"))
                }
                [] => {
                    Err(self
                        .listing("it holds no machine code", "check that this is the right file"))
                }
                _ => Err(self.listing("it holds several programs", "choose one with --file NAME")),
            };
        };
        // Disk BASIC accepts `.` or `/` between a name and its extension.
        let is_wanted = |name: &str| {
            name.replace('/', ".").eq_ignore_ascii_case(&wanted.trim().replace('/', "."))
        };
        let has_stem = |file: &&StoredFile| {
            file.name.rsplit_once('.').is_some_and(|(stem, _)| is_wanted(stem))
        };
        let named = self
            .files
            .iter()
            .filter(|file| is_wanted(&file.name))
            .chain(self.files.iter().filter(has_stem));
        match named.clone().find(is_code).or(named.clone().next()) {
            Some(file) if is_code(&file) => Ok(file),
            Some(file) if file.kind == FileKind::Basic => Err(Fault::basic(&file.name)),
            Some(file) => Err(self
                .listing(&format!("{} is not machine code", file.name), "choose another --file")),
            None => {
                Err(self.listing(&format!("it holds no file `{wanted}`"), "choose another --file"))
            }
        }
    }

    fn listing(&self, cause: &str, remedy: &str) -> Fault {
        let mut names: Vec<_> = self
            .files
            .iter()
            .take(MAX_LISTED)
            .map(|file| format!("{} ({})", file.name, file.kind.name()))
            .collect();
        names.extend((self.files.len() > MAX_LISTED).then(|| "and more".into()));
        names.extend(self.files.is_empty().then(|| "nothing".into()));
        Fault::new(cause, format!("{remedy}. It holds {}", names.join(", ")))
    }
}

/// Whole tracks, after a header of under 256 bytes.
pub(crate) fn is_disk_sized(file: &[u8]) -> bool {
    file.len() >= 18 * TRACK && file.len() % TRACK < SECTOR
}

/// The length of the header, and the number of sides.
fn dsk_layout(file: &[u8]) -> Result<(usize, usize), Fault> {
    let header = &file[..file.len() % SECTOR];
    let field = |index: usize, usual: u8| header.get(index).copied().unwrap_or(usual);
    match (field(0, 18), field(1, 1), field(2, 1), field(4, 0)) {
        (18, sides @ (1 | 2), 1, 0) => Ok((header.len(), sides.into())),
        // The bytes beyond whole sectors are not a header, so the file ends in the middle of a
        // sector.
        _ if !is_disk_sized(file) => Ok((0, 1)),
        _ => Err(Fault::new(
            "its header at offset 0 is not for tracks of 18 plain sectors",
            "convert it to that",
        )),
    }
}

fn vdk_layout(file: &[u8]) -> Result<(usize, usize), Fault> {
    if !has_vdk_header(file) {
        return Err(Fault::damaged("there is no whole VDK header at offset 0"));
    } else if file[11] & 7 != 0 {
        return Err(Fault::new(
            "the byte at offset 11 marks it as compressed",
            "save it without compression",
        ));
    }
    Ok((u16::from_le_bytes([file[2], file[3]]).into(), file[9].into()))
}

pub(crate) fn has_vdk_header(file: &[u8]) -> bool {
    let &[b'd', b'k', low, high, _, _, _, _, _, 1 | 2, _, _, ..] = file else { return false };
    (VDK_HEADER..=file.len()).contains(&u16::from_le_bytes([low, high]).into())
}
