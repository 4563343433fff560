//! Times whole `compare` commands that make proofs, each beside its target.
//!
//! Words after `--` choose the rows whose names contain one of them. The last row needs `git`.

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{Measurement, ROOT, is_chosen, measure};

const ROUNDS: usize = 3;
const TARGET_MEGABYTES: u64 = 1000;

/// Questions with no target. `P:` stands for the file of probes.
const PROBES: [(&str, &str); 5] = [
    ("boxes that fit", "asm/specs/boxes.toml"),
    ("all boxes", "boxes:BoxesOverlap boxes:BoxesOverlapFast --vary [Boxes]:8 --output CC.C"),
    ("one fault in 2^32", "P:Same32 P:Planted --vary X --vary Y --output D"),
    ("8x8 multiply", "P:Multiply P:ShiftAdd --vary A --vary B --output D --method prove"),
    ("15 pairs of bytes", "P:AnyBelow --vary [Left]:30"),
];

/// These have few enough inputs for `auto` to sweep them, which takes seconds.
const SWEPT_BY_DEFAULT: [&str; 4] = ["add-velocity", "c-award", "merge-bits", "stack-blast"];

const X_ON_SCREEN: &str = "--assume X>=0x400&&X<0x1A00";
const U_IN_DATA: &str = "--assume U>=0x2000&&U<0x3000";

/// The routines of `equal.asm`, with their options. Each has a rewrite whose name ends in `New`.
const EQUAL_PAIRS: [(&str, &[&str]); 6] = [
    ("Move", &["--ignore D --ignore CC"]),
    ("Draw", &[X_ON_SCREEN, U_IN_DATA, "--ignore D --ignore X --ignore U --ignore CC"]),
    ("Copy", &[X_ON_SCREEN, U_IN_DATA, "--ignore D --ignore Y --ignore CC"]),
    ("Near", &["--assume X>=0x2000&&X<0x3000 --output B"]),
    ("Mul", &["--output D"]),
    ("Click", &["--ignore D --ignore CC"]),
];

struct Row {
    name: String,
    /// What follows `compare`, parted by spaces.
    words: String,
    target_seconds: Option<u32>,
}

/// The rows that run in the repository.
fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (name, words) in PROBES {
        let words = words.replace("P:", "tests/probes/proofs.asm:");
        rows.push(Row { name: name.into(), words, target_seconds: None });
    }
    for (name, options) in EQUAL_PAIRS {
        let routine = format!("tests/cases/compare/equal.asm:{name}");
        let words = format!("{routine} {routine}New {}", options.join(" "));
        rows.push(Row { name: format!("equal.asm:{name}"), words, target_seconds: Some(2) });
    }
    let folder = fs::read_dir(Path::new(ROOT).join("tests/cases/rewrites")).unwrap();
    let mut files = Vec::from_iter(folder.map(|entry| entry.unwrap().file_name()));
    files.sort();
    for name in files.iter().filter_map(|file| file.to_str()?.strip_suffix(".toml")) {
        let target = match name.split('-').next() {
            Some("strips") => 10,
            Some("counted" | "checksum") => 5,
            _ if ["count-below", "count-over"].contains(&name) => 5,
            _ => 2,
        };
        let method = if SWEPT_BY_DEFAULT.contains(&name) { " --method prove" } else { "" };
        let words = format!("tests/cases/rewrites/{name}.toml{method}");
        rows.push(Row { name: name.into(), words, target_seconds: Some(target) });
    }
    rows.push(Row {
        name: "count-below, alone".into(),
        words: "tests/cases/rewrites/count-below.asm:Task".into(),
        target_seconds: Some(5),
    });
    rows
}

/// Commits the examples to a new repository, and then makes one of the cavern's routines a byte
/// shorter, which moves all that follows it.
fn edit_cavern(folder: &Path) {
    let sources = Path::new(ROOT).join("asm");
    let git = |words: &str, work_tree: &Path| {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=bench", "-c", "user.email=bench@example.com"]);
        command.args(words.split(' ')).current_dir(work_tree);
        command.env("GIT_DIR", folder.join(".git")).env("GIT_WORK_TREE", work_tree);
        assert!(command.status().expect("this row needs git").success(), "git {words} failed");
    };
    git("init --quiet", folder);
    git("add --all", &sources);
    git("commit --quiet --no-gpg-sign --message=Start", &sources);
    git("reset --quiet --hard", folder);
    let path = folder.join("collision/strip_check.asm");
    let old = fs::read_to_string(&path).unwrap();
    let new = old.replace("andcc #~CARRY", "clra");
    assert_ne!(old, new, "the instruction to replace has gone");
    fs::write(path, new).unwrap();
}

/// Prints the fastest of a few runs.
fn print_row(row: &Row, folder: &Path) {
    let words = Vec::from_iter(["compare"].into_iter().chain(row.words.split(' ')));
    let runs = (0..ROUNDS).map(|_| measure(&words, folder));
    let Measurement { seconds, megabytes, report } =
        runs.min_by(|left, right| left.seconds.total_cmp(&right.seconds)).unwrap();
    let comparison = report.pointer("/changed/0/comparison").unwrap_or(&report);
    let method = comparison["method"].as_str().unwrap();
    let agrees = report["agree"] == true;
    let answer = if agrees { "agree" } else { "differ" };
    let memory = megabytes.map_or("-".into(), |megabytes| megabytes.to_string());
    let target = row.target_seconds.map_or(String::new(), |target| {
        let is_met = agrees
            && ["proved", "exhaustive"].contains(&method)
            && seconds < target.into()
            && megabytes < Some(TARGET_MEGABYTES);
        format!("{target:>4} s  {}", if is_met { "met" } else { "MISSED" })
    });
    println!("{:<26}{method:<12}{answer:<8}{seconds:>7.2}{memory:>6}  {target}", row.name);
}

fn main() {
    println!(
        "{:<26}{:<12}{:<8}{:>7}{:>6}  target, in under {TARGET_MEGABYTES} MB",
        "question", "method", "answer", "seconds", "MB"
    );
    for row in rows().into_iter().filter(|row| is_chosen(&row.name)) {
        print_row(&row, Path::new(ROOT));
    }
    let against = Row {
        name: "cavern --against HEAD".into(),
        words: "cavern.asm --against HEAD".into(),
        target_seconds: Some(5),
    };
    if is_chosen(&against.name) {
        let folder = tempfile::tempdir().unwrap();
        edit_cavern(folder.path());
        print_row(&against, folder.path());
    }
}
