//! Ctrl-C, as a real signal. /proc tells when the command is well under way.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::{Finished, Scratch, assert_mentions};

const PROGRAM: &str = " org $3000
Start bsr Slow / bra Start
Slow ldy #200
Wait leay -1,y / bne Wait / rts
Same bra Slow
Spin inc $7000 / bra Spin
Halves pshs a / lsrb / bcs Odd / clr ,s
Odd mul / aslb / rola / addb ,s+ / adca #0 / bra Rest
Mix mul
Rest eora <1 / ldb <2 / mul / eora <3 / ldb <4 / mul / eora <5 / ldb <6 / mul / rts
Never rts";
const FOREVER: &str = "1000000000000";
const SIGINT_BIT: u64 = 1 << 1;
/// In hundredths of a second of CPU time, which a busy host does not stretch.
const WORK: u64 = 15;

fn wait_until(child: &mut Child, file: &str, holds: impl Fn(&str) -> bool) {
    while !holds(&std::fs::read_to_string(format!("/proc/{}/{file}", child.id())).unwrap()) {
        assert_eq!(child.try_wait().unwrap(), None, "it ended by itself");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn start(scratch: &Scratch, words: &str) -> Child {
    let mut command = scratch.command(words);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    wait_until(&mut child, "status", |status| {
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(caught.trim(), 16).unwrap() & SIGINT_BIT != 0
    });
    child
}

fn press(mut child: Child) -> Finished {
    let _kept_open = child.stdin.take();
    let signal = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    let finished = Finished::from(child.wait_with_output().unwrap());
    assert_eq!(finished.status, Some(130), "{}", finished.stderr);
    finished
}

fn interrupt(scratch: &Scratch, words: &str) -> Finished {
    let mut child = start(scratch, words);
    let user_time = |stat: &str| stat.split(' ').nth(13).unwrap().parse::<u64>().unwrap();
    let before = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
    wait_until(&mut child, "stat", |stat| user_time(stat) >= user_time(&before) + WORK);
    let finished = press(child);
    assert_mentions(&finished.stderr, &["interrupted"]);
    finished
}

fn json(finished: &Finished) -> Value {
    serde_json::from_str(&finished.stdout).unwrap()
}

#[test]
fn a_run_reports_the_fields_so_far_and_saves_its_files() {
    let scratch = Scratch::with_source(PROGRAM);
    for command in ["run --headless", "profile"] {
        let words = format!("{command} t.asm --frames {FOREVER} --until Never --csv a.csv --json");
        let finished = interrupt(&scratch, &words);
        assert!(!finished.stderr.contains("--until"), "{}", finished.stderr);
        let (so_far, saved) = (json(&finished), scratch.read("a.csv"));
        let whole =
            scratch.json(&format!("profile t.asm --frames {} --csv a.csv", so_far["frames"]));
        assert_eq!((so_far, saved), (whole, scratch.read("a.csv")));
    }
}

#[test]
fn a_call_reports_its_cycles_and_writes_so_far() {
    let scratch = Scratch::with_source(PROGRAM);
    let finished = interrupt(&scratch, &format!("call t.asm:Spin --max-cycles {FOREVER}"));
    assert_mentions(&finished.stdout, &["until interrupted at $30", "$7000:"]);
    assert!(!finished.stderr.contains("--max-cycles"), "{}", finished.stderr);
}

#[test]
fn a_comparison_is_marked_incomplete_and_never_says_equal() {
    let scratch = Scratch::with_source(PROGRAM);
    for method in [
        "--vary D --vary X --method exhaustive".into(),
        format!("--vary D --method sample --samples {FOREVER}"),
        format!("--replay --frames {FOREVER}"),
    ] {
        let words = format!("compare t.asm:Slow t.asm:Same {method}");
        let text = interrupt(&scratch, &format!("{words} --html a.html")).stdout;
        for report in [text, String::from_utf8(scratch.read("a.html")).unwrap()] {
            assert_mentions(&report, &["incomplete: no difference in"]);
            assert!(!report.contains("equal"), "{report}");
        }
        let report = json(&interrupt(&scratch, &format!("{words} --json")));
        assert_eq!((&report["complete"], &report["agree"]), (&false.into(), &Value::Null));
    }
    let words = "compare t.asm:Slow t.asm:Mix --vary X --vary D --method exhaustive --others fixed";
    assert_mentions(&interrupt(&scratch, words).stdout, &["incomplete: the routines differ"]);
}

#[test]
fn optimize_gives_the_best_that_it_has_proved() {
    let scratch = Scratch::with_source(
        " org $3000\nTask ldx #$400 / ldb #40\nLoop lda ,x / eora 32,x / sta ,x / leax 1,x / decb / bne Loop / rts",
    );
    let mut child = start(&scratch, "optimize t.asm:Task --time-limit 100000 -o new.asm --json");
    let user_time = |stat: &str| stat.split(' ').nth(13).unwrap().parse::<u64>().unwrap();
    wait_until(&mut child, "stat", |stat| user_time(stat) >= 40 * WORK);
    assert_eq!(json(&press(child))["routines"][0]["improved"], true);
    scratch.succeed("compare t.asm:Task new.asm:Task");
}

#[test]
fn what_has_no_report_yet_says_where_it_was() {
    let scratch = Scratch::with_source(PROGRAM);
    let on_the_way = "on the way to --after Never, in field";
    for (words, place) in [
        ("compare t.asm:Mix t.asm:Halves --vary D --vary [1]:6 --output D", "nothing is proved"),
        (&format!("compare t.asm:Never --replay --frames {FOREVER}"), "before any call"),
        ("profile t.asm --after Never", on_the_way),
        ("call t.asm:Slow --after Never", on_the_way),
        ("compare t.asm:Slow --after Never", on_the_way),
        ("debug t.asm --after Never -c step", on_the_way),
    ] {
        let finished = interrupt(&scratch, words);
        assert_mentions(&finished.stderr, &[place]);
        assert_eq!(finished.stdout, "", "{words}");
    }
}

#[test]
fn a_debugger_script_shows_where_it_stopped_and_runs_no_more() {
    let scratch = Scratch::with_source(PROGRAM);
    scratch.write("script.txt", "field 1000000000\nsave a.state\n");
    let finished = interrupt(&scratch, "debug t.asm -x script.txt");
    assert_mentions(&finished.stdout, &["Interrupted", "t.asm:"]);
    assert_mentions(&finished.stderr, &["script.txt:1"]);
    assert!(!scratch.path("a.state").exists());
    // One that is waiting for its next line ends too.
    assert_eq!(press(start(&scratch, "debug t.asm")).stdout, "");
}
