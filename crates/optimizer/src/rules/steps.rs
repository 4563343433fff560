//! Choosing where a pointer moves, and so which offset or step each access gets.
//!
//! The real pointer may run ahead of the original's, or behind it, by its lead. The cheapest leads
//! are found line by line, keeping the best way to each. The lead is 0 wherever paths meet, and
//! wherever the pointer's own value is used.

use cyclescope_m6809::{Flag, Operation, Register};

use super::edit::Edit;
use crate::code::line::{Arg, Line, width};
use crate::code::value::Value;
use crate::testing::view::View;

/// The longest stretch that a branch may skip with a lead other than 0.
const MAX_SKIPPED: usize = 24;
/// How many accesses ahead a move looks, and how many ways are kept.
const LOOKAHEAD: usize = 10;
const MAX_WAYS: usize = 48;
const CYCLE: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Offsets alone, with each move as late as can be. Other rules find this easiest to read.
    Plain,
    Fast,
    Short,
}

/// What a line is to the pointer.
#[derive(Clone, Copy)]
enum Role {
    None,
    /// It adds a constant.
    Move(Value),
    /// It uses the address at an offset, and then adds a step. `line` does the same with an offset.
    Access {
        line: Line,
        offset: Value,
        step: i32,
        may_step: bool,
    },
    /// It needs a lead of 0.
    Exact,
    /// It loads a constant or an address, which can be chosen.
    Start,
    /// The pointer has no value that matters after it.
    Unused,
}

#[derive(Clone, Copy)]
struct Way {
    lead: Value,
    cost: u32,
    /// The latest of its changes.
    change: Option<usize>,
}

/// A line that a way puts at an index, after its earlier ones.
struct Change {
    index: usize,
    line: Option<Line>,
    earlier: Option<usize>,
}

struct Planner<'a> {
    view: &'a View<'a>,
    pointer: Register,
    style: Style,
    roles: Vec<Role>,
    changes: Vec<Change>,
}

pub(crate) fn plans(view: &View, edits: &mut Vec<Edit>) {
    for pointer in [Register::X, Register::U, Register::Y] {
        edits.extend(plan(view, pointer, Style::Fast));
        edits.extend(plan(view, pointer, Style::Short));
    }
}

pub(crate) fn plan(view: &View, pointer: Register, style: Style) -> Option<Edit> {
    let moves = |line: &Line| {
        line.arg.base() == Some(pointer) || line.listed().next().is_some() && line.writes(pointer)
    };
    view.lines.iter().any(moves).then_some(())?;
    let skipped = skipped_lines(view, pointer);
    let roles = (0..view.lines.len()).map(|index| role(view, index, pointer, &skipped)).collect();
    let mut planner = Planner { view, pointer, style, roles, changes: Vec::new() };
    let mut ways = vec![Way { lead: 0.into(), cost: 0, change: None }];
    for (index, &is_skipped) in skipped.iter().enumerate().take(view.lines.len()) {
        let may_move = index > 0
            && !is_skipped
            && view.lines[index - 1].falls_through()
            && (pointer == Register::U || !view.live.after[index - 1].overlaps(Flag::Z))
            && view.live.after[index - 1].overlaps(pointer);
        if may_move {
            planner.add_moves(index, &mut ways);
        }
        ways = planner.after_line(index, &ways, is_skipped);
        ways.sort_by_key(|way| (way.lead.number, way.cost));
        ways.dedup_by_key(|way| way.lead.number);
        if ways.len() > MAX_WAYS {
            ways.sort_by_key(|way| (way.lead.number != 0, way.cost));
            ways.truncate(MAX_WAYS);
        }
    }
    planner.edit(ways.iter().min_by_key(|way| way.cost)?)
}

