//! Profiling a whole program: which routines to work on, and what a field costs.

use std::cmp::Reverse;

use anyhow::{Result, anyhow};
use cyclescope_measure::views::Views;
use cyclescope_measure::{Plan, Profile, Run};
use cyclescope_optimizer::Costly;
use cyclescope_runner::Session;

use crate::interrupt::{self, Interrupted};

const MAX_ROUTINES: usize = 48;
/// A routine is passed over if its own cycles are less than one in this many of all the work.
const SMALLEST_SHARE: u64 = 500;

/// The cycles of work in a field. Waiting is left out, and so is the start-up.
#[derive(Clone, Copy)]
pub(crate) struct FieldCosts {
    pub(crate) mean: f64,
    pub(crate) worst: u32,
}

pub(crate) struct Played {
    profile: Profile,
    views: Views,
}

impl Played {
    pub(crate) fn of(session: &Session, fields: u64, can_be_interrupted: bool) -> Result<Self> {
        let mut plan = Plan::default();
        plan.program_entry = Some(session.image().entry);
        plan.views = true;
        plan.timeline = true;
        for text in &session.image().slack {
            match session.region(text).ok().flatten() {
                Some(region) => plan.slack_regions.push(region),
                None => plan.slack_routines.extend(session.address(text).ok()),
            }
        }
        let mut run = Run::new(session.clone(), None, Some(&plan));
        run.end_after(fields);
        while run.ending().is_none() {
            if can_be_interrupted && interrupt::is_pressed() {
                return Err(Interrupted("while the program was being profiled".into()).into());
            }
            run.advance(interrupt::FIELDS_BETWEEN_LOOKS);
        }
        let (profile, views) =
            run.profile().zip(run.views()).ok_or_else(|| anyhow!("the run gave no profile"))?;
        Ok(Self { profile, views })
    }

    pub(crate) fn field_costs(&self) -> FieldCosts {
        let whole = self.views.timeline.iter().take(self.profile.frames.max(1) as usize);
        let busy = || whole.clone().skip(self.views.start_up_fields as usize).map(|own| own.busy);
        FieldCosts {
            mean: busy().map(f64::from).sum::<f64>() / busy().len().max(1) as f64,
            worst: busy().max().unwrap_or(0),
        }
    }

    /// The routines with the most cycles of their own. `kept` are the entries that the user named.
    pub(crate) fn costliest(&self, kept: &[u16]) -> Vec<Costly> {
        let work = self.profile.cycles - self.profile.idle - self.views.slack;
        let rows = self
            .profile
            .routines
            .iter()
            .filter(|own| !own.region && own.calls > 0 && own.own * SMALLEST_SHARE >= work);
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|own| (own.calls == 1, Reverse(own.own)));
        let costly = |row: &cyclescope_measure::Routine| {
            let exemption = match row.max {
                _ if kept.contains(&row.address) => Some("--keep names it"),
                _ if row.interrupt => Some(
                    "it is an interrupt's handler, whose timing may matter; name it to optimize it",
                ),
                None => Some("it never returns"),
                _ => None,
            };
            Costly { address: row.address, exemption: exemption.map(String::from) }
        };
        rows.into_iter().take(MAX_ROUTINES).map(costly).collect()
    }
}
