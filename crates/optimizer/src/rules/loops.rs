//! Finding loops, unrolling them, counting them more cheaply, and making one loop of two.

use std::ops::Range;

use cyclescope_m6809::Register::{self, A, B, D, S, U, X, Y};
use cyclescope_m6809::{Flag, Operation, RegisterSet, Unary};
use fastrand::Rng;

use super::edit::{Deed, Place, Rewrite};
use crate::code::line::condition::NOT_EQUAL;
use crate::code::line::{Arg, Label, Line};
use crate::code::routine::stack_levels;
use crate::code::value::Value;
use crate::testing::view::{Event, View, constant};

/// The most lines that unrolling may make.
const MAX_UNROLLED: usize = 700;

/// A label, and the last branch back to it.
#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub(crate) head: usize,
    pub(crate) back: usize,
}

/// The events of a loop, from entering it to leaving it at its end.
pub(crate) struct Visit<'a> {
    pub(crate) events: &'a [Event],
    pub(crate) passes: usize,
}

/// How a loop knows when to end.
#[derive(Clone, Copy)]
enum Control {
    /// It has one pass, and so needs none.
    None,
    Unchanged,
    Pointer(Register),
    Counter(Register),
    /// In the memory of the old counter, or on the stack. The accumulator sets it.
    Memory(Option<Arg>, Register),
}

impl Loop {
    pub(crate) fn all(view: &View) -> Vec<Self> {
        let mut loops = Vec::<Self>::new();
        for (back, line) in view.lines.iter().enumerate() {
            if let Some(head) =
                line.target().map(|own| view.index_of(own)).filter(|&own| own < back)
            {
                loops.retain(|own| own.head != head);
                loops.push(Self { head, back });
            }
        }
        loops.retain(|own| {
            own.head > 0 && own.back + 1 < view.lines.len() && view.run_count(own.back) > 0
        });
        loops
    }

    /// Its lines, without the label and the branch back.
    pub(crate) fn body(self) -> Range<usize> {
        self.head + 1..self.back
    }

    pub(crate) fn deed(self, words: &'static str, view: &View) -> Deed {
        Deed { words, place: Place::Label(view.lines[self.head].origin) }
    }

    pub(crate) fn visits<'a>(self, view: &'a View) -> Vec<Visit<'a>> {
        let (lines, first) = (self.head..=self.back, view.instruction_from(self.head));
        let is_same_visit = |own: &Event, next: &Event| {
            own.next.is_some() && lines.contains(&own.line) && lines.contains(&next.line)
        };
        let whole = view
            .events
            .chunk_by(is_same_visit)
            .filter(|events| events[0].line == first && events[events.len() - 1].line == self.back);
        let passes = |events: &[Event]| events.iter().filter(|own| own.line == self.back).count();
        whole.map(|events| Visit { events, passes: passes(events) }).collect()
    }

    /// The line that only counts the passes or tests for the end, and sets the flags for the branch.
    fn counting_line(self, view: &View) -> Option<usize> {
        let tested = view.lines[self.back].registers().0;
        let index = self.body().rfind(|&at| view.lines[at].writes(tested))?;
        let line = &view.lines[index];
        let changed = line.registers().1 & !RegisterSet::from(Register::Cc);
        let is_used = self.body().any(|at| {
            at != index
                && (view.lines[at].reads(changed)
                    || line.writes_operand() && view.lines[at].arg == line.arg)
        });
        Some(index).filter(|_| !is_used && !matches!(line.arg, Arg::Step(..)))
    }
}

impl Visit<'_> {
    pub(crate) fn first(&self, register: Register) -> u16 {
        self.events[0].before.get(register)
    }

    pub(crate) fn last(&self, register: Register) -> u16 {
        self.events[self.events.len() - 1].after.get(register)
    }
}

/// A register's value at the end of every visit, named after where it started.
pub(crate) fn last_value(view: &View, visits: &[Visit], register: Register) -> Option<Value> {
    let last = constant(visits.iter().map(|own| own.last(register)))?;
    match register {
        X | Y | U if last >= 0x100 => {
            Some(view.task.seen_address(visits[0].first(register))?.adjusted_to(last))
        }
        _ => Some(last.into()),
    }
}

