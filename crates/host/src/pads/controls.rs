//! Turns a stick and a D-pad into a joystick's axis.

/// The share of a stick's travel that counts as rest, since worn sticks do not centre.
const DEAD_ZONE: f32 = 0.15;

/// `stick` runs from -1 to 1. `low` and `high` are the D-pad's buttons, which override it.
pub(super) fn axis(stick: f32, low: bool, high: bool) -> u8 {
    let deflection = match (low, high) {
        (true, false) => -1.0,
        (false, true) => 1.0,
        // Stretched, so that the values next to the centre can still be reached.
        _ => ((stick.abs() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).max(0.0).copysign(stick),
    };
    (32.0 + 32.0 * deflection).round().clamp(0.0, 63.0) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dead_zone_rests_and_the_d_pad_wins() {
        for (name, stick, low, high, expected) in [
            ("rest", 0.0, false, false, 32),
            ("worn low", -0.14, false, false, 32),
            ("worn high", 0.14, false, false, 32),
            ("past the end", 1.5, false, false, 63),
            ("D-pad low", 1.0, true, false, 0),
            ("D-pad high", -1.0, false, true, 63),
            ("D-pad both ways", 0.0, true, true, 32),
        ] {
            assert_eq!(axis(stick, low, high), expected, "{name}");
        }
    }

    #[test]
    fn a_sweep_reaches_every_value_in_order() {
        let mut values: Vec<u8> =
            (-127..=127).map(|step| axis(step as f32 / 127.0, false, false)).collect();
        values.dedup();
        assert_eq!(values, (0..64).collect::<Vec<u8>>());
    }
}
