//! The prover against the exhaustive sweep, on random routines and expressions.

use std::io;
use std::path::Path;

use cyclescope_assembler::{Loader, Options, assemble};
use cyclescope_calls::{Assignment, Call};
use cyclescope_compare::{Comparison, Contender, Effort, Others, Report, Unread, Wanted};
use cyclescope_expr::{Expr, Parser};
use cyclescope_m6809::Register;
use cyclescope_runner::Session;
use fastrand::Rng;

use crate::game::Game;
use crate::support::for_seeds;

const ORIGIN: u16 = 0x5000;

/// `$b` is a byte, `$m` a byte operand, `$r` an accumulator and `$c` a condition. X and U stay
/// within the data at $6000. A label is local to its piece.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "ld$r $m", "add$r $m", "adc$r $m", "sub$r $m", "sbc$r $m", "and$r $m", "or$r $m", "eor$r $m",
    "cmp$r $m", "bit$r $m", "st$r $w", "neg$r", "com$r", "lsr$r", "ror$r", "asr$r", "asl$r",
    "rol$r", "dec$r", "inc$r", "tst$r", "clr$r", "neg $w", "com $w", "lsr $w", "ror $w", "asr $w",
    "asl $w", "rol $w", "dec $w", "inc $w", "tst $w", "clr $w", "daa", "sex", "mul", "exg a,b",
    "addd #$b*99", "subd 2,x", "cmpd #$b*256", "std 4,u", "ldy a,x", "sty b,u", "leay d,y", "cmpy ,x",
    "tfr cc,$r", "tfr y,d", "andcc #$b|$50", "orcc #$b", "abx / ldx #$6080", "lda [<p@,pcr] / bra z@\np@ fdb $6081\nz@",
    "b$c z@ / $p\nz@", "lb$c z@ / $p / $p\nz@", "b$c y@ / $p / bra z@\ny@ $p\nz@", "b$c z@ / rts\nz@",
    "andb #7\ny@ adda $m / decb / bpl y@", "y@ lsra / adcb #0 / tsta / bne y@",
    "pshs a,cc / $p / puls b,cc", "pshu d / puls y / pshs y / pulu y", "pshs d / add$r 1,s / leas 2,s",
    "bsr y@ / bra z@\ny@ $p / rts\nz@", "sta y@+1\ny@ eorb #0", "stb y@+2\ny@ lda $6000",
    "anda #16 / adda #$4C / sta y@\ny@ nop", "anda #3 / leay <y@,pcr / jmp a,y\ny@ incb / incb / aslb / nop",
    "andb #3 / negb / leas b,s / negb / leas b,s", "leay <z@,pcr / pshs y / orcc #$50 / andcc #$7F / pshs cc / rti\nz@",
];

struct NoFiles;

impl Loader for NoFiles {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

fn pick<'a>(random: &mut Rng, words: &'a str) -> &'a str {
    random.choice(Vec::from_iter(words.split(' '))).unwrap()
}

fn piece(random: &mut Rng, may_have_labels: bool) -> String {
    let choices = PIECES.iter().filter(|piece| may_have_labels || !piece.contains('@'));
    let mut text = random.choice(Vec::from_iter(choices)).unwrap().to_string();
    let holes = ["$p", "$m", "$w", "$r", "$c", "$b"];
    while let Some(hole) = holes.into_iter().find(|hole| text.contains(hole)) {
        let filling = match hole {
            "$p" => piece(random, false),
            "$m" => pick(random, "#$b #$b $w").into(),
            "$w" => pick(random, "$6080 $6081 ,x 1,x -1,u a,x b,x b,u").into(),
            "$r" => pick(random, "a b").into(),
            "$c" => pick(random, "hi ls cc cs ne eq vc vs pl mi ge lt gt le").into(),
            _ => random.u8(..).to_string(),
        };
        text = text.replacen(hole, &filling, 1);
    }
    text
}

