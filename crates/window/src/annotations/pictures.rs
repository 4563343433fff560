//! `picture`: memory to show as a picture.

use cyclescope_runner::Session;

use super::syntax::{constant, split};

#[derive(Clone, Default)]
pub(crate) struct PictureNote {
    pub(crate) name: String,
    pub(crate) address: String,
    pub(crate) against: String,
    pub(crate) size: Option<[usize; 2]>,
}

impl PictureNote {
    /// `NAME: ADDRESS [against ADDRESS] [size BYTES, ROWS]`.
    pub(super) fn parse(text: &str, session: &Session) -> Result<Self, String> {
        let (name, text) = text.split_once(':').ok_or("write `picture NAME: ADDRESS`")?;
        let (text, size) = split(text, " size ");
        let (address, against) = split(text, " against ");
        let size = size.map(|size| {
            let (bytes, rows) = size.split_once(',').ok_or("write `size BYTES, ROWS`")?;
            let side = |text| constant(text, session).map(|side| side.clamp(1, 192) as usize);
            Ok::<_, String>([side(bytes)?, side(rows)?])
        });
        let [name, address, against] =
            [name, address, against.unwrap_or_default()].map(|own| own.trim().to_owned());
        Ok(Self { name, address, against, size: size.transpose()? })
    }
}
