//! Playing both builds, and comparing them after each pass.

use cyclescope_expr::{Location, Parser, State};
use cyclescope_flow::AddressSet;
use cyclescope_runner::{Ending, Session};

use super::names::Names;
use super::parting::{Comparer, Parting};
use super::player::{Pass, Player};
use crate::CompareError;
use crate::plan::{Plan, Written};

/// How much longer than the first build's a pass of the second may last, in fields.
const SPARE_FIELDS: u64 = 600;
/// A build that has been away from the label for this long has left its loop.
const ABSENT_FIELDS: u64 = 120;

/// What came of playing two builds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lockstep {
    /// How many passes were played.
    pub passes: u64,
    /// The fields that they took in the first build.
    pub fields: u64,
    /// Where the builds first differ.
    pub parting: Option<Parting>,
    /// The index of a build that stopped or did not come to the label, and why.
    pub stopped: Option<(usize, String)>,
    /// Whether places were matched by name, and not only by address.
    pub is_by_name: bool,
    /// Whether the user stopped it.
    pub cancelled: bool,
}

impl Lockstep {
    /// Plays two builds for some fields of the first. They meet at `label`, and the plan gives the
    /// pins and the places that must agree.
    pub fn run(
        sessions: [&Session; 2],
        label: &Written,
        plan: &Plan,
        fields: u64,
        is_cancelled: fn() -> bool,
    ) -> Result<Self, CompareError> {
        let mut players = players(sessions, label, &plan.pins)?;
        let is_hardware = |own: &Written| own.text.trim().eq_ignore_ascii_case("hardware");
        let ignored = ignored(sessions[0], plan, is_hardware)?;
        let compares_video = plan.outputs.is_empty() && !plan.ignore.iter().any(is_hardware);
        let names = Names::new(sessions.map(Session::shared_image));
        let mut report = Self { is_by_name: names.is_by_name(), ..Self::default() };
        let start = sessions[0].field();
        for number in 0.. {
            let field = players[0].session.field();
            let max_fields = start.saturating_add(fields).saturating_sub(field);
            let endings = play(
                &mut players,
                Pass { field, max_fields, is_set_up: number == 0, is_cancelled },
            );
            report.fields = (players[0].session.field() - start).min(fields);
            report.cancelled = is_cancelled();
            if report.cancelled {
                break;
            } else if endings != [Ending::Reached; 2] {
                let is_absent = players[0].session.field() - field >= ABSENT_FIELDS;
                report.end(endings, is_absent, number, &label.text, &players);
                break;
            }
            report.passes = number;
            let comparer = Comparer { names: &names, ignored: &ignored, players: &players };
            let in_video = || comparer.in_video(number).filter(|_| compares_video);
            report.parting = comparer.in_memory(number).or_else(in_video);
            if report.parting.is_some() {
                break;
            }
        }
        Ok(report)
    }

    /// Explains a pass that one build or both did not finish.
    fn end(
        &mut self,
        endings: [Ending; 2],
        is_absent: bool,
        pass: u64,
        label: &str,
        players: &[Player; 2],
    ) {
        let crash =
            (0..2).find_map(|build| Some((build, players[build].session.explain(endings[build])?)));
        let missing = match endings {
            [Ending::Reached, _] => Some(1),
            [_, Ending::Reached] if is_absent => Some(0),
            _ => None,
        };
        let both_crashed =
            endings.iter().all(|own| !matches!(own, Ending::Reached | Ending::TimeUp));
        if missing.is_some() || (crash.is_some() && !both_crashed) {
            self.passes = pass;
            let values = players.each_ref().map(|own| own.session.registers().pc);
            self.parting = Some(Parting::at("PC", values, pass, players));
        }
        let remedy = "it may need --input or more --frames";
        self.stopped = crash.or(match (missing, pass) {
            (Some(build), _) => {
                Some((build, format!("it does not come to {label}, as the other build does")))
            }
            (None, 0) => Some((0, format!("it never came to {label}; {remedy}"))),
            (None, 1) => {
                Some((0, format!("it came to {label} only once; name a label in the main loop")))
            }
            (None, _) => None,
        });
    }
}

/// One pass of each build. The second gets the first's pinned values after each wait and at the end.
fn play([first, second]: &mut [Player; 2], mut pass: Pass) -> [Ending; 2] {
    let due = first.due_by(pass.field).max(first.events_played).max(second.events_played);
    first.play_up_to(due);
    second.play_up_to(due);
    let mut after_waits = Vec::new();
    let ending = first.run(&pass, &mut |own| after_waits.push(own.pinned()));
    let spare = if ending == Ending::TimeUp { 0 } else { SPARE_FIELDS };
    pass.max_fields = first.session.field() - pass.field + spare;
    let mut after_waits = after_waits.iter();
    let mut pin =
        |own: &mut Player| after_waits.next().into_iter().for_each(|values| own.set_pinned(values));
    let endings = [ending, second.run(&pass, &mut pin)];
    if endings == [Ending::Reached; 2] {
        second.set_pinned(&first.pinned());
    }
    endings
}

fn players(
    sessions: [&Session; 2],
    label: &Written,
    pins: &[Written],
) -> Result<[Player; 2], CompareError> {
    let mut locations = [Vec::new(), Vec::new()];
    for pin in pins {
        let [old, new] = sessions.map(|session| location(pin, session));
        let both = [old?, new?];
        for ((location, session), all) in both.into_iter().zip(sessions).zip(&mut locations) {
            if location.bits() != both[0].bits() {
                return Err(mistake(
                    pin,
                    session,
                    "it has another length in the other build; give a number",
                ));
            } else if location.addresses().any(|address| !session.machine().is_ram(address)) {
                return Err(mistake(pin, session, "it is not RAM; name a variable"));
            }
            all.push(location);
        }
    }
    let player = |session: &Session, pins| {
        let breakpoint =
            session.breakpoint(&label.text).map_err(|error| mistake(label, session, error))?;
        Ok(Player::new(session, breakpoint, pins))
    };
    let [old, new] = locations;
    Ok([player(sessions[0], old)?, player(sessions[1], new)?])
}

/// The first build's addresses that need not agree.
fn ignored(
    session: &Session,
    plan: &Plan,
    is_hardware: fn(&Written) -> bool,
) -> Result<AddressSet, CompareError> {
    let (mut outputs, mut ignored) = (AddressSet::default(), AddressSet::default());
    for output in plan.outputs.iter().map(|own| &own.name) {
        match location(output, session)? {
            own @ Location::Memory(..) => outputs.extend(own.addresses()),
            _ => {
                return Err(mistake(
                    output,
                    session,
                    "--lockstep compares memory; name a variable",
                ));
            }
        }
    }
    ignored.extend((0..=0xFFFF).filter(|&at| !plan.outputs.is_empty() && !outputs.contains(at)));
    for written in plan.ignore.iter().filter(|own| !is_hardware(own)) {
        ignored.extend(location(written, session)?.addresses());
    }
    Ok(ignored)
}

fn location(written: &Written, session: &Session) -> Result<Location, CompareError> {
    let mut parser = Parser::new(&written.text, session);
    let place = parser.place().and_then(|place| parser.finish().map(|()| place));
    let place = place.map_err(|error| mistake(written, session, error))?;
    place.locate(session).map_err(|error| mistake(written, session, error))
}

fn mistake(written: &Written, session: &Session, cause: impl std::fmt::Display) -> CompareError {
    CompareError::Unfit(format!(
        "{}: in {}, {cause}",
        written.origin,
        session.image().path.display()
    ))
}
