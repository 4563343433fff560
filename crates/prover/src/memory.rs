//! What has been written to memory, at addresses that may depend on the inputs.
//!
//! An address is a base and a constant offset. Writes from one base form a layer, in which they are
//! told apart by their offsets. Only a layer with another base needs an "if they overlap".

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::{Bounds, Byte, Term};

/// A map's entry, with its share of the tree.
const CELL_BYTES: usize = 2 * size_of::<Cell>();
/// Paths share the pages that they agree on, and copy the others.
const PAGE_BITS: u32 = 5;

/// What the rule for pointers says of an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    /// It is a pointer, so it is not on the stack.
    Pointer,
    /// It is on the stack, which no pointer reaches.
    Stack,
    /// It is in code, which no pointer writes.
    Code,
    /// It is a hardware register, which no pointer reaches.
    Hardware,
    /// Nothing.
    Anywhere,
}

/// An address as something that varies and a constant.
#[derive(Clone, Copy)]
pub struct Address<'t> {
    /// The sum of the two.
    pub value: Term<'t>,
    /// It is 0 for an address that is the same for every input.
    pub base: Term<'t>,
    /// What is added to the base, which wraps.
    pub offset: u16,
    /// What it cannot overlap.
    pub reach: Reach,
}

/// A byte that has been stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell<'t> {
    /// What was stored.
    pub byte: Byte<'t>,
    /// Where it was.
    pub is_stored: Term<'t>,
    /// Where that counts as the routine's write, and not as an input or the dead stack.
    pub is_written: Term<'t>,
}

type Page<'t> = BTreeMap<u16, Cell<'t>>;

#[derive(Clone)]
struct Layer<'t> {
    base: Term<'t>,
    reach: Reach,
    pages: BTreeMap<u16, Rc<Page<'t>>>,
}

/// The writes so far, which lie over the memory at the entry.
#[derive(Clone, Default)]
pub struct Memory<'t> {
    /// Where two cells can have one address, the later layer's was stored later.
    layers: Vec<Rc<Layer<'t>>>,
}

impl<'t> Address<'t> {
    /// Parts a 16-bit number.
    pub fn new(value: Term<'t>, reach: Reach) -> Self {
        let (base, offset) = value.base_and_offset();
        Self { value, base, offset, reach }
    }
}

impl<'t> Memory<'t> {
    /// The byte at an address, and where it is still the one that `at_entry` gives.
    pub fn read(
        &self,
        address: Address<'t>,
        at_entry: impl FnOnce() -> Byte<'t>,
    ) -> (Byte<'t>, Term<'t>) {
        let mut candidates = Vec::new();
        'layers: for layer in self.layers.iter().rev() {
            for (is_there, cell) in layer.overlapping(address) {
                candidates.push((is_there & cell.is_stored, cell.byte));
                if is_there.is_true() && cell.is_stored.is_true() {
                    break 'layers;
                }
            }
        }
        let terms = address.value.terms();
        let (mut byte, is_entrys) = match candidates.pop_if(|(is_there, _)| is_there.is_true()) {
            Some((_, byte)) => (byte, terms.truth(false)),
            None => (at_entry(), !terms.any(candidates.iter().map(|(is_there, _)| *is_there))),
        };
        for (is_there, stored) in candidates.into_iter().rev() {
            byte = Byte::select(is_there, stored, byte);
        }
        (byte, is_entrys)
    }

    /// Stores a cell, where its `is_stored` holds.
    pub fn write(&mut self, address: Address<'t>, cell: Cell<'t>) {
        let is_own =
            |layer: &Layer| layer.base.id == address.base.id && layer.reach == address.reach;
        let latest =
            self.layers.iter().rposition(|layer| is_own(layer) || layer.may_overlap(address));
        let index = latest.filter(|&index| is_own(&self.layers[index])).unwrap_or_else(|| {
            let layer = Layer { base: address.base, reach: address.reach, pages: BTreeMap::new() };
            self.layers.push(layer.into());
            self.layers.len() - 1
        });
        let page = Rc::make_mut(&mut self.layers[index])
            .pages
            .entry(address.offset >> PAGE_BITS)
            .or_default();
        let copied = if Rc::strong_count(page) > 1 { page.len() } else { 0 };
        let page = Rc::make_mut(page);
        let (cell, added) = match page.get(&address.offset) {
            Some(old) => (cell.over(*old), 0),
            None => (cell, 1),
        };
        page.insert(address.offset, cell);
        address.value.terms().limits().charge((copied / 4 + added) * CELL_BYTES);
    }

    /// Every cell, with its address.
    pub fn cells(&self) -> impl Iterator<Item = (Address<'t>, Cell<'t>)> {
        self.layers
            .iter()
            .flat_map(|layer| layer.cells().map(|(offset, cell)| (layer.address(offset), cell)))
    }

    /// Keeps the bytes in this range, but no longer counts them as written.
    pub fn forget_writes(&mut self, range: Bounds, forgets_pointers: bool) {
        for layer in
            self.layers.iter_mut().filter(|own| forgets_pointers || own.reach != Reach::Pointer)
        {
            let inside = Vec::from_iter(layer.cells_within(range));
            for (offset, mut cell) in inside {
                let is_inside = layer.address(offset).value.is_within(range.low, range.high);
                cell.is_written = cell.is_written & !is_inside;
                let page = Rc::make_mut(layer).pages.entry(offset >> PAGE_BITS).or_default();
                Rc::make_mut(page).insert(offset, cell);
            }
        }
    }

    /// Becomes `other` where `is_other` holds. Each side's layers keep their order.
    pub fn merge(&mut self, other: &Self, is_other: Term<'t>) {
        let mut others = &other.layers[..];
        for own in std::mem::take(&mut self.layers) {
            let partner =
                others.iter().position(|layer| layer.base == own.base && layer.reach == own.reach);
            let Some(index) = partner else {
                self.layers.push(Layer::merged(Some(&own), None, is_other));
                continue;
            };
            self.layers.extend(
                others[..index].iter().map(|layer| Layer::merged(None, Some(layer), is_other)),
            );
            self.layers.push(match Rc::ptr_eq(&own, &others[index]) {
                true => own,
                false => Layer::merged(Some(&own), Some(&others[index]), is_other),
            });
            others = &others[index + 1..];
        }
        self.layers.extend(others.iter().map(|layer| Layer::merged(None, Some(layer), is_other)));
    }
}

