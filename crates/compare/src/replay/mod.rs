//! Running the first routine's program, and giving every routine the state of each real call.
//!
//! Each routine has a copy of memory, which is made once and then kept up to date from the
//! program's writes. So a call costs what it and the program touch, and not the whole machine.

mod changes;
mod overlay;

use cyclescope_expr::{Expr, Place as ExprPlace, State};
use cyclescope_machine::Place;
use cyclescope_machine::addresses::DEVICES;
use cyclescope_runner::{Breakpoint, Ending, Session};

use crate::judge::Judge;
use crate::question::Question;
use crate::run::entry_state::EntryState;
use crate::tally::Tally;
use crate::{Case, CompareError, Comparison, Method, Report};
use changes::{Changes, RamLayout};
use overlay::overlay;
pub use overlay::rebuilt_at;

const FIELDS_BETWEEN_LOOKS: u64 = 200;

/// The program, as it runs from call to call.
struct Play<'a> {
    comparison: &'a Comparison,
    session: Session,
    changes: Changes,
    entry: Breakpoint,
    last_tick: u64,
    /// Reaching the entry before this cycle is a loop or a recursion within the latest call.
    busy_until: u64,
    /// Why it has ended, if it has run its course.
    ending: Option<Ending>,
}

pub(crate) fn run(
    comparison: &Comparison,
    fields: u64,
    progress: &dyn Fn(u64, u64),
) -> Result<Report, CompareError> {
    let first = &comparison.contenders[0];
    if !comparison.inputs.is_empty() {
        return Err(first.unfit("a replay takes its inputs from the program; vary nothing"));
    }
    let overlays = comparison.contenders.iter().map(|rival| overlay(first, rival));
    let overlays = overlays.collect::<Result<Vec<_>, _>>()?;
    let (mut play, mut tally) = (Play::new(comparison, fields), Tally::new(overlays.len()));
    let (start, sees_devices) = (play.session.field(), may_look_at_devices(comparison));
    let mut is_at_call = play.session.is_at(&play.entry) || play.run_to_call();
    // The copies are made again only for a call that they do not suit.
    while is_at_call {
        let contenders = comparison.contenders.iter().zip(&overlays);
        let states = contenders.map(|(own, laid)| EntryState::captured(own, &play.session, laid));
        let question = Question::of_moment(comparison, states.collect());
        let layouts = Vec::from_iter(question.states.iter().map(RamLayout::of));
        let (mut judge, map_key) = (Judge::new(&question), play.session.machine().map_key());
        play.changes.clear();
        while is_at_call
            && play.session.machine().map_key() == map_key
            && question.states.iter().all(|state| state.suits(&play.session))
        {
            for (caller, layout) in judge.callers.iter_mut().zip(&layouts) {
                let bytes = caller.move_to(&play.session);
                layout.update(bytes, &play.changes, play.session.machine(), sees_devices);
            }
            play.changes.clear();
            let case = Case { inputs: vec![play.session.cycles().into()], bytes: Vec::new() };
            if judge.try_moment(&case, &play.session, &mut tally)?.is_counted {
                let first = &judge.callers[0];
                play.busy_until = play.session.cycles() + first.cycles + first.idle;
            }
            progress(play.session.field() - start, fields);
            is_at_call = !tally.has_wasted_too_much() && play.run_to_call();
        }
    }
    let gave_up = play.ending.is_none() && tally.has_wasted_too_much();
    let mut report =
        tally.report(&Question::of_moment(comparison, Vec::new()), Method::Replayed, gave_up);
    report.cancelled = play.ending.is_none() && !gave_up;
    report.stopped = play.ending.and_then(|ending| play.session.explain(ending));
    Ok(report)
}

impl<'a> Play<'a> {
    fn new(comparison: &'a Comparison, fields: u64) -> Self {
        let first = &comparison.contenders[0];
        let (mut session, address) = (first.session.clone(), first.call.entry);
        session.map_in(Place { bank: first.displaced_bank, address });
        Self {
            comparison,
            changes: Changes::new(session.machine()),
            entry: Breakpoint::at(Place { bank: first.call.bank, address }),
            last_tick: session.start_of_field(session.field().saturating_add(fields)),
            session,
            busy_until: 0,
            ending: None,
        }
    }

    /// Runs on to the next call. Returns false if it ends or is cancelled first.
    fn run_to_call(&mut self) -> bool {
        while !self.comparison.should_stop() {
            let pause = self.session.start_of_field(self.session.field() + FIELDS_BETWEEN_LOOKS);
            let (tick, entry) = (pause.min(self.last_tick), Some(&self.entry));
            match self.session.run_to(tick, entry, &mut self.changes) {
                Ending::Reached if self.session.cycles() >= self.busy_until => return true,
                Ending::Reached => {}
                Ending::TimeUp if self.session.machine().tick() < self.last_tick => {}
                ending => {
                    self.ending = Some(ending);
                    break;
                }
            }
        }
        false
    }
}

/// Whether any expression or output may be of a device's register. Those change with no write.
fn may_look_at_devices(comparison: &Comparison) -> bool {
    let in_routine = comparison.contenders.iter().any(|own| {
        let sets = &own.call.assignments;
        let mut exprs =
            sets.iter().map(|set| &set.value).chain(own.expected.iter().map(|at| &at.1));
        exprs.any(may_read_device)
            || own
                .outputs
                .iter()
                .chain(&own.ignored)
                .chain(sets.iter().map(|set| &set.place))
                .any(may_be_device)
    });
    in_routine || comparison.assumptions.iter().any(may_read_device)
}

fn may_be_device(place: &ExprPlace) -> bool {
    let ExprPlace::Memory(address, length) = place else { return false };
    address
        .constant()
        .is_none_or(|start| start.saturating_add(*length as i128) > DEVICES.start.into())
}

fn may_read_device(expr: &Expr) -> bool {
    match expr {
        Expr::Place(place) => may_be_device(place),
        Expr::Unary(_, operand) => may_read_device(operand),
        Expr::Binary(_, operands) => operands.iter().any(may_read_device),
        Expr::Conditional(operands) => operands.iter().any(may_read_device),
        _ => false,
    }
}
