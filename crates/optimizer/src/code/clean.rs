//! Removing the lines that an edit has left with nothing to do.

use cyclescope_m6809::{Flag, Register};

use super::line::{Arg, Label, Line, Op};
use super::liveness::Liveness;
use super::routine::{Routine, label_indexes, successors};
use super::task::Task;

pub(crate) fn clean(routine: &mut Routine, task: &Task) {
    let lines = &mut routine.lines;
    loop {
        remove_unreached(lines, task);
        let (count, live) = (lines.len(), Liveness::of(lines, task));
        let is_needed = Vec::from_iter((0..count).map(|index| {
            let labels = lines[index + 1..].iter().map_while(Line::defined);
            let goes_to_next =
                lines[index].target().is_some_and(|own| { labels }.any(|it| it == own));
            let is_still = lines[index].advanced().is_some_and(|(pointer, by)| {
                let sets_zero = matches!(pointer, Register::X | Register::Y);
                by.number == 0 && !(sets_zero && live.after[index].overlaps(Flag::Z))
            });
            !(live.is_unused[index] || goes_to_next || is_still || lines[index].arg == Arg::List(0))
        }));
        let loses_branch =
            lines.iter().zip(&is_needed).any(|own| !own.1 && own.0.target().is_some());
        retain(lines, &is_needed);
        if !loses_branch {
            break;
        }
    }
    renumber_labels(lines, task);
    for (index, table) in routine.tables.iter_mut().enumerate().filter(|own| !own.1.is_empty()) {
        if !lines.iter().any(|line| task.table_of(line.arg) == Some(index)) {
            table.clear();
        }
    }
}

/// Labels that nothing branches to go too.
fn remove_unreached(lines: &mut Vec<Line>, task: &Task) {
    let labels = label_indexes(lines);
    let is_root =
        |line: &Line| line.is_kept() || line.defined().is_some_and(|own| task.is_entry(own));
    let mut pending = Vec::from_iter((0..lines.len()).filter(|&index| is_root(&lines[index])));
    let (mut is_reached, mut is_named) = (vec![false; lines.len()], vec![false; labels.len()]);
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            pending.extend(successors(lines, &labels, index));
            if let Some(named) =
                lines[index].target().and_then(|own| is_named.get_mut(usize::from(own)))
            {
                *named = true;
            }
        }
    }
    for (line, is_reached) in lines.iter().zip(&mut is_reached) {
        *is_reached &=
            line.defined().is_none_or(|own| task.is_entry(own) || is_named[usize::from(own)]);
    }
    retain(lines, &is_reached);
}

/// So routines that differ only in their labels are equal.
fn renumber_labels(lines: &mut [Line], task: &Task) {
    let mut numbers = Vec::from_iter(0..label_indexes(lines).len() as Label);
    let own = lines.iter().filter_map(Line::defined).filter(|&own| !task.is_entry(own));
    own.zip(task.entries.len() as Label..).for_each(|(old, new)| numbers[usize::from(old)] = new);
    for line in lines {
        if let (Op::Label(label), _) | (_, Arg::Label(label)) = (&mut line.op, &mut line.arg) {
            *label = numbers.get(usize::from(*label)).copied().unwrap_or(Label::MAX);
        }
    }
}

fn retain(lines: &mut Vec<Line>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    lines.retain(|_| is_kept.next() == Some(&true));
}