/// The lines that give the loop's counters the values that it would have left in them.
pub(crate) fn last_values(
    view: &View,
    own: Loop,
    visits: &[Visit],
    registers: &[Register],
) -> Vec<Line> {
    let is_changed = |&&register: &&Register| own.body().any(|at| view.lines[at].writes(register));
    let load = |&register: &Register| {
        Some(Line::load(register, Arg::Immediate(last_value(view, visits, register)?)))
    };
    let mut lines = Vec::from_iter(registers.iter().filter(is_changed).filter_map(load));
    let counter = own.counting_line(view).filter(|&at| view.lines[at].writes_operand());
    if let Some(counter) = counter.map(|at| view.lines[at]) {
        lines.push(counter.with_operation(Operation::OnMemory(Unary::Clr)));
        let is_decrement = view.lines[own.back].condition() != Some(NOT_EQUAL);
        lines.extend(is_decrement.then_some(counter));
    }
    lines
}

/// A loop with a constant count gets some copies of its body, and perhaps another way to end.
pub(crate) fn unroll(view: &View, random: &mut Rng) -> Option<Rewrite> {
    recount(view, random, true)
}

/// The same, but each copy counts as before, and only the branches go.
pub(crate) fn repeat(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let own = random.choice(Loop::all(view))?;
    let count = constant(own.visits(view).iter().map(|visit| visit.passes))?;
    let (copies, mut labels) = (copies(view, own, count, random)?, view.routine.fresh_labels());
    let mut repeated = |times: usize| {
        Vec::from_iter((0..times).flat_map(|_| labels.copy(&view.lines[own.body()])))
    };
    let mut lines =
        [repeated(count % copies), vec![view.lines[own.head]], repeated(copies)].concat();
    lines.extend((count / copies > 1).then_some(view.lines[own.back]));
    Rewrite::new(
        view.routine.spliced(own.head..own.back + 1, lines),
        own.deed("unrolled the loop at {}", view),
    )
}

pub(crate) fn change_control(view: &View, random: &mut Rng) -> Option<Rewrite> {
    recount(view, random, false)
}

