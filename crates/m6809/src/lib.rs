//! A Motorola 6809, or a Hitachi 6309, that makes one [`Bus`] access per cycle.
//!
//! [`Cpu::step`] runs one instruction. There is no table of timings: an instruction costs the
//! accesses that it makes.
//!
//! [`Instruction`] describes an instruction without running it: its operand, what it reads and
//! writes ([`Effects`]), where it goes next ([`Flow`]) and its cycles ([`Cost`]).
//!
//! [`DecodedCpu`] is a faster way to run the usual instructions, where no device is involved.
//!
//! ```
//! use cyclescope_m6809::{Bus, Cpu};
//!
//! struct Ram {
//!     bytes: Vec<u8>,
//!     cycles: u32,
//! }
//!
//! impl Bus for Ram {
//!     fn read(&mut self, address: u16) -> u8 {
//!         self.cycles += 1;
//!         self.bytes[usize::from(address)]
//!     }
//!
//!     fn write(&mut self, address: u16, data: u8) {
//!         self.cycles += 1;
//!         self.bytes[usize::from(address)] = data;
//!     }
//! }
//!
//! let mut ram = Ram { bytes: vec![0; 0x10000], cycles: 0 };
//! ram.bytes[..4].copy_from_slice(&[0xCC, 6, 7, 0x3D]); // LDD #$0607, MUL
//! let mut cpu = Cpu::default();
//! cpu.step(&mut ram);
//! cpu.step(&mut ram);
//! assert_eq!((cpu.registers.d(), ram.cycles), (42, 3 + 11));
//! ```

mod addressing;
mod alu;
mod bus;
mod chip;
mod cost;
mod cpu;
mod decoded;
mod effects;
mod execute;
mod hd6309;
mod instruction;
mod interrupt;
mod opcode;
mod operation;
mod register_set;
mod registers;
mod stack;
mod table;
mod vector;

pub use bus::{Bus, InterruptLines};
pub use chip::{Chip, Timing, md};
pub use cost::Cost;
pub use cpu::{Cpu, Step};
pub use decoded::{CycleUses, Decoded, DecodedCpu, Jump, PlainMemory, WINDOW};
pub use effects::Effects;
pub use instruction::{Flow, IndexForm, Indexed, Instruction, Operand};
pub use opcode::{Mode, Opcode};
pub use operation::{Binary, BitOperation, BitPostbyte, Hitachi, Operation, Unary};
pub use register_set::RegisterSet;
pub use registers::{Flag, Register, Registers};
