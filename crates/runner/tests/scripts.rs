//! Any text is a script or a named mistake, and a script survives being saved.

use cyclescope_runner::Script;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LINE: &str = "([0-9]{1,21} (press|release|type|joystick (left|right)) [A-Z0-9:;!# \\\\né-]{1,6}|\\PC{0,8})[\r\n]";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6821), ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn what_parses_is_saved_and_read_back_the_same(lines in prop::collection::vec(LINE, 0..3)) {
        match Script::parse(lines.concat().as_bytes()) {
            Ok(script) => prop_assert_eq!(Script::parse(script.to_string().as_bytes()), Ok(script)),
            Err(error) => prop_assert!(error.to_string().starts_with("line ")),
        }
    }
}
