//! The size of a machine's pictures.

/// Where the border and the part inside it lie in a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Geometry {
    /// Pixels across, with the border.
    pub width: usize,
    /// Pixels down, with the border.
    pub height: usize,
    /// The first column inside the border.
    pub left: usize,
    /// The first row inside the border.
    pub top: usize,
    /// Pixels across, inside the border.
    pub inner_width: usize,
    /// Pixels down, inside the border.
    pub inner_height: usize,
}

impl Geometry {
    /// The MC6847's picture.
    pub(crate) const VDG: Self =
        Self { width: 320, height: 240, left: 32, top: 24, inner_width: 256, inner_height: 192 };

    /// Whether a position that counts from the border's inner corner is inside the border.
    pub fn is_inside(&self, x: usize, y: usize) -> bool {
        x < self.inner_width && y < self.inner_height
    }
}
