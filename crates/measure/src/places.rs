//! Finding the place of an address quickly, for every call or instruction.

use cyclescope_machine::{Machine, Place};

/// The place of each page's first byte, with the machine's key for it then.
#[derive(Clone)]
pub(crate) struct Places(Box<[(u32, Place); 0x100]>);

impl Places {
    pub(crate) fn new() -> Self {
        Self(Box::new([(u32::MAX, Place::default()); 0x100]))
    }

    #[inline]
    pub(crate) fn of(&mut self, address: u16, machine: &Machine) -> Place {
        let key = machine.place_key(address);
        self.known(address, key).unwrap_or_else(|| {
            let page = machine.place(address & 0xFF00);
            self.0[usize::from(address >> 8)] = (key, page);
            within(page, address)
        })
    }

    /// The same, if it has been found before with this key.
    #[inline(always)]
    pub(crate) fn known(&self, address: u16, key: u32) -> Option<Place> {
        let (own_key, page) = self.0[usize::from(address >> 8)];
        (own_key == key).then(|| within(page, address))
    }
}

#[inline(always)]
fn within(page: Place, address: u16) -> Place {
    Place { address: page.address | (address & 0xFF), ..page }
}

/// A value for each place. The 64K of a bank are set aside when it is first used.
#[derive(Clone, Default)]
pub(crate) struct ByPlace<T>(Vec<Vec<T>>);

impl<T: Copy + Default> ByPlace<T> {
    #[inline]
    pub(crate) fn get(&self, place: Place) -> T {
        let bank = self.0.get(bank_index(place));
        bank.and_then(|bank| bank.get(usize::from(place.address))).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, place: Place) -> &mut T {
        let index = bank_index(place);
        if self.0.get(index).is_none_or(Vec::is_empty) {
            self.add_bank(index);
        }
        &mut self.0[index][usize::from(place.address)]
    }

    #[cold]
    fn add_bank(&mut self, index: usize) {
        self.0.resize(self.0.len().max(index + 1), Vec::new());
        self.0[index] = vec![T::default(); 0x1_0000];
    }

    /// In order of place.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Place, T)> {
        self.0.iter().enumerate().flat_map(|(index, values)| {
            let bank = index.checked_sub(1).map(|bank| bank as u8);
            (0..=u16::MAX)
                .zip(values)
                .map(move |(address, &value)| (Place { bank, address }, value))
        })
    }
}

#[inline]
fn bank_index(place: Place) -> usize {
    place.bank.map_or(0, |bank| usize::from(bank) + 1)
}
