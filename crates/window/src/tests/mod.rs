//! The panels, used as a user would.

mod collisions;
mod commands;
mod debugging;
mod files;
mod harness;
mod history;
mod keys;
mod saving;

use std::path::Path;

use cyclescope_debugger::FileAccess;
use cyclescope_expr::State;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::controller::{Controller, Mode};
use crate::layout::{COLUMNS, Layout, Pane};
use crate::window_host::WindowHost;
use harness::Window;

#[test]
fn it_opens_with_the_screen_and_the_table_and_every_panel_fits_any_size() {
    let mut window = Window::new(&[]);
    window.play(20);
    assert!(window.shows("Work ") && !window.shows("Registers"));
    window.click("Panels");
    window.click("All panels");
    for size in [[320.0, 240.0], [800.0, 600.0], [3000.0, 2000.0]] {
        window.harness.set_size(size.into());
        window.key(Modifiers::NONE, Key::F11);
        for pane in COLUMNS.into_iter().flatten() {
            assert!(window.shows(pane.title()), "{pane:?} at {size:?}");
        }
    }
    window.click("Close Memory");
    window.controller().close();
    let kept = Layout::read(&window.files).unwrap();
    assert!(kept.open.contains(&Pane::Graph) && !kept.open.contains(&Pane::Memory));
}

#[test]
fn a_layout_of_version_1_opens_whole_and_a_later_one_is_left_alone() {
    let layout =
        Layout::parse(include_bytes!("../../../../tests/samples/layout-version-1.json")).unwrap();
    assert_eq!(
        (layout.open.len(), layout.widths[0], layout.heights[&Pane::Source]),
        (11, 1.5, 3.0)
    );
    assert_eq!(
        (layout.size, layout.beam, layout.sound, layout.restarts_on_save),
        ([1600.0, 900.0], true, false, false)
    );

    let mut files = Window::new(&[]).files;
    let path = Path::new("kept/layout.json");
    files.write(path, b"{\"version\": 2}").unwrap();
    Controller::new(&mut files.load(None).unwrap(), &mut files.clone()).close();
    assert_eq!(FileAccess::read(&files, path).unwrap(), b"{\"version\": 2}");
}

#[test]
fn a_breakpoint_in_the_margin_stops_and_the_keys_step_both_ways() {
    let mut window = Window::new(&[Pane::Source]);
    window.play(2);
    window.click("Break at t.asm:9");
    window.play(2);
    assert_eq!((window.controller().mode, window.value("PC - Loop")), (Mode::Paused, 4));
    let start = window.value("cycles");
    // BSR 7, and Work is 3 + 712 * 8 + 5.
    let ctrl = Modifiers::CTRL;
    let shift = Modifiers::SHIFT;
    let none = Modifiers::NONE;
    for (modifiers, key, cycles) in [
        (none, Key::F10, 5711),
        (ctrl, Key::F11, 5706),
        (ctrl | shift, Key::F11, 0),
        (none, Key::F11, 7),
        (none, Key::F11, 10),
        (shift, Key::F11, 5711),
        (ctrl, Key::F10, 0),
    ] {
        window.key(modifiers, key);
        assert_eq!(window.value("cycles") - start, cycles, "{modifiers:?} {key:?}");
    }
    window.click("Rewind");
    assert_eq!(window.value("cycles") - start, -14934);
    window.key(none, Key::F9);
    window.key(none, Key::F5);
    window.play(5);
    assert_eq!(window.controller().mode, Mode::Playing);
}

#[test]
fn registers_mark_their_changes_and_they_and_memory_can_be_edited() {
    let mut window = Window::paused_after(
        3,
        &[Pane::Registers, Pane::Memory, Pane::Watches, Pane::Prompt, Pane::Stack],
    );
    window.enter("Command", "until Work");
    window.click("Step");
    assert!(
        window.shows("X is 712, changed")
            && !window.shows("S is 32562, changed")
            && window.shows("Work line 13")
    );
    window.enter("X is 712, changed", "$1234");
    window.click("Flag C");
    assert_eq!((window.value("X"), window.shows("> set CC.C=")), (0x1234, true));

    window.enter("Go to an address or a symbol", "Spaces");
    window.enter("Add, such as [Score]:2", "[Spaces]*2");
    let address = window.value("Spaces");
    window.enter(&format!("${address:04X} Spaces"), "2A");
    assert!(window.shows("[Spaces]*2 = 84 ($54)"));
    window.enter("Command", "stpe");
    assert!(window.shows("did you mean `step`?"));
}

#[test]
fn the_prompt_completes_and_recalls() {
    let mut window = Window::paused_after(1, &[Pane::Prompt]);
    window.click("Command");
    for text in ["tbr", " Plo"] {
        window.harness.event(egui::Event::Text(text.into()));
        window.key(Modifiers::NONE, Key::Tab);
    }
    for key in [Key::Enter, Key::ArrowUp, Key::Enter] {
        window.key(Modifiers::NONE, key);
    }
    assert!(window.shows("Temporary breakpoint 2: Plot"));
}

