//! Devices that sleep must give what devices that are woken after every step give.

use cyclescope_machine::Model;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::bench::{config, running, step};

/// `LDA #n` and `STA address`, a read of the hardware, a store that sweeps the screen, or a wait.
fn instruction() -> impl Strategy<Value = Vec<u8>> {
    let store = |address: BoxedStrategy<u16>| {
        (any::<u8>(), address)
            .prop_map(|(data, at)| vec![0x86, data, 0xB7, (at >> 8) as u8, at as u8])
    };
    let pia = || prop_oneof![0xFF00..0xFF04_u16, 0xFF20..0xFF24_u16].boxed();
    prop_oneof![
        3 => store(pia()),
        2 => store((0xFFC0..0xFFCA_u16).boxed()),
        1 => store((0xFFD6..0xFFDC_u16).boxed()),
        2 => pia().prop_map(|at| vec![0xFB, 0xFF, at as u8]),
        // INCB, STB ,X, LEAX 97,X, then X &= $1FFF
        9 => Just(vec![0x5C, 0xE7, 0x84, 0x30, 0x88, 97, 0x1E, 0x01, 0x84, 0x1F, 0x1E, 0x01]),
        1 => Just(vec![0x1C, 0xEF]),
        1 => Just(vec![0x3D; 6]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6847), ..ProptestConfig::with_cases(120) })]

    #[test]
    fn one_long_run_equals_many_single_steps(
        model in prop::sample::select(Model::ALL),
        body in prop::collection::vec(instruction(), 4..30),
    ) {
        let mut config = config(model, &[body.concat(), vec![0x7E, 0x80, 0x00]].concat());
        // The handler masks IRQ in the stacked CC, and returns.
        config.rom[0x1000..0x1007].copy_from_slice(&[0x86, 0x90, 0xAA, 0xE4, 0xA7, 0xE4, 0x3B]);
        let mut straight = running(&config);
        straight.registers_mut().s = 0x3000;
        straight.record_sound(Some(44_100));
        let mut stepped = straight.clone();

        let end = 2 * model.ticks_per_field();
        straight.run_to(end, &mut ());
        while stepped.tick() < end {
            step(&mut stepped);
        }
        prop_assert_eq!((straight.cpu(), straight.cycle(), straight.tick()), (stepped.cpu(), stepped.cycle(), stepped.tick()));
        prop_assert!((0..=0xFFFF).all(|address| straight.peek(address) == stepped.peek(address)));
        prop_assert!(straight.picture() == stepped.picture());
        prop_assert!(straight.take_samples() == stepped.take_samples());
    }
}
