//! Assembling from memory.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use cyclescope_assembler::{Assembly, Diagnostics, Dialect, Loader, Options, assemble};

/// Files by path. Letter case matters, as it does on Linux.
pub(crate) struct Files<'a>(pub &'a [(&'a str, &'a [u8])]);

impl Loader for Files<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, bytes)| bytes.to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, directory: &Path) -> Vec<OsString> {
        let directory = directory.strip_prefix(".").unwrap_or(directory);
        let inside =
            self.0.iter().filter_map(|(name, _)| Path::new(name).strip_prefix(directory).ok());
        inside.filter_map(|path| Some(path.iter().next()?.to_owned())).collect()
    }
}

impl Files<'_> {
    /// Assembles the first file.
    pub(crate) fn assemble(&self, options: &Options) -> Result<Assembly, Diagnostics> {
        assemble(Path::new(self.0[0].0), self.0[0].1, options, self)
    }
}

pub(crate) fn build(dialect: Dialect, source: impl AsRef<[u8]>) -> Result<Assembly, Diagnostics> {
    Files(&[("t.asm", source.as_ref())]).assemble(&Options { dialect, ..Options::default() })
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
