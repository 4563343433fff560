//! Following the entry's register values through one call, to see which are used and which kept.
//!
//! Moving a value is not using it, so a register that is only saved and restored raises no alarm.

use std::collections::BTreeMap;
use std::ops::Range;

use cyclescope_m6809::Register::{self, A, B, Cc, D, Dp, Pc, S, U, X, Y};
use cyclescope_m6809::{Mode, Opcode};

use super::sets::{FLAGS, RegisterSet, bits_of};

const C: u16 = 1;
const V: u16 = 2;
const Z: u16 = 4;
const N: u16 = 8;
const H: u16 = 0x20;
const NZV: u16 = N | Z | V;
const NZVC: u16 = NZV | C;
/// The flags that each pair of branches tests.
const CONDITIONS: [u16; 8] = [0, C | Z, C, Z, V, N, N | V, NZV];

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The registers whose entry values it holds; none for a value that the routine made.
    origin: RegisterSet,
    was_moved_on: bool,
}

pub(super) struct Origins {
    /// One for each bit of a [`RegisterSet`].
    registers: [Cell; 16],
    memory: BTreeMap<u16, Cell>,
    used: RegisterSet,
    /// Each address that was read before it was written, with the instruction that read it.
    pub(super) reads: BTreeMap<u16, u16>,
}

fn indices(set: RegisterSet) -> impl Iterator<Item = usize> {
    (0..16).filter(move |at| set >> at & 1 != 0)
}

/// The cells behind each of a register's bytes, high first.
fn bytes_of(register: Register) -> Vec<RegisterSet> {
    match register {
        D => vec![bits_of(A), bits_of(B)],
        _ => vec![bits_of(register); 1 + usize::from(register.is_wide())],
    }
}

/// The opcode at an address, and where its operand starts.
pub(super) fn decode(pc: u16, bytes: &[u8; 0x1_0000]) -> (Opcode, u16) {
    let byte = |offset| u16::from(bytes[usize::from(pc.wrapping_add(offset))]);
    match byte(0) {
        prefix @ (0x10 | 0x11) => (Opcode::decode(prefix << 8 | byte(1)), pc.wrapping_add(2)),
        code => (Opcode::decode(code), pc.wrapping_add(1)),
    }
}

impl Origins {
    pub(super) fn new() -> Self {
        let registers = std::array::from_fn(|at| Cell { origin: 1 << at, was_moved_on: false });
        Self { registers, memory: BTreeMap::new(), used: 0, reads: BTreeMap::new() }
    }

    /// The registers that no longer hold their entry values.
    pub(super) fn clobbered(&self) -> RegisterSet {
        let changed = indices(!bits_of(S)).filter(|&at| self.registers[at].origin != 1 << at);
        changed.fold(0, |set, at| set | 1 << at)
    }

    /// The registers that were computed with, or copied to somewhere that they stayed.
    pub(super) fn used(&self, dead_stack: &Range<u16>) -> RegisterSet {
        let stored = self.memory.iter().filter(|(address, _)| !dead_stack.contains(address));
        let copies = indices(self.clobbered()).map(|at| &self.registers[at]);
        let left = copies.chain(stored.map(|(_, cell)| cell)).filter(|cell| !cell.was_moved_on);
        left.fold(self.used, |set, cell| set | cell.origin)
    }

    /// Takes in the instruction that has just run, with its data accesses (true for a write).
    #[inline(never)]
    pub(super) fn follow(&mut self, pc: u16, bytes: &[u8; 0x1_0000], accesses: &[(u16, bool)]) {
        let (opcode, operand) = decode(pc, bytes);
        let (name, postbyte) = (opcode.mnemonic().unwrap_or(""), bytes[usize::from(operand)]);
        let (mut read, mut written) = (Vec::new(), Vec::new());
        for &(address, is_write) in accesses {
            if is_write {
                written.push(address);
            } else if let Some(cell) = self.memory.get_mut(&address) {
                cell.was_moved_on = true;
                read.push(cell.origin);
            } else {
                self.reads.entry(address).or_insert(pc);
                read.push(0);
            }
        }
        if opcode.mode() == Mode::Indexed {
            self.index(postbyte);
            if postbyte & 0x90 == 0x90 {
                read.drain(..read.len().min(2)).for_each(|origin| self.used |= origin);
            }
        }
        let target = |stem| name.strip_prefix(stem).and_then(Register::from_name);
        let mut stored = Vec::new();
        if let Some(register) = target("ld") {
            self.load(&bytes_of(register), &read);
            self.make(NZV);
        } else if let Some(register) = target("st") {
            stored = self.take(&bytes_of(register));
            self.make(NZV);
        } else if let Some(stack) = target("psh").or(target("pul")) {
            self.compute(bits_of(stack), bits_of(stack));
            let order = [Cc, A, B, Dp, X, Y, if stack == S { U } else { S }, Pc];
            let listed =
                Vec::from_iter(indices(postbyte.into()).flat_map(|at| bytes_of(order[at])));
            if name.starts_with("psh") {
                stored = self.take(&listed);
                stored.reverse();
            } else {
                self.load(&listed, &read);
            }
        } else if opcode.mode() == Mode::RegisterPair {
            let [from, to] = [postbyte >> 4, postbyte & 15]
                .map(|code| Register::from_code(code).map(bytes_of).unwrap_or_default());
            let back = (name == "exg").then(|| self.take(&to));
            let forth = self.take(&from);
            self.load(&to, &forth);
            back.inspect(|back| self.load(&from, back));
        } else {
            read.iter().for_each(|origin| self.used |= origin);
            let (uses, makes) = effects(opcode, name, postbyte);
            self.compute(uses, makes);
        }
        for (at, address) in written.into_iter().enumerate() {
            let origin = stored.get(at).copied().unwrap_or(0);
            self.memory.insert(address, Cell { origin, was_moved_on: false });
        }
    }

