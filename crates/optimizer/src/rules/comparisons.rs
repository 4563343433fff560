//! Several tests that one test can do.

use cyclescope_m6809::{Binary, Operation, Register};
use fastrand::Rng;

use super::edit::{Edit, Rewrite};
use crate::code::line::condition::{self, CARRY_CLEAR, CARRY_SET, EQUAL, HIGHER, LOWER_OR_SAME};
use crate::code::line::{Arg, Line};
use crate::testing::view::View;

/// A value lies between two bounds if its distance above the lower is less than theirs.
pub(crate) fn ranges(view: &View, edits: &mut Vec<Edit>) {
    for (index, lines) in view.lines.windows(4).enumerate() {
        let bound = |at: usize| {
            Some((lines[at].compared()?, lines[at].immediate()?, lines[at + 1].condition()?))
        };
        let (Some((register, first, _)), Some((other, second, _))) = (bound(0), bound(2)) else {
            continue;
        };
        if register != other || !matches!(register, Register::A | Register::B | Register::D) {
            continue;
        }
        let fitted = |value: crate::code::value::Value| {
            Arg::Immediate(if register.is_wide() { value } else { value.low_byte() })
        };
        for [low, high] in [[first, second], [second, first]] {
            for (low, high) in [(low, high + 1), (low, high), (low + 1, high + 1), (low + 1, high)]
            {
                for condition in [CARRY_CLEAR, CARRY_SET] {
                    let tests = [
                        Line::subtract(register, fitted(low)),
                        lines[2].with_arg(fitted(high - low)),
                    ];
                    let branch = Line::branch(condition, lines[3].arg).replacing(&lines[3]);
                    edits.push(Edit::of_range(index..index + 4, tests.into_iter().chain([branch])));
                }
            }
        }
    }
}

/// Two words that are compared a byte at a time.
pub(crate) fn words(view: &View, edits: &mut Vec<Edit>) {
    let is_test = |line: &Line| {
        line.condition().is_some()
            || line.loaded().or(line.compared()).is_some_and(|own| !own.is_wide())
    };
    for (index, pair) in view.lines.windows(2).enumerate() {
        if pair[0].loaded().is_none()
            || pair[0].loaded() != pair[1].compared()
            || !is_test(&pair[0])
        {
            continue;
        }
        let tests = view.lines[index..].iter().take(9).take_while(|own| is_test(own)).count();
        let is_other_half = |&at: &usize| {
            view.lines[at].loaded().is_some()
                && matches!(view.lines[at].arg, arg if [-1, 1].iter().any(|&by| pair[0].arg.moved(by) == Some(arg)))
        };
        let Some(second) = (index + 2..(index + tests).saturating_sub(2)).find(is_other_half)
        else {
            continue;
        };
        let [high, low] = if pair[0].arg.moved(1) == Some(view.lines[second].arg) {
            [index, second]
        } else {
            [second, index]
        };
        let operand = match [high, low].map(|at| view.lines[at + 1].immediate()) {
            [Some(high), Some(low)] => Arg::Immediate(high * 256 + low),
            _ => view.lines[high + 1].arg,
        };
        let words =
            [Line::load(Register::D, view.lines[high].arg), Line::compare(Register::D, operand)];
        for branch in view.lines[index..second + 3].iter().filter(|own| own.condition().is_some()) {
            for condition in condition::ALL {
                let lines = words.into_iter().chain([Line::branch(condition, branch.arg)]);
                edits.push(Edit::of_range(index..second + 3, lines));
            }
        }
    }
}

/// Two intervals are tested for a gap on each side. One subtraction tells which starts first, and
/// then only that one's length matters.
pub(crate) fn intervals(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let is_gap_test = |lines: &[Line]| {
        let register = lines[0].loaded()?;
        let adds =
            matches!(lines[1].operation()?, Operation::Binary(Binary::Add, _) | Operation::AddD);
        (adds && lines[2].compared() == Some(register)).then_some(())?;
        lines[3].condition().filter(|own| [CARRY_SET, LOWER_OR_SAME].contains(own))
    };
    let starts = view.lines.windows(8).enumerate().filter(|(_, lines)| {
        is_gap_test(lines).is_some()
            && is_gap_test(lines) == is_gap_test(&lines[4..])
            && lines[3].arg == lines[7].arg
    });
    let (index, lines) = random.choice(Vec::from_iter(starts))?;
    let (register, apart, may_touch) =
        (lines[0].loaded()?, lines[3].arg, is_gap_test(lines)? == CARRY_SET);
    let mut labels = view.routine.fresh_labels();
    let [earlier, overlapping] = [labels.fresh(), labels.fresh()];
    let mut new = vec![
        lines[0],
        Line::subtract(register, Arg::None).with_operand_of(&lines[2]),
        Line::branch(CARRY_SET, Arg::Label(earlier)),
        Line::compare(register, Arg::None).with_operand_of(&lines[5]),
        Line::branch(if may_touch { HIGHER } else { CARRY_CLEAR }, apart).replacing(&lines[7]),
        Line::jump(overlapping),
        Line::label(earlier),
        lines[1],
        Line::branch(CARRY_CLEAR, apart).replacing(&lines[3]),
    ];
    new.extend((!may_touch).then(|| Line::branch(EQUAL, apart)));
    new.push(Line::label(overlapping));
    Rewrite::new(
        view.routine.spliced(index..index + 8, new),
        "tested two intervals with one subtraction",
    )
}

/// The same as [`ranges`] for a value that is still needed, and so gets the bound added back.
pub(crate) fn restored_range(view: &View, random: &mut Rng) -> Option<Rewrite> {
    let mut edits = Vec::new();
    ranges(view, &mut edits);
    let mut edit = random.choice(edits)?;
    let lines = &mut edit.0[0].1;
    let &[subtraction, _, branch] = &lines[..] else { return None };
    let restore = match subtraction.operation()? {
        Operation::Binary(_, own) => Line::binary(Binary::Add, own, subtraction.arg),
        _ => Line::new(Operation::AddD, subtraction.arg),
    };
    let next = view.routine.fresh_labels().fresh();
    lines[2] = Line::branch(branch.condition()? ^ 1, Arg::Label(next));
    lines.extend([
        restore,
        Line::branch(condition::ALWAYS, branch.arg),
        Line::label(next),
        restore,
    ]);
    Rewrite::new(edit.applied_to(view.routine), "tested a range with one comparison")
}
