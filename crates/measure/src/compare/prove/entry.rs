//! One routine's state at its entry, for every input.

use std::collections::HashMap;
use std::rc::Rc;

use cyclescope_expr::{Expr, Place, State};

use super::variables::Variables;
use super::{Failure, Obstacle};
use crate::compare::caller::{Ground, Setting};
use crate::symbolic::{Base, Bit, Integer, Located, Memory, Registers, Scene, Snag, Source};

pub(super) struct Entry<'a> {
    pub(super) ground: &'a Ground<'a>,
    pub(super) registers: Registers,
    pub(super) memory: Memory,
    pub(super) outputs: Vec<Located>,
    pub(super) ignored: Vec<Located>,
    /// An output's index, and what it must hold.
    pub(super) expected: Vec<(usize, Integer)>,
}

impl<'a> Entry<'a> {
    pub(super) fn new(
        ground: &'a Ground<'a>,
        variables: &Variables,
        domain: &Bit,
    ) -> Result<Self, Failure> {
        let (space, flat) = (Rc::clone(&variables.space), &ground.flat);
        let base = Base {
            space,
            bytes: flat.bytes.clone().into(),
            pages: flat.pages,
            sources: HashMap::new(),
        };
        let (registers, memory) = (flat.registers.into(), Memory::new(base));
        let (outputs, ignored, expected) = Default::default();
        let mut entry = Self { ground, registers, memory, outputs, ignored, expected };
        let name = &ground.contender.name;
        for setting in &ground.settings {
            match *setting {
                Setting::Input(input, place) => {
                    let (value, byte) =
                        (|| variables.value(input), |index| variables.source(input, index));
                    let stored = entry
                        .scene()
                        .locate(place, domain)
                        .and_then(|to| entry.store(&to, &value, &byte, domain));
                    stored.map_err(|snag| {
                        Failure::of(snag, &format!("the place of an input of {name}"))
                    })?;
                }
                Setting::Fixed(set) => {
                    let failed = |snag| Failure::of(snag, &format!("--set {}", set.text));
                    if !entry.assign(&set.place, &set.value, domain).map_err(failed)? {
                        return Err(Obstacle::Beyond(format!(
                            "--set {} may not fit its place",
                            set.text
                        ))
                        .into());
                    }
                }
            }
        }
        Ok(entry)
    }

    pub(super) fn scene(&self) -> Scene<'_> {
        Scene {
            registers: &self.registers,
            memory: &self.memory,
            cycles: self.ground.flat.cycles(),
        }
    }

    pub(super) fn resolve_outputs(&mut self, domain: &Bit) -> Result<(), Failure> {
        let (contender, scene) = (self.ground.contender, self.scene());
        let failed = |snag| Failure::of(snag, &format!("an output of {}", contender.name));
        let locate = |places: &[Place]| -> Result<Vec<_>, _> {
            places.iter().map(|place| scene.locate(place, domain).map_err(failed)).collect()
        };
        let expected = contender.expected.iter();
        let expected = expected.map(|(output, expr)| Ok((*output, scene.evaluate(expr, domain)?)));
        let expected =
            expected.collect::<Result<_, _>>().map_err(|snag| Failure::of(snag, "an `expect`"))?;
        (self.outputs, self.ignored) = (locate(&contender.outputs)?, locate(&contender.ignored)?);
        self.expected = expected;
        Ok(())
    }

    /// Returns whether the value always fits.
    fn assign(&mut self, place: &Place, value: &Expr, domain: &Bit) -> Result<bool, Snag> {
        let (to, value) =
            (self.scene().locate(place, domain)?, self.scene().evaluate(value, domain)?);
        let fits = match to.bits() {
            bits @ ..127 => {
                !value.is_outside(-1 << (bits - 1), (1 << bits) - 1).and(domain).is_possible()
            }
            _ => true,
        };
        self.store(
            &to,
            &|| value.clone(),
            &|index| Source::Value(value.byte(index).into()),
            domain,
        )?;
        Ok(fits)
    }

    /// `byte` gives the value's bytes from the low end, so that those of an input can stay unread.
    fn store(
        &mut self,
        to: &Located,
        value: &dyn Fn() -> Integer,
        byte: &dyn Fn(usize) -> Source,
        domain: &Bit,
    ) -> Result<(), Snag> {
        match to {
            Located::Register(register) => self.registers.set(*register, value().word()),
            Located::Flag(flag) => self.registers.set_flag(*flag, value().is_nonzero()),
            Located::Memory(start, length) => {
                for offset in 0..*length {
                    self.memory.preset(
                        &start.plus(offset as u16),
                        byte(length - 1 - offset),
                        domain,
                    )?;
                }
            }
        }
        Ok(())
    }
}
