//! The File menu, and cancelling a job.

use std::path::Path;

use cyclescope_debugger::FileAccess;
use cyclescope_machine::Model;
use egui_kittest::kittest::Queryable;

use super::harness::{CAVERN, Window};
use crate::job::JobKind;
use crate::recent_files;

fn choose(window: &mut Window, menu: &str, item: &str) {
    window.click("File");
    window.harness.get_by_label_contains(menu).click();
    window.finish();
    window.harness.get_by_label_contains(item).click();
    window.finish();
}

#[test]
fn the_menu_opens_an_example_a_recent_file_and_another_machine() {
    let mut window = Window::new(&[]);
    choose(&mut window, "Examples", CAVERN);
    window.expect(&["The late diamond"]);
    choose(&mut window, "Recent files", "t.asm");
    assert_eq!(window.controller().program.name, "t.asm");
    choose(&mut window, "Run it on", "coco-pal");
    assert_eq!(window.controller().session().machine().model(), Model::CocoPal);
}

#[test]
fn a_disk_with_two_programs_offers_both() {
    let mut window = Window::on("two.dsk");
    window.expect(&["Which program of two.dsk?"]);
    window.click(CAVERN);
    assert_eq!(window.controller().program.name, CAVERN);
}

#[test]
fn a_list_of_version_1_opens_whole_and_a_later_one_is_left_alone() {
    let (files, path) = (Window::new(&[]).files, Path::new("kept/recent.json"));
    files.write(path, include_bytes!("../../../../tests/samples/recent-version-1.json")).unwrap();
    let list = recent_files::note(Some(Path::new("/games/b.rom")), &files);
    assert_eq!(list, ["/games/b.rom", "/games/a.asm"].map(Path::new));
    files.write(path, b"{\"version\": 2}").unwrap();
    assert!(recent_files::note(Some(Path::new("c.asm")), &files).is_empty());
    assert_eq!(files.read(path).unwrap(), b"{\"version\": 2}");
}

#[test]
fn the_program_plays_on_during_a_job_and_cancel_ends_it() {
    let mut window = Window::new(&[]);
    let work = window.value("Work") as u16;
    window.controller().start_job(JobKind::Optimize, work);
    window.controller().play_field();
    window.harness.run_steps(4);
    window.expect(&["Optimize Work", "Working for"]);
    assert_eq!((window.files.running_jobs(), window.last_field()), (1, 1));
    window.click("Cancel");
    while window.files.running_jobs() > 0 {
        std::thread::yield_now();
    }
    assert!(!window.shows("Optimize Work"));
}