fn contender(ground: &Session, pieces: &[String], outputs: &[&str]) -> Contender {
    let lines = pieces.iter().map(|piece| {
        let indent = if piece.starts_with("y@") { "" } else { " " };
        format!("{indent}{}\n\n", piece.replace(" / ", "\n "))
    });
    let source = format!(" org {ORIGIN}\n{} rts\n", String::from_iter(lines));
    let assembly = assemble(Path::new("t.asm"), source.as_bytes(), &Options::default(), &NoFiles);
    let mut session = ground.clone();
    let segments = assembly.unwrap_or_else(|error| panic!("{error}")).segments().to_vec();
    (ORIGIN..).zip(&segments[0].bytes).for_each(|(at, &byte)| session.machine_mut().poke(at, byte));
    let mut call = Call::new(ORIGIN);
    call.assignments =
        ["X=$6080", "U=$6090"].map(|set| Assignment::parse(set, ground).unwrap()).into();
    call.max_cycles = 5000;
    let places = |texts: &[&str]| {
        texts.iter().map(|text| Parser::new(text, ground).place().unwrap()).collect()
    };
    let mut contender = Contender::new(source, session, call);
    (contender.inputs, contender.outputs) = (places(&["A", "[X+1]", "B", "CC.C"]), places(outputs));
    contender
}

fn ground() -> Session {
    let (mut game, mut random) = (Game::load("tests/probes/proofs.asm", &[]), Rng::with_seed(7));
    (0x6000..0x6200).for_each(|at| game.session.machine_mut().poke(at, random.u8(..)));
    game.session
}

fn effort(wanted: Wanted) -> Effort {
    let mut effort = Effort::default();
    effort.wanted = wanted;
    effort
}

/// All that a proof and a sweep must agree on.
fn essentials(report: &Report) -> String {
    let costs = report.costs.iter().map(|cost| {
        format!(
            "{:?}",
            (&cost.histogram, &cost.best, &cost.worst, cost.stack, &cost.writes, &cost.findings)
        )
    });
    let Report { inputs, differences, difference, other_differences, .. } = report;
    format!(
        "{inputs} {differences} {difference:?} {other_differences:?} {:#?}",
        Vec::from_iter(costs)
    )
}

#[test]
fn a_proof_of_a_random_routine_and_its_mutant_equals_the_sweep() {
    let seeds = std::env::var("CYCLESCOPE_SEEDS").map_or(250, |seeds| seeds.parse().unwrap());
    let (ground, mut verdicts) = (ground(), [0, 0]);
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let original = Vec::from_iter((0..random.usize(2..7)).map(|_| piece(&mut random, true)));
        let mut mutant = original.clone();
        mutant[random.usize(..original.len())] = piece(&mut random, true);
        let outputs: &[&str] =
            [&[][..], &["A"], &["CC.C", "[X]:2"], &["[$6070]:40", "CC"], &["[X+(A&3)]"]]
                [random.usize(..5)];

        let mut comparison = Comparison::default();
        comparison.others = Others::Fixed;
        comparison.contenders =
            [original, mutant].map(|own| contender(&ground, &own, outputs)).into();
        let low = random.i128(-128..240);
        let ranges =
            [0..=255, low..=low + 2, random.choice([0..=3, -2..=1, 126..=129]).unwrap(), 0..=1];
        comparison.inputs = ranges.map(|range| (String::new(), range)).into();
        comparison.outputs = outputs.iter().map(|name| name.to_string()).collect();
        if seed % 3 == 0 {
            comparison.assumptions.push(Expr::parse("(A + B) % 5 != 2", &ground).unwrap());
            comparison.contenders[1].ignored.push(Parser::new("[X+B]:2", &ground).place().unwrap());
        }
        if outputs == ["A"] {
            comparison.contenders[0].expected.push((0, Expr::parse("A - B", &ground).unwrap()));
        }
        let mut proving = effort(Wanted::Prove);
        proving.proving.lists_paths = seed % 4 == 1;
        let sources = format!(
            "seed {seed}\n{}{}",
            comparison.contenders[0].name, comparison.contenders[1].name
        );
        let sweep = comparison.run(&effort(Wanted::Exhaustive), &|_, _| {}).unwrap();
        let proof = comparison.run(&proving, &|_, _| {});
        let proof = proof.unwrap_or_else(|error| panic!("{error}, {sources}"));
        if proof.no_proof.is_some() {
            assert!(sweep.costs.iter().any(|cost| !cost.findings.is_empty()), "{sources}");
        } else {
            assert_eq!(essentials(&proof), essentials(&sweep), "{sources}");
            verdicts[usize::from(proof.differences.is_zero())] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > seeds / 10), "{verdicts:?}");
}

