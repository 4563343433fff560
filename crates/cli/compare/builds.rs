//! The session that each routine starts from: its image, with or without the patches, and in the
//! first routine's layout if its own has moved.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cyclescope_compare::builds::{self, Rival};
use cyclescope_compare::{CompareError, Comparison, rebuilt_at};
use cyclescope_runner::Session;

use super::options::starting;
use crate::arguments::{Loading, Starting};
use crate::loading::{self, Loaded, Project};
use cyclescope_calls::Call;
use cyclescope_compare::plan::{Build, Plan, Routine};

/// Every image of a plan.
pub(crate) struct Images {
    builds: Vec<Builds>,
    /// The routines of another build than the first's, by index, each with any session of its own.
    rivals: Vec<(usize, Rival, Option<Session>)>,
    pub(crate) files_read: Vec<PathBuf>,
}

impl Images {
    /// The inner error is the finding that `--after` was missed.
    pub(crate) fn load(plan: &mut Plan, options: &Loading) -> Result<Result<Self, String>> {
        let files_read = Vec::from_iter(plan.spec.clone());
        let mut images = Self { builds: Vec::new(), rivals: Vec::new(), files_read };
        for (index, routine) in plan.routines.iter().enumerate() {
            if !images.builds.iter().any(|own| own.is_of(&routine.image)) {
                match Builds::load(plan, options, index, &mut images.files_read)? {
                    Ok(builds) => images.builds.push(builds),
                    Err(finding) => return Ok(Err(finding)),
                }
            }
        }
        if images.builds.len() > 1 && options.patches.is_empty() {
            images.find_renamed(plan);
            images.rivals = images.rivals(plan)?;
        }
        Ok(Ok(images))
    }

    /// `--against` names a routine by what it is called now.
    fn find_renamed(&self, plan: &mut Plan) {
        let [old, new] = [0, 1].map(|index| &self.builds[index].patched);
        let text = &mut plan.routines[0].entry.text;
        if plan.against.is_some()
            && !old.image().symbols.defines(text)
            && let Ok(entry) = new.address(text)
            && let Ok(builds) = builds::Builds::new([old, new], [&[], &[entry]])
            && let Some(entry) = builds.old_entry(entry)
        {
            *text = old.label_of(entry).map_or_else(|| format!("0x{entry:04X}"), String::from);
        }
    }

    fn rivals(&self, plan: &Plan) -> Result<Vec<(usize, Rival, Option<Session>)>> {
        let real = plan.comparison(&self.builds(plan))?.contenders;
        let mut rivals = Vec::new();
        for (index, routine) in plan.routines.iter().enumerate() {
            let Some(image) = self.builds[1..].iter().find(|own| own.is_of(&routine.image)) else {
                continue;
            };
            let sessions = [&real[0].session, &real[index].session];
            let entries = [0, index].map(|own| std::slice::from_ref(&real[own].call.entry));
            let shares_state = plan.replay || plan.start.state.is_some();
            let rival = match builds::Builds::new(sessions, entries) {
                Ok(builds) => builds.rival(&real[index], shares_state)?,
                Err(CompareError::Unnamed(_)) if plan.start.state.is_none() => continue,
                Err(error) => return Err(error.into()),
            };
            let is_own = rival.image.is_some() || plan.start.state.is_some();
            let session = is_own.then(|| rival_session(plan, &image.project, &rival, sessions));
            let session = session.transpose()?;
            rivals.push((index, rival, session));
        }
        Ok(rivals)
    }

    /// Completes the routines that were moved into the first's layout.
    pub(crate) fn fit(&self, comparison: &mut Comparison) {
        for (index, rival, _) in &self.rivals {
            rival.fit(comparison, *index);
            rival.leave_out_unshared(comparison);
        }
    }

    /// One for each routine of the plan that was loaded.
    pub(crate) fn builds(&self, plan: &Plan) -> Vec<Build<'_>> {
        let mut builds = Vec::<Build>::new();
        for routine in &plan.routines {
            let image = self.builds.iter().find(|own| own.is_of(&routine.image));
            let is_rival_of_original = builds.first().is_some_and(|first| !first.is_patched);
            builds.extend(image.map(|image| {
                let is_patched = image.needs_patches(routine, is_rival_of_original);
                Build { session: image.session(is_patched), patched: &image.patched, is_patched }
            }));
        }
        for (index, _, session) in &self.rivals {
            if let Some(session) = session {
                builds[*index] = Build { session, patched: session, ..builds[*index] };
            }
        }
        builds
    }
}

/// Starts the new build in the old one's layout, and at the old one's moment.
pub(super) fn rival_session(
    plan: &Plan,
    project: &Project,
    rival: &Rival,
    [old, new]: [&Session; 2],
) -> Result<Session> {
    let session = project.start_like(old, rival.image.as_ref().unwrap_or(new.image()).clone())?;
    if plan.replay || !starting(plan).is_under_way() {
        return Ok(session);
    }
    rebuilt_at(old, &session).with_context(|| {
        format!(
            "{}: it cannot take over the state of {}; leave out --after and --state",
            new.image().path.display(),
            old.image().path.display()
        )
    })
}

