//! Giving each label of a new routine a name: the user's own where it can be, and else a new one.

use cyclescope_image::Symbols;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::is_local;
use super::listing::{LabelPlace, LabelText, Listing};
use crate::code::line::{Label, Line};
use crate::code::task::Task;

pub(crate) struct LabelNames {
    /// What a branch calls each label.
    pub(crate) names: FxHashMap<Label, String>,
    /// What is written where each is defined. It may share its neighbour's name, and need nothing.
    pub(crate) definitions: FxHashMap<Label, Vec<LabelText>>,
}

impl LabelNames {
    pub(crate) fn of(
        lines: &[Line],
        task: &Task,
        listing: &Listing,
        symbols: &Symbols,
        routine: &str,
    ) -> Self {
        let own_origins = &listing.origins[..listing.own_count];
        let mut text =
            own_origins.iter().flat_map(|own| &own.above).chain(listing.kept.values().flatten());
        // A blank line ends the scope of lwasm's local labels.
        let has_blank_line = text.any(|line| line.trim_ascii().is_empty());
        let is_usable = |name: &str| {
            listing.place.is_some()
                && !name.starts_with(|own: char| own.is_ascii_digit())
                && !(is_local(name) && has_blank_line)
        };
        let is_own =
            |origin: u16| task.original.lines.iter().any(|line| line.defined() == Some(origin));
        let mut own_labels =
            (0..).zip(&listing.labels).filter(|own| is_own(own.0)).flat_map(|own| own.1);
        let suffix =
            if !has_blank_line && own_labels.any(|own| own.name.ends_with('@')) { "@" } else { "" };
        let entries = listing.labels[..task.entries.len()].iter().flatten();
        let mut taken = FxHashSet::from_iter(entries.map(|own| own.name.clone()));
        let mut result = Self { names: FxHashMap::default(), definitions: FxHashMap::default() };

        let groups =
            lines.chunk_by(|left, right| left.defined().is_some() && right.defined().is_some());
        for group in groups.filter(|own| own[0].defined().is_some()) {
            let labels = || group.iter().filter_map(Line::defined);
            let mut name = None;
            for entry in labels().filter(|&own| task.is_entry(own)) {
                let texts = &listing.labels[usize::from(entry)];
                name = name
                    .or(texts.iter().find(|own| is_usable(&own.name)).map(|own| own.name.clone()));
                result.definitions.insert(entry, texts.clone());
            }
            let Some(last) = labels().rfind(|&own| !task.is_entry(own)) else {
                result.names.extend(labels().filter_map(|own| Some((own, name.clone()?))));
                continue;
            };
            let origins = || group.iter().filter_map(|line| line.origin);
            let texts = |origin: u16| &listing.labels[usize::from(origin)];
            let name = name.unwrap_or_else(|| {
                let mut old = origins().filter(|&own| is_own(own)).flat_map(texts);
                let text = old
                    .find(|own| is_usable(&own.name) && !taken.contains(&own.name))
                    .cloned()
                    .unwrap_or_else(|| {
                        let stem = origins().flat_map(texts).map(|own| own.name.as_str()).next();
                        let is_free = |own: &String| !taken.contains(own) && !symbols.defines(own);
                        let stem = stem_of(stem, routine, suffix);
                        let name = (2..)
                            .map(|number| format!("{stem}{number}{suffix}"))
                            .find(is_free)
                            .unwrap_or_default();
                        LabelText { name, place: LabelPlace::BesideInstruction }
                    });
                taken.insert(text.name.clone());
                result.definitions.entry(last).or_default().push(text.clone());
                text.name
            });
            result.names.extend(labels().map(|own| (own, name.clone())));
        }
        result
    }
}

/// What a new name starts with: the label that it is a copy of, or else the routine's name.
fn stem_of(original: Option<&str>, routine: &str, suffix: &str) -> String {
    let plain = |name: &str| {
        let letters = name.chars().filter(|own| own.is_ascii_alphanumeric() || *own == '_');
        String::from_iter(letters).trim_matches(|own: char| own.is_ascii_digit()).to_owned()
    };
    match (original.map(plain).filter(|own| !own.is_empty()), original.is_some_and(is_local)) {
        (Some(stem), is_local) if !is_local || !suffix.is_empty() => stem,
        (_, _) if !suffix.is_empty() => "path".into(),
        (stem, _) if routine.starts_with(|own: char| own.is_ascii_alphabetic()) => {
            format!("{}_{}", plain(routine), stem.unwrap_or_default())
        }
        _ => format!(
            "L{}_",
            routine.trim_start_matches("0x").replace(|own: char| !own.is_ascii_alphanumeric(), "")
        ),
    }
}
