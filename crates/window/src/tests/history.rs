//! Taking over from the past, undoing that, and what the table then counts.

use std::path::Path;

use cyclescope_debugger::FileAccess;

use super::harness::{PROGRAM, Window};
use crate::controller::Mode;

const PLAYED: &str = "60 press SPACE, 67 release SPACE";

/// A hundred fields with SPACE down for seven, and then paused at the start of field 40.
fn in_the_past() -> Window {
    let mut window = Window::new(&[]);
    window.play(60);
    window.chord("Space", 7);
    window.play(33);
    let tick = window.controller().session().start_of_field(40);
    window.controller().seek(tick);
    window.finish();
    window
}

#[test]
fn no_key_pad_or_command_takes_over_from_the_past() {
    let mut window = in_the_past();
    window.chord("F5", 2);
    window.chord("Ctrl+F6", 5);
    assert_eq!(
        (window.controller().mode, window.controller().session().field()),
        (Mode::Paused, 46)
    );
    window.chord("F5", 0);
    window.controller().pads[1].fire = true;
    for key in ["Space", "Alt", "ArrowRight", "Escape"] {
        window.chord(key, 5);
    }
    assert_eq!((window.last_field(), window.recording().as_str()), (100, PLAYED));
}

#[test]
fn taking_over_is_undone_and_redone_and_the_table_counts_all_of_each_history() {
    let mut window = in_the_past();
    let calls = window.calls("Work");
    window.click("Take over");
    assert_eq!((window.last_field(), window.calls("Work")), (40, calls - 60));
    window.chord("F5", 1);
    window.chord("Space", 4);
    window.play(5);
    let own = "41 press SPACE, 45 release SPACE";
    assert_eq!((window.recording().as_str(), window.value("[Spaces]")), (own, 4));

    window.chord("Ctrl+Z", 0);
    assert_eq!((window.last_field(), window.recording().as_str()), (100, PLAYED));
    assert_eq!((window.controller().session().field(), window.calls("Work")), (40, calls));
    window.controller().seek(u64::MAX);
    assert_eq!(window.value("[Spaces]"), 7);

    window.chord("Ctrl+Y", 0);
    assert_eq!((window.recording().as_str(), window.value("[Spaces]")), (own, 4));
    assert_eq!(window.calls("Work"), calls - 50);
}

#[test]
fn an_edit_or_a_reset_in_the_past_is_undone() {
    for line in ["set [Spaces]=99", "press A", "reset"] {
        let mut window = in_the_past();
        let calls = window.calls("Work");
        window.controller().enter_line(line);
        window.finish();
        assert_eq!((window.last_field(), window.calls("Work")), (40, calls - 60), "{line}");
        window.click("Undo");
        assert_eq!((window.last_field(), window.recording().as_str()), (100, PLAYED), "{line}");
        assert_eq!(window.value("[Spaces]"), 0, "{line}");
    }
}

#[test]
fn a_restored_state_keeps_the_input_and_the_count_that_led_to_it() {
    let mut window = Window::new(&[]);
    window.play(5);
    window.chord("Space", 7);
    window.play(8);
    window.chord("F2", 0);
    // Its press is at the very tick of the state.
    window.chord("A", 10);
    window.chord("F3", 0);
    assert_eq!(window.recording(), "5 press SPACE, 12 release SPACE");
    assert_eq!((window.last_field(), window.calls("Work")), (20, 20));
    window.click("Undo");
    assert_eq!((window.last_field(), window.controller().session().field()), (30, 30));
}

#[test]
fn a_state_from_another_run_leaves_no_key_down_and_loses_no_input() {
    let mut earlier = Window::new(&[]);
    earlier.hold("Space");
    earlier.play(30);
    earlier.chord("F2", 0);
    let path = Path::new("kept/t.asm.state");

    let mut window = in_the_past();
    window.files.write(path, &FileAccess::read(&earlier.files, path).unwrap()).unwrap();
    window.chord("F3", 0);
    let spaces = window.value("[Spaces]");
    window.chord("F5", 10);
    assert!(spaces >= 29 && window.value("[Spaces]") <= spaces + 1);
    assert!(
        FileAccess::read(&window.files, Path::new("aside.txt"))
            .unwrap()
            .ends_with(b"release SPACE\n")
    );
    window.click("Undo");
    assert_eq!((window.last_field(), window.recording().as_str()), (100, PLAYED));
}

#[test]
fn programs_of_one_name_keep_their_own_states_and_a_replaced_state_is_kept() {
    let mut window = Window::new(&[]);
    let other = PROGRAM.replace("#712", "#700");
    for source in [PROGRAM, &other] {
        window.save(source);
        window.play(10);
        window.chord("F2", 0);
    }
    for (source, field) in [(PROGRAM, 10), (&other, 20)] {
        window.save(source);
        window.chord("F3", 0);
        assert_eq!(window.controller().session().field(), field);
    }
    window.play(5);
    window.chord("F2", 0);
    window.controller().open(Path::new("kept/t.asm.2.previous.state"));
    assert_eq!(window.controller().session().field(), 20);
}
