//! Commands that move through time.

use cyclescope_expr::State;
use cyclescope_runner::Breakpoint;

use super::context::Context;
use crate::error::{Outcome, refuse};
use crate::moment::Edit;
use crate::motion::{Motion, Stop};
use crate::{describe, syntax};

const MAX_COUNT: u64 = u32::MAX as u64;

pub(super) fn repeated(context: &mut Context, motion: Motion) -> Outcome {
    let count = context.count(context.arguments, 1, MAX_COUNT)?;
    go(context, &motion, count)
}

pub(super) fn timed(context: &mut Context, motion: fn(u64) -> Motion) -> Outcome {
    let count = context.count(context.arguments, 1, MAX_COUNT)?;
    go(context, &motion(count), 1)
}

pub(super) fn once(context: &mut Context, motion: Motion) -> Outcome {
    if matches!(motion, Motion::Finish | Motion::ReverseFinish) && !context.debugger.can_finish() {
        return refuse("no call is under way; `backtrace` shows where the program is");
    }
    go(context, &motion, 1)
}

pub(super) fn until(context: &mut Context) -> Outcome {
    let arguments = context.needed("until Loop")?;
    let (place, condition) = syntax::with_condition(arguments, context.debugger.session())?;
    let mut breakpoint = Breakpoint::at(syntax::one_place(place, context.debugger)?);
    let place = place.to_owned();
    breakpoint.condition = condition;
    go(context, &Motion::Until(breakpoint), 1)?;
    if matches!(context.reply.stop, Some(Stop::ProgramEnded | Stop::CallEnded(_))) {
        context.reply.finding = Some(format!("{place} was not reached"));
    }
    Ok(())
}

pub(super) fn run(context: &mut Context) -> Outcome {
    context.debugger.seek(0);
    let points = context.debugger.points().clone();
    let hits = context.debugger.hit_breakpoints_here();
    if hits.is_empty() {
        return go(context, &Motion::Continue, 1);
    }
    let stop = Stop::Hit(hits);
    context.lines = context.console.stop_lines(context.debugger, &stop, &points);
    context.reply.stop = Some(stop);
    Ok(())
}

pub(super) fn goto(context: &mut Context) -> Outcome {
    let known = context.debugger.cycles();
    let cycle = match context.needed("goto 14934")? {
        "start" => *known.start(),
        "end" => *known.end(),
        text => match u64::try_from(context.debugger.evaluate(text)?) {
            Ok(cycle) if known.contains(&cycle) => cycle,
            _ => {
                let (first, last) = known.into_inner();
                return refuse(format!(
                    "history runs from cycle {first} to {last}; choose one of those"
                ));
            }
        },
    };
    context.debugger.seek_cycle(cycle);
    arrive(context)
}

pub(super) fn reset(context: &mut Context) -> Outcome {
    edit(context, Edit::Reset)?;
    let remarks = std::mem::take(&mut context.lines);
    arrive(context)?;
    context.lines.extend(remarks);
    Ok(())
}

/// Makes an edit, and says so if that drops the future.
pub(super) fn edit(context: &mut Context, edit: Edit) -> Outcome {
    let dropped = context.debugger.cycles().end() - context.debugger.session().cycles();
    context.debugger.edit(edit)?;
    if dropped > 0 {
        let cycles = describe::counted(dropped, "cycle");
        context.say(format!(
            "History now ends here, without the {cycles} that followed; `undo` brings them back"
        ));
    }
    Ok(())
}

/// Reports a jump in time as a stop.
pub(super) fn arrive(context: &mut Context) -> Outcome {
    let points = context.debugger.points();
    context.lines = context.console.stop_lines(context.debugger, &Stop::Arrived, points);
    context.reply.stop = Some(Stop::Arrived);
    Ok(())
}

fn go(context: &mut Context, motion: &Motion, count: u64) -> Outcome {
    // A temporary point is gone by the time that its hit is reported.
    let points = context.debugger.points().clone();
    let is_cancelled = context.host.is_cancelled;
    let passes_hits = matches!(motion, Motion::Continue | Motion::ReverseContinue);
    let mut stop = context.debugger.go(motion, is_cancelled);
    for _ in 1..count {
        match stop {
            Stop::Arrived => {}
            Stop::Hit(_) if passes_hits => {}
            _ => break,
        }
        stop = match is_cancelled() {
            true => Stop::Cancelled,
            false => context.debugger.go(motion, is_cancelled),
        };
    }
    context.lines = context.console.stop_lines(context.debugger, &stop, &points);
    if matches!(stop, Stop::Trouble(_) | Stop::FieldLimit(_)) {
        context.reply.finding = describe::reasons(context.debugger, &stop, &points).pop();
    }
    context.reply.stop = Some(stop);
    Ok(())
}
