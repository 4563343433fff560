//! Runs `optimize` with its default effort on each task, and prints the result beside par.
//!
//! Par is the worst case of a rewrite that is known to exist. Words after `--` choose the rows whose
//! names contain one of them. A set's name, such as `tasks/`, chooses all of it.

mod support;

use std::fs;
use std::path::Path;

use serde::Deserialize;
use support::{Measurement, ROOT, is_chosen, measure};

/// The files of tasks, and the geometric mean that each should come within.
const SETS: [(&str, f64); 2] = [("tasks", 1.10), ("more", 1.20)];
/// Specs whose first routine is optimized, and the most cycles that it should then take.
const EXAMPLES: [(&str, u64); 2] = [("boxes", 50), ("strips_proof", 519)];
const PROGRAMS: [&str; 2] = ["cavern", "meteors"];

#[derive(Deserialize)]
struct Task {
    name: String,
    source: String,
    options: Vec<String>,
    grow: u64,
    par: u64,
}

/// Prints the row of one routine, and returns its worst cycles over par.
fn print_row(name: &str, par: u64, Measurement { seconds, megabytes, report }: Measurement) -> f64 {
    let worst = |when: &str| report["routines"][0][when]["worst"].as_u64().unwrap();
    let ratio = worst("after") as f64 / par as f64;
    println!(
        "{name:<26}{:>7}{:>7}{par:>7}{ratio:>7.2}{seconds:>9.1}{:>6}",
        worst("before"),
        worst("after"),
        megabytes.unwrap_or(0)
    );
    ratio
}

fn run_set(set: &str, target: f64) {
    let file = fs::read_to_string(format!("{ROOT}/tests/cases/optimize/{set}.jsonl")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut ratios = Vec::new();
    for line in file.lines() {
        let task: Task = serde_json::from_str(line).unwrap();
        let name = format!("{set}/{}", task.name);
        if is_chosen(&name) {
            fs::write(folder.path().join("task.asm"), task.source).unwrap();
            let grow = task.grow.to_string();
            let mut words = vec!["optimize", "task.asm:Task", "--grow", &grow];
            words.extend(task.options.iter().map(String::as_str));
            ratios.push(print_row(&name, task.par, measure(&words, folder.path())));
        }
    }
    if !ratios.is_empty() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let at_par = ratios.iter().filter(|&&ratio| ratio <= 1.0).count();
        println!(
            "{set}: {mean:.3} times par, for a target of {target:.2}; {at_par} of {} at par or better\n",
            ratios.len()
        );
    }
}

fn run_program(name: &str) {
    let Measurement { seconds, megabytes, report } = measure(&["optimize", name], Path::new(ROOT));
    let routines = report["routines"].as_array().unwrap();
    let improved = routines.iter().filter(|own| own["improved"] == true).count();
    let cycles = |when: &str, figure: &str| report["fields"][when][figure].as_f64().unwrap();
    println!(
        "{name}: {improved} of {} routines; average field {:.0} -> {:.0}, worst {:.0} -> {:.0}; {seconds:.0} s, {} MB",
        routines.len(),
        cycles("before", "mean"),
        cycles("after", "mean"),
        cycles("before", "worst"),
        cycles("after", "worst"),
        megabytes.unwrap_or(0)
    );
}

fn main() {
    println!("task                       before  after    par  ratio  seconds    MB");
    for (set, target) in SETS {
        run_set(set, target);
    }
    for (spec, target) in EXAMPLES {
        let name = format!("specs/{spec}");
        if is_chosen(&name) {
            let path = format!("asm/{name}.toml");
            print_row(&name, target, measure(&["optimize", &path], Path::new(ROOT)));
        }
    }
    PROGRAMS.into_iter().filter(|name| is_chosen(name)).for_each(run_program);
}
