//! The debugger's prompt, in a real terminal.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::Scratch;

/// A tmux server of its own, with one window.
struct Terminal<'a>(&'a Scratch);

impl Terminal<'_> {
    fn tmux(&self, words: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.arg("-S").arg(self.0.path("socket")).args(["-f", "/dev/null"]).args(words);
        tmux.current_dir(self.0.path("")).env("XDG_STATE_HOME", self.0.path("state"));
        String::from_utf8(tmux.output().expect("tmux must be installed").stdout).unwrap()
    }

    fn start(&self) {
        let command =
            format!("'{}' debug boxes; echo status $?; sleep 60", env!("CARGO_BIN_EXE_cyclescope"));
        self.tmux(&["new-session", "-d", "-x", "120", "-y", "200", &command]);
        self.after(&[], "(cyclescope)");
    }

    /// Types keys by tmux's names, and waits for the screen to end with a text.
    #[track_caller]
    fn after(&self, keys: &[&str], expected: &str) {
        self.tmux(&[&["send-keys"], keys].concat());
        let start = Instant::now();
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            let screen = screen.trim_end();
            let lines = Vec::from_iter(screen.lines());
            let tail = lines[lines.len().saturating_sub(6)..].join("\n");
            if expected.split(" & ").all(|part| tail.contains(part)) {
                return;
            }
            assert!(
                start.elapsed() < Duration::from_secs(30),
                "no `{expected}` at the end of:\n{screen}"
            );
            std::thread::sleep(Duration::from_millis(30));
        }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_prompt_completes_repeats_remembers_and_is_interrupted() {
    let scratch = Scratch::new();
    let terminal = Terminal(&scratch);
    terminal.start();
    terminal.after(&["tbr", "Tab", " BoxesOverlapF", "Tab"], "tbreak BoxesOverlapFast");
    terminal.after(&["C-u", "tbreak BoxesOverlap", "Enter"], "Temporary breakpoint 1");
    terminal.after(&["c", "Enter"], "Breakpoint 1 & lda   <FirstX");
    terminal.after(&["s", "Enter"], "BoxesOverlap+2,");
    terminal.after(&["Enter"], "BoxesOverlap+4,");
    terminal.after(&["rz", "Enter"], "error: unknown command `rz`");
    terminal.after(&["rs", "Enter"], "BoxesOverlap+2, & -4 cycles");
    terminal.after(&["half a line", "C-c"], "half a line\n");
    terminal.after(&["continue", "Enter"], "continue");
    std::thread::sleep(Duration::from_millis(500));
    terminal.after(&["C-c"], "Interrupted & beam");
    terminal.after(&["Up", "Up"], "(cyclescope) rs");
    terminal.after(&["C-u", "C-d"], "status 0");

    terminal.tmux(&["kill-server"]);
    std::thread::sleep(Duration::from_millis(300));
    terminal.start();
    terminal.after(&["Up"], "(cyclescope) continue");
}

#[test]
#[ignore = "needs tmux"]
fn completion_spells_out_what_the_terminal_would_obey() {
    let scratch = Scratch::new();
    scratch.write("odd\x1b[31m\u{202E}.state", "");
    let terminal = Terminal(&scratch);
    terminal.start();
    terminal.after(&["restore od", "Tab"], r"restore odd\x1b & 31m\u{202e}.state");
}
