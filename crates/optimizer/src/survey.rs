//! Playing a program, to see which of its code is timed by sound or the beam, and where its main
//! loop is.

use std::ops::ControlFlow;

use cyclescope_flow::AddressSet;
use cyclescope_m6809::Step;
use cyclescope_machine::addresses::{BANK_SELECT, PIA1, SAM};
use cyclescope_machine::{Access, BusCycle, Machine, Observer};
use cyclescope_runner::Session;

/// Writes that are this close together belong to one sound, or to one change of the picture.
const SOUND_GAP: u64 = 4000;
/// Two changes of the video mode that are this close lie in one field.
const MODE_GAP: u64 = 14_000;
const MODE_BITS: u8 = 0xF8;

pub(crate) struct Survey {
    /// The instructions that ran between two writes whose distance in time matters.
    pub(crate) timed: AddressSet,
    /// For each address outside handlers, how often it ran and the highest S there.
    runs: Vec<(u32, u16)>,
    /// The main program's, and then that of each handler that is under way.
    threads: Vec<Thread>,
    pc: u16,
    mode: u8,
}

#[derive(Default)]
struct Thread {
    /// For a handler, S after its entry.
    s: u16,
    /// The instructions since the latest of the writes below, each with its cycle.
    recent: Vec<(u16, u64)>,
    last_write: Option<u64>,
    last_mode_change: Option<u64>,
}

impl Survey {
    pub(crate) fn of(session: &Session, fields: u64, is_cancelled: fn() -> bool) -> Self {
        let mut session = session.clone();
        let pc = session.machine().cpu().registers.pc;
        let mut survey = Self {
            timed: AddressSet::default(),
            runs: vec![(0, 0); 0x1_0000],
            threads: vec![Thread::default()],
            pc,
            mode: 0,
        };
        let first = session.field();
        for field in (first + 1..=first + fields).take_while(|_| !is_cancelled()) {
            session.run_to(session.start_of_field(field), None, &mut survey);
        }
        survey
    }

    /// The outermost address that is passed about once in a field, and has a label if any has.
    pub(crate) fn main_loop(&self, session: &Session, fields: u64) -> Option<u16> {
        let is_regular = |&(_, &(count, _)): &(u16, &(u32, u16))| {
            ((fields / 20).max(3)..=2 * fields).contains(&count.into())
        };
        let regular = (0..=0xFFFF).zip(&self.runs).filter(is_regular);
        regular
            .max_by_key(|&(address, &(count, s))| (s, count, session.label_of(address).is_some()))
            .map(|own| own.0)
    }
}

impl Observer for Survey {
    const SEES_BUS: bool = true;

    fn taps(&self, access: Access, address: u16) -> bool {
        access == Access::Write
            && ((PIA1..BANK_SELECT).contains(&address) || SAM.contains(&address))
    }

    fn on_cycle(&mut self, BusCycle { cycle, address, data, .. }: BusCycle) {
        let changes_mode = address & 0xFFE3 == PIA1 + 2
            && (std::mem::replace(&mut self.mode, data) ^ data) & MODE_BITS != 0;
        let is_handler = self.threads.len() > 1;
        let Some(thread) = self.threads.last_mut() else { return };
        let near = |earlier: Option<u64>, gap: u64| earlier.filter(|own| cycle - own < gap);
        let starts = [
            near(thread.last_write, SOUND_GAP),
            near(thread.last_mode_change, MODE_GAP).filter(|_| changes_mode),
        ];
        // A handler's write is timed from its interrupt.
        if let Some(start) = starts.into_iter().flatten().chain(is_handler.then_some(0)).min() {
            let first = thread.recent.partition_point(|own| own.1 < start);
            self.timed.extend(thread.recent.drain(first..).map(|own| own.0));
        }
        thread.last_write = Some(cycle);
        thread.last_mode_change = if changes_mode { Some(cycle) } else { thread.last_mode_change };
    }

    fn after_step(&mut self, step: Step, machine: &Machine) -> ControlFlow<()> {
        let registers = machine.cpu().registers;
        let address = std::mem::replace(&mut self.pc, registers.pc);
        if step == Step::Interrupt {
            self.threads.truncate(8);
            self.threads.push(Thread { s: registers.s, ..Thread::default() });
        } else if self.threads.len() > 1
            && matches!(step, Step::Return | Step::LoadStack | Step::MoveStack)
        {
            self.threads.pop_if(|own| registers.s > own.s);
        } else if let ([_], false) = (&self.threads[..], step == Step::Wait) {
            let (count, s) = &mut self.runs[usize::from(registers.pc)];
            *count += 1;
            *s = registers.s.max(*s);
        }
        if let Some(thread) = self.threads.last_mut().filter(|_| step != Step::Interrupt) {
            if thread.recent.len() > 2 * MODE_GAP as usize {
                thread.recent.drain(..MODE_GAP as usize);
            }
            thread.recent.push((address, machine.cycle()));
        }
        ControlFlow::Continue(())
    }
}
