//! What the user asked for, as text that remembers where it was written.

use std::fmt::Display;
use std::path::PathBuf;

use crate::comparison::Others;
use crate::method::Wanted;

/// The words for [`Plan::others`].
pub const OTHERS: [(&str, Others); 2] = [("free", Others::Free), ("fixed", Others::Fixed)];

/// The words for [`Plan::method`].
pub const METHODS: [(&str, Wanted); 4] = [
    ("auto", Wanted::Auto),
    ("prove", Wanted::Prove),
    ("exhaustive", Wanted::Exhaustive),
    ("sample", Wanted::Sample),
];

/// A mistake in a plan, after where it was written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PlanError(pub(super) String);

/// Some of the user's text.
#[derive(Clone)]
pub struct Written {
    /// The text.
    pub text: String,
    /// An option with its value, or a file and a line.
    pub origin: String,
}

/// An input or an output.
pub struct Port {
    /// What the report calls it.
    pub name: Written,
    /// For routines that give none of their own.
    pub place: Option<Written>,
    /// An input's range, or what an output is expected to hold.
    pub values: Option<Written>,
}

/// One of the routines.
pub struct Routine {
    /// What the report calls it, if not by its entry.
    pub name: Option<String>,
    /// The file that it is in.
    pub image: PathBuf,
    /// A symbol, an address or a region.
    pub entry: Written,
    /// Its own place for each input or output of this name.
    pub places: Vec<(String, Written)>,
    /// What is set for it alone.
    pub set: Vec<Written>,
    /// What need not agree for it alone.
    pub ignore: Vec<Written>,
    /// The most cycles that a call may take.
    pub budget: Option<u64>,
}

/// The moment of a program at which a comparison starts.
#[derive(Clone, Default)]
pub struct Start {
    /// A saved state.
    pub state: Option<PathBuf>,
    /// An input script.
    pub input: Option<PathBuf>,
    /// The address to run to first, with any condition.
    pub after: Option<String>,
}

/// A comparison whose symbols are still to be looked up.
#[derive(Default)]
#[expect(missing_docs, reason = "the fields are the options of docs/compare.md")]
pub struct Plan {
    pub spec: Option<PathBuf>,
    pub routines: Vec<Routine>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub set: Vec<Written>,
    pub ignore: Vec<Written>,
    pub assume: Vec<Written>,
    pub method: Option<Wanted>,
    pub others: Option<Others>,
    pub live: bool,
    pub timed: bool,
    pub paths: bool,
    pub time_limit: Option<u64>,
    pub memory_limit: Option<u64>,
    pub samples: Option<u64>,
    pub seed: Option<u64>,
    pub max_cycles: Option<u64>,
    pub replay: bool,
    pub frames: Option<u64>,
    pub start: Start,
    /// Whether its routines were found by comparing two whole programs.
    pub is_of_changed_routine: bool,
    pub against: Option<String>,
    pub lockstep: Option<Written>,
    pub pins: Vec<Written>,
}

impl Written {
    pub(super) fn mistake(&self, cause: impl Display) -> PlanError {
        PlanError(format!("{}: {cause}", self.origin))
    }
}

impl Routine {
    /// A routine with no settings of its own.
    pub fn new(image: PathBuf, entry: Written) -> Self {
        let (name, places, set, ignore, budget) = Default::default();
        Self { name, image, entry, places, set, ignore, budget }
    }

    /// Where it has an input or an output.
    pub fn place_of<'a>(&'a self, port: &'a Port) -> Option<&'a Written> {
        let own = self.places.iter().find(|(name, _)| *name == port.name.text);
        own.map(|(_, place)| place).or(port.place.as_ref())
    }
}

impl Plan {
    /// Whether the user has named a moment of the program to start from.
    pub fn has_moment(&self) -> bool {
        self.replay || self.start.after.is_some() || self.start.state.is_some()
    }

    /// A moment sets every other place, unless the user says otherwise.
    pub fn others(&self) -> Others {
        self.others.unwrap_or(if self.has_moment() { Others::Fixed } else { Others::Free })
    }
}
