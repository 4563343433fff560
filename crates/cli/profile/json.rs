//! The `--json` report, which users store as baselines.

use cyclescope_measure::Profile;
use cyclescope_measure::views::{Views, WorstField};
use serde::Serialize;
use serde_json::{Value, json};

use super::Reporting;
use super::annotation::Listing;
use super::baseline::{Change, VERSION};

#[derive(Serialize)]
pub(super) struct Document<'a> {
    version: u64,
    #[serde(flatten)]
    profile: &'a Profile,
    #[serde(flatten)]
    extras: Option<Extras<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a [Change]>,
}

/// The views that were asked for.
#[derive(Serialize)]
pub(super) struct Extras<'a> {
    slack: u64,
    slack_share: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Timeline>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_fields: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    listings: Option<&'a [Listing]>,
}

/// The cycles of each field, as one list for each kind, which keeps a long run's JSON small.
#[derive(Serialize)]
struct Timeline {
    busy: Vec<u32>,
    slack: Vec<u32>,
    idle: Vec<u32>,
}

impl<'a> Document<'a> {
    pub(super) fn new(
        profile: &'a Profile,
        extras: Option<Extras<'a>>,
        changes: Option<&'a [Change]>,
    ) -> Self {
        Self { version: VERSION, profile, extras, changes }
    }
}

impl<'a> Extras<'a> {
    pub(super) fn new(
        options: &Reporting,
        profile: &Profile,
        views: &Views,
        listings: &'a [Listing],
    ) -> Self {
        Self::with(
            options.fields,
            options.tree,
            options.annotate.then_some(listings),
            profile,
            views,
        )
    }

    pub(super) fn all(profile: &Profile, views: &Views, listings: &'a [Listing]) -> Self {
        Self::with(true, true, Some(listings), profile, views)
    }

    fn with(
        has_fields: bool,
        has_tree: bool,
        listings: Option<&'a [Listing]>,
        profile: &Profile,
        views: &Views,
    ) -> Self {
        let timeline = || Timeline {
            busy: views.timeline.iter().map(|field| field.busy).collect(),
            slack: views.timeline.iter().map(|field| field.slack).collect(),
            idle: views.timeline.iter().map(|field| field.idle).collect(),
        };
        Self {
            slack: views.slack,
            slack_share: views.slack_share,
            fields: has_fields.then(timeline),
            worst_fields: has_fields.then(|| worst_fields(profile, &views.worst_fields)),
            tree: has_tree.then(|| tree(profile, views)),
            listings,
        }
    }
}

pub(super) fn worst_fields(profile: &Profile, fields: &[WorstField]) -> Value {
    let ran = |&(routine, own): &(usize, u32)| json!({ "name": profile.routines[routine].name, "self": own });
    Value::from_iter(fields.iter().map(|worst| {
        let routines = Value::from_iter(worst.routines.iter().map(ran));
        json!({ "field": worst.number, "busy": worst.field.busy, "share": worst.field.share, "routines": routines })
    }))
}

fn tree(profile: &Profile, views: &Views) -> Value {
    Value::from_iter(views.tree.iter().map(|node| {
        let name = &profile.routines[node.routine].name;
        json!({ "name": name, "depth": node.depth, "calls": node.calls, "self": node.own, "total": node.total })
    }))
}
