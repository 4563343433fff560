//! The breakpoint panel, search, values and zoom.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::harness::Window;
use crate::layout::Pane;

#[test]
fn a_breakpoint_takes_a_condition_and_a_hit_count() {
    let mut window = Window::paused_after(3, &[Pane::Breakpoints]);
    window.enter("Add, such as Draw if A == 3", "Plot");
    let start = window.value("[$421]");
    window.enter("Condition of point 1", &format!("[$421] >= {}", start + 10));
    window.enter("Hit count of point 1", "% 4");
    for passes in [13, 17] {
        window.click("Run");
        window.play(100);
        assert_eq!(window.value("[$421]"), start + passes);
    }
    assert_eq!(window.controller().debugger().points().get(1).unwrap().hits, 8);
    window.enter("Hit count of point 1", "x");
    window.expect(&["is no hit count"]);
    window.click("Delete point 1");
    assert!(window.controller().debugger().points().get(1).is_none());
}

#[test]
fn search_goes_to_a_symbol_and_the_source_shows_operands_and_values() {
    let mut window = Window::paused_after(3, &[]);
    window.key(Modifiers::CTRL, Key::F);
    window.harness.event(egui::Event::Text("plot".into()));
    window.finish();
    window.expect(&["Plot", "t.asm:10 bsr Plot", "t.asm:16 Plot inc $0421"]);
    window.key(Modifiers::NONE, Key::Enter);
    window.key(Modifiers::NONE, Key::F9);
    window.click("Run");
    window.play(3);
    let count = window.value("[$421]");
    window.expect(&[&format!("operand [$0421] = ${count:02X}"), "Plot ⏷"]);

    let line = window.harness.get_by_label_contains("inc Spaces").rect();
    window.harness.hover_at(line.right_center() - egui::vec2(8.0, 0.0));
    window.harness.run_steps(20);
    let address = window.value("Spaces");
    window.expect(&[&format!("Spaces = ${address:04X} ({address}) byte there: $00")]);
}

#[test]
fn zooming_in_magnifies_the_middle_of_the_screen() {
    let mut window = Window::paused_after(3, &[Pane::Writes]);
    let clicked_x = |window: &mut Window| {
        window.click_within("Screen", [0.75, 0.5]);
        let title = window.controller().loaded.writes.take().unwrap().0;
        title["Pixel ".len()..].split(',').next().unwrap().parse::<i32>().unwrap() - 128
    };
    window.click("Zoom in");
    let before = clicked_x(&mut window);
    window.click("Zoom in");
    assert!(before > 20 && (clicked_x(&mut window) - before / 2).abs() <= 1);
}

#[test]
fn the_prompt_wraps_long_lines() {
    let mut window = Window::paused_after(1, &[Pane::Prompt]);
    window.controller().notify(&format!("{}last", "word ".repeat(100)));
    window.controller().notice.clear();
    window.finish();
    let rows =
        Vec::from_iter(window.harness.query_all_by_label_contains("word ").map(|own| own.rect()));
    let right = window.harness.get_by_label("Command").rect().right();
    assert!(rows.len() > 3 && rows.iter().all(|own| own.right() <= right));
}
