//! A folder in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;

use cyclescope_assembler::{Loader, Segment};
use cyclescope_image::{Contents, Image, LoadOptions};

/// What game.asm assembles to, at $3F00.
pub(crate) const GAME: &[u8] = b"\x8D\x02\x20\xFE\x8E\x04\x00\x4C\x4C\x39HELLO, WORLD";

#[derive(Default)]
pub(crate) struct Folder(BTreeMap<String, Vec<u8>>);

impl Loader for Folder {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path.to_str().unwrap()).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &Path) -> Vec<OsString> {
        self.0.keys().map(OsString::from).collect()
    }
}

impl Folder {
    pub(crate) fn with(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.0.insert(name.into(), bytes.as_ref().into());
        self
    }

    pub(crate) fn load(
        &self,
        name: &str,
        change: impl FnOnce(&mut LoadOptions),
    ) -> Result<Image, String> {
        let mut options = LoadOptions::default();
        change(&mut options);
        Image::load(Path::new(name), &options, self).map_err(|error| error.to_string())
    }
}

pub(crate) fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/image/fixtures").join(name))
        .unwrap()
}

pub(crate) fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Image, String> {
    Folder::default().with(name, bytes).load(name, |_| {})
}

pub(crate) fn load_file(name: &str, bytes: &[u8], file: &str) -> Result<Image, String> {
    Folder::default().with(name, bytes).load(name, |options| options.file = Some(file.into()))
}

pub(crate) fn block(address: u16, bytes: &[u8]) -> Contents {
    Contents::Binary(vec![Segment { address, bytes: bytes.into() }])
}

pub(crate) fn decb(segments: &[(u16, &[u8])], exec: u16) -> Vec<u8> {
    let record = |kind, length: usize, address: u16| {
        [&[kind][..], &(length as u16).to_be_bytes(), &address.to_be_bytes()].concat()
    };
    let segments = segments
        .iter()
        .flat_map(|(address, bytes)| [record(0, bytes.len(), *address), bytes.to_vec()].concat());
    segments.chain(record(0xFF, 0, exec)).collect()
}

/// Bytes with no short period, so that a sector out of place shows.
pub(crate) fn noise(length: usize) -> Vec<u8> {
    (0..length as u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 20) as u8).collect()
}

#[track_caller]
pub(crate) fn assert_refused(result: Result<Image, String>, expected: &[&str]) {
    let error = result.map(|image| image.format).unwrap_err();
    assert!(
        error.lines().count() == 1 && expected.iter().all(|part| error.contains(part)),
        "{error}"
    );
}