#[test]
fn the_table_sorts_and_a_click_goes_to_the_source() {
    let mut window = Window::paused_after(10, &[]);
    let is_work_first = |window: &Window| {
        let [work, plot] = ["Work  ", "Plot  "]
            .map(|name| window.harness.get_by_label_contains(name).rect().top());
        work < plot
    };
    for (heading, expected) in
        [("Sort by routine", false), ("Sort by mean", true), ("Sort by mean", false)]
    {
        window.click(heading);
        assert_eq!(is_work_first(&window), expected, "{heading}");
    }
    window.harness.get_by_label_contains("Plot  ").click();
    window.finish();
    window.key(Modifiers::NONE, Key::F9);
    assert_eq!(window.controller().debugger().points().iter().next().unwrap().1.text, "t.asm:16");
    // `leax` is 5 cycles, 712 times in each of the nine fields that followed a wait.
    assert!(window.shows("  13    5  320"));
}

#[test]
fn a_click_on_a_pixel_says_who_drew_it_and_goes_back_there() {
    let mut window = Window::new(&[]);
    window.play(10);
    window.click_within("Screen", [(32.0 + 12.5) / 320.0, (24.0 + 18.5) / 240.0]);
    assert!(window.shows("Pixel 12,18 is bits %11111111 of $0421") && window.shows("by Plot"));
    let count = window.value("[$421]");
    window.harness.query_all_by_label_contains("Go to cycle").nth(2).unwrap().click();
    window.finish();
    assert_eq!((window.value("PC - Plot"), window.value("[$421]")), (0, count - 3));
    assert!(window.shows("in the past"));
}

#[test]
fn the_slider_and_the_graph_move_through_history() {
    let mut window = Window::paused_after(100, &[Pane::Graph]);
    window.click_within("History", [0.5, 0.5]);
    assert!((48..=51).contains(&window.controller().session().field()));
    window.click_within("Graph of fields", [0.05, 0.5]);
    let field = window.controller().session().field();
    assert!((15..25).contains(&field) && window.shows("Last field: 57"), "{field}");
}

#[test]
fn the_beam_view_colours_the_lines_that_a_routine_took() {
    let mut window = Window::new(&[]);
    window.play(5);
    let plain = window.pixels();
    window.click("Beam");
    let coloured = window.pixels();
    let rows = plain.chunks(4 * 320).zip(coloured.chunks(4 * 320));
    let tinted = rows.filter(|(plain, coloured)| plain[..4] != coloured[..4]).count();
    // The work is 5,760 cycles or 101 lines, and the picture starts 14 lines after the sync.
    assert!((86..=88).contains(&tinted), "{tinted}");
    assert_eq!(coloured[..4], coloured[4 * 320 * 80..][..4]);
}

#[test]
fn a_paused_screen_is_new_above_the_beam_and_old_below() {
    let mut window = Window::paused_after(3, &[]);
    for line in ["set [$400]:512=-1", "scanline 134"] {
        window.controller().enter_line(line);
    }
    let pixels = window.pixels();
    let orange = [0xD4, 0x7F, 0x00];
    let is_orange = |y: usize| pixels[4 * (320 * (24 + y) + 160)..][..3] == orange;
    assert!(is_orange(0) && is_orange(95) && !is_orange(97));
}

#[test]
fn states_captures_reset_and_dropped_files_work_from_their_keys() {
    let mut window = Window::new(&[]);
    window.play(4);
    window.key(Modifiers::NONE, Key::F2);
    window.play(4);
    window.key(Modifiers::NONE, Key::F3);
    assert_eq!(
        (window.controller().session().field(), window.controller().mode),
        (4, Mode::Playing)
    );
    window.key(Modifiers::NONE, Key::F12);
    assert_eq!(FileAccess::read(&window.files, Path::new("new.png")).unwrap(), window.pixels());
    window.key(Modifiers::SHIFT, Key::F12);
    assert!(window.shows("the disk is full"));
    window.key(Modifiers::CTRL, Key::F2);
    assert!(window.controller().session().registers().pc >= 0x8000);

    for (path, name) in [("kept/t.asm.state", "t.asm"), ("asm/boxes.asm", "asm/boxes.asm")] {
        window
            .harness
            .input_mut()
            .dropped_files
            .push(egui::DroppedFile { path: Some(path.into()), ..Default::default() });
        window.finish();
        assert_eq!(
            (window.value("PC < $8000"), window.controller().program.name.as_str()),
            (1, name)
        );
    }
}

#[test]
fn the_mouse_and_a_pad_move_the_joysticks() {
    let mut window = Window::new(&[]);
    window.controller().layout.mouse_joystick = true;
    let place = window.harness.get_by_label("Screen").rect().lerp_inside(egui::vec2(0.3, 0.85));
    window.harness.hover_at(place);
    window.harness.drag_at(place);
    window.finish();
    window.controller().pads[1].x = 5;
    window.play(1);
    let recording = window.controller().debugger().recording().to_string();
    for event in ["0 press FIRE-RIGHT", "0 joystick right 16 60", "0 joystick left 5 32"] {
        assert!(recording.contains(event), "{recording}");
    }
}

#[test]
fn each_example_has_boxes_and_pictures_that_can_be_drawn() {
    let mut window = Window::new(&[Pane::Pictures]);
    assert!(window.shows("Picture of Changes"));
    for (example, picture) in [("cavern", "Strips"), ("meteors", "Video RAM"), ("boxes", "Page B")]
    {
        window.controller().open(Path::new(&format!("asm/{example}.asm")));
        window.play(200);
        let controller = window.controller();
        let boxes = controller.loaded.annotations.boxes(controller.session());
        assert_eq!(
            (&controller.loaded.annotations.mistake, boxes.len() > 1),
            (&None, true),
            "{example}"
        );
        assert!(window.shows(&format!("Picture of {picture}")), "{example}");
    }
}
