//! The stated inputs: which can be worked with, and how expressions read them.

use cyclescope_expr::{BinaryOperator, Expr, Place};
use cyclescope_m6809::{Register, RegisterSet};

use crate::{CompareError, Comparison, Contender};

const MAX_BITS: usize = 120;

/// Refuses what the rest of the module could not work with.
pub(crate) fn check(comparison: &Comparison) -> Result<(), CompareError> {
    let Comparison { contenders, inputs, outputs, .. } = comparison;
    let first = contenders.first().ok_or(CompareError::Unfit("name a routine".into()))?;
    if comparison.is_timed && comparison.ignores_hardware {
        let cause = "--timed compares the accesses that --ignore hardware leaves out; use only one";
        return Err(CompareError::Unfit(cause.into()));
    }
    if ![0, first.call.exits.len() + 1].contains(&comparison.unread.len()) {
        return Err(first.unfit("say what is unread for each exit, and then for the return"));
    }
    for own in contenders {
        if (own.inputs.len(), own.outputs.len()) != (inputs.len(), outputs.len())
            || own.expected.iter().any(|(output, _)| *output >= outputs.len())
        {
            return Err(own.unfit("give it a place for each input and output"));
        }
        for ((name, range), place) in inputs.iter().zip(&own.inputs) {
            let (bits, low, high) = (place.bits(), *range.start(), *range.end());
            let cause = if matches!(place, Place::Register(Register::S | Register::Pc)) {
                "cannot vary; use --set".into()
            } else if bits > MAX_BITS {
                "has over 15 bytes; split it into several inputs".into()
            } else if low > high {
                "has an empty range; write LOW..=HIGH".into()
            } else if low < -(1 << (bits - 1)) || high >= 1 << bits || high - low >= 1 << bits {
                format!("has a range that does not fit {bits} bits; narrow it")
            } else {
                continue;
            };
            return Err(own.unfit(format!("{name} {cause}")));
        }
        if let Some([left, right]) = overlap(&own.inputs).map(|pair| pair.map(|at| &inputs[at].0)) {
            return Err(own.unfit(format!("the inputs {left} and {right} overlap; vary only one")));
        }
        for ((name, place), firsts) in outputs.iter().zip(&own.outputs).zip(&first.outputs) {
            if place.bits().max(firsts.bits()) > MAX_BITS && place.bits() != firsts.bits() {
                return Err(own.unfit(format!("give the block {name} one length everywhere")));
            }
        }
    }
    Ok(())
}

/// The indices of two places that always share a bit.
fn overlap(places: &[Place]) -> Option<[usize; 2]> {
    let mut spans = Vec::new();
    let mut registers = Vec::<(RegisterSet, usize)>::new();
    for (index, place) in places.iter().enumerate() {
        let own = match place {
            Place::Register(register) => RegisterSet::from(*register),
            Place::Flag(flag) => RegisterSet::from(*flag),
            Place::Memory(address, length) => {
                let (base, offset) = base_and_offset(address);
                spans.push((format!("{base:?}"), offset, *length as i128, index));
                continue;
            }
            _ => continue,
        };
        if let Some(&(_, earlier)) = registers.iter().find(|(other, _)| other.overlaps(own)) {
            return Some([earlier, index]);
        }
        registers.push((own, index));
    }
    spans.sort();
    spans.windows(2).find_map(|pair| {
        let [(base, start, length, left), (other_base, next, _, right)] = pair else { return None };
        (base == other_base && start + length > *next)
            .then_some([*left.min(right), *left.max(right)])
    })
}

/// An address as something that varies, if anything does, and a constant that is added to it.
fn base_and_offset(address: &Expr) -> (Option<&Expr>, i128) {
    match (address.constant(), address) {
        (Some(constant), _) => (None, constant),
        (
            _,
            Expr::Binary(operator @ (BinaryOperator::Add | BinaryOperator::Subtract), operands),
        ) => {
            let Some(added) = operands[1].constant() else { return (Some(address), 0) };
            let added = if *operator == BinaryOperator::Add { added } else { added.wrapping_neg() };
            let (base, offset) = base_and_offset(&operands[0]);
            (base, offset.saturating_add(added).clamp(-1 << 64, 1 << 64))
        }
        _ => (Some(address), 0),
    }
}

/// Makes every expression read an input whose range has negative values as that value, and not as
/// the bits that hold it.
pub(crate) fn read_as_signed(comparison: &mut Comparison) {
    for (index, contender) in comparison.contenders.iter_mut().enumerate() {
        let lows = comparison.inputs.iter().map(|(_, range)| *range.start());
        let signed = contender.inputs.iter().cloned().zip(lows).filter(|(_, low)| *low < 0);
        let signed = Vec::from_iter(signed);
        if signed.is_empty() {
            continue;
        }
        let assumptions = comparison.assumptions.iter_mut().filter(|_| index == 0);
        let Contender { call, inputs, outputs, expected, ignored, .. } = contender;
        let mut exprs = Vec::from_iter(assumptions.chain(expected.iter_mut().map(|(_, own)| own)));
        let mut places = Vec::from_iter(inputs.iter_mut().chain(outputs).chain(ignored));
        for set in &mut call.assignments {
            exprs.push(&mut set.value);
            places.push(&mut set.place);
        }
        exprs.extend(places.into_iter().filter_map(|place| match place {
            Place::Memory(address, _) => Some(&mut **address),
            _ => None,
        }));
        exprs.into_iter().for_each(|expr| extend_signs(expr, &signed));
    }
}

fn extend_signs(expr: &mut Expr, signed: &[(Place, i128)]) {
    let input = signed.iter().find(|(place, _)| matches!(expr, Expr::Place(own) if own == place));
    let operands = match expr {
        Expr::Place(Place::Memory(operand, _)) | Expr::Unary(_, operand) => {
            std::slice::from_mut(&mut **operand)
        }
        Expr::Binary(_, operands) => &mut operands[..],
        Expr::Conditional(operands) => &mut operands[..],
        _ => &mut [],
    };
    operands.iter_mut().for_each(|operand| extend_signs(operand, signed));
    if let Some((place, low)) = input {
        let apply =
            |operator, left, right| Expr::Binary(operator, [left, Expr::Number(right)].into());
        let above_low = apply(BinaryOperator::Subtract, expr.clone(), *low);
        let wrapped = apply(BinaryOperator::BitAnd, above_low, (1 << place.bits()) - 1);
        *expr = apply(BinaryOperator::Add, wrapped, *low);
    }
}
