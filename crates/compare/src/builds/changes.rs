//! The routines that must be compared to cover all that differs between two builds.

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::{Block, Kind};
use super::matched::Builds;
use super::pointers::{Offset, Trail};
use super::program::Program;
use super::references::Role;

/// What differs between two builds, other than addresses.
#[derive(Default)]
#[non_exhaustive]
pub struct Changes {
    /// The routines to compare, in the new build's order.
    pub routines: Vec<ChangedRoutine>,
    /// The changes that comparing those does not cover.
    pub unplaced: Vec<Unplaced>,
    /// What only the new build has.
    pub added: Vec<String>,
    /// What only the old build has.
    pub removed: Vec<String>,
    /// Each old name with its new one.
    pub renamed: Vec<[String; 2]>,
}

/// A routine whose code has changed, or that uses a table that has.
#[non_exhaustive]
pub struct ChangedRoutine {
    /// Its name in the new build.
    pub name: String,
    /// Its entry in the old build and in the new, as a user would write them.
    pub entries: [String; 2],
    /// Whether its own code has changed.
    pub has_new_code: bool,
    /// The changed tables that it uses.
    pub tables: Vec<String>,
}

/// A change that no comparison of routines covers.
#[non_exhaustive]
pub struct Unplaced {
    /// The routine or the data that it lies in.
    pub name: String,
    /// A sentence.
    pub message: String,
    /// The routines whose difference, if one shows, says all that this would.
    pub explained_by: Vec<String>,
}

impl Builds {
    /// Lists what differs.
    pub fn changes(&self) -> Changes {
        let (pair, new) = (&self.pair, &self.pair.new);
        let mut changes = Changes::default();
        let mut routines = BTreeMap::<usize, Vec<String>>::new();
        let mut unplace = |name: &str, message: String, explained_by: Vec<String>| {
            changes.unplaced.push(Unplaced { name: name.into(), message, explained_by });
        };
        if self.old_entry(new.image.entry).unwrap_or(new.image.entry) != pair.old.image.entry {
            let name = new.name_at(new.image.entry);
            let was = pair.old.name_at(pair.old.image.entry);
            unplace(
                &name,
                format!("the program starts at {name}, and no longer at {was}"),
                Vec::new(),
            );
        }
        for (index, block) in new.blocks.iter().enumerate() {
            let name = &block.name;
            match pair.home(index) {
                None if is_stray(new, index, &pair.old_of) => {
                    unplace(name, format!("{name} is new, and no code names it"), Vec::new());
                }
                None => {}
                Some(home) if !self.is_changed[index] && !self.is_resized_list(index, home) => {}
                Some(_) if new.is_code(index) => _ = routines.entry(index).or_default(),
                Some(_) => {
                    let users = self.users(index);
                    users
                        .iter()
                        .for_each(|&own| routines.entry(own).or_default().push(name.clone()));
                    if let Some(cause) = self.beyond_users(index, &users) {
                        let users = users.iter().map(|&own| new.blocks[own].name.clone());
                        unplace(name, format!("{name} has changed, and {cause}"), users.collect());
                    }
                }
            }
        }
        for (index, Block { name, .. }) in pair.old.blocks.iter().enumerate() {
            if pair.new_of[index].is_none() && is_stray(&pair.old, index, &pair.new_of) {
                unplace(name, format!("{name} has gone, and no code named it"), Vec::new());
            }
        }
        for doubt in self.code_doubts.iter().chain(&self.address_doubts) {
            unplace(&new.blocks[doubt.block].name, doubt.text.clone(), Vec::new());
        }
        for (index, tables) in routines {
            let (block, name) = (&new.blocks[index], &new.blocks[index].name);
            // A new routine is covered by the comparisons of those that call it.
            let Some(old) = pair.old_of[index] else { continue };
            if !pair.old.may_return(old) {
                let what =
                    if self.is_changed[index] { "has changed" } else { "uses a changed table" };
                unplace(
                    name,
                    format!("{name} {what}, but never returns, so it cannot be called"),
                    Vec::new(),
                );
                continue;
            }
            let entries = [&pair.old.blocks[old], block].map(|own| {
                own.labels.last().cloned().unwrap_or_else(|| format!("0x{:04X}", own.start))
            });
            let has_new_code = self.is_changed[index];
            changes.routines.push(ChangedRoutine {
                name: name.clone(),
                entries,
                has_new_code,
                tables,
            });
        }
        let alone = |program: &Program, partners: &[Option<usize>]| {
            let blocks = program.blocks.iter().zip(partners).filter(|own| own.1.is_none());
            blocks.filter_map(|(block, _)| block.labels.last().cloned()).collect()
        };
        changes.added = alone(new, &pair.old_of);
        changes.removed = alone(&pair.old, &pair.new_of);
        let renamed = (0..new.blocks.len()).filter_map(|index| pair.renaming(index));
        changes.renamed = renamed.map(|names| names.map(String::from)).collect();
        changes
    }

