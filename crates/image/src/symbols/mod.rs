//! A program's symbols, by name and by address.

mod branches;
pub(crate) mod checksums;
mod file;
mod files;
mod freshness;
mod list;
mod listed_sources;
mod listing;
mod merge;
mod rows;
mod shifted;
mod values;

use std::collections::{BTreeMap, HashMap};

use cyclescope_assembler::Assembly;

/// How good a name a symbol is for its address, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A place in the program.
    Label,
    /// A place whose name may repeat.
    LocalLabel,
    /// A number, which may or may not be an address.
    Constant,
}

/// A name and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// The name.
    pub name: String,
    /// The value.
    pub value: i32,
    /// What it stands for.
    pub kind: SymbolKind,
}

/// A table of symbols. A name with several values is ambiguous, and gives none of them. Of two
/// names that are equally good for one address, the first wins.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    all: Vec<Symbol>,
    /// Each value that a name stands for, with the index of its symbol.
    by_name: HashMap<String, BTreeMap<i32, usize>>,
    by_address: BTreeMap<u16, usize>,
}

impl Symbols {
    /// Every symbol, in the order of definition.
    pub fn all(&self) -> &[Symbol] {
        &self.all
    }

    /// The value of the symbol with exactly this name, unless the name is ambiguous. One of a
    /// name's values can be picked by adding it, as lwasm's map does: `loop@_3F03`.
    pub fn value(&self, name: &str) -> Option<i32> {
        if let Some(values) = self.by_name.get(name) {
            return values.keys().next().copied().filter(|_| values.len() == 1);
        }
        let (plain, digits) = name.rsplit_once('_')?;
        let value = u32::from_str_radix(digits, 16).ok()?.cast_signed();
        let is_known = self.by_name.get(plain)?.contains_key(&value);
        (is_known && name == with_value(plain, value)).then_some(value)
    }

    /// Whether a name has any value, or several.
    pub fn defines(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.value(name).is_some()
    }

    /// The values of an ambiguous name, each with a name that means it alone. Any other has none.
    pub fn meanings(&self, name: &str) -> Vec<(String, i32)> {
        let values = self.by_name.get(name).filter(|values| values.len() > 1);
        let meaning = |(&value, &index): (&i32, &usize)| match &self.all[index].name {
            own if own == name => (with_value(name, value), value),
            own => (own.clone(), value),
        };
        values.into_iter().flatten().map(meaning).collect()
    }

    /// The best name for an address.
    pub fn at(&self, address: u16) -> Option<&Symbol> {
        self.by_address.get(&address).map(|&index| &self.all[index])
    }

    /// The symbol that a user who typed `name` most likely meant.
    pub fn closest(&self, name: &str) -> Option<&str> {
        cyclescope_text::closest(name, self.all.iter().map(|symbol| symbol.name.as_str()))
    }

    /// Adds symbols of lower priority. Each still names its address, but a name that is already
    /// defined keeps its value.
    pub fn add_beneath(&mut self, lower: Self) {
        let offset = self.all.len();
        for (name, mut values) in lower.by_name {
            values.values_mut().for_each(|index| *index += offset);
            self.by_name.entry(name).or_insert(values);
        }
        lower.all.into_iter().for_each(|symbol| self.push(symbol));
    }

    /// Makes the symbol that is added next one of the meanings of a name.
    fn bind_next(&mut self, name: String, value: i32) {
        self.by_name.entry(name).or_default().entry(value).or_insert(self.all.len());
    }

    fn push(&mut self, symbol: Symbol) {
        if let Ok(address) = u16::try_from(symbol.value)
            && self.at(address).is_none_or(|rival| symbol.kind < rival.kind)
        {
            self.by_address.insert(address, self.all.len());
        }
        self.all.push(symbol);
    }
}

fn with_value(name: &str, value: i32) -> String {
    format!("{name}_{value:04X}")
}

/// Whether a name is local, by lwasm's rule.
fn is_local(name: &str) -> bool {
    name.contains(['@', '?', '$'])
}

impl Extend<Symbol> for Symbols {
    fn extend<I: IntoIterator<Item = Symbol>>(&mut self, symbols: I) {
        for symbol in symbols {
            self.bind_next(symbol.name.clone(), symbol.value);
            self.push(symbol);
        }
    }
}

impl From<&Assembly> for Symbols {
    fn from(assembly: &Assembly) -> Self {
        let mut symbols = Self::default();
        symbols.extend(assembly.symbols().iter().map(|symbol| {
            let kind = match (symbol.kind, symbol.local) {
                (cyclescope_assembler::SymbolKind::Label, false) => SymbolKind::Label,
                (cyclescope_assembler::SymbolKind::Label, true) => SymbolKind::LocalLabel,
                _ => SymbolKind::Constant,
            };
            Symbol { name: symbol.name.clone(), value: symbol.value, kind }
        }));
        symbols
    }
}
