//! Which addresses a stretch of history wrote, so that a search can skip the others.

const WORDS: usize = 0x1_0000 / 64;

/// The 16 bits by which sets and filters know a physical address. Two addresses may share them,
/// which only makes a search look at more steps.
#[inline]
pub(crate) fn folded(physical: u32) -> u16 {
    physical as u16
}

/// A set that is quick to add to.
#[derive(Clone)]
pub(crate) struct Written(Box<[u64; WORDS]>);

/// A set that is small to keep: the words that are not zero, with their indices.
#[derive(Clone, Default)]
pub(crate) struct Packed {
    indices: Box<[u16]>,
    words: Box<[u64]>,
}

impl Default for Written {
    fn default() -> Self {
        Self(Box::new([0; WORDS]))
    }
}

impl Written {
    #[inline]
    pub(crate) fn insert(&mut self, address: u16) {
        self.0[usize::from(address / 64)] |= 1 << (address % 64);
    }

    /// Inserts `count` addresses from this one on. There must be fewer than 64.
    #[inline(always)]
    pub(crate) fn insert_run(&mut self, address: u16, count: u8) {
        let (index, bit) = (usize::from(address / 64), address % 64);
        let bits = (1_u64 << count) - 1;
        self.0[index] |= bits << bit;
        if bit + u16::from(count) > 64 {
            self.0[(index + 1) % WORDS] |= bits >> (64 - bit);
        }
    }

    pub(crate) fn add(&mut self, packed: &Packed) {
        packed.words().for_each(|(index, word)| self.0[index] |= word);
    }

    pub(crate) fn overlaps(&self, packed: &Packed) -> bool {
        packed.words().any(|(index, word)| self.0[index] & word != 0)
    }

    pub(crate) fn pack(&self) -> Packed {
        let used = (0..).zip(self.0.iter().copied()).filter(|&(_, word)| word != 0);
        let (indices, words): (Vec<u16>, Vec<u64>) = used.unzip();
        Packed { indices: indices.into(), words: words.into() }
    }
}

impl Packed {
    pub(crate) fn size(&self) -> usize {
        size_of_val(&*self.indices) + size_of_val(&*self.words)
    }

    fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        self.indices.iter().map(|&index| usize::from(index)).zip(self.words.iter().copied())
    }
}
