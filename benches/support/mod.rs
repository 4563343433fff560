//! Timing a whole command, and watching its memory.

use std::fs;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

pub(crate) const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) struct Measurement {
    pub(crate) seconds: f64,
    pub(crate) megabytes: Option<u64>,
    pub(crate) report: Value,
}

/// Whether a row's name contains one of the words after `--`, or there are none.
pub(crate) fn is_chosen(name: &str) -> bool {
    // Cargo passes `--bench` too.
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    words.is_empty() || words.iter().any(|word| name.contains(word))
}

/// The most memory that a running process has used so far. Only Linux says.
fn peak_megabytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kilobytes: u64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes.div_ceil(1024))
}

/// Runs the command once with `--json`, and looks at its memory every millisecond.
pub(crate) fn measure(words: &[&str], folder: &Path) -> Measurement {
    let mut output = tempfile::tempfile().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_cyclescope"));
    command.current_dir(folder).args(words).arg("--json");
    command.stdout(output.try_clone().unwrap()).stderr(Stdio::null());
    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    let mut megabytes = None;
    while child.try_wait().unwrap().is_none() {
        megabytes = megabytes.max(peak_megabytes(child.id()));
        sleep(Duration::from_millis(1));
    }
    let seconds = start.elapsed().as_secs_f64();
    let mut text = String::new();
    output.rewind().unwrap();
    output.read_to_string(&mut text).unwrap();
    let report = serde_json::from_str(&text).unwrap_or_else(|_| panic!("no report from {words:?}"));
    Measurement { seconds, megabytes, report }
}
