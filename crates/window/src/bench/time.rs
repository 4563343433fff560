//! Playing, pausing, stepping and rewinding.

use std::time::{Duration, Instant};

use cyclescope_debugger::{Edit, Motion, Stop};
use cyclescope_expr::State;
use cyclescope_runner::Ending;

use super::{Bench, memory};
use crate::SOUND_RATE;
use crate::controls::Held;
use crate::layout::Pane;

/// Figures that change every field cannot be read.
const TABLE_REFRESH_FIELDS: u64 = 15;
/// How long the machine may run flat out between two frames.
const SLICE: Duration = Duration::from_millis(12);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Paused,
    Playing,
    /// Searching back for a stop.
    Rewinding,
    /// Replaying input flat out, up to this field. Then it plays on, or pauses.
    CatchingUp(u64, bool),
}

impl Bench<'_> {
    /// Whether fields are due by the clock.
    pub(crate) fn is_paced(&self) -> bool {
        self.mode == Mode::Playing && !self.is_fast
    }

    pub(crate) fn is_in_past(&self) -> bool {
        self.session().machine().tick() < *self.debugger().ticks().end()
    }

    pub(crate) fn start(&mut self, mode: Mode) {
        self.depart();
        (self.mode, self.notice) = (mode, String::new());
    }

    pub(crate) fn pause(&mut self) {
        if self.mode != Mode::Paused {
            self.arrive(&Stop::Arrived);
        }
    }

    pub(crate) fn toggle_pause(&mut self) {
        if self.mode == Mode::Paused { self.start(Mode::Playing) } else { self.pause() }
    }

    /// Runs a command that steps. While the program plays, the first only pauses it.
    pub(crate) fn step(&mut self, command: &str) {
        if self.mode == Mode::Paused {
            self.command(command);
        }
        self.pause();
        if !command.contains("field") {
            self.open_code();
        }
    }

    pub(crate) fn seek(&mut self, tick: u64) {
        self.depart();
        self.program.debugger.seek(tick);
        self.work.reported = None;
        self.work.console.report(&self.program.debugger, &Stop::Arrived);
        self.settle(None, "");
    }

    /// Goes to the start of the field before, or of this one if it is well under way.
    pub(crate) fn back_a_field(&mut self) {
        let session = self.session();
        let into_field = session.machine().tick() - session.start_of_field(session.field());
        let is_at_start = into_field < cyclescope_machine::Beam::TICKS_PER_LINE;
        self.seek(session.start_of_field(session.field().saturating_sub(is_at_start.into())));
    }

    /// Plays one field, and gives its sound.
    pub(crate) fn play_field(&mut self) -> Vec<f32> {
        if !std::mem::replace(&mut self.work.is_sounding, true) {
            self.program.debugger.record_sound(Some(SOUND_RATE));
        }
        let stop = self.run_field();
        let samples = self.program.debugger.take_samples();
        if stop == Stop::Arrived {
            self.workshop
                .field_played(self.program.debugger.session().machine().picture(), &samples);
        }
        if stop != Stop::Arrived || self.is_over() {
            self.arrive(&stop);
        } else if self.is_paced() && self.session().field().is_multiple_of(TABLE_REFRESH_FIELDS) {
            self.refresh_status();
        }
        samples
    }

    /// Does a frame's worth of whatever is not paced.
    pub(crate) fn hurry(&mut self) {
        let start = Instant::now();
        while !self.is_paced() && self.mode != Mode::Paused && start.elapsed() < SLICE {
            match self.mode {
                Mode::Rewinding => {
                    self.work.reported = None;
                    match self
                        .program
                        .debugger
                        .go(&Motion::ReverseContinue, &|| start.elapsed() > SLICE)
                    {
                        Stop::Cancelled => {}
                        stop => self.arrive(&stop),
                    }
                }
                Mode::CatchingUp(field, plays_on) if self.session().field() >= field => {
                    if plays_on { self.mode = Mode::Playing } else { self.pause() }
                }
                // Breakpoints on the way were passed before, or the user would not have got there.
                Mode::CatchingUp(..) => match self.run_field() {
                    Stop::Arrived | Stop::Hit(_) => {}
                    stop => self.arrive(&stop),
                },
                _ => drop(self.play_field()),
            }
        }
        self.refresh_status();
    }

    pub(super) fn silence(&mut self) {
        self.work.is_sounding = false;
        self.program.debugger.record_sound(None);
    }

    /// Pauses at a stop, which `report` describes.
    pub(super) fn settle(&mut self, stop: Option<&Stop>, report: &str) {
        self.silence();
        (self.mode, self.revision) = (Mode::Paused, self.revision + 1);
        (self.work.focus, self.work.is_at_field_start) =
            (Some(self.session().registers().pc), false);
        self.refresh_profile();
        self.notice = match stop {
            None | Some(Stop::Arrived) => String::new(),
            _ => report.lines().next().unwrap_or_default().into(),
        };
        match stop {
            Some(Stop::Trouble(ending)) => self.work.ending = Some(*ending),
            Some(Stop::Hit(hits))
                if hits.iter().any(|hit| Some(hit.number) == self.work.until_point) =>
            {
                self.work.ending = Some(Ending::Reached);
            }
            Some(Stop::Hit(_)) => self.open_code(),
            _ => {}
        }
    }

    fn open_code(&mut self) {
        if self.layout.open.insert(Pane::Source) {
            self.layout.open.extend([Pane::Registers, Pane::Stack]);
        }
    }

    fn depart(&mut self) {
        self.silence();
        self.work.before = (self.session().registers(), memory(self.session()));
    }

    fn arrive(&mut self, stop: &Stop) {
        let report = self.work.console.report(&self.program.debugger, stop);
        self.say(&report);
        self.settle(Some(stop), &report);
    }

    fn refresh_status(&mut self) {
        self.refresh_profile();
        self.revision += 1;
        if let Some(notice) = self.session().notice().filter(|_| self.notice.is_empty()) {
            self.tell(&notice);
        }
    }

    fn run_field(&mut self) -> Stop {
        // A recording is in whole fields, so input waits for the start of one.
        if self.work.is_at_field_start && self.mode == Mode::Playing {
            self.give_input();
        }
        let next = self.session().start_of_field(self.session().field() + 1);
        let stop = self.program.debugger.go(&Motion::Time(next.min(self.work.end_tick)), &|| false);
        self.work.is_at_field_start = stop == Stop::Arrived;
        if !self.is_in_past() {
            self.work.ending =
                (self.session().machine().tick() >= self.work.end_tick).then_some(Ending::TimeUp);
        }
        stop
    }

    /// The past replays its own input, until the user takes over.
    fn give_input(&mut self) {
        let mut wanted = self.keyboard.next_field();
        wanted.sticks = [wanted.sticks[0].or(self.pads[0]).or(self.mouse), self.pads[1]];
        let is_moved = std::mem::replace(&mut self.work.wanted, wanted.clone()) != wanted;
        if self.is_in_past() && !(is_moved && wanted != Held::default()) {
            return self.work.reported = None;
        }
        let reported = self.work.reported.replace(wanted.clone());
        let reported = reported
            .unwrap_or_else(|| Held::after(self.debugger().inputs().map(|(_, input)| input)));
        for input in wanted.changes_from(&reported) {
            // Only memory can refuse an edit.
            let _ = self.program.debugger.edit(Edit::Input(input));
        }
    }
}
