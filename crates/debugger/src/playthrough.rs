//! What the user did to a program, as a value that can be played on another version of it.

use std::ops::ControlFlow;

use cyclescope_machine::Beam;
use cyclescope_measure::Plan;
use cyclescope_runner::Script;

use crate::debugger::Debugger;
use crate::moment::{Edit, Moment};
use crate::motion::{Motion, Stop};
use crate::source::Sources;
use crate::state_file::SavedState;

/// How long a replay runs between two reports of its progress.
const STRETCH_FIELDS: u64 = 16;

/// A whole history, without its checkpoints.
pub struct Playthrough {
    /// The program as it was loaded.
    origin: Moment,
    /// The restored state that history starts at, if any.
    restored: Option<Moment>,
    plan: Option<Option<Plan>>,
    edits: Vec<(u64, Edit)>,
    end: u64,
    recording: Script,
}

impl Playthrough {
    /// The program that was played, as it was loaded. It has the same profile plan, and no sources.
    pub fn program(&self) -> Debugger {
        let Moment { session, tracking } = self.origin.clone();
        let mut debugger = Debugger::new(session, Sources::default(), tracking.call);
        if let Some(plan) = &self.plan {
            debugger.start_count(plan.clone());
        }
        debugger
    }

    /// Whether that debugger was loaded with the same bytes, in the same machine.
    pub fn is_of_same_program(&self, debugger: &Debugger) -> bool {
        let own = &self.origin;
        let other = &debugger.history.origin().session;
        own.session.state() == other.state()
            && SavedState::of(&own.session, &own.tracking.calls).applied_to(other).is_ok()
    }

    /// Whether the debugger that it was taken from still has this very history.
    pub fn is_up_to_date(&self, debugger: &Debugger) -> bool {
        let theirs = debugger.history.edits().iter().map(|entry| (entry.tick, &entry.edit));
        debugger.ticks() == (self.first().tick()..=self.end)
            && theirs.eq(self.edits.iter().map(|(tick, edit)| (*tick, edit)))
    }

    /// Whether the user gave any input.
    pub fn has_input(&self) -> bool {
        self.edits.iter().any(|(_, edit)| matches!(edit, Edit::Input(_)))
    }

    /// All its input, the user's and a script's.
    pub fn recording(&self) -> &Script {
        &self.recording
    }

    /// The state file that [`Self::recording`] starts from, unless that is the program as loaded.
    pub fn starting_state(&self) -> Option<Vec<u8>> {
        let first = self.restored.as_ref()?;
        Some(SavedState::of(&first.session, &first.tracking.calls).to_file())
    }

    /// The first field with an edit that [`Self::recording`] cannot hold: any but input at the
    /// start of a field.
    pub fn first_unrecorded_field(&self) -> Option<u64> {
        let start = self.first().session.start_of_field(0);
        let length = self.field_ticks();
        let is_recorded = |(tick, edit): &&(u64, Edit)| {
            matches!(edit, Edit::Input(_)) && (tick - start) % length < Beam::TICKS_PER_LINE
        };
        self.edits.iter().find(|own| !is_recorded(own)).map(|(tick, _)| (tick - start) / length)
    }

    /// Does it all again in a debugger that has just loaded [the same
    /// program](Self::is_of_same_program). `progress` is given the share that is done, and can
    /// cancel.
    /// Gives [`Stop::Arrived`] at the end.
    pub fn repeat_in(
        &self,
        debugger: &mut Debugger,
        progress: &dyn Fn(f32) -> ControlFlow<()>,
    ) -> Stop {
        // The new session stays, since its symbols and lines may have changed.
        if let Some(first) = &self.restored
            && let Some(session) = debugger.session().with_state(&first.session.state())
        {
            let moment =
                Moment::new(session, first.tracking.calls.clone(), first.tracking.call.clone());
            debugger.history.restore(&mut debugger.now, moment);
        }
        play(debugger, self.edits.iter().cloned(), self.end, progress)
    }

    /// Like [`Self::repeat_in`] for any program, and so only with the input and the resets. A
    /// restored state or an edited address would mean nothing to other bytes.
    pub fn play_input_in(
        &self,
        debugger: &mut Debugger,
        progress: &dyn Fn(f32) -> ControlFlow<()>,
    ) -> Stop {
        let first = &self.first().session;
        let length = self.field_ticks();
        // What followed a restored state is played from the program's start.
        let skipped = first.field().saturating_sub(self.origin.session.field());
        let own_start = first.start_of_field(skipped);
        let start = debugger.session().start_of_field(0);
        let edits = self.edits.iter().filter_map(|(tick, edit)| {
            let offset = tick - own_start;
            match edit {
                Edit::Input(_) => Some((start + offset - offset % length, edit.clone())),
                Edit::Reset => Some((start + offset, Edit::Reset)),
                _ => None,
            }
        });
        play(debugger, edits, start + (self.end - own_start), progress)
    }

    fn first(&self) -> &Moment {
        self.restored.as_ref().unwrap_or(&self.origin)
    }

    fn field_ticks(&self) -> u64 {
        self.origin.session.machine().model().ticks_per_field()
    }
}

impl Debugger {
    /// Records all of history, wherever the present is.
    pub fn playthrough(&mut self) -> Playthrough {
        let present = self.now.clone();
        self.seek(u64::MAX);
        let recording = self.recording();
        self.now = present;
        let origin = self.history.origin();
        let first = self.history.first();
        Playthrough {
            origin: origin.clone(),
            restored: (first.session.state() != origin.session.state()).then(|| first.clone()),
            plan: self.history.plan().cloned(),
            edits: self.history.edits().iter().map(|own| (own.tick, own.edit.clone())).collect(),
            end: *self.ticks().end(),
            recording,
        }
    }
}

fn play(
    debugger: &mut Debugger,
    edits: impl Iterator<Item = (u64, Edit)>,
    end: u64,
    progress: &dyn Fn(f32) -> ControlFlow<()>,
) -> Stop {
    let start = debugger.now.tick();
    let stretch = STRETCH_FIELDS * debugger.session().machine().model().ticks_per_field();
    for (tick, edit) in edits.map(|(tick, edit)| (tick, Some(edit))).chain([(end, None)]) {
        while debugger.now.tick() < tick {
            let now = debugger.now.tick();
            if progress((now - start) as f32 / (end - start) as f32).is_break() {
                return Stop::Cancelled;
            }
            let stop = debugger.go(&Motion::Time(tick.min(now + stretch)), &|| false);
            if stop != Stop::Arrived && debugger.now.tick() < tick {
                return stop;
            }
        }
        if let Some(edit) = edit {
            // Only a write to ROM can fail, and this edit has succeeded on the same program before.
            let _ = debugger.edit(edit);
        }
    }
    Stop::Arrived
}