/// One image, at the moment that the comparison starts from.
struct Builds {
    path: PathBuf,
    project: Project,
    options: Loading,
    /// With any patches.
    patched: Session,
    /// Without them, if there are any and there is a reference to keep from them.
    original: Option<Session>,
}

impl Builds {
    /// Loads a routine's image and adds what it reads to `files`. The inner error is the finding
    /// that `--after` was missed.
    fn load(
        plan: &Plan,
        options: &Loading,
        index: usize,
        files: &mut Vec<PathBuf>,
    ) -> Result<Result<Self, String>> {
        let (routine, starting) = (&plan.routines[index], &starting(plan));
        let path = routine.image.clone();
        let has_reference = plan.routines.len() > 1 && !options.patches.is_empty();
        let stateless = Starting { state: None, ..starting.clone() };
        // A saved state is of the first routine's build, and a rival is laid over it.
        let shares_state = index > 0 && options.patches.is_empty() && starting.state.is_some();
        let start = if has_reference || shares_state { &stateless } else { starting };
        let loaded = match plan.against.as_ref().filter(|_| index == 0) {
            Some(_) if has_reference => bail!("--against takes no --patch; edit the source itself"),
            Some(revision) => loading::load_at(revision, &plan.routines[1].image, options, start),
            None => loading::load(&path, options, start),
        };
        let mut loaded = match plan.spec.is_some() && !loading::exists(&path) {
            true => loaded.with_context(|| routine.entry.origin.clone())?,
            false => loaded?,
        };
        files.append(&mut loaded.inputs);
        files.extend(starting.state.clone());
        let mut builds = Self {
            path,
            project: loaded.project,
            options: options.clone(),
            patched: loaded.session,
            original: None,
        };
        if has_reference {
            builds.original = Some(builds.reload(&stateless, false)?);
        }
        // A replay's rivals get their state from the first routine's program.
        if (index > 0 && plan.replay) || shares_state {
            return Ok(Ok(builds));
        }
        let finding = match has_reference {
            true => builds.start_both(plan, routine)?,
            false => loading::run_to_start(&mut builds.patched, starting)?,
        };
        Ok(finding.map_or(Ok(builds), Err))
    }

    fn is_of(&self, image: &Path) -> bool {
        self.path == image
    }

    /// Whether a routine runs with the patches. A reference does only if it needs them, and then
    /// the rivals are the references.
    fn needs_patches(&self, routine: &Routine, is_rival_of_original: bool) -> bool {
        let Some(original) = &self.original else { return true };
        let has = |session: &Session, address: u16| {
            session.image().contents.extents().iter().any(|own| own.contains(&address.into()))
        };
        let is_new = |entry| has(&self.patched, entry) && !has(original, entry);
        is_rival_of_original
            || Call::of_entry(&routine.entry.text, original).map_or(true, |own| is_new(own.entry))
    }

    fn session(&self, is_patched: bool) -> &Session {
        self.original.as_ref().filter(|_| !is_patched).unwrap_or(&self.patched)
    }

    /// Its warnings have been given already.
    fn reload(&self, starting: &Starting, is_patched: bool) -> Result<Session> {
        let mut options = self.options.clone();
        options.patches.retain(|_| is_patched);
        loading::load_again(&self.path, &options, starting).map(|Loaded { session, .. }| session)
    }

    /// Runs the build that a routine needs to the start, and gives the other the same moment. A
    /// saved state may be of either.
    fn start_both(&mut self, plan: &Plan, routine: &Routine) -> Result<Option<String>> {
        let (starting, mut is_patched) = (&starting(plan), self.needs_patches(routine, false));
        if !starting.is_under_way() {
            return Ok(None);
        }
        let mut moment = match self.reload(starting, is_patched) {
            Err(error) if starting.state.is_some() => {
                is_patched = !is_patched;
                self.reload(starting, is_patched).or(Err(error))?
            }
            loaded => loaded?,
        };
        if let Some(finding) = loading::run_to_start(&mut moment, starting)? {
            return Ok(Some(finding));
        }
        let mut options = self.options.clone();
        options.patches.retain(|_| !is_patched);
        options.machine = Some(moment.machine().model());
        options.ram = Some(moment.machine().ram_size());
        let other = loading::load_again(
            &self.path,
            &options,
            &Starting { state: None, ..starting.clone() },
        )?;
        let other = rebuilt_at(&moment, &other.session).with_context(|| {
            format!(
                "{}: a patch over the firmware cannot join a running program; move it to RAM",
                self.path.display()
            )
        })?;
        let (patched, original) = if is_patched { (moment, other) } else { (other, moment) };
        self.patched = patched;
        self.original = Some(original);
        Ok(None)
    }
}
