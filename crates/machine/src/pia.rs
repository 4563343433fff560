//! One side of an MC6821 PIA: eight data pins, the input C1 and the output C2.
//!
//! A side has two addresses. The first is its data register or its direction register, and the
//! second is its control register:
//!
//! | Bit | Meaning |
//! |---|---|
//! | 0 | C1's flag raises an interrupt |
//! | 1 | C1's active edge: 0 falling, 1 rising |
//! | 2 | The first address is: 0 the direction register, 1 the data register |
//! | 5-3 | C2's mode: 0xx input, 100 handshake, 101 pulse, 110 low, 111 high |
//! | 6 | C2's flag. Nothing drives C2 in these machines, so it is never set. |
//! | 7 | C1's flag. An active edge sets it, and a read of the data register clears it. |

use crate::saved;

const C1_ENABLE: u8 = 0x01;
const C1_RISING: u8 = 0x02;
const DATA_SELECTED: u8 = 0x04;
const C2_MODE: u8 = 0x38;
const C2_OUTPUT: u8 = 0x20;
const C2_HANDSHAKE: u8 = 0x20;
const C2_PULSE: u8 = 0x28;
const C2_HIGH: u8 = 0x38;
const C1_FLAG: u8 = 0x80;

/// The registers of one side of a PIA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PiaSide {
    /// The control register.
    pub control: u8,
    /// The direction register, with 1 for an output.
    pub direction: u8,
    /// What was last written to the data register.
    pub output: u8,
    /// What a read of the data register would give.
    pub data: u8,
    /// Whether C2 is driven high.
    pub c2: bool,
}

impl PiaSide {
    /// Whether an edge on C1 raises an interrupt.
    pub fn interrupts(self) -> bool {
        self.control & C1_ENABLE != 0
    }

    /// Whether C1's active edge is the rising one.
    pub fn wants_rising_edge(self) -> bool {
        self.control & C1_RISING != 0
    }

    /// Whether C1 has had that edge since the data was read.
    pub fn is_flagged(self) -> bool {
        self.control & C1_FLAG != 0
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Port {
    pub(crate) control: u8,
    /// 1 for an output.
    pub(crate) direction: u8,
    pub(crate) latch: u8,
    awaiting_handshake: bool,
}

impl Port {
    /// Whether offset 0 or 2 is the data register, not the direction register.
    pub(crate) fn data_selected(self) -> bool {
        self.control & DATA_SELECTED != 0
    }

    pub(crate) fn driven_high(self) -> u8 {
        self.latch & self.direction
    }

    pub(crate) fn driven_low(self) -> u8 {
        !self.latch & self.direction
    }

    pub(crate) fn c1_wants_rising_edge(self) -> bool {
        self.control & C1_RISING != 0
    }

    /// Whether C2 is driven high. A one-cycle pulse ends before the CPU can see its effect.
    pub(crate) fn c2(self) -> bool {
        match self.control & C2_MODE {
            C2_HANDSHAKE => !self.awaiting_handshake,
            mode => mode == C2_PULSE || mode == C2_HIGH,
        }
    }

    /// The level of C2 on side A, where a resistor pulls an input high.
    pub(crate) fn pulled_up_c2(self) -> bool {
        self.c2() || self.control & C2_OUTPUT == 0
    }

    pub(crate) fn flagged(self) -> bool {
        self.control & C1_FLAG != 0
    }

    pub(crate) fn interrupting(self) -> bool {
        self.flagged() && self.control & C1_ENABLE != 0
    }

    /// Whether an edge would change an output, and so cannot wait for the CPU to look.
    pub(crate) fn edge_changes_an_output(self) -> bool {
        self.awaiting_handshake || self.control & (C1_FLAG | C1_ENABLE) == C1_ENABLE
    }

    /// An active edge on C1 sets the flag, whether or not its interrupt is enabled.
    #[inline]
    pub(crate) fn c1_edge(&mut self) {
        self.control |= C1_FLAG;
        self.awaiting_handshake = false;
    }

    /// Whether its interrupt and C2 are as another's, now and after any edge.
    pub(crate) fn signals_like(self, other: Self) -> bool {
        (self.control, self.awaiting_handshake) == (other.control, other.awaiting_handshake)
    }

    /// Only reading the data register does this.
    pub(crate) fn clear_flags(&mut self) {
        self.control &= !C1_FLAG;
    }

    /// Reading side A's data, or writing side B's, starts a handshake.
    pub(crate) fn strobe(&mut self) {
        self.awaiting_handshake = self.control & C2_MODE == C2_HANDSHAKE;
    }

    pub(crate) fn write_control(&mut self, data: u8) {
        self.control = (self.control & C1_FLAG) | (data & 0x3F);
        self.awaiting_handshake &= data & C2_MODE == C2_HANDSHAKE;
    }
}

impl Port {
    pub(crate) fn saved(&self) -> saved::Port {
        saved::Port {
            control: self.control,
            direction: self.direction,
            latch: self.latch,
            awaiting_handshake: self.awaiting_handshake,
        }
    }

    pub(crate) fn from_saved(saved: saved::Port) -> Self {
        Self {
            control: saved.control,
            direction: saved.direction,
            latch: saved.latch,
            awaiting_handshake: saved.awaiting_handshake,
        }
    }
}
