//! Every fast path against a board that has none, and ticks each device on every cycle.

use cyclescope_m6809::{Bus, Chip, InterruptLines};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Board;
use crate::{Config, Disk, Machine, Model, Sector, Track};

/// It decodes each address afresh, draws a few pixels at a time, and waits cycle by cycle.
struct Ticking<'a>(&'a mut Board);

impl Ticking<'_> {
    fn tick(&mut self) {
        self.0.draw();
        self.0.catch_up_disks();
        let now = self.0.clock.now();
        self.0.peripherals.catch_up(now);
        self.0.display.gime_mut().into_iter().for_each(|gime| gime.catch_up(now));
    }

    fn begin_cycle(&mut self, address: u16) {
        self.0.clock.cycle += 1;
        self.0.time_access(address);
        self.tick();
    }
}

impl Bus for Ticking<'_> {
    fn read(&mut self, address: u16) -> u8 {
        self.begin_cycle(address);
        self.0.data_bus =
            self.0.memory.read(address).unwrap_or_else(|| self.0.read_device(address));
        self.0.data_bus
    }

    fn write(&mut self, address: u16, data: u8) {
        self.begin_cycle(address);
        self.0.data_bus = data;
        assert_eq!(self.0.memory.write_index(address), self.0.memory.decode_write(address));
        self.0.poke(address, data);
    }

    fn interrupt_lines(&mut self) -> InterruptLines {
        self.tick();
        let sampled = self.0.clock.second_last_sample();
        self.0.update_later_devices(sampled).0 | self.0.peripherals.interrupt_lines(sampled)
    }
}

/// A write to or a read of the hardware, a change to the screen, a delay, or a wait.
fn instruction() -> impl Strategy<Value = Vec<u8>> {
    let store = |address: BoxedStrategy<u16>| {
        (any::<u8>(), address)
            .prop_map(|(data, at)| vec![0x86, data, 0xB7, (at >> 8) as u8, at as u8])
    };
    let pia = || prop_oneof![0xFF00..0xFF04_u16, 0xFF20..0xFF24_u16].boxed();
    prop_oneof![
        4 => store(pia()),
        2 => store((0xFFC0..0xFFCA_u16).boxed()),
        2 => store((0xFFD4..0xFFE0_u16).boxed()),
        1 => store(prop_oneof![Just(0xFF40), 0..0xFF00_u16].boxed()),
        // The GIME, a slot that has no code or stack, and the sound chip or the disk controller.
        4 => store(prop_oneof![0xFF90..0xFFA0_u16, 0xFFB0..0xFFC0_u16].boxed()),
        1 => store(prop_oneof![0xFFA1..0xFFA4_u16, 0xFFA9..0xFFAC_u16].boxed()),
        1 => store((0xFF40..0xFF4C_u16).boxed()),
        // Start a drive of either kind, and read a sector.
        1 => Just(vec![0xCC, 0xA9, 0x24, 0xB7, 0xFF, 0x40, 0xF7, 0xFF, 0x48, 0x86, 0x80, 0xB7, 0xFF, 0x48]),
        1 => Just(vec![0xCC, 0x24, 0x88, 0xB7, 0xFF, 0x48, 0xF7, 0xFF, 0x40]),
        3 => prop_oneof![pia(), 0xFF92..0xFF94_u16, 0xFF40..0xFF4C_u16, any::<u16>()].prop_map(|at| vec![0xFB, (at >> 8) as u8, at as u8]),
        // INCB, STB ,X, LEAX 97,X, then X &= $1FFF
        8 => Just(vec![0x5C, 0xE7, 0x84, 0x30, 0x88, 97, 0x1E, 0x01, 0x84, 0x1F, 0x1E, 0x01]),
        // LDY #n, LEAY -1,Y, BNE back
        2 => (0..8_u8).prop_map(|high| vec![0x10, 0x8E, high, 0x40, 0x31, 0x3F, 0x26, 0xFC]),
        1 => Just(vec![0x1C, 0xEF]),
        // Enable an interrupt at each line or field, and SYNC or CWAI.
        1 => (prop::sample::select(&[1, 3][..]), any::<bool>()).prop_map(|(port, syncs)| {
            vec![0x86, 0x35, 0xB7, 0xFF, port, 0xB6, 0xFF, port - 1, if syncs { 0x13 } else { 0x3C }, if syncs { 0x12 } else { 0xEF }]
        }),
    ]
}