impl<'t> Cell<'t> {
    /// What is left when this is stored at an older cell's address.
    fn over(self, old: Self) -> Self {
        Self {
            byte: Byte::select(self.is_stored, self.byte, old.byte),
            is_stored: self.is_stored | old.is_stored,
            is_written: self.is_written | old.is_written,
        }
    }

    /// At least one side has a cell.
    fn merged(own: Option<&Self>, others: Option<&Self>, is_other: Term<'t>) -> Option<Self> {
        let only = |cell: &Self, is_side: Term<'t>| Self {
            byte: cell.byte,
            is_stored: is_side & cell.is_stored,
            is_written: is_side & cell.is_written,
        };
        Some(match (own, others) {
            (Some(own), Some(others)) => Self {
                byte: Byte::select(is_other, others.byte, own.byte),
                is_stored: is_other.select(others.is_stored, own.is_stored),
                is_written: is_other.select(others.is_written, own.is_written),
            },
            (Some(own), None) => only(own, !is_other),
            (None, others) => only(others?, is_other),
        })
    }
}

impl<'t> Layer<'t> {
    fn address(&self, offset: u16) -> Address<'t> {
        Address { value: self.base.plus(offset.into()), base: self.base, offset, reach: self.reach }
    }

    fn cells(&self) -> impl Iterator<Item = (u16, Cell<'t>)> {
        self.cells_between(0, u16::MAX)
    }

    fn cells_between(&self, first: u16, last: u16) -> impl Iterator<Item = (u16, Cell<'t>)> {
        let pages = self.pages.range(first >> PAGE_BITS..=last >> PAGE_BITS);
        pages
            .flat_map(move |(_, page)| page.range(first..=last))
            .map(|(&offset, &cell)| (offset, cell))
    }

    /// The cells whose addresses may lie within a range.
    fn cells_within(&self, range: Bounds) -> impl Iterator<Item = (u16, Cell<'t>)> {
        let base = self.base.bounds();
        let first = (range.low - base.high).rem_euclid(0x1_0000);
        let last = first + (range.high - range.low + base.high - base.low).min(0xFFFF);
        let wrapped = (last > 0xFFFF).then(|| self.cells_between(0, last as u16));
        self.cells_between(first as u16, last.min(0xFFFF) as u16)
            .chain(wrapped.into_iter().flatten())
    }

    /// Whether the rule for pointers keeps an access away from all of its cells.
    fn is_out_of(&self, reach: Reach) -> bool {
        use Reach::*;
        matches!(
            (self.reach, reach),
            (Pointer, Stack | Code | Hardware) | (Stack | Hardware, Pointer)
        )
    }

    fn may_overlap(&self, address: Address<'t>) -> bool {
        match self.base == address.base {
            true => self.cells_between(address.offset, address.offset).next().is_some(),
            false => {
                !self.is_out_of(address.reach)
                    && self.cells_within(address.value.bounds()).next().is_some()
            }
        }
    }

    /// Each cell that may have an address, with where it does.
    fn overlapping(&self, address: Address<'t>) -> Vec<(Term<'t>, Cell<'t>)> {
        if self.base == address.base {
            let cells = self.cells_between(address.offset, address.offset);
            return cells.map(|(_, cell)| (self.base.terms().truth(true), cell)).collect();
        } else if self.is_out_of(address.reach) {
            return Vec::new();
        }
        let cells = self.cells_within(address.value.bounds());
        let cells = cells
            .map(|(offset, cell)| (self.address(offset).value.equals(address.value, 16), cell));
        cells.filter(|(is_there, _)| !is_there.is_false()).collect()
    }

    /// At least one side has a layer.
    fn merged(own: Option<&Self>, others: Option<&Self>, is_other: Term<'t>) -> Rc<Self> {
        let sides = Vec::from_iter(own.into_iter().chain(others));
        let mut pages = BTreeMap::new();
        for &number in BTreeSet::from_iter(sides.iter().flat_map(|side| side.pages.keys())) {
            let page = match [own, others].map(|side| side?.pages.get(&number)) {
                [Some(own), Some(others)] if Rc::ptr_eq(own, others) => Rc::clone(own),
                [own, others] => {
                    let offsets = own.into_iter().chain(others).flat_map(|page| page.keys());
                    let cells = BTreeSet::from_iter(offsets).into_iter().filter_map(|offset| {
                        let [own, others] = [own, others].map(|page| page?.get(offset));
                        Some((*offset, Cell::merged(own, others, is_other)?))
                    });
                    Rc::new(cells.collect())
                }
            };
            pages.insert(number, page);
        }
        Self { base: sides[0].base, reach: sides[0].reach, pages }.into()
    }
}
