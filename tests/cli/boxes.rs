//! `BoxesOverlap` against a model, and the example that uses it.

use std::collections::HashSet;

use crate::support::{MACHINES, Scratch, routine};

/// The first of the four tests that parts two boxes, from 1.
fn parting_test([x1, y1, w1, h1, x2, y2, w2, h2]: [u8; 8]) -> Option<usize> {
    [x1 + w1 < x2, x2 + w2 < x1, y1 + h1 < y2, y2 + h2 < y1]
        .iter()
        .position(|apart| *apart)
        .map(|at| at + 1)
}

#[test]
fn boxes_overlap_matches_the_model_and_its_stated_cycles() {
    let scratch = Scratch::new();
    let mut exits = HashSet::new();
    // Around a box at 20,20 of size 10: clear, touching and overlapping, on every side.
    for (x, y) in
        [14, 15, 22, 30, 31].into_iter().flat_map(|x| [14, 15, 22, 30, 31].map(|y| (x, y)))
    {
        let boxes = [20, 20, 10, 10, x, y, 5, 5];
        let report = scratch.json(&format!(
            "call boxes:BoxesOverlap --set [Boxes]:8={}",
            u64::from_be_bytes(boxes)
        ));
        let parted = parting_test(boxes);
        assert_eq!(
            report["registers"]["cc"].as_u64().unwrap() & 1 == 1,
            parted.is_none(),
            "{boxes:?}"
        );
        assert_eq!(report["cycles"], 15 * parted.unwrap_or(4) + 8, "{boxes:?}");
        exits.insert(parted);
    }
    assert_eq!(exits.len(), 5);
}

#[test]
fn the_example_runs_from_ram_every_field_and_its_boxes_collide() {
    for machine in MACHINES {
        let profile = Scratch::new()
            .json(&format!("profile boxes --machine {machine} --after MainLoop --frames 3000"));
        let figure = |name, key| routine(&profile, name)[key].as_u64().unwrap();
        assert!(figure("BoxesOverlap", "address") < 0x8000);
        assert!(figure("ShowPage", "calls") >= 2999, "{machine} drops fields");
        assert!(figure("Bounce", "calls") > 50);
    }
}

#[test]
fn two_boxes_that_meet_trade_speeds_and_flash() {
    let scratch = Scratch::new();
    let speeds_across = |list: Vec<u8>| {
        list.chunks(16).map(|at| [at[2], at[3], at[7], at[8], at[11]]).collect::<Vec<_>>()
    };
    let before = speeds_across(scratch.dump("boxes --until Bounce", "[BoxList]:96"));
    let after =
        speeds_across(scratch.dump("boxes --after Bounce --until EraseBoxes", "[BoxList]:96"));
    let flashing: Vec<_> = (0..6).filter(|&index| after[index][4] > 0).collect();
    let [first, second] = flashing[..] else { panic!("{flashing:?} flash") };
    let traded = |axis: std::ops::Range<usize>| {
        before[first][axis.clone()] == after[second][axis.clone()]
            && before[second][axis.clone()] == after[first][axis]
    };
    assert!(traded(0..2) != traded(2..4), "{before:?} {after:?}");
}

#[test]
fn the_arrows_steer_the_first_box_on_both_keyboards() {
    let scratch = Scratch::new();
    scratch.write("keys", "0 press LEFT\n0 press DOWN\n");
    for machine in ["coco2", "dragon32"] {
        let first = scratch.dump(
            &format!("boxes --machine {machine} --input keys --until MoveBoxes"),
            "[BoxList]:9",
        );
        let speed = |at: usize| i16::from_be_bytes([first[at], first[at + 1]]);
        assert_eq!((speed(2), speed(7)), (-100, 200), "{machine}");
    }
}
