//! The calls under way, followed by the stack pointer as in a profile.

use cyclescope_m6809::Step;
use cyclescope_machine::{Machine, SkippedJump};

use crate::tasks::{MAX_WAITING_TASKS, Switch};
use crate::tracker::{Link, Linked, Tracker, UsualChange};

/// A call or an interrupt that has not ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The routine's first instruction.
    pub entry: u16,
    /// The instruction that called it, or that it interrupted.
    pub caller: u16,
    /// The bank that that instruction is in, where several share its address.
    pub caller_bank: Option<u8>,
    link: Link,
}

/// The calls under way.
#[derive(Clone)]
pub struct CallStack {
    tracker: Tracker,
    frames: Vec<Frame>,
    task: u32,
    tasks_started: u32,
    /// The other tasks, each with its number.
    waiting: Vec<(u32, Vec<Frame>)>,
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
        Self::of_one_task(Tracker::new(machine), Vec::new())
    }

    fn of_one_task(tracker: Tracker, frames: Vec<Frame>) -> Self {
        Self { tracker, frames, task: 0, tasks_started: 0, waiting: Vec::new() }
    }

    /// A number for the task that is running, in a program that switches stacks.
    #[inline]
    pub fn task(&self) -> u32 {
        self.task
    }

    /// Those of the task that is running. The outermost comes first.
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

    /// Follows a jump in place of [`Self::after_step`], if it is of a usual kind and `agrees`, which
    /// is asked last, gives true. Returns whether it did.
    #[inline(always)]
    pub fn takes_jump(&mut self, skipped: &SkippedJump, agrees: impl FnOnce() -> bool) -> bool {
        match self.tracker.usual_change(&self.frames, skipped.jump).filter(|_| agrees()) {
            None => return false,
            Some(UsualChange::None) => {}
            Some(UsualChange::Call(link)) => {
                let (entry, caller) = (skipped.jump.to, skipped.from);
                self.frames.push(Frame { entry, caller, caller_bank: skipped.bank(), link });
            }
            Some(UsualChange::Return) => _ = self.frames.pop(),
        }
        true
    }

    /// The running task, which every later release reads with [`Self::from_words`].
    pub fn to_words(&self) -> Vec<u16> {
        let frames = self.frames.iter().flat_map(|&Frame { entry, caller, caller_bank, link }| {
            let bank = caller_bank.map_or(0, |bank| u16::from(bank) << 8 | 4);
            let marks = u16::from(link.dropped) | u16::from(link.is_interrupt) << 1 | bank;
            [entry, caller, link.s_after, link.return_address, marks]
        });
        [self.tracker.previous_s, self.tracker.stack_top].into_iter().chain(frames).collect()
    }

    /// The stack that gave these words, if one could have.
    pub fn from_words(words: &[u16]) -> Option<Self> {
        let (&[previous_s, stack_top], frames) = words.split_first_chunk()?;
        let frame = |&[entry, caller, s_after, return_address, marks]: &[u16; 5]| {
            let (dropped, is_interrupt) = (marks & 1 != 0, marks & 2 != 0);
            let caller_bank = (marks & 4 != 0).then_some((marks >> 8) as u8);
            Frame {
                entry,
                caller,
                caller_bank,
                link: Link { s_after, return_address, dropped, is_interrupt },
            }
        };
        let frames = frames.as_chunks().0.iter().map(frame).collect();
        Some(Self::of_one_task(Tracker { previous_s, stack_top, moved_stack: None }, frames))
    }

    #[inline(never)]
    fn follow(&mut self, step: Step, machine: &Machine) {
        let waiting = self.waiting.iter().map(|(_, frames)| frames.as_slice());
        if let Some(switch) = self.tracker.switch(&mut self.frames, waiting, step, machine) {
            return self.switch_tasks(switch);
        }
        let change = self.tracker.follow(&mut self.frames, step, machine);
        self.frames.truncate(self.frames.len() - change.ended);
        if let Some((entry, link)) = change.entered {
            let caller = machine.latest_step_address();
            self.frames.push(Frame { entry, caller, caller_bank: machine.bank(caller), link });
        }
    }

    fn switch_tasks(&mut self, switch: Switch) {
        let ((task, mut frames), ended) = match switch {
            Switch::Resume { task, ended } => (self.waiting.remove(task), ended),
            Switch::Start => {
                self.tasks_started += 1;
                ((self.tasks_started, Vec::new()), 0)
            }
        };
        frames.truncate(frames.len() - ended);
        frames.iter_mut().for_each(|frame| frame.link.dropped = false);
        let previous =
            (std::mem::replace(&mut self.task, task), std::mem::replace(&mut self.frames, frames));
        self.waiting.extend(Some(previous).filter(|(_, frames)| !frames.is_empty()));
        self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING_TASKS));
    }
}
