//! What a collision routine decided, in words and as a colour.

use egui::Color32;

use super::widgets::{CHANGED, FAINT, GAIN, TROUBLE};
use crate::collisions::CheckCall;

pub(super) fn colour(call: &CheckCall) -> Color32 {
    match call.end {
        None => CHANGED,
        Some(_) if call.is_hit => TROUBLE,
        Some(_) => GAIN,
    }
}

pub(super) fn of_one(call: &CheckCall) -> String {
    match (call.end, call.is_hit, call.separating_gap()) {
        (None, ..) => "under way".into(),
        (_, true, _) => "hit".into(),
        (_, _, Some(gap)) => format!("miss, by test {}", gap + 1),
        _ => "miss".into(),
    }
}

/// For all of one routine's calls in a field.
pub(super) fn of_all(calls: &[&CheckCall]) -> (String, Color32) {
    let hits = calls.iter().filter(|own| own.is_hit).count();
    match calls {
        [] => ("not called".into(), FAINT),
        [.., last] if calls.len() == 1 || last.end.is_none() => (of_one(last), colour(last)),
        _ if hits == 0 => ("all miss".into(), GAIN),
        _ => (format!("{hits} hit{}", if hits == 1 { "" } else { "s" }), TROUBLE),
    }
}
