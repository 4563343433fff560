//! Records an hour of history, then times steps back all over it. Prints the peak memory too.
//!
//! docs/debugger.md has the method.

#[expect(dead_code, reason = "only loading is needed here")]
#[path = "../tests/cli/game.rs"]
mod game;

use std::time::Instant;

use cyclescope_debugger::{Debugger, Motion, Sources, Stop};

const FIELDS_AN_HOUR: u64 = 215_723;
const SAMPLES: usize = 500;
const PROGRAMS: [&str; 3] = ["asm/cavern.asm", "asm/meteors.asm", "tests/probes/mix.asm"];

mod support {
    pub(crate) fn in_repository(path: &str) -> std::path::PathBuf {
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
    }
}

/// Linux alone says.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn main() {
    for program in PROGRAMS {
        let session = game::Game::load(program, &[]).session;
        let mut debugger = Debugger::new(session, Sources::default(), None);
        assert_eq!(debugger.go(&Motion::Fields(FIELDS_AN_HOUR), &|| false), Stop::Arrived);
        let mut random = fastrand::Rng::with_seed(0);
        let mut times = Vec::from_iter((0..SAMPLES).map(|_| {
            // The dearest case: arriving by a run, which leaves no moment nearby to go back to.
            debugger.seek(random.u64(debugger.ticks()));
            debugger.go(&Motion::Fields(random.u64(100..200)), &|| false);
            debugger.go(&Motion::Scanlines(random.u64(1..262)), &|| false);
            let start = Instant::now();
            assert_eq!(debugger.go(&Motion::ReverseStep, &|| false), Stop::Arrived);
            start.elapsed().as_secs_f64() * 1e3
        }));
        times.sort_by(f64::total_cmp);
        let (size, median, worst) =
            (debugger.history_size() as f64 / 1e6, times[SAMPLES / 2], times[SAMPLES - 1]);
        println!(
            "{program:<22} history {size:>4.0} MB, a step back {median:.1} ms, at worst {worst:.1} ms"
        );
    }
    if let Some(peak) = peak_megabytes() {
        println!("peak memory of this process: {peak:.0} MB");
    }
}
