//! Expressions have the values that C gives them, and bad ones say why.

use cyclescope_expr::{Expr, Scope, State};
use cyclescope_m6809::Registers;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each byte of memory holds the low byte of its address.
struct Sample;

impl Scope for Sample {
    fn value(&self, name: &str) -> Option<i128> {
        [("Boxes", 0x40), ("y", 7), ("Y", 8), ("ship.x", 2)]
            .iter()
            .find(|s| s.0 == name)
            .map(|s| s.1)
    }

    fn advice(&self, _: &str) -> String {
        "look it up".into()
    }
}

impl State for Sample {
    fn registers(&self) -> Registers {
        Registers { a: 1, b: 2, cc: 0x01, x: 0x1234, y: 99, ..Registers::default() }
    }

    fn peek(&self, address: u16) -> u8 {
        address as u8
    }

    fn cycles(&self) -> u64 {
        500
    }
}

fn value(text: &str) -> Result<i128, String> {
    let expr = Expr::parse(text, &Sample).map_err(|error| error.to_string())?;
    expr.evaluate(&Sample).map_err(|error| error.to_string())
}

#[test]
fn values_are_cs() {
    for (text, expected) in [
        ("10 + $10 + 0x10 + %10", 44),
        ("2 + 3 * 4 - 10 / 3", 11),
        ("7 % 4 %10", 3),
        ("1 << 2 + 1", 8),
        ("1 | 2 & 4 ^ 8", 9),
        ("1 < 2 == 2 >= 2", 1),
        ("-7 / 2", -3),
        ("~0 + !5", -1),
        ("0 && 1 / 0 || 3", 1),
        ("A ? [1] : 2", 1),
        ("0 ? 1 : 0 ? 2 : 3", 3),
        ("1 << 100 >> 98", 4),
        ("D", 0x0102),
        ("x + cc.c + CC.Z", 0x1235),
        ("y + Y", 7 + 99),
        ("[Boxes + ship.x]:2", 0x4243),
        ("[[X]]:(1+2)", 0x343536),
        ("cycles", 500),
    ] {
        assert_eq!(value(text), Ok(expected), "{text}");
    }
}

#[test]
fn mistakes_are_named() {
    for (text, cause) in [
        ("", "expected a number, symbol or place at the end"),
        ("1 2", "expected an operator or the end at `2`"),
        ("(1", "expected `)`"),
        ("Bxoes", "unknown symbol `Bxoes`; look it up"),
        ("C000", "write 0xC000"),
        ("$G", "not a base-16 number"),
        ("[0]:0", "from 1 to 65536"),
        ("[$10000]", "65536 is not an address"),
        ("[$FFFF]:2", "run past $FFFF"),
        ("[0]:16", "too many for a number"),
        ("1/0", "division by zero"),
        ("1 << 127", "does not fit"),
        (&"(".repeat(100_000), "more than 500 terms"),
        (&"1+".repeat(100_000), "more than 500 terms"),
    ] {
        let error = value(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6809), ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn any_text_gives_a_value_or_a_one_line_error(text in r"[-+*/%<>=!&|^~?:()\[\]$0-9AXé. ]{0,16}") {
        if let Err(error) = value(&text) {
            prop_assert_eq!(error.lines().count(), 1);
        }
    }
}
