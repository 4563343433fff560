//! The command lines that run one input again.

use cyclescope_measure::compare::Contender;

use super::block::Given;
use super::plan::{Plan, Routine};
use crate::arguments::option;

/// Options with a value that choose the inputs or the report's form.
const LEFT_OUT: [&str; 5] = ["--vary", "--method", "--samples", "--seed", "--html"];

/// This run's own words, so that every option that shaped it is kept, and then `narrowing`.
pub(super) fn command(narrowing: Vec<String>) -> String {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut kept = vec!["cyclescope".to_owned()];
    while let Some(word) = words.next() {
        let option = word.split('=').next().unwrap_or_default();
        if LEFT_OUT.contains(&word.as_str()) {
            words.next();
        } else if !LEFT_OUT.contains(&option) && !["--json", "--paths"].contains(&option) {
            kept.push(word);
        }
    }
    line([kept, narrowing].concat())
}

/// Steps one routine on one input. A replay's rival from another image has no such command.
pub(super) fn debug(
    plan: &Plan,
    routine: &Routine,
    contender: &Contender,
    values: &[Given],
) -> Option<String> {
    let (image, mut starting) = (routine.image.display(), plan.starting.clone());
    let (constant, dependent): (Vec<_>, Vec<_>) =
        contender.call.assignments.iter().partition(|set| set.is_constant());
    let mut sets = Vec::from_iter(constant.iter().map(|set| set.text().to_owned()));
    let target = if plan.replay {
        let first = Some(&plan.routines[0]).filter(|first| first.image == routine.image)?;
        let start = |routine: &Routine| routine.entry.text.split("..").next().map(String::from);
        let [Given::Number(cycle)] = values else { return None };
        starting.after = Some(format!("{} if cycles=={cycle}", start(first)?));
        sets.insert(0, format!("PC=0x{:04X}", contender.call.entry));
        image.to_string()
    } else {
        for (input, value) in plan.inputs.iter().zip(values) {
            let place = &routine.place_of(input)?.text;
            match value {
                Given::Number(value @ 0x1_0000..) => sets.push(format!("{place}=0x{value:X}")),
                Given::Number(value) => sets.push(format!("{place}={value}")),
                Given::Block(bytes) => {
                    let start = place.rsplit_once("]:")?.0.trim_start().strip_prefix('[')?;
                    sets.push(format!("{place}=0"));
                    sets.extend(bytes.iter().map(|(at, byte)| format!("[({start})+{at}]={byte}")));
                }
            }
        }
        format!("{image}:{}", routine.entry.text)
    };
    sets.extend(dependent.iter().map(|set| set.text().to_owned()));
    let command = vec!["cyclescope".into(), "debug".into(), target];
    Some(line([command, plan.loading.words(), starting.words(), option("--set", sets)].concat()))
}

fn line(words: Vec<String>) -> String {
    Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ")
}

fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.,/:=+@".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
