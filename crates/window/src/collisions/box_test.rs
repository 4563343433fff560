//! Two boxes as a routine was given them, and the four gaps that can part them.

use std::cell::RefCell;

use cyclescope_expr::{Expr, State};
use cyclescope_m6809::Registers;
use egui::Rect;

use crate::annotations::Annotations;

/// One of the four tests: whether one box ends before the other starts.
pub(crate) struct Gap {
    /// The box that would end first.
    pub(crate) ending: usize,
    /// 0 for across, and 1 for down.
    axis: usize,
}

pub(crate) const GAPS: [Gap; 4] = [
    Gap { ending: 0, axis: 0 },
    Gap { ending: 1, axis: 0 },
    Gap { ending: 0, axis: 1 },
    Gap { ending: 1, axis: 1 },
];

pub(crate) struct BoxTest {
    pub(crate) names: [String; 2],
    /// In the 256x192 picture.
    pub(crate) places: [Rect; 2],
    /// Each box's X, Y, width and height, with the addresses that they come from.
    sides: [[(i128, Vec<u16>); 4]; 2],
}

/// A state that notes which bytes are asked for.
struct NotingReads<'a>(&'a dyn State, RefCell<Vec<u16>>);

impl State for NotingReads<'_> {
    fn registers(&self) -> Registers {
        self.0.registers()
    }

    fn peek(&self, address: u16) -> u8 {
        self.1.borrow_mut().push(address);
        self.0.peek(address)
    }

    fn cycles(&self) -> u64 {
        self.0.cycles()
    }
}

impl Gap {
    pub(crate) fn relation(&self) -> &'static str {
        ["left of", "above"][self.axis]
    }
}

impl BoxTest {
    pub(super) fn of(pair: &[[Expr; 4]; 2], annotations: &Annotations, state: &dyn State) -> Self {
        let side = |expr: &Expr| {
            let noting = NotingReads(state, RefCell::default());
            (expr.evaluate(&noting).unwrap_or(0), noting.1.into_inner())
        };
        let sides = pair.each_ref().map(|own| own.each_ref().map(side));
        let values = sides.each_ref().map(|own| own.each_ref().map(|side| side.0));
        let places = values.map(|own| annotations.units.in_picture(own));
        let named = annotations.boxes(state);
        let names = [0, 1].map(|index| {
            let found = named.iter().find(|(name, own)| *own == places[index] && !name.is_empty());
            found.map_or(["first", "second"][index], |own| own.0).to_owned()
        });
        Self { names, places, sides }
    }

    /// The start and the size of the box that would end first, and the start of the other.
    pub(crate) fn terms(&self, gap: &Gap) -> [i128; 3] {
        self.sides_of(gap).map(|side| side.0)
    }

    pub(crate) fn has(&self, gap: &Gap) -> bool {
        let [start, size, other] = self.terms(gap);
        start.saturating_add(size) < other
    }

    /// Whether a routine that has read these addresses has all three terms.
    pub(crate) fn is_read(&self, gap: &Gap, reads: &[u16]) -> bool {
        self.sides_of(gap).iter().flat_map(|side| &side.1).all(|address| reads.contains(address))
    }

    fn sides_of(&self, gap: &Gap) -> [&(i128, Vec<u16>); 3] {
        let (ending, other) = (&self.sides[gap.ending], &self.sides[1 - gap.ending]);
        [&ending[gap.axis], &ending[2 + gap.axis], &other[gap.axis]]
    }
}