fn recount(view: &View, random: &mut Rng, unrolls: bool) -> Option<Rewrite> {
    let own = random.choice(Loop::all(view))?;
    let visits = own.visits(view);
    let count = constant(visits.iter().map(|visit| visit.passes))?;
    let copies = if unrolls { copies(view, own, count, random)? } else { 1 };
    let (passes, counting) = (count / copies, own.counting_line(view));
    let old_counter =
        counting.map(|at| view.lines[at]).filter(Line::writes_operand).map(|line| line.arg);
    let control = match random.u8(..8) {
        _ if passes == 1 => Control::None,
        0 if view.lines[counting?].compared().is_some() => Control::Unchanged,
        0..=3 => Control::Pointer(random.choice([X, X, U, Y])?),
        4..=6 => Control::Counter(random.choice([A, B, B, X, Y])?),
        _ => Control::Memory(old_counter, random.choice([A, B])?),
    };

    let mut labels = view.routine.fresh_labels();
    let mut body =
        Vec::from_iter(own.body().filter(|&at| Some(at) != counting).map(|at| view.lines[at]));
    if body.iter().any(Line::is_kept) {
        return None;
    }
    let mut lines = Vec::from_iter((0..count % copies).flat_map(|_| labels.copy(&body)));
    let again = Arg::Label(view.lines[own.head].defined()?);
    let number = Arg::number(passes as i32 & 0xFF);
    let (before, test, after) = match control {
        Control::None => (vec![], vec![], vec![]),
        Control::Unchanged => (vec![], vec![view.lines[counting?]], vec![]),
        Control::Pointer(pointer) => {
            (visits[0].first(pointer) != visits[0].last(pointer)).then_some(())?;
            (
                vec![],
                vec![Line::compare(pointer, Arg::Immediate(last_value(view, &visits, pointer)?))],
                vec![],
            )
        }
        Control::Counter(counter @ (X | Y)) => (
            vec![Line::load(counter, Arg::number(passes as i32))],
            vec![Line::advance(counter, -1)],
            vec![],
        ),
        Control::Counter(counter) => {
            (vec![Line::load(counter, number)], vec![Line::unary(Unary::Dec, counter)], vec![])
        }
        Control::Memory(Some(place), setter) => {
            let decrement = Line::new(Operation::OnMemory(Unary::Dec), place);
            (vec![Line::load(setter, number), Line::store(setter, place)], vec![decrement], vec![])
        }
        Control::Memory(None, setter) => {
            body = under_slot(view, own, 1)?
                .into_iter()
                .filter(|own| Some(own.0) != counting)
                .map(|own| own.1)
                .collect();
            let decrement = Line::new(Operation::OnMemory(Unary::Dec), Arg::offset(S, 0));
            (
                vec![Line::load(setter, number), Line::push(S, [setter])],
                vec![decrement],
                vec![Line::advance(S, 1)],
            )
        }
    };
    lines.extend(before);
    lines.push(view.lines[own.head]);
    (0..copies).for_each(|_| lines.extend(labels.copy(&body)));
    lines.extend(
        test.into_iter()
            .map(|line| Line { origin: counting.and_then(|at| view.lines[at].origin), ..line }),
    );
    match control {
        Control::None => {}
        Control::Unchanged => lines.push(view.lines[own.back]),
        _ => lines.push(Line::branch(NOT_EQUAL, again).replacing(&view.lines[own.back])),
    }
    lines.extend(after);
    let is_counter = |&own: &Register| {
        !body.iter().any(|line| {
            line.arg.base() == Some(own) && line.is_access()
                || line.listed().next().is_some() && line.writes(own)
        })
    };
    lines.extend(last_values(
        view,
        own,
        &visits,
        &Vec::from_iter([X, Y, U, A, B].into_iter().filter(is_counter)),
    ));
    lines.extend(last_flags(view, own, random));
    let words = match (copies, passes) {
        (1, _) => "found a cheaper way to end the loop at {}",
        _ => "unrolled the loop at {}",
    };
    Rewrite::new(view.routine.spliced(own.head..own.back + 1, lines), own.deed(words, view))
}

/// Sometimes, lines that set the flags as the loop's end always does.
pub(crate) fn last_flags(view: &View, own: Loop, random: &mut Rng) -> Vec<Line> {
    let live = view.live.before[own.back + 1]
        & RegisterSet::from_iter([Flag::N, Flag::Z, Flag::V, Flag::C]);
    let exits =
        || view.runs(own.back).filter(|run| run.next != Some(view.instruction_from(own.head)));
    let is_fixed = |&flag: &Flag| constant(exits().map(|run| run.after.flag(flag))).is_some();
    let fixed = RegisterSet::from_iter(live.each_flag().filter(is_fixed)).flag_bits();
    let Some(cc) = exits().next().map(|run| run.after.cc).filter(|_| fixed != 0 && random.bool())
    else {
        return Vec::new();
    };
    let masks = [(Operation::AndCc, !fixed | cc), (Operation::OrCc, fixed & cc)];
    masks.map(|(operation, mask)| Line::new(operation, Arg::number(u16::from(mask)))).into()
}

/// How many copies of its body to give a loop. What they come to once they are tidied is not known.
fn copies(view: &View, own: Loop, count: usize, random: &mut Rng) -> Option<usize> {
    let bytes: usize = own
        .body()
        .filter_map(|at| view.lines[at].instruction(false))
        .map(|it| usize::from(it.length))
        .sum();
    let most = count
        .min(MAX_UNROLLED / own.body().len().max(1))
        .min(1 + 4 * view.task.room.max_bytes / bytes.max(1));
    let fitting = (view.task.room.max_bytes / bytes.max(1)).max(2);
    let divisors = (2..=most).filter(|own| count.is_multiple_of(*own));
    match random.u8(..8) {
        0..=2 if most == count => Some(count),
        0 | 3 => random.choice(2..most.min(2 * fitting) + 1),
        4 => Some(2).filter(|_| most >= 2),
        _ => random.choice(Vec::from_iter(divisors.filter(|&own| own <= 3 * fitting))),
    }
}

