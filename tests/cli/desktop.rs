//! A virtual X server, with real keys, clicks and screenshots.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Scratch, Screenshot};

/// The text screen's background.
pub(crate) const GREEN: u32 = 0x30D200;
/// The text of an error.
pub(crate) const BAD: u32 = 0xFF6E64;

/// A process that does not outlive its test.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) struct Desktop {
    pub(crate) display: String,
    _server: Running,
}

impl Desktop {
    pub(crate) fn new() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -screen 0 1400x900x24 -nolisten tcp -noreset".split(' '));
        let mut server =
            Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    pub(crate) fn tool(&self, words: &str) -> Vec<u8> {
        let (program, words) = words.split_once(' ').unwrap();
        Command::new(program)
            .args(words.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap()
            .stdout
    }

    pub(crate) fn xdotool(&self, words: &str) {
        self.tool(&format!("xdotool search --name cyclescope windowfocus --sync {words}"));
    }

    pub(crate) fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.5 click 1 sleep 0.5"));
    }

    pub(crate) fn open(&self, scratch: &Scratch, words: &str) -> Running {
        let mut command = scratch.command(words);
        Running(command.env("DISPLAY", &self.display).stdout(Stdio::null()).spawn().unwrap())
    }

    pub(crate) fn screen(&self) -> Screenshot {
        Screenshot::decode(&self.tool("import -silent -window root png24:-"))
    }

    pub(crate) fn count(&self, colour: u32) -> usize {
        self.screen().pixels.iter().filter(|pixel| **pixel == colour).count()
    }
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(90), "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
