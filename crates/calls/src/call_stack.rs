//! The calls under way, followed by the stack pointer as in a profile.

use cyclescope_m6809::Step;
use cyclescope_machine::Machine;

use crate::tracker::{Link, Linked, Tracker};

/// A call or an interrupt that has not ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The routine's first instruction.
    pub entry: u16,
    /// The instruction that called it, or that it interrupted.
    pub caller: u16,
    link: Link,
}

/// The calls under way.
#[derive(Clone)]
pub struct CallStack {
    tracker: Tracker,
    frames: Vec<Frame>,
}

impl Frame {
    /// Whether hardware entered it.
    pub fn is_interrupt(&self) -> bool {
        self.link.is_interrupt
    }
}

impl Linked for Frame {
    fn link(&self) -> Link {
        self.link
    }

    fn link_mut(&mut self) -> &mut Link {
        &mut self.link
    }
}

impl CallStack {
    /// Starts outside any call.
    pub fn new(machine: &Machine) -> Self {
        Self { tracker: Tracker::new(machine), frames: Vec::new() }
    }

    /// The outermost comes first.
    #[inline]
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// Must be called after every step.
    #[inline(always)]
    pub fn after_step(&mut self, step: Step, machine: &Machine) {
        if step != Step::Plain {
            self.follow(step, machine);
        }
        self.tracker.previous_s = machine.cpu().registers.s;
    }

    /// Its whole state, which every later release reads with [`Self::from_words`].
    pub fn to_words(&self) -> Vec<u16> {
        let frames = self.frames.iter().flat_map(|&Frame { entry, caller, link }| {
            let marks = u16::from(link.dropped) | u16::from(link.is_interrupt) << 1;
            [entry, caller, link.s_after, link.return_address, marks]
        });
        [self.tracker.previous_s, self.tracker.stack_top].into_iter().chain(frames).collect()
    }

    /// The stack that gave these words, if one could have.
    pub fn from_words(words: &[u16]) -> Option<Self> {
        let (&[previous_s, stack_top], frames) = words.split_first_chunk()?;
        let frame = |&[entry, caller, s_after, return_address, marks]: &[u16; 5]| {
            let (dropped, is_interrupt) = (marks & 1 != 0, marks & 2 != 0);
            Frame { entry, caller, link: Link { s_after, return_address, dropped, is_interrupt } }
        };
        let frames = frames.as_chunks().0.iter().map(frame).collect();
        Some(Self { tracker: Tracker { previous_s, stack_top }, frames })
    }

    #[inline(never)]
    fn follow(&mut self, step: Step, machine: &Machine) {
        let change = self.tracker.follow(&mut self.frames, step, machine);
        self.frames.truncate(self.frames.len() - change.ended);
        if let Some((entry, link)) = change.entered {
            self.frames.push(Frame { entry, caller: machine.latest_step_address(), link });
        }
    }
}