/// The lines that a short forward branch passes over, up to its label, if the pointer stays there.
fn skipped_lines(view: &View, pointer: Register) -> Vec<bool> {
    let mut is_skipped = vec![false; view.lines.len()];
    let mut first_branches = vec![usize::MAX; view.labels.len()];
    let mut last_branches = vec![0; view.labels.len()];
    for (index, label) in
        view.lines.iter().enumerate().filter_map(|(at, own)| Some((at, usize::from(own.target()?))))
    {
        first_branches[label] = first_branches[label].min(index);
        last_branches[label] = index;
    }
    let mut start = 0;
    while start < view.lines.len() {
        let (mut end, mut index, mut is_closed) =
            (start, start, view.lines[start].target().is_some());
        while is_closed && index <= end {
            let line = &view.lines[index];
            let target = line.target().map(|own| view.index_of(own));
            end = end.max(target.filter(|&own| own <= start + MAX_SKIPPED).unwrap_or(0));
            is_closed = line.movement(pointer) == Some(0)
                && line.defined().is_none_or(|label| {
                    let own = usize::from(label);
                    !view.task.is_entry(label)
                        && first_branches[own] >= start
                        && last_branches[own] < index
                });
            index += 1;
        }
        if is_closed && end > start {
            is_skipped[start + 1..=end].fill(true);
            start = end;
        }
        start += 1;
    }
    is_skipped
}

fn role(view: &View, index: usize, pointer: Register, skipped: &[bool]) -> Role {
    let (line, live) = (view.lines[index], &view.live);
    let is_flag_read = |flags: &[Flag]| flags.iter().any(|&own| live.after[index].overlaps(own));
    let listed = Vec::from_iter(line.listed());
    let only = match listed[..] {
        [Register::A, Register::B] => Some(Register::D),
        [own @ (Register::A | Register::B | Register::X | Register::Y)] => Some(own),
        _ => None,
    };
    let only =
        only.filter(|_| pointer == Register::U && !is_flag_read(&[Flag::N, Flag::Z, Flag::V]));
    let access = |line: Line, offset: Value, step: i32| {
        let plain = Line { arg: Arg::offset(Register::S, 0), ..line };
        let may_step = line.is_access() && !line.is_indirect && !plain.writes(pointer);
        match plain.reads(pointer) || !line.is_plain() {
            true => Role::Exact,
            false => Role::Access { line, offset, step, may_step },
        }
    };
    match (line.operation(), line.arg, only) {
        _ if !live.before[index].overlaps(pointer) => {
            match (line.loaded(), line.operation(), line.arg) {
                _ if !live.after[index].overlaps(pointer)
                    || is_flag_read(&[Flag::N, Flag::Z])
                    || line.is_indirect =>
                {
                    Role::Unused
                }
                (Some(own), _, Arg::Immediate(_))
                | (_, Some(Operation::Lea(own)), Arg::Offset(..) | Arg::Relative(_))
                    if own == pointer =>
                {
                    Role::Start
                }
                _ => Role::Unused,
            }
        }
        (None, ..) => {
            let is_inside =
                line.target().map_or(line.defined().is_some() && skipped[index], |own| {
                    skipped[view.index_of(own)] && view.index_of(own) > index
                });
            let is_needed =
                line.target().is_none_or(|own| live.before[view.index_of(own)].overlaps(pointer));
            if is_inside || !is_needed { Role::None } else { Role::Exact }
        }
        (Some(Operation::Pull(Register::U)), _, Some(own)) => {
            access(Line::load(own, Arg::None).replacing(&line), 0.into(), width(own))
        }
        (Some(Operation::Push(Register::U)), _, Some(own)) => {
            access(Line::store(own, Arg::None).replacing(&line), (-width(own)).into(), -width(own))
        }
        (Some(Operation::Lea(own)), Arg::Offset(base, by), _)
            if own == pointer && base == pointer && !line.is_indirect =>
        {
            let sets_flag = pointer != Register::U && is_flag_read(&[Flag::Z]);
            if sets_flag { Role::Exact } else { Role::Move(by) }
        }
        (_, Arg::Offset(base, offset), _) if base == pointer => access(line, offset, 0),
        (_, Arg::Step(base, step), _) if base == pointer => {
            access(line, i32::from(step.min(0)).into(), step.into())
        }
        (Some(Operation::Abx), ..) => Role::None,
        (Some(Operation::Lea(own)), Arg::Sum(base, _), _)
            if own == pointer && base == pointer && !is_flag_read(&[Flag::Z]) =>
        {
            Role::None
        }
        _ if line.reads(pointer) || !line.is_plain() => Role::Exact,
        _ => Role::None,
    }
}

