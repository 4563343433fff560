//! Writing one operand, with the size prefix that keeps its encoding.

use crate::instruction::{Base, Index, Instruction, Operand};

/// Gives an address its name, if it has one.
pub(crate) type Namer<'a> = dyn FnMut(u16) -> Option<String> + 'a;

impl Instruction {
    /// The operand in lwasm's dialect, under `setdp direct_page`. `name` is asked only about the
    /// one address that the operand holds.
    pub(crate) fn operand_text(&self, direct_page: u8, name: &mut Namer) -> String {
        match self.operand {
            Operand::None => String::new(),
            Operand::Byte(value @ 0..10) => format!("#{value}"),
            Operand::Byte(value) => format!("#${value:02X}"),
            Operand::Word(value) => format!("#{}", address(value, name)),
            Operand::Direct(low) => match name(u16::from_be_bytes([direct_page, low])) {
                Some(name) => format!("<{name}"),
                None => format!("<${low:02X}"),
            },
            Operand::Extended(target) => {
                let prefix = if target.to_be_bytes()[0] == direct_page { ">" } else { "" };
                format!("{prefix}{}", address(target, name))
            }
            Operand::Branch { offset, is_long } => self.relative_text(offset, is_long, name),
            Operand::List(bits) => {
                let other_stack = if self.mnemonic.ends_with('s') { "u" } else { "s" };
                let names = ["cc", "a", "b", "dp", "x", "y", other_stack, "pc"];
                let listed = (0..8).filter(|bit| bits >> bit & 1 != 0).map(|bit| names[bit]);
                Vec::from_iter(listed).join(",")
            }
            Operand::Pair(pair) => {
                let names = ["d", "x", "y", "u", "s", "pc", "?", "?", "a", "b", "cc", "dp"];
                let register = |code: u8| names.get(usize::from(code)).unwrap_or(&"?");
                format!("{},{}", register(pair >> 4), register(pair & 0x0F))
            }
            Operand::Indexed { base, index, is_indirect } => {
                let text = self.indexed_text(base, index, is_indirect, name);
                if is_indirect { format!("[{text}]") } else { text }
            }
        }
    }

    fn indexed_text(
        &self,
        base: Base,
        index: Index,
        is_indirect: bool,
        name: &mut Namer,
    ) -> String {
        let base = ["x", "y", "u", "s"][base as usize];
        match index {
            Index::Plain => format!(",{base}"),
            Index::Step(step @ ..0) => format!(",{}{base}", "-".repeat(step.unsigned_abs().into())),
            Index::Step(step) => format!(",{base}{}", "+".repeat(step.unsigned_abs().into())),
            Index::Accumulator(register) => format!("{register},{base}"),
            Index::Offset { offset, bits } => {
                let prefix = match (bits, offset) {
                    (8, 0) => "<",
                    (8, -16..16) if !is_indirect => "<",
                    (16, -128..128) => ">",
                    _ => "",
                };
                match offset {
                    -128..256 => format!("{prefix}{offset},{base}"),
                    _ => format!("{},{base}", address(offset.cast_unsigned(), name)),
                }
            }
            // Unprefixed, the size would depend on which side of the line the label is.
            Index::FromPc { offset, is_long } => {
                let prefix = if is_long { '>' } else { '<' };
                format!("{prefix}{},pcr", self.relative_text(offset, is_long, name))
            }
            Index::Absolute(target) => address(target, name),
            Index::Undefined => format!("?,{base}"),
        }
    }

    fn relative_text(&self, offset: i16, is_long: bool, name: &mut Namer) -> String {
        let distance = i32::from(offset) + self.length as i32;
        // The CPU wraps around memory, but an assembler finds such a short offset out of range.
        if is_long || u16::try_from(i32::from(self.address) + distance).is_ok() {
            address(self.relative(offset), name)
        } else {
            format!("*{distance:+}")
        }
    }
}

pub(crate) fn address(value: u16, name: &mut Namer) -> String {
    name(value).unwrap_or_else(|| format!("${value:04X}"))
}
