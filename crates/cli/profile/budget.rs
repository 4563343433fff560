//! `--budget`: a limit on a routine's dearest call.

use anyhow::{Context, Result, anyhow};
use cyclescope_measure::{Plan, Profile, Routine};
use cyclescope_runner::Session;

use super::options::region_named;
use crate::arguments;

const FORM: &str = "write NAME=CYCLES, or a share of a field such as NAME=40%";

pub(super) struct Budget {
    text: String,
    name: String,
    /// A routine's. A region goes by its name.
    address: Option<u16>,
    limit: Limit,
}

enum Limit {
    Cycles(u64),
    Percent(f64),
}

impl Budget {
    pub(super) fn parse(text: &str, session: &Session, plan: &Plan) -> Result<Self> {
        let (name, limit) = text.rsplit_once('=').context(FORM)?;
        let limit = match limit.trim().strip_suffix('%') {
            Some(percent) => {
                let is_share = |percent: &f64| percent.is_finite() && *percent >= 0.0;
                percent.trim().parse().ok().filter(is_share).map(Limit::Percent)
            }
            None => arguments::count(limit).ok().map(Limit::Cycles),
        };
        let address = region_named(plan, name).is_none().then(|| session.address(name));
        Ok(Self {
            text: text.into(),
            name: name.trim().into(),
            limit: limit.context(FORM)?,
            address: address.transpose().map_err(|error| anyhow!("{error}"))?,
        })
    }

    /// How it was broken, or why it could not be checked.
    pub(super) fn finding(&self, profile: &Profile) -> Option<String> {
        let Self { text, name, .. } = self;
        let is_named = |row: &&Routine| match self.address {
            Some(address) => !row.region && row.address == address,
            None => row.region && row.name == *name,
        };
        let mut rows = profile.routines.iter().filter(is_named);
        let Some((max, share)) = rows.find_map(|row| row.max.zip(row.max_share)) else {
            return Some(format!(
                "--budget {text} was not checked, as {name} never finished a call (it may need --input, more --frames, or a --region if it is inline)"
            ));
        };
        let is_broken = match self.limit {
            Limit::Cycles(cycles) => max > cycles,
            Limit::Percent(percent) => share > percent / 100.0,
        };
        is_broken.then(|| {
            format!(
                "--budget {text} is broken: {name} took up to {max} cycles, {:.2}% of a field",
                100.0 * share
            )
        })
    }
}
