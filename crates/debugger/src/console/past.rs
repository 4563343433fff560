//! Commands that ask about history, save a moment of it, or bring back what was dropped.

use std::path::Path;

use cyclescope_expr::{Location, Scope, State};
use cyclescope_machine::{Access, PixelSource};

use super::context::Context;
use super::moving;
use crate::debugger::Debugger;
use crate::error::{CommandError, Outcome, refuse};
use crate::inquiry::{Executed, Subject};
use crate::state_file::SavedState;
use crate::{describe, syntax};

const USUAL_WRITES: u64 = 5;
const MAX_WRITES: u64 = 10_000;
const USUAL_TRACE: u64 = 20;
const MAX_TRACE: u64 = 500_000;

pub(super) fn who(context: &mut Context) -> Outcome {
    let count = context.count(context.format, USUAL_WRITES, MAX_WRITES)? as usize;
    let arguments = context.needed("who [Lives]` or `who pixel 128 96")?;
    let ("pixel", point) = syntax::first_word(arguments) else {
        let location = syntax::location(arguments, context.debugger.session())?;
        list_writes(context, Subject::Place(location), count, 0xFF);
        return Ok(());
    };
    context.refuse_if_bare("picture")?;
    let (x, y) = coordinates(context, point)?;
    let machine = context.debugger.session().machine();
    let shown = machine.picture().source(x, y);
    let steady = machine.pixel_source(x, y);
    let mut sources = vec![(if shown == steady { "shows" } else { "last showed" }, shown)];
    sources.extend((shown != steady).then_some(("with the mode as it is now shows", steady)));
    for (verb, source) in sources {
        let Some(PixelSource { ram_address, bits, .. }) = source else { continue };
        context.say(format!("Pixel {x},{y} {verb} bits %{bits:08b} of ${ram_address:04X}"));
        list_writes(context, Subject::Ram(ram_address), count, bits);
    }
    Ok(())
}

fn coordinates(context: &Context, text: &str) -> Outcome<(usize, usize)> {
    let (x, y) = text.split_once(',').unwrap_or(syntax::first_word(text));
    if y.trim().is_empty() {
        return refuse("give the pixel's X and Y, such as `who pixel 128 96`");
    }
    let x = context.debugger.evaluate(x)?;
    let y = context.debugger.evaluate(y)?;
    let geometry = context.debugger.session().machine().picture().geometry();
    match (usize::try_from(x), usize::try_from(y)) {
        (Ok(x), Ok(y)) if geometry.is_inside(x, y) => Ok((x, y)),
        _ => refuse(format!(
            "{x},{y} is off the picture; X runs from 0 to {}, and Y to {}",
            geometry.inner_width - 1,
            geometry.inner_height - 1
        )),
    }
}

/// `bits` are those of the first byte that the user cares about.
fn list_writes(context: &mut Context, subject: Subject, count: usize, bits: u8) {
    let debugger = &*context.debugger;
    let host = context.host;
    let writes = debugger.who(subject, count, host.is_cancelled);
    context
        .lines
        .extend(writes.iter().flat_map(|write| describe::write_lines(write, bits, debugger)));
    if (host.is_cancelled)() {
        context.say("Interrupted");
    } else if writes.is_empty() {
        let verb = if matches!(subject, Subject::Place(Location::Register(_) | Location::Flag(_))) {
            "changed"
        } else {
            "written"
        };
        let first = *debugger.cycles().start();
        context.say(format!("Nothing has {verb} it since history began, at cycle {first}"));
    }
}

pub(super) fn trace(context: &mut Context) -> Outcome {
    let (count, file) = match context.arguments.split_once('>') {
        Some((_, file)) if file.trim().is_empty() => return refuse("name a file after the `>`"),
        Some((count, file)) => (count, Some(syntax::path(file))),
        None => (context.arguments, None),
    };
    if count.contains(['.', '/']) && context.debugger.session().value(count).is_none() {
        return refuse(format!("to write a file, use `trace 1000 > {count}`"));
    }
    let count = context.count(count, USUAL_TRACE, MAX_TRACE)? as usize;
    let debugger = &*context.debugger;
    let host = context.host;
    let lines = Vec::from_iter(debugger.trace(count, host.is_cancelled).iter().map(|executed| {
        let site = describe::address(executed.before.pc, debugger);
        let text = text_of(executed, debugger);
        let changed = describe::changed_registers(executed.before, executed.after);
        format!("{:>10} {:>3}  {site:24} {text:24} {changed}", executed.cycle, executed.cycles)
    }));
    match file {
        Some(path) => {
            host.files
                .write(path, (describe::printed(&lines) + "\n").as_bytes())
                .map_err(CommandError)?;
            let count = describe::counted(lines.len() as u64, "instruction");
            context.say(format!("Wrote {count} to {}", path.display()));
        }
        None if lines.is_empty() => context.say("Nothing has run yet"),
        None => context.lines = lines,
    }
    Ok(())
}

