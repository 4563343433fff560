//! `run` and `profile`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use cyclescope_expr::{Parser, Place};
use cyclescope_machine::Artifacts;
use cyclescope_measure::Run;
use cyclescope_runner::{Ending, Session};
use serde_json::json;

use super::Outcome;
use crate::arguments::{self, Loading, Starting, one_of};
use crate::builtin::DEFAULT_EXAMPLE;
use crate::loading::{self, Loaded, PATIENCE_FIELDS, Project};
use crate::picture::{ARTIFACTS, png, usual_artifacts};
use crate::profile::{Report, Reporting, Subject};
use crate::{files, terminal};

const HEADLESS_FIELDS: u64 = 600;

#[derive(Args)]
pub(crate) struct RunArguments {
    /// A cartridge, binary or source file, or a built-in example
    #[arg(default_value = DEFAULT_EXAMPLE)]
    image: PathBuf,
    /// Count nothing, for the highest speed
    #[arg(long, conflicts_with = "Reporting")]
    no_profile: bool,
    #[command(flatten)]
    running: Running,
}

#[derive(Args)]
pub(crate) struct ProfileArguments {
    /// A cartridge, binary or source file, or a built-in example
    image: PathBuf,
    #[command(flatten)]
    running: Running,
}

#[derive(Args)]
struct Running {
    /// No window and no throttle; every field is still drawn
    #[arg(long)]
    headless: bool,
    /// Stop after this many fields [default without a window: 600, or 36000 with --until]
    #[arg(long, value_name = "N", value_parser = arguments::count)]
    frames: Option<u64>,
    /// Stop when PC gets here
    #[arg(long, value_name = "EXPR [if EXPR]")]
    until: Option<String>,
    /// Save the input as a script
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Save the last finished field, 320x240
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// NTSC colour in 256x192 [default: blue, or off on a PAL machine]
    #[arg(long, value_parser = one_of(ARTIFACTS), ignore_case = true)]
    artifacts: Option<Artifacts>,
    /// Save those bytes at the end, such as '[0x400]:512=screen.bin' (repeatable)
    #[arg(long = "dump", value_name = "PLACE=FILE")]
    dumps: Vec<String>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    starting: Starting,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    reporting: Reporting,
}

pub(crate) fn run(arguments: &RunArguments) -> Result<Outcome> {
    let RunArguments { image, no_profile, running } = arguments;
    running.execute(image, !running.headless, !no_profile)
}

pub(crate) fn profile(arguments: &ProfileArguments) -> Result<Outcome> {
    arguments.running.execute(&arguments.image, false, true)
}

impl Running {
    fn execute(&self, image: &Path, windowed: bool, profiled: bool) -> Result<Outcome> {
        let Loaded { mut session, mut inputs, .. } =
            loading::load(image, &self.loading, &self.starting)?;
        let until = self.until.as_ref().map(|text| {
            session.breakpoint(text).map_err(|error| anyhow!("--until {text}: {error}"))
        });
        let until = until.transpose()?;
        let dumps = self
            .dumps
            .iter()
            .map(|text| dump(text, &session).with_context(|| format!("--dump {text}")));
        let dumps = dumps.collect::<Result<Vec<_>>>()?;
        let report = Report::prepare(&self.reporting, &session)?;
        inputs.extend(self.reporting.input().cloned());
        let outputs =
            dumps.iter().map(|(_, path)| path).chain(&self.record).chain(&self.screenshot);
        files::check_outputs(outputs.chain(self.reporting.outputs()), &inputs)?;

        if self.record.is_some() {
            session.record();
        }
        if let Some(finding) = loading::run_to_start(&mut session, &self.starting)? {
            return Ok(Outcome::Finding(finding));
        }
        let artifacts = self.artifacts.unwrap_or(usual_artifacts(session.machine().model()));
        let mut run = if profiled {
            Run::with_plan(session, until, report.plan())
        } else {
            Run::new(session, until, false)
        };
        if !(windowed && self.play_in_window(&mut run, image, artifacts)) {
            run.end_after(self.headless_fields());
            run.advance(u64::MAX);
        }

        // The files first: a recording is worth more than a report.
        self.save(run.session(), &dumps, artifacts)?;
        let broken_budgets = if let Some(profile) = run.profile() {
            let sources = || Ok(Project::open(image, &self.loading)?.loader());
            let screenshot = || png(run.session().machine().picture(), artifacts);
            let subject = Subject {
                run: &run,
                profile,
                summary: summary(&run),
                sources: &sources,
                screenshot: &screenshot,
            };
            report.deliver(&subject, self.json)?
        } else {
            self.report_length(&run)?;
            Vec::new()
        };
        if let Some(notice) = run.notice() {
            terminal::notice(&notice);
        }
        let findings = Vec::from_iter(self.finding(&run).into_iter().chain(broken_budgets));
        Ok((!findings.is_empty()).then(|| findings.join("; ")).into())
    }