/// X is a pointer, and U another or a constant. `$p` is either, and `$d` is fixed memory near them.
#[rustfmt::skip]
const POINTER_PIECES: &[&str] = &[
    "lda ,$p", "ldb 1,$p", "ldd ,$p++", "sta ,$p+", "stb ,-$p", "std 1,$p", "inc ,$p", "clr 2,$p", "adda -1,$p",
    "sta $d", "ldb $d", "dec $d", "stb b,$p", "lda a,$p", "pshu d", "pulu a", "exg x,u", "leax 1,u", "abx",
    "pshs $p / puls y / sta ,y", "st$p $d / lda [$d]", "tfr $p,d / addd #2 / tfr d,y / ldb ,y",
    "tfr $p,d / ldy #1 / leay d,y / stb ,y", "tfr $p,d / anda #$7F / tfr d,y / ldb ,y",
    "tst ,$p / bmi z@ / sta 1,$p\nz@", "cmpa ,$p / blo y@ / stb ,u / bra z@\ny@ stb ,x+\nz@",
    "tsta / beq z@ / pshs d,y / ldb ,$p / leas 4,s\nz@", "tstb / bpl z@ / ld$p #$d\nz@",
    "andb #3\ny@ sta ,$p+ / decb / bpl y@", "bsr y@ / bra z@\ny@ com ,$p / rts\nz@",
    "orcc #$50 / tfr s,y / leas 2,$p / pshs a / tfr y,s", "st$p y@+1\ny@ lda $6000",
    "sta $FF20", "stb $FF20 / nop / sta $FF22", "lsra / bcc z@ / clr $FF20\nz@", "sta $C000", "nop",
];

