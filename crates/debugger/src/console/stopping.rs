//! Commands that set and manage points.

use cyclescope_expr::{Expr, Location, State};

use super::{CommandError, Context, Outcome, refuse, words};
use crate::{Debugger, Point, Trigger};

pub(super) const EVENTS: [(&str, &Trigger); 3] = [
    ("interrupt", &Trigger::Interrupt),
    ("undocumented", &Trigger::Undocumented),
    ("rom-write", &Trigger::RomWrite),
];

pub(super) fn breakpoint(context: &mut Context, is_temporary: bool) -> Outcome {
    let session = context.debugger.session();
    let (place, condition) = words::with_condition(context.arguments, session)?;
    let addresses = match place {
        "" => vec![session.registers().pc],
        place => words::code(place, context.debugger)?,
    };
    let here = if place.is_empty() { format!("${:04X} ", addresses[0]) } else { String::new() };
    let text = (here + context.arguments).trim().to_owned();
    add(context, Point { is_temporary, ..point(Trigger::Execute(addresses), text, condition) })
}

pub(super) fn watch(context: &mut Context, trigger: fn(Location) -> Trigger) -> Outcome {
    let session = context.debugger.session();
    let (place, condition) = words::with_condition(context.needed("watch [Score]:2")?, session)?;
    let location = words::location(place, session)?;
    let trigger = trigger(location);
    if !matches!((location, &trigger), (Location::Memory(..), _) | (_, Trigger::Change(_))) {
        return refuse("only reads of memory can be seen; use `watch` for a register");
    }
    add(context, point(trigger, context.arguments.into(), condition))
}

pub(super) fn catch(context: &mut Context) -> Outcome {
    let arguments = context.needed("catch interrupt")?;
    let (event, condition) = words::with_condition(arguments, context.debugger.session())?;
    let trigger = words::choose("event", event, EVENTS.into_iter())?.clone();
    add(context, point(trigger, context.arguments.into(), condition))
}

pub(super) fn delete(context: &mut Context) -> Outcome {
    for number in numbers(context)? {
        context.debugger.points_mut().remove(number);
    }
    Ok(())
}

pub(super) fn enable(context: &mut Context, is_enabled: bool) -> Outcome {
    for number in numbers(context)? {
        if let Some(point) = context.debugger.points_mut().get_mut(number) {
            point.is_enabled = is_enabled;
        }
    }
    Ok(())
}

pub(super) fn list(context: &mut Context) -> Outcome {
    let line = |(number, point): (u32, &Point)| {
        let state = if point.is_enabled { "" } else { ", disabled" };
        let hits = words::counted(point.hits, "hit");
        format!("{} ({hits}{state})", describe(number, point, context.debugger))
    };
    context.lines = context.debugger.points().iter().map(line).collect();
    if context.lines.is_empty() {
        context.say("No points are set");
    }
    Ok(())
}

fn point(trigger: Trigger, text: String, condition: Option<Expr>) -> Point {
    Point { condition, ..Point::new(trigger, text) }
}

fn add(context: &mut Context, point: Point) -> Outcome {
    let number = context.debugger.points_mut().add(point.clone());
    context.say(describe(number, &point, context.debugger));
    Ok(())
}

fn describe(number: u32, point: &Point, debugger: &Debugger) -> String {
    let text = &point.text;
    match &point.trigger {
        Trigger::Execute(addresses) => {
            let kind = if point.is_temporary { "Temporary breakpoint" } else { "Breakpoint" };
            let sites = Vec::from_iter(addresses.iter().map(|&at| words::site(at, debugger)));
            format!("{kind} {number}: {text}, at {}", sites.join(" and "))
        }
        Trigger::Change(_) => format!("Watchpoint {number}: {text}"),
        Trigger::Read(_) => format!("Read watchpoint {number}: {text}"),
        Trigger::Access(_) => format!("Access watchpoint {number}: {text}"),
        _ => format!("Catchpoint {number}: {text}"),
    }
}

/// The points that the arguments name, or all. One wrong number refuses the lot.
fn numbers(context: &Context) -> Outcome<Vec<u32>> {
    let points = context.debugger.points();
    if context.arguments.is_empty() {
        return Ok(points.iter().map(|(number, _)| number).collect());
    }
    let number = |word: &str| {
        let number = word.parse().ok().filter(|&number| points.get(number).is_some());
        number.ok_or_else(|| {
            CommandError(format!("no point has the number {word}; `info breakpoints` lists them"))
        })
    };
    context.arguments.split([' ', ',']).filter(|word| !word.is_empty()).map(number).collect()
}
