//! Saving a source: where the new version goes on from, and the `change` column.

use std::path::Path;

use cyclescope_debugger::FileAccess;

use super::harness::{PROGRAM, Window};
use crate::controller::Mode;

const PLAYED: &str = "3 press SPACE, 10 release SPACE";

/// `Plot` costs more while SPACE is down, so its mean depends on the play.
fn played() -> Window {
    let mut window = Window::new(&[]);
    window.play(3);
    window.chord("Space", 7);
    window.play(10);
    window
}

fn faster() -> String {
    PROGRAM.replace("#712", "#700")
}

/// Of `Work` and `Plot`.
fn changes(window: &mut Window) -> [Option<f64>; 2] {
    ["Work", "Plot"].map(|name| window.controller().changes.get(name).copied())
}

const NONE: [Option<f64>; 2] = [Some(0.0), Some(0.0)];
/// Twelve passes fewer of `leax` and `bne`, which take 8 cycles.
const FASTER: [Option<f64>; 2] = [Some(-96.0), Some(0.0)];

#[test]
fn no_change_shows_0_and_stays_paused_at_the_same_moment_whatever_was_done_before() {
    for lines in [
        &[][..],
        &["step 1000"],
        &["reverse-step 9000"],
        &["set [Work+1]:2=100", "field 5"],
        &["step 1000", "press SPACE", "field 5"],
        &["goto 90000", "press A", "field 5"],
        &["reset", "field 5"],
        &["set [Spaces]=50", "save a", "goto 5000", "set A=1", "restore a", "field 5"],
    ] {
        let mut window = played();
        window.click("Pause");
        lines.iter().for_each(|line| assert!(window.controller().enter_line(line), "{line}"));
        let moment = |window: &mut Window| {
            (["cycles", "PC", "[Spaces]"].map(|text| window.value(text)), window.recording())
        };
        let before = moment(&mut window);
        for _ in 0..2 {
            window.save(&format!("; A comment\n{PROGRAM}"));
            window.play(5);
            assert_eq!(
                (changes(&mut window), window.controller().mode),
                (NONE, Mode::Paused),
                "{lines:?}"
            );
            assert_eq!(moment(&mut window), before, "{lines:?}");
        }
    }
}

#[test]
fn a_change_is_measured_on_the_input_and_later_play_does_not_move_it() {
    let mut window = played();
    for line in ["set [Work+1]:2=100", "field 5", "break Start", "break Work", "disable 2", "c"] {
        window.controller().enter_line(line);
    }
    window.save(&PROGRAM.replace("bsr Plot", "bsr Plop"));
    window.play(5);
    assert!(window.shows("Plop") && window.controller().session().field() == 30);

    window.save(&faster());
    assert_eq!((window.controller().session().field(), window.value("[Spaces]")), (30, 7));
    window.chord("Space", 30);
    assert_eq!((changes(&mut window), window.controller().session().field()), (FASTER, 60));
    assert!(window.shows("-96.0") && !window.shows("Plop"));
    let points = window.controller().debugger().points().iter().map(|(_, point)| point.is_enabled);
    assert_eq!(Vec::from_iter(points), [true, false]);
}

#[test]
fn the_window_takes_commands_and_another_save_during_the_replay() {
    let mut window = played();
    for source in [PROGRAM.replace("#712", "#1"), faster()] {
        window.files.write(Path::new("t.asm"), source.as_bytes()).unwrap();
        window.controller().look_for_changes();
        assert!(window.controller().awaits_new_version() && !window.controller().is_paced());
    }
    window.controller().enter_line("field 3");
    window.finish();
    assert_eq!((changes(&mut window), window.controller().mode), (FASTER, Mode::Paused));
    assert_eq!((window.last_field(), window.recording().as_str()), (23, PLAYED));
}

#[test]
fn a_version_that_crashes_shows_no_change_and_loses_no_input() {
    let mut window = played();
    window.save(&PROGRAM.replace(" inc Spaces", " fcb $14"));
    assert!(window.shows("halt opcode") && window.last_field() < 5);
    assert_eq!(changes(&mut window), [None, None]);
    window.save(&faster());
    assert_eq!(changes(&mut window), FASTER);
    assert_eq!((window.last_field(), window.recording().as_str()), (20, PLAYED));
}

#[test]
fn starting_afresh_measures_on_the_input_too_and_stays_paused() {
    let mut window = played();
    window.click("Pause");
    window.click("Machine");
    window.click("Start afresh when a source is saved");
    for expected in [FASTER, NONE] {
        window.save(&faster());
        assert_eq!(changes(&mut window), expected);
        assert_eq!((window.value("cycles"), window.controller().mode), (0, Mode::Paused));
    }
}

#[test]
fn loading_again_or_opening_another_program_sets_the_input_aside() {
    let restart = |window: &mut Window| window.chord("Ctrl+F3", 0);
    let open = |window: &mut Window| window.controller().open(Path::new("asm/boxes.asm"));
    for leave in [restart, open] {
        let mut window = played();
        leave(&mut window);
        let aside = FileAccess::read(&window.files, Path::new("aside.txt")).unwrap();
        assert!(window.value("cycles") == 0 && aside.ends_with(b"10 release SPACE\n"));
    }
}
