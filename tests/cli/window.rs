//! The real window, on a virtual X server.

use std::process::Stdio;
use std::time::Duration;

use crate::desktop::{BAD, Desktop, GREEN, Running, wait_until};
use crate::support::{Finished, Scratch, Screenshot, assert_mentions};

const BUFF: u32 = 0xF4F4F4;

/// Turns the screen buff when SPACE is pressed, and ends on the right fire button.
const PROGRAM: &str = " org $3000 / lda #$7F / sta $FF02
space bsr Rows / bita #$08 / bne space / ldx #$400 / lda #$CF
fill sta ,x+ / cmpx #$600 / blo fill / lda #$FF / sta $FF02
fire bsr Rows / bita #$01 / bne fire\nDone bra Done\nRows lda $FF00 / rts";

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a Vulkan driver"]
fn the_window_shows_the_screen_takes_keys_pauses_and_resizes() {
    let (desktop, scratch) = (Desktop::new(), Scratch::with_source(PROGRAM));
    let mut command = scratch.command("run t.asm --until Done --record keys");
    let mut window =
        Running(command.env("DISPLAY", &desktop.display).stdout(Stdio::piped()).spawn().unwrap());
    wait_until("the screen shows at twice its size", || desktop.count(GREEN) == 512 * 384);

    let is_changing = || desktop.screen().pixels != desktop.screen().pixels;
    wait_until("the table is live", is_changing);
    desktop.xdotool("key F8");
    wait_until("it pauses", || !is_changing() && !is_changing());
    desktop.xdotool("key space");
    assert!(desktop.count(GREEN) > 500 * 384, "a paused program sees no key");
    desktop.xdotool("mousemove 210 12 click 1");
    wait_until("Resume lets the key through", || desktop.count(BUFF) >= 512 * 384);

    // Dragging a corner resizes it faster than it draws.
    let drag: Vec<_> =
        (0..1000).map(|step| format!("windowsize {} 400 sleep 0.002", 700 + step % 200)).collect();
    desktop.xdotool(&format!("{} windowsize 740 350", drag.join(" ")));
    wait_until("the screen shrinks", || (256 * 192..256 * 200).contains(&desktop.count(BUFF)));

    desktop.xdotool("key Right sleep 0.5 key Alt_L");
    wait_until("fire ends the run", || window.0.try_wait().unwrap().is_some());
    assert!(window.0.wait().unwrap().success());
    let table = std::io::read_to_string(window.0.stdout.take().unwrap()).unwrap();
    let keys = String::from_utf8(scratch.read("keys")).unwrap();
    assert_mentions(
        &keys,
        &["press SPACE", "press RIGHT", "joystick right 63 32", "press FIRE-RIGHT"],
    );
    assert_mentions(&table, &["Rows"]);
    assert_eq!(
        scratch.succeed("profile t.asm --until Done --input keys").stdout,
        table,
        "the replay is exact"
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a Vulkan driver"]
fn a_user_steps_types_clicks_edits_and_finds_the_layout_again() {
    let source = |fill: &str| {
        format!(
            " org $3000\nLoop ldx #$400\n lda #{fill}\nFill sta ,x+\n cmpx #$600\n blo Fill\n bra Loop\n"
        )
    };
    let (desktop, scratch) = (Desktop::new(), Scratch::with_source(&source("$8F")));
    let open = || {
        let mut command = scratch.command("run t.asm --screenshot last.png");
        Running(command.env("DISPLAY", &desktop.display).stdout(Stdio::null()).spawn().unwrap())
    };
    let mut window = open();
    wait_until("the screen shows", || desktop.count(GREEN) == 512 * 384);
    scratch.write("t.asm", source("Missing"));
    wait_until("the error shows over the old program", || {
        desktop.count(BAD) > 0 && desktop.count(GREEN) > 0
    });
    scratch.write("t.asm", source("$CF"));
    wait_until("the new program runs", || desktop.count(BUFF) >= 512 * 384);

    desktop.xdotool("key shift+F12 sleep 0.5 key shift+F12 key F12 key F2");
    wait_until("the captures are written", || {
        ["t-1.gif", "t-1.png", "state/cyclescope/t.asm.state"]
            .iter()
            .all(|name| scratch.path(name).exists())
    });
    desktop.xdotool("mousemove 330 300 sleep 0.5 click 1");
    wait_until("a panel says who drew the pixel", || desktop.count(BUFF) < 512 * 384);
    desktop.xdotool("key F11 sleep 0.3 key ctrl+F11 sleep 0.3 mousemove 131 13 sleep 0.5 click 1 sleep 1 mousemove 160 62 sleep 0.5 click 1");
    std::thread::sleep(Duration::from_secs(2));
    desktop.xdotool("mousemove 100 623 sleep 0.5 click 1 sleep 1");
    for word in ["save", "typed.state"] {
        desktop.xdotool(&format!("type {word}"));
        desktop.xdotool(if word == "save" { "key space" } else { "key Return" });
    }
    wait_until("the prompt has taken a command", || scratch.path("typed.state").exists());

    desktop.tool(&format!("kill -INT {}", window.0.id()));
    assert_eq!(window.0.wait().unwrap().code(), Some(130));
    assert_eq!(Screenshot::decode(&scratch.read("last.png")).at(160, 120), BUFF);
    assert_mentions(
        &String::from_utf8(scratch.read("state/cyclescope/layout.json")).unwrap(),
        &["\"memory\""],
    );
    let _again = open();
    wait_until("it opens with every panel", || {
        (256 * 192..512 * 384).contains(&desktop.count(BUFF))
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a Vulkan driver"]
fn commands_menus_and_saving_leave_the_game_and_its_history_alone() {
    let (desktop, scratch) = (Desktop::new(), Scratch::with_source(PROGRAM));
    let mut command = scratch.command("run t.asm --record keys --json");
    let mut window =
        Running(command.env("DISPLAY", &desktop.display).stdout(Stdio::piped()).spawn().unwrap());
    wait_until("the screen shows", || desktop.count(GREEN) == 512 * 384);
    let is_changing = || desktop.screen().pixels != desktop.screen().pixels;
    let wait_for_pause = || wait_until("it pauses", || !is_changing() && !is_changing());
    let wait_for = |colour| wait_until("the colour shows", || desktop.count(colour) > 500 * 384);

    // Esc follows the click on Machine before a frame is drawn.
    desktop.xdotool("mousemove 72 12 sleep 0.5 click 1 key Escape sleep 0.5");
    desktop.xdotool("keydown shift sleep 0.5 key F12 keyup shift sleep 0.5 key shift+F12");
    desktop.xdotool("sleep 8 key space");
    wait_for(BUFF);
    let go_to_the_start = || {
        desktop.xdotool("key ctrl+F5");
        wait_for(GREEN);
        wait_for_pause();
    };
    go_to_the_start();
    desktop.xdotool("key F5 keydown ctrl sleep 0.5 key F6 keyup ctrl");
    wait_for_pause();
    desktop.xdotool("key F5 key Alt_L key a sleep 0.3 key F5");
    wait_for_pause();
    desktop.xdotool("key ctrl+t key F5 sleep 0.3 key b sleep 0.3 key ctrl+z");
    wait_for_pause();

    let before = desktop.screen().pixels;
    scratch.write("t.asm", [b"; A comment\n", &*scratch.read("t.asm")].concat());
    wait_until("the new version shows", || desktop.screen().pixels != before);
    wait_for_pause();
    assert!(desktop.count(GREEN) > 500 * 384, "it is still in the past");

    desktop.tool(&format!("kill -INT {}", window.0.id()));
    let table = std::io::read_to_string(window.0.stdout.take().unwrap()).unwrap();
    let table: serde_json::Value = serde_json::from_str(&table).unwrap();
    let keys = String::from_utf8(scratch.read("keys")).unwrap();
    let events = keys.lines().skip(1).map(|line| line.split_once(' ').unwrap().1);
    assert_eq!(Vec::from_iter(events), ["press SPACE", "release SPACE"]);
    let replayed =
        scratch.json(&format!("profile t.asm --input keys --frames {}", table["frames"]));
    assert_eq!(table["routines"], replayed["routines"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn without_a_library_driver_or_server_it_names_the_cause_and_runs_headless() {
    let (desktop, scratch) = (Desktop::new(), Scratch::new());
    let mut no_driver = scratch.command("run --frames 5");
    no_driver
        .env("DISPLAY", &desktop.display)
        .env("WGPU_BACKEND", "vulkan")
        .env("VK_ICD_FILENAMES", "none");
    let mut no_server = scratch.command("run --frames 5");
    no_server.env("DISPLAY", "nonsense");
    let mut no_library = scratch.command("run --frames 5");
    scratch.write("broken/libxkbcommon-x11.so.0", "");
    scratch.write("broken/libxkbcommon-x11.so", "");
    no_library.env("DISPLAY", &desktop.display).env("LD_LIBRARY_PATH", "broken");
    for (mut command, cause) in [
        (no_library, "libxkbcommon-x11-0"),
        (no_driver, "mesa-vulkan-drivers"),
        (no_server, "cannot open a window"),
    ] {
        let finished = Finished::from(command.output().unwrap());
        assert_eq!(finished.status, Some(0), "{}", finished.stderr);
        assert_mentions(&finished.stderr, &[cause, "running 5 fields headless"]);
        assert_mentions(&finished.stdout, &["5 fields"]);
    }
}

#[test]
#[ignore = "needs Xvfb, ImageMagick and a Vulkan driver"]
fn a_project_that_changes_to_the_bare_machine_is_refused_and_the_old_program_stays() {
    let (desktop, scratch) = (Desktop::new(), Scratch::with_source(PROGRAM));
    scratch.write("cyclescope.toml", "");
    let mut command = scratch.command("run t.asm");
    let _window =
        Running(command.env("DISPLAY", &desktop.display).stdout(Stdio::null()).spawn().unwrap());
    wait_until("the screen shows", || desktop.count(GREEN) == 512 * 384);
    scratch.write("cyclescope.toml", "machine = \"bare\"\n");
    wait_until("the error shows over the old program", || {
        desktop.count(BAD) > 0 && desktop.count(GREEN) > 0
    });
}
