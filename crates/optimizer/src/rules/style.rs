//! Undoing the changes that gained nothing, so that the result reads like the user's own code.

use super::edit::Edit;
use crate::code::line::{Arg, Line};
use crate::code::readability::is_out_of_order;
use crate::testing::view::View;

pub(crate) fn restorations(view: &View, edits: &mut Vec<Edit>) {
    for (index, line) in view.lines.iter().enumerate().filter(|own| own.1.defined().is_none()) {
        if let Some(original) = line.origin.map(|own| view.task.origins[usize::from(own)]) {
            if original.op != line.op
                && matches!(original.arg, Arg::None) == matches!(line.arg, Arg::None)
            {
                edits.push(Edit::of(index, [Line { op: original.op, ..*line }]));
            }
        } else if let Some(same) = view
            .task
            .origins
            .iter()
            .find(|own| own.op == line.op && (own.arg == line.arg || line.target().is_some()))
        {
            let is_taken =
                view.lines.iter().any(|own| own.defined().is_none() && own.origin == same.origin);
            edits.extend((!is_taken).then(|| Edit::of(index, [line.replacing(same)])));
        }
        if let Some(next) = view.lines.get(index + 1).filter(|next| is_out_of_order(line, next)) {
            edits.push(Edit(vec![(index, vec![*next]), (index + 1, vec![*line])]));
        }
    }
}
