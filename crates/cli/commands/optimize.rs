//! `optimize`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use cyclescope_compare::plan::{Build, Plan};
use cyclescope_optimizer::{self as optimizer, Program, Progress};
use cyclescope_runner::Session;
use indicatif::{ProgressBar, ProgressStyle};

use super::Outcome;
use crate::arguments::Starting;
use crate::compare::options::starting;
use crate::files::{self, Saving};
use crate::optimize::fields::Played;
use crate::optimize::options::Arguments;
use crate::optimize::report::{Report, Whole};
use crate::optimize::saving;
use crate::outputs::check_outputs;
use crate::{interrupt, loading, terminal};

const FIELDS: u64 = 600;
const BAR_LENGTH: u64 = 1000;

pub(crate) fn optimize(arguments: &Arguments) -> Result<Outcome> {
    let mut plan = arguments.plan()?;
    let image =
        plan.routines.first().map_or(Path::new(&arguments.subject), |own| &own.image).to_owned();
    if files::is_stream(&image) {
        bail!("{}: it has to be read more than once; save it in a file", image.display());
    }
    interrupt::catch();
    let at_entry = Starting { input: plan.start.input.clone(), ..Starting::default() };
    let loaded = loading::load(&image, &arguments.loading, &at_entry)?;
    let (project, inputs) = (
        &loaded.project,
        [&loaded.inputs[..], plan.spec.as_slice(), plan.start.state.as_slice()].concat(),
    );
    let (setup, options) = (project.setup_like(&loaded.session)?, project.load_options());
    let program = Program::new(loaded.session.clone(), &setup, &options, project);
    let mut program =
        program.with_context(|| format!("{}: cannot read its source again", image.display()))?;
    check_outputs(arguments.out.iter().chain(&arguments.html), &inputs, &arguments.replacing)?;
    if arguments.write && project.is_builtin {
        bail!(
            "--write: {} is built in; use -o FILE, or write its source with `examples DIR`",
            image.display()
        );
    } else if arguments.write && !program.has_source() {
        bail!(
            "--write: {} is no plain source; -o FILE writes a patch, which `asm --onto` lays over it",
            image.display()
        );
    }
    let address = |name: &String| {
        loaded.session.address(name).map_err(|error| anyhow!("--keep {name}: {error}"))
    };
    let kept = arguments.keep.iter().map(address).collect::<Result<Vec<_>>>()?;

    let style =
        ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or(ProgressStyle::default_bar());
    let bar = ProgressBar::new(BAR_LENGTH).with_style(style);
    let progress = |Progress { name, share, figures: [before, now], .. }: Progress| {
        bar.set_message(format!("{}: {before:.0} -> {now:.0}", cyclescope_text::printable(name)));
        bar.set_position((share * BAR_LENGTH as f64) as u64);
    };
    let (routines, whole) = if plan.routines.is_empty() {
        whole_program(arguments, &mut plan, &mut program, &kept, &progress)?
    } else {
        let session = match moment(arguments, &plan, &image, &loaded.session)? {
            Ok(session) => session,
            Err(finding) => return Ok(Outcome::Finding(finding)),
        };
        let comparison =
            plan.comparison(&[Build { session: &session, patched: &session, is_patched: false }])?;
        if kept.contains(&comparison.contenders[0].call.entry) {
            bail!("--keep names the routine that is to be optimized; leave it out");
        }
        (
            vec![optimizer::optimize(&mut program, &comparison, &arguments.effort(), &progress)?],
            None,
        )
    };
    bar.finish_and_clear();

    let mut saving = Saving::default();
    if let Some(path) = &arguments.out {
        saving.note(saving::write_new_file(&program, path, project.is_builtin));
    } else if arguments.write {
        saving.note(saving::write_in_place(&saving::edits(&program)));
    }
    let report = Report { plan: &plan, routines, whole };
    if let Some(path) = &arguments.html {
        saving.write_made(path, report.page(&arguments.subject).html());
    }
    print(arguments, &report, &program)?;
    saving.finish().map(|()| Outcome::Fine)
}

/// The program at `--after` or `--state`. The inner error is the finding that it did not get there.
fn moment(
    arguments: &Arguments,
    plan: &Plan,
    image: &Path,
    at_entry: &Session,
) -> Result<Result<Session, String>> {
    let mut session = match plan.start.state {
        Some(_) => loading::load_again(image, &arguments.loading, &starting(plan))?.session,
        None => at_entry.clone(),
    };
    Ok(loading::run_to_start(&mut session, &starting(plan))?.map_or(Ok(session), Err))
}

fn whole_program(
    arguments: &Arguments,
    plan: &mut Plan,
    program: &mut Program,
    kept: &[u16],
    progress: &dyn Fn(Progress),
) -> Result<(Vec<optimizer::Outcome>, Option<Whole>)> {
    let fields = plan.frames.unwrap_or_else(|| program.session().fields_to_run(FIELDS));
    let before = Played::of(program.session(), fields, true)?;
    let routines = before.costliest(kept);
    if routines.is_empty() {
        terminal::notice(
            "the program called no routine that costs much; it may need --input, or name one as IMAGE:ENTRY",
        );
    }
    let outcomes = optimizer::optimize_program(
        program,
        &routines,
        plan,
        fields,
        &arguments.effort(),
        progress,
    )?;
    let costs =
        [before, Played::of(program.session(), fields, false)?].map(|own| own.field_costs());
    Ok((outcomes.routines, Some(Whole { fields, costs, play: outcomes.play })))
}

fn print(arguments: &Arguments, report: &Report, program: &Program) -> Result<()> {
    let is_saved = arguments.out.is_some() || arguments.write;
    if arguments.json {
        let mut json = report.json();
        if arguments.diff {
            json["diff"] = cyclescope_text::decode(&saving::diff(program)).into();
        }
        terminal::report_json(&json)
    } else if arguments.diff {
        terminal::diagnostics(&report.text(false));
        terminal::report_bytes(&saving::diff(program))
    } else {
        terminal::report(&report.text(!is_saved))
    }
}
