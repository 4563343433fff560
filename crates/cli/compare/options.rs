//! The options of `compare`, and the plan that they make.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use cyclescope_compare::plan::{METHODS, OTHERS, Plan, Port, Routine, Start, Written};
use cyclescope_compare::{Others, Wanted};

use crate::arguments::{self, Loading, Starting, one_of};
use crate::builtin::Example;
use crate::commands::call::split_routine;
use crate::files;
use crate::outputs::Replacing;
use crate::revision::Revision;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Routines such as boxes:BoxesOverlap, an old and a new build, or one spec file
    #[arg(value_name = "IMAGE[:ENTRY]|SPEC.toml", required = true)]
    pub(crate) routines: Vec<String>,
    /// Compare one source with itself as it was at this Git revision, such as HEAD
    #[arg(long, value_name = "REV", allow_hyphen_values = true)]
    against: Option<String>,
    /// Play two builds on the same input, and compare them each time that they reach this label
    #[arg(long, value_name = "LABEL", conflicts_with_all = ["replay", "vary", "method", "samples", "seed", "paths"])]
    lockstep: Option<String>,
    /// In lockstep, give the second build the first's value here, such as a random seed (repeatable)
    #[arg(long, value_name = "PLACE", requires = "lockstep")]
    pin: Vec<String>,
    #[command(flatten)]
    question: Question,
    /// How to choose inputs [default: auto, which sweeps up to 2^24, then tries a proof, then samples]
    #[arg(long, value_parser = one_of(METHODS), ignore_case = true)]
    method: Option<Wanted>,
    /// List each path that the proof follows, with its cycles, its share and an example
    #[arg(long)]
    paths: bool,
    /// Give up on a proof after this long [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = arguments::count)]
    time_limit: Option<u64>,
    /// Give up on a proof that needs more memory [default: 2000]
    #[arg(long, value_name = "MB", value_parser = arguments::count)]
    memory_limit: Option<u64>,
    /// How many samples to take [default: 1000000, or fewer of slow routines]
    #[arg(long, value_name = "N", value_parser = arguments::count)]
    samples: Option<u64>,
    /// Which samples to take [default: 0]
    #[arg(long, value_name = "N", value_parser = arguments::count)]
    seed: Option<u64>,
    /// Run the first routine's program, and compare on each of its real calls
    #[arg(long, conflicts_with_all = ["vary", "method", "samples", "seed"])]
    replay: bool,
    /// How many fields to replay [default: 600, or until a second after the input ends]
    #[arg(long, value_name = "N", value_parser = arguments::count)]
    frames: Option<u64>,
    /// Give up on a call that has not returned by then [default: 10000000]
    #[arg(long, value_name = "N", value_parser = arguments::count)]
    max_cycles: Option<u64>,
    /// Also write the report, with plots, as one web page
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,
    /// Report as JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) replacing: Replacing,
    #[command(flatten)]
    starting: Starting,
    #[command(flatten)]
    pub(crate) loading: Loading,
}

/// The options that say which inputs count, and what must agree.
#[derive(Args)]
pub(crate) struct Question {
    /// Set a register, flag or memory before each call (repeatable)
    #[arg(long, value_name = "PLACE=EXPR")]
    set: Vec<String>,
    /// An input: all its values, a range of them, or one (repeatable)
    #[arg(long, value_name = "PLACE[=LOW..=HIGH]")]
    vary: Vec<String>,
    /// What must agree [default: every register, flag and write] (repeatable)
    #[arg(long, value_name = "PLACE")]
    output: Vec<String>,
    /// What need not agree: a place, or `hardware` (repeatable)
    #[arg(long, value_name = "PLACE")]
    ignore: Vec<String>,
    /// Use only inputs for which this holds at the entry (repeatable)
    #[arg(long, value_name = "EXPR")]
    assume: Vec<String>,
    /// Whether what nothing sets is an input [default: free, but fixed with --after, --state or --replay]
    #[arg(long, value_parser = one_of(OTHERS), ignore_case = true)]
    others: Option<Others>,
    /// Only what the image's callers may go on to read must agree
    #[arg(long, conflicts_with = "output")]
    live: bool,
    /// The cycles between accesses to hardware must agree too
    #[arg(long)]
    timed: bool,
}

