//! The user's symbols and expressions, and writing a value with them.

use super::value::{Name, NameKind, Value};

/// How far past one of the routine's own addresses another is still named after it.
const MAX_DISTANCE: u16 = 0x2000;

#[derive(Clone, Default)]
pub(crate) struct Names {
    all: Vec<Spelling>,
    /// The addresses that the routine names.
    own_addresses: Vec<Value>,
    /// The image's labels, in order, each with the end of the memory that it lies in.
    labels: Vec<(Value, usize)>,
}

#[derive(Clone)]
struct Spelling {
    text: String,
    number: i32,
    /// Whether only the low byte of its number is known.
    is_byte: bool,
}

/// How a number is used, which decides how it is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Byte,
    Word,
    Offset,
}

impl Names {
    pub(crate) fn add(&mut self, text: &str, number: i32, kind: NameKind, is_byte: bool) -> Value {
        let known = self.all.iter().position(|own| own.text == text && own.number == number);
        let index = known.unwrap_or_else(|| {
            self.all.push(Spelling { text: text.into(), number, is_byte });
            self.all.len() - 1
        });
        Value::named(Name { index: index as u16, kind }, number as u16)
    }

    pub(crate) fn note_own_address(&mut self, address: Value) {
        self.own_addresses.push(address);
    }

    /// Labels must be added in the order of their addresses.
    pub(crate) fn add_label(&mut self, text: &str, address: u16, end: usize) {
        let name = Name { index: self.all.len() as u16, kind: NameKind::Address };
        self.all.push(Spelling { text: text.into(), number: address.into(), is_byte: false });
        self.labels.push((Value::named(name, address), end));
    }

    pub(crate) fn text(&self, name: Name) -> &str {
        &self.all[usize::from(name.index)].text
    }

    /// An address, counted from the nearest name below it. The end of a table counts as its own.
    pub(crate) fn address(&self, address: u16) -> Value {
        let below = |limit: u16| {
            let count = self.labels.partition_point(|(label, _)| label.number <= limit);
            self.labels[..count].last().filter(|(_, end)| usize::from(address) <= *end)
        };
        let start = below(address.wrapping_sub(1)).map_or(0, |(label, _)| label.number);
        let reach = start.max(address.saturating_sub(MAX_DISTANCE))..=address;
        let own = self.own_addresses.iter().filter(|own| reach.contains(&own.number));
        let nearest = own.max_by_key(|own| own.number).or(below(address).map(|own| &own.0));
        nearest.map_or(address.into(), |name| name.adjusted_to(address))
    }

    /// With `is_plain`, only the names of addresses are used.
    pub(crate) fn spell(&self, value: Value, usage: Use, is_plain: bool) -> String {
        let is_usable = |&(name, factor): &(Name, i16)| {
            let is_known = !self.all[usize::from(name.index)].is_byte || usage == Use::Byte;
            name.kind == NameKind::Address || !is_plain && (is_known || factor % 256 == 0)
        };
        let mut terms = Vec::from_iter(value.terms().filter(is_usable));
        terms.sort_by_key(|&(_, factor)| factor < 0);
        let (mut text, mut rest) = (String::new(), i32::from(value.number));
        for &(name, factor) in &terms {
            let Spelling { text: own, number, .. } = &self.all[usize::from(name.index)];
            rest = rest.wrapping_sub(number.wrapping_mul(factor.into()));
            let is_simple = own.chars().all(|own| own.is_alphanumeric() || "_.@$?".contains(own));
            let is_alone = terms.len() == 1 && factor == 1 && remainder(rest, usage) == 0;
            text += match (factor < 0, text.is_empty()) {
                (true, _) => "-",
                (false, true) => "",
                (false, false) => "+",
            };
            let is_sum = factor == 1
                && own.chars().all(|own| own.is_alphanumeric() || "_.@$?+-*".contains(own))
                && !own.starts_with('-');
            text += &if is_simple || is_alone || is_sum { own.clone() } else { format!("({own})") };
            if factor.unsigned_abs() != 1 {
                text += &format!("*{}", factor.unsigned_abs());
            }
        }
        match (text.is_empty(), usage, remainder(rest, usage)) {
            (false, _, 0) => text,
            (false, _, rest) => format!("{text}{rest:+}"),
            (true, Use::Offset, offset @ -1024..1024) => offset.to_string(),
            _ if value.number < 100 => value.number.to_string(),
            (true, Use::Byte, _) => format!("${:02X}", value.number),
            _ => format!("${:04X}", value.number),
        }
    }
}

fn remainder(number: i32, usage: Use) -> i32 {
    if usage == Use::Byte { (number as i8).into() } else { (number as i16).into() }
}
