//! The fast path against ordinary steps, on random instructions with awkward operands.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use cyclescope_m6809::{Chip, Instruction, Registers, Step};
use cyclescope_machine::{
    Access, BusCycle, Config, Machine, Model, Observer, Revision, SkippedJump,
};
use fastrand::Rng;

use crate::bench::{SET_64K, config};

const PROGRAMS: u64 = 1500;
/// An instruction is decoded only once it has run several times.
const PASSES: usize = 30;
const NOP: u8 = 0x12;
/// Each has RAM on one side at least, and on the other something else on some machine.
const EDGES: [u16; 9] = [0, 0x0400, 0x1000, 0x2000, 0x4000, 0x8000, 0xC000, 0xFE00, 0xFF00];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Record {
    step: Step,
    from: u16,
    to: u16,
    s: u16,
    tick: u64,
}

/// What it has been told of, by cycle. With `SKIPS` it asks only for one address.
#[derive(Default)]
struct Log<const SKIPS: bool> {
    address: u16,
    watches_data: bool,
    steps: BTreeMap<u64, Record>,
    skipped_cycles: u64,
    latest_cycle: u64,
    accesses_to_address: Vec<BusCycle>,
    written: BTreeSet<u16>,
}

impl<const SKIPS: bool> Observer for Log<SKIPS> {
    const SKIPS_STEPS: bool = SKIPS;
    const SEES_BUS: bool = true;

    fn taps(&self, access: Access, _: u16) -> bool {
        matches!(access, Access::Read | Access::Write)
    }

    fn on_cycle(&mut self, cycle: BusCycle) {
        self.written.extend((cycle.access == Access::Write).then_some(cycle.address));
        if self.watches_data && cycle.address == self.address {
            self.accesses_to_address.push(cycle);
        }
    }

    fn after_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        let (Registers { pc: to, s, .. }, from) =
            (machine.cpu().registers, machine.latest_step_address());
        if step != Step::Plain || to == self.address {
            self.steps.insert(machine.cycle(), Record { step, from, to, s, tick: machine.tick() });
        }
        self.latest_cycle = machine.cycle();
        ControlFlow::Continue(())
    }

    fn needs_arrival(&self, pc: u16) -> bool {
        pc == self.address
    }

    fn arrivals_revision(&self) -> Revision {
        Revision::of_address(self.address)
    }

    fn takes_jump(&mut self, &SkippedJump { jump, from, cycle, tick, .. }: &SkippedJump) -> bool {
        let is_taken = cycle % 4 != 0;
        if is_taken && jump.step != Step::Plain {
            self.steps
                .insert(cycle, Record { step: jump.step, from, to: jump.to, s: jump.s, tick });
        }
        is_taken
    }

    fn needs_any_data(&self) -> bool {
        self.watches_data
    }

    fn needs_data(&self, _: Access, address: u16, _: Option<u32>, count: u8) -> bool {
        self.address.wrapping_sub(address) < count.into()
    }

    fn on_skipped_write(&mut self, address: u16, _: u32, count: u8) {
        self.written.extend((0..count).map(|offset| address.wrapping_add(offset.into())));
    }

    fn after_skipped_steps(&mut self, machine: &Machine) {
        self.skipped_cycles += machine.cycle() - self.latest_cycle;
    }
}

/// An address that is in the program, at an edge, a register of the SAM or a PIA, or anywhere.
fn address(random: &mut Rng, start: u16) -> u16 {
    match random.u8(..10) {
        0 => start.wrapping_add(random.u16(..40)),
        1 | 2 => EDGES[random.usize(..EDGES.len())].wrapping_add_signed(random.i16(-14..4)),
        3 => random.choice([0xFF01, 0xFF02, 0xFF03, 0xFFDE, 0xFFDF, 0xFF60, 0xFFFF]).unwrap(),
        4 => random.u16(..),
        _ => random.u16(..0x1000),
    }
}

fn instruction(random: &mut Rng, chip: Chip, start: u16) -> Vec<u8> {
    loop {
        let [high, low] = address(random, start).to_be_bytes();
        let prefix = random.choice([&[][..], &[], &[], &[0x10], &[0x11]]).unwrap();
        let operand = if random.bool() { [high, low, 0] } else { [random.u8(..), high, low] };
        let bytes = [prefix, &[random.u8(..)], &operand[..]].concat();
        let decoded = Instruction::decode(chip, 0, &bytes).filter(|own| own.is_documented);
        if let Some(own) = decoded.filter(|own| !own.needs_6309() || random.u8(..8) == 0) {
            return bytes[..own.length.into()].to_vec();
        }
    }
}

