//! Runs MAME and cyclescope in turn on the same cartridges, and prints their speeds.
//!
//! It needs `mame` on PATH. docs/performance.md has the method.

#[path = "../tests/cli/mame.rs"]
mod mame;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const EMULATED_SECONDS: u32 = 200;
const FIELDS_A_SECOND: f64 = 59.923;
const ROUNDS: usize = 7;
const CALLS: usize = 20;
/// Each with a symbol to define, MAME's name for its machine, and ours.
const PROGRAMS: [(&str, &str, [&str; 2]); 6] = [
    ("tests/probes/mix.asm", "PLAIN", ["coco", "coco2"]),
    ("roms-example/cavern.rom", "", ["coco", "coco2"]),
    ("roms-example/meteors.rom", "", ["coco", "coco2"]),
    ("tests/probes/gime_screen.asm", "PLAIN", ["coco3", "coco3"]),
    ("tests/probes/mix.asm", "UNEVEN", ["coco", "coco2"]),
    ("tests/probes/mix.asm", "FLIPS", ["coco", "coco2"]),
];
/// Each is an example, and two of its routines.
const REPLAYS: [[&str; 3]; 3] = [
    ["boxes", "BoxesOverlap", "BoxesOverlapFast"],
    ["cavern", "StripCheck", "StripCheckFast"],
    ["boxes", "FillColumn", "FillColumn"],
];
const NAMES: [&str; 5] = ["MAME", "plain", "profiled", "100 breakpoints", "100 false conditions"];

fn cyclescope() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cyclescope"));
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

fn seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert!(status.as_ref().is_ok_and(|status| status.success()), "{command:?}: {status:?}");
    start.elapsed().as_secs_f64()
}

fn fields() -> String {
    (f64::from(EMULATED_SECONDS) * FIELDS_A_SECOND).ceil().to_string()
}

/// How many times as long as a profile a replay of the same play takes.
fn replay_ratio([example, first, rival]: [&str; 3]) -> f64 {
    let length = ["--frames", &fields()];
    let routines = [first, rival].map(|routine| format!("{example}:{routine}"));
    let options = ["--replay", "--output", "CC.C"];
    seconds(cyclescope().arg("compare").args(routines).args(options).args(length))
        / seconds(cyclescope().args(["profile", example]).args(length))
}

/// The time that each of [`NAMES`] takes.
fn round(folder: &Path, cartridge: &Path, [peer, machine]: [&str; 2]) -> [f64; NAMES.len()] {
    let fields = fields();
    let theirs = |length| seconds(&mut mame::command(peer, folder, cartridge, length));
    let ours = |options: &[&str]| {
        seconds(cyclescope().args(options).arg(cartridge).args([
            "--machine",
            machine,
            "--frames",
            &fields,
        ]))
    };
    let debugged = |first: u16, condition: &str| {
        let breaks = (first..first + 100).map(|address| format!("break {address} {condition}"));
        // A division by zero fails the run if a breakpoint stopped it early.
        let rest = [format!("field {fields}"), format!("print 1 / (cycles >= {fields} * 14934)")];
        let commands = breaks.chain(rest).flat_map(|command| ["-c".into(), command]);
        seconds(cyclescope().args(["debug", "--machine", machine]).arg(cartridge).args(commands))
    };
    [
        // MAME's start-up is taken off its time; ours stays in.
        theirs(EMULATED_SECONDS + 1) - theirs(1),
        ours(&["run", "--headless", "--no-profile"]),
        ours(&["profile"]),
        debugged(0x7000, ""),
        debugged(0xC030, "if S == 1"),
    ]
}

/// The least, the median and the greatest.
fn spread(mut figures: [f64; ROUNDS]) -> [f64; 3] {
    figures.sort_by(f64::total_cmp);
    [0, ROUNDS / 2, ROUNDS - 1].map(|index| figures[index])
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    // Any argument picks the programs whose paths or symbols hold it.
    let wanted = std::env::args().skip(1).find(|own| !own.starts_with('-')).unwrap_or_default();
    let is_wanted = |own: &(&str, &str, _)| own.0.contains(&wanted) || own.1.contains(&wanted);
    for (program, symbol, machine) in PROGRAMS.into_iter().filter(is_wanted) {
        let mut cartridge = Path::new(env!("CARGO_MANIFEST_DIR")).join(program);
        if program.ends_with(".asm") {
            cartridge = folder.path().join("built.rom");
            seconds(cyclescope().args(["asm", program, "-D", symbol, "-o"]).arg(&cartridge));
        }
        let rounds = [(); ROUNDS].map(|()| round(folder.path(), &cartridge, machine));
        println!(
            "{program} {symbol}, {EMULATED_SECONDS} emulated seconds; median and range of {ROUNDS}"
        );
        for (index, name) in NAMES.into_iter().enumerate() {
            let [_, speed, _] = spread(rounds.map(|own| f64::from(EMULATED_SECONDS) / own[index]));
            let [least, ratio, most] = spread(rounds.map(|own| own[0] / own[index]));
            println!(
                "  {name:<22}{speed:>6.0} x real time{ratio:>7.1} x MAME ({least:.1} to {most:.1})"
            );
        }
    }
    for replay @ [_, first, rival] in REPLAYS {
        let [least, ratio, most] = spread([(); ROUNDS].map(|()| replay_ratio(replay)));
        println!("replay of {first} and {rival}: {ratio:.1} x a profile ({least:.1} to {most:.1})");
    }
    for routine in ["asm/boxes.asm:BoxesOverlap", "asm/cavern.asm:BoxScan"] {
        let mut times = [(); CALLS].map(|()| seconds(cyclescope().args(["call", routine])));
        times.sort_by(f64::total_cmp);
        println!("call {routine}: {:.1} ms, the median of {CALLS}", 1e3 * times[CALLS / 2]);
    }
}