impl Planner<'_> {
    fn change(&mut self, way: Way, index: usize, line: Option<Line>) -> Way {
        self.changes.push(Change { index, line, earlier: way.change });
        Way { change: Some(self.changes.len() - 1), ..way }
    }

    fn cost(&self, cycles: u32, bytes: u32) -> u32 {
        match self.style {
            Style::Plain => 0,
            Style::Fast => CYCLE * cycles + 8 * bytes,
            Style::Short => CYCLE / 4 * cycles + CYCLE * bytes,
        }
    }

    fn offset_cost(&self, offset: Value) -> u32 {
        match offset.signed() {
            0 => 0,
            // A negative offset is no slower, but is harder to read.
            own @ -16..16 => self.cost(1, 0) + u32::from(own < 0 && self.style != Style::Plain),
            -128..128 => self.cost(1, 1),
            _ => self.cost(4, 2),
        }
    }

    /// The leads that would suit the lines from this one on.
    fn useful_leads(&self, index: usize) -> Vec<Value> {
        let (mut leads, mut moved, mut accesses) = (Vec::new(), Value::default(), 0);
        for role in &self.roles[index..] {
            match *role {
                Role::Move(by) => moved = moved + by,
                Role::Access { line, offset, step, .. } => {
                    if accesses < LOOKAHEAD && self.style != Style::Plain {
                        let reaches = if accesses == 0 {
                            &[0, 16, 128, -15, -127, 1 + i32::from(line.is_wide())][..]
                        } else {
                            &[0]
                        };
                        leads.extend(reaches.iter().map(|&reach| moved + offset + reach));
                    }
                    moved = moved + step;
                    accesses += 1;
                }
                Role::Exact => {
                    leads.push(moved);
                    break;
                }
                Role::Start | Role::Unused => break,
                Role::None => {}
            }
        }
        leads
    }

    fn add_moves(&mut self, index: usize, ways: &mut Vec<Way>) {
        // A move before a line that does nothing with the pointer could as well come after it.
        let can_wait = matches!(self.roles[index], Role::None | Role::Move(_))
            && self.view.lines[index].is_plain()
            && (self.pointer == Register::U || !self.view.live.after[index].overlaps(Flag::Z));
        let Some(&best) = ways.iter().min_by_key(|way| way.cost).filter(|_| !can_wait) else {
            return;
        };
        let lateness = (self.roles.len() - index) as u32 * u32::from(self.style == Style::Plain);
        for lead in self.useful_leads(index) {
            let by = lead - best.lead;
            let cost = best.cost + self.cost(4, 2) + self.offset_cost(by) + lateness;
            if !ways.iter().any(|way| way.lead == lead && way.cost <= cost) {
                ways.push(self.change(
                    Way { lead, cost, ..best },
                    index,
                    Some(Line::advance(self.pointer, by)),
                ));
            }
        }
    }

    fn after_line(&mut self, index: usize, ways: &[Way], is_skipped: bool) -> Vec<Way> {
        let (old, pointer, mut next) = (self.view.lines[index], self.pointer, Vec::new());
        let best = ways.iter().min_by_key(|way| way.cost).copied();
        match self.roles[index] {
            Role::None => next.extend(ways.iter().map(|&way| self.change(way, index, Some(old)))),
            Role::Move(by) => next.extend(
                ways.iter()
                    .map(|&way| self.change(Way { lead: way.lead - by, ..way }, index, None)),
            ),
            Role::Exact => {
                let exact = ways.iter().filter(|way| way.lead.number == 0);
                next.extend(
                    exact.map(|&way| self.change(Way { lead: 0.into(), ..way }, index, Some(old))),
                );
            }
            Role::Unused => next.extend(
                best.map(|way| self.change(Way { lead: 0.into(), ..way }, index, Some(old))),
            ),
            Role::Start => {
                for lead in self.useful_leads(index + 1).into_iter().chain([0.into()]) {
                    let (arg, cost) = match old.arg {
                        Arg::Offset(base, offset) => {
                            (Arg::Offset(base, offset + lead), self.offset_cost(offset + lead))
                        }
                        Arg::Relative(address) => (Arg::Relative(address + lead), 0),
                        arg => (Arg::Immediate(arg.value().unwrap_or_default() + lead), 0),
                    };
                    let cost = cost + u32::from(lead.number != 0);
                    next.extend(best.map(|way| {
                        self.change(
                            Way { lead, cost: way.cost + cost, ..way },
                            index,
                            Some(old.with_arg(arg)),
                        )
                    }));
                }
            }
            Role::Access { line, offset, step, may_step } => {
                let ends = Line { arg: Arg::offset(Register::S, 0), ..line }.writes(pointer);
                for &way in ways {
                    let (own, lead) =
                        (offset - way.lead, if ends { 0.into() } else { way.lead + -step });
                    let plain = Line { arg: Arg::Offset(pointer, own), ..line };
                    next.push(self.change(
                        Way { lead, cost: way.cost + self.offset_cost(own), ..way },
                        index,
                        Some(plain),
                    ));
                    let steps = match own.signed() {
                        _ if !may_step || is_skipped || self.style == Style::Plain => &[][..],
                        0 => &[1, 2],
                        -1 => &[-1],
                        -2 => &[-2],
                        _ => &[],
                    };
                    for &step in steps {
                        let (stepping, cycles) = self.stepping(index, line, step);
                        let way = Way {
                            lead: lead + i32::from(step),
                            cost: way.cost + self.cost(cycles, 0),
                            ..way
                        };
                        next.push(self.change(way, index, Some(stepping)));
                    }
                }
            }
        }
        next
    }

    /// An access that steps the pointer, and the cycles that it takes over one with no offset.
    fn stepping(&self, index: usize, line: Line, step: i8) -> (Line, u32) {
        let are_flags_read = [Flag::N, Flag::Z, Flag::V]
            .iter()
            .any(|&own| self.view.live.after[index].overlaps(own));
        let can_be_stack =
            self.pointer == Register::U && step.abs() == 2 && line.is_wide() && !are_flags_read;
        let cycles = |own: Register| if own == Register::Y { 1 } else { 2 };
        match (line.loaded(), line.stored()) {
            (Some(own), _) if can_be_stack && step > 0 => {
                (Line::pull(Register::U, [own]).replacing(&line), cycles(own))
            }
            (_, Some(own)) if can_be_stack && step < 0 => {
                (Line::push(Register::U, [own]).replacing(&line), cycles(own))
            }
            _ => (line.with_arg(Arg::Step(self.pointer, step)), 1 + u32::from(step.unsigned_abs())),
        }
    }

    fn edit(&self, way: &Way) -> Option<Edit> {
        let mut lines = vec![Vec::new(); self.roles.len()];
        for change in std::iter::successors(way.change, |&own| self.changes[own].earlier) {
            let Change { index, line, .. } = self.changes[change];
            lines[index].splice(..0, line);
        }
        // A move takes the comment of the one that it stands for.
        let mut comments = (0..lines.len()).filter(|&at| matches!(self.roles[at], Role::Move(_)));
        for (index, own) in lines.iter_mut().enumerate() {
            if let Some(line) = own
                .first_mut()
                .filter(|line| line.advanced().is_some() && **line != self.view.lines[index])
            {
                line.origin = comments.next().and_then(|at| self.view.lines[at].origin);
            }
        }
        let changed = lines
            .into_iter()
            .enumerate()
            .filter(|(index, own)| own[..] != self.view.lines[*index..=*index]);
        Some(Edit(changed.collect())).filter(|edit| !edit.0.is_empty())
    }
}