impl Question {
    pub(crate) fn add_to(&self, plan: &mut Plan) {
        plan.set.extend(written("--set", &self.set));
        plan.ignore.extend(written("--ignore", &self.ignore));
        plan.assume.extend(written("--assume", &self.assume));
        for name in written("--output", &self.output) {
            plan.outputs.push(Port { place: Some(name.clone()), name, values: None });
        }
        for vary in written("--vary", &self.vary) {
            let part =
                |text: &str| Written { text: text.trim().to_owned(), origin: vary.origin.clone() };
            let (name, values) = match vary.text.split_once('=') {
                Some((name, range)) => (part(name), Some(part(range))),
                None => (vary, None),
            };
            match plan.inputs.iter_mut().find(|input| input.name.text == name.text) {
                Some(known) => known.values = values,
                None => plan.inputs.push(Port { place: Some(name.clone()), name, values }),
            }
        }
        plan.others = self.others.or(plan.others);
        plan.live |= self.live;
        plan.timed |= self.timed;
    }
}

impl Arguments {
    /// Whether it names builds, with no routine in them. Its plan then has no routines.
    pub(crate) fn names_whole_programs(&self) -> bool {
        let count = if self.against.is_some() { 1 } else { 2 };
        let is_image = |word: &String| !is_spec(word) && split_routine(word).is_err();
        self.routines.len() == count && self.routines.iter().all(is_image)
    }

    /// Options add to a spec's lists, and replace its other settings.
    pub(crate) fn plan(&self) -> Result<Plan> {
        let mut plan = match self.routines.as_slice() {
            [word] if is_spec(word) => read_spec(Path::new(word))?,
            words if words.iter().any(|word| is_spec(word)) => {
                bail!("give one spec file, or routines, but not both")
            }
            [_, _, ..] if self.against.is_some() => Plan::default(),
            _ if self.names_whole_programs() => Plan::default(),
            words => Plan {
                routines: words.iter().map(|word| routine(word)).collect::<Result<_>>()?,
                ..Plan::default()
            },
        };
        if let Some(revision) = self.against.as_ref().filter(|_| !self.names_whole_programs()) {
            let (None, [new]) = (&plan.spec, &plan.routines[..]) else {
                bail!("--against {revision} gives the old build; name just one, as SOURCE[:ENTRY]");
            };
            let old = Routine::new(Revision::label(revision, &new.image), new.entry.clone());
            plan.routines.insert(0, old);
            plan.live = self.question.output.is_empty();
        }
        self.question.add_to(&mut plan);
        plan.method = self.method.or(plan.method);
        plan.against = self.against.clone();
        plan.lockstep = written("--lockstep", self.lockstep.as_slice()).pop();
        plan.pins = written("--pin", &self.pin);
        plan.paths = self.paths;
        plan.time_limit = self.time_limit.or(plan.time_limit);
        plan.memory_limit = self.memory_limit.or(plan.memory_limit);
        plan.samples = self.samples.or(plan.samples);
        plan.seed = self.seed.or(plan.seed);
        plan.max_cycles = self.max_cycles.or(plan.max_cycles);
        plan.replay |= self.replay;
        plan.frames = self.frames.or(plan.frames);
        add_start(&mut plan, &self.starting);
        Ok(plan)
    }
}

pub(crate) fn add_start(plan: &mut Plan, starting: &Starting) {
    let Starting { state, input, after } = starting.clone();
    let (input, after) = (input.or(plan.start.input.take()), after.or(plan.start.after.take()));
    plan.start = Start { state, input, after };
}

/// The options that give a plan's start.
pub(crate) fn starting(plan: &Plan) -> Starting {
    let Start { state, input, after } = plan.start.clone();
    Starting { state, input, after }
}

pub(crate) fn is_spec(word: &str) -> bool {
    word.to_ascii_lowercase().ends_with(".toml")
}

pub(crate) fn read_spec(path: &Path) -> Result<Plan> {
    let is_built_in =
        |name: &str, beside: &Path| !beside.is_file() && Example::named(Path::new(name)).is_some();
    Ok(Plan::from_spec(path, &files::read(path)?, &is_built_in)?)
}

fn written(option: &str, texts: &[String]) -> Vec<Written> {
    let one = |text: &String| Written { text: text.clone(), origin: format!("{option} {text}") };
    texts.iter().map(one).collect()
}

pub(crate) fn routine(word: &str) -> Result<Routine> {
    let (image, entry) = split_routine(word)?;
    Ok(Routine::new(image.to_owned(), Written { text: entry.to_owned(), origin: word.to_owned() }))
}
