//! Every output against a closed pipe, a full disk, a kill, and a name that is an input's.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::support::{Finished, Scratch, assert_mentions};

/// Each way to write the file `@`.
const WRITERS: [&str; 19] = [
    "asm t.asm -o @",
    "asm t.asm -o /dev/null --list @",
    "asm t.asm -o /dev/null --map @",
    "disasm t.asm -o @",
    "run t.asm --headless --frames 2 --screenshot @",
    "profile t.asm --frames 2 --record @",
    "profile t.asm --frames 2 --dump [0]:9=@",
    "profile t.asm --frames 2 --gif @",
    "profile t.asm --frames 2 --wav @",
    "profile t.asm --frames 2 --html @",
    "profile t.asm --frames 2 --csv @",
    "profile t.asm --frames 2 --folded @",
    "profile t.asm --frames 2 --callgrind @",
    "profile t.asm --frames 2 --trace @",
    "compare t.asm:Add --vary A --html @",
    "compare t.asm:Add --replay --frames 1 --html @",
    "debug t.asm -c save␣@",
    "debug t.asm -c screenshot␣@",
    "debug t.asm -c step -c trace␣>␣@",
];
const INCLUDED: &str = "Add inca\n rts\n";

fn project() -> Scratch {
    let scratch = Scratch::with_source(" org $3000\nStart bsr Add / bra * / include \"add.inc\"");
    scratch.write("add.inc", INCLUDED);
    scratch
}

fn names(scratch: &Scratch) -> Vec<std::ffi::OsString> {
    let entries = fs::read_dir(scratch.path("")).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name()));
    names.sort();
    names
}

/// Runs it with no room for a byte. That is an error if the signal is ignored, and else a kill.
fn without_room(scratch: &Scratch, words: &str, is_killed: bool) -> Finished {
    let (own, trap) = (scratch.command(words), if is_killed { "" } else { "trap '' XFSZ;" });
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{trap} ulimit -c 0; ulimit -f 0; exec \"$@\""), "sh"]);
    shell.arg(own.get_program()).args(own.get_args()).current_dir(scratch.path(""));
    shell.output().unwrap().into()
}

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn a_closed_pipe_is_quiet() {
    let scratch = project();
    let reports = [
        "--help",
        "--version",
        "examples",
        "info t.asm",
        "disasm t.asm",
        "asm t.asm -o t.bin --json",
        "call t.asm:Add",
        "profile t.asm --frames 2 --json",
    ];
    for words in WRITERS.iter().chain(&reports).map(|words| words.replace('@', "/dev/stdout")) {
        let finished =
            Finished::from(scratch.command(&words).stdout(closed_pipe()).output().unwrap());
        assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""), "{words}");
    }
    let status = scratch.command("info missing").stderr(closed_pipe()).status().unwrap();
    assert_eq!(status.code(), Some(2));
}

#[test]
fn endless_commands_end_when_nobody_reads_the_answers() {
    let request = r#"{"seq":1,"type":"request","command":"threads"}"#;
    let request = format!("Content-Length: {}\r\n\r\n{request}", request.len());
    let scratch = project();
    for (words, line) in [("debug t.asm", "step\n"), ("dap", &request)] {
        let mut command = scratch.command(words);
        command.stdin(Stdio::piped()).stdout(closed_pipe()).stderr(Stdio::piped());
        let child = command.spawn().unwrap();
        while child.stdin.as_ref().unwrap().write_all(line.as_bytes()).is_ok() {}
        let finished = Finished::from(child.wait_with_output().unwrap());
        assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""), "{words}");
    }
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_earlier_file_and_no_other() {
    let scratch = project();
    scratch.succeed("examples .");
    scratch.write("boxes.asm", "earlier");
    let before = names(&scratch);
    for words in WRITERS.iter().chain(&["examples . --force"]) {
        let words = words.replace('@', "boxes.asm");
        for (is_killed, status) in [(false, Some(2)), (true, None)] {
            let finished = without_room(&scratch, &words, is_killed);
            assert_eq!(finished.status, status, "{words}: {}", finished.stderr);
            if !is_killed {
                assert_mentions(&finished.stderr, &["boxes.asm: cannot", "room"]);
            }
            assert_eq!(scratch.read("boxes.asm"), b"earlier", "{words}");
            assert_eq!(names(&scratch), before, "{words}");
        }
    }
}