    fn headless_fields(&self) -> u64 {
        self.frames.unwrap_or(if self.until.is_some() { PATIENCE_FIELDS } else { HEADLESS_FIELDS })
    }

    /// Returns whether there was a window.
    fn play_in_window(&self, run: &mut Run, image: &Path, artifacts: Artifacts) -> bool {
        run.end_after(self.frames.unwrap_or(u64::MAX));
        let shown =
            show_window(run, image, artifacts, self.frames.is_some() || self.until.is_some());
        if let Err(cause) = &shown {
            terminal::notice(&format!(
                "{cause}, so running {} fields headless",
                self.headless_fields()
            ));
        }
        shown.is_ok()
    }

    fn save(
        &self,
        session: &Session,
        dumps: &[(Place, PathBuf)],
        artifacts: Artifacts,
    ) -> Result<()> {
        if let Some((path, recording)) = self.record.as_ref().zip(session.recording()) {
            files::write(path, recording.to_string().as_bytes())?;
        }
        if let Some(path) = &self.screenshot {
            files::write(path, &png(session.machine().picture(), artifacts)?)?;
        }
        for (place, path) in dumps {
            let location =
                place.locate(session).with_context(|| format!("--dump to {}", path.display()))?;
            files::write(path, &location.bytes(session))?;
        }
        Ok(())
    }

    fn report_length(&self, run: &Run) -> Result<()> {
        if self.json {
            terminal::report_json(&json!({ "frames": run.fields(), "cycles": run.cycles() }))
        } else {
            terminal::report(&summary(run))
        }
    }

    fn finding(&self, run: &Run) -> Option<String> {
        let trouble = run.ending().and_then(|ending| run.session().explain(ending));
        let missed = self.until.as_ref().filter(|_| run.ending() != Some(Ending::Reached));
        trouble.or(missed.map(|until| {
            format!("--until {until} was not reached in {} fields; it may need --input or more --frames", run.fields())
        }))
    }
}

fn summary(run: &Run) -> String {
    let (frames, cycles, model) = (run.fields(), run.cycles(), run.session().machine().model());
    let plural = if frames == 1 { "" } else { "s" };
    format!("{frames} field{plural}, {cycles} cycles, on a {}", model.name())
}

#[cfg(feature = "window")]
fn show_window(
    run: &mut Run,
    image: &Path,
    artifacts: Artifacts,
    close_at_end: bool,
) -> Result<()> {
    let mut options = cyclescope_window::Options::default();
    let name = image.file_name().unwrap_or_default().to_string_lossy();
    options.name = cyclescope_assembler::text::printable(&name).into_owned();
    (options.artifacts, options.close_at_end) = (artifacts, close_at_end);
    Ok(cyclescope_window::show(run, &options)?)
}

#[cfg(not(feature = "window"))]
fn show_window(_: &mut Run, _: &Path, _: Artifacts, _: bool) -> Result<()> {
    bail!("this build has no window")
}

/// Reads `PLACE=FILE`, and tries the place now so that a mistake does not cost a whole run.
fn dump(text: &str, session: &Session) -> Result<(Place, PathBuf)> {
    let mut parser = Parser::new(text, session);
    let place = parser.place()?;
    parser.expect("=")?;
    if parser.rest().is_empty() {
        bail!("name a file after the `=`");
    }
    if matches!(&place, Place::Memory(address, _) if address.constant().is_some()) {
        place.locate(session)?;
    }
    Ok((place, parser.rest().into()))
}
