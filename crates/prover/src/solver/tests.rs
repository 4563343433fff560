//! Random terms over a few small inputs, held against plain arithmetic on every one of those inputs.

use std::rc::Rc;

use fastrand::Rng;

use super::*;
use crate::Limits;

/// Memory has 16 bytes, of which all but two are known.
const UNKNOWN_BYTES: [u16; 2] = [3, 12];

pub(crate) fn terms(known_bytes: Vec<Option<u8>>) -> Terms {
    // A solver that cannot answer fails its test, and does not hang.
    let checks = std::cell::Cell::new(0);
    Terms::new(
        known_bytes,
        Limits::new(1 << 30, Rc::new(move || checks.replace(checks.get() + 1) > 20_000)),
    )
}

pub(crate) fn evaluate(term: Term, input: &Example) -> i128 {
    let leaves = input.iter().map(|(&leaf, &value)| (leaf, value)).collect();
    Model::new(0, leaves).value(&term.terms().graph.borrow(), term.id)
}

/// A term, with the value that it must have on each input.
#[derive(Clone)]
struct Known<'t> {
    term: Term<'t>,
    values: Vec<i128>,
}

struct Maker<'t> {
    terms: &'t Terms,
    random: Rng,
    memory: Vec<Option<u8>>,
    inputs: Vec<Example>,
    made: Vec<Known<'t>>,
}

fn memory(seed: u64) -> Vec<Option<u8>> {
    let mut random = Rng::with_seed(seed);
    (0..16).map(|address| (!UNKNOWN_BYTES.contains(&address)).then(|| random.u8(..))).collect()
}

impl<'t> Maker<'t> {
    /// Three variables have a few values each, and an assumption leaves the unknown bytes two.
    fn new(terms: &'t Terms, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (mut inputs, mut leaves) = (vec![Example::new()], Vec::new());
        let mut add = |leaf: Leaf, term: Term<'t>, values: Vec<i128>| {
            let with =
                |input: &Example, value| input.clone().into_iter().chain([(leaf, value)]).collect();
            inputs = inputs
                .iter()
                .flat_map(|input| values.iter().map(|&value| with(input, value)))
                .collect();
            leaves.push((leaf, term));
        };
        for _ in 0..3 {
            let low = [0, 0, 0, 5, 13][random.usize(..5)];
            let high = low + random.i128(1..6);
            let variable = terms.variable(low, high);
            add(variable.leaf().unwrap(), variable, (low..=high).collect());
        }
        for address in UNKNOWN_BYTES {
            let (byte, values) = (
                terms.constant(address).entry_byte(),
                [random.i128(0..128), random.i128(128..256)],
            );
            terms.assume(terms.any(values.map(|value| byte.is_within(value, value))));
            add(Leaf::Byte(address), byte, values.to_vec());
        }
        let known = |(leaf, term)| Known {
            term,
            values: inputs.iter().map(|input| input[&leaf]).collect(),
        };
        let mut made = Vec::from_iter(leaves.into_iter().map(known));
        // Numbers that pass the ends of a byte and of a word.
        for (index, offset) in [0x7D, 0xFD, 0xFFFD].into_iter().enumerate() {
            let values = made[index].values.iter().map(|value| (value + offset) & 0xFFFF).collect();
            made.push(Known { term: made[index].term.plus(offset as i32), values });
        }
        Self { terms, random, memory: memory(seed), inputs, made }
    }

    /// Recent terms are the likeliest, so that terms grow deep.
    fn pick(&mut self) -> Known<'t> {
        if self.random.u8(..6) == 0 {
            let value = [0, 1, 7, 0x0F, 0x80, 0xF0, 0xFF, 0x100][self.random.usize(..8)];
            return Known {
                term: self.terms.constant(value),
                values: vec![value; self.inputs.len()],
            };
        }
        let index = self.random.usize(..self.made.len()).max(self.random.usize(..self.made.len()));
        self.made[index].clone()
    }

    fn condition(&mut self) -> Known<'t> {
        let number = self.pick();
        let ends = [0, 1].map(|_| number.values[self.random.usize(..number.values.len())]);
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let values = number.values.iter().map(|value| (low..=high).contains(value).into());
        Known { term: number.term.is_within(low, high), values: values.collect() }
    }

    fn make(&mut self) -> Known<'t> {
        let (left, right, condition) = (self.pick(), self.pick(), self.condition());
        let (a, b, c, terms) = (left.term, right.term, condition.term, self.terms);
        let (bits, lowest) =
            ([1, 4, 8, 8, 16][self.random.usize(..5)], [0, 1, 4, 7, 8][self.random.usize(..5)]);
        let (factor, constant) =
            ([1, -1, 2, 0x100, -3][self.random.usize(..5)], self.random.i128(-2..0x102));
        let low = move |value: i128| value & ((1 << bits) - 1);
        let plain = |operation: &dyn Fn(i128, i128, i128) -> i128| {
            Vec::from_iter(
                (0..self.inputs.len())
                    .map(|at| operation(left.values[at], right.values[at], condition.values[at])),
            )
        };
        let (term, values) = match self.random.u8(..15) {
            0 | 1 => (
                terms.wrapped_sum(&[(a, factor), (b, 1)], constant, bits),
                plain(&|a, b, _| low(a * factor + b + constant)),
            ),
            2 => (
                terms.sum(&[(a.slice(0, 8), 1), (b.slice(0, 8), 1), (c, 1)], 0),
                plain(&|a, b, c| a % 256 + b % 256 + c),
            ),
            3 | 4 => (a.slice(lowest, bits), plain(&|a, _, _| low(a >> lowest))),
            5 => (a.slice(8, 8).join(b.slice(0, 8)), plain(&|a, b, _| a & 0xFF00 | b & 0xFF)),
            6 => (a & b, plain(&|a, b, _| a & b)),
            7 => (a | b, plain(&|a, b, _| a | b)),
            8 => (a ^ b, plain(&|a, b, _| a ^ b)),
            9 => (a.slice(0, 8).times(b.slice(0, 3)), plain(&|a, b, _| (a % 256) * (b % 8))),
            10 => (c.select(a, b), plain(&|a, b, c| if c == 1 { a } else { b })),
            11 => {
                let then = terms.wrapped_sum(&[(a, 1), (b, 1)], constant, bits);
                (
                    (!c).select(then, a.slice(0, bits)),
                    plain(&|a, b, c| low(if c == 0 { a + b + constant } else { a })),
                )
            }
            12 => (a.differs(b), plain(&|a, b, _| (a != b).into())),
            13 => (
                a.slice(0, bits).equals(b.slice(0, bits), bits),
                plain(&|a, b, _| (low(a) == low(b)).into()),
            ),
            _ => {
                let byte = |(input, address): (&Example, &i128)| match self.memory
                    [*address as usize % 16]
                {
                    Some(byte) => byte.into(),
                    None => input[&Leaf::Byte(*address as u16 % 16)],
                };
                (
                    a.slice(0, 4).entry_byte(),
                    self.inputs.iter().zip(&left.values).map(byte).collect(),
                )
            }
        };
        self.made.push(Known { term, values });
        self.made[self.made.len() - 1].clone()
    }
}

