//! The `boxes` example.

use crate::support::{MACHINES, Scratch, routine};

#[test]
fn both_box_tests_can_be_called_without_starting_the_example() {
    for (name, cycles) in [("BoxesOverlap", 68), ("BoxesOverlapFast", 35)] {
        let report =
            Scratch::new().json(&format!("call boxes:{name} --set [Boxes]:8=0x0101050503030505"));
        assert_eq!(report["cycles"], cycles);
        assert_eq!(report["registers"]["cc"].as_u64().unwrap() & 1, 1, "a hit");
    }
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
