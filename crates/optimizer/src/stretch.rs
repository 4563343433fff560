//! Some lines of a routine as a problem of their own, with the states in which they were entered.

use std::ops::Range;

use cyclescope_m6809::{Flow, Registers};
use fastrand::Rng;

use crate::code::layout::Layout;
use crate::code::line::{Arg, Label, Line, Op, condition};
use crate::code::routine::Routine;
use crate::rules::loops::is_entered_within;
use crate::testing::sandbox::{EXITS_OFFSET, Memory};
use crate::testing::tester::Tester;
use crate::testing::trial::{Source, Trial};
use crate::testing::view::View;

/// Gathering its trials may run about this many instructions.
const GATHERING_STEPS: u64 = 150_000;

pub(crate) struct Stretch {
    pub(crate) range: Range<usize>,
    /// Its lines, in which a branch to the rest of the routine goes to an address of `exits`.
    pub(crate) lines: Vec<Line>,
    pub(crate) trials: Vec<Trial>,
    /// The first is the line after it, and the others are these labels.
    exits: Vec<Label>,
    first_exit: u16,
    layout: Layout,
}

impl Stretch {
    /// Fails if the lines can be entered in the middle, make calls, or reach hardware.
    pub(crate) fn new(
        view: &View,
        range: Range<usize>,
        tester: &mut Tester,
        count: usize,
        random: &mut Rng,
    ) -> Option<Self> {
        let own = view.lines.get(range.clone())?;
        let is_closed = |line: &Line| {
            !matches!(line.flow(), Flow::Call(_))
                && (line.target().is_some()
                    || !matches!(line.flow(), Flow::Jump(_) | Flow::Branch(_)))
        };
        (own.iter().all(is_closed)
            && view.lines[range.start - 1].falls_through()
            && !is_entered_within(view, &range))
        .then_some(())?;
        let first_exit = view.task.workspace + EXITS_OFFSET;
        let mut stretch = Self {
            range,
            lines: Vec::new(),
            trials: Vec::new(),
            exits: Vec::new(),
            first_exit,
            layout: Layout::default(),
        };
        for line in own {
            match line.target().filter(|&label| !stretch.range.contains(&view.index_of(label))) {
                Some(label)
                    if (stretch.range.end
                        ..view.instruction_from(stretch.range.end.min(view.lines.len() - 1)))
                        .contains(&view.index_of(label)) =>
                {
                    stretch.lines.push(line.with_arg(Arg::Extended(first_exit.into())));
                }
                Some(label) => {
                    stretch.exits.extend((!stretch.exits.contains(&label)).then_some(label));
                    let number = stretch.exits.iter().position(|&own| own == label)? as u16 + 1;
                    stretch.lines.push(line.with_arg(Arg::Extended((first_exit + number).into())));
                }
                None => stretch.lines.push(*line),
            }
        }
        let arrivals = stretch.arrivals(view, tester, count, random)?;
        stretch.load(&stretch.lines.clone(), tester)?;
        for (mut trial, parent) in arrivals {
            let parent = &tester.suite.trials[parent];
            tester.sandbox.record(&mut trial, 2 * parent.cycles + 200, None)?;
            trial.accesses.is_empty().then_some(())?;
            let exit = usize::from(trial.end.pc.wrapping_sub(first_exit));
            let label = stretch.exits.get(exit.wrapping_sub(1));
            let next = if exit == 0 {
                Some(stretch.range.end)
            } else {
                label.map(|&own| view.index_of(own))
            };
            trial.compared = next.map_or(parent.compared, |own| view.live.before[own]);
            for (address, expected) in trial.results.iter_mut().filter(|_| next.is_none()) {
                expected.take_if(|_| parent.results.contains(&(*address, None)));
            }
            stretch.trials.push(trial);
        }
        (!stretch.trials.is_empty()).then_some(stretch)
    }

    /// States at its first line, each with the index of the trial that came there.
    fn arrivals(
        &self,
        view: &View,
        tester: &mut Tester,
        count: usize,
        random: &mut Rng,
    ) -> Option<Vec<(Trial, usize)>> {
        let (suite, first, mut arrivals) =
            (tester.suite, view.instruction_from(self.range.start), Vec::new());
        let per_call = view.run_count(first).div_ceil(tester.quick.len());
        let others = Vec::from_iter((0..4 * count).map(|_| random.usize(..suite.trials.len())));
        let limit = tester.sandbox.work + GATHERING_STEPS;
        tester.load(view.routine)?;
        for index in tester.quick.clone().into_iter().chain(others) {
            let (parent, mut previous) = (&suite.trials[index], usize::MAX);
            let mut watcher = |line: usize, registers: &Registers, memory: &Memory| {
                let is_arrival = line == first && !self.range.contains(&previous);
                if is_arrival && random.usize(..per_call.max(1)) < 3 {
                    let addresses = parent.inputs.iter().chain(&memory.journal).map(|own| own.0);
                    let inputs = addresses.map(|at| (at, memory.bytes[usize::from(at)])).collect();
                    let entry = Registers { pc: view.task.workspace, ..*registers };
                    arrivals.push((
                        Trial { entry, inputs, source: Source::Stretch, ..Trial::default() },
                        index,
                    ));
                }
                previous = line;
            };
            tester.run(parent, Some(&mut watcher));
            if arrivals.len() >= count || tester.sandbox.work > limit {
                break;
            }
        }
        tester.sandbox.work += arrivals.iter().map(|own| own.0.inputs.len() as u64).sum::<u64>();
        Some(arrivals)
    }

    /// Puts other lines for it in the sandbox, and gives their size.
    pub(crate) fn load(&mut self, lines: &[Line], tester: &mut Tester) -> Option<usize> {
        let lines = Vec::from_iter(lines.iter().copied().chain([Line::kept(self.first_exit, 0)]));
        self.layout.place_nowhere(&lines)?;
        tester.sandbox.load(&lines, &self.layout)?;
        Some(self.layout.bytes)
    }

    /// The operands by which it can be left.
    pub(crate) fn exit_operands(&self) -> impl Iterator<Item = Arg> + use<> {
        (self.first_exit..=self.first_exit + self.exits.len() as u16)
            .map(|own| Arg::Extended(own.into()))
    }

    pub(crate) fn always_falls_through(&self) -> bool {
        self.trials.iter().all(|trial| trial.end.pc == self.first_exit)
    }

    /// Whether every trial leaves it at its end, and has written nothing.
    pub(crate) fn only_computes(&self) -> bool {
        self.always_falls_through() && self.trials.iter().all(|trial| trial.results.is_empty())
    }

    pub(crate) fn is_passed_by(&mut self, lines: &[Line], tester: &mut Tester) -> bool {
        self.load(lines, tester).is_some()
            && self.trials.iter().all(|trial| {
                tester.sandbox.run(trial, 2 * trial.cycles + 200, None);
                tester.sandbox.errors(trial) == 0
            })
    }

    /// The routine with other lines in its place.
    pub(crate) fn replaced_by(&self, lines: &[Line], routine: &Routine) -> Routine {
        let end =
            lines.iter().chain(&routine.lines).filter_map(Line::defined).max().unwrap_or(0) + 1;
        let restored = lines.iter().map(|line| match (line.op, line.arg) {
            (Op::Branch(condition::ALWAYS..), Arg::Extended(exit)) => {
                let label =
                    self.exits.get(usize::from(exit.number - self.first_exit).wrapping_sub(1));
                line.with_arg(Arg::Label(label.copied().unwrap_or(end)))
            }
            _ => *line,
        });
        routine.spliced(self.range.clone(), restored.chain([Line::label(end)]))
    }
}
