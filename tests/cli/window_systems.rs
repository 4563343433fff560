//! The real window on OpenGL and on Wayland, and with the clipboard.

use std::process::{Command, Stdio};

use crate::desktop::{Desktop, GREEN, Running, wait_until};
use crate::support::Scratch;

const PROGRAM: &str = " org $3000 / bra *";

#[test]
#[ignore = "needs Xvfb, ImageMagick and Mesa's OpenGL"]
fn opengl_alone_gives_a_window() {
    let (desktop, scratch) = (Desktop::new(), Scratch::with_source(PROGRAM));
    let mut command = scratch.command("t.asm");
    command.env("DISPLAY", &desktop.display).env("VK_ICD_FILENAMES", "none");
    let _window = Running(command.stdout(Stdio::null()).spawn().unwrap());
    wait_until("the screen shows", || desktop.count(GREEN) == 512 * 384);
}

#[test]
#[ignore = "needs Weston and a Vulkan driver"]
fn a_hidden_wayland_window_plays_on_and_ends_at_ctrl_c() {
    let scratch = Scratch::with_source(PROGRAM);
    let runtime = tempfile::tempdir().unwrap();
    let mut weston = Command::new("weston");
    // This shell shows only the newest window, and gives the others no frames.
    weston.args("--backend=headless-backend.so --shell=kiosk-shell.so --use-pixman --no-config --socket=own".split(' '));
    let _weston = Running(
        weston.env("XDG_RUNTIME_DIR", runtime.path()).stderr(Stdio::null()).spawn().unwrap(),
    );
    wait_until("Weston listens", || runtime.path().join("own").exists());
    let open = |words: &str, log: &str| {
        let mut command = scratch.command(words);
        command
            .env("XDG_RUNTIME_DIR", runtime.path())
            .env("WAYLAND_DISPLAY", "own")
            .env("WAYLAND_DEBUG", "client");
        let file = std::fs::File::create(scratch.path(log)).unwrap();
        let window = Running(command.stdout(Stdio::null()).stderr(file).spawn().unwrap());
        wait_until("it is on the screen", || {
            let text = String::from_utf8_lossy(&scratch.read(log)).into_owned();
            text.lines().any(|line| line.contains("wl_surface") && line.contains(".enter("))
        });
        window
    };
    let mut timed = open("t.asm --frames 600", "timed.log");
    let mut endless = open("t.asm", "endless.log");
    let _cover = open("t.asm", "cover.log");
    wait_until("the first has played its fields", || timed.0.try_wait().unwrap().is_some());
    assert!(timed.0.wait().unwrap().success());
    assert!(
        Command::new("kill")
            .args(["-INT", &endless.0.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    wait_until("the second ends", || endless.0.try_wait().unwrap().is_some());
    assert_eq!(endless.0.wait().unwrap().code(), Some(130));
}

#[test]
#[ignore = "needs Xvfb, xdotool, xclip, ImageMagick and a Vulkan driver"]
fn the_prompt_pastes_from_another_program() {
    let (desktop, scratch) = (Desktop::new(), Scratch::with_source(PROGRAM));
    scratch
        .write("state/cyclescope/layout.json", r#"{"version": 1, "open": ["screen", "prompt"]}"#);
    scratch.write("command.txt", "save pasted.state");
    let mut xclip = Command::new("xclip");
    xclip.args(["-quiet", "-selection", "clipboard"]).arg(scratch.path("command.txt"));
    let _xclip =
        Running(xclip.env("DISPLAY", &desktop.display).stderr(Stdio::null()).spawn().unwrap());
    let _window = desktop.open(&scratch, "t.asm");
    wait_until("the screen shows", || desktop.count(GREEN) > 0);
    desktop.click(100, 623);
    desktop.xdotool("key ctrl+v sleep 0.5 key Return");
    wait_until("the command has run", || scratch.path("pasted.state").exists());
}
