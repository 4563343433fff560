//! DragonDOS disks: a directory on track 20, whose entries list runs of sectors.

use super::stored_file::{FileKind, SECTOR, StoredFile, is_printable, stored_name};
use super::{dragon, word};
use crate::error::Fault;

const DIRECTORY_TRACK: usize = 20;
const ENTRY: usize = 25;
const DELETED: u8 = 0x80;
const CONTINUED: u8 = 0x20;
const END_OF_DIRECTORY: u8 = 0x08;
const CONTINUATION: u8 = 0x01;
/// No binary is longer than this, so reading a file stops here.
const MAX_FILE_BYTES: usize = 0x1_0100;

/// The directory's sectors, if this is a DragonDOS disk.
pub(crate) fn directory(sectors: &[u8]) -> Option<&[u8]> {
    [18_u8, 36].into_iter().find_map(|per_track| {
        let track = sectors.get(DIRECTORY_TRACK * usize::from(per_track) * SECTOR..)?;
        let &[tracks, stated, not_tracks, not_stated] = track.get(SECTOR - 4..SECTOR)? else {
            return None;
        };
        (stated == per_track && [!tracks, !stated] == [not_tracks, not_stated])
            .then(|| track.get(2 * SECTOR..))?
    })
}

/// `sectors` start at `offset` in the file.
pub(crate) fn read(sectors: &[u8], directory: &[u8], offset: usize) -> Vec<StoredFile> {
    let entries: Vec<_> =
        directory.chunks(SECTOR).take(16).flat_map(|sector| sector.chunks_exact(ENTRY)).collect();
    let listed = entries.iter().take_while(|entry| entry[0] & END_OF_DIRECTORY == 0);
    let files = listed
        .filter(|entry| entry[0] & (DELETED | CONTINUATION) == 0 && is_printable(&entry[1..12]));
    let file = |entry: &&[u8]| {
        let bytes = contents(sectors, &entries, entry, offset);
        let kind = match &bytes {
            Ok(bytes) if dragon::is_basic(bytes) => FileKind::Basic,
            Ok(bytes) if !dragon::has_header(bytes) => FileKind::Data,
            Err(_) if &entry[9..12] != b"BIN" => FileKind::Data,
            _ => FileKind::MachineCode,
        };
        let program = bytes.and_then(|bytes| dragon::read(&bytes));
        StoredFile { name: stored_name(&entry[1..9], &entry[9..12]), kind, program }
    };
    files.map(file).collect()
}

/// Whole sectors: a binary's own header gives its length.
fn contents(
    sectors: &[u8],
    entries: &[&[u8]],
    first: &[u8],
    offset: usize,
) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    let mut entry = first;
    let mut extents = &first[12..24];
    for _ in entries {
        for extent in extents.chunks(3).filter(|extent| extent[2] > 0) {
            let start = usize::from(word(extent, 0)) * SECTOR;
            let length = usize::from(extent[2]) * SECTOR;
            bytes.extend(sectors.get(start..start + length).ok_or_else(|| {
                Fault::damaged(format!(
                    "its sectors at offset {} lie past the disk's end",
                    offset + start
                ))
            })?);
        }
        if entry[0] & CONTINUED == 0 || bytes.len() >= MAX_FILE_BYTES {
            return Ok(bytes);
        }
        let Some(next) = entries.get(usize::from(entry[24])) else { break };
        entry = next;
        extents = &next[1..22];
    }
    Err(Fault::damaged(format!("its directory entry {} leads nowhere", entry[24])))
}