    /// Whether loaded data that may be written has another length, and may be read to its end.
    fn is_resized_list(&self, index: usize, home: &Block) -> bool {
        let (new, block) = (&self.pair.new, &self.pair.new.blocks[index]);
        let is_bounded =
            |origin| self.trail_from(origin).is_some_and(|own| !own.escapes && is_bounded(own));
        block.kind == Kind::Data
            && block.length != home.length
            && new
                .references_to(index)
                .any(|own| matches!(own.role, Role::Pointer(_)) && !is_bounded(own.address))
    }

    fn trail_from(&self, origin: u16) -> Option<&Trail> {
        self.trails.iter().find(|own| own.origin == origin)
    }

    /// The routines that name some data or a table that leads to it, or reach it from beside it.
    fn users(&self, index: usize) -> BTreeSet<usize> {
        let (new, range) = (&self.pair.new, self.pair.new.blocks[index].range());
        let overlaps = |base: u16, [low, high]: [i32; 2]| {
            i32::from(base) + low < range.end as i32 && i32::from(base) + high >= range.start as i32
        };
        let trails = self.trails.iter().filter(|trail| {
            let mut offsets = trail.accesses.iter().map(|own| own.1);
            let limits = trail.limits.iter().filter_map(|at| new.references.get(at));
            let mut spans = limits.map(|own| i32::from(own.target) - i32::from(trail.base));
            offsets.any(|own| matches!(own, Offset::Within(own) if overlaps(trail.base, own)))
                || spans.any(|span| overlaps(trail.base, [span.min(0), span.max(0) - 1]))
        });
        let words = new
            .references
            .values()
            .filter(|own| own.role == Role::Access(2) && overlaps(own.target, [0, 1]));
        let beside = trails.map(|own| own.origin).chain(words.map(|own| own.address));
        let mut pending = Vec::from_iter(beside.filter_map(|at| new.block_at(at)).chain([index]));
        let mut found = BTreeSet::new();
        while let Some(own) = pending.pop() {
            if found.insert(own) && !new.is_code(own) {
                pending
                    .extend(new.references_to(own).filter_map(|user| new.block_at(user.address)));
            }
        }
        found.retain(|&own| new.is_code(own));
        found
    }

    /// Why comparing the users of some changed data may not show what the change does.
    fn beyond_users(&self, index: usize, users: &BTreeSet<usize>) -> Option<String> {
        let new = &self.pair.new;
        if self.pair.is_variable(index) {
            return Some("the program may write to it, so its first value is no constant".into());
        } else if users.is_empty() || new.references_to(index).next().is_none() {
            return Some("no routine names it".into());
        } else if let Some(before) = new.before(index).filter(|&own| self.may_step_past(own)) {
            return Some(format!("a pointer may step into it from {}", new.blocks[before].name));
        }
        new.references_to(index).find_map(|user| {
            let (place, trail) = (new.describe(user.address), self.trail_from(user.address));
            let is_rewritten = new.block_at(user.address).is_some_and(|own| self.is_changed[own]);
            match (user.role, trail) {
                (Role::Access(_), _) => None,
                (_, Some(own)) if !own.escapes && !own.accesses.is_empty() => (!is_bounded(own)
                    && !is_rewritten)
                    .then(|| format!("it is not known how much of it {place} reads")),
                _ => Some(format!("{place} passes its address on")),
            }
        })
    }

    /// Whether a loop with no known end steps through a table.
    fn may_step_past(&self, index: usize) -> bool {
        let new = &self.pair.new;
        let mut trails = new.references_to(index).filter_map(|user| self.trail_from(user.address));
        !new.is_code(index)
            && trails.any(|own| {
                own.limits.is_empty() && own.accesses.iter().any(|own| own.1 == Offset::Stepping)
            })
    }
}

fn is_bounded(trail: &Trail) -> bool {
    trail.accesses.iter().all(|own| matches!(own.1, Offset::Within(_)))
}

/// Whether unnamed bytes are loaded apart from all that the builds share, as a vector's are.
fn is_stray(program: &Program, index: usize, partners: &[Option<usize>]) -> bool {
    let is_known =
        |own: usize| partners[own].is_some() || program.references_to(own).next().is_some();
    let run = |step: fn(&Program, usize) -> Option<usize>| {
        std::iter::successors(Some(index), move |&own| step(program, own))
    };
    let block = &program.blocks[index];
    // With no source, data may be code that only a pointer leads to.
    let is_obscure = program.image.relocations.is_none() && block.kind == Kind::Data;
    let is_apart = || !run(Program::before).chain(run(Program::after)).any(is_known);
    (is_obscure && block.labels.is_empty()) || (block.kind != Kind::Reserved && is_apart())
}