/// The pointers run over the edges of the code, the stack, ROM and the hardware, and over each other.
#[test]
fn a_proof_through_pointers_equals_the_sweep() {
    let (ground, mut verdicts) = (ground(), [0, 0]);
    for_seeds(250, |seed| {
        let mut random = Rng::with_seed(seed);
        let low = random.choice([0x6000, 0x6000, 0x4F80, 0x5780, 0x7F80, 0xFE80]).unwrap();
        let near = if low < 0x6100 { low + 0x40 } else { 0x6040 };
        let piece = |random: &mut Rng| {
            let text = random.choice(POINTER_PIECES).unwrap().replace("$p", pick(random, "x x u"));
            text.replace("$d", &(near + random.i128(0..2)).to_string())
        };
        let original = Vec::from_iter((0..random.usize(2..6)).map(|_| piece(&mut random)));
        let (mut mutant, changed) = (original.clone(), random.usize(1..original.len()));
        match random.bool() {
            true => mutant.swap(changed - 1, changed),
            false => mutant[changed] = piece(&mut random),
        }
        let outputs: &[&str] = [&[][..], &[], &["A"], &["[X]:2", "B"]][random.usize(..4)];
        let mut comparison = Comparison::default();
        comparison.others = Others::Fixed;
        comparison.is_timed = seed % 4 == 0;
        comparison.outputs = outputs.iter().map(|name| name.to_string()).collect();
        let place = |text| Parser::new(text, &ground).place().unwrap();
        for pieces in [original, mutant] {
            let mut contender = contender(&ground, &pieces, outputs);
            let u = if seed % 2 == 0 { "U=X+B".into() } else { format!("U={near}") };
            let sets = ["S=$5800", &u].map(|set| Assignment::parse(set, &ground).unwrap());
            contender.call.assignments = sets.into();
            contender.inputs = ["X", "A", "B"].map(place).into();
            contender.ignored = ["CC", "Y"].map(place).into();
            comparison.contenders.push(contender);
        }
        comparison.inputs =
            [low..=low + 0xFF, 0..=1, 0..=2].map(|range| (String::new(), range)).into();
        if seed % 5 == 0 {
            let mut unread = Unread { registers: Register::A.into(), ..Unread::default() };
            unread.memory.extend(near as u16..near as u16 + 0x80);
            comparison.unread.push(unread);
        }
        let [first, rival] = [0, 1].map(|index| &comparison.contenders[index].name);
        let sources = format!("X from {low:#X}, {outputs:?}\n{first}{rival}");
        let [sweep, proof] =
            [Wanted::Exhaustive, Wanted::Prove].map(|own| comparison.run(&effort(own), &|_, _| {}));
        let (sweep, proof) = match (sweep, proof) {
            (Ok(sweep), Ok(proof)) if proof.no_proof.is_none() => (sweep, proof),
            // A wild address may need the whole machine, but the prover is never to be contradicted.
            (_, proof) => {
                let obstacle = format!("{:?}", proof.map(|report| report.no_proof));
                return assert!(!obstacle.contains("confirm"), "{obstacle}: {sources}");
            }
        };
        if proof.has_counts {
            let costs =
                |own: &Report| Vec::from_iter(own.costs.iter().map(|cost| cost.histogram.clone()));
            let difference = |own: &Report| own.difference.as_ref().map(|found| found.case.clone());
            let timing = |own: &Report| own.timing_change.as_ref().map(|found| found.case.clone());
            let figures =
                |own: &Report| (costs(own), own.differences.clone(), difference(own), timing(own));
            assert_eq!(figures(&proof), figures(&sweep), "{sources}");
        }
        let extremes = |own: &Report| {
            let cycles = own.costs.iter().flat_map(|cost| [&cost.best, &cost.worst]);
            Vec::from_iter(cycles.map(|found| found.as_ref().map(|(cycles, _)| *cycles)))
        };
        assert_eq!(extremes(&proof), extremes(&sweep), "{sources}");
        assert_eq!(proof.difference.is_some(), sweep.difference.is_some(), "{sources}");
        verdicts[usize::from(proof.difference.is_none())] += 1;
    });
    assert!(verdicts.iter().all(|&count| count > 30), "{verdicts:?}");
}

fn expression(random: &mut Rng, depth: u8) -> String {
    let operand = |random: &mut Rng| expression(random, depth - 1);
    match random.u8(..if depth == 0 { 1 } else { 9 }) {
        0 => pick(random, "A A B D CC.C [X+1] [X]:2 [X+B] 0 1 3 7 100 255 256 -5 $8000").into(),
        1 => format!("{}({})", pick(random, "- ~ !"), operand(random)),
        2 => format!("({} ? {} : {})", operand(random), operand(random), operand(random)),
        _ => format!(
            "({} {} {})",
            operand(random),
            pick(random, "* / % + - << >> < <= > >= == != & ^ | && ||"),
            operand(random)
        ),
    }
}

#[test]
fn a_random_assumption_is_met_by_as_many_inputs_as_in_the_sweep() {
    let (ground, mut counted) = (ground(), 0);
    let mut comparison = Comparison::default();
    comparison.others = Others::Fixed;
    comparison.contenders.push(contender(&ground, &["nop".into()], &[]));
    comparison.inputs =
        [-9..=22, 254..=255, 0..=5, 0..=1].map(|range| (String::new(), range)).into();
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let text = format!(
            "{} >> {} & 1",
            expression(&mut random, 3),
            pick(&mut random, "0 0 1 2 7 9 40")
        );
        comparison.assumptions = vec![Expr::parse(&text, &ground).unwrap()];
        let [sweep, proof] = [Wanted::Exhaustive, Wanted::Prove].map(|wanted| {
            comparison
                .run(&effort(wanted), &|_, _| {})
                .ok()
                .map(|report| report.inputs)
                .filter(|count| !count.is_zero())
        });
        assert_eq!(proof, sweep, "{text}");
        counted += u32::from(proof.is_some());
    }
    assert!(counted > 100, "{counted}");
}
