//! The command lines that run one input again.

use cyclescope_compare::{Comparison, Contender, Report};
use cyclescope_expr::State;

use super::options;
use super::places::{self, FoundValues};
use crate::arguments::{Loading, option};
use cyclescope_compare::plan::Given;
use cyclescope_compare::plan::{Plan, Routine};

/// The most bytes that one `--set` gives.
const SET_BYTES: usize = 8;
/// Options with a value that choose the inputs or the report's form.
const LEFT_OUT: [&str; 5] = ["--vary", "--method", "--samples", "--seed", "--html"];

/// This run's own words, so that every option that shaped it is kept, with `narrowing`.
pub(super) fn command(plan: &Plan, mut narrowing: Vec<String>) -> String {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let fixes_others = narrowing.iter().any(|word| word == "--others");
    let is_left_out =
        |option: &str| LEFT_OUT.contains(&option) || (fixes_others && option == "--others");
    let (mut kept, mut operands) = (vec!["cyclescope".to_owned()], Vec::new());
    while let Some(word) = words.next() {
        let option = word.split('=').next().unwrap_or_default();
        if word == "--" {
            operands.push(word);
            operands.extend(&mut words);
        } else if is_left_out(&word) {
            words.next();
        } else if !is_left_out(option) && !["--json", "--paths"].contains(&option) {
            kept.push(word);
        }
    }
    if plan.is_of_changed_routine {
        name_routines(plan, kept.iter_mut().skip(2).chain(&mut operands));
        let is_live = plan.against.is_some() || kept.iter().any(|word| word == "--live");
        let is_replay = kept.iter().any(|word| word == "--replay");
        narrowing.extend((plan.replay && !is_replay).then(|| "--replay".into()));
        narrowing.extend((plan.live && !is_live).then(|| "--live".into()));
    }
    line([kept, narrowing, operands].concat())
}

/// Adds its routine to each word that names a whole program.
fn name_routines<'a>(plan: &Plan, mut words: impl Iterator<Item = &'a mut String>) {
    for Routine { image, entry, .. } in plan.routines.iter().skip(plan.against.is_some().into()) {
        if let Some(word) = words.find(|word| image.as_os_str() == word.as_str()) {
            *word = format!("{word}:{}", entry.text);
        }
    }
}

/// The options that give the found inputs their values. Bytes that have their usual values are
/// left to `--others fixed`, unless that would also fix what the hardware answers.
pub(super) fn found_options(
    found: &FoundValues,
    comparison: &Comparison,
    report: &Report,
) -> Vec<String> {
    if found.hardware.is_empty() {
        let memory = unusual_bytes(found, &comparison.contenders);
        let others = (memory.len() < found.memory.len()).then_some("fixed");
        return [option("--set", found_sets(found, &memory, report)), option("--others", others)]
            .concat();
    }
    let steady =
        found.hardware.iter().filter(|(_, bytes)| bytes.iter().all(|own| *own == bytes[0]));
    let hardware = steady.map(|(address, bytes)| format!("[0x{address:04X}]={}", bytes[0]));
    option("--set", found_sets(found, &found.memory, report).into_iter().chain(hardware))
}

fn unusual_bytes(found: &FoundValues, contenders: &[Contender]) -> Vec<(u16, u8)> {
    let is_unusual = |&(address, byte): &(u16, u8)| {
        contenders.iter().any(|own| own.session.peek(address) != byte)
    };
    found.memory.iter().copied().filter(is_unusual).collect()
}

pub(super) fn found_sets(
    found: &FoundValues,
    memory: &[(u16, u8)],
    report: &Report,
) -> Vec<String> {
    let registers = found.registers.iter();
    let registers =
        registers.map(|(at, value)| format!("{}={value}", at.spelling(|_| String::new())));
    let runs =
        memory.chunk_by(|left, right| left.0 + 1 == right.0).flat_map(|run| run.chunks(SET_BYTES));
    let memory = runs.map(|run| match (places::entry_address(run[0].0, report), run) {
        (address, [(_, byte)]) => format!("[{address}]={byte}"),
        (address, _) => {
            let digits = String::from_iter(run.iter().map(|(_, byte)| format!("{byte:02X}")));
            format!("[{address}]:{}=0x{digits}", run.len())
        }
    });
    registers.chain(memory).collect()
}

/// The `--set` values that give one routine the found registers and memory. There are none if
/// that memory lies elsewhere in the routine's real build.
pub(super) fn found_sets_for(
    found: &FoundValues,
    contender: &Contender,
    report: &Report,
) -> Option<Vec<String>> {
    let is_moved = found.memory.iter().any(|(at, _)| contender.real_addresses.contains_key(at));
    let memory = unusual_bytes(found, std::slice::from_ref(contender));
    (!is_moved).then(|| found_sets(found, &memory, report))
}

/// Steps one routine on one input. `are_patched` is of the first routine and of this one.
/// A replay's rival from another build has no such command, and nor has a Git revision's routine.
pub(super) fn debug(
    plan: &Plan,
    loading: &Loading,
    routine: &Routine,
    contender: &Contender,
    are_patched: [bool; 2],
    values: &[Given],
    found_sets: Option<Vec<String>>,
) -> Option<String> {
    let (image, mut starting) = (routine.image.display(), options::starting(plan));
    let (constant, dependent): (Vec<_>, Vec<_>) =
        contender.call.assignments.iter().partition(|set| set.is_constant());
    let is_of_revision = plan.against.is_some() && std::ptr::eq(routine, &plan.routines[0]);
    let has_other_moment = plan.has_moment() && !contender.real_addresses.is_empty();
    let mut sets = found_sets.filter(|_| !is_of_revision && !has_other_moment)?;
    sets.extend(constant.iter().map(|set| set.text().to_owned()));
    let target = if plan.replay {
        let first = Some(&plan.routines[0])
            .filter(|first| first.image == routine.image && are_patched[0] == are_patched[1])?;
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
        let real = |at: &u16| format!("0x{:04X}", contender.real_address(*at));
        let exits = Vec::from_iter(contender.call.exits.iter().map(real));
        match routine.entry.text.contains("..") || exits.is_empty() {
            true => format!("{image}:{}", routine.entry.text),
            false => format!("{image}:{}..{}", real(&contender.call.entry), exits.join(",")),
        }
    };
    sets.extend(dependent.iter().map(|set| set.text().to_owned()));
    let target = if target.starts_with('-') { format!("./{target}") } else { target };
    let mut loading = loading.clone();
    loading.patches.retain(|_| are_patched[1]);
    let command = vec!["cyclescope".into(), "debug".into(), target];
    Some(line([command, loading.words(), starting.words(), option("--set", sets)].concat()))
}

pub(super) fn line(words: Vec<String>) -> String {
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