/// The program is in the ROM and in the RAM behind it, so that it outlives most changes of map.
fn machine(
    model: Model,
    (ram, has_cartridge, has_disk, is_6309): (usize, bool, bool, bool),
    mode: [u8; 2],
    body: &[u8],
) -> Machine {
    let mut rom = Vec::from_iter((0..0x4000_u32).map(|at| (at % 251) as u8));
    // LDS arms NMI.
    let program = [&[0x10, 0xCE, 0x0F, 0x00], body, &[0x7E, 0x80, 0x00]].concat();
    rom[..program.len()].copy_from_slice(&program);
    // The handler masks interrupts in the stacked CC, and returns.
    rom[0x1000..0x1007].copy_from_slice(&[0x86, 0xD0, 0xAA, 0xE4, 0xA7, 0xE4, 0x3B]);
    rom[0x3FF6..].copy_from_slice(&[0x90, 0, 0x90, 0, 0, 0, 0x90, 0, 0x80, 0]);
    let mut config = Config::new(model, rom.repeat(1 + usize::from(model == Model::Coco3)));
    config.chip = Chip::ALL[usize::from(is_6309)];
    let sector = |index: u8| Sector {
        id: [0, 0, 1, 1],
        position: 338 * u16::from(index),
        data: Vec::from_iter(0..=0xFF),
        is_deleted: false,
        is_damaged: false,
        is_single_density: false,
    };
    let track = Track { sectors: (0..18).map(sector).collect() };
    config.disks[0] = has_disk.then(|| Disk::new(vec![track], 1, false));
    config.ram = model.ram_sizes()[ram % model.ram_sizes().len()];
    config.cartridge = has_cartridge.then(|| (0..0x8000_u32).map(|at| (at % 253) as u8).collect());
    let mut machine = Machine::new(&config).unwrap();
    let setup = [(0xFFDD, 0), (0xFFDF, 0), (0xFF22, 0xF8), (0xFF23, 0x3C), (0xFF22, mode[0])];
    let v = (0..3).map(|bit| (0xFFC0 + 2 * bit + u16::from(mode[1] >> bit & 1), 0));
    let noise = (0..0x2000).map(|at: u16| (at, (at.wrapping_mul(at) >> 3) as u8));
    for (address, data) in
        setup.into_iter().chain(v).chain(noise).chain((0x8000..).zip(rom)).chain([(0xFFDE, 0)])
    {
        machine.poke(address, data);
    }
    let gime = [(0xFF90, 0x7C), (0xFF98, mode[0] & 0x83), (0xFF99, mode[0] >> 1), (0xFF9D, 0xE0)];
    for (address, data) in gime.into_iter().chain((0xFFB0..).zip(1..=16)) {
        machine.poke(address, data);
    }
    machine.registers_mut().md = u8::from(is_6309) & mode[1];
    machine.registers_mut().s = 0x0F00;
    machine.record_sound(Some(44_100));
    machine
}

fn assert_runs_alike(mut fast: Machine) {
    let (mut slow, model) = (fast.clone(), fast.model());
    for field in 1..=5 {
        fast.run_to(field * model.ticks_per_field(), &mut ());
        while slow.cycle() < fast.cycle() {
            slow.cpu.step(&mut Ticking(&mut slow.board));
        }
        slow.board.draw();
        let brief = |machine: &Machine| {
            let sides = [0, 1, 2, 3].map(|index| machine.pia_side(index));
            (
                machine.cpu().clone(),
                machine.cycle(),
                machine.tick(),
                machine.sam(),
                sides,
                machine.gime(),
            )
        };
        assert_eq!(brief(&fast), brief(&slow));
        assert!(fast.ram() == slow.ram());
        assert!(
            (0..0xFF00).all(|at| slow.board.memory.read(at).is_none_or(|own| own == fast.peek(at)))
        );
        assert!(fast.picture() == slow.picture() && fast.picture_so_far() == slow.picture_so_far());
        assert!((0..192).all(|y| fast.picture().source(200, y) == slow.picture().source(200, y)));
        assert!(fast.take_samples() == slow.take_samples());
    }
}

#[test]
fn a_line_that_changes_width_looks_the_same_wherever_drawing_catches_up() {
    // CG1 and text in turn.
    let body = [0x86, 0x80, 0xB7, 0xFF, 0x22, 0x86, 0, 0xB7, 0xFF, 0xC0, 0x86, 0, 0xB7, 0xFF, 0x22];
    assert_runs_alike(machine(Model::Coco1, (0, false, false, false), [0, 6], &body));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6847), ..ProptestConfig::with_cases(400) })]

    #[test]
    fn the_fast_paths_give_the_same_state_pictures_and_samples(
        model in prop_oneof![1 => Just(Model::Coco3), 2 => prop::sample::select(&Model::ALL[..Model::ALL.len() - 1])],
        fittings in (prop_oneof![Just(0), 0..4_usize], any::<bool>(), any::<bool>(), any::<bool>()),
        mode in (any::<u8>(), prop_oneof![Just(6), Just(0), 0..8_u8]),
        body in prop::collection::vec(instruction(), 2..24),
    ) {
        assert_runs_alike(machine(model, fittings, mode.into(), &body.concat()));
    }
}