#[test]
fn a_file_that_fails_costs_neither_the_report_nor_the_other_files() {
    let scratch = project();
    let finished = scratch.run(
        "profile t.asm --frames 2 --record /dev/full --gif /dev/full --csv /dev/full --wav a.wav --html a.html",
    );
    assert_eq!((finished.status, finished.stderr.matches("/dev/full").count()), (Some(2), 3));
    assert_mentions(&finished.stdout, &["2 fields"]);
    assert!(scratch.read("a.wav").starts_with(b"RIFF") && !scratch.read("a.html").is_empty());

    let full = File::options().write(true).open("/dev/full").unwrap();
    let finished = Finished::from(scratch.command("info t.asm").stdout(full).output().unwrap());
    assert_eq!(finished.status, Some(2));
    assert_mentions(&finished.stderr, &["standard output", "room"]);
}

#[test]
fn no_output_replaces_an_included_source_under_any_name() {
    let scratch = project();
    symlink("add.inc", scratch.path("soft")).unwrap();
    symlink(".", scratch.path("here")).unwrap();
    fs::hard_link(scratch.path("add.inc"), scratch.path("hard")).unwrap();
    let by_devices = format!("/dev/..{}", scratch.path("add.inc").display());
    for words in WRITERS {
        for name in ["./add.inc", "soft", "hard", "here/add.inc", &by_devices] {
            let finished = scratch.run(&words.replace('@', name));
            assert_eq!(finished.status, Some(2), "{words}, {name}");
            assert_mentions(&finished.stderr, &[name, "already reads"]);
        }
    }
    assert_eq!(scratch.read("add.inc"), INCLUDED.as_bytes());
}

#[test]
fn no_output_replaces_any_other_kind_of_input() {
    let scratch = project();
    scratch.succeed("asm t.asm -o t.bin --map t.map");
    scratch.succeed("debug t.asm -c save␣a.state");
    scratch.succeed("examples all");
    scratch.write("old.json", scratch.succeed("profile t.asm --frames 1 --json").stdout);
    scratch.write("keys.txt", "1 press A");
    scratch.write("script.txt", "trace > script.txt");
    scratch.write("patch.asm", " include \"add.inc\"");
    scratch.write("cyclescope.toml", "");
    for (words, input) in [
        ("disasm t.bin -o", "t.bin"),
        ("disasm t.bin -o", "t.map"),
        ("profile t.asm --symbols t.map --csv", "t.map"),
        ("profile boxes --symbols t.map --csv", "t.map"),
        ("profile t.asm --state a.state --wav", "a.state"),
        ("profile t.asm --input keys.txt --record", "keys.txt"),
        ("profile t.asm --baseline old.json --trace", "old.json"),
        ("profile t.asm --gif", "cyclescope.toml"),
        ("disasm boxes --patch patch.asm -o", "add.inc"),
        ("compare all/specs/boxes.toml --html", "all/specs/boxes.toml"),
        ("compare t.asm:Add all/boxes.asm:BoxesOverlap --html", "all/boxes.asm"),
        ("debug t.asm -x", "script.txt"),
    ] {
        let (before, finished) = (scratch.read(input), scratch.run(&format!("{words} {input}")));
        assert_mentions(&finished.stderr, &[input, "already reads"]);
        assert_eq!((finished.status, scratch.read(input)), (Some(2), before), "{words}");
    }
    scratch.refuse("debug t.asm --state a.state -c screenshot␣a.state", &["a saved state"]);
    scratch.succeed("debug t.asm --state a.state -c save␣a.state");

    let script = File::open(scratch.path("script.txt")).unwrap();
    let finished = Finished::from(scratch.command("debug t.asm").stdin(script).output().unwrap());
    assert_mentions(&finished.stderr, &["script.txt", "already reads"]);
}

#[test]
fn links_permissions_and_a_log_that_is_appended_to_are_respected() {
    let scratch = project();
    symlink("later.asm", scratch.path("link")).unwrap();
    scratch.succeed("disasm t.asm -o link");
    let source = scratch.read("later.asm");
    assert!(scratch.path("link").is_symlink());

    let log = File::options().append(true).open(scratch.path("later.asm")).unwrap();
    assert!(scratch.command("disasm t.asm -o /dev/stdout").stdout(log).status().unwrap().success());
    assert_eq!(scratch.read("later.asm"), source.repeat(2));

    fs::set_permissions(scratch.path("later.asm"), fs::Permissions::from_mode(0o444)).unwrap();
    scratch.refuse("disasm t.asm -o later.asm", &["later.asm", "read-only"]);
}