/// A loop's body with its indexes, for when some more bytes have been pushed before the loop.
pub(crate) fn under_slot(view: &View, own: Loop, length: i32) -> Option<Vec<(usize, Line)>> {
    let levels = stack_levels(view.lines);
    let line = |index: usize| {
        let line = view.lines[index];
        Some(match line.arg {
            Arg::Offset(S, offset)
                if line.advanced().is_none()
                    && levels[index]? + i32::from(offset.signed()) >= levels[own.head]? =>
            {
                (index, Line { arg: Arg::Offset(S, offset + length), ..line })
            }
            _ => (index, line),
        })
    };
    own.body().map(line).collect()
}

/// Two loops with one count become one. The second's accesses follow the first's pointer, or keep
/// pointers of their own.
pub(crate) fn fuse(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let loops = Loop::all(view);
    let pairs = loops.windows(2).filter(|pair| {
        pair[0].back < pair[1].head && view.straight_from(pair[0].back + 1, 12).end == pair[1].head
    });
    let &[first, second] = random.choice(Vec::from_iter(pairs))? else { return None };
    let visits = [first, second].map(|own| own.visits(view));
    constant(visits.iter().flatten().map(|visit| visit.passes))?;
    let (own_visit, others_visit) = (visits[0].first()?, visits[1].first()?);
    let end =
        first.counting_line(view).filter(|&at| at + 1 == first.back).unwrap_or(first.back - 1);
    let leaders = Vec::from_iter(
        [X, U, Y]
            .into_iter()
            .filter(|&own| first.body().any(|at| view.lines[at].arg.base() == Some(own))),
    );
    let leader = random.choice(&leaders).copied()?;
    let pointers =
        own_visit.events.iter().filter(|run| run.line == end).map(|run| run.before.get(leader));

    let (mut added, mut dropped) = (Vec::new(), RegisterSet::NONE);
    let counting = second.counting_line(view);
    for (index, line) in
        second.body().filter(|&at| Some(at) != counting).map(|at| (at, view.lines[at]))
    {
        let runs = others_visit.events.iter().filter(|run| run.line == index);
        let offset = constant(
            runs.clone()
                .zip(pointers.clone())
                .map(|(run, pointer)| run.address.wrapping_sub(pointer)),
        );
        match (line.arg.base().filter(|&own| own != S), offset.filter(|_| runs.clone().count() > 1))
        {
            (Some(base), Some(_)) if line.advanced().is_some() => dropped |= base.into(),
            (Some(base), Some(offset)) => {
                let named = |address: u16| view.task.names.address(address);
                let distance = named(runs.clone().next()?.address) - named(own_visit.first(leader));
                added.push(line.with_arg(Arg::Offset(leader, distance.adjusted_to(offset))));
                dropped |= base.into();
            }
            _ => added.push(line),
        }
    }
    dropped |= counting.map_or(RegisterSet::NONE, |at| view.lines[at].registers().1);
    let dropped = Vec::from_iter([X, Y, U, A, B].into_iter().filter(|&own| dropped.overlaps(own)));
    let is_needed = |line: &&Line| {
        !dropped.iter().any(|&own| line.writes(own)) || line.writes(D) && random.bool()
    };
    let between =
        Vec::from_iter(view.lines[first.back + 1..second.head].iter().filter(is_needed).copied());
    let lines = [
        &between[..],
        &view.lines[first.head..end],
        &added,
        &view.lines[end..=first.back],
        &last_values(view, second, &visits[1], &dropped),
    ];
    let deed = second.deed("joined the loop at {} to the one before it", view);
    Rewrite::new(view.routine.spliced(first.head..second.back + 1, lines.concat()), deed)
}

/// Whether anything outside some lines branches to a label among them.
pub(crate) fn is_entered_within(view: &View, range: &Range<usize>) -> bool {
    let is_inside = |label: Label| range.contains(&view.index_of(label));
    view.lines.iter().enumerate().any(|(index, line)| match range.contains(&index) {
        true => line.defined().is_some_and(|own| view.task.is_entry(own)) || line.is_kept(),
        false => line.target().is_some_and(is_inside),
    })
}
