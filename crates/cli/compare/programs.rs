//! Loading the two builds of `compare OLD NEW`, or of `compare SOURCE --against REV`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cyclescope_compare::plan::Plan;
use cyclescope_runner::Session;

use super::options::Arguments;
use crate::arguments::Starting;
use crate::loading::{self, Project};
use crate::revision::Revision;

pub(crate) struct Programs {
    /// The old build and the new.
    pub(crate) sessions: [Session; 2],
    /// What the user called each, or for a revision, what reports do.
    pub(crate) paths: [PathBuf; 2],
    pub(crate) new_project: Project,
    pub(crate) files_read: Vec<PathBuf>,
}

impl Programs {
    /// Only the new build gets any patches. `new_start` is its start, and the plan has the old one's.
    pub(super) fn load(arguments: &Arguments, plan: &Plan, new_start: &Starting) -> Result<Self> {
        let [old, new] =
            [0, arguments.routines.len() - 1].map(|at| Path::new(&arguments.routines[at]));
        let (old_start, mut unpatched) =
            (super::options::starting(plan), arguments.loading.clone());
        unpatched.patches.clear();
        let (loaded, old) = match &plan.against {
            Some(name) => {
                (loading::load_at(name, old, &unpatched, &old_start)?, Revision::label(name, old))
            }
            None => (loading::load(old, &unpatched, &old_start)?, old.into()),
        };
        let rival = loading::load(new, &arguments.loading, new_start)?;
        Ok(Self {
            sessions: [loaded.session, rival.session],
            paths: [old, new.into()],
            new_project: rival.project,
            files_read: [loaded.inputs, rival.inputs].concat(),
        })
    }

    pub(super) fn title(&self) -> String {
        format!("{} against {}", self.paths[0].display(), self.paths[1].display())
    }
}
