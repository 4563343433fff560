//! The whole job in the real window: opening a file, watching a hit, optimizing and comparing.

use crate::desktop::{BAD, Desktop, GREEN, wait_until};
use crate::support::Scratch;

/// The colours of good news, and of a pixel that differs.
const GOOD: u32 = 0x6EDC82;
const DIFFERENCE: u32 = 0xFF3CC8;

const PROGRAM: &str = " org $3000\nStart lda $FF00 / bsr Twice / sta $FF20 / bra Start
Twice pshs a / adda ,s+ / rts\n end Start";

/// Where the result's first button is. Its verdict is just above.
const FIRST_BUTTON: [u32; 2] = [305, 163];

fn shows_verdict(desktop: &Desktop, colour: u32) -> bool {
    let screen = desktop.screen();
    (280..1000).any(|x| (60..400).any(|y| screen.at(x, y) == colour))
}

fn choose_for_twice(desktop: &Desktop, item: u32) {
    desktop.xdotool("key ctrl+f sleep 1 type Twice");
    desktop.xdotool("key Return sleep 1");
    desktop.click(30, 101);
    desktop.click(50, 126 + 21 * item);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and a Vulkan driver"]
fn a_user_sees_a_hit_opens_a_file_optimizes_a_routine_and_debugs_a_wrong_edit() {
    let (desktop, scratch) = (Desktop::new(), Scratch::with_source(PROGRAM));
    let _window = desktop.open(&scratch, "");
    wait_until("the collision view shows a miss", || desktop.count(GOOD) > 0);
    desktop.click(740, 80);
    let is_changing = || desktop.screen().pixels != desktop.screen().pixels;
    wait_until("it pauses at a pixel that differs", || {
        !is_changing() && desktop.count(DIFFERENCE) > 100
    });

    desktop.xdotool("key ctrl+o sleep 1");
    desktop.click(600, 468);
    desktop.xdotool("type t.asm");
    desktop.xdotool("key Return");
    wait_until("the file runs", || desktop.count(GREEN) == 512 * 384);
    desktop.xdotool("key F8");

    let old = scratch.read("t.asm");
    choose_for_twice(&desktop, 1);
    wait_until("it is proved", || shows_verdict(&desktop, GOOD));
    desktop.click(FIRST_BUTTON[0], FIRST_BUTTON[1]);
    wait_until("the change is applied", || scratch.read("t.asm") != old);
    // A shift takes 2 cycles, and RTS 5.
    assert_eq!(scratch.json("call t.asm:Twice")["cycles"], 7);

    scratch.write(
        "t.asm",
        PROGRAM.replace("pshs a / adda ,s+", "asla / anda #$7F").replace(" / ", "\n "),
    );
    desktop.xdotool("sleep 2");
    choose_for_twice(&desktop, 0);
    wait_until("it differs", || shows_verdict(&desktop, BAD));
    desktop.click(FIRST_BUTTON[0], FIRST_BUTTON[1]);
    desktop.xdotool("key F11 sleep 0.5 key F2");
    let state = "state/cyclescope/counterexample.state";
    wait_until("the counterexample has been stepped", || scratch.path(state).exists());
    // The two differ only if the shift sets bit 7.
    let shown = scratch.succeed(&format!("debug t.asm --state {state} -c print␣A>>7")).stdout;
    assert!(shown.starts_with("1 "), "{shown}");
}
