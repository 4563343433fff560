//! Times whole `compare` commands that make proofs, beside the samples that they replace.

use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 3;
const PROOFS: [(&str, &str); 6] = [
    ("boxes that fit", "asm/specs/boxes.toml"),
    ("all boxes", "boxes:BoxesOverlap boxes:BoxesOverlapFast --vary [Boxes]:8 --output CC.C"),
    ("one fault in 2^32", "P:Same32 P:Planted --vary X --vary Y --output D"),
    ("8x8 multiply", "P:Multiply P:ShiftAdd --vary A --vary B --output D"),
    ("strips", "asm/specs/strips_proof.toml"),
    ("15 pairs of bytes", "P:AnyBelow --vary [Left]:30"),
];

/// The best time, and the verdict.
fn time(words: &str, method: &str) -> (f64, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cyclescope"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(["compare", "--method", method]);
    command.args(words.split(' ').map(|word| word.replace("P:", "tests/probes/proofs.asm:")));
    let rounds = (0..ROUNDS).map(|_| {
        let (start, output) = (Instant::now(), command.output().unwrap());
        let report = String::from_utf8(output.stdout).unwrap();
        let verdict = report.lines().find_map(|line| line.strip_prefix("result"));
        (start.elapsed().as_secs_f64(), verdict.expect("there is no report").trim().to_owned())
    });
    rounds.min_by(|left, right| left.0.total_cmp(&right.0)).unwrap()
}

fn main() {
    for (name, words) in PROOFS {
        for method in ["prove", "sample"] {
            let (seconds, verdict) = time(words, method);
            println!("{name:<20}{method:<8}{seconds:>6.2} s  {verdict}");
        }
    }
}
