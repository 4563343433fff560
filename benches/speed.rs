//! Runs MAME and cyclescope in turn on the same cartridge, and prints their speeds.
//!
//! `cargo bench --bench speed` needs `mame` on PATH. docs/performance.md has the method.

#[path = "../tests/cli/mame.rs"]
mod mame;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const EMULATED_SECONDS: u32 = 300;
const FIELDS_A_SECOND: f64 = 59.923;
const ROUNDS: usize = 3;
const NAMES: [&str; 5] = ["MAME", "plain", "profiled", "100 breakpoints", "100 false conditions"];

fn cyclescope() -> Command {
    Command::new(env!("CARGO_BIN_EXE_cyclescope"))
}

fn seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert!(status.as_ref().is_ok_and(|status| status.success()), "{command:?}: {status:?}");
    start.elapsed().as_secs_f64()
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let cartridge = folder.path().join("mix.rom");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/probes/mix.asm");
    seconds(cyclescope().arg("asm").arg(source).arg("-o").arg(&cartridge));

    let fields = (f64::from(EMULATED_SECONDS) * FIELDS_A_SECOND).ceil().to_string();
    let ours = |options: &[&str]| {
        seconds(cyclescope().args(options).arg(&cartridge).args(["--frames", &fields]))
    };
    let theirs = |length| seconds(&mut mame::command(folder.path(), &cartridge, length));
    let debugged = |first: u16, condition: &str| {
        let breaks = (first..first + 100).map(|address| format!("break {address} {condition}"));
        let commands = breaks.chain([format!("field {fields}")]).flat_map(|own| ["-c".into(), own]);
        // A division by zero fails the run if a breakpoint stopped it early.
        let check = format!("print 1 / (cycles >= {fields} * 14934)");
        seconds(cyclescope().arg("debug").arg(&cartridge).args(commands).args(["-c", &check]))
    };
    let mut best = [f64::MAX; NAMES.len()];
    for _ in 0..ROUNDS {
        // MAME's start-up is taken off its time; ours stays in.
        let mame = theirs(EMULATED_SECONDS + 1) - theirs(1);
        let round = [
            mame,
            ours(&["run", "--headless", "--no-profile"]),
            ours(&["profile"]),
            debugged(0xD000, ""),
            debugged(0xC030, "if S == 1"),
        ];
        best = std::array::from_fn(|index| best[index].min(round[index]));
    }
    println!("mix.asm, {EMULATED_SECONDS} emulated seconds, best of {ROUNDS}");
    for (name, time) in NAMES.into_iter().zip(best) {
        let (speed, ratio) = (f64::from(EMULATED_SECONDS) / time, best[0] / time);
        println!("{name:<22}{time:>7.2} s{speed:>7.0} x real time{ratio:>7.1} x MAME");
    }
}