pub(super) fn bus(context: &mut Context) -> Outcome {
    let debugger = &*context.debugger;
    let Some(executed) = debugger.trace(1, &|| false).pop() else {
        context.say("Nothing has run yet");
        return Ok(());
    };
    let site = describe::address(executed.before.pc, debugger);
    let text = text_of(&executed, debugger);
    let lines = &mut context.lines;
    lines.push(format!("{site}: {text}, {}", describe::counted(executed.cycles, "cycle")));
    let mut shown = 0;
    let wait = |from: u64, to: u64| {
        (from < to).then(|| format!("     waits {}", describe::counted(to - from, "cycle")))
    };
    for cycle in &executed.bus {
        let number = cycle.cycle - executed.cycle;
        lines.extend(wait(std::mem::replace(&mut shown, number), number - 1));
        let (line, purpose) = match cycle.access {
            Access::Fetch => ('R', "fetch"),
            Access::Read => ('R', "read"),
            Access::DummyRead => ('R', "dummy read"),
            Access::Idle => ('R', "internal"),
            Access::Write => ('W', "write"),
        };
        lines.push(format!(
            "{number:>3}  ${:04X} {line} ${:02X}  {purpose}",
            cycle.address, cycle.data
        ));
    }
    lines.extend(wait(shown, executed.cycles));
    Ok(())
}

fn text_of(executed: &Executed, debugger: &Debugger) -> String {
    let bytes = executed.bytes();
    let before = executed.before;
    if bytes.is_empty() {
        return "(interrupt)".into();
    }
    debugger.sources().decode(debugger.session(), before.pc, &bytes, before.dp).text
}

pub(super) fn history(context: &mut Context) -> Outcome {
    let (first, last) = context.debugger.cycles().into_inner();
    let now = context.debugger.session().cycles();
    let size = context.debugger.history_size();
    let megabytes = size as f64 / 1e6;
    context.say(format!("Cycles {first} to {last}, in {megabytes:.1} MB; this is cycle {now}"));
    Ok(())
}

pub(super) fn save(context: &mut Context) -> Outcome {
    let path = context.path("save level2.state")?;
    context.host.files.write(path, &context.debugger.save()).map_err(CommandError)?;
    context.say(format!(
        "Saved cycle {} to {}",
        context.debugger.session().cycles(),
        path.display()
    ));
    Ok(())
}

pub(super) fn restore(context: &mut Context) -> Outcome {
    let path = context.path("restore level2.state")?.to_owned();
    restore_from(context, &path)
}

pub(super) fn restore_from(context: &mut Context, path: &Path) -> Outcome {
    let file = context.host.files.read(path).map_err(CommandError)?;
    let before = context.debugger.ticks();
    let restored = SavedState::parse(&file).and_then(|state| context.debugger.restore(&state));
    restored.map_err(|error| CommandError(format!("{}: {error}", path.display())))?;
    moving::arrive(context)?;
    if context.debugger.ticks() != before && context.debugger.can_undo() {
        context.say("History now ends here; `undo` brings back the one before");
    }
    Ok(())
}

pub(super) fn undo(context: &mut Context) -> Outcome {
    if !context.debugger.undo() {
        return refuse("no history has been dropped; to go back in time, use `reverse-step`");
    }
    arrive_in_other_history(context)
}

pub(super) fn redo(context: &mut Context) -> Outcome {
    if !context.debugger.redo() {
        return refuse("there is no `undo` to take back");
    }
    arrive_in_other_history(context)
}

fn arrive_in_other_history(context: &mut Context) -> Outcome {
    moving::arrive(context)?;
    let (first, last) = context.debugger.cycles().into_inner();
    context.say(format!("History now runs from cycle {first} to {last}"));
    Ok(())
}
