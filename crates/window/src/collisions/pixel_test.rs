//! The bytes that a pixel check was given, row by row.

use cyclescope_debugger::Replayed;
use cyclescope_expr::{Expr, State};
use egui::{Pos2, Rect, Vec2, pos2, vec2};

use crate::annotations::Pixels;

pub(crate) struct PixelTest {
    /// Where the first row starts in the 256x192 picture.
    corner: Pos2,
    /// The room that one bit takes there.
    bit_size: Vec2,
    pub(crate) rows: Vec<PixelRow>,
}

pub(crate) struct PixelRow {
    pub(crate) is_tested: bool,
    pub(crate) clean: Bytes,
    pub(crate) frame: Bytes,
    /// The source need not say where these two are.
    pub(crate) sprite: Option<Bytes>,
    pub(crate) mask: Option<Bytes>,
}

pub(crate) struct Bytes {
    /// A mask that is worked out from the sprite has none.
    pub(crate) address: Option<u16>,
    pub(crate) values: Vec<u8>,
}

impl Bytes {
    pub(crate) fn address_of(&self, index: usize) -> Option<u16> {
        self.address.map(|start| start.wrapping_add(index as u16))
    }
}

impl PixelTest {
    pub(super) fn of(pixels: &Pixels, state: &Replayed) -> Self {
        let machine = state.machine();
        let mode = machine.video_mode();
        let start = |expr: &Expr| expr.address(state).unwrap_or(0);
        let bytes = |start: u16, offset: usize| {
            let address = start.wrapping_add(offset as u16);
            let values = (0..pixels.bytes).map(|at| state.peek(address.wrapping_add(at as u16)));
            Bytes { address: Some(address), values: values.collect() }
        };
        let frame = start(&pixels.address);
        let row = |row: usize| {
            let from_first = row.checked_sub(pixels.first_strip);
            let strip = from_first.filter(|own| own % pixels.strip_step == 0);
            let sprite = pixels.sprite.as_ref().map(|own| bytes(start(own), row * pixels.bytes));
            let mask = strip.and_then(|offset| match &pixels.mask {
                Some(mask) => Some(bytes(start(mask), offset / pixels.strip_step * pixels.bytes)),
                None => sprite.as_ref().map(pixels_of),
            });
            PixelRow {
                is_tested: strip.is_some(),
                clean: bytes(frame.wrapping_add(pixels.clean_offset), row * mode.row_bytes()),
                frame: bytes(frame, row * mode.row_bytes()),
                sprite,
                mask,
            }
        };
        let geometry = machine.picture().geometry();
        let bit_size = vec2(
            geometry.inner_width as f32 / (8 * mode.row_bytes()) as f32,
            geometry.inner_height as f32 / mode.rows() as f32,
        );
        let offset = usize::from(frame.wrapping_sub(machine.sam().video_base()));
        let (column, line) = (offset % mode.row_bytes(), offset / mode.row_bytes());
        let corner = pos2(8.0 * column as f32 * bit_size.x, line as f32 * bit_size.y);
        Self { corner, bit_size, rows: (0..pixels.rows).map(row).collect() }
    }

    pub(crate) fn bits_across(&self) -> usize {
        8 * self.rows[0].frame.values.len()
    }

    /// Where one bit is in the 256x192 picture.
    pub(crate) fn place_of(&self, bit: usize, row: usize) -> Rect {
        let offset = vec2(bit as f32, row as f32) * self.bit_size;
        Rect::from_min_size(self.corner + offset, self.bit_size)
    }
}

impl PixelRow {
    /// `((clean | sprite) ^ frame) & mask`, if all four are known.
    pub(crate) fn difference(&self, index: usize) -> Option<u8> {
        let expected = self.clean.values[index] | self.sprite.as_ref()?.values[index];
        Some((expected ^ self.frame.values[index]) & self.mask.as_ref()?.values[index])
    }

    /// The address of one byte in each of the buffers.
    pub(crate) fn addresses(&self, index: usize) -> impl Iterator<Item = u16> {
        let all = [Some(&self.clean), self.sprite.as_ref(), self.mask.as_ref(), Some(&self.frame)];
        all.into_iter().filter_map(move |bytes| bytes?.address_of(index))
    }

    /// Whether the check looks at a bit.
    pub(crate) fn picks(&self, bit: usize) -> bool {
        let is_set = |mask: &Bytes| mask.values[bit / 8] & 0x80 >> (bit % 8) != 0;
        self.is_tested && self.mask.as_ref().is_none_or(is_set)
    }
}

/// Both bits of each pair in which a sprite has either.
fn pixels_of(sprite: &Bytes) -> Bytes {
    let pairs = sprite.values.iter().map(|byte| ((byte | byte >> 1) & 0x55) * 3);
    Bytes { address: None, values: pairs.collect() }
}
