//! A program's symbols, by name and by address.

mod files;
mod list;
mod listing;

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

/// A table of symbols. Of two with one name, or two equally good for one address, the first wins.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    all: Vec<Symbol>,
    by_name: HashMap<String, usize>,
    by_address: BTreeMap<u16, usize>,
}

impl Symbols {
    /// Every symbol, in the order of definition.
    pub fn all(&self) -> &[Symbol] {
        &self.all
    }

    /// The value of the symbol with exactly this name.
    pub fn value(&self, name: &str) -> Option<i32> {
        self.by_name.get(name).map(|&index| self.all[index].value)
    }

    /// The best name for an address.
    pub fn at(&self, address: u16) -> Option<&Symbol> {
        self.by_address.get(&address).map(|&index| &self.all[index])
    }

    /// The symbol that a user who typed `name` most likely meant.
    pub fn closest(&self, name: &str) -> Option<&str> {
        let typed = name.to_lowercase();
        let likeness = |symbol: &Symbol| strsim::jaro(&typed, &symbol.name.to_lowercase());
        let scored = self.all.iter().rev().map(|symbol| (likeness(symbol), symbol.name.as_str()));
        scored
            .filter(|(score, _)| *score > 0.8)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, name)| name)
    }
}

/// lwasm's rule.
fn is_local(name: &str) -> bool {
    name.contains(['@', '?', '$'])
}

impl Extend<Symbol> for Symbols {
    fn extend<I: IntoIterator<Item = Symbol>>(&mut self, symbols: I) {
        for symbol in symbols {
            let index = self.all.len();
            self.by_name.entry(symbol.name.clone()).or_insert(index);
            if let Ok(address) = u16::try_from(symbol.value)
                && self.at(address).is_none_or(|rival| symbol.kind < rival.kind)
            {
                self.by_address.insert(address, index);
            }
            self.all.push(symbol);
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
