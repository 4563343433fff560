//! The keyboard matrix and the joysticks.

use cyclescope_machine::{Input, Joystick, Key, Machine, Model};

use crate::bench::{set_port, waiting};

fn holding(model: Model, keys: &[&str]) -> Machine {
    let mut machine = waiting(model);
    for name in keys {
        machine.apply(Input::Key(Key::from_name(name).unwrap(), true));
    }
    set_port(&mut machine, 0xFF00, 0x00, 0, 0x34);
    set_port(&mut machine, 0xFF02, 0xFF, 0xFF, 0x34);
    machine
}

/// The low rows under each column in turn.
fn scan(machine: &mut Machine) -> [u8; 8] {
    std::array::from_fn(|column| {
        machine.poke(0xFF02, !(1 << column));
        !machine.peek(0xFF00) & 0x7F
    })
}

#[test]
fn a_key_joins_its_column_to_the_row_that_its_machine_gives_it() {
    for (name, column, coco_row, dragon_row) in [
        ("@", 0, 0, 2),
        ("O", 7, 1, 3),
        ("R", 2, 2, 4),
        ("UP", 3, 3, 5),
        ("1", 1, 4, 0),
        ("-", 5, 5, 1),
        ("SHIFT", 7, 6, 6),
    ] {
        for (model, row) in [(Model::Coco2, coco_row), (Model::Dragon32, dragon_row)] {
            let mut expected = [0; 8];
            expected[column] = 1 << row;
            assert_eq!(scan(&mut holding(model, &[name])), expected, "{name} on {model:?}");
        }
    }
}

#[test]
fn three_keys_ghost_a_fourth_and_a_reverse_scan_works() {
    let mut machine = holding(Model::Coco2, &["A", "B", "I"]);
    assert_eq!(scan(&mut machine), [0, 3, 3, 0, 0, 0, 0, 0]);
    let mut machine = holding(Model::Coco2, &["J"]);
    set_port(&mut machine, 0xFF02, 0x00, 0, 0x34);
    set_port(&mut machine, 0xFF00, 0x7F, !0x02, 0x34);
    assert_eq!(machine.peek(0xFF02), !0x04);
}

#[test]
fn a_button_pulls_its_row_low_under_every_column() {
    let mut machine = holding(Model::Dragon32, &[]);
    machine.apply(Input::Button(Joystick::Left, true));
    assert_eq!(scan(&mut machine), [2; 8]);
}

#[test]
fn the_comparator_is_high_while_the_selected_axis_is_at_least_the_dac() {
    let mut machine = holding(Model::Coco2, &[]);
    machine.apply(Input::Stick(Joystick::Right, 0, 21));
    machine.apply(Input::Stick(Joystick::Left, 42, 63));
    for (select, axis) in (0..4).zip([0, 21, 42, 63]) {
        machine.poke(0xFF01, 0x34 + 8 * (select & 1));
        machine.poke(0xFF03, 0x34 + 8 * (select >> 1));
        for dac in 0..64 {
            set_port(&mut machine, 0xFF20, 0xFE, dac << 2, 0x34);
            assert_eq!(machine.peek(0xFF00) & 0x80 != 0, axis >= dac, "axis {select}, DAC {dac}");
        }
    }
}
