//! `disasm`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use cyclescope_disassembler::{Disassembly, Entry, Line, Options};
use cyclescope_expr::{Expr, Scope};
use cyclescope_image::Symbols;
use serde_json::{Value, json};

use super::Outcome;
use crate::arguments::Loading;
use crate::loading::Project;
use crate::{files, terminal};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A program file, or a built-in example
    image: PathBuf,
    /// Write the source to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Code also starts here; 0x2C000 is $C000 in a cartridge's bank 2 (repeatable)
    #[arg(long = "entry", value_name = "EXPR")]
    entries: Vec<String>,
    /// Report the lines as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: Loading,
}

pub(crate) fn disassemble(arguments: &Arguments) -> Result<Outcome> {
    let project = Project::open(&arguments.image, &arguments.loading)?;
    let image = project.image()?;
    files::check_outputs(&arguments.output, &project.inputs(&image.files))?;

    let entries = arguments.entries.iter().map(|text| entry(text, &image.symbols));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let options = Options { entries: &entries, is_dragon: project.model(&image).is_dragon() };
    let disassembly = cyclescope_disassembler::disassemble(&image, &options);
    let mut typed = arguments.entries.iter().zip(&entries);
    if let Some((text, _)) = typed.find(|(_, entry)| disassembly.missed_entries.contains(entry)) {
        bail!("--entry {text}: the program has no code there; give the address of an instruction");
    }
    if disassembly.loses_framing {
        terminal::notice(
            "source cannot keep this file's padding, or its empty or adjoining segments; \
             it will assemble to another file that loads the same bytes",
        );
    }

    if let Some(path) = &arguments.output {
        files::write(path, disassembly.to_string().as_bytes())?;
    }
    if arguments.json {
        terminal::report_json(&to_json(&disassembly, image.entry))?;
    } else if arguments.output.is_none() {
        terminal::report(&disassembly.to_string())?;
    }
    Ok(Outcome::Fine)
}

fn entry(text: &str, symbols: &Symbols) -> Result<Entry> {
    struct ImageScope<'a>(&'a Symbols);
    impl Scope for ImageScope<'_> {
        fn value(&self, name: &str) -> Option<i128> {
            self.0.value(name).map(i128::from)
        }

        fn advice(&self, name: &str) -> String {
            match self.0.closest(name) {
                Some(closest) => format!("did you mean `{closest}`?"),
                None => "give an address, such as 0xC000".into(),
            }
        }
    }
    let expression = Expr::parse(text, &ImageScope(symbols))
        .map_err(|error| anyhow!("--entry {text}: {error}"))?;
    let Some(value) = expression.constant().and_then(|value| usize::try_from(value).ok()) else {
        bail!("--entry {text}: this is not an address; use numbers and symbols");
    };
    Ok(Entry { bank: value >> 16, address: value as u16 })
}

fn to_json(disassembly: &Disassembly, entry: u16) -> Value {
    let line = |line: &Line| {
        json!({
            "address": line.address,
            "bytes": line.hex(),
            "label": line.label,
            "operation": line.operation,
            "operand": line.operand,
            "cycles": line.cost.map(|cost| json!({ "min": cost.min, "max": cost.max })),
            "meaning": line.meaning,
        })
    };
    let equates = disassembly.equates.iter().map(|it| (it.name.clone(), it.value.into()));
    let segments = disassembly.blocks.iter().map(|block| {
        let lines = Vec::from_iter(block.lines.iter().map(line));
        json!({ "address": block.address, "bank": block.bank, "lines": lines })
    });
    json!({
        "entry": entry,
        "equates": serde_json::Map::from_iter(equates),
        "segments": Vec::from_iter(segments),
    })
}
