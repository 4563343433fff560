//! The directives that emit or reserve bytes.

use super::Lwasm;
use super::pragma::Pragma;
use crate::expression::Expression;
use crate::fault::Outcome;
use crate::program::{Action, Datum, Extent};
use crate::scanner::{Scanner, parse_digits};

#[derive(Clone, Copy)]
enum Ending {
    Plain,
    Zero,
    HighBit,
}

impl Lwasm<'_, '_> {
    /// Returns `None` if `name` is no such directive.
    pub(super) fn data(&mut self, name: &str, scanner: &mut Scanner) -> Outcome<Option<Action>> {
        Ok(Some(match name {
            "fcb" | ".db" | ".byte" => self.list(scanner, |value| Datum::BigEndian(value, 1))?,
            "fdb" | ".dw" | ".word" => self.list(scanner, |value| Datum::BigEndian(value, 2))?,
            "fqb" | ".quad" | ".4byte" => self.list(scanner, |value| Datum::BigEndian(value, 4))?,
            "fdbs" => self.list(scanner, Datum::SwappedWord)?,
            "fcc" | ".ascii" | ".str" => self.string(scanner, Ending::Plain)?,
            "fcn" | "fcz" | ".asciz" | ".strz" => self.string(scanner, Ending::Zero)?,
            "fcs" | ".ascis" | ".strs" => self.string(scanner, Ending::HighBit)?,
            "rmb" | ".ds" | ".blkb" | ".rs" => self.block(scanner, 1, None)?,
            "rmd" | "rmw" => self.block(scanner, 2, None)?,
            "rmq" => self.block(scanner, 4, None)?,
            "zmb" | "bsz" | "fzb" => self.zeros(scanner, 1)?,
            "zmd" => self.zeros(scanner, 2)?,
            "zmq" => self.zeros(scanner, 4)?,
            "fill" => {
                let value = self.expression(scanner)?;
                scanner.expect(",", "write `fill value,count`")?;
                self.block(scanner, 1, Some(value))?
            }
            "align" => {
                let extent = Extent::UpToMultipleOf(self.expression(scanner)?);
                let fill = if scanner.eat(",") {
                    self.expression(scanner)?
                } else {
                    self.program.constant(0)
                };
                Action::Block { extent, fill: Some(fill) }
            }
            _ => return Ok(None),
        }))
    }

    fn list(&mut self, scanner: &mut Scanner, datum: fn(Expression) -> Datum) -> Outcome<Action> {
        let mut data = vec![datum(self.expression(scanner)?)];
        while scanner.eat(",") {
            data.push(datum(self.expression(scanner)?));
        }
        Ok(Action::Data(data.into()))
    }

    fn block(
        &mut self,
        scanner: &mut Scanner,
        unit: u8,
        fill: Option<Expression>,
    ) -> Outcome<Action> {
        Ok(Action::Block { extent: Extent::Units(self.expression(scanner)?, unit), fill })
    }

    fn zeros(&mut self, scanner: &mut Scanner, unit: u8) -> Outcome<Action> {
        let zero = self.program.constant(0);
        self.block(scanner, unit, Some(zero))
    }

    fn string(&mut self, scanner: &mut Scanner, ending: Ending) -> Outcome<Action> {
        let start = *scanner;
        let delimiter =
            scanner.next().ok_or_else(|| start.expected("a string", "write it in quotes"))?;
        let mut bytes = Vec::new();
        loop {
            match scanner.next() {
                Some(byte) if byte == delimiter => break,
                Some(b'\\') if self.pragmas.has(Pragma::CEscapes) => bytes.push(escape(scanner)),
                Some(byte) => bytes.push(byte),
                None => return Err(scanner.unended_string(start)),
            }
        }
        match (ending, bytes.last_mut()) {
            (Ending::Zero, _) => bytes.push(0),
            (Ending::HighBit, Some(last)) => *last |= 0x80,
            _ => {}
        }
        if !self.pragmas.has(Pragma::M80Extensions) {
            return Ok(Action::Bytes(bytes.into()));
        }
        let mut data: Vec<_> = bytes.into_iter().map(Datum::Literal).collect();
        while scanner.eat(",") {
            data.push(Datum::BigEndian(self.expression(scanner)?, 1));
        }
        Ok(Action::Data(data.into()))
    }
}

/// The byte that a C escape stands for. The backslash has been read.
fn escape(scanner: &mut Scanner) -> u8 {
    let (radix, most) = if scanner.eat("x") { (16, 2) } else { (8, 3) };
    let rest = scanner.rest();
    let count =
        rest.iter().take(most).take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    if count > 0 || radix == 16 {
        scanner.position += count;
        return parse_digits(&rest[..count], radix).unwrap_or(0) as u8;
    }
    match scanner.next().unwrap_or(b'\\') {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0B,
        b'f' => 0x0C,
        b'r' => b'\r',
        other => other,
    }
}