#[test]
fn a_simplified_term_keeps_its_value_and_its_bounds() {
    for seed in 0..400 {
        let terms = terms(memory(seed));
        let mut maker = Maker::new(&terms, seed);
        let made = Vec::from_iter((0..60).map(|_| maker.make()));
        for (index, input) in maker.inputs.iter().enumerate() {
            let mut model = Model::new(0, input.clone().into_iter().collect());
            for (number, Known { term, values }) in made.iter().enumerate() {
                let value = model.value(&terms.graph.borrow(), term.id);
                assert_eq!(value, values[index], "seed {seed}, term {number}");
                assert!(term.bounds().contains(value), "seed {seed}, term {number}");
            }
        }
    }
}

#[test]
fn each_engine_finds_just_the_values_that_a_term_has() {
    for seed in 0..150 {
        let terms = terms(memory(seed));
        let mut maker = Maker::new(&terms, seed);
        let diagrams = |strategy| {
            Engine::Diagrams(Diagrams::new(&terms.graph.borrow(), strategy, true).into())
        };
        let search = Engine::Search(Search::new(terms.limits()).into());
        let engines = [diagrams(Strategy::Interleaved), diagrams(Strategy::HubsFirst), search];
        let solvers = engines.map(|engine| Solver::with_engines(&terms, vec![engine]));
        for number in 0..12 {
            let Known { term, values } = maker.make();
            let (low, high) = (*values.iter().min().unwrap(), *values.iter().max().unwrap());
            let near = values[maker.random.usize(..values.len())] ^ 1 << maker.random.u32(..3);
            for solver in &solvers {
                assert_eq!(
                    solver.extremes(term),
                    Ok(Some(Bounds { low, high })),
                    "seed {seed}, term {number}"
                );
                let example = solver.example(term.is_within(near, near)).unwrap();
                let found = example.map(|own| evaluate(term, &own));
                assert_eq!(
                    found,
                    values.contains(&near).then_some(near),
                    "seed {seed}, term {number}"
                );
            }
        }
    }
}

#[test]
fn counts_and_smallest_members_are_those_of_a_list_of_the_inputs() {
    for seed in 0..200 {
        let terms = terms(memory(seed));
        let mut maker = Maker::new(&terms, seed);
        let bits = maker.made[..maker.inputs[0].len()]
            .iter()
            .map(|leaf| u64::from(leaf.term.width()))
            .sum();
        let Known { term, values } = (0..10).map(|_| maker.make()).last().unwrap();
        let mut expected = BTreeMap::<i128, Vec<&Example>>::new();
        values
            .iter()
            .zip(&maker.inputs)
            .for_each(|(&value, input)| expected.entry(value).or_default().push(input));

        let mut counter = Solver::new(&terms).counter(&[], &[term]).unwrap().unwrap();
        let sets = counter.values[0].clone();
        assert!(sets.iter().map(|(value, _)| value).eq(expected.keys()), "seed {seed}");
        for ((_, set), inputs) in sets.into_iter().zip(expected.values()) {
            assert_eq!(counter.count(set, bits), inputs.len().into(), "seed {seed}");
            // A leaf that makes no difference is left out.
            let [smallest, expected] = [counter.smallest(set, |leaf| leaf), inputs[0].clone()]
                .map(|input| Vec::from_iter(input.into_iter().filter(|&(_, value)| value != 0)));
            assert_eq!(smallest, expected, "seed {seed}");
        }
    }
}
