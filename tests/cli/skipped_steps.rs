//! Profiles and backtraces are the same whether or not the machine skips steps.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use cyclescope_assembler::{Loader, Options};
use cyclescope_calls::CallStack;
use cyclescope_debugger::{Debugger, Motion, Sources};
use cyclescope_image::{Image, LoadOptions, Region, assemble_file};
use cyclescope_m6809::Step;
use cyclescope_machine::{Machine, Model, Observer};
use cyclescope_measure::{Plan, Run};
use cyclescope_runner::{Rom, Session, Setup};
use fastrand::Rng;

use crate::game::Repository;
use crate::support::for_seeds;

const ROUTINES: usize = 10;
const FIELDS: u64 = 12;

struct Source(String);

impl Loader for Source {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let is_known = path == Path::new("random.asm");
        is_known.then(|| self.0.clone().into()).ok_or(io::ErrorKind::NotFound.into())
    }
}

/// Is told of every step.
struct Following(CallStack);

impl Observer for Following {
    fn after_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        self.0.after_step(step, machine);
        ControlFlow::Continue(())
    }
}

/// Routines that call those after them, and end in every way that real ones do.
fn program(random: &mut Rng) -> String {
    let rate = random.choice(["$FFD6", "$FFD7", "$FFD9"]).unwrap();
    let mut lines = format!(
        " org $3000\nStart sta {rate}\n ldd #Tick\n std $10D\n lda #$35\n sta $FF03\n andcc #$EF\n\
         Reload lds #$2F00\nMain jsr R0\n jsr R1\n bra Main\n\
         Tick lda $FF02\n jsr R{ROUTINES}\n rti\nR{ROUTINES} inc <$20\n rts\n"
    );
    for routine in 0..ROUTINES {
        lines += &format!("R{routine}");
        for piece in 0..random.u8(2..6) {
            let (later, skip) =
                (random.usize(routine + 1..=ROUTINES), format!("S{routine}_{piece}"));
            let code = match random.u8(..20) {
                0..6 => format!("jsr R{later}"),
                6 => format!("pshs x,b\n lbsr R{later}\n leas 3,s"),
                7 => format!("ldx #R{later}\n jsr ,x"),
                8 => format!("leas -40,s\n jsr R{later}\n leas 40,s"),
                9 => format!("lbra R{later}"),
                10 => format!("ldx #R{later}\n pshs x\n rts"),
                11 => "pshs y\n puls y,pc".into(),
                12 => "puls x\n jmp ,x".into(),
                13 => "jmp Reload".into(),
                14 => "sts <$22\n lds #$2000\n pshs d,x\n lds <$22".into(),
                15 => "orcc #$10\n sync\n andcc #$EF".into(),
                16 if routine > 1 => "leas 2,s\n jmp Reload".into(),
                _ => "mul\n mul".into(),
            };
            let odds = if code.contains("Reload") || code.contains("sync") { 1 } else { 150 };
            lines += &format!(
                " ldb <$21\n lda #5\n mul\n incb\n stb <$21\n cmpb #{odds}\n bhs {skip}\n {code}\n{skip}"
            );
        }
        lines += " rts\n";
    }
    lines + " end Start\n"
}

#[test]
fn profiles_and_backtraces_do_not_depend_on_skipping() {
    let defines = vec![("DRAGON".into(), 0), ("COCO3".into(), 0)];
    let options = Options { defines, ..Options::default() };
    let firmware = assemble_file(Path::new("asm/firmware/firmware.asm"), &options, &Repository);
    let setup = Setup::new(Model::Coco2, Rom::firmware(&firmware.unwrap()));
    for_seeds(40, |seed| {
        let mut random = Rng::with_seed(seed);
        let source = Source(program(&mut random));
        let image = Image::load(Path::new("random.asm"), &LoadOptions::default(), &source).unwrap();
        let start = Session::start(&setup, image).unwrap();
        let at = |name: &str| start.address(name).unwrap();

        // The views need every step.
        let profiles = [false, true].map(|views| {
            let mut plan = Plan::default();
            (plan.views, plan.program_entry) = (views, Some(at("Start")));
            let region = Region { start: at("S3_0"), exits: vec![at("S3_1")] };
            plan.regions.extend((seed % 2 == 0).then(|| ("Part".into(), region)));
            let mut run = Run::new(start.clone(), None, Some(&plan));
            run.advance(FIELDS);
            assert_eq!(run.ending(), None, "seed {seed}");
            format!("{:#?}", run.profile().unwrap())
        });
        assert_eq!(profiles[0], profiles[1], "seed {seed}");

        let mut debugger = Debugger::new(start.clone(), Sources::new(&start, &|_| None), None);
        let (mut stepped, mut calls) = (start.clone(), Following(CallStack::new(start.machine())));
        while stepped.field() < FIELDS {
            let tick = stepped.machine().tick() + random.u64(1..100_000);
            stepped.run_to(tick, None, &mut calls);
            debugger.go(&Motion::Time(tick), &|| false);
            let (shown, frames) = (debugger.backtrace(), calls.0.frames().iter().rev());
            let shown = shown.windows(2).map(|pair| (pair[0].entry, pair[1].address));
            assert!(shown.eq(frames.map(|own| (Some(own.entry), own.caller))), "seed {seed}");
        }
    });
}