    fn index(&mut self, postbyte: u8) {
        let base = bits_of([X, Y, U, S][usize::from(postbyte >> 5 & 3)]);
        match postbyte & 0x8F {
            0x80..=0x83 => self.compute(base, base),
            0x85 => self.compute(base | bits_of(B), 0),
            0x86 => self.compute(base | bits_of(A), 0),
            0x8B => self.compute(base | bits_of(D), 0),
            0x8C..=0x8F => {}
            _ => self.compute(base, 0),
        }
    }

    fn compute(&mut self, uses: RegisterSet, makes: RegisterSet) {
        indices(uses).for_each(|at| self.used |= self.registers[at].origin);
        self.make(makes);
    }

    fn make(&mut self, set: RegisterSet) {
        indices(set).for_each(|at| self.registers[at] = Cell::default());
    }

    fn take(&mut self, bytes: &[RegisterSet]) -> Vec<RegisterSet> {
        let origin = |&set: &RegisterSet| {
            indices(set).fold(0, |origin, at| {
                self.registers[at].was_moved_on = true;
                origin | self.registers[at].origin
            })
        };
        bytes.iter().map(origin).collect()
    }

    fn load(&mut self, bytes: &[RegisterSet], origins: &[RegisterSet]) {
        bytes.iter().for_each(|&set| self.make(set));
        for (&set, &origin) in bytes.iter().zip(origins) {
            for at in indices(set) {
                // Each flag takes back only its own bit of a saved CC.
                let own = if set == FLAGS { !FLAGS | 1 << at } else { !0 };
                self.registers[at].origin |= origin & own;
            }
        }
    }
}

/// What an instruction that is no mere move uses, and what it makes.
fn effects(opcode: Opcode, name: &str, operand: u8) -> (RegisterSet, RegisterSet) {
    if opcode.code() & 0xF0 == 0x20 {
        return (CONDITIONS[usize::from(opcode.code() >> 1 & 7)], 0);
    }
    let (stem, suffix) = name.split_at_checked(3).unwrap_or((name, ""));
    let own = Register::from_name(suffix).map_or(0, bits_of);
    let [a, b, x] = [A, B, X].map(bits_of);
    match (name, stem) {
        ("andcc", _) => (0, (!operand).into()),
        ("orcc", _) => (0, operand.into()),
        ("ora", _) => (a, a | NZV),
        ("orb", _) => (b, b | NZV),
        ("abx", _) => (b | x, x),
        ("daa", _) => (a | H | C, a | NZVC),
        ("mul", _) => (a | b, a | b | Z | C),
        ("sex", _) => (b, a | N | Z),
        ("leax" | "leay", _) => (0, own | Z),
        ("adda" | "addb", _) => (own, own | H | NZVC),
        (_, "lea") => (0, own),
        (_, "adc") => (own | C, own | H | NZVC),
        (_, "sbc" | "rol") => (own | C, own | NZVC),
        (_, "ror") => (own | C, own | N | Z | C),
        (_, "add" | "sub" | "neg" | "com" | "asl") => (own, own | NZVC),
        (_, "asr" | "lsr") => (own, own | N | Z | C),
        (_, "and" | "eor" | "inc" | "dec") => (own, own | NZV),
        (_, "bit" | "tst") => (own, NZV),
        (_, "cmp") => (own, NZVC),
        (_, "clr") => (0, own | NZVC),
        _ => (0, 0),
    }
}
