//! Which lines of an lwasm listing were assembled.
//!
//! lwasm prints an address beside every label, even in a false branch or a macro's definition.
//! Nothing marks such lines, so each branch is judged by what its other lines show.

use super::rows::Row;
use super::values::{Lookup, evaluate};

const OPENERS: [&str; 14] = [
    "if", "ifne", "ifeq", "ifgt", "ifge", "iflt", "ifle", "ifdef", "ifndef", "ifstr", "ifpragma",
    "ifopt", "ifp1", "ifp2",
];
/// How many rows are searched for the address after a reservation.
const MAX_LOOK_AHEAD: usize = 200;

/// The lines from an `if` or an `else` to the next `else` or `endc`.
struct Branch {
    parent: usize,
    /// The other branch of the same `if`.
    other: Option<usize>,
    /// Whether the branch's own lines show that it was assembled.
    shown: Option<bool>,
    /// Whether the branch's condition holds, going by the values in the listing.
    condition: Option<bool>,
}

/// The branch that holds the whole listing.
const TOP: usize = 0;

/// For each row: whether it was assembled, or `None` if the listing does not tell.
/// `is_instruction` knows the mnemonics, and `constant` the values of the equates.
pub(super) fn assembled(
    rows: &[Row],
    is_instruction: &dyn Fn(&str) -> bool,
    constant: Lookup,
) -> Vec<Option<bool>> {
    let mut branches =
        vec![Branch { parent: TOP, other: None, shown: Some(true), condition: None }];
    let mut current = TOP;
    let mut is_in_macro = false;
    // Each row's branch, and what the row itself shows.
    let mut judged = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        is_in_macro |= matches!(row.operation.as_str(), "macro" | "macr");
        // A listing may leave out the `endm`.
        is_in_macro &= row.bytes.is_empty();
        if is_in_macro {
            is_in_macro = row.operation != "endm";
            judged.push((current, Some(false)));
            continue;
        }
        let parent = branches[current].parent;
        let condition = branches[current].condition;
        match row.operation.as_str() {
            "endc" | "endif" => current = parent,
            "else" if current != TOP => {
                let condition = condition.map(|holds| !holds);
                branches[current].other = Some(branches.len());
                branches.push(Branch { parent, other: Some(current), shown: None, condition });
                current = branches.len() - 1;
            }
            operation if OPENERS.contains(&operation) => {
                let condition = holds(row, constant);
                branches.push(Branch { parent: current, other: None, shown: None, condition });
                current = branches.len() - 1;
            }
            _ => {}
        }
        let shown = shown_by(row, &rows[index + 1..], is_instruction, constant);
        // A row with bytes was assembled, whatever its branch says: a listing may leave out an
        // `endc`.
        branches[current].shown = branches[current].shown.max(shown);
        judged.push((current, shown));
    }
    let verdicts = verdicts(branches);
    judged.into_iter().map(|(branch, shown)| shown.or(verdicts[branch])).collect()
}

fn verdicts(mut branches: Vec<Branch>) -> Vec<Option<bool>> {
    // A parent comes before its children.
    for index in (0..branches.len()).rev() {
        if branches[index].shown == Some(true) {
            let parent = branches[index].parent;
            branches[parent].shown = Some(true);
        }
    }
    let mut verdicts = vec![Some(true)];
    for branch in &branches[1..] {
        let by_other = branch.other.and_then(|other| branches[other].shown).map(|held| !held);
        let within_parent = match (verdicts[branch.parent], by_other.or(branch.condition)) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (parent, own) => parent.and(own),
        };
        verdicts.push(branch.shown.or(within_parent));
    }
    verdicts
}

/// A listing does not show what the command line defined, so it cannot settle an `ifdef`.
fn holds(row: &Row, constant: Lookup) -> Option<bool> {
    let value = evaluate(row.operand, constant)?;
    match row.operation.as_str() {
        "if" | "ifne" => Some(value != 0),
        "ifeq" => Some(value == 0),
        "ifgt" => Some(value > 0),
        "ifge" => Some(value >= 0),
        "iflt" => Some(value < 0),
        "ifle" => Some(value <= 0),
        _ => None,
    }
}

/// Whether a row alone shows that it was assembled, or that it was not.
fn shown_by(
    row: &Row,
    later: &[Row],
    is_instruction: &dyn Fn(&str) -> bool,
    constant: Lookup,
) -> Option<bool> {
    if !row.bytes.is_empty() || row.is_constant || (row.value.is_some() && row.label.is_none()) {
        return Some(true);
    }
    match row.operation.as_str() {
        "equ" | "set" | "=" | "fcb" | "fdb" | "fqb" | "fcn" => Some(false),
        operation if is_instruction(operation) => Some(false),
        _ => {
            // A reservation that was assembled moves the address on.
            let size = row.reserved_size(constant).filter(|&size| size > 0)?;
            let next = later
                .iter()
                .take(MAX_LOOK_AHEAD)
                .take_while(|next| !matches!(next.operation.as_str(), "org" | "reorg"))
                .find_map(|next| next.value.filter(|_| !next.is_constant))?;
            match usize::try_from(next.wrapping_sub(row.value?)) {
                Ok(0) => Some(false),
                Ok(step) if step == size => Some(true),
                _ => None,
            }
        }
    }
}