/// A machine that is full of `NOP`s but for some random instructions, and their address.
fn machine(random: &mut Rng) -> (Machine, u16) {
    let model = random.choice([Model::Coco2, Model::Dragon32, Model::Coco3, Model::Bare]).unwrap();
    let chip = random.choice([Chip::Mc6809, Chip::Mc6809, Chip::Hd6309]).unwrap();
    let start = random.choice([0x0800, 0x0800, 0x2FF0, 0x7FE0, 0x8000, 0xFDE8]).unwrap();
    // A run that ends at once would keep the next ones from starting.
    let mut code = vec![NOP; 8];
    (0..random.u8(1..6)).for_each(|_| code.extend(instruction(random, chip, start)));
    let rom = config(model, &code).rom.repeat(1 + usize::from(model == Model::Coco3));
    let mut config = Config::new(model, if model.is_bare() { Vec::new() } else { rom });
    config.chip = chip;
    config.cartridge = (!model.is_bare() && random.bool()).then(|| vec![NOP; 0x4000]);
    let mut machine = Machine::new(&config).unwrap();
    [SET_64K, 0xFFC7, 0xFFDF].into_iter().for_each(|address| machine.poke(address, 0));
    (0..0xFF00).for_each(|address| machine.poke(address, NOP));
    (0..0x100).for_each(|address| machine.poke(address, random.u8(..)));
    (start..).zip(code).for_each(|(address, byte)| machine.poke(address, byte));
    machine.poke(0xFFDE + random.u16(..2), 0);
    machine.poke(random.choice([0xFFD6, 0xFFD7, 0xFFD7, 0xFFD9]).unwrap(), 0);
    // An interrupt at each line, which is never acknowledged.
    machine.poke(0xFF01, 0x04 | u8::from(random.u8(..4) == 0));
    machine.registers_mut().md = u8::from(chip.is_6309() && random.bool());
    (machine, start)
}

#[test]
fn skipping_steps_changes_nothing_and_hides_nothing_that_is_asked_for() {
    let (mut skipped_cycles, mut all_cycles) = (0, 0);
    for seed in 0..PROGRAMS {
        let mut random = Rng::with_seed(seed);
        let (mut fast, start) = machine(&mut random);
        let mut slow = fast.clone();
        for pass in 0..PASSES {
            let [x, y, u, s] = [(); 4].map(|()| address(&mut random, start));
            let [a, b, cc] = [(); 3].map(|()| random.u8(..));
            let dp = random.choice([0, 0, 8, 0xFF]).unwrap();
            for machine in [&mut fast, &mut slow] {
                let old = machine.cpu().registers;
                *machine.registers_mut() = Registers { a, b, dp, cc, x, y, u, s, ..old };
                machine.jump(start);
            }
            let address = if pass < PASSES - 4 { s } else { address(&mut random, start) };
            let (watches_data, latest_cycle) = (random.u8(..4) == 0, fast.cycle());
            let mut some = Log::<true> { address, watches_data, latest_cycle, ..Log::default() };
            let mut all = Log::<false> { address, watches_data, ..Log::default() };
            let end = fast.tick() + random.u64(800..2000);
            assert_eq!(fast.run_to(end, &mut some), slow.run_to(end, &mut all), "seed {seed}");
            let state = |own: &Machine| {
                let bus = (own.latest_step_address(), own.peek(0xFF70), own.pia_side(0));
                (own.cpu().clone(), own.cycle(), own.tick(), own.sam(), bus)
            };
            assert_eq!(state(&fast), state(&slow), "seed {seed}");
            assert!(fast.ram() == slow.ram(), "seed {seed}");
            assert_eq!(some.steps, all.steps, "seed {seed}");
            assert_eq!(some.accesses_to_address, all.accesses_to_address, "seed {seed}");
            assert_eq!(some.written, all.written, "seed {seed}");
            skipped_cycles += some.skipped_cycles;
            all_cycles += fast.cycle() - latest_cycle;
        }
    }
    assert!(skipped_cycles * 5 > all_cycles, "only {skipped_cycles} of {all_cycles} were skipped");
}
